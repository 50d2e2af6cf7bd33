"""Slice II (§3, §5): each seed's codeword, a bit to a field, made hard to find in two ways.

The fields fill only ρ1 of their block, and only ρ2 of a field's points carry its bit. The next seed says
which ones. The last block's mask comes from one more seed, which nothing encodes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from oraclelearn.csc.coding.secret import SecretCode
from oraclelearn.csc.distribution import Distribution
from oraclelearn.csc.prf import Bits, Prf
from oraclelearn.csc.regions import Ranges, Region
from oraclelearn.csc.rules import ONE, ZERO, Patch, Rule
from oraclelearn.csc.samples import Examples, Sample
from oraclelearn.csc.slices.base import SeedLiterals, Seeds, Slice
from oraclelearn.csc.slices.voting import best_fit, majority
from oraclesolvers.bits import from_matrix, unpack
from oraclesolvers.circuit import TRUE
from oraclesolvers.graph import Graph
from oraclesolvers.words import less


@dataclass(frozen=True)
class Encoder(Slice):
    """What the plain and the permuted layouts share. The data starts with each codeword's coins."""

    prf: Prf
    code: SecretCode
    densities: tuple[float, ...]  # ρ2 of each seed

    @property
    def seeds(self) -> int:
        return len(self.densities) + (self.densities[-1] < 1)  # the last block needs a mask or not

    @property
    def data_bits(self) -> int:
        return len(self.densities) * self.code.coin_bits

    def _codewords(self, seeds: Seeds, data: Bits) -> Bits:
        """A row for each seed."""
        blocks = len(self.densities)
        coins = from_matrix(data[: blocks * self.code.coin_bits].reshape(blocks, -1))
        return np.array([self.code.encode(seeds[i], coins[i]) for i in range(blocks)])

    def _code_bit(
        self, graph: Graph, seeds: SeedLiterals, data: Sequence[int], i: int, position: Sequence[int]
    ) -> int:
        width = self.code.coin_bits
        return self.code.bit(graph, seeds[i], data[i * width : (i + 1) * width], position)

    def _mask(self, seeds: Seeds, i: int, density: float) -> Rule:
        """The points of seed i's fields that the next seed picks. A learner that lacks it predicts 0."""
        if density == 1:
            return ONE
        return Rule(density, self.prf, seeds[i + 1]) if i + 1 in seeds and density else ZERO

    def _in_mask(self, graph: Graph, seeds: SeedLiterals, i: int, density: float, x: Sequence[int]) -> int:
        if density == 1:
            return TRUE
        bound = round(density * 2 ** len(x))
        return less(graph, self.prf.word(graph, seeds[i + 1], x), unpack(bound, len(x)))

    def _voters(self, sample: Sample, epsilon: float) -> Examples:
        """Enough examples that the fields which lose their vote weigh a small part of ε in all."""
        return sample.head(len(self.densities) * self.code.length / (epsilon * sample.gamma**2))


@dataclass(frozen=True)
class Fields(Encoder):
    blocks: tuple[Region, ...]  # for each seed, the start of its block, which the fields fill

    @cached_property
    def _fields(self) -> list[Ranges]:
        return [block.split(self.code.length) for block in self.blocks]

    def evaluate(self, graph: Graph, seeds: SeedLiterals, data: Sequence[int], x: Sequence[int]) -> int:
        def value(i: int, block: Region) -> int:
            bit = self._code_bit(graph, seeds, data, i, block.index(x, self.code.length))
            return graph.all(
                (block.contains(graph, x), bit, self._in_mask(graph, seeds, i, self.densities[i], x))
            )

        return graph.any(value(i, block) for i, block in enumerate(self.blocks))

    def patches(self, seeds: Seeds, data: Bits) -> list[Patch]:
        return [
            Patch(self._mask(seeds, i, self.densities[i]), self._fields[i][codeword])
            for i, codeword in enumerate(self._codewords(seeds, data))
        ]

    def decode_seeds(self, sample: Sample, count: int) -> Seeds:
        seeds = (self._decode(i, sample) for i in range(min(count, len(self.blocks))))
        return {i: seed for i, seed in enumerate(seeds) if seed is not None}

    def _decode(self, i: int, sample: Sample) -> int | None:
        zeros, ones = sample.count(self._fields[i])
        seen, density = zeros + ones, self.densities[i]
        if sample.noise:  # a field's share of ones is η if its bit is 0, and η + 2γρ2 if it is 1
            halfway = seen * (sample.noise + sample.gamma * density)
            return self.code.decode(ones > halfway, ones != halfway)
        if density < 1:  # a field that showed no 1 may still hold one
            return self.code.decode(ones > 0, seen > 0)
        return self.code.decode_erasures(ones > 0, seen > 0)

    def fit(self, seeds: Seeds, sample: Sample, epsilon: float) -> list[Patch]:
        patches = []
        for i, (block, fields) in enumerate(zip(self.blocks, self._fields, strict=True)):
            mask = self._mask(seeds, i, self.densities[i])
            if mask == ONE:
                patches.append(majority(fields, sample))
            elif mask != ZERO:
                voters = self._voters(sample, epsilon).within(block)
                patches += best_fit(self.prf.inputs, fields, [[], [Patch(mask, fields)]], voters)
        return patches

    def query_plan(self, count: int) -> Distribution:
        """A field takes queries in proportion to 1/ρ2 (Lemma 5.2, item 3)."""
        blocks = Ranges.join([block.split(1) for block in self.blocks[:count]])
        return Distribution.over(blocks, 1 / np.array(self.densities[:count]))
