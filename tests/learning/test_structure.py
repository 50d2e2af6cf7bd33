"""Circuits with no small DNF, judged by SAT or by truth tables."""

import random

import pytest

from benchmarks import words
from oraclelearn import learn
from oraclelearn.errors import Stopped
from oraclelearn.formats import parse_expression
from oraclelearn.logic.diagrams import Diagrams
from oraclelearn.protocols import EQ, Query
from oraclelearn.teachers import miter
from oraclesolvers.graph import build, output_of
from oraclesolvers.sat import difference
from oraclesolvers.words import at_least, at_most, look_up


def random_function(inputs, outputs, seed):
    rng = random.Random(seed)
    return build(inputs, lambda g, x: [look_up(g, rng.getrandbits(1 << inputs), x) for _ in range(outputs)])


def parsed(result, output):
    return parse_expression(output.formula, result.input_names).circuit


@pytest.mark.parametrize("source", [words.adder(8), words.comparator(12), words.rotator(8)], ids=repr)
@pytest.mark.parametrize("protocol", ["mem+eq", "mem"])
def test_word_circuits_come_out_exact_and_small(source, protocol):
    target = words.shuffled(source, 1)
    result = learn(target, concepts="circuit", protocol=protocol)
    assert result.status in ("proved", "tested") and difference(result.circuit, target) is None
    assert len(result.circuit.gates) <= 2 * len(source.gates)


def test_a_python_function_is_learned_down_to_bits_that_random_tests_never_reach():
    def less(x):
        return sum(bit << i for i, bit in enumerate(x[:16])) < sum(bit << i for i, bit in enumerate(x[16:]))

    assert difference(learn(less, inputs=32, concepts="circuit").circuit, words.comparator(16)) is None


@pytest.mark.parametrize("seed", range(8))
def test_a_read_once_formula_takes_a_gate_for_each_input(seed):
    target = words.read_once(30, seed)
    result = learn(target, concepts="circuit", seed=seed)
    assert result.status == "proved" and len(result.circuit.gates) == 29 and result.queries.total < 1500
    assert " where t1 = " in result.formula and difference(parsed(result, result[0]), target) is None


def test_a_wide_parity_does_not_ask_about_every_pair_and_a_group_within_it_is_found():
    target = build(121, lambda g, x: g.xor(g.parity(x[5:120]), g.and_(g.parity(x[:5]), x[120])))
    result = learn(target, concepts="circuit")
    assert result.status == "proved" and len(result.circuit.gates) == 120 and result.queries.total < 4500


@pytest.mark.parametrize(("least", "most"), [(12, 24), (7, 7), (8, 14)])
def test_a_function_that_counts_some_literals_is_learned_as_a_counter(least, most):
    def define(graph, x):
        literals = [bit ^ (i % 3 == 0) for i, bit in enumerate(x[:24])]
        return graph.and_(at_least(graph, literals, least), at_most(graph, literals, most))

    result = learn(words.shuffled(build(30, define), 0), concepts="circuit")
    assert result.status == "proved" and len(result.circuit.gates) < 6 * 24


@pytest.mark.parametrize("protocol", ["mem+eq", "sub+sup"])
@pytest.mark.parametrize("seed", range(4))
def test_functions_with_no_structure_are_learned_too(monkeypatch, protocol, seed):
    monkeypatch.setattr("oraclelearn.learners.structure.diagram.NARROW", 100)
    target = random_function(4 + seed, 3, seed)
    result = learn(target, concepts="circuit", protocol=protocol, seed=seed)
    assert result.status == "proved" and result.circuit.truth_tables() == target.truth_tables()


@pytest.mark.parametrize("concepts", ["dnf", "cnf"])
def test_a_function_with_no_small_dnf_stays_a_circuit_and_only_a_pla_refuses(tmp_path, monkeypatch, concepts):
    monkeypatch.setattr("oraclelearn.learners.growing.STAGES", [(20, 1)])
    target = words.shuffled(words.parity(16), 0)
    result = learn(target, concepts=concepts)
    assert result.status == "proved" and parsed(result, result[0]).truth_tables() == target.truth_tables()
    result.save(tmp_path / "f.blif")
    with pytest.raises(Stopped, match="terms"):
        result.save(tmp_path / "f.pla")


def test_what_passes_the_limit_stops_and_the_other_outputs_are_kept(monkeypatch):
    monkeypatch.setattr("oraclelearn.learners.structure.diagram.MAX_NODES", 40)
    monkeypatch.setattr("oraclelearn.learners.structure.diagram.LEAST_LIMIT", 20)
    monkeypatch.setattr("oraclelearn.learners.growing.STAGES", [])
    product = words.multiplier(6)
    target = build(12, lambda graph, x: [graph.apply(product, x)[j] for j in (5, 2, 6, 1)])
    result = learn(target, concepts="circuit")
    assert [output.status for output in result] == ["stopped", "proved", "stopped", "proved"]
    assert "limit of 40 nodes" in result[0].note and "limit of 20 nodes" in result[2].note
    assert difference(result[1].circuit, output_of(target, 1)) is None


@pytest.mark.parametrize("seed", range(5))
def test_reordering_keeps_the_functions_and_the_diagram_reduced(seed):
    circuit, rng = random_function(6, 3, seed), random.Random(seed)
    diagrams = Diagrams(range(6))
    roots = diagrams.of(circuit, 10**6)
    diagrams.keep(roots)
    diagrams.reorder(rng.sample(range(6), 6))
    before = len(diagrams)
    diagrams.sift(diagrams.order[2:4])
    assert len(diagrams) == len(diagrams.below(roots)) <= before
    assert diagrams.of(circuit, 10**6) == roots
    for x in range(64):
        point = {i: x >> i & 1 for i in range(6)}
        assert sum(diagrams.restricted(root, point) << j for j, root in enumerate(roots)) == circuit(x)


@pytest.mark.parametrize("seed", range(5))
def test_the_teacher_finds_the_same_counterexample_by_diagram_as_by_sat(seed):
    teacher, near = miter.Miter(words.read_once(14, seed)), random.Random(seed).getrandbits(14)
    query = Query(EQ, hypothesis=words.read_once(14, seed + 9))
    assert teacher._by_diagram(query, near, 10**6) == teacher._by_sat(query, near, 10**6) is not None


def test_the_teacher_proves_a_parity_in_another_order():
    query = Query(EQ, hypothesis=words.shuffled(words.parity(64), 0))
    assert miter.Miter(words.parity(64)).counterexample(query, None) is None
