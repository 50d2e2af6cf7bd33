"""Every function that will do for a target, up to swaps and negations of inputs and of the output."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oraclelearn.analysis.minimize.specification import needed_inputs
from oraclesolvers.bits import ones, truth_columns
from oraclesolvers.circuit import Circuit
from oraclesolvers.graph import build

MAX_INPUTS = 6  # a truth table is one machine word
MAX_IMAGES = 1 << 21

Words = NDArray[np.uint64]


def is_small(care: int, inputs: int) -> bool:
    """Whether the orbit can be listed. Each don't care doubles it."""
    return (
        inputs <= MAX_INPUTS
        and math.factorial(inputs) << inputs + (1 << inputs) - care.bit_count() <= MAX_IMAGES
    )


class Orbit:
    def __init__(self, table: int, care: int, inputs: int) -> None:
        self.inputs, self.full = inputs, (1 << (1 << inputs)) - 1
        self.reads_all = len(needed_inputs(table, care, inputs)) == inputs
        completions = np.array([table], np.uint64)
        for x in ones(self.full ^ care):
            completions = np.concatenate([completions, completions | np.uint64(1 << x)])
        self._images = _images(completions, inputs)
        # Those that are 0 at the point 0, sorted, as the kernel's signed words.
        self.members = np.unique((self._images ^ (self._images & 1) * np.uint64(self.full)).view(np.int64))

    def to_target(self, member: Circuit) -> Circuit:
        """A circuit for the target, from one for a member."""
        (table,), columns = member.truth_tables(), truth_columns(self.inputs)
        move, completion = np.argwhere((self._images == table) | (self._images == table ^ self.full))[0]
        negated = int(self._images[move, completion]) != table
        wiring = {}  # for each of the member's inputs, one of the target's and a sign
        for i, image in enumerate(_images(np.array(columns, np.uint64), self.inputs)[move].tolist()):
            wiring[image ^ self.full * (image & 1)] = i, image & 1
        return build(
            self.inputs,
            lambda graph, x: (
                graph.apply(member, [x[i] ^ sign for i, sign in map(wiring.__getitem__, columns)])[0]
                ^ negated
            ),
        )


def _images(tables: Words, inputs: int) -> Words:
    """A row for each order and negation of the inputs, and a column for each table."""
    images, columns = tables[None, :], truth_columns(inputs)
    for i, column in enumerate(columns):
        swaps = [_exchange(images, columns[j] & ~column, (1 << i) - (1 << j)) for j in range(i)]
        images = np.concatenate([images, *swaps])
    for i, column in enumerate(columns):
        images = np.concatenate([images, _exchange(images, column >> (1 << i), 1 << i)])
    return images


def _exchange(words: Words, low: int, distance: int) -> Words:
    """Swap each bit in `low` with the one so far above it."""
    differing: Any = (words ^ words >> distance) & low
    return words ^ differing ^ differing << distance
