"""The classes, their specs and their enumeration."""

from collections import Counter
from dataclasses import dataclass
from itertools import product
from typing import Literal

import pytest

from oraclelearn.classes import registry
from oraclelearn.classes.base import ConceptClass, Unbounded
from oraclelearn.classes.circuit import Circuits
from oraclelearn.classes.dnf import Dnf
from oraclelearn.classes.enumeration import enumerate_concepts, enumerate_fitting, fits
from oraclelearn.classes.junta import Junta
from oraclelearn.classes.narrow_dnf import NarrowDnf
from oraclelearn.classes.registry import parse_class
from oraclelearn.classes.representation import express, find_name
from oraclelearn.classes.table import Table, table_circuit
from oraclelearn.errors import InputError, Stopped
from oraclelearn.formats import read_target
from oraclesolvers.bits import truth_columns
from oraclesolvers.graph import build
from tests.engines.brute_force import random_name, table_of, valid_names
from tests.engines.examples import SMALL_CLASSES, random_table, two_output_sketch

TINY = [
    Junta(3, 2),
    Junta(2, 5),
    Junta(0, 1),
    Junta(1, 1),
    Circuits(3, 1),
    Circuits(2, 1, "aig"),
    Circuits(0, 1),
    Circuits(3, 0),
    NarrowDnf(3, 2),
    NarrowDnf(2, 0, negated=True),
    Dnf(3, 2, 2),
    random_table(3, 6, seed=1),
    two_output_sketch(),
]


def tables(concepts):
    listed = enumerate_concepts(concepts)
    return {listed.table(i) for i in range(len(listed))}


@pytest.mark.parametrize("concepts", TINY, ids=lambda concepts: type(concepts).__name__)
def test_enumeration_agrees_with_trying_every_name(concepts):
    expected = Counter(table_of(concepts, name) for name in valid_names(concepts))
    listed = enumerate_concepts(concepts, canonical=False)
    assert {listed.table(i): listed.weights[i] for i in range(len(listed))} == expected
    assert all(table_of(concepts, listed.name(i)) == listed.table(i) for i in range(len(listed)))
    assert tables(concepts) == set(expected)


@pytest.mark.parametrize("basis", ["aig", "xaig"])
def test_canonical_circuits_reach_every_function_of_their_size(basis):
    reached, chains = {0}, {frozenset(truth_columns(3))}
    for gates in range(5):
        reached |= {table for chain in chains for table in chain}
        assert tables(Circuits(3, gates, basis)) == reached | {table ^ 0xFF for table in reached}
        chains = {
            chain | {new}
            for chain in chains
            for a, b in product(chain, repeat=2)
            for new in (a & b, a & ~b, a | b, *([a ^ b] if basis == "xaig" else []))
            if gates < 4
        }


def test_published_counts():
    assert [len(tables(Circuits(4, gates))) for gates in range(4)] == [10, 70, 526, 3000]  # Knuth, 7.1.2
    assert len(enumerate_concepts(Junta(9, 3))) == 84 * 218 + 36 * 10 + 9 * 2 + 2


@pytest.mark.parametrize("spec", ["circuit:gates=2", "junta:k=2", "dnf:width=1", "cnf:width=1", "table"])
def test_a_formula_reads_back_as_its_concept(spec):
    concepts, labels = SMALL_CLASSES[spec], list("abcd")
    for seed in range(12):
        name = random_name(concepts, seed)
        parsed = read_target(f"({concepts.formula(name, labels)})")
        columns = [truth_columns(4)[labels.index(label)] for label in parsed.input_names]
        assert parsed.circuit.simulate(columns, 0xFFFF) == [table_of(concepts, name)]


def test_a_sketch_chooses_its_output_by_extra_inputs():
    sketch = two_output_sketch()
    for name, x in product(range(64), range(8)):
        assert [sketch.concept(name)(x | output << 3) for output in (0, 1)] == [
            sketch.netlist.circuit(x | name << 3) >> output & 1 for output in (0, 1)
        ]
    assert sketch.formula(0b001010, "abc").splitlines() == ["y = a", "z = a"]


def test_a_class_that_is_too_large_is_refused_without_listing_it():
    for concepts in (Circuits(6, 5), Dnf(60, 10), Junta(18, 4), NarrowDnf(20, 3)):
        assert not fits(concepts)
        with pytest.raises(Stopped, match="too large to enumerate"):
            enumerate_concepts(concepts)


def test_find_name_by_search():
    majority = build(12, lambda graph, x: graph.mux(graph.xor(x[2], x[7]), x[11], x[2]))
    for holds, lacks in [
        (Junta(12, 3), Junta(12, 2)),
        (Circuits(12, 4), Circuits(12, 3)),
        (Dnf(12, 3), Dnf(12, 2)),
    ]:
        assert express(holds, majority).truth_tables() == majority.truth_tables()
        assert find_name(lacks, majority) is None
    assert express(Unbounded(12, "dnf"), majority) is majority


def test_a_transcribed_circuit_keeps_its_function():
    for table in range(256):
        assert table_of(Circuits(3, 12), Circuits(3, 12).transcribe(table_circuit(table, 3))) == table
    assert Circuits(2, 3, "aig").transcribe(build(2, lambda graph, x: graph.xor(*x))) is None


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("dnf", Unbounded(5, "dnf")),
        ("circuit", Unbounded(5, "circuit")),
        (" DNF: Terms = 4 , width=3,", Dnf(5, 4, 3)),
        ("cnf:clauses=2", Dnf(5, 2, negated=True)),
        ("cnf:width=2", NarrowDnf(5, 2, negated=True)),
        ("circuit:basis=AIG,gates=3", Circuits(5, 3, "aig")),
    ],
)
def test_specs(spec, expected):
    assert parse_class(spec, 5) == expected


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("dfn", "unknown class 'dfn'"),
        ("junta", "k is missing; the form is junta:k=N"),
        ("dnf:size=3", "no option 'size'"),
        ("dnf:terms", "terms needs a value"),
        ("dnf:terms=1,terms=2", "given twice"),
        ("dnf:terms=-1", "whole number"),
        ("dnf:terms=" + "9" * 5000, "whole number"),
        ("dnf:width=30", "too large"),
        ("circuit:gates=2,basis=nand", "xaig or aig"),
        ("circuit:gates=5000", "at most 100 gates"),
        ("junta:k=40", "at most 16"),
        ("table", "file needs a value"),
        ("table:absent.truth", "absent.truth"),
        (3, "a class is a spec"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_spec_names_its_fault(spec, message):
    with pytest.raises(InputError, match=message):
        parse_class(spec, 60)


def test_classes_from_files_fix_their_inputs(tmp_path):
    rows, netlist = tmp_path / "Two, Rows.truth", tmp_path / "lock.bench"
    rows.write_text("1000\n0110\n")
    netlist.write_text("INPUT(key0)\nINPUT(a)\nOUTPUT(y)\ny = XOR(a, key0)\n")
    assert parse_class(f"table:{rows}") == Table(2, (0b1000, 0b0110))
    assert tables(parse_class(f"sketch:{netlist},params=key*", 1)) == {0b01, 0b10}
    for spec, inputs, message in [
        (f"table:{rows}", 3, "has 2 inputs, not 3"),
        (f"sketch:{netlist}", None, "no input of the sketch matches"),
        ("junta:k=2", None, "needs the number of inputs"),
    ]:
        with pytest.raises(InputError, match=message):
            parse_class(spec, inputs)


def test_a_registered_class_takes_its_options_from_its_fields(monkeypatch):
    @dataclass
    class Literals(ConceptClass):
        """One input, perhaps negated."""

        inputs: int
        which: Literal["first", "last"] = "first"
        name_bits = 1

        def evaluate(self, graph, name, x):
            return graph.xor(name[0], x[0 if self.which == "first" else -1])

    monkeypatch.setattr(registry, "CLASSES", dict(registry.CLASSES))
    registry.register("literals", Literals)
    assert tables(parse_class("literals:which=last", 2)) == {0b1100, 0b0011}
    assert registry.usage("literals") == "literals:[which=first|last]"
    assert registry.description("literals") == "One input, perhaps negated."
    with pytest.raises(InputError, match="taken"):
        registry.register("dnf", Literals)


@pytest.mark.parametrize("spec", SMALL_CLASSES)
def test_examples_cut_the_listing_short(spec, monkeypatch):
    monkeypatch.setattr("oraclelearn.classes.names.FREE_PREFIXES", 16)
    monkeypatch.setattr("oraclelearn.classes.names.BLOCK", 100)
    concepts = SMALL_CLASSES[spec]
    whole = enumerate_concepts(concepts, canonical=False)
    known, target = 0b0100_0001_0000_1000, whole.table(len(whole) // 2)
    part = enumerate_fitting(concepts, False, [(x, bool(target >> x & 1)) for x in (3, 8, 14)])
    weights = [{some.table(i): some.weights[i] for i in range(len(some))} for some in (whole, part)]
    assert weights[1] == {table: n for table, n in weights[0].items() if not (table ^ target) & known}
