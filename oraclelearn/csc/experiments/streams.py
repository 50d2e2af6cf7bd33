"""One endless sample for each trial. A sample of any size is its beginning, so sizes can be bisected."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from oraclelearn.csc.distribution import Distribution
from oraclelearn.csc.oracles import ExampleOracle
from oraclelearn.csc.piecewise import Piecewise
from oraclelearn.csc.regions import Ranges
from oraclelearn.csc.samples import Counts, Examples, Sample


class RealStream:
    limit = 1 << 27  # examples, which take 9 bytes each, and as many again when sorted

    def __init__(
        self, target: Piecewise, rng: np.random.Generator, noise: float, distribution: Distribution
    ) -> None:
        self._oracle = ExampleOracle(target, rng, noise, distribution)
        self._drawn = self._oracle.draw(0)

    def first(self, size: int) -> Examples:
        if size > len(self._drawn):
            parts = [self._drawn, *self._oracle.batches(size - len(self._drawn))]
            points = np.concatenate([part.points for part in parts])
            self._drawn = Examples(self._drawn.noise, points, np.concatenate([part.labels for part in parts]))
        return self._drawn[:size]


class SimulatedStream:
    """Counts without the examples behind them, at a cost that does not grow with the size.

    Examples arrive as a Poisson process with the size as its mean, so the counts of disjoint ranges are
    independent. A step that needs the points themselves gets real ones.
    """

    limit = 1 << 50

    def __init__(
        self, target: Piecewise, rng: np.random.Generator, noise: float, distribution: Distribution
    ) -> None:
        self.real = RealStream(target, rng, noise, distribution)
        self._target, self._rng, self._noise, self._distribution = target, rng, noise, distribution
        self._history: dict[tuple[int, int, int], dict[int, Counts]] = {}  # by ranges, and then by size

    def first(self, size: int) -> Sample:
        return _Simulated(self._noise, self, size)

    def count(self, ranges: Ranges, size: int) -> Counts:
        key = (len(ranges), int(ranges.starts[0]), int(ranges.stops[-1]))
        known = self._history.setdefault(key, {0: np.zeros((2, len(ranges)), np.int64)})
        below = max(other for other in known if other <= size)
        above = min((other for other in known if other > size), default=None)
        if above is None:
            added = self._rng.poisson(self._rates(ranges) * (size - below))
        else:  # each arrival between two sizes is equally likely to have come at any time between them
            added = self._rng.binomial(known[above] - known[below], (size - below) / (above - below))
        known[size] = known[below] + added
        return known[size]

    def _rates(self, ranges: Ranges) -> np.ndarray:
        """The chance that an example is in each range with the label 0, and with the label 1."""
        mass, true_ones = self._distribution.masses(ranges), self._ones.masses(ranges)
        ones = self._noise * mass + (1 - 2 * self._noise) * true_ones
        return np.array([mass - ones, ones]).clip(min=0)

    @cached_property
    def _ones(self) -> Distribution:
        return self._target.ones(self._distribution)


@dataclass(frozen=True, eq=False)
class _Simulated(Sample):
    stream: SimulatedStream
    size: int

    def count(self, ranges: Ranges) -> tuple[Counts, Counts]:
        zeros, ones = self.stream.count(ranges, self.size)
        return zeros, ones

    def head(self, limit: float) -> Examples:
        return self.stream.real.first(int(min(limit, self.size)))
