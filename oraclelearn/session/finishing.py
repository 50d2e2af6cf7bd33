"""From a learner's last hypothesis to the formula that is shown."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from oraclelearn.classes.base import AnyClass, ConceptClass, Unbounded
from oraclelearn.covers import MAX_TABLE_INPUTS, MAX_TERMS, cover_of, reduce_cover
from oraclelearn.domain.terms import prime_terms, term_of, terms_circuit, terms_formula
from oraclelearn.errors import Undecided
from oraclelearn.formula import circuit_formula, cover_formula
from oraclelearn.learners.base import Hypothesis
from oraclelearn.learners.structure.diagram import Library
from oraclelearn.logic.cubes import Cube, cover_circuit
from oraclelearn.logic.diagrams import reading_order
from oraclelearn.logic.shrinking import shrunk
from oraclelearn.observations import Observations
from oraclelearn.session.outcome import Output, Status
from oraclesolvers.circuit import Circuit
from oraclesolvers.graph import build, output_of
from oraclesolvers.limits import seconds_left, time_limit

MOST_TERMS, MOST_NARROW_TERMS = 300, 2000
LEAST_WORK, WORK_A_ROW = 200_000_000, 15_000  # of shrinking: about a tenth of what learning takes


def testable(observations: Observations) -> Circuit:
    """Where the target can answer, for all that is known."""
    domain = observations.domain
    skipped = cover_circuit((Cube.point(x, domain.bits) for x in observations.skipped), domain.bits)
    return build(domain.bits, lambda g, x: g.and_(g.apply(domain.allowed, x)[0], g.apply(skipped, x)[0] ^ 1))


def as_it_stands(output: Output, hypothesis: Hypothesis, concepts: AnyClass) -> Output:
    """With no search, so that it can follow a time limit or Ctrl-C."""
    circuit, name, cover, labels = (
        hypothesis.circuit,
        hypothesis.name,
        hypothesis.cover,
        output.domain.bit_names,
    )
    if isinstance(concepts, ConceptClass) and name is not None:
        formula = concepts.formula(name, labels)
    else:
        formula = circuit_formula(circuit, labels) if cover is None else cover_formula(cover, labels)
    return replace(output, formula=formula, circuit=circuit, cover=cover, name=name, known_terms=None)


def tidied(output: Output, concepts: AnyClass, observations: Observations) -> Output:
    """The same function as a reduced member of the class. It stays as it is if it has no small DNF or CNF."""
    with suppress(Undecided):
        return _reduced(output, concepts, observations)
    return output


def shrunk_together(
    outputs: Mapping[int, Output], concepts: AnyClass, library: Library, observations: Observations
) -> dict[int, Output]:
    """Where structure was sought, the finished outputs as parts of one small circuit."""
    if not isinstance(concepts, Unbounded) or concepts.form == "cnf":
        return {}
    circuits = {j: out.circuit for j, out in outputs.items() if out.circuit and out.status != Status.STOPPED}
    is_two_level = {j: outputs[j].cover is not None or outputs[j].known_terms is not None for j in circuits}
    if not circuits or (all(is_two_level.values()) and not library.diagrams.outputs):
        return {}
    whole = build(concepts.inputs, lambda graph, x: [graph.apply(one, x)[0] for one in circuits.values()])
    with time_limit(seconds_left() / 2):
        small = shrunk(whole, LEAST_WORK + WORK_A_ROW * len(observations.rows), library.diagrams.order)
    if small is whole:
        return {}
    found = {j: replace(outputs[j], circuit=output_of(small, place)) for place, j in enumerate(circuits)}
    return {j: out if is_two_level[j] else _reworded(out, circuits[j]) for j, out in found.items()}


def _reworded(output: Output, old: Circuit) -> Output:
    """A shared gate may bring in inputs that do not matter to this output. Its formula is spared those."""
    assert output.circuit and output.formula
    if not set(reading_order(output.circuit)) <= set(reading_order(old)):
        return output
    formula = circuit_formula(output.circuit, output.domain.bit_names)
    return replace(output, formula=min(output.formula, formula, key=len))


def _most_terms(circuit: Circuit) -> int:
    """Beyond which the circuit says it better. Terms over few inputs are quick to list."""
    read = {literal >> 1 for gate in circuit.gates for literal in gate[1:]}
    narrow = sum(node <= circuit.inputs for node in read) <= MAX_TABLE_INPUTS
    return max(MOST_NARROW_TERMS if narrow else MOST_TERMS, min(len(circuit.gates), MAX_TERMS))


def _reduced(output: Output, concepts: AnyClass, observations: Observations) -> Output:
    domain, circuit, cover = output.domain, output.circuit, output.cover
    assert circuit is not None
    form = concepts.form if isinstance(concepts, Unbounded) else None
    if (form == "dnf" or cover is not None) and (not domain.is_flags or domain.valid or observations.skipped):
        seeds = (term_of(domain, cube) for cube in cover or ())
        terms = prime_terms(domain, circuit, testable(observations), seeds)
        formula, circuit = terms_formula(domain, terms), terms_circuit(domain, terms)
        return replace(output, formula=formula, circuit=circuit, cover=None, known_terms=terms)
    if isinstance(concepts, ConceptClass):
        name = output.name if concepts.inputs == domain.bits else None  # else it names several outputs
        return (
            output
            if name is None
            else as_it_stands(output, Hypothesis.of(concepts, concepts.simplified(name)), concepts)
        )
    if form == "cnf":
        zeros = reduce_cover(cover_of(~circuit, _most_terms(circuit)), domain.bits)
        formula = cover_formula(zeros, domain.bit_names, negated=True)
        return replace(output, formula=formula, circuit=~cover_circuit(zeros, domain.bits), cover=None)
    if form == "dnf" or cover is not None:
        cover = reduce_cover(cover_of(circuit, _most_terms(circuit)) if cover is None else cover, domain.bits)
        return as_it_stands(output, Hypothesis(cover_circuit(cover, domain.bits), cover=cover), concepts)
    return output
