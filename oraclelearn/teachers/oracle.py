"""A learner's whole view of its target."""

from abc import ABC, abstractmethod

from oraclelearn.evidence import Evidence
from oraclelearn.protocols import Answer, Protocol, Query


class Oracle(ABC):
    """Counted queries about one output."""

    def __init__(self, inputs: int, protocol: Protocol, evidence: Evidence) -> None:
        self.inputs, self.protocol, self.evidence = inputs, protocol, evidence

    @abstractmethod
    def ask(self, query: Query) -> Answer:
        """Ask a query of the protocol, and add what it shows to the evidence. A repeat is free.

        Where Eq is met by random tests, each test joins the evidence, and a "yes" does not.
        """
