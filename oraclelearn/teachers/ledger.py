"""All that a teacher has said. Each answer is checked, journalled, cached and counted here."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from oraclelearn.errors import Stopped
from oraclelearn.protocols import MEM, Answer, Query
from oraclelearn.teachers.claims import fingerprint
from oraclelearn.teachers.journal import Journal
from oraclelearn.teachers.knowledge import Knowledge
from oraclesolvers.limits import check_time


class OutOfQueries(Stopped):
    """The query budget is spent."""


class Ledger:
    def __init__(self, known: Knowledge, journal: Journal, max_queries: int | None = None) -> None:
        self.teacher, self.known, self.journal = known.teacher, known, journal
        self.queries: Counter[str] = Counter()
        self.checks: Counter[str] = Counter()
        self.asked_again: set[int] = set()
        self.on_answer: Callable[[], None] = lambda: None
        self._tally = self.queries
        self._budget = math.inf if max_queries is None else max_queries
        self._answers: dict[tuple[int, str], tuple[Answer, bool | None]] = {}

    @property
    def asked(self) -> int:
        return self.queries.total() + self.checks.total()

    @contextmanager
    def checking(self) -> Iterator[None]:
        """What the block asks is counted apart from the queries, and outside their budget."""
        before, self._tally = self._tally, self.checks
        try:
            yield
        finally:
            self._tally = before

    def members(self, points: Sequence[int]) -> None:
        """Make every output known at these points, which the teacher may work on together."""
        new = [x for x in dict.fromkeys(points) if x not in self.known.outputs_at]
        if not new:
            return
        affordable = new[: self._room(len(new))]
        arrived: dict[int, int] = {}
        try:
            for x, outputs in self.journal.members(affordable, self._checked_members):
                arrived[x] = outputs
                self._count(MEM.name)
        finally:  # in the order asked, so that the order of arrival does not change the run
            self.known.outputs_at.update((x, arrived[x]) for x in affordable if x in arrived)
        if len(affordable) < len(new):
            self._room(1)

    def _checked_members(self, points: Sequence[int]) -> Iterator[tuple[int, int]]:
        for x, outputs in self.teacher.members(points):
            self.known.check_member(x, outputs)
            yield x, outputs

    def ask_again(self, points: Sequence[int]) -> None:
        """Repeat Mem queries past the cache, to catch a target that answers differently twice."""
        self.asked_again.update(points)
        with self.checking():
            for x, outputs in self.journal.members(points, self.teacher.members, again=True):
                self._count(MEM.name)
                self.known.check_member(x, outputs, again=True)

    def claim(self, query: Query, output: int) -> tuple[Answer, bool | None]:
        """Ask any query but Mem. With a counterexample comes the target's value there."""
        key = output, fingerprint(query)
        if key not in self._answers:
            self._room(1)
            x, value = self.journal.claim(query, key)
            self._answers[key] = Answer(x is None, x), value
            self._count(query.type.name)
        return self._answers[key]

    def _room(self, wanted: int) -> int:
        """How many of the wanted queries may be asked. Raises if that is none."""
        check_time()
        left = math.inf if self._tally is self.checks else self._budget - self.queries.total()
        if left <= 0:
            raise OutOfQueries(f"the budget of {self._budget:,} queries is spent")
        return int(min(wanted, left))

    def _count(self, name: str) -> None:
        self._tally[name] += 1
        self.on_answer()
