"""Swaps and negations of inputs that leave a game as it is. Positions that they relate have one value."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from oraclelearn.analysis.dimension.game import Game
from oraclesolvers.bits import from_matrix, to_matrix
from oraclesolvers.limits import check_time

MAX_ENTRIES = 1 << 18  # of all permutations together; past that, only some symmetries are used


class Symmetry:
    """A version space is fixed by the examples that some concept in it allows, so permute those."""

    def __init__(self, game: Game) -> None:
        size = len(game.examples)
        generators = list(_generators(game))
        found = [np.arange(size)]
        seen = {found[0].tobytes()}
        for known in found:
            for image in (known[generator] for generator in generators):
                if image.tobytes() not in seen and len(found) * size < MAX_ENTRIES:
                    seen.add(image.tobytes())
                    found.append(image)
        self._permutations = np.array(found)
        # Any fixed order of the images will do, and one product with random weights is the quickest.
        weights = np.random.default_rng(0).integers(1 << 24, size=size).astype(float)
        self._weights = weights[self._permutations.argsort()]

    def representative(self, allowed: NDArray[np.bool_]) -> bytes:
        least = (self._weights @ allowed).argmin()
        return np.packbits(allowed[self._permutations[least]]).tobytes()


def _generators(game: Game) -> Iterator[NDArray[np.intp]]:
    """As permutations of the examples, in whose numbers bit i + 1 is input i."""
    examples, bits = np.arange(len(game.examples)), range(1, game.concepts.inputs + 1)
    negations = [examples ^ 1 << i for i in bits]
    swaps = [
        examples ^ ((examples >> i ^ examples >> j) & 1) * (1 << i | 1 << j) for i, j in combinations(bits, 2)
    ]
    tables, claims = to_matrix(game.tables, game.points), to_matrix(game.claims, len(examples))
    for permutation in negations + swaps:
        check_time()
        keeps_class = set(from_matrix(tables[:, permutation[::2] >> 1])) == set(game.tables)
        if keeps_class and set(from_matrix(claims[:, permutation])) == set(game.claims):
            yield permutation
