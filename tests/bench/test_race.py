"""Races between stand-in solvers, which are shell scripts."""

import csv
import gzip
import json
import signal
import subprocess
import sys
import time

import psutil
import pytest
from click.testing import CliRunner

from oraclelearn.bench import racing
from oraclelearn.bench.contestants import find_contestants
from oraclelearn.bench.manifest import find_entries
from oraclelearn.bench.racing import race
from oraclelearn.bench.results import Race, Run
from oraclelearn.bench.whole_runs import WORKLOADS, race_learning, workload_target
from oraclelearn.classes.registry import parse_class
from oraclelearn.classes.representation import express
from oraclelearn.cli import main
from oraclelearn.errors import InputError

SATISFIABLE = "p cnf 2 2\n1 0\n-2 0\n"
UNSATISFIABLE = "p cnf 2 4\n1 2 0\n1 -2 0\n-1 2 0\n-1 -2 0\n"
TRUE_QBF = "p cnf 3 2\ne 1 3 0\na 2 0\n1 2 0\n1 -2 0\n"
HONEST = "echo 's SATISFIABLE'; echo 'v 1 -2 0'; exit 10"
DENIES = "echo 's UNSATISFIABLE'; exit 20"
SEES_SATISFIABLE = f"if grep -q 'cnf 2 2' $1; then {HONEST}; fi"
PYTHON = f"'{sys.executable}' -S -c"


def arena(folder, scripts, files=None, manifest=None, reads="cnf", extra=""):
    """Write instances and stand-ins, and return the arguments of a race between them."""
    (folder / "in").mkdir(exist_ok=True)
    for name, text in (files or {"a.cnf": SATISFIABLE}).items():
        (folder / "in" / name).write_text(text)
    if manifest:
        (folder / "in/manifest.csv").write_text("file,expected\n" + manifest)
    tables = []
    for i, (name, script) in enumerate(scripts.items()):
        (folder / f"{i}.sh").write_text(f"cd '{folder}'\n{script}\n")
        tables.append(
            f'[solvers.{json.dumps(name)}]\ncommand = "sh ./{i}.sh {{file}}"\nreads = "{reads}"\n{extra}\n'
        )
    (folder / "solvers.toml").write_text("".join(tables))
    return {
        "folder": folder / "in",
        "out": folder / "out",
        "config": folder / "solvers.toml",
        "solvers": list(scripts),
        "workers": 1,
        "timeout": 120,
    }


def command_line(settings):
    flags = {**settings, "solvers": ",".join(settings["solvers"])}
    return ["bench", "run", str(flags.pop("folder")), *(f"--{flag}={value}" for flag, value in flags.items())]


def statuses(result):
    return {run.solver: run.status for run in result.runs}


def alive(pid_file):
    pids = [int(word) for word in pid_file.read_text().split()]
    assert pids
    return [
        process
        for process in psutil.process_iter(["status"])
        if process.pid in pids and process.info["status"] != "zombie"
    ]


def wait_until(condition):
    end = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.05)


@pytest.fixture
def no_report(monkeypatch):
    monkeypatch.setattr(racing, "write_report", lambda race, out: None)


def test_each_way_to_fail_is_told_apart(tmp_path, no_report):
    hog = f"{PYTHON} 'import time; x = b\"1\" * (200 << 20); time.sleep(300)'"
    cases = {
        "honest": (HONEST, "solved"),
        "no model": ("exit 10", "unverified"),
        "liar": (DENIES, "wrong"),
        "bad model": ("echo 's SATISFIABLE'; echo 'v 1 2 0'; exit 10", "wrong"),
        "two-faced": ("echo 's SATISFIABLE'; exit 20", "wrong"),
        "shrug": ("echo 's UNKNOWN'", "unknown"),
        "segfault": ("kill -SEGV $$", "crash"),
        "refusal": ("echo 'parse error' >&2; exit 1", "crash"),
        "hog": (f"exec {hog}", "memout"),
        "child hog": (f"{hog} & echo $! >> pids; wait", "memout"),
        "bad_alloc": ("echo 'std::bad_alloc' >&2; kill -ABRT $$", "memout"),
        "forker": (f"sleep 300 & echo $! >> pids; {HONEST}", "solved"),
    }
    result = race(**arena(tmp_path, {name: script for name, (script, _) in cases.items()}), megabytes=100)
    assert statuses(result) == {name: status for name, (_, status) in cases.items()}
    runs = {run.solver: run for run in result.runs}
    assert runs["honest"].verified and not runs["no model"].verified
    assert runs["refusal"].detail == "exit status 1: parse error"
    assert runs["honest"].peak_megabytes < 15 and runs["child hog"].peak_megabytes > 100
    assert runs["child hog"].cpu_seconds > runs["honest"].cpu_seconds
    assert not alive(tmp_path / "pids")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux hands orphans to the worker")
def test_a_daemon_ends_with_its_solver(tmp_path, no_report):
    daemon = "(setsid sh -c 'echo $$ > pids; exec sleep 300' &); until [ -s pids ]; do sleep 0.01; done"
    after = f"kill -0 $(cat pids) && exit 1; {HONEST}"
    assert set(
        statuses(race(**arena(tmp_path, {"daemon": f"{daemon}; {HONEST}", "next": after}))).values()
    ) == {"solved"}


def test_a_hang_ends_at_the_limit_and_costs_no_cpu_time(tmp_path, no_report):
    settings = arena(tmp_path, {"hang": "trap '' TERM; sleep 300 & echo $$ $! > pids; wait"})
    (run,) = race(**settings | {"timeout": 1.5}).runs
    assert run.status == "timeout" and run.cpu_seconds < 0.5 < 1.5 <= run.wall_seconds
    assert not alive(tmp_path / "pids")


@pytest.mark.parametrize(
    ("yes", "manifest", "expected"),
    [
        ("exit 10", None, ("disputed", "solved")),
        ("exit 10", "a.cnf,true", ("unverified", "wrong")),
        ("exit 10", "a.cnf,FALSE", ("wrong", "solved")),
        (HONEST, "a.cnf,false", ("disputed", "wrong")),
    ],
)
def test_who_is_believed(tmp_path, no_report, yes, manifest, expected):
    scripts = {"yes": yes, "no": f"grep -q raced $1 && exit 20; {HONEST}"}
    result = race(**arena(tmp_path, scripts, {"a.cnf": f"c raced\n{SATISFIABLE}"}, manifest))
    assert tuple(run.status for run in result.runs) == expected and result.faults


def test_witnesses_of_qbfs_are_checked(tmp_path, no_report):
    moves = {"good": "1 3", "part": "3", "bad": "-1", "none": ""}
    scripts = {
        name: f"grep -q 'cnf 3' $1 || exit 20; echo 'V {move} 0'; exit 10" for name, move in moves.items()
    }
    result = race(**arena(tmp_path, scripts, {"a.cnf": TRUE_QBF}, reads="qdimacs"))
    assert [run.status for run in result.runs] == ["solved", "solved", "wrong", "unverified"]
    assert [run.verified for run in result.runs] == [True, False, False, False]


@pytest.mark.parametrize(
    ("file", "text", "always", "honest"),
    [
        ("a.cnf", UNSATISFIABLE, "exit 20", "cadical195"),
        ("a.qdimacs", "p cnf 2 2\ne 1 0\na 2 0\n1 2 0\n-1 2 0\n", "exit 20", "own-qbf"),
        ("a.qcir", "#QCIR-G14\nforall(q)\nexists(p)\noutput(g)\ng = or(p, q)\n", "exit 10", "own-qbf"),
    ],
    ids=["cnf", "qdimacs", "qcir"],
)
def test_a_constant_answer_scores_nothing_where_all_instances_have_it(
    tmp_path, no_report, file, text, always, honest
):
    settings = arena(tmp_path, {"constant": always}, {file: text}, reads=file[2:])
    result = race(**settings | {"solvers": ["constant", honest]}, proofs=False)
    assert statuses(result) == {"constant": "unverified", honest: "solved"} and len(result.runs) == 2


def test_guessing_scores_nothing(tmp_path, no_report):
    scripts = {
        "yes": "exit 10",
        "no": DENIES,
        "made-up model": "echo 'v 1 2 0'; exit 10",
        "reads the comment": "grep -q 'c false' $1 && exit 20; exit 10",
        "reads the name": 'case $1 in */false.cnf|*/in/*) exit 20;; esac; echo "s UNKNOWN"',
    }
    files = {"true.cnf": SATISFIABLE, "false.cnf": f"c false\n{UNSATISFIABLE}"}
    settings = arena(tmp_path, scripts, files, manifest="true.cnf,true\nfalse.cnf,false")
    result = race(**settings | {"solvers": [*scripts, "cadical195", "minisat22"]})
    assert {
        solver: [run.status for run in runs] for solver, runs in result.by_solver(result.runs).items()
    } == {
        "yes": ["unverified", "wrong"],
        "no": ["wrong", "unverified"],
        "made-up model": ["wrong", "wrong"],
        "reads the comment": ["unverified", "unverified"],
        "reads the name": ["unknown", "unknown"],
    } | dict.fromkeys(["virtual best", "cadical195", "minisat22"], ["solved"] * 2)
    verified = {row["solver"]: row["verified"] for row in result.scores()}
    assert (verified["cadical195"], verified["minisat22"], verified["no"]) == (2, 1, 0)


@pytest.mark.parametrize(("proofs", "false"), [(True, "wrong"), (False, "solved")])
def test_proofs_are_checked_where_they_are_given(tmp_path, no_report, proofs, false):
    writes = '[ -z "$2" ] || echo {} > "$2"; exit 20'
    scripts = {"sound": writes.format("1 0"), "false": writes.format("0"), "none": DENIES}
    scripts = {name: f"{SEES_SATISFIABLE}; {script}" for name, script in scripts.items()}
    settings = arena(tmp_path, scripts, {"a.cnf": UNSATISFIABLE}, extra='proof = "{proof}"')
    runs = race(**settings, proofs=proofs).runs
    assert [(run.status, run.verified) for run in runs] == [
        ("solved", proofs),
        (false, False),
        ("solved", False),
    ]


def test_solve_and_count_race_as_outside_programs(tmp_path, no_report):
    files = {"a.cnf": SATISFIABLE, "b.cnf": UNSATISFIABLE, "c.qdimacs": TRUE_QBF}
    files["d.qcir"] = "#QCIR-G14\nexists(p)\nforall(q)\noutput(g)\ng = or(p, q)\n"
    settings = arena(tmp_path, {}, files) | {"solvers": ["solve", "count"]}
    settings["config"].write_text(
        "".join(
            f"[solvers.{verb}]\ncommand = {json.dumps([sys.executable, '-m', 'oraclelearn', verb])}\n{rest}\n"
            for verb, rest in (
                ("solve", "reads = 'cnf qdimacs qcir'\nproof = '--proof {proof}'"),
                ("count", "reads = 'count'"),
            )
        )
    )
    runs = race(**settings).runs
    assert [run.answer for run in runs] == ["true", "1", "false", "0", "true", "true"]
    assert all(run.status == "solved" and run.verified == (run.solver == "solve") for run in runs)


def test_a_model_may_come_in_a_result_file(tmp_path, no_report, monkeypatch):
    settings = arena(tmp_path, {}) | {"solvers": ["minisat"], "config": None}
    (tmp_path / "minisat").write_text('#!/bin/sh\nprintf "SAT\\n1 -2 0\\n" > "${3:?}"; exit 10\n')
    (tmp_path / "minisat").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    [run] = race(**settings).runs
    assert run.status == "solved" and run.verified and run.version.startswith("sha256")


@pytest.mark.parametrize(("epsilon", "near"), [(0, "wrong"), (0.8, "solved")])
def test_counts_are_held_to_their_tolerance(tmp_path, no_report, epsilon, near):
    count = 10**400
    scripts = {
        "exact": f"echo s mc {count}",
        "near": f"echo s mc {count + 1}",
        "far": f"echo s mc {2 * count}",
    }
    result = race(**arena(tmp_path, scripts, None, f"a.cnf,{count}", "count", f"epsilon = {epsilon}"))
    assert statuses(result) == {"exact": "solved", "near": near, "far": "wrong"}


def test_outside_solvers_get_packed_and_untidy_files_clean(tmp_path, no_report):
    settings = arena(
        tmp_path,
        {"strict": f"grep -q '^p cnf 2 2' $1 && ! grep -q % $1 || exit 1; {HONEST}"},
        {"satlib.cnf": SATISFIABLE + "%\n0\n"},
    )
    (tmp_path / "in/packed.CNF.gz").write_bytes(gzip.compress(SATISFIABLE.encode()))
    assert [run.status for run in race(**settings).runs] == ["solved", "solved"]


def test_an_unreadable_file_costs_only_its_own_runs(tmp_path, no_report):
    settings = arena(tmp_path, {"unused": HONEST}, {"a.cnf": SATISFIABLE, "b.cnf": "p cnf 1 1\nwhat 0\n"})
    good, bad = race(**settings | {"solvers": ["minisat22"]}).runs
    assert (good.status, bad.status) == ("solved", "error") and "line 2" in bad.detail
    assert CliRunner().invoke(main, command_line(settings | {"solvers": ["minisat22"]})).exit_code == 2


def test_an_interrupted_race_resumes(tmp_path, no_report):
    stall = "[ -e go ] || { echo $$ > pids; exec sleep 300; }"
    script = f"head -n 1 $1 >> started; if grep -q b $1; then {stall}; fi; {HONEST}"
    settings = arena(
        tmp_path, {"slow": script}, {f"{name}.cnf": f"c {name}\n{SATISFIABLE}" for name in "abc"}
    )
    command = [sys.executable, "-m", "oraclelearn", *command_line(settings)]
    with subprocess.Popen(command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as first:
        wait_until(lambda: (tmp_path / "pids").exists() and (tmp_path / "out/runs.jsonl").stat().st_size)
        first.send_signal(signal.SIGINT)
    assert first.returncode == 3
    wait_until(lambda: not alive(tmp_path / "pids"))
    (tmp_path / "go").touch()
    assert [run.status for run in race(**settings).runs] == ["solved"] * 3
    (tmp_path / "in/c.cnf").write_text("c new c\n" + SATISFIABLE)
    race(**settings)
    assert [line[-1] for line in (tmp_path / "started").read_text().splitlines()] == list("abbcc")


def test_wrong_answers_come_first_and_names_stay_text(tmp_path):
    names = {"=1+1": HONEST, "<b>$\\x$[red]": DENIES}
    settings = arena(tmp_path, names, {"@<img src=x>.cnf": SATISFIABLE})
    done = CliRunner().invoke(main, command_line(settings))
    assert done.exit_code == 1 and done.stdout.startswith("WRONG") and "<b>$\\x$[red]" in done.stdout
    page = (tmp_path / "out/report.html").read_text()
    assert "<b>" not in page and "<img src=x>" not in page and "&lt;img src=x&gt;" in page
    assert page.index("Wrong or disputed") < page.index("PAR-2") and 'src="data:image/png' in page
    with (tmp_path / "out/runs.csv").open() as file:
        row = next(csv.DictReader(file))
    assert (
        (row["solver"], row["file"]) == ("'=1+1", "'@<img src=x>.cnf") and row["machine"] and row["version"]
    )
    summary = json.loads(CliRunner().invoke(main, [*command_line(settings), "--json"]).stdout)
    assert [run["solver"] for run in summary["wrong"]] == ["<b>$\\x$[red]"]


def test_par2_and_the_virtual_best():
    times = {
        ("a", "p"): 1,
        ("a", "q"): 3,
        ("b", "p"): None,
        ("b", "q"): 2,
        ("c", "p"): None,
        ("c", "q"): None,
    }
    runs = [
        Run(file, "all", "cnf", solver, "solved" if seconds else "timeout", cpu_seconds=seconds or 5)
        for (file, solver), seconds in times.items()
    ]
    scores = [(row["solver"], row["solved"], row["par2"]) for row in Race(runs, 5, 100).scores()]
    assert scores == [("virtual best", 2, 13 / 3), ("q", 2, 5), ("p", 1, 7)]


def test_whole_learning_runs(tmp_path, no_report):
    result = race_learning(
        tmp_path, solvers=["default", "minisat22"], families=["cdnf"], seeds=1, timeout=120, workers=1
    )
    assert statuses(result) == {"default": "solved", "minisat22": "solved"}


@pytest.mark.parametrize("workload", WORKLOADS)
def test_each_workloads_target_is_in_its_class(workload):
    target = workload_target(workload, 0)
    concepts = parse_class(WORKLOADS[workload].options.get("concepts", "dnf"), target.inputs)
    assert express(concepts, target) is not None


def test_public_files_as_they_are(shared, tmp_path, no_report):
    for name in (
        "cnf/uf20-02.cnf",
        "cnf/s27_3_2.cnf.gz",
        "cnf/xor_longer.cnf",
        "qbf/partition.qdimacs",
        "qbf/example_a.qcir",
    ):
        (tmp_path / name.partition("/")[2]).symlink_to(shared / "data" / name)
    result = race(
        tmp_path, tmp_path / "out", solvers=["glucose41", "own-qbf", "hash"], timeout=120, workers=1
    )
    assert {run.status for run in result.runs} == {"solved"}
    assert {run.kind for run in result.runs} == {"cnf", "xcnf", "count", "xcount", "qdimacs", "qcir"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name\na.cnf", "no line is a header"),
        ("file\nb.cnf", "line 2: there is no file 'b.cnf'"),
        ("file,expected\n\na.cnf,1.2E+20", "line 3: expected must be"),
        ("file,expected,task\na.cnf,true,count", "line 2: the task 'count'"),
        ("My files\n\nfile\nb.cnf", "line 4: there is no file"),
        ("file\n", "has no instance"),
    ],
)
def test_bad_manifests(tmp_path, text, message):
    (tmp_path / "a.cnf").touch()
    (tmp_path / "manifest.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        find_entries(tmp_path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[solvers.a", "line 1|end of document"),
        ("[solver.a]", "expected a table"),
        ("[solvers.a]\ncommand = 'sh'", "expected the keys"),
        ("[solvers.a]\ncommand = 'sh'\nreads = 'smt'", "reads must list"),
        ("[solvers.a]\ncommand = 'sh'\nreads = 'cnf'\nproof = '-p'", "proof must hold"),
        ("[solvers.a]\ncommand = 3\nreads = 'cnf'", "expected a string"),
        ("[solvers.a]\ncommand = './missing'\nreads = 'cnf'", "names no program"),
    ],
)
def test_bad_configurations(tmp_path, text, message):
    (tmp_path / "solvers.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        find_contestants(config=tmp_path / "solvers.toml")


def test_a_manifest_as_a_spreadsheet_saves_it(tmp_path):
    (tmp_path / "a.cnf").touch()
    (tmp_path / "manifest.csv").write_text('sep=;\nTitle, 2024\n"File";Expected;Known by\na.cnf;UNSAT;a, b\n')
    [entry] = find_entries(tmp_path)
    assert (entry.file, entry.expected, entry.known_by) == ("a.cnf", "false", "a, b")
