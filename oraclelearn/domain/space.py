"""All configurations of some options. In the library one is a *point*: its options' bits, as an integer."""

import math
import operator
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set, Sized
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, compress
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oraclelearn.domain.option import Option, plain
from oraclelearn.errors import InputError
from oraclelearn.formats import names
from oraclelearn.formats.expression import parse_expression
from oraclelearn.formats.text import MAX_PORTS
from oraclelearn.formula import split_comparison
from oraclesolvers.bits import from_matrix, literals_for, pack, to_matrix, to_text
from oraclesolvers.circuit import AND, TRUE, Circuit
from oraclesolvers.graph import Graph, build
from oraclesolvers.sat import CircuitSolver, satisfy

Inputs = int | Sequence[str] | Mapping[str, Iterable[Any]]
Levels = NDArray[np.int64]  # a row for each configuration, and a column for each option

MAX_LISTED = 1 << 20  # configurations that are ever gone through one by one
_ORDERS = {">=": operator.ge, ">": operator.gt}


def port_names(given: int | Sequence[str], default: Callable[[int], tuple[str, ...]]) -> tuple[str, ...]:
    """Names for inputs or outputs, from their number or from the names themselves."""
    if isinstance(given, str | Set) or not isinstance(given, Sized | Integral):
        raise InputError(f"inputs and outputs are given as a number or a list of names, not as {given!r}")
    count = len(given) if isinstance(given, Sized) else given
    if not 0 <= count <= MAX_PORTS:
        raise InputError(f"a black box has at most {MAX_PORTS:,} inputs or outputs, and not {count:,}")
    if not isinstance(given, Sized):
        return default(count)
    for name, uses in Counter(map(str, given)).items():
        if uses > 1:
            raise InputError(f"the name {name!r} is given {uses} times")
    return tuple(map(str, given))


@dataclass(frozen=True)
class Domain:
    options: tuple[Option, ...]
    valid: Circuit | None = None  # the constraints that are known beforehand

    @classmethod
    def of(cls, inputs: Inputs) -> "Domain":
        """From a number of flags, their names, or each option's values."""
        if not isinstance(inputs, Mapping):
            return cls.flags(port_names(inputs, names.input_names))
        domain = cls(tuple(map(Option.of, port_names(list(inputs), names.input_names), inputs.values())))
        if domain.bits > MAX_PORTS:
            raise InputError(f"the options have more than {MAX_PORTS:,} values in all")
        return domain

    @classmethod
    def flags(cls, labels: Iterable[str]) -> "Domain":
        return cls(tuple(map(Option, labels)))

    def where(self, constraint: str | None) -> "Domain":
        """The configurations of this domain at which an expression holds."""
        if constraint is None:
            return self
        try:
            netlist = parse_expression(constraint)
            parts = [self.circuit(netlist.circuit, netlist.input_names), *filter(None, [self.valid])]
        except (InputError, TypeError) as error:
            raise InputError(f"in the constraints: {error}") from None
        domain = replace(self, valid=build(self.bits, lambda g, x: g.all(g.apply(c, x)[0] for c in parts)))
        if satisfy(domain.allowed) is None:
            raise InputError("no configuration meets the constraints")
        return domain

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(option.name for option in self.options)

    @cached_property
    def index(self) -> dict[str, int]:
        return {name: i for i, name in enumerate(self.names)}

    @cached_property
    def starts(self) -> list[int]:
        """Where each option's bits begin, and then where the last ends."""
        return [0, *accumulate(option.bits for option in self.options)]

    @property
    def bits(self) -> int:
        return self.starts[-1]

    @cached_property
    def bit_names(self) -> tuple[str, ...]:
        return tuple(
            option.name if option.is_flag else option.text(option.levels_of_bit(bit))
            for option in self.options
            for bit in range(option.bits)
        )

    @cached_property
    def is_flags(self) -> bool:
        return all(option.is_flag for option in self.options)

    @cached_property
    def allowed(self) -> Circuit:
        """Whether some bits are a valid configuration. Elsewhere the target counts as 0."""

        def define(graph: Graph, x: list[int]) -> int:
            codes = (option.is_code(graph, self._own(x, i)) for i, option in enumerate(self.options))
            return graph.all([*codes, graph.apply(self.valid, x)[0] if self.valid else TRUE])

        return build(self.bits, define)

    @cached_property
    def is_free(self) -> bool:
        """Whether any bits are."""
        return self.allowed.outputs == (TRUE,)

    def allows(self, x: int) -> bool:
        is_code = self.is_flags or (not x >> self.bits and self.points(self.levels([x])) == [x])
        return is_code and (self.valid is None or bool(self.valid(x)))

    def confined(self, circuit: Circuit) -> Circuit:
        """The circuit, made 0 outside the domain."""
        if self.is_free:
            return circuit
        return build(
            self.bits, lambda g, x: [g.and_(y, *g.apply(self.allowed, x)) for y in g.apply(circuit, x)]
        )

    def _own(self, x: Sequence[int], option: int) -> Sequence[int]:
        return x[self.starts[option] : self.starts[option + 1]]

    def literal(self, graph: Graph, x: Sequence[int], option: int, levels: int) -> int:
        return self.options[option].literal(graph, self._own(x, option), levels)

    def circuit(self, circuit: Circuit, labels: Sequence[str]) -> Circuit:
        """Over this domain's bits, from one whose inputs are flags and comparisons."""
        tests = [self._test(label) for label in labels]
        return build(self.bits, lambda g, x: g.apply(circuit, [self.literal(g, x, *t) for t in tests]))

    def _test(self, text: str) -> tuple[int, int]:
        name, sign, value = (text not in self.index and split_comparison(text)) or (text, "==", True)
        option = self.options[self._position(name)]
        if sign == "==":
            return self.index[name], 1 << option.level(value)
        if not (option.is_numeric and isinstance(value, Real)):
            raise InputError(f"only numbers are ordered, so {text} has no meaning")
        return self.index[name], pack(_ORDERS[sign](own, value) for own in option.values)

    def _position(self, name: Any) -> int:
        if str(name) not in self.index:
            raise InputError(f"{name!r:.80} is not among the inputs, which are {', '.join(self.names):.200}")
        return self.index[str(name)]

    @cached_property
    def sizes(self) -> Levels:
        return np.array([len(option.values) for option in self.options], np.int64)

    @cached_property
    def defaults(self) -> Levels:
        return np.array([option.default for option in self.options], np.int64)

    @cached_property
    def farthest(self) -> int:
        """Every option at its last value, or its first if the last is its default. It may not be valid."""
        return self.points(np.where(self.defaults == self.sizes - 1, 0, self.sizes - 1)[None])[0]

    @cached_property
    def layout(self) -> tuple[Levels, Levels, NDArray[np.bool_]]:
        """For each bit: its option, its place among that option's bits, and whether the option is ordered."""
        owner = np.repeat(np.arange(len(self.options)), np.diff(self.starts))
        ordered = np.array([option.is_ordered for option in self.options], bool)
        return owner, np.arange(self.bits) - np.array(self.starts)[owner], ordered[owner]

    def points(self, levels: Levels) -> list[int]:
        owner, place, ordered = self.layout
        return from_matrix(np.where(ordered, levels[:, owner] > place, levels[:, owner] == place))

    def levels(self, points: Sequence[int]) -> Levels:
        if self.is_flags:
            return to_matrix(points, self.bits).astype(np.int64)
        _, place, ordered = self.layout
        totals = np.zeros((len(points), self.bits + 1), np.int64)
        np.cumsum(to_matrix(points, self.bits) * np.where(ordered, 1, place), axis=1, out=totals[:, 1:])
        return np.diff(totals[:, self.starts], axis=1)

    def values(self, x: int) -> list[Any]:
        if self.is_flags:
            return [bit == "1" for bit in to_text(x, self.bits)]
        levels = self.levels([x])[0].tolist()
        return [option.values[at] for option, at in zip(self.options, levels, strict=True)]

    def configuration(self, x: int) -> dict[str, Any]:
        return dict(zip(self.names, self.values(x), strict=True))

    def moved(self, x: int) -> Iterator[tuple[int, int]]:
        """The options that are not at their defaults, with their levels."""
        (levels,) = self.levels([x])
        options = np.flatnonzero(levels != self.defaults)
        return zip(options.tolist(), levels[options].tolist(), strict=True)

    def changes(self, x: int) -> dict[str, Any]:
        """The same by name, with values that JSON can hold."""
        return {self.names[i]: plain(self.options[i].values[level]) for i, level in self.moved(x)}

    def point(self, configuration: Any, whole: bool = False) -> int:
        """From a mapping. Unless it has to be `whole`, options that it leaves out have their defaults."""
        if not isinstance(configuration, Mapping):
            raise InputError(f"a configuration maps options to their values, unlike {configuration!r:.80}")
        levels = np.full_like(self.defaults, -1) if whole else self.defaults.copy()
        for name, value in configuration.items():
            position = self._position(name)
            levels[position] = self.options[position].level(value)
        if (levels < 0).any():
            raise InputError(f"the configuration has no value for {self.names[levels.argmin()]}")
        return self.points(levels[None])[0]

    def show(self, x: int) -> str:
        if self.is_flags:
            return to_text(x, self.bits)
        return ", ".join(f"{name}={value!r}" for name, value in self.changes(x).items()) or "the defaults"

    @cached_property
    def size(self) -> float:
        """The number of valid configurations. Infinite stands for too many to go through."""
        product = math.prod(self.sizes[self.sizes > 1][:64].tolist())
        return math.inf if product > MAX_LISTED else len(self.listed) if self.valid else product

    @cached_property
    def listed(self) -> list[int]:
        """Every valid configuration, of a domain whose size is finite."""
        strides = np.cumprod([1, *self.sizes])
        points = self.points(np.arange(strides[-1])[:, None] // strides[:-1] % self.sizes)
        return (
            list(compress(points, to_matrix(self.valid.at(points), len(points))[0])) if self.valid else points
        )

    def draw(self, count: int, rng: np.random.Generator) -> list[int]:
        """Half are uniform. The others first draw how many options leave their defaults, so wide terms show.

        One that breaks a constraint gives way to a valid one nearby.
        """
        uniform, shape = rng.random((count, 1)) < 0.5, (count, len(self.options))
        moved = rng.random(shape) < np.where(uniform, 1 - 1 / self.sizes, rng.random((count, 1)))
        steps = 1 if self.is_flags else 1 + (rng.random(shape) * (self.sizes - 1)).astype(np.int64)
        points = self.points((self.defaults + moved * steps) % self.sizes)
        return [self.nearest(x, rng) for x in points]

    def apart(self, each: bool = True) -> Iterator[tuple[list[int], "Domain"]]:
        """The options that each constraint speaks of, or that they all do, and the domain of those alone."""
        graph = Graph()
        x = graph.inputs(self.bits)
        waiting, seen = graph.apply(self.valid, x) if self.valid else [], set()
        while waiting:
            if (root := waiting.pop()) in seen:
                continue
            seen.add(root)
            if each and not root & 1 and (gate := graph.nodes[root >> 1]) and gate[0] == AND:
                waiting += gate[1:]
            elif options := sorted({int(self.layout[0][bit // 2 - 1]) for bit in graph.support([root])}):
                valid = graph.extract([bit for i in options for bit in self._own(x, i)], [root])
                yield options, Domain(tuple(self.options[i] for i in options), valid)

    @cached_property
    def _bound(self) -> tuple[list[int], "Domain"]:
        return next(self.apart(each=False), ([], Domain(())))

    @property
    def constrained(self) -> list[int]:
        """The options that the constraints speak of."""
        return self._bound[0]

    def nearest(self, x: int, rng: np.random.Generator) -> int:
        """A valid configuration that keeps as many of a point's values as it can, in a random order."""
        if self.valid is None or self.valid(x):
            return x
        graph, (options, part), levels = Graph(), self._bound, self.levels([x])
        bits, solver = graph.inputs(part.bits), CircuitSolver(graph)
        solver.require(graph.apply(part.allowed, bits)[0])
        wanted = literals_for(bits, part.points(levels[:, options])[0])
        blocks = [rng.permutation(len(options)).tolist()]
        while blocks:  # as if one by one, but most are kept many at a time
            block = blocks.pop()
            literals = [literal for i in block for literal in part._own(wanted, i)]
            if solver.solve(literals):
                for literal in literals:
                    solver.require(literal)
            elif half := len(block) // 2:
                blocks += block[half:], block[:half]
        solver.solve()
        levels[:, options] = part.levels([solver.value(bits)])
        return self.points(levels)[0]
