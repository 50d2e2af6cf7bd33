"""Bounded DNFs and parities under a single type of query, against the SAT baselines.

python -m benchmarks.one_query_type [--full]

A cell is the mean of queries and seconds. Under Sub or Sup, the baseline may ask about single points.
"""

import random

from benchmarks.bounded import race, warm_up
from benchmarks.tables import fresh_seeds, header, row, wants_full
from benchmarks.targets import description_bits, random_dnf
from oraclelearn.classes.dnf import Dnf
from oraclelearn.classes.simple import Parity


def main(full: bool) -> None:
    seeds, limit = (fresh_seeds(20), 60) if full else (fresh_seeds(3), 10)
    warm_up(Dnf(16, 3, 3), random_dnf(16, 3, 3, 0))
    header("Class", "Inputs", "log2 concepts", "Protocol", "General", "Distinguishing inputs or CEGIS")
    for inputs in (16, 32):
        concepts, targets = Dnf(inputs, 3, 3), [random_dnf(inputs, 3, 3, seed) for seed in seeds]
        for protocol in ("mem", "sub", "sup"):
            ours = race(concepts, targets, 60, protocol=protocol)
            theirs = race(
                concepts, targets, limit, protocol=protocol, learner="distinguishing", hypotheses="dnf"
            )
            row(
                "dnf:terms=3,width=3", inputs, f"{description_bits(inputs, 3, 3):.1f}", protocol, ours, theirs
            )
    parities = Parity(40)
    targets = [parities.concept(random.Random(seed).getrandbits(40)) for seed in seeds]
    cells = (race(parities, targets, limit, protocol="eq", learner=one) for one in ("general", "cegis"))
    row("parity", 40, 40, "eq", *cells)


if __name__ == "__main__":
    main(wants_full(__doc__))
