"""Local search for any class: flip bits of the name, and simulate the gates of the class that change.

All walks flip bits at the same place in each step. So they wake the same gates, and each gate is one
vector operation. A lane of that vector is a word of examples of one walk.
"""

import math
from collections.abc import Sequence

import numpy as np

from oraclelearn.classes.base import ConceptClass
from oraclelearn.classes.dnf import Dnf
from oraclelearn.classes.narrow_dnf import NarrowDnf
from oraclelearn.kernels import kernel, lowest_bit, popcount, subroutine
from oraclelearn.version_spaces.sample.walker import Floats, Ints, Packed, Walker
from oraclesolvers.bits import from_matrix, to_matrix
from oraclesolvers.graph import Graph, build
from oraclesolvers.limits import check_time

SWEEPS, MOST_STEPS = 6, 2000
FIRST_STEPS, STEPS_AT_ONCE = 4, 256  # the first call is short, as it may run before the kernel is compiled
MOST_WORDS = 1 << 23  # simulated at once
REACH = 4  # the bits that one step may flip lie this close together, as those of one field tend to
EXPECTED_ONES = 3  # literals in a term, or terms in a narrow DNF


class BitWalker(Walker):
    hottest, coldest = 1.0, 6.0

    def __init__(self, concepts: ConceptClass) -> None:
        self._bits = concepts.name_bits
        self.steps = min(SWEEPS * self._bits, MOST_STEPS)
        self._bit_price = _bit_price(concepts)
        self.coldest += self._bit_price

        def value_and_validity(graph: Graph, bits: list[int]) -> list[int]:
            return graph.apply(concepts.evaluator, bits) + graph.apply(concepts.validator, bits[: self._bits])

        circuit = build(self._bits + concepts.inputs, value_and_validity)
        self._outputs = np.array(circuit.outputs, np.int64)
        self._gates = np.array([(0, 0, 0)] * (1 + circuit.inputs) + list(circuit.gates), np.int64)
        # The gates that read node v are readers[starts[v] : starts[v + 1]].
        operands = self._gates[:, 1:].ravel() >> 1
        order = np.argsort(operands, kind="stable")
        self._readers, self._starts = (
            order // 2,
            np.searchsorted(operands[order], range(len(self._gates) + 1)),
        )

    def walk(
        self, names: Sequence[int], packed: Packed, effort: int, rng: np.random.Generator
    ) -> list[int | None]:
        batch = max(1, MOST_WORDS // (len(self._gates) * packed.ones.shape[1]))
        parts = [slice(start, start + batch) for start in range(0, len(names), batch)]
        return [
            name
            for part in parts
            for name in self._walk_together(
                names[part], Packed(*(rows[part] for rows in packed)), effort, rng
            )
        ]

    def _walk_together(
        self, names: Sequence[int], packed: Packed, effort: int, rng: np.random.Generator
    ) -> list[int | None]:
        walks, inputs, words = packed.columns.shape
        kept = to_matrix(names, self._bits)
        leaves = np.zeros((1 + self._bits + inputs, words, walks), np.int64)
        leaves[1 : 1 + self._bits] -= kept.T[:, None]
        leaves[1 + self._bits :] = packed.columns.transpose(1, 2, 0)
        values = np.zeros((len(self._gates), words * walks), np.int64)
        values[: len(leaves)] = leaves.reshape(len(leaves), -1)
        _simulate_from(values, self._gates, len(leaves))
        wanted = np.stack([packed.zeros.T.ravel(), packed.ones.T.ravel()])
        network = self._gates, self._readers, self._starts, self._outputs
        state = values, values.copy(), kept, np.zeros(walks, np.bool_)

        coldness = self.schedule(effort, walks, rng).T
        for part in np.split(coldness, [FIRST_STEPS, *range(STEPS_AT_ONCE, len(coldness), STEPS_AT_ONCE)]):
            check_time()
            slack = rng.standard_exponential(part.shape)
            _anneal(
                *state, *network, wanted, self._bit_price, part.copy(), slack, *self._moves(part.shape, rng)
            )
        return [name if found else None for name, found in zip(from_matrix(kept), state[-1], strict=True)]

    def _moves(self, shape: tuple[int, ...], rng: np.random.Generator) -> tuple[Ints, Ints]:
        """For each step a bit to flip, and for each walk a pattern of flips from there on."""
        reach = np.where(rng.random(shape[0]) < 0.5, 1, REACH)[:, None]
        patterns = (rng.integers(1 << REACH, size=shape) | 1) & (1 << reach) - 1
        return rng.integers(max(self._bits, 1), size=shape[0]), patterns


def _bit_price(concepts: ConceptClass) -> float:
    """Minus the log odds of a 1 in a name. Most names of a DNF are far denser than any real target."""
    if isinstance(concepts, Dnf):
        return math.log(max(1, 2 * concepts.inputs / EXPECTED_ONES))
    if isinstance(concepts, NarrowDnf):
        return math.log(max(1, concepts.name_bits / EXPECTED_ONES))
    return 0.0


@kernel
def _simulate_from(values: Ints, gates: Ints, first: int) -> None:
    for node in range(first, len(gates)):
        _simulate(values, gates, node)


@kernel
def _anneal(
    values: Ints,
    accepted: Ints,
    kept: np.ndarray,
    found: np.ndarray,
    gates: Ints,
    readers: Ints,
    starts: Ints,
    outputs: Ints,
    wanted: Ints,
    bit_price: float,
    coldness: Floats,
    slack: Floats,
    places: Ints,
    patterns: Ints,
) -> None:
    """Metropolis steps. `kept` gets each walk's last consistent name, and `found` whether it had one."""
    walks, name_bits = kept.shape
    pending, changed = np.zeros(len(gates) // 32 + 1, np.int64), np.zeros(len(gates), np.int64)
    errors, new_errors = np.zeros(walks, np.int64), np.zeros(walks, np.int64)
    gained, refused = np.zeros(walks, np.int64), np.zeros(values.shape[1], np.int64)
    _count_errors(values, outputs[0], wanted, errors)

    for step in range(len(places)):
        count = _flip(values, places[step], name_bits, patterns[step], changed, gained)
        count = _propagate(values, gates, readers, starts, pending, changed, count)
        _count_errors(values, outputs[0], wanted, new_errors)
        for walk in range(walks):
            price = coldness[step, walk] * (new_errors[walk] - errors[walk]) + bit_price * gained[walk]
            accept = price <= slack[step, walk] and (values[outputs[1] >> 1, walk] ^ outputs[1]) & 1 == 1
            if accept:
                if errors[walk] == 0 and new_errors[walk] > 0:
                    _keep(accepted, walk, kept, found)
                errors[walk] = new_errors[walk]
            for lane in range(walk, len(refused), walks):
                refused[lane] = 0 if accept else -1
        _settle(values, accepted, changed, count, refused)
    for walk in range(walks):
        if errors[walk] == 0:
            _keep(accepted, walk, kept, found)


@subroutine
def _flip(values: Ints, place: int, name_bits: int, patterns: Ints, changed: Ints, gained: Ints) -> int:
    """Lists the changed nodes and returns their number. `gained` is each walk's change in set bits."""
    walks, count = len(patterns), 0
    gained[:] = 0
    for offset in range(min(REACH, name_bits - place)):
        node, flips = 1 + place + offset, 0
        for walk in range(walks):
            flip = patterns[walk] >> offset & 1
            flips |= flip
            gained[walk] += flip * (1 + 2 * values[node, walk])
        if flips:
            for start in range(0, values.shape[1], walks):
                for walk in range(walks):
                    values[node, start + walk] ^= -(patterns[walk] >> offset & 1)
            changed[count] = node
            count += 1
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
    left, right, result, difference = values[a >> 1], values[b >> 1], values[node], 0
    for lane in range(len(result)):
        one, other = left[lane] ^ -(a & 1), right[lane] ^ -(b & 1)
        value = one ^ other if is_xor else one & other
        difference |= value ^ result[lane]
        result[lane] = value
    return difference != 0


@subroutine
def _count_errors(values: Ints, output: int, wanted: Ints, errors: Ints) -> None:
    errors[:] = 0
    for start in range(0, values.shape[1], len(errors)):
        for walk in range(len(errors)):
            value = values[output >> 1, start + walk] ^ -(output & 1)
            errors[walk] += popcount(value & wanted[0, start + walk] | ~value & wanted[1, start + walk])


@subroutine
def _settle(values: Ints, accepted: Ints, changed: Ints, count: int, refused: Ints) -> None:
    """Undo the step in the lanes that refused it, and record it in the others."""
    for i in range(count):
        new, old = values[changed[i]], accepted[changed[i]]
        for lane in range(len(refused)):
            new[lane] = old[lane] = old[lane] & refused[lane] | new[lane] & ~refused[lane]


@subroutine
def _keep(values: Ints, walk: int, kept: np.ndarray, found: np.ndarray) -> None:
    found[walk] = True
    for i in range(kept.shape[1]):
        kept[walk, i] = values[1 + i, walk] & 1
