"""Incremental SAT on clauses (`new_backend`) and on the circuit graph (`CircuitSolver`)."""

from oraclesolvers.sat.backend import Backend, new_backend, using_backend
from oraclesolvers.sat.circuit_solver import CircuitSolver, difference, satisfy

__all__ = ["Backend", "CircuitSolver", "difference", "new_backend", "satisfy", "using_backend"]
