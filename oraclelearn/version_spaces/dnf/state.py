"""The arrays that the Gibbs kernel works on."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


class Examples(NamedTuple):
    """64 examples to a word."""

    columns: Array  # [word, input]
    positive: Array
    negative: Array
    chosen: Array  # the positives that the teacher gave as counterexamples

    @classmethod
    def none(cls, inputs: int) -> "Examples":
        return cls(np.zeros((1, inputs), np.int64), *np.zeros((3, 1), np.int64))

    def with_example(self, index: int, point: Array, positive: bool, chosen: bool) -> "Examples":
        word, place = divmod(index, 64)
        grown = self
        if word == len(self.positive):
            grown = Examples(*(np.concatenate([field, np.zeros_like(field[:1])]) for field in self))
        for field, bits in zip(grown, (point, positive, not positive, positive and chosen), strict=True):
            field[word] |= np.asarray(bits, np.int64) << place
        return grown


class Members(NamedTuple):
    """A member has slots for terms. A term is needed if some positive example lies in it alone, else spare."""

    signs: Array  # [member, slot, input]: 1 for a positive literal, -1 for a negative one, else 0
    present: Array  # [member, slot]
    anchor: Array  # [member, slot]: an example that needs the term, or -1
    activity: Array  # [member, slot]: the chance, capped at 1, that a sweep visits the term
    novelty: Array  # [member]: the urn's weight for an input that no term uses
    errors: Array  # [member]
    bits: Array  # [member]: the description length of the needed terms

    @classmethod
    def empty(cls, size: int, inputs: int) -> "Members":
        slotted = (np.zeros((size, 0), kind) for kind in (bool, np.int64, float))
        plain = np.ones(size), np.zeros(size, np.int64), np.zeros(size)
        return cls(np.zeros((size, 0, inputs), np.int8), *slotted, *plain)

    def widened(self, slots: int) -> "Members":
        padding = ((0, 0), (0, slots - self.present.shape[1]))
        return self._replace(
            signs=np.pad(self.signs, (*padding, (0, 0))),
            present=np.pad(self.present, padding),
            anchor=np.pad(self.anchor, padding, constant_values=-1),
            activity=np.pad(self.activity, padding),
        )


class Scratch(NamedTuple):
    """The one member that is being worked on."""

    moves: int  # in a visit; were it to follow the term's own width, narrow terms would be favoured
    random: Array  # the generator's state
    covered: Array  # [slot, word]
    once: Array  # examples that at least one term covers
    twice: Array
    exposed: Array  # examples that the term being moved can get wrong
    literals: Array  # that term's inputs
    mismatches: Array  # [input]
    counted: Array  # [slot]: whether the urn holds the term
    uses: Array  # [sign, input]: the urn's literals, positive ones first
    widths: Array  # [width]: the urn's terms
    pull: Array  # [sign, input]: the urn's weight for a literal
    weights: Array

    @classmethod
    def of(cls, examples: Examples, members: Members, max_width: int, rng: np.random.Generator) -> "Scratch":
        words, inputs = examples.columns.shape
        slots, needed = members.present.shape[1], members.anchor >= 0
        return cls(
            2 + int(np.count_nonzero(members.signs[needed])) // max(1, int(needed.sum())),
            rng.integers(2**63, size=1),
            np.zeros((slots, words), np.int64),
            *np.zeros((3, words), np.int64),
            *np.zeros((2, inputs), np.int64),
            np.zeros(slots, bool),
            np.zeros((2, inputs), np.int64),
            np.zeros(max_width + 1, np.int64),
            np.zeros((2, inputs)),
            np.zeros(inputs + 1),
        )
