"""Numeric kernels that start out as plain Python and are compiled by numba once that pays.

Importing numba takes longer than a small job, and compiling far longer. So another process compiles into
numba's cache while the job goes on. A kernel gives the same result either way, so the moment of the
switch never changes a run.
"""

import fcntl
import os
import pickle
import subprocess
import sys
import tempfile
import time
import zlib
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np

from oraclesolvers.limits import check_time

Function = TypeVar("Function", bound=Callable[..., Any])

PATIENCE = 0.15  # seconds of plain Python before numba is worth loading
LARGE_BYTES = 100_000  # on more data, even one call in plain Python would take too long

_unregistered: list[Callable[..., Any]] = []
_compile_seconds = 0.0


def compile_seconds() -> float:
    """Time spent so far on loading kernels or doing without them, which reported times leave out."""
    return _compile_seconds


def popcount(word: Any) -> int:
    """The set bits of an int64."""
    return (int(word) & 0xFFFF_FFFF_FFFF_FFFF).bit_count()


def lowest_bit(word: Any) -> int:
    """The position of the lowest set bit of a non-zero int64."""
    return (int(word) & -int(word)).bit_length() - 1


def subroutine(function: Function) -> Function:
    """Mark a function that kernels call. It must not allocate, so that its calls need no reference counts."""
    _unregistered.append(function)
    return function


@subroutine
def uniform(state: Any) -> float:
    """A number in [0, 1), by multiply-with-carry on a one-element array that holds a positive number.

    It never overflows: numba takes signed overflow to be impossible, and optimises on that.
    """
    state[0] = 2083801278 * (state[0] & 0xFFFF_FFFF) + (state[0] >> 32)
    return (state[0] & 0xFFFF_FFFF) / 2.0**32


@cache
def _numba() -> Any:
    import numba
    from numba.extending import intrinsic, overload

    def count_bits(_context: Any, _word: Any) -> Any:
        return numba.int64(numba.int64), lambda _c, builder, _s, args: builder.ctpop(args[0])

    def count_zeros(_context: Any, _word: Any) -> Any:
        never = numba.core.cgutils.false_bit
        return numba.int64(numba.int64), lambda _c, builder, _s, args: builder.cttz(args[0], never)

    ctpop: Any = intrinsic(count_bits)
    cttz: Any = intrinsic(count_zeros)
    overload(popcount, strict=False)(lambda word: lambda word: ctpop(word))
    overload(lowest_bit, strict=False)(lambda word: lambda word: cttz(word))
    return numba


def _compile(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    numba = _numba()
    while _unregistered:
        numba.extending.register_jitable(_nrt=False, error_model="numpy")(_unregistered.pop())
    compiled = numba.njit(cache=True, nogil=True, error_model="numpy")(function)
    compiled.compile(tuple(numba.typeof(argument) for argument in arguments))
    return compiled


def _is_cached(function: Callable[..., Any]) -> bool:
    """Also names the function after the kernel code beside it: numba's cache watches only its own file."""
    source = Path(function.__code__.co_filename)
    texts = [path.read_bytes() for path in [*sorted(source.parent.glob("*.py")), Path(__file__)]]
    digest = zlib.crc32(b"".join(text for text in texts if b"@subroutine" in text or b"kernel\ndef " in text))
    function.__qualname__ = f"{function.__name__}_{digest:08x}"
    folder = Path(os.environ.get("NUMBA_CACHE_DIR") or source.parent)
    return any(folder.glob(f"*/*.{function.__qualname__}-*.nbc"))


def _compile_in_background(
    function: Callable[..., Any], arguments: tuple[Any, ...]
) -> subprocess.Popen[bytes]:
    """The process outlives a short job, so that the next one finds the cache filled."""
    with tempfile.TemporaryFile() as request:
        pickle.dump((function.__module__, function.__name__, arguments), request)
        request.seek(0)
        command = [sys.executable, "-P", "-c", f"import {__name__} as kernels; kernels._fill_cache()"]
        quiet = subprocess.DEVNULL
        return subprocess.Popen(command, stdin=request, stdout=quiet, stderr=quiet, start_new_session=True)


def _fill_cache() -> None:
    module, name, arguments = pickle.load(sys.stdin.buffer)  # written by the parent process
    function = getattr(import_module(module), name).__wrapped__
    with Path(function.__code__.co_filename).open() as source:
        fcntl.flock(source, fcntl.LOCK_EX)  # of several such processes, one compiles
        _compile(function, arguments)


def _size(arguments: tuple[Any, ...]) -> int:
    return sum(_size(one) if isinstance(one, tuple) else getattr(one, "nbytes", 0) for one in arguments)


def _as_views(argument: Any) -> Any:
    if isinstance(argument, tuple):
        return type(argument)(*map(_as_views, argument))
    return argument.data if isinstance(argument, np.ndarray) and argument.ndim <= 2 else argument


class _Kernel:
    def __init__(self, function: Callable[..., Any], elementwise: bool) -> None:
        self.__wrapped__, self._cached, self._elementwise = function, _is_cached(function), elementwise
        self._spent = 0.0
        self._compiler: subprocess.Popen[bytes] | None = None
        self._compiled: Any = None

    def __call__(self, *arguments: Any) -> Any:
        global _compile_seconds
        if self._compiled is not None:
            return self._compiled(*arguments)
        start, large = time.perf_counter(), _size(arguments) > LARGE_BYTES
        due = large or self._spent >= PATIENCE or (self._cached and "numba" in sys.modules)
        if due and self._is_ready(arguments, wait=large):
            self._compiled = _compile(self.__wrapped__, arguments)
            _compile_seconds += time.perf_counter() - start
            return self._compiled(*arguments)
        result = self.in_plain_python(*arguments)
        self._spent += time.perf_counter() - start
        _compile_seconds += time.perf_counter() - start if due else 0.0
        return result

    def in_plain_python(self, *arguments: Any) -> Any:
        with np.errstate(over="ignore"):  # machine words wrap round, as they do when compiled
            return self.__wrapped__(*(map(_as_views, arguments) if self._elementwise else arguments))

    def _is_ready(self, arguments: tuple[Any, ...], wait: bool) -> bool:
        if self._cached:
            return True
        self._compiler = self._compiler or _compile_in_background(self.__wrapped__, arguments)
        while self._compiler.poll() is None and wait:
            check_time()
            time.sleep(0.05)
        return self._compiler.returncode is not None


def kernel(function: Function) -> Function:
    """Mark an entry point. Keep each call short: neither the time limit nor Ctrl-C reaches inside one."""
    return cast(Function, _Kernel(function, elementwise=False))


def elementwise_kernel(function: Function) -> Function:
    """One that reads its vectors and matrices only element by element, and never overflows.

    In plain Python it gets them as memory views, which is several times faster.
    """
    return cast(Function, _Kernel(function, elementwise=True))
