"""What a person types for a hunt, and what they get back."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from html import escape
from pathlib import Path
from shlex import join

import pytest
from click.testing import CliRunner

from oraclelearn import FlagTeacher, Progress, Status, learn
from oraclelearn.cli import learn_progress, main
from oraclelearn.session.outcome import Coverage, Flakiness

ROOT = Path(__file__).parents[2]
BOX = """echo "$N $*" >> log
case "$*" in *-O2*--lto*) [ $N -ge 3 ] && echo '<b>race</b>' >&2 && exit 3;; esac
case "$*" in *--lto*--pic*) printf 'bad\\007link\\n' >&2; exit 1;; esac
"""
HUNT = [
    "--run",
    "env N={n} sh box.sh",
    "--option",
    "opt=,-O1,-O2",
    "--option",
    "n=1..4",
    "--flags=--lto,--pic",
]
CAUSES = ["--lto & --pic", 'opt == "-O2" & n >= 3 & --lto']


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("box.sh").write_text(BOX)


def run(*arguments):
    return CliRunner().invoke(main, ["learn", *map(str, arguments)], catch_exceptions=False)


def status_of(command):
    return subprocess.run(command, shell=True, capture_output=True).returncode


def test_each_cause_comes_with_a_command_that_fails_as_it_says():
    for _ in range(2):  # and then from the journal
        result = json.loads(run(*HUNT, "--journal", "journal", "--json").stdout)
        causes = result["outputs"][0]["causes"]
        assert sorted(cause["formula"] for cause in causes) == CAUSES
        endings = sorted(
            (c["witness"]["ending"]["status"], c["witness"]["ending"]["message"]) for c in causes
        )
        assert endings == [(1, "bad\alink"), (3, "<b>race</b>")]
    assert all(status_of(c["witness"]["command"]) == c["witness"]["ending"]["status"] for c in causes)
    assert {"opt": ["-O2"], "n": [3, 4], "--lto": [True]} in [cause["settings"] for cause in causes]


def test_the_text_the_trace_and_the_page(monkeypatch, tmp_path):
    monkeypatch.setenv("TOKEN", "hunter2")
    shown = run(*HUNT, "--trace", "-o", "report.html", "-o", "causes.pla")
    lines, page = shown.stdout.splitlines(), Path("report.html").read_text()
    assert lines[0] == "fails when --lto, together with"
    assert {lines[1][9:], lines[4][9:]} == {"--pic", 'opt == "-O2" & n >= 3'}
    assert "status 1: bad\\x07link" in shown.stdout and Path("causes.pla").exists()
    assert "A first failure:\n  $ env N=" in shown.stderr and "--pic -> fails" in shown.stderr
    assert escape(shown.stdout.strip()) in page
    assert not any(text in page for text in ("<b>", "hunter2", str(tmp_path), "http", "jsonl"))


def test_constraints_come_from_a_model_and_from_valid():
    Path("model").write_text('opt: -O1, -O2\nn: 1, 2, 3, 4\nIF [opt] = "-o1" THEN [n] < 3;')
    result = json.loads(run(*HUNT[:2], "--options", "model", HUNT[-1], "--valid", "n != 2", "--json").stdout)
    made = Path("log").read_text().splitlines()
    assert {line[:5] for line in made} == {"1 -O1", "1 -O2", "3 -O2", "4 -O2"} and len(made) == result["runs"]


def test_status_125_is_no_cause():
    box = join(["sh", str(ROOT / "tests/cases/skip125.sh")])
    shown = run("--run", box, "--flags", "--lto,--o3,--static,--shared", "--json", "--trace")
    result = json.loads(shown.stdout)
    assert result["formula"] == "--lto & --o3" and "--static --shared -> skipped" in shown.stderr
    assert shown.stderr.count(" -> ") == result["runs"]


def test_labels_with_one_formula_are_shown_together():
    Path("box.sh").write_text('echo start; case "$*" in *-a*-b*) echo one; echo two;; esac')
    shown = run("--run", "sh box.sh", "--flags=-a,-b,-c", "--labels").stdout
    assert "start\n  always shows\n" in shown
    assert "one\ntwo\n  shows when -a & -b\n      $ sh box.sh -a -b" in shown


def test_estimates_and_the_fix_are_worded_and_in_the_json():
    result = learn(
        FlagTeacher("sh box.sh", {"opt": ["", "-O1"], "--lto": [False, True], "--pic": [False, True]})
    )
    output = replace(
        result[0],
        fix={"--pic": False, "opt": "-O1"},
        coverage=Coverage(2, {3: 0.999, 4: 0.9}),
        flakiness=Flakiness((0, 0.004, 0.02), (0.6, 0.7, 0.8), ((12, 40),)),
    )
    result = replace(result, status=Status.TESTED, outputs=(output,), failing={"--lto": True, "--pic": True})
    for part in (
        "this cause showed in 12 of 40 runs",
        "pass: drop --pic, set opt to -O1\n    $ sh box.sh -O1 --lto\n",
        "30% (20% to 40%) of runs with a cause, and in 0.4% (0% to 2%) of runs without one",
        "up to 2 settings is ruled out; one of 3 would have shown over 99% of the time; of 4, 90%",
    ):
        assert part in str(result)
    (data,) = json.loads(json.dumps(result.as_dict()))["outputs"]
    assert status_of(data["fix"]["command"]) == 0 and data["coverage"]["chances"]["4"] == 0.9
    assert data["causes"][0]["shows"] == {"failed": 12, "runs": 40}
    assert data["flakiness"]["missed_failures"] == {"low": 0.6, "estimate": 0.7, "high": 0.8}


def test_the_time_left_follows_the_pace(monkeypatch, capsys):
    now = [0.0]
    monkeypatch.setattr(learn_progress, "monotonic", lambda: now[0])
    reporter = learn_progress.Reporter(FlagTeacher("true", ["-a"]), False, None)
    for runs in (1, 2):
        now[0] += 40
        reporter.on_run(0, 0)
        reporter.on_progress(Progress("fails", 0, 1, runs, 0, None, formula="-a", runs_left=30))
    assert capsys.readouterr().err == "2 runs, about 30 more (20 min); so far: -a\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--option -O1,-O2", "NAME=a,b,c"),
        ("--option opt=-O1", "one value"),
        ("--option n=0.1..0.5", "whole numbers"),
        ("--option n=1..99999999999", "10,000 values"),
        ("--option a=1,2 --flags a", "given twice"),
        ("--option threads=1,2", "has {thread}, but"),
        ("--flags=-a --output-matches (", "no regular expression"),
        ("--flags=-a --output-matches a*", "matches any output"),
        ("--flags=-a --labels --exit-status 1", "nothing else"),
        ("--flags=-a --valid b", "not among the inputs"),
        ("--flags=-a --failing -b", "is no flag"),
        ("--flags=-a -o no/report.html", "no folder"),
        ("--options box.sh", "box.sh, line 1"),
    ],
)
def test_a_slip_is_named_before_any_run(arguments, message):
    shown = run("--run", "sh box.sh {thread}", *arguments.split())
    assert shown.exit_code == 2 and message in shown.stderr
    assert [path.name for path in Path().iterdir()] == ["box.sh"]


@pytest.mark.skipif(not shutil.which("gcc"), reason="gcc is not installed")
def test_the_gcc_example():
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command = ["sh", ROOT / "examples/gcc_hunt/hunt.sh", "--json", "--valid", "~-Werror"]
    shown = subprocess.run(command, env=os.environ | {"PATH": path}, capture_output=True, text=True)
    if "clang" in subprocess.run(["gcc", "--version"], capture_output=True, text=True).stdout:
        pytest.skip("this gcc is clang")
    assert json.loads(shown.stdout)["formula"] == 'std in {"-std=c89", "-std=gnu89"}'


def test_a_stopped_dimension_leaves_good_witnesses(tmp_path):
    (tmp_path / "scheme.csv").write_text("good")
    arguments = ["dimension", "--class", "dnf:terms=2", "--inputs", "4", "--timeout", "1", "--out", "."]
    shown = CliRunner().invoke(main, [*arguments, "--protocol", "eq+sub+sup"])
    assert shown.exit_code == 3 and Path("scheme.csv").read_text() == "good"
    assert Path("witnesses.stopped/scheme.csv").exists()
