"""What every SAT back end does, on DIMACS literals."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import partial

from oraclesolvers.bits import pack
from oraclesolvers.calls import NP, oracle_call, problems_wanted
from oraclesolvers.cnf import Clause, Cnf, xor_clauses
from oraclesolvers.limits import seconds_left
from oraclesolvers.verdict import Verdict


class Backend(ABC):
    """Literals are Python integers, of variables that `new_variable` or `load` has made."""

    # A search runs in slices of this many conflicts. Between them Python sees the clock and Ctrl-C.
    # They are the same with and without a time limit, so a limit never changes an answer.
    slice = 2000

    def __init__(self) -> None:
        self.variables = 0
        self._model: Sequence[int] = ()  # entry v - 1 is positive if v is true
        self._copy = Cnf() if problems_wanted() else None

    def new_variable(self) -> int:
        self.variables += 1
        return self.variables

    def load(self, cnf: Cnf) -> None:
        """Add a formula. Any variables that its XORs need come after its own."""
        self.variables = max(self.variables, cnf.variables)
        self.add_clauses(cnf.clauses)
        for xor in cnf.xors:
            self.add_xor(xor)

    def add_clause(self, clause: Clause) -> None:
        self.add_clauses([clause])

    def add_clauses(self, clauses: Sequence[Clause]) -> None:
        if self._copy:
            self._copy.add_clauses(clauses)
        self._add_clauses(clauses)

    def add_xor(self, literals: Clause) -> None:
        """An odd number of the literals is true. Without native XOR this makes new variables."""
        if self._copy:
            self._copy.add_xor(literals)
        self._add_xor(literals)

    def prefer(self, literals: Sequence[int]) -> None:  # noqa: B027
        """Try these values first. A hint, which some solvers ignore."""

    def solve(self, assumptions: Sequence[int] = (), conflicts: int | None = None) -> Verdict:
        """UNKNOWN at the time limit, or after about `conflicts` conflicts: the same number in every run."""
        with oracle_call(NP, partial(self._problem, assumptions) if self._copy else None) as call:
            left = math.inf if conflicts is None else conflicts
            answer = None
            while answer is None and left > 0 and seconds_left():
                answer = self._search(assumptions, int(min(left, self.slice)))
                left -= self.slice
            call.verdict = Verdict.of(answer)
        return call.verdict

    def value(self, variable: int) -> bool:
        return variable <= len(self._model) and self._model[variable - 1] > 0

    def values(self, variables: Iterable[int]) -> int:
        """The last model, packed: bit i is the i-th variable."""
        model, size = self._model, len(self._model)
        return pack([v <= size and model[v - 1] > 0 for v in variables])

    def _problem(self, assumptions: Sequence[int]) -> Cnf:
        assert self._copy
        self._copy.variables = self.variables
        return self._copy.assuming(assumptions)

    def _add_xor(self, literals: Clause) -> None:
        self._add_clauses(list(xor_clauses(literals, self.new_variable)))

    @abstractmethod
    def _add_clauses(self, clauses: Sequence[Clause]) -> None: ...

    @abstractmethod
    def _search(self, assumptions: Sequence[int], conflicts: int) -> bool | None:
        """None if the conflicts or the time ran out. Sets `_model` if there is one."""
