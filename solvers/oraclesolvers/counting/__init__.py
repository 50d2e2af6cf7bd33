"""Counting and sampling by random XOR hashes."""

from oraclesolvers.counting.approximate import Count, count_models
from oraclesolvers.counting.backends import COUNTERS, count
from oraclesolvers.counting.hashing import in_cell, random_hash
from oraclesolvers.counting.model_set import ModelSet
from oraclesolvers.counting.sampling import cells, sample

__all__ = [
    "COUNTERS",
    "Count",
    "ModelSet",
    "cells",
    "count",
    "count_models",
    "in_cell",
    "random_hash",
    "sample",
]
