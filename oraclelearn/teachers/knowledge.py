"""What is known of the target, and the check that a new answer agrees with it."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import islice

from oraclelearn.confirmed import ConfirmedClaims
from oraclelearn.errors import TeacherError
from oraclelearn.evidence import Evidence
from oraclelearn.protocols import EQ, Query
from oraclelearn.teachers.base import Teacher
from oraclelearn.teachers.claims import describe, refutations, value_shown
from oraclesolvers.bits import ones, to_text, transpose
from oraclesolvers.circuit import Circuit

FLAKY_HINT = "If the target is flaky, --repeat N takes a majority of N runs."


class Knowledge:
    def __init__(self, teacher: Teacher, given: Mapping[int, int]) -> None:
        self.teacher, self.given = teacher, given
        self.outputs_at = dict(given)  # the given examples and the Mem answers, which all outputs share
        # For each output, its other examples: the value at a point, and where that came from.
        self._examples: dict[int, dict[int, tuple[bool, str]]] = defaultdict(dict)
        self._confirmed: dict[int, ConfirmedClaims] = defaultdict(lambda: ConfirmedClaims(teacher.inputs, []))
        # `outputs_at` for simulation: its points so far, and a column for each input and then each output.
        self._points: list[int] = []
        self._columns = [0] * (teacher.inputs + len(teacher.output_names))
        self._has_claims = False  # whether anything is known but `outputs_at`
        self._wary = teacher.circuit is None  # simulation and SAT do not contradict themselves

    def examples(self, output: int) -> dict[int, bool]:
        own = {x: value for x, (value, _) in self._examples[output].items()}
        return own | {x: bool(outputs >> output & 1) for x, outputs in self.outputs_at.items()}

    def evidence(self, output: int) -> Evidence:
        examples = self.examples(output)
        confirmed, counterexamples = list(self._confirmed[output].queries), set(self._examples[output])
        return Evidence(list(examples.items()), examples, confirmed, counterexamples)

    def refutation(self, query: Query, output: int) -> int | None:
        """A known example that shows the query's claim to be false."""
        inputs, own = self.teacher.inputs, self._examples[output]
        self._extend_columns()
        columns = [*self._columns[:inputs], self._columns[inputs + output]]
        rows = [x | value << inputs for x, (value, _) in own.items()]
        *columns, values = _joined(transpose(rows, inputs + 1), len(own), columns)
        points = [*own, *self._points]
        wrong = refutations(query, columns, (1 << len(points)) - 1, values)
        return next((points[j] for j in ones(wrong)), None)

    def since(self, count: int) -> list[tuple[int, int]]:
        """The entries of `outputs_at` after the first `count`."""
        return list(islice(reversed(self.outputs_at.items()), len(self.outputs_at) - count))[::-1]

    def _extend_columns(self) -> None:
        if new := self.since(len(self._points)):
            rows = [x | outputs << self.teacher.inputs for x, outputs in new]
            self._columns = _joined(self._columns, len(self._points), transpose(rows, len(self._columns)))
            self._points += (x for x, _ in new)

    def proof(self, circuit: Circuit, output: int) -> str | None:
        """What shows, with no assumption about its class, that the output is this circuit."""
        query, claims = Query(EQ, hypothesis=circuit), self._confirmed[output]
        confirmed = "the teacher confirmed equivalence"
        if query in claims.queries:
            return confirmed
        examples = self.examples(output)
        if len(examples) == 1 << circuit.inputs:
            reason = "every input was asked"
        else:
            reason = confirmed if claims.queries and claims.imply(query, except_at=examples) else ""
        return reason if reason and self.refutation(query, output) is None else None

    def add_example(self, x: int, output: int, value: bool, source: str) -> None:
        self._check_example(x, output, value, source)
        self._has_claims = True
        self._examples[output].setdefault(x, (value, source))

    def add_answer(self, query: Query, output: int, x: int | None) -> bool | None:
        """Take a counterexample and return the value that it shows, or take "yes" as None."""
        asked = describe(query, self.teacher.inputs)
        if x is None:
            self._check_claim(query, output, f"yes to {asked}")
            self._has_claims = True
            self._confirmed[output].queries.append(query)
            return None
        value = value_shown(query, x)
        if value is None:
            raise TeacherError(
                f"false counterexample: {asked} was answered with {to_text(x, self.teacher.inputs)}, "
                "where the query claims nothing"
            )
        self.add_example(x, output, value, f"the counterexample to {asked}")
        return value

    def check_member(self, x: int, outputs: int, again: bool = False) -> None:
        if self._wary and (x in self.outputs_at or self._has_claims):
            source = "asking it again" if again else "a mem query"
            for output in range(len(self.teacher.output_names)):
                self._check_example(x, output, bool(outputs >> output & 1), source)

    def _check_example(self, x: int, output: int, value: bool, source: str) -> None:
        if earlier := self._source_against(x, output, value):
            raise self._conflict(x, output, value, earlier, source)

    def _check_claim(self, query: Query, output: int, source: str) -> None:
        if not self._wary:
            return
        x = self.refutation(query, output)
        if x is None and self._confirmed[output].queries:
            x = self._confirmed[output].clash(query)
        if x is not None:
            self._check_example(x, output, not value_shown(query, x), source)

    def _source_against(self, x: int, output: int, value: bool) -> str | None:
        if x in self.outputs_at and self.outputs_at[x] >> output & 1 != value:
            return "the given examples" if x in self.given else "a mem query"
        earlier, source = self._examples[output].get(x, (value, ""))
        if earlier != value:
            return source
        claims = self._confirmed[output]
        if not (self._wary and claims.queries and claims.deny(x, value)):
            return None
        claim = next(query for query in claims.queries if value_shown(query, x) == value)
        return f"yes to {describe(claim, self.teacher.inputs)}"

    def _conflict(self, x: int, output: int, value: bool, earlier: str, later: str) -> TeacherError:
        teacher = self.teacher
        which = f" for {teacher.output_names[output]}" if len(teacher.output_names) > 1 else ""
        lines = [
            f"two answers conflict{which} at {teacher.show(x)}",
            f"  first {int(not value)}, from {earlier}",
            f"  then  {int(value)}, from {later}",
        ]
        return TeacherError("\n".join([*lines, FLAKY_HINT] if teacher.may_be_flaky else lines))


def _joined(columns: list[int], length: int, more: list[int]) -> list[int]:
    return [column | rest << length for column, rest in zip(columns, more, strict=True)]
