"""How good a query is for a set of concepts (Definition 7), from their values on a list of points.

A claim is two rows of words side by side: the points where it says 1, then those where it says 0.
Scores are the share of the concepts that the worst answer keeps, which is 1 - goodness.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cached_property
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from oraclelearn.classes.enumeration import Words, to_int, word_count
from oraclesolvers.limits import check_time

Shares = NDArray[np.float64]
Answers = Callable[[int, int], Iterable[Hashable]]  # to the query with a number, for a truth table

BLOCK_WORDS = 1 << 16  # of one temporary array
SEARCH_WORDS = 1 << 22  # claims × concepts × words up to which the best claim is found exactly
OWN_ANSWERS = 1 << 16  # the same for queries × concepts, where each takes a call in Python
LEVELS = 256
SUBSAMPLE = 256  # the concepts that stand for the rest where there are too many claims to try on all


def blocks(rows: int, words_each: int) -> Iterator[slice]:
    step = max(1, BLOCK_WORDS // words_each)
    for start in range(0, rows, step):
        check_time()
        yield slice(start, start + step)


def spread(size: int, most: int) -> NDArray[np.intp]:
    """Evenly spaced indices below `size`, both ends included."""
    return np.linspace(0, size - 1, min(size, most)).round().astype(np.intp)


def unpack_words(rows: Words) -> NDArray[np.uint8]:
    return np.unpackbits(np.ascontiguousarray(rows).view(np.uint8), axis=-1, bitorder="little")


def pack_words(rows: NDArray[np.bool_] | NDArray[np.uint8]) -> Words:
    packed = np.zeros((*rows.shape[:-1], 8 * word_count(rows.shape[-1])), np.uint8)
    packed[..., : (rows.shape[-1] + 7) // 8] = np.packbits(np.ascontiguousarray(rows), -1, bitorder="little")
    return packed.view(np.uint64)


def satisfies(tables: Words, claim: Words) -> NDArray[np.bool_]:
    """Which of the concepts make the claim true. Leading axes broadcast."""
    one, zero = np.split(claim, 2, axis=-1)
    return np.logical_not((one & ~tables | zero & tables).any(axis=-1))


class Votes:
    """A row of `tables` for each concept. Without `weights` they count alike."""

    def __init__(self, tables: Words, weights: NDArray[np.int64] | None = None) -> None:
        self.tables, self.weights = tables, weights
        self.words = tables.shape[1]

    @cached_property
    def shares(self) -> Shares:
        """For each point, the share of the concepts that are 1 there."""
        ones = np.zeros(64 * self.words, np.int64)
        for block in blocks(len(self.tables), 2 * self.words):
            values = unpack_words(self.tables[block])
            ones += values.sum(0, np.uint16) if self.weights is None else self.weights[block] @ values
        return ones / (len(self.tables) if self.weights is None else self.weights.sum())

    @cached_property
    def _keeps(self) -> Shares:
        """For each bit of a claim, the share that a counterexample to it keeps."""
        return np.concatenate([1 - self.shares, self.shares])

    @cached_property
    def kept_by_mem(self) -> Shares:
        return np.maximum(self.shares, 1 - self.shares)

    @cached_property
    def best_point(self) -> int:
        return int(self.kept_by_mem.argmin())

    def by_distance(self, tables: Words) -> NDArray[np.intp]:
        """The rows, starting with the one nearest to the majority vote."""
        return np.argsort(np.bitwise_count(tables ^ pack_words(self.shares > 0.5)).sum(axis=1), kind="stable")

    def kept(self, claim: Words, restricted: bool = False) -> float:
        by_no = self._keeps[unpack_words(claim) == 1].max(initial=0)
        return float(max(by_no, self._kept_without_point(claim[None], restricted)[0]))

    def best(self, claims: Words, restricted: bool = False) -> tuple[int, float] | None:
        """The best claim and its score, or None if each has an answer that keeps every concept."""
        refuted = pack_words(self._keeps == 1)
        contested = pack_words((self._keeps > 0) & (self._keeps < 1))
        useful = np.flatnonzero(~(claims & refuted).any(axis=1))
        useful = useful[(claims[useful] & contested).any(axis=1)]
        if not len(useful):
            return None
        by_no, subsample = self._kept_by_no(claims[useful]), self
        order = np.argsort(by_no, kind="stable")
        if len(useful) * self.tables.size > SEARCH_WORDS:
            subsample = self._subsample()
            sizes = np.bitwise_count(claims[useful[order]] & contested).sum(axis=1)
            order = order[_shortlist(by_no[order], sizes, SEARCH_WORDS // subsample.tables.size)]
        winner = useful[order[subsample._best_in_order(claims[useful[order]], by_no[order], restricted)]]
        scored = ((int(one), self.kept(claims[one], restricted)) for one in (winner, *useful))
        return next((pair for pair in scored if pair[1] < 1), None)  # a bare "no" may keep all, even so

    def best_by_answers(self, queries: int, answers: Answers) -> tuple[int, float] | None:
        """The same for queries with answers of their own, which have to be listed for each concept."""
        tried, subsample = np.arange(queries), self
        if queries * len(self.tables) > OWN_ANSWERS:
            subsample = self._subsample()
            tried = spread(queries, OWN_ANSWERS // len(subsample.tables))
        ranked = sorted(tried.tolist(), key=lambda one: subsample._kept_by_answers(one, answers))
        scored = ((one, self._kept_by_answers(one, answers)) for one in (*ranked[:1], *range(queries)))
        return next((pair for pair in scored if pair[1] < 1), None)

    def _kept_by_answers(self, query: int, answers: Answers) -> float:
        check_time()
        kept: defaultdict[Hashable, int] = defaultdict(int)
        for table, weight in self._weighted:
            for answer in answers(query, table):
                kept[answer] += weight
        return max(kept.values()) / sum(weight for _, weight in self._weighted)

    @cached_property
    def _weighted(self) -> list[tuple[int, int]]:
        weights = repeat(1) if self.weights is None else self.weights.tolist()
        return list(zip(map(to_int, self.tables), weights, strict=False))

    def _best_in_order(self, claims: Words, by_no: Shares, restricted: bool) -> int:
        """Claims come sorted by what a counterexample keeps, so the search ends once that is no gain."""
        winner, least = 0, 2.0
        for block in blocks(len(claims), self.tables.size):
            if by_no[block.start] >= least:
                break
            kept = np.maximum(by_no[block], self._kept_without_point(claims[block], restricted))
            if kept.min() < least:
                winner, least = block.start + int(kept.argmin()), kept.min()
        return winner

    def _kept_without_point(self, claims: Words, restricted: bool) -> Shares:
        """By a yes, or by a bare "no" if there is one and it keeps more."""
        check_time()
        parts = blocks(len(self.tables), claims.size // 2)
        passes = np.hstack([satisfies(self.tables[part], claims[:, None]) for part in parts])
        by_yes = np.average(passes, axis=1, weights=self.weights)
        return np.maximum(by_yes, 1 - by_yes) if restricted else by_yes

    def _kept_by_no(self, claims: Words) -> Shares:
        """What the worst counterexample keeps: a bisection over the levels, for all claims at once."""
        levels = np.unique(self._keeps[self._keeps < 1])
        levels = levels[spread(len(levels), LEVELS)]
        above = pack_words(self._keeps > levels[:, None])
        level = np.zeros(len(claims), np.intp)
        for block in blocks(len(claims), claims.shape[1]):
            for power in reversed(range((len(levels) - 1).bit_length())):
                probe = np.minimum(level[block] + (1 << power) - 1, len(levels) - 1)
                level[block] += (claims[block] & above[probe]).any(axis=1) << power
        return levels[level]

    def _subsample(self) -> "Votes":
        if len(self.tables) <= SUBSAMPLE:
            return self
        weights = np.ones(len(self.tables)) if self.weights is None else self.weights
        totals = np.cumsum(weights)
        return Votes(
            self.tables[np.searchsorted(totals, (np.arange(SUBSAMPLE) + 0.5) * totals[-1] / SUBSAMPLE)]
        )


def _shortlist(by_no: Shares, sizes: NDArray[np.uint64], room: int) -> NDArray[np.intp]:
    """Among sorted claims: the safest, the boldest of those that are safe enough, and a spread of all."""
    part = max(1, room // 4)
    safe = int(np.searchsorted(by_no, 0.5, side="right"))
    boldest = np.argsort(sizes[:safe], kind="stable")[-part:]
    chosen = np.concatenate(
        [np.arange(part), np.arange(safe, safe + part), boldest, spread(len(by_no), part)]
    )
    return np.unique(chosen[chosen < len(by_no)])
