"""What a local search over names is.

A walk is a Markov chain that may get examples wrong at a price, the coldness, which rises as it goes.
The last consistent name on its way is a rough sample of the version space.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oraclelearn.classes.enumeration import to_words
from oraclelearn.version_spaces.constraints import Example
from oraclesolvers.bits import pack, transpose
from oraclesolvers.limits import check_time

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

MAX_STEPS = 1 << 18  # of one walk, which cannot be interrupted


class Packed(NamedTuple):
    """Examples, 64 to a word."""

    columns: Ints  # a row for each input
    ones: Ints  # the positive examples
    zeros: Ints

    @classmethod
    def of(cls, examples: Sequence[Example], inputs: int) -> "Packed":
        columns = transpose([x for x, _ in examples], inputs)
        sides = [pack(value == side for _, value in examples) for side in (True, False)]
        rows = to_words(columns + sides, len(examples)).view(np.int64)
        return cls(rows[:-2], rows[-2], rows[-1])


class Walker(ABC):
    inputs: int
    steps: int  # in a walk of effort 1
    hottest, coldest = 0.3, 4.0  # each walk starts somewhere in between
    conflicts = 250  # that SAT gets for each unit of effort

    def walk(
        self, names: Sequence[int], examples: Sequence[Example], effort: int, rng: np.random.Generator
    ) -> list[int | None]:
        """From each valid name to one that fits the examples, or to None."""
        packed = Packed.of(examples, self.inputs)
        progress = np.linspace(0, 1, min(self.steps * effort, MAX_STEPS))
        schedules = [self._schedule(progress, rung / 4) for rung in range(4)]
        found = []
        for name in names:
            check_time()
            found.append(self._walk(name, packed, schedules[rng.integers(4)], rng))
        return found

    def _schedule(self, progress: Floats, height: float) -> Floats:
        start = self.hottest * (self.coldest / self.hottest) ** (0.7 * height)
        return start * (self.coldest / start) ** progress

    @abstractmethod
    def _walk(self, name: int, packed: Packed, coldness: Floats, rng: np.random.Generator) -> int | None:
        """One walk, with a step for each entry of `coldness`."""
