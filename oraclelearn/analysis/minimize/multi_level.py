"""The circuit with the fewest gates: a lower bound rises by proofs, and an upper bound falls by search."""

from contextlib import suppress
from functools import cache

from oraclelearn.analysis.minimize import chains
from oraclelearn.analysis.minimize.bdd import Bdd
from oraclelearn.analysis.minimize.rewriting import rewritten
from oraclelearn.analysis.minimize.specification import Basis, Specification
from oraclelearn.analysis.minimize.synthesis import SatSearch
from oraclelearn.errors import Stopped, Undecided
from oraclesolvers.circuit import AND, FALSE, Circuit
from oraclesolvers.graph import Graph, build
from oraclesolvers.limits import check_time, seconds_left, time_limit
from oraclesolvers.sat import CircuitSolver

MAX_SAT_INPUTS, MAX_SAT_GATES = 16, 32
QUICK_GATES = 7  # on four inputs, sizes up to this are settled faster than a good upper bound is found
FIRST_CONFLICTS = 5_000


class CircuitSearch:
    """`best` is always a circuit for the target, and `lower_bound` is always proved."""

    def __init__(self, target: Specification, written: Circuit, basis: Basis) -> None:
        """`written` is the target as it was given."""
        self.basis, self.lower_bound = basis, 0
        self.best = _in_basis(written, basis)
        self._target = target
        self._kept = list(range(target.inputs))
        self._searches: dict[int, SatSearch] = {}

    @property
    def _open(self) -> bool:
        return self.lower_bound < len(self.best.gates)

    def run(self, most: float) -> None:
        """Until the bounds meet, or the lower one passes `most`. Raises Undecided at a limit."""
        if self._target.inputs > chains.INPUTS:
            self._drop_idle_inputs()
        listing = None
        if self._target.inputs <= chains.INPUTS and self._target.outputs == 1:
            listing = chains.ChainSearch(*self._target.tables[0], self._target.inputs, self.basis)
            while self._open and self.lower_bound <= min(most, QUICK_GATES):
                self._settle(listing.find(self.lower_bound))
        if self._open and self.lower_bound <= most:
            self._rewrite()
        conflicts = FIRST_CONFLICTS
        while self._open and self.lower_bound <= most:
            check_time()
            if self._target.inputs > MAX_SAT_INPUTS or self.lower_bound > MAX_SAT_GATES:
                raise Stopped(
                    f"exact synthesis takes at most {MAX_SAT_INPUTS} inputs and {MAX_SAT_GATES} gates"
                )
            self._ascend(conflicts, most)
            self._descend(conflicts)
            if listing and self._open:
                self._settle(listing.find(self.lower_bound))
            conflicts *= 2

    def _settle(self, found: Circuit | None) -> None:
        """Take in the verdict on the size `lower_bound`."""
        if found:
            self._offer(found)
        else:
            self._searches.pop(self.lower_bound, None)
            self.lower_bound += 1

    def _offer(self, circuit: Circuit) -> None:
        if len(circuit.gates) < len(self.best.gates):
            self.best = build(
                self.best.inputs, lambda graph, x: graph.apply(circuit, [x[i] for i in self._kept])
            )

    def _by_sat(self, gates: int, conflicts: int) -> Circuit | None:
        if gates not in self._searches:
            self._searches[gates] = SatSearch(self._target, gates, self.basis)
        return self._searches[gates].find(conflicts)

    def _ascend(self, conflicts: int, most: float) -> None:
        with suppress(Undecided):
            while self._open and self.lower_bound <= most:
                self._settle(self._by_sat(self.lower_bound, conflicts))

    def _descend(self, conflicts: int) -> None:
        """A roomy size is quicker to fill than the least one. Failure here proves nothing."""
        with suppress(Undecided):
            while (
                gates := min(len(self.best.gates) - 1, 2 * self.lower_bound, MAX_SAT_GATES)
            ) > self.lower_bound:
                if not (found := self._by_sat(gates, conflicts)):
                    return
                self._searches.pop(gates)
                self._offer(found)
                self._shrink(found)

    def _drop_idle_inputs(self) -> None:
        """Also gives a first bound: a gate joins two parts, and there is at most one part an output."""
        target, graph = self._target, Graph()
        x, solver = graph.inputs(target.inputs), CircuitSolver(graph)
        here = graph.apply(target.circuit, x)
        kept, needed = [], 0
        for i in sorted(bit // 2 - 1 for bit in graph.support(here)):
            there = graph.apply(target.circuit, [*x[:i], x[i] ^ 1, *x[i + 1 :]])
            if solver.solve([graph.any(map(graph.xor, here, there))]):
                kept.append(i)
                pairs = zip(target.split(here)[0], target.split(there)[1], strict=True)
                needed += bool(solver.solve([graph.any(graph.and_(must, may ^ 1) for must, may in pairs)]))
                self.lower_bound = max(needed - target.outputs, 0)
        self._kept, self._target = kept, target.over(kept)

    def _rewrite(self) -> None:
        """From the target as it was given, and from its decision diagram."""
        self._shrink(Specification(self.best).over(self._kept).circuit)
        with suppress(Undecided), time_limit(seconds_left() / 2):
            bdd = Bdd(self._target.circuit)
            for side in dict.fromkeys(map(tuple, self._target.split(bdd.outputs))):
                start = _multiplexers(bdd, side, self._target.inputs)
                if len(start.gates) < 5 * len(self.best.gates):
                    self._shrink(start)

    def _shrink(self, circuit: Circuit) -> None:
        while len((smaller := rewritten(circuit, self.basis)).gates) < len(circuit.gates):
            self._offer(circuit := smaller)
        self._offer(circuit)


def _in_basis(circuit: Circuit, basis: Basis) -> Circuit:
    def define(graph: Graph, x: list[int]) -> list[int]:
        copy = [FALSE, *x]
        for kind, a, b in circuit.gates:
            a, b = copy[a >> 1] ^ a & 1, copy[b >> 1] ^ b & 1
            copy.append(graph.and_(a, b) if kind == AND else graph.mux(a, b ^ 1, b))
        return [copy[literal >> 1] ^ literal & 1 for literal in circuit.outputs]

    return build(circuit.inputs, define) if basis == "aig" else circuit


def _multiplexers(bdd: Bdd, roots: tuple[int, ...], inputs: int) -> Circuit:
    def define(graph: Graph, x: list[int]) -> list[int]:
        @cache
        def literal(node: int) -> int:
            level, low, high = bdd.nodes[node]
            return node if node <= 1 else graph.mux(x[bdd.order[level]], literal(high), literal(low))

        return [literal(root) for root in roots]

    return build(inputs, define)
