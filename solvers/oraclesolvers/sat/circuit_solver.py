"""SAT on a growing graph. A gate becomes clauses (Tseitin) when a constraint first reaches it."""

from collections.abc import Iterable, Sequence

from oraclesolvers.bits import pack
from oraclesolvers.circuit import AND, Circuit
from oraclesolvers.graph import Graph, build
from oraclesolvers.sat.backend import new_backend
from oraclesolvers.verdict import Verdict


class CircuitSolver:
    """All arguments are literals of the graph."""

    def __init__(self, graph: Graph, backend: str | None = None) -> None:
        self.graph = graph
        self.backend = new_backend(backend)
        self._variable = {0: self.backend.new_variable()}
        self.backend.add_clause([-self._variable[0]])

    def encode(self, literal: int) -> int:
        """The back end's literal for one of the graph's."""
        if literal >> 1 not in self._variable:
            for node in self.graph.cone([literal], self._variable):
                self._define(node)
        return -self._variable[literal >> 1] if literal & 1 else self._variable[literal >> 1]

    def _define(self, node: int) -> None:
        out = self._variable[node] = self.backend.new_variable()
        if gate := self.graph.nodes[node]:
            a, b = self.encode(gate[1]), self.encode(gate[2])
            if gate[0] == AND:
                clauses = [[-out, a], [-out, b], [out, -a, -b]]
            else:
                clauses = [[-out, a, b], [-out, -a, -b], [out, -a, b], [out, a, -b]]
            for clause in clauses:
                self.backend.add_clause(clause)

    def require(self, literal: int) -> None:
        self.require_any([literal])

    def require_any(self, literals: Iterable[int]) -> None:
        self.backend.add_clause([self.encode(literal) for literal in literals])

    def prefer(self, literals: Iterable[int]) -> None:
        self.backend.prefer([self.encode(literal) for literal in literals])

    def solve(self, assume: Iterable[int] = (), conflicts: int | None = None) -> Verdict:
        return self.backend.solve([self.encode(literal) for literal in assume], conflicts)

    def value(self, inputs: Sequence[int]) -> int:
        """The last model on some inputs of the graph, packed. An input that no constraint reaches is 0."""
        variable = self._variable
        return pack(
            (lit >> 1 in variable and self.backend.value(variable[lit >> 1])) ^ lit & 1 for lit in inputs
        )


def satisfy(circuit: Circuit) -> int | None:
    """A point where some output is true, or None if there is proved to be none."""
    graph = Graph()
    x = graph.inputs(circuit.inputs)
    solver = CircuitSolver(graph)
    return solver.value(x) if solver.solve([graph.any(graph.apply(circuit, x))]) else None


def difference(left: Circuit, right: Circuit) -> int | None:
    """A point where two circuits differ, or None if they are proved equivalent."""

    def miter(graph: Graph, x: list[int]) -> list[int]:
        return [graph.xor(a, b) for a, b in zip(graph.apply(left, x), graph.apply(right, x), strict=True)]

    return satisfy(build(left.inputs, miter))
