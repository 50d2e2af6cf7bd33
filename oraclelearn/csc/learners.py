"""The two learners of every class. They differ only in how they come by the seeds."""

import math

import numpy as np

from oraclelearn.csc.construction import Construction
from oraclelearn.csc.distribution import Distribution
from oraclelearn.csc.oracles import MembershipOracle
from oraclelearn.csc.piecewise import Piecewise
from oraclelearn.csc.samples import Sample
from oraclelearn.csc.slices.base import Seeds
from oraclelearn.errors import InputError


def learn_efficiently(concepts: Construction, sample: Sample, epsilon: float) -> Piecewise:
    """Polynomial time: read the seeds from their codewords, and never search for one."""
    return _fit(concepts, decode_seeds(concepts, sample, epsilon), sample, epsilon)


def learn_unbounded(concepts: Construction, sample: Sample, epsilon: float) -> Piecewise:
    """Time exponential in the seed's length: find each seed by trying them all."""
    count = concepts.seed_count if any(part.needs_all_seeds for part in concepts.slices) else _depth(epsilon)
    seeds: dict[int, int] = {}
    for part in concepts.slices:
        seeds.update(part.search_seeds(sample, count, seeds))
    return _fit(concepts, seeds, sample, epsilon)


def learn_with_queries(
    concepts: Construction, oracle: MembershipOracle, budget: int, epsilon: float, rng: np.random.Generator
) -> Piecewise:
    """The efficient learner on `budget` points of its own choice."""
    if budget < 0:
        raise InputError(f"the budget of queries cannot be {budget}")
    return learn_efficiently(concepts, oracle.ask(query_plan(concepts, epsilon).draw(budget, rng)), epsilon)


def query_plan(concepts: Construction, epsilon: float) -> Distribution:
    """Half the queries go to the fields that encode seeds, if there are any. The others are uniform."""
    plan = Distribution.uniform(concepts.inputs)
    for part in concepts.slices:
        if fields := part.query_plan(_depth(epsilon)):
            plan = plan.mixed_with(fields)
    return plan


def decode_seeds(concepts: Construction, sample: Sample, epsilon: float) -> Seeds:
    """The efficient learner's seeds, by block. With too few examples some are missing or wrong."""
    found = (part.decode_seeds(sample, _depth(epsilon)) for part in concepts.slices)
    return {block: seed for seeds in found for block, seed in seeds.items()}


def _depth(epsilon: float) -> int:
    """How many seeds are worth having: guessing on all later blocks of Slice I costs at most ε/8."""
    if not 0 < epsilon < 1:
        raise InputError(f"ε must be between 0 and 1, not {epsilon}")
    return math.ceil(1 - math.log2(epsilon))


def _fit(concepts: Construction, seeds: Seeds, sample: Sample, epsilon: float) -> Piecewise:
    patches = [patch for part in concepts.slices for patch in part.fit(seeds, sample, epsilon)]
    return Piecewise(concepts.inputs, patches)
