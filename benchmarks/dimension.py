"""The exact general dimension and learning complexity, against solving the definition as a QBF.

python -m benchmarks.dimension [--full]

No other tool is known to compute the general dimension, so the baseline is DepQBF on the ∃∀∃ formula
that says the dimension is no greater than it is: half of the job. --full adds the largest cases.
Times are CPU seconds.
"""

import argparse
import os
import shutil

from oraclelearn import dimension
from oraclelearn.analysis.dimension import dimension_qbf
from oraclesolvers.limits import time_limit
from oraclesolvers.qbf import solve_qbf
from oraclesolvers.verdict import Verdict

PROTOCOLS = ("mem", "eq", "mem+eq", "sub", "sup", "sub+sup")
CASES = [("monomial", 2), ("monomial", 3), ("dnf:terms=2", 4)]
LARGEST = [
    ("singleton", 9),
    ("parity", 5),
    ("monomial", 5),
    ("interval", 4),
    ("threshold", 4),
    ("dnf:terms=3", 4),
]
QBF_SECONDS = 3


def cpu() -> float:
    return sum(os.times()[:4])


def by_qbf(result) -> str:
    formula, start = dimension_qbf(result.game, result.general_dimension), cpu()
    with time_limit(QBF_SECONDS):
        verdict, _ = solve_qbf(formula, "depqbf")
    assert verdict is not Verdict.TRUE
    return f"{cpu() - start:.2f}" if verdict is Verdict.FALSE else f"> {cpu() - start:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--full", action="store_true")
    full = parser.parse_args().full
    if not (has_peer := shutil.which("depqbf")):
        print("DepQBF is skipped: it is not on the path.\n")
    print("| Class | Inputs | Concepts | Protocol | Gdim | LC | Seconds | DepQBF |")
    print("|---|--:|--:|---|--:|--:|--:|--:|")
    for spec, inputs in CASES + LARGEST * full:
        for protocol in PROTOCOLS:
            start = cpu()
            result = dimension(spec, protocol, inputs=inputs)
            seconds = cpu() - start
            peer = by_qbf(result) if has_peer and (spec, inputs) in CASES else "–"
            values = f"{result.bounds['general_dimension']} | {result.bounds['learning_complexity']}"
            print(
                f"| {spec} | {inputs} | {result.concepts} | {protocol} | {values} | {seconds:.2f} | {peer} |"
            )


if __name__ == "__main__":
    main()
