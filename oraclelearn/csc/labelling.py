"""Labelling in bulk: deal the points out by rule, encrypt each pile in one call, and collect the results."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oraclelearn.csc.prf import Bits, Points
from oraclelearn.csc.rules import Rule
from oraclelearn.kernels import kernel

CHUNK = 1 << 14  # points at a time, so that the piles stay in the processor's cache
PILE_BITS = 15  # a pile has room for a chunk and the cipher's spare block
MAX_TABLE_BITS = 20
MIXED = 255  # in the table: more than one rule has points with these high bits


class Labeller:
    """It keeps its buffers between calls, so give each thread its own."""

    def __init__(self, edges: Points, kinds: NDArray[np.uint8], rules: Sequence[Rule]) -> None:
        inputs = int(edges[-1]).bit_length() - 1
        self._shift = inputs - min(inputs, MAX_TABLE_BITS, len(kinds).bit_length() + 4)
        self._edges, self._kinds = edges, kinds
        self._table = np.repeat(kinds, np.diff(edges >> self._shift))
        self._table[edges[edges & (1 << self._shift) - 1 != 0] >> self._shift] = MIXED
        self._ciphers = {kind: rule.prf.keyed(rule.seed) for kind, rule in enumerate(rules) if rule.prf}
        self._windows = np.array([rule.window for rule in rules])
        self._bottoms = np.arange(len(rules), dtype=np.uint32) << PILE_BITS
        self._blocks, self._words = np.zeros((2, len(rules) << PILE_BITS, 2), np.int64)
        self._places = np.empty(CHUNK, np.uint32)

    def __call__(self, points: Points) -> Bits:
        """The points must lie in the domain: the kernels do not check their indices."""
        labels = np.empty(len(points), bool)
        for at in range(0, len(points), CHUNK):
            chunk, tops = points[at : at + CHUNK], self._bottoms.copy()
            _deal(chunk, self._table, self._shift, self._edges, self._kinds, tops, self._blocks, self._places)
            for kind, encrypt in self._ciphers.items():
                bottom, top = kind << PILE_BITS, tops[kind]
                if top > bottom:
                    encrypt(self._blocks[bottom:top], self._words[bottom:])
            _collect(self._places, self._words, self._windows, labels[at : at + CHUNK])
        return labels


@kernel
def _deal(
    points: Any, table: Any, shift: int, edges: Any, kinds: Any, tops: Any, blocks: Any, places: Any
) -> None:
    for i in range(len(points)):
        x = points[i]
        kind = table[x >> shift]
        if kind == MIXED:
            kind = kinds[np.searchsorted(edges, x, "right") - 1]
        place = tops[kind]
        tops[kind] = place + 1
        blocks[place, 0] = x
        places[i] = place


@kernel
def _collect(places: Any, words: Any, windows: Any, labels: Any) -> None:
    for i in range(len(labels)):
        kind = places[i] >> PILE_BITS
        word = words[places[i], 0] & windows[kind, 0]
        labels[i] = (windows[kind, 1] <= word) & (word < windows[kind, 2])
