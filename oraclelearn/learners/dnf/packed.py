"""A vote among DNFs in a few operations: every term of every member is one bit of an integer."""

import numpy as np

from oraclelearn.learners.dnf.state import Array
from oraclesolvers.bits import from_matrix

FREE = 2  # beside 0 and 1, the setting of an input that a cube leaves open


class PackedTerms:
    """A member votes for a cube if one of its terms contains it. Settings are given for `inputs` only.

    Each member's bits end in a guard bit, which an addition carries into if any of its terms holds.
    """

    def __init__(self, signs: Array, needed: Array) -> None:
        self._size, slots = needed.shape
        self._stride = slots + 1
        self.inputs = np.flatnonzero(signs[needed].any(axis=0))
        table = np.zeros((len(self.inputs) + 1, self._size, self._stride), np.int8)
        table[:-1, :, :-1] = signs[:, :, self.inputs].transpose(2, 0, 1)
        table[-1, :, :-1] = needed
        table = table.reshape(len(table), -1)
        by_value = zip(from_matrix(table[:-1] <= 0), from_matrix(table[:-1] >= 0), strict=True)
        self._allowed = [(zero, one, zero & one) for zero, one in by_value]
        (self._terms,) = from_matrix(table[-1:] > 0)
        self._guards = sum(1 << member * self._stride + slots for member in range(self._size))
        self._carry = (1 << self._size * self._stride) - 1 ^ self._guards

    def climb(self, settings: list[int], order: list[int], aim: float, freeing: bool, drift: bool) -> int:
        """Flip or free each input that brings the vote nearer the aim; with `drift`, some idle ones too."""
        after = [self._terms]
        for i in reversed(order):
            after.append(after[-1] & self._allowed[i][settings[i]])
        votes = (after.pop() + self._carry & self._guards).bit_count()
        before = self._terms
        for step, i in enumerate(order):
            other = FREE if freeing else settings[i] ^ 1
            changed = (
                (before & after.pop() & self._allowed[i][other]) + self._carry & self._guards
            ).bit_count()
            if abs(changed - aim) < abs(votes - aim) or (drift and changed == votes and step & 1):
                settings[i], votes = other, changed
            before &= self._allowed[i][settings[i]]
        return votes
