"""One timed and checked learning run."""

import time
from dataclasses import dataclass
from typing import Any

from oraclelearn import learn
from oraclelearn.kernels import compile_seconds
from oraclelearn.result import Queries
from oraclesolvers.circuit import Circuit
from oraclesolvers.sat import difference


@dataclass(frozen=True)
class Run:
    finished: bool
    queries: Queries
    seconds: float  # of CPU, compilation aside


def timed_run(target: Circuit, **options: Any) -> Run:
    start = time.process_time() - compile_seconds()
    result = learn(target, **options)
    seconds = time.process_time() - compile_seconds() - start
    if result.interrupted:
        raise KeyboardInterrupt
    finished = result.status != "stopped"
    if finished and difference(result.circuit, target) is not None:
        raise AssertionError(f"the learned function is wrong, with {options}")
    return Run(finished, result.queries, seconds)
