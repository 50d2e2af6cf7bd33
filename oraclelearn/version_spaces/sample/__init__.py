"""The `sample` engine for any class: a committee kept consistent by local search, with SAT behind it."""

from oraclelearn.version_spaces.sample.space import SampleSpace

__all__ = ["SampleSpace"]
