"""Terms over options, whose literals are sets of values. A DNF of them is a list of causes."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from oraclelearn.domain.space import Domain
from oraclelearn.errors import Stopped
from oraclelearn.logic.cubes import Cube
from oraclesolvers.bits import ones
from oraclesolvers.circuit import Circuit
from oraclesolvers.graph import Graph
from oraclesolvers.limits import check_time
from oraclesolvers.sat import CircuitSolver

Term = tuple[tuple[int, int], ...]  # options in order, each with its set of levels

MAX_TERMS = 10_000


def term_of(domain: Domain, cube: Cube) -> Term:
    """A literal's set is empty if the cube holds no code of that option."""
    owner, place, _ = domain.layout
    levels: dict[int, int] = {}
    for bit in ones(cube.mask):
        i, option = int(owner[bit]), domain.options[owner[bit]]
        where_set = option.levels_of_bit(int(place[bit]))
        levels[i] = levels.get(i, option.every_level) & (where_set if cube.value >> bit & 1 else ~where_set)
    return tuple(levels.items())


def terms_circuit(domain: Domain, terms: Iterable[Term], apart: bool = False) -> Circuit:
    """Their OR or, `apart`, an output for each."""
    graph = Graph()
    x = graph.inputs(domain.bits)
    literals = [graph.all(domain.literal(graph, x, *literal) for literal in term) for term in terms]
    return graph.extract(x, literals if apart else [graph.any(literals)])


def terms_formula(domain: Domain, terms: Sequence[Term]) -> str:
    texts = [" & ".join(domain.options[i].text(levels) for i, levels in term) or "1" for term in terms]
    return " | ".join(f"({text})" if len(terms) > 1 and " & " in text else text for text in texts) or "0"


def as_cause(domain: Domain, term: Term) -> dict[str, list[Any]]:
    return {domain.names[i]: [domain.options[i].values[at] for at in ones(levels)] for i, levels in term}


def prime_terms(domain: Domain, function: Circuit, care: Circuit, seeds: Iterable[Term] = ()) -> list[Term]:
    """An irredundant DNF that agrees with a function wherever `care` holds, grown from implicants of it."""
    graph = Graph()
    x, solver = graph.inputs(domain.bits), CircuitSolver(graph)
    solver.require(graph.apply(care, x)[0])
    (value,) = graph.apply(function, x)

    def literals(term: Iterable[tuple[int, int]]) -> list[int]:
        return [domain.literal(graph, x, *literal) for literal in term]

    def model() -> list[int]:
        return domain.levels([solver.value(x)])[0].tolist()

    def grown(seed: Term) -> Term:
        term = dict(seed)
        for whole_literals in (True, False):
            for i in list(term):
                check_time()
                kept, option = term.pop(i), domain.options[i]
                wider = option.every_level
                while wider != kept and solver.solve([value ^ 1, *literals([*term.items(), (i, wider)])]):
                    wider = kept if whole_literals else wider & _beyond(model()[i], kept, option.is_numeric)
                if wider != option.every_level:
                    term[i] = wider
        return tuple(sorted(term.items()))

    found: dict[Term, int] = {}
    waiting = sorted((term for term in seeds if all(levels for _, levels in term)), key=len, reverse=True)
    while waiting or solver.solve([value, *(literal ^ 1 for literal in found.values())]):
        term = grown(waiting.pop() if waiting else tuple((i, 1 << at) for i, at in enumerate(model())))
        found[term] = graph.all(literals(term))
        if len(found) > MAX_TERMS:
            raise Stopped(f"its DNF has more than {MAX_TERMS:,} terms")
    for term in sorted(found, key=len, reverse=True):
        if not solver.solve(
            [found[term], *(literal ^ 1 for other, literal in found.items() if other != term)]
        ):
            del found[term]
    return sorted(found, key=lambda term: [(i, -levels) for i, levels in term])


def invalid_terms(domain: Domain) -> list[Term]:
    """Where each constraint is broken, unless that takes too many terms."""
    found: set[Term] = set()
    for options, part in domain.apart():
        assert part.valid
        with suppress(Stopped):
            terms = prime_terms(part, ~part.valid, Domain(part.options).allowed)
            found.update(tuple((options[i], levels) for i, levels in term) for term in terms)
    return sorted(found)


def _beyond(level: int, kept: int, numeric: bool) -> int:
    """The levels that may still join a literal once this one may not. A range stays a range."""
    if numeric and not kept >> level:
        return (1 << level) - 1
    return -2 << level if numeric and not kept & (1 << level) - 1 else ~(1 << level)
