"""The class K, its adversary, its learners, and the representation problem."""

import math
import runpy
from pathlib import Path

import pytest

from oraclelearn import InputError, learn
from oraclelearn.analysis.rep import rep_by_learning, rep_by_qbf
from oraclelearn.classes.dnf import Dnf
from oraclelearn.classes.enumeration import enumerate_concepts
from oraclelearn.classes.k import K, term_through
from oraclelearn.classes.registry import parse_class
from oraclelearn.classes.table import table_circuit
from oraclelearn.teachers.k_adversary import KAdversary
from oraclesolvers.bits import unpack
from oraclesolvers.graph import build
from tests.engines.brute_force import random_name, table_of, valid_names

K8 = K(8, gates=1)
K8_NAMES = 2**4 * (8 * 9 * 9) * (10 * 2)  # t; the gate's operator and operands; the output and its sign


def term_tables(inputs):
    terms = {term_through(x, inputs) for x in range(1 << inputs)}
    return [sum(term.holds(x) << x for x in range(1 << inputs)) for term in terms]


def test_k_is_each_circuit_or_each_term():
    k = parse_class("k:gates=1", 4)
    circuits = {table_of(k.circuits, name) for name in valid_names(k.circuits)}
    expected = {c | t for c in circuits for t in term_tables(4)}
    listed = enumerate_concepts(k)
    assert {listed.table(i) for i in range(len(listed))} == expected
    assert all(table_of(k, listed.name(i)) == listed.table(i) for i in range(len(listed)))
    assert enumerate_concepts(K8, canonical=False).weights.sum() == K8_NAMES


@pytest.mark.parametrize("inputs", [0, 3])
def test_k_needs_an_even_number_of_inputs(inputs):
    with pytest.raises(InputError, match="even number"):
        parse_class("k:gates=1", inputs)


def against_adversary(concepts, **options):
    """The queries asked, once it is seen that one target explains every answer and was learned."""
    adversary, rounds = KAdversary(concepts), []
    result = learn(adversary, concepts=concepts, check=False, on_round=rounds.append, **options)
    (target,) = adversary.target.truth_tables()
    assert result.circuit.truth_tables() == [target]
    for query, answer in ((each.query, each.answer) for each in rounds if each.query):
        if query.x is not None:
            assert answer.yes == target >> query.x & 1
        else:
            one, zero = query.claims.truth_tables()
            counterexamples = one & ~target | zero & target
            assert not counterexamples if answer.yes else counterexamples >> answer.x & 1
    return result.queries.total


@pytest.mark.parametrize("options", [{"engine": "exact"}, {"engine": "hash"}, {"learner": "cegis"}], ids=str)
def test_proposition_22(options):
    assert against_adversary(K8, protocol="eq", **options) >= 2**4 - 1


@pytest.mark.parametrize("protocol", ["mem", "sub", "sup", "proj-eq"])
def test_the_adversary_is_truthful_under_any_protocol(protocol):
    assert against_adversary(K(4, gates=0), protocol=protocol) > 0


@pytest.mark.parametrize("engine", ["exact", "hash"])
def test_proposition_23(engine):
    options = {"protocol": "eq", "hypotheses": "circuit", "engine": engine}
    bound = math.ceil(math.log2(K8_NAMES))
    assert against_adversary(K8, **options) < 2**4 - 1 <= bound
    for seed in range(3):
        target = K8.concept(random_name(K8, seed))
        result = learn(target, concepts=K8, **options)
        assert result.circuit.truth_tables() == target.truth_tables()
        assert result.queries.total <= bound


THEOREM_25 = {"protocol": "proj-eq", "hypotheses": "circuit", "learner": "projective"}


@pytest.mark.parametrize(("k", "seed"), [(K(2, 0), 0), (K(6, 2), 0), (K8, 1), (K8, 2)], ids=str)
def test_theorem_25(k, seed):
    target, rounds = k.concept(random_name(k, seed)), []
    result = learn(target, concepts=k, on_round=rounds.append, **THEOREM_25)
    assert [table_of(k, result.outputs[0].name)] == target.truth_tables()
    assert result.queries.total <= k.name_bits + 2
    for each in rounds:
        (h,) = each.query.hypothesis.truth_tables()
        assert any(h & t == t for t in term_tables(k.inputs)), "a hypothesis is not of the form c ∨ t"


def test_projection_escapes_the_adversary():
    assert against_adversary(K(12, gates=0), **THEOREM_25) < 2**6 // 4


def test_the_projective_learner_names_what_it_needs_and_sees_a_target_outside_k():
    with pytest.raises(InputError, match="hypotheses 'circuit'"):
        learn("a & b", concepts="k:gates=0", protocol="proj-eq", learner="projective")
    assert learn("a ^ b ^ c ^ d", concepts="k:gates=1", **THEOREM_25).status == "not-in-class"


@pytest.mark.parametrize(
    "decide",
    [
        rep_by_qbf,
        rep_by_learning,
        lambda *problem: rep_by_learning(*problem, engine="hash"),
        lambda *problem: rep_by_learning(*problem, protocol="proj-eq"),
    ],
    ids=["qbf", "eq", "eq by hashing", "proj-eq"],
)
@pytest.mark.parametrize("concepts", [K(4, 1), Dnf(4, 2, 2), Dnf(4, 0)], ids=str)
def test_rep_agrees_with_enumeration(concepts, decide):
    listed = enumerate_concepts(concepts)
    for seed in range(4):
        member = listed.table(seed * 37 % len(listed))
        for table in (member, member ^ 1 << 5 * seed):
            name = decide(concepts, table_circuit(table, 4))
            assert (name is None) == (listed.index(table) is None)
            assert name is None or (concepts.validator(name) and table_of(concepts, name) == table)


@pytest.mark.parametrize("decide", [rep_by_qbf, rep_by_learning])
def test_rep_refuses_a_circuit_of_another_shape(decide):
    with pytest.raises(InputError, match="4 inputs and 1 output"):
        decide(K(4, 0), build(4, lambda graph, x: unpack(1, 2)))


def test_the_example(capsys):
    example = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "class_k.py"))
    assert example["proper"].queries.total >= 15 > example["majority"].queries.total
    assert f"{K8_NAMES:,} names" in capsys.readouterr().out
