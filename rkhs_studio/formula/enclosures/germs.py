"""Functions near a point, as quotients of polynomials in quantities whose behavior there is known.

Common factors cancel exactly. What is still 0/0 then is decided by orders of magnitude, or not at all.
"""

from __future__ import annotations

import math
from collections import defaultdict
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from rkhs_studio.formula.enclosures import balls
from rkhs_studio.formula.enclosures.balls import Value

_MAX_ATOMS = 40
_MAX_PRODUCTS = 30_000
_MAX_DEGREE = 200
_RING = fmpq_mpoly_ctx.get(("a", _MAX_ATOMS), "lex")
_GENERATORS = _RING.gens()

#: For each atom of a sum, the reciprocal of the power in which it leads.
Weights = dict[int, Fraction]
#: Atoms with their powers.
Monomial = tuple[tuple[int, int], ...]


class NoLimit(ArithmeticError):
    """No limit is proved."""


def _product(left: fmpq_mpoly, right: fmpq_mpoly) -> fmpq_mpoly:
    if len(left) * len(right) > _MAX_PRODUCTS or left.total_degree() + right.total_degree() > _MAX_DEGREE:
        raise NoLimit
    return left * right


@dataclass(frozen=True)
class Germ:
    """A quotient in lowest terms."""

    top: fmpq_mpoly
    bottom: fmpq_mpoly

    @staticmethod
    def of(top: fmpq_mpoly, bottom: fmpq_mpoly) -> Germ:
        if bottom.is_zero():
            raise NoLimit
        common = top.gcd(bottom) * bottom.leading_coefficient()
        return Germ(top / common, bottom / common)

    def factors(self) -> list[tuple[Germ, int]]:
        """A constant and irreducible polynomials, each with its power."""
        (above, top), (below, bottom) = self.top.factor(), self.bottom.factor()
        powers = [*top, *((factor, -int(count)) for factor, count in bottom)]
        polynomials = [(Germ(part, _RING.constant(1)), int(n)) for part, n in powers]
        return [(constant(above / below), 1), *polynomials]

    def __add__(self, other: Germ) -> Germ:
        top = _product(self.top, other.bottom) + _product(other.top, self.bottom)
        return Germ.of(top, _product(self.bottom, other.bottom))

    def __neg__(self) -> Germ:
        return Germ(-self.top, self.bottom)

    def __sub__(self, other: Germ) -> Germ:
        return self + -other

    def __mul__(self, other: Germ) -> Germ:
        return Germ.of(_product(self.top, other.top), _product(self.bottom, other.bottom))

    def __truediv__(self, other: Germ) -> Germ:
        return self * Germ(other.bottom, other.top)

    def __pow__(self, exponent: int) -> Germ:
        if exponent < 0:
            return constant(1) / self**-exponent
        if exponent > _MAX_DEGREE:
            raise NoLimit
        power = constant(1)
        for _ in range(exponent):
            power *= self
        return power


def constant(value: Any) -> Germ:
    return Germ(_RING.constant(balls.to_value(value)), _RING.constant(1))


@dataclass(frozen=True)
class GermAtom:
    """A bounded quantity. `value` holds its limit, or without `has_limit` all that it comes close to."""

    value: Value
    has_limit: bool = True
    #: 1 if it is at least 0 nearby, −1 if at most, and 0 if that is not known.
    sign: int = 0
    #: |atom| ≤ C·|origin|^upper and |atom| ≥ c·|origin|^lower. If the two powers are equal, C = c = 1.
    origin: Germ | None = None
    upper: Fraction | None = None
    lower: Fraction | None = None


@dataclass
class _Size:
    """An absolute value as a unit times powers of polynomials that may vanish, or a bound of that form."""

    #: None where the product is only a bound, or the unit has no limit.
    unit: Value | None
    bases: dict[str, fmpq_mpoly] = field(default_factory=dict)
    powers: dict[str, Fraction] = field(default_factory=lambda: defaultdict(Fraction))


def _is_negligible(shares: Weights) -> bool:
    """Whether a monomial in atoms that vanish, with these weighted degrees, is small beside the gauge."""
    degree = sum(shares.values())
    return degree > 1 or (degree == 1 and not all(shares.values()))


class Germs:
    """The atoms at one point, and the limits of germs in them."""

    def __init__(self) -> None:
        self.atoms: dict[int, GermAtom] = {}
        #: Polynomials that are 0 wherever the formula is defined, such as s² − u for s = √u.
        self.relations: list[fmpq_mpoly] = []

    def new(self, atom: GermAtom) -> Germ:
        index = _MAX_ATOMS - 1 - len(self.atoms)  # A later atom leads, so a relation removes its powers.
        if index < 0 or not balls.is_finite(atom.value):
            raise NoLimit
        self.atoms[index] = atom
        return Germ(_GENERATORS[index], _RING.constant(1))

    def is_regular(self, germ: Germ) -> bool:
        return bool(balls.sign(self._value(germ.bottom)[0]))

    def enclosure(self, germ: Germ) -> tuple[Value, bool]:
        """What a regular germ comes close to, and whether that is a limit."""
        (top, top_settles), (bottom, bottom_settles) = self._value(germ.top), self._value(germ.bottom)
        return top / bottom, top == 0 or (top_settles and bottom_settles)

    def limit(self, germ: Germ) -> Value | None:
        """The finite limit, if one is proved."""
        if (value := self._limit(germ)) is not None:
            return value
        top, bottom = germ.top, germ.bottom
        for relation in reversed(self.relations):
            top, bottom = top % relation, bottom % relation
        if len(top) + len(bottom) > _MAX_PRODUCTS:  # Its factors could take hours.
            raise NoLimit
        if (top, bottom) == (germ.top, germ.bottom):  # Saves time only.
            return None
        return self._limit(Germ.of(top, bottom))

    def sign(self, germ: Germ) -> int:
        """1 if the germ is at least 0 nearby, −1 if at most, and 0 if that is not known."""
        sign = 1
        for polynomial in (germ.top, germ.bottom):
            content, factors = polynomial.factor()
            sign *= balls.sign(content) or 0
            for factor, count in factors:
                sign *= self._sign_of_factor(factor) if count % 2 else 1
        return sign

    def _limit(self, germ: Germ) -> Value | None:
        if self.is_regular(germ):
            value, has_limit = self.enclosure(germ)
            return value if has_limit else None
        size = _Size(fmpq(1))
        self._gather(germ, Fraction(1), size)
        powers = [(size.bases[key], power) for key, power in size.powers.items() if power]
        if powers:
            return fmpq(0) if self._is_squeezed(powers) else None
        sign = self.sign(germ)
        return sign * size.unit if sign and size.unit is not None else None

    def _vanishing(self) -> list[int]:
        return [index for index, atom in self.atoms.items() if atom.value == 0]

    def _value(self, polynomial: fmpq_mpoly) -> tuple[Value, bool]:
        total, has_limit = fmpq(0), True
        for powers, term in polynomial.subs(dict.fromkeys(self._vanishing(), 0)).terms():
            for index, atom in self.atoms.items():
                if powers[index]:
                    term *= balls.power(atom.value, fmpq(powers[index]))
                    has_limit &= atom.has_limit
            total += term
        return total, has_limit

    def _atom_of(self, factor: fmpq_mpoly) -> GermAtom | None:
        return next((atom for index, atom in self.atoms.items() if factor == _GENERATORS[index]), None)

    def _sign_of_factor(self, factor: fmpq_mpoly) -> int:
        if sign := balls.sign(self._value(factor)[0]):
            return sign
        if atom := self._atom_of(factor):
            return atom.sign
        return self._leading(factor)[1]

    def _gather(self, germ: Germ, power: Fraction, size: _Size) -> None:
        """Multiplies `size` by |germ|^power, or by a bound on that."""
        for polynomial, way in ((germ.top, power), (germ.bottom, -power)):
            content, factors = polynomial.factor()
            for factor, count in [(_RING.constant(content), 1), *factors]:
                exponent, atom = way * int(count), self._atom_of(factor)
                value, has_limit = self._value(factor)
                scale = atom and (atom.upper if exponent > 0 else atom.lower)
                if balls.sign(value):
                    part = balls.power(abs(value), balls.to_value(exponent))
                    size.unit = size.unit * part if has_limit and size.unit is not None else None
                elif atom and atom.origin and scale:
                    size.unit = size.unit if atom.upper == atom.lower else None
                    self._gather(atom.origin, exponent * scale, size)
                else:
                    size.bases[str(factor)] = factor
                    size.powers[str(factor)] += exponent

    def _is_squeezed(self, powers: list[tuple[fmpq_mpoly, Fraction]]) -> bool:
        """Whether a product of powers tends to 0.

        Each divisor is at least a multiple of a gauge Σ|aᵢ|^(1/wᵢ), and each factor at most a power of it.
        """
        gauges: list[Weights] = []
        orders: list[Fraction] = []
        for base, power in powers:
            if power < 0:
                if not (weights := self._leading(base)[0]):
                    return False
                scale = max(weights.values())
                weights = {index: weight / scale for index, weight in weights.items()}
                if weights not in gauges:
                    if any(weights.keys() & other.keys() for other in gauges):
                        return False
                    gauges.append(weights)
                    orders.append(Fraction(0))
                orders[gauges.index(weights)] += power / scale
        has_spare = False
        for base, power in powers:
            if power > 0:
                gains = [self._order(base, weights, gauges) for weights in gauges]
                has_spare |= not any(gains) and self._value(base)[0] == 0
                orders = [order + power * gain for order, gain in zip(orders, gains, strict=True)]
        return all(order >= 0 for order in orders) and (has_spare or any(orders))

    def _order(self, polynomial: fmpq_mpoly, weights: Weights, gauges: list[Weights]) -> Fraction:
        """A power of one gauge that bounds the polynomial. The powers of all gauges hold together."""

        def of_atom(index: int) -> Fraction:
            atom = self.atoms[index]
            if any(index in gauge for gauge in gauges):
                return weights.get(index, Fraction(0))
            if atom.origin and atom.upper and self.is_regular(atom.origin):
                return atom.upper * self._order(atom.origin.top, weights, gauges)
            return Fraction(0)

        return min(
            sum((int(powers[index]) * of_atom(index) for index in self.atoms if powers[index]), Fraction(0))
            for powers in polynomial.monoms()
        )

    def _in_vanishing_atoms(self, polynomial: fmpq_mpoly) -> dict[Monomial, Value]:
        """The polynomial's coefficients at the point, for each monomial in the atoms that tend to 0."""
        vanishing = self._vanishing()
        terms: dict[Monomial, Value] = defaultdict(fmpq)
        for powers, coefficient in polynomial.terms():
            rest = [0 if index in vanishing else power for index, power in enumerate(powers)]
            monomial = tuple((index, int(powers[index])) for index in vanishing if powers[index])
            terms[monomial] += self._value(_RING.term(coefficient, rest))[0]
        return terms

    def _sign_of_term(self, monomial: Monomial, coefficient: Value) -> int:
        odd = (self.atoms[index].sign for index, power in monomial if power % 2)
        return (balls.sign(coefficient) or 0) * math.prod(odd)

    def _leading(self, polynomial: fmpq_mpoly) -> tuple[Weights, int]:
        """Weights with |polynomial| ≥ c·Σ|aᵢ|^(1/wᵢ) nearby, or none; and its sign there, or 0."""
        terms = self._in_vanishing_atoms(polynomial)
        singles = (key[0] for key in terms if len(key) == 1 and balls.sign(terms[key]))
        pure = dict(sorted(singles, reverse=True))
        weights = {index: Fraction(1, power) for index, power in pure.items()}

        signs = {self._sign_of_term((entry,), terms[(entry,)]) for entry in pure.items()}
        if len(signs) != 1 or (signs == {0} and len(pure) > 1):
            return {}, 0
        sign = signs.pop()
        margins = {index: abs(terms[((index, power),)]) for index, power in pure.items()}
        for monomial, coefficient in terms.items():
            shares = {index: power * weights.get(index, Fraction(0)) for index, power in monomial}
            is_pure = len(monomial) == 1 and monomial[0] in pure.items()
            if _is_negligible(shares) or is_pure or self._sign_of_term(monomial, coefficient) * sign > 0:
                continue
            if sum(shares.values()) < 1:
                return {}, 0
            for index, share in shares.items():  # The inequality of the arithmetic and geometric means.
                margins[index] -= abs(coefficient) * balls.to_value(share)
        return (weights, sign) if all(margin > 0 for margin in margins.values()) else ({}, 0)
