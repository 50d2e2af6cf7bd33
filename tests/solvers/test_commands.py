import json
from random import Random

import pytest
from click.testing import CliRunner

from oraclelearn.cli import main
from oraclesolvers.cnf import Cnf, signed
from oraclesolvers.counting import COUNTERS, backends, count
from oraclesolvers.dimacs import to_dimacs
from oraclesolvers.errors import InputError
from oraclesolvers.formula_files import read_formula
from oraclesolvers.solving import solve
from oraclesolvers.verdict import Verdict


@pytest.fixture
def command(tmp_path):
    def invoke(verb, text, *options):
        (tmp_path / "formula").write_text(text)
        return CliRunner().invoke(main, [verb, str(tmp_path / "formula"), *options])

    return invoke


@pytest.fixture(params=COUNTERS)
def counter(request):
    if request.param in ("approxmc", "ganak"):
        pytest.importorskip(f"py{request.param}")
    return request.param


@pytest.mark.parametrize(
    ("text", "status", "output"),
    [
        ("p cnf 2 2\n-1 0\nx1 2 0\n", 10, "s SATISFIABLE\nv -1 2 0\n"),
        ("p cnf 1 2\n-1 0\n1 0\n", 20, "s UNSATISFIABLE\n"),
        ("p cnf 3 2\na 3 0\ne 1 0\n3 1 0\n3 -1 0\n", 20, "s UNSATISFIABLE\nv -3 0\n"),
        ("#QCIR-G14\nexists(p)\nforall(q)\noutput(g)\ng = or(p, q)\n", 10, "s SATISFIABLE\nv p 0\n"),
    ],
)
def test_solve_prints_competition_lines(command, text, status, output):
    result = command("solve", text)
    assert (result.exit_code, result.stdout) == (status, output)


def test_the_time_limit(command, pigeons):
    result = command("solve", to_dimacs(pigeons), "--timeout", "0.1", "--json")
    assert (result.exit_code, json.loads(result.stdout)["result"]) == (0, "unknown")
    assert command("count", to_dimacs(pigeons), "--timeout", "0.1", "--backend", "hash").exit_code == 3


def test_count_says_whether_it_is_exact(command):
    assert command("count", "p cnf 4 1\n1 2 0\n", "--backend", "hash").stdout == "12 (exact, by hash)\n"
    wide = "p cnf 12 1\n1 2 3 4 5 6 7 8 9 10 11 12 0\n"
    result = json.loads(command("count", wide, "--backend", "hash", "--json").stdout)
    assert not result["exact"] and result["interval"][0] <= 4095 <= result["interval"][1]
    assert len(command("count", "p cnf 20000 0\n").stdout.split()[0]) == 6021


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("p cnf 1 0\nc p weight 1 0.3 0\n", [], "weighted counting"),
        ("p cnf 1 0\nw 1 0.3\n", [], "weighted counting"),
        ("p cnf 1 1\na 1 0\n1 0\n", [], "is a QBF"),
        ("p cnf 1 0\n", ["--delta", "0"], "delta must"),
        ("p cnf 200000 0\n", [], "limit"),
    ],
)
def test_count_refuses_by_name(command, text, options, message):
    result = command("count", text, *options)
    assert result.exit_code == 2 and message in result.stderr


def test_a_missing_counter_says_what_to_install(monkeypatch, random_cnf):
    monkeypatch.setattr(backends, "find_spec", lambda name: None)
    cnf = random_cnf(Random(0), 5, 5)
    assert count(cnf).counter == "hash"
    with pytest.raises(InputError, match="pip install py"):
        count(cnf, backend="ganak")


def test_counters_agree_with_brute_force(counter, random_cnf):
    rng = Random(1)
    for _ in range(40):
        cnf = random_cnf(rng, 9, rng.randint(0, 16), xors=rng.randint(0, 2), width=rng.randint(2, 4))
        cnf.shown = sorted(rng.sample(range(1, 10), rng.randint(0, 9)))
        mask = sum(1 << variable - 1 for variable in cnf.shown)
        truth = len({m & mask for m in range(512) if cnf.is_model(signed(range(1, 10), m))})
        low, high = count(cnf, backend=counter, delta=0.05).interval
        assert low <= truth <= high


def test_public_counts(counter, expected):
    for path, value in expected("cnf/").items():
        if not read_formula(path).weighted:
            low, high = count(path, backend=counter).interval
            assert low <= int(value) <= high, path.name
        assert bool(solve(path).verdict) == (value != "0")


def test_public_qbfs(expected):
    for path, value in expected("qbf/").items():
        hard = path.name.startswith("BLOCKS")
        verdict = solve(path, timeout=0.5 if hard else None).verdict
        assert verdict.value == value or (hard and verdict is Verdict.UNKNOWN), path.name


def test_auto_counts_a_large_narrow_formula_exactly(random_cnf):
    pytest.importorskip("pyganak")
    triples = Cnf(300, [[v, v + 1, v + 2] for v in range(1, 300, 3)])
    assert count(triples).interval == (7**100, 7**100)
    assert count(random_cnf(Random(0), 80, 500)).counter != "ganak"


def test_too_many_blocks_are_refused(command):
    prefix = "".join(f"{'ae'[v % 2]} {v} 0\n" for v in range(1, 1001))
    result = command("solve", f"{prefix}x {' '.join(map(str, range(1, 1001)))} 0\n")
    assert result.exit_code == 2 and "limit of 300 quantifier blocks" in result.stderr
