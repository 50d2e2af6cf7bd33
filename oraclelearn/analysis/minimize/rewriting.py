"""Shrinking a circuit of any size: each part with four inputs gives way to a smaller one, if there is one."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from oraclelearn.analysis.minimize.chains import ChainSearch
from oraclelearn.analysis.minimize.orbits import Orbit
from oraclelearn.analysis.minimize.specification import Basis, needed_inputs
from oraclesolvers.bits import truth_columns
from oraclesolvers.circuit import AND, FALSE, Circuit
from oraclesolvers.graph import Graph, build
from oraclesolvers.limits import check_time

INPUTS, FULL = 4, 0xFFFF
CUTS_A_GATE = 24
MAX_REPLACEMENT = 5  # gates; proving that six do not suffice takes too long to do for every part

Cut = tuple[int, ...]  # nodes through which every path from the inputs passes


def rewritten(circuit: Circuit, basis: Basis) -> Circuit:
    """One pass. The result has the same function, and as a rule no more gates."""
    readers = Counter(literal >> 1 for _, *operands in circuit.gates for literal in operands)
    readers.update(literal >> 1 for literal in circuit.outputs)
    cuts = _cuts(circuit)
    replaced: dict[int, tuple[Cut, Circuit]] = {}
    gone: set[int] = set()
    for node in reversed(range(circuit.inputs + 1, len(cuts))):
        check_time()
        if node not in gone and (options := list(_replacements(circuit, node, cuts[node], readers, basis))):
            freed, cut, part = max(options, key=lambda option: len(option[0]) - len(option[2].gates))
            replaced[node] = cut, part
            gone |= freed

    def replace(graph: Graph, node: int, copy: Sequence[int]) -> int | None:
        if node not in replaced:
            return None
        cut, part = replaced[node]
        return graph.apply(part, [copy[leaf] for leaf in cut] + [FALSE] * (INPUTS - len(cut)))[0]

    return rebuilt(circuit, replace)


def rebuilt(circuit: Circuit, replace: Callable[[Graph, int, Sequence[int]], int | None]) -> Circuit:
    """A copy in which `replace(graph, node, the copies of the nodes before it)` may stand in for any gate."""

    def define(graph: Graph, x: list[int]) -> list[int]:
        copy = [FALSE, *x]
        for kind, a, b in circuit.gates:
            literal = replace(graph, len(copy), copy)
            if literal is None:
                literal = (graph.and_, graph.xor)[kind](copy[a >> 1] ^ a & 1, copy[b >> 1] ^ b & 1)
            copy.append(literal)
        return [copy[literal >> 1] ^ literal & 1 for literal in circuit.outputs]

    return build(circuit.inputs, define)


def _cuts(circuit: Circuit) -> list[list[Cut]]:
    """For each node: first the node alone, then those nearest to the inputs."""
    cuts: list[list[Cut]] = [[(node,)] for node in range(circuit.inputs + 1)]
    for _, a, b in circuit.gates:
        check_time()
        joined = {tuple(sorted({*left, *right})) for left in cuts[a >> 1] for right in cuts[b >> 1]}
        small = sorted((cut for cut in joined if len(cut) <= INPUTS), key=lambda cut: cut[::-1])
        cuts.append([(len(cuts),), *small[:CUTS_A_GATE]])
    return cuts


def _replacements(
    circuit: Circuit, root: int, cuts: list[Cut], readers: Counter[int], basis: Basis
) -> Iterator[tuple[set[int], Cut, Circuit]]:
    """The gates that would be freed, and what would take their place."""
    for cut in cuts[1:]:
        freed, lost, stack = set(), Counter[int](), [root]
        while stack:
            freed.add(node := stack.pop())
            for operand in (literal >> 1 for literal in circuit.gates[node - circuit.inputs - 1][1:]):
                lost[operand] += 1
                if operand not in cut and lost[operand] == readers[operand]:
                    stack.append(operand)
        most = min(len(freed) - 1, MAX_REPLACEMENT)
        if part := _smallest(_table(circuit, root, cut), most, basis):
            yield freed, cut, part


def _table(circuit: Circuit, root: int, cut: Cut) -> int:
    tables = dict(zip(cut, truth_columns(INPUTS), strict=False))
    stack = [root]
    while stack:
        kind, a, b = circuit.gates[stack[-1] - circuit.inputs - 1]
        if missing := [literal >> 1 for literal in (a, b) if literal >> 1 not in tables]:
            stack.append(missing[0])
        else:
            left, right = (tables[literal >> 1] ^ FULL * (literal & 1) for literal in (a, b))
            tables[stack.pop()] = left & right if kind == AND else left ^ right
    return tables[root]


@lru_cache(maxsize=1 << 16)
def _smallest(table: int, most: int, basis: Basis) -> Circuit | None:
    fewest = max(len(needed_inputs(table, FULL, INPUTS)) - 1, 0)
    searches = (ChainSearch(Orbit(table, FULL, INPUTS), gates, basis) for gates in range(fewest, most + 1))
    return next(filter(None, (search.find() for search in searches)), None)
