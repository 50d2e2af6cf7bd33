"""What every benchmark shares: its seeds, its one option, and Markdown tables."""

import argparse

FIRST_SEED = 5000  # nothing was tuned on the seeds from here on


def fresh_seeds(count: int) -> range:
    return range(FIRST_SEED, FIRST_SEED + count)


def wants_full(description: str) -> bool:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--full", action="store_true", help="more cases, more seeds and longer limits")
    return parser.parse_args().full


def header(*columns: str) -> None:
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
