"""Which learner and engine take a job."""

from functools import partial

import numpy as np

from oraclelearn.classes.base import AnyClass, ConceptClass, Unbounded
from oraclelearn.classes.dnf import Dnf
from oraclelearn.classes.enumeration import fits
from oraclelearn.classes.narrow_dnf import NarrowDnf
from oraclelearn.errors import InputError
from oraclelearn.learners.base import Learner
from oraclelearn.learners.cdnf import CdnfLearner
from oraclelearn.learners.cegis import CegisLearner
from oraclelearn.learners.distinguishing import DistinguishingLearner
from oraclelearn.learners.general import GeneralLearner
from oraclelearn.learners.growing import GrowingLearner, SizeBySizeLearner
from oraclelearn.learners.pointwise import PointwiseLearner
from oraclelearn.learners.projective import ProjectiveLearner
from oraclelearn.learners.stand_ins import has_mem
from oraclelearn.teachers.oracle import Oracle
from oraclelearn.version_spaces.base import VersionSpace
from oraclelearn.version_spaces.dnf.bounded import BoundedDnfSpace
from oraclelearn.version_spaces.dnf.narrow import NarrowDnfSpace
from oraclelearn.version_spaces.dnf.probes import holds_all
from oraclelearn.version_spaces.exact import ExactSpace
from oraclelearn.version_spaces.hash import HashSpace
from oraclelearn.version_spaces.linear import LinearSpace, is_linear
from oraclelearn.version_spaces.sample import SampleSpace

LEARNERS = ("general", "cdnf", "cdnf-complement", "cegis", "distinguishing", "projective")
ENGINES = ("auto", "exact", "hash", "sample")


def check_names(learner: str, engine: str) -> None:
    for kind, name, known in (("learner", learner, LEARNERS), ("engine", engine, ENGINES)):
        if name not in known:
            raise InputError(f"unknown {kind} {name!r}: choose from {', '.join(known)}")


def make_learner(
    learner: str, engine: str, concepts: AnyClass, oracle: Oracle, rng: np.random.Generator
) -> Learner:
    check_names(learner, engine)
    if learner.startswith("cdnf"):
        return CdnfLearner(concepts, oracle, rng, complement=learner == "cdnf-complement")
    if learner == "cegis":
        return CegisLearner(concepts, oracle, rng)
    if learner == "distinguishing":
        return DistinguishingLearner(concepts, oracle, rng)
    if learner == "projective":
        return ProjectiveLearner(concepts, oracle, rng)
    if isinstance(concepts, Unbounded):
        return _unbounded_learner(engine, concepts, oracle, rng)
    return GeneralLearner(_version_space(engine, oracle, rng, concepts), oracle)


def _unbounded_learner(engine: str, concepts: Unbounded, oracle: Oracle, rng: np.random.Generator) -> Learner:
    protocol = oracle.protocol
    if not isinstance(protocol.hypotheses, Unbounded):
        raise InputError("the class has no size, so its hypotheses cannot have one either")
    if not protocol.confirming:
        if not has_mem(protocol):
            raise InputError(f"under {protocol} the class needs a size")
        return PointwiseLearner(concepts, oracle, rng)
    if engine in ("exact", "hash"):
        return SizeBySizeLearner(concepts, oracle, rng, partial(_version_space, engine, oracle, rng))
    return GrowingLearner(concepts, oracle, rng)


def _version_space(
    engine: str, oracle: Oracle, rng: np.random.Generator, concepts: ConceptClass
) -> VersionSpace:
    protocol, evidence = oracle.protocol, oracle.evidence
    if engine == "hash":
        return HashSpace(concepts, protocol, evidence, rng)
    if engine == "exact" or (engine == "auto" and fits(concepts)):
        return ExactSpace(concepts, protocol, evidence, rng)
    if concepts.inputs and protocol.confirming:
        if isinstance(concepts, Dnf) and holds_all(protocol.hypotheses, concepts):
            return BoundedDnfSpace(concepts, protocol, evidence, rng)
        if isinstance(concepts, NarrowDnf) and holds_all(protocol.hypotheses, concepts):
            return NarrowDnfSpace(concepts, protocol, evidence, rng)
    if is_linear(concepts):
        return LinearSpace(concepts, protocol, evidence, rng)
    return SampleSpace(concepts, protocol, evidence, rng)
