"""One time limit that every solver call below a `with time_limit(...)` block obeys."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from oraclesolvers.errors import Undecided

_deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)


@contextmanager
def time_limit(seconds: float | None) -> Iterator[None]:
    """Limit the block's wall time. An enclosing limit that ends sooner still holds."""
    end = math.inf if seconds is None else time.monotonic() + seconds
    token = _deadline.set(min(end, _deadline.get()))
    try:
        yield
    finally:
        _deadline.reset(token)


def seconds_left() -> float:
    """Infinite when no limit is set."""
    return max(0.0, _deadline.get() - time.monotonic())


def check_time() -> None:
    """Long loops call this, so that they end at the limit."""
    if not seconds_left():
        raise Undecided("the time limit was reached")
