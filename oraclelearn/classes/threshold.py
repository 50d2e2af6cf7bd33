"""Linear threshold functions with small whole weights."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from oraclelearn.classes.base import ConceptClass
from oraclelearn.covers import cover_of
from oraclelearn.errors import Undecided
from oraclelearn.formula import cover_formula
from oraclesolvers.bits import unpack
from oraclesolvers.circuit import FALSE
from oraclesolvers.graph import Graph
from oraclesolvers.words import less

MAX_PRINTED_TERMS = 200


@dataclass(frozen=True)
class Threshold(ConceptClass):
    """w·x ≥ θ, with whole weights from −`weight` to `weight`.

    A name is θ, and then a sign and a magnitude for each input. A sign negates its input, which only
    shifts θ, so no sum is ever negative.
    """

    inputs: int
    weight: int = 1

    @property
    def _never(self) -> int:
        """The threshold that no sum reaches."""
        return self.inputs * self.weight + 1

    @property
    def name_bits(self) -> int:
        return self._never.bit_length() + self.inputs * (1 + self.weight.bit_length())

    def _split(self, name: Sequence[int]) -> tuple[Sequence[int], list[Sequence[int]]]:
        start, step = self._never.bit_length(), 1 + self.weight.bit_length()
        return name[:start], [name[at : at + step] for at in range(start, len(name), step)]

    def evaluate(self, graph: Graph, name: Sequence[int], x: Sequence[int]) -> int:
        threshold, weights = self._split(name)
        total = [FALSE] * len(threshold)
        for (sign, *magnitude), bit in zip(weights, x, strict=True):
            total = _add(graph, total, [graph.and_(graph.xor(sign, bit), digit) for digit in magnitude])
        return less(graph, total, threshold) ^ 1

    def valid(self, graph: Graph, name: Sequence[int]) -> int:
        threshold, weights = self._split(name)
        bounded = [(threshold, self._never), *((weight[1:], self.weight) for weight in weights)]
        return graph.any(less(graph, unpack(most, len(field)), field) for field, most in bounded) ^ 1

    def canonical(self, graph: Graph, name: Sequence[int]) -> int:
        """Zero has no sign."""
        return graph.all(graph.or_(sign ^ 1, graph.any(rest)) for sign, *rest in self._split(name)[1])

    def formula(self, name: int, labels: Sequence[str]) -> str:
        """As a DNF if that is short, since adders are hard to read."""
        try:
            return cover_formula(cover_of(self.concept(name), MAX_PRINTED_TERMS), labels)
        except Undecided:
            return super().formula(name, labels)


def _add(graph: Graph, total: Sequence[int], addend: Sequence[int]) -> list[int]:
    """The total is wide enough for every sum."""
    digits, carry = [], FALSE
    for a, b in zip_longest(total, addend, fillvalue=FALSE):
        digits.append(graph.parity((a, b, carry)))
        carry = graph.mux(graph.xor(a, b), carry, a)
    return digits
