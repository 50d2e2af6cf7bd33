"""Known examples of a target, from a PLA or a CSV file."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from oraclelearn.errors import InputError
from oraclelearn.formats import names
from oraclelearn.formats.cells import Column, Table, parse_table
from oraclelearn.formats.pla import Pla, parse_rows
from oraclelearn.formats.rows import Row
from oraclelearn.formats.table import holds_verdicts, is_outcome, means_failure, parse_bit_table, rows_of
from oraclelearn.formats.text import excerpt, fault, located, read_commented
from oraclesolvers.bits import from_text, ones, pack, transpose
from oraclesolvers.circuit import Circuit
from oraclesolvers.files import format_of
from oraclesolvers.limits import check_time

MAX_EXAMPLES = 1_000_000

Example = tuple[int, int, int]  # the line, the point and the outputs there
Coder = Callable[
    [str], str | None
]  # from a cell to the bits of its value, unless the option has no such value
Options = Mapping[str, Coder | None]  # a flag has none


def read_examples(
    path: str | Path, input_names: Sequence[str], output_names: Sequence[str], options: Options | None = None
) -> dict[int, int]:
    """Each point with its outputs, packed as a teacher's `member` answers. Columns are matched by name.

    If the inputs are the bits of `options`, a table has a column of values for each of those.
    """
    tables = partial(_csv_examples, options=options or dict.fromkeys(input_names))
    readers: dict[str, Callable[..., Iterator[Example]]] = {
        ".pla": _pla_examples,
        ".csv": tables,
        ".tsv": tables,
    }
    if format_of(path) not in readers:
        raise InputError(
            f"cannot read examples from {path}: the name must end in one of {', '.join(readers)}"
        )
    text = read_commented(path)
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
    letters = names.letters
    present, exact, uses = set(found), set(wanted), Counter(map(letters, wanted))
    spelling = {letters(name): name for name in wanted if name not in present and uses[letters(name)] == 1}
    return [cell if cell in exact or not cell else spelling.get(letters(cell), cell) for cell in found]


def _pla_examples(text: str, input_names: Sequence[str], output_names: Sequence[str]) -> Iterator[Example]:
    """Every point that a row covers is an example, with the value that the PLA gives it."""
    pla = parse_rows(text)
    netlist = pla.netlist()
    inputs = _pla_columns(pla, ".i", ".ilb", input_names)
    outputs = _pla_columns(pla, ".o", ".ob", output_names)
    line, found = pla.header.get(".ob", (0, list(output_names)))
    inverted = pack(_is_opposite(found[j], name, line) for j, name in zip(outputs, output_names, strict=True))
    line_of: dict[int, int] = {}
    for row, x in _points(pla.rows, len(inputs)):
        line_of.setdefault(x, row.line)
    points = list(line_of)

    def at_points(circuit: Circuit) -> list[int]:
        columns = circuit.at(points)
        return transpose([columns[j] for j in outputs], len(points))

    free = at_points(netlist.dont_cares) if netlist.dont_cares else [0] * len(points)
    for x, value, unknown in zip(points, at_points(netlist.circuit), free, strict=True):
        if not unknown:
            yield line_of[x], pack(x >> i & 1 for i in inputs), value ^ inverted
        elif unknown.bit_count() < len(outputs):
            raise _partly_known(line_of[x])


def _pla_columns(pla: Pla, size: str, labels: str, wanted: Sequence[str]) -> list[int]:
    if pla.size(size) != len(wanted):
        raise fault(pla.header[size][0], f"{size} is {pla.size(size)}, but the target has {len(wanted)}")
    line, found = pla.header.get(labels, (0, list(wanted)))
    return _columns(found, wanted, line)


def _partly_known(line: int) -> InputError:
    return fault(line, "an example needs a value for every output, but one is a don't care")


def _points(rows: Sequence[Row], inputs: int) -> Iterator[tuple[Row, int]]:
    total = 0
    for row in rows:
        check_time()
        total += 1 << inputs - row.cube.width
        if total > MAX_EXAMPLES:
            raise fault(row.line, f"the rows cover more points than the limit of {MAX_EXAMPLES:,}")
        points = [row.cube.value]
        for i in ones((1 << inputs) - 1 ^ row.cube.mask):
            points += [x | 1 << i for x in points]
        yield from ((row, x) for x in points)


def _is_opposite(found: str, wanted: str, line: int) -> bool:
    """Whether the output is 0 where the column of this name is 1, as `fails` is where `passed` is."""
    given, meant = means_failure(found), means_failure(wanted)
    if meant is not None and given is None and found and not _are_defaults([found]):
        raise fault(
            line,
            f"1 in the column {excerpt(found)} may mean either; name the column 'failed' or 'passed'",
        )
    return None not in (given, meant) and given != meant


def _is_inverted(column: Column, wanted: str, line: int) -> bool:
    if not holds_verdicts(column):
        return _is_opposite(column.name, wanted, line)
    if means_failure(wanted) is None:
        raise fault(
            line,
            f"it is unclear whether {excerpt(wanted)} is 1 where {column} says Pass or Fail; write 0 and 1",
        )
    return not means_failure(wanted)


def _parse_values(text: str, options: Options) -> Table:
    wanted, coders = set(map(names.letters, options)), list(filter(None, options.values()))

    def holds_values(cells: Sequence[str]) -> bool:
        is_header = 2 * len(wanted.intersection(map(names.letters, cells))) > len(wanted)
        return not is_header and any(coders[0](cell) is not None for cell in cells)

    return parse_table(text, holds_values)


def _coded(column: Column, name: str, coder: Coder | None, lines: Sequence[int]) -> Column:
    if coder is None:
        return column
    check_time()
    codes = {}
    for cell in dict.fromkeys(column.cells):
        if (code := coder(cell)) is None:
            raise fault(lines[column.cells.index(cell)], f"{excerpt(cell)} is no value of {excerpt(name)}")
        codes[cell] = code
    return replace(column, codes=[codes[cell] for cell in column.cells])


def _csv_examples(
    text: str, bits: Sequence[str], output_names: Sequence[str], options: Options
) -> Iterator[Example]:
    if any(options.values()):
        table = _parse_values(text, options)
    else:
        table = parse_bit_table(text, {*options, *output_names})
    inputs, outputs = _csv_columns(table, list(options), output_names)
    inputs = [
        _coded(column, *option, table.lines) for column, option in zip(inputs, options.items(), strict=True)
    ]
    rows = rows_of(table, inputs, outputs)
    inverted = pack(_is_inverted(c, name, table.line) for c, name in zip(outputs, output_names, strict=True))
    free = {x for _, x in _points([row for row in rows if not row.outputs.strip("-")], len(bits))}
    for row, x in _points(rows, len(bits)):
        if x not in free:
            if "-" in row.outputs:
                raise _partly_known(row.line)
            yield row.line, x, from_text(row.outputs) ^ inverted


def _csv_columns(
    table: Table, input_names: Sequence[str], output_names: Sequence[str]
) -> tuple[list[Column], list[Column]]:
    """The columns of the inputs and of the outputs. If only the outputs are left, their names are free."""
    columns, inputs, total = table.columns, len(input_names), len(input_names) + len(output_names)
    if not table.has_header:
        if len(columns) != total:
            raise fault(table.line, f"without a header, a row must have {total} values, not {len(columns)}")
        return columns[:inputs], columns[inputs:]
    header = _spelt_as([column.name for column in columns], [*input_names, *output_names])
    by_position = set(header).isdisjoint(input_names) and len(header) == total
    taken = _columns(header[:inputs] if by_position else header, input_names, table.line)
    rest = sorted(i for i in set(range(len(header))) - set(taken) if header[i])
    if len(output_names) == 1 and output_names[0] not in header:
        rest = [i for i in rest if is_outcome(columns[i])] or rest
    chosen = _columns([header[i] for i in rest], output_names, table.line)
    return [columns[i] for i in taken], [columns[rest[i]] for i in chosen]
