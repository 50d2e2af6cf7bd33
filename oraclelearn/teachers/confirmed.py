"""The claims about one output that the teacher has confirmed, and what follows from them."""

from collections.abc import Iterable
from functools import cached_property

from oraclelearn.protocols import Query
from oraclelearn.teachers.claims import value_shown
from oraclesolvers.circuit import FALSE, Circuit
from oraclesolvers.graph import Graph
from oraclesolvers.sat import CircuitSolver


class ConfirmedClaims:
    def __init__(self, inputs: int) -> None:
        self.queries: list[Query] = []
        self._graph = Graph()
        self._x = self._graph.inputs(inputs)
        self._one = self._zero = FALSE  # whether some claim says that the target is 1 at x, or 0

    @cached_property
    def _solver(self) -> CircuitSolver:
        return CircuitSolver(self._graph)

    def add(self, query: Query) -> None:
        self.queries.append(query)
        one, zero = query.claim(self._graph, self._x)
        self._one, self._zero = self._graph.or_(self._one, one), self._graph.or_(self._zero, zero)

    def against(self, x: int, value: bool) -> Query | None:
        """A confirmed claim that this example refutes."""
        opposite = self._zero if value else self._one
        if opposite == FALSE or not self._solver.solve([*self._at(x), opposite]):
            return None
        return next(query for query in self.queries if value_shown(query, x) == value)

    def clash(self, query: Query) -> int | None:
        """A point where a new claim contradicts the confirmed ones."""
        if not self.queries:
            return None
        graph = self._graph
        one, zero = query.claim(graph, self._x)
        both = graph.or_(graph.and_(one, self._zero), graph.and_(zero, self._one))
        return self._solver.value(self._x) if both != FALSE and self._solver.solve([both]) else None

    def imply(self, circuit: Circuit, except_at: Iterable[int]) -> bool:
        """Whether the claims show that the target equals the circuit, at all points but the given ones."""
        if not self.queries:
            return False
        graph = self._graph
        unshown = graph.mux(*graph.apply(circuit, self._x), self._one, self._zero) ^ 1
        if unshown == FALSE:
            return True
        solver = CircuitSolver(graph)
        for x in except_at:
            solver.require_any(literal ^ 1 for literal in self._at(x))
        return not solver.solve([unshown])

    def _at(self, x: int) -> list[int]:
        return [literal ^ 1 ^ x >> i & 1 for i, literal in enumerate(self._x)]
