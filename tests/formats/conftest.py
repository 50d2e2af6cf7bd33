import random

import pytest

from oraclelearn.formats import Netlist, names
from oraclesolvers.graph import build


@pytest.fixture
def random_netlist():
    """Seeded netlists in which constants, bare inputs and repeats turn up among the outputs."""

    def make(seed, inputs=None, outputs=None, gates=25):
        rng = random.Random(seed)
        inputs = rng.randrange(8) if inputs is None else inputs
        outputs = outputs or rng.randint(1, 4)

        def define(graph, x):
            pool = [0, *x]
            for _ in range(gates):
                a, b = (rng.choice(part) ^ rng.getrandbits(1) for part in (pool[-3:], pool))
                gate = rng.choice([graph.and_, graph.xor])(a, b)
                if gate & ~1 not in pool:
                    pool.append(gate & ~1)
            chosen = [pool[-1], *(rng.choice(rng.choice([pool, pool[:2]])) for _ in range(outputs - 1))]
            return [literal ^ rng.getrandbits(1) for literal in chosen]

        return Netlist(build(inputs, define), names.input_names(inputs), names.output_names(outputs))

    return make
