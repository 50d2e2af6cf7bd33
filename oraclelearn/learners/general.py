"""The general-dimension learner: Figure 2 of Köbler and Lindner."""

from collections.abc import Iterator

from oraclelearn.classes.representation import express, find_name
from oraclelearn.errors import NotInClass
from oraclelearn.learners.base import Hypothesis, Learner, Round
from oraclelearn.protocols import EQ, Query
from oraclelearn.teachers.oracle import Oracle
from oraclelearn.version_spaces.base import Choice, VersionSpace

HEAVY = 2 / 3

# Random tests prove nothing, so they wait until this many queries in a row have removed next to no name.
PATIENCE_BEFORE_TESTS, POOR_GOODNESS = 32, 1 / 16


class GeneralLearner(Learner):
    def __init__(self, space: VersionSpace, oracle: Oracle) -> None:
        super().__init__(space.concepts, oracle, space.rng)
        self.space = space
        self._name: int | None = None
        self._poor_queries = 0

    def rounds(self) -> Iterator[Round]:
        space = self.space
        space.update()
        while space.is_ambiguous():
            self._name, bias = space.heaviest()
            choice = self._equivalence(self._name, bias)
            if choice is None and bias > HEAVY and self._name not in space.collapsed:
                space.collapse(self._name)
                yield Round(bias=bias, bits_left=space.bits_left(), collapsed=self._name)
                continue
            choice = choice or space.good_query()
            answer = self.oracle.ask(choice.query)
            if choice.query.type == EQ and answer.yes:
                yield Round(choice.query, answer, bias, choice.goodness, bits_left=0.0)
                self._name = self._name_of(choice)
                return
            self._poor_queries = self._poor_queries + 1 if choice.goodness < POOR_GOODNESS else 0
            try:
                space.update()
            except NotInClass:
                yield Round(choice.query, answer, bias, choice.goodness)
                raise
            yield Round(choice.query, answer, bias, choice.goodness, space.bits_left())
        self._name, _ = space.heaviest()

    def _equivalence(self, name: int, bias: float) -> Choice | None:
        """Eq of a heavy name, which is cheaper than proving it unique."""
        protocol = self.oracle.protocol
        due = self._poor_queries >= PATIENCE_BEFORE_TESTS if protocol.eq_by_tests else bias > HEAVY
        if EQ not in protocol or not due:
            return None
        concept = self.space.concepts.concept(name)
        hypothesis = concept if protocol.hypotheses == self.concepts else express(protocol.hypotheses, concept)
        return hypothesis and Choice(Query(EQ, hypothesis=hypothesis), min(bias, 1 - bias), name)

    def _name_of(self, accepted: Choice) -> int:
        if accepted.name is not None:
            return accepted.name
        assert accepted.query.hypothesis is not None
        name = find_name(self.space.concepts, accepted.query.hypothesis)
        if name is None:
            raise NotInClass("the teacher accepted a hypothesis that lies outside the class")
        return name

    def hypothesis(self) -> Hypothesis | None:
        return None if self._name is None else Hypothesis(self.space.concepts.concept(self._name), self._name)
