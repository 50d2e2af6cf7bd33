"""`first=True`: find a failing configuration, shrink it, and make sure that it was no fluke.

Every choice follows from the observations and the seed, so the work can be dropped and begun again.
"""

from dataclasses import replace

import numpy as np

from oraclelearn.domain.terms import terms_circuit, terms_formula
from oraclelearn.errors import InputError, Stopped
from oraclelearn.formats.names import output_index
from oraclelearn.learners.base import WAIT, Asking, Request
from oraclelearn.learners.first.shrinking import Shrinking
from oraclelearn.learners.first.tallies import SURE, Tallies
from oraclelearn.observations import Observations, Source
from oraclelearn.protocols import MEM, Query
from oraclelearn.session.outcome import Flakiness, Output, Status
from oraclelearn.session.planning import query_types
from oraclelearn.session.settings import Settings
from oraclelearn.teachers.base import Target
from oraclesolvers.limits import check_time

STREAM = 7  # of the seed's random numbers
TRIES = 20  # of a given configuration; a bug that shows 3 times in 10 hides from them once in 1,250
FEWEST_DRAWS, MOST_DRAWS = 60, 1000
MOST_RUNS = 300  # of one configuration
LONG_STREAK = 8  # passes in a row, after which the witness is run again
ODD_PASSES = 3  # that are run again
WARY_REPEATS = 4  # of the witness, on a box that seems steady
LUCK = 0.004  # the odds, for each option of the result, that only missed failures keep it
FLAKY_FAILURES = 4  # of the first configuration that failed, and of the witness
START_SHARE = 20  # on a flaky box, one run in so many repeats that first configuration
CONTRAST = 20  # failures of the first, if the defaults seem to fail too
MINIMAL = (
    "minimal: with any one option back at its default it passes or is invalid; "
    "this is no claim about other configurations"
)


class First:
    def __init__(
        self, target: Target, observations: Observations, settings: Settings, outputs: dict[int, Output]
    ) -> None:
        """Keeps `outputs` at the best that is known."""
        if not (target.answers(MEM) and MEM in query_types(settings.protocol)):
            raise InputError("--first needs mem queries: a target that can be run, and a protocol with mem")
        self.observations, self.settings, self.outputs = observations, settings, outputs
        self.domain, self.origin = observations.domain, observations.domain.point({})
        self.failing = [x ^ self.origin for x in settings.known("failing", self.domain)]
        self.passing = [x ^ self.origin for x in settings.known("passing", self.domain)]
        self.may_be_flaky = target.circuit is None
        self._tallies: Tallies | None = None
        self._ended = False
        self._output()

    def _output(self) -> int:
        observations, only = self.observations, self.settings.only
        if only is None and (observations.is_labelled or len(observations.outputs) > 1):
            raise InputError("--first follows one output or label: name it with --only")
        if observations.is_labelled:
            observations.encode(frozenset([only := str(only)]))
        return 0 if only is None or not observations.outputs else output_index(observations.outputs, only)

    def steps(self) -> Asking[None]:
        self._ended = False
        while True:
            check_time()
            tallies = self._read()
            if request := self._next(tallies):
                yield request
            elif tallies.pending:
                yield WAIT
            else:
                self._ended = True
                return self.report()

    def _read(self) -> Tallies:
        if self._tallies is None or self._tallies.output != self._output():
            self._tallies = Tallies(self.observations, self._output())
        self._tallies.update()
        return self._tallies

    def _next(self, tallies: Tallies) -> Request | None:
        rng = np.random.default_rng(
            [self.settings.seed, STREAM, tallies.runs.total(), tallies.pending.total()]
        )
        check = False
        if tallies.witness is None:
            change = self._seek(tallies, rng)
        elif (change := self._doubt(tallies, shrinking := Shrinking(tallies, rng))) is not None:
            check = True
        else:
            unrun = [one for one in self.passing if not (tallies.runs[one] or tallies.pending[one])]
            change = unrun[0] if unrun else next(shrinking.proposals(), None)
            if change is None and not tallies.pending:
                change, check = self._confirm(tallies, shrinking), True
        if change is None:
            return None
        if tallies.runs[change] >= MOST_RUNS:
            raise Stopped(
                f"{tallies.failures[change]} of {tallies.runs[change]} runs of one configuration failed, "
                "which does not settle it: the failure is too rare, or the target has changed"
            )
        check &= not tallies.is_flaky  # else there may be many, so they count against the budget
        return Request(Query(MEM, change ^ self.origin), tallies.output, check)

    def _seek(self, tallies: Tallies, rng: np.random.Generator) -> int | None:
        """The next that might fail."""
        domain, asked = self.domain, tallies.runs + tallies.pending
        if suspects := [one for one in tallies.failures if not tallies.lacks_bug(one)]:
            return max(filter(tallies.is_open, suspects), key=tallies.evidence, default=None)
        if self.failing:
            change = min(self.failing, key=asked.__getitem__)
            tries = TRIES if self.may_be_flaky and any(tallies.passes[one] for one in self.failing) else 1
            if asked[change] < tries:
                return change
            passes = tallies.passes[change]
            outcome = f"passed {passes} of {asked[change]} runs" if passes else "was skipped"
            return self._give_up(tallies, f"the failing configuration {outcome}: check --failing")
        given = (row for row in self.observations.rows if row.source is Source.GIVEN)
        examples = (row.x for row in given if row.values >> tallies.output & 1)
        plain = [self.origin, *examples, domain.farthest]
        if asked.total() < len(plain):
            return domain.nearest(plain[asked.total()], rng) ^ self.origin
        if domain.size <= MOST_DRAWS:
            shuffled = (domain.listed[i] ^ self.origin for i in rng.permutation(len(domain.listed)))
            change = min(shuffled, key=asked.__getitem__)
            if not asked[change] or (self.may_be_flaky and asked.total() < FEWEST_DRAWS):
                return change
        elif asked.total() < MOST_DRAWS:
            return self._draw(tallies, rng)
        outcome = "failed" if tallies.passes else "could be tested"
        return self._give_up(
            tallies, f"none of {asked.total():,} runs {outcome}: give one that fails with --failing"
        )

    def _draw(self, tallies: Tallies, rng: np.random.Generator) -> int:
        """The more were skipped, the more often it keeps only a few of its settings."""
        domain = self.domain
        levels = domain.levels(domain.draw(1, rng))
        if rng.random() * tallies.runs.total() > tallies.passes.total():
            kept = rng.random(levels.shape) < levels.size ** -rng.random()
            levels = np.where(kept, levels, domain.defaults)
        return domain.nearest(domain.points(levels)[0], rng) ^ self.origin

    def _give_up(self, tallies: Tallies, reason: str) -> int | None:
        if not tallies.pending:
            raise Stopped(reason)
        return None

    def _doubt(self, tallies: Tallies, shrinking: Shrinking) -> int | None:
        """A run to repeat, if the answers hint at a flaky box. Each repeat that agrees buys trust."""
        witness, crowd = shrinking.witness, min(shrinking.crowd, WARY_REPEATS + 1)
        if not (self.may_be_flaky and self.settings.check) or tallies.pending[witness]:
            return None
        if tallies.is_flaky:
            start = next(iter(tallies.failures))  # a fall from its rate tells a false failure from a rare one
            wanted = (FLAKY_FAILURES if witness else CONTRAST) - tallies.pending[start]
            asked = tallies.runs[start] + tallies.pending[start]
            is_due = tallies.failures[start] < wanted or asked * START_SHARE < tallies.runs.total()
            is_due |= asked < LONG_STREAK * crowd
            if is_due and not tallies.lacks_bug(start) and asked < MOST_RUNS:
                return start
            return witness if tallies.streak * tallies.noise.shows >= LONG_STREAK else None
        repeats = tallies.failures.total() - len(tallies.failures)
        is_due = tallies.streak >= LONG_STREAK << repeats or repeats < crowd - 1
        if is_due and tallies.runs[witness] == tallies.failures[witness]:
            return witness
        odd = list(filter(tallies.holds_witness, tallies.passes))[-ODD_PASSES:]
        spent = tallies.passes.total() - len(tallies.passes)
        once = (one for one in odd if tallies.runs[one] + tallies.pending[one] == 1)
        return next(once, None) if spent < ODD_PASSES else None

    def _confirm(self, tallies: Tallies, shrinking: Shrinking) -> int | None:
        """The last runs, of the witness and of its neighbours."""
        witness, runs = shrinking.witness, tallies.runs
        neighbours = [one for one in shrinking.neighbours() if tallies.passes[one]]
        wanted = [one for one in (witness, *neighbours) if runs[one] < self.observations.repeat]
        if tallies.is_flaky:
            wanted += [witness] * (
                tallies.failures[witness] < FLAKY_FAILURES or tallies.evidence(witness) < 2 * SURE
            )
        elif self.may_be_flaky and self.settings.check:
            few_failures = 2 * tallies.failures.total() < tallies.passes.total()  # half should have failed
            wanted += [witness] * (runs[witness] <= (WARY_REPEATS if few_failures else 1))
            lucky = [one for one in neighbours if shrinking.odds_of_luck(one) > LUCK]
            wanted += [witness] if len(lucky) > WARY_REPEATS else lucky  # one more failure speaks for all
        return wanted[0] if wanted else None

    def report(self) -> None:
        tallies, domain = self._read(), self.domain
        if not self.observations.outputs:
            return
        output = Output(self.observations.outputs[tallies.output], note="no run has failed", domain=domain)
        if (witness := tallies.witness) is not None:
            status, note = Status.STOPPED, "it fails, but may not be minimal"
            if self._ended:
                status, note = Status.FOUND, "probably " * tallies.is_flaky + MINIMAL
            terms = [tuple((i, 1 << level) for i, level in domain.moved(witness ^ self.origin))]
            formula, circuit = terms_formula(domain, terms), terms_circuit(domain, terms)
            output = replace(
                output, status=status, note=note, formula=formula, circuit=circuit, known_terms=terms
            )
        if rates := tallies.rates:
            within = list(filter(tallies.holds_witness, tallies.runs))
            failed, passed = (
                sum(count[one] for one in within) for count in (tallies.failures, tallies.passes)
            )
            shows = ((failed, failed + passed),) * bool(within)
            output = replace(output, flakiness=Flakiness(rates.false_failures, rates.missed_failures, shows))
        self.outputs[tallies.output] = output
