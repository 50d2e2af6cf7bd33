"""One class, three learners: how much must each be told?

The target is a tiny concept of §3.1 of Decatur, Goldreich and Ron. Half of it is a pseudorandom function,
and that function's seed is encoded in a few rare points. The general-dimension learner chooses its queries
and has time to search, so it needs about as many answers as a name has bits.
"""

import numpy as np

from oraclelearn import csc, learn

EPSILON = 1 / 32

concepts = csc.concept_class("3.1", g=256)
rng = np.random.default_rng(0)
name = concepts.random_name(rng)
print(f"A concept on {concepts.inputs} inputs, with a name of {concepts.name_bits} bits")

for protocol in ("mem+eq", "sub+sup"):
    result = learn(concepts.concept(name), concepts=concepts, protocol=protocol)
    print(f"general-dimension learner, {protocol}: {result.queries.total} queries, {result.status}")

target = concepts.function(name)
sample = csc.ExampleOracle(target, rng).draw(100_000)
sizes = [round(1.1**step) for step in range(20, 120)]
for label, learner in (("key search", csc.learn_unbounded), ("efficient learner", csc.learn_efficiently)):
    need = next(n for n in sizes if learner(concepts, sample[:n], EPSILON).error(target) <= EPSILON)
    print(f"{label}: {need} random examples for an error of at most {EPSILON}")
