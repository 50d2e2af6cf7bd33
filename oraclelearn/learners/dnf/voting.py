"""Learning with no size given, where Eq takes any circuit, and so a vote among the members."""

from dataclasses import dataclass

import numpy as np

from oraclelearn.learners.base import Asking, Hypothesis
from oraclelearn.learners.dnf.consensus import Consensus
from oraclelearn.learners.dnf.growing import GrowingDnfLearner, Outgrown
from oraclelearn.learners.dnf.votes import CommitteeVote, TableVote, entropy
from oraclelearn.protocols import EQ, MEM, Query
from oraclelearn.version_spaces.base import Choice
from oraclesolvers.circuit import Circuit

TABLE_INPUTS = 10
SHARED = 0.3  # what a Mem answer tells each further output, beside what it tells this one
MOST_DOUBT = 40  # bits; past that, counterexamples open new terms faster than the sampler settles them
MANY_ERRORS = 0.35  # for each example so far; with fewer left, a large table is still worth finishing


@dataclass
class VotingLearner(GrowingDnfLearner):
    """Asks Eq of a committee's vote whenever that tells more for its cost than the best Mem."""

    _guess: Circuit | None = None

    def hypothesis(self) -> Hypothesis | None:
        return Hypothesis(self._guess) if self._guess else super().hypothesis()

    def _round(self, choice: Choice) -> Asking[bool]:
        self._guess = None
        if choice.query.type == MEM and self._consensus.bits_in_doubt < MOST_DOUBT:
            vote = CommitteeVote(self._consensus)
            if self._pays(vote.worth, choice):
                return self._ask_about(vote.circuit())
        return super()._round(choice)

    def _pays(self, bits: float, point: Choice) -> bool:
        protocol = self.protocol
        point_bits = entropy(point.goodness) * (1 + SHARED * (protocol.outputs_served - 1))
        return MEM not in protocol or bits / protocol.cost(EQ) >= point_bits / protocol.cost(MEM)

    def _ask_about(self, vote: Circuit) -> Asking[bool]:
        self._guess, (name, bias) = vote, self._heaviest()
        return self.is_accepted(Choice(Query(EQ, hypothesis=vote), min(0.5, 1 - bias), name), bias)


@dataclass
class TableLearner(VotingLearner):
    """On so few inputs that both directions can vote at every point."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._refuted = np.zeros((0, 1 << self.concepts.inputs), bool)

    def update(self) -> float:
        for population in self._populations:
            population.fit()
        self._populations.sort(key=lambda population: population.members.bits.mean())
        self._vote = TableVote(self._populations, self._refuted)
        is_far_off = self._vote.expected_errors > MANY_ERRORS * self.evidence.count()
        if is_far_off and self.leader.repeats() > self.max_literals:
            raise Outgrown.past(self.max_literals)
        self._follow_leader()
        x, share = self._vote.most_even()
        self._consensus, self._choice = Consensus(self.leader), Choice(Query(MEM, x), share)
        return self._consensus.bits_in_doubt

    def _round(self, choice: Choice) -> Asking[bool]:
        self._guess = self._vote.circuit()
        if self.evidence.count() and not self._pays(self._vote.worth, choice):
            return self.is_accepted(choice, self._consensus.heaviest[1])
        self._refuted = np.vstack([self._refuted, self._vote.table])
        return self._ask_about(self._guess)
