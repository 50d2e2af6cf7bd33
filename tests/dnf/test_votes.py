import random
from statistics import median

import numpy as np
import pytest

from benchmarks.targets import description_bits, random_dnf
from oraclelearn.learners.dnf import votes
from oraclelearn.learners.dnf.consensus import Consensus
from oraclelearn.logic.cubes import Cube, cover_circuit
from oraclesolvers.graph import build
from tests.dnf.test_learning import learned
from tests.dnf.test_population import fitted


def table(inputs, ones, seed):
    points = random.Random(seed).sample(range(1 << inputs), ones)
    return cover_circuit([Cube.point(x, inputs) for x in points], inputs)


def ballots(population, x):
    covers = map(population.cover, range(population.size))
    return [any(term.holds(x) for term in cover) != population.negated for cover in covers]


@pytest.mark.parametrize("negated", [False, True])
def test_a_committees_circuit_is_its_majority(negated):
    population, _ = fitted(random_dnf(7, 3, 3, 0), 15, 0, negated=negated)
    assert population.size <= votes.COMMITTEE  # so all are on it
    circuit = votes.CommitteeVote(Consensus(population)).circuit()
    assert all(circuit(x) == (2 * sum(ballots(population, x)) > population.size) for x in range(128))


def test_a_table_is_the_majority_but_leans_to_earlier_tables_where_the_vote_is_close():
    population, examples = fitted(random_dnf(6, 3, 3, 1), 12, 1)
    shares = np.array([np.mean(ballots(population, x)) for x in range(64)])
    plain = votes.TableVote([population], np.zeros((0, 64), bool))
    assert all(plain.circuit()(x) == (shares[x] > 0.5) for x in range(64) if shares[x] != 0.5)
    earlier = plain.table ^ (abs(shares - 0.5) < 0.1)
    earlier[examples[0][0]] ^= True
    later = votes.TableVote([population], np.tile(earlier, (8, 1)))
    assert (later.table != plain.table).any()
    assert list(np.flatnonzero(later.table != earlier)) == [examples[0][0]]


@pytest.mark.parametrize("counterexamples", ["random", "least"])
def test_a_table_with_no_pattern_takes_fewer_queries_than_it_has_points(counterexamples):
    runs = [learned(table(6, 32, seed), seed=seed, counterexamples=counterexamples) for seed in range(3)]
    assert median(run.queries.total for run in runs) <= 56


def test_a_parity_is_not_learned_as_a_table():
    assert learned(build(10, lambda graph, x: graph.parity(x))).queries.total < 200


def test_with_no_size_small_dnfs_take_about_their_description_bits():
    runs = [learned(random_dnf(16, 4, 4, seed), seed=seed).queries.total for seed in range(500, 507)]
    assert median(runs) <= 1.1 * description_bits(16, 4, 4)


@pytest.mark.parametrize("inputs", [8, 16])
def test_no_vote_is_asked_where_eq_is_dear(inputs):
    target = random_dnf(inputs, 4, 4, 0)
    assert 2 * learned(target, costs={"eq": 10}).queries.eq < learned(target).queries.eq


def test_outputs_that_share_their_answers_are_asked_mem():
    several = build(6, lambda graph, x: [graph.apply(table(6, 32, seed), x)[0] for seed in range(12)])
    assert learned(several).queries.total <= 64 + 2 * 12
