from itertools import combinations

import numpy as np
import pytest

from oraclelearn.csc import PRESETS
from oraclelearn.csc.key_search import examples_needed, search_key
from oraclelearn.csc.prf import Aes, Feistel
from oraclelearn.csc.samples import Examples
from oraclelearn.errors import InputError
from oraclesolvers.bits import unpack
from oraclesolvers.graph import build


@pytest.mark.parametrize(
    "prf", [PRESETS["tiny"].prf, PRESETS["small"].prf, Feistel(12, 20, 9), Feistel(20, 48, 6)]
)
def test_feistel_circuit_and_arithmetic_agree(prf):
    rng = np.random.default_rng(0)
    seed, points = int(rng.integers(1 << prf.seed_bits)), rng.integers(1 << prf.inputs, size=30)
    word = build(prf.inputs, lambda graph, x: prf.word(graph, unpack(seed, prf.seed_bits), x))
    assert [word(x) for x in points.tolist()] == prf.words(seed, points).tolist()
    assert [prf.circuit(seed | x << prf.seed_bits) for x in points.tolist()] == prf.bits(
        seed, points
    ).tolist()


def test_aes_matches_published_ciphertexts():
    # NIST's known answers for the zero key: the zero block, and the block whose first byte is 0x80
    published = ["66e94bd4ef8a2c3b884cfa59ca342b2e", "3ad78e726c1ec02b7ebfe92b23d9ec34"]
    expected = [int.from_bytes(bytes.fromhex(text)[:6], "little") for text in published]
    assert Aes(128, 48).words(0, np.array([0, 0x80])).tolist() == expected


@pytest.mark.parametrize("preset", PRESETS)
def test_different_seeds_agree_on_about_half_the_points(preset):
    prf, rng = PRESETS[preset].prf, np.random.default_rng(1)
    points = rng.integers(1 << prf.inputs, size=4096)
    tables = [prf.bits(int(seed), points) for seed in rng.choice(256, 12, replace=False)]
    assert all(0.45 < np.mean(a == b) < 0.55 for a, b in combinations(tables, 2))


def noisy_examples(prf, seed, count, noise, rng):
    points = rng.integers(1 << prf.inputs, size=count)
    return Examples(noise, points, prf.bits(seed, points) ^ (rng.random(count) < noise))


@pytest.mark.parametrize("noise", [0, 0.25, 0.35])
def test_key_search_finds_the_seed(noise):
    prf, rng = PRESETS["small"].prf, np.random.default_rng(2)
    for seed in rng.integers(1 << 16, size=6).tolist():
        examples = noisy_examples(prf, seed, examples_needed(prf, 0.5 - noise), noise, rng)
        assert search_key(prf, examples) == seed


def test_with_few_examples_key_search_gives_a_seed_that_fits_them():
    prf = PRESETS["small"].prf
    examples = noisy_examples(prf, 54321, 9, 0, np.random.default_rng(3))
    assert np.array_equal(prf.bits(search_key(prf, examples), examples.points), examples.labels)


def test_key_search_finds_nothing_in_coin_tosses_and_refuses_aes():
    rng = np.random.default_rng(4)
    tosses = Examples(0, rng.integers(1 << 32, size=100), rng.random(100) < 0.5)
    assert search_key(PRESETS["small"].prf, tosses) is None
    with pytest.raises(InputError, match="128"):
        search_key(PRESETS["full"].prf, tosses)
