"""What `learn` returns, and what it reports on the way."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any

from oraclelearn.cubes import Cover
from oraclelearn.errors import InputError
from oraclelearn.formats.netlist import Netlist
from oraclesolvers.bits import to_text
from oraclesolvers.circuit import Circuit
from oraclesolvers.graph import build

if TYPE_CHECKING:
    import networkx

NOT_REACHED = "not reached"


class Status(StrEnum):
    """From the best outcome to the worst."""

    PROVED = "proved"
    IDENTIFIED = "identified"
    TESTED = "tested"
    STOPPED = "stopped"
    NOT_IN_CLASS = "not-in-class"

    __repr__ = str.__repr__

    @property
    def exit_code(self) -> int:
        return {Status.NOT_IN_CLASS: 1, Status.STOPPED: 3}.get(self, 0)


@dataclass(frozen=True)
class Queries:
    """How many queries of each type were asked. `queries["proj-eq"]` reads any type by name."""

    by_type: Mapping[str, int] = field(default_factory=dict)

    def __getitem__(self, name: str) -> int:
        return self.by_type.get(name, 0)

    mem = property(lambda self: self["mem"])
    eq = property(lambda self: self["eq"])
    sub = property(lambda self: self["sub"])
    sup = property(lambda self: self["sup"])

    @property
    def total(self) -> int:
        return sum(self.by_type.values())

    def __str__(self) -> str:
        return (
            " + ".join(
                f"{count:,} {name}" for name, count in self.as_dict().items() if count and name != "total"
            )
            or "0"
        )

    def as_dict(self) -> dict[str, int]:
        return {"mem": 0, "eq": 0, "sub": 0, "sup": 0, **self.by_type, "total": self.total}


@dataclass(frozen=True)
class Output:
    """The result for one output. Unless the status is a success, the formula is the best guess, if any."""

    label: str
    status: Status = Status.STOPPED
    formula: str | None = None
    circuit: Circuit | None = None
    cover: Cover | None = None  # of the ones, if the formula is a DNF
    name: int | None = None  # in the concept class, if that is bounded
    queries: Queries = Queries()  # asked while this output was being learned
    note: str = NOT_REACHED  # how it was checked, or why it is not a success
    conflict: tuple[tuple[int, bool], ...] = ()  # values of the target that no member has together


@dataclass(frozen=True)
class Progress:
    """Sent after each answer."""

    output: str | None  # None once all outputs are learned
    position: int | None  # of that output among the target's
    outputs: int
    queries: int
    checks: int
    test: tuple[int, int] | None  # points passed and points needed, during a random test


@dataclass(frozen=True, repr=False)
class Result:
    status: Status
    outputs: tuple[Output, ...]
    input_names: tuple[str, ...]
    queries: Queries
    checks: Queries  # asked to check the result, and not among the queries
    testing: int  # of the queries, those in the random test that the result passed
    seconds: float
    note: str
    answers: Mapping[int, int]  # each point asked by Mem, with bit j for the target's output j
    parameters: Mapping[str, int]  # of a sketch
    oracle_calls: Mapping[str, int]  # the learner's calls on solvers, by level: np, sigma2, sigma3
    solver: str
    replayed: int  # of the queries and checks, those that the journal answered
    interrupted: bool
    of_flags: bool  # the inputs are a command's flags, and the output says that it fails
    has_dont_cares: bool  # which were read as 0

    def __getitem__(self, label: str) -> Output:
        return {output.label: output for output in self.outputs}[label]

    def __iter__(self) -> Iterator[Output]:
        return iter(self.outputs)

    @property
    def learning(self) -> int:
        """The queries before the final random test."""
        return self.queries.total - self.testing

    @property
    def formula(self) -> str | None:
        """With several outputs, a line `name = formula` for each that has one."""
        if len(self.outputs) == 1:
            return self.outputs[0].formula
        return "\n".join(f"{out.label} = {out.formula}" for out in self.outputs if out.formula) or None

    @property
    def circuit(self) -> Circuit | None:
        """All outputs in order, or None if one of them has no hypothesis."""
        return self.netlist.circuit if all(output.circuit for output in self.outputs) else None

    @property
    def netlist(self) -> Netlist:
        """The outputs that have a hypothesis."""
        found = [output for output in self.outputs if output.circuit]
        if not found:
            raise InputError(f"no output has a hypothesis: {self.note}")
        circuits = [output.circuit for output in found if output.circuit]
        covers = tuple(output.cover for output in found if output.cover is not None)
        return Netlist(
            build(len(self.input_names), lambda graph, x: [graph.apply(one, x)[0] for one in circuits]),
            self.input_names,
            tuple(output.label for output in found),
            covers=covers if len(covers) == len(found) else None,
        )

    def save(self, path: str | Path) -> None:
        """Write the function in the format that the extension names."""
        from oraclelearn.formats import write_netlist

        write_netlist(self.netlist, path)

    def expressions(self) -> list[Any]:
        """A PyEDA expression for each output."""
        from oraclelearn.formats.pyeda import to_expressions

        return to_expressions(self.netlist)

    def bdds(self) -> list[Any]:
        """A PyEDA binary decision diagram for each output."""
        from oraclelearn.formats.pyeda import to_bdds

        return to_bdds(self.netlist)

    def dependency_graph(self) -> "networkx.DiGraph":
        """A signed edge from each input to each output that depends on it."""
        from oraclelearn.formats.dependencies import dependency_graph

        return dependency_graph(self.netlist)

    def as_dict(self) -> dict[str, Any]:
        """What `oraclelearn learn --json` prints."""
        return {
            "status": self.status.value,
            "formula": self.formula,
            "queries": self.queries.as_dict(),
            "seconds": round(self.seconds, 6),
            "note": self.note,
            "checks": self.checks.as_dict(),
            "learning": self.learning,
            "testing": self.testing,
            "replayed": self.replayed,
            "inputs": list(self.input_names),
            "outputs": [self._output_dict(output) for output in self.outputs],
            "parameters": dict(self.parameters),
            "dont_cares_read_as_0": self.has_dont_cares,
            "oracle_calls": dict(self.oracle_calls),
            "solver": self.solver,
        }

    def _output_dict(self, output: Output) -> dict[str, Any]:
        return {
            "name": output.label,
            "status": output.status.value,
            "formula": output.formula,
            "queries": output.queries.as_dict(),
            "note": output.note,
            "conflict": [{"x": to_text(x, len(self.input_names)), "value": v} for x, v in output.conflict],
        }

    def __str__(self) -> str:
        """What `oraclelearn learn` prints."""
        from oraclelearn.display import as_text

        return as_text(self)

    def _repr_html_(self) -> str:
        from oraclelearn.display import as_html

        return as_html(self)

    def __repr__(self) -> str:
        return f"<Result: {self.status}, {self.queries.total} queries, {self.formula}>"
