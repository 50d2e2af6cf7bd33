"""Listing a small class: its names, and its distinct concepts as packed truth tables.

Names grow a bit at a time. Three-valued simulation of `valid` drops a prefix that no name can extend,
so the work follows the number of names and not 2^name_bits.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from oraclelearn.classes.base import ConceptClass
from oraclelearn.classes.table import Table
from oraclelearn.errors import Stopped
from oraclesolvers.bits import from_matrix, to_matrix, truth_columns
from oraclesolvers.circuit import AND, Circuit
from oraclesolvers.graph import build
from oraclesolvers.limits import check_time

MAX_INPUTS, MAX_NAME_BITS = 20, 512
MAX_NAMES = 1 << 22
MAX_WORDS = 1 << 25  # of all tables together: 256 MB
QUICK_WORDS = 1 << 20  # what is listed in about a second
PROBES = 512  # prefixes kept by the estimate of a class's size
BLOCK_WORDS = 1 << 13

Words = NDArray[np.uint64]  # 64 points to a word, along the last axis
Bits = NDArray[np.uint8]
ALL_ONES = ~np.uint64(0)


@dataclass(frozen=True, eq=False)
class Enumeration:
    """The distinct concepts of a class. Row i of `tables` is concept i; its bit m is the value at m."""

    inputs: int
    tables: Words
    weights: NDArray[np.int64]  # how many of the listed names each concept has
    packed_names: Bits

    def __len__(self) -> int:
        return len(self.tables)

    def name(self, index: int) -> int:
        return to_int(self.packed_names[index])

    def table(self, index: int) -> int:
        return to_int(self.tables[index])

    def index(self, table: int) -> int | None:
        """Which concept has this truth table, if any."""
        matches = np.flatnonzero((self.tables == to_words([table], 1 << self.inputs)).all(axis=1))
        return int(matches[0]) if len(matches) else None


def word_count(points: int) -> int:
    return max(1, (points + 63) // 64)


def to_words(columns: Sequence[int], points: int) -> Words:
    """A row of words for each integer."""
    words = word_count(points)
    data = bytearray().join(column.to_bytes(8 * words, "little") for column in columns)
    return np.frombuffer(data, np.uint64).reshape(len(columns), words)


def to_int(row: Words | Bits) -> int:
    return int.from_bytes(row.tobytes(), "little")


def tabulate(concepts: ConceptClass, names: Bits, columns: Sequence[int], points: int) -> Words:
    """The values of many names, each a row of bits, on the points that the simulation columns list."""
    x, (in_range,) = to_words(columns, points), to_words([(1 << points) - 1], points)
    tables = np.empty((len(names), len(in_range)), np.uint64)
    block = max(1, BLOCK_WORDS // len(in_range))
    for start in range(0, len(names), block):
        check_time()
        masks = names[start : start + block].T.copy() * ALL_ONES
        if len(in_range) >= masks.shape[1]:  # numpy is quicker with the longer axis innermost
            values = concepts.evaluator.simulate([*masks[:, :, None], *x], ALL_ONES)[0]
        else:
            values = np.transpose(concepts.evaluator.simulate([*masks[:, None], *x[:, :, None]], ALL_ONES)[0])
        tables[start : start + block] = values & in_range
    return tables


def enumerate_concepts(concepts: ConceptClass, canonical: bool = True) -> Enumeration:
    """Raises Stopped if the class is too large. Without `canonical`, weights count all valid names."""
    return _enumerate(_Same(concepts), canonical)


def fits(concepts: ConceptClass, words: int = QUICK_WORDS) -> bool:
    """A quick estimate of whether the tables of all canonical names take at most so many words."""
    return _fits(_Same(concepts), True, words)


@dataclass(frozen=True, eq=False)
class _Same:
    """A cache key for any class: one that cannot be hashed equals only itself."""

    concepts: ConceptClass

    def _key(self) -> object:
        return self.concepts if isinstance(self.concepts, Hashable) else id(self.concepts)

    def __hash__(self) -> int:
        return hash(self._key())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and self._key() == other._key()


@lru_cache(maxsize=64)
def _fits(key: _Same, canonical: bool, words: int) -> bool:
    concepts = key.concepts
    if concepts.inputs > MAX_INPUTS or concepts.name_bits > MAX_NAME_BITS:
        return False
    most = min(MAX_NAMES, words // word_count(1 << concepts.inputs))
    if isinstance(concepts, Table):
        return True  # its tables are in memory already
    return _names(concepts, canonical, most, PROBES) is not None


@lru_cache(maxsize=4)
def _enumerate(key: _Same, canonical: bool) -> Enumeration:
    concepts = key.concepts
    if not _fits(key, canonical, MAX_WORDS):
        raise _too_large()
    points = 1 << concepts.inputs
    if isinstance(concepts, Table):
        names, tables = (
            to_matrix(range(len(concepts.rows)), concepts.name_bits),
            to_words(concepts.rows, points),
        )
    elif (found := _names(concepts, canonical, min(MAX_NAMES, MAX_WORDS // word_count(points)))) is not None:
        names, tables = found, tabulate(concepts, found, truth_columns(concepts.inputs), points)
    else:
        raise _too_large()
    first, weights = distinct_rows(tables)
    packed_names = np.packbits(names[first], axis=1, bitorder="little")
    return Enumeration(concepts.inputs, tables[first], weights, packed_names)


def _too_large() -> Stopped:
    return Stopped(
        f"the class is too large to enumerate: the limits are {MAX_INPUTS} inputs, {MAX_NAMES:,} names "
        f"of {MAX_NAME_BITS} bits, and {MAX_WORDS >> 17} MB of truth tables"
    )


def distinct_rows(tables: Words) -> tuple[NDArray[np.intp], NDArray[np.int64]]:
    """Where each distinct row first occurs, in order, and how often it occurs."""
    words = tables.shape[1]
    keys = tables if words == 1 else np.ascontiguousarray(tables).view(f"V{8 * words}")
    _, first, counts = np.unique(keys.ravel(), return_index=True, return_counts=True)
    order = np.argsort(first)
    return first[order], counts[order]


def _names(concepts: ConceptClass, canonical: bool, most: int, probes: int | None = None) -> Bits | None:
    """The names as rows of bits, or None if there are more than `most`.

    With `probes`, only so many prefixes are followed, and each stands for those dropped beside it.
    """
    rule = concepts.validator
    if canonical:
        rule = build(rule.inputs, lambda g, u: g.and_(concepts.valid(g, u), concepts.canonical(g, u)))
    prefixes, scale = np.zeros((1, 0), np.uint8), 1.0
    rng = np.random.default_rng(0)
    for _ in range(concepts.name_bits):
        check_time()
        bit = np.repeat(np.arange(2, dtype=np.uint8), len(prefixes))
        prefixes = np.column_stack([np.concatenate([prefixes, prefixes]), bit])
        prefixes = prefixes[_may_hold(rule, prefixes)]
        if len(prefixes) * scale > 4 * most:  # some prefixes are still to fail
            return None
        if probes and len(prefixes) > probes:
            scale *= len(prefixes) / probes
            prefixes = prefixes[rng.permutation(len(prefixes))[:probes]]
    return prefixes if len(prefixes) * scale <= most else None


def _may_hold(rule: Circuit, prefixes: Bits) -> NDArray[np.bool_]:
    """False where the known inputs already force the output to 0."""
    count, known = prefixes.shape
    everywhere = (1 << count) - 1
    may_fail = [everywhere, 0]  # for each literal, the prefixes under which it may be 0
    for column in from_matrix(prefixes.T):
        may_fail += (column ^ everywhere, column)
    may_fail += [everywhere] * (2 * (rule.inputs - known))
    for kind, a, b in rule.gates:
        a0, a1, b0, b1 = may_fail[a], may_fail[a ^ 1], may_fail[b], may_fail[b ^ 1]
        may_fail += (a0 | b0, a1 & b1) if kind == AND else (a0 & b0 | a1 & b1, a0 & b1 | a1 & b0)
    return to_matrix([may_fail[rule.outputs[0] ^ 1]], count)[0].astype(bool)
