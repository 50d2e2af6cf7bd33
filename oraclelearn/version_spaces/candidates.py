"""The search for the best query of a protocol: which hypotheses to try, and what each type makes of them."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from oraclelearn.classes.base import ConceptClass, Unbounded
from oraclelearn.classes.enumeration import ALL_ONES, Words, enumerate_concepts, fits, to_int, to_words
from oraclelearn.classes.representation import express, transcribe
from oraclelearn.classes.table import table_circuit
from oraclelearn.cubes import Cube, cover_circuit
from oraclelearn.errors import Stopped, Undecided
from oraclelearn.protocols import EQ, MEM, SUB, SUP, Protocol, Query, QueryType
from oraclelearn.version_spaces.base import Choice
from oraclelearn.version_spaces.points import Points
from oraclelearn.version_spaces.scoring import Tally, pack_words
from oraclesolvers.circuit import Circuit
from oraclesolvers.graph import build
from oraclesolvers.limits import check_time
from oraclesolvers.words import at_least

THRESHOLDS, VOTERS = 64, 31
TRANSLATED_MEMBERS, TRANSLATION_CONFLICTS = 6, 20_000
PROJECTION_WORDS = 1 << 18  # hypotheses × cubes × words that one search tries


@dataclass(frozen=True)
class Candidates:
    """Hypotheses by their values on the points. Only the winner is built, and may prove not to be allowed."""

    tables: Words
    circuit: Callable[[int], Circuit | None]
    name: Callable[[int], int | None] = lambda index: None  # in the concept class


def majority(circuits: Sequence[Circuit]) -> Circuit:
    """1 where more than half of the circuits are."""
    return build(
        circuits[0].inputs,
        lambda graph, x: at_least(graph, [graph.apply(c, x)[0] for c in circuits], len(circuits) // 2 + 1),
    )


def no_query(protocol: Protocol) -> Stopped:
    return Stopped(
        f"found no {protocol} query that is sure to tell the remaining concepts apart: "
        "allow more hypotheses or another type of query"
    )


class QuerySearch:
    """Finds a query for the concepts of `tally`, whose names `name_of` gives by row.

    On all points, with hypotheses that are unbounded or can be listed, a small search finds the best query
    there is. Without `listing`, no class is ever enumerated.
    """

    def __init__(
        self,
        concepts: ConceptClass,
        protocol: Protocol,
        points: Points,
        tally: Tally,
        name_of: Callable[[int], int],
        listing: bool = True,
    ) -> None:
        self.concepts, self.protocol, self.points = concepts, protocol, points
        self.tally, self.name_of = tally, name_of
        hypotheses = protocol.hypotheses
        listing = listing and points.complete and protocol.types != (MEM,)
        self._listable = (
            hypotheses if listing and isinstance(hypotheses, ConceptClass) and fits(hypotheses) else None
        )
        self._best_point = int(tally.kept_by_mem().argmin())

    def best(self) -> Choice | None:
        """The query whose worst answer gives most bits for its cost, or None if that is no bits."""
        if self.tally.kept_by_mem()[self._best_point] == 1:
            return None
        winner, best_rate = None, 0.0
        for query_type in self.protocol.types:
            if query_type == EQ and self.protocol.eq_by_tests:
                continue  # a random test is no better than the best Mem query
            for kept, realise in self._offers(query_type):
                check_time()
                rate = -math.log2(kept) / max(self.protocol.cost(query_type), 1e-9)
                if rate > best_rate * (1 + 1e-9) and (choice := realise()):
                    winner, best_rate = choice, rate
        return winner

    def _offers(self, query_type: QueryType) -> Iterator[tuple[float, Callable[[], Choice | None]]]:
        if query_type == MEM:
            kept = float(self.tally.kept_by_mem()[self._best_point])
            yield kept, lambda: Choice(Query(MEM, self.points[self._best_point]), 1 - kept)
            return
        for candidates in self._hypotheses(query_type):
            if offer := self._offer(query_type, candidates):
                yield offer

    def _offer(
        self, query_type: QueryType, candidates: Candidates
    ) -> tuple[float, Callable[[], Choice | None]] | None:
        rows = np.arange(len(candidates.tables))
        cubes, tables = [Cube(0, 0)], candidates.tables
        if query_type.takes_cube:
            cubes = self._cubes(tables.size)
            rows = self._most_central(tables, PROJECTION_WORDS // (len(cubes) * self.tally.words))
            tables = tables[rows]
        found = self.tally.best(self._claims(query_type, tables, cubes))
        if found is None:
            return None
        (which, cube), kept = divmod(found[0], len(cubes)), found[1]

        def realise() -> Choice | None:
            row = int(rows[which])
            hypothesis = candidates.circuit(row)
            query = Query(query_type, None, hypothesis, cubes[cube] if query_type.takes_cube else None)
            return hypothesis and Choice(query, 1 - kept, candidates.name(row))

        return kept, realise

    def _claims(self, query_type: QueryType, tables: Words, cubes: Sequence[Cube]) -> Words:
        """A claim for each hypothesis and cube, from the type's own definition."""
        inside = to_words([self.points.inside(cube) for cube in cubes], len(self.points))
        rule = build(2, lambda graph, bits: query_type.claim(graph, *bits))
        claims = np.empty((len(tables), len(cubes), 2, self.tally.words), np.uint64)
        for side, values in enumerate(rule.simulate([tables[:, None], inside], ALL_ONES)):
            claims[:, :, side] = values & self.points.in_range
        return claims.reshape(-1, 2 * self.tally.words)

    def _cubes(self, hypothesis_words: int) -> list[Cube]:
        """All cubes if they are few; else the whole space, halved again and again down to the best point."""
        inputs, x = self.concepts.inputs, self.points[self._best_point]
        if self.points.complete and 3**inputs * hypothesis_words <= PROJECTION_WORDS:
            return [Cube.parse("".join(text)) for text in product("-01", repeat=inputs)]
        masks = [(1 << width) - 1 for width in sorted({*range(min(inputs, 16)), inputs})]
        return [Cube(mask, x & mask) for mask in masks]

    def _most_central(self, tables: Words, count: int) -> np.ndarray:
        distance = np.bitwise_count(tables ^ pack_words(self.tally.shares > 0.5)).sum(axis=1)
        return np.argsort(distance, kind="stable")[: max(count, 1)]

    def _hypotheses(self, query_type: QueryType) -> Iterator[Candidates]:
        """Members come first and so win ties, since "yes" to Eq of a member ends the run."""
        if self._members is not None:
            yield self._members
        if hypotheses := self._listable:
            listed = enumerate_concepts(hypotheses)
            yield Candidates(listed.tables, lambda row: hypotheses.concept(listed.name(row)))
            return
        if self.points.complete:
            yield self._votes
        elif query_type not in (SUB, SUP):  # a "yes" to those would be slow to reason about
            yield self._majority
        yield self._single_points

    @cached_property
    def _members(self) -> Candidates | None:
        concepts, hypotheses, tables = self.concepts, self.protocol.hypotheses, self.tally.tables
        members = Candidates(tables, lambda row: concepts.concept(self.name_of(row)), self.name_of)
        if isinstance(hypotheses, Unbounded) or hypotheses == concepts:
            return members
        if self._listable:
            return None
        # Each has to be translated, so only a few are tried: the most central, and some unlike it.
        order = self._most_central(tables, len(tables))
        others = order[(tables[order] != tables[order[0]]).any(axis=1)]
        rows = [int(row) for row in (order[0], *others[: TRANSLATED_MEMBERS - 1])]
        translated = {row: h for row in rows if (h := self._translate(concepts.concept(self.name_of(row))))}
        rows = list(translated)
        return Candidates(tables[rows], lambda i: translated[rows[i]], lambda i: self.name_of(rows[i]))

    def _translate(self, concept: Circuit) -> Circuit | None:
        try:
            return express(self.protocol.hypotheses, concept, TRANSLATION_CONFLICTS)
        except Undecided:
            check_time()
            return None

    def _as_it_stands(self, circuit: Circuit) -> Circuit | None:
        hypotheses = self.protocol.hypotheses
        if isinstance(hypotheses, Unbounded):
            return circuit
        name = transcribe(hypotheses, circuit)
        return None if name is None else hypotheses.concept(name)

    def _with_complements(self, tables: Words, circuit: Callable[[int], Circuit]) -> Candidates:
        def signed(index: int) -> Circuit | None:
            negated, row = divmod(index, len(tables))
            return self._as_it_stands(~circuit(row) if negated else circuit(row))

        return Candidates(np.vstack([tables, tables ^ self.points.in_range]), signed)

    @cached_property
    def _votes(self) -> Candidates:
        """1 where more than some share of the concepts are. No function makes a better Eq, Sub or Sup."""
        levels = np.unique(np.append(self.tally.shares[self.tally.shares < 1], 0))
        if len(levels) > THRESHOLDS:
            levels = np.append(levels[np.linspace(0, len(levels) - 1, THRESHOLDS).astype(int)], 0.5)
        tables = pack_words(self.tally.shares > levels[:, None])
        return self._with_complements(
            tables, lambda row: table_circuit(to_int(tables[row]), self.concepts.inputs)
        )

    @cached_property
    def _majority(self) -> Candidates:
        """The vote of a few members, which keeps its circuit small."""
        rows = np.unique(np.linspace(0, len(self.tally.tables) - 1, VOTERS).astype(int))
        voters = (self.concepts.concept(self.name_of(int(row))) for row in rows)
        tables = pack_words(Tally(self.tally.tables[rows]).shares[None] > 0.5)
        return Candidates(tables, lambda _: self._as_it_stands(majority(list(voters))))

    @cached_property
    def _single_points(self) -> Candidates:
        """With these, Sub and Sup stand in for Mem."""
        cube = Cube.point(self.points[self._best_point], self.concepts.inputs)
        tables = to_words([self.points.inside(cube)], len(self.points))
        return self._with_complements(tables, lambda _: cover_circuit([cube], self.concepts.inputs))
