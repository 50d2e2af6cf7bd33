"""Learning with no size given."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from oraclelearn.classes.base import ConceptClass, Unbounded
from oraclelearn.classes.sizes import sizes
from oraclelearn.errors import NotInClass
from oraclelearn.learners.base import Hypothesis, Learner, Round
from oraclelearn.learners.cdnf import CdnfLearner
from oraclelearn.learners.diagram import DiagramLearner, TooWide
from oraclelearn.learners.general import GeneralLearner
from oraclelearn.learners.stand_ins import counterexample, has_mem
from oraclelearn.teachers.oracle import Oracle
from oraclelearn.version_spaces.base import VersionSpace
from oraclelearn.version_spaces.dnf.growing import GrowingDnfSpace, Outgrown
from oraclelearn.version_spaces.dnf.population import P
from oraclesolvers.bits import pack

HAND_OVER_LITERALS, MAX_LITERALS = P("HAND", 250), 4000  # the second holds where CDNF cannot take over
DIAGRAM_EFFORT = 8  # times the answers so far


class GrowingLearner(Learner):
    """Figure 2 on a population that grows as needed.

    Past a size, the answers go to a decision diagram on the inputs found so far, and failing that to CDNF.
    """

    def __init__(self, concepts: Unbounded, oracle: Oracle, rng: np.random.Generator) -> None:
        super().__init__(concepts, oracle, rng)
        protocol = oracle.protocol
        self._hands_over = has_mem(protocol) and protocol.hypotheses == Unbounded(oracle.inputs, "circuit")
        limit = HAND_OVER_LITERALS if self._hands_over else MAX_LITERALS
        self._space = GrowingDnfSpace(oracle.inputs, protocol, oracle.evidence, rng, limit)
        self._stage: Learner = GeneralLearner(self._space, oracle)

    def rounds(self) -> Iterator[Round]:
        try:
            yield from self._stage.rounds()
            return
        except Outgrown:
            if not self._hands_over:
                raise
        leader = self._space.leader
        relevant = pack(leader.members.signs[leader.members.anchor >= 0].any(axis=0))
        budget = DIAGRAM_EFFORT * len(self.oracle.evidence.examples)
        self._stage = diagram = DiagramLearner(self.concepts, self.oracle, self.rng, relevant, budget)
        with suppress(TooWide):
            yield from diagram.rounds()
            return
        # CDNF pays less for each factor than for each term in one, and the leader has the fewer terms.
        self._stage = CdnfLearner(self.concepts, self.oracle, self.rng, not leader.negated, diagram.relevant)
        yield from self._stage.rounds()

    def hypothesis(self) -> Hypothesis | None:
        found = self._stage.hypothesis()
        return found and replace(found, name=None)


class SizeBySizeLearner(Learner):
    """For the engines that need a bounded class: Figure 2 on each size in turn, until Eq says yes."""

    def __init__(
        self,
        concepts: Unbounded,
        oracle: Oracle,
        rng: np.random.Generator,
        space_of: Callable[[ConceptClass], VersionSpace],
    ) -> None:
        super().__init__(concepts, oracle, rng)
        self._space_of = space_of
        self._best: Hypothesis | None = None

    def rounds(self) -> Iterator[Round]:
        for sized in sizes(self.concepts):
            stage = GeneralLearner(self._space_of(sized), self.oracle)
            with suppress(NotInClass):
                try:
                    yield from stage.rounds()
                finally:
                    self._best = stage.hypothesis() or self._best
                assert self._best is not None
                if (yield from counterexample(self.oracle, self._best.circuit)) is None:
                    return

    def hypothesis(self) -> Hypothesis | None:
        return self._best and replace(self._best, name=None)
