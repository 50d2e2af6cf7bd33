"""The hash engine beside the default engine, and its estimates beside the exact values.

python -m benchmarks.hash_engine [--full]

Targets are random DNFs. Queries are medians over the seeds, and times are the most CPU seconds of any.
"""

import time
from statistics import median

import numpy as np

from benchmarks.tables import fresh_seeds, header, row, wants_full
from oraclelearn import learn
from oraclelearn.classes.dnf import Dnf
from oraclelearn.logic.cubes import Cube, cover_circuit
from oraclelearn.observations import Evidence
from oraclelearn.protocols import Protocol
from oraclelearn.version_spaces.exact import ExactSpace
from oraclesolvers.bits import pack
from oraclesolvers.sat import difference

FIGURE_1 = ("mem", "eq", "mem+eq", "sub", "sup", "sub+sup")
SMALL = Dnf(8, terms=2, width=3)

# The class, the widths of the target's terms, the protocol, the hypotheses, and the seconds aimed at.
JOBS = [
    *((SMALL, (3, 3), protocol, None, 10) for protocol in FIGURE_1),
    *((Dnf(12, terms=3), (4, 4, 4), protocol, None, 60) for protocol in ("mem+eq", "sub+sup")),
    *((Dnf(12, terms=3, width=4), (4, 4, 4), protocol, None, 5) for protocol in ("mem+eq", "sub+sup", "eq")),
    (Dnf(16, terms=1), (16,), "sub+sup", "dnf", None),
    (Dnf(16, terms=2), (16, 3), "sub+sup", "dnf", None),
]
SLOW_JOBS = [(Dnf(12, terms=3), (4, 4, 4), "eq", None, None)]


def random_dnf(inputs, widths, seed):
    rng = np.random.default_rng(seed)
    masks = [pack(rng.permutation(inputs) < width) for width in widths]
    return cover_circuit([Cube(mask, int(rng.integers(1 << inputs)) & mask) for mask in masks], inputs)


def measure(engine, concepts, widths, protocol, hypotheses, seeds):
    queries, seconds = [], []
    for seed in seeds:
        target = random_dnf(concepts.inputs, widths, seed)
        start = time.process_time()
        result = learn(
            target, concepts=concepts, protocol=protocol, hypotheses=hypotheses, engine=engine, seed=seed
        )
        seconds.append(time.process_time() - start)
        queries.append(result.queries.total)
        assert difference(result.circuit, target) is None
    return f"{median(queries):g} | {max(seconds):.1f}"


def errors(protocol, seed):
    """For each round of a run, how far the bias and log2 of the count were from their exact values."""
    rounds, evidence = [], Evidence.of(SMALL.inputs)
    target = random_dnf(SMALL.inputs, (3, 3)[: seed % 3], seed)  # spare terms make for a large bias
    learn(target, concepts=SMALL, protocol=protocol, engine="hash", seed=seed, on_round=rounds.append)
    exact = ExactSpace(SMALL, Protocol((), SMALL), evidence, np.random.default_rng(seed), weigh_names=True)
    for each in rounds[:-1]:  # a last "yes" to Eq ends the run with no new count
        bias_error = abs(each.bias - exact.heaviest()[1])
        if each.query is None:
            exact.collapse(each.collapsed)
        else:
            evidence.record(each.query, each.answer)
            exact.update()
        yield bias_error, abs(each.bits_left - exact.bits_left())


def main():
    full = wants_full(__doc__)
    seeds = fresh_seeds(5 if full else 3)
    header(
        "Class",
        "Inputs",
        "Protocol",
        "Queries, hash",
        "Seconds, hash",
        "Queries, auto",
        "Seconds, auto",
        "Aim",
    )
    for concepts, widths, protocol, hypotheses, aim in JOBS + SLOW_JOBS * full:
        spec = f"dnf:terms={concepts.terms}" + (f",width={concepts.width}" if concepts.width else "")
        cells = [
            measure(engine, concepts, widths, protocol, hypotheses, seeds) for engine in ("hash", "auto")
        ]
        row(spec, concepts.inputs, protocol, *cells, f"{aim} s" if aim else "")

    bias, bits = np.array(
        [pair for protocol in FIGURE_1 for seed in seeds for pair in errors(protocol, seed)]
    ).T
    print()
    header("Rounds", "Bias off by more than 1/12", "Worst error of the bias", "Worst factor off in the count")
    row(len(bias), (bias > 1 / 12).sum(), f"{bias.max():.3f}", f"{2 ** bits.max():.2f}")


if __name__ == "__main__":
    main()
