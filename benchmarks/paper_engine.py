"""The paper engine against the adversary, with each of its estimates set beside the exact value.

python -m benchmarks.paper_engine [--full]

The class is dnf:terms=2,width=3 on 6 inputs, and δ is the default. Times are CPU seconds.
"""

import time
from statistics import median

import numpy as np

from benchmarks.hash_engine import FIGURE_1
from benchmarks.tables import fresh_seeds, header, row, wants_full
from oraclelearn import learn
from oraclelearn.classes.dnf import Dnf
from oraclelearn.classes.enumeration import enumerate_concepts
from oraclelearn.teachers.adversary import Adversary

CLASS = Dnf(6, terms=2, width=3)


def kept_by(query, tables):
    """For each answer, which concepts it keeps."""
    one, zero = (1 << query.x, 0) if query.x is not None else query.claims.truth_tables()
    wrong = ~tables & one | tables & zero
    return {None: wrong == 0} | {x: wrong >> x & 1 == 1 for x in range(64) if (one | zero) >> x & 1}


def audit(rounds):
    """For each round: the error of the bias, and the true goodness or weight over what was promised."""
    listed = enumerate_concepts(CLASS, canonical=False)
    tables, names = listed.tables[:, 0], listed.weights.copy()
    for each in rounds:
        total, error = names.sum(), abs(each.bias - names.max() / names.sum())
        if each.query is None:
            heavy = listed.index(CLASS.concept(each.collapsed).truth_tables()[0])
            yield error, 2 * names[heavy] / total
            names[heavy] = 1
        else:
            kept = kept_by(each.query, tables)
            yield error, (1 - max(names[some].sum() for some in kept.values()) / total) / each.goodness
            names *= kept[None if each.answer.yes else each.query.x or each.answer.x or 0]


def run(protocol, seed):
    rounds, teacher = [], Adversary(CLASS, np.random.default_rng(seed))
    start = time.process_time()
    result = learn(
        teacher, concepts=CLASS, protocol=protocol, engine="paper", seed=seed, on_round=rounds.append
    )
    seconds = time.process_time() - start
    assert teacher.space.tables() == result.circuit.truth_tables()
    errors, margins = zip(*audit(rounds), strict=True)
    searched = sum(each.by_prefix_search for each in rounds if each.query)
    return result.queries.total, searched, result.query_bound.queries, seconds, max(errors), min(margins)


def main():
    seeds = fresh_seeds(34 if wants_full(__doc__) else 2)
    header(
        *("Protocol", "Runs", "Median queries", "By prefix search", "Bounds", "Runs over", "Most seconds"),
        *("Runs with an estimate off", "Worst error of the bias", "Least true / promised"),
    )
    for protocol in FIGURE_1:
        queries, searched, bounds, seconds, errors, margins = np.array(
            [run(protocol, seed) for seed in seeds]
        ).T
        row(
            *(protocol, len(seeds), f"{median(queries):g}", f"{searched.sum():g} of {queries.sum():g}"),
            *(f"{bounds.min():g} to {bounds.max():g}", (queries > bounds).sum(), f"{seconds.max():.1f}"),
            *(((errors > 1 / 12) | (margins < 1)).sum(), f"{errors.max():.3f}", f"{margins.min():.2f}"),
        )


if __name__ == "__main__":
    main()
