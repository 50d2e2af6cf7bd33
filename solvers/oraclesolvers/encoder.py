"""From the graph to clauses (Tseitin). A gate is encoded when a constraint first reaches it.

A tree of ANDs becomes one wide gate, and a required AND or OR needs no variable at all. Each new
variable is a function of the inputs, so the number of models does not change.
"""

from collections.abc import Iterable, Sequence
from typing import Protocol

from oraclesolvers.circuit import AND, FALSE, TRUE
from oraclesolvers.cnf import Clause, Cnf
from oraclesolvers.graph import Graph


class ClauseSink(Protocol):
    """A `Cnf` or a SAT back end."""

    def new_variable(self) -> int: ...
    def add_clauses(self, clauses: Sequence[Clause]) -> None: ...
    def add_xor(self, literals: Clause) -> None: ...


class Encoder:
    """All arguments are literals of the graph."""

    def __init__(self, graph: Graph, sink: ClauseSink) -> None:
        self.graph, self._sink = graph, sink
        self.encoded: dict[int, int] = {}  # the clause literal of a graph literal, in both signs
        self._required = {TRUE}

    def encode(self, literal: int) -> int:
        """The clause literal for one of the graph's."""
        if literal not in self.encoded:
            self._define([literal])
        return self.encoded[literal]

    def encode_all(self, literals: Iterable[int]) -> list[int]:
        literals = list(literals)
        self._define(literals)
        return [self.encoded[literal] for literal in literals]

    def require(self, literal: int) -> None:
        nodes, required = self.graph.nodes, self._required
        clauses, stack = [], [literal]
        while stack:
            literal = stack.pop()
            if literal not in required:
                required.add(literal)
                gate = nodes[literal >> 1]
                if gate and gate[0] == AND and not literal & 1 and literal not in self.encoded:
                    stack += (gate[2], gate[1])
                else:
                    clauses.append(self._disjuncts([literal]))
        self._add(clauses)

    def require_any(self, literals: Iterable[int]) -> None:
        self._add([self._disjuncts(list(literals))])

    def require_parity(self, literals: Iterable[int], odd: bool = True) -> None:
        """An odd number of the literals is true, or an even number. Native where the back end has XOR."""
        xor = self.encode_all(literals)
        if not odd:
            if not xor:
                return
            xor[0] = -xor[0]
        self._sink.add_xor(xor)

    def _disjuncts(self, stack: list[int]) -> list[int]:
        """The same disjunction, with the ORs in it opened. Uses up the list."""
        nodes, encoded = self.graph.nodes, self.encoded
        found, seen = [], {FALSE}
        while stack:
            literal = stack.pop()
            if literal not in seen:
                seen.add(literal)
                if (
                    literal & 1
                    and literal not in encoded
                    and (gate := nodes[literal >> 1])
                    and gate[0] == AND
                ):
                    stack += (gate[2] ^ 1, gate[1] ^ 1)
                else:
                    found.append(literal)
        return found

    def _add(self, clauses: list[list[int]]) -> None:
        encoded = self.encoded
        self._define([literal for clause in clauses for literal in clause if literal not in encoded])
        self._sink.add_clauses([[encoded[literal] for literal in clause] for clause in clauses])

    def _define(self, roots: list[int]) -> None:
        nodes, encoded, new_variable = self.graph.nodes, self.encoded, self._sink.new_variable
        clauses: list[Clause] = []
        for literal in self._needing_variables(roots):
            out = encoded[literal] = new_variable()
            encoded[literal + 1] = -out
            gate = nodes[literal >> 1]
            if gate is None:
                if literal == FALSE:
                    clauses.append((-out,))
            elif gate[0] == AND:
                wide, stack = [out], [gate[2], gate[1]]
                while stack:
                    part = stack.pop()
                    if part in encoded:
                        clauses.append((-out, encoded[part]))
                        wide.append(-encoded[part])
                    else:
                        stack += nodes[part >> 1][1:]  # type: ignore[index]
                clauses.append(wide)
            else:
                a, b = encoded[gate[1]], encoded[gate[2]]
                clauses += ((-out, a, b), (-out, -a, -b), (out, -a, b), (out, a, -b))
        if clauses:
            self._sink.add_clauses(clauses)

    def _needing_variables(self, roots: list[int]) -> list[int]:
        """The new nodes below the roots, as positive literals in topological order.

        Left out is an AND whose only use is as an input of another AND, which absorbs it.
        """
        nodes, encoded = self.graph.nodes, self.encoded
        stack = [root & -2 for root in roots if root not in encoded]
        seen = set(stack)
        needed, stack = set(stack), list(seen)
        while stack:
            literal = stack.pop()
            gate = nodes[literal >> 1]
            if gate is None or gate[0] != AND:
                needed.add(literal)
                if gate is None:
                    continue
            for part in gate[1:]:
                if part not in encoded:
                    node = part & -2
                    if node in seen:
                        needed.add(node)
                    else:
                        seen.add(node)
                        stack.append(node)
                        if part & 1 or gate[0] != AND:
                            needed.add(node)
        return sorted(needed)


def to_cnf(graph: Graph, literal: int, shown: Sequence[int] = ()) -> Cnf:
    """Clauses that say the literal is true. The inputs in `shown` become the variables 1, 2, 3, …"""
    cnf = Cnf()
    encoder = Encoder(graph, cnf)
    cnf.shown = [encoder.encode(bit) for bit in shown] or None
    encoder.require(literal)
    return cnf
