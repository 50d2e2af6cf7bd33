"""A population of DNFs that is kept consistent with the examples."""

import os
from collections.abc import Container, Sequence

import numpy as np

from oraclelearn.cubes import Cover, Cube
from oraclelearn.version_spaces.constraints import Example
from oraclelearn.version_spaces.dnf.gibbs import evolve
from oraclelearn.version_spaces.dnf.state import Array, Examples, Members, Scratch
from oraclesolvers.bits import from_matrix, to_matrix
from oraclesolvers.limits import check_time


def P(name, default):
    return type(default)(os.environ.get(name, default))

SPARE_SLOTS = P("SPARE", 3)
REPAIRS = P("REPAIR", 2)
BATCH = 16  # members to a kernel call


class Population:
    """DNFs of the target's ones or, with `negated`, of its zeros. `terms` and `width` may be unbounded."""

    def __init__(
        self, inputs: int, terms: int | None, width: int | None, negated: bool, rng: np.random.Generator
    ) -> None:
        self.inputs, self.terms, self.negated, self.rng = inputs, terms, negated, rng
        self.max_width = inputs if width is None else min(width, inputs)
        self.size = P("SIZE", min(64, max(16, 4 * inputs)))
        self.members = Members.empty(self.size, inputs)
        self.points: list[int] = []
        self._examples = Examples.none(inputs)
        self._salt = rng.integers(2**62, size=inputs)

    def add(self, examples: Sequence[Example], counterexamples: Container[int]) -> None:
        """Members that the examples kill give way to copies of the survivors, if there are any."""
        fit = np.ones(self.size, bool)
        for point, (x, value) in zip(to_matrix([x for x, _ in examples], self.inputs), examples, strict=True):
            positive = value != self.negated
            self._examples = self._examples.with_example(len(self.points), point, positive, x in counterexamples)
            self.points.append(x)
            if fit.any():
                falsified = (self.members.signs == 1 - 2 * point.astype(np.int8)).any(axis=2)
                fit &= (self.members.present & ~falsified).any(axis=1) == positive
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
            scratch = Scratch.of(self._examples, self.members, self.max_width, self.rng)
            sweeps = P("SWEEPS", 2 if self.inputs <= 16 else 3 if self.inputs <= 64 else 4)
            for first in range(0, self.size, BATCH):
                check_time()
                evolve(self._examples, self.members, scratch, first, min(first + BATCH, self.size), sweeps, REPAIRS)
            errors = self.members.errors
            self.keep(errors <= np.median(errors) if errors.min() else errors == 0)
            if not errors.min():
                return True
        return False

    def _make_room(self) -> None:
        slots = int(self.term_counts().max()) + SPARE_SLOTS
        if self.terms is not None:
            slots = min(slots, self.terms)
        if slots > self.members.present.shape[1]:
            self.members = self.members.widened(slots)

    def seat(self, cover: Cover) -> None:
        """Start every member again from this DNF."""
        slots = max(len(cover), self.members.present.shape[1])
        self.members = members = Members.empty(self.size, self.inputs).widened(slots)
        high, used = (to_matrix([cube[side] for cube in cover], self.inputs).astype(np.int8) for side in (1, 0))
        members.signs[:, : len(cover)] = 2 * high - used
        members.present[:, : len(cover)] = True
        evolve(self._examples, members, Scratch.of(self._examples, members, self.max_width, self.rng), 0, self.size, 0, 0)

    def term_counts(self) -> Array:
        return (self.members.anchor >= 0).sum(axis=1)

    def term_keys(self) -> Array:
        """A hash of each needed term, and 0 for the other slots."""
        return np.where(self.members.anchor >= 0, (self.members.signs @ self._salt + 1) ** 3 | 1, 0)

    def cover(self, member: int) -> Cover:
        signs = self.members.signs[member][self.members.anchor[member] >= 0]
        return tuple(sorted(map(Cube, from_matrix(signs != 0), from_matrix(signs > 0))))
