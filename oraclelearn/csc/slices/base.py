"""What a slice is."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from oraclelearn.csc.distribution import Distribution
from oraclelearn.csc.prf import Bits
from oraclelearn.csc.regions import Region
from oraclelearn.csc.rules import Patch
from oraclelearn.csc.samples import Sample
from oraclesolvers.circuit import TRUE
from oraclesolvers.graph import Graph

Seeds = Mapping[int, int]  # by block, counted from 0; a learner may know only some
SeedLiterals = Sequence[Sequence[int]]


@dataclass(frozen=True)
class Slice(ABC):
    """A part of the domain. Slices share the seeds of a name, and each has its own `data` there."""

    region: Region

    @property
    def data_bits(self) -> int:
        return 0

    @abstractmethod
    def evaluate(self, graph: Graph, seeds: SeedLiterals, data: Sequence[int], x: Sequence[int]) -> int:
        """The value as a circuit, for x in the region."""

    @abstractmethod
    def patches(self, seeds: Seeds, data: Bits) -> list[Patch]:
        """The same function in direct form."""

    def valid(self, graph: Graph, data: Sequence[int]) -> int:
        return TRUE

    def random_data(self, rng: np.random.Generator) -> Bits:
        return rng.integers(2, size=self.data_bits, dtype=bool)

    def decode_seeds(self, sample: Sample, count: int) -> Seeds:
        """Those of the first `count` seeds that can be read here in polynomial time."""
        return {}

    def search_seeds(self, sample: Sample, count: int, found: Seeds) -> Seeds:
        """The seeds that key search finds here, beyond those found in earlier slices."""
        return {}

    @property
    def needs_all_seeds(self) -> bool:
        """Whether even the seed of the last, least block decides a fixed share of this slice."""
        return False

    @abstractmethod
    def fit(self, seeds: Seeds, sample: Sample, epsilon: float) -> list[Patch]:
        """The hypothesis on this slice, in polynomial time."""

    def query_plan(self, count: int) -> Distribution | None:
        """Where to ask for the first `count` seeds, if this slice encodes them."""
        return None
