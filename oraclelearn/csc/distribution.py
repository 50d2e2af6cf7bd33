"""Distributions that are uniform piece by piece: the uniform one, Theorem 1.5's, and plans of queries."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from oraclelearn.csc.prf import Points
from oraclelearn.csc.regions import Ranges
from oraclelearn.errors import InputError

Masses = NDArray[np.float64]


def merged(*edges: Points) -> Points:
    """The distinct values of sorted arrays, in order. A stable sort merges such runs in linear time."""
    values = np.sort(np.concatenate(edges), kind="stable")
    return values[np.append(True, values[1:] != values[:-1])]


@dataclass(frozen=True, eq=False)
class Distribution:
    edges: Points
    cumulative: Masses  # the mass below each edge

    @staticmethod
    def uniform(inputs: int) -> "Distribution":
        return Distribution(np.array([0, 1 << inputs]), np.array([0.0, 1.0]))

    @staticmethod
    def skewed(inputs: int, cells: int, epsilon: float) -> "Distribution":
        """Theorem 1.5's: the first of the equal cells has mass 1 − 4ε, and the others share the rest."""
        if not 0 < epsilon < 0.25 or not 2 <= cells <= 1 << inputs:
            raise InputError("the skewed distribution needs 0 < ε < 1/4 and 2 to 2^n cells")
        edges = np.array([0, (1 << inputs) // cells, 1 << inputs])
        return Distribution(edges, np.array([0, 1 - 4 * epsilon, 1]))

    @staticmethod
    def over(ranges: Ranges, weights: Masses) -> "Distribution":
        """Each range, in order, has a mass in proportion to its weight."""
        edges = merged(ranges.starts, ranges.stops)
        reached = np.append(0, np.cumsum(weights))
        return Distribution(edges, reached[ranges.stops.searchsorted(edges, "right")] / reached[-1])

    def mixed_with(self, other: "Distribution") -> "Distribution":
        """Half of one and half of the other."""
        edges = merged(self.edges, other.edges)
        return Distribution(edges, (self.below(edges) + other.below(edges)) / 2)

    def below(self, points: Points) -> Masses:
        return np.interp(points, self.edges, self.cumulative)

    def masses(self, ranges: Ranges) -> Masses:
        return self.below(ranges.stops) - self.below(ranges.starts)

    def draw(self, count: int, rng: np.random.Generator) -> Points:
        if len(self.edges) == 2:
            return rng.integers(self.edges[0], self.edges[1], count)
        piece = self.cumulative.searchsorted(rng.random(count), "right")
        return rng.integers(self.edges[piece - 1], self.edges[piece])
