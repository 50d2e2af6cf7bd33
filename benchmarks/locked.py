"""Keys of locked circuits under Mem alone, against the textbook loop of distinguishing inputs.

    python -m benchmarks.locked [FOLDER] [--full] [--seed N]

FOLDER holds SCHEME/NAME_*.bench, with the unlocked circuits in original/NAME.bench, as published by
Subramanyan, Ray and Malik (HOST 2015). The loop is ../../tools/key_baseline.py from there, if that exists.
A cell is queries and CPU seconds, which include reading the files. --full takes the mean of three seeds.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from statistics import mean

from benchmarks.tables import FIRST_SEED, header, row
from oraclelearn import learn

FOLDER = Path(__file__).resolve().parents[2] / "shared" / "data" / "locked"
LIMIT = 300  # seconds


def original_of(locked: Path) -> Path:
    return locked.parents[1] / "original" / f"{locked.stem.partition('_')[0]}.bench"


def abc_verdict(locked: Path, key: Mapping[str, int]) -> str:
    """The key goes into the file's text, so that the check owes nothing to this library's reader."""
    if not (abc := shutil.which("berkeley-abc") or shutil.which("abc")):
        return "no ABC"
    text = re.sub(r"INPUT\(keyinput.*\)", "", locked.read_text())
    text = re.sub(r"(?i)\bmux\((.*),(.*),(.*)\)", r"MUX(\1,\3,\2)", text)  # ABC's order of operands
    text += "".join(f"\n{name} = {'vdd' if bit else 'gnd'}" for name, bit in key.items())
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "unlocked.bench").write_text(text + "\n")
        shutil.copy(original_of(locked), Path(folder, "original.bench"))
        command = [abc, "-c", "cec -n unlocked.bench original.bench"]
        said = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout
    return "right" if "Networks are equivalent" in said else "WRONG" if "NOT EQUIV" in said else "undecided"


def ours(locked: Path, seed: int) -> tuple[int, float, str]:
    start = time.process_time()
    result = learn(original_of(locked), concepts=f"sketch:{locked}", protocol="mem", seed=seed, timeout=LIMIT)
    seconds = time.process_time() - start
    verdict = abc_verdict(locked, result.parameters) if result.status == "identified" else result.status
    return result.queries.total + result.checks.total, seconds, verdict


def textbook(locked: Path, tool: Path) -> tuple[float, float]:
    command = [sys.executable, str(tool), str(locked), str(original_of(locked))]
    queries, seconds = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    return int(queries), float(seconds)


def cell(runs: list[tuple[float, float]]) -> str:
    return "{:,.0f} in {:.2f} s".format(*map(sum, zip(*runs, strict=True))) if runs else "absent"


def main(full: bool = False, folder: Path = FOLDER, seed: int = FIRST_SEED) -> None:
    files = sorted(file for file in folder.glob("*/*.bench") if file.parent.name != "original")
    if not files:
        print(f"Skipped: there are no locked circuits in {folder}.")
        return
    tool = folder.resolve().parent.parent / "tools" / "key_baseline.py"
    for _ in range(2):  # compiles the kernels
        ours(min(files, key=lambda file: file.stat().st_size), 0)
    header("Circuit", "oraclelearn", "Textbook loop", "Key, by ABC")
    all_ours, all_theirs = [], []
    for file in files:
        queries, seconds, verdicts = zip(
            *(ours(file, seed + i) for i in range(3 if full else 1)), strict=True
        )
        all_ours.append((mean(queries), mean(seconds)))
        all_theirs += [textbook(file, tool)] if tool.is_file() else []
        label = f"{file.parent.name}/{file.stem}"
        row(label, cell(all_ours[-1:]), cell(all_theirs[-1:]), ", ".join(sorted(set(verdicts))))
    row("All", cell(all_ours), cell(all_theirs), "")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=FOLDER)
    parser.add_argument("--full", action="store_true", help="three seeds")
    parser.add_argument("--seed", type=int, default=FIRST_SEED, help="the first")
    main(**vars(parser.parse_args()))
