import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from oraclelearn.cli import main
from oraclelearn.formats import read_netlist
from oraclesolvers.sat import difference

PLA = ".i 3\n.o 2\n.ilb c b a\n.ob up down\n11- 10\n--0 01\n101 -0\n"
BOX = "sh -c 'echo >> log; case \"$*\" in *-a*-c*) exit 1;; esac' sh"


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("two.pla").write_text(PLA)


def run(*arguments):
    return CliRunner().invoke(main, ["learn", *map(str, arguments)], catch_exceptions=False)


def test_a_file_is_shown_and_written_in_its_own_names():
    shown = run("two.pla", "-o", "out.blif", "-o", "out.graphml")
    assert shown.exit_code == 0 and not shown.stderr
    for part in (
        "up = c & b\n    proved",
        "down = ~a\n    proved",
        "don't cares were read as 0",
        "queries: ",
    ):
        assert part in shown.stdout
    written, target = read_netlist("out.blif"), read_netlist("two.pla")
    assert (written.input_names, written.output_names) == (("c", "b", "a"), ("up", "down"))
    assert difference(written.circuit, target.circuit) is None
    assert sorted(path.name for path in Path().iterdir()) == ["out.blif", "out.graphml", "two.pla"]


def test_json_is_one_object_and_the_trace_goes_elsewhere():
    shown = run("two.pla", "--json", "--trace", "--cost", "eq=3,mem=1")
    result = json.loads(shown.stdout)
    assert (result["status"], result["formula"]) == ("proved", "up = c & b\ndown = ~a")
    assert list(result["queries"]) == ["mem", "eq", "sub", "sup", "total"] and result["seconds"] > 0
    assert result["queries"]["total"] == sum(output["queries"]["total"] for output in result["outputs"])
    assert shown.stderr.count(" -> ") >= result["queries"]["total"] and "output down" in shown.stderr
    assert json.loads(run("two.pla", "--json", "--only", "down").stdout)["formula"] == "~a"


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("a^b --class dnf:terms=1 --protocol mem", 1, "these answers conflict"),
        ("a^b --max-queries 1", 3, "stopped: the budget"),
        ("--oracle false --inputs 3", 4, "exited with status 1"),
        ("missing.pla", 2, "neither a file nor an expression"),
        ("", 2, "exactly one of"),
        ("two.pla --run true", 2, "exactly one of"),
        ("two.pla --jobs 2", 2, "--jobs does not apply"),
        ("two.pla --inputs 2", 2, "'c' is not among the inputs"),
        ("two.pla --cost eq", 2, "eq=10"),
        ("--oracle false", 2, "number of inputs"),
        ("--oracle false --inputs -3", 2, "neither a number"),
        ("--oracle false --inputs 0x --engine fast", 2, "unknown engine"),
        ("--run true", 2, "needs --flags"),
        ("--run true --flags a --hang-is-true", 2, "needs --query-timeout"),
        ("--oracle false --inputs 3 -o out.txt", 2, "must end in"),
        ("--oracle false --inputs 3 -o no/out.pla", 2, "no folder"),
        ("--oracle false --inputs 3 --journal two.pla", 2, "not an oraclelearn journal"),
    ],
)
def test_exit_codes(arguments, status, message):
    shown = run(*arguments.split())
    assert shown.exit_code == status and message in shown.output
    assert [path.read_text() for path in Path().iterdir()] == [PLA]


def test_a_black_box_gets_a_new_journal_and_the_command_that_resumes_it():
    first, second = (run("--run", BOX, "--flags", "-a, -b,-c") for _ in range(2))
    assert first.stdout.startswith("fails when -a & -c\n") and len(list(Path().glob("*.jsonl"))) == 2
    runs = Path("log").read_text().count("\n")
    resumed = run(*shlex.split(second.stderr.splitlines()[1])[2:])
    assert "came from the journal" in resumed.stdout and Path("log").read_text().count("\n") == runs + 6


def test_a_class_can_fix_the_inputs():
    Path("class.truth").write_text("1000\n1110\n0110\n")
    box = "sh -c 'while read x; do [ $x = 00 ]; echo $?; done'"
    result = json.loads(run("--oracle", box, "--class", "table:class.truth", "--json").stdout)
    assert (result["status"], result["inputs"], result["outputs"][0]["name"]) == ("proved", ["x0", "x1"], "f")


def test_the_flag_hunt_example():
    script = Path(__file__).parents[2] / "examples/flag_hunt/hunt.sh"
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    shown = subprocess.run(["sh", script], env=os.environ | {"PATH": path}, capture_output=True, text=True)
    causes = [line for line in shown.stdout.splitlines() if line.startswith("fails when ")]
    assert causes == ["fails when --lto & --fast-math", "fails when --o3 & ~--no-inline"]
    assert "exited with status 1: test_recursion: stack overflow" in shown.stdout


@pytest.mark.parametrize(
    ("name", "extension"),
    [
        ("bench/c17.bench", "blif"),
        ("bench/c17.bench", "aig"),
        ("blif/C17.blif", "pla"),
        ("pla/con1.pla", "v"),
    ],
)
def test_abc_confirms_what_is_written(shared, name, extension):
    if not (abc := shutil.which("berkeley-abc")):
        pytest.skip("berkeley-abc is not installed")
    target = shutil.copy(shared / "data" / name, ".")
    assert run(target, "-o", f"out.{extension}").exit_code == 0
    verdict = subprocess.run([abc, "-c", f"cec -n {target} out.{extension}"], capture_output=True, text=True)
    assert "Networks are equivalent" in verdict.stdout


def test_a_network_is_learned_without_its_regulators(shared):
    source = shared / "data/bnet/faure_cellcycle.bnet"
    assert run(source, "-o", "out.bnet").exit_code == 0
    assert difference(read_netlist("out.bnet").circuit, read_netlist(source).circuit) is None


@pytest.mark.parametrize("name", ["bench/s27.bench", "blif/s27.blif", "aiger/toggle.aag"])
def test_sequential_files_are_refused(shared, name):
    shown = run(shared / "data" / name)
    assert shown.exit_code == 2 and "sequential" in shown.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--run", "true | grep x", "--flags", "-a"], "'|' would not work"),
        (["--run", "true 2>log", "--flags", "-a"], "'>' would not work"),
        (["--run", 'true "a" $HOME', "--flags", "-a"], "'$' would not work"),
        (["--oracle", "CC=$CC cat", "--inputs", 2], "'$' would not work"),
        (["--run", "true", "--flags", "-a -b"], "separate flags by commas"),
        (["--run", "true", "--flags", "two.pla"], "--flags-from"),
        (["two.pla", "--only", "up", "-o", "./two.pla"], "would overwrite two.pla"),
    ],
)
def test_a_slip_that_would_learn_the_wrong_thing_is_refused(arguments, message):
    shown = run(*arguments)
    assert shown.exit_code == 2 and message in shown.stderr
    assert Path("two.pla").read_text() == PLA


def test_flags_come_from_a_file():
    Path("flags.txt").write_bytes(b"\xef\xbb\xbf-a\r\n# a comment\r\n\r\n -Wl,-b \r\n-c")
    result = json.loads(run("--run", BOX, "--flags-from", "flags.txt", "--json").stdout)
    assert (result["inputs"], result["formula"]) == (["-a", "-Wl,-b", "-c"], "-a & -c")


@pytest.mark.parametrize(("command", "hint"), [("false", "no run passed"), ("true", "no run failed")])
def test_a_constant_command_gets_a_hint(command, hint):
    assert hint in run("--run", command, "--flags", "-a,-b").stdout


def test_a_time_limit_before_the_first_answer_still_gives_a_result():
    shown = run("--oracle", "sleep 60", "--inputs", 3, "--timeout", 0.1, "--json")
    assert (shown.exit_code, json.loads(shown.stdout)["status"]) == (3, "stopped")


def test_a_run_that_a_crash_has_stopped_resumes_as_the_message_advises():
    box = """sh -c 'echo >> log; case "$*" in -a?-c) kill -9 $$;; esac' sh"""
    arguments = ["--run", box, "--flags", "-a,-b,-c", "--journal", "j.jsonl", "--no-check", "--json"]
    assert "add --crash-is-true" in run(*arguments).stderr
    assert json.loads(run(*arguments, "--crash-is-true").stdout)["formula"] == "-a & ~-b & -c"
    assert len(Path("log").read_text()) == 8 + 1


def test_a_format_that_is_too_small_does_not_cost_the_other_files():
    parity = " ^ ".join(f"x{i}" for i in range(16))
    shown = run(parity, "--class", "parity", "-o", "f.pla", "-o", "f.aig")
    assert shown.exit_code == 3 and "cannot write f.pla" in shown.stderr
    assert not Path("f.pla").exists() and read_netlist("f.aig").circuit(0b111) == 1
