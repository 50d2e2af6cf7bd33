"""The choice of queries from a population of DNFs, under a protocol that can confirm a hypothesis."""

from abc import abstractmethod

import numpy as np

from oraclelearn.classes.base import AnyClass, Unbounded
from oraclelearn.classes.dnf import Dnf
from oraclelearn.cubes import Cube, cover_circuit
from oraclelearn.evidence import Evidence
from oraclelearn.protocols import MEM, SUB, SUP, Protocol, Query
from oraclelearn.version_spaces.base import Choice, VersionSpace
from oraclelearn.version_spaces.constraints import Constraints
from oraclelearn.version_spaces.dnf.ballot import Ballot
from oraclelearn.version_spaces.dnf.population import P, Population
from oraclesolvers.bits import from_matrix
from oraclesolvers.limits import check_time

POINTS_FROM_A_CUBE = P("PTS", 4)


def holds_all(hypotheses: AnyClass, concepts: Dnf) -> bool:
    """Whether every concept can be asked as it is."""
    if isinstance(hypotheses, Unbounded):
        return hypotheses.form in ("circuit", "cnf" if concepts.negated else "dnf")
    return (
        isinstance(hypotheses, Dnf)
        and hypotheses.negated == concepts.negated
        and hypotheses.terms >= concepts.terms
        and hypotheses.max_width >= concepts.max_width
    )


class DnfSpace(VersionSpace):
    """Simple names weigh more. W only records, so a heavy name keeps its weight and is asked about."""

    concepts: Dnf

    def __init__(self, concepts: Dnf, protocol: Protocol, evidence: Evidence, rng: np.random.Generator) -> None:
        super().__init__(concepts, protocol, evidence, rng)
        self.constraints = Constraints(concepts.inputs, evidence)
        self._choice: Choice | None = None
        self._cube_asked: tuple[Query, Cube, int] | None = None
        self._ballot: Ballot

    @abstractmethod
    def _refit(self) -> Population:
        """A population that fits the examples, in the direction of `concepts`."""

    def _catch_up(self, population: Population) -> None:
        population.add(self.constraints.examples[len(population.points) :], self.evidence.counterexamples)

    def update(self) -> None:
        self._instantiate_cube()
        while True:
            check_time()
            self._ballot = Ballot(self._refit())
            self._choice = self._point_query()
            if self._choice:
                return
            member = self._ballot.heaviest[0] if self._asks_points() else self._ballot.closest_to_majority()
            name = self.concepts.name_of(self._ballot.population.cover(member))
            if self.constraints.breach(self.concepts.concept(name)) is None:
                self._choice, self._name = self._confirmation(name), name
                return

    def is_ambiguous(self) -> bool:
        return self._choice is not None

    def heaviest(self) -> tuple[int, float]:
        if self._choice is None:
            return self._name, 1.0
        member, weight = self._ballot.heaviest
        return self.concepts.name_of(self._ballot.population.cover(member)), weight

    def good_query(self) -> Choice:
        assert self._choice is not None
        return self._choice

    def bits_left(self) -> float:
        return self._ballot.bits_in_doubt()

    def _confirmation(self, name: int) -> Choice | None:
        """Eq or the half of it that is still open. The half that can show a new term goes first."""
        concept, (_, bias) = self.concepts.concept(name), self._ballot.heaviest
        if len(self.evidence.examples) == 1 << concept.inputs:
            return None
        for query in self.protocol.confirmations(concept)[:: -1 if self.concepts.negated else 1]:
            if not self.constraints.implies(query):
                return Choice(query, min(bias, 1 - bias), name)
        return None

    def _asks_cubes(self) -> bool:
        inside = SUP if self.concepts.negated else SUB
        cheap = MEM not in self.protocol or self.protocol.cost(inside) <= self.protocol.cost(MEM)
        one_term = Dnf(self.concepts.inputs, 1, None, self.concepts.negated)
        return inside in self.protocol and cheap and holds_all(self.protocol.hypotheses, one_term)

    def _asks_points(self) -> bool:
        return MEM in self.protocol or self._asks_cubes() or self._asks_round_points()

    def _asks_round_points(self) -> bool:
        """Whether "every point but x" can be asked, which takes a term for each input."""
        outside = SUB if self.concepts.negated else SUP
        literals = Dnf(self.concepts.inputs, self.concepts.inputs, 1, self.concepts.negated)
        return outside in self.protocol and holds_all(self.protocol.hypotheses, literals)

    def _point_query(self) -> Choice | None:
        """A query about an input that divides the members, unless a confirmation is better value."""
        if not self._asks_points():
            return None
        split = self._ballot.split()
        if split.share < self._least_share():
            return None
        return Choice(self._ask_about(split.x, split.origin), split.share)

    def _least_share(self) -> float:
        if self.protocol.eq_by_tests:
            return P("TESTSHARE", 1 / 64)  # a doubt that is left could pass the tests
        cheapest = min(self.protocol.cost(one) for one in (MEM, SUB, SUP) if one in self.protocol)
        return min(P("THR", 0.5) * cheapest / sum(map(self.protocol.cost, self.protocol.confirming)), 0.4)

    def _ask_about(self, x: int, origin: int) -> Query:
        """Mem of x, or better: whether the whole cube between x and an example at `origin` is like the example.

        Other terms cannot disturb that answer, and its counterexample tells more than one bit.
        """
        inputs, negated = self.concepts.inputs, self.concepts.negated
        cube = Cube.point(x, inputs)
        if self._asks_cubes():
            wide = Cube.spanning(x, origin, inputs)
            if self.evidence.value_at.get(origin) == (not negated) and not self._refuted(wide):
                cube = wide
            circuit = cover_circuit([cube], inputs)
            query = Query(SUP, hypothesis=~circuit) if negated else Query(SUB, hypothesis=circuit)
        elif MEM in self.protocol:
            return Query(MEM, x)
        else:
            circuit = cover_circuit([cube], inputs)
            query = Query(SUB, hypothesis=circuit) if negated else Query(SUP, hypothesis=~circuit)
        self._cube_asked = query, cube, x
        return query

    def _refuted(self, cube: Cube) -> bool:
        return any(value == self.concepts.negated and cube.holds(x) for x, value in self.constraints.examples)

    def _instantiate_cube(self) -> None:
        """After "yes" for a cube, a few of its points stand for it."""
        if self._cube_asked and self._cube_asked[0] in self.evidence.confirmed[-1:]:
            query, cube, x = self._cube_asked
            noise = from_matrix(self.rng.random((POINTS_FROM_A_CUBE, self.concepts.inputs)) < 0.5)
            points = dict.fromkeys([x, *(bits & ~cube.mask | cube.value for bits in noise)])
            self.constraints.examples.extend((point, query.type == SUB) for point in points)
        self._cube_asked = None
