"""Multiplexer-and-LUT sketches under Mem alone, against distinguishing inputs.

python -m benchmarks.sketches [--full]

Targets have uniformly random parameters. A cell is the mean of queries and seconds over 20 seeds.
"""

import math
import random
from collections.abc import Callable, Sequence

from benchmarks.bounded import race, warm_up
from benchmarks.juntas import count_juntas, reading_all
from benchmarks.tables import fresh_seeds, header, row, wants_full
from oraclelearn import Netlist
from oraclelearn.classes.sketch import Sketch
from oraclesolvers.graph import Graph
from oraclesolvers.words import select

Layout = Callable[[Graph, list[int]], list[int]]


def cell(graph: Graph, pins: Sequence[Sequence[int]]) -> int:
    """A look-up table with a multiplexer on each pin. Its parameters are new inputs of the graph."""
    address = [select(graph, graph.inputs((len(sources) - 1).bit_length()), sources) for sources in pins]
    return select(graph, address, graph.inputs(1 << len(pins)))


def pairs(x: Sequence[int]) -> list[Sequence[int]]:
    return [x[i : i + 2] for i in range(0, len(x), 2)]


def cluster(graph: Graph, x: list[int]) -> list[int]:
    """Four outputs, each a 4-LUT behind 2:1 multiplexers, on overlapping inputs."""
    return [cell(graph, pairs((x + x)[4 * i : 4 * i + 8])) for i in range(4)]


def routed(graph: Graph, x: list[int]) -> list[int]:
    """Three such cells on inputs of their own feed a 3-LUT."""
    return [cell(graph, [[cell(graph, pairs(x[8 * i : 8 * i + 8]))] for i in range(3)])]


def overlapping(graph: Graph, x: list[int]) -> list[int]:
    """The same, with each input within reach of two cells."""
    leaves = [cell(graph, [[x[i], x[(i + 5) % 12]] for i in range(start, start + 4)]) for start in (0, 4, 8)]
    return [cell(graph, [[leaf] for leaf in leaves])]


def chain(graph: Graph, x: list[int]) -> list[int]:
    """Six 3-LUTs in a row. Each reads the one before and two 2:1 multiplexers, and each is an output."""
    outputs = [x[0]]
    for start in range(1, 25, 4):
        outputs.append(cell(graph, [outputs[-1:], *pairs(x[start : start + 4])]))
    return outputs[1:]


def wide(graph: Graph, x: list[int]) -> list[int]:
    """One 6-LUT behind 4:1 multiplexers."""
    return [cell(graph, [x[i : i + 4] for i in range(0, 24, 4)])]


def crossbar(graph: Graph, x: list[int]) -> list[int]:
    """Four 3-LUTs, each with a full crossbar over four inputs, feed a 4-LUT."""
    return [cell(graph, [[cell(graph, [x[4 * i : 4 * i + 4]] * 3)] for i in range(4)])]


def sketch_of(layout: Layout, inputs: int) -> Sketch:
    graph = Graph()
    outputs = layout(graph, graph.inputs(inputs))
    leaves = [2 * node for node, gate in enumerate(graph.nodes) if node and gate is None]
    labels = tuple(f"x{i}" if i < inputs else f"p{i - inputs}" for i in range(len(leaves)))
    return Sketch(
        Netlist(graph.extract(leaves, outputs), labels, tuple(f"y{j}" for j in range(len(outputs))))
    )


def count_trees(leaves: int, leaf_functions: int) -> int:
    """Of a table over cells with disjoint inputs. A cell that matters is not constant; its sign is moot."""
    return sum(
        math.comb(leaves, j) * (leaf_functions // 2 - 1) ** j * reading_all(j) for j in range(leaves + 1)
    )


def main(full: bool) -> None:
    per_cell = sum(math.comb(4, j) * 2**j * reading_all(j) for j in range(5))
    cases = [
        (cluster, 16, per_cell**4),
        (routed, 24, count_trees(3, per_cell)),
        (overlapping, 12, None),
        (chain, 25, None),
        (wide, 24, sum(math.comb(6, j) * 4**j * reading_all(j) for j in range(7))),
    ]
    if full:  # a nearly constant target of this one takes thousands of queries, whoever asks them
        cases.append((crossbar, 16, count_trees(4, count_juntas(4, 3))))
    warm_up(sketch_of(cluster, 16), sketch_of(cluster, 16).instance(0))
    header("Sketch", "Parameters", "log2 functions", "General", "Distinguishing inputs")
    for layout, inputs, functions in cases:
        sketch = sketch_of(layout, inputs)
        names = [random.Random(seed).getrandbits(sketch.name_bits) for seed in fresh_seeds(20)]
        targets = [sketch.instance(name) for name in names]
        cells = [
            race(sketch, targets, 60, protocol="mem", learner=one) for one in ("general", "distinguishing")
        ]
        row(
            layout.__name__,
            sketch.name_bits,
            f"{math.log2(functions):.1f}" if functions else "unknown",
            *cells,
        )


if __name__ == "__main__":
    main(wants_full(__doc__))
