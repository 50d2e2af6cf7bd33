"""Learning when no size is given: DNFs and CNFs, with as many terms as the answers call for."""

import math
from dataclasses import dataclass

from oraclelearn.classes.dnf import Dnf
from oraclelearn.errors import Stopped
from oraclelearn.learners.dnf.base import DnfLearner
from oraclelearn.learners.dnf.consensus import Consensus
from oraclelearn.learners.dnf.population import Population
from oraclelearn.learners.dnf.probes import Probes, holds_all

MARGIN = 3.0  # bits by which the other direction must be shorter to take the lead


class Outgrown(Stopped):
    """The answers need a larger formula than sampling can afford."""

    @classmethod
    def past(cls, literals: int) -> "Outgrown":
        return cls(f"the answers need more than {literals:,} literals")


@dataclass
class GrowingDnfLearner(DnfLearner):
    """The direction that describes the answers in fewer bits chooses the queries. `concepts` follows it."""

    max_literals: int = 4000  # that repeat an input; so many where the protocol allows no other learner

    def __post_init__(self) -> None:
        inputs, self._expected = self.concepts.inputs, self.concepts.negated
        sides = (self._expected, not self._expected)
        directions = [
            side for side in sides if holds_all(self.protocol.hypotheses, Dnf(inputs, 1, None, side))
        ]
        self.concepts = Dnf(inputs, 1, None, directions[0])
        super().__post_init__()
        self._populations = [Population(self.evidence, None, None, side, self.rng) for side in directions]
        self._next_contest = 0

    @property
    def leader(self) -> Population:
        return self._populations[0]

    def _refit(self) -> Population:
        bits, seen = self._fit(self.leader), self.evidence.count()
        if len(self._populations) > 1 and (seen >= self._next_contest or bits == math.inf):
            rival = self._populations[1]
            rival_bits = self._fit(rival)
            self._next_contest = 1 + int(seen * (2 if rival_bits > 1.5 * bits + 30 else 1.125))
            if rival_bits < math.inf and (
                bits == math.inf or self._surprise(rival) + MARGIN < self._surprise(self.leader)
            ):
                self._populations.reverse()
                self._probes = Probes(self.protocol, self.leader.negated)
                bits = rival_bits
        if bits == math.inf:
            raise Outgrown.past(self.max_literals)
        self._follow_leader()
        return self.leader

    def _follow_leader(self) -> None:
        leader = self.leader
        self.concepts = Dnf(leader.inputs, max(1, int(leader.term_counts().max())), None, leader.negated)

    def _surprise(self, population: Population) -> float:
        """The bits that the answers cost a direction: those of a member, less those that they left open.

        Among many inputs this is off by a literal or two, so the form that was asked for gets a head start.
        """
        consensus = Consensus(population)
        bits = float(population.members.bits[consensus.heaviest[0]]) - consensus.bits_in_doubt
        return bits + (population.negated != self._expected) * max(
            0, 3 * math.log2(population.inputs + 1) - 12
        )

    def _fit(self, population: Population) -> float:
        """The shortest description among its members, or infinity past the limit."""
        return float(population.members.bits.min()) if population.fit(self.max_literals) else math.inf
