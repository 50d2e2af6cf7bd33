"""Hand out the jobs that have no row yet, and store each row as it arrives."""

import hashlib
import json
import os
import queue
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing, contextmanager
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Any

import cloudpickle

from oraclelearn.errors import InputError, Stopped
from oraclelearn.protocols import QueryType, register_query, registered_queries
from oraclelearn.sweep.cluster import run_on_cluster
from oraclelearn.sweep.rows import Row, append_row, read_rows, to_json
from oraclelearn.sweep.worker import Worker
from oraclesolvers.limits import TIME_IS_UP, patience

Jobs = dict[str, dict[str, Any]]  # by key


def run_sweep(
    function: Callable[..., Any],
    jobs: Iterable[Mapping[str, Any]],
    *,
    store: str | Path | None = None,
    limit: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool | str = False,
    identity: str | None = None,
) -> list[Row]:
    """Call `function(**job)` for each job, and return a row for each, in the order of the jobs.

    Jobs and return values are plain JSON data; bind anything else with `functools.partial`.
    A job that raises, crashes or passes `limit` seconds costs only its row, and its children end with it.
    Rows are appended to `store`. A later sweep reuses those of the same function and job, except failures
    and time-outs under a shorter limit. A job that reads a file should carry a digest of its content.
    If the jobs carry all that matters, an `identity` stands for the function, whatever is bound to it.
    Jobs run in `workers` local processes (default: one a core), or on the Dask cluster at `scheduler`.
    `progress` shows a bar on standard error; a string labels it.
    At the end of an enclosing `time_limit`, all jobs are killed and `Stopped` is raised, as it is
    if the scheduler is lost.
    """
    if (workers is not None and workers < 1) or (limit is not None and not limit > 0):
        raise InputError("the number of workers and the limit of a job must be positive")
    queries = registered_queries()
    pickled = cloudpickle.dumps(partial(_with_queries, queries, function) if queries else function)
    keyed = list(_with_keys(pickled if identity is None else identity.encode(), jobs))
    rows = _settled_rows(Path(store), limit) if store else {}
    todo = {key: job for key, job in keyed if key not in rows}
    if scheduler is None:
        arriving = _run_locally(pickled, todo, limit, workers or _cores())
    else:
        arriving = run_on_cluster(pickled, todo, limit, scheduler)
    with closing(arriving), _progress_bar(progress, len(keyed), len(keyed) - len(todo)) as advance:
        try:
            for row in arriving:
                rows[row.key] = row
                if store:
                    append_row(Path(store), row)
                advance()
        except (TimeoutError, Stopped, KeyboardInterrupt) as error:
            done = f"{sum(key in rows for key, _ in keyed)} of {len(keyed)} jobs"
            when = f"after {done}" + "; run it again to resume" * bool(store)
            if isinstance(error, KeyboardInterrupt):
                raise KeyboardInterrupt(f"interrupted {when}") from None
            raise Stopped(f"{error if isinstance(error, Stopped) else TIME_IS_UP} {when}") from None
    return [rows[key] for key, _ in keyed]


def _with_queries(queries: list[QueryType], function: Callable[..., Any], /, **job: Any) -> Any:
    for query_type in queries:
        register_query(query_type)
    return function(**job)


def _with_keys(function: bytes, jobs: Iterable[Mapping[str, Any]]) -> Iterator[tuple[str, dict[str, Any]]]:
    digest = hashlib.sha256(metadata.version("oraclelearn").encode() + function).hexdigest()
    for job in jobs:
        try:
            plain = json.loads(to_json(dict(job)))  # as it will read when it is resumed
        except (TypeError, ValueError) as error:
            raise InputError(f"a job must be plain JSON data: {error}") from error
        yield hashlib.sha256(json.dumps([digest, plain], sort_keys=True).encode()).hexdigest()[:32], plain


def _settled_rows(store: Path, limit: float | None) -> dict[str, Row]:
    store.parent.mkdir(parents=True, exist_ok=True)
    store.touch()
    return {row.key: row for row in read_rows(store) if row.settles(limit)}


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _run_locally(function: bytes, jobs: Jobs, limit: float | None, count: int) -> Generator[Row, None, None]:
    workers = [Worker(function) for _ in range(count)]  # each starts with its first job
    idle: queue.LifoQueue[Worker] = queue.LifoQueue()
    for worker in workers:
        idle.put(worker)

    def run(key: str) -> Row:
        worker = idle.get()
        try:
            return worker.run(key, jobs[key], limit)
        finally:
            idle.put(worker)

    threads = ThreadPoolExecutor(count)
    try:
        for future in as_completed([threads.submit(run, key) for key in jobs], patience()):
            yield future.result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for worker in workers:
            worker.close()


@contextmanager
def _progress_bar(label: bool | str, total: int, done: int) -> Iterator[Callable[[], None]]:
    if not label:
        yield lambda: None
        return
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
    )
    shown = console.is_terminal or console.is_jupyter
    with progress.Progress(*columns, console=console, transient=True, disable=not shown) as bar:
        task = bar.add_task("jobs" if label is True else label, total=total, completed=done)
        yield lambda: bar.advance(task)
