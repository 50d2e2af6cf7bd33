"""The tests' other route: an oracle and a goodness that go through whole truth tables."""

import random

import numpy as np

from oraclelearn.classes.base import Unbounded
from oraclelearn.evidence import Evidence
from oraclelearn.learners.choose import make_learner
from oraclelearn.protocols import Answer, Protocol, parse_types
from oraclelearn.teachers.oracle import Oracle
from oraclesolvers.bits import ones

PROTOCOLS = ["mem", "eq", "mem+eq", "sub", "sup", "sub+sup"]


def table_of(concepts, name):
    return concepts.concept(name).truth_tables()[0]


def valid_names(concepts):
    return list(ones(concepts.validator.truth_tables()[0]))


def random_name(concepts, seed):
    """Random bits are drawn sparser and sparser until they are a name."""
    rng = random.Random(seed)
    for attempt in range(100_000):
        name = sum(1 << i for i in range(concepts.name_bits) if rng.random() < 0.5 / (1 + attempt / 100))
        if concepts.validator(name):
            return name
    raise AssertionError(f"found no name of {concepts}")


def answers(query, table):
    """Every answer that a teacher of this function may give."""
    if query.x is not None:
        return [Answer(bool(table >> query.x & 1))]
    one, zero = query.claims.truth_tables()
    return [Answer(False, x) for x in ones(one & ~table | zero & table)] or [Answer(True)]


def goodness(query, tables):
    """Definition 17, word for word."""
    allowed = [set(answers(query, table)) for table in tables]
    return 1 - max(sum(answer in own for own in allowed) for answer in set().union(*allowed)) / len(tables)


class TableOracle(Oracle):
    def __init__(self, inputs, table, protocol, seed=0):
        super().__init__(inputs, protocol, Evidence())
        self.table, self.asked, self._random = table, [], random.Random(seed)

    def ask(self, query):
        assert query.type in self.protocol
        assert len(self.asked) < 4 << self.inputs, "the learner makes no progress"
        answer = self._random.choice(answers(query, self.table))
        self.asked.append((query, answer))
        self.evidence.record(query, answer)
        return answer


def run(concepts, table, protocol, engine="auto", learner="general", hypotheses=None, seed=0):
    """The result's truth table, and the oracle. `protocol` is a spec or a tuple of query types."""
    types = parse_types(protocol) if isinstance(protocol, str) else protocol
    if hypotheses is None:
        hypotheses = Unbounded(concepts.inputs, "circuit") if isinstance(concepts, Unbounded) else concepts
    oracle = TableOracle(concepts.inputs, table, Protocol(types, hypotheses), seed)
    student = make_learner(learner, engine, concepts, oracle, np.random.default_rng(seed))
    for _ in student.rounds():
        pass
    result = student.hypothesis()
    (learned,) = result.circuit.truth_tables()
    if result.name is not None:
        assert concepts.validator(result.name)
        assert table_of(concepts, result.name) == learned
    return learned, oracle
