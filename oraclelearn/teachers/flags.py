"""A teacher that runs a command once for each query, with the chosen flags and values."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from tempfile import TemporaryDirectory
from typing import Any

from oraclelearn.errors import InputError
from oraclelearn.protocols import SKIP, Outcome
from oraclelearn.teachers.base import JOB, Ending
from oraclelearn.teachers.children import ERROR_BYTES, KILLED, Finished, Hung, how_it_ended
from oraclelearn.teachers.error_lines import SEARCHED_BYTES, decoded, error_line
from oraclelearn.teachers.failure import Failure
from oraclelearn.teachers.invocation import Invocation
from oraclelearn.teachers.leftovers import Leftovers
from oraclelearn.teachers.program import QUERY_TIMEOUT, Command, Program

CANNOT_TEST = 125  # as for `git bisect run`
CANNOT_RUN = (126, 127)  # how a shell says that it could not start a command
OUTPUT_BYTES = 16 << 20  # of each stream, where the answer is read from it
CRASH, HANG = "(crash)", "(hang)"  # the labels of runs that `crash_is_true` and `hang_is_true` let count


class FlagTeacher(Program):
    """The output is true where the command fails. Exit status 125 says that a run cannot be tested.

    flags: their names, or a mapping from options to their values, default first. Each flag or value is one
        argument, in place of the word `{flags}` or else at the end, unless a word has `{name}` for it.
        `{job}` is the run's slot, from 0, and `{tmp}` an empty folder that is removed after it.
    output_matches, exit_status, slower_than: what a failing run must show, in place of any status but 0.
    skip_other_failures: a run that does not show it, and whose status is not 0, is skipped, not passed.
    labels: each line of standard output is an output of its own.
    """

    invocation: Invocation

    def __init__(
        self,
        command: Command,
        flags: Sequence[str] | Mapping[str, Iterable[Any]],
        *,
        output_matches: str | None = None,
        exit_status: int | Iterable[int] | None = None,
        slower_than: float | None = None,
        skip_other_failures: bool = False,
        labels: bool = False,
        crash_is_true: bool = False,
        hang_is_true: bool = False,
        query_timeout: float = QUERY_TIMEOUT,
        jobs: int = 1,
        repeat: int = 1,
    ) -> None:
        outputs = None if labels else ["fails"]
        super().__init__(command, flags, outputs, query_timeout=query_timeout, jobs=jobs, repeat=repeat)
        if not self.input_names or "" in self.domain.names:
            raise InputError("give at least one flag or option with two values, and none without a name")
        self.invocation = Invocation(self.domain, self.command)
        self.failure = Failure(output_matches, exit_status, slower_than)
        if labels and self.failure.conditions:
            raise InputError("with --labels every line is an output, so nothing else can say what fails")
        if skip_other_failures and not self.failure.conditions:
            raise InputError("--skip-other-failures needs --output-matches, --exit-status or --slower-than")
        self.labels, self.crash_is_true, self.hang_is_true = labels, crash_is_true, hang_is_true
        self.skip_other_failures, self._leftovers = skip_other_failures, Leftovers(self.command)

    @property
    def criterion(self) -> str | None:
        conditions = (
            " and ".join(self.failure.conditions) + "; other failures are skipped" * self.skip_other_failures
        )
        return "each line is a label" if self.labels else conditions or None

    def identity(self) -> dict[str, object]:
        """An option that is off is left out, so that a run which a crash has stopped can resume with it."""
        options = {
            "criterion": self.criterion,
            "crash_is_true": self.crash_is_true,
            "hang_is_true_after": self.hang_is_true and self.query_timeout,
        }
        return super().identity() | {name: value for name, value in options.items() if value}

    def show(self, x: int) -> str:
        return self.invocation.show(x)

    @contextmanager
    def running(self) -> Iterator[None]:
        self._leftovers.begin()
        with super().running():
            yield

    def doubt(self) -> str | None:
        return self._leftovers.doubt()

    def member(self, x: int) -> Outcome:
        seconds = min(self.query_timeout, self.failure.time_that_decides or self.query_timeout)
        output_bytes = OUTPUT_BYTES if self.labels or self.failure.pattern else SEARCHED_BYTES
        error_bytes = OUTPUT_BYTES if self.failure.pattern else SEARCHED_BYTES
        private, is_early = self.invocation.needs_folder, self._leftovers.is_early
        with TemporaryDirectory(None, "oraclelearn-", None, True) if private else nullcontext("") as folder:
            try:
                words = self.invocation.words(x, JOB.get(), folder)
                run = self._children.run(words, seconds, output_bytes, error_bytes)
            except Hung:
                return self._hung(x, seconds)
        self._leftovers.note_run(is_early, succeeded=run.status == 0)
        outcome, message = self._judged(x, run)
        if outcome == 0 and run.status and x not in self.endings:
            message = error_line(run.errors, run.output)
        if message is not None:
            message = message.replace(folder, "$tmp") if folder else message
            self.endings[x] = Ending(run.status, round(run.seconds, 3), message)
        return outcome

    def _hung(self, x: int, seconds: float) -> Outcome:
        if not (self.hang_is_true or seconds == self.failure.time_that_decides):
            advice = "Raise --query-timeout, or count this as a failing run with --hang-is-true."
            raise self._failure(f"still ran after {seconds:g} s", self.show(x), advice) from None
        self.endings[x] = Ending(None, seconds, "")
        return frozenset([HANG]) if self.labels else 1

    def _judged(self, x: int, run: Finished) -> tuple[Outcome, str | None]:
        """With a line that says what went wrong, unless the run passed or was skipped."""
        crashed = run.status < 0 or run.status in KILLED
        if run.shell_status not in self.failure.statuses:
            if run.status == CANNOT_TEST:
                return SKIP, None
            if crashed and self.crash_is_true:
                return self._lines(x, run) | {CRASH} if self.labels else 1, error_line(run.errors)
            # Where conditions say what fails, the program's own faults are judged by them.
            is_judged = self.failure.conditions and run.shell_status not in KILLED
            if run.status in CANNOT_RUN or (crashed and not is_judged):
                advice = "To count this as a failing run, add --crash-is-true." if crashed else ""
                said = run.errors[-ERROR_BYTES:].decode(errors="replace").strip()
                query = self.show(x) + (said and f"\n  its last words: {said!r}")
                raise self._failure(how_it_ended(run.status), query, advice)
        if self.labels:
            return self._lines(x, run), error_line(run.errors)
        if (message := self.failure.shown_by(run)) is None:
            self._require_whole(x, run)
            if run.status and self.skip_other_failures:
                return SKIP, None
        return int(message is not None), message

    def _lines(self, x: int, run: Finished) -> frozenset[str]:
        self._require_whole(x, run)
        return frozenset(map(str.strip, decoded(run.output).split("\n"))) - {""}

    def _require_whole(self, x: int, run: Finished) -> None:
        if OUTPUT_BYTES in (len(run.output), len(run.errors)):
            problem = f"printed more than the limit of {OUTPUT_BYTES:,} bytes"
            raise self._failure(problem, self.show(x), "Filter its output in a script.")
