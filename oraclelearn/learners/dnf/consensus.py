"""What a population's needed terms vote for: its central member, and inputs that divide it evenly."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import chain, cycle
from typing import NamedTuple

import numpy as np

from oraclelearn.learners.dnf.packed import FREE, PackedTerms
from oraclelearn.learners.dnf.population import Population
from oraclelearn.learners.dnf.state import Array
from oraclelearn.logic.cubes import Cube
from oraclesolvers.bits import from_matrix, to_matrix

DESCENTS, STARTS = 12, 4
POINT_AIM = 0.47  # a little under half, since terms not yet found add to the ones
CUBE_AIM = 0.4  # less still, since "no" comes with a counterexample
EVEN_ENOUGH = 0.35
SETTLED, DOUBTED = 0.75, 0.3  # the share of members that settles a term, and that puts an example in doubt
NEAR = 0.04  # the share of members by which a descent may stop short of the aim
JITTER, LEAST_APPEAL = 0.1, 0.002  # beside the likeliest input's
PROBES = 256

Walk = tuple[Array, Array, Callable[[int, int], bool]]  # from where, in which order, and by which rule


class Split(NamedTuple):
    cube: Cube
    share: float  # of the members, on the smaller side


class Consensus:
    def __init__(self, population: Population) -> None:
        self.population, self.rng, self.size = population, population.rng, population.size
        self._keys = population.term_keys()
        _, group, counts = np.unique(self._keys, return_inverse=True, return_counts=True)
        self._support = np.where(self._keys != 0, counts[group], self.size)  # members with the same term

    @cached_property
    def heaviest(self) -> tuple[int, float]:
        """A member and its weight. With no majority, it is the member whose terms have most support."""
        member = int(np.where(self._keys != 0, self._support - self.size / 2, 0).sum(axis=1).argmax())
        totals = self._keys.sum(axis=1)
        return member, float((totals == totals[member]).mean())

    @cached_property
    def bits_in_doubt(self) -> float:
        """How surprised the other members are by the heaviest one's literals."""
        signs = self.population.members.signs * (self._keys != 0)[:, :, None]
        uses = np.hstack([(signs == 1).sum(axis=1), (signs == -1).sum(axis=1)])
        own = uses[self.heaviest[0]]
        shared = np.minimum(uses, own).mean(axis=0)
        return float(own[own > 0] @ np.log2(own[own > 0] / shared[own > 0]))

    def closest_to_majority(self) -> int:
        """The member that a counterexample is least likely to hit alone."""
        votes = self.doubtful_votes()
        return int(((votes.mean(axis=1) - 0.5) @ votes).argmax())

    def doubtful_votes(self) -> Array:
        """Whether each member's DNF holds, in a row for each of some random points in doubtful terms."""
        return self.population.holds(self._inside(self._doubtful_terms(PROBES))).T

    def split(self, freeing: bool) -> Split:
        """A point or, with `freeing`, a cube."""
        best, aim = Split(Cube(0, 0), 0.0), self.size * (CUBE_AIM if freeing else POINT_AIM)
        for start, order, takes in chain(self._descents(aim), self._climbs(aim)):
            settings = start.tolist()
            votes = self._packed.walk(settings, order.tolist(), freeing, takes)
            share = min(votes, self.size - votes) / self.size
            if share > best.share:
                moved = np.array(settings)
                best = Split(Cube(*from_matrix(np.stack([moved != FREE, moved == 1]))), share)
            if share >= EVEN_ENOUGH:
                break
        return best

    def _descents(self, aim: float) -> Iterator[Walk]:
        """From an example, move the inputs that its term most likely holds, until the vote is near the aim.

        So few inputs move, and a term that no member has yet seldom disturbs the answer. Those that no
        member holds move too, or the query would halve the members and leave the version space nearly whole.
        """
        near, lowest = aim + NEAR * self.size, aim - 2 * NEAR * self.size
        for row in self._doubted_rows[:DESCENTS]:
            appeal = self.population.appeal(row) * self.rng.lognormal(0, JITTER, self.population.inputs)
            order = np.argsort(-appeal, kind="stable")[: (appeal > LEAST_APPEAL * appeal.max()).sum()]
            yield self._points([row])[0], order, lambda votes, changed: lowest <= changed <= votes > near

    def _climbs(self, aim: float) -> Iterator[Walk]:
        """Move whichever inputs bring the vote nearer the aim. Drifting over idle ones joins doubts."""
        coin = cycle((False, True))

        def nearer(votes: int, changed: int) -> bool:
            return abs(changed - aim) < abs(votes - aim)

        def drifting(votes: int, changed: int) -> bool:
            return nearer(votes, changed) or (changed == votes and next(coin))

        rows = [
            *self._doubted_rows[:STARTS],
            *self.population.members.anchor.ravel()[self._doubtful_terms(STARTS)],
        ]
        for start in chain(self._points(rows), self._inside(self._doubtful_terms(2 * STARTS))):
            for takes in (nearer, drifting):
                yield start, self.rng.permutation(self._packed.inputs), takes

    @cached_property
    def _doubted_rows(self) -> Array:
        """Examples that need a doubtful term, the oldest first.

        Settling terms one by one costs no queries, and keeps the population easy to sample. With many in
        doubt at once it grows sure of wrong ones.
        """
        doubters = np.bincount(self.population.members.anchor[self._support < SETTLED * self.size])
        return np.flatnonzero(doubters >= DOUBTED * self.size)

    def _points(self, rows: list[int]) -> Array:
        return to_matrix([self.population.evidence.rows[i].x for i in rows], self.population.inputs)

    def _doubtful_terms(self, count: int) -> Array:
        doubt = np.maximum(self.size - self._support, 0).ravel() ** 2
        return self.rng.choice(len(doubt), count, p=doubt / doubt.sum()) if doubt.any() else np.zeros(0, int)

    def _inside(self, terms: Array) -> Array:
        signs = self.population.members.signs
        chosen = signs[np.divmod(terms, signs.shape[1])]
        return np.where(chosen != 0, chosen > 0, self.rng.integers(2, size=chosen.shape)).astype(np.uint8)

    @cached_property
    def _packed(self) -> PackedTerms:
        return PackedTerms(self.population.members.signs, self._keys != 0)
