"""Learning with no size given."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from oraclelearn.classes.base import Unbounded
from oraclelearn.classes.dnf import Dnf
from oraclelearn.classes.sizes import sizes
from oraclelearn.errors import NotInClass
from oraclelearn.learners.base import Asking, Hypothesis, Learner, Round
from oraclelearn.learners.cdnf import CdnfLearner
from oraclelearn.learners.dnf.growing import GrowingDnfLearner, Outgrown
from oraclelearn.learners.dnf.voting import TABLE_INPUTS, TableLearner, VotingLearner
from oraclelearn.learners.general import Engine, GeneralLearner
from oraclelearn.learners.given_order import GivenOrderLearner, TooWide
from oraclelearn.learners.structure.diagram import DiagramLearner, Library
from oraclelearn.learners.structure.read_once import ReadOnceLearner
from oraclelearn.learners.structure.subcube import Unsuited
from oraclelearn.learners.structure.symmetric import SymmetricLearner
from oraclelearn.protocols import EQ, MEM

# The literals at which the population pauses, and the turn that follows, as a multiple of the queries so far.
STAGES = ((110, 1), (250, 8))
FEW_INPUTS = 12  # on which a better order saves fewer queries than finding it takes
MANY_ROWS = 5000  # with more, the learners of DNFs spend their time on the answers that others have asked for


@dataclass
class StagedLearner(Learner):
    """Hands the job from one learner to the next. Each gets all the answers."""

    concepts: Unbounded

    def __post_init__(self) -> None:
        self._stages: list[Learner] = []
        self._paused: dict[int, Asking[None]] = {}

    def _run(self, stage: Learner) -> Asking[None]:
        self._stages.append(stage)
        return stage.steps()

    def _turn(self, stage: Learner, effort: int, goes_on: Callable[[], bool] = bool) -> Asking[bool]:
        """Let it go on for `effort` times the rows so far, or for longer. Returns whether it has finished."""
        last_row, answer = (1 + effort) * len(self.evidence.rows), None
        steps = self._paused.setdefault(id(stage), self._run(stage))
        while True:
            try:
                step = steps.send(answer)
            except StopIteration:
                return True
            answer = yield step
            if isinstance(step, Round) and len(self.evidence.rows) > last_row and not goes_on():
                return False

    def hypothesis(self) -> Hypothesis | None:
        found = next(filter(None, (stage.hypothesis() for stage in reversed(self._stages))), None)
        return found and replace(found, name=None)


@dataclass
class StructureLearner(StagedLearner):
    """A read-once formula, or else a decision diagram. If that grows wide, a symmetric function has a try."""

    library: Library
    _wide: DiagramLearner | None = None

    def steps(self) -> Asking[None]:
        job = self.concepts, self.protocol, self.evidence, self.rng
        with suppress(Unsuited):
            return (yield from self._run(ReadOnceLearner(*job)))
        diagram = DiagramLearner(*job, self.library)
        if not (yield from self._turn(diagram, 0, lambda: not diagram.is_wide)):
            with suppress(Unsuited):
                return (yield from self._run(SymmetricLearner(*job)))
            self._wide = diagram
            yield from self._turn(diagram, 0, lambda: True)
        return None

    def is_going_well(self) -> bool:
        return not (self._wide and self._wide.is_wide)


@dataclass
class GrowingLearner(StagedLearner):
    """A population of DNFs that grows as needed. As it gets large, the search for structure has its turns.

    In the end that alternates with CDNF, which alone is polynomial in the sizes of a DNF and a CNF.
    """

    library: Library

    def steps(self) -> Asking[None]:
        job, library = (self.protocol, self.evidence, self.rng), self.library
        takes_circuits = self.protocol.hypotheses == replace(self.concepts, form="circuit")
        dnfs = self._population_learner(takes_circuits)
        if not self.protocol.has_mem or not takes_circuits:
            return (yield from self._run(dnfs))
        structure, wants_circuit = (
            StructureLearner(self.concepts, *job, library),
            self.concepts.form == "circuit",
        )
        if (library.diagrams.outputs or library.failures) and len(self.evidence.rows) > MANY_ROWS:
            return (yield from self._run(structure))
        if wants_circuit and (yield from self._turn(structure, 0, structure.is_going_well)):
            return None
        for stage, (dnfs.max_literals, effort) in enumerate(STAGES):
            with suppress(Outgrown):
                if not wants_circuit or len(self.evidence.rows) <= MANY_ROWS:
                    return (yield from self._run(dnfs))
            relevant, budget = dnfs.leader.relevant_inputs(), effort * self.evidence.count()
            any_order = not wants_circuit and self.concepts.inputs <= FEW_INPUTS
            with suppress(TooWide):
                if any_order or not (stage or wants_circuit or library.diagrams.outputs):
                    return (yield from self._run(GivenOrderLearner(self.concepts, *job, relevant, budget)))
            if not any_order and (yield from self._turn(structure, effort, structure.is_going_well)):
                return None
        # CDNF pays less for each factor than for each term in one, and the leader has the fewer terms.
        cdnf = CdnfLearner(self.concepts, *job, not dnfs.leader.negated, dnfs.leader.relevant_inputs())
        while wants_circuit or not (yield from self._turn(cdnf, 1)):
            if (yield from self._turn(structure, 1)):
                break
        return None

    def _population_learner(self, takes_circuits: bool) -> GrowingDnfLearner:
        protocol, inputs, learner = self.protocol, self.concepts.inputs, GrowingDnfLearner
        if takes_circuits and {EQ} <= set(protocol.types) <= {MEM, EQ} and not protocol.eq_by_tests:
            learner = TableLearner if inputs <= TABLE_INPUTS else VotingLearner
        return learner(Dnf(inputs, 1, None, self.concepts.form == "cnf"), protocol, self.evidence, self.rng)


@dataclass
class SizeBySizeLearner(StagedLearner):
    """For the engines that need a bounded class: Figure 2 on each size in turn, until Eq says yes."""

    engine: Engine

    def steps(self) -> Asking[None]:
        for sized in sizes(self.concepts):
            with suppress(NotInClass):
                yield from self._run(
                    GeneralLearner(sized, self.protocol, self.evidence, self.rng, self.engine)
                )
                best = self.hypothesis()
                if best and (yield from self.counterexample(best.circuit)) is None:
                    return
