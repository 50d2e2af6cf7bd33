"""A result in words, for the terminal and for notebooks."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from html import escape

from oraclelearn.formula import quoted
from oraclelearn.session.calls import calls_text
from oraclelearn.session.causes_text import advice_lines, cause_lines, coverage_line, printable
from oraclelearn.session.outcome import NOT_REACHED, Findings, Output

LONGEST_GUESS = 1000  # characters; a result is always shown whole
CONFLICT_ROWS = 20
NAMED_OUTPUTS = 5  # of those that were not reached

_GUESS = "best so far: "
_HEADLINE = {
    "identified": "identified, assuming the target is in the class",
    "tested": "tested, not proved",
}


def as_text(result: Findings) -> str:
    reached = [output for output in result.outputs if output.note != NOT_REACHED]
    lines = list(_causes(result, reached) if result.invocation else _formulas(result, reached))
    if reached and (left := [quoted(one.label) for one in result.outputs if one.note == NOT_REACHED]):
        names = ", ".join(left[:NAMED_OUTPUTS] + ["…"] * (len(left) > NAMED_OUTPUTS))
        lines.append(f"{NOT_REACHED}: {len(left):,} of {len(result.outputs):,} outputs ({names})")
    return printable("\n".join([*lines, "", *_summary(result)]).lstrip("\n"))


def _formulas(result: Findings, outputs: Sequence[Output]) -> Iterator[str]:
    for output in outputs:
        label = quoted(output.label)
        if output.formula is not None:
            yield f"{_GUESS * (output.status == 'stopped')}{label} = {_formula(output)}"
        elif len(result.outputs) > 1:
            yield label
        if len(result.outputs) > 1:
            yield f"    {_aside(output)}"
        yield from advice_lines(result, output)


def _causes(result: Findings, outputs: Sequence[Output]) -> Iterator[str]:
    """Labels that share a formula share its lines."""
    alike = defaultdict(list)
    for output in outputs:
        alike[output.formula, output.status].append(output)
    for place, (output, *others) in enumerate(alike.values()):
        verb, guess = "shows" if result.is_labelled else "fails", _GUESS * (output.status == "stopped")
        if output.formula is None:
            lines = [_aside(output)] * result.is_labelled
        elif output.known_terms is None and output.cover is None:  # of a class whose DNF may be vast
            lines = [f"{guess}{verb} when {_formula(output)}"]
        else:
            lines = list(cause_lines(result, output, verb))
            lines[0] = guess + lines[0]
        lines += advice_lines(result, output)
        if result.is_labelled:
            yield from [""] * bool(place) + [one.label for one in (output, *others)]
        yield from ("  " * result.is_labelled + line for line in lines)


def as_html(result: Findings) -> str:
    def row(output: Output) -> str:
        cells = escape(output.label), f"<code>{escape(_formula(output))}</code>", escape(_aside(output))
        return "<tr>" + "".join(f'<td style="text-align:left">{cell}</td>' for cell in cells) + "</tr>"

    head = "".join(f'<th style="text-align:left">{title}</th>' for title in ("output", "formula", "status"))
    summary = escape("\n".join(_summary(result)))
    return f"<table><tr>{head}</tr>{''.join(map(row, result.outputs))}</table><pre>{summary}</pre>"


def _formula(output: Output) -> str:
    formula = output.formula or ""
    if output.status == "stopped" and len(formula) > LONGEST_GUESS:
        return f"{formula[:LONGEST_GUESS]} … ({len(formula):,} characters in all)"
    return formula


def _aside(output: Output) -> str:
    note = f": {output.note}" if output.status.exit_code else ""
    return f"{output.status}{note}" + (f"; {output.queries}" if output.queries.total else "")


def _summary(result: Findings) -> Iterator[str]:
    yield f"{_HEADLINE.get(result.status, result.status)}: {result.note}"
    yield from _conflict(result)
    if result.invocation and not result.is_labelled:
        yield from _hints(result)
    coverages = [output.coverage for output in result.outputs if output.coverage]
    if coverages and result.status != "proved" and (covered := coverage_line(coverages)):
        yield covered
    if result.parameters:
        yield "parameters: " + " ".join(f"{quoted(name)}={bit}" for name, bit in result.parameters.items())
    if result.has_dont_cares:
        yield "don't cares were read as 0"
    if result.query_bound:
        yield f"bound: {result.query_bound}"
    if result.nominal_calls:
        yield calls_text(result.oracle_calls, result.nominal_calls)
    yield _cost(result)


def _hints(result: Findings) -> Iterator[str]:
    outcomes = set(result.answers.values())
    if result.criterion:
        yield f"a run fails if {result.criterion}"
    if outcomes == {0}:
        yield "no run failed: does each start clean? An up-to-date build passes, so use make -B or {tmp}"
        if not result.criterion:
            yield "only the exit status counts, unless you give --output-matches"
    elif outcomes == {1} and not result.criterion:
        yield "no run passed: check that the command works when you start it yourself"
    passed = [x for x, failed in result.answers.items() if not failed]
    if 0 < (others := sum(x in result.endings for x in passed)) < len(passed):
        yield (
            f"{others:,} of the configurations failed in another way and counted as passing, which can hide "
            "or split a cause: add --skip-other-failures"
        )


def _conflict(result: Findings) -> Iterator[str]:
    rows = [(output, x, value) for output in result.outputs for x, value in output.conflict]
    if rows:
        order = f" (inputs in the order {' '.join(map(quoted, result.input_names)):.300})"
        yield f"these answers conflict{'' if result.invocation or not result.domain.is_flags else order}:"
    for output, x, value in rows[:CONFLICT_ROWS]:
        if result.invocation:
            verdict = (
                f"{quoted(output.label)} = {int(value)}"
                if result.is_labelled
                else "fails "
                if value
                else "passes"
            )
            yield f"  {verdict} with {result.invocation.show(x)}"
        else:
            yield f"  {result.domain.show(x)}  {quoted(output.label)} = {int(value)}"
    if len(rows) > CONFLICT_ROWS:
        yield f"  and {len(rows) - CONFLICT_ROWS:,} more"


def _cost(result: Findings) -> str:
    total, checks = result.queries.total, result.checks.total
    phases = {"learning": result.learning, "testing": result.testing}
    if result.invocation:
        phases["checking"] = checks
    parts = " + ".join(f"{count:,} {phase}" for phase, count in phases.items() if count)
    if result.invocation:
        text = f"runs: {total + checks:,}" + f" ({parts})" * bool(result.testing or checks)
    else:
        text = f"queries: {total:,}" + f" ({parts if result.testing else result.queries})" * bool(total)
        text += f", and {checks:,} more as checks" * bool(checks)
    if result.replayed:
        text += f"; {result.replayed:,} came from the journal"
    return f"{text}; {result.seconds:,.2f} s"
