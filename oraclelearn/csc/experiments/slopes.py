"""From the needs of single trials to a learner's need, and to log-log slopes with confidence intervals."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

CONFIDENCE = 0.9  # the paper's: a learner must succeed in this share of trials
RESAMPLES = 2000

Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Estimate:
    """A value at each point of a sweep, and the same from each bootstrap resampling of the trials."""

    values: Floats
    resampled: Floats

    @staticmethod
    def of_needs(needs: Sequence[Sequence[int]], rng: np.random.Generator) -> "Estimate":
        """`needs` has a row for each point, and a column for each trial."""
        drawn = np.stack([rng.choice(row, (RESAMPLES, len(row))) for row in needs], axis=1)
        return Estimate(_need(needs), _need(drawn))

    def __truediv__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.values / other.values, self.resampled / other.resampled)

    @property
    def interval(self) -> Floats:
        """The low and the high ends of the 95% intervals."""
        return np.quantile(self.resampled, (0.025, 0.975), axis=0)

    def slope(self, axis: Sequence[float]) -> "Estimate":
        """By least squares on the logarithms."""
        centred = np.log(axis) - np.log(axis).mean()
        weights = centred / (centred @ centred)
        return Estimate(np.log(self.values) @ weights, np.log(self.resampled) @ weights)


def _need(trials: ArrayLike) -> Floats:
    return np.quantile(np.asarray(trials, float), CONFIDENCE, axis=-1, method="inverted_cdf")
