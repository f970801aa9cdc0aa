"""Arithmetic on Σ cᵢ·sᵢ(t) + O(e(t)), with exact constants cᵢ and ever smaller scales sᵢ."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cmp_to_key

from rkhs_studio.calculus.algebra.form import FORM_ONE, FORM_ZERO, Form, constant, total
from rkhs_studio.calculus.algebra.functions import exponential, general_power, logarithm, power
from rkhs_studio.calculus.algebra.region import ANYWHERE
from rkhs_studio.calculus.asymptotics.scales import (
    Scale,
    as_product,
    as_scale,
    compare,
    growth,
    parts_of,
    sign_of,
)
from rkhs_studio.calculus.budget import Intractable, spend

Term = tuple[Scale, Form]
_BY_GROWTH = cmp_to_key(compare)


@dataclass(frozen=True)
class Series:
    """No coefficient is 0. Without an `error`, the terms are the function itself for all large t."""

    terms: tuple[Term, ...]
    error: Scale | None
    #: How many terms are kept.
    length: int

    def like(self, terms: Iterable[Term], errors: Iterable[Scale | None] = ()) -> Series:
        """Another series of this length, from terms in any order and several errors."""
        spend()
        error = max((e for e in errors if e is not None), key=_BY_GROWTH, default=None)
        grouped: dict[Scale, Form] = {}
        for scale, coefficient in terms:
            if error is None or compare(scale, error) > 0:
                grouped[scale] = grouped.get(scale, FORM_ZERO) + coefficient
        kept: list[Term] = []
        for scale in sorted(grouped, key=_BY_GROWTH, reverse=True):
            is_same = bool(kept) and not compare(kept[-1][0], scale)
            kept.append((scale, grouped[scale] + (kept.pop()[1] if is_same else FORM_ZERO)))
        kept = [(scale, coefficient) for scale, coefficient in kept if sign_of(coefficient)]
        error = kept[self.length][0] if len(kept) > self.length else error
        return Series(tuple(kept[: self.length]), error, self.length)

    def constant(self, value: Form) -> Series:
        return self.like([(FORM_ZERO, value)])

    def bound(self) -> Series:
        """Anything that is at most a multiple of this in size."""
        return self.like([], [self.size])

    @property
    def size(self) -> Scale | None:
        """A scale that bounds the series. None stands for exactly 0."""
        return self.terms[0][0] if self.terms else self.error

    @property
    def sign(self) -> int:
        """The sign for all large t."""
        if not self.terms and self.error is not None:
            raise Intractable
        return sign_of(self.terms[0][1]) if self.terms else 0

    def __add__(self, other: Series) -> Series:
        return self.like(self.terms + other.terms, (self.error, other.error))

    def __neg__(self) -> Series:
        return Series(tuple((scale, -value) for scale, value in self.terms), self.error, self.length)

    def __sub__(self, other: Series) -> Series:
        return self + -other

    def __mul__(self, other: Series) -> Series:
        pairs = (self.error, other.size), (self.size, other.error)
        errors = [a + b for a, b in pairs if a is not None and b is not None]
        return self.like(((s + r, a * b) for s, a in self.terms for r, b in other.terms), errors)

    def split(self) -> tuple[tuple[Term, ...], Form, Series]:
        """The terms that grow, the constant, and the rest, which tends to 0."""
        if self.error is not None and growth(self.error) >= 0:
            raise Intractable
        large = tuple(term for term in self.terms if growth(term[0]) > 0)
        small = tuple(term for term in self.terms if growth(term[0]) < 0)
        middle = total(value for scale, value in self.terms if not growth(scale))
        return large, middle, Series(small, self.error, self.length)

    def limit(self) -> Form | None:
        """The limit, or None if it is infinite."""
        return None if self.terms and growth(self.terms[0][0]) > 0 else self.split()[1]

    def into(self, coefficient: Callable[[int], Form]) -> Series:
        """Σ coefficient(n)·εⁿ, for this series ε, which tends to 0."""
        series, raised = self.constant(coefficient(0)), self
        for n in range(1, self.length + 1):
            if raised.size is None:
                break
            series, raised = series + raised * self.constant(coefficient(n)), raised * self
        return series + raised.bound()

    def _relative(self) -> tuple[Scale, Form, Series]:
        """s, c and ε, where the series is c·s·(1 + ε)."""
        if not self.terms:
            raise Intractable
        scale, value = self.terms[0]
        rest = Series(self.terms[1:], self.error, self.length)
        return scale, value, rest * self.like([(-scale, power(value, -1, ANYWHERE))])

    def power(self, exponent: Form) -> Series:
        number = exponent.rational
        whole = number if number is not None and number.denominator == 1 else None
        if whole is not None and 0 <= whole <= 4:
            return self * self.power(exponent - 1) if whole else self.constant(FORM_ONE)
        if not self.terms and sign_of(exponent) > 0:
            return self.like([], [] if self.error is None else [self.error * exponent])
        scale, value, small = self._relative()
        if whole is None and sign_of(value) < 0:
            raise Intractable

        def binomial(n: int) -> Form:
            return binomial(n - 1) * (exponent - (n - 1)) * Fraction(1, n) if n else FORM_ONE

        leading = self.like([(scale * exponent, general_power(value, exponent, ANYWHERE))])
        return leading * small.into(binomial)

    def exp(self) -> Series:
        large = [term for term in self.terms if growth(term[0]) > 0]
        scale = total(as_product(size) * value for size, value in large)
        if self.error is not None and not growth(self.error):
            return self.like([], [scale])
        _, middle, small = self.split()
        leading = self.like([(scale, exponential(middle, ANYWHERE))])
        return leading * small.into(lambda n: constant(Fraction(1, math.factorial(n))))

    def log(self) -> Series:
        scale, value, small = self._relative()
        if sign_of(value) < 0:
            raise Intractable
        large = [(as_scale(powers), coefficient) for powers, coefficient in parts_of(scale)]
        rest = small.into(lambda n: constant(Fraction((-1) ** (n + 1), n) if n else 0))
        return self.like([*large, (FORM_ZERO, logarithm(value, ANYWHERE))]) + rest
