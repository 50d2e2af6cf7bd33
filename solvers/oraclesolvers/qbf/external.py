"""Any QDIMACS program as the QBF oracle."""

from collections.abc import Sequence

from oraclesolvers.bits import pack
from oraclesolvers.dimacs import to_dimacs
from oraclesolvers.errors import Undecided
from oraclesolvers.limits import seconds_left
from oraclesolvers.programs import ask_program
from oraclesolvers.quantified import Qbf
from oraclesolvers.verdict import Verdict


def ask_qbf_program(command: Sequence[str], qbf: Qbf, witness_for: int) -> tuple[Verdict, int | None]:
    """The truth, and a witness if the block at depth `witness_for`, with nothing before it, wins."""
    try:
        truth, literals = _ask(command, qbf)
        if truth == witness_for % 2:
            return Verdict.of(truth), None
        return Verdict.of(truth), _witness(command, qbf, qbf.sizes[witness_for], truth, set(literals))
    except Undecided:
        if seconds_left():
            raise
        return Verdict.UNKNOWN, None


def _witness(command: Sequence[str], qbf: Qbf, size: int, truth: bool, offered: set[int]) -> int:
    """Programs give part of a witness, or none. If theirs fails the recheck, ask for it bit by bit."""

    def wins(values: int, count: int) -> bool:
        return _ask(command, qbf.after(values, count))[0] == truth

    witness = pack(variable in offered for variable in range(1, size + 1))
    if not size or wins(witness, size):
        return witness
    for i in range(size):
        if not wins(witness, i + 1):
            witness ^= 1 << i
    if not wins(witness, size):
        raise Undecided(f"{command[0]} contradicted itself")
    return witness


def _ask(command: Sequence[str], qbf: Qbf) -> tuple[bool, list[int]]:
    return ask_program(command, to_dimacs(qbf.to_qcnf()), ".qdimacs")
