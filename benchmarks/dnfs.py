"""Random DNFs under mem+eq: queries against description bits, and time against CEGIS.

    python -m benchmarks.dnfs [--full]

A cell is the median of total queries (Eq queries) and of seconds. Every result is checked by SAT.
"""

import resource
from statistics import median

from benchmarks.runs import Run, timed_run
from benchmarks.tables import fresh_seeds, header, row, wants_full
from benchmarks.targets import description_bits, random_dnf

CEGIS_SECONDS = 10
SHAPES = [(16, 4, 4), (24, 5, 4), (32, 6, 4), (48, 8, 5), (60, 10, 5)]
LARGE_SHAPES = [(128, 16, 5), (1000, 3, 4), (256, 32, 6)]


def cell(runs: list[Run], bits: float) -> str:
    if not runs:
        return "not run"
    unfinished = sum(not run.finished for run in runs)
    seconds = median(run.seconds for run in runs)
    if 2 * unfinished >= len(runs):
        return f"{unfinished} of {len(runs)} unfinished at {seconds:.0f} s"
    total, eq = median(run.queries.total for run in runs), median(run.queries.eq for run in runs)
    text = f"{total:,.0f} ({eq:.0f}), {total / bits:.2f}×, {seconds:.2f} s"
    return text + (f"; {unfinished} unfinished" if unfinished else "")


def main(full: bool) -> None:
    seeds, slow_seeds = (15, 3) if full else (5, 1)
    timed_run(random_dnf(32, 6, 4, 0))  # compiles the kernel
    header(
        "Inputs, terms, width", "Bits", "`dnf:terms=K`", "Least counterexamples", "No size", "CDNF", "CEGIS"
    )
    for shape in SHAPES + LARGE_SHAPES * full:
        sized, small = f"dnf:terms={shape[1]}", shape[0] <= 32
        setups = [
            (seeds, {"concepts": sized}),
            (seeds, {"concepts": sized, "counterexamples": "least"}),
            (seeds, {}),
            (seeds, {"learner": "cdnf-complement"}),  # much the better direction on these targets
            (slow_seeds * small, {"concepts": sized, "learner": "cegis", "timeout": CEGIS_SECONDS}),
        ]
        bits = description_bits(*shape)
        cells = []
        for count, options in setups:
            chosen = fresh_seeds(min(count, 5) if shape in LARGE_SHAPES else count)
            cells.append(cell([timed_run(random_dnf(*shape, s), seed=s, **options) for s in chosen], bits))
        row(", ".join(map(str, shape)), f"{bits:.0f}", *cells)
    print(f"\nPeak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB")


if __name__ == "__main__":
    main(wants_full(__doc__))
