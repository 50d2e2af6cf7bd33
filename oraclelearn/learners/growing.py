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

# The literals at which the population pauses, and the diagram's queries then, as a multiple of those so far.
STAGES = ((110, 1), (250, 8))
MAX_LITERALS = 4000  # where the protocol allows no other learner


class GrowingLearner(Learner):
    """Figure 2 on a population that grows as needed.

    As it gets large, a decision diagram on the inputs found so far has a try. CDNF is the last resort,
    since it alone is polynomial. Each gets all the answers.
    """

    def __init__(self, concepts: Unbounded, oracle: Oracle, rng: np.random.Generator) -> None:
        super().__init__(concepts, oracle, rng)
        self._space = GrowingDnfSpace(concepts, oracle.protocol, oracle.evidence, rng, MAX_LITERALS)
        self._stages: list[Learner] = []

    def rounds(self) -> Iterator[Round]:
        oracle, space = self.oracle, self._space
        if not has_mem(oracle.protocol) or oracle.protocol.hypotheses != Unbounded(oracle.inputs, "circuit"):
            return (yield from self._run(GeneralLearner(space, oracle)))
        for literals, effort in STAGES:
            space.max_literals = literals
            with suppress(Outgrown):
                return (yield from self._run(GeneralLearner(space, oracle)))
            budget = effort * len(oracle.evidence.examples)
            diagram = DiagramLearner(self.concepts, oracle, self.rng, space.leader.relevant_inputs(), budget)
            with suppress(TooWide):
                return (yield from self._run(diagram))
        # CDNF pays less for each factor than for each term in one, and the leader has the fewer terms.
        complement = not space.leader.negated
        yield from self._run(CdnfLearner(self.concepts, oracle, self.rng, complement, diagram.relevant))

    def _run(self, stage: Learner) -> Iterator[Round]:
        self._stages.append(stage)
        return stage.rounds()

    def hypothesis(self) -> Hypothesis | None:
        found = next(filter(None, (stage.hypothesis() for stage in reversed(self._stages))), None)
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
