"""Guessing that the opponent's replies copy parts of the player's moves.

A constant reply often rules out a single move. A reply such as "y is x", put in as a function, can rule
out all of them at once. Any function of the move is a sound reply, so a wrong guess only costs time.
"""

from collections.abc import Sequence

from oraclesolvers.bits import ones
from oraclesolvers.circuit import FALSE, TRUE
from oraclesolvers.graph import Graph

_CONSTANTS = 0b11  # the first two signals
_STREAK = 4  # replies in a row that fit the prediction, before a guess is made


class Imitation:
    """For each bit of the reply, the signals that have equalled it in all recent rounds, as a bit mask.

    A signal is a constant, an input of the move or a gate on those alone, or the negation of one.
    """

    def __init__(self, graph: Graph, literal: int, free: Sequence[int], reply: Sequence[int]) -> None:
        known = dict.fromkeys([FALSE, *free])
        for node in graph.cone([literal]):
            if (gate := graph.nodes[node]) and gate[1] & -2 in known and gate[2] & -2 in known:
                known[2 * node] = None
        self._signals = [signal ^ sign for signal in known for sign in (FALSE, TRUE)]
        self._circuit = graph.extract(free, self._signals)
        self._reply = reply
        self._matching = [0] * len(reply)
        self._true = 0  # the signals that the last move made true
        self._predicted, self._streak = False, 0

    def predict(self, move: int) -> list[int]:
        """Literals that keep the reply in line with the signals that it seems to copy."""
        self._true = true = self._circuit(move)
        habit = [
            bit ^ (not mask & true)
            for bit, mask in zip(self._reply, self._matching, strict=True)
            if mask and not mask & _CONSTANTS and mask & true in (0, mask)
        ]
        self._predicted = bool(habit)
        return habit

    def observe(self, reply: int, as_predicted: bool) -> list[int] | None:
        """Take the reply to the last move. After a streak, return the simplest signal for each bit."""
        if self._predicted and not as_predicted:
            self._matching = [0] * len(self._reply)
        false = self._true ^ (1 << len(self._signals)) - 1
        for i, mask in enumerate(self._matching):
            equal = self._true if reply >> i & 1 else false
            self._matching[i] = mask & equal or equal
        self._streak = self._streak + 1 if as_predicted else 0
        if not self._streak or self._streak % _STREAK:
            return None
        return [self._signals[next(ones(mask))] for mask in self._matching]
