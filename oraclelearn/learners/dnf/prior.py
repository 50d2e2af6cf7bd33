"""Kernel subroutines for the prior over DNFs, a Pólya urn that holds a member's needed terms.

A term tends to have the width of its fellows, and to use their inputs with their signs. So the relevant
inputs come to dominate the search as they are found, and a regular formula costs fewer queries.
"""

import math

from oraclelearn.kernels import subroutine, uniform
from oraclelearn.learners.dnf.coverage import list_literals
from oraclelearn.learners.dnf.state import Array, Members, Scratch

KINSHIP = (1.0, 0.07, 0.005)  # the weight that a fellow lends to a width, by how far it is from its own
NOVELTIES = (2.0, 8.0, 32.0, 1e6)  # the prior's weight for unused inputs, all together; the last is uniform
SIGN_DOUBT = 0.5
NOVELTY, USES, WIDTHS = range(3)  # in `totals`: an unused input's weight, and the sums of those arrays


@subroutine
def empty(s: Scratch, novelty: float) -> None:
    """With no fellows the tail of widths is heavy, so that a wide term costs only its width's logarithm."""
    s.totals[NOVELTY], s.totals[USES], s.totals[WIDTHS] = novelty, 0.0, 0.0
    for i in range(s.uses.shape[1]):
        s.uses[0, i] = s.uses[1, i] = 0
        s.pull[0, i] = s.pull[1, i] = novelty / 2
    for width in range(len(s.widths)):
        s.widths[width] = 0.7 / (width + 2) / math.sqrt(width + 2) if width else 0.03
        s.totals[WIDTHS] += s.widths[width]
    for slot in range(len(s.counted)):
        s.counted[slot] = False


@subroutine
def hold(s: Scratch, term: Array, width: int, slot: int, counted: bool) -> None:
    """Put the term being moved into the urn, or take it out."""
    if s.counted[slot] == counted:
        return
    s.counted[slot] = counted
    step, novelty = 1 if counted else -1, s.totals[NOVELTY]
    for other in range(max(0, width - 2), min(len(s.widths), width + 3)):
        s.widths[other] += step * KINSHIP[abs(other - width)]
        s.totals[WIDTHS] += step * KINSHIP[abs(other - width)]
    s.totals[USES] += step * width
    doubt = SIGN_DOUBT * (1 + novelty)
    for j in range(width):
        i = s.literals[j]
        s.uses[0 if term[i] > 0 else 1, i] += step
        uses = s.uses[0, i] + s.uses[1, i]
        scale = (novelty + uses) / (2 * doubt + uses)
        s.pull[0, i], s.pull[1, i] = scale * (doubt + s.uses[0, i]), scale * (doubt + s.uses[1, i])


@subroutine
def total_pull(s: Scratch) -> float:
    return s.totals[USES] + s.totals[NOVELTY] * s.uses.shape[1]


@subroutine
def draw_term(s: Scratch, term: Array) -> int:
    """Fill an empty term from the urn, and return its width."""
    point, wanted = uniform(s.random) * s.totals[WIDTHS], 0
    while wanted < len(s.widths) - 1 and point >= s.widths[wanted]:
        point -= s.widths[wanted]
        wanted += 1
    uses = s.totals[USES]
    for width in range(wanted):
        point, i = uniform(s.random) * (uses + s.totals[NOVELTY] * (len(term) - width)), -1
        if point < uses:
            while point >= 0:
                i += 1
                point -= 0 if term[i] else s.uses[0, i] + s.uses[1, i]
        while i < 0 or term[i]:
            i = int(uniform(s.random) * len(term))
        term[i] = 1 if uniform(s.random) * (s.pull[0, i] + s.pull[1, i]) < s.pull[0, i] else -1
        s.literals[width] = i
        uses -= s.uses[0, i] + s.uses[1, i]
    return wanted


@subroutine
def _description_bits(m: Members, s: Scratch, member: int, novelty: float) -> float:
    """The bits to send the needed terms, each drawn from the urn of those before it."""
    empty(s, novelty)
    bits = 0.0
    for slot in range(len(s.counted)):
        if m.anchor[member, slot] >= 0:
            term = m.signs[member, slot]
            width = list_literals(s, term)
            chance, left = s.widths[width], total_pull(s)
            for j in range(width):
                i = s.literals[j]
                chance *= (j + 1) * s.pull[0 if term[i] > 0 else 1, i] / left
                left -= novelty + s.uses[0, i] + s.uses[1, i]
                if chance < 1e-100:  # before it underflows
                    bits, chance = bits - math.log(chance), 1.0
            bits -= math.log(chance)
            hold(s, term, width, slot, True)
    return bits / math.log(2)


@subroutine
def draw_novelty(m: Members, s: Scratch, member: int) -> None:
    """Draw how much a member reuses its inputs, given its terms, by the Gumbel trick."""
    best = math.inf
    for total in NOVELTIES:
        novelty = total / max(s.uses.shape[1], 1)
        bits = _description_bits(m, s, member, novelty)
        noisy = bits * math.log(2) + math.log(1e-300 - math.log(1 - uniform(s.random)))
        if noisy < best:
            best, m.novelty[member], m.bits[member] = noisy, novelty, bits
