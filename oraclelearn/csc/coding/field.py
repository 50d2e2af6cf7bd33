"""Arithmetic in GF(2^b) on arrays. An element is the integer of its coefficients, so addition is XOR."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from oraclelearn.errors import InputError

Symbols = NDArray[np.uint8]


@dataclass(frozen=True)
class Field:
    modulus: int

    def __post_init__(self) -> None:
        if not 4 <= self.modulus < 512 or not self.product[1:, 1:].all():
            raise InputError(f"the modulus {self.modulus:#x} is not irreducible of degree 2 to 8")

    @property
    def bits(self) -> int:
        return self.modulus.bit_length() - 1

    @property
    def size(self) -> int:
        return 1 << self.bits

    @cached_property
    def product(self) -> Symbols:
        """The multiplication table, by shifting and adding."""
        elements = shifted = np.arange(self.size)
        table = np.zeros((self.size, self.size), np.int64)
        for bit in range(self.bits):
            table ^= np.outer(elements >> bit & 1, shifted)
            shifted = shifted << 1 ^ (shifted >> self.bits - 1) * self.modulus
        return table.astype(np.uint8)

    @cached_property
    def inverse(self) -> Symbols:
        return (self.product == 1).argmax(axis=1).astype(np.uint8)

    def solve(self, matrix: Symbols, right: Symbols) -> Symbols | None:
        """Some solution of a linear system, by Gauss–Jordan elimination, or None."""
        rows = np.column_stack([matrix, right])
        pivots: list[int] = []
        for column in range(matrix.shape[1]):
            top = len(pivots)
            (usable,) = rows[top:, column].nonzero()
            if len(usable):
                chosen = top + usable[0]
                pivot = self.product[self.inverse[rows[chosen, column]], rows[chosen]]
                rows[chosen] = rows[top]
                rows ^= self.product[:, pivot][rows[:, column]]
                rows[top] = pivot
                pivots.append(column)
        if rows[len(pivots) :, -1].any():
            return None
        solution = np.zeros(matrix.shape[1], np.uint8)
        solution[pivots] = rows[: len(pivots), -1]
        return solution

    def quotient(self, dividend: Symbols, monic: Symbols) -> Symbols | None:
        """One polynomial over another, lowest coefficients first, or None if a remainder is left."""
        rest = dividend.copy()
        result = np.zeros(len(dividend) - len(monic) + 1, np.uint8)
        for power in reversed(range(len(result))):
            result[power] = rest[power + len(monic) - 1]
            rest[power : power + len(monic)] ^= self.product[result[power], monic]
        return None if rest.any() else result
