"""What a function does on a range of points: it is constant there, or it follows a pseudorandom function."""

from dataclasses import dataclass, replace

from oraclelearn.csc.prf import Prf
from oraclelearn.csc.regions import Ranges


@dataclass(frozen=True)
class Rule:
    """1 where h(seed, x) is in the lowest `density` of all words. With `lowest_bit`, f(seed, x) instead."""

    density: float
    prf: Prf | None = None  # None for the constants
    seed: int = 0
    lowest_bit: bool = False

    @property
    def window(self) -> tuple[int, int, int]:
        """The rule is low ≤ (word & mask) < high, for this mask, low and high."""
        if self.lowest_bit:
            return 1, 1, 2
        words = 1 << self.prf.inputs if self.prf else 1
        return words - 1, 0, round(self.density * words)

    def disagreement(self, other: "Rule") -> float:
        """The share of points where two rules differ, taking the pseudorandom functions for random."""
        p, q = self.density, other.density
        return abs(p - q) if replace(other, density=p) == self else p * (1 - q) + q * (1 - p)


ZERO, ONE = Rule(0.0), Rule(1.0)


@dataclass(frozen=True)
class Patch:
    rule: Rule
    ranges: Ranges
