"""The public entry to the experiments."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from oraclelearn.csc.experiments.channel import run_channel
from oraclelearn.csc.experiments.gaps import run_gaps
from oraclelearn.csc.experiments.report import Report
from oraclelearn.csc.experiments.theorems import CLAIMS, SWEEPS, Sweep
from oraclelearn.errors import InputError, Stopped
from oraclelearn.sweep import run_sweep

MAX_TRIALS = 10_000


def run_experiment(
    theorem: str,
    out: str | Path,
    *,
    only: Sequence[str] = (),
    trials: int = 20,
    seed: int = 0,
    timeout: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> Report:
    """Run a theorem's sweeps, or those in `only`, and write CSV, plots and report.html to the folder `out`.

    `timeout` limits each point. Finished points are kept in the folder, so a second run resumes.
    """
    if theorem not in CLAIMS:
        raise InputError(f"there is no experiment for {theorem!r}: choose from {', '.join(CLAIMS)}")
    if not 2 <= trials <= MAX_TRIALS or seed < 0:
        raise InputError(f"trials must be from 2 to {MAX_TRIALS:,}, and the seed must not be negative")
    sweeps, out = _chosen(theorem, only), Path(out)

    def run(function: Callable[..., Any], jobs: Sequence[Mapping[str, Any]]) -> list[Any]:
        rows = run_sweep(
            function,
            [{**job, "trials": trials, "seed": seed} for job in jobs],
            store=out / "points.jsonl",
            limit=timeout,
            workers=workers,
            scheduler=scheduler,
            progress=progress and "points",
        )
        if failed := [row for row in rows if row.status != "done"]:
            cause = failed[0].error or failed[0].status
            raise Stopped(
                f"{len(failed)} of {len(rows)} points did not finish ({cause}); run again to resume"
            )
        return [row.value for row in rows]

    report = Report(theorem, CLAIMS[theorem])
    if sweeps:
        run_gaps(report, sweeps, run, np.random.default_rng(seed), out)
    else:
        run_channel(report, run, out)
    return report


def _chosen(theorem: str, only: Sequence[str]) -> list[Sweep]:
    by_name = {sweep.name: sweep for sweep in SWEEPS.get(theorem, ())}
    for name in only:
        if name not in by_name:
            raise InputError(
                f"{theorem} has no sweep {name!r}: it has {', '.join(by_name) or 'none to choose from'}"
            )
    return [sweep for name, sweep in by_name.items() if name in only or not only]
