"""The general dimension and the learning complexity of Section 2.1, exactly, with witnesses."""

from oraclelearn.analysis.dimension.adversary import OptimalAdversary
from oraclelearn.analysis.dimension.bounds import Bounds
from oraclelearn.analysis.dimension.encodings import dimension_cnf, dimension_qbf
from oraclelearn.analysis.dimension.game import Game, make_game
from oraclelearn.analysis.dimension.results import Dimensions, dimension

__all__ = [
    "Bounds",
    "Dimensions",
    "Game",
    "OptimalAdversary",
    "dimension",
    "dimension_cnf",
    "dimension_qbf",
    "make_game",
]
