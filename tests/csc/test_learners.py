import tracemalloc

import numpy as np
import pytest

from oraclelearn import csc
from oraclelearn.csc import key_search
from oraclelearn.csc.catalog import parse
from oraclelearn.csc.distribution import Distribution
from oraclelearn.csc.learners import decode_seeds
from oraclelearn.errors import InputError

EPSILON = 3 / 64


def problem(spec, seed=0):
    concepts, rng = parse(f"{spec},preset=small"), np.random.default_rng(seed)
    name = concepts.random_name(rng)
    return concepts, name, concepts.function(name), rng


def error_on_fresh_points(hypothesis, target, rng):
    fresh = csc.ExampleOracle(target, rng).draw(50_000)
    return np.mean(hypothesis.labels(fresh.points) != fresh.labels)


@pytest.mark.parametrize(
    ("spec", "noise", "few", "many"),
    [
        ("3.1,g=16", 0, 8_000, 80_000),
        ("3.2,g=8", 0, 30_000, 300_000),
        ("3.2,g=2", 0.25, 80_000, 1_200_000),
        ("5,g1=1,g2=4", 0, 30_000, 500_000),
        ("5,g1=1,g2=2", 0.1, 50_000, 800_000),
        ("5-noise,cells=1024", 0.1, 50_000, 2_000_000),
        ("5-query,g1=1,g2=8", 0, 30_000, 1_000_000),
        ("5.3-sparse,g1=1,g2=1", 0, 30_000, 1_200_000),
    ],
)
def test_key_search_needs_few_examples_and_the_efficient_learner_many(spec, noise, few, many, monkeypatch):
    concepts, _, target, rng = problem(spec)
    sample = csc.ExampleOracle(target, rng, noise).draw(many)
    assert error_on_fresh_points(csc.learn_unbounded(concepts, sample[:few], EPSILON), target, rng) < EPSILON
    monkeypatch.delattr(key_search, "_search")  # the efficient learner must do without
    assert csc.learn_efficiently(concepts, sample[:few], EPSILON).error(target) > EPSILON
    assert error_on_fresh_points(csc.learn_efficiently(concepts, sample, EPSILON), target, rng) < EPSILON


def test_the_efficient_learner_reads_an_aes_key():
    concepts, rng = csc.concept_class("3.1", "full", g=8), np.random.default_rng(0)
    name = concepts.random_name(rng)
    sample = csc.ExampleOracle(concepts.function(name), rng).draw(250_000)
    assert decode_seeds(concepts, sample, EPSILON) == concepts.seeds(name)
    assert decode_seeds(concepts, sample[:100_000], EPSILON) == {}


@pytest.mark.parametrize(
    ("spec", "budget"), [("5-query,g1=1,g2=64", 400_000), ("5.3-sparse,g1=1,g2=64", 600_000)]
)
def test_queries_succeed_where_as_many_examples_fail(spec, budget):
    concepts, _, target, rng = problem(spec)
    oracle = csc.MembershipOracle(target, rng)
    hypothesis = csc.learn_with_queries(concepts, oracle, budget, EPSILON, rng)
    assert oracle.queries == budget
    assert error_on_fresh_points(hypothesis, target, rng) < EPSILON
    sample = csc.ExampleOracle(target, rng).draw(budget)
    assert csc.learn_efficiently(concepts, sample, EPSILON).error(target) > EPSILON


def test_the_literal_class_leaves_the_efficient_learner_at_its_floor():
    concepts, name, target, rng = problem("5.3-literal,g1=4,g2=2")
    sample = csc.ExampleOracle(target, rng).draw(1_500_000)
    assert decode_seeds(concepts, sample, 1 / 2) == {i: concepts.seeds(name)[i] for i in range(2)}
    in_slice_two = Distribution.over(concepts.slices[1].region.split(1), np.ones(1))
    error = csc.learn_efficiently(concepts, sample, 1 / 2).error(target, in_slice_two) / 4
    assert error == pytest.approx((8 - 2 + 1) / (8 * 8), abs=0.005)
    assert error_on_fresh_points(csc.learn_unbounded(concepts, sample, 1 / 256), target, rng) < 1 / 256


@pytest.mark.parametrize(("spec", "noise"), [("4.1,cells=64", 0), ("4.1,cells=64", 0.3), ("4.2,cells=64", 0)])
def test_equalizers_are_learned(spec, noise):
    concepts, _, target, rng = problem(spec)
    sample = csc.ExampleOracle(target, rng, noise).draw(20_000)
    assert error_on_fresh_points(csc.learn_efficiently(concepts, sample, EPSILON), target, rng) < EPSILON


def test_on_the_skewed_distribution_only_key_search_does_with_few_examples():
    concepts, _, target, rng = problem("6")
    skewed = Distribution.skewed(32, 1024, 1 / 16)
    sample = csc.ExampleOracle(target, rng, distribution=skewed).draw(6000)
    assert np.mean(sample.points < 1 << 22) == pytest.approx(3 / 4, abs=0.02)
    assert csc.learn_unbounded(concepts, sample[:200], 1 / 16).error(target) == 0
    errors = [
        csc.learn_efficiently(concepts, sample[:size], 1 / 16).error(target, skewed) for size in (1000, 6000)
    ]
    assert errors[0] > 1 / 16 > errors[1]


@pytest.mark.parametrize("section", csc.catalog.SECTIONS)
@pytest.mark.parametrize("learn", [csc.learn_efficiently, csc.learn_unbounded])
def test_no_examples_give_the_zero_function(section, learn):
    concepts, _, target, rng = problem(section)
    hypothesis = learn(concepts, csc.ExampleOracle(target, rng).draw(0), EPSILON)
    assert not hypothesis.labels(rng.integers(1 << 32, size=100)).any()


def test_noise_flips_its_share_of_labels():
    _, _, target, rng = problem("3.1")
    sample = csc.ExampleOracle(target, rng, 0.2).draw(50_000)
    assert np.mean(sample.labels != target.labels(sample.points)) == pytest.approx(0.2, abs=0.01)


def test_batches_take_constant_memory():
    concepts, rng = csc.concept_class("3.1", "full"), np.random.default_rng(0)
    oracle = csc.ExampleOracle(concepts.function(concepts.random_name(rng)), rng)
    for _ in oracle.batches(2_000_000):  # buffers are allocated and kernels compiled before the measurement
        pass
    tracemalloc.start()
    total = sum(len(batch) for batch in oracle.batches(5_000_001))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert total == 5_000_001
    assert peak < 10_000_000  # the points alone would take 40 MB


def test_bad_arguments_are_refused():
    concepts, _, target, rng = problem("4.2")
    with pytest.raises(InputError, match="noise rate"):
        csc.ExampleOracle(target, rng, 0.5)
    with pytest.raises(InputError, match="without noise"):
        csc.learn_efficiently(concepts, csc.ExampleOracle(target, rng, 0.1).draw(10), EPSILON)
    with pytest.raises(InputError, match="between 0 and 1"):
        csc.learn_unbounded(concepts, csc.ExampleOracle(target, rng).draw(10), 0)
    with pytest.raises(InputError, match="budget"):
        csc.learn_with_queries(concepts, csc.MembershipOracle(target, rng), -1, EPSILON, rng)
