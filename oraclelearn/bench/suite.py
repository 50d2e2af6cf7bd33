"""Writing instances with a manifest: the graded families, or the oracle calls of one learning run."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from oraclelearn.bench import cnf_families as cnf
from oraclelearn.bench import qbf_families as qbf
from oraclelearn.bench.manifest import MANIFEST, Entry, write_manifest
from oraclelearn.bench.planted import Instance
from oraclelearn.errors import InputError, Stopped
from oraclelearn.learning import learn
from oraclesolvers.calls import Call, level_name, observing
from oraclesolvers.formula_files import write_formula
from oraclesolvers.recording import recording

GRADES, DEFAULT_GRADES = 6, 4


class Family(NamedTuple):
    make: Callable[..., Instance]
    extensions: tuple[str, ...]
    sizes: Sequence[tuple[int, ...]]  # the arguments of `make`, for each grade


_SAT, _XOR, _QBF = (".cnf",), (".xcnf",), (".qdimacs", ".qcir")

FAMILIES = {
    "consistent-dnf": Family(
        cnf.consistent_dnf, _SAT, [(12, 3, 3), (24, 5, 4), (28, 6, 4), (32, 7, 4), (40, 8, 4), (48, 10, 5)]
    ),
    "exact-synthesis": Family(cnf.exact_synthesis, _SAT, [(2,), (3,), (4,), (5,), (6,), (7,)]),
    "prf-key": Family(cnf.prf_key, _SAT, [(6,), (10,), (12,), (14,), (17,), (20,)]),
    "hash-cell": Family(cnf.hash_cell, _XOR, [(8, 2), (10, 3), (13, 3), (16, 3), (20, 4), (26, 4)]),
    "version-space": Family(
        cnf.version_space,
        _SAT,
        [(6, 2, 3, 8), (8, 3, 3, 16), (10, 3, 3, 20), (12, 3, 3, 20), (16, 4, 3, 24), (22, 5, 4, 26)],
    ),
    "rep-dnf": Family(
        qbf.rep_dnf, _QBF, [(4, 1, 2), (7, 2, 3), (12, 4, 4), (16, 6, 4), (24, 8, 5), (32, 10, 5)]
    ),
    "rep-k": Family(qbf.rep_k, _QBF, [(3, 1), (4, 2), (5, 3), (6, 4), (7, 5), (8, 6)]),
    "collision-free-hash": Family(
        qbf.collision_free_hash, _QBF, [(4, 3), (5, 6), (7, 12), (8, 20), (10, 32), (12, 64)]
    ),
    "good-query": Family(
        qbf.good_query, _QBF, [(4, 3, 3), (7, 3, 3), (12, 5, 4), (16, 7, 4), (24, 9, 5), (32, 11, 5)]
    ),
    "sub-sup": Family(
        qbf.sub_sup, _QBF, [(3, 1, 2), (5, 1, 3), (7, 2, 3), (8, 3, 3), (10, 4, 3), (12, 5, 4)]
    ),
    "general-dimension": Family(
        qbf.general_dimension, _QBF, [(2, 5), (3, 10), (3, 24), (4, 24), (4, 48), (4, 96)]
    ),
}


def export_suite(
    out: str | Path, *, seed: int = 0, grades: int = DEFAULT_GRADES, families: Sequence[str] | None = None
) -> list[Entry]:
    """Write grades 1 to `grades` of each family. An instance depends on its own name and the seed alone."""
    if not 1 <= grades <= GRADES:
        raise InputError(f"there are 1 to {GRADES} grades, not {grades}")
    for family in families or ():
        if family not in FAMILIES:
            raise InputError(f"unknown family {family!r}: choose from {', '.join(FAMILIES)}")
    chosen = [family for family in FAMILIES if not families or family in families]
    entries = [entry for family in chosen for entry in _export(Path(out), family, seed, grades)]
    write_manifest(Path(out), entries)
    return entries


def _export(out: Path, family: str, seed: int, grades: int) -> Iterator[Entry]:
    make, extensions, sizes = FAMILIES[family]
    (out / family).mkdir(parents=True, exist_ok=True)
    for grade, size in enumerate(sizes[:grades], 1):
        for letter, truth in (("a", True), ("b", False)):
            name = f"{family}-{grade}{letter}"
            instance = make(Random(f"{name} {seed}"), truth, *size)
            expected = str(instance.expected).lower()
            comments = [
                f"{name}, made by: oraclelearn bench export --seed {seed} --grades {grade}",
                f"question: {instance.question}",
                f"expected: {expected} ({instance.known_by})",
            ]
            task = "decide" if isinstance(instance.expected, bool) else "count"
            for extension in extensions:
                file = f"{family}/{name}{extension}"
                write_formula(instance.formula, out / file, comments)
                yield Entry(file, family, expected, instance.known_by, task, str(grade), instance.question)


def record_run(target: Any, out: str | Path, *, max_calls: int = 1000, **options: Any) -> list[Entry]:
    """Write the oracle calls of `learn(target, **options)`, which is stopped after `max_calls` of them."""
    if (Path(out) / MANIFEST).exists():
        raise InputError(f"{out} already has a {MANIFEST}: record into another folder")

    def stop_when_full(call: Call) -> None:
        if len(records) >= max_calls:
            raise Stopped(f"{max_calls} calls were recorded")

    with recording(out) as records, observing(stop_when_full):
        learn(target, **options)
    if not records:
        raise InputError(
            "the run called no solver, as simulation was enough; try a larger target or --engine hash"
        )
    entries = [
        Entry(record.path.name, level_name(record.level), record.verdict.value, "the run's own solver")
        for record in records
    ]
    write_manifest(Path(out), entries)
    return entries
