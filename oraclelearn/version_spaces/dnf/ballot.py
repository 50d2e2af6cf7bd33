"""What a population's needed terms vote for: its central member, and inputs that divide it evenly."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from oraclelearn.version_spaces.dnf.population import P, Population
from oraclelearn.version_spaces.dnf.state import Array
from oraclesolvers.bits import from_matrix, to_matrix

STARTS = 8  # of each of the two kinds
AIM = P("AIM", 0.47)  # a little under half, since terms not yet found add to the ones
CLOSE_ENOUGH = 0.05
PROBES = 256


class Split(NamedTuple):
    x: int
    share: float  # of the members, on the smaller side
    origin: int  # the input from which the search came


class Ballot:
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

    def bits_in_doubt(self) -> float:
        """How surprised the other members are by the heaviest one's literals."""
        signs = self.population.members.signs * (self._keys != 0)[:, :, None]
        uses = np.hstack([(signs == 1).sum(axis=1), (signs == -1).sum(axis=1)])
        own = uses[self.heaviest[0]]
        shared = np.minimum(uses, own).mean(axis=0)
        return float(own[own > 0] @ np.log2(own[own > 0] / shared[own > 0]))

    def closest_to_majority(self) -> int:
        """The member that a counterexample is least likely to hit alone."""
        lanes = self._lanes
        votes = [lanes.voters(x[lanes.inputs].tolist()) for x in self._inside(self._doubtful_terms(PROBES))]
        if not votes:
            return 0
        table = to_matrix(votes, lanes.stride * self.size)[:, lanes.stride - 1 :: lanes.stride]
        lean = table.mean(axis=1) - 0.5
        return int((lean @ table).argmax())

    def split(self) -> Split:
        best = Split(0, 0.0, 0)
        for x in self._starts():
            (origin,) = from_matrix(x[None])
            bits = x[self._lanes.inputs].tolist()
            for drift in (False, True):
                votes = self._lanes.climb(bits, self.rng.permutation(len(bits)).tolist(), AIM * self.size, drift)
                if abs(votes / self.size - AIM) < CLOSE_ENOUGH:
                    break
            share = min(votes, self.size - votes) / self.size
            if share > best.share:
                x[self._lanes.inputs] = bits
                best = Split(from_matrix(x[None])[0], share, origin)
            if best.share > AIM - CLOSE_ENOUGH:
                break
        return best

    def _starts(self) -> Iterator[Array]:
        """Examples that need a doubtful term, and then random points in such terms."""
        anchors = self.population.members.anchor.ravel()
        points = [self.population.points[anchors[term]] for term in self._doubtful_terms(STARTS, focus=P("FOCUS", 3))]
        yield from to_matrix(points, self.population.inputs)
        yield from self._inside(self._doubtful_terms(STARTS))

    def _doubtful_terms(self, count: int, focus: int = 0) -> Array:
        """`focus` favours the oldest. Settling terms one by one keeps the population easy to sample."""
        age = np.maximum(self.population.members.anchor, 0) + 2.0
        doubt = (np.maximum(self.size - self._support, 0) ** 2 / age**focus).ravel()
        return self.rng.choice(len(doubt), count, p=doubt / doubt.sum()) if doubt.any() else np.zeros(0, int)

    def _inside(self, terms: Array) -> Array:
        signs = self.population.members.signs
        chosen = signs[np.divmod(terms, signs.shape[1])]
        return np.where(chosen != 0, chosen > 0, self.rng.integers(2, size=chosen.shape)).astype(np.uint8)

    @cached_property
    def _lanes(self) -> "_Lanes":
        return _Lanes(self.population.members.signs, self._keys != 0)


class _Lanes:
    """Every term of every member is one bit of an integer, so a vote takes a few operations.

    Each member's bits end in a guard bit, which an addition carries into if any of its terms holds.
    """

    def __init__(self, signs: Array, needed: Array) -> None:
        size, slots = needed.shape
        self.stride = slots + 1
        self.inputs = np.flatnonzero(signs[needed].any(axis=0))
        lanes = np.zeros((len(self.inputs) + 1, size, self.stride), np.int8)
        lanes[:-1, :, :-1] = signs[:, :, self.inputs].transpose(2, 0, 1)
        lanes[-1, :, :-1] = needed
        lanes = lanes.reshape(len(lanes), -1)
        self._allowed = list(zip(from_matrix(lanes[:-1] <= 0), from_matrix(lanes[:-1] >= 0), strict=True))
        (self._terms,) = from_matrix(lanes[-1:] > 0)
        self._guards = sum(1 << member * self.stride + slots for member in range(size))
        self._carry = (1 << size * self.stride) - 1 ^ self._guards

    def voters(self, bits: list[int]) -> int:
        holding = self._terms
        for allowed, bit in zip(self._allowed, bits, strict=True):
            holding &= allowed[bit]
        return holding + self._carry & self._guards

    def climb(self, bits: list[int], order: list[int], aim: float, drift: bool) -> int:
        """Flip each bit that brings the vote nearer the aim. With `drift`, some that leave it alone as well."""
        after = [self._terms]
        for i in reversed(order):
            after.append(after[-1] & self._allowed[i][bits[i]])
        votes = (after.pop() + self._carry & self._guards).bit_count()
        before = self._terms
        for step, i in enumerate(order):
            holding = before & after.pop() & self._allowed[i][bits[i] ^ 1]
            flipped = (holding + self._carry & self._guards).bit_count()
            if abs(flipped - aim) < abs(votes - aim) or (drift and flipped == votes and step & 1):
                bits[i] ^= 1
                votes = flipped
            before &= self._allowed[i][bits[i]]
        return votes
