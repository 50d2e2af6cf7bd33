"""The fewest answers that leave at most one concept: a set cover that may miss one element."""

import math
from collections.abc import Iterator, Mapping

from oraclesolvers.limits import check_time

Answers = Mapping[int, int]  # the concepts that each answer keeps, by its number


class HardestSoFar:
    """The greatest number of answers that any scheme seen so far is proved to need, and that scheme."""

    def __init__(self, concepts: int, need: float = 0) -> None:
        self.concepts, self.need = concepts, need
        self.scheme: Answers = {}

    def isolate(self, scheme: Answers) -> list[int] | None:
        """At most `need` of the answers that suffice, once `need` has risen as far as it must."""
        quick = greedy(scheme, self.concepts)
        if quick is None:
            self.need, self.scheme = math.inf, scheme
            return None
        stride = 1  # small proofs come first, in case time runs out
        while self.need < len(quick):
            count = min(int(self.need) + stride, len(quick)) - 1
            if found := at_most(scheme, self.concepts, count):
                quick, stride = found, 1
            else:
                self.need, self.scheme, stride = count + 1, scheme, 2 * stride
        return quick


def greedy(answers: Answers, concepts: int) -> list[int] | None:
    """Some answers that suffice, none of them spare, or None if all together do not."""
    chosen, left = [], concepts
    while left.bit_count() > 1:
        check_time()
        best = min(answers, key=lambda answer: (left & answers[answer]).bit_count(), default=None)
        if best is None or left & answers[best] == left:
            return None
        chosen.append(best)
        left &= answers[best]
    return _without_spares(chosen, answers, concepts)


def _without_spares(chosen: list[int], answers: Answers, concepts: int) -> list[int]:
    before = [concepts]
    for answer in chosen[:-1]:
        before.append(before[-1] & answers[answer])
    needed, after = [], concepts
    for answer, earlier in zip(reversed(chosen), reversed(before), strict=False):
        if (earlier & after).bit_count() > 1:
            needed.append(answer)
            after &= answers[answer]
    return needed[::-1]


def at_most(answers: Answers, concepts: int, count: int) -> list[int] | None:
    """At most `count` answers that suffice, or None if there are proved to be none."""
    tried: dict[int, int] = {}  # the fewest answers with which each set was reached
    stack: list[tuple[int, list[int]]] = [(concepts, [])]
    while stack:
        check_time()
        left, chosen = stack.pop()
        if left.bit_count() <= 1:
            return _without_spares(chosen, answers, concepts)
        for answer, kept in _branches(answers, left, count - len(chosen)):
            if tried.get(kept, count + 1) > len(chosen) + 1:
                tried[kept] = len(chosen) + 1
                stack.append((kept, [*chosen, answer]))
    return None


def _branches(answers: Answers, left: int, count: int) -> Iterator[tuple[int, int]]:
    """Of any two concepts one must go, so try what removes either of the two that are hardest to remove."""
    removing = {left & ~kept: answer for answer, kept in answers.items()}
    order = sorted(removing, key=int.bit_count)  # the best comes last, and leaves the stack first
    if not count or sum(gone.bit_count() for gone in order[-count:]) < left.bit_count() - 1:
        return
    if count == 1:
        yield removing[order[-1]], left ^ order[-1]
        return
    digits = _count_in_binary(order)
    first = _rarest(digits, left)
    pair = first | _rarest(digits, left ^ first)
    order = [gone for gone in order if gone & pair]
    for i, gone in enumerate(order):
        if not any(gone & larger == gone for larger in order[i + 1 :]):
            yield removing[gone], left ^ gone


def _count_in_binary(sets: list[int]) -> list[int]:
    """For all concepts at once: entry i is bit i of the number of sets that hold the concept."""
    digits = [0] * len(sets).bit_length()
    for carry in sets:
        i = 0
        while carry:
            digits[i], carry = digits[i] ^ carry, digits[i] & carry
            i += 1
    return digits


def _rarest(digits: list[int], among: int) -> int:
    for digit in reversed(digits):
        among = among & ~digit or among
    return among & -among
