import gzip
from itertools import chain
from random import Random

import pytest

from oraclesolvers.cnf import Cnf, Qcnf, signed
from oraclesolvers.dimacs import parse_dimacs
from oraclesolvers.errors import InputError
from oraclesolvers.formula_files import read_formula, write_formula
from oraclesolvers.gates import recover_qbf
from oraclesolvers.graph import Graph
from oraclesolvers.qbf import Qbf
from oraclesolvers.qcir import parse_qcir
from oraclesolvers.solving import solve


def truth_of(formula, chosen=()):
    """Of a `Qcnf`, by trying both values of each variable that the literals `chosen` leave."""
    for depth, block in enumerate(formula.blocks):
        for variable in block:
            if variable not in chosen and -variable not in chosen:
                return (any, all)[depth % 2](
                    truth_of(formula, (*chosen, lit)) for lit in (variable, -variable)
                )
    return formula.cnf.is_model(chosen)


def test_dimacs_as_people_write_it(tmp_path):
    text = "\ufeffc ind 1 0\r\nc independent of x\r\nP CNF 5 4 2\r\n\r\n1\t-2\r\n 3 0 2 0\r\ncc note\r\n"
    text += "c p show 2 4\r\nx1 -2 0\r\nx 3 4 0\r\n%\r\n0\r\n"
    (tmp_path / "a.cnf.gz").write_bytes(gzip.compress(text.encode()))
    assert read_formula(tmp_path / "a.cnf.gz") == Cnf(5, [[1, -2, 3], [2]], [[1, -2], [3, 4]], [1, 2, 4])


def test_unquantified_variables_are_outermost():
    formula = parse_dimacs("p cnf 4 1\na 2 0\na 4 0\ne 3 0\n1 2 3 0\n")
    assert formula.blocks == [[1], [2, 4], [3]]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.cnf", "", "not a DIMACS file"),
        ("a.cnf", "color,count\ncyan,3\n", "not a DIMACS file"),
        ("a.cnf", "hello", "line 1: expected a clause"),
        ("a.cnf", "p cnf 2 1\n1 two 0", "line 2: expected whole numbers"),
        ("a.cnf", "p cnf 2 2\n1 0", "promises 2 clauses"),
        ("a.cnf", "p cnf 2 1\n1 2", "does not end with 0"),
        ("a.cnf", "p wcnf 2 1\n3 1 0", "line 1: expected 'p cnf"),
        ("a.cnf", "p cnf 99999999999 0", "limit"),
        ("a.cnf", "p cnf 1 0\np cnf 1 0", "line 2: a second"),
        ("a.cnf", "c p show -1 0\n1 0", "line 1: expected variables"),
        ("a.cnf", "p cnf 3 2\n1 2\nx 3 0\n0", "line 3: the clause before"),
        ("a.cnf.gz", "p cnf 1 0", "cannot read"),
        ("a.qdimacs", "p cnf 1 0\na 1 0\ne 1 0", "line 3: variable 1 is quantified twice"),
        ("a.qdimacs", "1 0\na 1 0", "line 2: a quantifier line after"),
        ("a.qcir", "exists(a)", "one output"),
        ("a.qcir", "exists(a)\noutput(g)\ng = and(a, b)", "line 3: 'b' is neither"),
        ("a.qcir", "output(g)\ng = and(h)\nh = or(g)", "depends on itself"),
        ("a.qcir", "output(g)\ng = and()\ng = or()", "line 3: 'g' is defined twice"),
        ("a.qcir", "exists(a)\noutput(g)\ng = xor(a)", "line 3: xor takes 2"),
        ("a.qcir", "output(g)\ng = nand()", "line 2: unknown gate"),
        ("a.qcir", "output(g)\nh = exists(a; a)\ng = and(h, a)", "'a' is used outside"),
    ],
)
def test_faults_are_named(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        read_formula(tmp_path / name)


def test_gate_recovery_keeps_truth_and_witnesses(random_cnf):
    rng, seen = Random(1), set()
    for _ in range(400):
        cnf = random_cnf(rng, 8, rng.randint(0, 9), xors=rng.random() < 0.2, width=rng.randint(2, 4))
        order, cuts = rng.sample(range(1, 9), 8), sorted(rng.choices(range(9), k=rng.randint(1, 4)))
        formula = Qcnf([order[a:b] for a, b in zip([0, *cuts], [*cuts, 8], strict=True)], cnf)
        solution = solve(formula)
        seen.add(truth := truth_of(formula))
        assert bool(solution.verdict) == truth
        assert truth_of(formula, [int(v) if b else -int(v) for v, b in solution.witness.items()]) == truth
    assert seen == {True, False}


@pytest.mark.parametrize("name", ["a.qdimacs", "a.qcir", "a.QCIR.gz"])
def test_a_qbf_survives_writing(tmp_path, name, random_literal, expand):
    rng = Random(2)
    for _ in range(80):
        graph = Graph()
        blocks = [graph.inputs(rng.randint(0, 3)) for _ in range(rng.randint(1, 4))]
        qbf = Qbf.of(graph, blocks, random_literal(rng, graph, list(chain(*blocks)) or [0], 12))
        write_formula(qbf, tmp_path / name, ["two\nlines"])
        assert bool(solve(tmp_path / name).verdict) == expand(qbf)


def test_recovery_finds_all_gates_of_an_encoding(random_literal):
    rng = Random(3)
    for _ in range(40):
        graph = Graph()
        x, y = graph.inputs(3), graph.inputs(3)
        qbf = Qbf.of(graph, [x, y], random_literal(rng, graph, x + y, 30))
        assert recover_qbf(qbf.to_qcnf()).matrix.inputs == 6


def test_xors_survive_writing_in_both_forms(tmp_path, random_cnf):
    cnf = random_cnf(Random(5), 8, 3, xors=1)
    cnf.add_xor([1, -2, 3, 4, -5, 6, 7])
    cnf.shown = [2, 5]
    for name in ("a.xcnf", "a.cnf"):
        write_formula(cnf, tmp_path / name)
    plain = read_formula(tmp_path / "a.cnf")

    def models(formula):
        variables = range(1, formula.variables + 1)
        return sorted(
            m % 256 for m in range(1 << formula.variables) if formula.is_model(signed(variables, m))
        )

    assert read_formula(tmp_path / "a.xcnf") == cnf
    assert not plain.xors and plain.variables > 8 and models(plain) == models(cnf) != []
    with pytest.raises(InputError, match="write clauses as"):
        write_formula(cnf, tmp_path / "a.qcir")


def test_quantifier_gates_in_both_polarities():
    rng = Random(4)

    def formula(names, depth, lines):
        """Returns the name of a random gate, and its meaning as a function of the variables' values."""
        if not depth:
            name = rng.choice(names)
            return name, lambda values: values[name]
        kind = rng.choice(["and", "or", "xor", "ite", "not", "exists", "forall"])
        if kind in ("exists", "forall"):
            bound, fold = rng.choice("abc"), any if kind == "exists" else all
            body, inner = formula([*names, bound, bound], depth - 1, lines)
            text, meaning = f"{kind}({bound}; {body})", lambda v: fold(inner(v | {bound: b}) for b in (0, 1))
        else:
            (p, f), (q, g), (r, h) = (formula(names, depth - 1, lines) for _ in range(3))
            text, meaning = {
                "and": (f"and({p}, {q})", lambda v: f(v) and g(v)),
                "or": (f"or({p}, -{q})", lambda v: f(v) or not g(v)),
                "xor": (f"xor({p}, {q})", lambda v: bool(f(v)) != bool(g(v))),
                "ite": (f"ite({p}, {q}, {r})", lambda v: g(v) if f(v) else h(v)),
                "not": (f"and(-{p})", lambda v: not f(v)),
            }[kind]
        lines.append(f"g{len(lines)} = {text}")
        return f"g{len(lines) - 1}", meaning

    for _ in range(150):
        lines = []
        output, meaning = formula(["x", "y"], 4, lines)
        qbf = parse_qcir("\n".join(["forall(x)", "exists(y)", f"output({output})", *lines]))
        truth = all(any(meaning({"x": x, "y": y}) for y in (0, 1)) for x in (0, 1))
        assert bool(solve(qbf).verdict) == truth


@pytest.mark.parametrize("bad", ["1 - 2 0", "99999999 0", "1 two 0"])
def test_a_long_file_is_read_in_stretches_and_a_fault_keeps_its_line(bad):
    clauses = "\n1 -2\n3 0 4 0\n" * 9000
    assert parse_dimacs(clauses).clauses == [[1, -2, 3], [4]] * 9000
    with pytest.raises(InputError, match="line 27003:"):
        parse_dimacs(f"{clauses}c\n\n{bad}\n1 0\n")
