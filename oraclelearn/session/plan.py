"""The order of work in a run: learn each output, and then find out how sure each result is."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from oraclelearn.classes.base import AnyClass, ConceptClass, Restricted
from oraclelearn.errors import NotInClass, Stopped, Undecided
from oraclelearn.learners.base import Asking, Hypothesis, Learner, Round
from oraclelearn.learners.choose import make_learner
from oraclelearn.learners.structure.diagram import Library
from oraclelearn.observations import Evidence, Observations, Source
from oraclelearn.protocols import EQ, MEM, Query
from oraclelearn.session import finishing, planning
from oraclelearn.session.advice import class_that_might_fit
from oraclelearn.session.calls import Calls
from oraclelearn.session.checks import decisive_points, proof
from oraclelearn.session.conflicts import Conflicts
from oraclelearn.session.first import First
from oraclelearn.session.hunt import Hunt, is_hunt
from oraclelearn.session.oracle import JointOracle, Oracle, selected
from oraclelearn.session.outcome import Output, Status
from oraclelearn.session.random_tests import RandomTests
from oraclelearn.session.runs import Runs
from oraclelearn.session.settings import Settings
from oraclelearn.session.supports import by_support, is_worth_sorting
from oraclelearn.teachers.base import Target
from oraclelearn.version_spaces.paper import Guarantee
from oraclelearn.version_spaces.symbolic import conflicting_examples
from oraclesolvers.calls import tally
from oraclesolvers.circuit import Circuit
from oraclesolvers.graph import output_of
from oraclesolvers.limits import check_time
from oraclesolvers.sat import difference

STREAM = 1  # of the seed's random numbers
SPOT_CHECK = 16  # with several outputs, each passes this many points alone, and then all pass one full test
FIRST_DOUBT = 50  # rounds; a flaky target is never learned, so checks cannot wait for the end
ASKED_AGAIN, CONFLICTS_ASKED_AGAIN = 6, 24
MOST_SKIPS = 2000  # before any other answer
UNTESTED = "not yet tested"
FAILED_CHECK = "the only member that fits the queries failed its check"

Group = Sequence[int]  # outputs that are learned together, as one concept


class Plan:
    """`steps` may be dropped at any moment, and begun again. `outputs` holds the best that is known."""

    def __init__(
        self, target: Target, observations: Observations, concepts: AnyClass, settings: Settings
    ) -> None:
        self.target, self.observations, self.concepts, self.settings = (
            target,
            observations,
            concepts,
            settings,
        )
        self.protocol = planning.choose_protocol(settings, concepts, target)
        self.conflicts, self.runs = Conflicts(target, observations), Runs(observations)
        self.tests = RandomTests(self.runs, settings)
        self.calls, self.guarantee = Calls(), Guarantee(settings.delta)
        self.outputs: dict[int, Output] = {}
        self._learned: set[int] = set()
        self._library = Library()
        self._learner: tuple[Learner, Group] | None = None
        self._find_outputs()
        self._first = First(target, observations, settings, self.outputs) if settings.first else None
        self._known = [
            x for kind in ("failing", "passing") for x in settings.known(kind, observations.domain)
        ]
        self.hunt: Hunt | None = None
        self._is_large = False  # too large for a hunt
        if is_hunt(observations.domain, concepts, self.protocol, settings):
            self.hunt = Hunt(target, observations, settings, self.outputs, self._find_outputs, self.tests)

    def _find_outputs(self) -> list[int]:
        """More may come, since each label that a run shows is an output."""
        names, domain = self.observations.outputs, self.observations.domain
        if self.observations.is_labelled and (only := self.settings.only) is not None:
            self.observations.encode(frozenset([str(only)]))
        self.groups = (
            planning.choose_outputs(domain, names, self.concepts, self.settings.only) if names else []
        )
        for j in (j for group in self.groups for j in group if j not in self.outputs):
            self.outputs[j] = Output(names[j], domain=domain)
        return list(self.outputs)

    def steps(self) -> Asking[None]:
        if self._first:
            return (yield from self._first.steps())
        if self.hunt and (yield from self.hunt.steps()):
            return None
        self._is_large, self.hunt = self._is_large or bool(self.hunt), None
        yield from self.runs.settle(self._known if MEM in self.protocol else ())
        self.runs.checking, observations, rng = False, self.observations, self._rng(0)
        x = observations.domain.point({})
        while not (observations.outputs or observations.is_labelled):  # the first answer tells them
            if observations.unasked(0) == [] or len(observations.skipped) >= MOST_SKIPS:
                raise Stopped("every run was skipped")
            yield from self.runs.settle([observations.domain.nearest(x, rng)])
            (x,) = observations.domain.draw(1, rng)
        while True:
            self._find_outputs()
            self._learned -= self._refuted(
                j for j in self._learned if self.outputs[j].status != Status.IDENTIFIED
            )
            untested = [j for j, output in self.outputs.items() if output.note == UNTESTED]
            if groups := [group for group in self.groups if group[0] not in self._learned]:
                if is_worth_sorting(self._searched(), self.settings, self.protocol, self.runs, len(groups)):
                    groups = yield from by_support(groups, self.runs, self._rng(0))
                for group in groups:
                    yield from self._learn(group)
                self.runs.output = None
            elif untested:
                if (yield from self.tests.counterexample(self.circuits(untested))) is None:
                    self._set(untested, Status.TESTED, self.tests.guarantee)
            elif not (yield from self._check()):
                break
        self.outputs |= finishing.shrunk_together(self.outputs, self.concepts, self._library, observations)

    def _learn(self, group: Group) -> Asking[None]:
        self.runs.output = group[0]
        self._set(group, Status.STOPPED, "unfinished")
        oracles = self._oracles(group)
        try:
            while not (yield from self._follow(group, oracles)):
                pass
            self.runs.checking = self.settings.engine == "paper"  # Figure 2 has no confirming query
            for oracle in oracles:
                yield from self._settle(oracle)
            for j in group:
                self.outputs[j] = finishing.tidied(self.outputs[j], self.concepts, self.observations)
        except NotInClass as error:
            self._outside_class(group, error)
        except Undecided as error:
            self.keep_guess()
            check_time()  # the time limit ends the run; a size limit ends only this output
            self._too_large(group, str(error))
        self._learner, self.runs.checking = None, False
        self._learned.update(group)

    def _oracles(self, group: Group) -> list[Oracle]:
        spot_check = SPOT_CHECK * (len(self.outputs) > 1 or self.observations.is_labelled)
        return [Oracle(self.runs, j, self.protocol, self.tests, spot_check) for j in group]

    def _joined(self, oracles: Sequence[Oracle]) -> Oracle | JointOracle:
        return oracles[0] if len(oracles) == 1 else JointOracle(oracles, self.protocol)

    def _rng(self, output: int) -> np.random.Generator:
        return np.random.default_rng([self.settings.seed, STREAM, output])

    def _searched(self) -> AnyClass:
        """Several outputs that a hunt could not hold are likely to share a circuit's structure."""
        return self.protocol.hypotheses if self._is_large and len(self.outputs) > 1 else self.concepts

    def _restricted(self, concepts: AnyClass) -> AnyClass:
        if isinstance(concepts, ConceptClass) and (
            self.observations.skipped or not self.observations.domain.is_free
        ):
            return Restricted(concepts, finishing.testable(self.observations))
        return concepts

    def _follow(self, group: Group, oracles: Sequence[Oracle]) -> Asking[bool]:
        """Drive a learner to its end, or until a skip has changed what its class should be."""
        settings, oracle, skips = self.settings, self._joined(oracles), len(self.observations.skipped)
        concepts = self._restricted(self._searched())
        hypotheses, left = self._restricted(self.protocol.hypotheses), len(self.outputs) - len(self._learned)
        protocol = replace(self.protocol, hypotheses=hypotheses, outputs_served=left)
        learner = make_learner(
            settings.learner,
            settings.engine,
            concepts,
            protocol,
            oracle.evidence,
            self._rng(group[0]),
            self.guarantee,
            self._library,
        )
        self._learner, steps, answer, rounds = (learner, group), learner.steps(), None, 0
        while True:
            with tally(self.calls.made):
                step = _send(steps, answer)
            answer = None
            if isinstance(step, Query):
                answer = yield from oracle.answer(step)
                self.conflicts.refuse_disagreement()
                accepted = step.type == EQ and answer.yes
                if (
                    len(self.observations.skipped) > skips
                    and isinstance(concepts, ConceptClass)
                    and not accepted
                ):
                    return False
            elif isinstance(step, Round):
                yield self.calls.added_to(step)
                yield from self._after_round(rounds := rounds + 1, group)
            else:
                break
        hypothesis = learner.hypothesis()
        if hypothesis is None or (isinstance(concepts, ConceptClass) and hypothesis.name is None):
            raise NotInClass("the function that was learned lies outside the class")
        self.keep_guess()
        self._learner = None
        return True

    def _after_round(self, rounds: int, group: Group) -> Asking[None]:
        check_time()
        if self._doubts and rounds % FIRST_DOUBT == 0 and (rounds // FIRST_DOUBT).bit_count() == 1:
            self.keep_guess()
            yield from self._ask_again(group)

    def keep_guess(self) -> None:
        if self._first:
            self._first.report()
        if self.hunt:
            self.hunt.report()
        if self._learner and (guess := self._learner[0].hypothesis()):
            group = self._learner[1]
            for j in group:
                part = (
                    guess
                    if len(group) == 1
                    else Hypothesis(selected(guess.circuit, j, self.observations.domain.bits))
                )
                self.outputs[j] = replace(
                    finishing.as_it_stands(self.outputs[j], part, self.concepts), name=guess.name
                )

    def _settle(self, oracle: Oracle) -> Asking[None]:
        """Give a status to an output whose learner has ended. One last Eq query is worth its proof."""
        j = oracle.output
        if self._prove(j):
            return
        circuit = self.circuits([j])[j]
        if not oracle.has_passed(circuit):
            if EQ not in self.protocol or not self.settings.check:
                return self._set([j], Status.IDENTIFIED, "not checked")
            if not (yield from oracle.answer(Query(EQ, hypothesis=circuit))).yes:
                raise NotInClass("no member of the class fits the answers")
        if not self._prove(j):
            self._set(
                [j],
                *((Status.STOPPED, UNTESTED) if oracle.spot_check else (Status.TESTED, self.tests.guarantee)),
            )

    def _check(self) -> Asking[bool]:
        """Returns whether the checks have shown a new label, which has to be learned."""
        outputs, self.runs.checking = len(self.observations.outputs), True
        while True:  # `identified` is wrong if the target lies outside the class
            refuted = self._refuted(self._having(Status.IDENTIFIED))
            for group in filter(refuted.intersection, self.groups):
                self._outside_class(group, NotInClass(FAILED_CHECK))
            circuits = self.circuits(self._having(Status.IDENTIFIED))
            if not (self.settings.check and circuits):
                break
            if note := (yield from self._check_identified(circuits)):
                self._set(circuits, Status.IDENTIFIED, note)
                break
        yield from self._ask_again(list(self.outputs))
        self.runs.checking = False
        for j in self._having(Status.IDENTIFIED, Status.TESTED):
            self._prove(j)  # tests of a small domain may have come to ask every input
        return len(self.observations.outputs) > outputs

    def _check_identified(self, circuits: dict[int, Circuit]) -> Asking[str | None]:
        """Says how the outputs were checked. None means that one failed."""
        if target := self.target.circuit:
            for j, circuit in circuits.items():
                if (
                    x := difference(circuit, output_of(target, j), self.observations.domain.allowed)
                ) is not None:
                    Evidence(self.observations, j).deduce(x, not circuit(x))
                    return None
            return "checked by SAT"
        if MEM in self.protocol:
            failure = yield from self.tests.counterexample(circuits)
            return f"checked: {self.tests.guarantee}" if failure is None else None
        for oracle in self._oracles(list(circuits)):
            circuit = self.observations.domain.confined(circuits[oracle.output])
            for query in self.protocol.checks(circuit):
                if not query.allows((yield from oracle.answer(query)), circuit):
                    group = next(group for group in self.groups if oracle.output in group)
                    self._outside_class(group, NotInClass(FAILED_CHECK))
                    return None
        return f"checked only by a last {self.protocol} query, which can miss a difference"

    @property
    def is_flaky(self) -> bool:
        return any(first.source is Source.RUN for first, _ in self.observations.disagreements)

    @property
    def _doubts(self) -> bool:
        return self.settings.check and self.target.may_be_flaky and self.target.repeat == 1

    def _ask_again(self, outputs: Sequence[int]) -> Asking[None]:
        """Any result is wrong if it rests on a fluke, or on an example that was given wrong."""
        if self.settings.check and not self.target.circuit and MEM in self.protocol:
            conflicts = dict.fromkeys(x for j in outputs for x, _ in self.outputs[j].conflict)
            circuits, rows = self.circuits(outputs).values(), self.observations.rows
            doubted = [
                row for row in rows if self.observations.runs(row.x) <= self._doubts and row.tells == -1
            ]
            points = [row.x for row in doubted if row.x in conflicts][:CONFLICTS_ASKED_AGAIN]
            for source in (Source.GIVEN, Source.RUN):
                points += decisive_points(
                    circuits, [row for row in doubted if row.source is source], ASKED_AGAIN
                )
            yield from self.runs.again(dict.fromkeys(points))
        self.conflicts.refuse_disagreement()

    def _outside_class(self, group: Group, error: NotInClass) -> None:
        """In a group of several outputs, the points of the conflict end in the place of their output."""
        conflict, concepts, domain = error.conflict, self._restricted(self.concepts), self.observations.domain
        if isinstance(concepts, ConceptClass) and not conflict:
            evidence = self._joined(self._oracles(group)).evidence
            conflict = evidence.examples()
            with suppress(Undecided):
                conflict = conflicting_examples(concepts, evidence)
        for place, j in enumerate(group):
            own = tuple(
                (x ^ place << domain.bits, value) for x, value in conflict if x >> domain.bits == place
            )
            self.outputs[j] = Output(
                self.outputs[j].label, Status.NOT_IN_CLASS, note=str(error), conflict=own, domain=domain
            )

    def _too_large(self, group: Group, reason: str) -> None:
        for j in group:
            advice = class_that_might_fit(self.concepts, dict(Evidence(self.observations, j).examples()))
            self._set([j], Status.STOPPED, f"{reason}; {advice}" if advice else reason)

    def circuits(self, outputs: Iterable[int]) -> dict[int, Circuit]:
        return {j: circuit for j in outputs if (circuit := self.outputs[j].circuit)}

    def _having(self, *statuses: Status) -> list[int]:
        return [j for j, output in self.outputs.items() if output.status in statuses]

    def _refuted(self, outputs: Iterable[int]) -> set[int]:
        """Those whose result contradicts an answer, such as one that came for another output's sake."""
        doubtful = (
            j for j in outputs if self.outputs[j].note == UNTESTED or self.outputs[j].status.is_fallible
        )
        return {
            j
            for j, c in self.circuits(doubtful).items()
            if Evidence(self.observations, j).errors(c, skips=False)
        }

    def _set(self, outputs: Iterable[int], status: Status, note: str) -> None:
        for j in outputs:
            self.outputs[j] = replace(self.outputs[j], status=status, note=note)

    def _prove(self, j: int) -> bool:
        if reason := proof(Evidence(self.observations, j), self.circuits([j])[j]):
            self._set([j], Status.PROVED, reason)
        return bool(reason)


def _send(steps: Asking[None], answer: object) -> object:
    with suppress(StopIteration):
        return steps.send(answer)
    return None
