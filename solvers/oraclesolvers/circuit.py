"""An immutable AND/XOR circuit and its bit-parallel simulation.

Literals follow AIGER: 2v is node v and 2v + 1 its negation, so `literal ^ 1` negates.
Node 0 is the constant, the inputs come next, and then the gates in topological order.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from oraclesolvers.bits import pack, transpose, truth_columns, unpack

FALSE, TRUE = 0, 1
AND, XOR = 0, 1

Gate = tuple[int, int, int]  # AND or XOR, and two literals


@dataclass(frozen=True, repr=False)
class Circuit:
    inputs: int
    gates: tuple[Gate, ...]
    outputs: tuple[int, ...]

    def __repr__(self) -> str:
        return f"<Circuit: {self.inputs} inputs, {len(self.gates)} gates, {len(self.outputs)} outputs>"

    def __call__(self, x: int) -> int:
        """Bit j of the result is output j at the point x."""
        return pack(self.simulate(unpack(x, self.inputs), 1))

    def __invert__(self) -> "Circuit":
        return Circuit(self.inputs, self.gates, tuple(output ^ 1 for output in self.outputs))

    def simulate(self, columns: Sequence[Any], true: Any) -> list[Any]:
        """One column for each output, from one for each input.

        A column is an integer or a numpy array that holds a bit for each pattern; arrays broadcast.
        `true` is the column of ones.
        """
        value = [true ^ true, *columns]
        for kind, a, b in self.gates:
            left = value[a >> 1] ^ true if a & 1 else value[a >> 1]
            right = value[b >> 1] ^ true if b & 1 else value[b >> 1]
            value.append(left ^ right if kind else left & right)
        return [value[out >> 1] ^ true if out & 1 else value[out >> 1] for out in self.outputs]

    def at(self, points: Sequence[int]) -> list[int]:
        """For each output, a column whose bit j is its value at point j."""
        return self.simulate(transpose(points, self.inputs), (1 << len(points)) - 1)

    def truth_tables(self) -> list[int]:
        """For each output, a column whose bit m is its value at the point m."""
        return self.simulate(truth_columns(self.inputs), (1 << (1 << self.inputs)) - 1)
