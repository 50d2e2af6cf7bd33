"""The VC dimension and the teaching dimension, which depend on the class alone."""

from collections.abc import Sequence
from contextlib import suppress

from oraclelearn.analysis.dimension.bounds import Bounds
from oraclelearn.analysis.dimension.game import Game
from oraclelearn.analysis.dimension.isolating import HardestSoFar
from oraclelearn.errors import Undecided
from oraclesolvers.limits import check_time


def vc_dimension(game: Game) -> Bounds:
    """The most points on which the class takes every pattern of values."""
    best, most = 0, len(game.tables).bit_length() - 1

    def extend(cells: list[int], size: int, candidates: Sequence[int]) -> None:
        """`cells` holds the concepts with each pattern on the `size` points chosen so far."""
        nonlocal best
        best = max(best, size)
        check_time()
        need = 1 << best - size  # concepts in each half of a cell, on the way to a new record
        splitting = [
            ones
            for ones in candidates
            if all(need <= (cell & ones).bit_count() <= cell.bit_count() - need for cell in cells)
        ]
        for i, ones in enumerate(splitting):
            if best < min(most, size + len(splitting) - i):
                extend(
                    [cell & side for cell in cells for side in (ones, ~ones)], size + 1, splitting[i + 1 :]
                )

    with suppress(Undecided):
        extend([game.everything], 0, game.examples[1::2])
        most = best
    return Bounds(best, most)


def teaching_dimension(game: Game) -> Bounds:
    """The most examples that a helpful teacher needs to single out a concept."""
    hardest, most = HardestSoFar(game.everything), min(len(game.tables) - 1, game.points)
    with suppress(Undecided):
        for table in game.tables:
            if hardest.need < most:
                examples = (2 * x + (table >> x & 1) for x in range(game.points))
                hardest.isolate({example: game.examples[example] for example in examples})
        most = int(hardest.need)
    return Bounds(hardest.need, most)
