"""Requests go out and answers come in. Each is budgeted, checked, journalled and counted here."""

import math
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from oraclelearn.classes.registry import parse_class
from oraclelearn.errors import InputError, Stopped, TeacherError, Undecided
from oraclelearn.learners.base import Asking, Request, Round
from oraclelearn.observations import Evidence, Observations, Source
from oraclelearn.protocols import MEM, SKIP, Answer, Outcome, Query
from oraclelearn.session.examples import known_examples
from oraclelearn.session.journal import Entry, Journal
from oraclelearn.session.outcome import Output, Progress, Queries, Status
from oraclelearn.session.plan import Plan
from oraclelearn.session.result import Result
from oraclelearn.session.resuming import check_unchanged
from oraclelearn.session.settings import Settings
from oraclelearn.teachers.base import Target
from oraclesolvers.bits import unpack
from oraclesolvers.limits import check_time, time_limit
from oraclesolvers.sat import using_backend
from oraclesolvers.sat.registry import DEFAULT_BACKEND


class Exchange:
    """A session in terms of points and queries."""

    def __init__(self, target: Target, settings: Settings) -> None:
        self.target, self.settings, self._start = target, settings, time.perf_counter()
        self.domain = domain = target.domain.where(settings.valid)
        self.observations = observations = Observations(domain, target.output_names, target.repeat)
        given = {} if settings.examples is None else known_examples(settings.examples, target, domain)
        for x, outcome in given.items():
            observations.add(x, observations.encode(outcome), Source.GIVEN)
        with using_backend(settings.solver):
            self._plan = Plan(target, observations, parse_class(settings.concepts, domain.bits), settings)
        self.out: list[Request] = []  # given out, and not yet answered
        self.stop: BaseException | None = None  # what ended the run early
        self._steps: Asking[None] | None = self._all_steps()  # None once they have ended
        self._next: Request | None = None
        self._must_wait, self._caveat = False, ""
        self._queries: dict[int | None, Counter[str]] = defaultdict(Counter)  # by output
        self._checks: Counter[str] = Counter()
        self._asked = self._replayed = 0
        self._from_journal: list[int] = []  # rows
        self.sync_interval, self._synced = 0.0, -math.inf  # seconds
        self._journal, self._replaying = None, settings.journal is not None
        if settings.journal is not None:
            self._journal = Journal(
                settings.journal, target, domain, settings.deciding() | {"examples": len(given)}
            )
            try:
                self._absorb(self._journal.earlier)
            except BaseException:
                self.close()
                raise

    def _all_steps(self) -> Asking[None]:
        yield from self._plan.steps()
        if self.settings.check and self.target.may_have_changed:
            yield from check_unchanged(self._plan, [self.observations.rows[i] for i in self._from_journal])

    @property
    def done(self) -> bool:
        return (self._steps is None or self.stop is not None) and not self.out

    def requests(self, most: int) -> list[Request]:
        """Fewer if the next depend on answers that are still out, and none once it is over."""
        found: list[Request] = []
        self._advance(found, most)
        return found

    def _advance(self, found: list[Request], most: int) -> None:
        if isinstance(self.stop, TeacherError):
            raise self.stop
        timeout, budget = (
            self.settings.timeout,
            math.inf if self.settings.max_queries is None else self.settings.max_queries,
        )
        left = None if timeout is None else self._start + timeout - time.perf_counter()
        try:
            with using_backend(self.settings.solver), time_limit(left):
                if time.perf_counter() - self._synced >= self.sync_interval:
                    self.sync()
                while not self.stop and (len(found) < most or not most) and (request := self._peek()):
                    check_time()
                    if not request.check and self._asked >= budget:
                        raise Stopped(f"the budget of {budget:,} queries is spent")
                    if self._replaying and self._replay(request):
                        continue
                    if not most:
                        return
                    found.append(self._give_out(request))
        except Undecided as error:
            self.stop = error
        except BaseException as error:
            self._restart()  # the exception has ended the generator
            if isinstance(error, TeacherError):
                self.stop, error.answers = error, self.observations.answers()
            self._next = None
            raise

    def _restart(self) -> None:
        self._steps, self._next, self._must_wait = self._all_steps(), None, False

    def _peek(self) -> Request | None:
        while self._next is None and self._steps and not self._must_wait:
            step = next(self._steps, self)
            if isinstance(step, Request):
                self._next = step
            elif isinstance(step, Round):
                if self.settings.on_round:
                    self.settings.on_round(step)
            elif step is None:
                self._must_wait = bool(self.out)
            else:
                self._steps = None
                if self._replaying and self._end_replay():
                    self._restart()
        return self._next

    def _give_out(self, request: Request) -> Request:
        self.out.append(request)
        self._asked, self._next = self._asked + (not request.check), None
        if request.query.x is not None:
            self.observations.pending[request.query.x] += 1
        return request

    def _replay(self, request: Request) -> bool:
        """Whether the request is dealt with. If the run leaves the journal's track early, it plans anew."""
        assert self._journal
        if entry := self._journal.replay(request):
            self._replayed += 1
            self._from_journal += [len(self.observations.rows)] * (entry.kind == "mem")
            self._take(self._give_out(request), entry.reply)
            self.report()
        elif self._replayed < self._end_replay():
            self._restart()
        return self._next is None

    def _end_replay(self) -> int:
        assert self._journal
        self._replaying, rest = False, self._journal.rest()
        self._absorb(rest)
        for entry in rest:
            (self._checks if entry.check else self._queries[None])[entry.kind] += 1
        self._asked, self._replayed = self._asked + sum(not e.check for e in rest), self._replayed + len(rest)
        return len(rest)

    def _absorb(self, entries: list[Entry]) -> None:
        """Answers from the journal that this run has not asked for."""
        assert self._journal
        observations, conflicts = self.observations, self._plan.conflicts
        for entry in entries:
            try:
                if entry.kind == "mem" and entry.x is not None and entry.outcome is not None:
                    self._from_journal.append(len(observations.rows))
                    self._add_run(entry.x, entry.outcome)
                elif entry.x is not None:
                    conflicts.check_example(entry.x, entry.output, bool(entry.outcome), Source.COUNTEREXAMPLE)
                    observations.add(
                        entry.x, bool(entry.outcome) << entry.output, Source.COUNTEREXAMPLE, 1 << entry.output
                    )
                elif entry.claim and entry.answer:
                    self._add_reply(entry.claim, entry.output, entry.answer)
            except (InputError, TeacherError) as error:
                raise type(error)(
                    f"in the journal {self._journal.file.path}, line {entry.line}: {error}"
                ) from None

    def take(self, request: Request, reply: Outcome | Answer) -> None:
        """A run's outcome, or the answer to another query. If this raises, nothing is taken."""
        self._record(request, self._take(request, reply))
        if self.settings.on_run and request.query.x is not None and not isinstance(reply, Answer):
            self.settings.on_run(request.query.x, reply)

    def extra_run(self, x: int) -> Request:
        """One that the driver wants for itself. It counts as a check."""
        return self._give_out(Request(Query(MEM, x), check=True))

    def reopen(self) -> None:
        """Plan anew, if the plan has ended before answers that it must know of."""
        if self._steps is None:
            self._restart()

    def example(self, x: int, outcome: Outcome) -> None:
        """A run that nobody asked for, unless it was an earlier process."""
        request = Request(Query(MEM, x))
        if self._journal and self._replaying:
            self._journal.keep_for_replay(request, outcome)
        else:
            outcome = self._add_run(x, outcome)
        self._record(request, outcome)
        self.reopen()

    def forgo_fresh_runs(self, reason: str) -> None:
        """A journal's result can be read even if its target no longer runs."""
        self._steps, self._caveat = None, f"; not checked against the target as it is now: {reason}"

    def unasked_reply(self, query: Query, output: int, answer: Answer) -> None:
        self._add_reply(query, output, answer)
        self._record(Request(query, output), answer)

    def _take(self, request: Request, reply: Outcome | Answer) -> Outcome | Answer:
        query = request.query
        if query.x is None:
            assert isinstance(reply, Answer)
            self._add_reply(query, request.output or 0, reply)
        else:
            assert not isinstance(reply, Answer)
            reply = self._add_run(query.x, reply)
            self.observations.pending[query.x] -= 1
            if not self.observations.pending[query.x]:
                del self.observations.pending[query.x]
        self.out.remove(request)
        (self._checks if request.check else self._queries[request.output])[query.type.name] += 1
        self._must_wait = False
        return reply

    def _add_run(self, x: int, outcome: Outcome) -> Outcome:
        if outcome is SKIP and self._plan.protocol.has_claims:
            raise InputError("SKIP is an answer only where runs are the only queries: give `valid` instead")
        values = self.observations.encode(outcome)
        if values is not None:
            self._plan.conflicts.check_run(x, values)
        self.observations.add(x, values, Source.RUN)
        return (
            tuple(unpack(outcome, len(self.observations.outputs)))
            if self._journal and isinstance(outcome, int)
            else outcome
        )

    def _add_reply(self, query: Query, output: int, answer: Answer) -> None:
        self._plan.conflicts.check_reply(query, output, answer)
        Evidence(self.observations, output).record(query, answer)

    def _record(self, request: Request, reply: Outcome | Answer) -> None:
        try:
            if self._journal:
                self._journal.record(request, reply)
        except Stopped as error:
            self.stop = error

    def sync(self) -> None:
        """Make the answers so far survive a power cut."""
        try:
            if self._journal:
                self._journal.file.sync()
                self._synced = time.perf_counter()
        except Stopped as error:
            self.stop = error

    def report(self) -> None:
        if self.settings.on_progress:
            plan, j = self._plan, self._plan.runs.output
            label, queries = (
                None if j is None else plan.outputs[j].label,
                self._asked - sum(not r.check for r in self.out),
            )
            counts = label, j, len(plan.outputs), queries, self._checks.total(), plan.tests.under_way
            self.settings.on_progress(Progress(*counts, **(plan.hunt.progress() if plan.hunt else {})))

    def result(self) -> Result:
        """The outcome or, while there is more to ask, the best guess."""
        self._advance([], 0)
        plan, rows = self._plan, self.observations.rows
        plan.keep_guess()
        outputs = tuple(
            replace(
                output,
                queries=Queries(dict(self._queries[j])),
                failures=list(
                    dict.fromkeys(r.x for r in rows if r.values >> j & 1 and r.source is not Source.DEDUCED)
                ),
            )
            for j, output in plan.outputs.items()
        )
        if not (outputs or self.observations.is_labelled):
            outputs = (Output("f", domain=self.domain),)
        worst = max(outputs, key=lambda output: list(Status).index(output.status), default=None)
        status, note = (worst.status, worst.note) if worst else (Status.STOPPED, "no run gave an output")
        if (self.stop or self._steps) and status != Status.NOT_IN_CLASS:
            status, note = (
                Status.STOPPED,
                (str(self.stop) or "interrupted") if self.stop else "there is more to ask",
            )
        name = outputs[0].name if len(plan.groups) == 1 else None
        return Result(
            status,
            note + self._caveat,
            outputs,
            self.domain,
            queries=Queries(dict(sum(self._queries.values(), Counter()))),
            checks=Queries(dict(self._checks)),
            testing=plan.tests.queries,
            replayed=self._replayed,
            seconds=time.perf_counter() - self._start,
            answers=self.observations.answers(),
            parameters={} if name is None else plan.concepts.parameters(name),
            oracle_calls=dict(plan.calls.made),
            nominal_calls=dict(plan.calls.nominal),
            query_bound=plan.guarantee.bound() if plan.guarantee.name_bits else None,
            solver=self.settings.solver or DEFAULT_BACKEND,
            interrupted=isinstance(self.stop, KeyboardInterrupt),
            invocation=self.target.invocation,
            criterion=self.target.criterion,
            endings=dict(self.target.endings),
            failing=next(iter(given), None)
            if isinstance(given := self.settings.failing, Sequence)
            else given,
            is_labelled=self.observations.is_labelled,
            has_dont_cares=self.target.has_dont_cares,
        )

    def close(self) -> None:
        """Release the journal, so that another session can take it."""
        self.sync()
        if self._journal:
            self._journal.file.close()
