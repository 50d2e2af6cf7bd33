"""Just enough of reduced ordered decision diagrams to list primes. Nodes 0 and 1 are the constants."""

from oraclelearn.errors import Stopped
from oraclesolvers.circuit import AND, XOR, Circuit
from oraclesolvers.limits import check_time

MAX_LEVELS = 250  # the operations are recursive
MAX_OPERATIONS = 3_000_000  # each is remembered


class Bdd:
    """The diagrams of a circuit's outputs. Inputs are ordered as the gates first read them."""

    def __init__(self, circuit: Circuit) -> None:
        read = [literal >> 1 for _, *operands in circuit.gates for literal in operands]
        read += [literal >> 1 for literal in circuit.outputs]
        self.order = [node - 1 for node in dict.fromkeys(read) if 1 <= node <= circuit.inputs]
        if len(self.order) > MAX_LEVELS:
            raise Stopped(f"the target reads more than {MAX_LEVELS} inputs")
        bottom = len(self.order)
        self.nodes = [(bottom, 0, 0), (bottom, 1, 1)]  # a level, and the nodes below for 0 and for 1
        self._number: dict[tuple[int, int, int], int] = {}
        self._results: dict[tuple[int, int, int], int] = {}
        value = {0: 0} | {i + 1: self._node(level, 0, 1) for level, i in enumerate(self.order)}

        def of(literal: int) -> int:
            return self.apply(XOR, literal & 1, value[literal >> 1])

        for node, (kind, a, b) in enumerate(circuit.gates, circuit.inputs + 1):
            value[node] = self.apply(kind, of(a), of(b))
        self.outputs = [of(literal) for literal in circuit.outputs]

    def _node(self, level: int, low: int, high: int) -> int:
        if low == high:
            return low
        number = self._number.setdefault((level, low, high), len(self.nodes))
        if number == len(self.nodes):
            self.nodes.append((level, low, high))
        return number

    def branches(self, node: int, level: int) -> tuple[int, int]:
        own, low, high = self.nodes[node]
        return (low, high) if own == level else (node, node)

    def apply(self, kind: int, a: int, b: int) -> int:
        """AND or XOR."""
        if a > b:
            a, b = b, a
        if a == 0:
            return 0 if kind == AND else b
        if a == b:
            return a if kind == AND else 0
        if a == 1 and kind == AND:
            return b
        result = self._results.get((kind, a, b))
        if result is None:
            check_time()
            if len(self._results) > MAX_OPERATIONS:
                raise Stopped("the target's decision diagram is too large")
            level = min(self.nodes[a][0], self.nodes[b][0])
            (a0, a1), (b0, b1) = self.branches(a, level), self.branches(b, level)
            result = self._node(level, self.apply(kind, a0, b0), self.apply(kind, a1, b1))
            self._results[kind, a, b] = result
        return result

    def without(self, a: int, b: int) -> int:
        return self.apply(XOR, a, self.apply(AND, a, b))
