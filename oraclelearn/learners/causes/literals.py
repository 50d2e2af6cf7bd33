"""Every literal over the options, by number, with the rows at which it holds.

A *cube* is an array of literals, filled up with TRUE. Single values, their negations and thresholds are
numbered beforehand. Other sets of values get a number when they are first proposed.
"""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oraclelearn.domain import Domain, Option
from oraclelearn.domain.space import Levels
from oraclelearn.domain.terms import Term
from oraclelearn.kernels import kernel, subroutine, uniform
from oraclesolvers.bits import from_matrix, ones

Cubes = NDArray[np.int32]
Flags = NDArray[np.bool_]

TRUE, FALSE = 0, 1  # a cube that starts with FALSE is a free place
MAX_WIDTH = 32
SETS = 2048  # numbers kept for sets of values
OFF_DEFAULT = 0.68  # the prior chance that a literal on a flag turns it away from its default


class Table(NamedTuple):
    option: Any
    low: Any  # it holds from this level
    high: Any  # up to this one,
    inverted: Any  # or just elsewhere
    opposite: Any
    base: Any  # the prior of a literal, before any other is known
    columns: Any  # [literal, word]
    sets: Any  # [set, level]; these literals come last
    keys: Any  # each set's hash, or 0 if its number is free
    first: Any  # for each option, the literal `== level 0`; the other levels follow, then their negations
    sizes: Any
    defaults: Any


def _of_option(option: Option) -> list[tuple[int, int, bool, int, float]]:
    """Low, high, inverted, the opposite's place in this list, and the prior."""
    size, levels = len(option.values), range(len(option.values))
    if size <= 2:
        shares = [1 - OFF_DEFAULT if v == option.default else OFF_DEFAULT for v in levels]
        return [(v, v, False, size - 1 - v, shares[v] * (size - 1)) for v in levels]
    scale, rest = 0.3 if option.is_numeric else 1.0, size - 1
    found = [(v, v, False, size + v, scale * (0.15 if v == option.default else 0.45 / rest)) for v in levels]
    found += [(v, v, True, v, scale * (0.25 if v == option.default else 0.1 / rest)) for v in levels]
    if option.is_numeric:
        for v in range(1, size):
            found += [(v, rest, False, len(found) + 1, 0.4 / rest), (v, rest, True, len(found), 0.3 / rest)]
    return found


class Literals:
    def __init__(self, domain: Domain) -> None:
        self.domain, self.rows = domain, 0
        listed, first = [(0, 0, 1 << 30, False, FALSE, 0.0), (0, 0, 1 << 30, True, TRUE, 0.0)], []
        for i, option in enumerate(domain.options):
            first.append(start := len(listed))
            for low, high, inverted, place, share in _of_option(option):
                listed.append((i, low, high, inverted, start + place, share))
        self.fixed, largest = len(listed), int(domain.sizes.max())
        sets = SETS * (largest > 3)
        listed += [(0, 0, 0, False, FALSE, 0.0)] * sets
        owner, lows, highs, inversions, opposite, base = map(np.array, zip(*listed, strict=True))
        self.table = Table(
            *(owner, lows, highs, inversions, opposite),
            base / len(domain.options),
            np.zeros((len(listed), 1), np.int64),
            np.zeros((sets, largest), bool),
            np.zeros(sets, np.int64),
            np.array(first),
            domain.sizes,
            domain.defaults,
        )
        self.levels = np.zeros((64, len(domain.options)), np.int32)  # of the rows

    @property
    def words(self) -> int:
        return self.rows // 64 + 1

    def holding(self, levels: Levels) -> Flags:
        """Which literals hold at a configuration, or at each of several."""
        table = self.table
        at = levels[..., table.option]
        true = ((table.low <= at) & (at <= table.high)) != table.inverted
        true[..., self.fixed :] = table.sets[np.arange(len(table.sets)), at[..., self.fixed :]]
        return true

    def add_rows(self, points: Sequence[int]) -> None:
        first, room = self.rows, len(self.levels)
        self.rows += len(points)
        if (more := (1 << self.rows.bit_length()) - room) > 0:
            self.levels = np.pad(self.levels, ((0, more), (0, 0)))
            self.table = self.table._replace(columns=np.pad(self.table.columns, ((0, 0), (0, more // 64))))
        for word in range(first // 64, self.words):
            start, end = max(first, 64 * word), min(self.rows, 64 * word + 64)
            self.levels[start:end] = levels = self.domain.levels(points[start - first : end - first])
            bits = self.holding(levels) << np.arange(start, end)[:, None] % 64
            self.table.columns[:, word] |= np.bitwise_or.reduce(bits, axis=0)

    def covered(self, cubes: Cubes) -> NDArray[np.int64]:
        """The rows within each cube, as words."""
        return np.bitwise_and.reduce(self.table.columns[:, : self.words][trimmed(cubes)], axis=1)

    def levels_of(self, literal: int) -> int:
        table, option = self.table, self.domain.options[self.table.option[literal]]
        if literal >= self.fixed:
            return from_matrix(table.sets[None, literal - self.fixed])[0] & option.every_level
        inside = (2 << int(table.high[literal])) - (1 << int(table.low[literal]))
        return option.every_level ^ inside if table.inverted[literal] else inside

    def term(self, cube: Cubes) -> Term:
        found: dict[int, int] = {}
        for literal in cube[cube > FALSE].tolist():
            option = int(self.table.option[literal])
            found[option] = found.get(option, -1) & self.levels_of(literal)
        return tuple(sorted(found.items()))

    def cubes(self, terms: Iterable[Term]) -> Cubes:
        """Leaves out those that are too wide, or for whose sets there is no room."""
        found = []
        for term in terms:
            cube = [self._number(option, levels) for option, levels in term]
            if len(cube) <= MAX_WIDTH and FALSE not in cube:
                found.append(cube + [TRUE] * (MAX_WIDTH - len(cube)))
        return np.array(found, np.int32).reshape(-1, MAX_WIDTH)

    def _number(self, option: int, levels: int) -> int:
        chosen = np.zeros(self.table.sets.shape[1], bool)
        chosen[list(ones(levels))] = True
        return number(self.table, option, chosen, self.words)

    def release_sets(self, in_use: Iterable[Cubes], *more: Cubes) -> None:
        if np.count_nonzero(self.table.keys) > SETS // 2:
            used = np.zeros(len(self.table.option), bool)
            for cubes in (*in_use, *more):
                used[cubes] = True
            self.table.keys[~used[self.fixed :]] = 0


def trimmed(cubes: Cubes) -> Cubes:
    return cubes[..., : max(1, np.count_nonzero(cubes.reshape(-1, MAX_WIDTH).any(axis=0)))]


def digests(cubes: Cubes) -> NDArray[np.int64]:
    """Equal for cubes of the same literals, and all but surely different for others."""
    mixed = trimmed(cubes) * np.int64(0x1E3779B97F4A7C15)
    return ((mixed ^ mixed >> 29) * np.int64(0x3F58476D1CE4E5B9) >> 8).sum(axis=-1)


def no_cubes(*shape: int) -> Cubes:
    cubes = np.zeros((*shape, MAX_WIDTH), np.int32)
    cubes[..., 0] = FALSE
    return cubes


@kernel
def satisfied(cubes: Cubes, true: Flags) -> Flags:
    found = np.empty(len(cubes), np.bool_)
    for c in range(len(cubes)):
        i = 0
        while i < MAX_WIDTH and cubes[c, i] != TRUE and true[cubes[c, i]]:
            i += 1
        found[c] = i == MAX_WIDTH or cubes[c, i] == TRUE
    return found


@subroutine
def width(cube: Any) -> int:
    i = 0
    while i < MAX_WIDTH and cube[i] != TRUE:
        i += 1
    return i


@subroutine
def below(rng: Any, bound: int) -> int:
    return int(uniform(rng) * bound)


@subroutine
def holds(table: Table, literal: int, level: int) -> bool:
    place = literal - len(table.option) + len(table.keys)
    if place >= 0:
        return table.sets[place, level]
    return (table.low[literal] <= level <= table.high[literal]) != table.inverted[literal]


@subroutine
def level_where(table: Table, literal: int, value: bool, rng: Any) -> int:
    """A random level at which the literal has this value."""
    size = table.sizes[table.option[literal]]
    if literal < len(table.option) - len(table.keys):
        low, span = table.low[literal], table.high[literal] - table.low[literal] + 1
        if value != table.inverted[literal]:
            return low + below(rng, span)
        level = below(rng, size - span)
        return level if level < low else level + span
    while True:
        level = below(rng, size)
        if holds(table, literal, level) == value:
            return level


@subroutine
def is_threshold(table: Table, literal: int) -> bool:
    option = table.option[literal]
    return table.first[option] + 2 * table.sizes[option] <= literal < len(table.option) - len(table.keys)


@subroutine
def log_prior_of_set(count: int, size: int) -> float:
    """Of one set of so many values. Sets of very few or nearly all are the most common."""
    ways = math.lgamma(size + 1.0) - math.lgamma(count + 1.0) - math.lgamma(size - count + 1.0)
    return math.log(0.3) - 1.5 * math.log(min(count, size - count)) - ways


@subroutine
def number(table: Table, option: int, chosen: Any, words: int) -> int:
    """The literal for a set of levels that is neither empty nor full. FALSE if no number is free."""
    size, first, count, key = table.sizes[option], table.first[option], 0, option + 1
    for level in range(size):
        count += int(chosen[level])
        key = (key * 1_000_003 + int(chosen[level])) % 8_796_093_022_151
    if count == 1 or count == size - 1:
        for level in range(size):
            if chosen[level] == (count == 1):
                return first + level + (count > 1) * size
    fixed, free = len(table.option) - len(table.keys), -1
    for place in range(len(table.keys)):
        if table.keys[place] == key + 1:
            return fixed + place
        if free < 0 and table.keys[place] == 0:
            free = place
    if free < 0:
        return FALSE
    literal = fixed + free
    table.keys[free], table.option[literal] = key + 1, option
    table.base[literal] = math.exp(max(log_prior_of_set(count, size), -18.0)) / len(table.sizes)
    for word in range(table.columns.shape[1]):
        table.columns[literal, word] = 0
    for level in range(size):
        table.sets[free, level] = chosen[level]
        for word in range(words * int(chosen[level])):
            table.columns[literal, word] |= table.columns[first + level, word]
    return literal
