"""What a teacher is."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from contextvars import ContextVar
from functools import cached_property
from typing import NamedTuple

from oraclelearn.domain import Domain, Inputs, port_names
from oraclelearn.errors import InputError
from oraclelearn.formats import names
from oraclelearn.protocols import MEM, Answer, Outcome, Query, QueryType
from oraclelearn.teachers.invocation import Invocation
from oraclesolvers.circuit import Circuit

MAX_JOBS = 256
JOB: ContextVar[int] = ContextVar("job", default=0)  # the slot of this run: no two under way have the same


class Ending(NamedTuple):
    """How a run of a command ended."""

    status: int | None  # the exit status, or minus the signal; None if it was ended at a time limit
    seconds: float
    message: str  # the line that names its error, or that made it count as failing


class Target:
    """What a session knows of its target beforehand. Unless it says otherwise, it can only be run."""

    input_names: Sequence[str]
    output_names: Sequence[str] | None = None  # if the first answer is to tell
    circuit: Circuit | None = None  # the target, if it lies open: checks may look at it, learners may not
    may_be_flaky = False  # whether decisive inputs should be asked twice
    may_have_changed = False  # since a journal was written, unseen by `identity`
    repeat = 1  # runs for each answer
    invocation: Invocation | None = None  # if its inputs are the arguments of a command
    has_dont_cares = False
    batch = 1  # how many points it can usefully take at once

    @cached_property
    def domain(self) -> Domain:
        return Domain.flags(self.input_names)

    @cached_property
    def endings(self) -> dict[int, Ending]:
        """Of the last failing run at each point, or else of one that failed in a way that does not count."""
        return {}

    @property
    def criterion(self) -> str | None:
        """What makes a command's run count as failing, if not its exit status alone."""
        return None

    @property
    def inputs(self) -> int:
        return len(self.input_names)

    def answers(self, query_type: QueryType) -> bool:
        return query_type == MEM

    def show(self, x: int) -> str:
        """A point as messages name it."""
        return self.domain.show(x)

    def identity(self) -> dict[str, object]:
        """What a journal stores, as JSON, to know this target from another with the same names."""
        return {"teacher": type(self).__name__}

    def declare(self, inputs: Inputs, outputs: int | Sequence[str] | None) -> None:
        self.domain = Domain.of(inputs)
        self.input_names = self.domain.bit_names
        self.output_names = None if outputs is None else port_names(outputs, names.output_names)
        if self.output_names == ():
            raise InputError("the target must have at least one output")


class Teacher(Target, ABC):
    """Answers queries about a target with any number of outputs. Counting and caching are done around it."""

    may_have_changed = True
    jobs = 1  # how many threads may call `member` at once

    @abstractmethod
    def member(self, x: int) -> Outcome:
        """Bit j of the result is output j at x. It may also be SKIP, or a frozenset of labels."""

    def members(self, points: Sequence[int]) -> Iterator[tuple[int, Outcome]]:
        """Each point with its outputs, as the answers arrive. A teacher may work on several at once."""
        return ((x, self.member(x)) for x in points)

    def counterexample(self, query: Query, output: int) -> int | None:
        """A point where the query's claim about this output is false, or None for "yes"."""
        raise NotImplementedError(f"this teacher does not answer {query.type.name} queries")

    def reply(self, query: Query, output: int) -> Answer:
        """The answer to any query but Mem. Override it to give bare answers."""
        x = self.counterexample(query, output)
        return Answer(x is None, None if query.type.restricted else x)

    @contextmanager
    def running(self) -> Iterator[None]:
        """The span of one run."""
        with closing(self):
            yield

    def doubt(self) -> str | None:
        """After the runs: a reason to think that their answers depended on earlier runs."""
        return None

    def cancel(self) -> None:
        """End the runs under way, from another thread."""

    def remote_cancel(self) -> Callable[[], None] | None:
        """What ends the runs of this teacher's copies, on the machine where it is called."""
        return None

    def close(self) -> None:
        """Release processes and files."""
