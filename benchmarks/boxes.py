"""Hunts on real boxes, played and judged by an outside referee.

    python -m benchmarks.boxes REFEREE FOLDER [ROW …]

REFEREE is box_referee.py, and FOLDER holds its boxes. Rules and conditions at even places were tuned on, so
only those at odd places are played.
"""

import argparse
import runpy
from pathlib import Path
from statistics import mean, median
from typing import Any, NamedTuple

from benchmarks.tables import fresh_seeds, header, row

HELD_OUT, SOME, FEW = slice(1, None, 2), slice(1, None, 6), slice(1, None, 16)
FORMULAS, PROGRAMS = ("rules", "conditions"), ("id", "cat", "mv", "date", "ngircd", "vsftpd")


class Plays(NamedTuple):
    files: tuple[str, ...]
    boxes: slice | str = slice(None)
    seeds: int = 1
    flakiness: dict[str, float] | None = None
    settings: dict[str, Any] | None = None


ROWS = {
    "formulas": Plays(FORMULAS, HELD_OUT),
    **{name: Plays(("faults",), name, 10) for name in ("tomcat", "gcc")},
    **{f"{name}-3": Plays(("faults",), name, 10, None, {"strength": 3}) for name in ("tomcat", "gcc")},
    "commands": Plays(("commands",), seeds=10),
    **{name: Plays(("programs",), name) for name in (*PROGRAMS, "sort")},
    **{f"noise-{p}": Plays(FORMULAS, FEW, 1, {"noise": p}, {"failing": True}) for p in (0.01, 0.2)},
    "noise-0.05": Plays(FORMULAS, SOME, 1, {"noise": 0.05}, {"failing": True}),
    "shows-0.3": Plays(FORMULAS, SOME, 1, {"shows": 0.3}, {"failing": True}),
    **{f"batch-{n}": Plays(FORMULAS, SOME, 1, None, {"failing": True, "batch": n}) for n in (1, 8)},
    **{f"batch-{n}": Plays(FORMULAS, FEW, 1, None, {"failing": True, "batch": n}) for n in (32, 128)},
}


def play(referee: dict[str, Any], folder: Path, plays: Plays) -> list[dict[str, Any]]:
    results = []
    for file in plays.files:
        boxes = referee["read"](folder / f"{file}.jsonl")
        named = [box for box in boxes if box["name"] == plays.boxes]
        for listed in named or boxes[plays.boxes]:
            for seed in fresh_seeds(plays.seeds):
                box = referee["Box"].of(listed, seed, **plays.flakiness or {})
                results.append(referee["play"](box, seed, **plays.settings or {}))
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("referee")
    parser.add_argument("folder", type=Path)
    parser.add_argument("rows", nargs="*", default=list(ROWS), help=", ".join(ROWS))
    arguments = parser.parse_args()
    referee = runpy.run_path(arguments.referee)
    header("Boxes", "Exact", "Stopped", "Median runs", "Mean runs", "Median rounds", "CPU ms a run")
    for name in arguments.rows:
        results = play(referee, arguments.folder, ROWS[name])
        runs, rounds, right, of, seconds = (
            [one[key] for one in results] for key in ("runs", "rounds", "right", "of", "seconds")
        )
        stopped = sum(one["status"] == "stopped" for one in results)
        figures = median(runs), mean(runs), median(rounds), 1000 * sum(seconds) / sum(runs)
        row(name, f"{sum(right)} of {sum(of)}", stopped, *(f"{figure:.0f}" for figure in figures))


if __name__ == "__main__":
    main()
