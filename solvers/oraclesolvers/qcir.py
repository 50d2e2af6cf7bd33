"""QCIR-G14, the circuit format for QBF. Formulas with quantifiers among their gates are made prenex."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import chain

from oraclesolvers.circuit import FALSE, XOR
from oraclesolvers.cnf import merged_blocks
from oraclesolvers.errors import InputError
from oraclesolvers.graph import Graph
from oraclesolvers.quantified import Blocks, Qbf, join_blocks

MAX_COPIED_GATES = 2_000_000  # by making a formula prenex

_STATEMENT = re.compile(r"(?:(\w+)\s*=\s*)?(\w+)\s*\(([^()]*)\)")
_LITERAL = re.compile(r"-?\w+")
_QUANTIFIERS = ("exists", "forall")
_ARITY = {"and": None, "or": None, "xor": 2, "ite": 3, "exists": 1, "forall": 1}


@dataclass(frozen=True)
class _Statement:
    line: int
    gate: str | None
    kind: str
    bound: list[str]  # the variables of a quantifier gate
    arguments: list[str]


@dataclass(frozen=True)
class _Prenex:
    """A subformula and its negation, each as a literal under the same blocks, which alternate from ∃."""

    true: int
    false: int
    blocks: Blocks = ()

    def __invert__(self) -> "_Prenex":
        return _Prenex(self.false, self.true, self.blocks)


def parse_qcir(text: str, source: str = "QCIR") -> Qbf:
    try:
        return _Builder().build(list(_statements(text)))
    except InputError as error:
        raise InputError(f"{source}{',' if str(error).startswith('line') else ':'} {error}") from None


def _statements(text: str) -> Iterator[_Statement]:
    for number, line in enumerate(text.split("\n"), 1):
        if not (line := line.partition("#")[0].strip()):
            continue
        match = _STATEMENT.fullmatch(line)
        if not match:
            raise InputError(
                f"line {number}: expected a statement such as g = and(a, -b), found {line[:40]!r}"
            )
        gate, kind = match[1], match[2].lower()
        if kind not in (_ARITY if gate else (*_QUANTIFIERS, "free", "output")):
            raise InputError(f"line {number}: unknown {'gate' if gate else 'statement'} {kind[:40]!r}")
        bound, _, rest = match[3].rpartition(";") if gate and kind in _QUANTIFIERS else ("", "", match[3])
        statement = _Statement(number, gate, kind, _words(bound, number), _words(rest, number))
        arity = 1 if kind == "output" else _ARITY[kind] if gate else None
        if arity not in (None, len(statement.arguments)):
            raise InputError(
                f"line {number}: {kind} takes {arity} argument(s), not {len(statement.arguments)}"
            )
        yield statement


def _words(text: str, line: int) -> list[str]:
    words = text.replace(",", " ").split()
    for word in words:
        if not _LITERAL.fullmatch(word):
            raise InputError(f"line {line}: {word[:40]!r} is not a name or a negated name")
    return words


class _Builder:
    def __init__(self) -> None:
        self.graph = Graph()
        self.value: dict[str, _Prenex] = {}
        self.copied = 0

    def build(self, statements: list[_Statement]) -> Qbf:
        outputs = [s for s in statements if s.kind == "output"]
        if len(outputs) != 1:
            raise InputError(f"expected one output(...) statement, found {len(outputs)}")
        names: list[list[str]] = [[]]
        for statement in statements:
            if not statement.gate and statement.kind != "output":
                if (len(names) % 2 == 0) != (statement.kind == "forall"):
                    names.append([])
                names[-1] += [self._declare(name, statement) for name in statement.arguments]
        for statement in statements:  # several gates may bind the same name
            for name in statement.bound:
                if name not in self.value:
                    self._declare(name, statement)
        self._build_gates([s for s in statements if s.gate])
        [output] = self._arguments(outputs[0])
        blocks = [[self.value[name].true for name in block] for block in names]
        blocks += [[]] * (len(blocks) % 2) + list(map(list, output.blocks)) if output.blocks else []
        stray = set(self.graph.support([output.true])).difference(*blocks)
        if stray:
            name = next(name for name, value in self.value.items() if value.true in stray)
            raise InputError(f"variable {name!r} is used outside its quantifier")
        return Qbf.of(self.graph, blocks, output.true, next(filter(None, names), []))

    def _declare(self, name: str, statement: _Statement) -> str:
        if name in self.value or name.startswith("-"):
            raise InputError(f"line {statement.line}: {name!r} is quantified twice, or negated")
        literal = self.graph.input()
        self.value[name] = _Prenex(literal, literal ^ 1)
        return name

    def _build_gates(self, statements: list[_Statement]) -> None:
        gates: dict[str, _Statement] = {}
        for statement in statements:
            assert statement.gate
            if statement.gate in gates or statement.gate in self.value:
                raise InputError(f"line {statement.line}: {statement.gate!r} is defined twice")
            gates[statement.gate] = statement
        uses = {name: [word.lstrip("-") for word in gate.arguments] for name, gate in gates.items()}
        try:
            order = list(TopologicalSorter(uses).static_order())
        except CycleError as error:
            name = error.args[1][0]
            raise InputError(f"line {gates[name].line}: gate {name!r} depends on itself") from None
        for name in order:
            if name in gates:
                self.value[name] = self._gate(gates[name])

    def _arguments(self, statement: _Statement) -> list[_Prenex]:
        for word in statement.arguments:
            if word.lstrip("-") not in self.value:
                raise InputError(
                    f"line {statement.line}: {word!r} is neither a quantified variable nor a gate"
                )
        return [~self.value[word[1:]] if word[0] == "-" else self.value[word] for word in statement.arguments]

    def _gate(self, statement: _Statement) -> _Prenex:
        parts = self._arguments(statement)
        if statement.kind == "and":
            return self._all(parts)
        if statement.kind == "or":
            return ~self._all([~part for part in parts])
        if statement.kind == "xor" and not any(part.blocks for part in parts):
            literal = self.graph.xor(parts[0].true, parts[1].true)
            return _Prenex(literal, literal ^ 1)
        if statement.kind in ("xor", "ite"):
            select, high, low = parts if statement.kind == "ite" else (parts[0], ~parts[1], parts[1])
            return ~self._all([~self._all([select, high]), ~self._all([~select, low])])
        bound = [self.value[name].true for name in dict.fromkeys(statement.bound)]
        return (
            self._exists(bound, parts[0]) if statement.kind == "exists" else ~self._exists(bound, ~parts[0])
        )

    def _all(self, parts: Sequence[_Prenex]) -> _Prenex:
        true, false = self.graph.all(p.true for p in parts), self.graph.any(p.false for p in parts)
        return _Prenex(true, false, join_blocks(part.blocks for part in parts))

    def _exists(self, bound: list[int], body: _Prenex) -> _Prenex:
        """The formula and its negation each get a copy of the variables, one under ∃ and one under ∀."""
        true, true_blocks = self._renamed(body.true, join_blocks([[bound], body.blocks]))
        false, false_blocks = self._renamed(body.false, [[], bound, *body.blocks])
        return _Prenex(true, false, join_blocks([true_blocks, false_blocks]))

    def _renamed(self, literal: int, blocks: Blocks) -> tuple[int, Blocks]:
        support = self.graph.support([literal])
        circuit = self.graph.extract(support, [literal])
        self.copied += len(circuit.gates) + len(blocks)
        if self.copied > MAX_COPIED_GATES:
            raise InputError(f"its nested quantifiers need over {MAX_COPIED_GATES:,} gates in prenex form")
        used = set(support)
        new = {bit: self.graph.input() for bit in chain(*blocks) if bit in used}
        [copy] = self.graph.apply(circuit, [new.get(bit, bit) for bit in support])
        return copy, [[new[bit] for bit in block if bit in new] for block in blocks]


def to_qcir(qbf: Qbf, comments: Sequence[str] = ()) -> str:
    """Cleansed and prenex. Inputs are numbered from 1, as in `qbf.to_qcnf()`."""
    matrix = qbf.matrix
    constant = matrix.inputs + len(matrix.gates) + 1  # a gate of its own, written only if it is used

    def name(literal: int) -> str:
        return f"{'-' * (literal & 1)}{literal >> 1 or constant}"

    gates = [
        f"{node} = {'xor' if kind == XOR else 'and'}({name(a)}, {name(b)})"
        for node, (kind, a, b) in enumerate(matrix.gates, matrix.inputs + 1)
    ]
    if any(literal >> 1 == FALSE for literal in chain(matrix.outputs, *(gate[1:] for gate in matrix.gates))):
        gates.insert(0, f"{constant} = or()")
    lines = [f"#QCIR-G14 {matrix.inputs + len(gates)}"]
    lines += [f"# {line}" for comment in comments for line in comment.splitlines()]
    for forall, block in merged_blocks(qbf.split(range(1, matrix.inputs + 1))):
        lines.append(f"{_QUANTIFIERS[forall]}({', '.join(map(str, block))})")
    return "\n".join([*lines, f"output({name(matrix.outputs[0])})", *gates]) + "\n"
