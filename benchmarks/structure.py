"""Circuits of unknown size, with their inputs and outputs shuffled, against CDNF. Then sketches and PLAs.

    python -m benchmarks.structure [--full] [--seed N] [--jobs N] [PART …]

A cell is queries and CPU seconds. ABC judges each result.
In each direction CDNF gets as long as we took, and at least 10 seconds.
Rows run side by side, one to a core. The seed sets the shuffle, the read-once formulas and the learner's
draws, but not those of the parts `bounded`, `sketches` and `plas`. * marks files that nothing was tuned on.
"""

import argparse
import io
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks import circuits, locked, real_functions, sketches, words
from benchmarks.tables import FIRST_SEED, header, row
from oraclelearn import Result, learn, read_netlist
from oraclelearn.formats import Netlist, write_netlist
from oraclesolvers.circuit import Circuit

DATA = locked.FOLDER.parent
LIMIT, CDNF_LIMIT, ABC_LIMIT = 600, 10, 30  # seconds
CONTROL = ["aiger/router.aig", "aiger/priority.aig", "bench/c432.bench", "bench/c880.bench"]
SMALL_CONTROL = ["aiger/ctrl.aig", "aiger/int2float.aig", "aiger/dec.aig"]
UNTUNED = [f"blif/{name}.blif" for name in ("C17", "cm82a", "majority", "mux", "parity", "wim", "z4ml")]
LARGE_UNTUNED = ["locked/original/i9.bench"]
LONGEST = ("8-bit multiplier", "c880", "plas", "bounded")  # they start first

Job = Callable[[], None]  # prints a row, or a whole table


def abc_verdict(result: Result, target: Circuit) -> str:
    """By decision diagrams if it can, since SAT stalls on a parity in another order."""
    if not (abc := shutil.which("berkeley-abc") or shutil.which("abc")):
        return "no ABC"
    with tempfile.TemporaryDirectory() as folder:
        result.save(Path(folder, "ours.aig"))
        labels = tuple(output.label for output in result)
        write_netlist(Netlist(target, result.input_names, labels), Path(folder, "theirs.aig"))
        for script in (
            "miter -n ours.aig theirs.aig; collapse; strash; iprove",
            "cec -n ours.aig theirs.aig",
        ):
            try:
                run = subprocess.run([abc, "-c", script], cwd=folder, capture_output=True, timeout=ABC_LIMIT)
            except subprocess.TimeoutExpired:
                continue
            if b"UNSATISFIABLE" in run.stdout or b"are equivalent" in run.stdout:
                return "right"
            if b"SATISFIABLE" in run.stdout or b"NOT EQUIV" in run.stdout:
                return "WRONG"
    return "undecided"


def timed(target: Circuit, as_function: bool, **options: Any) -> tuple[Result, str]:
    def function(x: Any) -> tuple[int, ...]:
        return tuple(target.simulate([int(bit) for bit in x], 1))

    start = time.process_time()
    if as_function:
        result = learn(function, inputs=target.inputs, outputs=len(target.outputs), **options)
    else:
        result = learn(target, **options)
    if result.interrupted:
        raise KeyboardInterrupt
    cell = f"{result.queries.total:,} in {time.process_time() - start:.1f} s"
    done = sum(output.status != "stopped" for output in result)
    return result, f"{done} of {len(target.outputs)} outputs, {cell}" if result.status == "stopped" else cell


def compare(label: str, source: Circuit, seed: int, as_function: bool, concepts: str) -> None:
    target = words.shuffled(source, seed)
    result, ours = timed(target, as_function, concepts=concepts, seed=seed, timeout=LIMIT)
    gates, verdict, theirs = "", "", "as under `functions`"  # CDNF takes no class
    if result.status != "stopped":
        gates, verdict = f"{len(result.netlist.circuit.gates):,}", abc_verdict(result, target)
    if concepts == "circuit":
        limit = max(CDNF_LIMIT, result.seconds)
        both = [
            timed(target, as_function, concepts=concepts, learner=way, seed=seed, timeout=limit)
            for way in ("cdnf", "cdnf-complement")
        ]
        other, theirs = min(both, key=lambda run: (run[0].status == "stopped", run[0].queries.total))
        theirs += "" if other.status == "stopped" else f", {abc_verdict(other, target)}"
    row(label, ours, gates, f"{len(source.gates):,}", verdict, theirs)


def table(
    sources: dict[str, Circuit], seed: int, as_function: bool = False, concepts: str = "circuit"
) -> dict[str, Job]:
    heading = partial(header, "Function", "oraclelearn", "Gates", "Source's gates", "By ABC", "CDNF")
    rows = {
        label: partial(compare, label, one, seed, as_function, concepts) for label, one in sources.items()
    }
    return {"": heading, **rows}


def word_circuits(full: bool) -> dict[str, Circuit]:
    kinds, sizes = (words.adder, words.comparator, words.rotator), (16, 32, 64) if full else (32,)
    return {f"{bits}-bit {kind.__name__}": kind(bits) for kind in kinds for bits in sizes}


def formulas(full: bool, seed: int) -> dict[str, Circuit]:
    found = {"parity of 64": words.parity(64)}
    found |= {f"{count} of 64": words.threshold(64, count) for count in ((3, 32, 50) if full else (32,))}
    seeds = range(seed, seed + (10 if full else 3))
    return found | {f"read-once on 100, seed {s}": words.read_once(100, s) for s in seeds}


def files(names: list[str], mark: str = "") -> dict[str, Circuit]:
    paths = (DATA / name for name in names)
    return {path.stem + mark: read_netlist(path).circuit for path in paths if path.is_file()}


PARTS: dict[str, Callable[[bool, int], dict[str, Job]]] = {
    "words": lambda full, seed: table(word_circuits(full) | formulas(full, seed), seed),
    "functions": lambda full, seed: table(word_circuits(full), seed, as_function=True),
    "no-class": lambda full, seed: table(word_circuits(full), seed, as_function=True, concepts="dnf"),
    "control": lambda full, seed: table(files(CONTROL) | {"8-bit multiplier": words.multiplier(8)}, seed),
    "files": lambda full, seed: table(
        files(SMALL_CONTROL) | files(UNTUNED + LARGE_UNTUNED * full, "*"), seed
    ),
    "locked": lambda full, seed: {"locked": partial(locked.main, full, seed=seed)},
    "bounded": lambda full, seed: {"bounded": partial(circuits.main, full)},
    "sketches": lambda full, seed: {"sketches": partial(sketches.main, full)},
    "plas": lambda full, seed: {"plas": partial(real_functions.main, [DATA / "pla"] * DATA.is_dir())},
}


def printed(job: Job) -> str:
    with redirect_stdout(io.StringIO()) as text:
        job()
    return text.getvalue()


def warm_up() -> None:
    """So that no row pays for compiling or loading a kernel."""
    for concepts in ("circuit", "dnf"):
        timed(words.multiplier(4), concepts == "dnf", concepts=concepts)


def main(parts: list[str], full: bool, seed: int, jobs: int) -> None:
    tables = {part: PARTS[part](full, seed) for part in parts or PARTS}
    places = sorted(
        ((part, label) for part in tables for label in tables[part]), key=lambda at: at[1] not in LONGEST
    )
    with ProcessPoolExecutor(jobs, initializer=warm_up) as pool:
        texts = {(part, label): pool.submit(printed, tables[part][label]) for part, label in places}
        for part, rows in tables.items():
            print(f"\n{part}\n")
            for label in rows:
                print(texts[part, label].result(), end="", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--full", action="store_true", help="more sizes, seeds and files")
    parser.add_argument("--seed", type=int, default=FIRST_SEED)
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="one for each core by default")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)!r}")
    main(**vars(arguments))
