"""Counterexample-guided inductive synthesis (Solar-Lezama and others, 2006): Eq of any consistent concept."""

from collections.abc import Iterator

import numpy as np

from oraclelearn.classes.base import AnyClass
from oraclelearn.errors import InputError
from oraclelearn.learners.base import Round
from oraclelearn.learners.consistent import ConsistentLearner
from oraclelearn.teachers.oracle import Oracle


class CegisLearner(ConsistentLearner):
    def __init__(self, concepts: AnyClass, oracle: Oracle, rng: np.random.Generator) -> None:
        if not oracle.protocol.confirming:
            raise InputError(f"the cegis learner needs eq or sub+sup, not {oracle.protocol}")
        super().__init__(concepts, oracle, rng)

    def rounds(self) -> Iterator[Round]:
        accepted = False
        while not accepted:
            accepted = yield from self._is_accepted(self._propose())
