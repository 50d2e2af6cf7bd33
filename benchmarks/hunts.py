"""Hunts on made-up boxes: very many options, values, causes or labels, and slow runs in parallel.

python -m benchmarks.hunts [--full]
"""

import random
import time
from collections.abc import Callable
from typing import Any

from benchmarks.tables import fresh_seeds, header, row, wants_full
from oraclelearn import SKIP, learn

Case = tuple[Callable[..., Any], Any, dict[str, list[dict[str, list[Any]]]]]  # box, inputs, causes by label


def on(*flags: int) -> dict[str, list[Any]]:
    return {f"x{i}": [True] for i in flags}


def flags(count: int, rng: random.Random) -> Case:
    a, b, c = rng.sample(range(count), 3)
    return lambda x: x[a] and (x[b] or x[c]), count, {"f": [on(a, b), on(a, c)]}


def values(count: int, rng: random.Random) -> Case:
    least, inputs = (
        rng.randrange(1, count),
        {"size": range(count)} | {f"x{i}": [False, True] for i in range(20)},
    )
    return (
        lambda c: c["size"] >= least and c["x3"],
        inputs,
        {"f": [{"size": [*range(least, count)]} | on(3)]},
    )


def any_among_500(count: int, rng: random.Random) -> Case:
    chosen = rng.sample(range(500), count)
    return lambda x: any(x[i] for i in chosen), 500, {"f": list(map(on, chosen))}


def lone_flag_among_invalid_mixes(count: int, rng: random.Random) -> Case:
    lone, *rivals = rng.sample(range(count), 11)
    return lambda x: SKIP if x[lone] and any(x[i] for i in rivals) else x[lone], count, {"f": [on(lone)]}


def labels(count: int, rng: random.Random) -> Case:
    terms = [{i: rng.random() < 0.7 for i in rng.sample(range(30), rng.randint(1, 3))} for _ in range(count)]
    causes = {str(j): [{f"x{i}": [value] for i, value in term.items()}] for j, term in enumerate(terms)}
    return lambda x: {str(j) for j, t in enumerate(terms) if all(x[i] == t[i] for i in t)}, 30, causes


CASES = [(flags, 1000), (flags, 10_000), (values, 100), (values, 1000), (any_among_500, 25)]
CASES += [(lone_flag_among_invalid_mixes, 40), (labels, 100), (labels, 1000)]


def is_exact(got: dict[str, Any], wanted: dict[str, Any]) -> bool:
    return got.keys() == wanted.keys() and all(
        len(got[label]) == len(causes) and all(cause in got[label] for cause in causes)
        for label, causes in wanted.items()
    )


def sleeping(jobs: int, seed: int) -> tuple[int, float]:
    box, inputs, _ = flags(30, rng := random.Random(seed))
    result = learn(lambda x: time.sleep(rng.uniform(0.1, 0.5)) or box(x), inputs=inputs, jobs=jobs, seed=seed)
    return result.queries.total + result.checks.total, result.seconds


def main(full: bool) -> None:
    seeds = fresh_seeds(5 if full else 2)
    learn(lambda x: x[0] and x[1], inputs=30)  # loads the kernels
    header("Box", "Exact", "Mean runs", "Mean CPU seconds")
    for make, count in CASES:
        exact, runs, start = 0, 0, time.process_time()
        for seed in seeds:
            box, inputs, wanted = make(count, random.Random(seed))
            result = learn(box, inputs=inputs, seed=seed)
            exact += is_exact({output.label: output.causes for output in result}, wanted)
            runs += result.queries.total + result.checks.total
        seconds = (time.process_time() - start) / len(seeds)
        name = f"{make.__name__.replace('_', ' ')}: {count:,}"
        row(name, f"{exact} of {len(seeds)}", f"{runs / len(seeds):.0f}", f"{seconds:.1f}")
    print("\nA box of 30 flags that sleeps for 0.1 to 0.5 s\n")
    header("Jobs", "Mean runs", "Mean seconds")
    for jobs in (1, 8):
        totals = map(sum, zip(*(sleeping(jobs, seed) for seed in seeds), strict=True))
        row(jobs, *(f"{total / len(seeds):.1f}" for total in totals))


if __name__ == "__main__":
    main(wants_full(__doc__))
