"""What a job leaves behind, and the file of JSON lines that keeps it."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Literal

from oraclelearn.errors import InputError

VERSION = 1

Status = Literal["done", "timeout", "error", "crashed"]


@dataclass(frozen=True)
class Row:
    key: str  # a digest of the release, the function and the job
    job: dict[str, Any]
    status: Status
    value: Any = None  # what the function returned, if the status is "done"
    error: str = ""
    seconds: float = 0.0  # wall time, without the worker's start-up
    limit: float | None = None

    def settles(self, limit: float | None) -> bool:
        """Whether running the job again under this limit would tell nothing new."""
        if self.status == "timeout":
            return limit is not None and self.limit is not None and limit <= self.limit
        return self.status == "done" and (limit is None or self.seconds <= limit)


def to_json(value: Any) -> str:
    return json.dumps(value, default=_from_numpy)


def _from_numpy(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise TypeError(f"a {type(value).__name__} cannot be stored as JSON")
    return value.tolist()


def read_rows(path: str | Path) -> Iterator[Row]:
    """Every stored row, oldest first. A line that a crash cut short is passed over."""
    with Path(path).open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            if line.strip() and (row := _parse(line.strip(), f"{path}, line {number}")):
                yield row


def _parse(line: str, place: str) -> Row | None:
    try:
        record = json.loads(line)
        if record["version"] == VERSION:
            return Row(**{field.name: record[field.name] for field in fields(Row)})
    except (ValueError, RecursionError, LookupError, TypeError) as error:
        if isinstance(error, json.JSONDecodeError) and line.startswith('{"version"'[: len(line)]):
            return None
        raise InputError(f"{place}: not a row of a sweep") from None
    raise InputError(f"{place}: this release reads rows of version {VERSION} only")


def append_row(path: Path, row: Row) -> None:
    with path.open("a+b") as file:
        file.seek(max(file.tell() - 1, 0))
        if file.read(1) not in (b"", b"\n"):
            file.write(b"\n")  # ends a line that was cut short
        file.write(to_json({"version": VERSION, **vars(row)}).encode() + b"\n")
