"""What a teacher is."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

from oraclelearn.protocols import Query, QueryType


class Teacher(ABC):
    """Answers queries about a target with any number of outputs. Counting and caching are done around it."""

    input_names: Sequence[str]
    output_names: Sequence[str]

    @property
    def inputs(self) -> int:
        return len(self.input_names)

    @abstractmethod
    def answers(self, query_type: QueryType) -> bool: ...

    @abstractmethod
    def member(self, x: int) -> int:
        """Bit j of the result is output j at x."""

    def members(self, points: Sequence[int]) -> Iterator[tuple[int, int]]:
        """Each point with its outputs, as the answers arrive. A teacher may work on several at once."""
        return ((x, self.member(x)) for x in points)

    def counterexample(self, query: Query, output: int) -> int | None:
        """A point where the query's claim about this output is false, or None for "yes"."""
        raise NotImplementedError(f"this teacher does not answer {query.type.name} queries")

    def close(self) -> None:  # noqa: B027 (most teachers hold nothing)
        """Release processes and files."""
