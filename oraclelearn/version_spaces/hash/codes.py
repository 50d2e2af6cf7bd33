"""The bits that are hashed. Any one-to-one code of the names will do, and a dense one does best.

To find a name in a cell, a solver wades through the bit strings that satisfy the XORs and are no name.
"""

from collections.abc import Sequence

from oraclelearn.classes.base import ConceptClass
from oraclelearn.classes.dnf import Dnf
from oraclesolvers.circuit import FALSE, TRUE, Circuit
from oraclesolvers.graph import Graph, build


def decoder(concepts: ConceptClass) -> Circuit:
    """From a code to whether it is valid, followed by the bits of its name."""
    if not (isinstance(concepts, Dnf) and concepts.width and 2 * concepts.width <= concepts.inputs):
        return build(concepts.name_bits, lambda graph, name: [concepts.valid(graph, name), *name])
    n, size = concepts.inputs, concepts.inputs + concepts.width

    def decode(graph: Graph, code: list[int]) -> list[int]:
        fields = [code[at : at + size] for at in range(0, len(code), size)]
        terms = [_narrow_term(graph, field[:n], field[n:]) for field in fields]
        return [graph.all(valid for valid, _ in terms), *(bit for _, name in terms for bit in name)]

    return build(size * concepts.terms, decode)


def _narrow_term(graph: Graph, used: Sequence[int], signs: Sequence[int]) -> tuple[int, list[int]]:
    """A term as the inputs that it uses and a sign for each of those. Spare signs are 0.

    The absent term uses no input and has its first sign set.
    """
    positive, negative = [], []
    passed = [TRUE] + [FALSE] * (len(signs) + 1)  # passed[k]: at least k inputs so far are used
    for bit in used:
        sign = graph.any(graph.all((passed[k], passed[k + 1] ^ 1, sign)) for k, sign in enumerate(signs))
        positive.append(graph.and_(bit, sign))
        negative.append(graph.and_(bit, sign ^ 1))
        passed[1:] = [graph.or_(passed[k + 1], graph.and_(passed[k], bit)) for k in range(len(signs) + 1)]
    absent = graph.and_(passed[1] ^ 1, signs[0])
    positive[0], negative[0] = graph.or_(positive[0], absent), graph.or_(negative[0], absent)
    spare_is_set = graph.any(graph.and_(signs[k], passed[k + 1] ^ 1) for k in range(1, len(signs)))
    return graph.or_(passed[-1], spare_is_set) ^ 1, positive + negative
