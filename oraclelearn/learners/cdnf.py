"""Bshouty's CDNF learner, from his monotone theory.

The hypothesis is an AND of DNFs, each monotone as seen from one zero of the target: its base.
The queries are polynomial in the sizes of the target's smallest DNF and CNF together.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from oraclelearn.classes.base import AnyClass, ConceptClass, Unbounded
from oraclelearn.classes.representation import find_name
from oraclelearn.cubes import Cube
from oraclelearn.errors import InputError, Stopped
from oraclelearn.learners.base import Hypothesis, Learner, Round
from oraclelearn.learners.mistakes import Mistakes
from oraclelearn.learners.stand_ins import Asking, has_eq, has_mem, value_at
from oraclelearn.teachers.oracle import Oracle
from oraclesolvers.bits import ones
from oraclesolvers.circuit import FALSE, Circuit
from oraclesolvers.graph import Graph
from oraclesolvers.limits import check_time

MAX_TERMS = 20_000  # in all factors together


@dataclass
class _Factor:
    base: int
    terms: list[Cube] = field(default_factory=list)
    literal: int = FALSE

    def holds(self, x: int) -> bool:
        return any(x & mask == value for mask, value in self.terms)


class CdnfLearner(Learner):
    """With `complement`, learns the target's negation. Inputs outside `relevant` are tried many at a time."""

    def __init__(
        self,
        concepts: AnyClass,
        oracle: Oracle,
        rng: np.random.Generator,
        complement: bool,
        relevant: int = -1,
    ) -> None:
        if not (has_mem(oracle.protocol) and has_eq(oracle.protocol)):
            raise InputError(f"CDNF needs mem+eq or sub+sup, and the protocol is {oracle.protocol}")
        by_default = isinstance(concepts, ConceptClass) and oracle.protocol.hypotheses == concepts
        if not by_default and oracle.protocol.hypotheses != Unbounded(oracle.inputs, "circuit"):
            raise InputError("CDNF's hypotheses are circuits of any size: use --hypotheses circuit")
        super().__init__(concepts, oracle, rng)
        self._complement, self._relevant = complement, relevant
        self._graph = Graph()
        self._x = self._graph.inputs(oracle.inputs)
        self._factors: list[_Factor] = []
        self._name: int | None = None

    def rounds(self) -> Iterator[Round]:
        mistakes = Mistakes(self.oracle)
        while wrong := (yield from mistakes.of(self._circuit())):
            for x in wrong:
                check_time()
                if self.oracle.evidence.value_at[x] != self._complement:
                    yield from self._admit(x)
                elif all(factor.holds(x) for factor in self._factors):
                    self._factors.append(_Factor(x))
                    break
        if isinstance(self.concepts, ConceptClass):
            self._name = find_name(self.concepts, self._circuit())

    def _admit(self, x: int) -> Asking[None]:
        for factor in self._factors:
            if not factor.holds(x):
                corner = yield from self._walk(x, factor.base)
                term = Cube(corner ^ factor.base, corner & ~factor.base)
                factor.terms.append(term)
                factor.literal = self._graph.or_(factor.literal, term.literal(self._graph, self._x))
        if sum(len(factor.terms) for factor in self._factors) > MAX_TERMS:
            raise Stopped(f"the hypothesis grew past {MAX_TERMS:,} terms")

    def _walk(self, x: int, base: int) -> Asking[int]:
        """Towards the base for as long as the value holds."""
        start = None
        while start != x:
            start = x
            blocks = [[i] for i in ones((x ^ base) & self._relevant)] + [
                list(ones((x ^ base) & ~self._relevant))
            ]
            while blocks:
                block = blocks.pop()
                moved = x ^ sum(1 << i for i in block)
                if (yield from value_at(self.oracle, moved)) != self._complement:
                    x = moved
                elif len(block) == 1:
                    self._relevant |= 1 << block[0]
                else:
                    blocks += block[: len(block) // 2], block[len(block) // 2 :]
        return x

    def _circuit(self) -> Circuit:
        root = self._graph.all(factor.literal for factor in self._factors)
        return self._graph.extract(self._x, [root ^ self._complement])

    def hypothesis(self) -> Hypothesis:
        return Hypothesis(self._circuit(), self._name)
