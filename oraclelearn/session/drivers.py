"""Letting a teacher answer a session: one query after another, or several runs at once."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from itertools import count
from numbers import Integral
from uuid import uuid4

from oraclelearn.errors import InputError, Stopped, TeacherError
from oraclelearn.learners.base import Request
from oraclelearn.protocols import Answer, Outcome
from oraclelearn.session.exchange import Exchange
from oraclelearn.session.sharing import SharingWatch
from oraclelearn.teachers.base import MAX_JOBS, Teacher
from oraclelearn.teachers.errands import Parcel, Reply, run_errand
from oraclesolvers.limits import check_time, patience

WORK_AT_RISK = 0.05  # seconds of runs that a power cut may lose, so that quick ones do not wait for the disk


@contextmanager
def workers(
    teacher: Teacher, jobs: int | None, executor: Executor | None, scheduler: str | None
) -> Iterator[tuple[Executor | None, int]]:
    """Who makes the runs, and how many at once. None stands for this thread."""
    if jobs is not None and not (isinstance(jobs, Integral) and 1 <= jobs <= MAX_JOBS):
        raise InputError(f"the number of jobs must be from 1 to {MAX_JOBS}, not {jobs!r}")
    if executor is not None and (scheduler is not None or not hasattr(executor, "submit")):
        raise InputError("`executor` takes a concurrent.futures.Executor, and excludes `scheduler`")
    if executor is None and scheduler is None and (jobs or teacher.jobs) == 1:
        yield None, 1
        return
    if teacher.circuit or teacher.batch > 1:
        raise InputError("only a black box that answers one run at a time can be run in parallel")
    jobs = jobs or (teacher.jobs if teacher.jobs > 1 else None)
    if scheduler is not None:
        from oraclelearn.sweep.cluster import cluster_executor

        with cluster_executor(scheduler, teacher.remote_cancel()) as (pool, size):
            yield pool, jobs or min(size, MAX_JOBS)
    elif executor is not None:  # the standard pools tell their size only privately
        yield executor, jobs or min(getattr(executor, "_max_workers", os.cpu_count() or 1), MAX_JOBS)
    else:
        with ThreadPoolExecutor(jobs) as pool:
            yield pool, jobs or 1


def answer_in_turn(session: Exchange, teacher: Teacher) -> None:
    session.sync_interval = WORK_AT_RISK  # one after another, answers that came so soon cost no more
    while requests := session.requests(teacher.batch):
        runs: dict[int, list[Request]] = defaultdict(list)
        for request in requests:
            if request.query.x is None:
                _tell(session, request, teacher.reply(request.query, request.output or 0))
            else:
                runs[request.query.x].append(request)
        if points := [x for x, same in runs.items() for _ in same]:
            for x, outcome in teacher.members(points):
                _tell(session, runs[x].pop(), outcome)


class Parallel:
    """A run starts as soon as one ends. If one breaks, the others still finish, so that no answer is lost."""

    def __init__(self, session: Exchange, teacher: Teacher, executor: Executor, jobs: int) -> None:
        self._session, self._teacher, self._executor, self._jobs = session, teacher, executor, jobs
        self._parcel = Parcel(teacher)
        self.watch = SharingWatch(session.observations, teacher, session.settings.journal is not None)
        self._running: dict[Future[Reply], tuple[Request, int]] = {}  # with their slots
        self._failure: BaseException | None = None

    def answer(self) -> None:
        session = self._session
        try:
            while True:
                is_wary = session.settings.check and not session.stop
                if is_wary and self.watch.is_due:
                    self._finish()
                    self.watch.investigate(self._run_together)
                has_room = len(self._running) < self._jobs and not self._failure
                if requests := session.requests(1) if has_room else []:
                    self._start(requests[0])
                elif not self._running:
                    self._finish()
                    if not is_wary or self.watch.confirms(session.result(), self._run_together):
                        return
                    session.reopen()
                    continue
                self._collect(block=not requests)
        except BaseException:
            for future in self._running:
                future.cancel()
            if self._running:
                self._teacher.cancel()
            raise

    def _run_together(self, points: Sequence[int]) -> None:
        for x in points:
            if len(self._running) == self._jobs:
                self._collect()
            self._start(self._session.extra_run(x))
        self._finish()

    def _finish(self) -> None:
        while self._running:
            self._collect()
        self._session.sync()
        if self._failure:
            raise self._failure

    def _start(self, request: Request) -> None:
        x, taken = request.query.x, {slot for _, slot in self._running.values()}
        if x is None:
            return _tell(self._session, request, self._teacher.reply(request.query, request.output or 0))
        slot = next(slot for slot in count() if slot not in taken)
        try:
            future = self._executor.submit(run_errand, self._parcel, x, slot, patience(), uuid4().hex)
        except Exception as error:
            return self._lose(error)
        self._running[future] = request, slot
        if taken:
            self.watch.overlapped.update(request.query.x for request, _ in self._running.values())
        return None

    def _collect(self, block: bool = True) -> None:
        while not (ended := wait(self._running, patience() if block else 0, FIRST_COMPLETED).done) and block:
            check_time()
        for future in [future for future in self._running if future in ended]:  # in the order of their start
            request, _ = self._running.pop(future)
            try:
                outcome, ending = future.result()
            except Exception as error:
                self._lose(error)
                continue
            if isinstance(outcome, Exception):
                self._failure = self._failure or outcome
                continue
            if ending and request.query.x is not None:
                self._teacher.endings[request.query.x] = ending
            _tell(self._session, request, outcome)

    def _lose(self, error: Exception) -> None:
        """Dask reports a target that cannot be pickled by an error of its own, which holds ours."""
        ours = next((one for one in (error, error.__cause__) if isinstance(one, InputError)), None)
        lost = Stopped(f"the workers were lost, or their runs cancelled: {error!r:.200}")
        self._failure = self._failure or ours or lost


def _tell(session: Exchange, request: Request, reply: Outcome | Answer) -> None:
    try:
        session.take(request, reply)
    except InputError as error:  # the teacher's fault, and not the user's
        raise TeacherError(str(error)) from None
    session.report()
