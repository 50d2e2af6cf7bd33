"""The sample-complexity classes: labelling against bulk AES, and the exact learner on tiny classes.

python -m benchmarks.csc [--full]

Times are CPU time. The slopes come from `oraclelearn csc THEOREM`, not from here.
"""

import time
import tracemalloc
from statistics import median

import numpy as np
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from benchmarks.tables import header, row, wants_full
from oraclelearn import csc, learn
from oraclelearn.csc.oracles import BATCH

EXAMPLES = 10**8
LIMIT = 60  # seconds for one run of the exact learner


def nanoseconds_each(work, batches):
    """`work` handles one batch. The first calls, which compile kernels and touch buffers, are not timed."""
    for _ in range(10):
        work()
    start = time.process_time()
    for _ in range(batches):
        work()
    return (time.process_time() - start) / (batches * BATCH) * 1e9


def peak_megabytes(oracle):
    tracemalloc.start()
    for _ in oracle.batches(EXAMPLES):
        pass
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def labelling(sections):
    rng, batches = np.random.default_rng(0), EXAMPLES // BATCH
    aes = Cipher(algorithms.AES(rng.bytes(16)), modes.ECB()).encryptor()
    blocks, into = rng.bytes(16 * BATCH), bytearray(16 * BATCH + 16)
    plain = nanoseconds_each(lambda: aes.update(blocks), batches)
    in_place = nanoseconds_each(lambda: aes.update_into(blocks, into), batches)
    print(f"Bulk AES-128: {plain:.2f} ns a block by `update`, {in_place:.2f} ns by `update_into`.\n")
    header("Full-size class", "ns a label", "× `update`", "× `update_into`", "Peak MB over 10^8 examples")
    points = rng.integers(1 << 48, size=BATCH)
    for section in sections:
        concepts = csc.concept_class(section, "full")
        target = concepts.function(concepts.random_name(rng))
        peak = peak_megabytes(csc.ExampleOracle(target, rng))
        each = nanoseconds_each(lambda target=target: target.labels(points), batches)
        row(f"§{section}", f"{each:.2f}", f"{each / plain:.2f}", f"{each / in_place:.2f}", f"{peak:.0f}")


def exact_learning(sections, seeds):
    header("Tiny class", "Name bits", "Protocol", "Exact", "Median queries", "Median seconds")
    for section in sections:
        concepts = csc.concept_class(section)
        targets = [concepts.concept(concepts.random_name(np.random.default_rng(seed))) for seed in seeds]
        for protocol in ("mem+eq", "sub+sup"):
            exact, queries, seconds = 0, [], []
            for target in targets:
                start = time.process_time()
                result = learn(target, concepts=concepts, protocol=protocol, timeout=LIMIT)
                seconds.append(time.process_time() - start)
                queries.append(result.queries.total)
                exact += result.status != "stopped" and result.circuit.truth_tables() == target.truth_tables()
            shown = f"{exact}/{len(targets)}", median(queries), f"{median(seconds):.1f}"
            row(f"§{section}", concepts.name_bits, protocol, *shown)


def main(full):
    labelling(["3.1", "3.2", "5", *(["5.3-sparse", "5.3-literal"] if full else [])])
    print()
    exact_learning(["3.1", "3.2", "4.1", "4.2", "5", "6"], range(9 if full else 3))


if __name__ == "__main__":
    main(wants_full(__doc__))
