"""A teacher for a Python function."""

import reprlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oraclelearn.errors import TeacherError, Undecided
from oraclelearn.teachers.base import BlackBox
from oraclesolvers.bits import from_matrix, to_matrix, to_text

ROWS = 4096  # the most points that a vectorised function is given at once


class FunctionTeacher(BlackBox):
    """Answers Mem by calling `function(x)`, where `x[i]` is input i as a bool.

    A vectorised function gets a Boolean matrix with a row for each point, and returns a row for each.
    """

    def __init__(
        self,
        function: Callable[[Any], Any],
        inputs: int | Sequence[str],
        outputs: int | Sequence[str] = 1,
        *,
        vectorized: bool = False,
    ) -> None:
        super().__init__(inputs, outputs)
        self.function, self.vectorized = function, vectorized
        self.batch = ROWS if vectorized else 1

    def identity(self) -> dict[str, object]:
        return {"function": getattr(self.function, "__qualname__", type(self.function).__qualname__)}

    def member(self, x: int) -> int:
        return self._call([x])[0]

    def members(self, points: Sequence[int]) -> Iterator[tuple[int, int]]:
        if self.vectorized and points:
            return zip(points, self._call(points), strict=True)
        return super().members(points)

    def _call(self, points: Sequence[int]) -> list[int]:
        rows = to_matrix(points, self.inputs).astype(bool)
        try:
            returned = self.function(rows if self.vectorized else tuple(rows[0].tolist()))
        except Undecided:
            raise
        except Exception as error:
            raise TeacherError(f"the function raised {error!r} {self._where(points)}") from error
        values, outputs = _as_array(returned), len(self.output_names)
        shapes = [(len(points), outputs), (len(points),) if outputs == 1 else None]
        shape = values.shape if self.vectorized else (1, *values.shape)
        if shape not in shapes or not ((values == 0) | (values == 1)).all():
            wanted = "a bool" if outputs == 1 else f"{outputs} bools"
            raise TeacherError(
                f"the function returned {reprlib.repr(returned)} {self._where(points)}, "
                f"not {wanted}{' for each row' if self.vectorized else ''}"
            )
        return from_matrix(values.reshape(len(points), outputs).astype(bool))

    def _where(self, points: Sequence[int]) -> str:
        return f"on {len(points)} rows" if len(points) > 1 else f"at {to_text(points[0], self.inputs)}"


def _as_array(returned: Any) -> NDArray[Any]:
    try:
        return np.asarray(returned)
    except ValueError:  # rows of unequal length
        return np.asarray(None)
