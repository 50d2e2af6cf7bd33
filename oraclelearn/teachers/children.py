"""The processes that a teacher has running: each under a time limit, and none outliving the run."""

import os
import signal
import subprocess
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from oraclelearn.errors import TeacherError, Undecided
from oraclesolvers.limits import TIME_IS_UP, seconds_left
from oraclesolvers.processes import kill_group, started

Process = subprocess.Popen[bytes]


class Hung(Exception):
    """A process was killed at the time limit of one query."""


class Children:
    """Threads may start and wait for processes; another may kill them all at any moment."""

    def __init__(self) -> None:
        self._running: set[Process] = set()
        self.killed = False

    @contextmanager
    def start(self, command: Sequence[str], **options: Any) -> Iterator[Process]:
        with ExitStack() as stack:
            try:
                process = stack.enter_context(started(command, **options))
            except (OSError, ValueError) as error:
                raise TeacherError(
                    f"cannot start {command[0]}: {getattr(error, 'strerror', error)}"
                ) from error
            self._running.add(process)
            stack.callback(self._running.discard, process)
            if self.killed:
                kill_group(process)
            yield process

    @contextmanager
    def waiting(self, process: Process, seconds: float) -> Iterator[None]:
        """Kill the process if the block takes too long. What the block saw of a killed process is void."""
        expired = threading.Event()

        def expire() -> None:
            expired.set()
            kill_group(process)

        left = seconds_left()
        timer = threading.Timer(min(seconds, left, threading.TIMEOUT_MAX), expire)
        timer.daemon = True
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
        if self.killed:
            raise Undecided("the query was cancelled")
        if expired.is_set():
            raise Undecided(TIME_IS_UP) if left <= seconds else Hung

    def kill(self) -> None:
        self.killed = True
        for process in list(self._running):
            kill_group(process)

    @contextmanager
    def killed_on_termination(self) -> Iterator[None]:
        """SIGTERM and SIGHUP end Python without any clean-up, and do not reach the children's own groups."""

        def terminate(number: int, _frame: object) -> None:
            self.kill()
            signal.signal(number, signal.SIG_DFL)
            os.kill(os.getpid(), number)

        with handling_termination(terminate):
            yield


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
    return f"exited with status {status}"
