"""What a query claims, evaluated without copying its hypothesis, which may be large."""

from array import array
from collections.abc import Sequence
from hashlib import blake2b
from itertools import chain

from oraclelearn.protocols import Query
from oraclesolvers.bits import ones, to_text, unpack
from oraclesolvers.circuit import Circuit
from oraclesolvers.graph import build


def hypothesis_of(query: Query) -> Circuit:
    assert query.hypothesis is not None, "only Mem has no hypothesis"
    return query.hypothesis


def refutations(query: Query, columns: Sequence[int], true: int, values: int) -> int:
    """The patterns at which a function with the column `values` shows the claim to be false."""
    claimed_one, claimed_zero = _claims(query, columns, true)
    return claimed_one & ~values | claimed_zero & values


def value_shown(query: Query, x: int) -> bool | None:
    """The target's value at x if x is a counterexample, or None if nothing is claimed there."""
    claimed_one, claimed_zero = _claims(query, unpack(x, hypothesis_of(query).inputs), 1)
    return not claimed_one if claimed_one or claimed_zero else None


def _claims(query: Query, columns: Sequence[int], true: int) -> list[int]:
    inside = true
    if query.cube is not None:
        for i in ones(query.cube.mask):
            inside &= columns[i] if query.cube.value >> i & 1 else ~columns[i]
    rule = build(2, lambda graph, pair: query.type.claim(graph, *pair))
    return rule.simulate([*hypothesis_of(query).simulate(columns, true), inside], true)


def circuit_digest(circuit: Circuit) -> str:
    numbers = array("q", chain([circuit.inputs, len(circuit.gates)], *circuit.gates, circuit.outputs))
    return blake2b(numbers, digest_size=16).hexdigest()


def fingerprint(query: Query) -> str:
    """Stands for the query in caches, which could not hold thousands of large hypotheses."""
    hypothesis = hypothesis_of(query)
    cube = [] if query.cube is None else [query.cube.text(hypothesis.inputs)]
    return ":".join([query.type.name, *cube, circuit_digest(hypothesis)])


def describe(query: Query, inputs: int) -> str:
    """A query in a few words, for messages."""
    if query.x is not None:
        return f"mem {to_text(query.x, inputs)}"
    cube = "" if query.cube is None else f" on {query.cube.text(inputs)}"
    return f"{query.type.name} of a {len(hypothesis_of(query).gates)}-gate hypothesis{cube}"
