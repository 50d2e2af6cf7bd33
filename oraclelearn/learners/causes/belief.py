"""What is believed of one output: a sample of formulas, and the most likely one, which leads."""

from typing import Any

import numpy as np

from oraclelearn.learners.causes.edits import Record
from oraclelearn.learners.causes.formula_moves import UNCOVERED_ONE, improve, simplify
from oraclelearn.learners.causes.literals import FALSE, MAX_WIDTH, Cubes, Literals, digests, no_cubes
from oraclelearn.learners.causes.prior import FALSE_PRIOR, FALSE_RATES, MISS_PRIOR, MISS_RATES, Urn
from oraclelearn.learners.causes.term_moves import Answers, Job, Work
from oraclelearn.observations import as_integer
from oraclesolvers.limits import check_time

MAX_TERMS = 64
CULLED_BELOW = 7.0  # in log mass, under the best of the sample
NEVER = -1000.0  # a log likelihood ratio
TOO_LARGE = f"it needs more than {MAX_TERMS} causes, or one of more than {MAX_WIDTH} settings"


def work_for(literals: Literals, rng: Any) -> Work:
    count, words = len(literals.table.option), literals.words
    return Work(
        rng,
        Urn(np.zeros(count, np.int64), np.zeros(count), np.zeros(count, bool)),
        np.zeros(2),
        np.zeros((MAX_TERMS, words), np.int64),
        np.zeros((2, words), np.int64),
        np.zeros((3, words), np.int64),
        np.zeros(count),
        np.zeros(literals.table.sets.shape[1], bool),
        np.zeros(count, np.int64),
        np.zeros((64, 64)),
        np.ones((1024, 2)),
    )


def count_rows(words: Any) -> Any:
    return np.bitwise_count(words.view(np.uint64)).sum(axis=-1, dtype=np.int64)


def _alive(terms: Cubes) -> Cubes:
    """In an order that depends only on what they are."""
    terms = -np.sort(-terms[terms[:, 0] != FALSE], axis=1)
    return np.ascontiguousarray(terms[np.lexsort(terms.T)])


def _mean_rate(rates: Any, prior: Any, wrong: int, right: int) -> float:
    weights = prior + wrong * np.log(rates) + right * np.log1p(-rates)
    return float(np.average(rates, weights=np.exp(weights - weights.max())))


class Belief:
    def __init__(self, literals: Literals, size: int) -> None:
        self._literals = literals
        self.sample, self._masses = no_cubes(size, MAX_TERMS), np.zeros((size, MAX_TERMS))
        self.leader = no_cubes(0)
        self.answers = Answers(np.zeros(1, np.int64), np.zeros(1, np.int64), True)
        self.is_open = False  # whether the sample disagrees enough to choose runs by
        self.is_outgrown = False
        self.ratios = np.array([[NEVER, -NEVER]] * 2)

    def update(
        self, job: Job, latest: int, rounds: int, rng: np.random.Generator, whole: bool = True
    ) -> bool:
        """Returns whether another formula leads. Unless `whole`, two of the sample stand for all."""
        size = len(self.sample) if whole else 2
        scores = np.zeros(size)
        for _ in range(3):
            for i in range(size):
                check_time()
                scores[i] = improve(job, self.sample[i], self._masses[i], latest, rounds)
            if not self.answers.steady or scores.max() > -UNCOVERED_ONE:
                break
        good = np.flatnonzero(scores > scores.max() - CULLED_BELOW)
        sources = rng.choice(good, len(self.sample))
        sources[good] = good
        rivals = [no_cubes(MAX_TERMS), *self.sample[np.argsort(-scores)[: 1 + size // 10]]]
        self.sample, self._masses = self.sample[sources], self._masses[sources]
        rivals[0][: len(self.leader)] = self.leader
        merits = [simplify(job, rival) + 1e-6 * (i == 0) for i, rival in enumerate(rivals)]
        old, self.leader = self.leader, _alive(rivals[np.argmax(merits)])
        hits, missed, false, passes = self.confusion()
        self.is_outgrown = self.answers.steady and missed + false > 0
        self.is_open = whole and not self.is_outgrown and not self._agrees()
        if not self.answers.steady:
            false_rate = _mean_rate(FALSE_RATES, FALSE_PRIOR, false, passes)
            miss_rate = _mean_rate(MISS_RATES, MISS_PRIOR, missed, hits)
            passing = min(-0.05, np.log(miss_rate / (1 - false_rate)))
            failing = max(0.05, np.log((1 - miss_rate) / false_rate))
            self.ratios = np.array([[passing, failing], [-failing, -passing]])
        return not np.array_equal(old, self.leader)

    @property
    def literals(self) -> int:
        return int(np.count_nonzero(self.leader))

    def _agrees(self) -> bool:
        def signature(terms: Cubes) -> Any:
            return np.where(terms[..., 0] == FALSE, 0, (digests(terms) + 1) ** 3).sum(axis=-1)

        used = self.sample[:, (self.sample[:, :, 0] != FALSE).any(axis=0)]
        return (signature(used) != signature(self.leader)).sum() <= 1 + len(self.sample) // 32

    def gates(self) -> Any:
        """The rows at each, as words."""
        covers = self._literals.covered(self.leader)
        once = np.bitwise_or.accumulate(np.pad(covers, ((1, 0), (0, 0))), axis=0)
        twice = np.bitwise_or.reduce(once[:-1] & covers, axis=0)
        return np.concatenate([[~once[-1], twice], covers & ~twice])

    def inside(self) -> Any:
        return np.bitwise_or.reduce(self._literals.covered(self.leader), axis=0)

    def confusion(self) -> list[int]:
        """The numbers of 1s and 0s inside the leader, and of 1s and 0s outside it."""
        inside, (ones, zeros, _) = self.inside(), self.answers
        return count_rows(np.array([ones & inside, zeros & inside, ones & ~inside, zeros & ~inside])).tolist()

    def last_misfit(self) -> int:
        """The row, or -1."""
        inside, (ones, zeros, _) = self.inside(), self.answers
        return as_integer(zeros & inside | ones & ~inside).bit_length() - 1

    def record(self) -> Record:
        gates, (ones, zeros, _) = self.gates(), self.answers
        further = (np.arange(len(gates)) == 0)[:, None]
        against, misfits = gates & np.where(further, zeros, ones), gates & np.where(further, ones, zeros)
        return Record(self.leader, against, misfits, self.ratios)
