"""The processes that a teacher has running: each under a time limit, and none outliving the run."""

import os
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from oraclelearn.errors import TeacherError, Undecided
from oraclesolvers.limits import TIME_IS_UP, seconds_left
from oraclesolvers.processes import kill_tree, new_mark, started

Process = subprocess.Popen[bytes]

ERROR_BYTES = 400  # of a run's standard error, kept for messages
# A shell's statuses for SIGHUP, SIGINT, SIGKILL and SIGTERM. A fault, such as 139, is the program's own.
KILLED = (129, 130, 137, 143)
_CHUNK = 1 << 16
_TICK = 0.02  # seconds by which an alarm may be late


@dataclass(frozen=True)
class Finished:
    status: int  # the exit status, or minus the signal
    seconds: float
    errors: bytes  # the end of standard error
    output: bytes  # the end of standard output: if it has all the bytes asked for, there may have been more

    @property
    def shell_status(self) -> int:
        return 128 - self.status if self.status < 0 else self.status


class Hung(Exception):
    """A process was killed at the time limit of one query."""


class Children:
    """Threads may start and wait for processes; another may kill them all at any moment."""

    def __init__(self, mark: str = "", folder: Path | None = None) -> None:
        self._running: dict[Process, str] = {}  # with their marks
        self._mark = mark or new_mark()
        self._folder = folder if folder and folder.is_dir() else None
        self._alarms, self.killed = _Alarms(), False

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker's copy runs in our folder if it has that, and marks its processes as ours."""
        return Children, (self._mark, self._folder or Path.cwd())

    def run(
        self, command: Sequence[str], seconds: float, output_bytes: int = 0, error_bytes: int = ERROR_BYTES
    ) -> Finished:
        """One run to its end. Raises Hung after `seconds`."""
        with ExitStack() as stack:
            errors = stack.enter_context(_Tail(error_bytes))
            output = stack.enter_context(_Tail(output_bytes)) if output_bytes else None
            stdout, begun = output.pipe if output else subprocess.DEVNULL, time.perf_counter()
            process = stack.enter_context(
                self.start(command, stdin=subprocess.DEVNULL, stdout=stdout, stderr=errors.pipe)
            )
            with self.waiting(process, seconds):
                status, taken = process.wait(), time.perf_counter() - begun
        return Finished(status, taken, errors.kept.result(), output.kept.result() if output else b"")

    @contextmanager
    def start(self, command: Sequence[str], **options: Any) -> Iterator[Process]:
        mark = new_mark(self._mark)
        with ExitStack() as stack:
            try:
                process = stack.enter_context(started(command, mark, cwd=self._folder, **options))
            except (OSError, ValueError) as error:
                raise TeacherError(
                    f"cannot start {command[0]}: {getattr(error, 'strerror', error)}"
                ) from error
            self._running[process] = mark
            stack.callback(self._running.pop, process)
            if self.killed:
                kill_tree(process.pid, mark)
            yield process

    @contextmanager
    def waiting(self, process: Process, seconds: float) -> Iterator[None]:
        """Kill the process if the block takes too long. What the block saw of a killed process is void."""
        expired, mark = threading.Event(), self._running[process]

        def expire() -> None:
            expired.set()
            kill_tree(process.pid, mark)

        left = seconds_left()
        try:
            self._alarms.set(expire, min(seconds, left))
            yield
        finally:
            self._alarms.cancel(expire)
        if self.killed:
            raise Undecided("the query was cancelled")
        if expired.is_set():
            raise Undecided(TIME_IS_UP) if left <= seconds else Hung

    def kill(self) -> None:
        self.killed = True
        for leader in [*(process.pid for process in list(self._running)), None]:
            kill_tree(leader, self._mark)

    @contextmanager
    def killed_at_the_end(self) -> Iterator[None]:
        """With their daemons. SIGTERM and SIGHUP would end Python with no clean-up, and not reach them."""

        def terminate(number: int, _frame: object) -> None:
            self.kill()
            signal.signal(number, signal.SIG_DFL)
            os.kill(os.getpid(), number)

        with handling_termination(terminate):
            try:
                yield
            finally:
                kill_tree(None, self._mark)


class _Alarms:
    """They share one thread, which ends when none is set: starting one takes longer than a quick answer."""

    def __init__(self) -> None:
        self._due: dict[Callable[[], None], float] = {}
        self._lock, self._is_watched = threading.Lock(), False

    def set(self, action: Callable[[], None], seconds: float) -> None:
        with self._lock:
            self._due[action] = time.monotonic() + seconds
            if not self._is_watched:
                threading.Thread(target=self._watch, daemon=True).start()
                self._is_watched = True

    def cancel(self, action: Callable[[], None]) -> None:
        with self._lock:
            self._due.pop(action, None)

    def _watch(self) -> None:
        while True:
            time.sleep(_TICK)
            with self._lock:
                if not self._due:
                    self._is_watched = False
                    return
                for action in [action for action, due in self._due.items() if due <= time.monotonic()]:
                    del self._due[action]
                    threading.Thread(target=action, daemon=True).start()


class _Tail:
    """A pipe that is drained for as long as anyone holds it. It keeps the last bytes written in the block."""

    def __init__(self, limit: int) -> None:
        reader, self.pipe = os.pipe()
        self.kept: Future[bytes] = Future()
        self._end = os.urandom(16)  # stands in for the end of the file, which a daemon may put off for ever
        threading.Thread(target=self._drain, args=(reader, limit), daemon=True).start()

    def _drain(self, reader: int, limit: int) -> None:
        data, margin = bytearray(), len(self._end)
        while (end := data.find(self._end, -_CHUNK - margin)) < 0:
            del data[: -limit - margin]
            data += os.read(reader, _CHUNK)
        self.kept.set_result(bytes(data[:end][-limit:]))
        while os.read(reader, _CHUNK):
            pass
        os.close(reader)

    def __enter__(self) -> "_Tail":
        return self

    def __exit__(self, *_: object) -> None:
        if os.name == "posix":
            os.set_blocking(self.pipe, True)  # the program may have changed this
        os.write(self.pipe, self._end)
        os.close(self.pipe)


@contextmanager
def handling_termination(handler: Any) -> Iterator[None]:
    """Handle SIGTERM and SIGHUP in the block, unless someone else does or they are ignored, as by nohup."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    in_main_thread = threading.current_thread() is threading.main_thread()
    free = [number for number in numbers if in_main_thread and signal.getsignal(number) == signal.SIG_DFL]
    for number in free:
        signal.signal(number, handler)
    try:
        yield
    finally:
        for number in free:
            signal.signal(number, signal.SIG_DFL)


def how_it_ended(status: int) -> str:
    if status < 0:
        return f"was ended by signal {-status} ({signal.strsignal(-status)})"
    if status in KILLED:
        return f"exited with status {status}, as a shell does after a kill by signal {status - 128}"
    return f"exited with status {status}"
