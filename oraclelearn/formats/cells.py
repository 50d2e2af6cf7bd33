"""From the text of a CSV or TSV file to a table of cells, whatever the cells mean."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from oraclelearn.formats.text import MAX_PORTS, check_decoded, excerpt, fault
from oraclesolvers.limits import check_time

_DELIMITERS = "\t;,|"
_BUS = re.compile(r"(.+)\[([0-9]{1,4})\.\.0\]")  # Logisim's B[3..0], which heads four columns

_Line = tuple[int, list[str]]


@dataclass(frozen=True)
class Column:
    position: int  # in the file, from 0
    name: str  # empty if it has none
    cells: Sequence[str]
    codes: Sequence[str] = ()  # each cell's bits, if the cells are an option's values

    def __str__(self) -> str:
        return f"column {excerpt(self.name) if self.name else self.position + 1}"


@dataclass(frozen=True)
class Table:
    line: int  # of the header, or else of the first row
    has_header: bool
    lines: Sequence[int]  # of the rows
    groups: Sequence[Sequence[Column]]  # as parted by spacers: columns that are empty or hold only `|`

    @property
    def columns(self) -> list[Column]:
        return [column for group in self.groups for column in group]


def parse_table(text: str, holds_values: Callable[[Sequence[str]], bool]) -> Table:
    """Titles, comments and blank rows are left out. `holds_values` tells a row of values from a header."""
    rows = _without_titles(_rows(text), holds_values)
    line, first = rows[0]
    header = [] if holds_values(first) else _with_buses(first)
    if header:
        rows = [row for row in rows if row[1] != first]  # files that were joined repeat it
    width = len(header or first)
    if width > 2 * MAX_PORTS:
        raise fault(line, f"there are more columns than the limit of {2 * MAX_PORTS:,}")
    for number, cells in rows:
        if len(cells) > width:
            raise fault(number, f"the row has {len(cells)} cells, but line {line} has {width}")
    groups: list[list[Column]] = [[]]
    columns = zip_longest(header, *(cells for _, cells in rows), fillvalue="")
    for position, (name, *cells) in enumerate(columns):
        check_time()
        if name == "|" or not (name or set(cells) - {"", "|"}):
            groups.append([])
        else:
            groups[-1].append(Column(position, name, cells))
    return Table(line, bool(header), [number for number, _ in rows], [group for group in groups if group])


def _rows(text: str) -> list[_Line]:
    """The rows that hold something, without trailing empty cells."""
    lines = text.split("\n")
    delimiter = max(_DELIMITERS, key=lambda mark: sum(mark in line for line in lines))
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows = []
    try:
        for row in reader:
            check_time()
            cells = [cell.strip().removeprefix("'") for cell in row]  # a spreadsheet needs '--flag
            while cells and not cells[-1]:
                cells.pop()
            if cells and not cells[0].startswith("# "):  # a comment, unlike a spreadsheet's #REF!
                check_decoded("".join(cells), reader.line_num)
                rows.append((reader.line_num, cells))
    except csv.Error as error:
        raise fault(reader.line_num, str(error)) from None
    return rows


def _without_titles(rows: list[_Line], holds_values: Callable[[Sequence[str]], bool]) -> list[_Line]:
    """A title is narrower than most rows, or has gaps and stands above another row of names."""
    widths = Counter(len(cells) for _, cells in rows if len(cells) > 1)
    if not widths:
        raise fault(1, "a table needs two columns or more, parted by commas, semicolons or tabs")
    width = max(widths, key=lambda width: (widths[width], width))
    start = next(i for i, (_, cells) in enumerate(rows) if len(_with_buses(cells)) >= width)
    for line, cells in rows[:start]:
        if holds_values(cells[:1]):
            raise fault(line, f"the row has fewer than {width} values")
    if start and len(rows[start - 1][1]) > 1 and holds_values(rows[start][1]):
        line, cells = rows[start - 1]
        raise fault(line, f"the header has {len(cells)} cells, but line {rows[start][0]} has {width}")
    upper, lower = rows[start][1], rows[min(start + 1, len(rows) - 1)][1]
    spans = sum(map(bool, upper)) < sum(map(bool, lower)) and not (holds_values(upper) or holds_values(lower))
    return rows[start + spans :]


def _with_buses(header: list[str]) -> list[str]:
    names = list(header)
    for at, cell in enumerate(header):
        if (bus := _BUS.fullmatch(cell)) and not any(header[at + 1 : at + int(bus[2]) + 1]):
            top = int(bus[2])
            names[at : at + top + 1] = [f"{bus[1]}[{bit}]" for bit in range(top, -1, -1)]
    return names
