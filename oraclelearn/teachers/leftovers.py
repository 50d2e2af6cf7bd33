"""Whether runs start clean. A build that finds its target up to date passes, whatever its settings."""

import os
import re
import threading
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from pathlib import PurePath
from typing import Any

MOST_ENTRIES = 20_000  # of the working folder, nearest first

_INCREMENTAL = {"make", "gmake", "ninja"}
_STARTS_CLEAN = re.compile(r"^-[a-z]*B[a-z]*$|^--always-make$|clean$|\{tmp\}")

Files = dict[str, tuple[int, int]]  # by path: the time of the last change, and the size


class Leftovers:
    """Looks for files that the first runs wrote, and that later successful runs did not write again."""

    def __init__(self, command: Sequence[str] = ()) -> None:
        tools = _INCREMENTAL.intersection(PurePath(word).name for word in command)
        self._tool = None if any(map(_STARTS_CLEAN.search, command)) else min(tools, default=None)
        self._before: Files | None = None
        self._built: Files | None = None
        self._later = 0  # successes that began after the first had ended
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker's copy watches nothing."""
        return Leftovers, ()

    def begin(self) -> None:
        self._before, self._built, self._later = _files(), None, 0

    @property
    def is_early(self) -> bool:
        return self._built is None

    def note_run(self, began_early: bool, succeeded: bool) -> None:
        """An early run may write after the first success, even if it fails, so each looks again."""
        with self._lock:
            if not began_early:
                self._later += succeeded
            elif self._before is not None and (succeeded or self._built is not None):
                self._built = _files()

    def doubt(self) -> str | None:
        if self._before is None or self._built is None or not self._later:
            return None
        before, built, now = self._before, self._built, _files()
        written = [path for path in built if built[path] != before.get(path)]
        kept = [path for path in written if built[path] == now.get(path)]
        if kept and len(now.keys() - built.keys()) < self._later:  # else each run writes files of its own
            seen = f"an early run wrote {kept[0]!r:.100}, and no later run wrote it again"
        elif self._tool and not written:
            seen = f"{self._tool} passed without writing a file"
        else:
            return None
        return f"runs may reuse old files, which hides failures: {seen}. Use make -B, or build in {{tmp}}"


def _files() -> Files:
    """Hidden files, Python's caches and our own output say nothing about a build."""
    found: Files = {}
    folders, entries, ours = deque(["."]), 0, []
    for stream in (1, 2):
        with suppress(OSError):
            ours.append(os.fstat(stream))
    while folders:
        with suppress(OSError), os.scandir(folders.popleft()) as listing:
            for entry in listing:
                if (entries := entries + 1) > MOST_ENTRIES:
                    return found
                if entry.name.startswith(".") or entry.name == "__pycache__":
                    continue
                with suppress(OSError):  # a run under way may have removed it
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
                        continue
                    state = entry.stat(follow_symlinks=False)
                    if not any(os.path.samestat(state, one) for one in ours):
                        found[entry.path.removeprefix("./")] = state.st_ctime_ns, state.st_size
    return found
