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


def mixed_points(inputs: int, count: int, rng: np.random.Generator) -> list[int]:
    """Half are uniform. The others first draw their density of ones, so that wide terms show."""
    density = np.where(rng.random(count) < 0.5, 0.5, rng.random(count))
    return from_matrix(rng.random((count, inputs)) < density[:, None])


def required_passes(epsilon: float, delta: float, drawn: int) -> int:
    """m(t), for a test that starts after `drawn` points."""
    return math.ceil(math.log(delta / (2 * (1 + epsilon * drawn) ** 2)) / math.log1p(-epsilon))


class RandomTests:
    """The random tests of one run. With probability 1 - δ, none passes a hypothesis with an error above ε."""

    def __init__(self, ledger: Ledger, epsilon: float, delta: float, rng: np.random.Generator) -> None:
        self.ledger, self.epsilon, self.delta, self.rng = ledger, epsilon, delta, rng
        self.guarantee = ""  # that of the last test that was passed
        self.queries = 0  # what that test cost, unless it was a check
        self._drawn = self._passed = 0
        self._length: int | None = None

    @property
    def under_way(self) -> tuple[int, int] | None:
        """The points that the running test has passed, and that it has to."""
        return None if self._length is None else (self._passed, self._length)

    def counterexample(self, hypotheses: Mapping[int, Circuit], spot_check: int | None = None) -> int | None:
        """Test each output against its hypothesis, until a point fails or enough have passed.

        A spot check ends after that many points, and promises nothing.
        """
        length = spot_check or required_passes(self.epsilon, self.delta, self._drawn)
        unasked = self._unasked(at_most=length)  # where a proof costs no more than the test
        points = self._draw(length) if unasked is None else iter(unasked)
        before, asked_before = self.ledger.queries.total(), self.ledger.asked
        self._passed, self._length = 0, length if unasked is None else len(unasked)
        try:
            x = self._first_failure(_with_expectations(points, hypotheses), sum(1 << j for j in hypotheses))
        finally:
            self._length = None
        if x is None and not spot_check:
            self.queries = self.ledger.queries.total() - before
            known = self._passed - (self.ledger.asked - asked_before)
            self.guarantee = (
                f"passed {self._passed:,} random tests (ε = {self.epsilon:g}, δ = {self.delta:g})"
            )
            self.guarantee += f", {known:,} of them at inputs already asked" if known else ""
        return x

    def _unasked(self, at_most: int) -> list[int] | None:
        size, asked = 1 << self.ledger.teacher.inputs, self.ledger.known.outputs_at
        if size - len(asked) > at_most:
            return None
        return [x for x in self.rng.permutation(size).tolist() if x not in asked]

    def _draw(self, count: int) -> Iterator[int]:
        for start in range(0, count, CHUNK):
            yield from mixed_points(self.ledger.teacher.inputs, min(CHUNK, count - start), self.rng)

    def _first_failure(self, cases: Iterator[tuple[int, int]], mask: int) -> int | None:
        # Batches grow with the hypothesis's record, so that few runs are wasted past a counterexample.
        while batch := list(islice(cases, min(self.ledger.teacher.batch, self._passed or 1))):
            self._drawn += len(batch)
            self.ledger.members([x for x, _ in batch])
            for x, expected in batch:
                if self.ledger.known.outputs_at[x] & mask != expected:
                    return x
            self._passed += len(batch)
        return None


def _with_expectations(points: Iterator[int], hypotheses: Mapping[int, Circuit]) -> Iterator[tuple[int, int]]:
    """Each point with the outputs that the hypotheses give there."""
    while chunk := list(islice(points, CHUNK)):
        columns = [hypotheses[j].at(chunk)[0] if j in hypotheses else 0 for j in range(max(hypotheses) + 1)]
        yield from zip(chunk, transpose(columns, len(chunk)), strict=True)
