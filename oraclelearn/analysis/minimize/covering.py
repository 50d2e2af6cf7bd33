"""Minimum set cover. A row is the set of the columns that cover it, as the bits of an integer."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from oraclelearn.errors import Stopped
from oraclesolvers.bits import ones
from oraclesolvers.limits import check_time, seconds_left

MAX_ENTRIES = 20_000_000
TOLERANCE = 1e-4  # HiGHS's bound is a floating-point number, and the optimum a whole one


class Covering(NamedTuple):
    columns: list[int] | None  # None if the limit came before any cover
    lower_bound: int


def minimum_cover(rows: Iterable[int]) -> Covering:
    """No row may be empty. At the time limit or Ctrl-C, the best cover so far."""
    essential, core = _reduce(set(rows))
    columns, bound = _branch_and_cut(core) if core else ([], 0)
    return Covering(None if columns is None else [*ones(essential), *columns], essential.bit_count() + bound)


def _reduce(rows: set[int]) -> tuple[int, list[int]]:
    """Take the columns that are alone in a row, and drop the rows that another row implies."""
    essential = sum(row for row in rows if row.bit_count() == 1)
    kept: dict[int, list[int]] = {}  # by their last column
    lasts = 0
    for row in sorted((row for row in rows if not row & essential), key=lambda row: (row.bit_count(), row)):
        check_time()
        if not any(smaller & row == smaller for column in ones(row & lasts) for smaller in kept[column]):
            kept.setdefault(row.bit_length() - 1, []).append(row)
            lasts |= 1 << row.bit_length() - 1
    return essential, [row for group in kept.values() for row in group]


def _branch_and_cut(rows: list[int]) -> Covering:
    import highspy

    if sum(map(int.bit_count, rows)) > MAX_ENTRIES:
        raise Stopped("the covering table is too large")
    columns, index = np.unique([column for row in rows for column in ones(row)], return_inverse=True)
    starts = np.cumsum([0, *map(int.bit_count, rows[:-1])])
    width, height = len(columns), len(rows)
    model = highspy.Highs()
    for option, value in {"output_flag": False, "mip_rel_gap": 0.0, "time_limit": seconds_left()}.items():
        model.setOptionValue(option, value)
    model.addVars(width, np.zeros(width), np.ones(width))
    model.changeColsCost(width, np.arange(width), np.ones(width))
    model.changeColsIntegrality(width, np.arange(width), np.full(width, highspy.HighsVarType.kInteger))
    model.addRows(
        height, np.ones(height), np.full(height, math.inf), len(index), starts, index, np.ones(len(index))
    )
    _solve_interruptibly(model)
    bound = math.ceil(max(model.getInfo().mip_dual_bound, 1) - TOLERANCE)
    if not (solution := model.getSolution()).value_valid:
        return Covering(None, bound)
    return Covering(columns[np.array(solution.col_value) > 0.5].tolist(), bound)


def _solve_interruptibly(model: Any) -> None:
    model.HandleUserInterrupt = True
    model.startSolve()
    try:
        model.wait()
    except KeyboardInterrupt:
        model.cancelSolve()
        model.wait()
