"""QBF by counterexample-guided expansion (Janota, Klieber, Marques-Silva and Clarke), made incremental.

A player proposes a move that SAT finds. For each requirement "∀y …", an opponent, who is a player of
the negation, looks for a y that beats the move. The requirement at that y is then added to what the
player knows. It holds whatever the outer variables are, so nothing is ever taken back.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from oraclesolvers.bits import literals_for, unpack
from oraclesolvers.errors import InputError
from oraclesolvers.graph import Graph
from oraclesolvers.qbf.imitation import Imitation
from oraclesolvers.quantified import Blocks
from oraclesolvers.sat import CircuitSolver
from oraclesolvers.verdict import Verdict

MAX_BLOCKS = 300  # players nest, and so do their calls
_PLAIN_ROUNDS = 16  # most games end sooner, and need no guesses


class OutOfEffort(Exception):
    """The steps, the conflicts or the time ran out."""


@dataclass
class Effort:
    """Shared by all the players of one game."""

    steps: float = math.inf  # SAT calls left
    conflicts: int | None = None  # for each call

    def spend(self, solver: CircuitSolver, assume: Sequence[int]) -> bool:
        self.steps -= 1
        verdict = solver.solve(assume, self.conflicts) if self.steps >= 0 else Verdict.UNKNOWN
        if verdict is Verdict.UNKNOWN:
            raise OutOfEffort
        return bool(verdict)


class Player:
    """Chooses every input that its requirements do not bind."""

    def __init__(self, graph: Graph, backend: str | None) -> None:
        self.graph, self._backend = graph, backend
        self.solver = CircuitSolver(graph, backend)
        self._opponents: list[Opponent] = []

    def require(self, literal: int, blocks: Blocks) -> None:
        """∀ blocks[0] ∃ blocks[1] …: literal."""
        blocks = _used_blocks(self.graph, literal, blocks)
        if len(blocks) >= MAX_BLOCKS:
            raise InputError(f"the formula has more than the limit of {MAX_BLOCKS} quantifier blocks")
        if blocks:
            self._opponents.append(Opponent(self.graph, literal, blocks, self._backend))
        else:
            self.solver.require(literal)

    def wins(self, assume: Sequence[int], effort: Effort) -> bool:
        """If so, `solver` holds the winning move."""
        while effort.spend(self.solver, assume):
            # Newest first: an instance is cheaper than its source, and must hold before that is asked again.
            for opponent in reversed(self._opponents):
                if instances := opponent.refute(self.solver.value(opponent.free), effort):
                    for instance in instances:
                        self.require(instance, opponent.blocks[2:])
                    break
            else:
                return True
        return False


class Opponent:
    """Guards the requirement ∀ blocks[0] ∃ blocks[1] …: literal."""

    def __init__(self, graph: Graph, literal: int, blocks: Blocks, backend: str | None = None) -> None:
        self.graph, self._literal, self.blocks = graph, literal, blocks
        self._refutations = 0
        bound = dict.fromkeys(chain(*blocks))
        self.free = [bit for bit in graph.support([literal]) if bit not in bound]
        self._matrix = graph.extract([*self.free, *bound], [literal])
        self._player = Player(graph, backend)
        self._player.require(literal ^ 1, blocks[1:])

    def refute(self, move: int, effort: Effort) -> list[int]:
        """Instances of the requirement, of which this move on `free` breaks the first; or none."""
        given, own = literals_for(self.free, move), self.blocks[0]
        imitation = self._imitation if self._refutations >= _PLAIN_ROUNDS else None
        habit = imitation.predict(move) if imitation else []
        as_predicted = bool(habit) and self._player.wins(given + habit, effort)
        if not as_predicted and not self._player.wins(given, effort):
            return []
        self._refutations += 1
        reply = self._player.solver.value(own)
        guess = imitation.observe(reply, as_predicted) if imitation else None
        return [self._instance(each) for each in (unpack(reply, len(own)), guess) if each is not None]

    @cached_property
    def _imitation(self) -> Imitation:
        return Imitation(self.graph, self._literal, self.free, self.blocks[0])

    def _instance(self, reply: Sequence[int]) -> int:
        """The player answers each reply anew, so the next block gets new variables."""
        answer = self.graph.inputs(sum(map(len, self.blocks[1:2])))
        return self.graph.apply(self._matrix, [*self.free, *reply, *answer, *chain(*self.blocks[2:])])[0]


def _used_blocks(graph: Graph, literal: int, blocks: Blocks) -> list[list[int]]:
    """The same prefix without the inputs that the literal ignores. Only its first block can be empty."""
    support = set(graph.support([literal])) if blocks else set()
    kept: list[list[int]] = []
    for depth, block in enumerate(blocks):
        if used := [bit for bit in block if bit in support]:
            while len(kept) % 2 == depth % 2 or not kept:
                kept.append([])
            kept[-1] += used
    return kept
