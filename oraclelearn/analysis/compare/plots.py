"""The pictures of a comparison. In all of them a colour is a protocol."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, product
from pathlib import Path
from typing import Any

import numpy as np

from oraclelearn.analysis.compare.results import Comparison, Group, Problem, Setting
from oraclelearn.reports import COLOURS, cell_text, plain, plot

TEACHER_TEXT = {
    "random": "random targets",
    "least": "random targets, least counterexamples",
    "adversary": "against the adversary",
    "optimal": "against the optimal adversary",
}


_USUAL = ("mem", "eq", "mem+eq", "sub", "sup", "sub+sup")  # these keep their colours from report to report
_DASHES = ("-", "--", "-.", ":")  # so that a line does not hide another
_DIMENSIONS = {  # the name, the marker, and the edge of the bar that it sits on
    "general_dimension": ("Gdim, the general dimension", "v", -0.36),
    "learning_complexity": ("LC, the best worst case", "^", 0.36),
}
_INK = "#222"


def _styles(comparison: Comparison) -> dict[str, dict[str, Any]]:
    protocols = comparison.distinct("protocol")
    looks = ({"color": colour, "linestyle": dashes} for colour, dashes in zip(cycle(COLOURS), cycle(_DASHES)))
    styles = dict(zip(dict.fromkeys([*_USUAL, *protocols]), looks, strict=False))
    return {protocol: styles[protocol] for protocol in protocols}


def _used(comparison: Comparison, problem: Problem, part: str) -> list[str]:
    return list(dict.fromkeys(getattr(one, part) for one in comparison.groups if one.problem == problem))


def plot_queries(comparison: Comparison, problem: Problem, path: Path) -> None:
    """A panel for each teacher, a bar for each median, and a whisker from the best run to the worst."""
    learners, teachers = _used(comparison, problem, "learner"), _used(comparison, problem, "teacher")
    ranked = (p for way in product(learners, teachers) for p, _ in comparison.ranking(problem, *way))
    order, pitch, styles = list(dict.fromkeys(ranked)), len(learners) + 0.4, _styles(comparison)
    places = {(p, learner): i * pitch + j for i, p in enumerate(order) for j, learner in enumerate(learners)}
    with plot(path, max(7, 1.5 + 3.5 * len(teachers)), 1.7 + 0.29 * pitch * len(order)) as figure:
        panels = figure.subplots(1, len(teachers), sharex=True, sharey=True, squeeze=False)[0]
        for axes, teacher in zip(panels, teachers, strict=True):
            for (protocol, learner), y in places.items():
                if group := comparison.groups.get(Setting(problem, protocol, learner, teacher)):
                    _bar(
                        axes,
                        y,
                        group,
                        styles[protocol]["color"],
                        comparison.bounds.get((problem, protocol), {}),
                    )
                else:
                    axes.annotate("not run", (0, y), (6, 0), textcoords="offset points", va="center", size=9)
            if problem.bits is not None:
                label = f"log₂ |C| = {problem.bits:.1f}"
                axes.axvline(problem.bits, color="#444", linestyle=":", zorder=0.6, label=label)
            axes.set(title=TEACHER_TEXT[teacher], xlabel="queries: median (best run–worst run)")
            axes.grid(axis="y", visible=False)
            axes.locator_params(axis="x", integer=True)
        labels = [plain(protocol + f", {learner}" * (len(learners) > 1)) for protocol, learner in places]
        axes.set_yticks(list(places.values()), labels)
        axes.set(xlim=(0, max(1.25 * axes.get_xlim()[1], 1)), ylim=(max(places.values()) + 0.8, -0.8))
        figure.suptitle(plain(f"Queries to learn {problem} (fewer is better)"))
        entries = {
            text: key for a in panels for key, text in zip(*a.get_legend_handles_labels(), strict=True)
        }
        if entries:
            figure.legend(entries.values(), entries, loc="outside lower center", ncols=3, fontsize=9)


def _bar(axes: Any, y: float, group: Group, colour: str, bounds: dict[str, str]) -> None:
    best, median, worst = (group.queries(share) for share in (0, 50, 100))
    if not group.lack:
        axes.barh(y, median, 0.72, color=colour)
        axes.plot([best, worst], [y, y], color=_INK, lw=1)
        for name, (label, marker, edge) in _DIMENSIONS.items():
            low, high = _ends(bounds.get(name, ""))
            if low < math.inf:  # a hollow marker is a lower bound, and its line ends at the upper one
                look = {"color": _INK, "ms": 5, "mew": 0.8, "clip_on": False, "zorder": 4}
                fill, label = (
                    (_INK, label) if low == high else ("white", f"{label.partition(',')[0]}, at least")
                )
                axes.plot(low, y + edge, marker, mfc=fill, label=label, **look)
                if low < high < math.inf:
                    axes.hlines(y + edge, low, high, _INK, lw=0.6, ls=":")
    text = axes.annotate(
        _bar_text(group), (worst, y), (6, 0), textcoords="offset points", va="center", size=9
    )
    text.set_bbox({"facecolor": "white", "edgecolor": "none", "pad": 1})


def _ends(bounds: str) -> tuple[float, float]:
    """Of `Bounds` as stored rows hold them: "3", "3 to 5", "at least 3", "infinite" or nothing."""
    numbers = [float(number) for number in re.findall("[0-9.]+", bounds)] or [math.inf]
    return numbers[0], math.inf if "least" in bounds else numbers[-1]


def _bar_text(group: Group) -> str:
    if group.lack:
        return group.lack
    if group.unfinished:
        return f"{median_text(group)} ({group.unfinished} unfinished)"
    best, worst = (cell_text(group.queries(share)) for share in (0, 100))
    return median_text(group) + f" ({best}–{worst})" * (best != worst)


def median_text(group: Group) -> str:
    return group.lack or "≥ " * bool(group.unfinished) + cell_text(group.queries())


@contextmanager
def _panels(
    comparison: Comparison, teachers: list[str], path: Path, x: str, y: str
) -> Iterator[dict[tuple[str, str], Any]]:
    """A row for each learner and a column for each teacher, to be filled with a line for each protocol."""
    from matplotlib.lines import Line2D

    learners = comparison.distinct("learner")
    with plot(path, max(7, 1.5 + 3.2 * len(teachers)), 0.7 + 2.6 * len(learners)) as figure:
        grid = figure.subplots(len(learners), len(teachers), sharex=True, sharey=True, squeeze=False)
        panels = dict(zip(product(learners, teachers), grid.flat, strict=True))
        yield panels
        for (learner, teacher), axes in panels.items():
            axes.set(title=f"{learner}, " * (len(learners) > 1) + TEACHER_TEXT[teacher], xlabel=x, ylabel=y)
            axes.label_outer()
            if not axes.lines:
                axes.text(0.5, 0.5, "no runs to show", ha="center", transform=axes.transAxes)
        keys = [Line2D([], [], label=plain(name), **style) for name, style in _styles(comparison).items()]
        figure.legend(handles=keys, loc="outside right upper")


def plot_shrinking(comparison: Comparison, problem: Problem, path: Path) -> None:
    teachers, styles = _used(comparison, problem, "teacher"), _styles(comparison)
    with _panels(comparison, teachers, path, "queries asked", "log₂ of the version space") as panels:
        for (way, axes), (protocol, style) in product(panels.items(), styles.items()):
            group = comparison.groups.get(Setting(problem, protocol, *way))
            if curve := group and _median_curve(group):
                axes.plot(range(len(curve) + 1), [problem.bits or np.nan, *curve], **style)
                axes.locator_params(axis="x", integer=True)


def _median_curve(group: Group) -> list[float]:
    """A run that has ended stays where it was."""
    curves = [trial.bits_left for trial in group.trials if trial.bits_left]
    longest = max(map(len, curves), default=0)
    return [float(np.median([curve[min(i, len(curve) - 1)] for curve in curves])) for i in range(longest)]


def plot_growth(comparison: Comparison, problems: list[Problem], path: Path) -> None:
    """The medians by size. A hollow point has unfinished runs."""
    problems, styles = sorted(problems, key=lambda problem: problem.inputs), _styles(comparison)
    with _panels(comparison, comparison.distinct("teacher"), path, "inputs", "median queries") as panels:
        for (way, axes), (protocol, style) in product(panels.items(), styles.items()):
            found = {p.inputs: comparison.groups.get(Setting(p, protocol, *way)) for p in problems}
            axes.set_xticks(list(found))
            if groups := {n: group for n, group in found.items() if group and not group.lack}:
                medians = [group.queries() for group in groups.values()]
                axes.plot(list(groups), medians, **style)
                fills = ["white" if group.unfinished else style["color"] for group in groups.values()]
                axes.scatter(list(groups), medians, c=fills, edgecolors=style["color"], zorder=3)
