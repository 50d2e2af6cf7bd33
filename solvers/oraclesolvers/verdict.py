"""A solver's three answers."""

from enum import Enum

from oraclesolvers.errors import Undecided
from oraclesolvers.limits import check_time


class Verdict(Enum):
    """Testing UNKNOWN for truth raises, so `if solver.solve():` cannot mistake it for "no"."""

    TRUE = "true"
    FALSE = "false"
    UNKNOWN = "unknown"

    @classmethod
    def of(cls, answer: bool | None) -> "Verdict":
        return cls.UNKNOWN if answer is None else cls.TRUE if answer else cls.FALSE

    def __bool__(self) -> bool:
        if self is Verdict.UNKNOWN:
            check_time()
            raise Undecided("the solver gave no answer within its budget")
        return self is Verdict.TRUE
