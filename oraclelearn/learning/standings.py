"""The best that is known of each output at any moment of a run."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from oraclelearn.classes.base import AnyClass
from oraclelearn.errors import Undecided
from oraclelearn.learners.base import Hypothesis
from oraclelearn.learning.advice import class_that_might_fit
from oraclelearn.learning.finishing import as_it_stands, tidied
from oraclelearn.protocols import EQ, Query
from oraclelearn.result import Output, Queries, Status
from oraclelearn.teachers.knowledge import Knowledge
from oraclelearn.teachers.selector import selected
from oraclesolvers.circuit import Circuit
from oraclesolvers.limits import check_time

Group = Sequence[int]  # outputs that are learned together, as one concept


class Standings:
    def __init__(self, concepts: AnyClass, known: Knowledge, outputs: Iterable[int]) -> None:
        self._concepts, self._known = concepts, known
        self._labels = known.teacher.input_names
        self.outputs = {j: Output(known.teacher.output_names[j]) for j in outputs}

    def circuits(self, outputs: Iterable[int]) -> dict[int, Circuit]:
        return {j: circuit for j in outputs if (circuit := self.outputs[j].circuit)}

    def having(self, *statuses: Status) -> list[int]:
        return [j for j, output in self.outputs.items() if output.status in statuses]

    def refuted(self, outputs: Iterable[int]) -> set[int]:
        """Those whose hypothesis contradicts an answer, such as one that came for another output's sake."""
        claims = {j: Query(EQ, hypothesis=circuit) for j, circuit in self.circuits(outputs).items()}
        return {j for j, claim in claims.items() if self._known.refutation(claim, j) is not None}

    def set(self, outputs: Iterable[int], status: Status, note: str) -> None:
        for j in outputs:
            self.outputs[j] = replace(self.outputs[j], status=status, note=note)

    def prove(self, j: int) -> bool:
        """Make the status `proved`, if the answers allow it."""
        proof = self._known.proof(self.circuits([j])[j], j)
        if proof:
            self.set([j], Status.PROVED, proof)
        return proof is not None

    def charge(self, j: int, queries: Counter[str]) -> None:
        output = self.outputs[j]
        self.outputs[j] = replace(output, queries=Queries(dict(Counter(output.queries.by_type) + queries)))

    def keep(self, group: Group, hypothesis: Hypothesis) -> None:
        for j in group:
            part = (
                hypothesis
                if len(group) == 1
                else Hypothesis(selected(hypothesis.circuit, j, len(self._labels)))
            )
            output = as_it_stands(self.outputs[j], part, self._concepts, self._labels)
            self.outputs[j] = replace(output, name=hypothesis.name)

    def tidy(self, j: int) -> bool:
        """Turn the hypothesis into a reduced member of the class, unless that is too large."""
        output = self.outputs[j]
        found = "proved as a circuit" if output.status == Status.PROVED else "learned as a circuit"
        self.set([j], Status.STOPPED, found)  # in case the time runs out
        try:
            self.outputs[j] = tidied(output, self._concepts, self._labels)
        except Undecided as error:
            check_time()
            self.too_large([j], f"{found}, but {error}")
            return False
        return True

    def too_large(self, group: Group, reason: str) -> None:
        for j in group:
            advice = class_that_might_fit(self._concepts, self._known.examples(j))
            self.set([j], Status.STOPPED, f"{reason}; {advice}" if advice else reason)

    def outside_class(self, group: Group, reason: str, conflict: Iterable[tuple[int, bool]] = ()) -> None:
        """In a group of several outputs, the points of the conflict end in the place of their output."""
        found = [(*divmod(point, 1 << len(self._labels)), value) for point, value in conflict]
        for place, j in enumerate(group):
            own = tuple((x, value) for at, x, value in found if at == place)
            label, queries = self.outputs[j].label, self.outputs[j].queries
            self.outputs[j] = Output(label, Status.NOT_IN_CLASS, queries=queries, note=reason, conflict=own)
