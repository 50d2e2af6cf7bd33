"""Deciding one SAT or QBF formula: the function behind `oraclelearn solve`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from oraclesolvers.calls import is_observed
from oraclesolvers.cnf import Cnf, Qcnf, signed
from oraclesolvers.errors import Undecided
from oraclesolvers.formula_files import Formula, read_formula
from oraclesolvers.gates import recover_qbf
from oraclesolvers.limits import time_limit
from oraclesolvers.processes import call_in_child
from oraclesolvers.qbf import Qbf, solve_qbf
from oraclesolvers.sat import new_backend
from oraclesolvers.sat.registry import DEFAULT_BACKEND, is_outside
from oraclesolvers.verdict import Verdict


@dataclass(frozen=True)
class Solution:
    verdict: Verdict
    # A checked model, or the winning move of a QBF's outer block, by the file's names for the variables.
    witness: Mapping[str, bool] = field(default_factory=dict)
    reason: str = ""  # why the verdict is unknown


def solve(source: str | Path | Formula, backend: str | None = None, timeout: float | None = None) -> Solution:
    """Decide a formula, or a DIMACS, QDIMACS or QCIR file. See `using_backend` for the back ends."""
    # Some steps cannot see the clock, so only killing a process keeps a limit on every formula.
    # But an observer would miss the calls of a child, and an outside program would not be cleared up.
    apart = timeout is not None and not is_observed() and not is_outside(backend)
    with time_limit(timeout):
        try:
            return call_in_child(_solve, source, backend) if apart else _solve(source, backend)
        except Undecided as error:
            return Solution(Verdict.UNKNOWN, reason=str(error))


def _solve(source: str | Path | Formula, backend: str | None) -> Solution:
    formula = read_formula(source) if isinstance(source, str | Path) else source
    return _solve_cnf(formula, backend) if isinstance(formula, Cnf) else _solve_qbf(formula, backend)


def _solve_cnf(cnf: Cnf, backend: str | None) -> Solution:
    solver = new_backend(backend, "cryptominisat" if cnf.xors else DEFAULT_BACKEND)
    solver.load(cnf)
    if not solver.solve():
        return Solution(Verdict.FALSE)
    variables = range(1, cnf.variables + 1)
    model = signed(variables, solver.values(variables))
    if not cnf.is_model(model):
        raise RuntimeError("the SAT solver's model failed its recheck")
    return Solution(Verdict.TRUE, {str(abs(literal)): literal > 0 for literal in model})


def _solve_qbf(formula: Qcnf | Qbf, backend: str | None) -> Solution:
    qbf = recover_qbf(formula) if isinstance(formula, Qcnf) else formula
    verdict, witness = solve_qbf(qbf, backend)
    truth = bool(verdict)  # raises if it is unknown
    if witness is None:
        return Solution(Verdict.of(truth))
    labels = qbf.labels or [str(i + 1) for i in range(qbf.sizes[qbf.outer])]
    return Solution(verdict, {label: bool(witness >> i & 1) for i, label in enumerate(labels)})
