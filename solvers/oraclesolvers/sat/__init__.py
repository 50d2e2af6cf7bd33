"""Incremental SAT on clauses (`new_backend`) and on the circuit graph (`CircuitSolver`)."""

from oraclesolvers.sat.backend import Backend
from oraclesolvers.sat.circuit_solver import CircuitSolver, difference, satisfy
from oraclesolvers.sat.registry import BACKENDS, Capabilities, new_backend, using_backend

__all__ = [
    "BACKENDS",
    "Backend",
    "Capabilities",
    "CircuitSolver",
    "difference",
    "new_backend",
    "satisfy",
    "using_backend",
]
