"""Several runs at once: in threads, processes and on a cluster, and what they may do to each other."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from shlex import join

import numpy as np
import pytest
from click.testing import CliRunner

from oraclelearn import SKIP, FlagTeacher, InputError, TeacherError, learn
from oraclelearn.cli import main
from oraclelearn.domain import Domain
from oraclelearn.observations import Observations, Source
from oraclelearn.session.sharing import SharingWatch
from oraclelearn.teachers.base import Target
from oraclesolvers.processes import started

CASES = Path(__file__).parents[1] / "cases"
FLAGS = [f"-{letter}" for letter in "abcdefghij"]
RULE = 'case "$*" in *-a*-c*) echo broken >&2; exit 1;; esac'


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def runs(result):
    return result.as_dict()["runs"]


@pytest.mark.parametrize("own_pool", [False, True])
def test_a_function_runs_in_as_many_threads_as_asked(own_pool):
    lock, under_way, loads = threading.Lock(), set(), []
    together = threading.Barrier(3)

    def box(x):
        with lock:
            under_way.add(threading.get_ident())
            loads.append(len(under_way))
            number = len(loads)
        if number in (2, 3, 4):  # thinking may take longer than any sleep
            together.wait(60)
        under_way.remove(threading.get_ident())
        return x[1] and not x[4]

    with ThreadPoolExecutor(3) as pool:
        result = learn(box, inputs=10, **({"executor": pool} if own_pool else {"jobs": 3}))
    assert (result.formula, max(loads), runs(result)) == ("x1 & ~x4", 3, len(loads))


def test_processes_take_a_lambda_or_a_command_and_their_loss_keeps_the_answers():
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        result = learn(lambda a, b, c: SKIP if b and not (a or c) else a and c, executor=pool)
        assert result.formula == "a & c"
        result = learn(FlagTeacher(["sh", "-c", RULE, "sh"], FLAGS[:4]), executor=pool)
        assert result.formula == "-a & -c" and "status 1: broken" in str(result)
        with pytest.raises(TeacherError, match="ZeroDivisionError"):
            learn(lambda x: 1 / 0, inputs=3, executor=pool)
        lock = threading.Lock()
        with pytest.raises(InputError, match="cannot be sent"):
            learn(lambda x: lock.locked(), inputs=3, executor=pool)
        calls = []
        result = learn(lambda x: calls.append(x) or (len(calls) > 5 and os._exit(1)), inputs=9, executor=pool)
    assert result.status == "stopped" and "workers were lost" in result.note and runs(result) >= 5


@pytest.mark.parametrize(
    ("target", "keywords"),
    [
        ("a & b", {"jobs": 2}),
        (any, {"jobs": 0}),
        (any, {"executor": 4}),
        (any, {"jobs": 2, "vectorized": True}),
    ],
)
def test_what_cannot_run_in_parallel_is_refused(target, keywords):
    with pytest.raises(InputError):
        learn(target, inputs=["a", "b"], **keywords)


def test_no_two_runs_have_one_slot():
    box = f"mkdir slot$0 || exit 126; echo $0 >> log; sleep 0.01; rmdir slot$0; {RULE}"
    assert learn(FlagTeacher(["sh", "-c", box, "{job}"], FLAGS[:6]), jobs=3).formula == "-a & -c"
    assert set(Path("log").read_text().split()) == {"0", "1", "2"}


def test_a_killed_hunt_repeats_only_the_runs_under_way():
    box = f"echo >> log; [ $(wc -l < log) -ge 20 ] && mkdir once && kill -KILL $PPID; {RULE}"
    arguments = ["learn", "--run", join(["sh", "-c", box, "sh"]), "--flags", ",".join(FLAGS), "--jobs", "4"]
    arguments += ["--journal", "journal", "--json"]
    killed = subprocess.run([sys.executable, "-m", "oraclelearn", *arguments], capture_output=True)
    kept = Path("journal").read_text().count('"query"')
    assert killed.returncode == -signal.SIGKILL and kept >= 16
    result = json.loads(CliRunner().invoke(main, arguments).stdout)
    assert (result["formula"], result["replayed"]) == ("-a & -c", kept)
    assert 1 <= len(Path("log").read_text()) - result["runs"] <= 4


def test_a_hunt_on_a_cluster_outlives_a_worker(tmp_path):
    pytest.importorskip("distributed")
    script = """
from distributed import LocalCluster
import subprocess, sys
local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
cluster = LocalCluster(n_workers=0, processes=False, protocol="tcp", **local)
options = "--nthreads 1 --no-nanny --no-dashboard --host 127.0.0.1 --dashboard-address 127.0.0.1:0".split()
worker = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address, *options]
subprocess.Popen(worker), subprocess.Popen(worker)
cluster.get_client().wait_for_workers(2, 100)
print(cluster.scheduler_address, flush=True)
input()
"""
    box = f"echo $PPID >> log; [ $(wc -l < log) -ge 12 ] && mkdir once && kill -KILL $PPID; {RULE}"
    arguments = ["learn", "--run", join(["sh", "-c", box, "sh"]), "--flags", ",".join(FLAGS[:6]), "--json"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with started([sys.executable, "-c", script], cwd=tmp_path.parent, **pipes) as cluster:
        address = cluster.stdout.readline().strip()
        shown = CliRunner().invoke(main, [*arguments, "--scheduler", address, "--timeout", "100"])
    result, parents = json.loads(shown.stdout), Path("log").read_text().split()
    assert (shown.exit_code, result["formula"]) == (0, "-a & -c") and Path("once").exists()
    assert len(set(parents)) == 2 and 1 <= len(parents) - result["runs"] <= 2
    assert result["outputs"][0]["causes"][0]["witness"]["ending"]["message"] == "broken"


def test_a_shared_folder_is_blamed_and_a_private_one_cures_it():
    flags = [f"--f{i}" for i in range(1, 7)]
    with pytest.raises(TeacherError, match=r"(?s)disturb each other.*--jobs 1.*\{tmp\}.*new journal"):
        learn(FlagTeacher(["sh", CASES / "shared_folder.sh"], flags, jobs=4), journal="journal")
    private = ["sh", "-c", 'cd "$0" && sh "$@"', "{tmp}", CASES / "shared_folder.sh"]
    assert learn(FlagTeacher(private, flags, jobs=4)).formula == "--f1 & --f2"


def watched(seed, strays, rounds):
    """`strays(x, company)` is the chance that a run gives the wrong answer."""
    rng, target = np.random.default_rng(seed), Target()
    target.declare(3, 1)
    observations = Observations(Domain.of(3))
    watch = SharingWatch(observations, target)

    def run(points):
        for x in points:
            observations.add(x, x & 1 ^ int(rng.random() < strays(x, len(points) > 1)), Source.RUN)

    watch.overlapped.update(range(8))
    for _ in range(rounds):
        run(range(8))
        if watch.is_due:
            watch.investigate(run)
    return watch


def is_blamed(seed, strays):
    try:
        watched(seed, strays, 40)
    except TeacherError:
        return True
    return False


def test_a_flaky_box_is_not_taken_for_one_that_shares():
    flaky = [lambda x, _: 0.05, lambda x, _: 0.5, lambda x, _: 0.7 * (x & 1)]
    assert sum(is_blamed(seed, strays) for strays in flaky for seed in range(100)) <= 2
    assert sum(is_blamed(seed, lambda x, company: 0.3 * company) for seed in range(100)) >= 95


def test_a_plainly_flaky_box_is_seldom_told_to_try_one_job():
    assert sum(bool(watched(seed, lambda x, _: 0.6 * (x == 7), 4).caveat) for seed in range(300)) <= 3


def test_a_steady_disturbance_is_not_called_proved():
    under_way = set()

    def box(x):
        under_way.add(threading.get_ident())
        time.sleep(0.02)
        company = len(under_way) > 1
        time.sleep(0.02)
        under_way.remove(threading.get_ident())
        return x[0] and (x[1] or company)

    with pytest.raises(TeacherError, match="disturb each other") as blame:
        learn(box, inputs=3, jobs=4)
    assert "journal" not in str(blame.value)
