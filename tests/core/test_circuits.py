import random

import numpy as np
import pytest

from oraclesolvers import words
from oraclesolvers.bits import from_text, to_text, transpose, unpack
from oraclesolvers.graph import Graph, build


@pytest.mark.parametrize("seed", range(20))
def test_folding_and_hashing_keep_the_function(seed):
    rng, graph = random.Random(seed), Graph()
    x = graph.inputs(4)
    signals = [(0, [0] * 16), *((x[i], [m >> i & 1 for m in range(16)]) for i in range(4))]
    operations = [(graph.and_, min), (graph.or_, max), (graph.xor, int.__xor__)]
    for _ in range(40):
        picked = [(*rng.choice(signals), rng.getrandbits(1)) for _ in range(2)]
        (a, left), (b, right) = (
            (literal ^ sign, [v ^ sign for v in values]) for literal, values, sign in picked
        )
        gate, rule = rng.choice(operations)
        signals.append((gate(a, b), list(map(rule, left, right))))
    circuit = graph.extract(x, [literal for literal, _ in signals])
    assert [unpack(table, 16) for table in circuit.truth_tables()] == [values for _, values in signals]


def test_word_circuits_against_arithmetic():
    def define(graph, x):
        a, b = x[:3], x[3:]
        counts = [words.at_least(graph, x, count) for count in range(8)]
        return [words.less(graph, a, b), words.equal(graph, a, b), words.select(graph, a[:2], b), *counts]

    circuit = build(6, define)
    for m in range(64):
        a, b = m & 7, m >> 3
        assert unpack(circuit(m), 11) == [
            a < b,
            a == b,
            b >> (a & 3) & 1,
            *(m.bit_count() >= c for c in range(8)),
        ]


def test_integers_and_arrays_simulate_alike_past_64_inputs():
    rng = random.Random(0)
    circuit = build(200, lambda graph, x: graph.xor(graph.and_(x[3], x[199] ^ 1), x[64]))
    points = [rng.getrandbits(200) for _ in range(64)]
    expected = [(x >> 3 & ~x >> 199 ^ x >> 64) & 1 for x in points]
    arrays = [np.array([column], np.uint64) for column in transpose(points, 200)]
    assert unpack(circuit.at(points)[0], 64) == expected
    assert unpack(int(circuit.simulate(arrays, ~np.uint64(0))[0][0]), 64) == expected


def test_character_i_is_bit_i():
    assert (to_text(0b0011, 5), from_text("11000"), to_text(0, 0), from_text("")) == ("11000", 3, "", 0)
