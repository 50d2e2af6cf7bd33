"""Kernel subroutines that track which examples a member's terms cover."""

from oraclelearn.kernels import lowest_bit, popcount, subroutine, uniform
from oraclelearn.learners.dnf.state import Array, Examples, Scratch


@subroutine
def list_literals(s: Scratch, term: Array) -> int:
    """Make this the term being moved, and return its width."""
    width = 0
    for i in range(len(term)):
        if term[i]:
            s.literals[width] = i
            width += 1
    return width


@subroutine
def conjoin(e: Examples, s: Scratch, term: Array, width: int, word: int, among: int) -> int:
    """Those of some examples in one word that the term covers."""
    for j in range(width):
        if not among:
            break
        column = e.columns[word, s.literals[j]]
        among &= column if term[s.literals[j]] > 0 else ~column
    return among


@subroutine
def cover(e: Examples, s: Scratch, term: Array, width: int, slot: int, present: bool) -> bool:
    """Note which examples a slot covers. If that changed, `count_covers` is due."""
    changed = False
    for word in range(len(s.once)):
        covered = conjoin(e, s, term, width, word, e.positive[word] | e.negative[word]) if present else 0
        changed |= covered != s.covered[slot, word]
        s.covered[slot, word] = covered
    return changed


@subroutine
def count_covers(s: Scratch) -> None:
    for word in range(len(s.once)):
        s.once[word] = s.twice[word] = 0
    for slot in range(len(s.covered)):
        for word in range(len(s.once)):
            s.twice[word] |= s.once[word] & s.covered[slot, word]
            s.once[word] |= s.covered[slot, word]


@subroutine
def discard(s: Scratch, slot: int) -> None:
    for word in range(len(s.once)):
        s.covered[slot, word] = 0
    count_covers(s)


@subroutine
def anchor(e: Examples, s: Scratch, slot: int) -> int:
    """The first positive example that this slot alone covers, or -1."""
    for word in range(len(s.once)):
        alone = s.covered[slot, word] & ~s.twice[word] & e.positive[word]
        if alone:
            return 64 * word + lowest_bit(alone)
    return -1


@subroutine
def errors(e: Examples, s: Scratch) -> int:
    count = 0
    for word in range(len(s.once)):
        count += popcount(s.once[word] & e.negative[word] | ~s.once[word] & e.positive[word])
    return count


@subroutine
def orphan(e: Examples, s: Scratch) -> int:
    """A random positive example that no term covers, or -1."""
    found, seen = -1, 0
    for word in range(len(s.once)):
        orphans = e.positive[word] & ~s.once[word]
        for _ in range(popcount(orphans)):  # as a Python integer, a negative word never runs out of bits
            seen, place = seen + 1, lowest_bit(orphans)
            if uniform(s.random) * seen < 1:
                found = 64 * word + place
            orphans ^= 1 << place
    return found


@subroutine
def count_mismatches(e: Examples, s: Scratch, term: Array, width: int) -> tuple[int, int]:
    """For each input, the errors on the exposed examples if the term gained its positive literal.

    Returns how many of those examples the term covers, and how many of them are negative.
    """
    for i in range(len(term)):
        s.mismatches[i] = 0
    inside = wrong = 0
    for word in range(len(s.once)):
        covered = conjoin(e, s, term, width, word, s.exposed[word])
        if covered:
            label = e.positive[word]
            inside += popcount(covered)
            wrong += popcount(covered & ~label)
            for i in range(len(term)):
                s.mismatches[i] += popcount((e.columns[word, i] ^ label) & covered)
    return inside, wrong


@subroutine
def screen(e: Examples, s: Scratch, term: Array, width: int) -> tuple[int, int, int]:
    """As `count_mismatches`, but only for the `candidates`, whose number is returned too.

    If some choice makes no error, those are the inputs with a literal that makes at most one. They are
    found 64 inputs at a time, and a few examples rule out nearly all. Otherwise all inputs are candidates.
    """
    inside = wrong = count = 0
    affordable = len(term) * len(s.once) // (1 + len(e.faults))
    for word in range(len(s.once)):
        covered = conjoin(e, s, term, width, word, s.exposed[word])
        wrong += popcount(covered & e.negative[word])
        for _ in range(popcount(covered)):
            place = lowest_bit(covered)
            s.inside[inside] = 64 * word + place
            inside += 1
            covered ^= 1 << place
        if inside > affordable:
            break
    faultless = not wrong
    for word in range(len(e.faults) if inside <= affordable else 0):
        high_once = high_twice = low_once = low_twice = 0
        for j in range(inside):
            faults = e.faults[word, s.inside[j]]
            high_twice, low_twice = high_twice | high_once & faults, low_twice | low_once & ~faults
            high_once, low_once = high_once | faults, low_once | ~faults
            if high_twice & low_twice == -1:
                break
        left = ~(high_twice & low_twice)
        for _ in range(popcount(left)):
            place = lowest_bit(left)
            left ^= 1 << place
            i = 64 * word + place
            if i < len(term) and not term[i]:
                is_low = high_twice >> place & 1
                misses = (low_once if is_low else high_once) >> place & 1
                s.mismatches[i], s.candidates[count] = inside - misses if is_low else misses, i
                count += 1
                faultless |= s.mismatches[i] == 0 or s.mismatches[i] == inside
    if faultless and inside <= affordable:
        return inside, wrong, count
    inside, wrong = count_mismatches(e, s, term, width)
    count = 0
    for i in range(len(term)):
        if not term[i]:
            s.candidates[count] = i
            count += 1
    return inside, wrong, count
