"""Calls the functions that define a type of query, and points at the line where one is at fault."""

import traceback
from collections.abc import Callable, Iterable
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from oraclelearn.errors import InputError
from oraclesolvers.circuit import Circuit
from oraclesolvers.graph import Graph, build

_CLAIMS = ([0, 0], [0, 1], [1, 0])


class DefinitionError(InputError):
    """A type's `claim` or `answers` raised an exception, or returned the wrong kind of thing."""


class Definition:
    """It notes the function's file at once, as the copy that a worker gets has lost that."""

    def __init__(self, title: str, function: Callable[..., Any], takes_hypothesis: bool) -> None:
        self._title, self._function, self._takes_hypothesis = title, function, takes_hypothesis
        code = getattr(getattr(function, "func", function), "__code__", None)  # also through a partial
        self._file = Path(code.co_filename).name if code else ""
        self._line: int = code.co_firstlineno if code else 0

    def claim_circuit(self) -> Circuit:
        """The claim is only shown constants, on which Python's `and`, `not` and `if` agree with gates."""

        def case(h: int, inside: int) -> list[int]:
            given, pair = self._call(Graph(), h, inside)
            if not all(isinstance(one, Integral | np.bool_) for one in pair) or pair not in _CLAIMS:
                wanted = "two truth values that are never both true (negate with `not` or `^ 1`)"
                raise self._fault(f"must be {wanted}, not {given!r:.80}", self._line)
            return [*map(int, pair)]

        def define(graph: Graph, pair: list[int]) -> list[int]:
            h, inside = pair
            cases = zip(case(1, 1), case(1, 0), case(0, 1), case(0, 0), strict=True)
            return [graph.mux(h, graph.mux(inside, a, b), graph.mux(inside, c, d)) for a, b, c, d in cases]

        return build(2, define)

    def answers(self, f: int, h: int, inside: int) -> list[int | str]:
        given, listed = self._call(f, h, inside)
        if len(listed) == 1 and type(listed[0]) is int:
            return listed  # the usual case, and this is called for every concept and query
        if not listed or not all(isinstance(one, int | str | Integral) for one in listed):
            raise self._fault(
                f"must be a list of one or more integers or strings, not {given!r:.80}", self._line
            )
        return list(dict.fromkeys(one if isinstance(one, str) else int(one) for one in listed))

    def _call(self, first: object, h: int, inside: int) -> tuple[object, list[Any]]:
        """What the function returns, and the items of that."""
        try:
            given = self._function(first, h if self._takes_hypothesis else None, inside)
            has_items = type(given) is list or (isinstance(given, Iterable) and not isinstance(given, str))
            return given, list(given) if has_items else []
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)[1:]
            own = [
                frame.lineno for frame in frames if frame.filename == frames[0].filename
            ]  # not a library's
            raise self._fault(f"raised {type(error).__name__}: {error}", [self._line, *own][-1]) from error

    def _fault(self, what: str, line: int | None) -> DefinitionError:
        return DefinitionError(
            f"{self._file}, line {line}: " * bool(self._file) + f"the {self._title} {what}"
        )
