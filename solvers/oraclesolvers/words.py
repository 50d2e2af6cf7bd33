"""Circuits on lists of literals: counting, comparison and selection. Numbers have their lowest bit first."""

from collections.abc import Sequence
from functools import cache

from oraclesolvers.circuit import FALSE, TRUE
from oraclesolvers.graph import Graph


def at_least(graph: Graph, literals: Sequence[int], count: int) -> int:
    if count > len(literals):
        return FALSE
    reached = [TRUE] + [FALSE] * max(count, 0)  # reached[k]: at least k so far
    for literal in literals:
        for k in range(count, 0, -1):
            reached[k] = graph.or_(reached[k], graph.and_(reached[k - 1], literal))
    return reached[-1]


def at_most(graph: Graph, literals: Sequence[int], count: int) -> int:
    return at_least(graph, literals, count + 1) ^ 1


def equal(graph: Graph, left: Sequence[int], right: Sequence[int]) -> int:
    return graph.all(graph.xor(a, b) ^ 1 for a, b in zip(left, right, strict=True))


def less(graph: Graph, left: Sequence[int], right: Sequence[int]) -> int:
    result = FALSE
    for a, b in zip(left, right, strict=True):
        result = graph.mux(graph.xor(a, b), b, result)
    return result


def select(graph: Graph, address: Sequence[int], options: Sequence[int]) -> int:
    """`options[address]`, or FALSE past the end."""
    level = list(options) or [FALSE]
    for bit in address:
        level += [FALSE] * (len(level) % 2)
        level = [graph.mux(bit, high, low) for low, high in zip(level[::2], level[1::2], strict=True)]
    return level[0]


def look_up(graph: Graph, table: int, x: Sequence[int]) -> int:
    """Bit x of a truth table, by a Shannon expansion in which equal subtables share their gates."""

    @cache
    def expand(table: int, n: int) -> int:
        if not n:
            return table
        half = 1 << n - 1
        return graph.mux(x[n - 1], expand(table >> half, n - 1), expand(table & (1 << half) - 1, n - 1))

    return expand(table, len(x))
