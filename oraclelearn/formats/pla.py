"""Espresso's PLA format, of types f, fd, fr, fdr, r and dr."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from oraclelearn.cubes import Cover, Cube
from oraclelearn.formats import names
from oraclelearn.formats.netlist import Netlist, covers_of
from oraclelearn.formats.text import (
    MAX_GATES,
    MAX_PORTS,
    check_distinct,
    content_lines,
    count,
    excerpt,
    fault,
)
from oraclesolvers.bits import from_text, to_text
from oraclesolvers.circuit import FALSE, Circuit
from oraclesolvers.graph import Graph
from oraclesolvers.sat import satisfy

TYPES = ("f", "fd", "fr", "fdr", "r", "dr")
_SYMBOLS_OF_SET = {"f": "14", "d": "-2", "r": "0"}  # the on-set, the don't cares and the off-set
_HEADER = (".i", ".o", ".p", ".ilb", ".ob", ".type")
_IGNORED = (".phase", ".model", ".name")  # they do not change the function
_TO_MASK, _TO_VALUE = str.maketrans("01-2", "1100"), str.maketrans("-2", "00")


class Row(NamedTuple):
    line: int
    cube: Cube
    outputs: str


@dataclass
class Pla:
    """A file's header and rows, checked against each other."""

    header: dict[str, tuple[int, list[str]]] = field(default_factory=dict)  # keyword: line, arguments
    rows: list[Row] = field(default_factory=list)

    def size(self, keyword: str, limit: int = MAX_PORTS) -> int:
        line, words = self.header[keyword]
        return count(" ".join(words), limit, keyword, line)

    def labels(self, keyword: str, default: tuple[str, ...]) -> tuple[str, ...]:
        line, words = self.header.get(keyword, (0, list(default)))
        if len(words) != len(default):
            raise fault(line, f"{keyword} has {len(words)} names, but the header promises {len(default)}")
        check_distinct(words, line)
        return tuple(words)

    @property
    def type(self) -> str:
        line, words = self.header.get(".type", (0, ["fd"]))
        if (kind := " ".join(words).lower()) not in TYPES:
            raise fault(line, f".type must be one of {', '.join(TYPES)}, not {excerpt(kind)}")
        return kind

    def members(self, letter: str) -> list[list[Row]]:
        """For each output, the rows that belong to the set f, d or r."""
        found: list[list[Row]] = [[] for _ in range(self.size(".o"))]
        if letter in self.type:
            symbol = re.compile(f"[{_SYMBOLS_OF_SET[letter]}]")
            for row in self.rows:
                for match in symbol.finditer(row.outputs):
                    found[match.start()].append(row)
        return found

    def netlist(self) -> Netlist:
        """A point in both the on-set and the don't cares is 1, which is right under either reading."""
        input_names = self.labels(".ilb", names.input_names(self.size(".i")))
        output_names = self.labels(".ob", names.output_names(self.size(".o")))
        graph = Graph()
        x = graph.inputs(len(input_names))
        term = {row.line: row.cube.literal(graph, x) for row in self.rows}
        sets = {letter: self.members(letter) for letter in "fdr"}
        outputs, free = [], []
        for j, name in enumerate(output_names):
            on, dont_care, off = (graph.any(term[row.line] for row in sets[letter][j]) for letter in "fdr")
            if "f" not in self.type:
                on = graph.or_(off, dont_care) ^ 1
            elif "r" in self.type:
                _check_disjoint(graph.extract(x, [graph.and_(on, off)]), sets["f"][j], sets["r"][j], name)
                dont_care = off ^ 1
            outputs.append(on)
            free.append(graph.and_(dont_care, on ^ 1))
        dont_cares = graph.extract(x, free) if set(free) != {FALSE} else None
        if dont_cares and satisfy(dont_cares) is None:
            dont_cares = None
        covers = tuple(tuple(row.cube for row in rows) for rows in sets["f"]) if "f" in self.type else None
        return Netlist(graph.extract(x, outputs), input_names, output_names, dont_cares, covers)


def parse_pla(text: str) -> Netlist:
    return parse_rows(text).netlist()


def parse_rows(text: str) -> Pla:
    pla, lines, number = Pla(), content_lines(text), 1
    for number, line in lines:
        if not line.startswith("."):
            if not (".i" in pla.header and ".o" in pla.header):
                raise fault(number, f"expected .i and .o before {excerpt(line)}")
            pla.rows.append(_row(number, line, lines, pla.size(".i"), pla.size(".o")))
            continue
        keyword, *words = line.split()
        keyword = keyword.lower()
        if keyword in (".e", ".end"):
            break
        if keyword in pla.header:
            raise fault(number, f"{keyword} was already given on line {pla.header[keyword][0]}")
        if keyword not in _HEADER + _IGNORED:
            raise fault(
                number, f"{excerpt(keyword)} is not supported; a PLA may use {', '.join(_HEADER)} and .e"
            )
        pla.header[keyword] = number, words
    if extra := next(lines, None):
        raise fault(extra[0], f"the PLA ended on line {number}, but {excerpt(extra[1])} follows")
    if not (".i" in pla.header and ".o" in pla.header and pla.size(".o")):
        raise fault(number, "a PLA needs .i and .o, and at least one output")
    if ".p" in pla.header and (promised := pla.size(".p", MAX_GATES)) != len(pla.rows):
        raise fault(pla.header[".p"][0], f".p promises {promised} rows, but the file has {len(pla.rows)}")
    return pla


def _row(number: int, line: str, rest: Iterator[tuple[int, str]], inputs: int, outputs: int) -> Row:
    """A row may run on over several lines, but it ends where a line does."""
    parts = [line.replace("|", " ").split()]
    found = length = sum(map(len, parts[0]))
    while length < inputs + outputs and (more := next(rest, None)) and not more[1].startswith("."):
        parts.append(more[1].replace("|", " ").split())
        length += sum(map(len, parts[-1]))
    symbols = "".join(word for words in parts for word in words)
    # Lines that are all split alike are whole rows of the wrong width, even if they add up to one row.
    alike = len(parts) > 1 and len(parts[0]) > 1 and len({tuple(map(len, words)) for words in parts}) == 1
    if length != inputs + outputs or alike:
        raise fault(
            number,
            f"the row has {found} symbols, but .i {inputs} and .o {outputs} ask for {inputs + outputs}",
        )
    left, right = symbols[:inputs], symbols[inputs:]
    if bad := left.strip("01-2"):
        raise fault(number, f"an input must be 0, 1 or -, not {bad[0]!r}")
    if bad := right.strip("01-~234"):
        raise fault(number, f"an output must be 0, 1, - or ~, not {bad[0]!r}")
    return Row(number, Cube(from_text(left.translate(_TO_MASK)), from_text(left.translate(_TO_VALUE))), right)


def _check_disjoint(both: Circuit, on: Sequence[Row], off: Sequence[Row], name: str) -> None:
    if (x := satisfy(both)) is not None:
        one, zero = (next(row.line for row in rows if row.cube.holds(x)) for rows in (on, off))
        raise fault(zero, f"{excerpt(name)} is 0 at {to_text(x, both.inputs)}, but line {one} makes it 1")


def to_pla(netlist: Netlist) -> str:
    """Outputs that have a term in common share its row."""
    inputs, outputs = len(netlist.input_names), len(netlist.output_names)
    dont_cares: tuple[Cover, ...] = covers_of(netlist.dont_cares) if netlist.dont_cares else ()
    rows: dict[Cube, list[str]] = {}
    for symbol, covers in (("-", dont_cares), ("1", netlist.two_level())):
        for j, cover in enumerate(covers):
            for cube in cover:
                rows.setdefault(cube, ["0"] * outputs)[j] = symbol
    rows = rows or {Cube(0, 0): ["0"] * outputs}  # ABC fails on a PLA with no row
    lines = [
        f".i {inputs}",
        f".o {outputs}",
        " ".join([".ilb", *names.respell(netlist.input_names, names.word)]),
        " ".join([".ob", *names.respell(netlist.output_names, names.word)]),
        f".p {len(rows)}",
        *(f"{cube.text(inputs)} {''.join(symbols)}" for cube, symbols in rows.items()),
        ".e",
    ]
    return "\n".join(lines) + "\n"
