import random
from collections import Counter

import numpy as np
import pytest

from benchmarks.targets import random_dnf
from oraclelearn import kernels
from oraclelearn.learners.dnf import coverage, gibbs, population
from oraclelearn.learners.dnf.consensus import Consensus
from oraclelearn.learners.dnf.population import Population
from oraclelearn.learners.dnf.state import Examples, Scratch
from oraclelearn.logic.cubes import Cube, cover_circuit
from oraclelearn.observations import Evidence


def fitted(target, count, seed, terms=None, width=None, negated=False):
    rng = random.Random(seed)
    examples = [(x, bool(target(x))) for x in {rng.getrandbits(target.inputs) for _ in range(count)}]
    members = Population(
        Evidence.of(target.inputs, examples), terms, width, negated, np.random.default_rng(seed)
    )
    members.catch_up()
    assert members.refit(200)
    return members, examples


@pytest.mark.parametrize(
    ("terms", "width", "negated"), [(None, None, False), (None, None, True), (3, 3, False)]
)
def test_every_member_fits_every_example_and_the_bounds(terms, width, negated):
    members, examples = fitted(random_dnf(70, 3, 3, 1), 100, 1, terms, width, negated)
    for member in range(members.size):
        cover = members.cover(member)
        assert all(any(cube.holds(x) for cube in cover) == (value != negated) for x, value in examples)
        assert terms is None or (len(cover) <= terms and all(cube.width <= width for cube in cover))


@pytest.mark.parametrize("negated", [False, True])  # so that a word's sign bit is a positive example
def test_the_kernel_gives_one_result_compiled_or_not(monkeypatch, negated):
    covers = []

    def compiled(*arguments):
        kernels._compile(gibbs.evolve.__wrapped__, arguments)(*arguments)

    for version in (gibbs.evolve.in_plain_python, compiled):
        monkeypatch.setattr(population, "evolve", version)
        members, _ = fitted(random_dnf(7, 2, 3, 0), 120, 0, negated=negated)
        covers.append(([members.cover(i) for i in range(members.size)], members.members.bits.tolist()))
    assert covers[0] == covers[1]


def test_one_term_is_drawn_by_its_prior():
    """Given one positive, a term of width w has the prior's weight times (1.4 / 2)^w, on any inputs."""
    members = Population(Evidence.of(4, [(0b1111, True)]), 1, None, False, np.random.default_rng(0))
    members.catch_up()
    seen = Counter()
    for _ in range(600):
        assert members.refit(10)
        seen.update(members.cover(i)[0].mask for i in range(members.size))
    prior = [0.03, *(0.7 / (width + 2) ** 1.5 * 0.7**width for width in range(1, 5))]
    for mask in range(16):
        width = mask.bit_count()
        expected = prior[width] / sum(prior) / (1, 4, 6, 4, 1)[width]
        assert seen[mask] / seen.total() == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("freeing", [False, True])
def test_a_split_is_as_even_as_it_says(freeing):
    members, _ = fitted(random_dnf(20, 3, 3, 2), 25, 2)
    cube, share = Consensus(members).split(freeing)
    covers = [members.cover(i) for i in range(members.size)]
    inside = sum(any(t.mask & ~cube.mask == 0 and t.holds(cube.value) for t in cover) for cover in covers)
    assert share == min(inside, members.size - inside) / members.size > 0.3


def test_repair_ends_where_each_added_literal_costs_more_errors_than_it_mends():
    symmetric = cover_circuit([Cube.point(x, 9) for x in range(512) if 3 <= x.bit_count() <= 6], 9)
    for seed in range(3):
        members, _ = fitted(symmetric, 120, seed)
        assert not members.members.errors.any()


@pytest.mark.parametrize("inputs", [5, 64, 130])
def test_screening_keeps_every_literal_with_at_most_one_error(inputs):
    rng = random.Random(inputs)
    members, examples = fitted(random_dnf(inputs, 2, 3, 0), 90, 0)
    words, screened = Examples.of(members.evidence, False), 0
    scratch = Scratch.of(words, members.members, inputs, members.rng)
    scratch.exposed[:] = words.positive | words.negative
    for _ in range(30):
        term = np.zeros(inputs, np.int8)
        for i in rng.sample(range(inputs), rng.randrange(2, 5)):
            term[i] = rng.choice([-1, 1])
        inside = [
            e for e in examples if all(term[i] == 2 * (e[0] >> i & 1) - 1 for i in term.nonzero()[0].tolist())
        ]
        errors = {i: sum(x >> i & 1 != value for x, value in inside) for i in range(inputs) if not term[i]}
        views = map(kernels._as_views, (words, scratch, term))
        covered, wrong, count = coverage.screen(*views, coverage.list_literals(scratch, term))
        found = {i: scratch.mismatches[i] for i in scratch.candidates[:count].tolist()}
        assert (covered, wrong) == (len(inside), sum(not value for _, value in inside))
        assert found.items() <= errors.items()
        assert all(i in found for i, misses in errors.items() if min(misses, covered - misses) <= 1)
        screened += len(found) < len(errors)
    assert screened or inputs == 5


def test_a_query_moves_the_inputs_that_the_evidence_points_to():
    """One of the first 16 inputs is in the term, so half of those halve the members."""
    evidence = Evidence.of(200, [(0, True), (0xFFFF, False)])
    members = Population(evidence, 1, None, False, np.random.default_rng(0))
    assert members.fit()
    assert members.fit()
    cube, share = Consensus(members).split(freeing=False)
    assert share > 0.3
    assert 0 < cube.value < 0xFFFF
