"""What a race adds to each run, beside a bare `subprocess.run`: `python -m benchmarks.race_overhead`."""

import json
import shutil
import statistics
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.tables import header, row, wants_full
from oraclelearn.bench.racing import race


def timed_race(folder, files, solver):
    instances = folder / f"{solver}-{files}"
    instances.mkdir()
    for i in range(files):
        (instances / f"{i}.cnf").write_text("p cnf 1 1\n1 0\n")
    start = time.perf_counter()
    result = race(instances, instances / "out", solvers=[solver], config=folder / "idle.toml", workers=1)
    return time.perf_counter() - start, result.runs


def main():
    files, idle = 2000 if wants_full(__doc__) else 200, shutil.which("true")
    header("Solver", "Whole race, ms a run", "Charged to the solver, median CPU ms")
    start = time.perf_counter()
    for _ in range(files):
        subprocess.run([idle], check=True)
    row("`true` by subprocess.run, with no limits", f"{1000 * (time.perf_counter() - start) / files:.1f}", "")
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "idle.toml").write_text(f"[solvers.idle]\ncommand = [{json.dumps(idle)}]\nreads = 'cnf'\n")
        for solver, title in (("idle", "`true` in a race"), ("minisat22", "A built-in solver on one clause")):
            seconds, runs = timed_race(folder, files, solver)  # start-up and the report included
            charged = statistics.median(run.cpu_seconds for run in runs)
            row(title, f"{1000 * seconds / files:.1f}", f"{1000 * charged:.1f}")


if __name__ == "__main__":
    main()
