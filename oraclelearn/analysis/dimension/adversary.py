"""The teacher that plays the game perfectly."""

import numpy as np

from oraclelearn.analysis.dimension.complexity import GameSearch
from oraclelearn.analysis.dimension.game import Game
from oraclelearn.teachers.adversary import Adversary


class OptimalAdversary(Adversary):
    """Makes every learner of the game's protocol ask at least the learning complexity."""

    def __init__(self, game: Game, rng: np.random.Generator | None = None) -> None:
        super().__init__(game.concepts, rng)
        self._search = GameSearch(game)

    def worth(self, kept: int) -> tuple[float, ...]:
        return self._search.value(kept), kept.bit_count()
