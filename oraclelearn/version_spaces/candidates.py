"""The hypotheses that are worth trying in a query about a set of concepts."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from oraclelearn.classes.base import AnyClass, ConceptClass, Unbounded
from oraclelearn.classes.enumeration import Words, enumerate_concepts, fits, to_int, to_words
from oraclelearn.classes.representation import express, transcribe
from oraclelearn.classes.table import table_circuit
from oraclelearn.errors import Undecided
from oraclelearn.logic.cubes import Cube, cover_circuit
from oraclelearn.protocols import SUB, SUP, QueryType
from oraclelearn.version_spaces.points import Points
from oraclelearn.version_spaces.scoring import Votes, pack_words, spread
from oraclesolvers.circuit import Circuit
from oraclesolvers.graph import build
from oraclesolvers.limits import check_time
from oraclesolvers.words import at_least

THRESHOLDS, VOTERS = 64, 31
TRANSLATED_MEMBERS, TRANSLATION_CONFLICTS = 6, 20_000


@dataclass(frozen=True)
class Particles:
    """Some concepts of a class, with their values on some points. `name` gives the name of a row."""

    concepts: ConceptClass
    points: Points
    votes: Votes
    name: Callable[[int], int]
    examples: Sequence[int] = ()  # Mem keeps near these where that costs little
    tabulator: Callable[[Points, Sequence[int]], Words] | None = None  # a quicker way to `Points.tables`

    def tables(self, points: Points, names: Sequence[int]) -> Words:
        return self.tabulator(points, names) if self.tabulator else points.tables(self.concepts, names)

    def concept(self, row: int) -> Circuit:
        return self.concepts.concept(self.name(row))


@dataclass(frozen=True)
class Candidates:
    """Hypotheses by their values on the points. Only the winner is built, and may prove not to be allowed."""

    tables: Words
    circuit: Callable[[int], Circuit | None]
    name: Callable[[int], int | None] = lambda row: None  # in the concept class


def majority(circuits: Sequence[Circuit]) -> Circuit:
    """1 where more than half of the circuits are."""
    return build(
        circuits[0].inputs,
        lambda graph, x: at_least(graph, [graph.apply(c, x)[0] for c in circuits], len(circuits) // 2 + 1),
    )


class Proposals:
    """Candidates from the class `hypotheses`. Without `listing`, that class is never enumerated."""

    def __init__(self, particles: Particles, hypotheses: AnyClass, listing: bool) -> None:
        self.particles, self.hypotheses, self.listing = particles, hypotheses, listing

    def for_type(self, query_type: QueryType) -> Iterator[Candidates]:
        """Members come first and so win ties, since "yes" to Eq of a member ends the run."""
        particles, hypotheses = self.particles, self.hypotheses
        if not query_type.takes_hypothesis:
            zero = cover_circuit([], particles.concepts.inputs)
            yield Candidates(np.zeros_like(particles.votes.tables[:1]), lambda _: zero)
            return
        if isinstance(hypotheses, Unbounded) or hypotheses == particles.concepts:
            yield Candidates(particles.votes.tables, particles.concept, particles.name)
        if (
            self.listing
            and isinstance(hypotheses, ConceptClass)
            and particles.points.complete
            and fits(hypotheses)
        ):
            listed = enumerate_concepts(hypotheses)
            yield Candidates(listed.tables, lambda row: hypotheses.concept(listed.name(row)))
            return
        if isinstance(hypotheses, ConceptClass) and hypotheses != particles.concepts:
            yield self._translated_members
        if particles.points.complete:
            yield self._votes
        elif query_type not in (SUB, SUP):  # a "yes" to those would be slow to reason about
            yield self._majority
        yield self._single_points

    @cached_property
    def _translated_members(self) -> Candidates:
        """Translation is a search, so only a few are tried: the most central, and some unlike it."""
        tables = self.particles.votes.tables
        order = self.particles.votes.by_distance(tables)
        others = order[(tables[order] != tables[order[0]]).any(axis=1)]
        tried = [int(row) for row in (order[0], *others[: TRANSLATED_MEMBERS - 1])]
        found = {row: circuit for row in tried if (circuit := self._translate(self.particles.concept(row)))}
        rows = list(found)
        return Candidates(tables[rows], lambda i: found[rows[i]], lambda i: self.particles.name(rows[i]))

    def _translate(self, concept: Circuit) -> Circuit | None:
        try:
            return express(self.hypotheses, concept, TRANSLATION_CONFLICTS)
        except Undecided:
            check_time()
            return None

    @cached_property
    def _votes(self) -> Candidates:
        """1 where more than some share of the concepts are. No function makes a better Eq, Sub or Sup."""
        shares, inputs = self.particles.votes.shares, self.particles.concepts.inputs
        levels = np.unique(shares[shares < 1])
        levels = np.concatenate([[0.5, 0], levels[spread(len(levels), THRESHOLDS)]])
        tables = pack_words(shares > levels[:, None])
        return self._with_complements(tables, lambda row: table_circuit(to_int(tables[row]), inputs))

    @cached_property
    def _majority(self) -> Candidates:
        """The vote of a few members, which keeps its circuit small."""
        tables = self.particles.votes.tables
        rows = spread(len(tables), VOTERS)
        vote = pack_words(Votes(tables[rows]).shares[None] > 0.5)
        return Candidates(
            vote, lambda _: self._if_allowed(majority([*map(self.particles.concept, rows.tolist())]))
        )

    @cached_property
    def _single_points(self) -> Candidates:
        """With these, Sub and Sup stand in for Mem."""
        points, inputs = self.particles.points, self.particles.concepts.inputs
        cube = Cube.point(points[self.particles.votes.best_point], inputs)
        tables = to_words([points.inside(cube)], len(points))
        return self._with_complements(tables, lambda _: cover_circuit([cube], inputs))

    def _with_complements(self, tables: Words, circuit: Callable[[int], Circuit]) -> Candidates:
        def signed(index: int) -> Circuit | None:
            negated, row = divmod(index, len(tables))
            return self._if_allowed(~circuit(row) if negated else circuit(row))

        return Candidates(np.vstack([tables, tables ^ self.particles.points.in_range]), signed)

    def _if_allowed(self, circuit: Circuit) -> Circuit | None:
        if isinstance(self.hypotheses, Unbounded):
            return circuit
        name = transcribe(self.hypotheses, circuit)
        return None if name is None else self.hypotheses.concept(name)
