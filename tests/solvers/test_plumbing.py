import bz2
import gzip
import lzma
import multiprocessing
import os
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest

from oraclesolvers.counting import ModelSet, random_hash
from oraclesolvers.errors import InputError, Undecided
from oraclesolvers.files import format_of, read_text, write_text
from oraclesolvers.graph import Graph
from oraclesolvers.limits import time_limit
from oraclesolvers.processes import call_in_child, parse_command, run, started
from oraclesolvers.qbf import QbfSolver
from oraclesolvers.recording import recording
from oraclesolvers.sat import CircuitSolver
from oraclesolvers.solving import solve
from oraclesolvers.words import at_most, less


def test_the_size_limit_applies_after_unpacking(tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress(bytes(5000)))
    with pytest.raises(InputError, match="limit of 1,000 bytes"):
        read_text(tmp_path / "a.gz", 1000)


@pytest.mark.parametrize(("suffix", "codec"), [(".gz", gzip), (".XZ", lzma), (".bz2", bz2)])
def test_packed_files(tmp_path, suffix, codec):
    write_text(path := tmp_path / f"a.cnf{suffix}", "1 0\n")
    assert codec.decompress(path.read_bytes()) == b"1 0\n"
    assert (read_text(path), format_of(path)) == ("1 0\n", ".cnf")
    path.write_text("p cnf 0 0, and not packed at all")
    with pytest.raises(InputError, match="cannot read"):
        read_text(path)


def test_text_that_is_not_utf8_names_its_line(tmp_path):
    (tmp_path / "a").write_bytes(b"fine\r\ncaf\xe9")
    with pytest.raises(InputError, match="line 2"):
        read_text(tmp_path / "a")


def test_writing_keeps_links_and_permissions_and_leaves_no_draft(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(0o600)
    link.symlink_to(real)
    write_text(link, "new")
    assert (real.read_text(), real.stat().st_mode & 0o777) == ("new", 0o600)
    assert sorted(tmp_path.iterdir()) == [link, real]
    with pytest.raises(InputError, match="cannot write"):
        write_text(tmp_path / "missing/file", "")


def test_grandchildren_end_with_the_block():
    with started(["sh", "-c", "sleep 100 & echo; wait"], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        copy = os.dup(process.stdout.fileno())
    began = time.monotonic()
    with os.fdopen(copy) as pipe:
        assert pipe.read() == ""  # returns once no process holds the pipe
    assert time.monotonic() - began < 50


def test_children_obey_the_time_limit():
    before = psutil.Process().children()
    for job in (lambda: run(["sleep", "100"]), lambda: call_in_child(time.sleep, 100)):
        with time_limit(0.05), pytest.raises(Undecided, match="time limit"):
            job()
    assert set(psutil.Process().children()) <= set(before)


def test_a_child_that_exits_gives_no_answer():
    assert call_in_child(pow, 2, 5) == 32
    with pytest.raises(Undecided, match="status 7"):
        call_in_child(os._exit, 7)


def test_recorded_calls_replay_to_the_same_answers(tmp_path):
    with recording(tmp_path) as records:
        graph = Graph()
        x, y = graph.inputs(40), graph.inputs(3)
        sat, qbf, models = CircuitSolver(graph), QbfSolver(graph), ModelSet(graph, x)
        sat.require(at_most(graph, x, 1))
        qbf.require(less(graph, x[:3], y) ^ 1, y)
        for assumed in (x[:1], x[:2], [x[0] ^ 1]):
            sat.solve(assumed)
            qbf.solve(assumed)
        models.require(at_most(graph, x, 1))
        members = models.members(41, random_hash(40, np.random.default_rng(0))[:4])
    assert [record.level for record in records] == [1, 2] * 3 + [1] * (len(members) + 1)
    assert {record.path.suffix for record in records} == {".cnf", ".qdimacs", ".xcnf"}
    assert [solve(record.path).verdict for record in records] == [record.verdict for record in records]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux ends a child with its parent")
def test_a_solver_ends_with_a_parent_that_is_killed(tmp_path):
    os.mkfifo(fifo := tmp_path / "fifo")
    solver = ["sh", "-c", 'exec sleep 100 > "$0"', str(fifo)]
    script = f"from oraclesolvers.processes import run; run({solver!r})"
    with started([sys.executable, "-c", script]) as parent, fifo.open() as pipe:
        began = time.monotonic()
        parent.kill()
        assert pipe.read() == "" and time.monotonic() - began < 50


def test_an_error_in_a_child_reaches_the_caller():
    with pytest.raises(ValueError, match="invalid literal"):
        call_in_child(int, "x")


def test_a_worker_of_a_pool_can_call_in_a_child():
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply(call_in_child, (pow, 2, 5)) == 32


def test_solve_keeps_its_limit_in_a_step_that_cannot_see_the_clock(monkeypatch):
    monkeypatch.setattr("oraclesolvers.solving.read_formula", lambda path: time.sleep(100))
    assert solve("any.cnf", timeout=0.05).reason == "the time limit was reached"


@pytest.mark.parametrize(("mode", "hint"), [(0o644, "chmod"), (0o755, r"write \./own-test\.sh")])
def test_a_script_that_cannot_be_started_says_why(mode, hint, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "own-test.sh").touch(mode)
    with pytest.raises(InputError, match=hint):
        parse_command("own-test.sh --fast")
