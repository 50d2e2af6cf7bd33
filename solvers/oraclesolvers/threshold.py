"""Lemma 20 of Köbler and Lindner: a Σ₂ᴾ oracle that compares a count with a threshold.

The count is f = min over u of max over a of |{v : some w makes R(u, a, v, w) true}|. With no bits in a
that is a function in min #NP, and with none in u one in max #NP.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from oraclesolvers.bits import unpack
from oraclesolvers.circuit import Circuit
from oraclesolvers.graph import Graph
from oraclesolvers.prefix_search import Oracle, oracle_of
from oraclesolvers.qbf import Qbf, QbfSolver
from oraclesolvers.words import at_most


@dataclass(frozen=True)
class MinMaxCount:
    relation: Circuit  # R, whose inputs are the bits of u, a, v and w in turn
    u_bits: int
    a_bits: int
    v_bits: int

    @property
    def w_bits(self) -> int:
        return self.relation.inputs - self.u_bits - self.a_bits - self.v_bits


class Threshold(ABC):
    """If f ≤ d the oracle accepts d. If it accepts d with the witness u, u's count is at most `bound(d)`."""

    def __init__(self, count: MinMaxCount) -> None:
        self.count = count

    @abstractmethod
    def bound(self, d: int) -> int: ...

    @abstractmethod
    def _claim(self, graph: Graph, u: list[int], d: int) -> tuple[list[int], int]:
        """The inputs to quantify by ∀, and what must hold for all their values."""

    def at_most(self, d: int) -> Oracle:
        """The oracle for `prefix_search` over u. Call it with (0, 0) for any witness."""
        graph = Graph()
        u = graph.inputs(self.count.u_bits)
        universal, claim = self._claim(graph, u, d)
        solver = QbfSolver(graph)
        solver.require(claim, universal)
        return oracle_of(solver, u)

    def question(self, d: int) -> Qbf:
        """What `at_most` asks, as one ∃∀ formula."""
        graph = Graph()
        u = graph.inputs(self.count.u_bits)
        universal, claim = self._claim(graph, u, d)
        return Qbf.of(graph, [u, universal], claim)

    def minimise(self) -> tuple[int, int, int]:
        """Part 2 of the lemma: (u, low, high), where low ≤ f ≤ the count of u ≤ high."""
        refused, accepted = -1, 0
        while (u := self.at_most(accepted)(0, 0)) is None:
            refused, accepted = accepted, max(1, 2 * accepted)
        while accepted - refused > 1:
            d = (refused + accepted) // 2
            if (better := self.at_most(d)(0, 0)) is None:
                refused = d
            else:
                accepted, u = d, better
        return u, accepted, self.bound(accepted)


class CodingThreshold(Threshold):
    """The paper's oracle, by Sipser's coding lemma. It uses no randomness, and suits small sets only.

    It asks for linear hashes h₁…hₘ to k bits such that each element of the set's t-th power is isolated
    by one of them. They exist for a set of d^t elements, and cannot for more than m·2^k.
    """

    def __init__(self, count: MinMaxCount, power: int = 1) -> None:
        super().__init__(count)
        self.power = power

    def bound(self, d: int) -> int:
        if not d:
            return 0
        hashes, rows = self._shape(d)
        low, high = d, (hashes << rows) + 1
        while high - low > 1:  # an integer root, as floats would round
            middle = (low + high) // 2
            low, high = (middle, high) if middle**self.power <= hashes << rows else (low, middle)
        return low

    def _shape(self, d: int) -> tuple[int, int]:
        """The (m, k) of least m·2^k at which random hashes fail, for some a, with probability below 1."""
        size, answers = d**self.power, 1 << self.count.a_bits
        shapes = [(1, (answers * math.comb(size, 2)).bit_length())]  # no pair collides
        least = (size - 1).bit_length()
        shapes += [
            (hashes, rows)
            for rows in range(least, least + 3)
            for hashes in range(1, 2 * (least + self.count.a_bits) + 2)  # more never beat one more row
            if answers * size * (size - 1) ** hashes < 1 << rows * hashes  # each element is isolated
        ]
        return min(shapes, key=lambda shape: shape[0] << shape[1])

    def _claim(self, graph: Graph, u: list[int], d: int) -> tuple[list[int], int]:
        a = graph.inputs(self.count.a_bits)
        universal = a.copy()

        def element() -> tuple[list[int], int]:
            """New inputs for a tuple, and whether it is in the power of the set."""
            parts = [
                (graph.inputs(self.count.v_bits), graph.inputs(self.count.w_bits)) for _ in range(self.power)
            ]
            universal.extend(chain(*(v + w for v, w in parts)))
            inside = graph.all(graph.apply(self.count.relation, u + a + v + w)[0] for v, w in parts)
            return [bit for v, _ in parts for bit in v], inside

        point, never_isolated = element()
        hashes, rows = self._shape(d) if d else (0, 0)
        for _ in range(hashes):
            rival, inside = element()
            difference = list(map(graph.xor, point, rival))
            hashed = [graph.parity(graph.and_(graph.input(), bit) for bit in difference) for _ in range(rows)]
            never_isolated = graph.all([never_isolated, inside, graph.any(difference), graph.any(hashed) ^ 1])
        return universal, never_isolated ^ 1


class SampleThreshold(Threshold):
    """Counts only the given values of v, exactly. For large sets, draw `sample_size` values of v."""

    def __init__(self, count: MinMaxCount, points: Sequence[int]) -> None:
        super().__init__(count)
        self.points = points

    def bound(self, d: int) -> int:
        return d

    def _claim(self, graph: Graph, u: list[int], d: int) -> tuple[list[int], int]:
        a = graph.inputs(self.count.a_bits)
        witnesses = [graph.inputs(self.count.w_bits) for _ in self.points]
        counted = [
            graph.apply(self.count.relation, u + a + unpack(v, self.count.v_bits) + w)[0]
            for v, w in zip(self.points, witnesses, strict=True)
        ]
        return list(chain(a, *witnesses)), at_most(graph, counted, d)


def sample_size(count: MinMaxCount, tolerance: float, delta: float) -> int:
    """So many uniform draws give the share of every (u, a) within ± tolerance, but with probability δ."""
    return math.ceil(((count.u_bits + count.a_bits + 1) * math.log(2) - math.log(delta)) / (2 * tolerance**2))
