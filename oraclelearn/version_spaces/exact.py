"""The `exact` engine: every concept as a packed truth table, so counts are exact."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from oraclelearn.classes.base import ConceptClass
from oraclelearn.classes.enumeration import Enumeration, Words, enumerate_concepts, enumerate_fitting, to_int
from oraclelearn.classes.table import Table
from oraclelearn.errors import NotInClass
from oraclelearn.observations import Evidence
from oraclelearn.protocols import Answer, Protocol, Query
from oraclelearn.version_spaces.base import Choice, VersionSpace
from oraclelearn.version_spaces.candidates import Particles
from oraclelearn.version_spaces.points import Points
from oraclelearn.version_spaces.scoring import Votes, satisfies
from oraclelearn.version_spaces.search import best_query, no_query

PRUNING_EXAMPLES = 32


def allowing(tables: Words, points: Points, query: Query, answer: Answer) -> NDArray[np.bool_]:
    """Which of the concepts a bare answer keeps."""
    if query.type.answers:
        return np.array([answer.says in query.sayings(to_int(table)) for table in tables], bool)
    return ~satisfies(tables, points.values(query.claims).ravel())


class ExactSpace(VersionSpace):
    """Each concept counts once, as if W held a name of each. That is the setting of Lemma 8.

    With `weigh_names` a concept counts once for each valid name until it enters W, as in Figure 2.
    """

    def __init__(
        self,
        concepts: ConceptClass,
        protocol: Protocol,
        evidence: Evidence,
        rng: np.random.Generator,
        weigh_names: bool = False,
    ) -> None:
        super().__init__(concepts, protocol, evidence, rng)
        self._weigh_names, self._points = weigh_names, Points(concepts.inputs)
        self._rows_seen = self._claims_seen = self._bare_seen = 0

    @cached_property
    def _listed(self) -> Enumeration:
        """The whole class is listed once for all runs, unless examples are at hand to cut the work short."""
        examples, canonical = self.evidence.examples(), not self._weigh_names
        if examples and not isinstance(self.concepts, Table):
            return enumerate_fitting(self.concepts, canonical, examples[:PRUNING_EXAMPLES])
        return enumerate_concepts(self.concepts, canonical)

    @cached_property
    def _alive(self) -> NDArray[np.intp]:
        return np.arange(len(self._listed))

    @cached_property
    def _weights(self) -> NDArray[np.int64] | None:
        return self._listed.weights.copy() if self._weigh_names else None

    def update(self) -> None:
        tables = self._listed.tables
        for x, value in self.evidence.examples(self._rows_seen):
            self._alive = self._alive[tables[self._alive, x >> 6] >> (x & 63) & 1 == value]
        for query in self.evidence.claims.queries[self._claims_seen :]:
            claim = self._points.values(query.claims).ravel()
            self._alive = self._alive[satisfies(tables[self._alive], claim)]
        for query, answer in self.evidence.bare[self._bare_seen :]:
            self._alive = self._alive[allowing(tables[self._alive], self._points, query, answer)]
        self._rows_seen, self._claims_seen = len(self.evidence.rows), len(self.evidence.claims.queries)
        self._bare_seen = len(self.evidence.bare)
        if not len(self._alive):
            raise NotInClass("no member of the class fits the answers")

    def count(self) -> int:
        """The size of V(S, W)."""
        return len(self._alive) if self._weights is None else int(self._weights[self._alive].sum())

    def bits_left(self) -> float:
        return math.log2(self.count())

    def is_ambiguous(self) -> bool:
        return len(self._alive) > 1

    def heaviest(self) -> tuple[int, float]:
        if self._weights is None:
            return self._name(0), 1 / self.count()
        weights = self._weights[self._alive]
        return self._name(int(weights.argmax())), int(weights.max()) / self.count()

    def collapse(self, name: int) -> None:
        super().collapse(name)
        if self._weights is not None:
            self._weights[self._listed.index(self.concepts.concept(name).truth_tables()[0])] = 1

    def good_query(self) -> Choice:
        weights = None if self._weights is None else self._weights[self._alive]
        votes = Votes(self._listed.tables[self._alive], weights)
        choice = best_query(Particles(self.concepts, self._points, votes, self._name), self.protocol)
        if choice is None:
            raise no_query(self.protocol)
        return choice

    def _name(self, row: int) -> int:
        return self._listed.name(self._alive[row])
