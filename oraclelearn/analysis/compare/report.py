"""A comparison in words, tables and one HTML page."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

from oraclelearn.analysis.compare.plots import (
    TEACHER_TEXT,
    median_text,
    plot_growth,
    plot_queries,
    plot_shrinking,
)
from oraclelearn.analysis.compare.results import Comparison, Group, Problem
from oraclelearn.reports import Block, Heading, Image, Table, cell_text, origin, write_csv, write_html

INTRODUCTION = (
    "A learner asks about a hidden function until only one concept of the class fits the answers. "
    "A protocol says what it may ask. mem: what is the value at this input? eq: is it this hypothesis? "
    "sub: does this hypothesis imply it? sup: does it imply this hypothesis? A no to the last three "
    "comes with a counterexample."
)

GLOSSARY = [
    {"Term": term, "Meaning": meaning}
    for term, meaning in {
        "proj-eq": "Ask eq with some of the inputs fixed.",
        "random, least": "The teacher holds a random concept, and gives random or least counterexamples.",
        "adversary": "The teacher has no target, and gives the answer that keeps the most concepts.",
        "optimal": "The teacher plays perfectly: every learner needs at least LC queries.",
        "log₂ |C|": "The bits that name a concept. Yes or no gives one; a counterexample can give more.",
        "Gdim, LC": "The general dimension, and the best learner's worst case: Gdim ≤ LC ≤ Gdim·⌈ln |C|⌉. "
        "A range is a pair of proved bounds, and a dash means that the class is too large to tell.",
        "Seconds, Solver calls": "A run's median time, and its calls on SAT and QBF solvers if it made any.",
        "≥": "Some runs are unfinished, and count with the queries that they had asked.",
        "not applicable": "The learner or the teacher cannot serve this protocol or class.",
    }.items()
]


def verdicts(comparison: Comparison, problem: Problem) -> Iterator[str]:
    """Which protocol wins and by how much: a sentence for each learner and teacher."""
    learners = comparison.distinct("learner")
    for learner, teacher in product(learners, comparison.distinct("teacher")):
        if ranking := comparison.ranking(problem, learner, teacher):
            whose = f", {learner} learner" if len(learners) > 1 else ""
            yield f"{TEACHER_TEXT[teacher].capitalize()}{whose}: {_verdict(ranking)}"


def _verdict(ranking: list[tuple[str, Group]]) -> str:
    by_median = defaultdict(list)  # in rising order
    for protocol, group in ranking:
        if not group.unfinished:
            by_median[group.queries()].append(protocol)
    if not by_median:
        lacks = {group.lack for _, group in ranking}
        return "not applicable." if lacks == {"not applicable"} else "no protocol finished all its runs."
    least, *others = by_median

    def needs(median: float) -> str:
        *first, last = by_median[median]
        return f"{', '.join(first)} and {last} need" if first else f"{last} needs"

    def behind(median: float) -> str:
        return f"{needs(median)} {cell_text(median)}" + (f" ({median / least:.2f}×)" if least else "")

    text = f"{needs(least)} {'the fewest queries, with ' * bool(others)}a median of {cell_text(least)}."
    if others:
        text += f" Next, {behind(others[0])}" + (f"; last, {behind(others[-1])}." if others[1:] else ".")
    if unfinished := [protocol for protocol, group in ranking if group.unfinished and not group.lack]:
        text += f" Not ranked, because of unfinished runs: {', '.join(unfinished)}."
    for lack in ("not applicable", "no result"):
        if lacking := [protocol for protocol, group in ranking if group.lack == lack]:
            text += f" {lack.capitalize()}: {', '.join(lacking)}."
    return text


def table(comparison: Comparison, problem: Problem) -> Table:
    rows, calls = [], any(g.oracle_calls for s, g in comparison.groups.items() if s.problem == problem)
    for learner, teacher in product(comparison.distinct("learner"), comparison.distinct("teacher")):
        for protocol, group in comparison.ranking(problem, learner, teacher):
            bounds, at_least = comparison.bounds.get((problem, protocol), {}), "≥ " * bool(group.unfinished)
            measured = {
                "Finished": f"{len(group.trials) - group.unfinished}/{len(group.trials)}",
                "Quartiles": at_least + _quartiles(group),
                "Worst": at_least + cell_text(group.queries(100)),
                "Seconds": round(group.seconds, 3),
            } | ({"Solver calls": group.oracle_calls} if calls else {})
            rows.append(
                {"Protocol": protocol, "Learner": learner, "Teacher": teacher, "Median": median_text(group)}
                | (dict.fromkeys(measured) if group.lack else measured)
                | {"Gdim": bounds.get("general_dimension"), "LC": bounds.get("learning_complexity")}
            )
    return rows


def missing_bounds(comparison: Comparison, problem: Problem) -> Iterator[str]:
    """Why the table has no Gdim and LC for some protocols."""
    reasons = defaultdict(list)
    for protocol in comparison.distinct("protocol"):
        bounds = comparison.bounds.get((problem, protocol), {})
        if "note" in bounds:
            reasons[f"({bounds['note']}). Fewer inputs may give them."].append(protocol)
        elif "error" in bounds:
            reasons[f"({bounds['error']})."].append(protocol)
    for reason, protocols in reasons.items():
        yield f"Gdim and LC are not known under {', '.join(protocols)} {reason}"


def _quartiles(group: Group, kind: str = "total") -> str:
    return f"{cell_text(group.queries(25, kind))}–{cell_text(group.queries(75, kind))}"


def _by_type(comparison: Comparison, problem: Problem) -> Table:
    return [
        {"Protocol": setting.protocol, "Learner": setting.learner, "Teacher": setting.teacher, "Type": kind}
        | {
            "Median": group.queries(50, kind),
            "Quartiles": _quartiles(group, kind),
            "Worst": group.queries(100, kind),
        }
        for setting, group in comparison.groups.items()
        if setting.problem == problem and "+" in setting.protocol and not group.lack
        for kind in setting.protocol.split("+")
    ]


def unfinished(comparison: Comparison, problem: Problem) -> Table:
    """Why runs did not finish."""
    columns = ("Protocol", "Learner", "Teacher", "Status", "Reason")
    reasons = Counter(
        (*trial.setting[1:], trial.status, trial.note)
        for trial in comparison.trials
        if trial.setting.problem == problem and not trial.finished
    )
    return [{"Runs": count} | dict(zip(columns, reason, strict=True)) for reason, count in reasons.items()]


def write_report(parts: Sequence[Comparison], folder: Path) -> None:
    """runs.csv, summary.csv, the plots, and report.html, which holds copies of them."""
    bounds = {key: known for part in reversed(parts) for key, known in part.bounds.items()}
    comparison = Comparison([trial for part in parts for trial in part.trials], bounds)
    write_csv(folder / "runs.csv", comparison.runs())
    write_csv(folder / "summary.csv", comparison.summary())
    problems = comparison.distinct("problem")
    labels = list(dict.fromkeys(problem.label for problem in problems))
    blocks: list[Block] = [INTRODUCTION]
    hollow = "" if all(t.finished for t in comparison.trials) else "A hollow point has unfinished runs."
    for number, label in enumerate(labels):
        if len(sizes := [problem for problem in problems if problem.label == label]) > 1:
            plot_growth(comparison, sizes, path := _numbered(folder, "growth", number))
            blocks += [Heading(f"{label} by size"), Image(path, hollow)]
    for number, problem in enumerate(problems):
        blocks += _section(comparison, problem, folder, number)
    seeds = sorted({trial.seed for trial in comparison.trials})
    counts = sorted({len(group.trials) for group in comparison.groups.values()})
    count = f"{counts[0]} to " * (len(counts) > 1) + str(counts[-1])
    trials = f"{count} of each setting, with the seeds {seeds[0]} to {seeds[-1]}"
    commands = "\n".join(part.command for part in parts)
    blocks += [Heading("Terms"), GLOSSARY, *origin(commands, seeds[0], trials)]
    write_html(folder / "report.html", f"Protocols compared: {', '.join(labels)}", blocks)


def _section(comparison: Comparison, problem: Problem, folder: Path, number: int) -> Iterator[Block]:
    yield Heading(heading(problem))
    yield from verdicts(comparison, problem)
    plot_queries(comparison, problem, path := _numbered(folder, "queries", number))
    yield from (Image(path), table(comparison, problem))
    yield from missing_bounds(comparison, problem)
    if failures := unfinished(comparison, problem):
        yield from (Heading("Runs that were refused or did not finish"), failures)
    if any(trial.bits_left for trial in comparison.trials if trial.setting.problem == problem):
        plot_shrinking(comparison, problem, path := _numbered(folder, "shrinking", number))
        counted = "the engine's estimate of the names" if problem.bits is None else "the concepts"
        yield Heading("How the version space shrinks")
        yield Image(path, f"The median of {counted} that still fit the answers. At 0, one is left.")
    if mixed := _by_type(comparison, problem):
        yield from (Heading("Queries by type"), mixed)


def heading(problem: Problem) -> str:
    if problem.bits is None:
        return f"{problem}: too many concepts to list"
    return f"{problem}: {round(2**problem.bits):,} concepts, log₂ |C| = {problem.bits:.1f}"


def _numbered(folder: Path, stem: str, number: int) -> Path:
    return folder / (f"{stem}-{number + 1}.png" if number else f"{stem}.png")
