"""From the options of `oraclelearn learn` to a target and its journal."""

import os
import re
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from oraclelearn.cli.learn_options import SOURCES, read_model, split_list
from oraclelearn.errors import InputError
from oraclelearn.formats import Netlist
from oraclelearn.formats.text import located
from oraclelearn.session.planning import Ports, black_box_ports
from oraclelearn.teachers.base import Teacher
from oraclelearn.teachers.flags import FlagTeacher
from oraclelearn.teachers.pipes import JsonTeacher, LineTeacher
from oraclelearn.teachers.targets import open_target

# Each kind of target, and the options that only it takes.
_OF_BOXES = {"query_timeout", "jobs", "scheduler", "repeat"}
_VERDICTS = {
    "output_matches",
    "exit_status",
    "slower_than",
    "skip_other_failures",
    "labels",
    "crash_is_true",
    "hang_is_true",
}
_OPTIONS_OF = {
    "target": {"inputs"},
    "teacher": {"inputs", "query_timeout"},
    "oracle": {"inputs", "outputs", *_OF_BOXES},
    "run": {*SOURCES, *_VERDICTS, *_OF_BOXES},
}
TARGET_OPTIONS = set(_OPTIONS_OF).union(*_OPTIONS_OF.values())


def make_target(settings: dict[str, Any]) -> Netlist | Teacher:
    """Takes its options out of the settings, and leaves the keywords of `learn`."""
    options = {name: settings.pop(name) for name in TARGET_OPTIONS}
    given = {name: value for name, value in options.items() if value not in (None, False, ())}
    kinds = [kind for kind in _OPTIONS_OF if kind in given]
    if len(kinds) != 1:
        raise click.UsageError("give exactly one of TARGET, --teacher, --oracle and --run")
    (kind,) = kinds
    source = given.pop(kind)
    if misplaced := given.keys() - _OPTIONS_OF[kind]:
        subject = "a file or an expression" if kind == "target" else f"--{kind}"
        raise click.UsageError(f"--{min(misplaced).replace('_', '-')} does not apply to {subject}")
    settings |= {name: given.pop(name, None) for name in ("jobs", "scheduler")}
    if kind == "run":
        model = read_model({name: given.pop(name) for name in SOURCES if name in given})
        if given.get("hang_is_true") and "query_timeout" not in given:
            raise click.UsageError("--hang-is-true needs --query-timeout, to tell a hang from a slow run")
        teacher = FlagTeacher(source, model.options, **given)
        with located(str(options["options"])):
            teacher.domain = teacher.domain.where(model.valid)
        return teacher
    inputs, outputs = _ports(given.pop("inputs", None)), _ports(given.pop("outputs", None))
    if kind == "target":
        netlist = open_target(source, inputs)
        assert netlist
        return netlist
    ports, outputs = black_box_ports(inputs, outputs, settings["concepts"])
    if kind == "teacher":
        return JsonTeacher(source, ports, **given)
    return LineTeacher(source, ports, outputs, **given)


def _ports(text: str | None) -> Ports | None:
    if text is None:
        return None
    if re.search(r"[^-+.\d\s]", text):
        return split_list(text)
    if not re.fullmatch(r"\d{1,9}", text.strip()):
        raise InputError(f"{text!r} is neither a number of inputs or outputs, nor a list of their names")
    return int(text)


def parse_costs(pairs: tuple[str, ...]) -> dict[str, float]:
    costs = {}
    for pair in split_list(",".join(pairs)):
        name, _, cost = pair.partition("=")
        try:
            costs[name.strip().lower()] = float(cost)
        except ValueError:
            raise InputError(f"a cost is written as eq=10, not as {pair!r}") from None
    return costs


@contextmanager
def new_journal() -> Iterator[str]:
    """A file in this folder that did not exist before. It is removed again if no answer reached it."""
    try:
        handle, path = tempfile.mkstemp(".jsonl", time.strftime("oraclelearn-%Y%m%d-%H%M-"), dir=".")
    except OSError as error:
        advice = "give --journal FILE or --no-journal"
        raise InputError(f"cannot start a journal in this folder ({error.strerror}): {advice}") from error
    os.close(handle)
    file = Path(path)
    try:
        yield file.name
    finally:
        if file.exists() and not file.stat().st_size:
            file.unlink()
