from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from oraclelearn.csc import PRESETS, SecretCode, tapped_bits, transmit
from oraclelearn.csc.coding.field import Field
from oraclelearn.csc.coding.reed_solomon import ReedSolomon
from oraclelearn.csc.coding.secret import random_integer
from oraclelearn.csc.coding.toeplitz import Toeplitz, search_toeplitz
from oraclelearn.errors import InputError, Stopped
from oraclesolvers.bits import ones

TINY, SMALL = PRESETS["tiny"].code, PRESETS["small"].code
every_code = pytest.mark.parametrize("code", [preset.code for preset in PRESETS.values()], ids=PRESETS)


def random_word(code, rng):
    message = random_integer(code.message_bits, rng)
    return message, code.encode(message, code.random_coins(rng))


def test_field_products_match_the_aes_standard():
    field = Field(0x11B)
    assert (field.product[0x57, 0x83], field.product[0x57, 0x13], field.inverse[0x53]) == (0xC1, 0xFE, 0xCA)


@pytest.mark.parametrize(
    ("preset", "figures"),
    [
        ("tiny", (128, 48, 4, 2, 5, 8)),
        ("small", (256, 96, 4, 2, 9, 14)),
        ("full", (4096, 1152, 7, 3, 195, 67)),
    ],
)
def test_stored_matrices_have_their_stated_figures(preset, figures):
    code = PRESETS[preset].code
    inner = code.inner
    assert (
        code.length,
        code.coin_bits,
        inner.distance,
        inner.secrecy,
        code.correctable,
        code.secrecy,
    ) == figures


@pytest.mark.parametrize("errors", range(5))
def test_reed_solomon_corrects_errors_and_erasures_up_to_its_distance(errors):
    outer, rng = SMALL.outer, np.random.default_rng(errors)
    for _ in range(20):
        polynomial, order = rng.integers(16, size=8, dtype=np.uint8), rng.permutation(16)
        word, known = outer.encode(polynomial), np.ones(16, bool)
        word[order[: 8 - errors]] ^= rng.integers(1, 16, size=8 - errors, dtype=np.uint8)
        known[order[errors : 8 - errors]] = False
        assert np.array_equal(outer.decode(word, known), polynomial)


@every_code
def test_the_guaranteed_number_of_errors_is_corrected(code):
    """Besides random errors, ones aimed at pulling as many inner words as possible to another symbol."""
    rng, inner = np.random.default_rng(0), code.inner
    others = inner.words[1:].ravel()
    lightest = list(ones(int(others[np.bitwise_count(others).argmin()])))
    for _ in range(5):
        blocks = rng.permutation(code.outer.length)[:, None] * inner.width
        aimed = [(blocks + lightest[:flips]).ravel() for flips in range(2, len(lightest) + 1)]
        for positions in (rng.permutation(code.length), *aimed):
            message, word = random_word(code, rng)
            word[positions[: code.correctable]] ^= True
            assert code.decode(word) == message


@every_code
def test_erasures_decode_exactly_when_the_rank_says_so(code):
    rng, outcomes = np.random.default_rng(1), set()
    for share in np.linspace(0.2, 0.6, 20):
        (message, word), known = random_word(code, rng), rng.random(code.length) < share
        determined = code.leak(np.flatnonzero(known)) == code.message_bits
        assert code.decode_erasures(word & known, known) == (message if determined else None)
        outcomes.add(determined)
    assert outcomes == {False, True}


@every_code
def test_views_up_to_the_secrecy_threshold_leak_nothing(code):
    """Besides random views, ones packed into few inner words, where they reveal most."""
    rng, width = np.random.default_rng(2), code.inner.width
    for packed in (1, code.inner.secrecy + 1, code.inner.secrecy + 2, width):
        for _ in range(25):
            blocks = rng.permutation(code.outer.length)[:, None] * width
            view = (blocks + rng.permutation(width)[:packed]).ravel()[: code.secrecy]
            assert code.leak(view) == 0


def test_the_secrecy_threshold_is_tight():
    coin_free = [
        triple
        for triple in combinations(range(16), 3)
        if not any(sum(row >> j for j in triple) & 1 for row in TINY.inner.rows[:5])
    ]
    views = (
        [16 * block + j for block, triple in zip(blocks, triples, strict=True) for j in triple]
        for blocks in combinations(range(8), 3)
        for triples in combinations(coin_free, 3)
    )
    view = next(view for view in views if TINY.leak(view))
    assert len(view) == TINY.secrecy + 1


def test_rank_agrees_with_the_distribution_of_views():
    code = SecretCode(ReedSolomon(Field(0b111), 2, 3), Toeplitz(2, 2, 6, 0b100101101), 1)
    words = np.array([[code.encode(m, coins) for coins in range(1 << code.coin_bits)] for m in range(4)])
    rng, leaks = np.random.default_rng(3), set()
    for size in [*range(1, 16)] * 3:
        view = rng.permutation(code.length)[:size]
        distributions = {frozenset(Counter(map(bytes, of_message[:, view])).items()) for of_message in words}
        assert len(distributions) == 1 << code.leak(view)
        leaks.add(code.leak(view))
    assert leaks == {0, 1, 2}


def test_views_need_not_be_uniform():
    rng = np.random.default_rng(4)
    assert not any(random_word(SMALL, rng)[1][[1, 3, 7, 13]].sum() % 2 for _ in range(30))


def test_search_finds_an_inner_code_or_gives_up():
    rng = np.random.default_rng(5)
    found = search_toeplitz(4, 5, 16, secrecy=2, distance=3, rng=rng)
    coin_words = found.words[0]
    assert all(len(set(coin_words & (1 << a | 1 << b))) == 4 for a, b in combinations(range(16), 2))
    assert min(int(word).bit_count() for word in found.words.ravel()[1:]) >= 3
    with pytest.raises(Stopped):  # sixteen columns of four bits cannot be distinct and non-zero
        search_toeplitz(4, 4, 16, secrecy=2, distance=1, rng=rng, tries=200)


def test_the_wire_tap_code_serves_the_receiver_and_not_the_eavesdropper():
    rng = np.random.default_rng(6)
    assert all(SMALL.decode(transmit(SMALL, 4711, 0.03, rng)) == 4711 for _ in range(20))
    assert [max(tapped_bits(SMALL, p, rng) for _ in range(20)) for p in (0.1, 0.44)] == [16, 0]


@pytest.mark.parametrize(
    "call",
    [
        lambda: TINY.encode(256, 0),
        lambda: TINY.encode(0, -1),
        lambda: TINY.decode([0] * 127),
        lambda: TINY.decode([2] * 128),
        lambda: TINY.leak([128]),
        lambda: transmit(TINY, 0, 0.6, np.random.default_rng(0)),
        lambda: Field(0x15),
        lambda: ReedSolomon(Field(0x13), 4, 17),
        lambda: Toeplitz(16, 16, 32, 1),
        lambda: SecretCode(TINY.outer, PRESETS["full"].code.inner, 2),
    ],
)
def test_bad_arguments_are_refused(call):
    with pytest.raises(InputError):
        call()
