"""Which run comes next: one that parts the sampled formulas or, once they agree, refutes most edits."""

from typing import Any, NamedTuple

import numpy as np

from oraclelearn.learners.causes import mixes, starts
from oraclelearn.learners.causes.beliefs import GATES, UNSEEN, Beliefs
from oraclelearn.learners.causes.design import (
    EDIT,
    INVALID,
    LEADING,
    SAMPLED,
    SKIPS,
    Stakes,
    board_for,
    search,
)
from oraclelearn.learners.causes.edits import (
    ANALOGOUS,
    BORROWED,
    CANCELLING,
    EXCEPTION,
    FRESH,
    ODDS,
    SIBLING,
    Edits,
    draw_edits,
    other_values,
    reachable,
)
from oraclelearn.learners.causes.literals import FALSE, satisfied
from oraclesolvers.limits import check_time

WORTHLESS = 6.5e-4  # the chance of a surprise below which a run is not made
DRAWS, KEPT, FITTED = 10_000, 1500, 2500  # edits: drawn for one output, kept of those, and in one search
AGREED = 0.3  # of the most that parting a sample can be worth
ENOUGH = 0.88  # of that; more would only fit the sample
PARTED_ALREADY = 0.15  # what a pair is still worth once a run under way parts it
SKIP_ODDS, SKIP_WORTH = 0.03, 0.5  # knowing where skips lie matters less than knowing the causes
UNSEEN_ODDS = 3.0
WITH_STRENGTH = np.array(
    [0, 0, 0, 0, 0.07, 0]
)  # mixes take the place of further terms, but not of exceptions
MANY = 200  # beliefs: enough to choose a run by while some are open, or to judge one afresh
SEARCHES, STRENGTH_SEARCHES = 3, 24


def _kept(outputs: int) -> int:
    return int(KEPT / outputs**0.4)


class Choice(NamedTuple):
    parting: float  # about 1 for each sample that it halves
    refuting: float  # the odds of the edits that it would refute
    x: int


class Chooser:
    def __init__(self, beliefs: Beliefs, strength: int | None) -> None:
        self._beliefs, self._strength, self._rng = beliefs, strength, beliefs.rng
        self._domain, self._turn = beliefs.observations.domain, 0
        self.last = Choice(1.0, 0.0, 0)

    def choose(self, worthless: float) -> int | None:
        """None if no run is worth making, at least until those under way have ended."""
        beliefs, self._turn, failures = self._beliefs, self._turn + 1, 0
        live = [j for j, one in enumerate(beliefs.all) if not one.is_outgrown and self._matters(j)]
        live = [j for j in live if j not in beliefs.behind]
        spare: set[int] = set()  # open, but parted enough by the runs under way
        stale = sorted(beliefs.drawn)[self._turn % max(1, len(beliefs.drawn)) :][:1]
        while True:
            check_time()
            focal = [j for j in live if beliefs.all[j].is_open and j not in spare]
            ready = [j for j in live if j not in beliefs.drawn and (j not in focal or self._strength)]
            self._draw(ready[: max(0, MANY - len(beliefs.drawn))] if focal else ready + stale, len(live))
            focus = focal[self._turn % len(focal)] if focal else None
            choice, parted = self._search(focus, failures)
            if focus is not None and parted < AGREED:
                beliefs.all[focus].is_open = bool(beliefs.observations.pending)
                spare.add(focus)
                if choice is None or choice.parting < AGREED:
                    continue
            if choice and (choice.parting >= AGREED or choice.refuting > worthless or focus is not None):
                self.last = choice
                return choice.x
            if beliefs.behind:
                beliefs.think()
                return self.choose(worthless)
            if (failures := failures + 1) > 2:
                return None
            stale = sorted(beliefs.drawn)[failures % (step := 1 + len(live) // MANY) :: step]

    def _matters(self, j: int) -> bool:
        beliefs = self._beliefs
        if j == UNSEEN:
            return not beliefs.outputs or beliefs.observations.is_labelled
        return j != SKIPS or len(beliefs.all[SKIPS].leader) > 0

    def _draw(self, due: list[int], live: int) -> None:
        """The edits that were held out join those that runs are fitted to, and new ones are held out."""
        if not due:
            return
        beliefs, pools, held = self._beliefs, [], []
        old = Edits.joined(
            *(e.where(np.isin(e.gates // GATES, due)) for e in (beliefs.pool, beliefs.held_out))
        )
        old = old.where(np.argsort(old.gates, kind="stable"))
        for j in due:
            check_time()
            fresh = self._edits(j, live)
            if self._strength and j != SKIPS and beliefs.all[j].answers.steady:
                earlier = fresh
            elif j in beliefs.drawn:
                both = old.where(slice(*np.searchsorted(old.gates, [j * GATES, (j + 1) * GATES])))
                earlier = both._replace(odds=both.odds / 2).where(both.odds > 0).merged()
            else:
                earlier = self._edits(j, live)
            pools.append(earlier.thinned(2 * _kept(live), self._rng))
            held.append(fresh)
        beliefs.forget_edits(set(due))
        beliefs.drawn.update(due)
        beliefs.pool, beliefs.held_out = (
            Edits.joined(beliefs.pool, *pools),
            Edits.joined(beliefs.held_out, *held),
        )

    def _edits(self, j: int, live: int) -> Edits:
        beliefs, belief = self._beliefs, self._beliefs.all[j]
        table, record, terms, rng = (
            beliefs.literals.table,
            belief.record(),
            len(belief.leader),
            beliefs.kernel_rng,
        )
        odds = ODDS.copy()
        odds[[SIBLING, EXCEPTION]] *= np.sqrt(terms)
        odds[CANCELLING] *= max(terms - 1, 0)
        odds[ANALOGOUS] *= max(terms - 2, 0)
        odds[BORROWED] *= len(beliefs.shared.library) > 0
        if j == SKIPS:
            odds[[FRESH, SIBLING, BORROWED, ANALOGOUS, CANCELLING]] = 0
        odds *= {SKIPS: SKIP_ODDS, UNSEEN: UNSEEN_ODDS}.get(j, 1.0)
        parts = [Edits(*other_values(table, record))] if terms and table.sizes.max() > 2 else []
        if self._strength and j != SKIPS and belief.answers.steady:
            odds *= WITH_STRENGTH
        draws = int(DRAWS / live**0.25) if odds.any() else 0
        parts.append(Edits(*draw_edits(table, beliefs.shared, record, odds, draws, WORTHLESS / 2000, rng)))
        if self._strength and j != SKIPS:
            parts.append(mixes.still_owed(beliefs.literals, belief, self._strength, self._rng))
        edits = Edits.joined(*parts).merged()
        edits = edits.where(reachable(table, edits, beliefs.barriers(j), terms, rng))
        return edits._replace(gates=edits.gates + j * GATES).thinned(_kept(live), self._rng)

    def _search(self, focus: int | None, effort: int) -> tuple[Choice | None, float]:
        """Also says how far the focus's sample could be parted."""
        beliefs, table = self._beliefs, self._beliefs.literals.table
        pending = [
            beliefs.literals.holding(at)
            for at in self._domain.levels(list(beliefs.observations.pending.elements()))
        ]
        pool, held = beliefs.pool.thinned(FITTED, self._rng), beliefs.held_out
        for true in pending:
            gates = beliefs.gates_at(true)
            pool, held = beliefs.weighed(pool, true, gates), beliefs.weighed(held, true, gates)
        pool = pool.where(pool.odds > 0)
        stakes = self._stakes(pool._replace(odds=self._worth(pool)), pending)
        board, held = (
            board_for(table, stakes, GATES * len(beliefs.all)),
            held._replace(odds=self._worth(held)),
        )
        best, parted = None, 0.0
        searches = (STRENGTH_SEARCHES if self._strength else SEARCHES) + 4 * effort
        for count, start in enumerate(
            starts.at_edits(beliefs, pool, searches) if focus is None else starts.at_disputes(beliefs, focus)
        ):
            if focus is not None and count >= 2 and parted > 0.7 * stakes.enough[focus]:
                break
            if search(table, stakes, board, start, beliefs.kernel_rng) <= 0:
                continue
            x = self._domain.nearest(self._domain.points(board.point[None])[0], self._rng)
            if self._is_known(x):
                continue
            true, worth = beliefs.literals.holding(board.point), np.minimum(board.parted, stakes.enough)
            gates, skips = beliefs.gates_at(true), beliefs.all[SKIPS]
            runnable = (board.votes[SKIPS] == 0).mean() if skips.is_open else board.leading[SKIPS, 0] == 0
            worth[1:] *= runnable
            gates[1:] = gates[1:] if runnable else -1
            refuted = satisfied(held.cubes, true) & (held.gates == gates[held.gates // GATES])
            choice = Choice(float(worth.sum()), float(held.odds[refuted].sum()), x)
            parted = max(
                parted, 0.0 if focus is None else worth[focus] / (SKIP_WORTH if focus == SKIPS else 1)
            )
            best = choice if best is None or sum(choice[:2]) > sum(best[:2]) else best
        return best, parted

    def _is_known(self, x: int) -> bool:
        observations = self._beliefs.observations
        return not self._beliefs.flaky and (x in observations.pending or observations.was_run(x))

    def _worth(self, edits: Edits) -> Any:
        """One run of a flaky box refutes an edit only in part."""
        ratios = np.array([belief.ratios for belief in self._beliefs.all])
        power = -np.expm1(ratios[:, 0, 0]) * -np.expm1(-ratios[:, 0, 1])
        return np.minimum(edits.odds, 0.2) * power[edits.gates // GATES]

    def _stakes(self, pool: Edits, pending: list[Any]) -> Stakes:
        beliefs, size = self._beliefs, len(self._beliefs.all[0].sample)
        pairs, enough = np.zeros((len(beliefs.all), size, size)), np.zeros(len(beliefs.all))
        at_stake = np.bincount(pool.gates // GATES, minlength=len(pairs)) > 0
        at_stake[SKIPS] = not beliefs.all[SKIPS].is_outgrown
        leading = beliefs.leading.where(at_stake[beliefs.leading.gates // GATES])
        parts = [
            (edits.cubes, kind, edits.gates // GATES, edits.gates, edits.odds)
            for kind, edits in ((LEADING, leading), (EDIT, pool))
        ]
        parts.append((beliefs.invalid, INVALID, 0, 0, 0.0))
        for j, belief in enumerate(beliefs.all):
            if belief.is_open:
                formulas, places = np.nonzero(belief.sample[:, :, 0] != FALSE)
                cubes, worth = belief.sample[formulas, places], np.ones((size, size))
                for true in pending:
                    votes = np.bincount(formulas, satisfied(cubes, true), size) > 0
                    worth[votes[:, None] != votes] *= PARTED_ALREADY if belief.answers.steady else 0.7
                worth *= SKIP_WORTH if j == SKIPS else 1.0
                pairs[j], enough[j] = (
                    4 / size**2 * worth * ~np.eye(size, dtype=bool),
                    (1.0 if self._strength else ENOUGH) * worth.mean(),
                )
                parts.append((cubes, SAMPLED, j, formulas, 0.0))
        columns = ([np.broadcast_to(part[i], len(part[0])) for part in parts] for i in range(1, 5))
        kinds, outputs, places, odds = map(np.concatenate, columns)
        cubes = np.concatenate([part[0] for part in parts])
        return Stakes(cubes, kinds, outputs, places, odds, np.arange(len(pairs)) * GATES, pairs, enough)
