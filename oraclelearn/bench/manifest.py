"""The instances in a folder, and what its `manifest.csv` knows about them."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

from oraclelearn.errors import InputError
from oraclelearn.formats.text import excerpt, fault, located
from oraclelearn.reports import write_csv
from oraclesolvers.files import format_of, read_text

MANIFEST = "manifest.csv"
EXTENSIONS = (".cnf", ".dimacs", ".xcnf", ".qdimacs", ".qcir")
TRUTHS = ("true", "false")


@dataclass(frozen=True)
class Entry:
    file: str  # relative to the manifest
    family: str
    expected: str = "unknown"  # or true, false or a count
    known_by: str = ""
    task: str = "decide"  # or count
    grade: str = ""
    question: str = ""


def write_manifest(folder: Path, entries: Iterable[Entry]) -> None:
    write_csv(folder / MANIFEST, [asdict(entry) for entry in entries])


def find_entries(folder: Path) -> list[Entry]:
    """The manifest's rows or, with no manifest, every instance below the folder."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    if (folder / MANIFEST).exists():
        text = read_text(folder / MANIFEST)
        with located(folder / MANIFEST):
            entries = list(dict.fromkeys(_listed(folder, text)))
    else:
        entries = list(_unlisted(folder))
    if not entries:
        raise InputError(
            f"{folder} has no instance: no file ends in {', '.join(EXTENSIONS)}, or none is listed"
        )
    return entries


def _unlisted(folder: Path) -> Iterator[Entry]:
    """Nothing says what a CNF is for, so it is both decided and counted."""
    for path in sorted(folder.rglob("*")):
        if format_of(path) in EXTENSIONS and path.is_file():
            file = path.relative_to(folder)
            family = file.parts[0] if len(file.parts) > 1 else folder.resolve().name
            yield Entry(file.as_posix(), family)
            if not format_of(path).startswith(".q"):
                yield Entry(file.as_posix(), f"{family} (counted)", task="count")


def _listed(folder: Path, text: str) -> Iterator[Entry]:
    rows = csv.reader(io.StringIO(text), delimiter=max(",;\t", key=text.lstrip().partition("\n")[0].count))
    header: list[str] = []
    try:
        for row in rows:
            cells = [cell.strip().removeprefix("'") for cell in row]
            if header and any(cells):
                yield _entry(folder, dict(zip(header, cells, strict=False)), rows.line_num)
            elif any(cells):
                header = [cell.lower() for cell in cells]
                if "file" not in header:
                    raise fault(rows.line_num, "the header has no column named 'file'")
    except csv.Error as error:
        raise fault(rows.line_num, str(error)) from None


def _entry(folder: Path, row: dict[str, str], line: int) -> Entry:
    file, expected = row.get("file", ""), row.get("expected", "").lower() or "unknown"
    if not (folder / file).is_file():
        raise fault(line, f"there is no file {excerpt(file)}")
    if not re.fullmatch("true|false|unknown|[0-9]+", expected):
        raise fault(
            line, f"expected must be true, false, unknown or a count in full, not {excerpt(expected)}"
        )
    task = row.get("task", "").lower() or ("count" if expected.isdigit() else "decide")
    if task not in ("decide", "count") or (expected != "unknown" and expected.isdigit() != (task == "count")):
        raise fault(line, f"the task {excerpt(task)} does not go with the answer {excerpt(expected)}")
    return Entry(file, row.get("family") or "all", expected, row.get("known_by", ""), task)
