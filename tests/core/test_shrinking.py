"""Smaller circuits, judged by truth tables or by SAT."""

import random

import pytest

from benchmarks import words
from oraclelearn import learn
from oraclelearn.covers import cover_of
from oraclelearn.formats import parse_expression
from oraclelearn.logic import shrinking
from oraclelearn.logic.cubes import cover_circuit
from oraclelearn.logic.shrinking import functions, moves, network, shrunk
from oraclesolvers.graph import build, output_of
from oraclesolvers.limits import time_limit
from oraclesolvers.sat import difference

WORK = 10_000_000


def tangle(inputs, gates, seed):
    """Some inputs are not read, and some outputs are constants, inputs or copies."""
    rng = random.Random(seed)

    def define(graph, x):
        pool = x[2:]
        for _ in range(gates):
            a, b = (bit ^ rng.getrandbits(1) for bit in rng.sample(pool, 2))
            pool.append(rng.choice((graph.and_, graph.and_, graph.xor))(a, b))
        return [*pool[-12:], 1, x[3] ^ 1, pool[-1] ^ 1]

    return build(inputs, define)


def two_level(circuit):
    parts = [
        cover_circuit(cover_of(output_of(circuit, j)), circuit.inputs) for j in range(len(circuit.outputs))
    ]
    return build(circuit.inputs, lambda graph, x: [graph.apply(part, x)[0] for part in parts])


@pytest.mark.parametrize("seed", range(12))
def test_the_function_is_kept(seed):
    circuit = tangle(5 + seed, 400, seed)
    small = shrunk(circuit, WORK, random.Random(seed).sample(range(circuit.inputs), 4))
    assert small.truth_tables() == circuit.truth_tables() and len(small.gates) < len(circuit.gates)


@pytest.mark.parametrize("source", [words.adder(4), words.rotator(16)], ids=repr)
def test_two_levels_shrink_to_the_size_of_their_source(source):
    small = shrunk(two_level(source), 5 * WORK, reversed(range(source.inputs)))
    assert difference(small, source) is None and len(small.gates) <= 1.2 * len(source.gates)


def test_the_walk_goes_on_when_the_diagrams_fill_their_room(monkeypatch):
    monkeypatch.setattr(shrinking, "MAX_NODES", 1 << 10)
    circuit = tangle(10, 300, 0)
    small = shrunk(circuit, 3 * WORK)
    assert small.truth_tables() == circuit.truth_tables() and len(small.gates) < len(circuit.gates)


def test_past_a_limit_it_comes_back_as_it_is(monkeypatch):
    circuit = tangle(14, 400, 0)
    with time_limit(0):
        assert shrunk(circuit, 1 << 60).truth_tables() == circuit.truth_tables()
    monkeypatch.setattr(shrinking, "MAX_NODES", 1 << 6)
    assert shrunk(circuit, WORK) is circuit


def test_a_wrong_result_would_fail_the_recheck(monkeypatch):
    monkeypatch.setattr(shrinking, "_smallest", lambda circuit, *_: words.adder(4))
    with pytest.raises(RuntimeError, match="recheck"):
        shrunk(~two_level(words.adder(4)), WORK)


def test_the_kernel_does_the_same_in_plain_python():
    circuit, results = two_level(words.adder(3)), []
    for walk in (moves.walk.in_plain_python, moves.walk):
        net, diagrams = network.new_network(circuit, 1), functions.new_functions(range(6), 1 << 13)
        assert network.refresh(net, diagrams)
        walk(net, diagrams, moves.new_search(net), 200_000, len(net.order))
        results.append(network.circuit_of(net))
    assert results[0] == results[1] and len(results[0].gates) < len(circuit.gates)


def test_a_learned_netlist_is_small_and_its_formulas_are_right():
    target = words.shuffled(words.multiplier(3), 0)
    result = learn(target, concepts="circuit")
    assert result.status == "proved" and result.circuit.truth_tables() == target.truth_tables()
    assert len(result.circuit.gates) <= 1.5 * len(target.gates)
    for j, output in enumerate(result):
        assert (
            difference(parse_expression(output.formula, result.input_names).circuit, output_of(target, j))
            is None
        )
