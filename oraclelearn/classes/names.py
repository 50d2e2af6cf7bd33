"""Listing the names of a class, and estimating their number.

Names grow a few bits at a time. Three-valued simulation of `valid` drops a prefix that no name can extend,
so the work follows the number of names and not 2^name_bits.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from oraclelearn.classes.base import ConceptClass
from oraclesolvers.bits import from_matrix, to_matrix, unpack
from oraclesolvers.circuit import AND, TRUE, Circuit
from oraclesolvers.graph import Graph, build
from oraclesolvers.limits import check_time

PROBES = 512  # prefixes kept by an estimate
FREE_PREFIXES = 1 << 13  # so many are simulated about as fast as one
BLOCK = 1 << 14  # prefixes at once, so that the values of all gates stay in the cache
DOOMED = 4  # there may be this many prefixes for each name, as some are still to fail
ROUGH_WORK = 1 << 19  # name bits × gates up to which a rough figure is worth an estimate

Bits = NDArray[np.uint8]

_EMPTY_PREFIX = np.zeros((0, 1), np.uint8)


def list_names(
    concepts: ConceptClass, canonical: bool, most: int, examples: Sequence[tuple[int, bool]] = ()
) -> Bits | None:
    """A row of bits for each name that fits the examples, or None if there are more than `most`."""
    rule, prefixes, estimated = _rule(concepts, canonical, examples), _EMPTY_PREFIX, False
    while True:
        prefixes = _extend(rule, prefixes)
        known, count = prefixes.shape
        if known == rule.inputs or count > DOOMED * most:
            return prefixes.T if count <= most else None
        if count > FREE_PREFIXES and not estimated:  # so as to give up before memory fills
            if _estimate(rule, prefixes, most) > most:
                return None
            estimated = True


def estimate_names(concepts: ConceptClass, most: float = math.inf) -> float:
    """Of the canonical names. Ends early, with some larger number, if there are far more than `most`."""
    rule = _rule(concepts, canonical=True)
    return (
        2.0**rule.inputs if rule.outputs == (TRUE,) else _estimate(rule, _extend(rule, _EMPTY_PREFIX), most)
    )


def _estimate(rule: Circuit, prefixes: Bits, most: float) -> float:
    """Only some prefixes are followed, and each stands for those dropped beside it."""
    rng, scale = np.random.default_rng(0), 1.0
    while True:
        known, count = prefixes.shape
        if known == rule.inputs or count * scale > DOOMED * most:
            return count * scale
        if count > PROBES:
            scale *= count / PROBES
            prefixes = prefixes[:, rng.choice(count, PROBES, replace=False)]
        prefixes = _extend(rule, prefixes)


def rough_bits(concepts: ConceptClass) -> float:
    """log2 of the number of canonical names if that is quick to estimate, and else the length of a name."""
    work = concepts.name_bits * (len(concepts.validator.gates) + concepts.name_bits)
    names = estimate_names(concepts) if work <= ROUGH_WORK else 0
    return math.log2(names) if names else concepts.name_bits


def _rule(concepts: ConceptClass, canonical: bool, examples: Sequence[tuple[int, bool]] = ()) -> Circuit:
    def holds(graph: Graph, name: list[int]) -> int:
        rules = [concepts.valid(graph, name), *([concepts.canonical(graph, name)] if canonical else [])]
        rules += (concepts.evaluate(graph, name, unpack(x, concepts.inputs)) ^ (not y) for x, y in examples)
        return graph.all(rules)

    return build(concepts.name_bits, holds)


def _extend(rule: Circuit, prefixes: Bits) -> Bits:
    """Each prefix is a column. Returns their longer versions that may still satisfy the rule."""
    known, count = prefixes.shape
    added = min(max(1, (FREE_PREFIXES // max(count, 1)).bit_length() - 1), rule.inputs - known)
    endings = (np.arange(1 << added) >> np.arange(added)[:, None] & 1).astype(np.uint8)
    parts = []
    for part in np.split(prefixes, range(BLOCK, count, BLOCK), axis=1):
        check_time()
        longer = np.vstack([np.tile(part, 1 << added), endings.repeat(part.shape[1], axis=1)])
        parts.append(longer.compress(_may_hold(rule, longer), axis=1))
    return np.hstack(parts)


def _may_hold(rule: Circuit, prefixes: Bits) -> NDArray[np.bool_]:
    """False where the known inputs already force the output to 0."""
    known, count = prefixes.shape
    everywhere = (1 << count) - 1
    may_fail = [everywhere, 0]  # for each literal, the prefixes under which it may be 0
    for column in from_matrix(prefixes):
        may_fail += (column ^ everywhere, column)
    may_fail += [everywhere] * (2 * (rule.inputs - known))
    for kind, a, b in rule.gates:
        a0, a1, b0, b1 = may_fail[a], may_fail[a ^ 1], may_fail[b], may_fail[b ^ 1]
        may_fail += (a0 | b0, a1 & b1) if kind == AND else (a0 & b0 | a1 & b1, a0 & b1 | a1 & b0)
    return to_matrix([may_fail[rule.outputs[0] ^ 1]], count)[0].astype(bool)
