"""Solvers that cannot go on from an earlier call. Each call gives all the clauses to a new process."""

import sys
from collections.abc import Callable, Sequence

from oraclesolvers.cnf import Clause, Cnf
from oraclesolvers.dimacs import to_dimacs
from oraclesolvers.errors import Undecided
from oraclesolvers.limits import seconds_left
from oraclesolvers.processes import call_in_child
from oraclesolvers.programs import ask_program
from oraclesolvers.sat.backend import Backend

# (formula, conflict budget) -> (answer, the literals of a model)
Solve = Callable[[Cnf, int], tuple[bool | None, list[int]]]


class OneShot(Backend):
    slice = sys.maxsize  # the process is killed instead

    def __init__(self, solve: Solve) -> None:
        super().__init__()
        self._solve = solve
        self._clauses: list[Clause] = []

    def _add_clauses(self, clauses: Sequence[Clause]) -> None:
        self._clauses += clauses

    def _search(self, assumptions: Sequence[int], conflicts: int) -> bool | None:
        cnf = Cnf(self.variables, self._clauses).assuming(assumptions)
        if not all(cnf.clauses):  # not every solver reads an empty clause
            return False
        try:
            answer, model = self._solve(cnf, conflicts)
        except Undecided:
            if seconds_left():
                raise
            return None
        if answer and not cnf.is_model(model):
            raise Undecided("the SAT solver said 'satisfiable' but gave no model that fits the clauses")
        true = set(model)
        self._model = [variable in true for variable in range(1, self.variables + 1)]
        return answer


def by_program(command: Sequence[str], cnf: Cnf, conflicts: int) -> tuple[bool | None, list[int]]:
    return ask_program(command, to_dimacs(cnf), ".cnf")


def by_pysat(name: str, cnf: Cnf, conflicts: int) -> tuple[bool | None, list[int]]:
    return call_in_child(_run_pysat, name, cnf, conflicts)


def _run_pysat(name: str, cnf: Cnf, conflicts: int) -> tuple[bool | None, list[int]]:
    from pysat.solvers import Solver

    solver = Solver(name=name, bootstrap_with=cnf.clauses)
    if name.startswith("kissat") and conflicts < 1 << 31:
        solver.conf_budget(conflicts)
        answer = solver.solve_limited()
    else:
        answer = solver.solve()
    return answer, solver.get_model() if answer else []
