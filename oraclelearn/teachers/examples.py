"""Answers that are known before the first query."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from oraclelearn.errors import InputError, TeacherError
from oraclelearn.formats.pla import parse_rows
from oraclelearn.formats.text import fault, located
from oraclelearn.teachers.base import Teacher
from oraclelearn.teachers.knowledge import Knowledge
from oraclesolvers.bits import ones, pack
from oraclesolvers.files import format_of, read_text

MAX_EXAMPLES = 1_000_000  # once each row's open inputs are filled in
_CELLS = {"0": "0", "1": "1", "0.0": "0", "1.0": "1", "false": "0", "true": "1", "": "-", "-": "-"}

Examples = str | Path | Mapping[Any, Any]
Row = tuple[str, str, str]  # where it comes from, its inputs and its outputs, over 0, 1 and -


def preload(examples: Examples, known: Knowledge) -> int:
    """Returns the number of examples. A row with '-' among its inputs stands for all points that match."""
    teacher = known.teacher
    rows = (
        _mapping_rows(examples, teacher) if isinstance(examples, Mapping) else _file_rows(examples, teacher)
    )
    count = sum(1 << inputs.count("-") for _, inputs, _ in rows)
    if count > MAX_EXAMPLES:
        raise InputError(f"the examples cover more points than the limit of {MAX_EXAMPLES:,}")
    try:
        for source, inputs, outputs in rows:
            for x in _points(inputs):
                _add(x, outputs, source, known)
    except TeacherError as error:
        raise InputError(f"among the examples, {error}") from None
    return count


def _points(inputs: str) -> list[int]:
    points = [pack(symbol == "1" for symbol in inputs)]
    for i in ones(pack(symbol == "-" for symbol in inputs)):
        points += [x | 1 << i for x in points]
    return points


def _add(x: int, outputs: str, source: str, known: Knowledge) -> None:
    values = pack(symbol == "1" for symbol in outputs)
    stated = pack(symbol != "-" for symbol in outputs)
    if known.teacher.circuit and (known.teacher.member(x) ^ values) & stated:
        raise InputError(f"{source} disagrees with the target")
    for output in ones(stated):
        known.add_example(x, output, bool(values >> output & 1), source)


def _mapping_rows(examples: Mapping[Any, Any], teacher: Teacher) -> list[Row]:
    def symbols(value: Any, width: int) -> str:
        cells = value if hasattr(value, "__len__") else [value]
        text = "".join(_CELLS.get(str(cell).lower(), "?") for cell in cells)
        if len(text) != width or "?" in text:
            raise InputError(f"in the examples, {value!r:.80} is not {width} zeros and ones")
        return text

    return [
        (f"the example {x!r:.80}", symbols(x, teacher.inputs), symbols(y, len(teacher.output_names)))
        for x, y in examples.items()
    ]


def _file_rows(path: str | Path, teacher: Teacher) -> list[Row]:
    reader = {".pla": _pla_rows, ".csv": _csv_rows, ".tsv": _csv_rows}.get(format_of(path))
    if reader is None:
        raise InputError(f"cannot read examples from {path}: the name must end in .pla, .csv or .tsv")
    text = read_text(path)
    with located(path):
        return [(f"{path}, line {line}", *row) for line, *row in reader(text, teacher)]


def _pla_rows(text: str, teacher: Teacher) -> Iterator[tuple[int, str, str]]:
    """A 0 is an example too, unless a `.type` without r says that it means nothing."""
    pla = parse_rows(text)
    zero = "0" if ".type" not in pla.header or "r" in pla.type else "-"
    orders = []
    for size, keyword, labels in ((".i", ".ilb", teacher.input_names), (".o", ".ob", teacher.output_names)):
        if pla.size(size) != len(labels):
            raise fault(pla.header[size][0], f"{size} is {pla.size(size)}, but the target has {len(labels)}")
        header = pla.labels(keyword, tuple(labels))
        orders.append(
            [header.index(label) for label in labels] if set(header) == set(labels) else range(len(labels))
        )
    for row in pla.rows:
        inputs = row.cube.text(teacher.inputs)
        outputs = [{"1": "1", "4": "1", "0": zero}.get(symbol, "-") for symbol in row.outputs]
        yield row.line, "".join(inputs[i] for i in orders[0]), "".join(outputs[j] for j in orders[1])


def _csv_rows(text: str, teacher: Teacher) -> Iterator[tuple[int, str, str]]:
    raise NotImplementedError
