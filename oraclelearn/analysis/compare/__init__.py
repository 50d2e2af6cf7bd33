"""How many queries a class takes under each protocol, measured."""

from oraclelearn.analysis.compare.results import Comparison
from oraclelearn.analysis.compare.run import compare

__all__ = ["Comparison", "compare"]
