"""One run: learn each output, and then find out how sure each result is."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from oraclelearn.classes.base import AnyClass, ConceptClass
from oraclelearn.errors import NotInClass, Undecided
from oraclelearn.learners.base import Hypothesis, Learner, Round
from oraclelearn.learning.finishing import stop_if_too_large
from oraclelearn.learning.standings import Group, Standings
from oraclelearn.protocols import EQ, Protocol, Query
from oraclelearn.result import Progress, Status
from oraclelearn.teachers.checks import check_results, decisive_points
from oraclelearn.teachers.counted import CountedOracle
from oraclelearn.teachers.ledger import Ledger, OutOfQueries
from oraclelearn.teachers.oracle import Oracle
from oraclelearn.teachers.random_tests import RandomTests
from oraclelearn.teachers.selector import SelectorOracle
from oraclelearn.version_spaces.symbolic import conflicting_examples
from oraclesolvers.calls import tally
from oraclesolvers.graph import output_of
from oraclesolvers.limits import check_time

SPOT_CHECK = 16  # with several outputs, each passes this many points alone, and then all pass one full test
FIRST_DOUBT = 50  # rounds; a flaky target is never learned, so checks cannot wait for the end
CONFLICTS_ASKED_AGAIN = 24
LONG_RUN = 10_000  # rounds on one output, after which it pays to see whether its result can be shown at all


@dataclass
class Run:
    concepts: AnyClass
    protocol: Protocol
    ledger: Ledger
    tests: RandomTests
    groups: Sequence[Group]
    new_learner: Callable[[Oracle, int], Learner]
    check: bool
    on_round: Callable[[Round], None] | None
    on_progress: Callable[[Progress], None] | None

    def __post_init__(self) -> None:
        self.standings = Standings(
            self.concepts, self.ledger.known, [j for group in self.groups for j in group]
        )
        self.oracle_calls: Counter[str] = Counter()
        self._spot_check = SPOT_CHECK if len(self.standings.outputs) > 1 else None
        self._spot_checked: set[int] = set()
        self._doubts = self.check and self.ledger.teacher.may_be_flaky
        self._current: int | None = None
        self.ledger.on_answer = self._report

    def finish(self) -> None:
        """If this raises, the standings still hold the best that is known."""
        pending = self.groups
        while pending:
            for group in pending:
                self._learn(group)
            self._current = None
            pending = self._groups_with(self._test_together())
        with self.ledger.checking():
            self._check_identified()
        self._ask_again(list(self.standings.outputs))
        for j in self.standings.having(Status.IDENTIFIED, Status.TESTED):
            self.standings.prove(j)  # tests of a small domain may have come to ask every input

    def _learn(self, group: Group) -> None:
        self._current, before = group[0], self.ledger.queries.copy()
        self._spot_checked.difference_update(group)
        self.standings.set(group, Status.STOPPED, "unfinished")
        self._report()
        oracles = self._oracles(group)
        try:
            self.standings.keep(group, self._run_learner(group, oracles))
            for oracle in oracles:
                self._settle(oracle)
            self._spot_checked -= {j for j in group if not self.standings.tidy(j)}
        except NotInClass as error:
            self._outside_class(group, error)
        except OutOfQueries:
            raise
        except Undecided as error:
            check_time()  # the time limit ends the run; a size limit ends only this output
            self.standings.too_large(group, str(error))
        finally:
            self.standings.charge(group[0], self.ledger.queries - before)

    def _oracles(self, group: Group) -> list[CountedOracle]:
        return [CountedOracle(self.ledger, j, self.protocol, self.tests, self._spot_check) for j in group]

    def _view(self, oracles: Sequence[CountedOracle]) -> Oracle:
        return oracles[0] if len(oracles) == 1 else SelectorOracle(oracles, self.concepts.inputs)

    def _run_learner(self, group: Group, oracles: Sequence[CountedOracle]) -> Hypothesis:
        learner = None
        with tally() as calls:
            try:
                learner = self.new_learner(self._view(oracles), group[0])
                self._follow(learner, group)
                hypothesis = learner.hypothesis()
            except (Undecided, KeyboardInterrupt):
                if learner:
                    self._keep_guess(learner, group)
                raise
            finally:
                self.oracle_calls += calls - sum((oracle.solver_calls for oracle in oracles), Counter())
        if hypothesis is None or (isinstance(self.concepts, ConceptClass) and hypothesis.name is None):
            raise NotInClass("the function that was learned lies outside the class")
        return hypothesis

    def _follow(self, learner: Learner, group: Group) -> None:
        next_doubt = FIRST_DOUBT
        for rounds, event in enumerate(learner.rounds(), 1):
            if self.on_round:
                self.on_round(event)
            check_time()
            if self._doubts and rounds == next_doubt:
                next_doubt *= 2
                self._keep_guess(learner, group)
                self._ask_again(group)
            if rounds == LONG_RUN and (target := self.ledger.teacher.circuit):
                stop_if_too_large(output_of(target, group[0]), self.concepts)

    def _keep_guess(self, learner: Learner, group: Group) -> None:
        if guess := learner.hypothesis():
            self.standings.keep(group, guess)

    def _settle(self, oracle: CountedOracle) -> None:
        """Give a status to an output whose learner has ended. One last Eq query is worth its proof."""
        j = oracle.output
        if self.standings.prove(j):
            return
        circuit = self.standings.circuits([j])[j]
        if not oracle.has_passed(circuit):
            if EQ not in self.protocol or not self.check:
                self.standings.set([j], Status.IDENTIFIED, "not checked")
                return
            if not oracle.ask(Query(EQ, hypothesis=circuit)).yes:
                raise NotInClass("no member of the class fits the answers")
            if self.standings.prove(j):
                return
        if self._spot_check:
            self._spot_checked.add(j)
            self.standings.set([j], Status.STOPPED, "not yet tested")
        else:
            self.standings.set([j], Status.TESTED, self.tests.guarantee)

    def _test_together(self) -> set[int]:
        """One full test serves all outputs. Returns those that fail it, which must be learned again."""
        outputs = sorted(self._spot_checked)
        if not outputs or self.standings.refuted(outputs):
            return self.standings.refuted(outputs)
        if self.tests.counterexample(self.standings.circuits(outputs)) is None:
            self.standings.set(outputs, Status.TESTED, self.tests.guarantee)
        return self.standings.refuted(outputs)

    def _check_identified(self) -> None:
        """`identified` is wrong if the target lies outside the class."""
        while True:
            for group in self._groups_with(self.standings.refuted(self.standings.having(Status.IDENTIFIED))):
                self._outside_class(
                    group, NotInClass("the only member that fits the queries failed its check")
                )
            circuits = self.standings.circuits(self.standings.having(Status.IDENTIFIED))
            if not (self.check and circuits):
                return
            if note := check_results(circuits, self.protocol, self.ledger, self.tests):
                self.standings.set(circuits, Status.IDENTIFIED, note)
                return

    def _ask_again(self, outputs: Sequence[int]) -> None:
        """Any result is wrong if it rests on a fluke."""
        if self._doubts:
            conflicts = dict.fromkeys(x for j in outputs for x, _ in self.standings.outputs[j].conflict)
            self.ledger.ask_again(list(conflicts)[:CONFLICTS_ASKED_AGAIN])
            if circuits := self.standings.circuits(outputs):
                self.ledger.ask_again(decisive_points(circuits.values(), self.ledger))

    def _outside_class(self, group: Group, error: NotInClass) -> None:
        self._spot_checked.difference_update(group)
        self.standings.outside_class(group, str(error), error.conflict)
        if isinstance(self.concepts, ConceptClass) and not error.conflict:
            evidence = self._view(self._oracles(group)).evidence
            conflict = evidence.examples
            with suppress(Undecided):
                conflict = conflicting_examples(self.concepts, evidence)
            self.standings.outside_class(group, str(error), conflict)

    def _groups_with(self, outputs: set[int]) -> list[Group]:
        return [group for group in self.groups if outputs.intersection(group)]

    def _report(self) -> None:
        if self.on_progress:
            outputs, current = self.standings.outputs, self._current
            counts = self.ledger.queries.total(), self.ledger.checks.total()
            label = None if current is None else outputs[current].label
            self.on_progress(Progress(label, current, len(outputs), *counts, self.tests.under_way))
