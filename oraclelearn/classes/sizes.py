"""An unbounded class as a sequence of bounded ones."""

from collections.abc import Iterator
from itertools import count

from oraclelearn.classes.base import AnyClass, ConceptClass, Unbounded
from oraclelearn.classes.circuit import Circuits
from oraclelearn.classes.dnf import Dnf


def sizes(concepts: AnyClass) -> Iterator[ConceptClass]:
    """Ever larger classes that together make up this one."""
    if not isinstance(concepts, Unbounded):
        return iter([concepts])
    if concepts.form == "circuit":
        return (Circuits(concepts.inputs, gates) for gates in count())
    return (Dnf(concepts.inputs, terms, negated=concepts.form == "cnf") for terms in count(1))
