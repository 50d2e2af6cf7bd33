"""The exact general dimension and learning complexity, against solving the definition as a QBF.

python -m benchmarks.dimension [--full]

No other tool is known to compute the general dimension, so the baseline is DepQBF on the ∃∀∃ formula
that says the dimension is no greater than it is: half of the job. --full adds the largest cases.
Times are CPU seconds.
"""

import os
import shutil

from benchmarks.tables import header, row, wants_full
from oraclelearn import dimension
from oraclelearn.analysis.dimension import dimension_qbf
from oraclesolvers.limits import time_limit
from oraclesolvers.qbf import solve_qbf
from oraclesolvers.verdict import Verdict

PROTOCOLS = ("mem", "eq", "mem+eq", "sub", "sup", "sub+sup")
CASES = [("monomial", 2), ("monomial", 3), ("dnf:terms=2", 4)]
LARGEST = [
    ("singleton", 10),
    ("parity", 5),
    ("monomial", 5),
    ("interval", 4),
    ("threshold", 4),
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
    full = wants_full(__doc__)
    if not (has_peer := shutil.which("depqbf")):
        print("DepQBF is skipped: it is not on the path.\n")
    header("Class", "Inputs", "Concepts", "Protocol", "Gdim", "LC", "Seconds", "DepQBF")
    for spec, inputs in CASES + LARGEST * full:
        for protocol in PROTOCOLS:
            start = cpu()
            result = dimension(spec, protocol, inputs=inputs)
            seconds = cpu() - start
            peer = by_qbf(result) if has_peer and (spec, inputs) in CASES else "–"
            values = (result.bounds[name] for name in ("general_dimension", "learning_complexity"))
            row(spec, inputs, result.concepts, protocol, *values, f"{seconds:.2f}", peer)


if __name__ == "__main__":
    main()
