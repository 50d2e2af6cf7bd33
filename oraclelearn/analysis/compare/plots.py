"""The pictures of a comparison."""

from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from oraclelearn.analysis.compare.results import Comparison, Group, Problem, Setting
from oraclelearn.reports import COLOURS, cell_text, plain, plot

DASHES = ("-", "--", "-.", ":")  # so that a line does not hide another
TEACHER_TEXT = {
    "random": "random targets",
    "least": "random targets, least counterexamples",
    "adversary": "against the adversary",
    "optimal": "against the optimal adversary",
}


def plot_queries(comparison: Comparison, problem: Problem, path: Path) -> None:
    """A bar for each median, and a whisker from the best run to the worst."""
    learners = comparison.distinct("learner")
    series = [
        pair
        for pair in product(learners, comparison.distinct("teacher"))
        if comparison.ranking(problem, *pair)
    ]
    order = [protocol for protocol, _ in comparison.ranking(problem, *series[0])]
    with plot(path, 8, 1.5 + len(order) * (0.2 * len(series) + 0.15)) as figure:
        axes, height = figure.subplots(), 0.8 / len(series)
        for i, (learner, teacher) in enumerate(series):
            groups = [comparison.groups[Setting(problem, protocol, learner, teacher)] for protocol in order]
            places = np.arange(len(order)) - 0.4 + (i + 0.5) * height
            label = (f"{learner}, " if len(learners) > 1 else "") + TEACHER_TEXT[teacher]
            _bars(axes, places, groups, height, label)
        if problem.bits is not None:
            label = f"log₂ |C| = {problem.bits:.1f}"
            axes.axvline(problem.bits, color="#444", linestyle=":", zorder=0.6, label=label)
        axes.set_yticks(range(len(order)), order)
        axes.set(xlabel="queries: median (best run–worst run)", ylim=(len(order) - 0.5, -0.5))
        axes.set_title(plain(f"Queries to learn {problem} (fewer is better)"))
        axes.grid(axis="y", visible=False)
        axes.set_xlim(0, 1.14 * axes.get_xlim()[1])
        figure.legend(loc="outside lower center", ncols=min(3, 6 // len(series) + 1))


def _bars(axes: Any, places: Any, groups: list[Group], height: float, label: str) -> None:
    best, median, worst = (np.array([group.queries(share) for group in groups]) for share in (0, 50, 100))
    whiskers = {"xerr": [median - best, worst - median], "error_kw": {"linewidth": 1, "ecolor": "#222"}}
    bars = axes.barh(places, median, height, label=label, **whiskers)
    for text in axes.bar_label(bars, list(map(_bar_text, groups)), padding=4, fontsize=9):
        text.set_bbox({"facecolor": "white", "edgecolor": "none", "pad": 1})


def _bar_text(group: Group) -> str:
    if group.unfinished:
        return f"{median_text(group)} ({group.unfinished} unfinished)"
    best, worst = (cell_text(group.queries(share)) for share in (0, 100))
    return median_text(group) + f" ({best}–{worst})" * (best != worst)


def median_text(group: Group) -> str:
    return "≥ " * bool(group.unfinished) + cell_text(group.queries())


def plot_shrinking(comparison: Comparison, problem: Problem, learner: str, path: Path) -> None:
    teachers = [
        teacher for teacher in comparison.distinct("teacher") if comparison.ranking(problem, learner, teacher)
    ]
    with plot(path, 8, 3.6) as figure:
        panels = figure.subplots(1, len(teachers), sharey=True, squeeze=False)[0]
        for axes, teacher in zip(panels, teachers, strict=True):
            for i, protocol in enumerate(comparison.distinct("protocol")):
                curve = _median_curve(comparison.groups[Setting(problem, protocol, learner, teacher)])
                axes.plot(
                    range(len(curve) + 1),
                    [problem.bits or np.nan, *curve],
                    color=COLOURS[i % len(COLOURS)],
                    linestyle=DASHES[i % len(DASHES)],
                    label=protocol,
                )
            axes.set(title=TEACHER_TEXT[teacher], xlabel="queries asked")
            axes.locator_params(axis="x", integer=True)
        panels[0].set_ylabel("log₂ of the version space")
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right upper")


def _median_curve(group: Group) -> list[float]:
    """A run that has ended stays where it was."""
    curves = [trial.bits_left for trial in group.trials if trial.bits_left]
    longest = max(map(len, curves), default=0)
    return [float(np.median([curve[min(i, len(curve) - 1)] for curve in curves])) for i in range(longest)]


def plot_growth(comparison: Comparison, problems: list[Problem], path: Path) -> None:
    """The first learner's medians by size. A hollow point has unfinished runs."""
    learner, teachers = comparison.distinct("learner")[0], comparison.distinct("teacher")
    problems = sorted(problems, key=lambda problem: problem.inputs)
    with plot(path, 8, 3.6) as figure:
        panels = figure.subplots(1, len(teachers), sharey=True, squeeze=False)[0]
        for (axes, teacher), (i, protocol) in product(
            zip(panels, teachers, strict=True), enumerate(comparison.distinct("protocol"))
        ):
            found = {
                p.inputs: comparison.groups.get(Setting(p, protocol, learner, teacher)) for p in problems
            }
            groups, colour = {n: group for n, group in found.items() if group}, COLOURS[i % len(COLOURS)]
            medians = [group.queries() for group in groups.values()]
            axes.plot(list(groups), medians, color=colour, linestyle=DASHES[i % len(DASHES)], label=protocol)
            fills = ["white" if group.unfinished else colour for group in groups.values()]
            axes.scatter(list(groups), medians, c=fills, edgecolors=colour, zorder=3)
            axes.set(title=TEACHER_TEXT[teacher], xlabel="inputs", xticks=list(found))
        panels[0].set_ylabel("median queries")
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right upper")
