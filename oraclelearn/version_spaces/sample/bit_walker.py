"""Local search for any class: flip bits of the name, and simulate only the gates that change."""

import math

import numpy as np

from oraclelearn.classes.base import ConceptClass
from oraclelearn.classes.dnf import Dnf
from oraclelearn.classes.narrow_dnf import NarrowDnf
from oraclelearn.kernels import kernel, lowest_bit, popcount, subroutine
from oraclelearn.version_spaces.sample.walker import Floats, Ints, Packed, Walker
from oraclesolvers.bits import from_matrix, to_matrix
from oraclesolvers.graph import Graph, build

SWEEPS, MOST_STEPS = 4, 4000
EXPECTED_ONES = 3  # literals in a term, or terms in a narrow DNF


class BitWalker(Walker):
    def __init__(self, concepts: ConceptClass) -> None:
        self.inputs, self._bits = concepts.inputs, concepts.name_bits
        self.steps = min(SWEEPS * self._bits, MOST_STEPS)
        self._bit_price = _bit_price(concepts)
        self.coldest += self._bit_price

        def value_and_validity(graph: Graph, bits: list[int]) -> list[int]:
            return graph.apply(concepts.evaluator, bits) + graph.apply(concepts.validator, bits[: self._bits])

        circuit = build(self._bits + self.inputs, value_and_validity)
        self._outputs = np.array(circuit.outputs, np.int64)
        self._gates = np.array([(0, 0, 0)] * (1 + circuit.inputs) + list(circuit.gates), np.int64)
        # The gates that read node v are readers[starts[v] : starts[v + 1]].
        operands = self._gates[:, 1:].ravel() >> 1
        order = np.argsort(operands, kind="stable")
        self._readers, self._starts = (
            order // 2,
            np.searchsorted(operands[order], range(len(self._gates) + 1)),
        )

    def _walk(self, name: int, packed: Packed, coldness: Floats, rng: np.random.Generator) -> int | None:
        bits = to_matrix([name], self._bits)[0]
        network = self._gates, self._readers, self._starts, self._outputs
        luck = rng.random((len(coldness), 3))
        found = _anneal(bits, *network, *packed, self._bit_price, coldness, luck)
        return from_matrix(bits[None])[0] if found else None


def _bit_price(concepts: ConceptClass) -> float:
    """Minus the log odds of a 1 in a name. Most names of a DNF are far denser than any real target."""
    if isinstance(concepts, Dnf):
        return math.log(max(1, 2 * concepts.inputs / EXPECTED_ONES))
    if isinstance(concepts, NarrowDnf):
        return math.log(max(1, concepts.name_bits / EXPECTED_ONES))
    return 0.0


@kernel
def _anneal(
    bits: np.ndarray,
    gates: Ints,
    readers: Ints,
    starts: Ints,
    outputs: Ints,
    columns: Ints,
    ones: Ints,
    zeros: Ints,
    bit_price: float,
    coldness: Floats,
    luck: Floats,
) -> bool:
    """Metropolis steps. Leaves the last consistent name in `bits`, and says whether there was one."""
    nodes, words = len(gates), len(ones)
    values = np.zeros((nodes, words), np.int64)
    for i in range(len(bits)):
        values[1 + i] = -np.int64(bits[i])
    values[1 + len(bits) : 1 + len(bits) + len(columns)] = columns
    for node in range(1 + len(bits) + len(columns), nodes):
        _simulate(values, gates, node)
    accepted = values.copy()
    pending, changed = np.zeros(nodes // 32 + 1, np.int64), np.zeros(nodes, np.int64)
    errors = _errors(values, outputs[0], ones, zeros)
    found = errors == 0

    for step in range(len(coldness)):
        flipped = _flip(values, len(bits), changed, luck[step, 0], luck[step, 1])
        count = _propagate(values, gates, readers, starts, pending, changed, flipped)
        new_errors = _errors(values, outputs[0], ones, zeros)
        price = coldness[step] * (new_errors - errors)
        for i in range(flipped):
            price += bit_price if values[changed[i], 0] else -bit_price
        valid = (values[outputs[1] >> 1, 0] ^ outputs[1]) & 1
        if valid and (price <= 0 or luck[step, 2] < math.exp(-price)):
            if errors == 0 and new_errors > 0:
                _read_name(accepted, bits)
            _copy_rows(values, accepted, changed, count)
            errors = new_errors
            found = found or errors == 0
        else:
            _copy_rows(accepted, values, changed, count)
    if errors == 0:
        _read_name(accepted, bits)
    return found


@subroutine
def _flip(values: Ints, name_bits: int, changed: Ints, where: float, how: float) -> int:
    """Flip one bit, and half the time some of the next few, which tend to belong to the same field."""
    first = int(where * name_bits)
    pattern = 1 if how < 0.5 else 1 + 2 * int(2 ** (8 * (how - 0.5)))
    count = 0
    while pattern and first + lowest_bit(pattern) < name_bits:
        node = 1 + first + lowest_bit(pattern)
        for word in range(values.shape[1]):
            values[node, word] = ~values[node, word]
        changed[count] = node
        count += 1
        pattern &= pattern - 1
    return count


@subroutine
def _propagate(
    values: Ints, gates: Ints, readers: Ints, starts: Ints, pending: Ints, changed: Ints, count: int
) -> int:
    """Update what depends on the first `count` changed nodes, in topological order, and list it too."""
    for i in range(count):
        _wake(readers, starts, pending, changed[i])
    for block in range(len(pending)):
        while pending[block]:
            node = 32 * block + lowest_bit(pending[block])
            pending[block] &= pending[block] - 1
            if _simulate(values, gates, node):
                changed[count] = node
                count += 1
                _wake(readers, starts, pending, node)
    return count


@subroutine
def _wake(readers: Ints, starts: Ints, pending: Ints, node: int) -> None:
    for i in range(starts[node], starts[node + 1]):
        pending[readers[i] >> 5] |= 1 << (readers[i] & 31)


@subroutine
def _simulate(values: Ints, gates: Ints, node: int) -> bool:
    """Whether the gate's value changed."""
    is_xor, a, b = gates[node, 0], gates[node, 1], gates[node, 2]
    difference = 0
    for word in range(values.shape[1]):
        left, right = values[a >> 1, word] ^ -(a & 1), values[b >> 1, word] ^ -(b & 1)
        value = left ^ right if is_xor else left & right
        difference |= value ^ values[node, word]
        values[node, word] = value
    return difference != 0


@subroutine
def _errors(values: Ints, output: int, ones: Ints, zeros: Ints) -> int:
    count = 0
    for word in range(len(ones)):
        value = values[output >> 1, word] ^ -(output & 1)
        count += popcount(value & zeros[word] | ~value & ones[word])
    return count


@subroutine
def _copy_rows(source: Ints, target: Ints, rows: Ints, count: int) -> None:
    for i in range(count):
        for word in range(source.shape[1]):
            target[rows[i], word] = source[rows[i], word]


@subroutine
def _read_name(values: Ints, bits: np.ndarray) -> None:
    for i in range(len(bits)):
        bits[i] = values[1 + i, 0] & 1
