"""Types of query beyond the paper's: those that are shipped, and those that a user defines."""

import json
import shlex
import subprocess
import sys
from itertools import product
from pathlib import Path

import pytest
from click.testing import CliRunner

from oraclelearn import (
    InputError,
    QueryType,
    Session,
    Teacher,
    compare,
    dimension,
    learn,
    parse_class,
    register_query,
    run_sweep,
)
from oraclelearn.analysis.dimension import OptimalAdversary
from oraclelearn.cli import main
from oraclelearn.protocols import QUERY_TYPES
from oraclelearn.teachers.adversary import Adversary
from tests.analysis.test_dimension import brute_force_of, random_class

DISTANCE = QueryType("distance", answers=lambda f, h, inside: [(f ^ h).bit_count()])
# The teacher may choose, where both are true.
SIDE = QueryType(
    "side", answers=lambda f, h, inside: ["more"] * bool(f & ~h) + ["less"] * bool(h & ~f) or ["same"]
)
OPPOSITE = QueryType("opposite", lambda graph, h, inside: (h ^ 1, h))
CUBE_ONLY = {"takes_cube": True, "takes_hypothesis": False}
COUNT = QueryType("count", answers=lambda f, h, inside: [(f & inside).bit_count()], **CUBE_ONLY)
VOID = QueryType("void", lambda graph, h, inside: (0, inside), **CUBE_ONLY)
BARE_VOID = QueryType("restricted-void", VOID.claim, restricted=True, **CUBE_ONLY)
WEIGHT = QueryType("weight", answers=lambda f, h, inside: [f.bit_count()], takes_hypothesis=False)
OWN = (DISTANCE, SIDE, OPPOSITE, COUNT, VOID, BARE_VOID, WEIGHT)

WRONG = {
    "eq": lambda f, h: f ^ h,
    "sub": lambda f, h: h & ~f,
    "sup": lambda f, h: f & ~h,
    "disjoint": lambda f, h: f & h,
    "exhaustive": lambda f, h: ~(f | h),
    "void": lambda f, cube: f & cube,
    "opposite": lambda f, h: ~(f ^ h),
}


@pytest.fixture(autouse=True)
def registered():
    for query_type in OWN:
        register_query(query_type)
    yield
    for query_type in OWN:
        del QUERY_TYPES[query_type.name]


def queries_by_definition(concepts, hypotheses, protocol):
    """For each query, the sets of concepts that its answers keep."""
    points = range(1 << concepts.inputs)

    def allowed(kind, f, h):
        if kind == "mem":
            return [f >> h & 1]
        if kind in ("count", "weight"):
            return [sum(f >> x & h >> x & 1 for x in points)]
        if kind in ("distance", "side"):
            return QUERY_TYPES[kind].answers(f, h, None)
        wrong = [x for x in points if WRONG[kind.removeprefix("restricted-")](f, h) >> x & 1]
        return [bool(wrong)] if kind.startswith("restricted") else wrong or ["yes"]

    cubes = {sum(1 << x for x in points if x & mask == y & mask) for mask in points for y in points}
    subjects = {"mem": points, "weight": [-1]} | dict.fromkeys(["count", "void", "restricted-void"], cubes)
    for kind in protocol.split("+"):
        for h in subjects.get(kind, hypotheses.rows):
            words = {word for f in concepts.rows for word in allowed(kind, f, h)}
            yield {frozenset(f for f in concepts.rows if word in allowed(kind, f, h)) for word in words}


@pytest.mark.parametrize(
    "protocol",
    [
        *("disjoint", "exhaustive", "disjoint+exhaustive", "opposite", "distance", "side", "mem+side"),
        *("count", "void", "restricted-void", "eq+weight"),
        *(
            "restricted-eq",
            "restricted-sub",
            "sub+restricted-sup",
            "restricted-disjoint",
            "eq+restricted-sub",
        ),
    ],
)
def test_dimensions_match_the_definitions(protocol):
    for seed in range(12):
        concepts = random_class(seed, 2 + seed % 2, 6 - 2 * (seed % 2))
        hypotheses = concepts if seed % 4 < 2 else random_class(-seed, concepts.inputs, 3)
        result = dimension(concepts, protocol, hypotheses=hypotheses)
        expected = brute_force_of(concepts, list(queries_by_definition(concepts, hypotheses, protocol)))
        assert (result.general_dimension, result.learning_complexity) == expected, seed


@pytest.mark.parametrize("protocol", ["restricted-sup", "restricted-proj-eq", "distance", "side"])
def test_the_best_adversary_forces_the_learning_complexity(protocol):
    result = dimension("monomial", protocol, inputs=2)
    teacher = OptimalAdversary(result.game)
    run = learn(teacher, concepts=result.game.concepts, protocol=protocol, check=False)
    assert run.queries.total >= result.learning_complexity and len(teacher.space) == 1
    assert {row["answer"] for row in result.scheme_rows()} <= {"yes", "no", "more", "less", "same", *"01234"}


SERVED = [
    *product(["disjoint", "disjoint+exhaustive", "mem+opposite"], ["exact", "hash", "paper", "sample"]),
    *product(
        ["restricted-eq", "restricted-sub", "restricted-sup", "restricted-proj-eq"],
        ["exact", "hash", "paper"],
    ),
    *product(["distance", "side", "count"], ["exact", "auto"]),
    *product(["void"], ["exact", "hash", "paper", "sample"]),
    *product(["restricted-void"], ["exact", "hash", "paper"]),
]


@pytest.mark.parametrize(("protocol", "engine"), SERVED)
def test_every_engine_that_serves_a_type_learns_with_it(protocol, engine):
    concepts = parse_class("dnf:terms=1", 3)
    teacher = Adversary(concepts)
    result = learn(teacher, concepts=concepts, protocol=protocol, engine=engine)
    assert not result.status.exit_code and teacher.space.tables() == result.circuit.truth_tables()


def test_a_class_too_large_to_list():
    options = {"inputs": [*"abcdefghijklmnopqrstu"], "concepts": "dnf:terms=1,width=1"}
    result = learn("~m", protocol="restricted-sub+restricted-sup", **options)
    assert result.formula == "~m" and result.queries.total <= 43


@pytest.mark.parametrize(("protocol", "engine"), [("restricted-eq", "sample"), ("distance", "hash")])
def test_other_engines_say_which_one_to_use(protocol, engine):
    with pytest.raises(InputError, match="use exact"):
        learn("a & b", concepts="dnf:terms=1", protocol=protocol, engine=engine)


class Parity(Teacher):
    input_names, output_names = ("a", "b", "c"), ("f",)

    def answers(self, query_type):
        return True

    def member(self, x):
        return x.bit_count() & 1

    def counterexample(self, query, output):
        return next((x for x in range(8) if query.shows(x) == self.member(x)), None)


def test_a_bare_no_fails_the_check():
    assert learn(Parity(), concepts="dnf:terms=1", protocol="restricted-eq").status == "not-in-class"


@pytest.mark.parametrize(
    "protocol", ["restricted-sub", "distance", "side", "count", "void", "restricted-void"]
)
def test_a_journal_keeps_bare_answers(protocol, tmp_path):
    options = {"concepts": "dnf:terms=2,width=2", "protocol": protocol, "journal": tmp_path / "journal"}
    first, again = (learn("a & ~b | c", **options) for _ in range(2))
    assert again.replayed == again.queries.total == first.queries.total > 0
    reseeded = learn("a & ~b | c", seed=1, **options)
    assert reseeded.queries.total == 0 and reseeded.formula == first.formula
    assert ('"h"' in options["journal"].read_text()) == QUERY_TYPES[protocol].takes_hypothesis


@pytest.mark.parametrize("protocol", ["restricted-eq", "distance"])
def test_a_session_and_a_program_give_bare_answers(protocol, tmp_path):
    session = Session(inputs=2, concepts="singleton", protocol=protocol)
    while questions := session.ask():
        distance = (questions[0].query.circuit.truth_tables()[0] ^ 8).bit_count()
        with pytest.raises(InputError):
            session.tell(questions[0], None)
        session.tell(questions[0], distance if protocol == "distance" else not distance)
    assert session.result().circuit.truth_tables() == [8]

    source = (
        "import json, sys\nfrom oraclelearn.formats.aiger import parse_aiger\nfor line in sys.stdin:\n"
        "    h = parse_aiger(json.loads(line)['h'].encode()).circuit.truth_tables()[0]\n"
        "    print(json.dumps({'yes': h == 8, 'answer': (h ^ 8).bit_count()}), flush=True)\n"
    )
    done = taught_a_singleton(tmp_path, source, f"--protocol={protocol}", "--json")
    assert json.loads(done.stdout)["formula"] == "x0 & x1"


def test_workers_know_the_types_whether_registered_or_not():
    near = QueryType("near", answers=lambda f, h, inside: [(f ^ h).bit_count() <= 1])
    summary = compare("monomial", 2, protocols=["distance", ["mem", near]], seeds=1, workers=1).summary()
    assert {row["protocol"] for row in summary} == {"distance", "mem+near"}
    assert all(not row["unfinished"] and int(row["learning_complexity"]) > 0 for row in summary)
    (row,) = run_sweep(lambda: dimension("parity", "opposite", inputs=2).learning_complexity, [{}], workers=1)
    assert row.value == dimension("parity", OPPOSITE, inputs=2).learning_complexity


@pytest.mark.parametrize(
    "define",
    [
        lambda: QueryType("empty"),
        lambda: register_query(QueryType("eq", OPPOSITE.claim)),
        lambda: register_query(QueryType("a+b", OPPOSITE.claim)),
        lambda: dimension("parity", QueryType("both", lambda graph, h, inside: (h, h)), inputs=2),
        lambda: dimension("parity", QueryType("lone", answers=lambda f, h, inside: "yes"), inputs=2),
    ],
)
def test_a_faulty_definition_is_refused(define):
    with pytest.raises(InputError):
        define()


def test_a_type_without_a_hypothesis_is_asked_and_shown_without_one(tmp_path):
    result = dimension("singleton", "count", inputs=5, hypotheses="circuit")  # 2³² of them
    assert len(result.game.moves) == 3**5 and result.learning_complexity == 5
    assert result.game.query_text(1) == "count on ----0"

    source = (  # of the function that is 1 just at 10
        "import json, re, sys\nfor asked in map(json.loads, sys.stdin):\n    assert 'h' not in asked\n"
        "    inside = re.match(asked.get('cube', '').replace('-', '.'), '10')\n"
        "    print(json.dumps({'answer': int(bool(inside))}), flush=True)\n"
    )
    done = taught_a_singleton(tmp_path, source, "--protocol=count+weight", "--trace")
    assert "x0 & ~x1" in done.stdout and "count on -0 -> 1" in done.output


def test_pythons_own_logic_works_in_a_claim():
    projective = QueryType("own", lambda graph, h, inside: (h and inside, inside and not h), takes_cube=True)
    assert projective.rule.truth_tables() == [0b1000, 0b0100]
    ours, built_in = (dimension("monomial", kind, inputs=2) for kind in (projective, "proj-eq"))
    assert ours.as_dict() == built_in.as_dict()
    assert learn("a & ~b", concepts="monomial", protocol=projective, engine="hash").formula == "a & ~b"


FAULTS = {
    "raised ZeroDivisionError": {"answers": lambda f, h, inside: (1 // one for one in [f ^ h])},
    "raised JSONDecodeError": {"answers": lambda f, h, inside: json.loads("")},
    "raised TypeError: .*NoneType": {"answers": lambda f, h, inside: [f ^ h], "takes_hypothesis": False},
    "raised TypeError: .*positional": {"answers": lambda f, inside: [f & inside]},
    "must be a list": {"answers": lambda f, h, inside: (f ^ h).bit_count()},
    "raised AttributeError": {"claim": lambda graph, h, inside: (graph.nand(h, inside), 0)},
    "must be two truth values.*-2": {"claim": lambda graph, h, inside: (h, ~h)},
    "must be two truth values.*not 1": {"claim": lambda graph, h, inside: h},
    "must be two truth values.*None": {"claim": lambda graph, h, inside: (h, 0), "takes_hypothesis": False},
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_in_a_definition_is_given_with_its_line(fault, tmp_path):
    lines = Path(__file__).read_text(encoding="utf-8").splitlines()
    line = next(number for number, text in enumerate(lines, 1) if text.startswith(f'    "{fault}":'))
    kind = QueryType("own", **FAULTS[fault])
    for use in (
        lambda: compare("parity", 2, protocols=["mem", kind], out=tmp_path / "out"),
        lambda: dimension("parity", kind, inputs=2),
        lambda: learn("a ^ b", concepts="parity", protocol=kind),
    ):
        with pytest.raises(InputError, match=rf"test_query_types.py, line {line}: the \w+ of own {fault}"):
            use()
    assert not (tmp_path / "out").exists()


def test_the_example_finds_a_binary_search():
    example = Path(__file__).parents[2] / "examples" / "own_protocol.py"
    needs = {"mem": 7, "eq": 7, "count": 3, "empty": 3}
    lines = subprocess.check_output([sys.executable, example], text=True).splitlines()
    assert lines == [f"{protocol}: {n} queries; the optimum is {n}" for protocol, n in needs.items()]


def test_importing_the_package_is_enough_for_the_command_line():
    script = "import oraclelearn; assert not hasattr(oraclelearn, 'nothing'); oraclelearn.cli.main()"
    assert "compare" in subprocess.check_output([sys.executable, "-c", script, "--help"], text=True)


def taught_a_singleton(folder, source, *options):
    """The command, with a teacher program on two inputs."""
    (program := folder / "teacher.py").write_text(source)
    arguments = ["--teacher", shlex.join([sys.executable, str(program)]), "--inputs=2", "--no-journal"]
    return CliRunner().invoke(main, ["learn", *arguments, "--class=singleton", *options])
