"""One option, its values, and the bits that stand for them.

A value's *level* is its place in `values`. An ordered option has a bit `name >= v` for each value but the
least, and any other a bit `name == v` for each value. Two values count as ordered, so a flag is one bit.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, islice, pairwise
from numbers import Real
from typing import Any

import numpy as np

from oraclelearn.errors import InputError
from oraclelearn.formula import quoted
from oraclesolvers.bits import ones, to_text
from oraclesolvers.circuit import FALSE, TRUE
from oraclesolvers.graph import Graph

MAX_VALUES = 10_000


def plain(value: Any) -> Any:
    """The value as JSON holds it: itself, or else its name or text."""
    if value is None or type(value) in (bool, int, float, str):
        return value
    return getattr(value, "__name__", None) or str(value)


@dataclass(frozen=True)
class Option:
    name: str
    values: tuple[Any, ...] = (False, True)  # numbers are sorted
    default: int = 0  # a level

    @classmethod
    def of(cls, name: Any, given: Any) -> "Option":
        if isinstance(given, str | bytes | Set | Mapping) or not isinstance(given, Iterable):
            raise InputError(
                f"the values of {name!r} are a list or a range, default first, not {given!r:.80}"
            )
        values = [v.item() if isinstance(v, np.generic) else v for v in islice(given, MAX_VALUES + 1)]
        if not 1 <= len(values) <= MAX_VALUES:
            raise InputError(f"an option has from 1 to {MAX_VALUES:,} values, unlike {name!r}")
        if len(set(map(plain, values))) < len(values) or any(plain(v) != plain(v) for v in values):
            raise InputError(f"the values of {name!r} cannot all be told apart")
        listed = sorted(values) if all(isinstance(value, Real) for value in values) else values
        return cls(str(name), tuple(listed), listed.index(values[0]))

    @cached_property
    def is_flag(self) -> bool:
        return len(self.values) == 2 and self.values[0] is False and self.values[1] is True

    @cached_property
    def is_numeric(self) -> bool:
        return all(isinstance(value, Real) for value in self.values)

    @property
    def is_ordered(self) -> bool:
        return len(self.values) <= 2 or self.is_numeric

    @property
    def bits(self) -> int:
        return len(self.values) - self.is_ordered

    @property
    def every_level(self) -> int:
        return (1 << len(self.values)) - 1

    @cached_property
    def _levels(self) -> dict[Any, int]:
        return {plain(value): level for level, value in enumerate(self.values)}

    def level(self, value: Any) -> int:
        level = self._levels.get(plain(value.item() if isinstance(value, np.generic) else value))
        if level is None:
            shown = ", ".join(map(self._spelt, range(len(self.values))))
            raise InputError(f"{self.name} has no value {value!r:.80}; its values are {shown:.200}")
        return level

    @cached_property
    def _written(self) -> dict[Any, list[int]]:
        """The levels that a cell may mean, as it stands or as a spreadsheet has changed it."""
        levels: dict[Any, list[int]] = defaultdict(list)
        for level, value in enumerate(self.values):
            text = "" if value is None else str(plain(value)).strip()
            for key in (text, _loosely(text)):
                levels[key].append(level)
        return dict(levels)

    def code(self, cell: str) -> str | None:
        """The bits of the value that a table's cell names, unless it names none or several."""
        levels = self._written.get(cell) or self._written.get(_loosely(cell), [])
        if len(levels) != 1:
            return None
        return to_text((1 << levels[0]) - self.is_ordered, self.bits)

    def levels_of_bit(self, bit: int) -> int:
        """The set of levels at which a bit is 1."""
        return self.every_level >> bit + 1 << bit + 1 if self.is_ordered else 1 << bit

    def literal(self, graph: Graph, bits: Sequence[int], levels: int) -> int:
        """Whether the option, given by a well-formed code, has one of a set of levels."""
        if self.is_ordered:
            at_least = [TRUE, *bits, FALSE]
            return graph.any(graph.and_(at_least[low], at_least[high + 1] ^ 1) for low, high in _runs(levels))
        if 2 * levels.bit_count() > len(bits):
            return self.literal(graph, bits, self.every_level ^ levels) ^ 1
        return graph.any(bits[level] for level in ones(levels))

    def is_code(self, graph: Graph, bits: Sequence[int]) -> int:
        if self.is_ordered:
            return graph.all(graph.or_(low, high ^ 1) for low, high in pairwise(bits))
        some, several = FALSE, FALSE
        for bit in bits:
            some, several = graph.or_(some, bit), graph.or_(several, graph.and_(some, bit))
        return graph.and_(some, several ^ 1)

    def text(self, levels: int) -> str:
        """A set of levels, neither empty nor full, as comparisons joined by `&`."""
        name, least, most = quoted(self.name), (levels & -levels).bit_length() - 1, levels.bit_length() - 1
        if self.is_flag:
            return "~" * (levels == 1) + name
        if least == most:
            return f"{name} == {self._spelt(least)}"
        if self.is_numeric and levels.bit_count() == most - least + 1:
            bounds = ((">=", least, 0), ("<=", most, len(self.values) - 1))
            return " & ".join(f"{name} {sign} {self._spelt(at)}" for sign, at, end in bounds if at != end)
        inside, outside = list(ones(levels)), list(ones(self.every_level ^ levels))
        if len(outside) == 1:
            return f"{name} != {self._spelt(outside[0])}"
        few, form = (inside, "{}") if len(inside) <= 2 * len(outside) else (outside, "~({})")
        return form.format(f"{name} in {{{', '.join(map(self._spelt, few))}}}")

    def _spelt(self, level: int) -> str:
        return json.dumps(plain(self.values[level]), ensure_ascii=False)


def _loosely(text: str) -> tuple[float | str]:
    try:
        return (float(text),)
    except ValueError:
        return (text.casefold(),)


def _runs(levels: int) -> list[tuple[int, int]]:
    """The first and last of each stretch of consecutive levels."""
    stretches = (list(run) for _, run in groupby(enumerate(ones(levels)), lambda pair: pair[1] - pair[0]))
    return [(run[0][1], run[-1][1]) for run in stretches]
