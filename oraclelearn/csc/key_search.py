"""Occam's razor by brute force: try every seed. Only the unbounded learner comes here."""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oraclelearn.csc.prf import Bits, Feistel, Points, Prf
from oraclelearn.csc.samples import Examples
from oraclelearn.errors import InputError
from oraclesolvers.limits import check_time

MAX_SEED_BITS = 22
KEYS_AT_ONCE = 1 << 14
LANES = 1 << 16  # pairs of key and example in one numpy call


def examples_needed(prf: Prf, gamma: float) -> int:
    """More would add nothing: the true seed then scores about twice what is beyond chance."""
    return math.ceil(_beyond_chance(prf) / gamma**2)


def _beyond_chance(prf: Prf) -> float:
    """A score that some wrong seed reaches with a probability below e^−5, by Markov's inequality."""
    return prf.seed_bits * math.log(2) + 5


def search_key(prf: Prf, examples: Examples) -> int | None:
    """A seed that fits the examples or, under noise, the first that fits beyond chance, or else the best.

    None if no seed fits or there is no example. Under noise, also None with fewer than `examples_needed`.
    """
    if not isinstance(prf, Feistel) or prf.seed_bits > MAX_SEED_BITS:
        raise InputError(f"key search reaches {MAX_SEED_BITS} bits, and these seeds have {prf.seed_bits}")
    needed = examples_needed(prf, examples.gamma)
    if len(examples) < (needed if examples.noise else 1):
        return None
    used = examples.head(needed)
    return _search(prf, used.points.tobytes(), used.labels.tobytes(), used.noise)


@lru_cache(maxsize=64)  # the samples of one trial are nested, so they ask for the same search again
def _search(prf: Feistel, points: bytes, labels: bytes, noise: float) -> int | None:
    """Trying a seed on all examples is wasteful, so seeds that fall behind coin tosses are dropped.

    Noise can make the true seed fall behind, so a search that ends in doubt is repeated with more slack.
    """
    examples = Examples(noise, np.frombuffer(points, np.int64), np.frombuffer(labels, bool))
    best_score, best_seed = 0.0, None
    for slack in (0, 2, 8) if noise else (0,):
        for first in range(0, 1 << prf.seed_bits, KEYS_AT_ONCE):
            check_time()
            seeds, scores = _survivors(prf, first, examples, slack)
            if len(seeds) and scores.max() > best_score:
                best_score, best_seed = scores.max(), int(seeds[scores.argmax()])
            if best_score > _beyond_chance(prf):
                return best_seed
    return best_seed


def _survivors(prf: Feistel, first: int, examples: Examples, slack: float) -> tuple[Points, NDArray[Any]]:
    """Seeds with their scores: the log-likelihood of the labels, against that of coin tosses."""
    keys = _round_keys(prf, first)
    seeds, scores = first + np.arange(keys.shape[1]), np.zeros(keys.shape[1])
    reward, penalty = math.log(2 - 2 * examples.noise), math.log(2 * examples.noise or 1e-300)
    done, step = 0, math.ceil(0.25 / examples.gamma**2)
    while done < len(examples) and len(seeds):
        stage = examples[done : done + step]
        wrong = _disagreements(prf, keys, stage.points, stage.labels)
        scores += penalty * wrong + reward * (len(stage) - wrong)
        alive = np.flatnonzero(scores >= -slack)
        keys, seeds, scores = keys.take(alive, axis=1), seeds[alive], scores[alive]
        done, step = done + step, 2 * step
    return seeds, scores


def _disagreements(prf: Feistel, keys: NDArray[Any], points: Points, labels: Bits) -> Points:
    wrong = np.zeros(keys.shape[1], np.int64)
    step = LANES // keys.shape[1]
    for at in range(0, len(points), step):
        _, low = prf.halves(keys, points[at : at + step, None])
        wrong += (low & 1 ^ labels[at : at + step, None]).sum(axis=0, dtype=np.int32)
    return wrong


@lru_cache(maxsize=64)
def _round_keys(prf: Feistel, first: int) -> NDArray[Any]:
    return prf.round_keys(np.arange(first, min(first + KEYS_AT_ONCE, 1 << prf.seed_bits)))
