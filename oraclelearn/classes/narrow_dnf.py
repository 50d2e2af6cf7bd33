"""DNFs of bounded width with any number of terms, and CNFs as their complements."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product
from math import comb

from oraclelearn.classes.base import ConceptClass
from oraclelearn.covers import reduce_cover
from oraclelearn.cubes import Cover, Cube, cover_circuit
from oraclelearn.formula import cover_formula
from oraclesolvers.bits import ones
from oraclesolvers.circuit import Circuit
from oraclesolvers.graph import Graph


@dataclass(frozen=True)
class NarrowDnf(ConceptClass):
    """A name has a bit for each term of exactly `width` literals; a shorter term is a union of those."""

    inputs: int
    width: int
    negated: bool = False

    @property
    def name_bits(self) -> int:
        width = min(self.width, self.inputs)
        return comb(self.inputs, width) << width

    @cached_property
    def _terms(self) -> Cover:
        return tuple(
            Cube(sum(bits), sum(chosen))
            for bits in combinations([1 << i for i in range(self.inputs)], min(self.width, self.inputs))
            for chosen in product(*((0, bit) for bit in bits))
        )

    def evaluate(self, graph: Graph, name: Sequence[int], x: Sequence[int]) -> int:
        level = [graph.and_(bit, t.literal(graph, x)) for bit, t in zip(name, self._terms, strict=True)]
        while len(level) > 1:  # a balanced tree, so that a change of one term wakes few gates in local search
            level = [graph.any(level[i : i + 2]) for i in range(0, len(level), 2)]
        return level[0] ^ self.negated

    def cover(self, name: int) -> Cover:
        """The terms that are present. For a CNF they cover the zeros."""
        return tuple(self._terms[i] for i in ones(name))

    def concept(self, name: int) -> Circuit:
        circuit = cover_circuit(self.cover(name), self.inputs)
        return ~circuit if self.negated else circuit

    def formula(self, name: int, labels: Sequence[str]) -> str:
        return cover_formula(reduce_cover(self.cover(name), self.inputs), labels, self.negated)
