"""Checking a concept against the evidence.

A confirmed claim constrains a concept at every x. It is instantiated lazily: a concept that breaks it
yields a point, and that point becomes one more example.
"""

from oraclelearn.confirmed import ConfirmedClaims
from oraclelearn.evidence import Evidence
from oraclelearn.protocols import Query
from oraclesolvers.bits import ones, pack
from oraclesolvers.circuit import Circuit

Example = tuple[int, bool]


class Constraints:
    """Checks concepts against the evidence. `examples` are the evidence's and those that claims implied."""

    def __init__(self, inputs: int, evidence: Evidence) -> None:
        self.inputs, self.evidence = inputs, evidence
        self._examples: list[Example] = []
        self._implied: set[Example] = set()
        self._examples_seen = 0
        self._claims = ConfirmedClaims(inputs, evidence.confirmed)

    @property
    def examples(self) -> list[Example]:
        self._examples += self.evidence.examples[self._examples_seen :]
        self._examples_seen = len(self.evidence.examples)
        return self._examples

    def errors(self, concept: Circuit) -> list[Example]:
        """The examples that a concept gets wrong."""
        examples = self.examples
        (values,) = concept.at([x for x, _ in examples])
        return [examples[i] for i in ones(values ^ pack(value for _, value in examples))]

    def breach(self, concept: Circuit) -> Example | None:
        """A point where a concept breaks a confirmed claim, which joins the examples."""
        x = self._claims.breach(concept) if self.evidence.confirmed else None
        if x is None:
            return None
        example = x, not concept(x)
        if example not in self._implied:
            self._implied.add(example)
            self.examples.append(example)
        return example

    def implies(self, query: Query) -> bool:
        """Whether the confirmed claims already contain this one."""
        return self._claims.imply(query)
