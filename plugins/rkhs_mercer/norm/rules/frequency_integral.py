"""The value of ∫|f̂|²/S, once it is known to be finite: in closed form, enclosed, or estimated."""

import math
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from flint import acb, arb

from rkhs_mercer.measure import integral
from rkhs_mercer.membership import Quantity
from rkhs_mercer.norm.rules.exact import closed_form
from rkhs_mercer.norm.rules.integrals import exact_integral
from rkhs_mercer.norm.rules.regularity import sobolev_violation
from rkhs_mercer.quadrature import gauss, panel_nodes
from rkhs_mercer.slow_integrals import over_scales
from rkhs_studio.arrays import Vector
from rkhs_studio.calculus import (
    FORM_ZERO,
    HALF,
    LINE,
    SECOND,
    Approach,
    Form,
    Intractable,
    T,
    attempt,
    ball_of,
    coefficients_in,
    fourier_transform,
    is_identical,
    limit,
    nth_derivative,
    steady_part,
    substituted,
    term,
    to_tree,
    total,
    variable,
)
from rkhs_studio.errors import InputError
from rkhs_studio.formula import (
    ONE,
    TWO,
    Axis,
    Envelopes,
    Node,
    as_balls,
    ball_values,
    balls,
    call,
    finite_values,
    midpoints,
    number,
    raw_values,
    working_precision,
)
from rkhs_studio.numerics import complex_value
from rkhs_studio.tolerances import AGREEMENT, BELOW_ROUNDING, NOISE, SOLVER_ROUNDING, SUM_ROUNDING

_X = variable("x1")
_MOST_VALUES = 3000
_SAMPLES = 1 << 16
#: An estimate with a larger relative error is not given.
_USEFUL_ERROR = 0.1


class Part(NamedTuple):
    """A band of frequencies x1, and what is integrated over it."""

    axis: Axis
    integrand: Form


def norm_of_parts(parts: list[Part]) -> tuple[Quantity | None, str, str]:
    """The sum of the integrals, a sentence on where it comes from, and any closed form."""
    exact = attempt(0.5 * SECOND, lambda: total(map(_exact, parts)))
    if exact is not None and (norm := Quantity.enclosed(exact)):
        return norm, "The integral has a closed form.", closed_form(exact)
    with working_precision(96):
        if norm := Quantity.enclosed(sum(map(_enclosed, parts), arb(0))):
            return norm, "The integral is enclosed in ball arithmetic.", ""
    with suppress(InputError, Intractable):
        value, error = np.sum([_estimated(part) for part in parts], axis=0).tolist()
        if error <= _USEFUL_ERROR * value < math.inf:
            return Quantity(value, error), "The integral is estimated by quadrature.", ""
    return None, "The integral is finite, but quadrature does not resolve it.", ""


def _exact(part: Part) -> Form:
    """By an antiderivative or, for an even function on the whole axis, as its own transform at 0."""
    with suppress(Intractable):
        return exact_integral(to_tree(part.integrand), part.axis)
    is_even = is_identical(substituted(part.integrand, {"x1": -_X}), part.integrand).proved
    if not (is_even and (part.axis.low, part.axis.high) == (0, math.inf)):
        raise Intractable
    whole = limit(to_tree(fourier_transform(part.integrand)[0].real), Approach(FORM_ZERO))
    assert whole is not None
    return whole * HALF


def _enclosed(part: Part) -> arb:
    tree, rest = to_tree(part.integrand), arb(0)
    start = balls.ball(part.axis.start)
    if not complex_value(tree, acb(start)).is_finite():  # Saves time only.
        return arb.nan()
    if math.isinf(part.axis.high):
        stop, rest = _tail(tree, math.ceil(part.axis.low) + 1)
    else:
        stop = balls.ball(part.axis.stop)
    if not rest.is_finite():  # Saves time only.
        return rest
    settings = {"rel_tol": arb(2) ** -48, "abs_tol": arb(2) ** -64, "eval_limit": _MOST_VALUES}
    return acb.integral(lambda z, _: complex_value(tree, z), start, stop, **settings).real + rest


def _tail(tree: Node, stop: int) -> tuple[arb, arb]:
    """An end beyond which the integrand falls exponentially and is negligible, and a ball around the rest."""
    for _ in range(12):
        stop *= 2
        if envelope := Envelopes("x1", stop, {}).of(tree, upper=True):
            size, exponent, rate = envelope
            slope = rate + exponent.max(0) / stop  # ωᵖ ≤ Nᵖ·exp(p(ω − N)/N) beyond N.
            rest = size * arb(stop) ** exponent * (rate * stop).exp() / -slope
            if slope < 0 and rest < BELOW_ROUNDING:
                return arb(stop), arb(0).union(rest)
    return arb(stop), arb.nan()


def _estimated(part: Part) -> tuple[float, float]:
    """A tail that falls like a power is taken apart: its steady part in balls, and each wave by itself."""
    from scipy.integrate import quad

    axis, form = part
    if math.isfinite(axis.high) or any(
        one.name in ("exp", "besselk") and one.variables for one in form.walk()
    ):
        with suppress(InputError):
            return integral(to_tree(form), axis)
        if (axis.low, axis.high) != (0, math.inf):
            raise Intractable
        (near, doubt), (far, error) = (_over_scales(form, ONE, way) for way in (-1, 1))
        return near + far, doubt + error + SUM_ROUNDING * (near + far)
    steady, waves = steady_part(form), []
    for monomial, weight in (form - steady).ordered:
        wave = next(one for one, _ in monomial if one.name in ("sin", "cos") and one.variables)
        phase, rate = (float(ball_of(c)) for c in coefficients_in(wave.args[0], "x1"))
        envelope = to_tree(term([*monomial, (wave, -1)], weight))
        waves.append((envelope, rate, phase - (wave.name == "sin") * math.pi / 2))
    cut = number(float(f"{2 * axis.low + 100 / max((abs(rate) for _, rate, _ in waves), default=100):.3g}"))
    value, error = (
        _in_balls(form, axis.low, float(cut.value))
        if waves
        else integral(to_tree(form), Axis(axis.start, cut))
    )
    rest, doubt = _over_scales(steady, cut, 1)
    value, error = value + rest, error + doubt
    for envelope, rate, phase in waves:
        for name, share in (("cos", math.cos(phase)), ("sin", -math.sin(phase))):
            rest, doubt, *_ = quad(
                lambda x, envelope=envelope: float(raw_values(envelope, {"x1": x})),
                float(cut.value), math.inf, weight=name, wvar=rate, epsabs=NOISE * value, full_output=1,
            )  # fmt: skip
            value, error = value + share * rest, error + abs(share) * doubt
    return value, error


def _over_scales(form: Form, start: Node, way: int) -> tuple[float, float]:
    """Out to infinity or in to 0, in balls, which do not underflow."""
    with working_precision(320):
        tree = to_tree(form)
        return over_scales(lambda x: arb(balls.evaluate(tree, {"x1": x})), balls.ball(start), way)


def _in_balls(form: Form, low: float, high: float) -> tuple[float, float]:
    """By two Gauss rules, for waves that cancel in floats."""
    edges = low + (high - low) * np.union1d(np.linspace(0, 1, 33), 2.0 ** np.arange(-40, -5))
    with working_precision(640):
        coarse, fine = (
            float(
                midpoints(ball_values(to_tree(form), {"x1": as_balls(panel_nodes(edges, order))}))
                @ gauss(order)[1]
                @ np.diff(edges)
            )
            for order in (8, 12)
        )
    return fine, abs(fine - coarse) + SUM_ROUNDING * abs(fine)


def sampled_power(function: Node, reach: float, count: int) -> tuple[Vector, Vector]:
    """Frequencies ≥ 0, and |f̂|² by the trapezoidal rule within the reach. What is only rounding is 0."""
    x, step = np.linspace(-reach, reach, count, endpoint=False, retstep=True)
    sizes = abs(np.fft.rfft(finite_values(function, {"x1": x}))) * step
    frequencies = np.arange(len(sizes)) * np.pi / reach
    return frequencies, np.where(sizes > SUM_ROUNDING * sizes.max(), sizes**2, 0)


def reach_of(function: Node) -> float:
    """A distance from 0 beyond which the function seems negligible."""
    x = 2 ** np.arange(-40, 40, 1 / 64)
    heights = np.nan_to_num(abs(raw_values(function, {"x1": np.outer([1, -1], x)}))).max(axis=0)
    shares = (heights / (heights.max() or 1)) ** 2 * x
    return 4 * float(x[shares >= SOLVER_ROUNDING * shares.max()][-1])


def _energy(function: Node, smoothness: Fraction) -> tuple[int, float]:
    """The whole order n next above the smoothness, or else that below it, with ∫f⁽ⁿ⁾²."""

    def of_order(n: int) -> tuple[int, float]:
        return n, integral(call("pow", nth_derivative(function, n), TWO), LINE)[0]

    with suppress(InputError, Intractable):
        if sobolev_violation(function, LINE, math.ceil(smoothness), needs_decay=True) is None:
            return of_order(math.ceil(smoothness))
    return of_order(math.floor(smoothness))


def norm_from_samples(function: Node, density: Form, smoothness: Fraction) -> Quantity | None:
    """An estimate on the line. The error comes from a coarser step and a shorter reach. A feature that the
    samples miss shows in the energy of a high derivative, which adaptive quadrature finds too."""
    sums = []
    try:
        reach, (order, energy) = reach_of(function), _energy(function, smoothness)
        for share, count in ((1, 4 * _SAMPLES), (1, _SAMPLES), (1 / 2, 2 * _SAMPLES), (1, _SAMPLES // 4)):
            frequencies, squares = sampled_power(function, reach * share, count)
            weights = np.where(frequencies > 0, 1, 0.5) * frequencies[1] / np.pi
            heights = finite_values(to_tree(density), {T: frequencies})
            sums.append((weights @ (squares / heights), weights @ (squares * frequencies ** (2 * order))))
    except InputError:
        return None
    (value, seen), (coarse, seen_coarsely), (short, _), (coarsest, _) = sums
    # A kink leaves an error that falls like a power of the step, and so geometrically from rule to rule.
    last, before = abs(value - coarse), abs(coarse - coarsest)
    if last > NOISE * value and not last < 0.9 * before:
        return None
    error = 10 * last + 2 * abs(value - short) + NOISE * value
    if not error < _USEFUL_ERROR * value:
        return None
    is_resolved = abs(seen - energy) <= 10 * abs(seen - seen_coarsely) + (error / value + AGREEMENT) * energy
    return Quantity(float(value), float(error)) if is_resolved else None
