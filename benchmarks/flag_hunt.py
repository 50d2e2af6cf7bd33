"""The flag hunt: a black box of 30 flags that answers only Mem, with Eq met by random tests.

    python -m benchmarks.flag_hunt [--full]

A rule has two or three terms of two or three flags. Runs are counted up to the final passing test.
"""

import random

from benchmarks.tables import fresh_seeds, header, row, wants_full
from benchmarks.targets import random_cover
from oraclelearn import learn
from oraclelearn.logic.cubes import cover_circuit
from oraclesolvers.bits import pack
from oraclesolvers.sat import difference

FLAGS = 30


def hunt(learner: str, seed: int) -> tuple[int, int, bool]:
    rng = random.Random(seed)
    widths = [rng.randint(2, 3) for _ in range(rng.randint(2, 3))]
    rule = cover_circuit(random_cover(FLAGS, widths, seed), FLAGS)
    result = learn(lambda flags: bool(rule(pack(flags))), inputs=FLAGS, learner=learner, seed=seed)
    return result.learning, result.testing, difference(result.circuit, rule) is None


def main(full: bool) -> None:
    seeds = fresh_seeds(100 if full else 20)
    header("Learner", "Mean runs learning", "Mean runs in the final test", "Exactly right")
    for learner in ("general", "cdnf", "cdnf-complement"):
        learning, testing, right = map(sum, zip(*(hunt(learner, seed) for seed in seeds), strict=True))
        row(
            learner, f"{learning / len(seeds):.1f}", f"{testing / len(seeds):.0f}", f"{right} of {len(seeds)}"
        )


if __name__ == "__main__":
    main(wants_full(__doc__))
