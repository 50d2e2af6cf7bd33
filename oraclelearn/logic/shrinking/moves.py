"""Resubstitution: a gate is computed anew from other nodes, and what only it needed falls away.

The new gates need agree with the old only where a change shows in an output. They are found greedily, as
a decision list that fits the simulated points. The diagrams then prove the change, or give further points.
"""

from typing import Any, NamedTuple

import numpy as np

from oraclelearn.kernels import kernel, popcount, subroutine, uniform
from oraclelearn.logic.shrinking.functions import LAST_STEP, STEPS, TOO_LARGE, USED, Functions, separate
from oraclelearn.logic.shrinking.network import (
    ABOVE,
    BELOW,
    FIXED,
    FREED,
    MOST_NEW,
    PLACE,
    SIZE,
    WORK,
    Network,
    function_of,
    sign_of,
    simulate,
    substitute,
)
from oraclesolvers.circuit import AND, XOR

NONE = -1
GLANCE = 8  # words that are hashed
TRIES, POINTS = 6, 16  # for one gate; added by each that fails
PROOF_STEPS, WORK_A_STEP = 10_000, 60  # of the diagrams
UPHILL, DOWNHILL = 0.08, 0.5  # the shares of moves that may add a gate, and that must save one
KEEP_CHANCE = 0.25
NOISE = 0.5  # in the score of a list's entry


class Search(NamedTuple):
    wanted: Any  # the points at which the new gates must give 0, and 1
    active: Any  # the words in which any are wanted
    entries: Any  # of the decision list: if this literal is true, then this value
    hashes: Any  # by node; also serves as scratch
    by_hash: Any
    rng: Any


def new_search(net: Network) -> Search:
    room, words = net.values.shape
    wanted, entries = np.zeros((2, words), np.uint64), np.zeros((MOST_NEW + 1, 2), np.int64)
    hashes, by_hash = np.zeros(room, np.uint64), np.zeros(4 * room + 1, np.int64)
    return Search(wanted, np.zeros(words, np.int64), entries, hashes, by_hash, np.array([1]))


@kernel
def walk(net: Network, functions: Functions, search: Search, last_work: int, ceiling: int) -> None:
    """Until the work is done or the diagrams need room. It grows to at most `ceiling` nodes."""
    counts, rng = net.counts, search.rng
    while counts[WORK] < last_work and counts[SIZE] > counts[FIXED] and not is_crowded(functions):
        chosen = net.order[counts[FIXED] + int(uniform(rng) * (counts[SIZE] - counts[FIXED]))]
        most, mood = _assign_roles(net, chosen, rng), uniform(rng)
        most += -1 if mood < DOWNHILL else int(mood > 1 - UPHILL and counts[SIZE] < ceiling)
        shunned = net.gates[chosen, 1 + int(uniform(rng) < 0.5)] >> 1  # or it would mostly find the old gate
        for _ in range(TRIES):
            _find_wanted(net, search, chosen)
            literal, new = _fit(net, search, min(most, MOST_NEW), shunned)
            if literal == NONE:
                break
            steps = functions.counts[STEPS]
            wrong = _prove(net, functions, chosen, literal, new)
            counts[WORK] += WORK_A_STEP * (functions.counts[STEPS] - steps)
            if wrong == 0:
                substitute(net, chosen, literal, new)
            if wrong <= 0:
                break
            _add_points(net, functions, search, wrong)


@subroutine
def is_crowded(functions: Functions) -> bool:
    return bool(8 * functions.counts[USED] > 7 * len(functions.nodes))


@subroutine
def _assign_roles(net: Network, chosen: int, rng: Any) -> int:
    """Returns how many gates a change would free. Some are kept at random, for the new gates to use."""
    role, gates, lost, size = net.role, net.gates, net.scratch, net.counts[SIZE]
    for at in range(len(role)):
        role[at], lost[at] = BELOW, 0
    freed = 0
    for i in range(size - 1, net.counts[FIXED] - 1, -1):
        at = net.order[i]
        if at == chosen or (lost[at] == net.readers[at] and uniform(rng) * freed > KEEP_CHANCE):
            role[at], freed = FREED, freed + 1
            lost[gates[at, 1] >> 1] += 1
            lost[gates[at, 2] >> 1] += 1
    for at in net.order[net.counts[FIXED] : size]:
        if at == chosen or role[gates[at, 1] >> 1] == ABOVE or role[gates[at, 2] >> 1] == ABOVE:
            role[at] = ABOVE
    net.counts[WORK] += 8 * size
    return freed


@subroutine
def _find_wanted(net: Network, search: Search, chosen: int) -> None:
    values, flipped, wanted, words = net.values, net.flipped, search.wanted, net.values.shape[1]
    for w in range(words):
        flipped[chosen, w], wanted[0, w] = ~values[chosen, w], 0
    for at in net.order[net.counts[FIXED] : net.counts[SIZE]]:
        if net.role[at] == ABOVE and at != chosen:
            simulate(net, at, flipped)
    for output in net.outputs:
        if net.role[output >> 1] == ABOVE:
            for w in range(words):
                wanted[0, w] |= values[output >> 1, w] ^ flipped[output >> 1, w]
    for w in range(words):
        wanted[0, w], wanted[1, w] = wanted[0, w] & ~values[chosen, w], wanted[0, w] & values[chosen, w]


@subroutine
def _fit(net: Network, search: Search, most: int, shunned: int) -> tuple[int, int]:
    """A literal that gives the wanted values, or NONE, and how many spare nodes were made gates for it."""
    entries, wanted, length, new, last = search.entries, search.wanted, 0, 0, NONE
    while True:
        count = 0
        for w in range(wanted.shape[1]):
            search.active[count] = w
            count += (wanted[0, w] | wanted[1, w]) != 0
        literal, value, is_last = _best_entry(net, search, search.active[:count], shunned)
        if is_last:
            last = literal ^ value ^ 1
        elif length < most:
            a, b = _xor_pair(net, search, search.active[:count], shunned)
            if a != NONE:
                last, new = _gate(net, 0, XOR, a, b), 1
        if last != NONE:
            break
        if literal == NONE or length == most:
            return NONE, 0
        entries[length, 0], entries[length, 1], length = literal, value, length + 1
        for w in range(wanted.shape[1]):
            wanted[value, w] &= net.values[literal >> 1, w] ^ sign_of(literal ^ 1)
    for i in range(length - 1, -1, -1):
        last, new = _gate(net, new, AND, entries[i, 0] ^ 1, last ^ entries[i, 1]) ^ entries[i, 1], new + 1
    return last, new


@subroutine
def _gate(net: Network, index: int, kind: int, a: int, b: int) -> int:
    at = net.order[net.counts[SIZE] + index]
    net.gates[at, 0], net.gates[at, 1], net.gates[at, 2] = kind, a, b
    return int(2 * at)


@subroutine
def _best_entry(net: Network, search: Search, active: Any, shunned: int) -> tuple[int, int, bool]:
    """A literal whose points all want one value, that value, and whether it has all such points."""
    zeros, ones, values, size = search.wanted[0], search.wanted[1], net.values, net.counts[SIZE]
    all_zeros = all_ones = read = 0
    for w in active:
        all_zeros, all_ones = all_zeros + popcount(zeros[w]), all_ones + popcount(ones[w])
    if not all_zeros or not all_ones:
        return 0, int(not all_ones), True
    best, best_value, best_score = NONE, 0, 0.0
    for at in net.order[1:size]:
        if net.role[at] != BELOW:
            continue
        if _is_mixed(values[at], zeros, ones, active):
            continue
        row, in_zeros, in_ones, read = values[at], 0, 0, read + 1
        for w in active:
            in_zeros, in_ones = in_zeros + popcount(row[w] & zeros[w]), in_ones + popcount(row[w] & ones[w])
        for sign in range(2):
            if (in_zeros == 0) != (in_ones == 0):
                share = in_zeros / all_zeros + in_ones / all_ones
                score = 2 * (share == 1) + (at != shunned) * share * (1 - NOISE * uniform(search.rng))
                if score > best_score:
                    best, best_value, best_score = 2 * at + sign, int(in_ones > 0), score
            in_zeros, in_ones = all_zeros - in_zeros, all_ones - in_ones
    net.counts[WORK] += size * 2 * GLANCE + read * 2 * len(active)
    return best, best_value, best_score >= 2


@subroutine
def _is_mixed(row: Any, zeros: Any, ones: Any, words: Any) -> bool:
    """Whether these words show already that both values are wanted on each side of a node."""
    a = b = c = d = np.uint64(0)
    for w in words:
        a, b = a | row[w] & zeros[w], b | row[w] & ones[w]
        c, d = c | ~row[w] & zeros[w], d | ~row[w] & ones[w]
        if a and b and c and d:
            return True
    return False


@subroutine
def _hash(row: Any, wanted: Any, words: Any) -> Any:
    """Linear, so that the hash of an XOR is the XOR of the hashes."""
    digest = np.uint64(0)
    for w in words:
        digest ^= row[w] & (wanted[0, w] | wanted[1, w])
    return digest


@subroutine
def _xor_pair(net: Network, search: Search, active: Any, shunned: int) -> tuple[int, int]:
    wanted, hashes, by_hash = search.wanted, search.hashes, search.by_hash
    slots, glance = np.uint64(len(by_hash)), active[:: 1 + len(active) // GLANCE]
    net.counts[WORK] += net.counts[SIZE] * 3 * GLANCE
    targets = _hash(wanted[1], wanted, glance), _hash(wanted[0], wanted, glance)
    for a in net.order[1 : net.counts[SIZE]]:
        if net.role[a] != BELOW or a == shunned:
            continue
        hashes[a] = _hash(net.values[a], wanted, glance)
        for sign in range(2):
            b = by_hash[(hashes[a] ^ targets[sign]) % slots]  # an entry may be stale
            is_usable = net.role[b] == BELOW and net.readers[b] > 0 and b != shunned
            if is_usable and hashes[a] ^ hashes[b] == targets[sign]:
                misfits = np.uint64(0)
                for w in active:
                    given = net.values[a, w] ^ net.values[b, w] ^ sign_of(sign)
                    misfits |= given & wanted[0, w] | ~given & wanted[1, w]
                if not misfits:
                    return 2 * a + sign, 2 * b
        by_hash[hashes[a] % slots] = a
    return NONE, NONE


@subroutine
def _prove(net: Network, functions: Functions, chosen: int, literal: int, new: int) -> int:
    """0 if the change keeps every output. Else the node of one that it alters, or TOO_LARGE."""
    function, trial, size = net.function, net.trial, net.counts[SIZE]
    functions.counts[LAST_STEP] = functions.counts[STEPS] + PROOF_STEPS
    for at in net.order[size : size + new]:
        simulate(net, at, net.values)
        function[at] = function_of(net, functions, at, function)
        if function[at] == TOO_LARGE:
            return TOO_LARGE
    for at in net.order[:size]:
        trial[at], a, b = function[at], net.gates[at, 1] >> 1, net.gates[at, 2] >> 1
        if at == chosen:
            trial[at] = function[literal >> 1] ^ literal & 1
        elif net.role[at] == ABOVE and (trial[a] != function[a] or trial[b] != function[b]):
            trial[at] = function_of(net, functions, at, trial)
            if trial[at] == TOO_LARGE:
                return TOO_LARGE
    net.counts[WORK] += 12 * size
    for output in net.outputs:
        if trial[output >> 1] != function[output >> 1]:
            return int(output >> 1)
    return 0


@subroutine
def _add_points(net: Network, functions: Functions, search: Search, wrong: int) -> None:
    """They take the place of the oldest."""
    place, gates, word = net.counts[PLACE], net.gates, search.hashes
    for i in range(POINTS):
        separate(functions, net.function[wrong], net.trial[wrong], net.values, place + i, search.rng)
    for at in range(net.counts[FIXED]):
        word[at] = net.values[at, place >> 6]
    for at in net.order[net.counts[FIXED] : net.counts[SIZE]]:
        a = word[gates[at, 1] >> 1] ^ sign_of(gates[at, 1])
        b = word[gates[at, 2] >> 1] ^ sign_of(gates[at, 2])
        net.values[at, place >> 6] = word[at] = a & b if gates[at, 0] == AND else a ^ b
    net.counts[PLACE] = (place + POINTS) % (64 * net.values.shape[1])
    net.counts[WORK] += 8 * (POINTS * net.counts[FIXED] + net.counts[SIZE])
