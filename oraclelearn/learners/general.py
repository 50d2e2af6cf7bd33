"""The general-dimension learner: Figure 2 of Köbler and Lindner."""

from collections.abc import Iterator
from dataclasses import replace

from oraclelearn.classes.base import ConceptClass
from oraclelearn.classes.representation import as_hypothesis, find_name
from oraclelearn.errors import NotInClass, Undecided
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
        self._best: tuple[ConceptClass, int] | None = None  # the class too, since a space may grow it
        self._poor_queries = 0

    def rounds(self) -> Iterator[Round]:
        space = self.space
        space.update()
        while space.is_ambiguous():
            name, bias = space.heaviest()
            self._best = space.concepts, name
            choice = self._equivalence(name, bias)
            if choice is None and bias > HEAVY and name not in space.collapsed:
                space.collapse(name)
                yield Round(bias=bias, bits_left=space.bits_left(), collapsed=name)
                continue
            choice = choice or space.good_query()
            answer = self.oracle.ask(choice.query)
            asked = Round(
                choice.query, answer, bias, choice.goodness, by_prefix_search=choice.by_prefix_search
            )
            if choice.query.type == EQ and answer.yes:
                yield replace(asked, bits_left=0.0)
                self._best = space.concepts, self._name_of(choice)
                return
            poor = choice.goodness < POOR_GOODNESS and choice.query.type != EQ
            self._poor_queries = self._poor_queries + 1 if poor else 0
            try:
                space.update()
            except (NotInClass, Undecided):
                yield asked
                raise
            yield replace(asked, bits_left=space.bits_left())
        self._best = space.concepts, space.heaviest()[0]

    def _equivalence(self, name: int, bias: float) -> Choice | None:
        """Eq of a heavy name, which is cheaper than proving it unique."""
        protocol = self.oracle.protocol
        if protocol.eq_by_tests:
            due = self._poor_queries >= PATIENCE_BEFORE_TESTS
        else:  # where Eq is dearer than by default, the name must be heavier
            dearness = protocol.cost(EQ) / EQ.cost / min(map(protocol.cost, protocol.types))
            due = (1 - bias) * max(dearness, 1) < 1 - HEAVY
        if EQ not in protocol or not due:
            return None
        concept = self.space.concepts.concept(name)
        hypothesis = as_hypothesis(protocol.hypotheses, self.space.concepts, concept)
        if hypothesis is None:
            return None
        return Choice(Query(EQ, hypothesis=hypothesis), min(bias, 1 - bias), name)

    def _name_of(self, accepted: Choice) -> int:
        if accepted.name is not None:
            return accepted.name
        assert accepted.query.hypothesis is not None
        name = find_name(self.space.concepts, accepted.query.hypothesis)
        if name is None:
            raise NotInClass("the teacher accepted a hypothesis that lies outside the class")
        return name

    def hypothesis(self) -> Hypothesis | None:
        return self._best and Hypothesis.of(*self._best)
