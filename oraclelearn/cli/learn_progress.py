"""What `oraclelearn learn` shows on standard error while it runs."""

import sys
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from textwrap import shorten
from time import monotonic
from typing import Any

import click

from oraclelearn.formats import Netlist
from oraclelearn.formats.names import input_names
from oraclelearn.formula import circuit_formula, quoted
from oraclelearn.learners.base import Round
from oraclelearn.protocols import SKIP, Outcome, Query
from oraclelearn.session.calls import calls_text
from oraclelearn.session.causes_text import ending_text, printable
from oraclelearn.session.outcome import Progress
from oraclelearn.teachers.base import Teacher
from oraclesolvers.bits import ones, to_text

TERMINAL_INTERVAL = 0.05  # seconds between updates of the line
LOG_INTERVAL = 60.0  # and between lines of a log
SPELT_GATES = 16  # a trace gives a larger hypothesis by its size
PACE_WINDOW = 32  # answers, from whose times the time left is estimated
LONGEST_GUESS = 200  # characters
WAITING = "waiting for the first answer (an --oracle or a --teacher must flush each line)"


class Reporter:
    """A live line on a terminal, a line a minute in a log, or with `trace` a line for each round or run."""

    def __init__(self, target: Netlist | Teacher, trace: bool, greeting: str | None) -> None:
        self._labels, self._trace, self._greeting = target.input_names, trace, greeting
        self._invocation = target.invocation if isinstance(target, Teacher) else None
        self._endings = target.endings if isinstance(target, Teacher) else {}
        self._has_names = tuple(self._labels) != input_names(len(self._labels))
        self._awaits_witness, self._runs = True, 0
        self._answered: deque[float] = deque(maxlen=PACE_WINDOW)  # when the last runs ended
        self._progress: Progress | None = None
        self._bits_left: float | None = None
        self._live: Any = None
        self._due = monotonic() + LOG_INTERVAL

    @contextmanager
    def showing(self) -> Iterator[None]:
        with ExitStack() as stack:
            if sys.stderr.isatty() and not self._trace:
                from rich.console import Console

                self._live = stack.enter_context(
                    Console(stderr=True).status("waiting for the first run" if self._invocation else WAITING)
                )
                self._due = 0.0
            yield

    def on_progress(self, progress: Progress) -> None:
        self._greet()
        if self._progress is None or self._progress.output != progress.output:
            self._bits_left = None
            if self._trace and progress.output is not None and progress.outputs > 1 and not self._invocation:
                click.echo(f"output {quoted(progress.output)}", err=True)
        self._progress = progress
        if progress.queries and not self._trace and monotonic() >= self._due:
            self._due = monotonic() + (TERMINAL_INTERVAL if self._live else LOG_INTERVAL)
            self._show(self._status(progress))

    def on_run(self, x: int, outcome: Outcome) -> None:
        self._greet()
        self._answered.append(monotonic())
        self._runs += 1
        if not self._invocation:
            return
        if self._trace:
            self._say(f"{self._runs:6}  {self._invocation.show(x)} -> {_verdict(outcome)}")
        if self._awaits_witness and outcome == 1:
            self._awaits_witness = False
            self._say(
                f"A first failure:\n  $ {self._invocation.pasteable(x)}\n  {ending_text(self._endings[x])}"
            )

    def _greet(self) -> None:
        if self._greeting:
            self._say(self._greeting)
            self._greeting = None

    def _say(self, text: str) -> None:
        if self._live:
            self._live.console.out(
                printable(text), highlight=False
            )  # unwrapped, so that a command can be copied
        else:
            click.echo(printable(text), err=True)

    def on_round(self, event: Round) -> None:
        self._bits_left = event.bits_left
        if self._trace and self._progress and not self._invocation:
            figures = (("bias", event.bias), ("goodness", event.goodness), ("bits left", event.bits_left))
            known = "".join(f"  {name} {value:.2f}" for name, value in figures if value is not None)
            known += "  (by prefix search)" if event.by_prefix_search else ""
            click.echo(f"{self._progress.queries:6}  {self._exchange(event)}{known}", err=True)
            if event.oracle_calls or event.nominal_calls:
                for line in (*event.questions, calls_text(event.oracle_calls, event.nominal_calls)):
                    click.echo(f"{'':10}{line}", err=True)

    def _exchange(self, event: Round) -> str:
        if event.query is None or event.answer is None:
            return "a heavy name moves into W"
        reply = "yes" if event.answer.yes else "no "
        if event.answer.says is not None:
            reply = printable(str(event.answer.says))
        elif event.answer.x is not None:
            reply = f"no, at {self._point(event.answer.x)}"
        return f"{self._question(event.query)} -> {reply}"

    def _point(self, x: int) -> str:
        """The inputs that are on, if they have names."""
        if self._has_names:
            return f"{{{', '.join(quoted(self._labels[i]) for i in ones(x))}}}"
        return to_text(x, len(self._labels))

    def _question(self, query: Query) -> str:
        if query.x is not None:
            return f"{query.type.name:3} {self._point(query.x)}"
        hypothesis, inputs = query.hypothesis, len(self._labels)
        if (
            hypothesis
            and query.type.takes_hypothesis
            and not query.cube
            and hypothesis.inputs == inputs
            and len(hypothesis.gates) <= SPELT_GATES
        ):
            return f"{query.type.name:3} {circuit_formula(hypothesis, self._labels)}"
        return query.describe(inputs)

    def _status(self, progress: Progress) -> str:
        parts = [f"{progress.queries:,} {'runs' if self._invocation else 'queries'}"]
        if progress.output is not None and progress.position is not None and progress.outputs > 1:
            parts.insert(0, f"{quoted(progress.output)} ({progress.position + 1} of {progress.outputs})")
        if progress.checks:
            parts.append(f"{progress.checks:,} checks")
        if progress.test:
            parts.append("testing: {:,} of {:,} passed".format(*progress.test))
        elif progress.runs_left is not None:
            parts.append(f"about {progress.runs_left:,} more{self._time_for(progress.runs_left)}")
        elif self._bits_left is not None:
            parts.append(f"about {self._bits_left:.0f} bits left")
        guess = (
            f"; so far: {shorten(progress.formula, LONGEST_GUESS, placeholder=' …')}"
            if progress.formula
            else ""
        )
        return printable(", ".join(parts) + guess)

    def _time_for(self, runs: int) -> str:
        if len(self._answered) < 2:
            return ""
        seconds = runs * (self._answered[-1] - self._answered[0]) / (len(self._answered) - 1)
        size, unit = (3600, "h") if seconds > 7200 else (60, "min") if seconds > 120 else (1, "s")
        return f" ({seconds / size:,.0f} {unit})"

    def _show(self, status: str) -> None:
        if self._live:
            from rich.text import Text

            self._live.update(Text(status))
        else:
            click.echo(status, err=True)


def _verdict(outcome: Outcome) -> str:
    if isinstance(outcome, frozenset):
        return f"{len(outcome):,} labels"
    return "skipped" if outcome is SKIP else "fails" if outcome else "passes"
