"""Learning each cell or field on its own, by the vote of the examples in it."""

from collections.abc import Sequence

import numpy as np

from oraclelearn.csc.piecewise import Piecewise
from oraclelearn.csc.regions import Ranges
from oraclelearn.csc.rules import ONE, Patch
from oraclelearn.csc.samples import Examples, Sample


def majority(cells: Ranges, sample: Sample) -> Patch:
    """With no noise this memorises the cells. A cell with no example is 0."""
    zeros, ones = sample.count(cells)
    return Patch(ONE, cells[ones > zeros])


def best_fit(
    inputs: int, fields: Ranges, options: Sequence[Sequence[Patch]], examples: Examples
) -> list[Patch]:
    """For each field, the first option that agrees with most of its examples.

    Each patch of an option has one range for each field, inside that field.
    """
    field = fields.locate(examples.points)
    voters, field = examples[field >= 0], field[field >= 0]
    votes = [
        np.bincount(field, Piecewise(inputs, option).labels(voters.points) == voters.labels, len(fields))
        for option in options
    ]
    winner = np.argmax(votes, axis=0)
    return [
        Patch(patch.rule, patch.ranges[winner == i]) for i, option in enumerate(options) for patch in option
    ]
