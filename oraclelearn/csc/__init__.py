"""The constructions of Decatur, Goldreich and Ron, "Computational Sample Complexity"."""

from oraclelearn.csc.catalog import concept_class
from oraclelearn.csc.coding.secret import SecretCode
from oraclelearn.csc.coding.wiretap import tapped_bits, transmit
from oraclelearn.csc.distribution import Distribution
from oraclelearn.csc.experiments.run import run_experiment
from oraclelearn.csc.learners import learn_efficiently, learn_unbounded, learn_with_queries
from oraclelearn.csc.oracles import ExampleOracle, MembershipOracle
from oraclelearn.csc.presets import PRESETS

__all__ = [
    "PRESETS",
    "Distribution",
    "ExampleOracle",
    "MembershipOracle",
    "SecretCode",
    "concept_class",
    "learn_efficiently",
    "learn_unbounded",
    "learn_with_queries",
    "run_experiment",
    "tapped_bits",
    "transmit",
]
