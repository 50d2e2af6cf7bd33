"""What the benchmarks of juntas, circuits and sketches share: one table row for many seeded runs."""

import argparse
import time
from collections.abc import Sequence
from statistics import mean

from oraclelearn import learn
from oraclelearn.classes.base import ConceptClass
from oraclelearn.kernels import compile_seconds
from oraclesolvers.circuit import Circuit
from oraclesolvers.sat import difference


def wants_full(description: str) -> bool:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--full", action="store_true", help="more cases, more seeds and longer limits")
    return parser.parse_args().full


def header(*columns: str) -> None:
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def race(concepts: ConceptClass, targets: Sequence[Circuit], limit: float, **options: str) -> str:
    """Mean queries and CPU seconds. Unfinished runs are counted apart, and each result is checked by SAT."""
    queries, seconds = [], []
    for seed, target in enumerate(targets):
        start = time.process_time() - compile_seconds()
        result = learn(target, concepts=concepts, seed=seed, timeout=limit, check=False, **options)
        if result.interrupted:
            raise KeyboardInterrupt
        if result.status != "stopped":
            seconds.append(time.process_time() - compile_seconds() - start)
            queries.append(result.queries.total)
            assert difference(result.circuit, target) is None
    finished = [f"{mean(queries):.1f} in {mean(seconds):.2f} s"] if queries else []
    unfinished = len(targets) - len(queries)
    return "; ".join(
        [*finished, *([f"{unfinished} of {len(targets)} over {limit:g} s"] if unfinished else [])]
    )


def warm_up(concepts: ConceptClass, target: Circuit) -> None:
    """Have the kernels compiled before anything is timed."""
    for _ in range(2):
        learn(target, concepts=concepts, protocol="mem", engine="sample")
