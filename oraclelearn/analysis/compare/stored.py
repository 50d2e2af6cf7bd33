"""The rows in a folder say what they were made from, so that a later report can show them too."""

import copy
import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from hashlib import sha256
from importlib import metadata
from itertools import groupby
from pathlib import Path
from typing import Any, TypeVar

import cloudpickle

from oraclelearn.analysis.compare.results import Comparison, Problem, Setting, Trial
from oraclelearn.classes.base import AnyClass, ConceptClass
from oraclelearn.protocols import BUILT_IN, QueryType, circuit_digest
from oraclelearn.sweep.rows import Row, read_rows
from oraclesolvers.graph import build

T = TypeVar("T")

STORE = "rows.jsonl"


def without_caches(concepts: T) -> T:
    """A pickle must not depend on what has been computed so far."""
    bare = copy.copy(concepts)
    for name in vars(concepts):
        if isinstance(getattr(type(concepts), name, None), cached_property):
            del vars(bare)[name]
    return bare


def _digest(value: object) -> str:
    return sha256(cloudpickle.dumps(value)).hexdigest()[:16]


def class_digest(concepts: AnyClass) -> str:
    """A script's class pickles differently each time, so its circuits stand for it."""
    if not isinstance(concepts, ConceptClass) or type(concepts).__module__.startswith("oraclelearn."):
        return _digest(without_caches(concepts))
    circuits = concepts.evaluator, concepts.validator, build(concepts.name_bits, concepts.canonical)
    return _digest([*map(circuit_digest, circuits)])


def _type_digest(kind: QueryType) -> str:
    return _digest(
        (kind.answers or kind.rule.truth_tables(), kind.takes_cube, kind.takes_hypothesis, kind.restricted)
    )


class Definitions:
    """What the names in this call stand for. A row is reused or shown only if it agrees."""

    def __init__(
        self,
        classes: Mapping[Problem, Iterable[AnyClass]],
        hypotheses: object,
        types: Mapping[str, QueryType],
    ) -> None:
        self._classes = {problem[:2]: [*map(class_digest, both)] for problem, both in classes.items()}
        self._types = types
        self._common = {
            "release": metadata.version("oraclelearn"),
            "hypotheses": hypotheses if isinstance(hypotheses, str | None) else type(hypotheses).__name__,
        }

    def _type_digests(self, protocol: str) -> dict[str, str]:
        known = (self._types[name] for name in protocol.split("+") if name in self._types)
        return {kind.name: _type_digest(kind) for kind in known if kind not in BUILT_IN}

    def about(self, problem: Problem, protocol: str) -> dict[str, Any]:
        """For a job. It leaves out the types of other protocols, so adding one repeats no run."""
        classes, types = self._classes[problem[:2]], self._type_digests(protocol)
        return self._common | {"problem": problem, "classes": classes, "types": types}

    def agree_with(self, job: Mapping[str, Any]) -> bool:
        about = job["about"]
        return (
            self._common.items() <= about.items()
            and self._classes.get(tuple(about["problem"][:2]), about["classes"]) == about["classes"]
            and self._type_digests(job["protocol"]).items() <= about["types"].items()
        )


def comparison_of(rows: Iterable[Row], options: dict[str, Any]) -> Comparison:
    trials, bounds = [], {}
    for row in rows:
        if "seed" in row.job:
            failure = {"status": row.status, "note": row.error, "seconds": row.seconds}
            trials.append(Trial(_setting(row), row.job["seed"], **row.value or failure))
        else:
            bounds[_problem(row), row.job["protocol"]] = row.value or {"error": row.error}
    return Comparison(trials, bounds, options)


def _problem(row: Row) -> Problem:
    return Problem(*row.job["about"]["problem"])


def _setting(row: Row) -> Setting:
    return Setting(_problem(row), row.job["protocol"], row.job["learner"], row.job["teacher"])


def earlier_comparisons(folder: Path, latest: Comparison, definitions: Definitions) -> list[Comparison]:
    """The other settings in the folder, each as it was last run. Those of one command come together."""
    rows = [row for row in read_rows(folder / STORE) if "about" in row.job]
    fitting = [row for row in rows if definitions.agree_with(row.job)]
    bounds = {_version(row): row for row in fitting if "seed" not in row.job}
    parts: dict[tuple[Any, ...], list[Row]] = defaultdict(list)
    for setting, runs in _last_runs(fitting).items():
        if setting not in latest.groups:
            for streak in _streaks(runs):
                job = streak[0].job
                found = [bounds[version]] if (version := _version(streak[0])) in bounds else []
                parts[setting.problem, job["timeout"], job["max_queries"], job["seed"], len(streak)] += (
                    found + streak
                )
    earlier = []
    for (problem, timeout, most, *_), part in parts.items():
        teachers = list(dict.fromkeys(row.job["teacher"] for row in part if "seed" in row.job))
        options = {"inputs": problem.inputs, "teachers": teachers, "timeout": timeout, "max_queries": most}
        earlier.append(comparison_of(part, latest.options | options))
    shown = {setting for part in earlier for setting in part.groups}
    log = logging.getLogger("oraclelearn")
    if shown:
        log.info("the files in %s also show its earlier runs of %s", folder, _names(shown))
    if stale := _last_runs(rows).keys() - shown - latest.groups.keys():
        reason = "their hypotheses, the release or a definition differed"
        log.warning("the files in %s leave out its earlier runs of %s: %s", folder, _names(stale), reason)
    return earlier


def _version(row: Row) -> str:
    return repr((row.job["protocol"], row.job["about"]))


def _last_runs(rows: Iterable[Row]) -> dict[Setting, dict[int, Row]]:
    """For each setting, the rows by seed of the definitions and limits that it had last."""
    runs: dict[str, dict[int, Row]] = defaultdict(dict)
    last = {}
    for row in rows:
        if "seed" in row.job:
            last[_setting(row)] = alike = runs[repr(row.job | {"seed": None})]
            alike[row.job["seed"]] = row
    return last


def _streaks(runs: Mapping[int, Row]) -> Iterator[list[Row]]:
    """A command names consecutive seeds."""
    for _, streak in groupby(enumerate(sorted(runs)), lambda pair: pair[1] - pair[0]):
        yield [runs[seed] for _, seed in streak]


def _names(settings: Iterable[Setting]) -> str:
    protocols = defaultdict(set)
    for setting in settings:
        protocols[str(setting.problem)].add(setting.protocol)
    return "; ".join(
        f"{', '.join(sorted(protocols[problem]))} for {problem}" for problem in sorted(protocols)
    )
