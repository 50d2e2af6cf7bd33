"""The points on which concepts are compared: all of them, or a list."""

from collections.abc import Sequence

import numpy as np

from oraclelearn.classes.base import ConceptClass
from oraclelearn.classes.enumeration import Words, tabulate, to_words
from oraclelearn.cubes import Cube
from oraclesolvers.bits import from_matrix, ones, to_matrix, transpose, truth_columns
from oraclesolvers.circuit import Circuit

GATES_WORTH_SHARING = 3000  # a larger class circuit is slower than simulating each concept alone


def vary(points: Sequence[int], inputs: int, rng: np.random.Generator) -> list[int]:
    """For each point one nearby: a few inputs are flipped, or taken from another of the points."""
    rows = to_matrix(points, inputs)
    rates = rng.choice([1 / max(inputs, 1), 1 / 8, 1 / 2], (len(rows), 1))
    donors = np.where(rates < 1 / 2, rows ^ 1, rng.permutation(rows))
    return from_matrix(np.where(rng.random(rows.shape) < rates, donors, rows))


class Points:
    def __init__(self, inputs: int, listed: Sequence[int] | None = None) -> None:
        self.complete = listed is None
        self._points = range(1 << inputs) if listed is None else listed
        self._columns = truth_columns(inputs) if listed is None else transpose(listed, inputs)
        self._everywhere = (1 << len(self)) - 1
        self.in_range = to_words([self._everywhere], len(self))[0]

    def __len__(self) -> int:
        return len(self._points)

    def __getitem__(self, index: int) -> int:
        return self._points[index]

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
        if len(concepts.evaluator.gates) > GATES_WORTH_SHARING:
            columns = [concepts.concept(name).simulate(self._columns, self._everywhere)[0] for name in names]
            return to_words(columns, len(self))
        return tabulate(concepts, to_matrix(names, concepts.name_bits), self._columns, len(self))
