"""One time limit that every solver call below a `with time_limit(...)` block obeys."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from oraclesolvers.errors import Undecided

TIME_IS_UP = "the time limit was reached"

_LONGEST_WAIT = 1e6  # seconds; the system's timers overflow not far above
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


def patience() -> float | None:
    """The time left as the `timeout` of a wait: None when no limit is set."""
    return None if math.isinf(left := seconds_left()) else min(left, _LONGEST_WAIT)


def check_time() -> None:
    """Long loops call this, so that they end at the limit."""
    if not seconds_left():
        raise Undecided(TIME_IS_UP)
