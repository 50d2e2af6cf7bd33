from itertools import chain
from random import Random

import pytest

from oraclesolvers.bits import literals_for, ones, pack, to_text
from oraclesolvers.calls import tally
from oraclesolvers.graph import Graph
from oraclesolvers.limits import time_limit
from oraclesolvers.prefix_search import oracle_of, prefix_search
from oraclesolvers.qbf import Qbf, QbfSolver, game, imitation, solve_qbf
from oraclesolvers.sat import CircuitSolver
from oraclesolvers.verdict import Verdict
from oraclesolvers.words import equal


@pytest.fixture
def random_qbf(random_literal):
    def make(rng):
        graph = Graph()
        blocks = [graph.inputs(rng.randint(0, 3)) for _ in range(rng.randint(1, 6))]
        inputs = list(chain(*blocks)) or [1]
        parts = [random_literal(rng, graph, rng.sample(inputs, len(inputs)), 12) for _ in range(3)]
        return Qbf.of(graph, blocks, graph.mux(*parts))

    return make


@pytest.mark.parametrize(
    ("backend", "formulas"), [(None, 600), ("minisat", 50), ("depqbf", 60), ("qdimacs:depqbf", 15)]
)
def test_random_formulas_agree_with_expansion(backend, formulas, random_qbf, expand, needs):
    if backend and "depqbf" in backend:
        needs("depqbf")
    rng, seen = Random(1), set()
    for _ in range(formulas):
        qbf = random_qbf(rng)
        verdict, witness = solve_qbf(qbf, backend)
        seen.add(verdict)
        assert bool(verdict) == expand(qbf)
        assert (witness is None) == (bool(verdict) == qbf.outer % 2)
        if witness is not None:
            assert expand(qbf.after(witness, qbf.sizes[qbf.outer])) == bool(verdict)
    assert seen == {Verdict.TRUE, Verdict.FALSE}


@pytest.mark.parametrize(("backend", "runs"), [(None, 150), ("depqbf", 8)])
def test_requirements_and_assumptions_accumulate(backend, runs, random_literal, expand, needs):
    if backend:
        needs(backend)
    rng = Random(2)
    for _ in range(runs):
        graph = Graph()
        x, inner = graph.inputs(4), [graph.inputs(2) for _ in range(3)]
        solver, winners = QbfSolver(graph, backend), set(range(16))
        for _ in range(3):
            blocks = inner[: rng.randint(0, 3)]
            literal = graph.any(random_literal(rng, graph, [*chain(*blocks), *x], 10) for _ in range(2))
            solver.require(literal, *blocks)
            qbf = Qbf.of(graph, [x, *blocks], literal)
            winners = {move for move in winners if expand(qbf.after(move, 4))}
            low = rng.getrandbits(2)
            fitting = {move for move in winners if move & 3 == low}
            assert bool(solver.solve(literals_for(x[:2], low))) == bool(fitting)
            assert not fitting or solver.value(x) in fitting


def test_a_call_is_tallied_once_at_its_level_and_obeys_its_limits():
    graph = Graph()
    x, y, z = (graph.inputs(4) for _ in range(3))
    solver = QbfSolver(graph)
    with tally() as calls:
        solver.require(graph.or_(equal(graph, x, y) ^ 1, graph.all(y)), y)
        assert solver.solve(steps=1) is Verdict.UNKNOWN
        with time_limit(0):
            assert solver.solve() is Verdict.UNKNOWN
        solver.require(equal(graph, y, z), y, z)
        assert solver.solve() and solver.value(x) == 15
    assert calls == {"sigma2": 2, "sigma3": 1}


def test_prefix_search_finds_the_first_solution(random_literal):
    rng = Random(3)
    for _ in range(60):
        graph = Graph()
        x, toward = graph.inputs(6), rng.getrandbits(6)
        literal = random_literal(rng, graph, x, 15)
        solutions = ones(graph.extract(x, [literal]).truth_tables()[0])
        first = min(solutions, key=lambda s, toward=toward: to_text(s ^ toward, 6), default=None)
        assert prefix_search(6, oracle_of(CircuitSolver(graph), x, [literal]), toward=toward) == first


def test_prefix_search_skips_the_bits_that_a_witness_settles():
    asked = []
    only = pack([0, 0, 1, 0, 0, 1, 0, 0])
    assert prefix_search(8, lambda prefix, length: asked.append(length), witness=only) == only
    assert asked == [3, 6]


def test_a_reply_that_copies_the_move_is_guessed():
    """Constant replies would need 2^24 rounds."""
    graph = Graph()
    x, y = graph.inputs(24), graph.inputs(24)
    solver = QbfSolver(graph)
    solver.require(equal(graph, y, [graph.xor(a, b) for a, b in zip(x, [*x[1:], 1], strict=True)]) ^ 1, y)
    assert solver.solve(steps=3000) is Verdict.FALSE


def test_guesses_never_change_an_answer(random_literal, expand, monkeypatch):
    monkeypatch.setattr(game, "_PLAIN_ROUNDS", 0)
    monkeypatch.setattr(imitation, "_STREAK", 1)
    rng = Random(4)
    for _ in range(100):
        graph = Graph()
        x, y, z = graph.inputs(6), graph.inputs(4), graph.inputs(rng.randint(0, 2))
        copied = [random_literal(rng, graph, rng.sample(x, 6), rng.randint(0, 2)) for _ in y]
        escape = graph.all(random_literal(rng, graph, rng.sample(x + y + z, 6), 3) for _ in range(5))
        qbf = Qbf.of(graph, [x, y, z], graph.or_(equal(graph, y, copied) ^ 1, escape))
        assert bool(solve_qbf(qbf)[0]) == expand(qbf)
