"""Reading and writing by a file's extension."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from oraclelearn.errors import InputError, Stopped
from oraclelearn.formats.aiger import parse_aiger, to_binary_aiger, to_text_aiger
from oraclelearn.formats.bench import parse_bench
from oraclelearn.formats.blif import parse_blif, to_blif
from oraclelearn.formats.bnet import parse_bnet, to_bnet
from oraclelearn.formats.dependencies import to_graphml
from oraclelearn.formats.expression import parse_expression
from oraclelearn.formats.netlist import Netlist
from oraclelearn.formats.pla import parse_pla, to_pla
from oraclelearn.formats.table import parse_truth_table
from oraclelearn.formats.text import excerpt, located, read_commented
from oraclelearn.formats.truth import check_truth_inputs, parse_truth, to_truth
from oraclelearn.formats.verilog import to_verilog
from oraclesolvers.files import format_of, read_bytes, read_text, write_bytes

READERS: dict[str, tuple[Callable[[str | Path], Any], Callable[[Any], Netlist]]] = {
    ".pla": (read_commented, parse_pla),
    ".blif": (read_commented, parse_blif),
    ".bench": (read_commented, parse_bench),
    ".aag": (read_bytes, parse_aiger),
    ".aig": (read_bytes, parse_aiger),
    ".truth": (read_commented, parse_truth),
    ".csv": (read_commented, parse_truth_table),
    ".tsv": (read_commented, parse_truth_table),
    ".bnet": (read_commented, parse_bnet),
    ".expr": (read_text, parse_expression),
}

WRITERS: dict[str, Callable[[Netlist], str | bytes]] = {
    ".pla": to_pla,
    ".blif": to_blif,
    ".aag": to_text_aiger,
    ".aig": to_binary_aiger,
    ".v": to_verilog,
    ".bnet": to_bnet,
    ".truth": to_truth,
    ".graphml": to_graphml,
}

# The form of a comment, in the formats that have any.
_COMMENTS = {
    **dict.fromkeys((".pla", ".blif", ".bnet"), "# {}\n"),
    **dict.fromkeys((".aag", ".aig"), "{}\n"),
    ".v": "// {}\n",
    ".graphml": "<!-- {} -->\n",
}


def read_netlist(path: str | Path) -> Netlist:
    if format_of(path) not in READERS:
        raise InputError(f"cannot read {path}: the name must end in one of {', '.join(READERS)}")
    read, parse = READERS[format_of(path)]
    content = read(path)
    with located(path):
        return parse(content)


def read_target(target: str | Path) -> Netlist:
    """A file or an expression. A bare word is taken for a mistyped file, not for one variable."""
    if isinstance(target, Path) or os.path.isfile(target):  # noqa: PTH113 (Path raises on a long expression)
        return read_netlist(target)
    is_constant = target.strip().lower() in ("0", "1", "false", "true")
    if format_of(target) in READERS or not (re.search("[~!&^|()]", target) or is_constant):
        raise InputError(f"{target[:300]!r} is neither a file nor an expression over ~, &, ^ and |")
    with located(f"in the expression {excerpt(target)}"):
        return parse_expression(target)


def check_output(path: str | Path, inputs: int = 0) -> None:
    """Raise now what `write_netlist` would raise only after the learning."""
    if format_of(path) not in WRITERS:
        raise InputError(f"cannot write {path}: the name must end in one of {', '.join(WRITERS)}")
    if format_of(path) == ".truth":
        check_truth_inputs(inputs)
    check_writable(path)


def check_writable(path: str | Path) -> None:
    file = Path(path).resolve()
    if file.is_dir():
        raise InputError(f"cannot write {path}: it is a folder")
    if not file.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {Path(path).parent}")
    if not os.access(file.parent, os.W_OK | os.X_OK):
        raise InputError(f"cannot write {path}: its folder is read-only")


def write_netlist(netlist: Netlist, path: str | Path, comments: Sequence[str] = ()) -> None:
    """The file is written whole or not at all. PLA and bnet raise Stopped if a DNF is too large.

    comments: lines of printable ASCII, which are left out where the format has no place for them.
    """
    check_output(path, netlist.circuit.inputs)
    try:
        content = WRITERS[format_of(path)](netlist)
    except Stopped as error:
        raise Stopped(f"cannot write {path}: {error}; .aig, .blif and .v hold any circuit") from None
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    write_bytes(path, _commented(data, format_of(path), comments))


def _commented(data: bytes, extension: str, comments: Sequence[str]) -> bytes:
    if not comments or extension not in _COMMENTS:
        return data
    if extension == ".graphml":  # XML allows no -- in a comment
        comments = [re.sub("-(?=-)", "- ", line) for line in comments]
    text = "".join(map(_COMMENTS[extension].format, comments)).encode()
    return data + b"c\n" + text if extension in (".aag", ".aig") else text + data
