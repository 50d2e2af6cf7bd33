"""Linear classes, against brute force and at sizes where nothing else ends."""

import math
import random

import numpy as np
import pytest

from oraclelearn import Netlist, learn
from oraclelearn.classes.junta import Junta
from oraclelearn.classes.simple import Parity
from oraclelearn.classes.sketch import Sketch
from oraclelearn.protocols import MEM, Protocol
from oraclelearn.version_spaces.linear import LinearSpace, is_linear
from oraclesolvers.graph import build
from tests.engines.brute_force import table_of, valid_names
from tests.engines.test_sample import evidence_about, fits


def polynomial():
    """One monomial comes twice, so each concept has two names. The constant term is fixed at 1."""

    def value(graph, bits):
        (a, b, c, d), name = bits[:4], bits[4:]
        monomials = [[a], [a], [b, c], [a, b ^ 1, c, d], [d], [c, d], [b]]
        return graph.parity(graph.all([u, *term]) for u, term in zip(name, monomials, strict=True)) ^ 1

    return Sketch(Netlist(build(11, value), (*"abcd", *(f"p{i}" for i in range(7))), ("y",)))


def test_linear_classes_are_recognised():
    classes = Parity(5), polynomial(), Parity(5, 2), Junta(4, 1)
    assert list(map(is_linear, classes)) == [True, True, False, False]


@pytest.mark.parametrize("seed", range(16))
def test_the_names_are_counted_exactly(seed):
    concepts = polynomial()
    evidence = evidence_about(table_of(concepts, random.Random(seed).getrandbits(7)), 4, seed // 2, seed)
    tables = [table for name in valid_names(concepts) if fits(table := table_of(concepts, name), evidence)]
    space = LinearSpace(concepts, Protocol((MEM,), concepts), evidence, np.random.default_rng(seed))
    space.update()
    assert space.bits_left() == math.log2(len(tables))
    assert space.is_ambiguous() == (len(set(tables)) > 1)
    assert table_of(concepts, space.heaviest()[0]) in tables


@pytest.mark.parametrize("protocol", ["eq", "mem", "sub"])
def test_a_long_parity_takes_a_query_for_each_input(protocol):
    concepts = Parity(70)
    name = random.Random(0).getrandbits(70)
    result = learn(concepts.concept(name), concepts=concepts, protocol=protocol, check=False)
    assert result.circuit.at([1 << i for i in range(70)]) == [name]
    assert result.queries.total <= 70


def test_a_target_that_is_not_linear():
    assert (
        learn("x0 ^ x1 & x2", inputs=[f"x{i}" for i in range(24)], concepts="parity").status == "not-in-class"
    )
