"""A result as one HTML page to attach to a bug. It tells nothing of the machine or its environment."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from oraclelearn.domain.option import plain
from oraclelearn.reports import Block, Code, Heading, write_html
from oraclelearn.session.causes_text import ending_text, printable
from oraclelearn.session.display import as_text
from oraclelearn.session.outcome import Findings

MOST_ROWS, MOST_CHARACTERS, MOST_VALUES = 2000, 1_000_000, 20  # of one table, and of one option


def write_page(path: str | Path, result: Findings) -> None:
    title = "What makes this command fail" if result.invocation else "What oraclelearn found"
    write_html(path, title, _blocks(result))


def _blocks(result: Findings) -> Iterator[Block]:
    yield Code(as_text(result))
    if result.invocation and result.criterion is None:
        yield "A run fails if its exit status is neither 0 nor 125, which means that it cannot be tested."
    options = (
        {
            "option": option.name,
            "default": _text([option.values[option.default]]),
            "values": _text(option.values),
        }
        for option in result.domain.options
    )
    runs = (_run(result, *run) for run in sorted(result.answers.items(), key=lambda run: not run[1]))
    yield from _table("Options", options, len(result.domain.options))
    yield from _table("Configurations that gave an answer", runs, len(result.answers))


def _table(title: str, rows: Iterator[dict[str, str]], count: int) -> Iterator[Block]:
    shown, size = list[dict[str, str]](), 0
    while len(shown) < MOST_ROWS and size < MOST_CHARACTERS and (row := next(rows, None)):
        shown.append(row)
        size += sum(map(len, row.values()))
    yield from (Heading(title), shown or "None.")
    if count > len(shown):
        yield f"And {count - len(shown):,} more."


def _text(values: Sequence[object]) -> str:
    words = [str(plain(value)) or "(none)" for value in values]
    return ", ".join(words if len(words) <= MOST_VALUES else [*words[: MOST_VALUES - 1], "…", words[-1]])


def _run(result: Findings, x: int, values: int) -> dict[str, str]:
    if not result.invocation:
        return {"configuration": result.domain.show(x), "outputs that are 1": str(values.bit_count())}
    if result.is_labelled:
        return {"settings": result.invocation.show(x), "labels": str(values.bit_count())}
    ending = result.endings.get(x)
    outcome = "passed" if not values else printable(f"failed: {ending_text(ending)}") if ending else "failed"
    return {"settings": result.invocation.show(x), "outcome": outcome}
