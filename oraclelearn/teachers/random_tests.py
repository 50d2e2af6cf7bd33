"""Equivalence by random Mem queries, at a stated ε and δ.

A test ends at its first counterexample, and a run may need many. The δ is spread over them by position:
a test that starts after t points were drawn must pass m(t), where (1 - ε)^m(t) ≤ δ / (2 (1 + εt)²).
A hypothesis with an error above ε fails at each point with a chance of at least ε, so it can pass only
inside a stretch that such an ε-coin leaves blank. A stretch begins at 0, or at t with chance ε, and the sum
of (1 - ε)^m(0) and ε (1 - ε)^m(t) over all t is at most δ. Tests that fail at once thus cost almost no δ.
"""

import math
from collections.abc import Iterator, Mapping
from itertools import islice

import numpy as np

from oraclelearn.teachers.ledger import Ledger
from oraclesolvers.bits import from_matrix, transpose
from oraclesolvers.circuit import Circuit

EPSILON, DELTA = 0.02, 0.05
CHUNK = 256  # points drawn and simulated at once
FAILURES_PER_DOUBT = 4


def mixed_points(inputs: int, count: int, rng: np.random.Generator) -> list[int]:
    """Half are uniform. The others first draw their density of ones, so that wide terms show."""
    density = np.where(rng.random(count) < 0.5, 0.5, rng.random(count))
    return from_matrix(rng.random((count, inputs)) < density[:, None])


class RandomTests:
    """The random tests of one run. With probability 1 - δ, none passes a hypothesis with an error above ε."""

    def __init__(self, ledger: Ledger, epsilon: float, delta: float, rng: np.random.Generator) -> None:
        self.ledger, self.epsilon, self.delta, self.rng = ledger, epsilon, delta, rng
        self.drawn = 0
        self.passed = 0  # points passed by the test under way, or by the last one
        self.length = 0  # points which that test has to pass
        self.running = False
        self._failures = 0

    def required_length(self) -> int:
        risk = self.delta / (2 * (1 + self.epsilon * self.drawn) ** 2)
        return math.ceil(math.log(risk) / math.log1p(-self.epsilon))

    def guarantee(self) -> str:
        return f"passed {self.passed:,} random tests (ε = {self.epsilon:g}, δ = {self.delta:g})"

    def counterexample(self, hypotheses: Mapping[int, Circuit], length: int | None = None) -> int | None:
        """Test each output against its hypothesis, until a point fails or enough have passed.

        A `length` makes it a spot check, which promises nothing.
        """
        outputs_at, mask = self.ledger.known.outputs_at, sum(1 << output for output in hypotheses)
        self.passed, self.length, self.running = 0, length or self.required_length(), True
        cases = self._cases(hypotheses)
        try:
            # Batches grow with the hypothesis's record, so that few runs are wasted past a counterexample.
            while batch := list(islice(cases, min(self.ledger.teacher.batch, self.passed or 1))):
                self.drawn += 0 if length else len(batch)
                self.ledger.members([x for x, _ in batch])
                for x, expected in batch:
                    if outputs_at[x] & mask != expected:
                        self._doubt(x)
                        return x
                self.passed += len(batch)
            return None
        finally:
            self.running = False

    def _doubt(self, x: int) -> None:
        """A flaky target fails tests for ever, so now and then a counterexample is asked again."""
        self._failures += 1
        if self.ledger.teacher.may_be_flaky and self._failures % FAILURES_PER_DOUBT == 0:
            with self.ledger.checking():
                self.ledger.ask_again([x])

    def _cases(self, hypotheses: Mapping[int, Circuit]) -> Iterator[tuple[int, int]]:
        """Each point of a test, with the outputs that the hypotheses expect there."""
        for points in self._chunks():
            columns = [
                hypotheses[j].at(points)[0] if j in hypotheses else 0 for j in range(max(hypotheses) + 1)
            ]
            yield from zip(points, transpose(columns, len(points)), strict=True)

    def _chunks(self) -> Iterator[list[int]]:
        inputs, asked = self.ledger.teacher.inputs, self.ledger.known.outputs_at
        if (1 << inputs) - len(asked) <= self.length:  # a proof costs no more than the test
            rest = [x for x in self.rng.permutation(1 << inputs).tolist() if x not in asked]
            self.length = len(rest)
            yield from (rest[start : start + CHUNK] for start in range(0, len(rest), CHUNK))
        else:
            for start in range(0, self.length, CHUNK):
                yield mixed_points(inputs, min(CHUNK, self.length - start), self.rng)
