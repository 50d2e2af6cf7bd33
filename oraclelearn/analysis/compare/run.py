"""`compare`: protocols × learners × teachers × sizes × seeds."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from oraclelearn.analysis.compare.report import write_report
from oraclelearn.analysis.compare.results import Comparison, Problem
from oraclelearn.analysis.compare.stored import (
    STORE,
    Definitions,
    comparison_of,
    earlier_comparisons,
    without_caches,
)
from oraclelearn.analysis.compare.trials import TEACHERS, is_listable, run_job
from oraclelearn.choices import choose
from oraclelearn.classes.base import AnyClass, ConceptClass
from oraclelearn.classes.enumeration import enumerate_concepts
from oraclelearn.classes.registry import parse_class
from oraclelearn.errors import InputError
from oraclelearn.learners.choose import ENGINES, LEARNERS
from oraclelearn.protocols import QUERY_TYPES, ProtocolSpec, QueryType, parse_types
from oraclelearn.sweep import run_sweep

PROTOCOLS = ("mem", "eq", "mem+eq", "sub", "sup", "sub+sup")
GRACE_SECONDS = 60  # between a run's own limit and the hard one, for listing the class and compiling
MAX_SEEDS = 100_000


def compare(
    concepts: str | ConceptClass | Sequence[str | ConceptClass],
    inputs: int | Sequence[int] | None = None,
    *,
    protocols: Sequence[ProtocolSpec] = PROTOCOLS,
    learners: Sequence[str] = ("general",),
    teachers: Sequence[str] | None = None,
    hypotheses: str | AnyClass | None = None,
    seeds: int = 10,
    seed: int = 0,
    timeout: float = 20,
    max_queries: int = 5000,
    out: str | Path | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> Comparison:
    """Learn each class at each number of inputs in every way, `seeds` times, starting from `seed`.

    protocols: each is a sum such as "mem+eq", or a list of names and QueryTypes.
    learners: names of learners, or of engines for the general learner.
    teachers: "random" and "least" hold a random concept, and give such counterexamples. "adversary" keeps
        the version space largest, and "optimal" plays perfectly. By default random and, if the class
        can be listed, adversary.
    timeout, max_queries: for each run.
    out: a folder for the report and the rows. If it holds rows already, those runs are not repeated,
        and the files show its other settings too. The result has only those of this call.
    """
    sums = {"+".join(kind.name for kind in kinds): kinds for kinds in map(parse_types, _listed(protocols))}
    own = {
        kind.name: kind for kinds in sums.values() for kind in kinds if kind is not QUERY_TYPES.get(kind.name)
    }
    learners = _among("learner", learners, (*LEARNERS, *ENGINES))
    chosen = None if teachers is None else _among("teacher", teachers, TEACHERS)
    if not (1 <= seeds <= MAX_SEEDS and seed >= 0 and 0 < timeout < math.inf and max_queries >= 0):
        raise InputError(f"seeds must be 1 to {MAX_SEEDS:,}, the timeout finite, and no number negative")
    problems = dict(_problems(concepts, inputs, hypotheses))
    for problem, (members, _) in problems.items():
        _try_out([kind for kinds in sums.values() for kind in kinds], problem, members)
    definitions = Definitions(problems, hypotheses, QUERY_TYPES | own)
    limits, rows = {"timeout": timeout, "max_queries": max_queries}, []
    for problem, (members, asked) in problems.items():
        listable = problem.bits is not None
        bases = [{"protocol": name, "about": definitions.about(problem, name)} for name in sums]
        ways = product(
            bases, learners, chosen or ("random", "adversary")[: 1 + listable], range(seed, seed + seeds)
        )
        runs = [
            base | {"learner": learner, "teacher": teacher, "seed": number} | limits
            for base, learner, teacher, number in ways
        ]
        rows += run_sweep(
            partial(run_job, without_caches(members), without_caches(asked), own),
            bases * listable + runs,
            store=out and Path(out) / STORE,
            limit=timeout + GRACE_SECONDS,
            workers=workers,
            scheduler=scheduler,
            progress=progress and str(problem),
            identity="compare",
        )
    options = {"inputs": inputs, "teachers": chosen, "hypotheses": hypotheses, **limits, "out": out}
    comparison = comparison_of(rows, options)
    if out:
        write_report([comparison, *earlier_comparisons(Path(out), comparison, definitions)], Path(out))
    return comparison


def _try_out(types: Sequence[QueryType], problem: Problem, members: ConceptClass) -> None:
    """Most faults in a type's own answers show at the first call, so that is made before any run."""
    for kind in types:
        if kind.answers and problem.bits is not None:
            table = enumerate_concepts(members).table(0)
            kind.own_answers(table, table, (1 << (1 << members.inputs)) - 1)


def _listed(given: Any) -> list[Any]:
    """One value or several, without repeats."""
    items = given if isinstance(given, Sequence) and not isinstance(given, str) else [given]
    if not items:
        raise InputError("there is nothing to compare: one of the lists is empty")
    return [item for i, item in enumerate(items) if item not in items[:i]]


def _among(kind: str, given: Sequence[str], known: Sequence[str]) -> list[str]:
    return choose(kind, [name.strip().lower() for name in _listed(given)], known)


def _problems(
    concepts: Any, inputs: Any, hypotheses: str | AnyClass | None
) -> Iterator[tuple[Problem, tuple[ConceptClass, AnyClass]]]:
    specs = _listed(concepts)
    for (number, spec), size in product(enumerate(specs, 1), _listed(inputs)):
        members = parse_class(spec, size)
        if not isinstance(members, ConceptClass):
            raise InputError("targets are drawn from the class, so it needs a size, as in dnf:terms=2")
        label = spec if isinstance(spec, str) else type(spec).__name__ + f" #{number}" * (len(specs) > 1)
        if (listable := is_listable(members)) and not len(enumerate_concepts(members)):
            raise InputError(f"the class {label} is empty")
        bits = math.log2(len(enumerate_concepts(members))) if listable else None
        asked = members if hypotheses is None else parse_class(hypotheses, members.inputs)
        yield Problem(label, members.inputs, bits), (members, asked)
