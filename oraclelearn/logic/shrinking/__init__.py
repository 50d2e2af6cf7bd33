"""Making a circuit smaller by a random walk of resubstitutions, each of them proved."""

from collections.abc import Sequence

from oraclelearn.logic.diagrams import reading_order
from oraclelearn.logic.shrinking.functions import USED, Functions, new_functions
from oraclelearn.logic.shrinking.moves import is_crowded, new_search, walk
from oraclelearn.logic.shrinking.network import SIZE, WORK, circuit_of, new_network, refresh, snapshot
from oraclesolvers.circuit import FALSE, Circuit
from oraclesolvers.graph import Graph, build
from oraclesolvers.limits import seconds_left

MAX_GATES, MAX_NODES = 50_000, 1 << 18  # of the circuit, and of the diagrams of all its gates
LEAST_SPARE = 24  # gates beyond one for each input and output; with fewer there is little to gain
MOST_WORDS = 104  # of points; rows of a power of two would compete for the processor's cache
STRETCH = 2_000_000  # work between two looks at the size and the clock; a unit takes a nanosecond or two
PATIENCE, PATIENCE_A_PAIR = 30_000_000, 3000  # work with no gain, and more for each pair of nodes
MAX_UPHILL = 4


def shrunk(circuit: Circuit, work: int, order: Sequence[int] = ()) -> Circuit:
    """The same function in no more gates. `order` is a hint: inputs as a small diagram would read them.

    Past a limit of size it comes back as it is, and at the time limit as the smallest so far.
    """
    used = reading_order(circuit)
    if not len(used) + len(set(circuit.outputs)) + LEAST_SPARE <= len(circuit.gates) <= MAX_GATES:
        return circuit
    place = {i: at for at, i in enumerate(used)}
    dense = build(
        len(used), lambda g, x: g.apply(circuit, [x[place.get(i, 0)] for i in range(circuit.inputs)])
    )
    hinted = tuple(dict.fromkeys(place[i] for i in (*order, *used) if i in place))
    options = [new_functions(one, 2 * MAX_NODES) for one in dict.fromkeys([hinted, tuple(place.values())])]
    net = new_network(dense, 1)
    if not (fitting := [functions for functions in options if refresh(net, functions)]):
        return circuit
    functions = min(fitting, key=lambda functions: functions.counts[USED])
    starts = [(dense, functions), *((start, one) for one in fitting if (start := _selectors(dense, one)))]
    walked = (_smallest(*start, work // len(starts)) for start in starts)
    best = min(walked, key=lambda one: len(one.gates))
    if len(best.gates) >= len(circuit.gates) or not _is_confirmed(dense, best, functions):
        return circuit
    return build(circuit.inputs, lambda graph, x: graph.apply(best, [x[i] for i in used]))


def _selectors(circuit: Circuit, functions: Functions) -> Circuit | None:
    """The outputs' diagram as a circuit, if that is sure to halve the gates. It shares what DNFs repeat."""
    refresh(net := new_network(circuit, 1), functions)
    roots = (net.function[net.outputs >> 1] ^ net.outputs & 1).tolist()
    seen, stack = {0}, [root >> 1 for root in roots]
    while stack:
        if (node := stack.pop()) not in seen:
            seen.add(node)
            stack += (functions.nodes[node, 1:3] >> 1).tolist()
        if 6 * len(seen) > len(circuit.gates):
            return None

    def define(graph: Graph, x: list[int]) -> list[int]:
        copy = {0: FALSE}
        for node in sorted(seen)[1:]:  # each was made after its branches
            level, low, high, _ = functions.nodes[node].tolist()
            copy[node] = graph.mux(x[functions.order[level] - 1], copy[high >> 1] ^ high & 1, copy[low >> 1])
        return [copy[root >> 1] ^ root & 1 for root in roots]

    return build(circuit.inputs, define)


def _smallest(circuit: Circuit, functions: Functions, work: int) -> Circuit:
    net = new_network(circuit, min(MOST_WORDS, len(circuit.gates) // 8 + 4, 1 << max(circuit.inputs - 4, 0)))
    search, counts, fits = new_search(net), net.counts, refresh(net, functions)
    best, last_gain = snapshot(net), 0
    while fits and seconds_left() and counts[SIZE] > circuit.inputs + 1:
        fewest = int(best.counts[SIZE])
        if counts[WORK] > min(work, last_gain + PATIENCE + PATIENCE_A_PAIR * fewest**2):
            break
        walk(net, functions, search, int(counts[WORK]) + STRETCH, fewest + MAX_UPHILL)
        if counts[SIZE] < fewest:
            best, last_gain = snapshot(net), int(counts[WORK])
        fits = not is_crowded(functions) or refresh(net, functions)
    return circuit_of(best)


def _is_confirmed(left: Circuit, right: Circuit, functions: Functions) -> bool:
    """A proof of the whole, which owes nothing to the walk's books. False if the diagrams are too large."""

    def miter(graph: Graph, x: list[int]) -> int:
        return graph.any(map(graph.xor, graph.apply(left, x), graph.apply(right, x)))

    net = new_network(build(left.inputs, miter), 1)
    if not refresh(net, new_functions(functions.order - 1, 4 * MAX_NODES)):
        return False
    if net.function[net.outputs[0] >> 1] != net.outputs[0] & 1:
        raise RuntimeError("the smaller circuit failed its recheck")
    return True
