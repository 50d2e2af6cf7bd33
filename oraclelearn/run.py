"""One run: learn each output, then find out how sure each result is."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from oraclelearn.advice import class_that_might_fit
from oraclelearn.classes.base import AnyClass, ConceptClass
from oraclelearn.errors import NotInClass, Undecided
from oraclelearn.finishing import as_it_stands, tidied
from oraclelearn.learners.base import Hypothesis, Learner, Round
from oraclelearn.protocols import EQ, Protocol, Query
from oraclelearn.result import Output, Progress, Queries, Status
from oraclelearn.teachers.checks import check_results, decisive_points
from oraclelearn.teachers.counted import CountedOracle
from oraclelearn.teachers.ledger import Ledger, OutOfQueries
from oraclelearn.teachers.oracle import Oracle
from oraclelearn.teachers.random_tests import RandomTests
from oraclelearn.teachers.selector import SelectorOracle
from oraclelearn.version_spaces.symbolic import conflicting_examples
from oraclesolvers.calls import tally
from oraclesolvers.circuit import Circuit
from oraclesolvers.limits import check_time

SPOT_CHECK = 16  # with several outputs, each passes this many points alone, and then all pass one full test


@dataclass
class Run:
    concepts: AnyClass
    protocol: Protocol
    ledger: Ledger
    tests: RandomTests
    groups: Sequence[Sequence[int]]  # of outputs that are learned together
    make_learner: Callable[[Oracle, int], Learner]
    check: bool
    on_round: Callable[[Round], None] | None
    on_progress: Callable[[Progress], None] | None

    def __post_init__(self) -> None:
        self.teacher, self.known = self.ledger.teacher, self.ledger.known
        labels = self.teacher.output_names
        self.outputs = {j: Output(labels[j], note="not reached") for group in self.groups for j in group}
        self.oracle_calls: Counter[str] = Counter()
        self.testing = 0
        self._untested: set[int] = set()  # outputs that have passed only their spot check
        self._current: int | None = None
        self._done = 0
        if self.on_progress:
            self.ledger.on_answer = self._report

    def finish(self) -> None:
        """If this raises, `outputs` still holds the best that is known."""
        pending = self.groups
        while pending:
            for group in pending:
                self._learn(group)
            self._current = None
            refuted = self._test_together()
            pending = [group for group in self.groups if refuted.intersection(group)]
            self._done -= sum(map(len, pending))
        self._check()
        for j in self._having(Status.IDENTIFIED, Status.TESTED):
            if self.known.proves(self._circuit(j), j):
                self._set(j, Status.PROVED, self._proof(j))
        for j in self._having(Status.PROVED, Status.IDENTIFIED, Status.TESTED):
            self._tidy(j)

    def _learn(self, group: Sequence[int]) -> None:
        self._current, before = group[0], self.ledger.queries.copy()
        self._report()
        spot_check = SPOT_CHECK if len(self.outputs) > 1 else None
        oracles = [CountedOracle(self.ledger, j, self.protocol, self.tests, spot_check) for j in group]
        view = oracles[0] if len(group) == 1 else SelectorOracle(oracles, self.concepts.inputs)
        try:
            self._run_learner(view, oracles)
            for oracle in oracles:
                self._settle(oracle)
        except NotInClass as error:
            self._outside_class(group, str(error))
        except OutOfQueries:
            raise
        except Undecided as error:
            check_time()  # the time limit ends the run; a size limit ends only this output
            for j in group:
                self._too_large(j, error)
        finally:
            earlier = Counter(self.outputs[group[0]].queries.by_type)
            asked = Queries(dict(earlier + self.ledger.queries - before))
            self.outputs[group[0]] = replace(self.outputs[group[0]], queries=asked)
        self._done += len(group)

    def _run_learner(self, view: Oracle, oracles: Sequence[CountedOracle]) -> None:
        group = [oracle.output for oracle in oracles]
        for j in group:
            self._set(j, Status.STOPPED, "unfinished")
        learner = None
        with tally() as calls:
            try:
                learner = self.make_learner(view, group[0])
                for each_round in learner.rounds():
                    if self.on_round:
                        self.on_round(each_round)
                    check_time()
            except (Undecided, KeyboardInterrupt):
                with suppress(Undecided, NotInClass):
                    self._keep(group, learner and learner.hypothesis())
                raise
            else:
                hypothesis = learner.hypothesis()
            finally:
                self.oracle_calls += calls - sum((oracle.solver_calls for oracle in oracles), Counter())
        if hypothesis is None or (isinstance(self.concepts, ConceptClass) and hypothesis.name is None):
            raise NotInClass("the function that was learned lies outside the class")
        self._keep(group, hypothesis)

    def _keep(self, group: Sequence[int], hypothesis: Hypothesis | None) -> None:
        if hypothesis is None:
            return
        labels = self.teacher.input_names
        if len(group) == 1:
            self.outputs[group[0]] = as_it_stands(self.outputs[group[0]], hypothesis, self.concepts, labels)
            return
        for j in group:
            part = Hypothesis(SelectorOracle.part(hypothesis.circuit, j, len(labels)))
            self.outputs[j] = replace(
                as_it_stands(self.outputs[j], part, self.concepts, labels), name=hypothesis.name
            )

    def _settle(self, oracle: CountedOracle) -> None:
        """The status of an output whose learner has ended. A last Eq query is worth its proof."""
        j, circuit = oracle.output, self._circuit(oracle.output)
        if self.known.proves(circuit, j):
            self._set(j, Status.PROVED, self._proof(j))
        elif EQ not in self.protocol or not (self.check or oracle.has_passed(circuit)):
            self._set(j, Status.IDENTIFIED, "not checked")
        elif not oracle.ask(Query(EQ, hypothesis=circuit)).yes:
            raise NotInClass("the one member that fitted the other answers is wrong")
        elif not self.protocol.eq_by_tests:
            self._set(j, Status.PROVED, self._proof(j))
        elif oracle.spot_check:
            self._untested.add(j)
        else:
            self.testing = oracle.test_queries
            self._set(j, Status.TESTED, self.tests.guarantee())

    def _test_together(self) -> set[int]:
        """One full test serves all outputs. Returns those that fail it, which must be learned again."""
        circuits = {j: self._circuit(j) for j in sorted(self._untested)}
        if circuits and not self._refuted(circuits):
            asked = self.ledger.asked
            if self.tests.counterexample(circuits) is None:
                self.testing = self.ledger.asked - asked
                for j in circuits:
                    self._set(j, Status.TESTED, self.tests.guarantee())
        return self._refuted(circuits)

    def _refuted(self, circuits: dict[int, Circuit]) -> set[int]:
        return {
            j for j, h in circuits.items() if self.known.refutation(Query(EQ, hypothesis=h), j) is not None
        }

    def _check(self) -> None:
        """`identified` is wrong if the target lies outside the class, and any result is if it is flaky."""
        circuits = {j: self._circuit(j) for j in self._having(Status.IDENTIFIED)}
        with self.ledger.checking():
            while True:
                refuted = self._refuted(circuits)
                for group in self.groups:
                    if refuted.intersection(group):
                        self._outside_class(group, "the one member that fitted the queries failed its check")
                circuits = {j: circuits[j] for j in self._having(Status.IDENTIFIED)}
                if not (self.check and circuits):
                    break
                if note := check_results(circuits, self.protocol, self.ledger, self.tests):
                    for j in circuits:
                        self._set(j, Status.IDENTIFIED, note)
                    break
            if self.check and self.teacher.may_be_flaky:
                doubted = [x for output in self.outputs.values() for x, _ in output.conflict]
                circuits = {j: output.circuit for j, output in self.outputs.items() if output.circuit}
                self.ledger.ask_again(decisive_points(doubted, circuits, self.known))

    def _outside_class(self, group: Sequence[int], reason: str) -> None:
        for j in group:
            self.outputs[j] = Output(self.outputs[j].label, queries=self.outputs[j].queries)
            self._set(j, Status.NOT_IN_CLASS, reason)
        if not isinstance(self.concepts, ConceptClass):
            return
        oracles = [CountedOracle(self.ledger, j, self.protocol, self.tests) for j in group]
        view = oracles[0] if len(group) == 1 else SelectorOracle(oracles, self.concepts.inputs)
        with suppress(Undecided):
            for point, value in conflicting_examples(self.concepts, view.evidence):
                place, x = divmod(point, 1 << self.teacher.inputs)
                output = self.outputs[group[place]]
                self.outputs[group[place]] = replace(output, conflict=(*output.conflict, (x, value)))

    def _tidy(self, j: int) -> None:
        try:
            self.outputs[j] = tidied(self.outputs[j], self.concepts, self.teacher.input_names)
        except Undecided as error:
            check_time()
            self._too_large(j, f"it is {self.outputs[j].status} as a circuit, but {error}")

    def _too_large(self, j: int, reason: object) -> None:
        advice = class_that_might_fit(self.concepts, self.known.examples(j))
        self._set(j, Status.STOPPED, f"{reason}; {advice}")

    def _proof(self, j: int) -> str:
        every_input = len(self.known.examples(j)) == 1 << self.teacher.inputs
        return "every input was asked" if every_input else "the teacher confirmed equivalence"

    def _having(self, *statuses: Status) -> list[int]:
        return [j for j, output in self.outputs.items() if output.status in statuses]

    def _circuit(self, j: int) -> Circuit:
        circuit = self.outputs[j].circuit
        assert circuit is not None
        return circuit

    def _set(self, j: int, status: Status, note: str) -> None:
        self.outputs[j] = replace(self.outputs[j], status=status, note=note)
        self._untested.discard(j)

    def _report(self) -> None:
        if self.on_progress:
            label = None if self._current is None else self.outputs[self._current].label
            test = (self.tests.passed, self.tests.length) if self.tests.running else None
            counts = self.ledger.queries.total(), self.ledger.checks.total()
            self.on_progress(Progress(label, self._done, len(self.outputs), *counts, test))
