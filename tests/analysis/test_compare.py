import csv
import json
import re
import shlex
import time
from concurrent.futures import ThreadPoolExecutor
from html import unescape
from importlib.metadata import version

import numpy as np
import psutil
import pytest
from click.testing import CliRunner

from oraclelearn import InputError, QueryType, compare
from oraclelearn.analysis.compare import report
from oraclelearn.analysis.compare.trials import random_name
from oraclelearn.classes.dnf import Dnf
from oraclelearn.classes.representation import find_name
from oraclelearn.cli import main


def test_the_report_shows_a_known_separation(tmp_path):
    arguments = ["--class=singleton", "--inputs=2,3", "--protocols=mem,SUP", "--seeds=2", "--workers=1"]
    arguments += ["--teachers=random,adversary,optimal", "--out", str(tmp_path)]
    done = CliRunner().invoke(main, ["compare", *arguments])
    assert (
        "Against the adversary: sup needs the fewest queries, with a median of 1. Next, mem needs 7"
        in done.stdout
    )
    rows = list(csv.DictReader((tmp_path / "summary.csv").read_text().splitlines()))
    assert len(rows) == 12
    for row in rows:
        worst = 1 if row["protocol"] == "sup" else 2 ** int(row["inputs"]) - 1
        assert int(row["learning_complexity"]) == worst >= float(row["worst"])
        assert row["teacher"] == "random" or float(row["median"]) == worst
    assert (tmp_path / "report.html").read_text().count('src="data:image/png') == 5
    assert [len(list(tmp_path.glob(f"*.{kind}"))) for kind in ("svg", "pdf")] == [5, 5]
    assert "LC, the best worst case" in (tmp_path / "queries.svg").read_text()

    page, stored = (tmp_path / "report.html").read_text(), (tmp_path / "rows.jsonl").read_text()
    assert f"oraclelearn {version('oraclelearn')}" in page and "with the seeds 0 to 1" in page
    _, *again = shlex.split(unescape(re.findall("<pre>(.*)</pre>", page)[0]))
    assert len(json.loads(CliRunner().invoke(main, [*again, "--json"]).stdout)["runs"]) == 24
    assert (tmp_path / "rows.jsonl").read_text() == stored  # the page's command asks for just these runs


def test_unfinished_runs_stay_in_sight():
    comparison = compare(
        "singleton",
        3,
        protocols=["mem", "sup"],
        learners=["exact", "cegis"],
        teachers=["adversary"],
        seeds=1,
        max_queries=4,
        workers=1,
    )
    assert [run["status"] for run in comparison.runs()] == ["stopped", "refused", "identified", "refused"]
    (problem,) = comparison.distinct("problem")
    assert [row["Median"] for row in report.table(comparison, problem)] == [
        "1",
        "≥ 4",
        *["not applicable"] * 2,
    ]
    assert [row["median"] for row in comparison.summary()] == [4, None, 1, None]
    assert len(report.unfinished(comparison, problem)) == 3
    assert "unfinished runs: mem" in next(report.verdicts(comparison, problem))


def test_more_seeds_repeat_no_run(tmp_path, monkeypatch):
    monkeypatch.setattr("oraclelearn.analysis.compare.run.write_report", lambda *_: None)
    first, second = (
        compare("parity", 3, protocols=["mem"], seeds=n, out=tmp_path, workers=1) for n in (1, 2)
    )
    assert second.trials[::2] == first.trials
    assert len((tmp_path / "rows.jsonl").read_text().splitlines()) == 1 + 4
    assert first.trials[0].bits_left == [2, 1, 0]
    assert json.loads(json.dumps(second.as_dict()))["summary"][0]["median"] == 3


def test_a_folder_gathers_settings_but_not_outdated_ones(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda _, path, **__: path.touch())

    def run(inputs, protocols, **options):
        options = {"teachers": ["adversary"], "seeds": 1, "workers": 1, "out": tmp_path} | options
        compare("singleton", inputs, protocols=protocols, **options)
        rows = csv.DictReader((tmp_path / "summary.csv").read_text().splitlines())
        return {(row["protocol"], int(row["inputs"]), row["learning_complexity"]) for row in rows}

    cube = {"takes_cube": True, "takes_hypothesis": False}
    count = QueryType("own", answers=lambda f, h, inside: [(f & inside).bit_count()], **cube)
    assert run(2, ["mem", count]) == {("mem", 2, "3"), ("own", 2, "2")}
    stored = (tmp_path / "rows.jsonl").read_text()
    assert run(2, ["mem"]) == {("mem", 2, "3"), ("own", 2, "2")}
    assert (tmp_path / "rows.jsonl").read_text() == stored

    edited = QueryType("own", answers=lambda f, h, inside: [f], **cube)
    found = run(3, ["sup", edited], teachers=["random"], learners=["exact"], seeds=2)
    assert found == {("mem", 2, "3"), ("sup", 3, "1"), ("own", 3, "1")}
    assert "leave out its earlier runs of own for singleton on 2 inputs" in caplog.text
    page = (tmp_path / "report.html").read_text()
    assert page.count("oraclelearn compare") == 2 and "1 to 2 of each setting" in page

    assert run(3, ["mem"]) == found | {("mem", 3, "7"), ("own", 2, "2")}  # bars are missing from the grid
    assert run(2, ["mem"], hypotheses="circuit") == {("mem", 2, "3")}


def test_a_late_fault_is_an_error_with_its_line_and_ties_are_listed():
    late = QueryType("late", answers=lambda f, h, inside: [1 // (f == h)])
    protocols = ["mem", "eq", "mem+eq", late]
    comparison = compare("singleton", 2, protocols=protocols, teachers=["adversary"], seeds=1, workers=1)
    (problem,) = comparison.distinct("problem")
    (failure,), (remark,) = report.unfinished(comparison, problem), report.missing_bounds(comparison, problem)
    place = f"test_compare.py, line {late.answers.__code__.co_firstlineno}:"
    assert failure["Status"] == "error" and place in failure["Reason"]
    assert place in remark and "Fewer inputs" not in remark
    (verdict,) = report.verdicts(comparison, problem)
    assert verdict.endswith("mem, eq and mem+eq need a median of 3. No result: late.")
    assert "Solver calls" not in report.table(comparison, problem)[0]


def test_targets_come_from_a_class_too_large_to_list():
    concepts = Dnf(30, 3, 3)
    targets = [concepts.concept(random_name(concepts, np.random.default_rng(seed))) for seed in range(3)]
    assert len(set(targets)) == 3
    assert all(find_name(concepts, target) is not None for target in targets)


@pytest.mark.parametrize(
    "settings",
    [{"concepts": "dnf"}, {"protocols": []}, {"protocols": ["mem+x"]}, {"teachers": ["kind"]}, {"seeds": 0}],
)
def test_bad_input_is_refused_before_any_run(settings, tmp_path):
    with pytest.raises(InputError):
        compare(**{"concepts": "parity", "inputs": 3, "out": tmp_path / "out"} | settings)
    assert not (tmp_path / "out").exists()


def test_a_cluster_that_loses_a_worker_gives_the_same_counts(tmp_path):
    distributed = pytest.importorskip("distributed")
    settings = {"concepts": "dnf:terms=2", "inputs": 3, "protocols": ["mem", "eq"], "seeds": 25}
    rows = tmp_path / "rows.jsonl"
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory=tmp_path,
        ) as cluster,
        ThreadPoolExecutor(1) as thread,
    ):
        victim = psutil.Process(cluster.workers[0].pid)
        remote = thread.submit(compare, **settings, scheduler=cluster.scheduler_address, out=tmp_path)
        while not (remote.done() or (rows.exists() and rows.stat().st_size)):
            time.sleep(0.002)
        victim.kill()
        assert len(rows.read_text().splitlines()) < 100
        trials = remote.result().trials
        survivor = psutil.Process(cluster.workers[1].pid)
        assert not survivor.children(), "the sweep left its process on the cluster"
    assert all(trial.finished for trial in trials)
    assert [trial.queries for trial in trials] == [
        trial.queries for trial in compare(**settings, workers=1).trials
    ]
