"""Improving the order of a learner's diagrams."""

from collections import defaultdict
from collections.abc import Sequence
from copy import deepcopy
from functools import cache

from oraclelearn.logic.diagrams import Diagrams

RESIFT = 1.15  # the growth after which all inputs are sifted again
NEW_GROWTH = 2.0  # a new input may have to pass worse places on the way to its own
SMALL = 500  # nodes, up to which influences cost little
MAX_LEVELS = 300  # for influences, which recurse through a cache
CHAIN = 2.6  # nodes for each input, below which sifting has little to gain


class Ordered(Diagrams):
    """Sifting alone turns parts of a carry chain upside down to save a node, and then finds no way back.

    So the most influential inputs go first whenever that costs only a few more nodes.
    """

    def __init__(self) -> None:
        super().__init__()
        self.outputs: list[int] = []  # those that are finished
        self._sifted = 0

    def copy(self) -> "Ordered":
        return deepcopy(self)

    def improve(self, root: int, new: Sequence[int]) -> None:
        self.keep([*self.outputs, root])
        if len(new) > 1:
            self.sift(new, NEW_GROWTH)
        for i in new:
            self.sift([i], NEW_GROWTH)
        has_grown = len(self) > RESIFT * self._sifted
        if has_grown or len(self.below([root])) < SMALL:
            by_influence = self._by_influence(root)
            if self._try(by_influence) and len(self) < CHAIN * len(self.order):
                self._sifted = max(self._sifted, len(self))
            elif has_grown:
                self._sift_all()
                best, size = list(self.order), len(self)
                self.reorder(by_influence, 3 * size)
                if len(self) <= 2 * size and self.order != best:
                    self._sift_all()
                if len(self) > 1.05 * size:
                    self.reorder(best)
                self._try(by_influence)
                self._sifted = len(self)

    def _try(self, first: Sequence[int]) -> bool:
        before, size = list(self.order), len(self)
        self.reorder(first, 2 * size)
        if not (suits := len(self) <= 1.1 * size + 2):
            self.reorder(before)
        return suits

    def _sift_all(self) -> None:
        """Each input alone, and then with the next, as some only ever gain by moving together."""
        for width in (1, 2):
            for i in list(self.order):
                place = self.order.index(i)
                self.sift(self.order[place : place + width])

    def _by_influence(self, root: int) -> list[int]:
        """The inputs that are read, by the chance that a flip changes the value at a random point."""
        if len(self.order) > MAX_LEVELS:
            return []
        level = self.levels()

        @cache
        def differ(a: int, b: int) -> float:
            if a ^ b <= 1:
                return float(a != b)
            _, a0, a1, b0, b1 = self.branches(a, b, level)
            return (differ(a0, b0) + differ(a1, b1)) / 2

        reach, influence = defaultdict(float, {root >> 1: 1.0}), defaultdict[int, float](float)
        for number in reversed(self.below([root])):
            i, low, high = self.nodes[number]
            influence[i] += reach[number] * differ(low, high)
            reach[low >> 1] += reach[number] / 2
            reach[high >> 1] += reach[number] / 2
        return sorted(influence, key=influence.__getitem__, reverse=True)
