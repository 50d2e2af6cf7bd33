"""The order of a hunt's runs: the known and the plain cases, the designed ones, and those asked again."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from oraclelearn.errors import Stopped
from oraclelearn.learners.causes import doubts, mixes
from oraclelearn.learners.causes.beliefs import FIRST_OUTPUT, Beliefs
from oraclelearn.learners.causes.bisection import Bisection
from oraclelearn.learners.causes.chooser import WORTHLESS, Chooser
from oraclelearn.learners.causes.design import SKIPS
from oraclelearn.learners.causes.fix import nearest_outside
from oraclelearn.learners.causes.repeats import LAST_CHECKS, Repeats
from oraclelearn.observations import Observations, Source
from oraclesolvers.bits import ones

RETRIES = 20  # of a configuration that is said to fail
PROOF = 64  # so many configurations are run for the sake of having run them all
LONG_SEARCH, NOISE_SEARCH = 1000, 400  # runs, while no answer differs, and while none depends on the options
FLAKY_LIMIT = 5000  # runs
SURE_CONSTANT = 64  # runs, in which even a bug that shows 3 times in 10 would
DRAWS = 200  # that may all have been run already
ALL_SKIPPED, NEW_LABELS = 300, 40  # runs in a row
CHEAP = 84  # runs
PLAIN, INTRICATE = 10, 50  # literals; with several outputs, their number has the same effect


@dataclass
class Hunter:
    observations: Observations
    wanted: Callable[[], Sequence[int]]  # the outputs, to which labels add
    failing: Sequence[int]
    passing: Sequence[int]
    strength: int | None
    check: bool  # whether to ask again, to find out that a box is flaky
    rng: np.random.Generator

    def __post_init__(self) -> None:
        self._domain = domain = self.observations.domain
        self.beliefs = Beliefs(self.observations, self.rng)
        self._chooser = Chooser(self.beliefs, self.strength)
        self._bisection = Bisection(self.observations, self.rng)
        plain = [domain.nearest(x, self.rng) for x in (domain.point({}), domain.farthest)]
        self._owed = [*self.failing, *self.passing, *plain, *(domain.listed if domain.size <= PROOF else ())]
        self._repeats = Repeats(self.beliefs, self.failing, sparing=bool(self.strength))
        self._passed = 0  # rows before the witness
        self.fix: int | None = None  # the nearest run to `failing` that is expected to pass

    def next_run(self) -> int | None:
        """None if the hunt is over, or has to wait for the runs under way. Raises Stopped if it gives up."""
        return next((x for x in self._proposals() if x is not None), None)

    def _proposals(self) -> Iterator[int | None]:
        observations, beliefs = self.observations, self.beliefs
        yield from filter(self.is_new, self._owed)
        self._owed = []
        yield from (x for x in self.failing if self._is_due_a_retry(x))
        beliefs.catch_up(self.wanted())
        if not self.is_varied:
            yield self._look_longer()
            return
        self._give_up_on_a_broken_box()
        if beliefs.flaky:
            yield self._repeats.of_a_flaky_box()
        elif self.check and self._domain.size > PROOF:
            yield self._repeats.on_the_way()
        if beliefs.flaky or observations.unasked(0) != []:
            yield from filter(self.is_new, self._plain_cases())
            yield self._design()
        if any(belief.is_open for belief in beliefs.all) and observations.pending:
            return
        if self._is_noise():
            yield self._draw()
        if self.strength and not observations.pending:
            yield self._owed_to_strength()
        yield from filter(self.is_new, observations.unasked(0 if self.strength else PROOF) or ())
        yield self._find_fix()
        yield self._repeats.at_the_end() if self.check else None

    def _give_up_on_a_broken_box(self) -> None:
        rows = self.observations.rows
        if len(rows) > ALL_SKIPPED and not any(row.tells for row in rows[-ALL_SKIPPED:]):
            raise Stopped(f"the last {ALL_SKIPPED} runs were all skipped; mend the box, or give --valid")
        if self.beliefs.flaky and self.observations.is_labelled and len(self.beliefs.outputs) > NEW_LABELS:
            newest = list(accumulate((row.values.bit_length() for row in rows), max))[-NEW_LABELS:]
            if len(set(newest)) > 0.9 * NEW_LABELS:
                raise Stopped(
                    "nearly every run shows a new label, such as a time; filter those out, or use --only"
                )

    def _owed_to_strength(self) -> int | None:
        beliefs = self.beliefs
        jobs = ((beliefs.all[j], beliefs.barriers(j)) for j in range(FIRST_OUTPUT, len(beliefs.all)))
        owed = (mixes.owed_run(beliefs.literals, *job, self.strength or 0, self.rng) for job in jobs)
        return next((x for x in owed if x is not None and self.is_new(x)), None)

    def _design(self) -> int | None:
        beliefs = self.beliefs
        plain = len(beliefs.outputs) == 1 and not beliefs.flaky
        if plain and (x := self._bisection.next_run(beliefs.outputs[0])) is not None:
            return x
        x = self._chooser.choose(0.0 if self._is_noise() else self._worthless())
        if plain and x is not None and beliefs.wanted[0].is_open:
            self._bisection.note(x)
        return x

    @property
    def witness(self) -> int | None:
        rows = self.observations.rows
        while self._passed < len(rows):
            if (row := rows[self._passed]).values and row.source is Source.RUN:
                return row.x
            self._passed += 1
        return None

    def runs_left(self) -> int | None:
        """Roughly. The worth of a run falls by e in some ten runs, or in many more if the box is flaky."""
        if not self.is_varied:
            return None
        last, slowness = (
            self._chooser.last,
            -1 / np.expm1(max(one.ratios[0, 0] for one in self.beliefs.wanted)),
        )
        worth = 0.2 if last.parting else max(last.refuting, WORTHLESS)
        return int(10 * slowness * math.log(worth / WORTHLESS)) + LAST_CHECKS

    def caveats(self) -> str:
        """What to add to a note: known configurations that did not do as was said, and skips."""
        observations, said = self.observations, []
        if unseen := [x for x in self.failing if not self._has_failed(x)]:
            did = "was skipped" if unseen[0] in observations.skipped else "never failed"
            said.append(f"a configuration given as failing {did}")
        said += ["a configuration given as passing failed"] * any(map(self._has_failed, self.passing))
        if wrong := sum(first.source is Source.GIVEN for first, _ in observations.disagreements):
            said.append(f"{wrong:,} of the runs contradicted the examples, and prevailed")
        if skips := len(observations.skipped):
            said.append(f"{skips:,} of the runs had no answer, and causes claim nothing where the box skips")
        return "".join(f"; {one}" for one in said)

    def _worthless(self) -> float:
        """A hunt that has cost little so far can afford to be surer, and an intricate box hides more."""
        if self.strength:
            return WORTHLESS
        beliefs, wanted = self.beliefs, self.beliefs.wanted
        cost = min(1.0, len(self.observations.rows) / (CHEAP * (2.5 if beliefs.flaky else 1)))
        literals = min(beliefs.all[SKIPS].literals + wanted[0].literals * (len(wanted) == 1), INTRICATE)
        # Outputs that are all simple vouch for each other, so that many cost no more than a few.
        doubted = min(len(wanted), 1 + 2 * sum(len(one.leader) > 1 or one.literals > 3 for one in wanted))
        outputs = len(wanted) / doubted
        return WORTHLESS * cost**3 * outputs / max(1.0, literals / PLAIN) ** 2.6

    def is_new(self, x: int) -> bool:
        return x not in self.observations.pending and not self.observations.runs(x)

    def _has_failed(self, x: int) -> bool:
        return any(row.values and row.source is Source.RUN for row in self.observations.rows_at.get(x, ()))

    def _is_due_a_retry(self, x: int) -> bool:
        observations = self.observations
        unclear = x not in observations.pending and x not in observations.skipped and not self._has_failed(x)
        return unclear and self.observations.runs(x) < RETRIES

    @property
    def is_varied(self) -> bool:
        return any(one.answers.ones.any() and one.answers.zeros.any() for one in self.beliefs.wanted)

    def _draw(self) -> int:
        return self._domain.draw(1, self.rng)[0]

    def _look_longer(self) -> int | None:
        observations = self.observations
        runs, answered = (
            len(observations.rows) + observations.pending.total(),
            any(r.tells for r in observations.rows),
        )
        if (unasked := observations.unasked(PROOF if runs < LONG_SEARCH else 0)) is not None:
            x = next(filter(self.is_new, unasked), None)
            if x is None and answered:  # the constant is proved, unless the box is flaky
                again = self.check and runs < SURE_CONSTANT
                return self._domain.listed[runs % len(self._domain.listed)] if again else None
        elif self.strength and answered and self.witness is None:
            if (x := self._chooser.choose(0.0)) is None and not observations.pending:
                x = self._owed_to_strength()
        else:
            x = next(filter(self.is_new, self._long_shots(runs)), None) if runs < LONG_SEARCH else None
        if x is None and not observations.pending:
            raise Stopped(self._no_difference())
        return x

    def _long_shots(self, runs: int) -> Iterator[int]:
        yield from self._plain_cases()
        if (runs < LONG_SEARCH / 4 or runs % 2 or self.observations.skipped) and (
            x := self._chooser.choose(0.0)
        ):
            yield x
        yield from (self._draw() for _ in range(DRAWS))

    def _no_difference(self) -> str:
        rows = [row for row in self.observations.rows if row.tells]
        if not rows:
            return "every run was skipped; give one that works with --passing, or say with --valid which do"
        failed = any(belief.answers.ones.any() for belief in self.beliefs.wanted)
        runs = f"{len(rows):,} runs" + f", which met strength {self.strength}" * (
            bool(self.strength) and not failed
        )
        advice = f"give one that does with {'--passing' if failed else '--failing'}"
        return f"no answer differed from the others in {runs}; {advice}{self.caveats()}"

    def _is_noise(self) -> bool:
        """Raises Stopped once a flaky box has had its time."""
        flaky, runs = (
            [one for one in self.beliefs.wanted if not one.answers.steady],
            len(self.observations.rows),
        )
        constant = len(flaky) == len(self.beliefs.wanted) and not any(one.leader.any() for one in flaky)
        patience = LONG_SEARCH if any(one.is_open for one in flaky) else NOISE_SEARCH
        if flaky and runs >= (patience if constant else FLAKY_LIMIT):
            failures = sum(bool(row.values) for row in self.observations.rows)
            noise = f"the box looks like pure noise: {failures:,} of {runs:,} runs failed, at any options"
            raise Stopped(
                self.change() or (noise if constant else f"the box is too flaky to settle in {runs:,} runs")
            )
        return constant

    def change(self) -> str | None:
        for belief in self.beliefs.wanted:
            if not belief.answers.steady and (run := doubts.change_point(belief)):
                return f"the box seems to have changed midway, at about run {run:,}; start afresh"
        return None

    def _plain_cases(self) -> Iterator[int]:
        """Each term with all else at its default. That is a likely exception, and the best witness.

        Among invalid mixes a setting may only stand in for being valid, so each is also left out.
        """
        beliefs, domain, skips = self.beliefs, self._domain, self.beliefs.all[SKIPS]
        single = beliefs.wanted if len(beliefs.wanted) == 1 and not self.strength else []
        for belief in (one for one in (skips, *single) if not (one.is_open or one.is_outgrown)):
            for term in map(beliefs.literals.term, belief.leader):
                levels = domain.defaults.copy()
                for i, allowed in term:
                    levels[i] = min(ones(allowed), key=lambda v: abs(v - domain.defaults[i]), default=0)
                hemmed_in = belief is not skips and (domain.valid or len(skips.leader))
                moved = np.flatnonzero(levels != domain.defaults) if hemmed_in else ()
                cases = [np.where(np.arange(len(levels)) == i, domain.defaults, levels) for i in (-1, *moved)]
                yield from filter(domain.allows, domain.points(np.array(cases)))

    def _find_fix(self) -> int | None:
        beliefs, self.fix = self.beliefs, None
        if self.failing and self._has_failed(self.failing[0]) and len(beliefs.wanted) == 1:
            start = self._domain.levels(self.failing[:1])[0]
            levels = nearest_outside(beliefs.literals, start, beliefs.barriers(FIRST_OUTPUT))
            if levels is not None and self._domain.allows(x := self._domain.points(levels[None])[0]):
                self.fix = x
        return self.fix if self.fix is not None and self.is_new(self.fix) else None
