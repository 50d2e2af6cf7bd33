"""Quantified Boolean formulas: incremental on a graph (`QbfSolver`), or one at a time (`solve_qbf`)."""

from oraclesolvers.qbf.solver import QbfSolver, solve_qbf
from oraclesolvers.quantified import Qbf

__all__ = ["Qbf", "QbfSolver", "solve_qbf"]
