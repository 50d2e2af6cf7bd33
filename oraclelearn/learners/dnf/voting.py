"""Learning with no size given, where Eq takes any circuit, and so a vote among the members."""

from dataclasses import dataclass

import numpy as np

from oraclelearn.learners.base import Asking, Hypothesis
from oraclelearn.learners.dnf.growing import GrowingDnfLearner
from oraclelearn.learners.dnf.votes import CommitteeVote, TableVote, entropy
from oraclelearn.protocols import EQ, MEM, Query
from oraclelearn.version_spaces.base import Choice
from oraclesolvers.limits import check_time

TABLE_INPUTS = 10
SHARED = 0.3  # what a Mem answer tells each further output, beside what it tells this one
MOST_DOUBT = 40  # bits; past that, counterexamples open new terms faster than the sampler settles them
MANY_ERRORS = 0.35  # for each example so far; with fewer left, a large table is still worth finishing


@dataclass
class VotingLearner(GrowingDnfLearner):
    """Asks Eq of a committee's vote whenever that tells more for its cost than the best other query."""

    _guess: Hypothesis | None = None

    def hypothesis(self) -> Hypothesis | None:
        return self._guess or super().hypothesis()

    def _round(self, choice: Choice) -> Asking[bool]:
        self._guess = None
        if choice.query.type == MEM and self._consensus.bits_in_doubt < MOST_DOUBT:
            vote = CommitteeVote(self._consensus)
            if self._pays(vote.worth, entropy(choice.goodness)):
                if (yield from self._is_right(vote)):
                    return True
                self.update()
                return False
        return (yield from super()._round(choice))

    def _pays(self, vote_bits: float, point_bits: float) -> bool:
        protocol = self.protocol
        point_bits *= 1 + SHARED * (protocol.outputs_served - 1)
        return MEM not in protocol or vote_bits / protocol.cost(EQ) >= point_bits / protocol.cost(MEM)

    def _is_right(self, vote: CommitteeVote | TableVote) -> Asking[bool]:
        self._guess = Hypothesis(vote.circuit())
        return (yield from self.counterexample(self._guess.circuit)) is None


@dataclass
class TableLearner(VotingLearner):
    """On so few inputs that both directions can vote at every point."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._refuted = np.zeros((0, 1 << self.concepts.inputs), bool)

    def steps(self) -> Asking[None]:
        while True:
            check_time()
            for population in self._populations:
                population.fit()
            self._populations.sort(key=lambda population: population.members.bits.mean())
            vote, examples = TableVote(self._populations, self._refuted), self.evidence.count()
            if vote.expected_errors > MANY_ERRORS * examples:
                self._refuse_large(self.leader)
            x, bits = vote.most_even()
            if examples and not self._pays(vote.worth, bits):
                self._guess = Hypothesis(vote.circuit())
                yield from self.ask(Query(MEM, x))
            elif (yield from self._is_right(vote)):
                return
            else:
                self._refuted = np.vstack([self._refuted, vote.table])
