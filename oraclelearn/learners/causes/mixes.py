"""Which mixes of settings the runs have covered: what `strength` demands, and what a result reports."""

from typing import Any

import numpy as np

from oraclelearn.domain import Domain
from oraclelearn.kernels import kernel, popcount
from oraclelearn.learners.causes.belief import Belief, count_rows
from oraclelearn.learners.causes.edits import ALONE, OUTSIDE, Edits
from oraclelearn.learners.causes.literals import MAX_WIDTH, TRUE, Cubes, Literals, Table
from oraclesolvers.graph import Graph
from oraclesolvers.limits import check_time
from oraclesolvers.sat import CircuitSolver

MAX_MIXES = 2e9  # for `strength`
MAX_REPORTED, MAX_EFFORT = 1e8, 1e9  # mixes, and those times words of rows, to say what is ruled out
LISTED = 6000  # uncovered mixes at a time
SAMPLED = 3000  # mixes, for an estimate
OWED = 2e-3  # the odds that a mix counts for: enough to be run, and too little to hold up learning


def count_mixes(domain: Domain, width: int) -> float:
    counts = np.eye(1, width + 1)[0]
    for size in domain.sizes[domain.sizes > 1]:
        counts[1:] += size * counts[:-1]
    return float(counts.max())


@kernel
def _list_uncovered(
    table: Table, settings: Any, ends: Any, rows: Any, depth: int, start: int, found: Any, count: int
) -> int:
    """Add the mixes from one first setting that no row has, though some row has each part of them."""
    path, within = np.zeros(depth, np.int64), np.empty((depth + 1, len(rows)), np.int64)
    path[0], level = start, 0
    for word in range(len(rows)):
        within[0, word] = rows[word]
    while count < len(found) and (level > 0 or path[0] == start):
        if path[level] == len(settings):
            level -= 1
            path[level] += 1
            continue
        some = 0
        for word in range(len(rows)):
            within[level + 1, word] = within[level, word] & table.columns[settings[path[level]], word]
            some |= within[level + 1, word]
        if some != 0 and level + 1 < depth:
            level += 1
            path[level] = ends[path[level - 1]]
            continue
        minimal = some == 0
        for without in range(level * minimal):
            others = 0
            for word in range(len(rows)):
                part = within[without, word]
                for i in range(without + 1, level + 1):
                    part &= table.columns[settings[path[i]], word]
                others += popcount(part)
            minimal = minimal and others > 0
        if minimal:
            for i in range(level + 1):
                found[count, i] = settings[path[i]]
            count += 1
        path[level] += 1
    return count


def _settings(literals: Literals, options: Any) -> tuple[Any, Any]:
    """The literal of each value of these options, and where the next option's begin."""
    table = literals.table
    options = options[table.sizes[options] > 1]
    sizes = table.sizes[options]
    ends = np.repeat(np.cumsum(sizes), sizes)
    return np.repeat(table.first[options] + sizes, sizes) + np.arange(len(ends)) - ends, ends


def uncovered(
    literals: Literals, rows: Any, depth: int, rng: np.random.Generator, most: int = LISTED
) -> Cubes:
    settings, ends = _settings(literals, rng.permutation(len(literals.table.sizes)))
    found, count = np.zeros((most, MAX_WIDTH), np.int32), 0
    for start in range(len(settings)):
        check_time()
        count = _list_uncovered(literals.table, settings, ends, rows, depth, start, found, count)
    return found[:count]


def _unseen_in_terms(literals: Literals, terms: Cubes, failures: Any) -> Edits:
    """Each term with each value that none of its failures had."""
    settings, _ = _settings(literals, np.arange(len(literals.table.sizes)))
    columns, parts = literals.table.columns[settings, : literals.words], []
    for t, term in enumerate(terms[terms[:, -1] == TRUE]):
        cubes = np.tile(term, (len(settings), 1))
        cubes[:, np.count_nonzero(term)] = settings
        cubes = cubes[~(columns & failures[t]).any(axis=1)]
        parts.append(Edits(cubes, np.full(len(cubes), ALONE + t), np.full(len(cubes), OWED)))
    return Edits.joined(*parts)


def still_owed(literals: Literals, belief: Belief, strength: int, rng: np.random.Generator) -> Edits:
    against = belief.record().against
    cubes = uncovered(literals, against[OUTSIDE], strength, rng)
    further = Edits(
        cubes, np.zeros(len(cubes), np.int64), OWED * 3.0 ** (strength - np.count_nonzero(cubes, axis=1))
    )
    return Edits.joined(further, _unseen_in_terms(literals, belief.leader, against[ALONE:]))


def _first_possible(literals: Literals, cubes: Cubes, barriers: Cubes) -> int | None:
    """By SAT: a valid configuration in one of the cubes, and in no barrier."""
    domain, graph = literals.domain, Graph()
    x, solver = graph.inputs(domain.bits), CircuitSolver(graph)

    def parts(cube: Cubes) -> list[int]:
        return [domain.literal(graph, x, *literal) for literal in literals.term(cube)]

    solver.require(graph.all([*graph.apply(domain.allowed, x), *(graph.all(parts(b)) ^ 1 for b in barriers)]))
    return next((solver.value(x) for cube in cubes if solver.solve(parts(cube))), None)


def owed_run(
    literals: Literals, belief: Belief, barriers: Cubes, strength: int, rng: np.random.Generator
) -> int | None:
    """None proves that `strength` is met, which local search could not."""
    most = LISTED
    while True:
        cubes = uncovered(literals, belief.answers.zeros & ~belief.inside(), strength, rng, most)
        if (x := _first_possible(literals, cubes, barriers)) is not None:
            return x
        if len(cubes) < most:
            break
        most *= 8
    covers = literals.covered(belief.leader)
    unseen = _unseen_in_terms(literals, belief.leader, covers & belief.answers.ones)
    return _first_possible(literals, unseen.cubes, barriers[len(belief.leader) :])


def ruled_out(
    literals: Literals, belief: Belief, barriers: Cubes, at_least: int, rng: np.random.Generator
) -> int:
    """The largest width at which every possible mix outside the leader was seen to pass."""
    passes, width = belief.answers.zeros & ~belief.inside(), at_least
    while width < min(len(literals.table.sizes), MAX_WIDTH) and count_mixes(
        literals.domain, width + 1
    ) <= min(MAX_REPORTED, MAX_EFFORT / literals.words):
        cubes = uncovered(literals, passes, width + 1, rng)
        if len(cubes) == LISTED or _first_possible(literals, cubes, barriers) is not None:
            break
        width += 1
    return width


def chance_shown(
    literals: Literals, belief: Belief, barriers: Cubes, width: int, rng: np.random.Generator
) -> float | None:
    """For a further cause with random options and values, unless one of the barriers holds throughout it."""
    table, options = literals.table, np.flatnonzero(literals.table.sizes > 1)
    if len(options) < width:
        return None
    places = np.zeros((SAMPLED, 0), np.int64)
    for taken in range(width):  # one more of those that are left
        place = rng.integers(len(options) - taken, size=SAMPLED)
        for earlier in places.T:
            place += place >= earlier
        places = np.sort(np.column_stack([places, place]), axis=1)
    chosen = options[places]
    levels = (rng.random(chosen.shape) * table.sizes[chosen]).astype(np.int64)
    possible = np.ones(SAMPLED, bool)
    for term in map(literals.term, barriers):
        within = np.ones(SAMPLED, bool)
        for option, allowed in term:
            inside = np.array([allowed >> level & 1 for level in range(table.sizes[option])], bool)
            within &= ((chosen == option) & inside[np.minimum(levels, len(inside) - 1)]).any(axis=1)
        possible &= ~within
    rows = belief.answers.zeros & ~belief.inside()
    for settings in (table.first[chosen] + levels)[possible].T:
        rows = rows & table.columns[settings, : literals.words]
    passes = count_rows(rows)
    return float(-np.expm1(passes * belief.ratios[0, 0]).mean()) if len(passes) else None
