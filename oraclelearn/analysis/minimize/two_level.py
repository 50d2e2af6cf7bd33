"""The DNF with the fewest terms. Outputs share terms, as in a PLA."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from oraclelearn.analysis.minimize.bdd import Bdd
from oraclelearn.analysis.minimize.covering import minimum_cover
from oraclelearn.analysis.minimize.primes import MAX_PRIMES, Table, all_primes
from oraclelearn.analysis.minimize.specification import Specification
from oraclelearn.covers import cover_of, reduce_cover
from oraclelearn.cubes import Cover
from oraclelearn.errors import NotInClass, Undecided
from oraclesolvers.bits import ones
from oraclesolvers.graph import output_of
from oraclesolvers.limits import seconds_left, time_limit

EXACT_SHARE = 0.85  # of the time; the rest is kept for a heuristic cover
INTERRUPTED = "interrupted"

Covers = tuple[Cover, ...]


class TwoLevel(NamedTuple):
    covers: Covers | None
    lower_bound: int
    note: str = ""  # why the search ended early


def term_count(covers: Covers) -> int:
    return len({cube for cover in covers for cube in cover})


def smallest_covers(target: Specification, width: int | None, given: Covers | None) -> TwoLevel:
    """`given` is the target as it was written, if that was a DNF."""
    try:
        with time_limit(EXACT_SHARE * seconds_left()):
            covers, bound, note = _exact(target, width)
    except (Undecided, KeyboardInterrupt) as error:
        covers, bound, note = None, 0, str(error) or INTERRUPTED
    if covers is not None and term_count(covers) == bound:
        return TwoLevel(covers, bound)
    at_once = note == INTERRUPTED and (covers or given)
    candidates = [
        found
        for found in (covers, given, None if at_once else _heuristic(target, given))
        if found is not None and (width is None or all(c.width <= width for cover in found for c in cover))
    ]
    return TwoLevel(min(candidates, key=term_count, default=None), bound, note)


def _exact(target: Specification, width: int | None) -> TwoLevel:
    bdd = Bdd(target.circuit)
    required, allowed = target.split(bdd.outputs)
    primes = [p for p in all_primes(bdd, allowed, target.inputs) if width is None or p.cube.width <= width]
    table = Table(bdd, primes, target.inputs)
    rows = [set(table.rows(output, node)) for output, node in enumerate(required)]
    if any(0 in own for own in rows):
        raise NotInClass(f"a width of {width} is too small for the target")
    chosen, bound, stop = minimum_cover(row for own in rows for row in own)
    covers = tuple(tuple(primes[column].cube for column in _needed(chosen, own)) for own in rows)
    return TwoLevel(covers, bound, (str(stop) or INTERRUPTED) if stop else "")


def _needed(chosen: Sequence[int], rows: set[int]) -> list[int]:
    """Of the chosen columns, those that one output cannot do without."""
    kept = sum(1 << column for column in chosen)
    rows = {row & kept for row in rows}
    assert 0 not in rows, "the cover misses a point"
    forced = sum(row for row in rows if row.bit_count() == 1)
    rows = {row for row in rows if not row & forced}
    for bit in (1 << column for column in chosen):
        if not bit & forced and all(row & kept != bit for row in rows):
            kept ^= bit
    return list(ones(kept))


def _heuristic(target: Specification, given: Covers | None) -> Covers | None:
    required, _ = target.split(range(len(target.circuit.outputs)))
    with suppress(Undecided, KeyboardInterrupt):
        covers = given or [cover_of(output_of(target.circuit, j), MAX_PRIMES) for j in required]
        return tuple(reduce_cover(cover, target.inputs) for cover in covers)
    return None
