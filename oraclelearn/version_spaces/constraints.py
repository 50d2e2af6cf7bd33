"""Checking a concept against the evidence.

A confirmed claim constrains a concept at every x. It is instantiated lazily: a concept that breaks it
yields a point, and that point becomes one more example.
"""

from oraclelearn.classes.base import ConceptClass
from oraclelearn.confirmed import ConfirmedClaims
from oraclelearn.evidence import Evidence
from oraclelearn.protocols import Query
from oraclesolvers.bits import literals_for, ones, pack
from oraclesolvers.circuit import Circuit
from oraclesolvers.graph import Graph
from oraclesolvers.sat import CircuitSolver

Example = tuple[int, bool]


class Constraints:
    """Checks concepts against the evidence. `examples` are the evidence's and those that claims implied."""

    def __init__(self, inputs: int, evidence: Evidence) -> None:
        self.inputs, self.evidence = inputs, evidence
        self._examples: list[Example] = []
        self._implied: set[Example] = set()
        self._examples_seen = 0
        self._claims = ConfirmedClaims(inputs, evidence.confirmed)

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
        x = self._claims.breach(concept) if self.evidence.confirmed else None
        if x is None:
            return None
        example = x, not concept(x)
        if example not in self._implied:
            self._implied.add(example)
            self.examples.append(example)
        return example

    def implies(self, query: Query) -> bool:
        """Whether the confirmed claims already contain this one."""
        return self._claims.imply(query)


class ClaimChecker:
    """Whether names keep the confirmed claims. One solver serves all, as a name is only its assumptions."""

    def __init__(self, concepts: ConceptClass, evidence: Evidence) -> None:
        self._claims, self._graph = evidence.confirmed, Graph()
        self._name, self._x = self._graph.inputs(concepts.name_bits), self._graph.inputs(concepts.inputs)
        (self._value,) = self._graph.apply(concepts.evaluator, self._name + self._x)
        self._solver = CircuitSolver(self._graph)
        self._refuted: list[int] = []  # for each claim, whether x is a counterexample to it
        self._kept: dict[int, int] = {}  # for each name, how many of the claims it is known to keep

    def passes(self, name: int) -> bool:
        for claim in self._claims[len(self._refuted) :]:
            self._refuted.append(claim.refuted(self._graph, self._x, self._value))
        unchecked = self._refuted[self._kept.get(name, 0) :]
        if unchecked and self._solver.solve([*literals_for(self._name, name), self._graph.any(unchecked)]):
            return False
        self._kept[name] = len(self._refuted)
        return True
