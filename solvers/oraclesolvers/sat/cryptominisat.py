"""CryptoMiniSat, which reasons on XOR constraints by Gaussian elimination."""

import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from tempfile import TemporaryFile
from typing import IO

import pycryptosat

from oraclesolvers.cnf import Clause, normal_xor
from oraclesolvers.limits import seconds_left
from oraclesolvers.sat.backend import Backend

_INTERRUPT_NOTE = b"c \n"
_one_search_at_a_time = threading.Lock()  # the solver's signal handler and standard output are global


class CryptoMiniSat(Backend):
    slice = 10_000

    def __init__(self) -> None:
        super().__init__()
        # Its local search takes longer at the start than most hash cells take in all.
        self._solver = pycryptosat.Solver(options={"sls": "0"})

    def _add_clauses(self, clauses: Sequence[Clause]) -> None:
        self._solver.add_clauses(clauses)

    def _add_xor(self, literals: Clause) -> None:
        variables, odd = normal_xor(literals)
        if variables:
            self._solver.add_xor_clause(variables, odd)
        elif odd:
            self._solver.add_clause([])

    def _search(self, assumptions: Sequence[int], conflicts: int) -> bool | None:
        if self._solver.nb_vars() < self.variables:  # it refuses to assume a variable that it has not seen
            self._solver.add_clause([self.variables, -self.variables])
        with _one_search_at_a_time, _hearing_ctrl_c():
            answer, model = self._solver.solve(
                assumptions, confl_limit=conflicts, time_limit=min(seconds_left(), 1e9)
            )
        self._model = model[1:] if answer else ()
        return answer


@contextmanager
def _hearing_ctrl_c() -> Iterator[None]:
    """The solver takes Ctrl-C for itself, and all that shows it is a note on standard output.

    So catch that output. Anything else that is written meanwhile is passed on.
    """
    trap, output = _trap(os.getpid()), os.dup(1)
    try:
        os.dup2(trap.fileno(), 1)
        yield
    finally:
        os.dup2(output, 1)
        os.close(output)
        if sys.platform != "win32":  # it puts Python's handler back, but as one that resumes a blocked read
            signal.siginterrupt(signal.SIGINT, True)
    if trap.tell():
        trap.seek(0)
        written = trap.read()
        trap.seek(0)
        trap.truncate()
        os.write(1, written.replace(_INTERRUPT_NOTE, b""))
        if _INTERRUPT_NOTE in written:
            raise KeyboardInterrupt


@cache
def _trap(process: int) -> IO[bytes]:
    """One file for each process, so that forked workers do not share theirs."""
    return TemporaryFile(buffering=0)
