"""The smallest DNF, CNF or circuit of a function that is known."""

from oraclelearn.analysis.minimize.results import Minimized, minimize
from oraclelearn.analysis.minimize.synthesis import synthesis_cnf

__all__ = ["Minimized", "minimize", "synthesis_cnf"]
