"""Slice III (§4): classes that cost an efficient learner as much as an unbounded one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from oraclelearn.csc.prf import Bits
from oraclelearn.csc.regions import Ranges, Region, log2
from oraclelearn.csc.rules import ONE, Patch
from oraclelearn.csc.samples import Sample
from oraclelearn.csc.slices.base import SeedLiterals, Seeds, Slice
from oraclelearn.csc.slices.voting import majority
from oraclelearn.errors import InputError
from oraclesolvers.graph import Graph
from oraclesolvers.words import less, select


@dataclass(frozen=True)
class Cells(Slice):
    """The sample equalizer (§4.1): each block has `cells` equal cells, and the data a bit for each."""

    blocks: tuple[Region, ...]
    cells: int

    def __post_init__(self) -> None:
        if (spare := self.blocks[-1].bits - log2(self.cells)) < 0:
            raise InputError(
                f"each of the {self.cells} cells of the last block needs a point: "
                f"raise n by {-spare}, or lower blocks or cells"
            )

    @property
    def data_bits(self) -> int:
        return len(self.blocks) * self.cells

    @cached_property
    def _ranges(self) -> Ranges:
        return Ranges.join([block.split(self.cells) for block in self.blocks])

    def evaluate(self, graph: Graph, seeds: SeedLiterals, data: Sequence[int], x: Sequence[int]) -> int:
        def value(block: Region, at: int) -> int:
            cell = select(graph, block.index(x, self.cells), data[at : at + self.cells])
            return graph.and_(block.contains(graph, x), cell)

        return graph.any(value(block, i * self.cells) for i, block in enumerate(self.blocks))

    def patches(self, seeds: Seeds, data: Bits) -> list[Patch]:
        return [Patch(ONE, self._ranges[data])]

    def fit(self, seeds: Seeds, sample: Sample, epsilon: float) -> list[Patch]:
        return [majority(self._ranges, sample)]


@dataclass(frozen=True)
class Intervals(Slice):
    """The query equalizer (§4.2): equal blocks, each 1 on u ≤ offset ≤ v. The data is u, v for each."""

    blocks: int

    def __post_init__(self) -> None:
        if self._offset_bits < 1:
            raise InputError(
                f"each of the {self.blocks} intervals needs a block of two points: "
                f"raise n by {1 - self._offset_bits}, or lower cells"
            )

    @property
    def _offset_bits(self) -> int:
        return self.region.bits - log2(self.blocks)

    @property
    def data_bits(self) -> int:
        return 2 * self._offset_bits * self.blocks

    def evaluate(self, graph: Graph, seeds: SeedLiterals, data: Sequence[int], x: Sequence[int]) -> int:
        width, block = self._offset_bits, self.region.index(x, self.blocks)
        ends = [select(graph, block, data[bit :: 2 * width]) for bit in range(2 * width)]
        return graph.or_(less(graph, x[:width], ends[:width]), less(graph, ends[width:], x[:width])) ^ 1

    def patches(self, seeds: Seeds, data: Bits) -> list[Patch]:
        first, last = (data.reshape(self.blocks, 2, -1) @ (1 << np.arange(self._offset_bits))).T
        origins = self.region.split(self.blocks).starts
        return [Patch(ONE, Ranges(origins + first, origins + last + 1)[first <= last])]

    def narrow_data(self, width: float, rng: np.random.Generator) -> Bits:
        """The hard targets of Lemma 4.3: half the blocks are empty, and the rest have this share of ones."""
        size = 1 << self._offset_bits
        length = min(size, max(1, round(width * size)))
        first = rng.integers(size - length + 1, size=self.blocks)
        ends = np.column_stack([first, first + length - 1])
        ends[rng.permutation(self.blocks)[: self.blocks // 2]] = 1, 0
        return (ends[:, :, None] >> np.arange(self._offset_bits) & 1).ravel() == 1

    def fit(self, seeds: Seeds, sample: Sample, epsilon: float) -> list[Patch]:
        """The tightest interval round each block's positive examples (Lemma 4.4)."""
        if sample.noise:
            raise InputError("the learner of intervals needs examples without noise")
        examples = sample.head(16 * self.blocks / epsilon).within(self.region)  # 2p/ε give mean error ε
        positive = np.sort(examples.points[examples.labels])
        blocks = self.region.split(self.blocks)
        first, beyond = positive.searchsorted(blocks.starts), positive.searchsorted(blocks.stops)
        seen = first < beyond
        return [Patch(ONE, Ranges(positive[first[seen]], positive[beyond[seen] - 1] + 1))]
