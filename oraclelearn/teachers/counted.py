"""The oracle that a learner gets: one output of the ledger's teacher."""

from collections import Counter

from oraclelearn.protocols import EQ, Answer, Protocol, Query
from oraclelearn.teachers.claims import hypothesis_of
from oraclelearn.teachers.ledger import Ledger
from oraclelearn.teachers.oracle import Oracle
from oraclelearn.teachers.random_tests import RandomTests
from oraclesolvers.calls import tally
from oraclesolvers.circuit import Circuit
from oraclesolvers.sat import difference


class CountedOracle(Oracle):
    """With `spot_check`, Eq by tests stops at that many points, and the caller owes the full test."""

    def __init__(
        self,
        ledger: Ledger,
        output: int,
        protocol: Protocol,
        tests: RandomTests,
        spot_check: int | None = None,
    ) -> None:
        super().__init__(ledger.teacher.inputs, protocol, ledger.known.evidence(output))
        self.ledger, self.output, self.tests, self.spot_check = ledger, output, tests, spot_check
        self._passed: Circuit | None = None  # the last hypothesis that passed its test
        self.solver_calls: Counter[str] = Counter()  # the teacher's, which are not the learner's
        self._seen = len(ledger.known.outputs_at)

    def ask(self, query: Query) -> Answer:
        if query.type not in self.protocol:
            raise ValueError(
                f"a learner asked {query.type.name}, which is not in the protocol {self.protocol}"
            )
        with tally() as calls:
            try:
                if query.x is not None:
                    return self._member(query.x)
                if query.type == EQ and self.protocol.eq_by_tests:
                    return self._test(query)
                return self._claim(query)
            finally:
                self.catch_up()
                self.solver_calls.update(calls)

    def has_passed(self, hypothesis: Circuit) -> bool:
        return self._passed is not None and difference(self._passed, hypothesis) is None

    def catch_up(self) -> None:
        """Add the Mem answers that have arrived since the last call, whoever asked for them."""
        for x, outputs in self.ledger.known.since(self._seen):
            self.evidence.add_example(x, bool(outputs >> self.output & 1))
            self._seen += 1

    def _member(self, x: int) -> Answer:
        if x not in self.evidence.value_at:
            self.ledger.members([x])
            self.catch_up()
        return Answer(self.evidence.value_at[x])

    def _claim(self, query: Query) -> Answer:
        asked = self.ledger.asked
        answer, value = self.ledger.claim(query, self.output)
        if answer.x is not None:
            self.evidence.counterexamples.add(answer.x)
            self.evidence.add_example(answer.x, bool(value))
        elif self.ledger.asked > asked:
            self.evidence.confirmed.append(query)
        return answer

    def _test(self, query: Query) -> Answer:
        hypothesis = hypothesis_of(query)
        x = self.ledger.known.refutation(query, self.output)
        if x is None and not self.has_passed(hypothesis):
            x = self.tests.counterexample({self.output: hypothesis}, self.spot_check)
            if x is None:
                self._passed = hypothesis
        return Answer(x is None, x)
