"""Propositions 22 and 23: the choice of hypotheses decides whether K is hard to learn.

The same learner meets the same adversary twice. With hypotheses from K, each answer rules out one of
the 2^(n/2) terms. With any circuit allowed, a majority vote halves the names with each answer.
"""

import math

from oraclelearn import learn
from oraclelearn.classes.enumeration import enumerate_concepts
from oraclelearn.classes.k import K
from oraclelearn.teachers.k_adversary import KAdversary

k = K(inputs=8, gates=1)
names = int(enumerate_concepts(k, canonical=False).weights.sum())
print(f"K on {k.inputs} inputs, with c of at most {k.gates} gate, has {names:,} names")

proper = learn(KAdversary(k), concepts=k, protocol="eq")
print(f"Eq(K):    {proper.queries.total} queries; no learner can do with fewer than {2**k.half - 1}")

majority = learn(KAdversary(k), concepts=k, hypotheses="circuit", protocol="eq")
print(
    f"Eq(Circ): {majority.queries.total} queries; halving never needs more than {math.ceil(math.log2(names))}"
)

halves = learn(KAdversary(k), concepts=k, hypotheses="circuit", protocol="proj-eq", learner="projective")
print(
    f"Proj-Eq(K), by the learner of Theorem 25: {halves.queries.total} queries, and it finds {halves.formula}"
)
