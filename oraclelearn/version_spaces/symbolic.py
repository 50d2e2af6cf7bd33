"""The names that fit the evidence, as a SAT problem.

A confirmed claim constrains a name at every x. It is instantiated lazily: a name that breaks it yields
a point, and that point becomes one more example.
"""

from collections.abc import Sequence
from functools import cached_property

from oraclelearn.classes.base import ConceptClass
from oraclelearn.errors import Undecided
from oraclelearn.evidence import Evidence
from oraclelearn.protocols import Query
from oraclesolvers.bits import ones, pack, unpack
from oraclesolvers.circuit import FALSE, Circuit
from oraclesolvers.graph import Graph
from oraclesolvers.limits import check_time
from oraclesolvers.sat import CircuitSolver

Example = tuple[int, bool]

TABLE_INPUTS = 14  # up to here, claims are checked on truth tables
EAGER_EXAMPLES = 128  # more new examples than this are encoded only as names get them wrong
LAZY_BATCH = 8
CORE_CONFLICTS = 20_000


class Constraints:
    """Checks names against the evidence. `examples` are the evidence's and those that claims implied."""

    def __init__(self, concepts: ConceptClass, evidence: Evidence) -> None:
        self.concepts, self.evidence = concepts, evidence
        self._examples: list[Example] = []
        self._examples_seen = self._claims_seen = 0
        self._claimed_one = self._claimed_zero = 0  # truth tables
        self._graph = Graph()
        self._x = self._graph.inputs(concepts.inputs)
        self._claim = FALSE, FALSE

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
        x = self._breach_by_table(concept) if concept.inputs <= TABLE_INPUTS else self._breach_by_sat(concept)
        if x is None:
            return None
        self.examples.append((x, not concept(x)))
        return self.examples[-1]

    def _new_claims(self) -> list[Query]:
        new = self.evidence.confirmed[self._claims_seen :]
        self._claims_seen += len(new)
        return new

    def _breach_by_table(self, concept: Circuit) -> int | None:
        for query in self._new_claims():
            one, zero = query.claims.truth_tables()
            self._claimed_one |= one
            self._claimed_zero |= zero
        (table,) = concept.truth_tables()
        broken = self._claimed_one & ~table | self._claimed_zero & table
        if not broken:
            return None
        # Starting from a different place each time spreads the points, so that fewer are needed.
        start = len(self._examples) * 0x9E3779B1 % (1 << concept.inputs)
        return start + next(ones(broken >> start)) if broken >> start else next(ones(broken))

    @cached_property
    def _solver(self) -> CircuitSolver:
        return CircuitSolver(self._graph)

    def _breach_by_sat(self, concept: Circuit) -> int | None:
        graph = self._graph
        for query in self._new_claims():
            one, zero = query.claim(graph, self._x)
            self._claim = graph.or_(self._claim[0], one), graph.or_(self._claim[1], zero)
        (value,) = graph.apply(concept, self._x)
        broken = graph.mux(value, self._claim[1], self._claim[0])
        return self._solver.value(self._x) if self._solver.solve([broken]) else None


class ConsistentNames:
    """Finds canonical names that fit the evidence, and keeps up as the evidence grows."""

    def __init__(self, concepts: ConceptClass, evidence: Evidence) -> None:
        self.concepts = concepts
        self.constraints = Constraints(concepts, evidence)
        self._graph = Graph()
        self._name = self._graph.inputs(concepts.name_bits)
        self._x = self._graph.inputs(concepts.inputs)
        self._encoded: set[Example] = set()
        self._seen = 0

    @cached_property
    def _solver(self) -> CircuitSolver:
        solver = CircuitSolver(self._graph)
        solver.require(self.concepts.valid(self._graph, self._name))
        solver.require(self.concepts.canonical(self._graph, self._name))
        return solver

    def find(self, unlike: Circuit | None = None, conflicts: int | None = None) -> int | None:
        """A consistent name, of a concept other than `unlike`. None is proved.

        Raises Undecided if a SAT call needs more than `conflicts`.
        """
        new = self.constraints.examples[self._seen :]
        self._seen += len(new)
        if len(new) <= EAGER_EXAMPLES:
            self._encode(new)
        assumed = [] if unlike is None else [self._differs_from(unlike)]
        while self._solver.solve(assumed, conflicts):
            name = self._solver.value(self._name)
            concept = self.concepts.concept(name)
            if errors := self.constraints.errors(concept):
                self._encode(errors[:: -(-len(errors) // LAZY_BATCH)])
            elif breach := self.constraints.breach(concept):
                self._encode([breach])
            else:
                return name
        return None

    def prefer(self, name: int) -> None:
        """Start later searches from this name. Random ones spread the names that are found."""
        bits = unpack(name, len(self._name))
        self._solver.prefer(literal ^ 1 ^ bit for literal, bit in zip(self._name, bits, strict=True))

    def _differs_from(self, circuit: Circuit) -> int:
        (value,) = self._graph.apply(self.concepts.evaluator, self._name + self._x)
        return self._graph.xor(value, self._graph.apply(circuit, self._x)[0])

    def _encode(self, examples: Sequence[Example]) -> None:
        for example in examples:
            check_time()
            if example not in self._encoded:
                self._encoded.add(example)
                self._solver.require(_agrees(self.concepts, self._graph, self._name, example))


def _agrees(concepts: ConceptClass, graph: Graph, name: list[int], example: Example) -> int:
    x, value = example
    return graph.apply(concepts.evaluator, name + unpack(x, concepts.inputs))[0] ^ 1 ^ value


def conflicting_examples(concepts: ConceptClass, evidence: Evidence) -> list[Example]:
    """A few values of the target that no member of the class has together; empty if a member fits.

    Each was answered or follows from a confirmed claim. None can be left out, unless finding that out
    took too long.
    """
    names = ConsistentNames(concepts, evidence)
    try:
        if names.find(conflicts=10 * CORE_CONFLICTS) is not None:
            return []
    except Undecided:
        return list(evidence.examples)
    return _shrink(concepts, sorted(names._encoded))


def _shrink(concepts: ConceptClass, examples: list[Example]) -> list[Example]:
    """Drop ever shorter runs of examples while the rest still conflict."""
    graph = Graph()
    name = graph.inputs(concepts.name_bits)
    solver = CircuitSolver(graph)
    solver.require(graph.and_(concepts.valid(graph, name), concepts.canonical(graph, name)))
    agrees = {example: _agrees(concepts, graph, name, example) for example in examples}
    run = len(examples)
    try:
        while run > 1:
            run = (run + 1) // 2
            for start in reversed(range(0, len(examples), run)):
                rest = examples[:start] + examples[start + run :]
                if not solver.solve(map(agrees.__getitem__, rest), CORE_CONFLICTS):
                    examples = rest
    except Undecided:
        pass  # what is left conflicts all the same
    return examples
