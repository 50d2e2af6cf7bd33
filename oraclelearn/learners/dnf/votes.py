"""The majority vote of sampled formulas, as a hypothesis for Eq.

Whichever counterexample comes, most of the voters were wrong about it. So it tells over one bit, which
is the most that Mem can, and its `worth` is the bits that it is expected to tell.
"""

from collections.abc import Sequence

import numpy as np

from oraclelearn.learners.dnf.consensus import Consensus
from oraclelearn.learners.dnf.population import Population
from oraclelearn.learners.dnf.state import Array
from oraclelearn.logic.cubes import cover_circuit
from oraclelearn.version_spaces.candidates import majority
from oraclesolvers.bits import from_matrix, to_matrix
from oraclesolvers.circuit import Circuit
from oraclesolvers.graph import build
from oraclesolvers.words import look_up

COMMITTEE = 31
COMMITTEE_LOSS = 0.2  # bits, for erring more often than the whole population would
TEMPER = 0.2  # of a direction's bits, as the logarithm of its weight: they overstate the odds
DISSENT = 0.03  # the share that is added to either side of a vote
LOYALTY = 2.0
UNFORESEEN = 1e-3  # the chance of an answer that no voter gives


def entropy(share: float) -> float:
    return float(sum(p * _surprise(p) for p in (share, 1 - share)))


def _surprise(chance: Array | float) -> Array:
    return -np.log2(np.maximum(chance, UNFORESEEN))


def _log_odds(share: Array, dissent: float) -> Array:
    return np.log((share + dissent) / (1 - share + dissent))


class CommitteeVote:
    """Of some members, on any number of inputs."""

    def __init__(self, consensus: Consensus) -> None:
        self._population = consensus.population
        shares = consensus.doubtful_votes().mean(axis=1)
        against = np.minimum(shares, 1 - shares)
        self.worth = float(against @ _surprise(against) / against.sum()) if against.any() else 0.0
        self.worth -= COMMITTEE_LOSS

    def circuit(self) -> Circuit:
        population = self._population
        covers = map(population.cover, population.rng.permutation(population.size)[:COMMITTEE])
        vote = majority([cover_circuit(cover, population.inputs) for cover in covers])
        return ~vote if population.negated else vote


class TableVote:
    """Of all members of both directions, at every point. `refuted` has a row for each earlier table.

    A point that the teacher has passed over is likely to have been right, so the vote leans to the earlier
    tables, the more the fewer errors they had. Otherwise each new table would make new errors, and a
    function with no pattern would take a query for nearly every point.
    """

    def __init__(self, populations: Sequence[Population], refuted: Array) -> None:
        first = populations[0]
        self._inputs, self._rng = first.inputs, first.rng
        points = to_matrix(range(1 << first.inputs), first.inputs)
        values = np.vstack([one.holds(points) != one.negated for one in populations])
        bits = np.array([one.members.bits.mean() for one in populations])
        weights = np.exp2(TEMPER * (bits.min() - bits)).repeat(first.size)
        weights /= weights.sum()
        shares = np.clip(weights @ values, 0, 1)
        self._open = np.ones(len(points), bool)
        self._open[[x for x, _ in first.evidence.examples()]] = False
        leaning = 2.0 * refuted - 1
        errors = (len(points) - leaning @ (2 * shares - 1)) / 2
        loyalty = LOYALTY * self._open * (1 / errors @ leaning)
        self.table = _log_odds(shares, DISSENT) + loyalty > 0
        self._shares = (1 + np.tanh((_log_odds(shares, UNFORESEEN) + loyalty) / 2)) / 2
        against = np.where(self.table, 1 - self._shares, self._shares)
        self.expected_errors = float(against[self._open].sum())
        wrong = values != self.table
        counts = wrong.sum(axis=1)
        self.worth = float(weights @ np.where(counts, wrong @ _surprise(against) / np.maximum(counts, 1), 1))

    def circuit(self) -> Circuit:
        return build(self._inputs, lambda graph, x: look_up(graph, from_matrix(self.table[None])[0], x))

    def most_even(self) -> tuple[int, float]:
        """A point that divides the voters well, and the share on its smaller side."""
        x = int(
            (abs(self._shares - 0.5) + DISSENT * self._rng.random(len(self._open)) + ~self._open).argmin()
        )
        return x, min(self._shares[x], 1 - self._shares[x]) * self._open[x]
