"""Queries, answers and protocols (Definition 3 and Example 4).

Most queries make a claim: "the target is 1 on these points and 0 on those". The answer is yes, or a point
where the claim is false. A *bare* answer is any other: a "no" with no point, or one of a type's own.
"""

import re
from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property
from hashlib import blake2b
from itertools import chain
from typing import Any

from oraclelearn.classes.base import AnyClass
from oraclelearn.classes.enumeration import MAX_INPUTS
from oraclelearn.definitions import Definition
from oraclelearn.errors import InputError
from oraclelearn.logic.cubes import Cube, cover_circuit
from oraclesolvers.bits import ones, to_text, unpack
from oraclesolvers.circuit import FALSE, TRUE, Circuit
from oraclesolvers.graph import Graph, build
from oraclesolvers.sat import satisfy


def _claims_nothing(graph: Graph, h: int, inside: int) -> tuple[int, int]:
    return FALSE, FALSE


@dataclass(frozen=True)
class QueryType:
    """Defined by its `claim`, or else by its own `answers`. Without `takes_hypothesis`, their h is None."""

    name: str
    # (graph, h(x), whether x is in the query's cube) -> (claimed to be 1 at x, claimed to be 0 at x)
    claim: Callable[[Graph, int, int], tuple[int, int]] = field(
        default=_claims_nothing, compare=False, repr=False
    )
    cost: float = field(default=1.0, compare=False)
    takes_cube: bool = False
    restricted: bool = False  # a "no" comes with no counterexample
    # the truth tables of the target, the hypothesis and the cube -> each answer that a teacher may give
    answers: Callable[[int, int, int], Iterable[int | str]] | None = field(
        default=None, compare=False, repr=False
    )
    takes_hypothesis: bool = True
    _definition: Definition = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        if (self.claim is _claims_nothing) == (self.answers is None) or (self.restricted and self.answers):
            raise InputError(f"the query type {self.name} needs a claim, or else its own answers")
        title = f"{'answers' if self.answers else 'claim'} of {self.name}"
        object.__setattr__(
            self, "_definition", Definition(title, self.answers or self.claim, self.takes_hypothesis)
        )

    def __getstate__(self) -> dict[str, Any]:
        """A sweep resumes for an equal pickle, which must not depend on what is cached."""
        return {name: value for name, value in vars(self).items() if name != "rule"}

    @property
    def is_bare(self) -> bool:
        return self.restricted or self.answers is not None

    @cached_property
    def rule(self) -> Circuit:
        """`claim` as a circuit from two inputs to two outputs."""
        return Circuit(2, (), (FALSE, FALSE)) if self.answers else self._definition.claim_circuit()

    def own_answers(self, target: int, hypothesis: int, inside: int) -> list[int | str]:
        return self._definition.answers(target, hypothesis, inside)


MEM = QueryType("mem", lambda graph, h, inside: (inside, FALSE), takes_hypothesis=False)
EQ = QueryType("eq", lambda graph, h, inside: (h, h ^ 1), cost=1.5)
SUB = QueryType("sub", lambda graph, h, inside: (h, FALSE))
SUP = QueryType("sup", lambda graph, h, inside: (FALSE, h ^ 1))
PROJ_EQ = QueryType(
    "proj-eq",
    lambda graph, h, inside: (graph.and_(inside, h), graph.and_(inside, h ^ 1)),
    cost=2.0,
    takes_cube=True,
)
DISJOINT = QueryType("disjoint", lambda graph, h, inside: (FALSE, h))
EXHAUSTIVE = QueryType("exhaustive", lambda graph, h, inside: (h ^ 1, FALSE))

_FULL = (EQ, SUB, SUP, PROJ_EQ, DISJOINT, EXHAUSTIVE)
BUILT_IN = (MEM, *_FULL, *(replace(one, name=f"restricted-{one.name}", restricted=True) for one in _FULL))
QUERY_TYPES = {query_type.name: query_type for query_type in BUILT_IN}

ProtocolSpec = str | QueryType | Sequence[str | QueryType]


def register_query(query_type: QueryType) -> None:
    """Make a type of query available by name, here and in the workers of later sweeps."""
    if not (isinstance(query_type, QueryType) and re.fullmatch(r"[a-z][a-z0-9_-]*", query_type.name)):
        raise InputError(f"{query_type!r} is no QueryType named in lower-case letters, digits, '-' and '_'")
    if query_type.name in ("total", *(one.name for one in BUILT_IN)):
        raise InputError(f"the query name {query_type.name!r} is taken")
    QUERY_TYPES[query_type.name] = query_type


def registered_queries() -> list[QueryType]:
    return list(QUERY_TYPES.values())[len(BUILT_IN) :]


@dataclass(frozen=True)
class Query:
    """Mem has the point `x`. The other types have a one-output `hypothesis`, and some a `cube` too.

    If the type takes no hypothesis, it is the constant 0, which only tells the number of inputs.
    """

    type: QueryType
    x: int | None = None
    hypothesis: Circuit | None = None
    cube: Cube | None = None

    @classmethod
    def of(cls, query_type: QueryType, hypothesis: Circuit, cube: Cube | None = None) -> "Query":
        """With just the parts that the type takes. The cube defaults to all points."""
        if not query_type.takes_hypothesis:
            hypothesis = cover_circuit([], hypothesis.inputs)
        return cls(query_type, None, hypothesis, (cube or Cube(0, 0)) if query_type.takes_cube else None)

    def claim(self, graph: Graph, x: Sequence[int]) -> tuple[int, int]:
        """Whether the target is claimed to be 1 at x, and whether it is claimed to be 0."""
        cube = self.cube if self.x is None else Cube.point(self.x, len(x))
        h = FALSE if self.hypothesis is None else graph.apply(self.hypothesis, x)[0]
        one, zero = graph.apply(self.type.rule, [h, TRUE if cube is None else cube.literal(graph, x)])
        return one, zero

    def refuted(self, graph: Graph, x: Sequence[int], value: int) -> int:
        """Whether x is a counterexample for a function with this value at x."""
        claimed_one, claimed_zero = self.claim(graph, x)
        return graph.mux(value, claimed_zero, claimed_one)

    @cached_property
    def claims(self) -> Circuit:
        """`claim` as a circuit with two outputs, for any type but Mem."""
        return build(self.circuit.inputs, self.claim)

    @property
    def circuit(self) -> Circuit:
        assert self.hypothesis is not None, "only Mem has no hypothesis"
        return self.hypothesis

    def refutations(self, columns: Sequence[int], true: int, values: int) -> int:
        """The patterns at which a function with the column `values` shows the claim to be false."""
        claimed_one, claimed_zero = self._simulate(columns, true)
        return claimed_one & ~values | claimed_zero & values

    def shows(self, x: int) -> bool | None:
        """The target's value at x if x is a counterexample, or None if nothing is claimed there."""
        claimed_one, claimed_zero = self._simulate(unpack(x, self.circuit.inputs), 1)
        return not claimed_one if claimed_one or claimed_zero else None

    def _simulate(self, columns: Sequence[int], true: int) -> list[int]:
        """`claims` without a copy of the hypothesis, which may be large."""
        mask, value = self.cube or (0, 0)
        inside = true
        for i in ones(mask):
            inside &= columns[i] if value >> i & 1 else ~columns[i]
        return self.type.rule.simulate([*self.circuit.simulate(columns, true), inside], true)

    def own_answers(self, target: int) -> list["Answer"]:
        """Those that a teacher of this truth table may give, if the type has its own."""
        return [Answer(False, says=one) for one in self.sayings(target)]

    def sayings(self, target: int) -> list[int | str]:
        """What each of those says, which is quicker to list for a whole class."""
        return self.type.own_answers(target, *self._tables)

    @cached_property
    def _tables(self) -> list[int]:
        cube = cover_circuit([self.cube or Cube(0, 0)], self.circuit.inputs)
        return self.circuit.truth_tables() + cube.truth_tables()

    def allows(self, answer: "Answer", concept: Circuit) -> bool:
        """Whether a teacher of the concept may answer so, whichever the counterexample."""
        if self.type.answers:
            return answer in self.own_answers(*concept.truth_tables())
        wrong = build(concept.inputs, lambda graph, x: self.refuted(graph, x, *graph.apply(concept, x)))
        return answer.yes == (satisfy(wrong) is None)

    @cached_property
    def fingerprint(self) -> str:
        """Stands for the query in caches, which could not hold thousands of large hypotheses."""
        cube = [] if self.cube is None else [self.cube.text(self.circuit.inputs)]
        return ":".join([self.type.name, *cube, circuit_digest(self.circuit)])

    def describe(self, inputs: int) -> str:
        if self.x is not None:
            return f"mem {to_text(self.x, inputs)}"
        cube = "" if self.cube is None else f" on {self.cube.text(inputs)}"
        hypothesis = f" of a {len(self.circuit.gates)}-gate hypothesis" * self.type.takes_hypothesis
        return self.type.name + hypothesis + cube


def circuit_digest(circuit: Circuit) -> str:
    numbers = array("q", chain([circuit.inputs, len(circuit.gates)], *circuit.gates, circuit.outputs))
    return blake2b(numbers, digest_size=16).hexdigest()


@dataclass(frozen=True)
class Answer:
    """For Mem, `yes` is the target's value. A "no" to any other type has a counterexample `x`, or is bare."""

    yes: bool
    x: int | None = None
    says: int | str | None = None  # one of the type's own answers


class Skip(Enum):
    """The answer of a box at a configuration that it cannot test."""

    SKIP = "SKIP"

    def __repr__(self) -> str:
        return self.value

    def __bool__(self) -> bool:
        raise TypeError("SKIP is neither true nor false; test for it with `is SKIP`")


SKIP = Skip.SKIP

# What a run gives: its outputs as a mask or one by one, or the labels that it showed.
Outcome = int | tuple[int, ...] | frozenset[str] | Skip


@dataclass(frozen=True)
class Protocol:
    """A sum of query types, the class that their hypotheses come from, and what each type costs."""

    types: tuple[QueryType, ...]
    hypotheses: AnyClass
    costs: Mapping[str, float] = field(default_factory=dict)
    eq_by_tests: bool = False  # Eq is met by random Mem queries: a "yes" is dear, and no proof
    outputs_served: int = 1  # by a Mem answer: those that are still to be learned

    def __contains__(self, query_type: QueryType) -> bool:
        return query_type in self.types

    def __str__(self) -> str:
        return "+".join(query_type.name for query_type in self.types)

    def cost(self, query_type: QueryType) -> float:
        return self.costs.get(query_type.name, query_type.cost)

    @property
    def has_mem(self) -> bool:
        """Or Sub or Sup, which can ask about one point."""
        return any(query_type in self for query_type in (MEM, SUB, SUP))

    @property
    def takes_hypotheses(self) -> bool:
        """Whether the target itself is shown any."""
        return any(one.takes_hypothesis and not (one == EQ and self.eq_by_tests) for one in self.types)

    @property
    def has_claims(self) -> bool:
        """Whether the target itself is asked anything but Mem."""
        return any(one != MEM and not (one == EQ and self.eq_by_tests) for one in self.types)

    def about(self, cube: Cube, query_type: QueryType) -> Query:
        """Whether the target is 1 throughout a cube, by Sub, or 0, by Sup."""
        circuit = cover_circuit([cube], self.hypotheses.inputs)
        return Query(query_type, hypothesis=circuit if query_type == SUB else ~circuit)

    @property
    def confirming(self) -> tuple[QueryType, ...]:
        """The types that together do the job of Eq, or none."""
        options = ((EQ,), (PROJ_EQ,), (SUP, SUB))
        return next((types for types in options if all(one in self for one in types)), ())

    def confirmations(self, hypothesis: Circuit) -> list[Query]:
        """The queries that are all answered "yes" just if the hypothesis is right."""
        return [Query.of(one, hypothesis) for one in self.confirming]

    def checks(self, concept: Circuit) -> list[Query]:
        """A query of each type, about the concept or else its complement, whose claim is true of it."""
        queries = []
        for one in self.types:
            if one.answers and concept.inputs > MAX_INPUTS:
                continue  # no truth table would fit
            query = Query.of(one, concept)
            fitting = one.answers or query.allows(Answer(True), concept)
            queries.append(query if fitting else Query.of(one, ~concept))
        return queries


def parse_types(spec: ProtocolSpec) -> tuple[QueryType, ...]:
    """The types in a sum such as 'mem+eq', in a fixed order; or those in a list of sums and types."""
    if isinstance(spec, list | tuple) and spec:
        return tuple(dict.fromkeys(chain.from_iterable(map(parse_types, spec))))
    if isinstance(spec, QueryType):
        return (spec,)
    names = [name.strip() for name in str(spec).lower().split("+")]
    for name in names:
        if name not in QUERY_TYPES:
            raise InputError(f"unknown query type {name!r}: join any of {', '.join(QUERY_TYPES)} with '+'")
    return tuple(query_type for name, query_type in QUERY_TYPES.items() if name in names)
