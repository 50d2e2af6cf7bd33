"""The requirements of a `ModelSet`, kept ready both as clauses and as a circuit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import chain

from oraclesolvers.calls import NP, SIGMA_2
from oraclesolvers.circuit import Circuit
from oraclesolvers.cnf import Cnf
from oraclesolvers.encoder import Encoder
from oraclesolvers.errors import Undecided
from oraclesolvers.graph import Graph
from oraclesolvers.limits import TIME_IS_UP
from oraclesolvers.qbf.game import Effort, Opponent, OutOfEffort


@dataclass
class _ForAll:
    opponent: Opponent
    instances: list[int] = field(default_factory=list)


class Constraints:
    def __init__(self, graph: Graph, over: list[int], backend: str | None) -> None:
        self.graph, self.over, self.backend = graph, over, backend
        self.hidden = False  # whether a requirement has an ∃ input outside `over`
        self._plain: list[int] = []
        self._for_all: list[_ForAll] = []
        self._cnf = Cnf(shown=range(1, len(over) + 1))
        self._encoder = Encoder(graph, self._cnf)
        for bit in over:
            self._encoder.encode(bit)
        self._sieve: tuple[list[int], Circuit] | None = None

    def copy(self) -> "Constraints":
        twin = Constraints(self.graph, self.over, self.backend)
        twin.hidden, twin._plain, twin._for_all = self.hidden, self._plain.copy(), self._for_all.copy()
        return twin

    def require(self, literal: int, for_all: Sequence[int]) -> None:
        self.hidden |= not {*self.over, *for_all}.issuperset(self.graph.support([literal]))
        if for_all:
            self._for_all.append(_ForAll(Opponent(self.graph, literal, [for_all], self.backend)))
        else:
            self._plain.append(literal)

    @property
    def level(self) -> int:
        """Of the question whether there is another member."""
        return SIGMA_2 if self._for_all else NP

    def clauses(self) -> Cnf:
        """All that is known so far. It only grows, and `over` are its first variables."""
        for literal in self._known():
            self._encoder.require(literal)
        return self._cnf

    def variables(self, inputs: Sequence[int]) -> list[int]:
        return self._encoder.encode_all(inputs)

    def sieve(self) -> Circuit:
        """A circuit on `over` that every member passes. Only for sets with no hidden input."""
        literals = self._known()
        if not self._sieve or self._sieve[0] != literals:
            self._sieve = literals, self.graph.extract(self.over, [self.graph.all(literals)])
        return self._sieve[1]

    def refute(self, value: Callable[[Sequence[int]], int]) -> list[int]:
        """The new instances, if the candidate with these values on inputs breaks a ∀ requirement."""
        for each in self._for_all:
            try:
                instances = each.opponent.refute(value(each.opponent.free), Effort())
            except OutOfEffort:
                raise Undecided(TIME_IS_UP) from None
            if instances:
                each.instances += instances
                return instances
        return []

    def _known(self) -> list[int]:
        return list(chain(self._plain, *(each.instances for each in self._for_all)))
