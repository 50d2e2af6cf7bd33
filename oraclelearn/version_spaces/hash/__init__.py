"""The `hash` engine: Lemma 21, on names that are never listed but drawn through random XOR cells."""

from oraclelearn.version_spaces.hash.good_query import GoodQueries
from oraclelearn.version_spaces.hash.space import HashSpace

__all__ = ["GoodQueries", "HashSpace"]
