"""Checking a DRAT proof that clauses are unsatisfiable (Wetzler, Heule and Hunt, 2014).

Each added clause must follow by unit propagation, or each of its resolvents on its first literal must.
The check runs forwards. As in DRAT-trim, a literal that has become fixed stays so when clauses are deleted.
"""

import re
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from oraclelearn.errors import Undecided
from oraclelearn.kernels import elementwise_kernel, subroutine
from oraclesolvers.cnf import Cnf
from oraclesolvers.dimacs import MAX_VARIABLES

# In a stream of clauses, the literal v is 2v and -v is 2v + 1, as in binary DRAT. 0 ends a clause.
_DELETE = 1  # starts a deletion
_LARGEST = 2 * MAX_VARIABLES + 1
_REFUTED, _UNFINISHED = -1, -2


class _State(NamedTuple):
    literals: Any  # the stream. A clause's first two are watched.
    start: Any  # of each clause
    size: Any  # 0 unless the clause is in the formula now
    true: Any  # by literal
    trail: Any  # the number of true literals, and then these in order
    first_watch: Any  # by literal. Clause c, counted from 1, has the watches 2c and 2c + 1.
    next_watch: Any
    blocker: Any  # by watch: some literal of its clause
    first_alike: Any  # clauses by a hash of their literals, for deletions
    next_alike: Any
    mark: Any  # by literal: the last step that held it
    first_use: Any  # by literal: a place in the stream. Entry 0 counts the clauses that are listed.
    uses: Any  # by place: its clause, and the next place. They are listed only once a step needs resolvents.


def flaw_in(proof: bytes, cnf: Cnf) -> str | None:
    """Why a text or binary proof fails to refute the clauses, or None if it refutes them."""
    steps = _from_binary(proof) if b"\0" in proof else _from_text(proof)
    if steps is None:
        return "it is not in the DRAT format"
    if steps.max(initial=0) > _LARGEST:
        raise Undecided(f"the proof has more than the limit of {MAX_VARIABLES:,} variables")
    given = np.fromiter(chain.from_iterable((*clause, 0) for clause in cnf.clauses), np.int64)
    stream = np.concatenate([_coded(given), steps], dtype=np.int32)
    clauses, literals = len(stream) - np.count_nonzero(stream) + 1, int(stream.max(initial=0)) + 2
    sizes: Any = (clauses, clauses, literals, literals, literals, 2 * clauses, 2 * clauses, clauses, clauses)
    sizes += literals, literals, (len(stream) + 1, 2)
    state = _State(stream, *(np.zeros(size, np.int32) for size in sizes))
    end = _check(state, len(cnf.clauses))
    if end == _REFUTED:
        return None
    return "it ends before a contradiction" if end == _UNFINISHED else f"its step {end} does not follow"


def _coded(numbers: Any) -> Any:
    return 2 * np.abs(numbers.clip(-_LARGEST, _LARGEST)) + (numbers < 0)


def _from_text(proof: bytes) -> Any:
    text = re.sub(rb"(?m)^[ \t]*c.*", b"", proof.removeprefix(b"\xef\xbb\xbf")).strip()
    if re.search(rb"[^-0-9d\s]|-(?![1-9])|d\S|\S[-d]", text):
        return None
    stand_in = 10**18  # for the letter d
    numbers = np.fromstring(text.replace(b"d", b"%d" % stand_in), np.int64, sep=" ")
    return np.where(numbers == stand_in, _DELETE, _coded(numbers))


def _from_binary(proof: bytes) -> Any:
    steps = np.zeros(len(proof), np.int32)
    length = _decode(np.frombuffer(proof, np.uint8), steps)
    return steps[:length] if length >= 0 else None


@elementwise_kernel
def _decode(data: Any, steps: Any) -> int:
    """A step is the letter a or d, and numbers of seven bits a byte. Returns the stream's length, or -1."""
    length, number, shift, inside = 0, 0, 0, False
    for i in range(len(data)):
        byte = int(data[i])
        if inside:
            number, shift = number | (byte & 127) << shift, shift + 7
            if byte < 128 and number != _DELETE:
                steps[length] = number
                length, number, shift, inside = length + 1, 0, 0, number != 0
            elif byte < 128 or shift == 28:
                return -1
        elif byte == 97 or byte == 100:
            steps[length] = _DELETE
            length, inside = length + (byte == 100), True
        else:
            return -1
    return length


@elementwise_kernel
def _check(state: _State, given: int) -> int:
    """The first `given` clauses need no reason. Returns the first step that has none, or how it ended."""
    literals, at = state.literals, 0
    for c in range(1, len(state.start)):
        deleting = literals[at] == _DELETE
        state.start[c] = start = end = at = at + deleting
        digest, tautology = 0, False
        while literals[at]:
            literal, at = literals[at], at + 1
            if literal == _DELETE:
                return c - given
            if state.mark[literal] != c:
                state.mark[literal], literals[end], end = c, literal, end + 1
                digest += literal * (literal % 8191 + 40503)
                tautology = tautology or state.mark[literal ^ 1] == c
        at, size, slot = at + 1, end - start, digest % len(state.first_alike)
        if deleting:
            _delete(state, c, size, slot)
        elif not tautology:
            if c > given and not _follows(state, c, start, size):
                return c - given
            state.size[c], state.next_alike[c], state.first_alike[slot] = size, state.first_alike[slot], c
            if not _add(state, c):
                return _REFUTED
    return _UNFINISHED


@subroutine
def _delete(state: _State, step: int, size: int, slot: int) -> None:
    before, c = 0, state.first_alike[slot]
    while c:
        shared = 0
        for at in range(state.start[c], state.start[c] + state.size[c]):
            shared += state.mark[state.literals[at]] == step
        if shared == size == state.size[c]:
            state.size[c] = 0
            if before:
                state.next_alike[before] = state.next_alike[c]
            else:
                state.first_alike[slot] = state.next_alike[c]
            return
        before, c = c, state.next_alike[c]


@subroutine
def _add(state: _State, c: int) -> bool:
    """False if the formula is now refuted."""
    literals, start, free = state.literals, state.start[c], 0
    for at in range(start, start + state.size[c]):
        if not state.true[literals[at] ^ 1]:
            literals[at], literals[start + free] = literals[start + free], literals[at]
            free += 1
    if free < 2:
        fixed = state.trail[0]
        return free == 1 and _assume(state, literals[start]) and _propagate(state, fixed)
    for side in range(2):
        watch, literal = 2 * c + side, literals[start + side]
        state.blocker[watch] = literals[start + 1 - side]
        state.next_watch[watch], state.first_watch[literal] = state.first_watch[literal], watch
    return True


@subroutine
def _follows(state: _State, step: int, start: int, size: int) -> bool:
    fixed, pivot = state.trail[0], state.literals[start]
    # A fixed literal counts as a unit clause, whose resolvent is the new clause again.
    resolvable = size > 0 and not state.true[pivot ^ 1]
    follows = _contradicts(state, start, size, 0)
    if resolvable and not follows:
        follows, assumed = True, state.trail[0]
        _list_uses(state, step)
        place = state.first_use[pivot ^ 1]
        while follows and place:
            c, place = state.uses[place, 0], state.uses[place, 1]
            follows = not state.size[c] or _contradicts(state, state.start[c], state.size[c], pivot ^ 1)
            _undo(state, assumed)
    _undo(state, fixed)
    return follows


@subroutine
def _list_uses(state: _State, step: int) -> None:
    for c in range(state.first_use[0], step):
        for at in range(state.start[c], state.start[c] + state.size[c]):
            state.uses[at + 1, 0], state.uses[at + 1, 1] = c, state.first_use[state.literals[at]]
            state.first_use[state.literals[at]] = at + 1
    state.first_use[0] = step


@subroutine
def _contradicts(state: _State, start: int, size: int, skipped: int) -> bool:
    """Whether making these literals false leads to a conflict."""
    assumed = state.trail[0]
    for at in range(start, start + size):
        if state.literals[at] != skipped and not _assume(state, state.literals[at] ^ 1):
            return True
    return not _propagate(state, assumed)


@subroutine
def _assume(state: _State, literal: int) -> bool:
    if state.true[literal ^ 1]:
        return False
    if not state.true[literal]:
        state.true[literal] = 1
        state.trail[0] += 1
        state.trail[state.trail[0]] = literal
    return True


@subroutine
def _undo(state: _State, kept: int) -> None:
    for i in range(kept + 1, state.trail[0] + 1):
        state.true[state.trail[i]] = 0
    state.trail[0] = kept


@subroutine
def _propagate(state: _State, done: int) -> bool:
    """False at a conflict. The first `done` literals of the trail have been propagated."""
    literals, true, first_watch, next_watch = state.literals, state.true, state.first_watch, state.next_watch
    while done < state.trail[0]:
        done += 1
        false = state.trail[done] ^ 1
        before, watch = 0, first_watch[false]
        while watch:
            after, stays = next_watch[watch], True
            if not true[state.blocker[watch]]:
                start, size = state.start[watch >> 1], state.size[watch >> 1]
                state.blocker[watch] = other = literals[start] ^ literals[start + 1] ^ false
                stays = size > 0
                if stays and not true[other]:
                    for at in range(start + 2, start + size):
                        new = literals[at]
                        if not true[new ^ 1]:
                            literals[start], literals[start + 1], literals[at] = other, new, false
                            next_watch[watch], first_watch[new], stays = first_watch[new], watch, False
                            break
                    if stays and not _assume(state, other):
                        return False
            if stays:
                before = watch
            elif before:
                next_watch[before] = after
            else:
                first_watch[false] = after
            watch = after
    return True
