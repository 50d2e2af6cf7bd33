"""A vote among DNFs in a few operations: every term of every member is one bit of an integer."""

from collections.abc import Callable

import numpy as np

from oraclelearn.learners.dnf.state import Array
from oraclesolvers.bits import from_matrix

FREE = 2  # beside 0 and 1, the setting of an input that a cube leaves open
UNUSED = (-1, -1, -1)  # every term allows every setting


class PackedTerms:
    """A member votes for a cube if one of its terms contains it.

    Each member's bits end in a guard bit, which an addition carries into if any of its terms holds.
    """

    def __init__(self, signs: Array, needed: Array) -> None:
        size, slots = needed.shape
        self.inputs = np.flatnonzero(signs[needed].any(axis=0))
        table = np.zeros((len(self.inputs) + 1, size, slots + 1), np.int8)
        table[:-1, :, :-1] = signs[:, :, self.inputs].transpose(2, 0, 1)
        table[-1, :, :-1] = needed
        table = table.reshape(len(table), -1)
        by_input = zip(
            self.inputs.tolist(), from_matrix(table[:-1] <= 0), from_matrix(table[:-1] >= 0), strict=True
        )
        self._allowed = {i: (zero, one, zero & one) for i, zero, one in by_input}
        (self._terms,) = from_matrix(table[-1:] > 0)
        self._guards = sum(1 << member * (slots + 1) + slots for member in range(size))
        self._carry = (1 << size * (slots + 1)) - 1 ^ self._guards

    def walk(
        self, settings: list[int], order: list[int], freeing: bool, takes: Callable[[int, int], bool]
    ) -> int:
        """Flip or free each input in turn, if `takes` the change of the vote. Returns the last vote."""
        after = [self._terms]
        for i in self._allowed.keys() - order:
            after[0] &= self._allowed[i][settings[i]]
        for i in reversed(order):
            after.append(after[-1] & self._allowed.get(i, UNUSED)[settings[i]])
        votes = (after.pop() + self._carry & self._guards).bit_count()
        before = self._terms
        for i in order:
            allowed, other = self._allowed.get(i, UNUSED), FREE if freeing else settings[i] ^ 1
            changed = ((before & after.pop() & allowed[other]) + self._carry & self._guards).bit_count()
            if takes(votes, changed):
                settings[i], votes = other, changed
            before &= allowed[settings[i]]
        return votes
