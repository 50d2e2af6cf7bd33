"""The outer code: a polynomial's values at the field elements 0, 1, …"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from oraclelearn.csc.coding.field import Field, Symbols
from oraclelearn.csc.prf import Bits
from oraclelearn.errors import InputError


@dataclass(frozen=True)
class ReedSolomon:
    field: Field
    coefficients: int
    length: int

    def __post_init__(self) -> None:
        if not 1 <= self.coefficients <= self.length <= self.field.size:
            raise InputError(
                "a Reed–Solomon code needs 1 ≤ coefficients ≤ length ≤ field size, "
                f"not {self.coefficients}, {self.length} and {self.field.size}"
            )

    @property
    def distance(self) -> int:
        return self.length - self.coefficients + 1

    @cached_property
    def _powers(self) -> Symbols:
        """The Vandermonde matrix: row a holds 1, a, a², …"""
        powers = np.ones((self.length, self.length), np.uint8)
        for power in range(1, self.length):
            powers[:, power] = self.field.product[powers[:, power - 1], np.arange(self.length)]
        return powers

    def encode(self, polynomial: Symbols) -> Symbols:
        terms = self.field.product[self._powers[:, : self.coefficients], polynomial]
        return np.bitwise_xor.reduce(terms, axis=1)

    def decode(self, word: Symbols, known: Bits) -> Symbols | None:
        """The polynomial, if twice the errors plus the erasures is below the distance (Berlekamp–Welch).

        A monic E that vanishes at the errors gives Q = P·E with Q(a) = word[a]·E(a) at every known a.
        That is linear in Q and E.
        """
        powers, values = self._powers[known], word[known]
        errors = (len(values) - self.coefficients) // 2
        if errors < 0:
            return None
        split = self.coefficients + errors
        scaled = self.field.product[powers[:, : errors + 1], values[:, None]]
        solution = self.field.solve(np.hstack([powers[:, :split], scaled[:, :-1]]), scaled[:, -1])
        if solution is None:
            return None
        return self.field.quotient(solution[:split], np.append(solution[split:], np.uint8(1)))
