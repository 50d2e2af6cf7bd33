"""Learning with no size given, each output alone, against CDNF in its better direction for that output.

    python -m benchmarks.real_functions [FILE or FOLDER of PLAs …]

A cell is the mean over the seeds of total queries (Eq queries) and of seconds. CDNF gets 60 seconds for each
output and direction. Once its better runs have taken that long on a function, it gets no more seeds.
"""

import argparse
from pathlib import Path

from benchmarks.runs import Run, timed_run
from benchmarks.tables import fresh_seeds, header, row
from benchmarks.targets import random_dnf, structured
from oraclelearn import read_netlist
from oraclesolvers.circuit import Circuit
from oraclesolvers.graph import output_of

CDNF_SECONDS = 60
SEEDS = fresh_seeds(5)


def cell(runs: list[Run], seeds: int) -> str:
    more = "" if all(run.finished for run in runs) else "unfinished at "
    total, eq = sum(run.queries.total for run in runs), sum(run.queries.eq for run in runs)
    return f"{more}{total / seeds:,.0f} ({eq / seeds:,.0f}), {sum(run.seconds for run in runs) / seeds:.2f} s"


def better_cdnf(target: Circuit, seed: int) -> Run:
    both = [
        timed_run(target, seed=seed, learner=way, timeout=CDNF_SECONDS) for way in ("cdnf", "cdnf-complement")
    ]
    return min(both, key=lambda run: (not run.finished, run.queries.total))


def main(paths: list[Path]) -> None:
    files = [file for path in paths for file in (sorted(path.glob("*.pla")) if path.is_dir() else [path])]
    timed_run(random_dnf(32, 6, 4, 0))  # compiles the kernel
    header("Function", "Inputs", "Outputs", "oraclelearn", "CDNF")
    for label, circuit in (structured() | {file.stem: read_netlist(file).circuit for file in files}).items():
        targets = [output_of(circuit, j) for j in range(len(circuit.outputs))]
        ours, theirs = [timed_run(target, seed=seed) for seed in SEEDS for target in targets], []
        for seed in SEEDS:
            theirs += [better_cdnf(target, seed) for target in targets]
            if sum(run.seconds for run in theirs) >= CDNF_SECONDS:
                break
        row(
            label,
            circuit.inputs,
            len(targets),
            cell(ours, len(SEEDS)),
            cell(theirs, len(theirs) // len(targets)),
        )


def paths_argument(description: str) -> list[Path]:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("paths", nargs="*", type=Path, help="PLA files, or folders of them")
    return parser.parse_args().paths


if __name__ == "__main__":
    main(paths_argument(__doc__))
