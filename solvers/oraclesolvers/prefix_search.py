"""Prefix search: finding an object bit by bit with an oracle that says whether one exists."""

from collections.abc import Callable, Iterable, Sequence
from typing import Protocol

from oraclesolvers.bits import literals_for
from oraclesolvers.verdict import Verdict

# (prefix, its length) -> a solution whose lowest bits are the prefix, or None if there is proved to be none
Oracle = Callable[[int, int], int | None]


class Solver(Protocol):
    """A `CircuitSolver` or a `QbfSolver`."""

    def solve(self, assume: Iterable[int]) -> Verdict: ...
    def value(self, inputs: Sequence[int], /) -> int: ...


def prefix_search(width: int, oracle: Oracle, witness: int | None = None, toward: int = 0) -> int | None:
    """The solution that agrees with `toward` on bit 0 if any does, then on bit 1, and so on.

    `witness` is a solution that is already known. A bit that the latest solution has right costs no call.
    """
    if witness is None:
        witness = oracle(0, 0)
        if witness is None:
            return None
    for i in range(width):
        if (witness ^ toward) >> i & 1:
            better = oracle(witness & (1 << i) - 1 | toward & 1 << i, i + 1)
            if better is not None:
                witness = better
    return witness


def oracle_of(solver: Solver, inputs: Sequence[int], assume: Sequence[int] = ()) -> Oracle:
    """The solutions are the values of these inputs in the solver's models."""

    def oracle(prefix: int, length: int) -> int | None:
        found = solver.solve([*assume, *literals_for(inputs[:length], prefix)])
        return solver.value(inputs) if found else None

    return oracle
