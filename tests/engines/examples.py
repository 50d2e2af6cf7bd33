"""A small instance of each built-in class."""

import random

from oraclelearn.classes.registry import parse_class
from oraclelearn.classes.sketch import Sketch
from oraclelearn.classes.table import Table
from oraclelearn.formats.netlist import Netlist
from oraclesolvers.graph import build
from oraclesolvers.words import select

INPUTS = 4
SPECS = [
    "dnf:terms=2,width=2",
    "dnf:width=1",
    "cnf:clauses=2,width=2",
    "cnf:width=1",
    "circuit:gates=2",
    "circuit:gates=2,basis=aig",
    "junta:k=2",
    "k:gates=1",
    "singleton",
    "monomial",
    "monotone-dnf:terms=2",
    "parity",
    "interval",
    "threshold",
    "decision-list:length=2",
    "decision-tree:depth=2",
]


def two_output_sketch():
    """y is any function of a and of b or c. z is y, or y ^ c."""

    def outputs(graph, bits):
        (a, *choices), table, (which, mix) = bits[:3], bits[3:7], bits[7:]
        y = select(graph, [a, select(graph, [which], choices)], table)
        return [y, graph.xor(y, graph.and_(mix, choices[1]))]

    return Sketch(Netlist(build(9, outputs), ("a", "b", "c", *(f"p{i}" for i in range(6))), ("y", "z")))


def random_table(inputs, concepts, seed):
    rng = random.Random(seed)
    return Table(inputs, tuple(rng.getrandbits(1 << inputs) for _ in range(concepts)))


SMALL_CLASSES = {spec: parse_class(spec, INPUTS) for spec in SPECS}
SMALL_CLASSES |= {"table": random_table(INPUTS, 11, seed=0), "sketch": two_output_sketch()}
