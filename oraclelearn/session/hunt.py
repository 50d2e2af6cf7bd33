"""A hunt: the default for a box that can only be run. It drives the hunter, and words what that found."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from textwrap import shorten
from typing import Any

import numpy as np

from oraclelearn.classes.base import AnyClass, Unbounded
from oraclelearn.covers import reduce_cover
from oraclelearn.domain import Domain
from oraclelearn.domain.terms import Term, prime_terms, term_of, terms_circuit, terms_formula
from oraclelearn.errors import InputError, Stopped, Undecided
from oraclelearn.formula import cover_formula
from oraclelearn.learners.base import WAIT, Asking, Request, Round
from oraclelearn.learners.causes import doubts, mixes
from oraclelearn.learners.causes.belief import TOO_LARGE, Belief, count_rows
from oraclelearn.learners.causes.beliefs import FIRST_OUTPUT, Beliefs
from oraclelearn.learners.causes.design import SKIPS
from oraclelearn.learners.causes.hunter import Hunter
from oraclelearn.logic.cubes import Cube, cover_circuit
from oraclelearn.observations import Evidence, Observations, Source
from oraclelearn.protocols import MEM, Answer, Protocol, Query
from oraclelearn.session.checks import proof
from oraclelearn.session.outcome import Coverage, Flakiness, Output, Status
from oraclelearn.session.random_tests import RandomTests
from oraclelearn.session.settings import Settings
from oraclelearn.teachers.base import Target
from oraclesolvers.limits import check_time

STREAM = 3  # of the seed's random numbers
MOST_LITERALS = 160  # past which the learners for large functions do better
COVERED_OUTPUTS = 16  # with more, coverage is not worked out
WIDER = 3  # widths beyond those ruled out, for which a chance is given


def is_hunt(domain: Domain, concepts: AnyClass, protocol: Protocol, settings: Settings) -> bool:
    plain = (settings.learner, settings.engine, settings.hypotheses) == ("general", "auto", None)
    runs_only = protocol.eq_by_tests and not protocol.has_claims and domain.bits > 0
    hunts = plain and runs_only and isinstance(concepts, Unbounded) and concepts.form == "dnf"
    if settings.strength is not None:
        if not hunts or settings.first:
            raise InputError(
                "strength needs a box that is only run, the default class and learner, and no first"
            )
        if (
            count := mixes.count_mixes(domain, min(settings.strength, len(domain.options)))
        ) > mixes.MAX_MIXES:
            raise InputError(f"this strength makes {count:.1e} mixes, and the limit is {mixes.MAX_MIXES:.0e}")
    return hunts and not settings.first


class Hunt:
    def __init__(
        self,
        target: Target,
        observations: Observations,
        settings: Settings,
        outputs: dict[int, Output],
        wanted: Callable[[], Sequence[int]],
        tests: RandomTests,
    ) -> None:
        """Keeps `outputs` at the best that is known. `wanted` adds to them, and lists them."""
        self._target, self._observations, self._settings = target, observations, settings
        self._outputs, self._wanted, self._tests = outputs, wanted, tests
        self._domain, self._reported, self._ended = observations.domain, len(observations.rows), False
        self._hunter = self._new_hunter()
        self._outlook: dict[str, Any] = {}  # holds until the hunter thinks again

    def _rng(self, purpose: int) -> np.random.Generator:
        return np.random.default_rng([self._settings.seed, STREAM, purpose])

    def _new_hunter(self) -> Hunter:
        settings = self._settings
        failing, passing = (settings.known(kind, self._domain) for kind in ("failing", "passing"))
        strength = settings.strength and min(settings.strength, len(self._domain.options))
        return Hunter(
            self._observations, self._wanted, failing, passing, strength, settings.check, self._rng(0)
        )

    def steps(self) -> Asking[bool]:
        """Returns False if the function has outgrown it."""
        observations, settings, self._ended = self._observations, self._settings, False
        hunter = self._hunter = self._new_hunter() if self._hunter.beliefs.all else self._hunter
        while True:
            check_time()
            yield from self._rounds()
            # A teacher that takes many points at once is no quicker for it, and each would be a run.
            x = None if observations.pending and self._target.batch > 1 else hunter.next_run()
            self._outlook = {}
            if not observations.is_labelled and any(map(_is_too_large, hunter.beliefs.wanted)):
                self.report()
                return False
            if x is not None:
                output = None if len(self._outputs) > 1 else next(iter(self._outputs), 0)
                check = not hunter.is_new(x) and not hunter.beliefs.flaky  # else there may be many
                for _ in range(1 if check else (self._target.repeat + 1) // 2):  # a majority, if they agree
                    yield Request(Query(MEM, x), output, check)
            elif observations.pending:
                yield WAIT
            elif change := hunter.change():
                raise Stopped(change)
            elif hunter.beliefs.flaky or settings.epsilon is settings.delta is None:
                break
            else:
                self.report()
                circuits = {j: out.circuit for j, out in self._outputs.items() if out.circuit}
                if not circuits or (yield from self._tests.counterexample(circuits)) is None:
                    break
        yield from self._rounds()
        self._finish()
        return True

    def _rounds(self) -> Asking[None]:
        rows, self._reported = self._observations.rows[self._reported :], len(self._observations.rows)
        for row in rows:
            if row.source is Source.RUN:
                yield Round(Query(MEM, row.x), Answer(bool(row.values)))

    def progress(self) -> dict[str, Any]:
        """Fields of `Progress`."""
        if not self._outlook:
            beliefs, formula = self._hunter.beliefs, None
            if len(beliefs.wanted) == 1 and len(leader := beliefs.wanted[0].leader):
                formula = terms_formula(self._domain, sorted(map(beliefs.literals.term, leader)))
            self._outlook = {"formula": formula, "runs_left": self._hunter.runs_left()}
        return {"witness": self._hunter.witness, **self._outlook}

    def report(self) -> None:
        """The best guess, with little search, so that it can follow a time limit or Ctrl-C."""
        if self._ended:
            return
        beliefs, wanted = self._hunter.beliefs, self._wanted()
        if not beliefs.all:
            beliefs = Beliefs(self._observations, self._rng(1))  # the hunter's own must not notice this
            with suppress(Undecided):
                beliefs.catch_up(wanted)
        for j, belief in zip(beliefs.outputs, beliefs.wanted, strict=True):
            output = _with_terms(self._outputs[j], sorted(map(beliefs.literals.term, belief.leader)))
            note = TOO_LARGE if belief.is_outgrown else "unfinished"
            flakiness = _flakiness(beliefs, belief, output)
            self._outputs[j] = replace(output, status=Status.STOPPED, note=note, flakiness=flakiness)

    def _finish(self) -> None:
        self._hunter.beliefs.catch_up(self._wanted())
        self.report()
        hunter, beliefs = self._hunter, self._hunter.beliefs
        tested = self._tests.guarantee if not beliefs.flaky else ""
        if not tested:
            self._tests.queries = self._first_runs(beliefs.last_surprise)
        for place, (j, belief) in enumerate(zip(beliefs.outputs, beliefs.wanted, strict=True), FIRST_OUTPUT):
            if belief.is_outgrown:
                continue
            output = _tidied(self._outputs[j])
            assert output.circuit
            if belief.answers.steady and (reason := proof(Evidence(self._observations, j), output.circuit)):
                output = replace(output, status=Status.PROVED, note=reason)
            else:
                output = replace(output, status=Status.TESTED, note=tested or self._note(belief))
                if len(beliefs.outputs) <= COVERED_OUTPUTS:
                    output = replace(output, coverage=self._coverage(place))
            if not belief.leader.any() and not belief.answers.steady:
                output = replace(output, status=Status.STOPPED, note=f"{output.label} looks like pure noise")
            note = output.note + hunter.caveats()
            if self._observations.is_labelled and not belief.answers.ones.any():
                note += "; no run showed this label"
            flakiness = _flakiness(beliefs, belief, output)
            self._outputs[j] = replace(output, note=note, flakiness=flakiness, fix=self._fix())
        self._ended = True

    def _first_runs(self, since: int) -> int:
        """Those from this row on that count as queries."""
        rows = self._observations.rows
        if self._hunter.beliefs.flaky:
            return len(rows) - since
        return len(
            {row.x for row in rows[since:]} - {row.x for row in rows[:since] if row.source is Source.RUN}
        )

    def _note(self, belief: Belief) -> str:
        if not belief.answers.steady:
            return "the box is flaky, and this formula explains its runs best"
        if strength := self._hunter.strength:
            mix = f"mix of {strength} settings" if strength > 1 else "setting"
            met = f"every valid {mix} outside the causes was seen to pass"
            beliefs = self._hunter.beliefs
            skips = terms_formula(self._domain, sorted(map(beliefs.literals.term, beliefs.all[SKIPS].leader)))
            return met + f", if the box skips all of {shorten(skips, 300)}" * (skips != "0")
        return "the formula survived runs designed to refute it"

    def _coverage(self, place: int) -> Coverage:
        beliefs, rng = self._hunter.beliefs, self._rng(2)
        job = beliefs.literals, beliefs.all[place], beliefs.barriers(place)
        # Where skips lie is only a guess, so it rules nothing out.
        known = np.concatenate([job[1].leader, beliefs.invalid])
        promised = 0 if self._observations.skipped else self._hunter.strength or 0
        ruled_out = mixes.ruled_out(*job[:2], known, promised, rng) if job[1].answers.steady else 0
        widths = range(ruled_out + 1, max(ruled_out, 2) + WIDER + 1)
        chances = {width: mixes.chance_shown(*job, width, rng) for width in widths}
        return Coverage(ruled_out, {width: chance for width, chance in chances.items() if chance is not None})

    def _fix(self) -> dict[str, Any] | None:
        fix, failing = self._hunter.fix, self._hunter.failing
        if fix is None or fix == failing[0] or fix in self._observations.skipped:
            return None
        before = self._domain.configuration(failing[0])
        return {
            name: value for name, value in self._domain.configuration(fix).items() if value != before[name]
        }


def _is_too_large(belief: Belief) -> bool:
    large = belief.literals > MOST_LITERALS or bool(belief.leader[:, -1].any())
    return belief.is_outgrown or (large and belief.answers.steady)


def _with_terms(output: Output, terms: Sequence[Term]) -> Output:
    formula, circuit = terms_formula(output.domain, terms), terms_circuit(output.domain, terms)
    return replace(output, formula=formula, circuit=circuit, cover=None, known_terms=terms)


def _tidied(output: Output) -> Output:
    """Prime and irredundant. Flags get a cover too, which some formats need."""
    domain, terms = output.domain, output.known_terms or ()
    assert output.circuit
    if not (domain.is_flags and domain.is_free):
        return _with_terms(output, prime_terms(domain, output.circuit, domain.allowed, terms))
    cubes = (
        Cube(sum(1 << i for i, _ in term), sum(levels >> 1 << i for i, levels in term)) for term in terms
    )
    cover = reduce_cover(tuple(cubes), domain.bits)
    return replace(
        output,
        formula=cover_formula(cover, domain.bit_names),
        circuit=cover_circuit(cover, domain.bits),
        cover=cover,
        known_terms=sorted(term_of(domain, cube) for cube in cover),
    )


def _flakiness(beliefs: Beliefs, belief: Belief, output: Output) -> Flakiness | None:
    if belief.answers.steady:
        return None
    hits, missed, false, passes = belief.confusion()
    covers = beliefs.literals.covered(beliefs.literals.cubes(output.known_terms or ()))
    failed, passed = count_rows(covers & belief.answers.ones), count_rows(covers & belief.answers.zeros)
    shows = tuple(zip(failed.tolist(), (failed + passed).tolist(), strict=True))
    return Flakiness(doubts.rate(false, false + passes), doubts.rate(missed, missed + hits), shows)
