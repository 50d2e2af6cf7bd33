"""A circuit that can be changed in place, with each node's function and its values at some points."""

from typing import Any, NamedTuple

import numpy as np

from oraclelearn.kernels import kernel, subroutine
from oraclelearn.logic.shrinking.functions import (
    LAST_STEP,
    STEPS,
    TOO_LARGE,
    USED,
    Functions,
    apply,
    clear,
    node,
)
from oraclesolvers.circuit import AND, FALSE, TRUE, Circuit
from oraclesolvers.graph import Graph, build

ONES = np.uint64(2**64 - 1)
MOST_NEW = 8  # gates in one change
FIXED, SIZE, PLACE, WORK = range(4)
BELOW, FREED, ABOVE = range(3)  # a node's role: it may be used; only the chosen gate needs it; it reads that


class Network(NamedTuple):
    gates: Any  # by node: a kind and two literals
    outputs: Any
    order: Any  # the constant and the inputs, the gates in use after their operands, and the spare nodes
    readers: Any
    role: Any
    values: Any  # by node, 64 points a word
    flipped: Any  # the same, with the chosen gate negated
    function: Any  # by node, a literal of the diagrams
    trial: Any  # the same, with the chosen gate replaced
    scratch: Any
    counts: Any  # FIXED nodes, those and the gates in use (SIZE), the PLACE of the next point, and WORK


def new_network(circuit: Circuit, words: int) -> Network:
    fixed, size = circuit.inputs + 1, circuit.inputs + 1 + len(circuit.gates)
    room = size + 4 * MOST_NEW
    gates, values = np.zeros((room, 3), np.int64), np.zeros((room, words), np.uint64)
    gates[fixed:size] = np.reshape(circuit.gates, (-1, 3))
    values[1:fixed] = np.random.default_rng(0).integers(
        1 << 64, size=(circuit.inputs, words), dtype=np.uint64
    )
    readers, role, function, trial, scratch = np.zeros((5, room), np.int64)
    outputs, order, counts = np.array(circuit.outputs), np.arange(room), np.array([fixed, size, 0, 0])
    return Network(
        gates, outputs, order, readers, role, values, values.copy(), function, trial, scratch, counts
    )


def snapshot(net: Network) -> Network:
    """Only for `circuit_of`, which takes far longer."""
    return net._replace(
        **{name: getattr(net, name).copy() for name in ("gates", "outputs", "order", "counts")}
    )


def circuit_of(net: Network) -> Circuit:
    def define(graph: Graph, x: list[int]) -> list[int]:
        copy, used = dict(enumerate([FALSE, *x])), net.order[net.counts[FIXED] : net.counts[SIZE]]
        for at, (kind, a, b) in zip(used.tolist(), net.gates[used].tolist(), strict=True):
            copy[at] = (graph.and_, graph.xor)[kind](copy[a >> 1] ^ a & 1, copy[b >> 1] ^ b & 1)
        return [copy[out >> 1] ^ out & 1 for out in net.outputs.tolist()]

    return build(int(net.counts[FIXED]) - 1, define)


@subroutine
def sign_of(literal: int) -> Any:
    return ONES if literal & 1 else np.uint64(0)


@subroutine
def simulate(net: Network, at: int, into: Any) -> None:
    """Operands that lie above the chosen gate are read from `into` too."""
    kind, a, b = net.gates[at, 0], net.gates[at, 1], net.gates[at, 2]
    left = (into if net.role[a >> 1] == ABOVE else net.values)[a >> 1]
    right = (into if net.role[b >> 1] == ABOVE else net.values)[b >> 1]
    row, left_sign, right_sign = into[at], sign_of(a), sign_of(b)
    if kind == AND:
        for w in range(len(row)):
            row[w] = (left[w] ^ left_sign) & (right[w] ^ right_sign)
    else:
        for w in range(len(row)):
            row[w] = left[w] ^ left_sign ^ right[w] ^ right_sign
    net.counts[WORK] += 8 + len(row) // 4


@subroutine
def function_of(net: Network, functions: Functions, at: int, known: Any) -> int:
    a, b = net.gates[at, 1], net.gates[at, 2]
    return apply(functions, net.gates[at, 0], known[a >> 1] ^ a & 1, known[b >> 1] ^ b & 1)


@subroutine
def sweep(net: Network) -> None:
    """Count the readers, and make spare nodes of the gates that have none."""
    order, readers, fixed, size = net.order, net.readers, net.counts[FIXED], net.counts[SIZE]
    for i in range(size):
        readers[order[i]] = 0
    for output in net.outputs:
        readers[output >> 1] += 1
    for i in range(size - 1, fixed - 1, -1):
        if readers[order[i]]:
            readers[net.gates[order[i], 1] >> 1] += 1
            readers[net.gates[order[i], 2] >> 1] += 1
    kept = fixed
    for i in range(fixed, size):
        if readers[order[i]]:
            order[kept], order[i], kept = order[i], order[kept], kept + 1
    net.counts[SIZE] = kept


@subroutine
def substitute(net: Network, chosen: int, literal: int, new: int) -> None:
    """The literal takes the place of the chosen gate. The first `new` spare nodes come into use."""
    order, gates, kept, above = net.order, net.gates, net.counts[FIXED], 0
    net.counts[SIZE] += new
    for i in range(kept, net.counts[SIZE]):
        if net.role[order[i]] == ABOVE:
            net.scratch[above], above = order[i], above + 1
        else:
            order[kept], kept = order[i], kept + 1
    for i in range(above):
        at = order[kept + i] = net.scratch[i]
        for side in range(1, 3):
            if gates[at, side] >> 1 == chosen:
                gates[at, side] = literal ^ gates[at, side] & 1
        if net.function[at] != net.trial[at]:
            net.function[at] = net.trial[at]
            simulate(net, at, net.values)
    for j in range(len(net.outputs)):
        if net.outputs[j] >> 1 == chosen:
            net.outputs[j] = literal ^ net.outputs[j] & 1
    sweep(net)


@kernel
def refresh(net: Network, functions: Functions) -> bool:
    """Work it all out anew, which frees the diagrams' dead nodes. False if they need too much room."""
    clear(functions)
    sweep(net)
    functions.counts[LAST_STEP] = functions.counts[STEPS] + 4 * len(functions.nodes)
    for level in range(len(functions.order)):
        net.function[functions.order[level]] = node(functions, level, FALSE, TRUE)
    for at in net.order[net.counts[FIXED] : net.counts[SIZE]]:
        simulate(net, at, net.values)
        net.function[at] = function_of(net, functions, at, net.function)
        if net.function[at] == TOO_LARGE:
            return False
    return bool(2 * functions.counts[USED] <= len(functions.nodes))
