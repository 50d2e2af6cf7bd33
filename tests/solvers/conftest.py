"""Seeded random formulas, and brute force to judge the solvers by."""

import csv
import shutil

import pytest

from oraclesolvers.cnf import Cnf


@pytest.fixture
def random_cnf():
    def make(rng, variables, clauses, xors=0, width=3):
        def draw(size):
            return [rng.choice((-1, 1)) * rng.randint(1, variables) for _ in range(size)]

        return Cnf(
            variables, [draw(width) for _ in range(clauses)], [draw(rng.randint(1, 8)) for _ in range(xors)]
        )

    return make


@pytest.fixture
def random_literal():
    def make(rng, graph, inputs, gates):
        pool = list(inputs)
        for _ in range(gates):
            a, b = (rng.choice(part) ^ rng.getrandbits(1) for part in (pool, pool[-4:]))
            pool.append(rng.choice((graph.and_, graph.and_, graph.or_, graph.xor))(a, b))
        return pool[-1]

    return make


@pytest.fixture
def pigeons():
    """Twelve holes for thirteen pigeons: false, and out of every SAT solver's reach."""
    holes = 12
    seats = [[pigeon * holes + hole + 1 for hole in range(holes)] for pigeon in range(holes + 1)]
    clashes = [[-a, -b] for hole in zip(*seats, strict=True) for a in hole for b in hole if a < b]
    return Cnf(holes * (holes + 1), seats + clashes)


@pytest.fixture
def needs():
    def check(program):
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")

    return check


@pytest.fixture
def expected(shared):
    def rows(folder):
        with (shared / "data/expected.tsv").open() as file:
            table = list(csv.DictReader(file, delimiter="\t"))
        return {
            shared / "data" / row["file"]: row["value"] for row in table if row["file"].startswith(folder)
        }

    return rows


@pytest.fixture
def expand():
    def truth(qbf):
        """Fold the truth table in half once for each variable, innermost first."""
        [table], half = qbf.matrix.truth_tables(), 1 << qbf.matrix.inputs
        for depth, size in reversed(list(enumerate(qbf.sizes))):
            for _ in range(size):
                half //= 2
                high, low = divmod(table, 1 << half)
                table = high & low if depth % 2 else high | low
        return bool(table)

    return truth
