"""Exact minimisation: the 222 NPN classes of four inputs against Cirbo and ABC, and PLA files.

python -m benchmarks.minimize [--full] [--cirbo PYTHON] [FILE.pla ...]

Each tool tries sizes upwards, so its time includes the proof of optimality. Peers get a seeded sample of
the classes that read all four inputs, or with --full all of them. Times are CPU seconds without start-up.
"""

import argparse
import random
import re
import resource
import shutil
import subprocess
import sys
import time
from collections import Counter
from functools import partial
from itertools import permutations, product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.tables import header, row
from oraclelearn import minimize
from oraclelearn.classes.table import table_circuit
from oraclesolvers.bits import pack, to_matrix, truth_columns

SAMPLE = 12

# Cirbo's SAT search, without its database of known circuits. Normal gates make it quicker.
CIRBO = """
import itertools, sys, time
from cirbo.core.truth_table import TruthTableModel
from cirbo.synthesis.circuit_search import CircuitFinderSat
from cirbo.synthesis.exception import NoSolutionError

model = TruthTableModel([[bool(int(sys.argv[1]) >> x & 1) for x in range(16)]])
start = time.process_time()
for gates in itertools.count(3):
    try:
        CircuitFinderSat(model, gates, basis="XAIG", need_normalized=True).find_circuit()
        break
    except NoSolutionError:
        pass
print(gates, time.process_time() - start)
"""


def npn_classes() -> Counter[int]:
    """The least member of each class that is 0 at the point 0, and the size of the class."""
    values, weights = to_matrix(range(1 << 16), 16), (1 << np.arange(16)).astype(np.float32)
    least = np.full(1 << 16, 0xFFFF)
    for order, signs in product(permutations(range(4)), range(16)):
        image = (values @ weights[[pack(x >> i & 1 for i in order) ^ signs for x in range(16)]]).astype(int)
        least = np.minimum(least, np.where(image & 1, image ^ 0xFFFF, image))
    return Counter(least.tolist())


def reads_all_inputs(table: int) -> bool:
    return all((table ^ table >> (1 << i)) & ~column for i, column in enumerate(truth_columns(4)))


def ours(table: int) -> tuple[int, float]:
    start = time.process_time()
    result = minimize(table_circuit(table, 4), "xaig")
    assert result.optimal
    assert result.netlist.circuit.truth_tables() == [table]
    return result.size, time.process_time() - start


def cirbo(python: str, table: int) -> tuple[int, float]:
    gates, seconds = subprocess.check_output([python, "-c", CIRBO, str(table)]).split()
    return int(gates), float(seconds)


def twoexact(abc: str, table: int) -> tuple[int, float]:
    seconds = 0.0
    for gates in range(3, 8):
        script = f"twoexact -g -I 4 -N {gates} {table:04X}"
        with TemporaryDirectory() as folder:  # it writes each circuit that it finds
            output = subprocess.check_output([abc, "-c", script], text=True, cwd=folder)
        seconds += float(re.search(r"Total runtime = *([\d.]+)", output)[1])
        if "Realization" in output:
            break
    return gates, seconds


def peers(python: str):
    if (
        shutil.which(python)
        and not subprocess.run([python, "-c", "import cirbo"], capture_output=True).returncode
    ):
        yield "Cirbo", partial(cirbo, python)
    else:
        print("Cirbo is skipped: install it in another environment, and name that Python with --cirbo.\n")
    if abc := shutil.which("berkeley-abc") or shutil.which("abc"):
        yield "ABC `twoexact -g`", partial(twoexact, abc)
    else:
        print("ABC is skipped: neither berkeley-abc nor abc is on the path.\n")


def circuits(full: bool, python: str) -> None:
    classes = npn_classes()
    for table in list(classes)[-20:]:  # so that the kernel is compiled
        ours(table)
    own = {table: ours(table) for table in classes}
    functions = Counter()
    for table, (gates, _) in own.items():
        functions[gates] += classes[table]
    print(f"{len(classes)} classes in {sum(seconds for _, seconds in own.values()):.2f} s.")
    print(f"Functions of XAIG size 0, 1, 2, …: {', '.join(str(functions[g]) for g in sorted(functions))}\n")
    tables = list(filter(reads_all_inputs, classes))
    tables = tables if full else random.Random(0).sample(tables, SAMPLE)
    own_seconds, tools = sum(own[table][1] for table in tables), list(peers(python))
    header("Tool", "Classes", "Same size", "Seconds", "Times ours")
    for name, tool in [("oraclelearn", own.get), *tools]:
        results = {table: tool(table) for table in tables}
        same = sum(results[table][0] == own[table][0] for table in tables)
        seconds = sum(seconds for _, seconds in results.values())
        row(name, len(tables), same, f"{seconds:.2f}", f"{seconds / own_seconds:,.0f}")


def cpu_with_children() -> float:
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def covers(files: list[Path]) -> None:
    print()
    header("File", "Terms", "Proved", "Seconds")
    for file in files:
        start = cpu_with_children()
        result = minimize(file)
        row(file.stem, result.size, "yes" if result.optimal else "no", f"{cpu_with_children() - start:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--full", action="store_true")
    parser.add_argument("--cirbo", default=sys.executable, metavar="PYTHON")
    arguments = parser.parse_args()
    circuits(arguments.full, arguments.cirbo)
    if arguments.files:
        covers(arguments.files)


if __name__ == "__main__":
    main()
