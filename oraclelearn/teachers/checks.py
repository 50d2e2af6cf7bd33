"""Checks of a finished result. What they ask is counted apart from the queries."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from oraclelearn.cubes import Cube
from oraclelearn.protocols import MEM, Protocol, Query
from oraclelearn.teachers.knowledge import Knowledge
from oraclelearn.teachers.ledger import Ledger
from oraclelearn.teachers.random_tests import RandomTests
from oraclesolvers.bits import to_matrix, transpose
from oraclesolvers.circuit import Circuit
from oraclesolvers.graph import output_of
from oraclesolvers.sat import difference

ASKED_AGAIN = 6


def check_results(
    circuits: Mapping[int, Circuit], protocol: Protocol, ledger: Ledger, tests: RandomTests
) -> str | None:
    """Says how the outputs were checked. None means that one failed, at a point that is now known."""
    if target := ledger.teacher.circuit:
        return "checked by SAT" if _agree_by_sat(circuits, target, ledger.known) else None
    if MEM in protocol:
        return f"checked: {tests.guarantee}" if tests.counterexample(circuits) is None else None
    for output, circuit in circuits.items():
        for query_type in protocol.types:
            query = Query(query_type, None, circuit, Cube(0, 0) if query_type.takes_cube else None)
            if not ledger.claim(query, output)[0].yes:
                return None
    return f"checked only by a last {protocol} query, which can miss a difference"


def _agree_by_sat(circuits: Mapping[int, Circuit], target: Circuit, known: Knowledge) -> bool:
    failures = {j: difference(circuit, output_of(target, j)) for j, circuit in circuits.items()}
    for output, x in failures.items():
        if x is not None:
            known.add_example(x, output, not circuits[output](x), "the check")
    return all(x is None for x in failures.values())


def decisive_points(doubted: Sequence[int], circuits: Collection[Circuit], known: Knowledge) -> list[int]:
    """The doubted points, then the ones and zeros where the result differs most from its neighbours.

    A fluke that was learned leaves just such a lone point.
    """
    points = list(known.outputs_at)
    isolation = np.zeros(len(points), int)
    for circuit in circuits:
        isolation = np.maximum(isolation, _sensitivity(circuit, points))
    ranked = [points[i] for i in np.argsort(-isolation, kind="stable")] if circuits else []
    true, false = ([x for x in ranked if bool(known.outputs_at[x]) == value] for value in (True, False))
    chosen = dict.fromkeys([*true[: ASKED_AGAIN // 2], *false[: ASKED_AGAIN // 2], *ranked[:ASKED_AGAIN]])
    return list(dict.fromkeys([*doubted[: 4 * ASKED_AGAIN], *list(chosen)[:ASKED_AGAIN]]))


def _sensitivity(circuit: Circuit, points: Sequence[int]) -> np.ndarray:
    """At each point, the number of inputs whose flip changes the circuit's value."""
    columns, true = transpose(points, circuit.inputs), (1 << len(points)) - 1
    (values,) = circuit.simulate(columns, true)
    used = sorted(
        {lit >> 1 for lit in (*circuit.outputs, *(lit for gate in circuit.gates for lit in gate[1:]))}
    )
    flips = (
        [*columns[: n - 1], columns[n - 1] ^ true, *columns[n:]] for n in used if 0 < n <= circuit.inputs
    )
    return to_matrix([circuit.simulate(flip, true)[0] ^ values for flip in flips], len(points)).sum(
        0, dtype=int
    )
