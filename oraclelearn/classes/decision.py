"""Decision lists and decision trees. A test in a name is the index of an input."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from oraclelearn.classes.base import ConceptClass
from oraclelearn.errors import InputError
from oraclesolvers.bits import unpack
from oraclesolvers.circuit import TRUE
from oraclesolvers.graph import Graph
from oraclesolvers.words import equal, less, select

MAX_DEPTH = 12


@dataclass(frozen=True)
class DecisionList(ConceptClass):
    """At most `length` rules "if this literal, then that value", and a default.

    A name is the rules, each a value, a sign and a test, and then the default.
    """

    inputs: int
    length: int | None = None

    @property
    def _count(self) -> int:
        return self.inputs if self.length is None else min(self.length, self.inputs)

    @property
    def name_bits(self) -> int:
        return self._count * (2 + _test_bits(self.inputs)) + 1

    def _rules(self, name: Sequence[int]) -> list[Sequence[int]]:
        step = 2 + _test_bits(self.inputs)
        return [name[i * step : (i + 1) * step] for i in range(self._count)]

    def evaluate(self, graph: Graph, name: Sequence[int], x: Sequence[int]) -> int:
        result = name[-1]
        for value, sign, *test in reversed(self._rules(name)):
            result = _branch(graph, graph.xor(select(graph, test, x), sign), value, result)
        return result

    def valid(self, graph: Graph, name: Sequence[int]) -> int:
        return _in_range(graph, [rule[2:] for rule in self._rules(name)], self.inputs)

    def canonical(self, graph: Graph, name: Sequence[int]) -> int:
        """No input is tested twice. A shorter list ends in rules that give the default."""
        return graph.any(equal(graph, a[2:], b[2:]) for a, b in combinations(self._rules(name), 2)) ^ 1


@dataclass(frozen=True)
class DecisionTree(ConceptClass):
    """Trees that test at most `depth` inputs on the way to a leaf.

    A name is a complete tree: its tests level by level, and then its leaves.
    """

    inputs: int
    depth: int

    def __post_init__(self) -> None:
        if min(self.depth, self.inputs) > MAX_DEPTH:
            raise InputError(f"a decision tree has a depth of at most {MAX_DEPTH}, not {self.depth}")

    @property
    def _leaves(self) -> int:
        return 1 << min(self.depth, self.inputs)

    @property
    def name_bits(self) -> int:
        return (self._leaves - 1) * _test_bits(self.inputs) + self._leaves

    def _tests(self, name: Sequence[int]) -> dict[int, Sequence[int]]:
        """By node: the root is 1, and node i has the children 2i and 2i + 1."""
        step = _test_bits(self.inputs)
        return {node: name[(node - 1) * step : node * step] for node in range(1, self._leaves)}

    def evaluate(self, graph: Graph, name: Sequence[int], x: Sequence[int]) -> int:
        value = dict(enumerate(name[-self._leaves :], self._leaves))
        for node, test in reversed(self._tests(name).items()):
            value[node] = _branch(graph, select(graph, test, x), value[2 * node + 1], value[2 * node])
        return value[1]

    def valid(self, graph: Graph, name: Sequence[int]) -> int:
        return _in_range(graph, list(self._tests(name).values()), self.inputs)

    def canonical(self, graph: Graph, name: Sequence[int]) -> int:
        """No path tests an input twice."""
        tests = self._tests(name)
        pairs = ((node, node >> up) for node in tests for up in range(1, node.bit_length()))
        return graph.any(equal(graph, tests[node], tests[above]) for node, above in pairs) ^ 1


def _test_bits(inputs: int) -> int:
    return max(inputs - 1, 0).bit_length()


def _in_range(graph: Graph, tests: Sequence[Sequence[int]], inputs: int) -> int:
    return graph.any(less(graph, unpack(inputs - 1, len(test)), test) for test in tests) ^ 1


def _branch(graph: Graph, test: int, if_true: int, if_false: int) -> int:
    """`mux`, but a branch that is constant 1 gives `t | a` and not `t | (~t & a)`, which prints better."""
    if TRUE in (if_true, if_false):
        return graph.mux(test, if_true ^ 1, if_false ^ 1) ^ 1
    return graph.mux(test, if_true, if_false)
