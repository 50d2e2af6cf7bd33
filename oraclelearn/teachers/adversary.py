"""A teacher with no target: it gives whichever answer keeps the most concepts."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from oraclelearn.classes.base import ConceptClass
from oraclelearn.classes.enumeration import Enumeration, enumerate_concepts
from oraclelearn.errors import Stopped
from oraclelearn.formats import names
from oraclelearn.protocols import MEM, Answer, Query, QueryType
from oraclelearn.teachers.base import Teacher
from oraclesolvers.bits import from_matrix, ones, to_matrix

MAX_CELLS = 1 << 28  # concepts times points


@lru_cache(maxsize=2)
def example_sets(listed: Enumeration) -> tuple[int, ...]:
    """Entry 2x + v has bit i set if concept i has the value v at x."""
    points, everything = 1 << listed.inputs, (1 << len(listed)) - 1
    if len(listed) * points > MAX_CELLS:
        raise Stopped(f"too large for an exact analysis: {len(listed):,} concepts on {points:,} points")
    values = np.unpackbits(listed.tables.view(np.uint8), axis=1, count=points, bitorder="little")
    return tuple(side for column in from_matrix(values.T) for side in (everything ^ column, column))


def sets_by_saying(sayings: Iterable[tuple[int, list[int | str]]], concepts: int) -> dict[int | str, int]:
    """From what each concept may answer, the set that each answer keeps. Growing an integer would copy it."""
    sets: dict[int | str, bytearray] = defaultdict(lambda: bytearray(concepts // 8 + 1))
    for index, possible in sayings:
        for one in possible:
            sets[one][index >> 3] |= 1 << (index & 7)
    return {one: int.from_bytes(members, "little") for one, members in sets.items()}


class VersionSet:
    """The concepts of a small class that fit the answers so far. Bit i of a set is concept i."""

    def __init__(self, concepts: ConceptClass) -> None:
        self.listed = enumerate_concepts(concepts)
        self.examples = example_sets(self.listed)
        self.left = (1 << len(self.listed)) - 1

    def __len__(self) -> int:
        return self.left.bit_count()

    def tables(self) -> list[int]:
        return [self.listed.table(index) for index in ones(self.left)]

    def record(self, query: Query, answer: Answer) -> None:
        self.left = self.outcomes(query).get(answer, 0)

    def outcomes(self, query: Query) -> dict[Answer, int]:
        """What each answer keeps. A yes comes last."""
        kept: dict[Answer, int] = {}
        if query.type.answers:
            left = np.flatnonzero(to_matrix([self.left], len(self.listed))).tolist()
            sayings = ((index, query.sayings(self.listed.table(index))) for index in left)
            return {
                Answer(False, says=one): s for one, s in sets_by_saying(sayings, len(self.listed)).items()
            }
        ones_at, zeros_at = query.claims.truth_tables() if query.x is None else (1 << query.x, 0)
        agreeing = self.left
        for x in ones(ones_at | zeros_at):
            claimed = 2 * x + (ones_at >> x & 1)
            kept[Answer(False, x)] = self.left & self.examples[claimed ^ 1]
            agreeing &= self.examples[claimed]
        if query.type.restricted or query.type == MEM:
            kept = {Answer(False): self.left ^ agreeing}
        return kept | {Answer(True): agreeing}


class Adversary(Teacher):
    """Use it with `learn(..., check=False)`, so that learning ends when one concept is left."""

    def __init__(self, concepts: ConceptClass, rng: np.random.Generator | None = None) -> None:
        """Without a generator, a tie goes to the least counterexample."""
        self.input_names, self.output_names = names.input_names(concepts.inputs), names.output_names(1)
        self.space, self.rng = VersionSet(concepts), rng

    def answers(self, query_type: QueryType) -> bool:
        return True

    def member(self, x: int) -> int:
        return int(self.reply(Query(MEM, x), 0).yes)

    def counterexample(self, query: Query, output: int) -> int | None:
        return self.reply(query, output).x

    def reply(self, query: Query, output: int) -> Answer:
        outcomes = self.space.outcomes(query)
        worth = {answer: self.worth(kept) for answer, kept in outcomes.items() if kept}
        most = max(worth.values())
        best = [answer for answer in worth if worth[answer] == most]
        answer = best[self.rng.integers(len(best)) if self.rng else 0]
        self.space.left = outcomes[answer]
        return answer

    def worth(self, kept: int) -> tuple[float, ...]:
        """How much the adversary likes an answer that keeps these concepts."""
        return (kept.bit_count(),)
