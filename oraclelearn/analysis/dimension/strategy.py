"""A learner's strategy as a tree, and its picture."""

from collections import deque
from pathlib import Path

import networkx as nx

from oraclelearn.analysis.dimension.complexity import GameSearch
from oraclelearn.reports import COLOURS, plain, plot
from oraclesolvers.bits import ones

MAX_LABEL = 44  # characters, in the picture
MAX_INCHES = 80


def strategy_tree(search: GameSearch, queries: int, max_nodes: int) -> nx.DiGraph:
    """Grown level by level from the root 0, with the subtrees that do not fit left unopened."""
    game, tree = search.game, nx.DiGraph()
    tree.add_node(0)
    waiting = deque([(0, game.everything, queries)])
    while waiting:
        node, space, left = waiting.popleft()
        size = space.bit_count()
        if size == 1:
            tree.add_node(
                node, kind="concept", concepts=1, label=game.formula(game.tables[next(ones(space))])
            )
            continue
        tree.add_node(node, kind="unopened", concepts=size, label=f"{size:,} concepts, ≤ {left} more queries")
        if len(tree) >= max_nodes:
            continue
        query = search.query(space, left)
        assert query is not None
        tree.add_node(node, kind="query", label=game.query_text(query))
        for answer in game.answers_to(query):
            if kept := space & game.answers[answer]:
                waiting.append((len(tree), kept, left - 1))
                tree.add_edge(node, len(tree), label=game.answer_text(query, answer))
    return tree


def draw_strategy(tree: nx.DiGraph, path: str | Path) -> None:
    """The root is on the left and each leaf has a line, so that formulas have room."""
    depth = nx.single_source_shortest_path_length(tree, 0)
    row: dict[int, float] = {}
    leaves = 0
    for node in nx.dfs_postorder_nodes(tree, 0):
        below = [row[child] for child in tree[node]]
        row[node] = (min(below) + max(below)) / 2 if below else leaves
        leaves += not below
    labels = {node: _shorten(label) for node, label in tree.nodes(data="label")}
    text = 0.075 * max(map(len, labels.values())) + 0.2  # inches
    step = text + 0.075 * max((len(label) for *_, label in tree.edges(data="label")), default=0) + 0.4
    width, colour = max(depth.values()) * step + text, {"query": COLOURS[0], "concept": COLOURS[2]}
    with plot(path, width, min(0.3 * leaves + 0.3, MAX_INCHES)) as figure:
        axes = figure.subplots()
        axes.set(xlim=(-0.1, width), ylim=(leaves - 0.5, -0.5))
        axes.set_axis_off()
        for parent, child, label in tree.edges(data="label"):
            start, y = depth[parent] * step, row[child]
            axes.plot(
                [start, start + text, start + text, start + step], [row[parent]] * 2 + [y] * 2, c="#AAA"
            )
            axes.text(start + text + 0.08, y - 0.05, label, size=8, va="bottom", color="#555")
        for node, kind in tree.nodes(data="kind"):
            box = {"boxstyle": "round", "facecolor": "white", "edgecolor": colour.get(kind, "#AAA")}
            axes.text(depth[node] * step, row[node], plain(labels[node]), size=8, va="center", bbox=box)


def _shorten(label: str) -> str:
    return label if len(label) <= MAX_LABEL else label[: MAX_LABEL - 1] + "…"
