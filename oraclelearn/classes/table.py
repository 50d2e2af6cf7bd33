"""A class given as a list of its concepts."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from oraclelearn.classes.base import ConceptClass
from oraclelearn.errors import InputError
from oraclelearn.formats import read_netlist
from oraclesolvers.bits import unpack
from oraclesolvers.circuit import Circuit
from oraclesolvers.graph import Graph, build
from oraclesolvers.words import less, look_up, select

MAX_INPUTS = 20


@dataclass(frozen=True)
class Table(ConceptClass):
    """Bit m of a row is the concept's value at the point m. A name is the number of a row."""

    inputs: int
    rows: tuple[int, ...]

    def __post_init__(self) -> None:
        _check_inputs(self.inputs)
        object.__setattr__(self, "rows", tuple(self.rows))
        if not self.rows:
            raise InputError("a table needs at least one concept")
        if any(row >> (1 << self.inputs) for row in self.rows):
            raise InputError(f"a truth table on {self.inputs} inputs has only {1 << self.inputs} bits")

    @property
    def name_bits(self) -> int:
        return (len(self.rows) - 1).bit_length()

    def evaluate(self, graph: Graph, name: Sequence[int], x: Sequence[int]) -> int:
        return select(graph, name, [look_up(graph, row, x) for row in self.rows])

    def valid(self, graph: Graph, name: Sequence[int]) -> int:
        return less(graph, unpack(len(self.rows) - 1, self.name_bits), name) ^ 1

    def concept(self, name: int) -> Circuit:
        return table_circuit(self.rows[name], self.inputs)


def table_circuit(table: int, inputs: int) -> Circuit:
    return build(inputs, lambda graph, x: look_up(graph, table, x))


def read_table(file: Path) -> Table:
    """The concepts listed in a file: the lines of a .truth file, or the outputs of any netlist."""
    circuit = read_netlist(file).circuit
    _check_inputs(circuit.inputs)
    return Table(circuit.inputs, tuple(circuit.truth_tables()))


def _check_inputs(inputs: int) -> None:
    if inputs > MAX_INPUTS:
        raise InputError(f"a table has at most {MAX_INPUTS} inputs, not {inputs}")
