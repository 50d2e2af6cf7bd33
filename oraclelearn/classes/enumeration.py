"""Listing a small class: its distinct concepts as packed truth tables."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from oraclelearn.classes.base import ConceptClass
from oraclelearn.classes.names import Bits, estimate_names, list_names
from oraclelearn.classes.table import Table
from oraclelearn.errors import Stopped
from oraclesolvers.bits import to_matrix, truth_columns
from oraclesolvers.limits import check_time

MAX_INPUTS, MAX_NAME_BITS = 20, 512
MAX_NAMES = 1 << 22
MAX_WORDS = 1 << 25  # of all tables together: 256 MB
INSTANT_WORDS = 1 << 14  # a class this small is listed faster than it is searched
QUICK_WORDS = 1 << 20  # what is listed in about a second
BLOCK_WORDS = 1 << 13

Words = NDArray[np.uint64]  # 64 points to a word, along the last axis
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


def tabulate(concepts: ConceptClass, names: Bits, x: Words) -> Words:
    """The values of many names, each a row of bits, on some points. `x` has a row for each input."""
    words = x.shape[1]
    tables = np.empty((len(names), words), np.uint64)
    block = max(1, BLOCK_WORDS // words)
    for start in range(0, len(names), block):
        check_time()
        masks = names[start : start + block].T.copy() * ALL_ONES
        if words >= masks.shape[1]:  # numpy is quicker with the longer axis innermost
            values = concepts.evaluator.simulate([*masks[:, :, None], *x], ALL_ONES)[0]
        else:
            values = np.transpose(concepts.evaluator.simulate([*masks[:, None], *x[:, :, None]], ALL_ONES)[0])
        tables[start : start + block] = values
    return tables


def enumerate_concepts(concepts: ConceptClass, canonical: bool = True) -> Enumeration:
    """Raises Stopped if the class is too large. Without `canonical`, weights count all valid names."""
    return _enumerate(_Same(concepts), canonical)


def enumerate_fitting(
    concepts: ConceptClass, canonical: bool, examples: Sequence[tuple[int, bool]]
) -> Enumeration:
    """Only the concepts that have these values, which is much less work than listing all."""
    if concepts.inputs > MAX_INPUTS or concepts.name_bits > MAX_NAME_BITS:
        raise _too_large()
    names = list_names(concepts, canonical, _most_names(concepts, MAX_WORDS), examples)
    if names is None:
        raise _too_large()
    points = 1 << concepts.inputs
    tables = tabulate(concepts, names, to_words(truth_columns(concepts.inputs), points))
    return _distinct(concepts, names, tables & to_words([(1 << points) - 1], points))


def fits(concepts: ConceptClass, words: int = QUICK_WORDS) -> bool:
    """A quick estimate of whether the tables of all canonical names take at most so many words."""
    return _fits(_Same(concepts), words)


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


def _most_names(concepts: ConceptClass, words: int) -> int:
    return min(MAX_NAMES, words // word_count(1 << concepts.inputs))


@lru_cache(maxsize=64)
def _fits(key: _Same, words: int) -> bool:
    concepts = key.concepts
    if concepts.inputs > MAX_INPUTS or concepts.name_bits > MAX_NAME_BITS:
        return False
    if isinstance(concepts, Table):
        return True  # its tables are in memory already
    most = _most_names(concepts, words)
    return estimate_names(concepts, most) <= most


@lru_cache(maxsize=4)
def _enumerate(key: _Same, canonical: bool) -> Enumeration:
    concepts = key.concepts
    if isinstance(concepts, Table):
        names = to_matrix(range(len(concepts.rows)), concepts.name_bits)
        return _distinct(concepts, names, to_words(concepts.rows, 1 << concepts.inputs))
    return enumerate_fitting(concepts, canonical, ())


def _distinct(concepts: ConceptClass, names: Bits, tables: Words) -> Enumeration:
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
