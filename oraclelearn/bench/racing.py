"""Racing solvers on a folder of instances."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from oraclelearn.bench.attempt import attempt
from oraclelearn.bench.contestants import file_digest, find_contestants
from oraclelearn.bench.controls import controls_for
from oraclelearn.bench.manifest import find_entries
from oraclelearn.bench.report import write_report
from oraclelearn.bench.results import Race, Run, judge
from oraclelearn.choices import choose
from oraclelearn.errors import InputError
from oraclelearn.reports import command_line
from oraclelearn.sweep import run_sweep
from oraclesolvers.files import format_of, read_bytes

DEFAULT_TIMEOUT, DEFAULT_MEGABYTES = 3.0, 2048

Heat = tuple[Run, Mapping[str, Any]]  # a run with no result yet, and the job that gives it one


def race(
    folder: str | Path,
    out: str | Path,
    *,
    solvers: Sequence[str] | None = None,
    config: str | Path | None = None,
    families: Sequence[str] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    megabytes: int = DEFAULT_MEGABYTES,
    proofs: bool = True,
    **sweep: Any,
) -> Race:
    """Run each solver on each instance that it reads, and write the report into `out`.

    With `proofs`, the SAT solvers that can are asked for DRAT proofs, and these are checked.
    Runs already stored in `out` are not repeated. `sweep` holds the workers, scheduler and progress
    options of `run_sweep`.
    """
    contestants, heats = find_contestants(solvers, config), []
    entries = find_entries(Path(folder))
    families = choose("family", families, (entry.family for entry in entries))
    for entry in (entry for entry in entries if entry.family in families):
        path = Path(folder, entry.file).absolute()
        instance = {"path": str(path), "digest": file_digest(path), "kind": (kind := _kind(path, entry.task))}
        for solver in contestants:  # a .cnf file may turn out to be a QBF, which has no count
            if kind in solver.reads and kind.endswith("count") == (entry.task == "count"):
                run = Run(entry.file, entry.family, kind, solver.name, "error", expected=entry.expected)
                run = replace(run, version=solver.version, epsilon=solver.epsilon)
                heats.append((run, instance | {"solver": asdict(solver), "proofs": proofs}))
    if not heats:
        raise InputError(f"none of the solvers reads any of the instances in {folder}")
    named = {"solvers": [solver.name for solver in contestants], "families": families}
    words = ["bench", "run", folder, *["--no-proofs"] * (not proofs)]
    command = command_line(words, out=out, **named, config=config, timeout=timeout, memory=megabytes)
    made_by = sorted({entry.made_by for entry in entries} - {""})
    jobs = {(run.solver, run.kind): job for run, job in heats}

    def controls(runs: Sequence[Run]) -> list[Heat]:
        return [
            (run, {**jobs[run.solver, run.kind], "path": run.file, "digest": file_digest(Path(run.file))})
            for run in controls_for(runs, Path(out, "controls").absolute())
        ]

    return run_heats(attempt, heats, Path(out), timeout, megabytes, sweep, command, made_by, controls)


def run_heats(
    function: Callable[..., dict[str, Any]],
    heats: Sequence[Heat],
    out: Path,
    timeout: float,
    megabytes: int,
    sweep: Mapping[str, Any],
    command: str,
    made_by: Sequence[str] = (),
    controls: Callable[[Sequence[Run]], Sequence[Heat]] = lambda _: (),
) -> Race:
    if not (0 < timeout < 1e6 and megabytes > 0):
        raise InputError("the limits on time and memory must be positive, and the time under 1,000,000 s")

    def run_all(heats: Sequence[Heat]) -> list[Run]:
        jobs = [{**job, "seconds": float(timeout), "megabytes": megabytes} for _, job in heats]
        rows = run_sweep(function, jobs, store=out / "runs.jsonl", **sweep) if jobs else []
        return [
            replace(run, **row.value) if row.status == "done" else replace(run, detail=row.error)
            for (run, _), row in zip(heats, rows, strict=True)
        ]

    runs = run_all(heats)
    result = Race(judge(runs, run_all(controls(runs))), timeout, megabytes, command, made_by)
    write_report(result, out)
    return result


def _kind(path: Path, task: str) -> str:
    """By content where the extension leaves it open: many a .cnf file has XORs or quantifiers."""
    kind = {".qcir": "qcir", ".qdimacs": "qdimacs", ".xcnf": "xcnf"}.get(format_of(path), "cnf")
    if kind == "cnf":
        with suppress(InputError):  # the solvers will say what they make of it
            if special := re.search(rb"[\r\n][ \t]*(x|[ae][ \t])", b"\n" + read_bytes(path)):
                kind = "xcnf" if special[1] == b"x" else "qdimacs"
    return {"cnf": "count", "xcnf": "xcount"}.get(kind, kind) if task == "count" else kind
