"""What is proved about a number."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Bounds:
    """Both are proved. Either may be infinite."""

    lower: float
    upper: float

    @property
    def exact(self) -> bool:
        return self.lower == self.upper

    @property
    def value(self) -> float | None:
        """None unless it is known exactly."""
        return self.lower if self.exact else None

    def __str__(self) -> str:
        if self.exact:
            return "infinite" if math.isinf(self.lower) else str(self.lower)
        return f"at least {self.lower}" if math.isinf(self.upper) else f"{self.lower} to {self.upper}"
