"""What the teachers that run an outside program share."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from shlex import join, quote, split

from oraclelearn.domain import Inputs
from oraclelearn.errors import InputError, TeacherError
from oraclelearn.teachers.base import MAX_JOBS, Teacher
from oraclelearn.teachers.children import Children
from oraclesolvers.processes import find_program, parse_command

QUERY_TIMEOUT = 3600.0

Command = str | Sequence[str | os.PathLike[str]]

_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"""")
_SHELL_SYNTAX = re.compile(r"[|&;<>`$]")
_ASSIGNMENT = re.compile(r"\w+=")


def _words(command: Command) -> list[str]:
    """Shell syntax is refused: passed on as arguments, it would make us learn another command."""
    line = command if isinstance(command, str) else join(map(str, command))
    if syntax := _SHELL_SYNTAX.search(_QUOTED.sub("''", line)):
        raise InputError(
            f"no shell runs the command, so {syntax[0]!r} would not work in it. Put it in a script, or "
            f'start a shell, adding "$@" where any flags belong:\n  sh -c {quote(line)} sh'
        )
    words = []
    with suppress(ValueError):  # parse_command reports an open quote
        words = split(line)
    if words and _ASSIGNMENT.match(words[0]):
        return _with_variables(words)
    return words if words and "{" in words[0] else parse_command(line)  # an option may name the program


def _with_variables(words: list[str]) -> list[str]:
    """`env` does for NAME=VALUE what a shell would, and reads nothing in the value as code."""
    program = next((word for word in words if not _ASSIGNMENT.match(word)), None)
    if program is None or "=" in program:
        raise InputError(f"a program with no = in its name must follow the variables in {join(words)!r:.200}")
    if "{" not in program and not any(word.startswith("PATH=") for word in words):
        find_program([program])
    return ["env", *words]


class Program(Teacher):
    """The command is a list of words, or a string that is split as a shell would split it. No shell runs."""

    may_be_flaky = True

    def __init__(
        self,
        command: Command,
        inputs: Inputs,
        outputs: int | Sequence[str] | None = 1,
        *,
        query_timeout: float = QUERY_TIMEOUT,
        jobs: int = 1,
        repeat: int = 1,
    ) -> None:
        self.declare(inputs, outputs)
        if not query_timeout > 0:
            raise InputError(f"the time limit of a query must be positive, not {query_timeout}")
        if not 1 <= jobs <= MAX_JOBS:
            raise InputError(f"the number of jobs must be from 1 to {MAX_JOBS}, not {jobs}")
        if repeat < 1 or repeat % 2 == 0:
            raise InputError(f"a majority needs an odd number of runs, not {repeat}")
        self.command = _words(command)
        self.query_timeout, self.jobs, self.repeat = query_timeout, jobs, repeat
        self._children = Children()

    def identity(self) -> dict[str, object]:
        return {"command": self.command, "repeat": self.repeat}

    def cancel(self) -> None:
        self._children.kill()

    def remote_cancel(self) -> Callable[[], None]:
        return self._children.kill

    @contextmanager
    def running(self) -> Iterator[None]:
        self._children = Children()
        with self._children.killed_at_the_end(), super().running():
            yield

    def _failure(self, problem: str, query: str, advice: str = "") -> TeacherError:
        lines = [f"{join(self.command)} {problem}", f"  query: {query}", advice]
        return TeacherError("\n".join(filter(None, lines)))
