"""What a population's needed terms vote for: its central member, and inputs that divide it evenly."""

from collections.abc import Iterator
from functools import cached_property, reduce
from operator import or_
from typing import NamedTuple

import numpy as np

from oraclelearn.learners.dnf.packed import FREE, PackedTerms
from oraclelearn.learners.dnf.population import Population
from oraclelearn.learners.dnf.state import Array
from oraclelearn.logic.cubes import Cube
from oraclesolvers.bits import from_matrix, to_matrix

STARTS = 4
POINT_AIM = 0.47  # a little under half, since terms not yet found add to the ones
CUBE_AIM = 0.4  # less still, since "no" comes with a counterexample
EVEN_ENOUGH = 0.35
SETTLED, DOUBTED = 0.75, 0.3  # the share of members that settles a term, and that puts an example in doubt
PROBES = 256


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
        """Each member's value, in a row for each of some random points in doubtful terms."""
        return self.population.negated != self.population.values(self._inside(self._doubtful_terms(PROBES))).T

    def split(self, freeing: bool) -> Split:
        """A point or, with `freeing`, a cube."""
        best, aim = Split(Cube(0, 0), 0.0), CUBE_AIM if freeing else POINT_AIM
        for start in self._starts():
            origin, settings = start.copy(), start[self._packed.inputs].tolist()
            for drift in (False, True):
                order = self.rng.permutation(len(settings)).tolist()
                votes = self._packed.climb(settings, order, aim * self.size, freeing, drift)
                share = min(votes, self.size - votes) / self.size
                if share > best.share:
                    start[self._packed.inputs] = settings
                    self._move_unsampled(origin, start, freeing)
                    best = Split(Cube(*from_matrix(np.stack([start != FREE, start == 1]))), share)
                if share >= EVEN_ENOUGH:
                    return best
        return best

    def _move_unsampled(self, origin: Array, moved: Array, freeing: bool) -> None:
        """Among many inputs, the members use few of those that a term might hold. Move the rest as often.

        Otherwise the query would halve the members and leave the version space nearly whole.
        """
        population, sampled = self.population, self._packed.inputs
        if population.inputs < 2 * len(sampled):
            return
        (x,) = from_matrix(origin[None])
        term = next((term for term in population.cover(self.heaviest[0]) if term.holds(x)), None)
        if term is None:
            return
        positives = (x for x, value in population.evidence.examples() if value != population.negated)
        excluded = reduce(or_, (x ^ other for other in filter(term.holds, positives)), 0)
        possible = to_matrix([excluded], population.inputs)[0] == 0
        rate = (moved != origin)[sampled][possible[sampled]].mean() if possible[sampled].any() else 0
        possible[sampled] = False
        if possible.sum() > self.size:
            chosen = self.rng.random(len(origin)) < rate
            moved[possible] = np.where(chosen, FREE if freeing else 1 - origin, origin)[possible]

    def _starts(self) -> Iterator[Array]:
        """Examples that need a doubtful term, the oldest first, and then random points in such terms.

        Settling terms one by one costs no queries, and keeps the population easy to sample. With many in
        doubt at once it grows sure of wrong ones.
        """
        anchors = self.population.members.anchor.ravel()
        doubters = np.bincount(anchors[self._support.ravel() < SETTLED * self.size])
        oldest = np.flatnonzero(doubters >= DOUBTED * self.size)[:STARTS].repeat(2)
        examples = [*oldest, *anchors[self._doubtful_terms(STARTS)]]
        yield from to_matrix([self.population.evidence.rows[i].x for i in examples], self.population.inputs)
        yield from self._inside(self._doubtful_terms(2 * STARTS))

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
