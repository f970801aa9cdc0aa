"""The numbers in a proved sentence: exact, or enclosed and cut to the digits that hold."""

from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from fractions import Fraction

from flint import arb, fmpq

from rkhs_studio.formula.enclosures.balls import to_value

#: A fraction with a longer numerator or denominator is easier to read as a decimal.
_SHORT_BITS = 24


def figure(value: int | Fraction | fmpq | arb, digits: int = 10) -> str | None:
    """A short rational as it is. Anything else is rounded, to no more digits than its ball settles.

    None means that the ball settles no digit. A float is refused, since nothing says how far off it is.
    """
    if isinstance(value, float):
        raise TypeError("A float has no place in a proved sentence.")
    value = to_value(value)
    if isinstance(value, fmpq) and value.height_bits() <= _SHORT_BITS:
        return str(value)
    if isinstance(value, arb) and not value.is_finite():
        return None
    ends = _ends(value, digits)
    for count in range(digits, 0, -1):
        low, high = (_context(count, ROUND_HALF_EVEN).plus(end) for end in ends)
        if low == high:
            return _written(low, digits)
    return None


def lower_figure(value: float | Fraction | fmpq | arb, digits: int = 10) -> str:
    """A decimal that is at most the value. A float is taken exactly, so it must be a bound itself."""
    return _written(_context(digits, ROUND_FLOOR).plus(_ends(to_value(value), digits)[0]), digits)


def upper_figure(value: float | Fraction | fmpq | arb, digits: int = 10) -> str:
    """A decimal that is at least the value."""
    return _written(_context(digits, ROUND_CEILING).plus(_ends(to_value(value), digits)[1]), digits)


def _context(digits: int, rounding: str) -> Context:
    return Context(digits, rounding, Emin=-(10**17), Emax=10**17)


def _ends(value: fmpq | arb, digits: int) -> tuple[Decimal, Decimal]:
    """Decimals on both sides of the value, with ten digits to spare."""
    down, up = _context(digits + 10, ROUND_FLOOR), _context(digits + 10, ROUND_CEILING)
    if isinstance(value, fmpq):
        return down.divide(int(value.p), int(value.q)), up.divide(int(value.p), int(value.q))
    middle, radius, power = map(int, value.mid_rad_10exp(digits + 10))
    return down.scaleb(middle - radius, power), up.scaleb(middle + radius, power)


def _written(number: Decimal, digits: int) -> str:
    number = number.normalize(_context(digits, ROUND_HALF_EVEN))
    return f"{number:f}" if -5 < number.adjusted() < digits else f"{number:e}"
