"""Learning a decision diagram in the order of the inputs, as Kearns and Vazirani learn an automaton.

Files often list their inputs in an order that leaves few subfunctions after each, and then this takes a
fraction of the queries that finding an order would. A state is such a subfunction.
It is known by one prefix that leads to it, and told from the others of its level by a tree of suffixes.
Inputs that are not known to matter are held at 0.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from oraclelearn.errors import Stopped
from oraclelearn.learners.base import Asking, Hypothesis, Learner
from oraclesolvers.bits import ones
from oraclesolvers.circuit import Circuit
from oraclesolvers.graph import Graph, build

NARROW, PATIENCE = 4, 4  # with so few states for each input, it may take so many times its queries


class TooWide(Stopped):
    """The diagram has used up its queries."""


@dataclass(eq=False)
class _Node:
    """A state while `suffix` is None, and then a test that sorts prefixes into its `branches`."""

    prefix: int
    suffix: int | None = None
    branches: dict[bool, "_Node"] = field(default_factory=dict)
    successors: list["_Node"] = field(default_factory=list)  # for the next input's 0 and 1


@dataclass
class GivenOrderLearner(Learner):
    relevant: int
    max_queries: int

    def __post_init__(self) -> None:
        self._first_row, self._is_narrow = len(self.evidence.rows), True
        self._circuit: Circuit | None = None
        self._start_again()

    def _start_again(self) -> None:
        self._order = list(ones(self.relevant))
        self._trees = [*(_Node(0) for _ in self._order), _Node(0, suffix=0)]
        self._levels: list[list[_Node]] = []

    def steps(self) -> Asking[None]:
        while True:
            yield from self._connect()
            self._is_narrow = sum(map(len, self._levels)) <= NARROW * len(self._levels)
            self._circuit = build(self.concepts.inputs, self._define)
            wrong = yield from self.mistakes(self._circuit)
            if not wrong:
                return
            yield from self._correct(wrong[0][0])

    def _value(self, x: int) -> Asking[bool]:
        if len(self.evidence.rows) - self._first_row > self.max_queries * (
            PATIENCE if self._is_narrow else 1
        ):
            raise TooWide("the decision diagram grew too wide")
        return self.value_at(x)

    def _sift(self, node: _Node, prefix: int) -> Asking[_Node]:
        while node.suffix is not None:
            value = yield from self._value(prefix | node.suffix)
            node = node.branches.setdefault(value, _Node(prefix))
        return node

    def _connect(self) -> Asking[None]:
        """Find every state's successors, going on from where each was last sorted."""
        self._levels = [[(yield from self._sift(self._trees[0], 0))]]
        for i, tree in zip(self._order, self._trees[1:], strict=True):
            for state in self._levels[-1]:
                state.successors = state.successors or [tree, tree]
                for bit, node in enumerate(state.successors):
                    if node.suffix is not None:
                        state.successors[bit] = yield from self._sift(node, state.prefix | bit << i)
            self._levels.append(list(dict.fromkeys(node for s in self._levels[-1] for node in s.successors)))

    def _define(self, graph: Graph, x: list[int]) -> int:
        literal = {state: int(value) for value, state in self._trees[-1].branches.items()}
        for i, level in reversed(list(zip(self._order, self._levels, strict=False))):
            for state in level:
                low, high = (literal[successor] for successor in state.successors)
                literal[state] = graph.xor(x[i], low) if low == high ^ 1 else graph.mux(x[i], high, low)
        return literal[self._levels[0][0]]

    def _correct(self, x: int) -> Asking[None]:
        """Find an input that matters after all, or a state that stands for two subfunctions."""
        others = list(ones(x & ~self.relevant))
        if (yield from self._value(x & self.relevant)) != self.evidence.value(x):
            step = yield from self._change(lambda count: x ^ sum(1 << i for i in others[:count]), len(others))
            self.relevant |= 1 << others[step]
            self._start_again()
            return
        x &= self.relevant
        path = [self._levels[0][0]]
        for i in self._order:
            path.append(path[-1].successors[x >> i & 1])
        suffixes = [*(x >> i << i for i in self._order), 0]
        step = yield from self._change(lambda level: path[level].prefix | suffixes[level], len(self._order))
        state, suffix = path[step + 1], suffixes[step + 1]
        value = bool(self.evidence.value(state.prefix | suffix))
        state.suffix = suffix
        state.branches[value] = _Node(state.prefix, successors=state.successors)
        state.branches[not value] = _Node(path[step].prefix | x & 1 << self._order[step])

    def _change(self, point: Callable[[int], int], last: int) -> Asking[int]:
        """Bisect points whose first and last values differ, for a step whose value differs from the next."""
        low, high, first = 0, last, self.evidence.value(point(0))
        while high - low > 1:
            middle = (low + high) // 2
            if (yield from self._value(point(middle))) == first:
                low = middle
            else:
                high = middle
        return low

    def hypothesis(self) -> Hypothesis | None:
        return None if self._circuit is None else Hypothesis(self._circuit)
