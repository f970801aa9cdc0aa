"""Intervals with exact ends."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeVar

T = TypeVar("T")
End = Any  # A Fraction, or a float that is infinite.


@dataclass(slots=True, unsafe_hash=True)
class Span:
    """Values between two ends, and strictly so where a flag is False. It unpacks as its two ends."""

    low: End
    high: End
    has_low: bool = True
    has_high: bool = True

    def __iter__(self) -> Iterator[End]:
        return iter((self.low, self.high))

    @property
    def magnitude(self) -> End:
        return max(-self.low, self.high)

    @property
    def is_zero(self) -> bool:
        return bool(self.low == self.high == 0)

    @property
    def ends(self) -> list[tuple[End, bool]]:
        return [(self.low, self.has_low), (self.high, self.has_high)]

    @property
    def signs(self) -> frozenset[int]:
        reaches_down = self.low < 0 or (self.low == 0 and self.has_low)
        reaches_up = self.high > 0 or (self.high == 0 and self.has_high)
        taken = {-1: self.low < 0, 0: reaches_down and reaches_up, 1: self.high > 0}
        return frozenset(sign for sign, is_taken in taken.items() if is_taken)

    def branches(self, yes: T, no: T) -> list[T]:
        """Those that `where` may take, if its test has these values."""
        return [yes] if self.low > 0 or self.high < 0 else [no] if self.is_zero else [yes, no]

    def ball(self) -> Any:
        from flint import arb, fmpq

        if self.magnitude == math.inf:
            return arb.nan()
        low, high = (arb(fmpq(*Fraction(end).as_integer_ratio())) for end in self)
        return low.union(high)


EVERYTHING = Span(-math.inf, math.inf)
