"""The version space of a DNF class with a bound on its width alone."""

import numpy as np

from oraclelearn.classes.dnf import Dnf
from oraclelearn.classes.narrow_dnf import NarrowDnf
from oraclelearn.errors import NotInClass
from oraclelearn.evidence import Evidence
from oraclelearn.protocols import Protocol
from oraclelearn.version_spaces.dnf.population import Population
from oraclelearn.version_spaces.dnf.space import DnfSpace
from oraclelearn.version_spaces.symbolic import ConsistentNames

ATTEMPTS = 4


class NarrowDnfSpace(DnfSpace):
    """Terms are free, so a member fits just if each positive example has a term of its own that does."""

    def __init__(
        self, concepts: NarrowDnf, protocol: Protocol, evidence: Evidence, rng: np.random.Generator
    ) -> None:
        super().__init__(concepts, protocol, evidence, rng)
        self._population = Population(concepts.inputs, None, concepts.width, concepts.negated, rng)

    def _refit(self) -> Population:
        self._catch_up(self._population)
        if not self._population.refit(ATTEMPTS):
            self._mend_by_sat()
        return self._population

    def _mend_by_sat(self) -> None:
        negated, examples = self.concepts.negated, self.constraints.examples
        one_term = Dnf(self.concepts.inputs, 1, self.concepts.width, negated)
        negatives = [(x, value) for x, value in examples if value == negated]
        cover = [term for term in self._population.cover(0) if not any(term.holds(x) for x, _ in negatives)]
        for x, value in examples:
            if value != negated and not any(term.holds(x) for term in cover):
                conflict = [(x, value), *negatives]
                name = ConsistentNames(one_term, Evidence(conflict)).find()
                if name is None:
                    unit = "clause" if negated else "term"
                    raise NotInClass(f"the answers need a {unit} wider than {one_term.width}", conflict)
                cover += one_term.cover(name)
        self._population.seat(tuple(cover))
