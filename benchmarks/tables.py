"""What every benchmark shares: its one option, and Markdown tables."""

import argparse


def wants_full(description: str) -> bool:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--full", action="store_true", help="more cases, more seeds and longer limits")
    return parser.parse_args().full


def header(*columns: str) -> None:
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
