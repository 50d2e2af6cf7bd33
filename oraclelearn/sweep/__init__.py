"""The one sweep runner: a function over many jobs, in processes that can be killed, here or on a cluster."""

from oraclelearn.sweep.rows import Row, read_rows
from oraclelearn.sweep.runner import run_sweep

__all__ = ["Row", "read_rows", "run_sweep"]
