"""Known examples of a target, from a PLA or a CSV file."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from oraclelearn.errors import InputError
from oraclelearn.formats import names
from oraclelearn.formats.pla import Pla, parse_rows
from oraclelearn.formats.text import excerpt, fault, located
from oraclesolvers.bits import ones, pack, transpose, unpack
from oraclesolvers.circuit import Circuit
from oraclesolvers.files import format_of, read_text

MAX_EXAMPLES = 1_000_000
_VALUES = {"0": 0, "0.0": 0, "false": 0, "no": 0, "1": 1, "1.0": 1, "true": 1, "yes": 1}

Example = tuple[int, int, int]  # the line, the point and the outputs there


def read_examples(
    path: str | Path, input_names: Sequence[str], output_names: Sequence[str]
) -> dict[int, int]:
    """Each point with its outputs, packed as a teacher's `member` answers. Columns are matched by name."""
    readers = {".pla": _pla_examples, ".csv": _csv_examples, ".tsv": _csv_examples}
    if format_of(path) not in readers:
        raise InputError(
            f"cannot read examples from {path}: the name must end in one of {', '.join(readers)}"
        )
    text = read_text(path)
    known: dict[int, tuple[int, int]] = {}
    with located(path):
        for line, x, outputs in readers[format_of(path)](text, input_names, output_names):
            if known.setdefault(x, (outputs, line))[0] != outputs:
                raise fault(line, f"line {known[x][1]} has the same inputs and another output")
            if len(known) > MAX_EXAMPLES:
                raise fault(line, f"there are more examples than the limit of {MAX_EXAMPLES:,}")
    return {x: outputs for x, (outputs, _) in known.items()}


def _columns(found: Sequence[str], wanted: Sequence[str], line: int) -> list[int]:
    """Where each wanted name is. They go by position only if there is no choice, or one side has no names."""
    found = _spelt_as(found, wanted)
    nameless = len(wanted) == 1 or _are_defaults(found) or _are_defaults(wanted)
    if nameless and len(found) == len(wanted) and set(found).isdisjoint(wanted):
        return list(range(len(wanted)))
    uses, position = Counter(found), {name: i for i, name in enumerate(found)}
    for name in wanted:
        if uses[name] != 1:
            raise fault(line, f"expected one column named {excerpt(name)}, but found {uses[name]}")
    return [position[name] for name in wanted]


def _are_defaults(labels: Sequence[str]) -> bool:
    return tuple(labels) in (names.input_names(len(labels)), names.output_names(len(labels)))


def _spelt_as(found: Sequence[str], wanted: Sequence[str]) -> list[str]:
    """`Fast Math` stands for `--fast-math`, unless that is there itself or another name fits too."""

    def letters(name: str) -> str:
        return re.sub(r"[\W_]", "", name).casefold()

    present, exact, uses = set(found), set(wanted), Counter(map(letters, wanted))
    spelling = {letters(name): name for name in wanted if name not in present and uses[letters(name)] == 1}
    return [cell if cell in exact or not cell else spelling.get(letters(cell), cell) for cell in found]


def _pla_examples(text: str, input_names: Sequence[str], output_names: Sequence[str]) -> Iterator[Example]:
    """Every point that a row covers is an example, with the value that the PLA gives it."""
    pla = parse_rows(text)
    netlist = pla.netlist()
    inputs = _pla_columns(pla, ".i", ".ilb", input_names)
    outputs = _pla_columns(pla, ".o", ".ob", output_names)
    line_of = _points(pla)
    points = list(line_of)

    def at_points(circuit: Circuit) -> list[int]:
        columns = circuit.at(points)
        return transpose([columns[j] for j in outputs], len(points))

    free = at_points(netlist.dont_cares) if netlist.dont_cares else [0] * len(points)
    for x, value, unknown in zip(points, at_points(netlist.circuit), free, strict=True):
        if not unknown:
            yield line_of[x], pack(x >> i & 1 for i in inputs), value
        elif unknown.bit_count() < len(outputs):
            raise fault(line_of[x], "an example needs a value for every output, but one is a don't care")


def _pla_columns(pla: Pla, size: str, labels: str, wanted: Sequence[str]) -> list[int]:
    if pla.size(size) != len(wanted):
        raise fault(pla.header[size][0], f"{size} is {pla.size(size)}, but the target has {len(wanted)}")
    line, found = pla.header.get(labels, (0, list(wanted)))
    return _columns(found, wanted, line)


def _points(pla: Pla) -> dict[int, int]:
    """The points of all rows, each with the first line that covers it."""
    line_of: dict[int, int] = {}
    every_input, total = (1 << pla.size(".i")) - 1, 0
    for line, cube, _ in pla.rows:
        free = list(ones(every_input ^ cube.mask))
        total += 1 << len(free)
        if total > MAX_EXAMPLES:
            raise fault(line, f"the rows cover more points than the limit of {MAX_EXAMPLES:,}")
        for bits in range(1 << len(free)):
            x = cube.value | sum(bit << i for bit, i in zip(unpack(bits, len(free)), free, strict=True))
            line_of.setdefault(x, line)
    return line_of


def _csv_examples(text: str, input_names: Sequence[str], output_names: Sequence[str]) -> Iterator[Example]:
    rows = _csv_rows(text)
    wanted = [*input_names, *output_names]
    # A title may come before the header. With no header, the first row of values comes in its place.
    start = next((i for i, (_, cells) in enumerate(rows) if sum(map(bool, cells)) >= len(wanted)), None)
    if start is None:
        raise fault(
            1, f"no row has a column for each of {len(input_names)} inputs and {len(output_names)} outputs"
        )
    for line, cells in rows[:start]:
        if cells[0].lower() in _VALUES:
            raise fault(line, f"the row has fewer than {len(wanted)} values")
    line, header = rows[start]
    if header == wanted or not any(cell.lower() in _VALUES for cell in set(header) - set(wanted)):
        columns = _csv_columns(header, input_names, output_names, line)
        start += 1
    elif len(header) == len(wanted):
        columns = list(range(len(wanted)))
    else:
        raise fault(line, f"without a header, a row must have {len(wanted)} values, not {len(header)}")
    for line, cells in rows[start:]:
        if len(cells) > len(header):
            raise fault(line, f"the row has {len(cells)} cells, but the first has {len(header)}")
        bits = [_bit(cells[i] if i < len(cells) else "", line, i) for i in columns]
        yield line, pack(bits[: len(input_names)]), pack(bits[len(input_names) :])


def _csv_rows(text: str) -> list[tuple[int, list[str]]]:
    """The rows that hold something, without trailing empty cells."""
    reader = csv.reader(io.StringIO(text), delimiter=max(",;\t", key=text.count), skipinitialspace=True)
    rows = []
    try:
        for row in reader:
            cells = [cell.strip().removeprefix("'") for cell in row]  # a spreadsheet needs '--flag
            while cells and not cells[-1]:
                cells.pop()
            if cells and not cells[0].startswith("# "):  # a comment, unlike a spreadsheet's #REF!
                rows.append((reader.line_num, cells))
    except csv.Error as error:
        raise fault(reader.line_num, str(error)) from None
    return rows


def _csv_columns(
    header: list[str], input_names: Sequence[str], output_names: Sequence[str], line: int
) -> list[int]:
    """The columns of the inputs, then of the outputs. If only the outputs are left, their names are free."""
    header = _spelt_as(header, [*input_names, *output_names])
    by_position = set(header).isdisjoint(input_names) and len(header) == len(input_names) + len(output_names)
    inputs = _columns(header[: len(input_names)] if by_position else header, input_names, line)
    rest = sorted(i for i in set(range(len(header))) - set(inputs) if header[i])
    return inputs + [rest[i] for i in _columns([header[i] for i in rest], output_names, line)]


def _bit(cell: str, line: int, column: int) -> int:
    if cell.lower() not in _VALUES:
        raise fault(line, f"column {column + 1} must be 0, 1, true, false, yes or no, not {excerpt(cell)}")
    return _VALUES[cell.lower()]
