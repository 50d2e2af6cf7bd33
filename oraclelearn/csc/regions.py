"""Parts of the domain. The paper's array of 2^n bits is indexed by x, so a prefix is x's highest bits."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from oraclelearn.csc.prf import Points
from oraclesolvers.bits import unpack
from oraclesolvers.graph import Graph
from oraclesolvers.words import equal


def log2(power_of_two: int) -> int:
    return power_of_two.bit_length() - 1


@dataclass(frozen=True, eq=False)
class Ranges:
    """Disjoint ranges of points, start ≤ x < stop."""

    starts: Points
    stops: Points

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, chosen: Any) -> "Ranges":
        return Ranges(self.starts[chosen], self.stops[chosen])

    @staticmethod
    def join(parts: Sequence["Ranges"]) -> "Ranges":
        none = np.zeros(0, np.int64)
        return Ranges(
            np.concatenate([none, *(part.starts for part in parts)]),
            np.concatenate([none, *(part.stops for part in parts)]),
        )

    def locate(self, points: Points) -> Points:
        """The index of each point's range, or −1. The ranges must be in order."""
        index = self.starts.searchsorted(points, "right") - 1
        return np.where(points < self.stops[index], index, -1)


@dataclass(frozen=True)
class Region:
    """The 2^bits points that share the higher bits of `start`. Counts of parts are powers of two."""

    start: int
    bits: int

    @property
    def size(self) -> int:
        return 1 << self.bits

    @property
    def stop(self) -> int:
        return self.start + self.size

    def part(self, index: int, count: int) -> "Region":
        return Region(self.start + index * self.size // count, self.bits - log2(count))

    def shrinking(self, count: int) -> list["Region"]:
        """The first half, the next quarter and so on: block i starts with i ones and a zero."""
        return [Region(self.stop - (self.size >> i), self.bits - 1 - i) for i in range(count)]

    def split(self, count: int) -> Ranges:
        edges = self.start + (np.arange(count + 1) << self.bits - log2(count))
        return Ranges(edges[:-1], edges[1:])

    def contains(self, graph: Graph, x: Sequence[int]) -> int:
        return equal(graph, x[self.bits :], unpack(self.start, len(x))[self.bits :])

    def index(self, x: Sequence[int], count: int) -> Sequence[int]:
        """The bits of x that say which of `count` equal parts it lies in."""
        return x[self.bits - log2(count) : self.bits]
