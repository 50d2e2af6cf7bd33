"""The game between learner and teacher (Section 2.1), written out in full for a small class.

A set of concepts is an integer whose bit i stands for concept i. An answer is the set that it keeps.
"""

from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from itertools import product
from typing import NamedTuple

from oraclelearn.classes.base import AnyClass, ConceptClass, Unbounded
from oraclelearn.classes.enumeration import enumerate_concepts, to_int
from oraclelearn.classes.registry import parse_class
from oraclelearn.classes.table import Table, table_circuit
from oraclelearn.covers import cover_of
from oraclelearn.errors import Stopped
from oraclelearn.formats.names import input_names
from oraclelearn.formula import cover_formula
from oraclelearn.logic.cubes import Cube
from oraclelearn.protocols import BUILT_IN, MEM, Protocol, ProtocolSpec, QueryType, parse_types
from oraclelearn.teachers.adversary import example_sets, sets_by_saying
from oraclelearn.version_spaces.points import Points
from oraclesolvers.bits import ones, to_text
from oraclesolvers.limits import check_time

MAX_INPUTS = 12
MAX_QUERIES = 200_000
MAX_BITS = 1 << 31  # concepts times answers: 256 MB
MAX_OWN_ANSWERS = 1 << 23  # concepts times queries, where each takes a call in Python
MAX_CELLS = 1 << 26  # points times queries, or times concepts


class Move(NamedTuple):
    """A query. `subject` is the point of a Mem query, and otherwise the truth table of the hypothesis."""

    type: QueryType
    subject: int
    cube: Cube | None = None


class Game:
    """Answer 2x + v is the example "the target is v at x". The rest each belong to one query.

    For each query, `claims` has the examples that a counterexample can deny, and `pointless` has the
    answers that name no point.
    """

    def __init__(self, concepts: ConceptClass, protocol: Protocol) -> None:
        _require(concepts.inputs <= MAX_INPUTS, f"more than {MAX_INPUTS} inputs")
        self.concepts, self.protocol = concepts, protocol
        self.points = 1 << concepts.inputs
        self.tables = _tables(concepts)
        _require(len(self.tables) * self.points <= MAX_CELLS, f"{len(self.tables):,} concepts")
        self.everything = (1 << len(self.tables)) - 1
        self.examples = example_sets(enumerate_concepts(concepts))
        self.answers, self._words = list(self.examples), [""] * len(self.examples)
        self.moves: list[Move] = []
        self.claims: list[int] = []
        self.pointless: list[range] = []
        queries: dict[Hashable, tuple[Move, int]] = {}
        for move, claim in self._claims():
            if claim or move.type.answers:
                queries.setdefault(
                    move if move.type.answers else (claim, move.type.restricted), (move, claim)
                )
        size = f"{len(self.tables):,} concepts and {len(queries):,} queries"
        _require(len(self.tables) * len(queries) <= MAX_BITS, size)
        _require(len(self.tables) * sum(isinstance(key, Move) for key in queries) <= MAX_OWN_ANSWERS, size)
        for move, claim in queries.values():
            self._add(move, claim)
            _require(len(self.tables) * (len(self.answers) - len(self.examples)) <= MAX_BITS, size)

    def _add(self, move: Move, claim: int) -> None:
        kept: dict[int | str, int]
        kept = self._own_answers(move) if move.type.answers else {"yes": self._keeping(claim)}
        if move.type.restricted:
            kept["no"] = self.everything ^ kept["yes"]
        self.moves.append(move)
        self.claims.append(0 if move.type.is_bare else claim)
        self.pointless.append(range(len(self.answers), len(self.answers) + len(kept)))
        for word in sorted(kept, key=lambda word: kept[word].bit_count()):
            self.answers.append(kept[word])
            self._words.append(str(word))

    def _own_answers(self, move: Move) -> dict[int | str, int]:
        check_time()
        inside = Points(self.concepts.inputs).inside(move.cube or Cube(0, 0))
        sayings = (move.type.own_answers(table, move.subject, inside) for table in self.tables)
        return sets_by_saying(enumerate(sayings), len(self.tables))

    def _keeping(self, claim: int) -> int:
        check_time()
        kept = self.everything
        for example in ones(claim):
            kept &= self.examples[example]
        return kept

    def yes(self, query: int) -> int:
        """Of bare answers, the one that keeps most stands in its place."""
        return self.pointless[query][-1]

    def answers_to(self, query: int) -> list[int]:
        """Each counterexample, and then the other answers."""
        return [*(example ^ 1 for example in ones(self.claims[query])), *self.pointless[query]]

    def formula(self, table: int) -> str:
        """A concept or a hypothesis, as its class writes it."""
        labels = input_names(self.concepts.inputs)
        for functions in (self.concepts, self.protocol.hypotheses):
            if isinstance(functions, ConceptClass) and not isinstance(functions, Table):
                listed = enumerate_concepts(functions)
                if (index := listed.index(table)) is not None:
                    return functions.formula(listed.name(index), labels)
        return cover_formula(cover_of(table_circuit(table, len(labels))), labels)

    def query_text(self, query: int) -> str:
        move, n = self.moves[query], self.concepts.inputs
        if move.type == MEM:
            return f"mem {to_text(move.subject, n)}"
        hypothesis = f" {self.formula(move.subject)}" if move.type.takes_hypothesis else ""
        return move.type.name + hypothesis + (f" on {move.cube.text(n)}" if move.cube else "")

    def answer_text(self, query: int, answer: int) -> str:
        if answer in self.pointless[query]:
            return self._words[answer]
        if self.moves[query].type == MEM:
            return "no"
        return f"f({to_text(answer >> 1, self.concepts.inputs)}) = {answer & 1}"

    @cached_property
    def is_plainly_finite(self) -> bool:
        """Whether any two concepts can be told apart, as they can by Mem or by asking about one of them."""
        names = {one.name.removeprefix("restricted-") for one in self.protocol.types if one in BUILT_IN}
        if "mem" in names or names.isdisjoint(("eq", "sub", "sup", "proj-eq")):
            return "mem" in names
        return set(self.tables) <= set(_tables(self.protocol.hypotheses))

    @cached_property
    def has_bare_answers(self) -> bool:
        """Without them, a version space is fixed by the examples that it allows."""
        return any(query_type.is_bare for query_type in self.protocol.types)

    def _claims(self) -> Iterator[tuple[Move, int]]:
        n, count = self.concepts.inputs, 0
        for query_type in self.protocol.types:
            if query_type == MEM:
                yield from ((Move(MEM, x), 2 << 2 * x) for x in range(self.points))
                continue
            hypotheses = _tables(self.protocol.hypotheses) if query_type.takes_hypothesis else [0]
            count += len(hypotheses) * (3**n if query_type.takes_cube else 1)
            size = f"{count:,} queries"
            if query_type.takes_hypothesis and query_type.takes_cube and query_type not in BUILT_IN:
                size += f"; if {query_type.name} needs only its cube, give it takes_hypothesis=False"
            _require(count <= MAX_QUERIES and count * self.points <= MAX_CELLS, size)
            cubes = (
                [Cube.parse("".join(c)) for c in product("-01", repeat=n)]
                if query_type.takes_cube
                else [None]
            )
            spread = [_spread(table) for table in hypotheses]
            for cube in cubes:
                check_time()
                if_zero, if_one = (self._claim(query_type, value, cube) for value in (0, 1))
                for table, h in zip(hypotheses, spread, strict=True):
                    yield Move(query_type, table, cube), 3 * h & if_one | ~(3 * h) & if_zero

    def _claim(self, query_type: QueryType, value: int, cube: Cube | None) -> int:
        """The examples claimed by a query whose hypothesis has this value everywhere."""
        claim, outputs = 0, [query_type.rule.simulate([value, inside], 1) for inside in (0, 1)]
        for x in range(self.points):
            one, zero = outputs[cube is None or cube.holds(x)]
            claim |= (2 * one + zero) << 2 * x
        return claim


def make_game(
    concepts: str | AnyClass,
    protocol: ProtocolSpec,
    inputs: int | None = None,
    hypotheses: str | AnyClass | None = None,
) -> Game:
    """From specs. Hypotheses default to the class itself."""
    types, parsed = parse_types(protocol), parse_class(concepts, inputs)
    asked = parsed if hypotheses is None else parse_class(hypotheses, parsed.inputs)
    if isinstance(parsed, Unbounded):
        _require(parsed.inputs <= 4, "a class with no size, on more than 4 inputs")
        parsed = Table(parsed.inputs, tuple(_tables(parsed)))
    return Game(parsed, Protocol(types, asked))


def _spread(table: int) -> int:
    """Bit x moves to bit 2x."""
    return int(f"{table:b}", 4)


def _tables(functions: AnyClass) -> Sequence[int]:
    if isinstance(functions, Unbounded):
        _require(functions.inputs <= 4, "unbounded hypotheses on more than 4 inputs")
        return range(1 << (1 << functions.inputs))
    return [to_int(row) for row in enumerate_concepts(functions).tables]


def _require(small_enough: bool, what: str) -> None:
    if not small_enough:
        raise Stopped(f"too large for an exact analysis: {what}")
