"""Pseudorandom functions (§2.1). h(s, x) is a word as wide as x, and f(s, x) is its lowest bit."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oraclelearn.errors import InputError
from oraclesolvers.bits import unpack
from oraclesolvers.circuit import Circuit
from oraclesolvers.graph import Graph, build

Points = NDArray[np.int64]
Bits = NDArray[np.bool_]
# A block is a row of two integers, low half first. The result needs one spare row, as OpenSSL demands.
BlockCipher = Callable[[Points, Points], object]

MAX_INPUTS = 52  # masses are floats, which hold every address of this many bits exactly


@dataclass(frozen=True)
class Prf(ABC):
    seed_bits: int
    inputs: int

    def __post_init__(self) -> None:
        if not 4 <= self.inputs <= MAX_INPUTS:
            raise InputError(f"a pseudorandom function takes 4 to {MAX_INPUTS} inputs, not {self.inputs}")

    @abstractmethod
    def words(self, seed: int, points: Points) -> Points:
        """h(seed, x) at each point."""

    def bits(self, seed: int, points: Points) -> Bits:
        """f(seed, x) at each point."""
        return self.words(seed, points) & 1 == 1

    def stretch(self, seed: int, length: int) -> Bits:
        """The pseudorandom generator: bit j is f(seed, j)."""
        return self.bits(seed, np.arange(length))

    def keyed(self, seed: int) -> BlockCipher:
        """h(seed, ·) for bulk use, from one array of blocks into another, with nothing allocated for AES."""

        def encrypt(blocks: Points, into: Points) -> None:
            into[: len(blocks), 0] = self.words(seed, blocks[:, 0])

        return encrypt

    def word(self, graph: Graph, seed: Sequence[int], x: Sequence[int]) -> list[int]:
        """h(seed, x) as literals, lowest bit first."""
        raise InputError("AES has no circuit here: use the preset tiny or small")


@dataclass(frozen=True)
class Feistel(Prf):
    """A keyed circuit in the manner of Simeck, small enough for SAT and key search. It is no real cipher."""

    rounds: int

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.inputs % 2 or self.inputs < 12:
            raise InputError(
                f"the Feistel function needs an even number of inputs from 12, not {self.inputs}"
            )
        if not 1 <= self.seed_bits <= 62 or self.rounds < 2:
            raise InputError("the Feistel function needs 1 to 62 seed bits and at least 2 rounds")

    @property
    def _half(self) -> int:
        return self.inputs // 2

    @property
    def _lane(self) -> np.dtype[Any]:
        return np.min_scalar_type((1 << self._half) - 1)

    def _constant(self, round_: int) -> int:
        return 0x9E37 * (round_ + 1) % (1 << self._half)

    def _taps(self, round_: int) -> list[int]:
        """The seed bit that each bit of the round's key copies."""
        return [(5 * round_ + j) % self.seed_bits for j in range(self._half)]

    def word(self, graph: Graph, seed: Sequence[int], x: Sequence[int]) -> list[int]:
        right, left = list(x[: self._half]), list(x[self._half :])
        for round_ in range(self.rounds):
            constant = unpack(self._constant(round_), self._half)
            mixed = [
                graph.parity(
                    (right[j], graph.and_(left[j], left[j - 5]), left[j - 1], seed[tap], constant[j])
                )
                for j, tap in enumerate(self._taps(round_))
            ]
            left, right = mixed, left
        return right + left

    @cached_property
    def circuit(self) -> Circuit:
        """f over the seed's bits followed by the point's."""
        split = self.seed_bits
        return build(split + self.inputs, lambda graph, bits: self.word(graph, bits[:split], bits[split:])[0])

    def round_keys(self, seeds: Points) -> NDArray[Any]:
        """A row for each round and a column for each seed, with the round's constant added in."""
        keys = np.zeros((self.rounds, len(seeds)), np.int64)
        taps = np.array([self._taps(round_) for round_ in range(self.rounds)])
        for j in range(self._half):
            keys |= (seeds >> taps[:, j, None] & 1) << j
        constants = np.array([self._constant(round_) for round_ in range(self.rounds)])
        return (keys ^ constants[:, None]).astype(self._lane)

    def halves(self, keys: NDArray[Any], points: Points) -> tuple[NDArray[Any], NDArray[Any]]:
        """The high and low half of h. Each row of `keys` broadcasts against the points."""
        half, mask = self._half, (1 << self._half) - 1
        left, right = (points >> half).astype(self._lane), (points & mask).astype(self._lane)
        for key in keys:
            mixed = left & (left << 5 | left >> half - 5)
            mixed ^= (left << 1 | left >> half - 1) & mask
            mixed ^= right
            left, right = mixed ^ key, left
        return left, right

    def words(self, seed: int, points: Points) -> Points:
        left, right = self.halves(_schedule(self, seed), points)
        return left.astype(np.int64) << self._half | right


@lru_cache(maxsize=256)
def _schedule(prf: Feistel, seed: int) -> NDArray[Any]:
    return prf.round_keys(np.array([seed]))


@dataclass(frozen=True)
class Aes(Prf):
    """AES on the point as a little-endian block, cut to its lowest bits. The seed has 128 bits."""

    def keyed(self, seed: int) -> BlockCipher:
        from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

        key = algorithms.AES(seed.to_bytes(self.seed_bits // 8, "little"))
        update = Cipher(key, modes.ECB()).encryptor().update_into
        return lambda blocks, into: update(blocks.data.cast("B"), into.data.cast("B"))

    def words(self, seed: int, points: Points) -> Points:
        blocks, into = np.zeros((len(points) + 1, 2), np.int64), np.empty((len(points) + 2, 2), np.int64)
        blocks[:-1, 0] = points  # the extra block keeps the buffer from being empty
        self.keyed(seed)(blocks, into)
        return into[:-2, 0] & (1 << self.inputs) - 1
