"""A target with its don't cares."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeVar

from oraclelearn.formats import Netlist
from oraclesolvers.bits import truth_columns
from oraclesolvers.circuit import FALSE, Circuit
from oraclesolvers.graph import Graph, build

T = TypeVar("T")
Basis = Literal["xaig", "aig"]


def needed_inputs(table: int, care: int, inputs: int) -> list[int]:
    """Those that every circuit must read: a flip changes the value between two points that matter."""
    changes = ((table ^ table >> (1 << i)) & care & care >> (1 << i) for i in range(inputs))
    return [
        i
        for i, (change, column) in enumerate(zip(changes, truth_columns(inputs), strict=True))
        if change & ~column
    ]


@dataclass(frozen=True)
class Specification:
    """The circuit has two outputs for each of the target's: first all that say where it must be 1, and
    then all that say where it may be."""

    circuit: Circuit

    @classmethod
    def of(cls, netlist: Netlist, negated: bool = False) -> "Specification":
        def define(graph: Graph, x: list[int]) -> list[int]:
            values = graph.apply(netlist.circuit, x)
            free = graph.apply(netlist.dont_cares, x) if netlist.dont_cares else [FALSE] * len(values)
            pairs = [(value ^ negated, dc) for value, dc in zip(values, free, strict=True)]
            return [graph.and_(value, dc ^ 1) for value, dc in pairs] + [graph.or_(*pair) for pair in pairs]

        return cls(build(netlist.circuit.inputs, define))

    @property
    def inputs(self) -> int:
        return self.circuit.inputs

    @property
    def outputs(self) -> int:
        return len(self.circuit.outputs) // 2

    def split(self, items: Sequence[T]) -> tuple[Sequence[T], Sequence[T]]:
        """From an item for each output of the circuit: those for "must", and those for "may"."""
        return items[: self.outputs], items[self.outputs :]

    @cached_property
    def tables(self) -> list[tuple[int, int]]:
        """For each output, the truth tables of where it must be 1 and of where its value matters."""
        everywhere = (1 << (1 << self.inputs)) - 1
        required, allowed = self.split(self.circuit.truth_tables())
        return [(must, everywhere ^ may ^ must) for must, may in zip(required, allowed, strict=True)]

    def over(self, kept: Sequence[int]) -> "Specification":
        """With the other inputs set to 0."""
        position = {i: at for at, i in enumerate(kept)}

        def define(graph: Graph, x: list[int]) -> list[int]:
            return graph.apply(
                self.circuit, [x[position[i]] if i in position else FALSE for i in range(self.inputs)]
            )

        return Specification(build(len(kept), define))
