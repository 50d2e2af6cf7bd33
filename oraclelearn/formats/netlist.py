"""What every reader returns and every writer takes."""

from dataclasses import dataclass

from oraclelearn.cubes import Cover
from oraclesolvers.circuit import Circuit


@dataclass(frozen=True)
class Netlist:
    circuit: Circuit  # a don't care reads as 0
    input_names: tuple[str, ...]
    output_names: tuple[str, ...]
    dont_cares: Circuit | None = None  # an output for each of the circuit's
    covers: tuple[Cover, ...] | None = None  # each output as a DNF, where that is at hand
