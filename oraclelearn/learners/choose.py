"""Which learner and engine take a job."""

import numpy as np

from oraclelearn.classes.base import AnyClass, ConceptClass, Unbounded
from oraclelearn.errors import InputError
from oraclelearn.learners.base import Learner
from oraclelearn.learners.cdnf import CdnfLearner
from oraclelearn.learners.general import GeneralLearner
from oraclelearn.teachers.oracle import Oracle
from oraclelearn.version_spaces.base import VersionSpace

LEARNERS = ("general", "cdnf", "cdnf-complement", "cegis", "distinguishing")
ENGINES = ("auto", "exact", "hash", "sample")


def make_learner(
    learner: str, engine: str, concepts: AnyClass, oracle: Oracle, rng: np.random.Generator
) -> Learner:
    for kind, name, known in (("learner", learner, LEARNERS), ("engine", engine, ENGINES)):
        if name not in known:
            raise InputError(f"unknown {kind} {name!r}: choose from {', '.join(known)}")
    if learner.startswith("cdnf"):
        return CdnfLearner(concepts, oracle, rng, complement=learner == "cdnf-complement")
    if learner == "cegis":
        from oraclelearn.learners.cegis import CegisLearner

        return CegisLearner(concepts, oracle, rng)
    if learner == "distinguishing":
        from oraclelearn.learners.distinguishing import DistinguishingLearner

        return DistinguishingLearner(concepts, oracle, rng)
    if isinstance(concepts, Unbounded):
        return CdnfLearner(concepts, oracle, rng, complement=True)
    return GeneralLearner(_version_space(engine, concepts, oracle, rng), oracle)


def _version_space(engine: str, concepts: ConceptClass, oracle: Oracle, rng: np.random.Generator) -> VersionSpace:
    arguments = (concepts, oracle.protocol, oracle.evidence, rng)
    if engine == "hash":
        from oraclelearn.version_spaces.hash import HashSpace

        return HashSpace(*arguments)
    from oraclelearn.version_spaces.exact import ExactSpace, fits

    if engine == "exact" or (engine == "auto" and fits(concepts)):
        return ExactSpace(*arguments)
    from oraclelearn.version_spaces.sample import SampleSpace

    return SampleSpace(*arguments)
