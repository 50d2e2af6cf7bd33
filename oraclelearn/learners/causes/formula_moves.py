"""Moves on a whole DNF: terms are born, redrawn, torn down and rebuilt. They sample the posterior roughly."""

import math
from typing import Any

import numpy as np

from oraclelearn.kernels import kernel, lowest_bit, popcount, subroutine, uniform
from oraclelearn.learners.causes.literals import FALSE, MAX_WIDTH, TRUE, below, width
from oraclelearn.learners.causes.prior import (
    FALSE_PRIOR,
    FALSE_RATES,
    MISS_PRIOR,
    MISS_RATES,
    count_uses,
    weigh_term,
)
from oraclelearn.learners.causes.term_moves import (
    NO_SLOT,
    Job,
    clear,
    draw_literal,
    gather,
    logistic,
    put_back,
    redraw_term,
    remove,
    shut_out,
    take_in_hand,
)

# For a steady box. A term gives up any 1s to be rid of a 0, since new terms can always cover them.
COVERED_ZERO, UNCOVERED_ONE = 1e9, 1e3
NO_CAUSE = -6.0  # the log prior of a formula with no term
VISITS = 5  # terms redrawn in a round, beyond those near the latest row


@subroutine
def random_row(words: Any, rng: Any) -> int:
    """One whose bit is set, or -1."""
    count = 0
    for word in words:
        count += popcount(word)
    left = below(rng, count)
    for place in range(len(words)):
        word = words[place]
        if left < popcount(word):
            for _ in range(left):
                word &= word - 1
            return 64 * place + lowest_bit(word)
        left -= popcount(word)
    return -1


@subroutine
def _holds_at(job: Job, literal: int, row: int) -> bool:
    return job.table.columns[literal, row >> 6] >> (row & 63) & 1 != 0


@subroutine
def _misses(job: Job, cube: Any, row: int) -> int:
    misses = 0
    for i in range(width(cube)):
        misses += not _holds_at(job, cube[i], row)
    return misses


@subroutine
def _evidence(pure: int, stray: int) -> float:
    """The log chance of rows that are either all of one kind, or mixed at some rate."""
    mixed = math.lgamma(pure + 1.0) + math.lgamma(stray + 1.0) - math.lgamma(pure + stray + 2.0)
    return mixed if stray else math.log1p(math.exp(mixed))


@subroutine
def _parting(zeros: int, ones: int, lost_zeros: int, lost_ones: int) -> float:
    if lost_zeros * ones < lost_ones * zeros:
        return _evidence(ones, zeros) - 3
    return _evidence(ones - lost_ones, zeros - lost_zeros) + _evidence(lost_zeros, lost_ones)


@subroutine
def _inherit(job: Job, terms: Any, t: int, row: int) -> None:
    """Start a term from the literals that a nearby one has at the row, or from nothing."""
    library, total, parent, size = job.shared.library, 0.12, -1, 0
    for place in range(len(terms) + len(library)):
        cube = terms[place] if place < len(terms) else library[place - len(terms)]
        if cube[0] > FALSE:
            weight = 0.3 ** _misses(job, cube, row) / (1 if place < len(terms) else 8)
            total += weight
            if uniform(job.work.rng) * total < weight:
                parent = place
    terms[t, 0] = TRUE
    if parent >= 0:
        cube = terms[parent] if parent < len(terms) else library[parent - len(terms)]
        for i in range(width(cube)):
            if _holds_at(job, cube[i], row):
                terms[t, size] = cube[i]
                size += 1


@subroutine
def _narrow(job: Job, term: Any, row: int) -> bool:
    """Add a literal that holds at the row, by how well it parts the 1s from the 0s."""
    table, work, weights = job.table, job.work, job.work.weights
    count, zeros, ones = gather(job, term, NO_SLOT)
    if zeros == 0 or width(term) == MAX_WIDTH:
        return False
    best, fits, fixed = -math.inf, work.fits, len(table.option) - len(table.keys)
    for lost_zeros in range(min(zeros + 1, len(fits))):
        for lost_ones in range(min(ones + 1, len(fits))):
            fits[lost_zeros, lost_ones] = math.inf if lost_zeros else -math.inf
    for literal in range(len(weights)):
        lost_zeros, lost_ones = shut_out(table.columns, work.near, count, literal)
        lost_zeros *= _holds_at(job, literal, row) & (literal < fixed or work.urn.uses[literal] > 0)
        is_kept = max(lost_zeros, lost_ones) < len(fits)
        fit = fits[lost_zeros, lost_ones] if is_kept else math.inf if lost_zeros else -math.inf
        if fit == math.inf:
            fit = _parting(zeros, ones, lost_zeros, lost_ones)
            best = max(best, fit)
            if is_kept:
                fits[lost_zeros, lost_ones] = fit
        weights[literal] = fit
    literal = TRUE if best == -math.inf else draw_literal(job, best, 1.0, 0.0)[0]
    term[width(term)] = literal
    return literal != TRUE


@subroutine
def _give_birth(job: Job, terms: Any, masses: Any, tries: int) -> None:
    """To terms round the 1s that are uncovered."""
    work = job.work
    for _ in range(tries):
        t = 0
        while t < len(terms) and terms[t, 0] != FALSE:
            t += 1
        if t == len(terms):
            return
        take_in_hand(job, terms, t)
        row = random_row(work.stakes[1], work.rng)
        if row < 0:
            return
        _inherit(job, terms, t, row)
        while _narrow(job, terms[t], row) and (job.answers.steady or uniform(work.rng) < 0.7):
            pass
        for _ in range(2):
            if terms[t, 0] != FALSE:
                masses[t] = redraw_term(job, terms, t)
        put_back(job, terms, t)


@subroutine
def _kill(job: Job, terms: Any, t: int) -> None:
    count_uses(job.work.urn, terms[t], -1)
    clear(terms[t])


@subroutine
def _drop_idle(job: Job, terms: Any) -> None:
    """Terms that are not alone in covering any 1."""
    work, t = job.work, 0
    while t < len(terms):
        for word in range(len(job.answers.ones)):
            once = twice = 0
            for other in range(len(terms)):
                if terms[other, 0] != FALSE:
                    twice |= once & work.covers[other, word]
                    once |= work.covers[other, word]
            work.stakes[1, word] = job.answers.ones[word] & ~twice
        while t < len(terms):
            t, needed = t + 1, terms[t, 0] == FALSE
            for word in range(len(job.answers.ones)):
                needed = needed or work.covers[t - 1, word] & work.stakes[1, word] != 0
            if not needed:
                _kill(job, terms, t - 1)
                break


@subroutine
def _draw_rate(rates: Any, prior: Any, wrong: int, right: int, rng: Any) -> tuple[float, float]:
    """One from the posterior, and the log likelihood over all of them."""
    total, rate = -math.inf, 0.0
    for i in range(len(rates)):
        weight = prior[i] + wrong * math.log(rates[i]) + right * math.log1p(-rates[i])
        total = np.logaddexp(total, weight)
        if uniform(rng) < math.exp(weight - total):
            rate = rates[i]
    return rate, total


@subroutine
def _fit(job: Job, terms: Any) -> float:
    """The log likelihood. For a flaky box it also draws new rates."""
    answers, work = job.answers, job.work
    hits = missed = false = passes = 0
    for word in range(len(answers.ones)):
        inside = 0
        for t in range(len(terms)):
            if terms[t, 0] != FALSE:
                inside |= work.covers[t, word]
        hits, false = (
            hits + popcount(answers.ones[word] & inside),
            false + popcount(answers.ones[word] & ~inside),
        )
        missed += popcount(answers.zeros[word] & inside)
        passes += popcount(answers.zeros[word] & ~inside)
    if answers.steady:
        work.costs[0], work.costs[1] = COVERED_ZERO, UNCOVERED_ONE
        return -UNCOVERED_ONE * (false + missed)
    false_rate, outer = _draw_rate(FALSE_RATES, FALSE_PRIOR, false, passes, work.rng)
    miss_rate, inner = _draw_rate(MISS_RATES, MISS_PRIOR, missed, hits, work.rng)
    work.costs[0] = max(0.05, math.log((1 - false_rate) / miss_rate))
    work.costs[1] = max(0.05, math.log((1 - miss_rate) / false_rate))
    return outer + inner + NO_CAUSE * (hits + missed == 0)


@subroutine
def _score(job: Job, terms: Any, masses: Any) -> float:
    score = _fit(job, terms)
    for t in range(len(terms)):
        score += masses[t] * (terms[t, 0] != FALSE)
    return score


@subroutine
def _load(job: Job, terms: Any) -> int:
    """Returns the number of terms."""
    count = 0
    for literal in range(len(job.work.urn.uses)):
        job.work.urn.uses[literal] = 0
    for t in range(len(terms)):
        if terms[t, 0] != FALSE:
            put_back(job, terms, t)
            count += 1
    return count


@subroutine
def _copy(source: Any, target: Any) -> None:
    for t in range(len(source)):
        for i in range(MAX_WIDTH):
            target[t, i] = source[t, i]


@subroutine
def _ruin(job: Job, terms: Any, row: int) -> None:
    """Tear down the one to three terms that are nearest to a row, roughly."""
    for _ in range(1 + below(job.work.rng, 3)):
        nearest, least = -1, math.inf
        for t in range(len(terms)):
            if terms[t, 0] != FALSE:
                distance = _misses(job, terms[t], row) + 2.5 * uniform(job.work.rng)
                if distance < least:
                    nearest, least = t, distance
        if nearest >= 0:
            _kill(job, terms, nearest)


@kernel
def improve(job: Job, terms: Any, masses: Any, latest: int, rounds: int) -> float:
    """Returns the log posterior mass of the formula and its likes. Work is spent near the `latest` row."""
    answers, rng, kept, kept_masses = job.answers, job.work.rng, terms.copy(), masses.copy()
    count, score, births = _load(job, terms), _fit(job, terms), 2 * len(terms) if answers.steady else 1
    for _ in range(rounds):
        for t in range(len(terms)):
            if terms[t, 0] != FALSE:
                due = uniform(rng) * count < VISITS or _misses(job, terms[t], latest) <= 1
                for word in range(len(answers.ones) * answers.steady):
                    due = due or job.work.covers[t, word] & answers.zeros[word] != 0
                if due:
                    take_in_hand(job, terms, t)
                    masses[t] = redraw_term(job, terms, t)
                    put_back(job, terms, t)
        _give_birth(job, terms, masses, births)
        _drop_idle(job, terms)
        score, row = _score(job, terms, masses), random_row(answers.ones, rng)
        _copy(terms, kept)
        for t in range(len(terms)):
            kept_masses[t] = masses[t]
        _ruin(job, terms, latest if row < 0 or uniform(rng) < 0.5 else row)
        _give_birth(job, terms, masses, max(births, 6))
        _drop_idle(job, terms)
        rebuilt = _score(job, terms, masses)
        if logistic(rng, rebuilt - score):
            score = rebuilt
        else:
            _copy(kept, terms)
            for t in range(len(terms)):
                masses[t] = kept_masses[t]
            count, _ = _load(job, terms), _fit(job, terms)
    return score


@kernel
def simplify(job: Job, terms: Any) -> float:
    """Drop the literals that the answers do not call for. Returns the log posterior of what is left."""
    work, built = job.work, terms.copy()
    _load(job, terms)
    _fit(job, terms)
    for t in range(len(terms)):
        if terms[t, 0] != FALSE:
            take_in_hand(job, terms, t)
            for slot in range(width(terms[t]) - 1, -1, -1):
                zeros, ones = shut_out(
                    job.table.columns, work.near, gather(job, terms[t], slot)[0], terms[t, slot]
                )
                if work.costs[0] * zeros - work.costs[1] * ones < 1.5:
                    remove(terms[t], slot)
            put_back(job, terms, t)
        clear(built[t])
    _drop_idle(job, terms)
    score = _fit(job, terms)
    _load(job, built)
    for size in range(MAX_WIDTH + 1):  # each term's prior is given the narrower ones
        for t in range(len(terms)):
            if terms[t, 0] != FALSE and width(terms[t]) == size:
                _copy(terms[t : t + 1], built[t : t + 1])
                score += weigh_term(job.table, job.shared, work.urn, built, t, work.rng)[0]
                count_uses(work.urn, built[t], 1)
    return score
