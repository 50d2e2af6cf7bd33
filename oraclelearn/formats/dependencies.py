"""Which inputs each output depends on, as a networkx graph: for a Boolean network, its regulatory graph."""

import re
from typing import TYPE_CHECKING

from oraclelearn.formats import names
from oraclelearn.formats.netlist import Netlist
from oraclesolvers.graph import Graph
from oraclesolvers.sat import CircuitSolver

if TYPE_CHECKING:
    import networkx

_NOT_IN_XML = r"[\x00-\x1f]"
_SIGNS = {(True, False): "+", (False, True): "-", (True, True): "+-"}


def dependency_graph(netlist: Netlist) -> "networkx.DiGraph":
    """An edge runs to each output from each input that is proved to matter.

    Its `sign` is "+" if raising the input can only raise the output, "-" if it can only lower it, else "+-".
    """
    import networkx

    dependencies = networkx.DiGraph()
    dependencies.add_nodes_from([*netlist.input_names, *netlist.output_names])
    whole = Graph()
    x = whole.inputs(netlist.circuit.inputs)
    for name, output in zip(netlist.output_names, whole.apply(netlist.circuit, x), strict=True):
        used = [node - 1 for node in whole.cone([output]) if 1 <= node <= len(x)]
        rule = whole.extract([x[i] for i in used], [output])
        for position, i in enumerate(used):
            graph = Graph()
            y, solver = graph.inputs(len(used)), CircuitSolver(graph)
            low, high = (graph.apply(rule, [*y[:position], bit, *y[position + 1 :]])[0] for bit in (0, 1))
            if sign := _SIGNS.get((bool(solver.solve([low ^ 1, high])), bool(solver.solve([low, high ^ 1])))):
                dependencies.add_edge(netlist.input_names[i], name, sign=sign)
    return dependencies


def to_graphml(netlist: Netlist) -> str:
    import networkx

    graph = dependency_graph(netlist)
    spelt = names.respell(list(graph), lambda name: re.sub(_NOT_IN_XML, "_", name))
    graph = networkx.relabel_nodes(graph, dict(zip(graph, spelt, strict=True)))
    return "\n".join(networkx.generate_graphml(graph)) + "\n"
