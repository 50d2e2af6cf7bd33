"""The points on which concepts are compared: all of them, or a list."""

from collections.abc import Sequence

import numpy as np

from oraclelearn.classes.base import ConceptClass
from oraclelearn.classes.enumeration import Bits, Words, tabulate, to_words
from oraclelearn.cubes import Cube
from oraclesolvers.bits import from_matrix, ones, to_matrix, truth_columns
from oraclesolvers.circuit import Circuit

GATES_WORTH_SHARING = 2000  # a larger class circuit is slower than simulating each concept alone


class Points:
    """`rows` has the bits of each listed point. Without it, point i is the number i."""

    def __init__(self, inputs: int, rows: Bits | None = None) -> None:
        self.complete, self._rows = rows is None, rows
        self._count = 1 << inputs if rows is None else len(rows)
        self._columns = truth_columns(inputs) if rows is None else from_matrix(rows.T)
        self._everywhere = (1 << self._count) - 1
        self.in_range = to_words([self._everywhere], self._count)[0]

    @classmethod
    def of(cls, inputs: int, points: Sequence[int]) -> "Points":
        return cls(inputs, to_matrix(points, inputs))

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: int) -> int:
        return int(index) if self._rows is None else from_matrix(self._rows[index, None])[0]

    def inside(self, cube: Cube) -> int:
        column = self._everywhere
        for i in ones(cube.mask):
            column &= self._columns[i] if cube.value >> i & 1 else ~self._columns[i]
        return column

    def values(self, circuit: Circuit) -> Words:
        """A row for each output."""
        return to_words(circuit.simulate(self._columns, self._everywhere), len(self))

    def tables(self, concepts: ConceptClass, names: Sequence[int]) -> Words:
        """A row for each name."""
        if len(concepts.evaluator.gates) <= GATES_WORTH_SHARING:
            return tabulate(concepts, to_matrix(names, concepts.name_bits), self._columns, len(self))
        columns = {u: concepts.concept(u).simulate(self._columns, self._everywhere)[0] for u in set(names)}
        return to_words([columns[name] for name in names], len(self))


def random_rows(count: int, inputs: int, rng: np.random.Generator) -> Bits:
    """Half are uniform. The rest have every density of ones, which shows up wide terms."""
    density = np.where(np.arange(count) % 2, rng.random(count), 0.5)
    return (rng.random((count, inputs), np.float32) < density[:, None]).view(np.uint8)


def vary(rows: Bits, rng: np.random.Generator) -> Bits:
    """For each point one nearby: a few inputs are flipped, or half are taken from another of the points."""
    rates = rng.choice([1 / max(rows.shape[1], 1), 1 / 8, 1 / 2], (len(rows), 1))
    donors = np.where(rates < 1 / 2, rows ^ 1, rng.permutation(rows))
    return np.where(rng.random(rows.shape, np.float32) < rates, donors, rows)
