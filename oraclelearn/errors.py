"""The ways a job ends early. Each message names its cause."""

from collections.abc import Mapping, Sequence

from oraclesolvers.errors import InputError, Undecided

__all__ = ["InputError", "NotInClass", "Stopped", "TeacherError", "Undecided"]


class TeacherError(RuntimeError):
    """The teacher died, hung, replied out of form or contradicted itself."""

    answers: Mapping[int, int] = {}  # those before the failure, as in `Result.answers`


class NotInClass(Exception):
    """It is proved that no member of the class fits the answers."""

    def __init__(self, message: str, conflict: Sequence[tuple[int, bool]] = ()) -> None:
        super().__init__(message)
        self.conflict = conflict  # examples that no member fits together, if the proof names them


class Stopped(Undecided):
    """The query budget or a stated size limit was reached."""
