"""Integrals whose tails lie far beyond the range of floats, such as that of 1/(x·log²x)."""

import math
from collections.abc import Callable

from flint import arb

from rkhs_studio.tolerances import BELOW_ROUNDING, SOLVER_ROUNDING

_STEPS = (1 / 8, 1 / 48, 1 / 256)
_FIRST, _LAST = -4.0, 100.0


def over_scales(integrand: Callable[[arb], arb], start: arb, way: int) -> tuple[float, float]:
    """The integral of a nonnegative function between `start` and infinity (way 1) or 0 (way −1), and its
    error. Both are NaN where it fails. The precision must be at least 256 bits.

    With x = start·exp(±u) and u = exp(s − e⁻ˢ), a power of x falls off doubly exponentially in s, and a power
    of log x geometrically, so that the last two nodes tell the rest.
    """
    for step in _STEPS:
        value, error, has_ended = _trapezoids(integrand, start, way, step)
        if not has_ended or error <= SOLVER_ROUNDING * value:
            break
    return value, error


def _trapezoids(
    integrand: Callable[[arb], arb], start: arb, way: int, step: float
) -> tuple[float, float, bool]:
    """The integral, its error, and whether the nodes reached the end of it."""
    parts: list[arb] = []
    total = arb(0)
    for count in range(round((_LAST - _FIRST) / step)):
        s = arb(step) * count + _FIRST
        u = (s - (-s).exp()).exp()
        x = (start * (way * u).exp()).mid()
        part = integrand(x) * abs(x) * u * (1 + (-s).exp()) * step
        if not (part.is_finite() and part.rad() <= BELOW_ROUNDING * (total + abs(part.mid()))):
            break
        parts.append(part.mid())
        total += parts[-1]
        if s > 0 and parts[-1] <= BELOW_ROUNDING * total:
            return float(total), _halving_error(parts, total), True
    if len(parts) < 3 or not 0 < parts[-1] < parts[-2] < parts[-3]:
        return math.nan, math.nan, False
    rest, other = (parts[-1] * b / (a - b) for a, b in (parts[-2:], parts[-3:-1]))
    return float(total + rest), float(100 * abs(rest - other)) + SOLVER_ROUNDING * float(total + rest), False


def _halving_error(parts: list[arb], total: arb) -> float:
    """Twice the nodes give nearly twice the digits."""
    if not total > 0:
        return 0.0
    return math.pow(abs(2 * sum(parts[::2]) / total - 1), 1.5) * float(total)
