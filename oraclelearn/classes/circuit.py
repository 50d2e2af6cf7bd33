"""Circuits of bounded size, as Boolean chains (Knuth, The Art of Computer Programming, 7.1.2)."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

from oraclelearn.classes.base import ConceptClass
from oraclelearn.errors import InputError
from oraclesolvers.bits import pack, unpack
from oraclesolvers.circuit import AND, FALSE, Circuit
from oraclesolvers.graph import Graph, build, output_of
from oraclesolvers.words import equal, less

# Bits 0, 1 and 2 of an operator are its values where only the left, only the right and both operands
# are 1. Every gate is 0 where both are 0, since negations can be pushed to the output.
LEFT_ONLY, RIGHT_ONLY, EXCLUSIVE, BOTH, EITHER = 0b001, 0b010, 0b011, 0b100, 0b111
OPERATOR_BITS = 3
MAX_GATES = 100


class Step(NamedTuple):
    """A gate. Operands are nodes: 0 is the constant, then come the inputs, then the gates."""

    operator: int
    left: int
    right: int


@dataclass(frozen=True)
class Circuits(ConceptClass):
    """At most `gates` two-input gates. A name lists the steps, the output's node and its negation."""

    inputs: int
    gates: int
    basis: Literal["xaig", "aig"] = "xaig"

    def __post_init__(self) -> None:
        if self.gates > MAX_GATES:
            raise InputError(f"a bounded circuit has at most {MAX_GATES} gates; leave the size out for more")

    @property
    def _node_bits(self) -> int:
        return (self.inputs + self.gates).bit_length()

    @property
    def _step_bits(self) -> int:
        return OPERATOR_BITS + 2 * self._node_bits

    @property
    def name_bits(self) -> int:
        return self.gates * self._step_bits + self._node_bits + 1

    @property
    def operators(self) -> tuple[int, ...]:
        """Those that depend on both operands."""
        return (LEFT_ONLY, RIGHT_ONLY, BOTH, EITHER, *([EXCLUSIVE] if self.basis == "xaig" else []))

    def _steps(self, name: Sequence[int]) -> list[tuple[Sequence[int], Sequence[int], Sequence[int]]]:
        middle, size = OPERATOR_BITS + self._node_bits, self._step_bits
        steps = [name[i * size : (i + 1) * size] for i in range(self.gates)]
        return [(step[:OPERATOR_BITS], step[OPERATOR_BITS:middle], step[middle:]) for step in steps]

    def _output(self, name: Sequence[int]) -> Sequence[int]:
        return name[self.gates * self._step_bits : -1]

    def evaluate(self, graph: Graph, name: Sequence[int], x: Sequence[int]) -> int:
        nodes = [FALSE, *x]
        for operator, left, right in self._steps(name):
            a, b = _read(graph, left, nodes), _read(graph, right, nodes)
            nodes.append(graph.mux(a, graph.mux(b, operator[2], operator[0]), graph.and_(b, operator[1])))
        return graph.xor(_read(graph, self._output(name), nodes), name[-1])

    def valid(self, graph: Graph, name: Sequence[int]) -> int:
        rules = [_up_to(graph, self._output(name), self.inputs + self.gates)]
        for last, (operator, left, right) in enumerate(self._steps(name), self.inputs):
            rules += (_up_to(graph, left, last), _up_to(graph, right, last))
            if self.basis == "aig":
                rules.append(_is(graph, operator, EXCLUSIVE) ^ 1)
        return graph.all(rules)

    def canonical(self, graph: Graph, name: Sequence[int]) -> int:
        """Spare gates are all zeros and come first. The others obey the rules of a shortest chain:
        each is read, they are sorted, and none reads a gate together with an operand of that gate."""
        steps, rules = self._steps(name), []
        spare = [graph.any([*operator, *left, *right]) ^ 1 for operator, left, right in steps]
        for i, (operator, left, right) in enumerate(steps):
            node = self.inputs + 1 + i
            proper = graph.any(_is(graph, operator, known) for known in self.operators)
            rules.append(graph.or_(spare[i], graph.all((proper, graph.any(left), less(graph, left, right)))))
            readers = [operand for _, *operands in steps[i + 1 :] for operand in operands]
            read = graph.any(_is(graph, reader, node) for reader in readers or [self._output(name)])
            rules.append(graph.xor(read, spare[i]))
            if readers:
                rules.append(_is(graph, self._output(name), node) ^ 1)
            for _, later_left, later_right in steps[i + 1 :]:
                again = graph.or_(equal(graph, later_left, left), equal(graph, later_left, right))
                rules.append(graph.and_(_is(graph, later_right, node), again) ^ 1)
        for is_spare, (first, second) in zip(spare, pairwise(steps), strict=False):
            earlier, later = ([bit for field in step for bit in field] for step in (first, second))
            rules.append(graph.or_(is_spare, less(graph, earlier, later)))
        return graph.all(rules)

    def decode(self, name: int) -> tuple[list[Step], int]:
        """The steps, and the output as a literal."""
        bits = unpack(name, self.name_bits)
        steps = [Step(*map(pack, step)) for step in self._steps(bits)]
        return steps, 2 * pack(self._output(bits)) + bits[-1]

    def encode(self, steps: Sequence[Sequence[int]], output: int) -> int:
        name = output >> 1 | (output & 1) << self._node_bits
        for operator, left, right in reversed([*steps, *[(0, 0, 0)] * (self.gates - len(steps))]):
            name = name << self._step_bits | (right << self._node_bits | left) << OPERATOR_BITS | operator
        return name

    def concept(self, name: int) -> Circuit:
        steps, output = self.decode(name)

        def chain(graph: Graph, x: list[int]) -> int:
            nodes = [FALSE, *x]
            for operator, left, right in steps:
                nodes.append(_operate(graph, operator, nodes[left], nodes[right]))
            return nodes[output >> 1] ^ output & 1

        return build(self.inputs, chain)

    def transcribe(self, circuit: Circuit) -> int | None:
        """The name of this very circuit, if it is small enough as it stands."""
        circuit = output_of(circuit, 0)
        if len(circuit.gates) > self.gates:
            return None
        negated, steps = [0] * (self.inputs + 1), []
        for kind, a, b in circuit.gates:
            sign_a, sign_b = negated[a >> 1] ^ a & 1, negated[b >> 1] ^ b & 1
            if kind == AND:
                operator = (BOTH, RIGHT_ONLY, LEFT_ONLY, EITHER)[sign_a + 2 * sign_b]
            else:
                operator = EXCLUSIVE
            steps.append(Step(operator, a >> 1, b >> 1))
            negated.append(sign_a & sign_b if kind == AND else sign_a ^ sign_b)
        if any(step.operator not in self.operators for step in steps):
            return None
        (output,) = circuit.outputs
        return self.encode(steps, output ^ negated[output >> 1])


def _is(graph: Graph, field: Sequence[int], value: int) -> int:
    return equal(graph, field, unpack(value, len(field)))


def _up_to(graph: Graph, field: Sequence[int], most: int) -> int:
    return less(graph, unpack(most, len(field)), field) ^ 1


def _read(graph: Graph, field: Sequence[int], nodes: Sequence[int]) -> int:
    """Decoded once for all points, which gives a SAT solver one variable for each choice of operand."""
    return graph.any(graph.and_(_is(graph, field, i), node) for i, node in enumerate(nodes) if node != FALSE)


def _operate(graph: Graph, operator: int, a: int, b: int) -> int:
    """The operator as a single gate, or as none if it ignores an operand."""
    if operator == EXCLUSIVE:
        return graph.xor(a, b)
    if operator == EITHER:
        return graph.or_(a, b)
    if operator in (LEFT_ONLY, RIGHT_ONLY, BOTH):
        return graph.and_(a ^ (operator == RIGHT_ONLY), b ^ (operator == LEFT_ONLY))
    return {LEFT_ONLY | BOTH: a, RIGHT_ONLY | BOTH: b}.get(operator, FALSE)
