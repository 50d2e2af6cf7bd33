"""Answers that are known before the first query."""

from collections.abc import Mapping
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from oraclelearn.domain import Domain
from oraclelearn.errors import InputError
from oraclelearn.formats.examples import read_examples
from oraclelearn.protocols import Outcome
from oraclelearn.teachers.answers import read_outcome
from oraclelearn.teachers.base import Target
from oraclesolvers.bits import pack


def known_examples(examples: Any, target: Target, domain: Domain) -> dict[int, Outcome]:
    """From a file, or from a mapping such as {"0110": 1}, {("-O2", 8): True} or a result's `answers`."""
    found: dict[int, Outcome]
    if isinstance(examples, Mapping):
        found = {_point(x, domain): _outcome(y) for x, y in examples.items()}
    elif isinstance(examples, str | Path):
        options = {option.name: None if option.is_flag else option.code for option in domain.options}
        found = {**read_examples(examples, domain.bit_names, target.output_names or ["f"], options)}
    else:
        raise InputError(f"examples are a file or a mapping from inputs to outputs, not {examples!r:.80}")
    for x, outcome in found.items():
        if not domain.allows(x):
            raise InputError(f"the example at {target.show(x)} is no valid configuration")
        if target.circuit and target.circuit(x) != (pack(outcome) if isinstance(outcome, tuple) else outcome):
            raise InputError(f"the example at {target.show(x)} disagrees with the target")
    return found


def _point(x: Any, domain: Domain) -> int:
    if isinstance(x, Integral) and 0 <= int(x) < 1 << domain.bits:
        return int(x)
    values = _bits(x) if isinstance(x, str) else x if isinstance(x, tuple) else np.ravel(x).tolist()
    if len(values) != len(domain.names):
        wanted = "zeros and ones" if domain.is_flags else "values"
        raise InputError(f"in the examples, {x!r:.80} is not a row of {len(domain.names)} {wanted}")
    return domain.point(dict(zip(domain.names, _bits(values) if domain.is_flags else values, strict=True)))


def _outcome(y: Any) -> Outcome:
    return int(y) if isinstance(y, Integral) else read_outcome(_bits(y) if isinstance(y, str) else y)


def _bits(symbols: Any) -> list[Any]:
    return [int(symbol) if symbol in ("0", "1") else symbol for symbol in symbols]
