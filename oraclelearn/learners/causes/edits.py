"""Ways in which the leading formula may be wrong, each with its posterior odds.

An edit is a cube and a *gate*, which says what the formula's terms must do for a run in the cube to tell
against it. A further term needs a pass OUTSIDE them all. An exception to term t needs a failure by that term
alone, at gate ALONE + t. Two terms that cancel each other need a failure where SEVERAL hold.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from oraclelearn.kernels import kernel, popcount, subroutine, uniform
from oraclelearn.learners.causes.literals import (
    FALSE,
    MAX_WIDTH,
    TRUE,
    Cubes,
    Table,
    below,
    digests,
    holds,
    is_threshold,
    level_where,
    width,
)
from oraclelearn.learners.causes.prior import REUSE, REUSE_OPPOSITE, Shared, drop_chance
from oraclelearn.learners.causes.term_moves import pick

OUTSIDE, SEVERAL, ALONE = range(3)
FRESH, SIBLING, BORROWED, ANALOGOUS, EXCEPTION, CANCELLING = range(6)
# Of each kind: its prior odds, its chance of having no new literal, and how the odds fall with each more.
ODDS = np.array([0.25, 0.55, 0.35, 0.1, 0.3, 0.03])
AS_IT_IS = np.array([0.0, 0.12, 0.2, 0.7, 0.0, 1.0])
FALL = np.array([0.42, 0.36, 0.36, 0.3, 0.45, 0.3])
DRAWN_FALL = 0.72  # wide edits are drawn more often than they are due, since they are what survives
LEANING = 0.15  # the share that also need several options to be all at their defaults, or all off them
OTHER_VALUE = 0.3  # the odds that a set of values has one too many or too few
TRIES = 3


class Edits(NamedTuple):
    cubes: Cubes
    gates: Any
    odds: Any

    def where(self, chosen: Any) -> "Edits":
        return Edits(*(part[chosen] for part in self))

    @classmethod
    def joined(cls, *several: "Edits") -> "Edits":
        none = np.zeros((0, MAX_WIDTH), np.int32), np.zeros(0, np.int64), np.zeros(0)
        return cls(*map(np.concatenate, zip(none, *several, strict=True)))

    def merged(self) -> "Edits":
        _, first, same = np.unique(digests(self.cubes) + self.gates, return_index=True, return_inverse=True)
        return Edits(self.cubes[first], self.gates[first], np.bincount(same, self.odds))

    def thinned(self, most: int, rng: np.random.Generator) -> "Edits":
        """With the same odds in expectation."""
        if len(self.odds) <= most:
            return self
        priorities = self.odds / (1 - rng.random(len(self.odds)))
        bar = np.partition(priorities, -most)[-most]
        return self._replace(odds=np.maximum(self.odds, bar)).where(priorities > bar)


class Record(NamedTuple):
    """What the runs so far say of edits to one formula."""

    terms: Cubes
    against: Any  # [gate, word]: the rows that agree with the formula
    misfits: Any  # and those that do not
    ratios: Any  # [further term or exception, row against or misfit]: log likelihood ratios


@subroutine
def _log_ratio(columns: Any, record: Record, cube: Any, size: int, gate: int) -> float:
    ratio, kind = 0.0, min(gate, 1)
    for word in range(record.against.shape[1]):
        rows, i = record.against[gate, word] | record.misfits[gate, word], size
        while rows != 0 and i > 0:
            i -= 1
            rows &= columns[cube[i], word]
        if rows != 0:
            ratio += record.ratios[kind, 0] * popcount(rows & record.against[gate, word])
            ratio += record.ratios[kind, 1] * popcount(rows & record.misfits[gate, word])
            if ratio < -200:
                break
    return ratio


@subroutine
def _new_literal(table: Table, totals: Any, terms: Any, negated: bool, rng: Any) -> int:
    """From the prior. An exception is where a further clause is false, so its literals are negated."""
    literal = TRUE
    if len(terms) and uniform(rng) < REUSE:
        term = terms[below(rng, len(terms))]
        literal = term[below(rng, width(term))]
        negated = negated != (uniform(rng) < REUSE_OPPOSITE)
    if literal == TRUE:
        low, high, mark = 0, len(totals) - 1, uniform(rng) * totals[-1]
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if totals[middle] <= mark else (low, middle)
        literal = low
    if negated and table.opposite[literal] == FALSE:
        return table.first[table.option[literal]] + level_where(table, literal, False, rng)
    return table.opposite[literal] if negated else literal


@subroutine
def _extend(table: Table, cube: Any, size: int, literal: int) -> bool:
    """Unless the cube has already decided it."""
    if size == MAX_WIDTH:
        return False
    for i in range(size):
        if table.option[cube[i]] == table.option[literal] and (
            table.sizes[table.option[literal]] == 2
            or cube[i] == literal
            or cube[i] == table.opposite[literal]
        ):
            return False
    cube[size] = literal
    return True


@subroutine
def _has(cube: Any, literal: int) -> bool:
    i = 0
    while i < MAX_WIDTH and cube[i] != TRUE and cube[i] != literal:
        i += 1
    return i < MAX_WIDTH and cube[i] == literal


@subroutine
def _derive(table: Table, terms: Any, t: int, library: Any, kind: int, cube: Any, rng: Any) -> int:
    """Start a cube with what an edit takes from known terms. Returns its width."""
    parent = library[below(rng, len(library))] if kind == BORROWED else terms[t]
    length, size, second = width(parent), 0, (t + 1 + below(rng, len(terms) - 1)) % max(len(terms), 1)
    lost = below(rng, length) if kind == SIBLING else -1
    third = below(rng, len(terms))
    for i in range(length):
        if kind == ANALOGOUS:  # it is to the parent as the second term is to the third
            kept = _has(terms[second], parent[i]) or not _has(terms[third], parent[i])
        else:
            kept = kind >= EXCEPTION or (i != lost and uniform(rng) > drop_chance(length) / 2)
        if kept:
            cube[size] = parent[i]
            size += 1
    for i in range(width(terms[second]) if kind in (ANALOGOUS, CANCELLING) else 0):
        if kind == CANCELLING or not _has(terms[third], terms[second, i]):
            size += _extend(table, cube, size, terms[second, i])
    return size


@kernel
def draw_edits(
    table: Table, shared: Shared, record: Record, odds: Any, draws: int, least: float, rng: Any
) -> Any:
    """Those that the runs have left standing, as the parts of `Edits`. `odds` has those of each kind."""
    terms, totals, total, found = record.terms, np.cumsum(shared.literals), odds.sum(), 0
    cubes = np.zeros((draws + 1, MAX_WIDTH), np.int32)
    gates, weights = np.zeros(draws, np.int64), np.zeros(draws)
    for _ in range(draws):
        kind, t, cube = pick(odds, total, rng), below(rng, len(terms)), cubes[found]
        size = 0 if kind == FRESH else _derive(table, terms, t, shared.library, kind, cube, rng)
        gate = ALONE + t if kind == EXCEPTION else SEVERAL if kind == CANCELLING else OUTSIDE
        more = uniform(rng) >= AS_IT_IS[kind]
        weight = total / draws * ((1 - FALL[kind]) / (1 - DRAWN_FALL) if more else 1.0)
        while more:
            size += _extend(table, cube, size, _new_literal(table, totals, terms, kind == EXCEPTION, rng))
            more = uniform(rng) < DRAWN_FALL
            weight *= FALL[kind] / DRAWN_FALL if more else 1.0
        leans, resting = uniform(rng) < LEANING, uniform(rng) < 0.6
        while leans:
            option = table.option[_new_literal(table, totals, terms, resting, rng)]
            literal = table.first[option] + table.defaults[option]
            size += _extend(table, cube, size, literal if resting else table.opposite[literal])
            leans = uniform(rng) < DRAWN_FALL
        weight *= math.exp(min(_log_ratio(table.columns, record, cube, size, gate), 20.0))
        if weight > least * uniform(rng):
            for i in range(size, MAX_WIDTH):
                cube[i] = TRUE
            gates[found], weights[found] = gate, max(weight, least)
            found += 1
    return cubes[:found], gates[:found], weights[:found]


@kernel
def other_values(table: Table, record: Record) -> Any:
    """The values that each literal may wrongly hold or lack. These are too few to leave to chance."""
    terms, room, found = record.terms, 0, 0
    for term in terms:
        for i in range(width(term)):
            room += table.sizes[table.option[term[i]]]
    cubes, gates, weights = (
        np.zeros((room + 1, MAX_WIDTH), np.int32),
        np.zeros(room, np.int64),
        np.zeros(room),
    )
    for t in range(len(terms)):
        size = width(terms[t])
        for slot in range(size):
            literal = terms[t, slot]
            option = table.option[literal]
            for level in range(table.sizes[option]):
                weight = OTHER_VALUE / math.sqrt(table.sizes[option])
                if is_threshold(table, literal) and not 0 <= table.low[literal] - level <= 1:
                    continue
                for i in range(MAX_WIDTH):
                    cubes[found, i] = table.first[option] + level if i == slot else terms[t, i]
                gates[found] = (ALONE + t) * holds(table, literal, level)
                ratio = _log_ratio(table.columns, record, cubes[found], size, gates[found])
                weights[found] = weight * math.exp(min(ratio, 20.0))
                found += ratio > -20
    return cubes[:found], gates[:found], weights[:found]


@subroutine
def _escape(
    table: Table, barriers: Any, gate: int, terms: int, point: Any, stamps: Any, whole: bool, rng: Any
) -> bool:
    """Set further options so that no barrier holds. Those with only one way out go first.

    Unless `whole`, it passes over those with no option set, since they can be escaped as ever.
    """
    forced_only, stamp = True, stamps[-1]
    while True:
        changed = left = False
        for b in range(len(barriers)):
            free, way, is_near = 0, TRUE, whole
            for i in range(MAX_WIDTH):
                literal = barriers[b, i]
                if literal == TRUE:
                    break
                if literal == FALSE or (
                    stamps[table.option[literal]] == stamp
                    and not holds(table, literal, point[table.option[literal]])
                ):
                    free = -1
                    break
                if stamps[table.option[literal]] != stamp:
                    free += 1
                    way = literal if free == 1 or uniform(rng) * free < 1 else way
                else:
                    is_near = True
            if free < 0 or b == gate - ALONE or (gate == SEVERAL and b < terms):
                continue
            if free == 0:
                return False
            if free > 1 and not is_near:
                continue
            if free == 1 or not forced_only:
                point[table.option[way]], stamps[table.option[way]] = (
                    level_where(table, way, False, rng),
                    stamp,
                )
                changed = forced_only = True
            else:
                left = True
        if not left:
            return True
        forced_only = changed


@subroutine
def enter(
    table: Table,
    cube: Any,
    barriers: Any,
    gate: int,
    terms: int,
    point: Any,
    stamps: Any,
    whole: bool,
    rng: Any,
) -> bool:
    """Try to set options so that the cube holds, and no barrier but what the gate asks for.

    The first barriers are the formula's `terms`. `stamps[-1]` marks the options that were set.
    """
    for _ in range(TRIES):
        stamps[-1] += 1
        fits = True
        for i in range(width(cube)):
            option = table.option[cube[i]]
            if stamps[option] != stamps[-1] or not holds(table, cube[i], point[option]):
                point[option], stamps[option] = level_where(table, cube[i], True, rng), stamps[-1]
        for i in range(width(cube)):
            fits = fits and holds(table, cube[i], point[table.option[cube[i]]])
        if fits and _escape(table, barriers, gate, terms, point, stamps, whole, rng):
            return True
    return False


@kernel
def reachable(table: Table, edits: Edits, barriers: Any, terms: int, rng: Any) -> Any:
    """Those that some run could tell against."""
    point, stamps = np.zeros(len(table.sizes), np.int64), np.zeros(len(table.sizes) + 1, np.int64)
    found = np.zeros(len(edits.odds), np.bool_)
    for e in range(len(found)):
        found[e] = enter(table, edits.cubes[e], barriers, edits.gates[e], terms, point, stamps, False, rng)
    return found
