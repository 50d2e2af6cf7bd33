"""Learning a formula over AND, OR and XOR that reads each input once.

On a subcube such a formula is read-once too, and flipping one more input fixes or negates just one of its
parts. A few queries tell which. Any other target soon shows itself, and the learner gives up.
"""

from collections.abc import Iterator

from oraclelearn.learners.base import Asking
from oraclelearn.learners.structure.subcube import SubcubeLearner, Unsuited
from oraclelearn.learners.structure.tree import LEAF, Change, Part, Tree
from oraclelearn.observations import Example
from oraclesolvers.bits import ones
from oraclesolvers.circuit import AND, XOR

SEPARATION_TRIES = 100
PARITY_TESTS = 20  # each misses a group within an XOR half of the time
PROBES = 8  # for each input and value, before random tests


class ReadOnceLearner(SubcubeLearner):
    def steps(self) -> Asking[None]:
        inputs = self.concepts.inputs
        self._tree = tree = Tree((yield from self._value(0)), self._random)
        while True:
            self._circuit, plain = tree.circuit(inputs, self._base), tree.circuit(inputs)
            probes = (probe for _ in range(PROBES) for probe in self._probes())
            mistake = yield from self._mistake(
                lambda columns, true, plain=plain: plain.simulate(columns, true)[0],  # type: ignore[misc]
                tree.top.inputs,
                probes,
            )
            if mistake is None:
                return
            x, i = yield from self._isolate(*mistake)
            tree.insert(i, (yield from self._change(x, 1 << i)))

    def _probes(self) -> Iterator[Example]:
        """For each input, two points that differ only there and in their value. Any change shows at one."""
        leaves = [(gate, leaf) for gate in self._tree.parts for leaf in gate.children if leaf.kind == LEAF]
        for gate, leaf in self._random.sample(leaves, len(leaves)):
            x = self._tree.point(Change(gate, (leaf,), None))
            value = self._tree(x)
            yield from ((x, value), (x ^ leaf.inputs, not value))

    def _isolate(self, x: int, truth: bool) -> Asking[tuple[int, int]]:
        """A point of the subcube, and an input that matters there. The base moves if that does no harm."""
        free = self._tree.top.inputs
        while x & ~free:
            i = self._random.choice(list(ones(x & ~free)))
            others = x & ~free ^ 1 << i
            for y, guess in self._probes() if others else ():
                if (truth := (yield from self._value(y | others))) != guess:
                    x = yield from self._nearest(y | others, free, truth)
                    break
            else:
                self._base ^= others
                return x & free, i
        raise Unsuited("the target is no read-once formula")

    def _change(self, x: int, flip: int) -> Asking[Change]:
        """What the flip does to the formula, given a point at which it shows."""
        tree, shown = self._tree, {x: True}
        values = tree.values(x)

        def shows(y: int) -> Asking[bool]:
            shown[y] = (yield from self._value(y | flip)) != tree(y)
            return shown[y]

        def is_unaffected(gate: Part) -> Asking[bool]:
            """Whether a wide XOR has no group, by flipping many of its children at once."""
            if gate.kind != XOR or len(gate.children) <= PARITY_TESTS:
                return False
            for _ in range(PARITY_TESTS):
                flipped = {child: not values[child] for child in gate.children if self._random.getrandbits(1)}
                if not (yield from shows(x & ~sum(one.inputs for one in flipped) | tree.having(flipped))):
                    return False
            return True

        left = [Change(tree.top, tuple(tree.top.children), None)]
        for gate in tree.deciding(values):
            groups: list[tuple[Part, ...]] = [(child,) for child in gate.children]
            if len(groups) > 2 - (gate is tree.top) and not (yield from is_unaffected(gate)):
                members = []
                for child in gate.children:
                    y = x & ~child.inputs | tree.having({child: not values[child]})
                    if (gate.kind == AND and not values[child]) or (yield from shows(y)) == (
                        gate.kind == AND
                    ):
                        members.append(child)
                groups += [tuple(members)] * (1 < len(members) < len(groups) + (gate is tree.top))
            effects = (False, True) if gate.kind == XOR else (None, True)  # the third is the parent's
            left += [Change(gate, group, effect) for group in groups for effect in effects]
        while True:
            for y, showed in shown.items():
                showing = set(tree.showing(left, y))
                left = [change for change in left if (change in showing) == showed]
            if not left:
                raise Unsuited("the target is no read-once formula")
            if len(left) == 1:
                return left[0]
            shown.clear()
            pair = self._random.sample(left, 2)
            points = (tree.point(pair[attempt % 2]) for attempt in range(SEPARATION_TRIES))
            if (point := next((y for y in points if len(tree.showing(pair, y)) == 1), None)) is None:
                left.remove(pair[0])
            else:
                yield from shows(point)
