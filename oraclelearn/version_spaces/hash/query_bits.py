"""A query as a string of bits, so that an oracle can search for one."""

from collections.abc import Sequence
from dataclasses import dataclass

from oraclelearn.classes.base import ConceptClass
from oraclelearn.logic.cubes import Cube, cover_circuit
from oraclelearn.protocols import MEM, Query, QueryType
from oraclesolvers.circuit import FALSE, TRUE
from oraclesolvers.graph import Graph
from oraclesolvers.words import equal


@dataclass(frozen=True)
class QueryBits:
    """The point of a Mem query. Else the name of any hypothesis, then the mask and the values of any cube."""

    type: QueryType
    hypotheses: ConceptClass

    @property
    def _name_bits(self) -> int:
        return self.hypotheses.name_bits * self.type.takes_hypothesis

    @property
    def width(self) -> int:
        inputs = self.hypotheses.inputs
        return inputs if self.type == MEM else self._name_bits + 2 * inputs * self.type.takes_cube

    def valid(self, graph: Graph, bits: Sequence[int]) -> int:
        return self.hypotheses.valid(graph, bits[: self._name_bits]) if self.type.takes_hypothesis else TRUE

    def claim(self, graph: Graph, bits: Sequence[int], x: Sequence[int]) -> tuple[int, int]:
        """Whether the target is claimed to be 1 at x, and whether it is claimed to be 0."""
        if self.type == MEM:
            return equal(graph, bits, x), FALSE
        split = self._name_bits
        fixed = zip(bits[split:], bits[split + len(x) :], x, strict=False)
        inside = graph.all(graph.and_(mask, graph.xor(value, bit)) ^ 1 for mask, value, bit in fixed)
        h = self.hypotheses.evaluate(graph, bits[:split], x) if self.type.takes_hypothesis else FALSE
        one, zero = graph.apply(self.type.rule, [h, inside])
        return one, zero

    def refuted(self, graph: Graph, bits: Sequence[int], x: Sequence[int], value: int) -> int:
        """Whether x is a counterexample for a function with this value at x."""
        claimed_one, claimed_zero = self.claim(graph, bits, x)
        return graph.mux(value, claimed_zero, claimed_one)

    def query(self, bits: int) -> Query:
        """The query that the lowest bits stand for."""
        inputs, split = self.hypotheses.inputs, self._name_bits
        full = (1 << inputs) - 1
        if self.type == MEM:
            return Query(MEM, bits & full)
        mask, values = bits >> split & full, bits >> split + inputs
        if self.type.takes_hypothesis:
            hypothesis = self.hypotheses.concept(bits & (1 << split) - 1)
        else:
            hypothesis = cover_circuit([], inputs)
        return Query.of(self.type, hypothesis, Cube(mask, values & mask))
