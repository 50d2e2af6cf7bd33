"""What counts as a failing run of a command."""

import re
from collections.abc import Iterable
from numbers import Integral, Real

from oraclelearn.errors import InputError
from oraclelearn.teachers.children import Finished
from oraclelearn.teachers.error_lines import LONGEST_MESSAGE, decoded, error_line


class Failure:
    """All the conditions that are given must hold. With none, any exit status but 0 fails."""

    def __init__(
        self, output_matches: str | None, exit_status: int | Iterable[int] | None, slower_than: float | None
    ) -> None:
        listed = exit_status if isinstance(exit_status, Iterable) else [exit_status]
        statuses = [status for status in listed if status is not None]
        if not all(isinstance(status, Integral) and 0 <= status <= 255 for status in statuses):
            raise InputError(f"an exit status is a number from 0 to 255, unlike {exit_status!r:.80}")
        if slower_than is not None and not (isinstance(slower_than, Real) and slower_than > 0):
            raise InputError(f"a run can be slower than a positive number of seconds, not {slower_than!r}")
        try:
            self.pattern = None if output_matches is None else re.compile(output_matches, re.MULTILINE)
        except (re.error, TypeError, ValueError, OverflowError) as error:
            raise InputError(f"{output_matches!r:.200} is no regular expression: {error}") from None
        if self.pattern and self.pattern.search("\0") and self.pattern.search(""):
            raise InputError(f"{output_matches!r:.200} matches any output, even none")
        self.statuses, self.slower_than = sorted(set(map(int, statuses))), slower_than

    @property
    def conditions(self) -> list[str]:
        """In words, which a journal stores."""
        return [
            *([f"its output matches {self.pattern.pattern!r}"] if self.pattern else []),
            *([f"its exit status is {' or '.join(map(str, self.statuses))}"] if self.statuses else []),
            *([f"it takes over {float(self.slower_than)!r} s"] if self.slower_than else []),
        ]

    @property
    def time_that_decides(self) -> float | None:
        """Past it a run fails whatever it does next, so it need not go on."""
        return None if self.pattern or self.statuses else self.slower_than

    def shown_by(self, run: Finished) -> str | None:
        """None if the run passed. Else the line that matched, or the one that names its error."""
        if (
            (self.statuses and run.shell_status not in self.statuses)
            or (self.slower_than and run.seconds <= self.slower_than)
            or not (self.conditions or run.status)
        ):
            return None
        if not self.pattern:
            return error_line(run.errors, run.output)
        for text in map(decoded, (run.errors, run.output)):
            if match := self.pattern.search(text):
                line = text[text.rfind("\n", 0, match.start()) + 1 :].partition("\n")[0]
                return line.strip()[:LONGEST_MESSAGE]
        return None
