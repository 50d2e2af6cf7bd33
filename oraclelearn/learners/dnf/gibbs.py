"""Gibbs sampling of DNFs that fit the examples.

A misfit example only lowers a DNF's weight, which lets a member cross from one explanation to another.
"""

import math

import numpy as np

from oraclelearn.kernels import elementwise_kernel, subroutine, uniform
from oraclelearn.learners.dnf.coverage import (
    anchor,
    conjoin,
    count_covers,
    count_mismatches,
    cover,
    discard,
    errors,
    list_literals,
    orphan,
    screen,
)
from oraclelearn.learners.dnf.prior import draw_novelty, draw_term, empty, hold, total_pull
from oraclelearn.learners.dnf.state import Array, Examples, Members, Scratch

HOPELESS = 15  # errors more than the best option
PENALTY = np.array([*(math.exp(-5.0 * count) for count in range(HOPELESS)), 0.0])
DROP = 0.75  # the share of moves that start by dropping a literal
TILT = 1.4
EMPTY_SLOT = 0.1  # the prior chance of that
FULL_ACTIVITY, COOLING, LEAST_ACTIVITY = 3.0, 0.7, 0.1  # a term that long stays as it is gets fewer visits
REPAIR_SWEEPS = 5


@subroutine
def _draw(s: Scratch, count: int, total: float) -> int:
    """An index by `weights`."""
    point, last = uniform(s.random) * total, -1
    for i in range(count):
        if s.weights[i] > 0:
            last = i
            point -= s.weights[i]
            if point < 0:
                break
    return last


@subroutine
def _append(s: Scratch, term: Array, width: int, i: int, positive: bool) -> int:
    term[i] = 1 if positive else -1
    s.literals[width] = i
    return width + 1


@subroutine
def _move(e: Examples, s: Scratch, term: Array, width: int, tilt: float, row: int) -> int:
    """Drop at most one literal, then draw at most one by Gibbs weights. Returns the new width."""
    if width and uniform(s.random) < DROP:
        drop = int(uniform(s.random) * width)
        width -= 1
        term[s.literals[drop]] = 0
        s.literals[drop] = s.literals[width]
    if width == len(s.widths) - 1:
        return width
    inside, wrong, count = screen(e, s, term, width)
    fewest = wrong
    for j in range(count):
        fewest = min(fewest, s.mismatches[s.candidates[j]], inside - s.mismatches[s.candidates[j]])
    total, mass = 0.0, total_pull(s)
    for j in range(count):
        i = s.candidates[j]
        high = s.pull[0, i] * PENALTY[min(s.mismatches[i] - fewest, HOPELESS)]
        s.weights[j] = high + s.pull[1, i] * PENALTY[min(inside - s.mismatches[i] - fewest, HOPELESS)]
        total += s.weights[j]
    for j in range(width):
        mass -= s.pull[0, s.literals[j]] + s.pull[1, s.literals[j]]
    balance = DROP / (1 - DROP) if width else DROP  # how this rest is reached from above, and from itself
    growth = tilt * balance * s.widths[width + 1] / s.widths[width]
    stay = PENALTY[min(wrong - fewest, HOPELESS)] * mass / growth
    scale = 1 / (total + stay)
    for j in range(count):
        s.appeal[row, s.candidates[j]] += s.weights[j] * scale
    if uniform(s.random) * (total + stay) >= total:
        return width
    j = _draw(s, count, total)
    i = s.candidates[j]
    high = s.pull[0, i] * PENALTY[min(s.mismatches[i] - fewest, HOPELESS)]
    return _append(s, term, width, i, uniform(s.random) * s.weights[j] < high)


@subroutine
def _around(e: Examples, s: Scratch, term: Array, example: int) -> int:
    """Draw literals of a positive example until they exclude every negative one."""
    for word in range(len(s.once)):
        s.exposed[word] = e.negative[word]
    width = 0
    while width < len(s.widths) - 1:
        wrong, _ = count_mismatches(e, s, term, width)
        total = 0.0
        for i in range(len(term)):
            one = e.columns[example >> 6, i] >> (example & 63) & 1
            excluded = wrong - s.mismatches[i] if one else s.mismatches[i]
            s.weights[i] = s.pull[1 - one, i] * excluded**2
            total += s.weights[i]
        if not total:
            break
        i = _draw(s, len(term), total)
        width = _append(s, term, width, i, e.columns[example >> 6, i] >> (example & 63) & 1 == 1)
    return width


@subroutine
def _checksum(s: Scratch, term: Array, width: int) -> int:
    total = 0
    for j in range(width):
        total += (2 * s.literals[j] + (2 if term[s.literals[j]] > 0 else 1)) ** 3
    return total


@subroutine
def _expose(e: Examples, s: Scratch, slot: int) -> float:
    """Fill `exposed`, and return the factor by which the evidence favours each further literal.

    A wider term is less likely to hold a given point. But a teacher who must give a counterexample
    finds one however wide the term is, which cancels that. Other terms get part of the way, since a
    narrow one would have shown in more examples.
    """
    tilt = TILT
    for word in range(len(s.once)):
        others = s.twice[word] | s.once[word] & ~s.covered[slot, word]
        s.exposed[word] = e.negative[word] | e.positive[word] & ~others
        if s.exposed[word] & s.covered[slot, word] & e.chosen[word]:
            tilt = 2.0
    return tilt


@subroutine
def _visit(e: Examples, m: Members, s: Scratch, member: int, slot: int, repairing: bool) -> None:
    """Move a needed term. Draw a spare one afresh, which in a repair takes on an uncovered positive."""
    term = m.signs[member, slot]
    width = list_literals(s, term)
    hold(s, term, width, slot, False)
    activity, present = FULL_ACTIVITY, True
    example = anchor(e, s, slot)
    if example >= 0:
        before, tilt = _checksum(s, term, width), _expose(e, s, slot)
        for _ in range(s.moves):
            width = _move(e, s, term, width, tilt, example % len(s.appeal))
        if _checksum(s, term, width) == before:
            activity = max(LEAST_ACTIVITY, COOLING * m.activity[member, slot])
    else:
        for j in range(width):
            term[s.literals[j]] = 0
        uncovered = orphan(e, s) if repairing else -1
        if uncovered >= 0:
            width = _around(e, s, term, uncovered)
        else:
            width, present = draw_term(s, term), uniform(s.random) >= EMPTY_SLOT
            for word in range(len(s.once)):
                present = present and not conjoin(e, s, term, width, word, e.negative[word])
    m.activity[member, slot], m.present[member, slot] = activity, present
    if cover(e, s, term, width, slot, present):
        count_covers(s)
    hold(s, term, width, slot, anchor(e, s, slot) >= 0)


@subroutine
def _load(e: Examples, m: Members, s: Scratch, member: int) -> None:
    empty(s, m.novelty[member])
    for slot in range(len(s.counted)):
        term = m.signs[member, slot]
        width = list_literals(s, term)
        cover(e, s, term, width, slot, m.present[member, slot])
        hold(s, term, width, slot, m.anchor[member, slot] >= 0)
    count_covers(s)


@subroutine
def _mark_needed(e: Examples, m: Members, s: Scratch, member: int) -> None:
    """Set terms aside until each one left is needed, starting with those that the prior does not count."""
    for counted in (False, True):
        for slot in range(len(s.counted)):
            if s.counted[slot] == counted and m.present[member, slot] and anchor(e, s, slot) < 0:
                discard(s, slot)
    for slot in range(len(s.counted)):
        m.anchor[member, slot] = anchor(e, s, slot)


@subroutine
def _sweep(e: Examples, m: Members, s: Scratch, member: int, repairing: bool) -> None:
    misfit = errors(e, s) > 0
    for slot in range(len(s.counted)):
        if misfit or anchor(e, s, slot) < 0 or uniform(s.random) < m.activity[member, slot]:
            _visit(e, m, s, member, slot, repairing and misfit)


@subroutine
def _rebuild(e: Examples, m: Members, s: Scratch, member: int) -> None:
    """Replace the terms that cover a negative example. Given slots enough, no error is left."""
    for slot in range(len(s.counted)):
        for word in range(len(s.once)):
            if s.covered[slot, word] & e.negative[word]:
                discard(s, slot)
    for slot in range(len(s.counted)):
        if anchor(e, s, slot) < 0:
            _visit(e, m, s, member, slot, True)


@elementwise_kernel
def evolve(e: Examples, m: Members, s: Scratch, first: int, last: int, sweeps: int, repairs: int) -> None:
    """Sweep over the terms of some members, then try `repairs` times to mend those that misfit an example."""
    for member in range(first, last):
        _load(e, m, s, member)
        for step in range(sweeps + repairs * REPAIR_SWEEPS):
            if step >= sweeps:
                if not errors(e, s):
                    break
                if step > sweeps and (step - sweeps) % REPAIR_SWEEPS == 0 and len(s.counted):
                    discard(s, int(uniform(s.random) * len(s.counted)))  # out of a local optimum
            if step >= sweeps and (step - sweeps + 1) % REPAIR_SWEEPS == 0:
                _rebuild(e, m, s, member)
            else:
                _sweep(e, m, s, member, step > 0)
        _mark_needed(e, m, s, member)
        m.errors[member] = errors(e, s)
        draw_novelty(m, s, member)
