"""Local search for the run that tells most, about all outputs at once.

A run is worth the pairs of sampled formulas that it parts, plus the odds of the edits that it would
refute. It is worth nothing if it is invalid, and only what it says about skipping if it is skipped.
"""

from typing import Any, NamedTuple

import numpy as np

from oraclelearn.kernels import kernel, subroutine, uniform
from oraclelearn.learners.causes.edits import enter
from oraclelearn.learners.causes.literals import FALSE, Table, below, holds, is_threshold, level_where, width

SAMPLED, LEADING, EDIT, INVALID = range(4)  # what a cube is
SKIPS = 0  # the output that says whether a run is skipped
LEVELS_TRIED = 10  # of one option, in one sweep
SWEEPS = 3


class Stakes(NamedTuple):
    cubes: Any
    kinds: Any
    outputs: Any
    places: Any  # a sampled term's formula, or a leading term's or an edit's gate, numbered over all outputs
    odds: Any
    first_gates: Any  # by output
    pairs: Any  # [output, formula, formula]: what parting them is worth
    enough: Any  # by output: parting more would only fit the sample


class Start(NamedTuple):
    levels: Any
    cube: Any  # unless it is FALSE, the levels are first moved into it, as by `enter`
    barriers: Any
    gate: int
    terms: int
    walked: Any  # the options that a walk then changes


class Board(NamedTuple):
    """A configuration, and what it is worth."""

    starts: Any  # by option, in the next two
    users: Any  # cubes
    literals: Any
    point: Any
    misses: Any  # by cube
    votes: Any  # [output, formula]: its terms that hold
    parted: Any  # by output
    leading: Any  # [output, the number of leading terms that hold, or the sum of their gates]
    odds: Any  # by gate
    totals: Any  # the worth for SKIPS and for the others, and the number of broken constraints


def board_for(table: Table, stakes: Stakes, gates: int) -> Board:
    users, slots = np.nonzero(stakes.cubes > FALSE)
    literals, options, outputs = stakes.cubes[users, slots], len(table.sizes), len(stakes.pairs)
    owners = table.option[literals]
    order = np.argsort(owners.astype(np.min_scalar_type(options)), kind="stable")
    return Board(
        np.concatenate([[0], np.cumsum(np.bincount(owners, minlength=options))]),
        users[order],
        literals[order],
        np.zeros(options, np.int64),
        np.full(len(stakes.cubes), -1),
        np.zeros(stakes.pairs.shape[:2], np.int64),
        np.zeros(outputs),
        np.zeros((outputs, 2), np.int64),
        np.zeros(gates),
        np.zeros(3),
    )


@subroutine
def _worth_for(stakes: Stakes, board: Board, j: int) -> float:
    holding, parted = board.leading[j, 0], min(board.parted[j], stakes.enough[j])
    return parted + board.odds[board.leading[j, 1] if holding == 1 else stakes.first_gates[j] + (holding > 1)]


@subroutine
def _toggle(stakes: Stakes, board: Board, c: int, step: int) -> None:
    """A cube has come to hold, or ceased to."""
    kind, j, place = stakes.kinds[c], stakes.outputs[c], stakes.places[c]
    if kind == INVALID:
        board.totals[2] += step
        return
    before = _worth_for(stakes, board, j)
    if kind == EDIT:
        board.odds[place] += step * stakes.odds[c]
    elif kind == LEADING:
        board.leading[j, 0] += step
        board.leading[j, 1] += step * place
    else:
        board.votes[j, place] += step
        if board.votes[j, place] == (step > 0):
            for other in range(board.votes.shape[1]):
                apart = (board.votes[j, other] > 0) != (step > 0)
                board.parted[j] += stakes.pairs[j, place, other] * (1 if apart else -1)
    board.totals[min(j, 1)] += _worth_for(stakes, board, j) - before


@subroutine
def _runnable(stakes: Stakes, board: Board) -> float:
    if stakes.enough[SKIPS] == 0:
        return 1.0 * (board.leading[SKIPS, 0] == 0)
    against = 0
    for votes in board.votes[SKIPS]:
        against += votes > 0
    return 1 - against / board.votes.shape[1]


@subroutine
def _worth(stakes: Stakes, board: Board) -> float:
    return (
        -board.totals[2] if board.totals[2] else board.totals[0] + _runnable(stakes, board) * board.totals[1]
    )


@subroutine
def _move(table: Table, stakes: Stakes, board: Board, option: int, level: int) -> None:
    old, board.point[option] = board.point[option], level
    if old == level:
        return
    for at in range(board.starts[option], board.starts[option + 1]):
        literal, c = board.literals[at], board.users[at]
        true = holds(table, literal, level)
        if table.sizes[option] == 2 or true != holds(table, literal, old):
            board.misses[c] += -1 if true else 1
            if board.misses[c] == (not true):
                _toggle(stakes, board, c, 1 if true else -1)


@subroutine
def _go_to(table: Table, stakes: Stakes, board: Board, point: Any) -> None:
    for option in range(len(point)):
        board.point[option] = point[option]
    for c in range(len(stakes.cubes)):
        misses = 0
        for i in range(width(stakes.cubes[c])):
            literal = stakes.cubes[c, i]
            misses += not holds(table, literal, point[table.option[literal]])
        if (misses == 0) != (board.misses[c] == 0):
            _toggle(stakes, board, c, -1 if misses else 1)
        board.misses[c] = misses


@subroutine
def _shuffle(order: Any, rng: Any) -> None:
    for i in range(1, len(order)):
        other = below(rng, i + 1)
        order[i], order[other] = order[other], order[i]


@subroutine
def _climb(table: Table, stakes: Stakes, board: Board, order: Any, rng: Any) -> float:
    best = _worth(stakes, board)
    for _ in range(SWEEPS):
        start = best
        _shuffle(order, rng)
        for option in order:
            size, kept, uses = (
                table.sizes[option],
                board.point[option],
                board.starts[option + 1] - board.starts[option],
            )
            level = kept
            for _ in range(min(size - 1, LEVELS_TRIED) if uses else 0):
                level = (level + 1) % size
                if size - 1 > LEVELS_TRIED:
                    literal = board.literals[board.starts[option] + below(rng, uses)]
                    if is_threshold(table, literal):
                        level = table.low[literal] - below(rng, 2)
                    else:
                        level = level_where(table, literal, uniform(rng) < 0.7, rng)
                _move(table, stakes, board, option, level)
                worth = _worth(stakes, board)
                if worth > best + 1e-13:
                    best, kept = worth, level
            _move(table, stakes, board, option, kept)
        if best <= start * 1.02:
            break
    return best


@subroutine
def _walk(table: Table, stakes: Stakes, board: Board, start: Any, order: Any, rng: Any) -> None:
    """Change options in a random order, and go back to the best place on the way.

    This treats all options alike, so it also parts the formulas that are not in the sample.
    """
    _shuffle(order, rng)
    best, stop, ties = _worth(stakes, board), 0, 1
    for step in range(len(order)):
        option = order[step]
        size = table.sizes[option]
        _move(table, stakes, board, option, (start[option] + 1 + below(rng, size - 1)) % size)
        if board.totals[2] or (stakes.enough[SKIPS] == 0 and board.leading[SKIPS, 0]):
            _move(table, stakes, board, option, start[option])
        worth = _worth(stakes, board)
        if worth > best - 1e-3 * abs(best):
            best, ties = max(best, worth), 1 if worth > best + 1e-3 * abs(best) else ties + 1
            stop = step + 1 if uniform(rng) * ties < 1 else stop
    for option in order[stop:]:
        _move(table, stakes, board, option, start[option])


@kernel
def search(table: Table, stakes: Stakes, board: Board, start: Start, rng: Any) -> float:
    """Leaves the board at a good run, and returns its worth."""
    order, stamps = np.arange(len(start.levels)), np.zeros(len(start.levels) + 1, np.int64)
    if start.cube[0] != FALSE:
        enter(table, start.cube, start.barriers, start.gate, start.terms, start.levels, stamps, True, rng)
    _go_to(table, stakes, board, start.levels)
    _walk(table, stakes, board, start.levels, start.walked, rng)
    return _climb(table, stakes, board, order, rng)
