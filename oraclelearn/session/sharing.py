"""Whether parallel runs disturb each other, as through a build folder or a port that they share.

Two answers that differ may also mean a flaky box, so an experiment decides: a few points are run alone, and
together, equally often. A flaky box strays either way, and one that shares something only in company.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import cycle, islice

from oraclelearn.errors import TeacherError
from oraclelearn.observations import Observations, Source
from oraclelearn.session.checks import decisive_points
from oraclelearn.session.outcome import Findings, Status
from oraclelearn.teachers.base import Target

POINTS = 4  # failing and passing ones, since a run that reads a like run's files still answers rightly
CANDIDATES = 10  # for those, as the answers so far may be wrong
QUIET_ROUNDS = 3  # in a row, after which the experiment is left open
LONE_RUNS = 12  # of points that have differed, before that; a flaky box seldom gives so many alike
BACKING_OFF = 3  # an open experiment is tried again at so many times the conflicts
COINCIDENCE = 1e-3  # the chance of blaming sharing for what a flaky box did

RunTogether = Callable[[Sequence[int]], None]


class SharingWatch:
    def __init__(self, observations: Observations, target: Target, has_journal: bool = False) -> None:
        self._observations, self._target, self._has_journal = observations, target, has_journal
        self.overlapped: set[int | None] = set()  # the points of runs that had company
        self._due: float = 1

    @property
    def _conflicts(self) -> list[int]:
        pairs = self._observations.disagreements
        return [first.x for first, _ in pairs if first.source is Source.RUN and first.x in self.overlapped]

    @property
    def is_due(self) -> bool:
        return len(self._observations.disagreements) >= self._due and len(self._conflicts) >= self._due

    def investigate(self, run: RunTogether) -> None:
        """Raises TeacherError if sharing is to blame. No other run may be under way."""
        self._due = math.inf if self._strays_alone(run) else BACKING_OFF * len(self._conflicts)

    def confirms(self, result: Findings, run: RunTogether) -> bool:
        """A small box may end as proved before any conflict shows, so its decisive points are run alone."""
        if result.status == Status.PROVED and not self._observations.disagreements:
            rows = [row for row in self._observations.rows if row.x in self.overlapped]
            circuits = [output.circuit for output in result.outputs if output.circuit]
            for x in decisive_points(circuits, rows, CANDIDATES) if rows else ():
                run([x])
                if self._observations.disagreements:
                    return False
        return True

    @property
    def caveat(self) -> str:
        """For a result, if conflicts remain unexplained."""
        is_open = self._conflicts and self._due < math.inf
        return "; only parallel runs were seen to differ, so try --jobs 1" if is_open else ""

    def _strays_alone(self, run: RunTogether) -> bool:
        def answers(together: Sequence[int]) -> list[tuple[int, int]]:
            run(together)
            return [(row.values, row.tells) for row in (self._observations.rows_at[x][-1] for x in together)]

        rows = [row for row in self._observations.rows if row.source is Source.RUN]
        alone: dict[int, tuple[int, int]] = {}
        for x in dict.fromkeys([self._conflicts[-1], *decisive_points((), rows, CANDIDATES)]):
            if len(alone) < POINTS or len(set(alone.values())) == 1:
                (alone[x],) = answers([x])
        points = list(alone)[-POINTS:]
        strayed, confirmed, rounds, quiet = Counter[int](), Counter[int](), 0, 0
        while quiet < QUIET_ROUNDS:
            points = [*points[1:], points[0]]  # who starts last may matter
            odd = [x for x, answer in zip(points, answers(points), strict=True) if answer != alone[x]]
            strayed.update(odd)
            rounds, quiet = rounds + 1, 0 if odd else quiet + 1
            for x in strayed:
                if any(answers([x]) != [alone[x]] for _ in range(confirmed[x], rounds)):
                    return True
                confirmed[x] = rounds
            # Fisher's exact test: were company irrelevant, any of a point's runs could be those that strayed.
            chances = (math.comb(rounds, n) / math.comb(2 * rounds + 1, n) for n in strayed.values())
            if math.prod(chances) < COINCIDENCE:
                raise self._blame(*strayed.most_common(1)[0], rounds)
        for x in islice(cycle(self._conflicts[-POINTS:]), LONE_RUNS):
            (answer,) = answers([x])
            if alone.setdefault(x, answer) != answer:
                return True
        return False

    def _blame(self, x: int, strayed: int, rounds: int) -> TeacherError:
        own = "its own folder with {tmp} or {job}" if self._target.invocation else "its own files and state"
        return TeacherError(
            "parallel runs disturb each other, so they must share something, such as a file or a port\n"
            f"  query: {self._target.show(x)}\n"
            f"  {rounds + 1} runs alone agreed, and {strayed} of {rounds} beside others answered otherwise\n"
            f"Use --jobs 1, or give each run {own}."
            + " Start a new journal: some answers so far are wrong."
            * self._has_journal
        )
