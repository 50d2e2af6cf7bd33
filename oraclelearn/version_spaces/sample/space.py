"""The version space as a committee. Local search proposes members, and SAT has the last word."""

from collections.abc import Sequence

import numpy as np

from oraclelearn.classes.base import ConceptClass
from oraclelearn.classes.circuit import Circuits
from oraclelearn.classes.representation import express
from oraclelearn.errors import NotInClass, Undecided
from oraclelearn.evidence import Evidence
from oraclelearn.protocols import EQ, Protocol, Query
from oraclelearn.version_spaces.base import Choice, VersionSpace
from oraclelearn.version_spaces.candidates import no_query
from oraclelearn.version_spaces.committee import Committee
from oraclelearn.version_spaces.sample.bit_walker import BitWalker
from oraclelearn.version_spaces.sample.gate_walker import GateWalker
from oraclelearn.version_spaces.sample.walker import Walker
from oraclelearn.version_spaces.symbolic import ConsistentNames
from oraclesolvers.circuit import Circuit
from oraclesolvers.limits import check_time

MEMBERS = 48
CONFLICTS_PER_EFFORT = 250
SOLO_EFFORT = 1  # local search goes on alone up to here


def _walker_for(concepts: ConceptClass) -> Walker:
    if isinstance(concepts, Circuits) and concepts.inputs:
        return GateWalker(concepts)
    return BitWalker(concepts)


class SampleSpace(VersionSpace):
    """Every member fits all the evidence. W only records: a heavy name keeps its weight."""

    def __init__(
        self, concepts: ConceptClass, protocol: Protocol, evidence: Evidence, rng: np.random.Generator
    ) -> None:
        super().__init__(concepts, protocol, evidence, rng)
        self._walker = _walker_for(concepts)
        self._solver = ConsistentNames(concepts, evidence)
        self._constraints = self._solver.constraints
        self._members: list[int] = []
        self._committee: Committee

    def update(self) -> None:
        if not self._members:
            first = ConsistentNames(self.concepts, Evidence()).find()
            if first is None:
                raise NotInClass("the class has no member")
            self._members = [first] * MEMBERS
        # A member that an answer has killed is repaired if possible, which keeps more variety than a copy.
        alive = self._walk(self._members, 1) or self._consistent(self._members) or self._rescue()
        copies = self._walk(self._draw(alive, MEMBERS - len(alive)), 1)
        self._seat(alive + copies)

    def _seat(self, names: Sequence[int]) -> None:
        self._members = [*names, *self._draw(names, MEMBERS - len(names))]
        hints = [x for x, _ in self._constraints.examples]
        self._committee = Committee(self.concepts, self.protocol, self._members, self.rng, hints)

    def _draw(self, names: Sequence[int], count: int) -> list[int]:
        return [names[i] for i in self.rng.integers(len(names), size=max(count, 0))]

    def _walk(self, names: Sequence[int], effort: int) -> list[int]:
        found = self._walker.walk(names, self._constraints.examples, effort, self.rng)
        return self._keeping_claims([name for name in found if name is not None])

    def _keeping_claims(self, names: list[int]) -> list[int]:
        if not self.evidence.confirmed:
            return names
        verdicts = {name: self._keeps_claims(self.concepts.concept(name)) for name in dict.fromkeys(names)}
        return [name for name in names if verdicts[name]]

    def _keeps_claims(self, concept: Circuit) -> bool:
        return self._constraints.breach(concept) is None

    def _consistent(self, names: Sequence[int]) -> list[int]:
        return self._keeping_claims(
            [u for u in names if not self._constraints.errors(self.concepts.concept(u))]
        )

    def _rescue(self) -> list[int]:
        """Local search and SAT take turns, each with twice the effort, until one of them succeeds."""
        effort = 1
        while True:
            effort *= 2
            if found := self._walk(self._members, effort):
                return found
            try:
                name = self._solver.find(conflicts=effort * self._walker.conflicts)
            except Undecided:
                check_time()
                continue
            if name is None:
                raise NotInClass("no member of the class fits the answers")
            return [name]

    def heaviest(self) -> tuple[int, float]:
        return self._committee.heaviest()

    def is_ambiguous(self) -> bool:
        name, bias = self.heaviest()
        if bias < 1:
            return True
        concept = self.concepts.concept(name)
        confirmation = self._confirmation(concept)
        if confirmation == [] or len(self.evidence.examples) == 1 << self.concepts.inputs:
            return False
        if confirmation and confirmation[0].type == EQ:
            return True
        effort = 1
        while True:
            try:
                rival = self._solver.find(concept, effort * self._walker.conflicts)
            except Undecided:
                check_time()
            else:
                if rival is not None:
                    self._seat(
                        [*self._members[: MEMBERS // 2], rival, *self._walk([rival] * (MEMBERS // 2 - 1), 1)]
                    )
                return rival is not None
            effort *= 2
            self._seat(self._walk(self._members, effort) or self._members)
            if confirmation or self.heaviest()[1] < 1:
                return True

    def _confirmation(self, concept: Circuit) -> list[Query] | None:
        """The queries still to be answered "yes" to prove the concept right, if the protocol has such."""
        protocol = self.protocol
        if not protocol.confirming or protocol.eq_by_tests:
            return None
        hypothesis = (
            concept if protocol.hypotheses == self.concepts else express(protocol.hypotheses, concept)
        )
        return hypothesis and [
            q for q in protocol.confirmations(hypothesis) if not self._constraints.implies(q)
        ]

    def good_query(self) -> Choice:
        if choice := self._committee.best_query():
            return choice
        name, bias = self.heaviest()
        if bias == 1 and (confirmation := self._confirmation(self.concepts.concept(name))):
            return Choice(confirmation[0], 0.0, name)
        raise no_query(self.protocol)
