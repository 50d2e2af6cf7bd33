"""The function of each gate as a decision diagram, in arrays, so that a kernel can prove its changes.

Literals are as in `logic/diagrams.py`. The order is fixed, and nodes are freed only all at once.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from oraclelearn.kernels import subroutine, uniform
from oraclesolvers.circuit import AND, TRUE

TOO_LARGE = -1
USED, STEPS, LAST_STEP = range(3)


class Functions(NamedTuple):
    nodes: Any  # a level, the literals for its 0 and its 1, and the next node of the same hash
    first: Any  # nodes by hash
    results: Any  # by hash: two operands and their result. The operands of an XOR are stored negative.
    stack: Any  # two operands, a sign for their result, a level, and the low branch once it is known
    order: Any  # the circuit's input node at each level
    counts: Any  # USED, STEPS and LAST_STEP


def new_functions(order: Sequence[int], room: int) -> Functions:
    """`room` is a power of two."""
    shapes = (room, 4), room, (room, 3), (len(order) + 1, 5)
    arrays = (np.zeros(shape, np.int32) for shape in shapes)
    return Functions(*arrays, np.array(order, np.int32) + 1, np.zeros(3, np.int64))  # type: ignore[call-arg]


@subroutine
def clear(functions: Functions) -> None:
    for slot in range(len(functions.first)):
        functions.first[slot] = functions.results[slot, 0] = 0
    functions.nodes[0, 0], functions.counts[USED] = len(functions.order), 1


@subroutine
def _slot(functions: Functions, a: int, b: int, c: int) -> int:
    return (int(a) * 12582917 + int(b) * 741457123 + int(c) * 4256249) >> 7 & len(functions.first) - 1


@subroutine
def node(functions: Functions, level: int, low: int, high: int) -> int:
    if low == high:
        return low
    nodes, sign = functions.nodes, low & 1
    low, high = low ^ sign, high ^ sign
    slot = _slot(functions, level, low, high)
    at = int(functions.first[slot])
    while at and (nodes[at, 0] != level or nodes[at, 1] != low or nodes[at, 2] != high):
        at = int(nodes[at, 3])
    if not at:
        at = int(functions.counts[USED])
        nodes[at, 0], nodes[at, 1], nodes[at, 2], nodes[at, 3] = level, low, high, functions.first[slot]
        functions.first[slot], functions.counts[USED] = at, at + 1
    return 2 * at ^ sign


@subroutine
def _branch(functions: Functions, literal: int, level: int, bit: int) -> int:
    if functions.nodes[literal >> 1, 0] != level:
        return int(literal)
    return int(functions.nodes[literal >> 1, 1 + bit] ^ literal & 1)


@subroutine
def apply(functions: Functions, kind: int, left: int, right: int) -> int:
    """AND or XOR. TOO_LARGE if the nodes or the steps run out."""
    nodes, results, stack, counts = functions.nodes, functions.results, functions.stack, functions.counts
    a, b, depth = int(left), int(right), 0
    mark = 1 if kind == AND else -1
    while True:
        sign = 0
        if kind != AND:
            a, b, sign = a & -2, b & -2, (a ^ b) & 1
        a, b = min(a, b), max(a, b)
        slot = _slot(functions, a, b, kind)
        if a <= TRUE or a ^ b <= 1:
            result = (a * b if a <= TRUE else a * (a == b)) if kind == AND else a ^ b
        elif results[slot, 0] == mark * a and results[slot, 1] == b:
            result = int(results[slot, 2])
        else:
            counts[STEPS] += 1
            if counts[STEPS] > counts[LAST_STEP] or counts[USED] + depth >= len(nodes):
                return TOO_LARGE
            level = min(nodes[a >> 1, 0], nodes[b >> 1, 0])
            stack[depth, 0], stack[depth, 1], stack[depth, 2], stack[depth, 3] = a, b, sign, level
            stack[depth, 4], depth = -1, depth + 1
            a, b = _branch(functions, a, level, 0), _branch(functions, b, level, 0)
            continue
        result ^= sign
        while depth and stack[depth - 1, 4] >= 0:
            depth -= 1
            a, b = int(stack[depth, 0]), int(stack[depth, 1])
            result = node(functions, int(stack[depth, 3]), int(stack[depth, 4]), result)
            slot = _slot(functions, a, b, kind)
            results[slot, 0], results[slot, 1], results[slot, 2] = mark * a, b, result
            result ^= int(stack[depth, 2])
        if not depth:
            return result
        level, stack[depth - 1, 4] = stack[depth - 1, 3], result
        a = _branch(functions, int(stack[depth - 1, 0]), level, 1)
        b = _branch(functions, int(stack[depth - 1, 1]), level, 1)


@subroutine
def separate(functions: Functions, left: int, right: int, values: Any, place: int, rng: Any) -> None:
    """Write a random point where two literals differ into one bit of each input's row of `values`."""
    a, b, word, mask = int(left), int(right), place >> 6, np.uint64(1) << np.uint64(place & 63)
    for level in range(len(functions.order)):
        bit = int(uniform(rng) < 0.5)
        if _branch(functions, a, level, bit) == _branch(functions, b, level, bit):
            bit = 1 - bit
        a, b = _branch(functions, a, level, bit), _branch(functions, b, level, bit)
        row = functions.order[level]
        values[row, word] = values[row, word] | mask if bit else values[row, word] & ~mask
