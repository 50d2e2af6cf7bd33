"""Juntas: queries against log2 of the number of concepts, with the SAT baselines alongside.

python -m benchmarks.juntas [--full]

Targets are random tables on random inputs. A cell is the mean of queries and seconds.
"""

import math
import random

from benchmarks.bounded import race, warm_up
from benchmarks.tables import fresh_seeds, header, row, wants_full
from oraclelearn.classes.junta import Junta
from oraclesolvers.circuit import Circuit


def reading_all(inputs: int) -> int:
    """The number of functions that depend on every one of their inputs."""
    return sum((-1) ** (inputs - j) * math.comb(inputs, j) * 2**2**j for j in range(inputs + 1))


def count_juntas(inputs: int, k: int) -> int:
    return sum(math.comb(inputs, j) * reading_all(j) for j in range(k + 1))


def random_junta(junta: Junta, seed: int) -> Circuit:
    rng = random.Random(seed)
    return junta.concept(junta.encode(rng.sample(range(junta.inputs), junta.k), rng.getrandbits(2**junta.k)))


def main(full: bool) -> None:
    few, limit = (10, 60) if full else (2, 8)
    warm_up(Junta(40, 3), random_junta(Junta(40, 3), 0))
    header("Inputs, k", "Seeds", "log2 concepts", "mem", "Distinguishing inputs", "mem+eq", "CEGIS")
    for inputs, k, seeds in [(9, 3, 20 * few), (30, 3, few), (100, 4, few), (40, 6, few), (1000, 3, few)]:
        junta = Junta(inputs, k)
        targets = [random_junta(junta, seed) for seed in fresh_seeds(seeds)]
        setups = [("mem", "general"), ("mem", "distinguishing"), ("mem+eq", "general"), ("eq", "cegis")]
        cells = [race(junta, targets, limit, protocol=p, learner=learner) for p, learner in setups]
        row(f"{inputs}, {k}", seeds, f"{math.log2(count_juntas(inputs, k)):.1f}", *cells)


if __name__ == "__main__":
    main(wants_full(__doc__))
