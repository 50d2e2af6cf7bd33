"""Each class's circuit against its definition, written out in plain Python."""

import json
from itertools import combinations_with_replacement, product

import pytest
from click.testing import CliRunner

from oraclelearn.classes.enumeration import enumerate_concepts
from oraclelearn.classes.registry import parse_class
from oraclelearn.cli import main
from oraclelearn.formats import read_target

POINTS = range(8)
LITERALS = [frozenset(x for x in POINTS if x >> i & 1 == value) for i in range(3) for value in (0, 1)]
CONSTANTS = {frozenset(), frozenset(POINTS)}


def where(holds):
    return frozenset(filter(holds, POINTS))


def terms(signed, width):
    pairs = [
        (mask, value) for mask in POINTS for value in (POINTS if signed else [7]) if mask.bit_count() <= width
    ]
    return {where(lambda x, m=mask, v=value: (x ^ v) & m == 0) for mask, value in pairs} | CONSTANTS


def thresholds(weight):
    return {
        where(lambda x, w=w, t=t: sum(w[i] for i in range(3) if x >> i & 1) >= t)
        for w in product(range(-weight, weight + 1), repeat=3)
        for t in range(-7, 8)
    }


def branching(depth, is_list):
    if not depth:
        return CONSTANTS
    below = branching(depth - 1, is_list)
    return {
        a & test | b - test for test in LITERALS for a in (CONSTANTS if is_list else below) for b in below
    }


DEFINITIONS = {
    "singleton": {frozenset([x]) for x in POINTS},
    "monomial:width=2": terms(True, 2),
    "monotone-dnf:terms=2": {a | b for a, b in combinations_with_replacement(terms(False, 3), 2)},
    "monotone-dnf:terms=3,width=1": {a | b | c for a, b, c in product(terms(False, 1), repeat=3)},
    "parity": {where(lambda x, m=m: (x & m).bit_count() % 2) for m in POINTS},
    "parity:width=2": {where(lambda x, m=m: (x & m).bit_count() % 2) for m in range(7)},
    "interval": {frozenset(range(low, end)) for low in POINTS for end in range(9)},
    "threshold": thresholds(1),
    "threshold:weight=2": thresholds(2),
    "decision-list": branching(4, is_list=True),
    "decision-list:length=2": branching(2, is_list=True),
    "decision-tree:depth=2": branching(2, is_list=False),
    "decision-tree:depth=0": CONSTANTS,
}


@pytest.mark.parametrize("canonical", [True, False])
@pytest.mark.parametrize("spec", DEFINITIONS)
def test_a_class_holds_what_its_definition_says(spec, canonical):
    listed = enumerate_concepts(parse_class(spec, 3), canonical)
    tables = map(listed.table, range(len(listed)))
    assert {where(lambda x, t=table: t >> x & 1) for table in tables} == DEFINITIONS[spec]


@pytest.mark.parametrize("spec", DEFINITIONS)
def test_formulas_read_back(spec):
    concepts = parse_class(spec, 3)
    listed = enumerate_concepts(concepts)
    for index in range(0, len(listed), 3):
        formula = concepts.formula(listed.name(index), "abc")
        assert read_target(f"(a & b & c & 0) | {formula}").circuit.truth_tables() == [listed.table(index)]


def test_an_absorbed_term_is_not_printed():
    assert parse_class("monotone-dnf:terms=3", 3).formula(0b0100_0111_0011, "abc") == "(a & b) | c"


def test_there_are_1882_threshold_functions_of_four_inputs():
    assert len(enumerate_concepts(parse_class("threshold:weight=3", 4))) == 1882  # OEIS A000609


def test_the_command_lists_each_class_with_its_options():
    listed = json.loads(CliRunner().invoke(main, ["classes", "--json"]).stdout)["classes"]
    assert "decision-tree:depth=N" in [row["spec"] for row in listed]
    assert all(row["description"] for row in listed)
