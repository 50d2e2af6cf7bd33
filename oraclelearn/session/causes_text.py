"""The findings of a hunt, in the words of the options: what fails, how to see it, and how to avoid it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from oraclelearn.domain.terms import Term, terms_formula
from oraclelearn.session.outcome import Coverage, Findings, Flakiness, Output, Status
from oraclelearn.teachers.base import Ending
from oraclelearn.teachers.children import how_it_ended

GUESSED_CAUSES = 20  # that are shown of an unfinished result
WIDTHS = 3  # beyond those ruled out, for which chances are shown

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    """What a program printed must not steer the terminal."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def factored(terms: Sequence[Term]) -> Iterator[tuple[Term, list[int]]]:
    """Groups of terms, by position, each with what its terms share. A term joins by its commonest literal."""
    left = list(range(len(terms)))
    while left:
        uses = Counter(literal for i in left for literal in terms[i])
        literal = max(terms[left[0]], key=uses.__getitem__, default=None)
        group = [i for i in left if literal in terms[i]] or left[:1]
        yield tuple(one for one in terms[group[0]] if all(one in terms[i] for i in group)), group
        left = [i for i in left if i not in group]


def cause_lines(result: Findings, output: Output, verb: str) -> Iterator[str]:
    terms, domain = output.terms or (), output.domain
    shown = terms[:GUESSED_CAUSES] if output.status == Status.STOPPED else terms
    when = "with" if output.status == Status.FOUND else "when"
    for common, group in factored(shown):
        head = f"{verb} {when} {terms_formula(domain, [common])}" if common else f"always {verb}"
        yield head + ", together with" * (len(group) > 1)
        for i in group:
            if len(group) > 1:
                rest = tuple(literal for literal in terms[i] if literal not in common)
                yield f"  {'either' if i == group[0] else 'or    '} {terms_formula(domain, [rest])}"
            yield from (" " * (4 if len(group) == 1 else 11) + line for line in _evidence(result, output, i))
    if len(shown) < len(terms):
        yield f"and {len(terms) - len(shown):,} more causes"
    if not terms:
        yield "no cause" if output.status == Status.STOPPED else f"never {verb}"


def _evidence(result: Findings, output: Output, cause: int) -> Iterator[str]:
    if (x := output.witness_points[cause]) is None or not result.invocation:
        yield "no run has shown this cause yet"
        return
    yield f"$ {result.invocation.pasteable(x)}"
    if ending := result.endings.get(x):
        yield ending_text(ending)
    if output.flakiness and cause < len(output.flakiness.shows):
        yield "this cause showed in {:,} of {:,} runs".format(*output.flakiness.shows[cause])


def ending_text(ending: Ending) -> str:
    if ending.status is None:
        return f"still ran after {ending.seconds:g} s"
    took = f" after {ending.seconds:,.2f} s" * (ending.seconds >= 1)
    return how_it_ended(ending.status) + took + (ending.message and f": {ending.message}")


def fixed_point(result: Findings, output: Output) -> int | None:
    """The user's failing configuration with the fix applied."""
    if not output.fix or result.failing is None:
        return None
    return result.domain.point({**result.failing, **output.fix})


def advice_lines(result: Findings, output: Output) -> Iterator[str]:
    if output.fix:
        yours = "command" if result.invocation else "configuration"
        yield f"to make your failing {yours} pass: {', '.join(_changes(result, output))}"
        if result.invocation and (x := fixed_point(result, output)) is not None:
            yield f"    $ {result.invocation.pasteable(x)}"
    if output.flakiness:
        yield _flakiness(output.flakiness)
        for term, shows in zip(
            () if result.invocation else output.terms or (), output.flakiness.shows, strict=False
        ):
            yield "    {} showed in {:,} of {:,} runs".format(terms_formula(output.domain, [term]), *shows)


def _changes(result: Findings, output: Output) -> Iterator[str]:
    domain = result.domain
    for name, value in (output.fix or {}).items():
        option = domain.options[domain.index[name]]
        if not result.invocation:
            yield f"set {name} to {value!r}"
        elif text := result.invocation.text(domain.index[name], option.level(value)):
            yield f"add {name}" if option.is_flag else f"set {name} to {text}"
        else:
            yield f"drop {name}"


def _flakiness(flakiness: Flakiness) -> str:
    shows = [1 - share for share in reversed(flakiness.missed_failures)]
    present, absent = (
        f"{_percent(estimate)} ({_percent(low)} to {_percent(high)})"
        for low, estimate, high in (shows, flakiness.false_failures)
    )
    return f"flaky: fails in an estimated {present} of runs with a cause, and in {absent} of runs without one"


def coverage_line(coverages: Sequence[Coverage]) -> str:
    """Of several outputs, the least."""
    ruled_out = min(coverage.ruled_out for coverage in coverages)
    parts = [f"any other cause of {'up to ' * (ruled_out > 1)}{_settings(ruled_out)} is ruled out"] * bool(
        ruled_out
    )
    widths = sorted({width for coverage in coverages for width in coverage.chances if width > ruled_out})
    for width in widths[:WIDTHS]:
        chance = _percent(
            min(1 if width <= one.ruled_out else one.chances.get(width, 0) for one in coverages)
        )
        subject = f"one of {width}" if parts else f"another cause of {_settings(width)}"
        parts.append(
            f"{subject} would have shown {chance} of the time"
            if width == widths[0]
            else f"of {width}, {chance}"
        )
    return "; ".join(parts)


def _settings(count: int) -> str:
    return f"{count} setting{'s' * (count != 1)}"


def _percent(share: float) -> str:
    """An estimate is never rounded up to certainty, nor down to nothing."""
    return "over 99%" if share > 0.99 else f"{share:.1%}" if 0 < share < 0.01 else f"{share:.0%}"
