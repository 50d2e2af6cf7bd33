"""Imports point one way."""

import ast
from pathlib import Path

import networkx

import oraclelearn
import oraclesolvers

# From the top. A part may import those after it.
PARTS = [
    *("__main__", "cli", "bench", "analysis"),
    *("learning", "session", "registry", "csc", "sweep", "reports", "teachers", "learners", "version_spaces"),
    *("observations", "confirmed", "protocols", "definitions", "classes", "domain"),
    *("formats", "formula", "covers", "logic", "kernels", "choices", "errors"),
]


def imports(package):
    """Each file, as the parts of its path, with each name that it imports."""
    root = Path(package.__file__).parent
    for path in root.rglob("*.py"):
        pending = [ast.parse(path.read_text(encoding="utf-8"))]
        for node in pending:
            pending += ast.iter_child_nodes(node)
            if isinstance(node, ast.Import | ast.ImportFrom):
                start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                file = path.relative_to(root).with_suffix("").parts
                yield from ((file, (start + alias.name).split(".")) for alias in node.names)


def test_no_part_imports_one_above_it():
    uses = [(file, name) for file, name in imports(oraclelearn) if name[0] == "oraclelearn" and name[1:]]
    uses = [(file[1:] if file[1:] == ("registry",) else file, name) for file, name in uses]  # it has csc
    parts = {part for file, name in uses for part in (file[0], name[1])}
    assert parts - {"__init__", "__version__"} <= set(PARTS)
    rank = {part: i for i, part in enumerate(PARTS)}
    assert [(file, name) for file, name in uses if rank.get(name[1], len(rank)) < rank.get(file[0], 0)] == []


def test_no_module_is_in_an_import_cycle():
    uses = [(file[:-1] if file[-1] == "__init__" else file, name) for file, name in imports(oraclelearn)]
    modules = {file for file, _ in uses}
    graph = networkx.DiGraph()
    for file, name in uses:
        known = [tuple(name[1:end]) for end in range(2, len(name) + 1) if tuple(name[1:end]) in modules]
        if name[0] == "oraclelearn" and known and known[-1] != file:
            graph.add_edge(file, known[-1])
    assert len(graph) > 100 and list(networkx.simple_cycles(graph)) == []


def test_the_solvers_know_nothing_of_learning():
    assert [file for file, name in imports(oraclesolvers) if name[0] == "oraclelearn"] == []
