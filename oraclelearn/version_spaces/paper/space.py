"""The steps of Figure 2 as Section 4.3 computes them. No query or name is found but by prefix search."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property

import numpy as np

from oraclelearn.classes.base import ConceptClass
from oraclelearn.errors import InputError, NotInClass, Stopped
from oraclelearn.observations import Evidence
from oraclelearn.protocols import EQ, Protocol
from oraclelearn.version_spaces.base import Choice
from oraclelearn.version_spaces.hash.drawing import Sample
from oraclelearn.version_spaces.hash.names import Names
from oraclelearn.version_spaces.paper import guarantee as sizes
from oraclelearn.version_spaces.paper.counts import Kept, membership
from oraclelearn.version_spaces.paper.drawn import DrawnThreshold
from oraclelearn.version_spaces.paper.guarantee import CERTIFIED, PROMISED, RESOLUTION, SOUGHT, Guarantee
from oraclelearn.version_spaces.search import no_query
from oraclesolvers.bits import to_text
from oraclesolvers.calls import Call, level_name, observing
from oraclesolvers.counting import sample
from oraclesolvers.graph import Graph
from oraclesolvers.prefix_search import Oracle, oracle_of, prefix_search
from oraclesolvers.qbf import QbfSolver
from oraclesolvers.sat import difference
from oraclesolvers.threshold import ExactCodingThreshold, Threshold

MAX_INPUTS, MAX_NAME_BITS = 12, 64
MAX_CODED_INPUTS, MAX_CODED_BITS = 4, 6  # with δ = 0
ONE_CELL_BITS = 20  # a set of names up to this size is one cell, which serves all the draws of a round
ROUGH_NAMES = 128  # tell whether it is


class PaperSpace:
    """V(S, W). `questions` has a line for each oracle call, for its reader to clear."""

    def __init__(
        self,
        concepts: ConceptClass,
        protocol: Protocol,
        evidence: Evidence,
        rng: np.random.Generator,
        guarantee: Guarantee,
    ) -> None:
        types = [one for one in protocol.types if not (one == EQ and protocol.eq_by_tests)]
        if not types:
            raise InputError(
                "this target meets eq only by tests, which remove no name: add mem to the protocol"
            )
        hypotheses = protocol.hypotheses if protocol.takes_hypotheses else concepts
        if not isinstance(hypotheses, ConceptClass):
            raise InputError("prefix search needs hypotheses with a size, as in dnf:terms=4")
        inputs, bits = (MAX_INPUTS, MAX_NAME_BITS) if guarantee.delta else (MAX_CODED_INPUTS, MAX_CODED_BITS)
        if concepts.inputs > inputs or concepts.name_bits > bits:
            engine = "the paper engine" if guarantee.delta else "with delta 0, the paper engine"
            raise Stopped(
                f"{engine} takes at most {inputs} inputs and names of {bits} bits, and this class has "
                f"{concepts.inputs} and {concepts.name_bits:,}"
            )
        self.concepts, self.protocol, self.evidence = concepts, protocol, evidence
        self._rng, self._guarantee, self._names = rng, guarantee, Names(concepts, evidence)
        self._apart = Kept.apart_from(concepts)
        self._kept = [Kept.by_answers(one, hypotheses, concepts) for one in types]
        self._bits = float(self._names.width)
        self.questions: list[str] = []

    def update(self) -> None:
        """S ← S ∪ {(q, a)}"""
        self._names.update()
        self._members = membership(self.concepts, self.evidence, self._names.collapsed)
        vars(self).pop("_cell", None)
        vars(self).pop("_size", None)

    def collapse(self, name: int) -> None:
        """W ← W ∪ {u}. After a wrong estimate, W may have its concept already, and must not lose it."""
        concept = self.concepts.concept
        if all(difference(concept(name), concept(other)) is not None for other in self._names.collapsed):
            self._names.collapse(name)
        self.update()

    def some_name(self) -> int:
        name = self._logged(self._name_oracle(), "a name")(0, 0)
        if name is None:
            raise NotInClass("no member of the class fits the answers")
        return name

    def has_other_than(self, name: int) -> bool:
        return self._logged(self._name_oracle(unlike=name), "a name of another concept")(0, 0) is not None

    def first_name(self, known: int) -> int:
        return _found(
            prefix_search(self.concepts.name_bits, self._logged(self._name_oracle(), "a name"), known)
        )

    def bits_left(self) -> float:
        """Exact if the names are one cell. No step of Figure 2 rests on it."""
        if not self._guarantee.delta:
            return math.log2(self._size)
        return self._bits if self._cell is None else math.log2(len(self._cell))

    def bias(self) -> tuple[float, Callable[[], int]]:
        """Lemma 21 (1): 1 - b/t, by bisection. And (2): the search for a name of about that weight."""
        threshold, t = self._threshold(self._apart, sizes.names_for_bias)

        def oracle(d: int) -> Oracle:
            return self._logged(threshold.at_most(d), f"a name unlike at most {d:,} of {t:,} names")

        def heavy_name() -> int:
            return _found(prefix_search(self._apart.bits.width, oracle(most)))

        least, most = _bisect(oracle, 0, t - 1, RESOLUTION * t if self._guarantee.delta else 0)
        return 1 - (least + most) / (2 * t), heavy_name

    def good_query(self) -> Choice:
        """Lemma 21 (3). The general dimension p is not known, so 1, 2, 4 and so on are tried."""
        p = 1
        while True:
            for kept in self._kept:
                oracle, t = self._removing(kept, p, SOUGHT, "a")
                bits = prefix_search(kept.bits.width, oracle)
                if bits is not None and self._is_certified(kept, p, bits):
                    self._guarantee.p = max(self._guarantee.p, p)
                    return Choice(kept.bits.query(bits), float(PROMISED / p), by_prefix_search=True)
            if t * SOUGHT <= p:  # one name was all that was asked for
                raise no_query(self.protocol)
            p *= 2

    def _is_certified(self, kept: Kept, p: int, bits: int) -> bool:
        """On names that had no part in the search."""
        if not self._guarantee.delta:
            return True
        return self._removing(kept, p, CERTIFIED, "afresh, a")[0](bits, kept.bits.width) is not None

    def _removing(self, kept: Kept, p: int, share: Fraction, words: str) -> tuple[Oracle, int]:
        threshold, t = self._threshold(kept, lambda chance: sizes.names_for_goodness(p, chance))
        d = math.floor((1 - share / p) * t)
        about = f"p = {p}: {words} {kept.bits.type.name} query that keeps at most {d:,} of {t:,} names"
        return self._logged(threshold.at_most(d), about), t

    def _threshold(self, kept: Kept, enough: Callable[[float], int]) -> tuple[Threshold, int]:
        """Lemma 20's oracle, and the number of names that it counts among."""
        if not self._guarantee.delta:
            return ExactCodingThreshold(kept.count(self._members)), self._size
        names = self._draw(enough(self._guarantee.spend()))
        return DrawnThreshold(kept, names), len(names)

    @cached_property
    def _size(self) -> int:
        """t, by bisection with the coding lemma's oracle."""
        threshold = ExactCodingThreshold(self._members)

        def oracle(d: int) -> Oracle:
            return self._logged(threshold.at_most(d), f"a code for at most {d} names")

        _, size = _bisect(oracle, 1, round(2**self._bits))
        self._bits = math.log2(size)
        return size

    @cached_property
    def _cell(self) -> list[int] | None:
        rough = Sample(self._bits)
        rough.grow(self._names, ROUGH_NAMES, self._rng)
        self._bits = rough.bits
        if rough.whole or rough.bits > ONE_CELL_BITS:
            return rough.names if rough.whole else None
        return self._names.cell(0, self._bits, self._rng)

    def _draw(self, count: int) -> list[int]:
        """Or all the names, if they are no more. Then the count is exact."""
        cell = self._cell
        if cell is None:
            codes = self._names.codes(self._bits, hashed=True)
            return codes.decode(sample(codes, self._rng, count, sizes.SKEW, self._guarantee.spend()))
        if len(cell) <= count:
            return cell
        return [cell[i] for i in self._rng.integers(len(cell), size=count).tolist()]

    def _name_oracle(self, unlike: int | None = None) -> Oracle:
        graph, members = Graph(), self._members
        v, w, z = map(graph.inputs, (members.v_bits, members.w_bits, members.z_bits))
        solver = QbfSolver(graph)
        solver.require(graph.apply(members.relation, v + w + z)[0], *[z] * bool(z))
        if unlike is not None:
            x = graph.inputs(self.concepts.inputs)
            solver.require(
                graph.xor(self.concepts.evaluate(graph, v, x), *graph.apply(self.concepts.concept(unlike), x))
            )
        return oracle_of(solver, v)

    def _logged(self, oracle: Oracle, about: str) -> Oracle:
        def ask(prefix: int, length: int) -> int | None:
            start = f", starting {to_text(prefix, length)}" * bool(length)

            def note(call: Call) -> None:
                self.questions.append(f"{level_name(call.level)}: {about}{start}? {call.verdict.value}")

            with observing(note):
                return oracle(prefix, length)

        return ask


def _bisect(oracle: Callable[[int], Oracle], least: int, most: int, slack: float = 0) -> tuple[int, int]:
    """Lemma 20 (2): bounds on the least threshold that is accepted."""
    while most - least > slack:
        d = (least + most) // 2
        least, most = (d + 1, most) if oracle(d)(0, 0) is None else (least, d)
    return least, most


def _found(bits: int | None) -> int:
    assert bits is not None
    return bits
