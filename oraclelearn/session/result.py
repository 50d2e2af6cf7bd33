"""What `learn` returns."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from textwrap import shorten
from typing import TYPE_CHECKING, Any

from oraclelearn.domain.option import plain
from oraclelearn.domain.terms import terms_formula
from oraclelearn.errors import InputError
from oraclelearn.formats import Netlist, write_netlist
from oraclelearn.formats.dependencies import dependency_graph
from oraclelearn.formats.names import output_index
from oraclelearn.session.causes_text import fixed_point
from oraclelearn.session.display import as_html, as_text
from oraclelearn.session.outcome import NOT_REACHED, Findings, Output, Status
from oraclesolvers.bits import to_text
from oraclesolvers.circuit import Circuit
from oraclesolvers.files import format_of
from oraclesolvers.graph import build

if TYPE_CHECKING:
    import networkx


def is_page(path: str | Path) -> bool:
    return format_of(path) in (".html", ".htm")


class Result(Findings):
    """The formula of each output, how sure it is, and what it cost."""

    def __getitem__(self, output: str | int) -> Output:
        """By name, or by position among the outputs that were learned."""
        return self.outputs[output_index([one.label for one in self.outputs], output)]

    def __iter__(self) -> Iterator[Output]:
        return iter(self.outputs)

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
        """Write the function in the format that the extension names, or for .html a page of the findings."""
        if is_page(path):
            from oraclelearn.session.page import write_page

            write_page(path, self)
        else:
            write_netlist(self.netlist, path, list(self._gaps()) if self.status.exit_code else ())

    def _gaps(self) -> Iterator[str]:
        yield f"Unfinished: oraclelearn ended as {self.status}."
        for output in self.outputs:
            if not output.circuit:
                yield f"missing output: {json.dumps(output.label)}"
            elif output.status != Status.PROVED:
                yield f"unproved output: {json.dumps(output.label)} ({output.status})"

    def doubted(self, reason: str) -> "Result":
        """Answers that may depend on earlier runs prove nothing."""

        def lowered(one: Any) -> Any:
            status = Status.TESTED if one.status == Status.PROVED else one.status
            return replace(one, status=status, note=f"{one.note}; {reason}")

        outputs = tuple(one if one.note == NOT_REACHED else lowered(one) for one in self.outputs)
        return replace(lowered(self), outputs=outputs)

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
        return dependency_graph(self.netlist)

    def as_dict(self) -> dict[str, Any]:
        """What `oraclelearn learn --json` prints."""
        return {
            "status": self.status.value,
            "formula": self.formula,
            "queries": self.queries.as_dict(),
            "runs": self.queries.mem + self.checks.mem,
            "seconds": round(self.seconds, 6),
            "note": self.note,
            "checks": self.checks.as_dict(),
            "learning": self.learning,
            "testing": self.testing,
            "replayed": self.replayed,
            "inputs": list(self.domain.names),
            "outputs": [self._output_dict(output) for output in self.outputs],
            "criterion": self.criterion,
            "parameters": dict(self.parameters),
            "dont_cares_read_as_0": self.has_dont_cares,
            "oracle_calls": dict(self.oracle_calls),
            "nominal_calls": dict(self.nominal_calls),
            "query_bound": self.query_bound and vars(self.query_bound).copy(),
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
            "causes": self._causes(output)
            if output.known_terms is not None or (self.invocation and output.cover is not None)
            else None,
            "fix": self._fix(output),
            "coverage": output.coverage
            and {
                "ruled_out": output.coverage.ruled_out,
                "chances": {str(width): chance for width, chance in output.coverage.chances.items()},
            },
            "flakiness": output.flakiness
            and {
                name: dict(zip(("low", "estimate", "high"), getattr(output.flakiness, name), strict=True))
                for name in ("false_failures", "missed_failures")
            },
        }

    def _causes(self, output: Output) -> list[dict[str, Any]]:
        shows = dict(enumerate(output.flakiness.shows if output.flakiness else ()))
        each = zip(output.terms or (), output.causes or (), output.witness_points, strict=True)
        return [
            {
                "formula": terms_formula(self.domain, [term]),
                "settings": {name: list(map(plain, values)) for name, values in cause.items()},
                "witness": None if x is None else self._run(x) | {"ending": self._ending(x)},
                "shows": dict(zip(("failed", "runs"), shows[i], strict=True)) if i in shows else None,
            }
            for i, (term, cause, x) in enumerate(each)
        ]

    def _fix(self, output: Output) -> dict[str, Any] | None:
        if (x := fixed_point(self, output)) is None:
            return None
        return {"changes": {name: plain(value) for name, value in (output.fix or {}).items()}} | self._run(x)

    def _run(self, x: int) -> dict[str, Any]:
        return {
            "settings": self.domain.changes(x),
            "command": self.invocation and self.invocation.pasteable(x),
        }

    def _ending(self, x: int) -> dict[str, Any] | None:
        return self.endings[x]._asdict() if x in self.endings else None

    def __str__(self) -> str:
        """What `oraclelearn learn` prints."""
        return as_text(self)

    def _repr_html_(self) -> str:
        return as_html(self)

    def __repr__(self) -> str:
        formula = shorten((self.formula or "no formula").replace("\n", "; "), 200, placeholder=" …")
        return f"<Result: {self.status}, {self.queries.total} queries, {formula}>"
