"""Shortest circuits on four inputs, by listing every set of functions that so many gates can compute.

A function joins the list of candidates when it first becomes one gate away, and gates are picked in list
order, so each set is met once. Any image of the target under swaps and negations will do, so the first
gate can be x0 & x1 or x0 ^ x1. Truth tables have 16 bits, and every gate is 0 at the point 0.
"""

from functools import cache
from itertools import permutations, product

import numpy as np
from numpy.typing import NDArray

from oraclelearn.analysis.minimize.specification import Basis
from oraclelearn.classes.circuit import BOTH, EXCLUSIVE, Circuits, Step
from oraclelearn.kernels import kernel, popcount, subroutine
from oraclesolvers.bits import ones, pack, to_matrix, truth_columns
from oraclesolvers.circuit import FALSE, Circuit
from oraclesolvers.graph import build
from oraclesolvers.limits import check_time

INPUTS, POINTS, FULL = 4, 16, 0xFFFF
STEPS_A_CALL = 20_000

Ints = NDArray[np.int64]
TABLE, OPERATOR, LEFT, RIGHT = range(4)  # the columns of a candidate
NODE, NEXT, END, UNREAD = range(4)  # of a level: its function, the candidates left, the nodes not yet read
EXHAUSTED = -1


@cache
def _symmetries() -> tuple[list[tuple[tuple[int, ...], int]], NDArray[np.float32]]:
    """Each order and negation of the inputs, and a matrix that takes a function's values to its images."""
    moves = list(product(permutations(range(INPUTS)), range(POINTS)))
    weights = np.zeros((POINTS, len(moves)), np.float32)
    for column, (order, signs) in enumerate(moves):
        weights[[pack(x >> i & 1 for i in order) ^ signs for x in range(POINTS)], column] = 1 << np.arange(
            POINTS
        )
    return moves, weights


class ChainSearch:
    def __init__(self, table: int, care: int, inputs: int, basis: Basis) -> None:
        self.inputs, self.basis = inputs, basis
        repeat = FULL // ((1 << (1 << inputs)) - 1)  # fills the table out to four inputs
        table, care = table * repeat, care * repeat
        completions = [table]
        for x in ones(FULL ^ care):
            completions += [completion | 1 << x for completion in completions]
        moves, weights = _symmetries()
        images = (to_matrix(completions, POINTS) @ weights).astype(np.uint16)
        # For each function that will do: 1 + twice the move that leads to it + whether it is negated.
        self._wanted = np.zeros(FULL + 1, np.int16)
        self._wanted[images] = 1 + 2 * np.arange(len(moves))
        self._wanted[~images] = 2 + 2 * np.arange(len(moves))
        self._reads_all = all(
            (table ^ table >> (1 << i)) & care & care >> (1 << i) & ~column
            for i, column in enumerate(truth_columns(INPUTS))
        )

    def find(self, gates: int) -> Circuit | None:
        """A circuit of so many gates, or None if there is none. No smaller circuit may exist."""
        family = Circuits(INPUTS, gates, self.basis)
        if not gates:
            plain = [
                (table, node) for node, table in enumerate([0, *truth_columns(INPUTS)]) if self._wanted[table]
            ]
            return self._circuit(family, [], *plain[0]) if plain else None
        size = INPUTS + gates
        operators = np.array(sorted(family.operators, key=lambda operator: operator != BOTH))
        candidates, levels = np.zeros((5 * size * size, 4), np.int64), np.zeros((size + 1, 4), np.int64)
        seen = np.zeros(FULL + 1, np.uint8)
        levels[:INPUTS, NODE] = truth_columns(INPUTS)
        seen[[0, *levels[:INPUTS, NODE]]] = 1
        for node in range(INPUTS):
            _extend(candidates, levels, seen, operators, node, 0)
        levels[INPUTS, UNREAD] = (1 << INPUTS) - 1 if self._reads_all else 0
        node = INPUTS
        while EXHAUSTED < node < size:
            check_time()
            node = _search(candidates, levels, seen, self._wanted, operators, node, STEPS_A_CALL)
        if node == EXHAUSTED:
            return None
        chosen = candidates[levels[INPUTS:size, NEXT] - 1].tolist()
        steps = [Step(operator, left + 1, right + 1) for _, operator, left, right in chosen]
        return self._circuit(family, steps, chosen[-1][TABLE], size)

    def _circuit(self, family: Circuits, steps: list[Step], table: int, output: int) -> Circuit:
        """Undo the symmetry that took the target to this table."""
        move, negated = divmod(int(self._wanted[table]) - 1, 2)
        order, signs = _symmetries()[0][move]
        chain = family.concept(family.encode(steps, 2 * output + negated))
        source = [order.index(i) for i in range(INPUTS)]
        padding = [FALSE] * (INPUTS - self.inputs)
        return build(
            self.inputs,
            lambda graph, x: graph.apply(chain, [(x + padding)[i] ^ signs >> i & 1 for i in source]),
        )


@subroutine
def _extend(
    candidates: Ints, levels: Ints, seen: NDArray[np.uint8], operators: Ints, node: int, must: int
) -> None:
    """List the new functions of one gate on this node and an earlier one, reading all nodes in `must`."""
    end, b = levels[node, END], levels[node, NODE]
    for other in range(node):
        if must & ~(1 << node | 1 << other):
            continue
        a = levels[other, NODE]
        for operator in operators:
            table = a & ~b & -(operator & 1) | b & ~a & -(operator >> 1 & 1) | a & b & -(operator >> 2)
            if not seen[table]:
                seen[table] = 1
                candidates[end, TABLE], candidates[end, OPERATOR] = table, operator
                candidates[end, LEFT], candidates[end, RIGHT] = other, node
                end += 1
    levels[node + 1, END] = end


@kernel
def _search(
    candidates: Ints,
    levels: Ints,
    seen: NDArray[np.uint8],
    wanted: NDArray[np.int16],
    operators: Ints,
    node: int,
    steps: int,
) -> int:
    """Go on picking a function for `node`. Returns where to resume, or one past the last node if done."""
    last = len(levels) - 2
    for _ in range(steps):
        pick = levels[node, NEXT]
        if pick == levels[node, END]:
            if node == INPUTS:
                return EXHAUSTED
            node -= 1
            for stale in range(levels[node, END], levels[node + 1, END]):
                seen[candidates[stale, TABLE]] = 0
            continue
        levels[node, NEXT] += 1
        if (
            node == INPUTS
            and pick
            and not (candidates[pick, OPERATOR] == EXCLUSIVE and pick < len(operators))
        ):
            continue
        if node == last:
            if wanted[candidates[pick, TABLE]]:
                return last + 1
            continue
        unread = (
            levels[node, UNREAD] & ~(1 << candidates[pick, LEFT] | 1 << candidates[pick, RIGHT]) | 1 << node
        )
        if popcount(unread) <= last - node + 1:  # a gate makes at most one fewer, and one may stay
            levels[node, NODE] = candidates[pick, TABLE]
            _extend(candidates, levels, seen, operators, node, unread if node + 1 == last else 0)
            levels[node + 1, NEXT] = levels[node, END] if node + 1 == last else pick + 1
            levels[node + 1, UNREAD] = unread
            node += 1
    return node
