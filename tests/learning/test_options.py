"""Options with many values, constraints and skips, under every class and engine, against brute force."""

import enum
import random

import numpy as np
import pytest

from oraclelearn import SKIP, InputError, learn, parse_expression
from oraclelearn.domain import Domain
from oraclelearn.domain.terms import prime_terms, terms_circuit, terms_formula
from tests.learning.test_session import INPUTS, box, configurations, holds, is_right

SMALL = {"mode": ["r", "w", "a"], "level": [4, 1, 9], "sync": [True, False]}


def small(mode, level, sync):
    return SKIP if mode == "a" and not sync else mode == "w" and level >= 4


@pytest.mark.parametrize(
    "options",
    [
        {},
        *({"concepts": spec} for spec in ("cnf", "circuit", "dnf:width=2", "cnf:clauses=2", "monomial")),
        *(
            {"concepts": spec}
            for spec in ("junta:k=2", "circuit:gates=1", "decision-tree:depth=2", "threshold")
        ),
        *({"concepts": "dnf:terms=1", "engine": engine} for engine in ("exact", "sample", "hash")),
        *({"learner": learner} for learner in ("cdnf", "cdnf-complement")),
        *({"learner": learner, "concepts": "dnf:terms=1"} for learner in ("cegis", "distinguishing")),
        {"concepts": "junta:k=2", "protocol": "mem"},
        {"engine": "exact"},
    ],
    ids=str,
)
@pytest.mark.parametrize("valid", [None, 'mode != "a" | sync'])
def test_every_class_and_engine_takes_options_and_skips(options, valid):
    def function(config):
        assert valid is None or small(**config) is not SKIP
        return small(**config)

    result = learn(function, inputs=SMALL, valid=valid, **options)
    assert result.status == "proved" and is_right(result, small, SMALL)
    assert all(
        holds([cause], w) and small(**w) is True
        for cause, w in zip(result[0].causes, result[0].witnesses, strict=True)
    )
    assert is_right(learn(result.formula, inputs=SMALL), small, SMALL)


def test_the_causes_are_in_the_options_own_words():
    result = learn(box, inputs=INPUTS)
    assert result[0].causes == [{"opt": ["-O1"], "g": [True]}, {"lto": [True], "threads": [5, 6, 7, 8]}]
    assert result.formula == '(opt == "-O1" & g) | (lto & threads >= 5)'


def test_a_mapping_is_never_ignored():
    result = learn(lambda mode, level: mode == "w", inputs={"mode": ["r", "w"], "level": range(9)})
    assert result.formula == 'mode == "w"'


def test_values_of_any_type_reach_the_function_and_the_journal(tmp_path):
    colour = enum.Enum("Colour", "RED GREEN")
    inputs = {
        "c": list(colour),
        "shape": [None, (1, 2), [3]],
        "rate": np.array([0.5, 0.25, 1.0]),
        "one": ["only"],
    }

    def rule(c, shape, rate, one):
        return c is colour.GREEN and shape == [3] and rate < 1

    for _ in range(2):
        result = learn(rule, inputs=inputs, journal=tmp_path / "j")
        assert result[0].causes == [{"c": [colour.GREEN], "shape": [[3]], "rate": [0.25, 0.5]}]
    assert result.replayed and learn(result.formula, inputs=inputs).formula == result.formula
    with pytest.raises(InputError, match="another target"):
        learn(rule, inputs=inputs | {"rate": [0.25, 0.5, 1.0]}, journal=tmp_path / "j")


def test_a_vectorised_function_gets_a_column_for_each_option():
    result = learn(lambda mode, level, sync: (mode == "w") & (level >= 4), inputs=SMALL, vectorized=True)
    assert result.formula == 'mode == "w" & level >= 4'


@pytest.mark.parametrize("seed", range(20))
def test_any_terms_print_parse_and_reduce_to_the_same_function(seed):
    rng = random.Random(seed)
    inputs = {"a b": ["x", 'q"', "z", "", "7"], "-n": range(-2, 4), "in": [False, True], "true": ["u", "v"]}
    domain = Domain.of(inputs)
    terms = [
        tuple((i, rng.randrange(1, domain.options[i].every_level)) for i in sorted(rng.sample(range(4), 2)))
        for _ in range(3)
    ]
    rows = domain.levels(domain.listed).tolist()
    expected = [any(all(levels >> row[i] & 1 for i, levels in term) for term in terms) for row in rows]
    for some in (terms, prime_terms(domain, terms_circuit(domain, terms), domain.allowed)):
        netlist = parse_expression(terms_formula(domain, some))
        assert list(map(domain.circuit(netlist.circuit, netlist.input_names), domain.listed)) == expected


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ('opt in {"-O1", "-O2"} & threads<3', lambda c: c["opt"] != "-O0" and c["threads"] < 3),
        ('~opt != "-O1" | threads > 6.5', lambda c: c["opt"] == "-O1" or c["threads"] > 6),
        ("lto == False & threads <= 2", lambda c: not c["lto"] and c["threads"] <= 2),
    ],
)
def test_constraints_are_counted_listed_and_kept(text, rule):
    domain = Domain.of(INPUTS).where(text)
    expected = {domain.point(config) for config in configurations(INPUTS) if rule(config)}
    assert set(domain.listed) == expected and domain.size == len(expected)
    assert set(domain.draw(60, np.random.default_rng(0))) <= expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"inputs": {"a": "rw"}}, "a list or a range"),
        ({"inputs": {"a": []}}, "from 1 to"),
        ({"inputs": {"a": range(10**12)}}, "from 1 to"),
        ({"inputs": {"a": [1, True]}}, "told apart"),
        ({"valid": 'opt == "-O3"'}, "has no value '-O3'"),
        ({"valid": 'opt > "-O1"'}, "only numbers are ordered"),
        ({"valid": "debug"}, "'debug' is not among the inputs"),
        ({"valid": "lto & ~lto"}, "no configuration meets"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        learn(lambda config: pytest.fail("asked"), **{"inputs": INPUTS} | options)


def test_a_comparison_needs_its_options_values():
    with pytest.raises(InputError, match="needs the values"):
        learn("n >= 3 & n >= 5")


TABLED = {"opt": ["", "-O2", "-Os"], "jobs": [4, 1, 16], "--lto": [False, True], "cc": ["gcc", "clang"]}


def given(tmp_path, text):
    (file := tmp_path / "runs.csv").write_bytes(text.encode())
    result = learn(lambda _: False, inputs=TABLED, outputs=["fails"], examples=file, max_queries=0)
    return {tuple(result.domain.values(x)): y for x, y in result.answers.items()}


@pytest.mark.parametrize(
    "text",
    [
        "opt,jobs,--lto,cc,failed\n-O2,16,1,clang,1\n,4,0,gcc,0\n,4,1,gcc,0\n",
        "-O2,16,1,clang,Fail\n,4,X,gcc,Pass",
        "\ufeffMay;;\r\n\r\n;CC;Result;LTO;Jobs;Opt\r\n0;Clang;FAIL;yes;16.0;'-O2\r\n1;gcc ;pass;-;4;\r\n",
    ],
)
def test_a_table_of_examples_names_values(tmp_path, text):
    passing = {("", 4, lto, "gcc"): 0 for lto in (False, True)}
    assert given(tmp_path, text) == {("-O2", 16, True, "clang"): 1} | passing


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("opt,jobs,--lto,cc,failed\n-O2,4,1,gcc,1\n-O3,4,1,gcc,1\n", "line 3: '-O3' is no value of 'opt'"),
        ("opt,jobs,--lto,failed\n-O2,4,1,1\n", "line 1: expected one column named 'cc'"),
    ],
)
def test_a_table_with_other_values_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        given(tmp_path, text)
