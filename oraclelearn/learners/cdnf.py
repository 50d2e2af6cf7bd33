"""Bshouty's CDNF learner (Exact learning Boolean functions via the monotone theory, 1995).

The hypothesis is an AND of DNFs, each monotone as seen from one zero of the target, its base.
Queries are polynomial in the sizes of the target's smallest DNF and CNF together.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from oraclelearn.classes.base import AnyClass, ConceptClass, Unbounded
from oraclelearn.classes.representation import express, find_name
from oraclelearn.cubes import Cube
from oraclelearn.errors import InputError, NotInClass, Stopped
from oraclelearn.learners.base import Hypothesis, Learner, Round
from oraclelearn.learners.stand_ins import Asking, counterexample, has_eq, has_mem, value_at
from oraclelearn.teachers.oracle import Oracle
from oraclesolvers.bits import ones, transpose
from oraclesolvers.circuit import FALSE, Circuit
from oraclesolvers.graph import Graph
from oraclesolvers.limits import check_time

MAX_TERMS = 20_000


@dataclass
class _MonotoneDnf:
    base: int
    cubes: list[Cube]
    literal: int = FALSE


class CdnfLearner(Learner):
    def __init__(self, concepts: AnyClass, oracle: Oracle, rng: np.random.Generator, complement: bool) -> None:
        super().__init__(concepts, oracle, rng)
        self.complement = complement
        self._graph = Graph()
        self._x = self._graph.inputs(oracle.inputs)
        self._factors: list[_MonotoneDnf] = []

    def rounds(self) -> Iterator[Round]:
        while True:
            check_time()
            x = yield from counterexample(self.oracle, self._circuit())
            if x is None:
                return
            if self.oracle.evidence.value_at[x] == self.complement:
                self._factors.append(_MonotoneDnf(x, []))
            else:
                for factor in self._factors:
                    if not any(cube.holds(x) for cube in factor.cubes):
                        low = yield from self._walk(x, factor.base)
                        cube = Cube(low ^ factor.base, low & ~factor.base)
                        factor.cubes.append(cube)
                        factor.literal = self._graph.or_(factor.literal, cube.literal(self._graph, self._x))

    def _walk(self, x: int, base: int) -> Asking[int]:
        start = None
        while start != x:
            start = x
            for i in ones(x ^ base):
                if (yield from value_at(self.oracle, x ^ 1 << i)) != self.complement:
                    x ^= 1 << i
        return x

    def _circuit(self) -> Circuit:
        root = self._graph.all(factor.literal for factor in self._factors)
        return self._graph.extract(self._x, [root ^ self.complement])

    def hypothesis(self) -> Hypothesis:
        circuit = self._circuit()
        return Hypothesis(circuit, find_name(self.concepts, circuit) if isinstance(self.concepts, ConceptClass) else None)
