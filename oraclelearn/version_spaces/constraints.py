"""Checking a concept against the evidence.

A confirmed claim constrains a concept at every x. It is instantiated lazily: a concept that breaks it
yields a point, and that point becomes one more example.
"""

import numpy as np

from oraclelearn.evidence import Evidence
from oraclelearn.protocols import Query
from oraclesolvers.bits import ones, pack, to_matrix, truth_columns
from oraclesolvers.circuit import Circuit
from oraclesolvers.graph import Graph
from oraclesolvers.sat import CircuitSolver

Example = tuple[int, bool]

TABLE_INPUTS = 16
GOLDEN_RATIO = 0.618033988749895  # its multiples spread evenly over [0, 1)


class Constraints:
    """Checks concepts against the evidence. `examples` are the evidence's and those that claims implied."""

    def __init__(self, inputs: int, evidence: Evidence) -> None:
        self.inputs, self.evidence = inputs, evidence
        self._examples: list[Example] = []
        self._implied: set[Example] = set()
        self._examples_seen = self._claims_seen = 0
        self._sets = _TableSets(inputs) if inputs <= TABLE_INPUTS else _SatSets(inputs)
        self._ones = self._zeros = 0  # the sets where the target is claimed to be 1, and 0

    @property
    def examples(self) -> list[Example]:
        self._examples += self.evidence.examples[self._examples_seen :]
        self._examples_seen = len(self.evidence.examples)
        return self._examples

    def errors(self, concept: Circuit) -> list[Example]:
        """The examples that a concept gets wrong."""
        examples = self.examples
        (values,) = concept.at([x for x, _ in examples])
        return [examples[i] for i in ones(values ^ pack(value for _, value in examples))]

    def breach(self, concept: Circuit) -> Example | None:
        """A point where a concept breaks a confirmed claim, which joins the examples."""
        if not self.evidence.confirmed:
            return None
        self._catch_up()
        sets = self._sets
        (value,) = sets.of(concept)
        x = sets.point(sets.union(sets.minus(self._ones, value), sets.minus(self._zeros, sets.others(value))))
        if x is None:
            return None
        example = x, not concept(x)
        if example not in self._implied:
            self._implied.add(example)
            self.examples.append(example)
        return example

    def implies(self, query: Query) -> bool:
        """Whether the confirmed claims already contain this one."""
        self._catch_up()
        sets = self._sets
        one, zero = sets.of(query.claims)
        return sets.point(sets.union(sets.minus(one, self._ones), sets.minus(zero, self._zeros))) is None

    def _catch_up(self) -> None:
        for query in self.evidence.confirmed[self._claims_seen :]:
            one, zero = self._sets.of(query.claims)
            self._ones, self._zeros = self._sets.union(self._ones, one), self._sets.union(self._zeros, zero)
        self._claims_seen = len(self.evidence.confirmed)


class _TableSets:
    """Sets of points as truth tables."""

    def __init__(self, inputs: int) -> None:
        self._columns, self._size, self._luck = truth_columns(inputs), 1 << inputs, 0.0

    def of(self, circuit: Circuit) -> list[int]:
        return circuit.simulate(self._columns, self.others(0))

    def others(self, points: int) -> int:
        return points ^ (1 << self._size) - 1

    def union(self, a: int, b: int) -> int:
        return a | b

    def minus(self, a: int, b: int) -> int:
        return a & ~b

    def point(self, points: int) -> int | None:
        """One from anywhere in the set. With the least, a search can creep along a range point by point."""
        if not points:
            return None
        self._luck = (self._luck + GOLDEN_RATIO) % 1
        members = np.flatnonzero(to_matrix([points], self._size))
        return int(members[int(self._luck * len(members))])


class _SatSets:
    """Sets of points as literals of one graph."""

    def __init__(self, inputs: int) -> None:
        self._graph = Graph()
        self._x = self._graph.inputs(inputs)

    def of(self, circuit: Circuit) -> list[int]:
        return self._graph.apply(circuit, self._x)

    def others(self, points: int) -> int:
        return points ^ 1

    def union(self, a: int, b: int) -> int:
        return self._graph.or_(a, b)

    def minus(self, a: int, b: int) -> int:
        return self._graph.and_(a, b ^ 1)

    def point(self, points: int) -> int | None:
        """A new solver each time, since one that had met every concept would crawl."""
        solver = CircuitSolver(self._graph)
        solver.require(points)
        return solver.value(self._x) if solver.solve() else None
