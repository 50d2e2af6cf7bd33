"""The representation problem REP(C) of Section 5: is this function in the class, and under which name?"""

from oraclelearn.classes.base import AnyClass, ConceptClass, Unbounded
from oraclelearn.classes.circuit import Circuits
from oraclelearn.classes.dnf import Dnf
from oraclelearn.classes.enumeration import INSTANT_WORDS, enumerate_concepts, fits
from oraclelearn.covers import cover_of
from oraclelearn.errors import Stopped
from oraclesolvers.circuit import Circuit
from oraclesolvers.graph import Graph
from oraclesolvers.qbf import QbfSolver


def find_name(concepts: ConceptClass, circuit: Circuit, conflicts: int | None = None) -> int | None:
    """A name of the circuit's function, or None if there is proved to be none.

    Raises Undecided if a SAT call needs more than `conflicts`.
    """
    name = transcribe(concepts, circuit)
    if name is not None:
        return name
    if fits(concepts, INSTANT_WORDS):
        listed = enumerate_concepts(concepts)
        index = listed.index(circuit.truth_tables()[0])
        return None if index is None else listed.name(index)
    graph = Graph()
    bits, x = graph.inputs(concepts.name_bits), graph.inputs(concepts.inputs)
    solver = QbfSolver(graph)
    solver.require(graph.and_(concepts.valid(graph, bits), concepts.canonical(graph, bits)))
    solver.require(graph.xor(concepts.evaluate(graph, bits, x), graph.apply(circuit, x)[0]) ^ 1, x)
    return solver.value(bits) if solver.solve(conflicts=conflicts) else None


def express(hypotheses: AnyClass, circuit: Circuit, conflicts: int | None = None) -> Circuit | None:
    """The circuit's function as a member of the class, or None if it is proved to be none."""
    if isinstance(hypotheses, Unbounded):
        return circuit
    name = find_name(hypotheses, circuit, conflicts)
    return None if name is None else hypotheses.concept(name)


def as_hypothesis(hypotheses: AnyClass, concepts: AnyClass, concept: Circuit) -> Circuit | None:
    """`express` for a member of `concepts`, which needs no search where the two classes are one."""
    return concept if hypotheses == concepts else express(hypotheses, concept)


def transcribe(concepts: ConceptClass, circuit: Circuit) -> int | None:
    """A name read off the circuit with no search. None proves nothing."""
    if isinstance(concepts, Circuits):
        return concepts.transcribe(circuit)
    if isinstance(concepts, Dnf):
        try:
            cover = cover_of(~circuit if concepts.negated else circuit, limit=4 * concepts.terms + 4)
        except Stopped:
            return None
        return concepts.name_of(cover) if concepts.admits(cover) else None
    return None
