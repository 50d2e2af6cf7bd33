"""One flat, combinational BLIF model, with its external don't cares."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from oraclelearn.formats import names
from oraclelearn.formats.netlist import Netlist
from oraclelearn.formats.network import Network, sequential
from oraclelearn.formats.text import content_lines, excerpt, fault
from oraclesolvers.circuit import AND, FALSE, TRUE, Circuit
from oraclesolvers.graph import Graph, build

# Timing and layout, which do not change the function.
_IGNORED = (
    ".area",
    ".delay",
    ".wire",
    ".input_",
    ".output_",
    ".default_",
    ".max_",
    ".cname",
    ".attr",
    ".param",
)


@dataclass
class _Table:
    """The rows of a `.names` block. They list either its ones or its zeros."""

    width: int
    value: str = "1"
    rows: list[str] = field(default_factory=list)

    def add(self, line: int, words: list[str]) -> None:
        row, value = "".join(words[:-1]), words[-1]
        if len(row) != self.width or row.strip("01-") or value not in ("0", "1"):
            raise fault(
                line, f"expected {self.width} of 0, 1 and -, then 0 or 1, not {excerpt(' '.join(words))}"
            )
        if self.rows and value != self.value:
            raise fault(line, "the rows of one .names block must all end in 1 or all in 0")
        self.value = value
        self.rows.append(row)

    def __call__(self, graph: Graph, operands: list[int]) -> int:
        terms = (
            graph.all(
                operand ^ (symbol == "0")
                for operand, symbol in zip(operands, row, strict=True)
                if symbol != "-"
            )
            for row in self.rows
        )
        return graph.any(terms) ^ (self.value == "0")


def parse_blif(text: str) -> Netlist:
    statements = _statements(text)
    main: Network[str] = Network()
    last = _read_network(statements, main)
    circuit, dont_cares = main.circuit(), None
    if last == ".exdc":
        dont_cares = _read_dont_cares(statements, main, circuit)
    for line, words in statements:
        if words[0].lower() == ".model":
            break  # the first model is the design, and it uses no other
        raise fault(line, f"the model has ended, but {excerpt(' '.join(words))} follows")
    return Netlist(circuit, tuple(main.inputs), tuple(main.outputs), dont_cares)


def _statements(text: str) -> Iterator[tuple[int, list[str]]]:
    """Each line's words, joined with those of the next after a backslash."""
    words: list[str] = []
    first = 0
    for number, line in content_lines(text):
        first = first if words else number
        words += line.removesuffix("\\").split()
        if words and not line.endswith("\\"):
            yield first, words
            words = []
    if words:
        raise fault(first, "the file ends in the middle of a continued line")


def _read_network(statements: Iterator[tuple[int, list[str]]], network: Network[str]) -> str:
    """Read up to `.exdc` or the end, and return which it was."""
    table = None
    for line, words in statements:
        keyword, *signals = words[0].lower(), *words[1:]
        if not keyword.startswith("."):
            if table is None:
                raise fault(line, f"{excerpt(' '.join(words))} is outside any .names block")
            table.add(line, words)
            continue
        table = None
        if keyword in (".end", ".exdc"):
            return keyword
        if keyword == ".inputs":
            for name in signals:
                network.add_input(name, line)
        elif keyword == ".outputs":
            for name in signals:
                network.add_output(name, line)
        elif keyword == ".names" and signals:
            table = _Table(len(signals) - 1)
            network.define(signals[-1], line, signals[:-1], table)
        elif keyword in (".latch", ".mlatch", ".clock", ".start_kiss"):
            raise sequential(line, f"it has a {keyword}")
        elif keyword != ".model" and not keyword.startswith(_IGNORED):
            raise fault(
                line, f"{excerpt(' '.join(words))} is not supported; flatten the design to .names blocks"
            )
    return ".end"


def _read_dont_cares(
    statements: Iterator[tuple[int, list[str]]], main: Network[str], circuit: Circuit
) -> Circuit:
    """The `.exdc` network may leave out the ports, and the outputs that have no don't cares."""
    given: Network[str] = Network()
    _read_network(statements, given)
    network: Network[str] = Network()
    for name in main.inputs:
        network.add_input(name, main.definitions[name].line)
    for name, definition in given.definitions.items():
        if definition.operation:
            network.define(name, *definition)
    for name, line in main.outputs.items():
        network.add_output(name, line)
        if name not in network.definitions:
            network.define(name, line, (), _Table(0))
    free = network.circuit()

    def where_not_one(graph: Graph, x: list[int]) -> list[int]:
        return [
            graph.and_(a, b ^ 1) for a, b in zip(graph.apply(free, x), graph.apply(circuit, x), strict=True)
        ]

    return build(circuit.inputs, where_not_one)


def to_blif(netlist: Netlist) -> str:
    """Inputs and outputs share one set of names, so an output named like an input is renamed."""
    inputs = names.respell(netlist.input_names, names.word)
    outputs = names.respell(netlist.output_names, names.word, taken=inputs)
    for j, literal in enumerate(netlist.circuit.outputs):
        i = (literal >> 1) - 1
        if not literal & 1 and 0 <= i < len(inputs) and inputs[i] == netlist.output_names[j] not in outputs:
            outputs[j] = inputs[i]  # unless it is that input
    ports = [" ".join([".inputs", *inputs]), " ".join([".outputs", *outputs])]
    lines = [".model learned", *ports, *_blocks(netlist.circuit, inputs, outputs)]
    if netlist.dont_cares:
        lines += [".exdc", *ports, *_blocks(netlist.dont_cares, inputs, outputs)]
    return "\n".join([*lines, ".end", ""])


def _blocks(circuit: Circuit, inputs: Sequence[str], outputs: Sequence[str]) -> Iterator[str]:
    prefix = names.wire_prefix([*inputs, *outputs])
    signal = [f"{prefix}0", *inputs, *(f"{prefix}{i + 1}" for i in range(len(circuit.gates)))]
    if any(min(a, b) <= TRUE for _, a, b in circuit.gates):
        yield f".names {signal[0]}"
    for node, (kind, a, b) in enumerate(circuit.gates, circuit.inputs + 1):
        yield f".names {signal[a >> 1]} {signal[b >> 1]} {signal[node]}"
        for left, right in [(1, 1)] if kind == AND else [(0, 1), (1, 0)]:
            yield f"{left ^ a & 1}{right ^ b & 1} 1"
    through = set(inputs)
    for name, literal in zip(outputs, circuit.outputs, strict=True):
        if name in through:
            continue
        if literal in (FALSE, TRUE):
            yield f".names {name}" + "\n1" * literal
        else:
            yield f".names {signal[literal >> 1]} {name}\n{1 ^ literal & 1} 1"
