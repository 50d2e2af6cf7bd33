"""The beliefs about all outputs, kept up with the observations."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from oraclelearn.domain.space import Levels
from oraclelearn.domain.terms import invalid_terms
from oraclelearn.errors import Stopped
from oraclelearn.learners.causes.belief import MAX_TERMS, Belief, work_for
from oraclelearn.learners.causes.design import SKIPS
from oraclelearn.learners.causes.edits import ALONE, SEVERAL, Edits
from oraclelearn.learners.causes.literals import Cubes, Flags, Literals, no_cubes, satisfied
from oraclelearn.learners.causes.prior import Shared, shared_prior
from oraclelearn.learners.causes.term_moves import Answers, Job, Work
from oraclelearn.observations import Observations, Row, Source

GATES = ALONE + MAX_TERMS  # numbers for each belief
UNSEEN = 1  # the belief about a label that no run has shown yet
FIRST_OUTPUT = 2
CREDIT, ALLOWANCE = 30_000.0, 25.0  # for updates, in about milliseconds: at first, and for each run
MAX_OUTPUTS = 10_000  # each takes about 200 KB
MOST_OPEN = 48  # beliefs; the others wait, and are mostly settled by the runs made for these
ONE_BY_ONE = 256  # new rows; after more, it is quicker to draw new edits than to weigh the old


class Beliefs:
    """In order: about skips, about an unseen label, and about each output that is wanted.

    Edits come in two pools. Runs are fitted to `pool`, so only `held_out` can say what a run is worth.
    """

    def __init__(self, observations: Observations, rng: np.random.Generator) -> None:
        self.observations, self.rng, self.literals = observations, rng, Literals(observations.domain)
        self.kernel_rng = rng.integers(1, 1 << 62, 1)
        self.all: list[Belief] = []
        self.outputs: list[int] = []
        self.pool = self.held_out = Edits.joined()
        self.drawn: set[int] = set()  # the beliefs whose edits are in the pools
        self.behind: dict[int, int] = {}  # beliefs that await an update, each with a row that is news to it
        self._credit = CREDIT
        self._flaky = 0  # a bit for each output
        self._flaky_skips, self._ignored = False, 0  # a bit for each row
        self.last_surprise = 0  # the number of rows then
        self.invalid = self.literals.cubes(invalid_terms(observations.domain))
        self.shared = Shared(self.literals.table.base, no_cubes(0))
        self.leading: Edits = Edits.joined()  # the leaders' terms, with their gates

    @property
    def wanted(self) -> list[Belief]:
        return self.all[FIRST_OUTPUT:]

    @property
    def flaky(self) -> bool:
        return bool(self._flaky) and any(self._flaky >> j & 1 for j in self.outputs)

    def catch_up(self, outputs: Sequence[int]) -> None:
        observations, literals = self.observations, self.literals
        if len(outputs) > MAX_OUTPUTS:
            raise Stopped(
                f"there are {len(outputs):,} outputs or labels, and the limit is {MAX_OUTPUTS:,}; "
                "filter them, or use --only"
            )
        size = 32 if len(outputs) <= 1 and not observations.is_labelled else 8
        if self.all and len(self.all[0].sample) != size:
            self.all, self.outputs, self.leading, self.behind = [], [], Edits.joined(), {}
            self.forget_edits(self.drawn)
        old, self.outputs = len(self.all), list(outputs)
        self.all += [Belief(literals, size) for _ in range(FIRST_OUTPUT + len(outputs) - old)]
        rows = observations.rows[literals.rows :]
        surprised = dict.fromkeys(range(old, len(self.all)), max(0, len(observations.rows) - 1))
        if not (rows or surprised):
            return
        first = literals.rows
        literals.add_rows([row.x for row in rows])
        for place, row in enumerate(rows, first):
            if self._compare(row, place):
                surprised |= dict.fromkeys(range(len(self.all)), place)
            if len(rows) <= ONE_BY_ONE and row.source is not Source.DEDUCED:
                surprised |= dict.fromkeys(self._weigh_edits(row, literals.levels[place]), place)
        for j, answers in enumerate(self._answers()):
            if answers.steady != self.all[j].answers.steady:
                surprised.setdefault(j, literals.rows - 1)
                self.forget_edits({j})
            self.all[j].answers = answers
        if len(rows) > ONE_BY_ONE:
            self.forget_edits(self.drawn)
            surprised |= {j: last for j, one in enumerate(self.all) if (last := one.last_misfit()) >= first}
        self.behind |= surprised
        self.think(len(rows))

    def _compare(self, row: Row, place: int) -> bool:
        """With the other rows at its point. Returns whether it overrules a given example."""
        same, withdrawn = self.observations.rows_at[row.x], False
        if row.source is Source.DEDUCED:
            self._ignored |= 1 << place
        for other in same if row.source is Source.RUN and len(same) > 1 else ():
            if other.source is Source.RUN:
                self._flaky |= (other.values ^ row.values) & other.tells & row.tells
                self._flaky_skips |= other.tells != row.tells
            elif other.source is Source.GIVEN:
                self._ignored |= 1 << self.observations.rows.index(other)
                withdrawn = other.values != row.values
        return withdrawn

    def _weigh_edits(self, row: Row, levels: Levels) -> list[int]:
        """Returns the beliefs that the row goes against."""
        true = self.literals.holding(levels)
        seen = np.array([not row.tells, False, *(row.values >> j & 1 for j in self.outputs)], bool)
        gates, told = self.gates_at(true), np.arange(len(seen)) < (len(seen) if row.tells else 1)
        misfit = told & (seen == (gates == np.arange(len(seen)) * GATES))
        gates[~told] = -1
        self.pool, self.held_out = (
            self.weighed(edits, true, gates, misfit) for edits in (self.pool, self.held_out)
        )
        return np.flatnonzero(misfit).tolist()

    def gates_at(self, true: Flags) -> Any:
        """For each belief, the gate that is open at a configuration."""
        holding = self.leading.gates[satisfied(self.leading.cubes, true)]
        gates = np.arange(len(self.all)) * GATES
        gates[holding // GATES] = holding
        several = np.flatnonzero(np.bincount(holding // GATES) > 1)
        gates[several] = several * GATES + SEVERAL
        return gates

    def weighed(self, edits: Edits, true: Flags, gates: Any, misfit: Flags | None = None) -> Edits:
        """After a run which goes as the leaders say, except for those that it misfits."""
        hit = np.flatnonzero(satisfied(edits.cubes, true) & (edits.gates == gates[edits.gates // GATES]))
        owners, own = np.divmod(edits.gates[hit], GATES)
        ratios = np.array([belief.ratios for belief in self.all])
        outcome = 0 if misfit is None else misfit[owners].astype(int)
        odds = edits.odds.copy()
        odds[hit] = np.minimum(
            odds[hit] * np.exp(np.minimum(ratios[owners, np.minimum(own, 1), outcome], 20)), 1e9
        )
        return edits._replace(odds=odds)

    def _answers(self) -> list[Answers]:
        columns, words = self.observations.columns, self.literals.words
        heeded = (1 << self.literals.rows) - 1 & ~self._ignored
        rows = np.frombuffer(heeded.to_bytes(8 * words, "little"), "<i8")
        ran, values = rows & ~columns.skips, np.ascontiguousarray(columns.values.T)
        unseen = Answers(rows * 0, ran, True)
        wanted = (Answers(ran & values[j], ran & ~values[j], not self._flaky >> j & 1) for j in self.outputs)
        return [Answers(rows & columns.skips, ran, not self._flaky_skips), unseen, *wanted]

    def think(self, new_rows: int = 0) -> None:
        """Update the beliefs that are open or behind. Of many, only some, the simplest first."""
        self._credit = min(self._credit + ALLOWANCE * new_rows, CREDIT)
        due = [
            j for j, one in enumerate(self.all) if (j in self.behind or one.is_open) and not one.is_outgrown
        ]
        due.sort(key=lambda j: (j != SKIPS, not self.all[j].is_open, self.all[j].literals))
        work, changed, kept_open = work_for(self.literals, self.kernel_rng), set(), 0
        surprised, self.behind = self.behind, {}
        for j in due:
            belief, latest = self.all[j], surprised.get(j, self.literals.rows - 1)
            if kept_open >= (2 if self._credit < 0 else MOST_OPEN):
                belief.is_open, self.behind[j] = False, latest
            elif len(belief.leader) or belief.answers.ones.any():
                rounds = 1 + (j in surprised) + min(new_rows, 4) // 2
                changed |= {j} if self._update(belief, work, latest, rounds) else set()
                self._credit -= rounds * (1 + belief.literals / 40) if len(due) > 2 else 0
                belief.is_open &= j != SKIPS or belief.answers.steady  # such skips are not worth runs
                kept_open += belief.is_open
        self.forget_edits(changed | self.behind.keys() | {j for j in due if self.all[j].is_outgrown})
        if changed:
            self.last_surprise = self.literals.rows if changed != {SKIPS} else self.last_surprise
            counts = [len(one.leader) for one in self.all]
            gates = np.concatenate([j * GATES + ALONE + np.arange(count) for j, count in enumerate(counts)])
            self.leading = Edits(np.concatenate([one.leader for one in self.all]), gates, gates * 0.0)
        if due and self.wanted:
            skips = [self.all[SKIPS]] * (len(self.all[SKIPS].leader) > 0)
            formulas = [one.leader for one in skips + self.wanted]
            self.shared = shared_prior(self.literals.table, formulas, self.rng)

    def _update(self, belief: Belief, work: Work, latest: int, rounds: int) -> bool:
        in_use = (cubes for one in self.all for cubes in (one.sample, one.leader))
        self.literals.release_sets(
            in_use, self.pool.cubes, self.held_out.cubes, self.invalid, self.shared.library
        )
        job = Job(self.literals.table, self.shared, belief.answers, work)
        whole = not belief.answers.steady or self.observations.unasked(0) != []
        return belief.update(job, latest, rounds, self.rng, whole)

    def forget_edits(self, beliefs: set[int]) -> None:
        if gone := list(beliefs & self.drawn):
            self.drawn = self.drawn - beliefs
            self.pool, self.held_out = (
                edits.where(~np.isin(edits.gates // GATES, gone)) for edits in (self.pool, self.held_out)
            )

    def barriers(self, j: int, terms: Cubes | None = None) -> Cubes:
        """A formula's terms, by default the leader's, and then all that keeps a run from telling about it."""
        skips = self.all[SKIPS]
        skipped = skips.leader[: 0 if j == SKIPS or skips.is_outgrown else None]
        return np.concatenate([self.all[j].leader if terms is None else terms, skipped, self.invalid])
