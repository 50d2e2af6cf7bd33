"""The arrays that the Gibbs kernel works on."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oraclelearn.observations import Evidence

Array = NDArray[Any]

APPEAL_ROWS = 64


class Examples(NamedTuple):
    """64 examples to a word."""

    columns: Array  # [word, input]
    faults: Array  # [word, example]: the inputs whose positive literal would get the example wrong
    positive: Array
    negative: Array
    chosen: Array  # the positives that the teacher gave as counterexamples

    @classmethod
    def of(cls, evidence: Evidence, negated: bool) -> "Examples":
        columns, j = evidence.observations.columns, evidence.output
        positive = (~columns.values[:, j] if negated else columns.values[:, j]) & columns.settles[:, j]
        negative, chosen = columns.settles[:, j] ^ positive, positive & columns.counterexamples
        return cls(
            columns.inputs, _transposed(columns.inputs ^ positive[:, None]), positive, negative, chosen
        )


def _transposed(words: Array) -> Array:
    """From 64 examples to a word, to 64 inputs."""
    padded = np.pad(words.T, ((0, -words.shape[1] % 64), (0, 0)))
    bits = np.unpackbits(np.ascontiguousarray(padded).view(np.uint8), axis=1, bitorder="little")
    return np.packbits(bits.T.copy(), axis=1, bitorder="little").view(np.int64).T.copy()


class Members(NamedTuple):
    """A member has slots for terms. A term is needed if a positive example lies in it alone, else spare."""

    signs: Array  # [member, slot, input]: 1 for a positive literal, -1 for a negative one, else 0
    present: Array  # [member, slot]
    anchor: Array  # [member, slot]: an example that needs the term, or -1
    activity: Array  # [member, slot]: the chance, capped at 1, that a sweep visits the term
    novelty: Array  # [member]: the prior's weight for an input that no term uses
    errors: Array  # [member]
    bits: Array  # [member]: the description length of the needed terms

    @classmethod
    def empty(cls, size: int, inputs: int) -> "Members":
        return cls(
            signs=np.zeros((size, 0, inputs), np.int8),
            present=np.zeros((size, 0), bool),
            anchor=np.zeros((size, 0), np.int64),
            activity=np.zeros((size, 0)),
            novelty=np.ones(size),
            errors=np.zeros(size, np.int64),
            bits=np.zeros(size),
        )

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
    inside: Array  # a list of examples
    candidates: Array  # a list of inputs
    mismatches: Array  # [input]
    counted: Array  # [slot]: whether the prior counts the term
    uses: Array  # [sign, input]: the prior's literals, positive ones first
    widths: Array  # [width]: the prior's weight for it
    totals: Array  # at the places that prior.py names
    pull: Array  # [sign, input]: the prior's weight for a literal
    weights: Array
    appeal: Array  # [example, input]: see `Population.appeal`; far examples share a row

    @classmethod
    def of(cls, examples: Examples, members: Members, max_width: int, rng: np.random.Generator) -> "Scratch":
        words, inputs = examples.columns.shape
        needed = members.anchor >= 0
        integers = partial(np.zeros, dtype=np.int64)
        return cls(
            moves=2 + int(np.count_nonzero(members.signs[needed])) // max(1, int(needed.sum())),
            random=rng.integers(1, 2**62, size=1),
            covered=integers((needed.shape[1], words)),
            once=integers(words),
            twice=integers(words),
            exposed=integers(words),
            literals=integers(inputs),
            inside=integers(64 * words),
            candidates=integers(inputs),
            mismatches=integers(inputs),
            counted=np.zeros(needed.shape[1], bool),
            uses=integers((2, inputs)),
            widths=np.zeros(max_width + 1),
            totals=np.zeros(3),
            pull=np.zeros((2, inputs)),
            appeal=np.zeros((APPEAL_ROWS, inputs)),
            weights=np.zeros(inputs + 1),
        )
