"""Slice I, where block i is f(s_i, x), and the cells of §6, which a pseudorandom generator labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from oraclelearn.csc.key_search import examples_needed, search_key
from oraclelearn.csc.prf import Bits, Prf
from oraclelearn.csc.regions import Region
from oraclelearn.csc.rules import ONE, Patch, Rule
from oraclelearn.csc.samples import Examples, Sample
from oraclelearn.csc.slices.base import SeedLiterals, Seeds, Slice
from oraclelearn.csc.slices.voting import majority
from oraclesolvers.circuit import FALSE
from oraclesolvers.graph import Graph


@dataclass(frozen=True)
class Pseudorandom(Slice):
    prf: Prf
    blocks: tuple[Region, ...]

    def evaluate(self, graph: Graph, seeds: SeedLiterals, data: Sequence[int], x: Sequence[int]) -> int:
        return graph.any(
            graph.and_(block.contains(graph, x), self.prf.word(graph, seeds[i], x)[0])
            for i, block in enumerate(self.blocks)
        )

    def patches(self, seeds: Seeds, data: Bits) -> list[Patch]:
        return self._known_blocks(seeds)

    def fit(self, seeds: Seeds, sample: Sample, epsilon: float) -> list[Patch]:
        return self._known_blocks(seeds)

    def _known_blocks(self, seeds: Seeds) -> list[Patch]:
        return [
            Patch(Rule(0.5, self.prf, seeds[i], lowest_bit=True), block.split(1))
            for i, block in enumerate(self.blocks)
            if i in seeds
        ]

    def search_seeds(self, sample: Sample, count: int, found: Seeds) -> Seeds:
        seeds = (self._search(block, sample) for block in self.blocks[:count])
        return {i: seed for i, seed in enumerate(seeds) if seed is not None}

    def _search(self, block: Region, sample: Sample) -> int | None:
        enough = 2 * examples_needed(self.prf, sample.gamma) * 2 ** (self.prf.inputs - block.bits)
        return search_key(self.prf, sample.head(enough).within(block))


@dataclass(frozen=True)
class GeneratedCells(Slice):
    """Cell j has the generator's bit j."""

    prf: Prf
    cells: int

    def evaluate(self, graph: Graph, seeds: SeedLiterals, data: Sequence[int], x: Sequence[int]) -> int:
        cell = self.region.index(x, self.cells)
        return self.prf.word(graph, seeds[0], [*cell, *[FALSE] * (len(x) - len(cell))])[0]

    def patches(self, seeds: Seeds, data: Bits) -> list[Patch]:
        return self._generated(seeds[0])

    def fit(self, seeds: Seeds, sample: Sample, epsilon: float) -> list[Patch]:
        return self._generated(seeds[0]) if seeds else [majority(self.region.split(self.cells), sample)]

    def _generated(self, seed: int) -> list[Patch]:
        return [Patch(ONE, self.region.split(self.cells)[self.prf.stretch(seed, self.cells)])]

    def search_seeds(self, sample: Sample, count: int, found: Seeds) -> Seeds:
        zeros, ones = sample.count(self.region.split(self.cells))
        decided = np.flatnonzero(zeros != ones)
        seed = search_key(self.prf, Examples(sample.noise, decided, (ones > zeros)[decided]))
        return {} if seed is None else {0: seed}
