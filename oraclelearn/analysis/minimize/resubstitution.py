"""A random walk among the circuits for a target. Each step computes one gate anew from other nodes.

The new gate need agree with the old only at the points where a change would show in an output, so the
walk uses the target's don't cares and the circuit's own. Gates that nothing reads any more fall away.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement
from random import Random
from typing import Any

from oraclelearn.analysis.minimize.rewriting import rebuilt
from oraclelearn.analysis.minimize.specification import Basis, Specification
from oraclesolvers.bits import truth_columns
from oraclesolvers.circuit import AND, XOR, Circuit, Gate
from oraclesolvers.graph import Graph
from oraclesolvers.limits import check_time

EXTRA_GATES = 24  # random gates that a step may use besides those of the circuit
UPHILL_CHANCE, MAX_UPHILL = 0.1, 3
MAX_FACTORS = 30


class Walk:
    def __init__(self, target: Specification, basis: Basis, rng: Random) -> None:
        self.target, self.rng = target, rng
        self._kinds = (AND, AND, XOR) if basis == "xaig" else (AND,)
        self._columns, self._full = truth_columns(target.inputs), (1 << (1 << target.inputs)) - 1

    def records(self, circuit: Circuit, steps: int) -> Iterator[Circuit]:
        """Each circuit that is smaller than all before it."""
        best = len(circuit.gates)
        for _ in range(steps):
            check_time()
            if not best:
                return
            moved = self._step(circuit)
            size = len(moved.gates)
            if size <= len(circuit.gates) or (
                size <= best + MAX_UPHILL and self.rng.random() < UPHILL_CHANCE
            ):
                circuit = moved
            if size < best:
                best = size
                yield circuit

    def _step(self, circuit: Circuit) -> Circuit:
        node = circuit.inputs + 1 + self.rng.randrange(len(circuit.gates))
        values, changed = self._values(circuit.gates), self._values(circuit.gates, flipped=node)
        care = 0
        for output, (_, matters) in zip(circuit.outputs, self.target.tables, strict=True):
            care |= (values[output] ^ changed[output]) & matters
        after = {node}
        for later, (_, a, b) in enumerate(circuit.gates, circuit.inputs + 1):
            if a >> 1 in after or b >> 1 in after:
                after.add(later)
        usable = [literal for literal in range(len(values)) if literal >> 1 not in after]
        extra = [(self.rng.choice(self._kinds), *self.rng.sample(usable, 2)) for _ in range(EXTRA_GATES)]
        usable += range(len(values), len(values) + 2 * len(extra))
        gates: Any = (*circuit.gates, *extra)
        values = self._values(gates)
        if not (ways := self._ways(values, usable, values[2 * node], care)):
            return circuit
        kind, a, b, negated = self.rng.choice(ways)
        pool = Circuit(circuit.inputs, (*gates, (kind, a, b)), (len(values) ^ negated,))

        def replace(graph: Graph, at: int, copy: Sequence[int]) -> int | None:
            return graph.apply(pool, copy[1 : circuit.inputs + 1])[0] if at == node else None

        return rebuilt(circuit, replace)

    def _values(self, gates: Sequence[Gate], flipped: int = 0) -> list[int]:
        """The truth table of each literal."""
        values = [table for column in (0, *self._columns) for table in (column, column ^ self._full)]
        for kind, a, b in gates:
            table = values[a] & values[b] if kind == AND else values[a] ^ values[b]
            pair = table, table ^ self._full
            values += pair[::-1] if len(values) == 2 * flipped else pair
        return values

    def _ways(
        self, values: list[int], usable: list[int], table: int, care: int
    ) -> list[tuple[int, int, int, int]]:
        """Gates, and whether to negate them, that agree with the table on `care`."""
        literal_of = {values[literal] & care: literal for literal in reversed(usable)}
        ways = []
        for negated, wanted in enumerate((table & care, ~table & care)):
            factors = [a for a in usable if values[a] & wanted == wanted]
            pairs = combinations_with_replacement(self.rng.sample(factors, min(len(factors), MAX_FACTORS)), 2)
            ways += [(AND, a, b, negated) for a, b in pairs if values[a] & values[b] & care == wanted]
        if XOR in self._kinds:
            partners = ((a, literal_of.get((values[a] ^ table) & care)) for a in usable[::2])
            ways += [(XOR, a, b, 0) for a, b in partners if b is not None]
        return ways
