"""Gibbs moves on one term of a DNF, given the others."""

import math
from typing import Any, NamedTuple

import numpy as np

from oraclelearn.kernels import popcount, subroutine, uniform
from oraclelearn.learners.causes.literals import (
    FALSE,
    MAX_WIDTH,
    TRUE,
    Table,
    holds,
    is_threshold,
    log_prior_of_set,
    number,
    width,
)
from oraclelearn.learners.causes.prior import (
    ADDED_WIDTH,
    FRESH_WIDTH,
    Shared,
    Urn,
    chance_of,
    count_uses,
    drop_chance,
    weigh_term,
)

NEGLIGIBLE = -30.0  # a log weight
NO_SLOT: Any = np.int64(-1)  # numba would compile `gather` once more for a plain constant


class Answers(NamedTuple):
    """One output's, by row."""

    ones: Any
    zeros: Any
    steady: bool  # so a formula has to fit them all


class Work(NamedTuple):
    rng: Any
    urn: Urn
    costs: Any  # in log likelihood: of a 0 inside the formula, and of a 1 outside it
    covers: Any  # [term, word]
    stakes: Any  # [0 or 1, word]: the rows that turn on the term in hand
    near: Any  # [0s, 1s or their word, place]: of those, the ones within the rest of the term
    weights: Any  # by literal
    chosen: Any  # by level
    likely: Any  # literals
    # Memos, since many literals shut out equally many rows:
    fits: Any  # [0s, 1s]
    powers: Any  # [place, a log weight or the weight]


class Job(NamedTuple):
    table: Table
    shared: Shared
    answers: Answers
    work: Work


@subroutine
def logistic(rng: Any, log_odds: float) -> bool:
    return uniform(rng) * (1 + math.exp(min(-log_odds, 50.0))) < 1


@subroutine
def update_cover(job: Job, terms: Any, t: int) -> None:
    columns, covers = job.table.columns, job.work.covers
    for word in range(len(job.answers.ones)):
        covers[t, word] = columns[terms[t, 0], word]
    for i in range(1, width(terms[t])):
        for word in range(len(job.answers.ones)):
            covers[t, word] &= columns[terms[t, i], word]


@subroutine
def take_in_hand(job: Job, terms: Any, t: int) -> None:
    answers, work = job.answers, job.work
    count_uses(work.urn, terms[t], -1)
    for word in range(len(answers.ones)):
        work.stakes[0, word], work.stakes[1, word] = answers.zeros[word], answers.ones[word]
    for other in range(len(terms)):
        if other != t and terms[other, 0] != FALSE:
            for word in range(len(answers.ones)):
                work.stakes[1, word] &= ~work.covers[other, word]
                if not answers.steady:
                    work.stakes[0, word] &= ~work.covers[other, word]


@subroutine
def put_back(job: Job, terms: Any, t: int) -> None:
    count_uses(job.work.urn, terms[t], 1)
    update_cover(job, terms, t)


@subroutine
def clear(cube: Any) -> None:
    for i in range(MAX_WIDTH):
        cube[i] = TRUE
    cube[0] = FALSE


@subroutine
def remove(cube: Any, slot: int) -> None:
    last = width(cube) - 1
    cube[slot] = cube[last]
    cube[last] = TRUE


@subroutine
def gather(job: Job, term: Any, without: int) -> tuple[int, int, int]:
    """Fill `near`. Returns its length, and its numbers of 0s and of 1s."""
    work, size, count, zeros, ones = job.work, width(term), 0, 0, 0
    for word in range(len(job.answers.ones)):
        rows, i = work.stakes[0, word] | work.stakes[1, word], 0
        while rows != 0 and i < size:
            if i != without:
                rows &= job.table.columns[term[i], word]
            i += 1
        if rows != 0:
            work.near[0, count] = rows & work.stakes[0, word]
            work.near[1, count] = rows & work.stakes[1, word]
            work.near[2, count] = word
            zeros, ones = zeros + popcount(work.near[0, count]), ones + popcount(work.near[1, count])
            count += 1
    return count, zeros, ones


@subroutine
def shut_out(columns: Any, near: Any, count: int, literal: int) -> tuple[int, int]:
    """The 0s and the 1s of `near` at which a literal is false."""
    zeros = ones = 0
    for place in range(count):
        false = ~columns[literal, near[2, place]]
        zeros, ones = zeros + popcount(near[0, place] & false), ones + popcount(near[1, place] & false)
    return zeros, ones


@subroutine
def pick(weights: Any, total: float, rng: Any) -> int:
    left = uniform(rng) * total
    for literal in range(len(weights)):
        left -= weights[literal]
        if left < 0:
            return literal
    return TRUE


@subroutine
def draw_literal(job: Job, best: float, new_odds: float, kept_odds: float) -> tuple[int, float]:
    """With its surprisal, by the prior and the log likelihoods in `weights`, which go up to `best`."""
    table, shared, urn, rng = job.table, job.shared, job.work.urn, job.work.rng
    weights, likely, powers, count, total = job.work.weights, job.work.likely, job.work.powers, 0, 0.0
    for literal in range(len(weights)):
        likely[count] = literal
        count += weights[literal] - best > NEGLIGIBLE
    for i in range(count):
        literal = likely[i]
        gain = weights[literal] - best
        place = int(gain * ((len(powers) - 1) / NEGLIGIBLE))
        if powers[place, 0] != gain:
            powers[place, 0], powers[place, 1] = gain, math.exp(gain)
        odds = new_odds * chance_of(table, shared, urn, literal) + kept_odds * urn.parental[literal]
        weights[i] = powers[place, 1] * (1.0 if literal == TRUE else odds)
        total += weights[i]
    i = pick(weights, total, rng)
    return (likely[i], math.log(total / weights[i])) if i < count and weights[i] > 0 else (TRUE, 0.0)


@subroutine
def _redraw_set(job: Job, literal: int, count: int, zeros: int, ones: int) -> int:
    """Each value joins or leaves the literal's set in turn."""
    table, work, option = job.table, job.work, job.table.option[literal]
    size, members = table.sizes[option], 0
    for level in range(size):
        work.chosen[level] = holds(table, literal, level)
        members += int(work.chosen[level])
    for level in range(size):
        members -= int(work.chosen[level])
        if 0 < members < size - 1:
            other_zeros, other_ones = shut_out(table.columns, work.near, count, table.first[option] + level)
            gain = work.costs[1] * (ones - other_ones) - work.costs[0] * (zeros - other_zeros)
            odds = log_prior_of_set(members + 1, size) - log_prior_of_set(members, size)
            work.chosen[level] = logistic(work.rng, gain + odds)
        members += int(work.chosen[level])
    found = number(table, option, work.chosen, len(job.answers.ones))
    return literal if found == FALSE else found


@subroutine
def _gains(job: Job, count: int) -> None:
    """Weigh each literal by the log likelihood that it would add. The loops have no branches, for speed."""
    columns, near, weights = job.table.columns, job.work.near, job.work.weights
    of_zero, of_one = job.work.costs[0], job.work.costs[1]
    for literal in range(len(weights)):
        weights[literal] = 0
    for place in range(count):
        zeros, ones, column = near[0, place], near[1, place], columns[:, near[2, place]]
        for literal in range(len(weights)):
            false = ~column[literal]
            weights[literal] += of_zero * popcount(zeros & false) - of_one * popcount(ones & false)


@subroutine
def _redraw_slot(job: Job, term: Any, slot: int, parent_width: int) -> float:
    """Any literal takes the slot, or none. Returns the surprisal of the choice."""
    table, urn, weights = job.table, job.work.urn, job.work.weights
    count, zeros, ones = gather(job, term, slot)
    present, added, fixed = term[slot], 0, len(table.option) - len(table.keys)
    if present != TRUE and table.sizes[table.option[present]] > 3 and not is_threshold(table, present):
        present = _redraw_set(job, present, count, zeros, ones)
    for i in range(width(term)):
        added += i != slot and not urn.parental[term[i]]
    widths = ADDED_WIDTH if parent_width else FRESH_WIDTH
    new_odds, kept_odds = (added + 1) * widths[added + 1] / widths[added], 1 / drop_chance(parent_width) - 1
    _gains(job, count)
    for literal in range(fixed, len(weights)):
        if not (literal == present or urn.uses[literal] > 0 or urn.parental[literal]):
            weights[literal] = -math.inf
    for i in range(width(term)):
        if i != slot:
            weights[term[i]] = -math.inf
    best, weights[FALSE] = 0.0, -math.inf
    for literal in range(len(weights)):
        if weights[literal] > best:
            best = weights[literal]
    choice, surprisal = draw_literal(job, best, new_odds, kept_odds)
    if choice != TRUE:
        term[slot] = choice
    elif term[slot] != TRUE:
        remove(term, slot)
    return surprisal


@subroutine
def redraw_term(job: Job, terms: Any, t: int) -> float:
    """For the term in hand, which may die. Returns the log prior mass of the terms that do its job.

    That is its own prior times the number of its likes, which the surprisal of the choices estimates.
    """
    work, term, parent_width, surprisal = job.work, terms[t], 0, 0.0
    _, place = weigh_term(job.table, job.shared, work.urn, terms, t, work.rng)
    parent = terms[place] if place < len(terms) else job.shared.library[place - len(terms)]
    if place >= 0:
        parent_width = width(parent)
    for i in range(parent_width):
        work.urn.parental[parent[i]] = True
    for slot in range(width(term) - 1, -1, -1):
        surprisal += _redraw_slot(job, term, slot, parent_width)
    grows = True
    while grows and width(term) < MAX_WIDTH:  # once, unless 0s force more
        size = width(term)
        surprisal += _redraw_slot(job, term, size, parent_width)
        grows = job.answers.steady and width(term) > size and gather(job, term, NO_SLOT)[1] > 0
    for i in range(parent_width):
        work.urn.parental[parent[i]] = False
    mass = min(0.0, surprisal + weigh_term(job.table, job.shared, work.urn, terms, t, work.rng)[0])
    _, zeros, ones = gather(job, term, NO_SLOT)
    only = 4.0 * (work.urn.uses[0] == 0)  # a box that has failed is unlikely to have no cause
    if ones == 0 or not logistic(work.rng, work.costs[1] * ones - work.costs[0] * zeros + mass + only):
        clear(term)
    return mass
