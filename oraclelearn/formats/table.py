"""Truth tables in CSV and TSV files: from cells to bits."""

import re
from collections.abc import Collection, Sequence

from oraclelearn.errors import InputError
from oraclelearn.formats import names
from oraclelearn.formats.cells import Column, Table, parse_table
from oraclelearn.formats.netlist import Netlist
from oraclelearn.formats.rows import Row, Rows
from oraclelearn.formats.text import check_distinct, excerpt, fault
from oraclesolvers.limits import check_time

_PASSING = ("pass", "passed", "passes", "passing", "ok", "success", "successful", "succeeded", "succeeds")
_FAILING = ("fail", "failed", "fails", "failing", "failure", "crash", "crashed", "crashes")
_VERDICTS = dict.fromkeys(_PASSING, "0") | dict.fromkeys(_FAILING, "1")  # whether the run fails
_SYMBOLS = {
    **dict.fromkeys(("0", "false", "f", "no", "n", "off", "low", "disabled"), "0"),
    **dict.fromkeys(("1", "true", "t", "yes", "y", "on", "high", "enabled"), "1"),
    **dict.fromkeys(("x", "-", "*"), "-"),
}
_NUMBER = re.compile(r"[01]([.,]0*)?(E[+-]?0+)?", re.IGNORECASE)  # as spreadsheets show them
_OUTCOMES = ("result", "outcome", "output", "out", "verdict")
_TEXTBOOK_INPUT, _TEXTBOOK_OUTPUTS = re.compile("[a-e]|x[0-9]+"), ("f", "q", "y", "z")
_REMARKS = ("note", "notes", "comment", "comments", "remark", "remarks", "description")
_COUNTERS = ("", "id", "no", "nr", "index", "row", "run", "test", "case", "testcase", "minterm", "decimal")


def parse_bit_table(text: str, known_names: Collection[str] = ()) -> Table:
    """A cell in `known_names` may head a column even if it looks like a value."""

    def holds_values(cells: Sequence[str]) -> bool:
        words = [cell.lower() for cell in cells if cell not in ("", "|")]
        if set(words) <= {"x", "-", "*", "t", "f", "y", "n"}:  # X,Y,F is a header, and T,T,F is not
            return len(set(words)) < len(words) or set(words) in ({"t", "f"}, {"y", "n"})
        if len(set(cells)) == len(cells) and all(cell in known_names for cell in cells[:-1] or cells):
            return False
        values = [word for word in words if _symbol(word) or word in _VERDICTS]
        return any(word[0].isdigit() and word not in known_names for word in values) or len(values) == len(
            words
        )

    return parse_table(text, holds_values)


def parse_truth_table(text: str) -> Netlist:
    """A point that no row lists is a don't care."""
    table = parse_bit_table(text)
    if not table.lines:
        raise fault(table.line, "the table has no row of values")
    groups = [kept for group in table.groups if (kept := [c for c in group if not _is_aside(c)])]
    if len(groups) > 2 or sum(map(len, groups)) < 2:
        raise fault(table.line, "expected the inputs, at most one empty or | column, and then the outputs")
    inputs, outputs = _ports(groups, table.line)
    labels = list(names.input_names(len(inputs)) + names.output_names(len(outputs)))
    for i, column in enumerate([*inputs, *outputs]):
        if table.has_header and not column.name:
            raise fault(table.line, f"{column} has no name")
        labels[i] = column.name or labels[i]
        if i >= len(inputs) and holds_verdicts(column):
            labels[i] = "fails" if len(outputs) == 1 else f"{labels[i]} fails"
    input_names, output_names = tuple(labels[: len(inputs)]), tuple(labels[len(inputs) :])
    check_distinct(input_names, table.line)
    check_distinct(output_names, table.line)
    rows = rows_of(table, inputs, outputs)
    if len(groups) == 1 and not holds_verdicts(outputs[-1]) and means_failure(outputs[-1].name) is None:
        _check_one_output(rows, inputs, table.line)
    return Rows(rows, input_names, output_names, "fdr").netlist()


def _ports(groups: Sequence[list[Column]], line: int) -> tuple[list[Column], list[Column]]:
    """The inputs and the outputs. The outputs come last, unless names or verdicts show otherwise."""
    columns = [column for group in groups for column in group]
    first, *others = (names.letters(column.name) for column in columns)
    stands_alone = len(groups) == 1 or len(groups[0]) == 1
    if stands_alone and first in _TEXTBOOK_OUTPUTS and all(map(_TEXTBOOK_INPUT.fullmatch, others)):
        return columns[1:], columns[:1]
    if len(groups) == 2:
        left, right = groups
        return (
            (right, left)
            if all(map(_is_evident, left)) and not any(map(is_outcome, right))
            else (left, right)
        )
    if is_outcome(columns[-1]):
        outputs = [*filter(_is_evident, columns[:-1]), columns[-1]]
    elif others[-1] not in _TEXTBOOK_OUTPUTS and (
        _is_evident(columns[0]) or any(map(holds_verdicts, columns))
    ):
        outputs = list(filter(holds_verdicts, columns)) or columns[:1]
    elif column := next(filter(is_outcome, columns), None):
        raise _unclear(column, line)
    else:
        outputs = columns[-1:]
    return [column for column in columns if column not in outputs], outputs


def _is_evident(column: Column) -> bool:
    """Whether it can only be an output, as a column of bits named `ok` need not be."""
    return names.letters(column.name) in _OUTCOMES or holds_verdicts(column)


def _unclear(column: Column, line: int) -> InputError:
    return fault(line, f"{column} may be an input or an output; put the outputs last, after an empty column")


def rows_of(table: Table, inputs: Sequence[Column], outputs: Sequence[Column]) -> list[Row]:
    """An output of Pass and Fail is 1 where it fails."""
    columns = [column.codes or _symbols(column, table.lines, verdicts=False) for column in inputs]
    columns += [_symbols(column, table.lines, holds_verdicts(column)) for column in outputs]
    rows = []
    for line, symbols in zip(table.lines, map("".join, zip(*columns, strict=True)), strict=True):
        check_time()
        if symbols.strip("-"):  # a rule under the header, or "all else is free", must not erase the rest
            rows.append(Row.of(line, symbols[: -len(outputs)], symbols[-len(outputs) :]))
    return rows


def means_failure(name: str) -> bool | None:
    """True for a name such as `failed`, False for one such as `passed`, and otherwise None."""
    word = names.letters(name)
    return _VERDICTS[word] == "1" if word in _VERDICTS else None


def holds_verdicts(column: Column) -> bool:
    return any(cell.lower() in _VERDICTS for cell in set(column.cells))


def is_outcome(column: Column) -> bool:
    """Whether the name or the cells show the column to be an output."""
    return _is_evident(column) or means_failure(column.name) is not None


def _symbol(cell: str) -> str | None:
    number = _NUMBER.fullmatch(cell)
    return _SYMBOLS.get(cell[0] if number else cell.lower())


def _symbols(column: Column, lines: Sequence[int], verdicts: bool) -> str:
    """The column as a text of 0, 1 and -. Verdicts do not mix with bits, whose sense might be either."""
    check_time()
    symbols = {}
    for cell in dict.fromkeys(column.cells):
        symbol = _symbol(cell)
        if verdicts and symbol != "-":
            symbol = _VERDICTS.get(cell.lower())
        if symbol is None:
            choices = "Pass, Fail or X" if verdicts else "0, 1, true, false, yes, no, on, off or X"
            raise fault(lines[column.cells.index(cell)], f"{column} must be {choices}, not {excerpt(cell)}")
        symbols[cell] = symbol
    return "".join(map(symbols.__getitem__, column.cells))


def _is_aside(column: Column) -> bool:
    """Remarks, and the numbers of the rows."""
    name, cells = names.letters(column.name), column.cells
    if name in _COUNTERS and not column.position and len(set(cells)) == len(cells):
        return len(cells) > 2 or not all(map(_symbol, cells))
    return name in _REMARKS and not all(map(_symbol, cells))


def _check_one_output(rows: Sequence[Row], inputs: Sequence[Column], line: int) -> None:
    """Refuse a table such as A,B,Sum,Carry, whose first columns fill most of a table and fix the rest."""
    cubes = {row.cube for row in rows}
    if sum(1 << len(inputs) - cube.width for cube in cubes) >= 1 << len(inputs):
        return
    for k in range(1, len(inputs)):
        check_time()
        starts = {(cube.mask & (1 << k) - 1, cube.value & (1 << k) - 1) for cube in cubes}
        volume = sum(1 << k - mask.bit_count() for mask, _ in starts)
        if len(starts) == len(cubes):
            if 1 << k - 1 < volume <= 1 << k:
                raise _unclear(inputs[k], line)
            return
