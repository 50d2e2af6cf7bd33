"""The search for the best query of a protocol. Each type of query is scored from its own claim."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import product

import numpy as np

from oraclelearn.classes.enumeration import ALL_ONES, Words, to_int, to_words
from oraclelearn.classes.sketch import Sketch
from oraclelearn.errors import Stopped
from oraclelearn.logic.cubes import Cube
from oraclelearn.protocols import EQ, MEM, Protocol, Query, QueryType
from oraclelearn.version_spaces.base import Choice
from oraclelearn.version_spaces.candidates import Candidates, Particles, Proposals
from oraclelearn.version_spaces.points import Points
from oraclelearn.version_spaces.scoring import spread, unpack_words
from oraclesolvers.bits import to_matrix
from oraclesolvers.limits import check_time

PROJECTION_WORDS = 1 << 18  # hypotheses × cubes × words that one search tries
JOINT_POINTS, JOINT_VOTERS = 128, 128
TOLL, FAR = 0.025, 5  # each of the first few steps away from the examples costs this share of an answer

Offer = tuple[float, Callable[[], Choice | None]]  # the share that a query may keep, and how to build it


def best_query(particles: Particles, protocol: Protocol, listing: bool = True) -> Choice | None:
    """The query whose worst answer gives most bits for its cost, or None if that is no bits.

    On all points, with hypotheses that are unbounded or can be listed, a small search finds the best query
    there is.
    """
    larger_side = particles.votes.kept_by_mem[particles.votes.best_point]
    if larger_side == 1:
        return None
    proposals = Proposals(particles, protocol.hypotheses, listing)
    winner, best_rate = None, 0.0

    def rate(query_type: QueryType, kept: float) -> float:
        return -math.log2(kept) / protocol.cost(query_type)

    for query_type in protocol.types:
        # Random tests are no better than the best Mem. Any Eq may keep the smaller side of its point.
        if query_type == EQ and (protocol.eq_by_tests or rate(EQ, 1 - larger_side) <= best_rate):
            continue
        for kept, realise in _offers(particles, proposals, query_type):
            check_time()
            if rate(query_type, kept) > best_rate * (1 + 1e-9) and (choice := realise()):
                winner, best_rate = choice, rate(query_type, kept)
    return winner


def no_query(protocol: Protocol) -> Stopped:
    among, advice = "", "add mem to the protocol"
    if protocol.takes_hypotheses:
        among, advice = " among the hypotheses", f"try --hypotheses circuit, or {advice}"
    return Stopped(f"found no {protocol} query{among} that tells the remaining concepts apart: {advice}")


def _offers(particles: Particles, proposals: Proposals, query_type: QueryType) -> Iterator[Offer]:
    if query_type == MEM:
        index = _point_to_ask(particles)
        kept = float(particles.votes.kept_by_mem[index])
        yield kept, lambda: Choice(Query(MEM, particles.points[index]), 1 - kept)
    else:
        yield from filter(
            None, (_offer(particles, query_type, some) for some in proposals.for_type(query_type))
        )


def _point_to_ask(particles: Particles) -> int:
    sketch = particles.concepts
    if isinstance(sketch, Sketch) and len(sketch.output_names) > 1:
        return _best_on_all_outputs(particles, sketch)
    return _best_nearby(particles) if particles.examples else particles.votes.best_point


def _best_nearby(particles: Particles) -> int:
    """Two examples that differ in few inputs tell about a small part of the name.

    Such examples are easy to fit, and make a short proof that one concept is left. Unrelated ones that
    halve the names each time are as hard to reason about as a cipher.
    """
    kept = particles.votes.kept_by_mem
    splitting = np.flatnonzero(kept < 1)
    larger, smaller = kept[splitting], 1 - kept[splitting]
    bits = -larger * np.log2(larger) - smaller * np.log2(smaller)
    close = bits >= bits.max() * (1 - TOLL * FAR)
    distances = particles.points.distances(splitting[close], particles.examples)
    return int(splitting[close][(bits[close] * (1 - TOLL * np.minimum(distances, FAR))).argmax()])


def _best_on_all_outputs(particles: Particles, sketch: Sketch) -> int:
    """An answer about a sketch tells all its outputs, so the best few points compete on all at once."""
    kept = particles.votes.kept_by_mem
    shortlist = np.argsort(kept, kind="stable")[: min(JOINT_POINTS, (kept < 1).sum())]
    outputs, split = len(sketch.output_names), sketch.target_inputs
    asked = particles.points.rows(shortlist).repeat(outputs, axis=0)
    asked[:, split:] = np.tile(to_matrix(range(outputs), sketch.inputs - split), (len(shortlist), 1))
    names = [particles.name(row) for row in spread(len(particles.votes.tables), JOINT_VOTERS).tolist()]
    values = unpack_words(particles.tables(Points(sketch.inputs, asked), names))[:, : len(asked)]
    answers = np.packbits(values.reshape(len(names), -1, outputs), axis=2).transpose(2, 0, 1).copy()
    pairs_left_together = (answers[:, None] == answers[:, :, None]).all(axis=0).sum((0, 1), np.uint16)
    return int(shortlist[pairs_left_together.argmin()])


def _offer(particles: Particles, query_type: QueryType, candidates: Candidates) -> Offer | None:
    votes, tables = particles.votes, candidates.tables
    rows, cubes = np.arange(len(tables)), [Cube(0, 0)]
    if query_type.takes_cube:
        cubes = _cubes(particles, tables.size)
        rows = votes.by_distance(tables)[: max(1, PROJECTION_WORDS // (len(cubes) * votes.words))]
        tables = tables[rows]
    if query_type.answers:
        functions, insides = [*map(to_int, tables)], [*map(particles.points.inside, cubes)]
        pairs = list(product(functions, insides))
        found = votes.best_by_answers(len(pairs), lambda i, f: query_type.own_answers(f, *pairs[i]))
    else:
        found = votes.best(_claims(particles.points, query_type, tables, cubes), query_type.restricted)
    if found is None:
        return None
    (which, cube), kept = divmod(found[0], len(cubes)), found[1]

    def realise() -> Choice | None:
        row = int(rows[which])
        hypothesis = candidates.circuit(row)
        if hypothesis is None:
            return None
        query = Query.of(query_type, hypothesis, cubes[cube])
        return Choice(query, 1 - kept, candidates.name(row))

    return kept, realise


def _claims(points: Points, query_type: QueryType, tables: Words, cubes: Sequence[Cube]) -> Words:
    """A claim for each hypothesis and cube."""
    inside = to_words([points.inside(cube) for cube in cubes], len(points))
    claims = np.empty((len(tables), len(cubes), 2, tables.shape[1]), np.uint64)
    for side, values in enumerate(query_type.rule.simulate([tables[:, None], inside], ALL_ONES)):
        claims[:, :, side] = values & points.in_range
    return claims.reshape(-1, 2 * tables.shape[1])


def _cubes(particles: Particles, hypothesis_words: int) -> list[Cube]:
    """All cubes if they are few; else the whole space, halved again and again down to the best point."""
    inputs, x = particles.concepts.inputs, particles.points[particles.votes.best_point]
    if particles.points.complete and 3**inputs * max(hypothesis_words, 1) <= PROJECTION_WORDS:
        return [Cube.parse("".join(text)) for text in product("-01", repeat=inputs)]
    masks = [(1 << width) - 1 for width in [*range(min(inputs, 16)), inputs]]
    return [Cube(mask, x & mask) for mask in masks]
