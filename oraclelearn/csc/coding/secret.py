"""The two codes composed (Theorem 2.1). Messages and coins are integers, and words are arrays of bits."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from oraclelearn.csc.coding.reed_solomon import ReedSolomon
from oraclelearn.csc.coding.toeplitz import Toeplitz
from oraclelearn.csc.prf import Bits
from oraclelearn.errors import InputError
from oraclesolvers.bits import from_matrix, ones, to_matrix, unpack
from oraclesolvers.graph import Graph
from oraclesolvers.words import select


@dataclass(frozen=True)
class SecretCode:
    """The outer polynomial has coins as its low coefficients and the message as its high ones.

    The coins are those of the polynomial, and then those of each inner word in turn.
    """

    outer: ReedSolomon
    inner: Toeplitz
    message_symbols: int

    def __post_init__(self) -> None:
        if self.inner.symbol_bits != self.outer.field.bits:
            raise InputError("the inner code's symbols must be the elements of the outer code's field")
        if not 1 <= self.message_symbols <= self.outer.coefficients:
            raise InputError(f"the message must take 1 to {self.outer.coefficients} of the coefficients")

    @property
    def message_bits(self) -> int:
        return self.message_symbols * self.inner.symbol_bits

    @property
    def _coin_symbols(self) -> int:
        return self.outer.coefficients - self.message_symbols

    @property
    def _outer_coin_bits(self) -> int:
        return self._coin_symbols * self.inner.symbol_bits

    @property
    def coin_bits(self) -> int:
        return self._outer_coin_bits + self.outer.length * self.inner.coin_bits

    @property
    def length(self) -> int:
        return self.outer.length * self.inner.width

    @property
    def correctable(self) -> int:
        """`decode` corrects any this many errors: to spoil a symbol takes half the inner distance."""
        return (self.outer.distance + 1) // 2 * ((self.inner.distance + 1) // 2) - 1

    @property
    def secrecy(self) -> int:
        """Any this many bits of a codeword are independent of the message."""
        return (self._coin_symbols + 1) * (self.inner.secrecy + 1) - 1

    def random_coins(self, rng: np.random.Generator) -> int:
        return random_integer(self.coin_bits, rng)

    def encode(self, message: int, coins: int) -> Bits:
        if not (0 <= message < 1 << self.message_bits and 0 <= coins < 1 << self.coin_bits):
            raise InputError(f"this code takes {self.message_bits} message bits and {self.coin_bits} coins")
        inner_coins, outer_coins = divmod(coins, 1 << self._outer_coin_bits)
        words = self.inner.words[
            self._outer_word(outer_coins | message << self._outer_coin_bits),
            _digits(inner_coins, self.outer.length, self.inner.coin_bits),
        ]
        return (words[:, None] >> np.arange(self.inner.width) & 1).ravel() == 1

    def _outer_word(self, polynomial: int) -> NDArray[np.uint8]:
        coefficients = _digits(polynomial, self.outer.coefficients, self.inner.symbol_bits)
        return self.outer.encode(coefficients.astype(np.uint8))

    def decode(self, word: ArrayLike, known: ArrayLike | None = None) -> int | None:
        """The message of a word with errors, and with erasures where it is not `known`.

        Past the guarantee the result may be None, or wrong.
        """
        known = np.ones(self.length, bool) if known is None else known
        symbols, sure = self.inner.nearest(self._inner_words(word), self._inner_words(known))
        polynomial = self.outer.decode(symbols, sure)
        if polynomial is None:
            return None
        high = polynomial[self._coin_symbols :].tolist()
        return sum(symbol << i * self.inner.symbol_bits for i, symbol in enumerate(high))

    def _inner_words(self, word: ArrayLike) -> NDArray[np.uint32]:
        rows = self._checked(word).reshape(self.outer.length, self.inner.width)
        return (rows @ (1 << np.arange(self.inner.width))).astype(np.uint32)

    def _checked(self, word: ArrayLike) -> Bits:
        bits = np.asarray(word)
        if bits.shape != (self.length,) or not ((bits == 0) | (bits == 1)).all():
            raise InputError(f"a word of this code is a list of {self.length} bits")
        return bits.astype(bool)

    def decode_erasures(self, word: ArrayLike, known: ArrayLike) -> int | None:
        """The message if the known bits, all of them right, determine it. No decoder needs fewer bits."""
        bits = self._checked(word).tolist()
        equations = self._about_message(
            self.columns[j] << 1 | bits[j] for j in np.flatnonzero(self._checked(known)).tolist()
        )
        if len(equations) < self.message_bits:
            return None
        message = 0
        for bit, equation in enumerate(equations):
            message |= ((equation >> 1 & message).bit_count() + equation & 1) << bit
        return message

    def leak(self, positions: Iterable[int]) -> int:
        """How many bits of the message these positions reveal: their rank, less their rank on the coins."""
        chosen = [int(position) for position in positions]
        if not all(0 <= position < self.length for position in chosen):
            raise InputError(f"the positions of this code are 0 to {self.length - 1}")
        return len(self._about_message(self.columns[position] << 1 for position in chosen))

    def _about_message(self, equations: Iterable[int]) -> list[int]:
        """What is left once the coins are eliminated, in triangular form. Bit 0 is the right-hand side."""
        led_by: dict[int, int] = {}
        free_of_coins: list[int] = []
        for equation in equations:
            while (top := equation.bit_length()) in led_by:
                equation ^= led_by[top]
            if equation > 1:
                led_by[top] = equation
                if top <= self.message_bits + 1:
                    free_of_coins.append(equation)
                if len(free_of_coins) == self.message_bits:
                    break
        return sorted(free_of_coins)

    @cached_property
    def columns(self) -> list[int]:
        """The generator matrix: for each position, the message bits and then the coins that it adds up."""
        rows = [self.encode(1 << i, 0) for i in range(self.message_bits)]
        rows += [self.encode(0, 1 << i) for i in range(self.coin_bits)]
        return from_matrix(np.array(rows).T)

    @cached_property
    def _symbol_taps(self) -> list[list[int]]:
        """For each bit of a symbol and each symbol, the bits of the polynomial that it adds up."""
        count = self._outer_coin_bits + self.message_bits
        symbols = np.array([self._outer_word(1 << i) for i in range(count)]).T
        return [from_matrix(symbols >> bit & 1 == 1) for bit in range(self.inner.symbol_bits)]

    def bit(self, graph: Graph, message: Sequence[int], coins: Sequence[int], position: Sequence[int]) -> int:
        """One bit of the codeword as a circuit. The inner width must be a power of two."""
        inner, split = self.inner, self.inner.width.bit_length() - 1
        column, symbol = position[:split], position[split:]
        polynomial, inner_coins = [*coins[: self._outer_coin_bits], *message], coins[self._outer_coin_bits :]
        choices = [inner_coins[r :: inner.coin_bits] for r in range(inner.coin_bits)]
        choices += [
            [graph.parity(polynomial[i] for i in ones(tap)) for tap in taps] for taps in self._symbol_taps
        ]
        return graph.parity(
            graph.and_(select(graph, symbol, options), select(graph, column, unpack(row, inner.width)))
            for options, row in zip(choices, inner.rows, strict=True)
        )


def random_integer(bits: int, rng: np.random.Generator) -> int:
    return int.from_bytes(rng.bytes(bits // 8 + 1), "little") & (1 << bits) - 1


def _digits(value: int, count: int, width: int) -> NDArray[np.int64]:
    return to_matrix([value], count * width).reshape(count, width) @ (1 << np.arange(width))
