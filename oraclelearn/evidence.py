"""The set S of Figure 2: what the answers so far say about one output of the target."""

from dataclasses import dataclass, field

from oraclelearn.protocols import Answer, Query


@dataclass
class Evidence:
    """Entries are only ever added, so a reader keeps up by remembering how many it has seen."""

    examples: list[tuple[int, bool]] = field(default_factory=list)
    value_at: dict[int, bool] = field(default_factory=dict)
    confirmed: list[Query] = field(default_factory=list)  # claims answered "yes": they hold at every x
    counterexamples: set[int] = field(default_factory=set)  # the examples that the teacher chose

    def add_example(self, x: int, value: bool) -> None:
        if x not in self.value_at:
            self.value_at[x] = value
            self.examples.append((x, value))

    def record(self, query: Query, answer: Answer) -> None:
        if query.x is not None:
            self.add_example(query.x, answer.yes)
        elif answer.x is None:
            self.confirmed.append(query)
        else:
            self.counterexamples.add(answer.x)
            self.add_example(answer.x, not query.claims(answer.x) & 1)
