"""The inner code: one symbol and fresh coins, times a Toeplitz matrix. It is small enough to enumerate."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from oraclelearn.csc.coding.field import Symbols
from oraclelearn.csc.prf import Bits
from oraclelearn.errors import InputError, Stopped
from oraclesolvers.bits import transpose
from oraclesolvers.limits import check_time

Words = NDArray[np.uint32]

MAX_ROWS, MAX_WIDTH = 20, 32


@dataclass(frozen=True)
class Toeplitz:
    """Input bit r, with the coins low and the symbol high, selects the row `diagonals >> r`."""

    symbol_bits: int
    coin_bits: int
    width: int
    diagonals: int

    def __post_init__(self) -> None:
        rows = self.symbol_bits + self.coin_bits
        if (
            min(self.symbol_bits, self.coin_bits) < 1
            or not rows <= min(MAX_ROWS, self.width)
            or (self.width > MAX_WIDTH)
        ):
            raise InputError(
                f"an inner code needs symbol bits, coin bits, at most {MAX_ROWS} of both together, "
                f"and a width from that number up to {MAX_WIDTH}"
            )

    @cached_property
    def rows(self) -> list[int]:
        return [self.diagonals >> r & (1 << self.width) - 1 for r in range(self.coin_bits + self.symbol_bits)]

    @cached_property
    def words(self) -> Words:
        """Every codeword, at [symbol, coins]."""
        words = np.zeros(1, np.uint32)
        for row in self.rows:
            words = np.concatenate([words, words ^ np.uint32(row)])
        return words.reshape(1 << self.symbol_bits, 1 << self.coin_bits)

    @cached_property
    def distance(self) -> int:
        return int(np.bitwise_count(self.words.ravel()[1:]).min())

    @cached_property
    def secrecy(self) -> int:
        """The greatest s such that any s columns of the coin rows are independent."""
        columns = transpose(self.rows[: self.coin_bits], self.width)
        return next(s for s in range(self.width) if _some_sum_vanishes(columns, s + 1))

    def nearest(self, received: Words, known: Words) -> tuple[Symbols, Bits]:
        """The symbol nearest to each word on its known bits, and whether no other is as near."""
        gaps = np.array(
            [
                np.bitwise_count((self.words ^ word) & mask).min(axis=1)
                for word, mask in zip(received, known, strict=True)
            ]
        )
        alone = (gaps == gaps.min(axis=1, keepdims=True)).sum(axis=1) == 1
        return gaps.argmin(axis=1).astype(np.uint8), alone


def _some_sum_vanishes(columns: list[int], count: int) -> bool:
    for chosen in combinations(columns, count):
        total = 0
        for column in chosen:
            total ^= column
        if not total:
            return True
    return False


def search_toeplitz(
    symbol_bits: int,
    coin_bits: int,
    width: int,
    *,
    secrecy: int,
    distance: int,
    rng: np.random.Generator,
    tries: int = 100_000,
) -> Toeplitz:
    """A random matrix with at least this secrecy and distance. Secrecy is rarer, so it is tested first."""
    for _ in range(tries):
        check_time()
        diagonals = int(rng.integers(1 << symbol_bits + coin_bits + width - 1))
        code = Toeplitz(symbol_bits, coin_bits, width, diagonals)
        if code.secrecy >= secrecy and code.distance >= distance:
            return code
    raise Stopped(
        f"none of {tries} matrices had secrecy {secrecy} and distance {distance}; one may still exist"
    )
