"""The line of a failing run's output that a person would look for."""

import re

LONGEST_MESSAGE = 300
SEARCHED_BYTES = 1 << 18  # at the end of each stream

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_ERROR = re.compile(
    r"""(?<![-\w/=.])(?: error(?:\[\w+\]|\ [a-z]+\d+)?: | error\ at\b | fatal: | panic(?::|ked) | fail: )
    | (?-i: \w(?:Error|Exception)(?::|$) | ^FAILED\ | ^E\ {3} )
    | undefined\ (?:reference|symbol) | multiple\ definition | assertion\b.*\bfailed | segmentation\ fault
    | (?:invalid|unrecognized|unknown|illegal)\ option | no\ such\ file | no\ rule\ to\ make""",
    re.IGNORECASE | re.VERBOSE,
)
# A build tool's summary, a warning, or quoted source code.
_ASIDE = re.compile(
    r"""^\S*make(?:\[\d+\])?:\ (?:\*\*\*\ (?:\[|Waiting)|Target\ |Leaving\ ) | ^ninja:\ build\ stopped
    | ^compilation\ terminated | (?:[Ww]arning|\bnote): | ^\d*\ *\| | ^(?:except|raise)\ """,
    re.VERBOSE,
)


def decoded(output: bytes) -> str:
    """As a terminal shows it: without colours, and with one kind of line end."""
    return _COLOUR.sub("", output.decode(errors="replace")).replace("\r\n", "\n")


def error_line(errors: bytes, output: bytes = b"") -> str:
    """The first that names an error, or else the last of standard error that says anything.

    Test runners and ninja report on standard output, so that is searched if standard error has only asides.
    """
    lines = _lines(errors)
    telling = [line for line in lines if not _ASIDE.search(line)]
    searched = telling or (line for line in _lines(output) if not _ASIDE.search(line))
    return next(filter(_ERROR.search, searched), (telling or lines or [""])[-1])


def _lines(output: bytes) -> list[str]:
    """Those that hold a word, unlike a ruler or a caret."""
    lines = (line.strip()[:LONGEST_MESSAGE] for line in decoded(output[-SEARCHED_BYTES:]).splitlines())
    return list(filter(re.compile(r"[^\W_]").search, lines))
