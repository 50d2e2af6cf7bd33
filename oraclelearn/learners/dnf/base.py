"""The choice of queries from a population of DNFs, in which simple names weigh more."""

from abc import abstractmethod
from dataclasses import dataclass

from oraclelearn.classes.dnf import Dnf
from oraclelearn.classes.narrow_dnf import NarrowDnf
from oraclelearn.learners.base import Asking
from oraclelearn.learners.dnf.consensus import Consensus
from oraclelearn.learners.dnf.population import Population
from oraclelearn.learners.dnf.probes import Probes
from oraclelearn.learners.general import HalvingLearner
from oraclelearn.version_spaces.base import Choice
from oraclesolvers.limits import check_time

ATTEMPTS = 4  # of local search, before SAT has a turn


@dataclass
class DnfLearner(HalvingLearner):
    concepts: Dnf | NarrowDnf

    def __post_init__(self) -> None:
        super().__post_init__()
        self._probes = Probes(self.protocol, self.concepts.negated)
        self._choice: Choice | None = None  # None once the best name is confirmed

    @abstractmethod
    def _refit(self) -> Population:
        """A population that fits the examples, in the direction of `concepts`."""

    def steps(self) -> Asking[None]:
        self.update()
        while self._choice and not (yield from self._round(self._choice)):
            pass

    def _round(self, choice: Choice) -> Asking[bool]:
        """Returns whether a hypothesis was accepted."""
        name, bias = self._heaviest()
        return self.is_accepted(self.equivalence(name, bias) or choice, bias)

    def update(self) -> float:
        self._probes.sample_confirmed_cubes(self.evidence, self.rng)
        while True:
            check_time()
            self._consensus = consensus = Consensus(self._refit())
            self._choice = self._point_query()
            if self._choice:
                break
            member = consensus.heaviest[0] if self._probes.asks_points else consensus.closest_to_majority()
            name = self.concepts.name_of(consensus.population.cover(member))
            if self.evidence.breach(self.concepts.concept(name)) is None:
                self._choice, self.best = self._confirmation(name), (self.concepts, name)
                break
        return consensus.bits_in_doubt

    def _heaviest(self) -> tuple[int, float]:
        member, weight = self._consensus.heaviest
        return self.concepts.name_of(self._consensus.population.cover(member)), weight

    def _confirmation(self, name: int) -> Choice | None:
        """Eq or the half of it that is still open. The half that can show a new term goes first."""
        concept, (_, bias) = self.concepts.concept(name), self._consensus.heaviest
        if self.evidence.count() == 1 << concept.inputs:
            return None
        for query in self.protocol.confirmations(concept)[:: -1 if self.concepts.negated else 1]:
            if not self.evidence.claims.imply(query):
                return Choice(query, min(bias, 1 - bias), name)
        return None

    def _point_query(self) -> Choice | None:
        """A query about a cube or a point that divides the members, unless a confirmation is better value."""
        for freeing in (True, False):
            if self._probes.asks_cubes if freeing else self._probes.asks_points:
                cube, share = self._consensus.split(freeing)
                if share >= self._probes.least_share and (query := self._probes.about(cube)):
                    return Choice(query, share)
        return None
