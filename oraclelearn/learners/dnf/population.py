"""A population of DNFs that is kept consistent with the examples."""

import math

import numpy as np

from oraclelearn.learners.dnf.gibbs import evolve
from oraclelearn.learners.dnf.state import Array, Examples, Members, Scratch
from oraclelearn.logic.cubes import Cover, Cube
from oraclelearn.observations import Evidence
from oraclesolvers.bits import from_matrix, pack, to_matrix
from oraclesolvers.limits import check_time

SPARE_SLOTS = 3
REPAIRS = 2
BATCH, CELLS_PER_CALL = 16, 200_000  # the most members, and slots times inputs, in one kernel call
SCREENED = 16  # of many new examples; the kernel sees to the rest


class Population:
    """DNFs of the target's ones or, with `negated`, of its zeros. `terms` and `width` may be unbounded."""

    def __init__(
        self,
        evidence: Evidence,
        terms: int | None,
        width: int | None,
        negated: bool,
        rng: np.random.Generator,
    ) -> None:
        self.evidence, self.terms, self.negated, self.rng = evidence, terms, negated, rng
        self.inputs = inputs = evidence.observations.domain.bits
        self.max_width = inputs if width is None else min(width, inputs)
        self.size = min(64, max(16, 4 * inputs))
        self._sweeps = 2 if inputs <= 16 else 3
        self.members = Members.empty(self.size, inputs)
        self._salt = rng.integers(2**62, size=inputs)
        self._rows_seen = 0

    def catch_up(self) -> None:
        """Members that the new examples kill give way to copies of the survivors, if there are any."""
        new, self._rows_seen = self.evidence.examples(self._rows_seen), len(self.evidence.rows)
        self._examples = Examples.of(self.evidence, self.negated)
        fit = np.ones(self.size, bool)
        for x, value in new[-SCREENED:]:
            falsified = (self.members.signs == 1 - 2 * to_matrix([x], self.inputs).astype(np.int8)).any(
                axis=2
            )
            fit &= (self.members.present & ~falsified).any(axis=1) == (value != self.negated)
        self.keep(fit)

    def keep(self, survivors: Array) -> None:
        if survivors.any():
            parents = np.resize(self.rng.permutation(np.flatnonzero(survivors)), self.size - survivors.sum())
            for field in self.members:
                field[~survivors] = field[parents]

    def refit(self, attempts: int) -> bool:
        """Move every member on. On success all fit the examples; on failure the better half carries on."""
        for _ in range(attempts):
            self._make_room()
            self._evolve(self._sweeps, REPAIRS)
            errors = self.members.errors
            self.keep(errors <= np.median(errors) if errors.min() else errors == 0)
            if not errors.min():
                return True
        return False

    def fit(self, max_literals: float = math.inf) -> bool:
        """Take in the new examples, with as many terms as they need. False if that passes the limit."""
        self.catch_up()
        while True:
            fits = self.refit(1)
            if self.repeats() > max_literals:
                return False
            if fits:
                return True

    def _make_room(self) -> None:
        needed = int(self.term_counts().max())
        slots = needed + SPARE_SLOTS if self.terms is None else min(needed + 2 * SPARE_SLOTS, self.terms)
        if slots > self.members.present.shape[1]:
            self.members = self.members.widened(slots)

    def seat(self, cover: Cover) -> None:
        """Start every member again from this DNF."""
        slots = max(len(cover), self.members.present.shape[1])
        self.members = members = Members.empty(self.size, self.inputs).widened(slots)
        high, used = (
            to_matrix([cube[side] for cube in cover], self.inputs).astype(np.int8) for side in (1, 0)
        )
        members.signs[:, : len(cover)] = 2 * high - used
        members.present[:, : len(cover)] = True
        self._evolve(sweeps=0, repairs=0)

    def _evolve(self, sweeps: int, repairs: int) -> None:
        scratch = Scratch.of(self._examples, self.members, self.max_width, self.rng)
        self._appeal = scratch.appeal
        batch = max(1, min(BATCH, CELLS_PER_CALL // max(1, self.members.signs[0].size)))
        for first in range(0, self.size, batch):
            check_time()
            evolve(
                self._examples, self.members, scratch, first, min(first + batch, self.size), sweeps, repairs
            )

    def appeal(self, row: int) -> Array:
        """How likely each input is to be in the term that an example needs, in proportion.

        It sums the odds of every recent move, and so is far finer than a count of the members.
        """
        return self._appeal[row % len(self._appeal)]

    def holds(self, points: Array) -> Array:
        """Whether each member's DNF does, in a row, at points that are rows of bits."""
        needed, keys = self.members.anchor >= 0, self.term_keys()
        _, first, group = np.unique(keys[needed], return_index=True, return_inverse=True)
        terms = self.members.signs[needed][first].astype(np.float32)
        holds = terms @ (2 * points.T.astype(np.float32) - 1) == abs(terms).sum(axis=1, keepdims=True)
        has = np.zeros((self.size, len(terms)), np.float32)
        has[np.nonzero(needed)[0], group] = 1
        return has @ holds > 0

    def repeats(self) -> int:
        """The fewest literals in a member, but for the first on each input, which any form needs."""
        uses = ((self.members.signs != 0) & (self.members.anchor >= 0)[:, :, None]).sum(axis=1)
        return int(np.maximum(uses - 1, 0).sum(axis=1).min())

    def widths(self) -> Array:
        """Of each needed term, and 0 for the other slots."""
        return np.count_nonzero(self.members.signs, axis=2) * (self.members.anchor >= 0)

    def relevant_inputs(self) -> int:
        """The inputs that every member uses."""
        needed = (self.members.anchor >= 0)[:, :, None]
        return pack(((self.members.signs != 0) & needed).any(axis=1).all(axis=0).tolist())

    def term_counts(self) -> Array:
        return (self.members.anchor >= 0).sum(axis=1)

    def term_keys(self) -> Array:
        """A hash of each needed term, and 0 for the other slots."""
        return np.where(self.members.anchor >= 0, (self.members.signs @ self._salt + 1) ** 3 | 1, 0)

    def cover(self, member: int) -> Cover:
        signs = self.members.signs[member][self.members.anchor[member] >= 0]
        return tuple(sorted(map(Cube, from_matrix(signs != 0), from_matrix(signs > 0))))
