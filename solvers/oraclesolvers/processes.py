"""Child processes that obey the time limit and never outlive their job."""

import ctypes
import multiprocessing
import os
import shlex
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, TypeVar

from oraclesolvers.errors import InputError, Undecided
from oraclesolvers.limits import TIME_IS_UP, patience

T = TypeVar("T")

# Covers the signals that end Python without any clean-up. 1 is PR_SET_PDEATHSIG.
_die_with_parent = partial(ctypes.CDLL(None).prctl, 1, signal.SIGKILL) if sys.platform == "linux" else None


def parse_command(command: str) -> list[str]:
    """The words of a command line whose program exists. No shell is involved."""
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise InputError(f"cannot read the command {command!r}: {error}") from error
    find_program(words)
    return words


def find_program(words: Sequence[str]) -> str:
    """The path of a command's program."""
    if words and (path := shutil.which(words[0])):
        return path
    hint = ""
    if words and len(words[0]) < 255 and Path(words[0]).is_file():
        runnable = os.access(words[0], os.X_OK)
        hint = f"; write ./{words[0]}" if runnable else f"; {words[0]} is not executable (chmod +x)"
    raise InputError(f"the command {shlex.join(words)!r} names no program that can be run{hint}")


@contextmanager
def started(command: Sequence[str], **options: Any) -> Iterator[subprocess.Popen[Any]]:
    """`Popen(command, **options)` in a process group of its own, which is killed when the block ends."""
    process = subprocess.Popen(command, start_new_session=True, **options)
    try:
        yield process
    finally:
        kill_group(process)
        for pipe in filter(None, (process.stdin, process.stdout, process.stderr)):
            with suppress(OSError):  # closing flushes, and the reader is gone
                pipe.close()
        process.wait()


def kill_group(process: subprocess.Popen[Any]) -> None:
    """End a process from `started`, and all that it started."""
    with suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)


def run(command: Sequence[str]) -> subprocess.CompletedProcess[str]:
    """Run a program to its end and capture its output. Raises Undecided at the time limit."""
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with started(command, **pipes, errors="replace", preexec_fn=_die_with_parent) as process:
        try:
            output, errors = process.communicate(timeout=patience())
        except subprocess.TimeoutExpired:
            raise Undecided(TIME_IS_UP) from None
    return subprocess.CompletedProcess(command, process.returncode, output, errors)


def call_in_child(function: Callable[..., T], *arguments: object) -> T:
    """For code that cannot be interrupted, prints, or may exit. Raises Undecided at the time limit."""
    context = multiprocessing if sys.platform == "win32" else multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=_serve, args=(sender, function, arguments))
    _start_even_from_a_daemon(child)
    try:
        sender.close()
        if not receiver.poll(patience()):
            raise Undecided(TIME_IS_UP)
        value, error = receiver.recv()
    except EOFError:
        child.join()
        raise Undecided(f"the solver's process ended with status {child.exitcode} and no answer") from None
    finally:
        child.kill()
        child.join()
        receiver.close()
    if error:
        raise error
    return value


def _start_even_from_a_daemon(child: BaseProcess) -> None:
    """The workers of a pool or of Dask may have no children, lest these be orphaned. Ours are not."""
    parent = multiprocessing.current_process()
    daemon, parent.daemon = parent.daemon, False
    try:
        child.start()
    finally:
        parent.daemon = daemon


def _serve(sender: Connection, function: Callable[..., object], arguments: Sequence[object]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears Ctrl-C, and kills this process
    if _die_with_parent:
        _die_with_parent()
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    try:
        sender.send((function(*arguments), None))
    except Exception as error:
        sender.send((None, error))
