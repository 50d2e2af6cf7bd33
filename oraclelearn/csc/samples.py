"""All that a learner sees of its target: labelled examples, and the noise rate."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from oraclelearn.csc.prf import MAX_INPUTS, Bits, Points
from oraclelearn.csc.regions import Ranges, Region

Counts = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Sample(ABC):
    noise: float  # η

    @property
    def gamma(self) -> float:
        return 0.5 - self.noise

    @abstractmethod
    def count(self, ranges: Ranges) -> tuple[Counts, Counts]:
        """How many examples in each range are labelled 0, and how many 1."""

    @abstractmethod
    def head(self, limit: float) -> "Examples":
        """The first examples, for a step that has no use for more than `limit` of them."""


@dataclass(frozen=True, eq=False)
class Examples(Sample):
    points: Points
    labels: Bits

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, chosen: slice | Bits | Points) -> "Examples":
        return Examples(self.noise, self.points[chosen], self.labels[chosen])

    def head(self, limit: float) -> "Examples":
        return self[: int(limit)]

    def within(self, region: Region) -> "Examples":
        return self[np.flatnonzero(self.points >> region.bits == region.start >> region.bits)]

    def count(self, ranges: Ranges) -> tuple[Counts, Counts]:
        rank = self._sorted.searchsorted
        zeros, ones = (rank(ranges.stops + at) - rank(ranges.starts + at) for at in (0, 1 << MAX_INPUTS))
        return zeros, ones

    @cached_property
    def _sorted(self) -> Points:
        """The negative examples in order, and then the positive ones."""
        keys = np.left_shift(self.labels, MAX_INPUTS, dtype=np.int64)
        keys |= self.points
        keys.sort()
        return keys
