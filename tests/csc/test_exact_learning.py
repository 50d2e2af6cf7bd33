import numpy as np
import pytest

from oraclelearn import learn
from oraclelearn.csc.catalog import parse


@pytest.mark.parametrize("protocol", ["mem+eq", "sub+sup"])
@pytest.mark.parametrize("spec", ["3.1", "4.1", "4.2", "6"])
def test_the_general_dimension_learner_learns_tiny_concepts_exactly(spec, protocol):
    concepts = parse(spec)
    name, points = concepts.random_name(np.random.default_rng(0)), range(1 << concepts.inputs)
    result = learn(concepts.concept(name), concepts=f"csc:{spec}", protocol=protocol)
    assert result.status in ("proved", "identified")
    (table,) = result.circuit.truth_tables()
    assert f"{table:0{len(points)}b}"[::-1] == "".join(
        "01"[bit] for bit in concepts.function(name).labels(points).tolist()
    )
    assert result.queries.total <= 2 * concepts.name_bits
