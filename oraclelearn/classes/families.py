"""The families whose spec names a different class depending on which sizes it gives."""

from typing import Literal

from oraclelearn.classes.base import AnyClass, Unbounded
from oraclelearn.classes.circuit import Circuits
from oraclelearn.classes.dnf import Dnf
from oraclelearn.classes.narrow_dnf import NarrowDnf


def dnf(inputs: int, terms: int | None = None, width: int | None = None) -> AnyClass:
    """An OR of at most `terms` ANDs, each of at most `width` literals."""
    return _two_level(inputs, terms, width, negated=False)


def cnf(inputs: int, clauses: int | None = None, width: int | None = None) -> AnyClass:
    """An AND of at most `clauses` ORs, each of at most `width` literals."""
    return _two_level(inputs, clauses, width, negated=True)


def circuit(inputs: int, gates: int | None = None, basis: Literal["xaig", "aig"] = "xaig") -> AnyClass:
    """At most `gates` two-input ANDs, and XORs unless the basis is aig. Negations are free."""
    return Unbounded(inputs, "circuit") if gates is None else Circuits(inputs, gates, basis)


def _two_level(inputs: int, terms: int | None, width: int | None, negated: bool) -> AnyClass:
    if terms is not None:
        return Dnf(inputs, terms, width, negated)
    if width is not None:
        return NarrowDnf(inputs, width, negated)
    return Unbounded(inputs, "cnf" if negated else "dnf")
