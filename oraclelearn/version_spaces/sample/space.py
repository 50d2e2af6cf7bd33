"""The version space as a committee. Local search proposes members, and SAT has the last word."""

import math
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from oraclelearn.classes.base import ConceptClass
from oraclelearn.classes.junta import Junta
from oraclelearn.classes.representation import express
from oraclelearn.errors import NotInClass, Undecided
from oraclelearn.evidence import Evidence
from oraclelearn.protocols import EQ, Protocol, Query
from oraclelearn.version_spaces.base import Choice, VersionSpace
from oraclelearn.version_spaces.committee import Committee
from oraclelearn.version_spaces.sample.junta_scan import JuntaScan, suits_scan
from oraclelearn.version_spaces.sample.sampler import Sampler
from oraclelearn.version_spaces.search import no_query
from oraclelearn.version_spaces.symbolic import ConsistentNames
from oraclesolvers.circuit import Circuit
from oraclesolvers.limits import check_time
from oraclesolvers.sat import difference

MEMBERS, ENOUGH_SURVIVORS = 48, 32
NEARLY_UNANIMOUS = 0.9
EFFORT_BEFORE_QUERIES, EFFORT_BEFORE_TESTS = 2, 64  # spent on proving that one concept is left


class SampleSpace(VersionSpace):
    """The committee is a sample of the names that fit all the evidence.

    Once a name is in W, the rest of V(S, W) is too rare to turn up in such a sample. Then rivals join:
    names that were forced to differ from it at some point, their witness.
    """

    def __init__(
        self, concepts: ConceptClass, protocol: Protocol, evidence: Evidence, rng: np.random.Generator
    ) -> None:
        super().__init__(concepts, protocol, evidence, rng)
        self._solver = _decider(concepts, evidence)
        self._constraints = self._solver.constraints
        self._sampler = Sampler(concepts, self._constraints, rng)
        self._members: list[int] = []
        self._rivals: dict[int, int] = {}  # name: witness
        self._favourite: list[int] = []  # the last name of W, while it fits
        self._committee: Committee

    def update(self) -> None:
        sampler = self._sampler
        old = self._members or self._first_members()
        # A member that an answer has killed is repaired if possible, which keeps more variety than a copy.
        alive = (
            sampler.walk(old)
            or sampler.consistent([*old, *self._favourite, *self._rivals])
            or self._rescue(old)
        )
        if len(alive) < ENOUGH_SURVIVORS:
            alive += sampler.walk(sampler.draw(alive, MEMBERS - len(alive)))
        self._members = [*alive, *sampler.draw(alive, MEMBERS - len(alive))][:MEMBERS]
        self._favourite = sampler.consistent(self._favourite)
        self._recruit()

    def _first_members(self) -> list[int]:
        if self.concepts.validator(0):
            return [0] * MEMBERS
        name = ConsistentNames(self.concepts, Evidence()).find()
        if name is None:
            raise NotInClass("the class has no member")
        return [name] * MEMBERS

    def _rescue(self, dead: Sequence[int]) -> list[int]:
        """Local search and SAT take turns, with twice the effort each time, until one of them succeeds."""
        effort = 2
        while not (found := self._sampler.search(dead, effort)):
            with suppress(Undecided):
                name = self._solver.find(conflicts=self._sampler.conflicts(effort))
                if name is None:
                    raise NotInClass("no member of the class fits the answers")
                return [name]
            effort *= 2
        return found

    def collapse(self, name: int) -> None:
        super().collapse(name)
        self._favourite = [name]
        self._recruit()

    def _recruit(self) -> None:
        """Drop dead rivals, look for new ones, and seat the committee."""
        former = self._rivals
        self._rivals = {name: former[name] for name in self._sampler.consistent(list(former))}
        if self._favourite and (self.protocol.eq_by_tests or not self.protocol.confirming):
            self._rivals |= self._sampler.rivals(self._favourite[0], self._members, former)
            self._rivals = dict(list(self._rivals.items())[-MEMBERS:])
        self._seat()

    def _seat(self) -> None:
        names = [*self._favourite, *self._members, *self._rivals]
        hints = [*(x for x, _ in self._constraints.examples), *self._rivals.values()]
        self._committee = Committee(self.concepts, self.protocol, names, self.rng, hints, proving=False)

    def heaviest(self) -> tuple[int, float]:
        return self._committee.heaviest()

    def is_ambiguous(self) -> bool:
        name, bias = self.heaviest()
        if bias < 1:
            return True
        concept = self.concepts.concept(name)
        confirmations = self._confirmations(concept)
        if confirmations == [] or len(self.evidence.examples) == 1 << self.concepts.inputs:
            return False
        if confirmations and EQ in self.protocol and not self.protocol.eq_by_tests:
            return True
        try:
            rival = self._find_rival(name, self._patience() if confirmations else math.inf)
        except Undecided:
            check_time()
            return True  # queries will settle what the search could not
        if rival is None:
            return False
        witness = difference(concept, self.concepts.concept(rival))
        assert witness is not None
        self._rivals[rival] = witness
        self._recruit()
        return True

    def _patience(self) -> int:
        return EFFORT_BEFORE_TESTS if self.protocol.eq_by_tests else EFFORT_BEFORE_QUERIES

    def _find_rival(self, name: int, most_effort: float) -> int | None:
        """A consistent name of another concept. None is proved."""
        effort = 1
        while effort < most_effort:
            effort *= 2
            with suppress(Undecided):
                return self._solver.find(self.concepts.concept(name), self._sampler.conflicts(effort))
            if rivals := self._sampler.rivals(name, self._members, {}, effort):
                return next(iter(rivals))
        raise Undecided("no rival was found, and none was ruled out")

    def _confirmations(self, concept: Circuit) -> list[Query] | None:
        """The queries that still need a "yes" for the concept to be accepted, if the protocol has such."""
        if not self.protocol.confirming:
            return None
        hypotheses = self.protocol.hypotheses
        hypothesis = concept if hypotheses == self.concepts else express(hypotheses, concept)
        if hypothesis is None:
            return None
        return [
            query for query in self.protocol.confirmations(hypothesis) if not self._constraints.implies(query)
        ]

    def good_query(self) -> Choice:
        name, bias = self.heaviest()
        # Rivals can be too many to remove one at a time, while Sub and Sup of the right name remove them all.
        confirm_first = bias > NEARLY_UNANIMOUS and EQ not in self.protocol
        choice = None if confirm_first else self._committee.best_query()
        if choice is None and (confirmations := self._confirmations(self.concepts.concept(name))):
            return Choice(confirmations[0], 0.0, name)
        choice = choice or self._committee.best_query()
        if choice is None:
            raise no_query(self.protocol)
        return choice


def _decider(concepts: ConceptClass, evidence: Evidence) -> ConsistentNames | JuntaScan:
    if isinstance(concepts, Junta) and suits_scan(concepts):
        return JuntaScan(concepts, evidence)
    return ConsistentNames(concepts, evidence)
