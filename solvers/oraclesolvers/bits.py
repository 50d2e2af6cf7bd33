"""Bit vectors as Python integers of any width: bit i is position i, and character i of its text."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray


def pack(bits: Iterable[object]) -> int:
    return from_text("".join(["1" if bit else "0" for bit in bits]))


def unpack(value: int, width: int) -> list[int]:
    """The result doubles as a list of the graph's constants FALSE and TRUE."""
    if width > 64:  # each shift would copy the whole value
        return to_matrix([value & (1 << width) - 1], width)[0].tolist()
    return [value >> i & 1 for i in range(width)]


def literals_for(inputs: Iterable[int], value: int) -> list[int]:
    """The graph literals that are all true just when the inputs spell the value."""
    return [literal ^ 1 ^ value >> i & 1 for i, literal in enumerate(inputs)]


def ones(value: int) -> Iterator[int]:
    """The positions of the set bits, lowest first."""
    while value:
        lowest = value & -value
        yield lowest.bit_length() - 1
        value ^= lowest


def to_text(value: int, width: int) -> str:
    return format(value, f"0{width}b")[::-1] if width else ""


def from_text(text: str) -> int:
    return int(text[::-1] or "0", 2)


def to_matrix(values: Sequence[int], width: int) -> NDArray[np.uint8]:
    """One row of `width` zeros and ones for each value."""
    size = (width + 7) // 8
    packed = np.frombuffer(b"".join(value.to_bytes(size, "little") for value in values), np.uint8)
    return np.unpackbits(packed.reshape(len(values), size), axis=1, count=width, bitorder="little")


def from_matrix(matrix: NDArray[np.uint8] | NDArray[np.bool_]) -> list[int]:
    return [int.from_bytes(row.tobytes(), "little") for row in np.packbits(matrix, axis=1, bitorder="little")]


def transpose(values: Sequence[int], width: int) -> list[int]:
    """Bit j of result i is bit i of value j: turns points into simulation columns, and back."""
    return from_matrix(to_matrix(values, width).T)


def truth_columns(inputs: int) -> list[int]:
    """Simulation columns that list every point: bit m of column i is bit i of m."""
    columns: list[int] = []
    for i in range(inputs):
        half = 1 << i
        columns = [column | column << half for column in columns]
        columns.append((1 << half) - 1 << half)
    return columns
