"""The wire-tap channel (Proposition 2.2): the receiver has a little noise, and the eavesdropper a lot."""

import numpy as np

from oraclelearn.csc.coding.secret import SecretCode
from oraclelearn.csc.prf import Bits
from oraclelearn.errors import InputError


def transmit(code: SecretCode, message: int, crossover: float, rng: np.random.Generator) -> Bits:
    """A fresh encoding of the message, as it leaves a channel that flips each bit with this probability."""
    _check(crossover)
    return code.encode(message, code.random_coins(rng)) ^ (rng.random(code.length) < crossover)


def tapped_bits(code: SecretCode, crossover: float, rng: np.random.Generator) -> int:
    """An upper bound on the message bits that one transmission leaks.

    The channel is the same as keeping each bit with probability 1 − 2p and tossing a coin for the others.
    Telling the eavesdropper which bits were kept can only help, and rank measures what those bits reveal.
    """
    _check(crossover)
    return code.leak(np.flatnonzero(rng.random(code.length) < 1 - 2 * crossover))


def _check(crossover: float) -> None:
    if not 0 <= crossover <= 0.5:
        raise InputError(f"the crossover probability must be from 0 to 1/2, not {crossover}")
