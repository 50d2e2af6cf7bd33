"""From clauses back to a circuit, by finding the ∃ variables that are gates.

Suppose that all clauses with the literal v hold only variables that are settled before v. Then v may
as well be true just when one of those clauses needs it, which makes v a gate. The same goes if only
some of v's clauses are like that, but they leave v no choice. The gates of a Tseitin encoding, full
or one-sided, are found in this way. Where no variable qualifies, one stays an input.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import chain
from operator import and_, neg, or_

from oraclesolvers.bits import truth_columns
from oraclesolvers.cnf import Cnf, Qcnf, merged_blocks
from oraclesolvers.graph import Graph
from oraclesolvers.limits import check_time
from oraclesolvers.quantified import Qbf

_WIDEST_TABLE = 10  # variables, in the test that clauses leave no choice
_MOST_CLAUSES = 256  # of a gate, beyond which the quadratic tests are skipped


def recover_qbf(formula: Qcnf) -> Qbf:
    """An equivalent formula with fewer variables. Those of the outer block all stay, in order."""
    finder = GateFinder(Graph(), formula.cnf)
    prefix = merged_blocks(formula.blocks)
    blocks: list[list[int]] = [[]] if prefix and prefix[0][0] else []
    for depth, (forall, variables) in enumerate(prefix):
        blocks.append(finder.keep(variables) if forall or not depth else finder.define(variables))
    labels = [str(variable) for _, variables in prefix[:1] for variable in variables]
    matrix = finder.matrix()
    check_time()
    return Qbf.of(finder.graph, blocks, matrix, labels)


class GateFinder:
    """Give it the variables from the outermost in, with `keep` or `define`, and then take the `matrix`."""

    def __init__(self, graph: Graph, cnf: Cnf) -> None:
        self.graph, self._xors = graph, cnf.xors
        self._in_xors = {abs(literal) for literal in chain(*cnf.xors)}
        sets = map(frozenset, cnf.clauses)
        self._clauses = [c for c in dict.fromkeys(sets) if c.isdisjoint(map(neg, c))]
        self._with: dict[int, list[int]] = defaultdict(list)  # literal -> clauses, by index
        for index, clause in enumerate(self._clauses):
            for literal in clause:
                self._with[literal].append(index)
        self._unsettled = list(map(len, self._clauses))
        # literal -> the clauses in which it is the last unsettled one
        self._ready: dict[int, list[int]] = defaultdict(list)
        self._literal: dict[int, int] = {}
        self._spent: set[int] = set()  # the clauses that the gates make true
        self._last = list(map(sum, self._clauses))  # the sum of the unsettled literals
        for index, literal in enumerate(self._last):
            if self._unsettled[index] == 1:
                self._ready[literal].append(index)

    def keep(self, variables: Iterable[int]) -> list[int]:
        """Make each variable an input."""
        inputs = []
        for variable in variables:
            inputs.append(self.graph.input())
            self._settle(variable, inputs[-1])
        return inputs

    def define(self, variables: Sequence[int]) -> list[int]:
        """Make gates of the ∃ variables where possible, and return the inputs that the rest became."""
        inputs, left = [], set(variables)
        candidates, fallback = sorted(variables), self._likely_inputs_first(sorted(variables))
        while left:
            check_time()
            if candidates:
                variable = heapq.heappop(candidates)
                gate = self._gate(variable) if variable in left else None
                if gate is None:
                    continue
            else:
                variable = next(v for v in fallback if v in left)
                inputs.append(gate := self.graph.input())
            left.remove(variable)
            for touched in self._settle(variable, gate):
                heapq.heappush(candidates, touched)
        return inputs

    def matrix(self) -> int:
        graph, translate = self.graph, self._literal.__getitem__
        clauses = (clause for index, clause in enumerate(self._clauses) if index not in self._spent)
        parts = [graph.any(sorted(map(translate, clause))) for clause in clauses]
        return graph.all(parts + [graph.parity(map(translate, xor)) for xor in self._xors])

    def _likely_inputs_first(self, variables: Sequence[int]) -> Iterator[int]:
        """So that it does not matter how the file numbers its variables."""
        unsettled = (v for v in variables if v not in self._literal)
        return chain((v for v in unsettled if not (self._is_and(v) or self._is_and(-v))), variables)

    def _is_and(self, literal: int) -> bool:
        """Whether clauses say that the literal is the conjunction of two or more others."""
        clauses = self._clauses
        pairs = (clauses[index] for index in self._with[-literal] if len(clauses[index]) == 2)
        negated = {-other for pair in pairs for other in pair}
        return any(len(clauses[index]) > 2 and clauses[index] <= negated for index in self._with[literal])

    def _settle(self, variable: int, literal: int) -> set[int]:
        """Returns the variables that became the last unsettled one of a clause."""
        self._literal[variable], self._literal[-variable] = literal, literal ^ 1
        touched, unsettled, sums = set(), self._unsettled, self._last
        for side in (variable, -variable):
            for index in self._with[side]:
                unsettled[index] -= 1
                sums[index] = last = sums[index] - side
                if unsettled[index] == 1:
                    self._ready[last].append(index)
                    touched.add(abs(last))
        return touched

    def _gate(self, variable: int) -> int | None:
        positive, negative = len(self._ready[variable]), len(self._ready[-variable])
        sides = (variable, -variable) if positive <= negative else (-variable, variable)
        if min(positive, negative) == 1 and (gate := self._plain_and(sides[0])) is not None:
            return gate
        if (positive or negative) and self._leaves_no_choice(variable):
            return self._only_when_needed(sides[0] if self._ready[sides[0]] else sides[1])
        for side in sides:
            if len(self._ready[side]) == len(self._with[side]) and variable not in self._in_xors:
                return self._only_when_needed(side)
        return None

    def _plain_and(self, side: int) -> int | None:
        """A short cut for most gates: the ready clauses say just that `side` is a conjunction."""
        (index,), pairs = self._ready[side], self._ready[-side]
        clause = self._clauses[index]
        expected = {frozenset((-side, -literal)) for literal in clause if literal != side}
        if expected != set(map(self._clauses.__getitem__, pairs)):
            return None
        self._spent.update(pairs, (index,))
        return self.graph.any(sorted([self._literal[one] for one in clause if one != side])) ^ (side > 0)

    def _only_when_needed(self, side: int) -> int:
        """The variable's value if the literal `side` is true just when one of its ready clauses needs it."""
        needing = [self._clauses[index] - {side} for index in self._ready[side]]
        self._spent.update(self._ready[side])
        if len(needing) <= _MOST_CLAUSES:
            for index in self._ready[-side]:
                if not any(map(set(map(neg, self._clauses[index])).isdisjoint, needing)):
                    self._spent.add(index)
        met = (self.graph.any(sorted(map(self._literal.__getitem__, rest))) for rest in needing)
        return self.graph.all(met) ^ (side > 0)

    def _leaves_no_choice(self, variable: int) -> bool:
        """Whether the ready clauses cannot all be met without the variable."""
        ready = self._ready[variable] + self._ready[-variable]
        if len(ready) > _MOST_CLAUSES or (len(ready) == 1 and len(self._clauses[ready[0]]) > 1):
            return False
        rests = [self._clauses[index] - {variable, -variable} for index in ready]
        units = {literal for rest in rests if len(rest) == 1 for literal in rest}
        false = {-literal for literal in units}
        return bool(units & false) or _contradictory([rest - false for rest in rests if not rest & units])


def _contradictory(clauses: Sequence[frozenset[int]]) -> bool:
    """By truth table. Wide sets count as satisfiable."""
    if not all(clauses):
        return True
    variables = {abs(literal) for clause in clauses for literal in clause}
    if not 0 < len(variables) <= _WIDEST_TABLE:
        return False
    column = dict(zip(variables, truth_columns(len(variables)), strict=True))
    column |= {-variable: ~column[variable] for variable in variables}
    return not reduce(and_, (reduce(or_, map(column.__getitem__, clause)) for clause in clauses))
