"""The jobs of a comparison: one run of one learner, or the dimension bounds for one protocol."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from oraclelearn.analysis.dimension import OptimalAdversary, dimension, make_game
from oraclelearn.classes.base import AnyClass, ConceptClass
from oraclelearn.classes.enumeration import enumerate_concepts, fits
from oraclelearn.definitions import DefinitionError
from oraclelearn.errors import InputError, Undecided
from oraclelearn.learners.base import Round
from oraclelearn.learners.choose import ENGINES
from oraclelearn.learning import learn
from oraclelearn.protocols import QueryType, parse_types
from oraclelearn.teachers.adversary import MAX_CELLS, Adversary, VersionSet
from oraclesolvers.circuit import Circuit
from oraclesolvers.graph import Graph
from oraclesolvers.sat import CircuitSolver, difference

TEACHERS = ("random", "least", "adversary", "optimal")
DIMENSION_SECONDS = 4
TARGET_STREAM = 3  # apart from the random numbers of the learner


def is_listable(concepts: ConceptClass) -> bool:
    return fits(concepts, MAX_CELLS // 64)


def run_job(
    concepts: ConceptClass,
    hypotheses: AnyClass,
    own: Mapping[str, QueryType],
    protocol: str,
    about: object,
    **trial: Any,
) -> dict[str, Any]:
    """Without a trial, the job is to find the protocol's bounds.

    `own` has the unregistered types, and `about` is for those who read the row.
    """
    types = parse_types([own.get(name, name) for name in protocol.split("+")])
    try:
        if trial:
            return _learn_once(concepts, hypotheses, types, **trial)
        result = dimension(concepts, types, hypotheses=hypotheses, timeout=DIMENSION_SECONDS)
        return {name: str(result.bounds[name]) for name in ("general_dimension", "learning_complexity")}
    except DefinitionError:
        raise
    except (InputError, Undecided) as error:
        return {"status": "refused", "note": str(error)}


def _learn_once(
    concepts: ConceptClass,
    hypotheses: AnyClass,
    protocol: Sequence[QueryType],
    learner: str,
    teacher: str,
    seed: int,
    **limits: Any,
) -> dict[str, Any]:
    rng = np.random.default_rng([seed, TARGET_STREAM])
    target: Circuit | Adversary
    if teacher == "optimal":
        target = OptimalAdversary(make_game(concepts, protocol, hypotheses=hypotheses), rng)
    elif teacher == "adversary":
        target = Adversary(concepts, rng)
    else:
        target = concepts.concept(random_name(concepts, rng))
    watcher = _Watcher(concepts)
    result = learn(
        target,
        concepts=concepts,
        hypotheses=hypotheses,
        protocol=protocol,
        learner="general" if learner in ENGINES else learner,
        engine=learner if learner in ENGINES else "auto",
        counterexamples="least" if teacher == "least" else "random",
        costs={query_type.name: 1 for query_type in protocol},  # since the totals are compared
        seed=seed,
        check=False,
        on_round=watcher.see,
        **limits,
    )
    wrong = not result.status.exit_code and not _is_right(result.circuit, target)
    return {
        "status": "wrong" if wrong else result.status,
        "queries": result.queries.as_dict(),
        "seconds": result.seconds,
        "oracle_calls": dict(result.oracle_calls),
        "note": result.note if result.status.exit_code else "",
        "bits_left": watcher.bits_left,
    }


def random_name(concepts: ConceptClass, rng: np.random.Generator) -> int:
    """Uniform over a class that can be listed. Otherwise coins decide each bit of the name that is free."""
    if is_listable(concepts):
        listed = enumerate_concepts(concepts)
        return listed.name(int(rng.integers(len(listed))))
    graph = Graph()
    name, solver = graph.inputs(concepts.name_bits), CircuitSolver(graph)
    solver.require(concepts.valid(graph, name))
    for i in rng.permutation(len(name)):
        literal = name[i] ^ int(rng.integers(2))
        solver.require(literal if solver.solve([literal]) else literal ^ 1)
    if not solver.solve():
        raise InputError("the class is empty")
    return solver.value(name)


def _is_right(learned: Circuit | None, target: Circuit | Adversary) -> bool:
    if isinstance(target, Circuit):
        return learned is not None and difference(learned, target) is None
    return learned is not None and target.space.tables() == learned.truth_tables()


class _Watcher:
    """log2 of the version space after each query: counted here if possible, or as the engine estimates it."""

    def __init__(self, concepts: ConceptClass) -> None:
        self._space = VersionSet(concepts) if is_listable(concepts) else None
        self.bits_left: list[float] = []

    def see(self, event: Round) -> None:
        if event.query is None or event.answer is None:
            return
        bits = event.bits_left
        if self._space is not None:
            self._space.record(event.query, event.answer)
            bits = math.log2(max(len(self._space), 1))
        if bits is not None:
            self.bits_left.append(round(bits, 2))
