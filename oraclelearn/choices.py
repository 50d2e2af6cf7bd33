"""Checking the names that a user picks from a list."""

from collections.abc import Iterable

from oraclelearn.errors import InputError


def choose(kind: str, names: str | Iterable[str] | None, known: Iterable[str]) -> list[str]:
    """One name or several, without repeats. None picks all that are known."""
    known = list(dict.fromkeys(known))
    chosen = list(dict.fromkeys([names] if isinstance(names, str) else names or known))
    for name in chosen:
        if name not in known:
            raise InputError(f"unknown {kind} {name!r}: choose from {', '.join(known) or 'none'}")
    return chosen
