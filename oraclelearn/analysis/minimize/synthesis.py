"""Exact synthesis by SAT, with the encoding of Kojevnikov, Kulikov and Yaroslavtsev as Knuth refined it.

Nodes and operators are those of `Circuits`. Unlike that class, this encoding has several outputs
and leaves out the points that do not matter.
"""

from collections.abc import Iterator
from itertools import combinations, product

from oraclelearn.analysis.minimize.specification import Basis, Specification, needed_inputs
from oraclelearn.classes.circuit import OPERATOR_BITS, Circuits, Step
from oraclelearn.formats import Netlist
from oraclesolvers.bits import ones
from oraclesolvers.circuit import Circuit
from oraclesolvers.cnf import Cnf, signed
from oraclesolvers.graph import build
from oraclesolvers.sat import Backend, new_backend

TRUE = 1  # the variable


def synthesis_cnf(target: Netlist, gates: int, basis: Basis = "xaig") -> Cnf:
    """Satisfiable if the target's smallest circuit has `gates` gates, and unsatisfiable if it has more."""
    specification, cnf = Specification.of(target), Cnf()
    encoding = Encoding(cnf, specification, gates, basis)
    for x in range(1 << specification.inputs):
        encoding.add_point(x)
    return cnf


class Encoding:
    """Circuits of exactly so many gates, none of them spare, that are right on the points added."""

    def __init__(self, clauses: Cnf | Backend, target: Specification, gates: int, basis: Basis) -> None:
        self.clauses, self.target, self.family = clauses, target, Circuits(target.inputs, gates, basis)
        clauses.add_clauses([[clauses.new_variable()]])
        self.gates = range(target.inputs + 1, target.inputs + 1 + gates)
        self.operator = {gate: self._fresh(OPERATOR_BITS) for gate in self.gates}
        self.reads = {
            gate: {pair: clauses.new_variable() for pair in combinations(range(1, gate), 2)}
            for gate in self.gates
        }
        self.output_at = [self._fresh(self.gates.stop) for _ in range(target.outputs)]
        self.negated = self._fresh(target.outputs)
        clauses.add_clauses([*self._structure(), *self._symmetry_breaking()])

    def _fresh(self, count: int) -> list[int]:
        return [self.clauses.new_variable() for _ in range(count)]

    def _structure(self) -> Iterator[list[int]]:
        yield from self.output_at
        needed = {i for tables in self.target.tables for i in needed_inputs(*tables, self.target.inputs)}
        for node in (*(i + 1 for i in sorted(needed)), *self.gates):
            readers = [v for reads in self.reads.values() for pair, v in reads.items() if node in pair]
            yield readers + [at[node] for at in self.output_at]
        for gate in self.gates:
            yield list(self.reads[gate].values())
            for operator in sorted(set(range(8)) - set(self.family.operators)):
                yield [-literal for literal in signed(self.operator[gate], operator)]

    def _symmetry_breaking(self) -> Iterator[list[int]]:
        """No gate reads a gate together with an operand of it, and gates are sorted by their operands."""
        for gate in self.gates:
            later = [self.reads[other] for other in self.gates if other > gate]
            for (a, b), variable in self.reads[gate].items():
                yield from ([-variable, -reads[operand, gate]] for reads in later for operand in (a, b))
                if later:
                    yield [-variable, *(v for (c, d), v in later[0].items() if (d, c) >= (b, a))]

    def add_point(self, x: int) -> None:
        value = [-TRUE, *(TRUE if x >> i & 1 else -TRUE for i in range(self.target.inputs))]
        value += self._fresh(len(self.gates))
        clauses: list[list[int]] = []
        for gate in self.gates:
            for ((a, b), reads), case in product(self.reads[gate].items(), range(4)):
                unless = [-reads, -value[a] if case & 1 else value[a], -value[b] if case & 2 else value[b]]
                result = self.operator[gate][case - 1] if case else -TRUE
                clauses += ([*unless, value[gate], -result], [*unless, -value[gate], result])
        for (table, care), output_at, negated in zip(
            self.target.tables, self.output_at, self.negated, strict=True
        ):
            if care >> x & 1:
                wanted = -negated if table >> x & 1 else negated
                for at, node in zip(output_at, value, strict=True):
                    clauses += ([-at, node, -wanted], [-at, -node, wanted])
        self.clauses.add_clauses(
            [[lit for lit in clause if lit != -TRUE] for clause in clauses if TRUE not in clause]
        )

    def decode(self, solver: Backend) -> Circuit:
        steps = [
            Step(
                solver.values(self.operator[gate]),
                *next(pair for pair, v in reads.items() if solver.value(v)),
            )
            for gate, reads in self.reads.items()
        ]
        outputs = [
            self.family.concept(
                self.family.encode(steps, 2 * next(ones(solver.values(at))) + solver.value(negated))
            )
            for at, negated in zip(self.output_at, self.negated, strict=True)
        ]
        return build(self.target.inputs, lambda graph, x: [graph.apply(output, x)[0] for output in outputs])


class SatSearch:
    """One size. Points are added as candidates get them wrong, since a few often settle the matter."""

    def __init__(self, target: Specification, gates: int, basis: Basis) -> None:
        self.gates, self._solver = gates, new_backend()
        self._encoding = Encoding(self._solver, target, gates, basis)

    def find(self, conflicts: int | None = None) -> Circuit | None:
        """Raises Undecided if one SAT call needs more conflicts, and can then be called again."""
        while self._solver.solve(conflicts=conflicts):
            circuit, wrong = self._encoding.decode(self._solver), 0
            for found, (table, care) in zip(
                circuit.truth_tables(), self._encoding.target.tables, strict=True
            ):
                wrong |= (found ^ table) & care
            if not wrong:
                return circuit
            self._encoding.add_point(next(ones(wrong)))
        return None
