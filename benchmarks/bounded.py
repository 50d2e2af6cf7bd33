"""What the benchmarks of juntas, circuits and sketches share: one table cell for many seeded runs."""

from collections.abc import Sequence
from statistics import mean

from benchmarks.runs import timed_run
from oraclelearn import learn
from oraclelearn.classes.base import ConceptClass
from oraclesolvers.circuit import Circuit


def race(concepts: ConceptClass, targets: Sequence[Circuit], limit: float, **options: str) -> str:
    """Mean queries and seconds. Unfinished runs are counted apart."""
    runs = [
        timed_run(target, concepts=concepts, seed=seed, timeout=limit, check=False, **options)
        for seed, target in enumerate(targets)
    ]
    done, parts = [run for run in runs if run.finished], []
    if done:
        parts.append(f"{mean(r.queries.total for r in done):.1f} in {mean(r.seconds for r in done):.3f} s")
    if len(done) < len(runs):
        parts.append(f"{len(runs) - len(done)} of {len(runs)} over {limit:g} s")
    return "; ".join(parts)


def warm_up(concepts: ConceptClass, target: Circuit) -> None:
    """Have the kernels compiled before anything is timed."""
    for _ in range(2):
        learn(target, concepts=concepts, protocol="mem", engine="sample")
