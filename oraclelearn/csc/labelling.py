"""Labelling in bulk: deal the points out by rule, encrypt each pile in one call, and collect the results.

A table on the highest bits of x gives its rule, so a point in a constant range costs one look-up.
The kernels index with unsigned numbers, which spares numba a test for negative ones.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oraclelearn.csc.prf import Bits, Points
from oraclelearn.csc.rules import Rule
from oraclelearn.kernels import kernel

CHUNK = 1 << 16  # points at a time, so that the piles stay in the processor's cache
PILE = CHUNK + 72  # room for the cipher's spare block; and piles a power of two apart would share cache sets
MAX_TABLE_BITS = 20
MIXED = 255  # in the table: points with these highest bits have more than one rule


class Labeller:
    """Rules 0 and 1 must be those constants. It keeps buffers between calls, so threads cannot share it."""

    def __init__(self, edges: Points, kinds: NDArray[np.uint8], rules: Sequence[Rule]) -> None:
        inputs = int(edges[-1]).bit_length() - 1
        shift = inputs - min(inputs, MAX_TABLE_BITS, len(kinds).bit_length() + 4)
        last_piece = np.repeat(np.arange(len(kinds), dtype=np.uint32), np.diff(edges >> shift))
        table = kinds[last_piece]
        table[edges[edges & (1 << shift) - 1 != 0] >> shift] = MIXED
        self._index = (np.uint64(shift), table, last_piece, edges.view(np.uint64), kinds)

        self._ciphers = {kind: rule.prf.keyed(rule.seed) for kind, rule in enumerate(rules) if rule.prf}
        self._windows = np.array([rule.window for rule in rules])
        self._bottoms = np.arange(len(rules), dtype=np.uint32) * PILE
        self._blocks = np.zeros((len(rules) * PILE, 2), np.int64)
        self._words = np.empty_like(self._blocks)
        self._origins = np.empty(len(rules) * PILE, np.uint16)  # where in the chunk each block came from
        self._pending = np.empty(CHUNK, np.uint16)

    def __call__(self, points: Points) -> Bits:
        """The points must lie in the domain: the kernels do not check their indices."""
        labels = np.empty(len(points), np.uint8)
        for at in range(0, len(points), CHUNK):
            chunk, result, tops = points[at : at + CHUNK], labels[at : at + CHUNK], self._bottoms.copy()
            _deal(
                chunk.view(np.uint64), self._index, result, self._pending, tops, self._blocks, self._origins
            )
            heights = tops.tolist()
            for kind, encrypt in self._ciphers.items():
                if heights[kind] > kind * PILE:
                    encrypt(self._blocks[kind * PILE : heights[kind]], self._words[kind * PILE :])
            _collect(self._words, self._origins, self._bottoms, tops, self._windows, result)
        return labels.view(bool)


@kernel
def _deal(points: Any, index: Any, result: Any, pending: Any, tops: Any, blocks: Any, origins: Any) -> None:
    """Write each point's rule to the result, which settles the constants, and pile up the other points."""
    shift, table, last_piece, edges, kinds = index
    count = np.uint64(0)
    for i in range(len(points)):  # no branch here: it would be mispredicted half the time
        kind = table[points[i] >> shift]
        result[i], pending[count] = kind, i
        count += np.uint64(kind > 1)
    for i in pending[:count]:
        x, kind = points[i], result[i]
        if kind == MIXED:
            piece = np.int64(last_piece[x >> shift])
            while x < edges[piece]:
                piece -= 1
            kind = result[i] = kinds[piece]
        place = tops[kind]
        tops[kind], blocks[place, 0], origins[place] = place + 1, x, i


@kernel
def _collect(words: Any, origins: Any, bottoms: Any, tops: Any, windows: Any, result: Any) -> None:
    for kind in range(2, len(tops)):
        mask, low, high = windows[kind]
        pile, targets = words[bottoms[kind] : tops[kind]], origins[bottoms[kind] : tops[kind]]
        for j in range(len(targets)):
            word = pile[j, 0] & mask
            result[targets[j]] = (low <= word) & (word < high)
