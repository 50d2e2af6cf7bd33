"""The general dimension: over all answering schemes, the most answers needed to leave one concept.

A SAT solver proposes a scheme. Either a few of its answers suffice, and a clause forbids giving them
together, or the scheme is the hardest so far. When no scheme is left, the hardest gives the dimension.
"""

import math
from collections.abc import Iterator

from oraclelearn.analysis.dimension import isolating
from oraclelearn.analysis.dimension.game import Game
from oraclesolvers.bits import ones
from oraclesolvers.cnf import Cnf
from oraclesolvers.sat import new_backend


def scheme_clauses(game: Game) -> Iterator[list[int]]:
    """Variable a + 1 says that the scheme gives answer a."""
    for query, claim in enumerate(game.claims):
        yield [answer + 1 for answer in game.answers_to(query)]
        # A yes tells all that its examples tell, so giving them as well costs the teacher nothing.
        yield from ([-game.yes(query) - 1, example + 1] for example in ones(claim))


class SchemeSearch:
    """Can be interrupted and run again. `hardest.need` is always a proved lower bound."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.hardest = isolating.HardestSoFar(game.everything)
        self.finished = len(game.tables) <= 1
        self._forbidden: list[list[int]] = []  # sets of answers that suffice

    def run(self, upper: float = math.inf) -> None:
        """Ends early if the lower bound meets an upper one that is known."""
        for value in (0, 1):  # a teacher who answers for a constant is often the hardest
            if self.hardest.need < upper and not self.finished:
                self._isolate(self._truthful(value))
        solver = new_backend()
        solver.load(self.formula(self.hardest.need))
        while not self.finished and self.hardest.need < upper and solver.solve():
            before = self.hardest.need
            sufficient = self._isolate(solver.values(range(1, len(self.game.answers) + 1)))
            if sufficient:
                self._forbidden.append(sufficient)
                solver.add_clause(_not_all(sufficient))
            if before < min(self.hardest.need, 2):
                solver.add_clauses(self._obvious(self.hardest.need))
        self.finished = True

    def formula(self, dimension: float) -> Cnf:
        """Once `run()` has ended with no upper bound given: satisfiable iff the dimension is greater."""
        learned = [_not_all(answers) for answers in self._forbidden if len(answers) <= dimension]
        return Cnf(len(self.game.answers), [*scheme_clauses(self.game), *self._obvious(dimension), *learned])

    def _obvious(self, dimension: float) -> list[list[int]]:
        """Answers that suffice alone, and pairs of examples that contradict each other."""
        alone = [[answer] for answer, kept in enumerate(self.game.answers) if kept.bit_count() <= 1]
        pairs = [[2 * x, 2 * x + 1] for x in range(self.game.points)]
        return [_not_all(answers) for answers in alone + pairs if len(answers) <= dimension]

    def _truthful(self, value: int) -> int:
        """The answers that are true of a constant function."""
        examples = sum(1 << 2 * x + value for x in range(self.game.points))
        confirmed = (self.game.yes(q) for q, claim in enumerate(self.game.claims) if not claim & ~examples)
        return examples | sum(1 << answer for answer in confirmed)

    def _isolate(self, given: int) -> list[int] | None:
        scheme = {answer: self.game.answers[answer] for answer in ones(given)}
        # Examples alone make a clause that rules out more schemes, so they are tried first.
        examples = {answer: kept for answer, kept in scheme.items() if answer < len(self.game.examples)}
        quick = isolating.greedy(examples, self.game.everything)
        return quick if quick and len(quick) <= self.hardest.need else self.hardest.isolate(scheme)


def _not_all(answers: list[int]) -> list[int]:
    return [-answer - 1 for answer in answers]
