"""A list of names that stands for a version space: its bias, and the best query for it.

Small domains are scored on every point. Large ones are scored on a pool of points where the members
disagree, found by hill climbing and SAT.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from oraclelearn.classes.base import ConceptClass
from oraclelearn.classes.enumeration import distinct_rows
from oraclelearn.protocols import MEM, Protocol, Query
from oraclelearn.version_spaces.base import Choice
from oraclelearn.version_spaces.candidates import QuerySearch, majority
from oraclelearn.version_spaces.points import Points, vary
from oraclelearn.version_spaces.scoring import Tally
from oraclesolvers.bits import from_matrix
from oraclesolvers.graph import Graph, build
from oraclesolvers.sat import CircuitSolver, satisfy
from oraclesolvers.words import at_least

__all__ = ["Committee", "majority"]

ALL_POINTS_UP_TO = 12  # inputs
RANDOM_POINTS = 1024
CLIMBS, CLIMBERS, NEIGHBOURS = 6, 8, 64
EVEN_ENOUGH = 0.53  # the larger side of a split that needs no improving


class Committee:
    """Names count alike, and may repeat. `hints` are points worth starting from, such as the examples.

    Without `listing`, the hypothesis class is never enumerated. Without `proving`, members that
    agree on the pool pass for one concept.
    """

    def __init__(
        self,
        concepts: ConceptClass,
        protocol: Protocol,
        names: Sequence[int],
        rng: np.random.Generator,
        hints: Sequence[int] = (),
        listing: bool = True,
        proving: bool = True,
    ) -> None:
        self.concepts, self.protocol, self.names, self.rng = concepts, protocol, names, rng
        self._listing, self._proving = listing, proving
        self._pool: list[int] | None = None
        if concepts.inputs > ALL_POINTS_UP_TO:
            self._pool = [*hints[-RANDOM_POINTS:], *self._random_points()]
        self._score()

    def _score(self) -> None:
        self._points = Points(self.concepts.inputs, self._pool)
        self._tally = Tally(self._points.tables(self.concepts, self.names))

    def _add(self, points: Sequence[int]) -> None:
        assert self._pool is not None
        self._pool = [*self._pool, *points]
        self._score()

    def _random_points(self) -> list[int]:
        """Half are uniform. The rest have every density of ones, which shows up wide terms."""
        density = np.where(np.arange(RANDOM_POINTS) % 2, self.rng.random(RANDOM_POINTS), 0.5)
        return from_matrix(self.rng.random((RANDOM_POINTS, self.concepts.inputs)) < density[:, None])

    @cached_property
    def heaviest_group(self) -> list[int]:
        """The members that name the most common concept."""
        while True:
            tables = self._tally.tables
            first, counts = distinct_rows(tables)
            rows = np.flatnonzero((tables == tables[first[counts.argmax()]]).all(axis=1))
            group = [self.names[row] for row in rows]
            x = self._disagreement(group) if self._proving and not self._points.complete else None
            if x is None:
                return group
            self._add([x])

    def heaviest(self) -> tuple[int, float]:
        return self.heaviest_group[0], len(self.heaviest_group) / len(self.names)

    def _disagreement(self, names: Sequence[int]) -> int | None:
        circuits = list(dict.fromkeys(map(self.concepts.concept, dict.fromkeys(names))))
        if len(circuits) == 1:
            return None

        def differences(graph: Graph, x: list[int]) -> list[int]:
            first, *others = (graph.apply(circuit, x)[0] for circuit in circuits)
            return [graph.xor(first, other) for other in others]

        return satisfy(build(self.concepts.inputs, differences))

    def best_query(self) -> Choice | None:
        """None if all members name one concept, or no query that tells them apart was found."""
        if len(self.heaviest_group) == len(self.names):
            return None
        if not self._points.complete:
            self._climb()
        search = QuerySearch(
            self.concepts, self.protocol, self._points, self._tally, self.names.__getitem__, self._listing
        )
        return search.best()

    def _climb(self) -> None:
        """Flip inputs of the points that split the members best, while that helps."""
        inputs = self.concepts.inputs
        points, kept = self._points, self._tally.kept_by_mem()
        found: list[int] = []
        for _ in range(CLIMBS):
            if kept.min() <= EVEN_ENOUGH:
                break
            starts = [points[i] for i in np.argsort(kept[: len(points)], kind="stable")[:CLIMBERS]]
            points = Points(inputs, list(dict.fromkeys(vary(starts * NEIGHBOURS, inputs, self.rng) + starts)))
            kept = Tally(points.tables(self.concepts, self.names)).kept_by_mem()
            found.append(points[int(kept.argmin())])
        if found:
            self._add(found)

    def goodness(self, query: Query) -> float:
        """The least share of the members that an answer removes, over all answers (Definition 17)."""
        if query.type == MEM:
            assert query.x is not None
            values = Points(self.concepts.inputs, [query.x]).tables(self.concepts, self.names)
            return 1 - float(Tally(values).kept_by_mem()[0])
        if self._points.complete:
            return 1 - self._tally.kept(self._points.values(query.claims).ravel())
        graph = Graph()
        x, solver = graph.inputs(self.concepts.inputs), CircuitSolver(graph)
        refuted = [query.refuted(graph, x, graph.apply(self.concepts.concept(u), x)[0]) for u in self.names]
        kept = sum(not solver.solve([literal]) for literal in refuted)  # by "yes"
        while solver.solve([at_least(graph, refuted, kept + 1)]):
            kept = graph.extract(x, refuted)(solver.value(x)).bit_count()
        return 1 - kept / len(self.names)
