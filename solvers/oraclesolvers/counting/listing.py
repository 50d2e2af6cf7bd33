"""Two ways to list a cell. Each member, and the proof that there are no more, is one oracle call."""

from collections.abc import Iterator, Sequence
from functools import partial

from oraclesolvers.bits import ones, pack
from oraclesolvers.calls import NP, oracle_call
from oraclesolvers.cnf import Clause, Cnf
from oraclesolvers.counting.constraints import Constraints
from oraclesolvers.counting.hashing import cell_columns, cell_point
from oraclesolvers.limits import check_time
from oraclesolvers.sat import new_backend
from oraclesolvers.verdict import Verdict

_MOST_DIMENSIONS = 20
_LOG_SIMULATED_BITS = 29  # gates × points; past this, SAT is quicker


def simulated_dimensions(constraints: Constraints) -> int:
    """The most that a cell can have for `by_simulation`."""
    if constraints.hidden:
        return -1
    return min(_MOST_DIMENSIONS, _LOG_SIMULATED_BITS - len(constraints.sieve().gates).bit_length())


def by_simulation(constraints: Constraints, solved: dict[int, int], known: Sequence[int]) -> Iterator[int]:
    """Try all points of the cell at once. For dense sets, whose cells are small."""
    check_time()
    over, skipped = constraints.over, set(known)
    width, position = len(over), {bit: i for i, bit in enumerate(over)}
    columns, everywhere = cell_columns(solved, width), (1 << (1 << width - len(solved))) - 1
    [left] = constraints.sieve().simulate(columns, everywhere)

    def value(point: int, inputs: Sequence[int]) -> int:
        return pack(point >> position[bit] & 1 for bit in inputs)

    while True:
        with oracle_call(constraints.level) as call:
            call.verdict = Verdict.FALSE
            while left and not call.verdict:
                index = left.bit_length() - 1
                left ^= 1 << index
                point = cell_point(solved, width, index)
                if point not in skipped:
                    instances = constraints.refute(partial(value, point))
                    call.verdict = Verdict.of(not instances)
                    for instance in instances:
                        left &= constraints.graph.extract(over, [instance]).simulate(columns, everywhere)[0]
        if not call.verdict:
            return
        yield point


def by_sat(constraints: Constraints, solved: dict[int, int], known: Sequence[int]) -> Iterator[int]:
    """Block each member that is found. A new solver for each cell keeps old XORs out of the way."""
    cell = _CellSolver(constraints, solved)
    for point in known:
        cell.block(point)
    while cell.has_another():
        point = cell.backend.values(range(1, len(constraints.over) + 1))
        yield point
        cell.block(point)


class _CellSolver:
    def __init__(self, constraints: Constraints, solved: dict[int, int]) -> None:
        self._constraints = constraints
        width = len(constraints.over)
        self._free = [i for i in range(width) if i not in solved]
        self._own = Cnf(xors=[_xor(row, width) for row in solved.values()])  # what only this cell has
        self.backend = new_backend(constraints.backend, "cryptominisat" if solved else "cadical195")
        cnf = constraints.clauses()
        self.backend.load(cnf)
        self.backend.load(self._own)
        # The variables that cutting the XORs took lie between the present ones and any later ones.
        self._last, self._gap = cnf.variables, self.backend.variables - cnf.variables
        self._loaded = len(cnf.clauses)

    def block(self, point: int) -> None:
        """The free variables settle the rest."""
        clause = [-i - 1 if point >> i & 1 else i + 1 for i in self._free]
        self._own.clauses.append(clause)
        self.backend.add_clause(clause)

    def has_another(self) -> Verdict:
        level = self._constraints.level
        with oracle_call(level, self._problem if level == NP else None) as call:
            while (verdict := self.backend.solve()) and self._constraints.refute(self._value):
                self._catch_up()
            call.verdict = verdict
        return verdict

    def _problem(self) -> Cnf:
        cnf = self._constraints.clauses()
        return Cnf(cnf.variables, cnf.clauses + self._own.clauses, self._own.xors)

    def _value(self, inputs: Sequence[int]) -> int:
        return self.backend.values(self._shifted(self._constraints.variables(inputs)))

    def _catch_up(self) -> None:
        cnf = self._constraints.clauses()
        new = [self._shifted(clause) for clause in cnf.clauses[self._loaded :]]
        self.backend.load(Cnf(cnf.variables + self._gap, new))
        self._loaded = len(cnf.clauses)

    def _shifted(self, clause: Clause) -> Clause:
        last, gap = self._last, self._gap
        return [lit + gap if lit > last else lit - gap if lit < -last else lit for lit in clause]


def _xor(row: int, width: int) -> Clause:
    xor = [i + 1 for i in ones(row) if i < width]
    if not row >> width:
        xor[0] = -xor[0]
    return xor
