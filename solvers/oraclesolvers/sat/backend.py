"""SAT solvers on DIMACS literals."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

from pysat.solvers import Solver

from oraclesolvers.limits import seconds_left
from oraclesolvers.verdict import Verdict

CONFLICTS_BETWEEN_CLOCK_CHECKS = 2000


class Backend:
    def __init__(self, name: str) -> None:
        self._solver = Solver(name=name)
        self._variables = 0
        self._model: list[int] = []

    def new_variable(self) -> int:
        self._variables += 1
        return self._variables

    def add_clause(self, clause: Sequence[int]) -> None:
        self._solver.add_clause(clause)

    def prefer(self, literals: Sequence[int]) -> None:
        """Try these values first. A hint, which some solvers ignore."""
        self._solver.set_phases(literals)

    def solve(self, assumptions: Sequence[int] = (), conflicts: int | None = None) -> Verdict:
        left = float("inf") if conflicts is None else conflicts
        while left > 0 and seconds_left():
            step = int(min(left, CONFLICTS_BETWEEN_CLOCK_CHECKS))
            self._solver.conf_budget(step)
            answer = self._solver.solve_limited(assumptions)
            if answer is not None:
                self._model = self._solver.get_model() if answer else []
                return Verdict.of(answer)
            left -= step
        return Verdict.UNKNOWN

    def value(self, variable: int) -> bool:
        return variable <= len(self._model) and self._model[variable - 1] > 0


def new_backend(name: str | None = None) -> Backend:
    return Backend(name or _default.get() or "cadical195")


_default: ContextVar[str | None] = ContextVar("backend", default=None)


@contextmanager
def using_backend(name: str | None) -> Iterator[None]:
    token = _default.set(name or _default.get())
    try:
        yield
    finally:
        _default.reset(token)
