"""Counterexamples for learners whose hypotheses need not fit the answers so far."""

from oraclelearn.learners.stand_ins import Asking, counterexample
from oraclelearn.teachers.oracle import Oracle
from oraclesolvers.bits import ones, transpose
from oraclesolvers.circuit import Circuit
from oraclesolvers.limits import check_time


class Mistakes:
    def __init__(self, oracle: Oracle) -> None:
        self._oracle = oracle
        self._columns = [0] * (oracle.inputs + 1)  # the examples' values, then their inputs
        self._seen = 0

    def of(self, hypothesis: Circuit) -> Asking[list[int]]:
        """The known examples that it gets wrong; only if there are none, the teacher's counterexample."""
        check_time()
        examples = self._oracle.evidence.examples
        new = [x << 1 | value for x, value in examples[self._seen :]]
        for i, column in enumerate(transpose(new, len(self._columns))):
            self._columns[i] |= column << self._seen
        self._seen = len(examples)
        (guesses,) = hypothesis.simulate(self._columns[1:], (1 << len(examples)) - 1)
        if wrong := guesses ^ self._columns[0]:
            return [examples[j][0] for j in ones(wrong)]
        x = yield from counterexample(self._oracle, hypothesis)
        return [] if x is None else [x]
