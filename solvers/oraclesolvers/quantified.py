"""A closed prenex QBF whose matrix is a circuit."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import TypeVar

from oraclesolvers.bits import unpack
from oraclesolvers.circuit import TRUE, Circuit
from oraclesolvers.cnf import Qcnf
from oraclesolvers.encoder import to_cnf
from oraclesolvers.graph import Graph, build

T = TypeVar("T")
Blocks = Sequence[Sequence[int]]


@dataclass(frozen=True)
class Qbf:
    """Blocks alternate from ∃ and take the matrix's inputs in order. A ∀∃ formula has `sizes[0] == 0`."""

    sizes: tuple[int, ...]
    matrix: Circuit
    labels: tuple[str, ...] = ()  # what its file calls the variables of the outer block

    @classmethod
    def of(cls, graph: Graph, blocks: Blocks, literal: int, labels: Sequence[str] = ()) -> "Qbf":
        """∃ blocks[0] ∀ blocks[1] …: literal. Inputs in no block join the end of the first."""
        bound = set(chain(*blocks))
        free = [bit for bit in graph.support([literal]) if bit not in bound]
        blocks = [[*chain(*blocks[:1]), *free], *blocks[1:]]
        matrix = graph.extract(list(chain(*blocks)), [literal])
        return cls(tuple(map(len, blocks)), matrix, tuple(labels))

    @property
    def outer(self) -> int:
        """The index of the first block that is not empty. A witness gives values to its variables."""
        return next((depth for depth, size in enumerate(self.sizes) if size), 0)

    def split(self, items: Iterable[T]) -> list[list[T]]:
        """One item for each input, by block."""
        rest = iter(items)
        return [list(islice(rest, size)) for size in self.sizes]

    def place(self, graph: Graph) -> tuple[list[list[int]], int]:
        """Copy the formula into a graph, and return its blocks and its matrix there."""
        inputs = graph.inputs(self.matrix.inputs)
        return self.split(inputs), graph.apply(self.matrix, inputs)[0]

    def after(self, values: int, count: int) -> "Qbf":
        """What is left once the first `count` variables of the outer block have these values."""
        sizes = list(self.sizes)
        sizes[self.outer] -= count
        fixed = unpack(values, count)
        return Qbf(
            tuple(sizes), build(sum(sizes), lambda graph, rest: graph.apply(self.matrix, fixed + rest))
        )

    def to_qcnf(self) -> Qcnf:
        """The inputs become the variables 1, 2, 3, …, and the gates join an innermost ∃ block."""
        graph = Graph()
        blocks, literal = self.place(graph)
        cnf = to_cnf(graph, literal, list(chain(*blocks)))
        cnf.shown = None
        if literal <= TRUE:  # QDIMACS has no empty matrix and no empty clause
            spare = cnf.new_variable()
            cnf.clauses = [[spare], [spare if literal else -spare]]
        numbered = self.split(range(1, self.matrix.inputs + 1))
        if len(numbered) % 2 == 0:
            numbered.append([])
        numbered[-1] += range(self.matrix.inputs + 1, cnf.variables + 1)
        return Qcnf(numbered, cnf)


def join_blocks(prefixes: Iterable[Blocks]) -> list[list[int]]:
    """One prefix for formulas side by side, depth by depth."""
    joined: list[dict[int, None]] = []
    for blocks in prefixes:
        joined += [{} for _ in blocks[len(joined) :]]
        for block, more in zip(joined, blocks, strict=False):
            block.update(dict.fromkeys(more))
    return [list(block) for block in joined]


def conjunction(graph: Graph, requirements: Iterable[tuple[int, Blocks]]) -> tuple[Qbf, list[int]]:
    """Requirements "∀ blocks[0] ∃ …: literal" as one formula, and the inputs that make its outer block."""
    merged = Graph()
    outer: dict[int, int] = {}
    parts, prefixes = [], []
    for literal, blocks in requirements:
        bound = {bit: merged.input() for bit in chain(*blocks)}
        support = graph.support([literal])
        outer |= {bit: merged.input() for bit in support if bit not in bound and bit not in outer}
        parts += merged.apply(graph.extract(support, [literal]), [bound.get(b) or outer[b] for b in support])
        prefixes.append([[bound[bit] for bit in block] for block in blocks])
    return Qbf.of(merged, [list(outer.values()), *join_blocks(prefixes)], merged.all(parts)), list(outer)
