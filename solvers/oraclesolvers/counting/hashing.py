"""Random XOR hashes over GF(2). Any three points are hashed independently.

A row is an integer: bit i is the coefficient of variable i, and the bit after those is the right-hand
side. The points that satisfy some rows are their cell. Each further row halves it, on average.
"""

from collections.abc import Sequence

import numpy as np

from oraclesolvers.bits import ones, truth_columns

_SPARE_ROWS = 64  # rows may be dependent, so `width` of them need not narrow a cell to one point


def random_hash(width: int, rng: np.random.Generator) -> list[int]:
    """Enough rows for any cell size. Take the first k for a cell that holds a share of 2^-k."""
    rows = rng.integers(256, size=(width + _SPARE_ROWS, width // 8 + 1), dtype=np.uint8)
    return [int.from_bytes(row.tobytes()) & (2 << width) - 1 for row in rows]


def in_cell(point: int, rows: Sequence[int], width: int) -> bool:
    point |= 1 << width
    return not any((row & point).bit_count() & 1 for row in rows)


def eliminate(rows: Sequence[int], width: int) -> dict[int, int] | None:
    """Gauss–Jordan: the same cell, as rows by a variable that is in no other row. None if it is empty."""
    solved: dict[int, int] = {}
    for row in rows:
        for pivot, other in solved.items():
            if row >> pivot & 1:
                row ^= other
        if row == 1 << width:
            return None
        if row:
            pivot = next(ones(row))
            solved = {p: other ^ row if other >> pivot & 1 else other for p, other in solved.items()}
            solved[pivot] = row
    return solved


def cell_columns(solved: dict[int, int], width: int) -> list[int]:
    """Simulation columns that list every point of a cell."""
    free = [i for i in range(width) if i not in solved]
    column = dict(zip(free, truth_columns(len(free)), strict=True))
    column[width] = (1 << (1 << len(free))) - 1
    for pivot, row in solved.items():
        column[pivot] = 0
        for i in ones(row ^ 1 << pivot):
            column[pivot] ^= column[i]
    return [column[i] for i in range(width)]


def cell_point(solved: dict[int, int], width: int, index: int) -> int:
    """The point at one position of `cell_columns`."""
    point = 1 << width
    for i in range(width):
        if i not in solved:
            point |= (index & 1) << i
            index >>= 1
    for pivot, row in solved.items():
        point |= ((row & point).bit_count() & 1) << pivot
    return point ^ 1 << width
