"""From a failing configuration to a minimal one.

Guesses about which settings are needed only choose the runs. The result rests on runs of the witness, and
of the witness with each option back at its default, so it holds however the settings interact.
"""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

import numpy as np

from oraclelearn.learners.first.needed import Row, Stretch
from oraclelearn.learners.first.tallies import SURE, Tallies
from oraclesolvers.bits import ones, to_matrix

MERGED = 32  # of the latest failures
CROWDED = 12  # options dropped for each that is needed
FLAKY = 0.3  # the prior odds of a flaky box
NEAR = 3  # options apart


class Shrinking:
    """The next runs, as the tallies stand. It keeps nothing from one choice to the next."""

    def __init__(self, tallies: Tallies, rng: np.random.Generator) -> None:
        assert tallies.witness is not None
        self.tallies, self.rng, self.domain, self.witness = tallies, rng, tallies.domain, tallies.witness
        self.owner = self.domain.layout[0]
        self.change = self._merged()
        self.options = np.unique(self.owner[to_matrix([self.change], self.domain.bits)[0] > 0])

    def proposals(self) -> Iterator[int]:
        """Changes to run, the best first. With none of them and none under way, the witness is minimal."""
        tallies = self.tallies
        smaller = (one for one in tallies.failures if tallies.size(one) < tallies.size(self.witness))
        yield from (
            one for one in (*smaller, self.change) if tallies.is_open(one) and not tallies.pending[one]
        )
        if self._is_brittle:
            yield from filter(self._is_worth_a_run, self._swept())
        else:
            if self.domain.valid:  # a whole chain of options that require each other may go at once
                yield from filter(self._is_worth_a_run, islice(self._without_a_stretch(self._needed), 1))
            yield from filter(self._is_worth_a_run, self._without_a_stretch(self._held))
        if tallies.pending and len(self._held) < len(self.options):
            return
        yield from filter(self._is_worth_a_run, self._nearer_numbers())
        if self.change != self.witness:
            yield from filter(tallies.is_open, [self.change])
        else:
            stalest = sorted(self.options.tolist(), key=lambda i: (self._alone[i][1], -i))
            yield from filter(self._is_worth_a_run, (self._without(i, i) for i in stalest))

    def neighbours(self) -> list[int]:
        """The valid changes with one option back at its default, from the one with the least against it."""
        weakest = sorted(self.options.tolist(), key=lambda i: -self._alone[i][0])
        return list(filter(self._is_valid, (self._without(i, i) for i in weakest)))

    def odds_of_luck(self, neighbour: int) -> float:
        """That the option which it lacks only seems needed, since a box that looks steady missed the bug.

        At an unknown rate, such a box gave all the failures, and missed each time that only this was lacking.
        """
        tallies, own = self.tallies, self.change ^ neighbour
        misses = sum(
            n for one, n in tallies.passes.items() if (bits := self.change & ~one) and not bits & ~own
        )
        runs = tallies.failures.total() + misses
        rarity = 1 + self._dropped / len(self.options)  # of a needed option
        return FLAKY * rarity * (1 / ((runs + 1) * math.comb(runs, misses)))

    @property
    def crowd(self) -> int:
        """How many options seem needed, if that is oddly many: missed failures make any look so."""
        needed, tallies = len(self._needed), self.tallies
        is_odd = CROWDED * needed > self._dropped and len(self.options) > needed + CROWDED
        return needed if is_odd and len(tallies.passes) > tallies.skips else 0

    @property
    def _dropped(self) -> int:
        return max(0, self.tallies.size(next(iter(self.tallies.failures)))[0] - len(self.options))

    def _is_worth_a_run(self, change: int) -> bool:
        return self.tallies.is_open(change) and self._is_valid(change)

    def _is_valid(self, change: int) -> bool:
        return self.domain.valid is None or bool(self.domain.valid(change ^ self.tallies.origin))

    def _bits(self, first: int, last: int) -> int:
        """Of these options, and those between."""
        return (1 << self.domain.starts[last + 1]) - (1 << self.domain.starts[first])

    def _without(self, first: int, last: int) -> int:
        return self.change & ~self._bits(first, last)

    def _span(self, bits: int) -> tuple[int, int]:
        return self.owner[(bits & -bits).bit_length() - 1], self.owner[bits.bit_length() - 1]

    def _merged(self) -> int:
        """Runs made side by side drop different settings. The hope is that all of those can go at once."""
        tallies, change = self.tallies, self.witness
        for other in list(tallies.failures)[-MERGED:]:
            both = change & other
            if (
                both != change
                and tallies.has_bug(other)
                and not tallies.lacks_bug(both)
                and not any(both & one == both and tallies.lacks_bug(one) for one in tallies.passes)
                and self.domain.allows(both ^ tallies.origin)
            ):
                change = both
        return change

    @cached_property
    def _left_out(self) -> dict[int, tuple[float, int]]:
        """For each part of the change that some runs lacked: their evidence, and the last one's row."""
        tallies, found = self.tallies, dict[int, tuple[float, int]]()
        for one, row in tallies.latest.items():
            if (bits := self.change & ~one) and not tallies.has_bug(one):
                evidence, last = found.get(bits, (0, 0))
                found[bits] = evidence + tallies.evidence(one), max(row, last)
        return found

    @cached_property
    def _alone(self) -> dict[int, tuple[float, int]]:
        """The same, for each option that was all they lacked."""
        found: dict[int, tuple[float, int]] = defaultdict(lambda: (0, 0))
        for bits, (evidence, row) in self._left_out.items():
            first, last = self._span(bits)
            if first == last:
                found[first] = found[first][0] + evidence, max(row, found[first][1])
        return found

    @cached_property
    def _needed(self) -> set[int]:
        return {i for i, (evidence, _) in self._alone.items() if evidence <= -SURE}

    @cached_property
    def _held(self) -> set[int]:
        """Options that are needed, or that the constraints keep for now."""
        if not (valid := self.domain.valid):
            return self._needed
        bound = np.intersect1d(self.options, self.domain.constrained)
        resets = [self._without(i, i) ^ self.tallies.origin for i in bound]
        return self._needed.union(bound[to_matrix(valid.at(resets), len(resets))[0] == 0].tolist())

    def _without_a_stretch(self, kept: set[int]) -> Iterator[int]:
        tallies, row = self.tallies, np.setdiff1d(self.options, list(kept))
        if not len(row):
            return
        held = sum(self._bits(i, i) for i in kept)

        def stretch(bits: int) -> Stretch:
            first, last = row.searchsorted(self._span(bits)).tolist()
            return first, last + 1

        evidence: dict[Stretch, float] = defaultdict(float)
        for bits, (weight, _) in self._left_out.items():
            if not bits & held:
                evidence[stretch(bits)] += weight
        lacking = (self.change & ~one for one in tallies.pending.elements())
        pending = [stretch(bits) for bits in lacking if bits and not bits & held]
        belief = Row(len(row), len(self._needed), self._dropped, evidence)
        first, end = belief.best_stretch(pending, tallies.noise, self.rng) or (0, 0)
        while first < end:  # a part of it, should the constraints forbid the whole
            yield self.change & (held | ~self._bits(row[first], row[end - 1]))
            first += (end - first + 1) // 2

    @property
    def _is_brittle(self) -> bool:
        """Whether the options are like a program's lines: skips prevail, and needed ones lie close."""
        return self.tallies.skips > len(self.tallies.passes) and any(np.diff(sorted(self._needed)) <= NEAR)

    def _swept(self) -> Iterator[int]:
        """From the end, since later lines rest on earlier ones. Where a cut was valid, cut on, ever further.

        Two held lines beside a cut may be all that is left of a block, so they are tried together.
        """
        options, held = [*self.options.tolist(), len(self.domain.options)], self._held
        too_far: dict[int, int] = {}  # for an option, the nearest from which all up to it could not go
        for bits, (evidence, _) in self._left_out.items():
            if evidence <= -SURE:
                first, last = self._span(bits)
                too_far[last] = max(first, too_far.get(last, 0))
        at = len(options) - 2
        while at >= 0:
            last, first = options[at], at
            if last not in held:
                length = 2 * (options[at + 1] - last - 1)
                if last in too_far:
                    length = min(length, (at + 1 - bisect_left(options, too_far[last])) // 2)
                while first > max(0, at + 1 - length) and options[first - 1] not in held:
                    first -= 1
                yield self._without(options[first], last)
            elif at and options[at - 1] in held and options[at + 1] - options[at - 1] > 2:
                shorter = self._without(options[at - 1], last)
                yield from [shorter] * (self.change ^ shorter not in self._left_out)
            at = first - 1

    def _nearer_numbers(self) -> Iterator[int]:
        """Bisect between each number and the nearest value, towards its default, that lacked the bug."""
        for i in self.options.tolist():
            option, own = self.domain.options[i], self.change & self._bits(i, i)
            if option.is_numeric and own.bit_count() > 1:
                steps = list(ones(own))  # the farthest from the default comes first
                steps = steps[::-1] if steps[0] - self.domain.starts[i] >= option.default else steps
                too_far = min(
                    (
                        bits.bit_count()
                        for bits, (evidence, _) in self._left_out.items()
                        if evidence <= -SURE and bits & own == bits
                    ),
                    default=len(steps),
                )
                while too_far := too_far // 2:
                    if self._is_valid(nearer := self.change ^ sum(1 << bit for bit in steps[:too_far])):
                        yield nearer
                        break
