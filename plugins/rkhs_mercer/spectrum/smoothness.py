"""The law by which eigenvalues fall, from the kernel's smoothness on the diagonal.

Let Φ be the feature map, and let a high difference with step h have ‖ΔₕᵐΦ(x)‖² ≈ c(x)·hᵃ. In D dimensions
the eigenvalues then fall like j^(−1−a/D), if (c·w)^(D/(D+a)) is integrable. The order a is read off steps
far below any scale of the formula, in ball arithmetic. The computed eigenvalues play no part.
"""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise

import numpy as np
from flint import arb, fmpq

from rkhs_mercer.cost import allows_balls
from rkhs_mercer.eigen.product import along, factors_of, inner_point
from rkhs_mercer.eigen.rotations import HEIGHT, HEIGHTS
from rkhs_mercer.eigen.solve import Operator
from rkhs_mercer.measure import inside
from rkhs_studio.caches import cached
from rkhs_studio.calculus import SECOND, FeasibleSet, attempt, interval, is_analytic, region_of, scanned
from rkhs_studio.formula import (
    SQUARED_DISTANCE,
    Axis,
    Box,
    FiniteSet,
    Node,
    Round,
    Symbol,
    balls,
    call,
    minus,
    substitute,
    switches,
    variables,
    with_products,
    working_precision,
)
from rkhs_studio.numerics import zeros
from rkhs_studio.tolerances import SIX_DIGITS
from rkhs_studio.words import superscript

#: Differences of order m see any a below 2m.
_DIFFERENCES = (1, 3, 6, 12)
#: The longest step is 2 to the power of minus this over 2m.
_DEPTH = 400
_SHARES = (0.3719, 0.7283)
_MAX_PIECES = 12


@dataclass(frozen=True)
class Decay:
    """λⱼ falls like j^(−power)·(log j)^logs. Without an `order` k is analytic, and they fall faster."""

    order: Fraction | None
    dimension: int
    power: Fraction = Fraction(0)
    logs: Fraction = Fraction(0)

    @classmethod
    def of_order(cls, order: Fraction, dimension: int) -> "Decay":
        return cls(order, dimension, 1 + order / dimension)

    def law(self, as_fraction: bool = False) -> str:
        logarithm = " " + power_text("(log j)", self.logs, as_fraction) if self.logs else ""
        return power_text("j", -self.power, as_fraction) + logarithm


def power_text(base: str, power: Fraction, as_fraction: bool = False) -> str:
    if as_fraction and power.denominator == 1:
        return base + "⁻" * (power < 0) + superscript(abs(power.numerator))
    is_decimal = power.denominator > 100 or (1000 % power.denominator == 0 and not as_fraction)
    return f"{base}^({'−' * (power < 0)}{f'{float(abs(power)):.6g}' if is_decimal else abs(power)})"


@cached(32)
def decay_of(operator: Operator) -> Decay | None:
    """None where the smoothness is not clear, or does not settle the law."""
    kernel, density, domain = operator.kernel, operator.density, operator.domain
    if isinstance(domain, FiniteSet) or not allows_balls(kernel):
        return None
    if operator.profile is not None:
        around = substitute(operator.profile, {HEIGHT.name: call("cos", minus(Symbol("x1"), Symbol("y1")))})
        if _order_at(around, 0.0, 1.0, most=1) == math.inf and _is_analytic(operator.profile, HEIGHTS):
            return Decay(None, operator.dimension - 1)
        order = _order_at(around, 0.0, 1.0)
        return Decay.of_order(order, operator.dimension - 1) if isinstance(order, Fraction) else None
    if isinstance(domain, Box) and domain.dimension == 1:
        return _on_interval(kernel, density, domain.axes[0])
    if isinstance(domain, Box) and (k := factors_of(kernel, domain)) and (w := factors_of(density, domain)):
        return _of_product([_on_interval(*factor) for factor in zip(k, w, domain.axes, strict=True)])
    return _in_space(kernel, density, domain)


def _is_analytic(kernel: Node, region: FeasibleSet) -> bool:
    return not switches(kernel) or bool(attempt(SECOND / 10, lambda: is_analytic(kernel, region).proved))


def _is_analytic_on(kernel: Node, axes: tuple[Axis, ...]) -> bool:
    """On the closed box, which must be bounded."""
    closed = Box(tuple(replace(axis, has_start=True, has_stop=True) for axis in axes))
    return all(math.isfinite(axis.high - axis.low) for axis in axes) and _is_analytic(
        kernel, region_of(closed)
    )


@cached(32)
def _on_interval(kernel: Node, density: Node, axis: Axis) -> Decay | None:
    """The roughest piece of the diagonal sets the law."""
    if not switches(kernel):
        return Decay(None, 1) if _is_analytic_on(kernel, (axis,)) else None
    lines = _marks(kernel) + switches(density)
    low, high = scanned(axis)
    places = inside(np.concatenate([[], *(zeros(line, low, high) for line in lines)]), low, high)
    if len(places) >= _MAX_PIECES:
        return None
    if _order_at(kernel, *_within(axis.low, axis.high, _SHARES[0]), most=1) == math.inf and _is_analytic_on(
        kernel, (axis,)
    ):
        return Decay(None, 1)
    pieces = list(pairwise([axis.low, *places.tolist(), axis.high]))
    if (order := _least_order(kernel, pieces)) is None:
        return None
    if lines or variables(density) or math.isinf(axis.high - axis.low):
        ends = (side for piece in pieces for side in (piece, piece[::-1]))
        if not all(_is_integrable(kernel, density, *side, order, 1) for side in ends):
            return None
    return Decay.of_order(order, 1)


def _least_order(kernel: Node, pieces: list[tuple[float, float]]) -> Fraction | None:
    """None unless each piece has one order, and one of them is finite."""
    orders = [{_order_at(kernel, *_within(*piece, share)) for share in _SHARES} for piece in pieces]
    if any(None in some or len(some) > 1 for some in orders):
        return None
    return min((order for (order,) in orders if isinstance(order, Fraction)), default=None)


def _marks(kernel: Node) -> list[Node]:
    """The switches on the diagonal. A difference of x and y vanishes all along it, and marks no place."""
    marking = (
        switch for switch in switches(kernel) if len(variables(switch)) == 1 or not _is_difference(switch)
    )
    return list(dict.fromkeys(substitute(switch, {"y1": Symbol("x1")}) for switch in marking))


def _is_difference(switch: Node) -> bool:
    places = ({"x1": fmpq(n, 97), "y1": fmpq(n, 97)} for n in (-131, 17, 59, 283))
    return all(balls.sign(balls.evaluate(switch, place)) in (0, None) for place in places)


def _within(start: float, stop: float, share: float) -> tuple[float, float]:
    """A place between the ends, and a length that suits it."""
    if math.isinf(stop - start):
        start = start if math.isfinite(start) else min(stop, 1) - 2
        stop = stop if math.isfinite(stop) else start + 2
    return start + share * (stop - start), stop - start


def _of_product(factors: list[Decay | None]) -> Decay | None:
    """Each further factor that is as rough as the roughest brings a power of log j."""
    known = [factor for factor in factors if factor]
    if len(known) < len(factors):
        return None
    if not (orders := [factor.order for factor in known if factor.order]):
        return Decay(None, len(known))
    decay = Decay.of_order(min(orders), 1)
    return replace(decay, logs=decay.power * (orders.count(min(orders)) - 1))


def _in_space(kernel: Node, density: Node, domain: Box | Round) -> Decay | None:
    """A kernel that is rough only through the distance is so in every direction alike."""
    dimension = domain.dimension
    axes = domain.axes if isinstance(domain, Box) else (interval(-1, 1),) * dimension
    is_bounded = math.isfinite(axes[0].high - axes[0].low)
    if _is_analytic_on(kernel, axes):
        return Decay(None, dimension)
    marks = switches(with_products(kernel, dimension))
    if not marks or any(variables(switch) != {SQUARED_DISTANCE.name} for switch in marks):
        return None
    through = inner_point(domain.window()) * (1 if isinstance(domain, Box) else 1 / dimension)
    order = _order_at(along(kernel, 0, through), float(through[0]), float(np.ptp(domain.window()[0])))
    if not isinstance(order, Fraction):
        return None
    if isinstance(domain, Round) or not is_bounded:  # Here the density is radial.
        on_ray = along(kernel, 0, 0 * through), along(density, 0, 0 * through)
        ends = (1.0, 0.0) if is_bounded else (math.inf, 0.0)
        if not _is_integrable(*on_ray, *ends, order, dimension):
            return None
    return Decay.of_order(order, dimension)


@cached(256)
def _order_at(kernel: Node, place: float, length: float, most: int = 12) -> Fraction | float | None:
    """a, or infinity if differences up to order `most` see no roughness, or None if it is no power."""
    for m in (m for m in _DIFFERENCES if m <= most):
        depth = _DEPTH // (2 * m)
        with working_precision(_bits(m)):
            steps = (
                balls.to_value(2.0 ** math.floor(math.log2(length))) / 2 ** (n * depth) for n in (1, 2, 3)
            )
            sizes = [_squared_difference(kernel, balls.to_value(place), step, m) for step in steps]
            if not all(size.is_finite() for size in sizes):
                return None
            if not all(size > 0 for size in sizes):
                continue
            rough, fine = (float((a / b).log() / arb(2).log()) / depth for a, b in pairwise(sizes))
        if fine < 2 * m - 0.02:
            is_power = abs(fine - rough) < SIX_DIGITS < fine
            return Fraction(fine).limit_denominator(10_000) if is_power else None
    return math.inf


def _bits(m: int) -> int:
    return 3 * _DEPTH * (m + 1) // m + 200


def _squared_difference(kernel: Node, place: fmpq, step: fmpq, m: int) -> arb:
    """‖ΔₕᵐΦ(x)‖², for a symmetric kernel."""
    weights = [(-1) ** i * math.comb(m, i) for i in range(m + 1)]
    total = arb(0)
    for i in range(m + 1):
        for j in range(i + 1):
            value = balls.ball(kernel, {"x1": place + i * step, "y1": place + j * step})
            total += value * (weights[i] * weights[j] * (1 if i == j else 2))
    return total


def _is_integrable(
    kernel: Node, density: Node, end: float, other: float, order: Fraction, dimension: int
) -> bool:
    """Whether the integral of (c·w)^(D/(D+a)) over each further octave towards an end falls like a power."""
    m = next(m for m in _DIFFERENCES if 2 * m > order)
    masses = []
    with working_precision(_bits(m)):
        for octave in (10, 20):
            if math.isinf(end):
                size = balls.to_value(2.0**octave + (abs(other) if math.isfinite(other) else 0))
                place, volume, step = size * int(math.copysign(1, end)), size**dimension, fmpq(1)
            else:
                volume = step = balls.to_value(min(abs(other - end), 1) / 2**octave)
                place = balls.to_value(end) + step * (1 if other > end else -1)
            # A long step sees a smooth part too, which under a heavy tail can have the larger eigenvalues.
            steps = step / 2 ** (_DEPTH // m), step / (2 * m)
            strength = sum(_squared_difference(kernel, place, h, m) / arb(h) ** float(order) for h in steps)
            strength = (strength * balls.ball(density, {"x1": place})).abs_upper()
            masses.append(strength ** (dimension / float(dimension + order)) * volume)
        return bool(masses[1] <= masses[0] * 0.75)
