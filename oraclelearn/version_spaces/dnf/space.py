"""The choice of queries from a population of DNFs, under a protocol that can confirm a hypothesis."""

from abc import abstractmethod

import numpy as np

from oraclelearn.classes.dnf import Dnf
from oraclelearn.classes.narrow_dnf import NarrowDnf
from oraclelearn.evidence import Evidence
from oraclelearn.protocols import Protocol
from oraclelearn.version_spaces.base import Choice, VersionSpace
from oraclelearn.version_spaces.constraints import Constraints
from oraclelearn.version_spaces.dnf.ballot import Ballot
from oraclelearn.version_spaces.dnf.population import Population
from oraclelearn.version_spaces.dnf.probes import Probes
from oraclesolvers.limits import check_time


class DnfSpace(VersionSpace):
    """Simple names weigh more. W only records, so a heavy name keeps its weight and is asked about."""

    concepts: Dnf | NarrowDnf

    def __init__(
        self, concepts: Dnf | NarrowDnf, protocol: Protocol, evidence: Evidence, rng: np.random.Generator
    ) -> None:
        super().__init__(concepts, protocol, evidence, rng)
        self.constraints = Constraints(concepts.inputs, evidence)
        self._choice: Choice | None = None
        self._probes = Probes(protocol, concepts.negated)
        self._ballot: Ballot

    @abstractmethod
    def _refit(self) -> Population:
        """A population that fits the examples, in the direction of `concepts`."""

    def _catch_up(self, population: Population) -> None:
        population.add(self.constraints.examples[len(population.points) :], self.evidence.counterexamples)

    def update(self) -> None:
        self.constraints.examples.extend(self._probes.confirmed_points(self.evidence, self.rng))
        while True:
            check_time()
            self._ballot = Ballot(self._refit())
            self._choice = self._point_query()
            if self._choice:
                return
            member = (
                self._ballot.heaviest[0] if self._probes.asks_points else self._ballot.closest_to_majority()
            )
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

    def _point_query(self) -> Choice | None:
        """A query about a cube or a point that divides the members, unless a confirmation is better value."""
        for freeing in (True, False):
            if self._probes.asks_cubes if freeing else self._probes.asks_points:
                cube, share = self._ballot.split(freeing)
                if share >= self._probes.least_share and (query := self._probes.about(cube)):
                    return Choice(query, share)
        return None
