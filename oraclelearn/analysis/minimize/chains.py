"""Shortest circuits on a few inputs, by listing every set of functions that so many gates can compute.

A function joins the list of candidates when it first becomes one gate away, and gates are picked in list
order, so each set is met once. Any member of the target's orbit will do, so the first gate can be
x0 & x1 or x0 ^ x1. As in `Circuits`, every gate is 0 at the point 0.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oraclelearn.analysis.minimize.orbits import Orbit
from oraclelearn.analysis.minimize.specification import Basis
from oraclelearn.classes.circuit import BOTH, EXCLUSIVE, Circuits, Step
from oraclelearn.errors import Stopped
from oraclelearn.kernels import kernel, popcount, subroutine
from oraclesolvers.bits import truth_columns
from oraclesolvers.circuit import Circuit
from oraclesolvers.limits import check_time

STEPS_A_CALL = 20_000
SEEN_BITS, SIEVE_BITS = 12, 18
MULTIPLIER = 0x2545F4914F6CDD1D

Ints = NDArray[np.int64]
TABLE, OPERATOR, LEFT, RIGHT, SLOT = range(5)  # the columns of a candidate
NODE, NEXT, END, UNREAD = range(4)  # of a level: its function, the candidates left, the nodes not yet read
EXHAUSTED = -1


class ChainSearch:
    """One size. No smaller circuit may exist."""

    def __init__(self, orbit: Orbit, gates: int, basis: Basis) -> None:
        self.orbit, self.family = orbit, Circuits(orbit.inputs, gates, basis)
        inputs, size = orbit.inputs, orbit.inputs + gates
        self._operators = np.array(sorted(self.family.operators, key=lambda operator: operator != BOTH))
        self._candidates = np.zeros((len(self._operators) * size * size, 5), np.int64)
        self._seen = np.zeros(1 << SEEN_BITS, np.int64)
        self._sieve = np.zeros(1 << SIEVE_BITS, np.bool_)  # false for most functions outside the orbit
        self._sieve[_hash(orbit.members, SIEVE_BITS)] = True
        self._levels = np.zeros((size + 1, 4), np.int64)
        self._levels[:inputs, NODE] = np.array(truth_columns(inputs), np.uint64).view(np.int64)
        self._levels[inputs, UNREAD] = (1 << inputs) - 1 if orbit.reads_all else 0
        self._node = inputs
        with np.errstate(over="ignore"):
            for node, table in enumerate(self._levels[:inputs, NODE]):
                self._seen[_slot(self._seen, table)] = table
                _extend(self._candidates, self._levels, self._seen, self._operators, node, 0)

    def find(self, steps: float = math.inf) -> Circuit | None:
        """None if there is proved to be none. Raises Stopped after so many steps, and can be called again."""
        inputs, size = self.orbit.inputs, len(self._levels) - 1
        if size == inputs:
            plain = np.flatnonzero(np.isin([0, *self._levels[:inputs, NODE]], self.orbit.members))
            return self._circuit([], int(plain[0])) if len(plain) else None
        state = self._candidates, self._levels, self._seen, self._operators
        while EXHAUSTED < self._node < size:
            check_time()
            if (steps := steps - STEPS_A_CALL) < 0:
                raise Stopped("the search for a circuit used up its steps")
            self._node = _search(*state, self._sieve, self.orbit.members, inputs, self._node)
        if self._node == EXHAUSTED:
            return None
        chosen = self._candidates[self._levels[inputs:size, NEXT] - 1, OPERATOR:SLOT].tolist()
        return self._circuit([Step(operator, left + 1, right + 1) for operator, left, right in chosen], size)

    def _circuit(self, steps: list[Step], output: int) -> Circuit:
        return self.orbit.to_target(self.family.concept(self.family.encode(steps, 2 * output)))


@subroutine
def _hash(table: Any, bits: int) -> Any:
    return table * MULTIPLIER >> 64 - bits & (1 << bits) - 1


@subroutine
def _slot(seen: Ints, table: int) -> int:
    """Where the table is or would go, by linear probing. An empty slot holds 0."""
    slot = _hash(table, SEEN_BITS)
    while seen[slot] != 0 and seen[slot] != table:
        slot = slot + 1 & (1 << SEEN_BITS) - 1
    return slot


@subroutine
def _extend(candidates: Ints, levels: Ints, seen: Ints, operators: Ints, node: int, must: int) -> None:
    """List the new functions of one gate on this node and an earlier one, reading all nodes in `must`."""
    end, b = levels[node, END], levels[node, NODE]
    for other in range(node):
        if must & ~(1 << node | 1 << other):
            continue
        a = levels[other, NODE]
        for operator in operators:
            table = a & ~b & -(operator & 1) | b & ~a & -(operator >> 1 & 1) | a & b & -(operator >> 2)
            slot = _slot(seen, table)
            if seen[slot] != table:
                seen[slot] = candidates[end, TABLE] = table
                candidates[end, OPERATOR], candidates[end, SLOT] = operator, slot
                candidates[end, LEFT], candidates[end, RIGHT] = other, node
                end += 1
    levels[node + 1, END] = end


@kernel
def _search(
    candidates: Ints,
    levels: Ints,
    seen: Ints,
    operators: Ints,
    sieve: NDArray[np.bool_],
    members: Ints,
    inputs: int,
    node: int,
) -> int:
    """Go on picking a function for `node`. Returns where to resume, or one past the last node if done."""
    last = len(levels) - 2
    for _ in range(STEPS_A_CALL):
        pick = levels[node, NEXT]
        if pick == levels[node, END]:
            if node == inputs:
                return EXHAUSTED
            node -= 1
            for stale in range(levels[node, END], levels[node + 1, END]):
                seen[candidates[stale, SLOT]] = 0
            continue
        levels[node, NEXT] += 1
        table = candidates[pick, TABLE]
        if (
            node == inputs
            and pick
            and not (candidates[pick, OPERATOR] == EXCLUSIVE and pick < len(operators))
        ):
            continue
        if node == last:
            if (
                sieve[_hash(table, SIEVE_BITS)]
                and members[np.searchsorted(members, table) % len(members)] == table
            ):
                return last + 1
            continue
        unread = (
            levels[node, UNREAD] & ~(1 << candidates[pick, LEFT] | 1 << candidates[pick, RIGHT]) | 1 << node
        )
        if popcount(unread) <= last - node + 1:  # a gate makes at most one fewer, and one may stay
            levels[node, NODE] = table
            _extend(candidates, levels, seen, operators, node, unread if node + 1 == last else 0)
            levels[node + 1, NEXT] = levels[node, END] if node + 1 == last else pick + 1
            levels[node + 1, UNREAD] = unread
            node += 1
    return node
