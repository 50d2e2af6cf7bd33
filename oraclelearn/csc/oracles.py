"""Membership queries and random examples, with classification noise."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from oraclelearn.csc.distribution import Distribution
from oraclelearn.csc.piecewise import Piecewise
from oraclelearn.csc.samples import Examples
from oraclelearn.errors import InputError

BATCH = 1 << 18


class MembershipOracle:
    """Labels the points that it is given and counts them. Noise flips each answer afresh."""

    def __init__(self, target: Piecewise, rng: np.random.Generator, noise: float = 0.0) -> None:
        if not 0 <= noise < 0.5:
            raise InputError(f"the noise rate must be at least 0 and below 1/2, not {noise}")
        self._target, self._rng, self.noise = target, rng, noise
        self.queries = 0

    def ask(self, points: ArrayLike) -> Examples:
        labels = self._target.labels(points)
        if self.noise:
            labels ^= self._rng.random(len(labels)) < self.noise
        self.queries += len(labels)
        return Examples(self.noise, np.asarray(points, np.int64), labels)


class ExampleOracle:
    """Labels random points, which are uniform unless a distribution is given."""

    def __init__(
        self,
        target: Piecewise,
        rng: np.random.Generator,
        noise: float = 0.0,
        distribution: Distribution | None = None,
    ) -> None:
        self._oracle, self._rng = MembershipOracle(target, rng, noise), rng
        self.noise, self.distribution = noise, distribution or Distribution.uniform(target.inputs)

    def draw(self, count: int) -> Examples:
        if count < 0:
            raise InputError(f"a sample cannot have {count} examples")
        return self._oracle.ask(self.distribution.draw(count, self._rng))

    def batches(self, count: int) -> Iterator[Examples]:
        """Any number of examples in constant memory."""
        return (self.draw(min(BATCH, count - at)) for at in range(0, count, BATCH))
