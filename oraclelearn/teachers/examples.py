"""Answers that are known before the first query."""

from collections.abc import Mapping
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from oraclelearn.errors import InputError
from oraclelearn.formats.examples import read_examples
from oraclelearn.teachers.base import Teacher
from oraclesolvers.bits import pack

Examples = str | Path | Mapping[Any, Any]


def known_examples(examples: Examples, teacher: Teacher) -> dict[int, int]:
    """From a file, or from a mapping such as {"0110": 1}, {(0, 1, 1, 0): True} or a result's `answers`."""
    if isinstance(examples, Mapping):
        outputs = len(teacher.output_names)
        found = {_packed(x, teacher.inputs): _packed(y, outputs) for x, y in examples.items()}
    elif isinstance(examples, str | Path):
        found = read_examples(examples, teacher.input_names, teacher.output_names)
    else:
        raise InputError(f"examples are a file or a mapping from inputs to outputs, not {examples!r:.80}")
    if teacher.circuit:
        for x, outputs in found.items():
            if teacher.member(x) != outputs:
                raise InputError(f"the example at {teacher.show(x)} disagrees with the target")
    return found


def _packed(value: Any, width: int) -> int:
    if isinstance(value, Integral) and 0 <= int(value) < 1 << width:
        return int(value)
    bits = list(value) if isinstance(value, str) else np.ravel(value).tolist()
    if len(bits) != width or any(bit not in (0, 1, "0", "1") for bit in bits):
        raise InputError(f"in the examples, {value!r:.80} is not a row of {width} zeros and ones")
    return pack(map(int, bits))
