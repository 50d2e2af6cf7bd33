"""Shrinking a circuit of any size: each part with four inputs gives way to a smaller one, if there is one."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from oraclelearn.analysis.minimize.chains import FULL, INPUTS, ChainSearch
from oraclelearn.analysis.minimize.specification import Basis
from oraclesolvers.bits import truth_columns
from oraclesolvers.circuit import AND, FALSE, Circuit
from oraclesolvers.graph import Graph, build
from oraclesolvers.limits import check_time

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

    def define(graph: Graph, x: list[int]) -> list[int]:
        copy = [FALSE, *x]
        for node, (kind, a, b) in enumerate(circuit.gates, len(copy)):
            if node in replaced:
                cut, part = replaced[node]
                copy += graph.apply(part, [copy[leaf] for leaf in cut] + [FALSE] * (INPUTS - len(cut)))
            else:
                copy.append((graph.and_, graph.xor)[kind](copy[a >> 1] ^ a & 1, copy[b >> 1] ^ b & 1))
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
    return next(filter(None, map(ChainSearch(table, FULL, INPUTS, basis).find, range(most + 1))), None)
