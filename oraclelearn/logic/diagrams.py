"""Reduced ordered decision diagrams that share their nodes, and whose order can be improved.

Literals are as in circuits: 2n is node n, 2n + 1 its negation, and node 0 is the constant.
A node's low edge is never negated, so equal functions have equal literals.
"""

import math
from collections.abc import Iterable, Mapping, Sequence

from oraclelearn.errors import Stopped
from oraclesolvers.circuit import AND, FALSE, TRUE, Circuit
from oraclesolvers.limits import check_time

MAX_GROWTH, SLACK = 1.2, 8  # sifting turns back once the nodes are this many times the fewest, and more
MAX_LEVELS = 700  # `of` recurses, and Python allows 1,000 calls


def reading_order(circuit: Circuit) -> list[int]:
    """The inputs as a search from the outputs meets them: a fair order for the circuit's diagram."""
    depth = [0] * (circuit.inputs + 1)
    for _, a, b in circuit.gates:
        depth.append(1 + max(depth[a >> 1], depth[b >> 1]))
    seen, stack = {0: None}, [literal >> 1 for literal in circuit.outputs]
    while stack:
        if (node := stack.pop()) not in seen:
            seen[node] = None
            if node > circuit.inputs:
                _, a, b = circuit.gates[node - circuit.inputs - 1]
                stack += sorted((a >> 1, b >> 1), key=lambda operand: -depth[operand])
    return [node - 1 for node in seen if 1 <= node <= circuit.inputs]


class Diagrams:
    def __init__(self, order: Iterable[int] = ()) -> None:
        self.order = list(order)  # of the inputs, from the top
        self.nodes = [(-1, FALSE, FALSE)]  # an input, and the literals for its 0 and its 1
        self._unique: dict[int, dict[tuple[int, int], int]] = {i: {} for i in self.order}
        self._readers = [0]  # valid only while the order changes
        self._free: list[int] = []

    def __len__(self) -> int:
        return len(self.nodes) - len(self._free) - 1

    def put_on_top(self, inputs: Sequence[int]) -> None:
        """No node may read them yet."""
        self.order = [*inputs, *(i for i in self.order if i not in inputs)]
        self._unique |= {i: {} for i in inputs}

    def reads(self, i: int) -> bool:
        return bool(self._unique[i])

    def levels(self) -> dict[int, int]:
        """By input, with the constant's last."""
        return {i: level for level, i in enumerate([*self.order, -1])}

    def branches(self, a: int, b: int, level: Mapping[int, int]) -> tuple[int, int, int, int, int]:
        """The higher of the inputs that two literals read, and what each is when that is 0 and 1."""
        (i, a0, a1), (j, b0, b1) = self.nodes[a >> 1], self.nodes[b >> 1]
        if level[i] < level[j]:
            return i, a0 ^ a & 1, a1 ^ a & 1, b, b
        if i == j:
            return i, a0 ^ a & 1, a1 ^ a & 1, b0 ^ b & 1, b1 ^ b & 1
        return j, a, a, b0 ^ b & 1, b1 ^ b & 1

    def node(self, i: int, low: int, high: int) -> int:
        """The input must lie above both branches."""
        if low == high:
            return low
        sign = low & 1
        key = low ^ sign, high ^ sign
        number = self._unique[i].get(key)
        if number is None:
            if not self._free:
                self._free.append(len(self.nodes))
                self.nodes.append(self.nodes[0])
                self._readers.append(0)
            number = self._unique[i][key] = self._free.pop()
            self.nodes[number] = i, *key
        return 2 * number ^ sign

    def below(self, roots: Iterable[int]) -> list[int]:
        """The nodes that the literals reach, but for the constant, each after its branches."""
        found: dict[int, list[int]] = {i: [] for i in self.order}
        seen, stack = {0}, [root >> 1 for root in roots]
        while stack:
            if (number := stack.pop()) not in seen:
                seen.add(number)
                i, low, high = self.nodes[number]
                found[i].append(number)
                stack += low >> 1, high >> 1
        return [number for i in reversed(self.order) for number in found[i]]

    def restricted(self, root: int, values: Mapping[int, int]) -> int:
        copy = {0: FALSE}
        for number in self.below([root]):
            i, low, high = self.nodes[number]
            branches = copy[low >> 1], copy[high >> 1] ^ high & 1
            copy[number] = branches[values[i]] if i in values else self.node(i, *branches)
        return copy[root >> 1] ^ root & 1

    def of(self, circuit: Circuit, max_steps: int) -> list[int]:
        """The outputs. Raises Stopped past so many steps."""
        if len(self.order) > MAX_LEVELS:
            raise Stopped(f"the circuit reads more than {MAX_LEVELS} inputs")
        level, results = self.levels(), dict[tuple[int, int, int], int]()

        def apply(kind: int, a: int, b: int) -> int:
            if a > b:
                a, b = b, a
            if a <= TRUE or a ^ b <= 1:
                return (a and b if a <= TRUE else a * (a == b)) if kind == AND else a ^ b
            if (result := results.get((kind, a, b))) is None:
                if len(results) > max_steps:
                    raise Stopped("the decision diagram is too large")
                top, a0, a1, b0, b1 = self.branches(a, b, level)
                result = results[kind, a, b] = self.node(top, apply(kind, a0, b0), apply(kind, a1, b1))
            return result

        value = [FALSE, *(self.node(i, FALSE, TRUE) if i in level else FALSE for i in range(circuit.inputs))]
        for kind, a, b in circuit.gates:
            check_time()
            value.append(apply(kind, value[a >> 1] ^ a & 1, value[b >> 1] ^ b & 1))
        return [value[literal >> 1] ^ literal & 1 for literal in circuit.outputs]

    def keep(self, roots: Sequence[int]) -> None:
        """Drop all that these literals do not reach. The order may change only straight after this."""
        self._readers = readers = [0] * len(self.nodes)
        for root in roots:
            readers[root >> 1] += 1
        for i in self.order:
            for (low, high), number in list(self._unique[i].items()):
                if readers[number]:
                    readers[low >> 1] += 1
                    readers[high >> 1] += 1
                else:
                    del self._unique[i][low, high]
                    self._free.append(number)

    def sift(self, inputs: Sequence[int], growth: float = MAX_GROWTH) -> None:
        """Rudell's sifting: move some neighbouring inputs, as a block, to where the nodes are fewest."""
        check_time()
        width = len(inputs)
        place = best = min(map(self.order.index, inputs))
        fewest, last = len(self), len(self.order) - width
        for step in (1, -1):
            start = place
            while 0 <= place + step <= last and len(self) <= growth * fewest + SLACK:
                place = self._move(place, place + step, width)
                if len(self) < fewest:
                    fewest, best = len(self), place
            place = self._move(place, start if step == 1 and best == start else best, width)

    def reorder(self, first: Sequence[int], most: float = math.inf) -> None:
        """Bring these inputs to the top, one by one, unless the nodes get too many."""
        for place, i in enumerate(first):
            check_time()
            if len(self) <= most:
                self._move(self.order.index(i), place, 1)

    def _move(self, start: int, end: int, width: int) -> int:
        for place in range(start, end):
            for level in reversed(range(place, place + width)):
                self._swap(level)
        for place in range(start, end, -1):
            for level in range(place - 1, place + width - 1):
                self._swap(level)
        return end

    def _swap(self, level: int) -> None:
        """Exchange this level with the next. Every node that is left keeps its function."""
        nodes, readers, order = self.nodes, self._readers, self.order
        upper, lower = order[level], order[level + 1]
        order[level], order[level + 1] = lower, upper
        uppers, lowers = self._unique[upper], self._unique[lower]
        moving = [key for key in uppers if nodes[key[0] >> 1][0] == lower or nodes[key[1] >> 1][0] == lower]
        for number, (low, high) in [(uppers.pop(key), key) for key in moving]:
            (i, low0, low1), (j, high0, high1) = nodes[low >> 1], nodes[high >> 1]
            if i != lower:
                low0 = low1 = low
            high0, high1 = (high0 ^ high & 1, high1 ^ high & 1) if j == lower else (high, high)
            key = self._read(upper, low0, high0), self._read(upper, low1, high1)
            nodes[number], lowers[key] = (lower, *key), number
            for old in (low >> 1, high >> 1):
                readers[old] -= 1
                if not readers[old]:  # its branches have just gained readers, so they stay
                    _, zero, one = nodes[old]
                    del lowers[zero, one]
                    readers[zero >> 1] -= 1
                    readers[one >> 1] -= 1
                    self._free.append(old)

    def _read(self, i: int, low: int, high: int) -> int:
        literal, readers = self.node(i, low, high), self._readers
        if not readers[literal >> 1]:
            readers[low >> 1] += 1
            readers[high >> 1] += 1
        readers[literal >> 1] += 1
        return literal
