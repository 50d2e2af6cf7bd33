"""The direct form of targets and hypotheses: the domain cut into ranges, each with one rule."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from oraclelearn.csc.distribution import Distribution, merged
from oraclelearn.csc.labelling import Labeller
from oraclelearn.csc.prf import Bits, Points
from oraclelearn.csc.regions import Ranges
from oraclelearn.csc.rules import ONE, ZERO, Patch
from oraclelearn.errors import InputError


class Piecewise:
    """The patches must not overlap. The function is 0 outside them."""

    def __init__(self, inputs: int, patches: Sequence[Patch]) -> None:
        self.inputs = inputs
        self.rules = list(dict.fromkeys([ZERO, ONE, *(patch.rule for patch in patches)]))
        ranges = Ranges.join([patch.ranges for patch in patches])
        kind_of_patch = np.array([self.rules.index(patch.rule) for patch in patches], np.uint8)
        kind_of_range = kind_of_patch.repeat([len(patch.ranges) for patch in patches])
        order = (ranges.starts + ranges.stops).argsort(kind="stable")  # an empty range shares its start

        edges = np.zeros(2 * len(ranges) + 2, np.int64)  # a gap, a range, a gap and so on
        edges[1:-1:2], edges[2::2], edges[-1] = ranges.starts[order], ranges.stops[order], 1 << inputs
        kinds = np.zeros(len(edges) - 1, np.uint8)
        kinds[1::2] = kind_of_range[order]
        (filled,) = (edges[1:] > edges[:-1]).nonzero()
        changes = filled[np.append(True, np.diff(kinds[filled]) != 0)]
        self.edges, self.kinds = np.append(edges[changes], 1 << inputs), kinds[changes]

    def labels(self, points: ArrayLike) -> Bits:
        """The value at each point."""
        points = np.asarray(points)
        if points.ndim != 1 or (points.size and not self._in_domain(points)):
            raise InputError(f"points must be a list of whole numbers from 0 to 2^{self.inputs} − 1")
        return self._labeller(np.ascontiguousarray(points, np.int64))

    def _in_domain(self, points: Points) -> bool:
        return points.dtype.kind in "iu" and int(np.bitwise_or.reduce(points)) >> self.inputs == 0

    @cached_property
    def _labeller(self) -> Labeller:
        return Labeller(self.edges, self.kinds, self.rules)

    def error(self, other: "Piecewise", distribution: Distribution | None = None) -> float:
        """The mass on which two functions differ, from the masses of their ranges. No point is labelled."""
        if other.inputs != self.inputs:
            raise InputError(f"one function has {self.inputs} inputs and the other {other.inputs}")
        distribution = distribution or Distribution.uniform(self.inputs)
        edges = merged(self.edges, other.edges)
        gaps = np.array([[mine.disagreement(theirs) for theirs in other.rules] for mine in self.rules])
        differing = gaps[self._kinds_at(edges[:-1]), other._kinds_at(edges[:-1])]
        return float((differing * np.diff(distribution.below(edges))).sum())

    def ones(self, distribution: Distribution) -> Distribution:
        """The part of a distribution where the function is 1. Its total mass is below 1."""
        edges = merged(self.edges, distribution.edges)
        density = np.array([rule.density for rule in self.rules])[self._kinds_at(edges[:-1])]
        return Distribution(edges, np.append(0, np.cumsum(density * np.diff(distribution.below(edges)))))

    def _kinds_at(self, points: Points) -> NDArray[np.uint8]:
        return self.kinds[self.edges.searchsorted(points, "right") - 1]
