"""The question "is the general dimension greater than d?" as a SAT instance and as a QBF."""

from oraclelearn.analysis.dimension.game import Game
from oraclelearn.analysis.dimension.general import SchemeSearch
from oraclesolvers.bits import unpack
from oraclesolvers.cnf import Cnf
from oraclesolvers.graph import Graph
from oraclesolvers.quantified import Qbf
from oraclesolvers.words import less, look_up, select


def dimension_cnf(game: Game, d: int) -> Cnf:
    """Satisfiable iff the dimension exceeds d. It forbids the sufficient sets that a full search met."""
    search = SchemeSearch(game)
    search.run()
    return search.formula(d)


def dimension_qbf(game: Game, d: int) -> Qbf:
    """True iff the dimension exceeds d: ∃ a scheme, ∀ d of its answers, ∃ two concepts that they keep."""
    graph = Graph()
    scheme = graph.inputs(len(game.answers))
    picks = [graph.inputs((len(scheme) - 1).bit_length()) for _ in range(d)]
    width = (len(game.tables) - 1).bit_length()
    first, second = graph.inputs(width), graph.inputs(width)
    separates = [
        graph.and_(given, graph.and_(look_up(graph, kept, first), look_up(graph, kept, second)) ^ 1)
        for given, kept in zip(scheme, game.answers, strict=True)
    ]
    rules = [
        *(graph.any(scheme[answer] for answer in game.answers_to(query)) for query in range(len(game.moves))),
        less(graph, first, second),
        less(graph, unpack(len(game.tables) - 1, width), second) ^ 1,
        *(select(graph, pick, separates) ^ 1 for pick in picks),
    ]
    return Qbf.of(graph, [scheme, [bit for pick in picks for bit in pick], first + second], graph.all(rules))
