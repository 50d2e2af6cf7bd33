"""A concept class made of slices. A name holds the seeds, and then each slice's data."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from oraclelearn.classes.base import ConceptClass
from oraclelearn.csc.coding.secret import random_integer
from oraclelearn.csc.piecewise import Piecewise
from oraclelearn.csc.slices.base import Seeds, Slice
from oraclelearn.errors import InputError
from oraclesolvers.bits import from_matrix, to_matrix
from oraclesolvers.graph import Graph


@dataclass(frozen=True)
class Construction(ConceptClass):
    """Besides the circuit of every class it has a direct form, `function`, which labels in bulk."""

    inputs: int
    slices: tuple[Slice, ...]
    seed_count: int = 0
    seed_bits: int = 0

    @property
    def _data_edges(self) -> list[int]:
        return list(
            accumulate((part.data_bits for part in self.slices), initial=self.seed_count * self.seed_bits)
        )

    def _with_data(self) -> list[tuple[Slice, slice]]:
        """Each slice, and where its data lies in a name."""
        return [
            (part, slice(*span)) for part, span in zip(self.slices, pairwise(self._data_edges), strict=True)
        ]

    @property
    def name_bits(self) -> int:
        return self._data_edges[-1]

    def evaluate(self, graph: Graph, name: Sequence[int], x: Sequence[int]) -> int:
        seeds = [name[i * self.seed_bits : (i + 1) * self.seed_bits] for i in range(self.seed_count)]
        return graph.any(
            graph.and_(part.region.contains(graph, x), part.evaluate(graph, seeds, name[data], x))
            for part, data in self._with_data()
        )

    def valid(self, graph: Graph, name: Sequence[int]) -> int:
        return graph.all(part.valid(graph, name[data]) for part, data in self._with_data())

    def seeds(self, name: int) -> Seeds:
        return {i: name >> i * self.seed_bits & (1 << self.seed_bits) - 1 for i in range(self.seed_count)}

    def random_name(self, rng: np.random.Generator) -> int:
        """Uniform over the valid names."""
        seeds_end = self._data_edges[0]
        data = np.concatenate([part.random_data(rng) for part in self.slices])
        return from_matrix(data[None])[0] << seeds_end | random_integer(seeds_end, rng)

    def function(self, name: int) -> Piecewise:
        if not 0 <= name < 1 << self.name_bits:
            raise InputError(f"a name of this class is a whole number of at most {self.name_bits} bits")
        seeds, bits = self.seeds(name), to_matrix([name], self.name_bits)[0] == 1
        patches = [patch for part, data in self._with_data() for patch in part.patches(seeds, bits[data])]
        return Piecewise(self.inputs, patches)
