"""A solver that gave one answer throughout, with nothing to back it, meets a tiny formula with the other."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from oraclelearn.bench.results import Run, grouped
from oraclesolvers.cnf import Cnf, Qcnf
from oraclesolvers.formula_files import write_formula


def controls_for(runs: Iterable[Run], folder: Path) -> Iterator[Run]:
    """Writes their files, and gives the runs that are still to be made."""
    decided = (run for run in runs if run.answer and not run.kind.endswith("count"))
    for (solver, kind), own in grouped(decided, lambda run: (run.solver, run.kind)).items():
        answers = {run.answer for run in own}
        if len(answers) == 1 and any(run.status == "answered" and not run.verified for run in own):
            truth = answers == {"false"}
            folder.mkdir(exist_ok=True)
            write_formula(_control(kind, truth), path := folder / f"control-{int(truth)}.{kind}")
            yield Run(str(path), "control", kind, solver, "error", expected=str(truth).lower())


def _control(kind: str, truth: bool) -> Cnf | Qcnf:
    if kind.endswith("cnf"):
        return Cnf(2, [[1], [-2]] if truth else [[1], [-1]])
    return Qcnf([[], [1], [2]] if truth else [[2], [1]], Cnf(2, [[1, -2], [-1, 2]]))
