"""Sweeps on a Dask cluster. Each Dask thread keeps a `Worker`, so limits and crashes act as they do here."""

import threading
from collections.abc import Generator, Mapping
from typing import Any

from oraclelearn.errors import InputError
from oraclelearn.sweep.rows import Row
from oraclelearn.sweep.worker import Worker
from oraclesolvers.limits import patience

_thread = threading.local()


def run_on_cluster(
    function: bytes, jobs: Mapping[str, dict[str, Any]], limit: float | None, scheduler: str
) -> Generator[Row, None, None]:
    """Dask gives the jobs of a lost machine to another."""
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError as error:
        raise InputError("a scheduler needs Dask: pip install 'oraclelearn[dask]'") from error
    try:
        client = Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {scheduler}: {error}") from error
    with client:
        key_of = {
            client.submit(_run, function, key, job, limit, pure=False): key for key, job in jobs.items()
        }
        for future in as_completed(key_of, loop=client.loop, timeout=patience()):
            key = key_of.pop(future)
            try:
                yield future.result()
            except KilledWorker:
                yield Row(key, jobs[key], "crashed", error="every Dask worker that took it died", limit=limit)


def _run(function: bytes, key: str, job: dict[str, Any], limit: float | None) -> Row:
    worker = getattr(_thread, "worker", None)
    if worker is None or worker.function != function:
        if worker is not None:
            worker.close()
        worker = _thread.worker = Worker(function)
    return worker.run(key, job, limit)
