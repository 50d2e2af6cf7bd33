"""Making a CNF cheap to count: fewer variables to hash over, and gates in place of hidden variables."""

import heapq
from collections import defaultdict
from itertools import chain

from oraclesolvers.cnf import Clause, Cnf
from oraclesolvers.counting.model_set import ModelSet
from oraclesolvers.gates import GateFinder
from oraclesolvers.graph import Graph
from oraclesolvers.limits import check_time
from oraclesolvers.sat import new_backend
from oraclesolvers.verdict import Verdict

_CONFLICTS_FOR_A_DEFINITION = 100


def without_unused(cnf: Cnf) -> tuple[Cnf, int]:
    """Renumbered without the variables that are in no constraint, and how many of those were shown."""
    used = sorted({abs(literal) for clause in chain(cnf.clauses, cnf.xors) for literal in clause})
    new = {sign * old: sign * number for number, old in enumerate(used, 1) for sign in (1, -1)}
    clauses, xors = ([[new[literal] for literal in c] for c in part] for part in (cnf.clauses, cnf.xors))
    shown = [new[variable] for variable in cnf.projection if variable in new]
    return Cnf(len(used), list(clauses), list(xors), shown), len(cnf.projection) - len(shown)


def is_narrow(cnf: Cnf, width: int) -> bool:
    """Whether eliminating the variable with the fewest neighbours, again and again, shows this treewidth."""
    neighbours: dict[int, set[int]] = defaultdict(set)
    for clause in cnf.clauses:
        variables = set(map(abs, clause))
        if len(variables) > width + 1:
            return False
        for variable in variables:
            neighbours[variable] |= variables - {variable}
    queue = sorted((len(around), variable) for variable, around in neighbours.items())
    while queue:
        check_time()
        degree, variable = heapq.heappop(queue)
        if variable in neighbours and degree == len(neighbours[variable]):
            if degree > width:
                return False
            around = neighbours.pop(variable)
            for other in around:
                neighbours[other] |= around
                neighbours[other] -= {other, variable}
                heapq.heappush(queue, (len(neighbours[other]), other))
    return True


def independent_support(cnf: Cnf) -> list[int]:
    """Some shown variables that fix all the others, and so give the same count.

    By Padoa's method: a variable can go if two models that agree on the remaining ones agree on it too.
    """
    plain = cnf.without_xors()
    offset = plain.variables

    def twin(clause: Clause) -> Clause:
        return [literal + offset if literal > 0 else literal - offset for literal in clause]

    solver = new_backend()
    solver.load(Cnf(2 * offset, [*plain.clauses, *map(twin, plain.clauses)]))
    untried = list(cnf.projection)
    agree = [solver.new_variable() for _ in untried]
    for variable, same in zip(untried, agree, strict=True):
        solver.add_clauses([[-same, -variable, variable + offset], [-same, variable, -variable - offset]])
    kept = []
    while untried:  # the last first, as encoders number a gate after its inputs
        check_time()
        variable, same = untried.pop(), agree.pop()
        differ = [*agree, variable, -variable - offset]
        if solver.solve(differ, _CONFLICTS_FOR_A_DEFINITION) is not Verdict.FALSE:
            kept.append(variable)
            solver.add_clause([same])
    return kept[::-1]


def model_set(cnf: Cnf, over: list[int]) -> ModelSet:
    """If all hidden variables are gates, cells can be simulated. If not, the clauses stay as they are."""
    hidden = sorted(set(range(1, cnf.variables + 1)).difference(over))
    finder = GateFinder(Graph(), cnf)
    inputs = finder.keep(over)
    if finder.define(hidden):
        finder = GateFinder(Graph(), cnf)
        inputs = finder.keep(over + hidden)[: len(over)]
    models = ModelSet(finder.graph, inputs)
    models.require(finder.matrix())
    return models
