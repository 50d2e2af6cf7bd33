"""One point of a curve: in each trial, the least sample with which a learner reaches its goal."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

import numpy as np

from oraclelearn.csc.catalog import parse
from oraclelearn.csc.construction import Construction
from oraclelearn.csc.distribution import Distribution
from oraclelearn.csc.experiments.streams import RealStream, SimulatedStream
from oraclelearn.csc.learners import decode_seeds, learn_efficiently, learn_unbounded, query_plan
from oraclelearn.csc.piecewise import Piecewise
from oraclelearn.csc.slices.equalizers import Intervals
from oraclelearn.csc.slices.pseudorandom import GeneratedCells
from oraclelearn.errors import Stopped
from oraclesolvers.bits import from_matrix

STEPS_PER_OCTAVE = 16  # sizes are tried on a grid with steps of 4.4%
TEST_POINTS = 1 << 17


@dataclass(frozen=True)
class Setting:
    """The goal is error ε, or with `goal_seeds`, that many first seeds."""

    spec: str
    epsilon: float
    noise: float = 0.0
    learner: Literal["efficient", "queries", "unbounded"] = "efficient"
    simulated: bool = False
    goal_seeds: int = 0


class Trial:
    """A random target and its sample. Intervals and §6 get the hard cases of their lower bounds."""

    def __init__(self, concepts: Construction, setting: Setting, rng: np.random.Generator) -> None:
        self.concepts, self.setting, self.rng = concepts, setting, rng
        self.name, self.distribution = concepts.random_name(rng), Distribution.uniform(concepts.inputs)
        match concepts.slices[-1]:
            case Intervals() as intervals:
                mass, at = (
                    intervals.region.size / 2**concepts.inputs,
                    concepts.name_bits - intervals.data_bits,
                )
                (data,) = from_matrix(intervals.narrow_data(8 * setting.epsilon / mass, rng)[None])
                self.name = data << at | self.name % (1 << at)
            case GeneratedCells(cells=cells):
                self.distribution = Distribution.skewed(concepts.inputs, cells, setting.epsilon)
        self.target = concepts.function(self.name)
        asked = query_plan(concepts, setting.epsilon) if setting.learner == "queries" else self.distribution
        self.stream = (SimulatedStream if setting.simulated else RealStream)(
            self.target, rng, setting.noise, asked
        )

    def hypothesis(self, size: int) -> Piecewise:
        learn = learn_unbounded if self.setting.learner == "unbounded" else learn_efficiently
        return learn(self.concepts, self.stream.first(size), self.setting.epsilon)

    def succeeds(self, size: int) -> bool:
        if size > self.stream.limit:
            raise Stopped(f"{self.stream.limit:,} examples did not reach the goal")
        if not self.setting.goal_seeds:
            return self.hypothesis(size).error(self.target, self.distribution) <= self.setting.epsilon
        found = decode_seeds(self.concepts, self.stream.first(size), self.setting.epsilon)
        return all(found.get(i) == self.concepts.seeds(self.name)[i] for i in range(self.setting.goal_seeds))

    def errors(self, size: int) -> dict[str, float]:
        """The error by two routes: from the masses of ranges, and on fresh points."""
        hypothesis, points = self.hypothesis(size), self.distribution.draw(TEST_POINTS, self.rng)
        return {
            "error": hypothesis.error(self.target, self.distribution),
            "tested_error": float(np.mean(hypothesis.labels(points) != self.target.labels(points))),
        }


def measure(setting: dict[str, Any], trials: int, seed: int) -> dict[str, Any]:
    """A job of the sweep runner: each trial's need, and the last trial's error when it met the goal."""
    point = Setting(**setting)
    concepts, needs, step = parse(point.spec), [], 12 * STEPS_PER_OCTAVE
    for index in range(trials):
        trial = Trial(concepts, point, np.random.default_rng([seed, index, zlib.crc32(repr(point).encode())]))
        step = least_step(trial.succeeds, near=step)
        needs.append(size_at(step))
    return {"needs": needs, **trial.errors(needs[-1])}


def size_at(step: int) -> int:
    return round(2 ** (step / STEPS_PER_OCTAVE))


def least_step(succeeds: Callable[[int], bool], near: int) -> int:
    """A step of the grid whose size succeeds while the one before fails. `near` is where to look first."""
    passes = cache(lambda step: step >= 0 and succeeds(size_at(step)))
    low = high = near
    stride = 2
    while passes(low):
        low, high, stride = low - stride, low, 2 * stride
    while not passes(high):
        low, high, stride = high, high + stride, min(2 * stride, STEPS_PER_OCTAVE)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if passes(middle) else (middle, high)
    return high
