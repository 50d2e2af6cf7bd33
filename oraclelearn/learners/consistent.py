"""What the two SAT baselines share: any consistent concept will do, and an unbounded class grows to fit."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from oraclelearn.classes.base import AnyClass, ConceptClass, Unbounded
from oraclelearn.classes.circuit import Circuits
from oraclelearn.classes.dnf import Dnf
from oraclelearn.classes.representation import express
from oraclelearn.errors import InputError, NotInClass
from oraclelearn.learners.base import Hypothesis, Learner
from oraclelearn.learners.stand_ins import Asking, counterexample
from oraclelearn.teachers.oracle import Oracle
from oraclelearn.version_spaces.symbolic import ConsistentNames


class ConsistentLearner(Learner):
    def __init__(self, concepts: AnyClass, oracle: Oracle, rng: np.random.Generator) -> None:
        super().__init__(concepts, oracle, rng)
        self._sizes = _sizes(concepts)
        self._names = ConsistentNames(next(self._sizes), oracle.evidence)
        self._guess: Hypothesis | None = None

    def _propose(self) -> Hypothesis:
        """A consistent concept of the first size that has one."""
        while (name := self._names.find()) is None:
            larger = next(self._sizes, None)
            if larger is None:
                raise NotInClass("no member of the class fits the answers")
            self._names = ConsistentNames(larger, self.oracle.evidence)
        return self._adopt(name)

    def _adopt(self, name: int) -> Hypothesis:
        sized = self._names.concepts
        cover = sized.cover(name) if isinstance(sized, Dnf) and not sized.negated else None
        self._guess = Hypothesis(sized.concept(name), name if sized is self.concepts else None, cover)
        return self._guess

    def _is_accepted(self, guess: Hypothesis) -> Asking[bool]:
        hypotheses = self.oracle.protocol.hypotheses
        circuit = guess.circuit if hypotheses == self.concepts else express(hypotheses, guess.circuit)
        if circuit is None:
            raise InputError("this learner needs a hypothesis class that holds every concept")
        return (yield from counterexample(self.oracle, circuit)) is None

    def hypothesis(self) -> Hypothesis | None:
        return self._guess


def _sizes(concepts: AnyClass) -> Iterator[ConceptClass]:
    if not isinstance(concepts, Unbounded):
        return iter([concepts])
    if concepts.form == "circuit":
        return (Circuits(concepts.inputs, gates) for gates in count())
    return (Dnf(concepts.inputs, terms, negated=concepts.form == "cnf") for terms in count(1))
