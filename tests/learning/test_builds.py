"""Hunting in a build: stale files, variables, joined flags, and failures that hide each other."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from oraclelearn import FlagTeacher, InputError, learn
from oraclelearn.cli import main
from oraclelearn.teachers.leftovers import Leftovers

needs_make = pytest.mark.skipif(not shutil.which("make"), reason="make is not installed")
MAKEFILE = """app:
\t@case "$(CFLAGS)" in *-O0*-DFAST*) echo 'a.c:1: error: slow' >&2; echo 'gave up' >&2; exit 1;; esac
\t@touch app
"""
SETTINGS = ["--option", "opt=-O2,-O0", "--flags=-DFAST,-g"]


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("Makefile").write_text(MAKEFILE)


def run(command, *arguments):
    return CliRunner().invoke(main, ["learn", "--run", command, *arguments], catch_exceptions=False).stdout


@needs_make
def test_a_build_that_is_up_to_date_proves_nothing():
    for seen in ("an early run wrote 'app'", "make passed without writing a file"):
        result = json.loads(run('make -s CFLAGS="{opt} {flags}"', *SETTINGS, "--json"))
        assert result["status"] == result["outputs"][0]["status"] == "tested"
        assert seen in result["note"] and "make -B" in result["note"]
    assert "no run failed: does each start clean?" in run("sh -c make", *SETTINGS)


@needs_make
def test_a_clean_build_is_proved_and_its_first_error_is_quoted():
    failing = ["--failing", 'make -sB CFLAGS="-O0 -DFAST -g"']
    shown = run('make -sB CFLAGS="{opt} {flags}"', *SETTINGS, *failing, "-o", "report.html")
    assert shown.startswith("fails when opt == \"-O0\" & -DFAST\n    $ make -sB 'CFLAGS=-O0 -DFAST'\n")
    assert "\nproved" in shown and "old files" not in shown
    assert all("status 2: a.c:1: error: slow" in text for text in (shown, Path("report.html").read_text()))


@pytest.mark.parametrize("jobs", [1, 3])
@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("echo >> log; mkdir -p out; [ -e out/a.o ] || touch out/a.o", "tested"),
        ("echo >> log", "proved"),
        ("sleep 0.01; echo > app", "proved"),
        ("touch log.$$", "proved"),
        ("mkdir -p __pycache__; [ -e .cache ] || touch .cache __pycache__/a", "proved"),
    ],
)
def test_only_files_that_later_runs_leave_alone_raise_doubt(text, status, jobs):
    box = FlagTeacher(["sh", "-c", f'{text}; [ "$1" != -a ]', "sh"], ["-a", "-b", "-c"], jobs=jobs)
    result = learn(box, journal="journal")
    assert (result.formula, result.status) == ("-a", status)


def test_variables_before_the_program_are_set_and_stay_text():
    Path("box.sh").write_text("[ \"$MODE$FIXED\" != '$(touch x); y1' ]")
    box = FlagTeacher("MODE={mode} FIXED=1 sh box.sh", {"mode": ["", "$(touch x); y"]})
    assert (box.member(0), box.member(1)) == (0, 1) and box.invocation.read("MODE=") == {"mode": ""}
    assert subprocess.run(box.invocation.pasteable(1), shell=True).returncode == 1 and not Path("x").exists()


def test_a_refused_command_comes_back_in_a_form_that_works():
    with pytest.raises(InputError, match="no shell") as refusal:
        FlagTeacher("echo '{n}' | grep -q 1", {"n": [1, 2]})
    assert learn(FlagTeacher(str(refusal.value).splitlines()[-1], {"n": [1, 2]}))[0].causes == [{"n": [2]}]


def test_other_failures_are_pointed_out_and_can_be_skipped():
    Path("box.sh").write_text('case "$*" in *-a*-b*) exit 1;; *-c*) echo sought; exit 1;; esac')
    hunt = ["sh box.sh", "--flags=-a,-b,-c", "--output-matches", "sought"]
    for _ in range(2):  # and then from the journal
        shown = run(*hunt, "--journal", "journal", "--no-check")
        assert "2 of the configurations failed in another way" in shown and "~-a" in shown
    shown = run(*hunt, "--skip-other-failures")
    assert shown.startswith("fails when -c\n") and "~" not in shown and "another way" not in shown
    refused = CliRunner().invoke(
        main, ["learn", "--run", *hunt, "--skip-other-failures", "--journal=journal"]
    )
    assert refused.exit_code == 2


def test_the_count_of_runs_is_of_all_that_were_made():
    shown = run("sh -c 'echo >> log; [ $# -lt 2 ]' sh", "--flags=-a,-b")
    assert f"\nruns: {len(Path('log').read_text())} (" in shown and " checking)" in shown


def test_a_failing_run_that_overlaps_the_first_success_does_not_hide_a_stale_file():
    leftovers = Leftovers()
    leftovers.begin()
    for text, succeeded in (("one", True), ("another", False)):
        Path("a.o").write_text(text)
        leftovers.note_run(began_early=True, succeeded=succeeded)
    leftovers.note_run(began_early=False, succeeded=True)
    assert "an early run wrote 'a.o'" in leftovers.doubt()
