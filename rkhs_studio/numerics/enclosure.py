"""Proved bounds on max|f − p| for a formula f and a polynomial p, by branch and bound in ball arithmetic."""

import heapq
import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import count, pairwise
from typing import Any

from flint import arb, arb_poly

from rkhs_studio.arrays import Vector
from rkhs_studio.caches import cached
from rkhs_studio.formula.enclosures.balls import ball, exact, to_ball
from rkhs_studio.formula.enclosures.intervals import bounds
from rkhs_studio.formula.enclosures.precision import working_precision
from rkhs_studio.formula.enclosures.series import taylor
from rkhs_studio.formula.limits import simplest
from rkhs_studio.formula.span import Span
from rkhs_studio.formula.structure import has_bound
from rkhs_studio.formula.tree import ONE, Bound, Node, call, children, variables
from rkhs_studio.numerics.chebyshev import ChebyshevSeries
from rkhs_studio.progress import SILENT, Progress
from rkhs_studio.tolerances import TEN_DIGITS

_ORDER = 20
#: Work is counted in steps, so that a bound is the same on any machine. These take five to ten seconds.
MAX_STEPS = 2_000_000
#: The steps for values at points, which take some fifteen seconds.
_MAX_POINT_STEPS = 1e7
#: The steps to bound a model on one piece, and for each part of a quadrature.
_PIECE_STEPS, _QUADRATURE_STEPS = 8, 300
_STEPS_AT_POINT = {"sum": 100, "integral": _QUADRATURE_STEPS}
_HALVES = arb_poly([-0.5, 0.5]), arb_poly([0.5, 0.5])


@dataclass(frozen=True)
class Enclosure:
    """max|f − p| is at most `upper`, and is at least `attained`, which it reaches near `place`."""

    upper: float
    attained: float
    place: float


@dataclass(frozen=True)
class LowerBound:
    """No polynomial of the degree is closer than `error` to f at all the `places`."""

    error: float
    places: tuple[Fraction, ...] = ()


def evaluation_steps(node: Node, is_at_point: bool = False) -> int:
    """The work of enclosing a formula on one piece: a step for each part, in each term of a sum.

    At a point, every integral and endless sum is worked out.
    """
    steps = 1 + sum(evaluation_steps(child, is_at_point) for child in children(node))
    if not isinstance(node, Bound):
        return steps
    first, last = (None if variables(end) else exact(end) for end in (node.first, node.last))
    if node.kind == "sum" and first is not None and last is not None:
        return steps * (max(int(last - first), 0) + 1)
    if variables(node.term) <= {node.variable}:
        return steps * _QUADRATURE_STEPS
    return steps * (_STEPS_AT_POINT[node.kind] if is_at_point else 1)


@cached(64)
def affordable_balls(node: Node) -> float:
    """How many values in ball arithmetic one computation may take. Sums and integrals miss numpy's loops."""
    return _MAX_POINT_STEPS / evaluation_steps(node, is_at_point=True) * (1 if has_bound(node) else 4)


def _standard(polynomial: ChebyshevSeries, x: Fraction) -> arb:
    low, high = Fraction(polynomial.low), Fraction(polynomial.high)
    return to_ball((2 * x - low - high) / (high - low))


def _rounded(value: arb, way: float) -> float:
    """A float on the given side of the ball."""
    if not value.is_finite():
        return way
    end = value.upper() if way > 0 else value.lower()
    return float(end) if arb(float(end)) == end else math.nextafter(float(end), way)


def proved_lower(
    node: Node,
    span: Span,
    polynomial: ChebyshevSeries,
    alternation: Vector,
    variable: str = "x1",
    is_relative: bool = False,
) -> LowerBound:
    """A bound that no polynomial of this degree can beat on the span, from degree + 2 points of it.

    The weights of their divided difference ignore every such polynomial q, so Σ w(f − p) = Σ w(f − q),
    which is at most Σ|w|·max|f − q|. For the relative error, it is at most Σ|wf|·max|1 − q/f|.
    """
    with working_precision(polynomial.working_bits):
        powers = polynomial.in_powers()
        places = sorted({min(max(simplest(x), span.low), span.high) for x in alternation.tolist()})
        # Any points will do, so one where balls find no value, as for x·sin(1/x) at 0, steps aside.
        aside = [x + ((span.low + 2 * span.high) / 3 - x) / 2**70 for x in places]
        places = [
            x if ball(node, {variable: x}).is_finite() else y for x, y in zip(places, aside, strict=True)
        ]
        values = [ball(node, {variable: x}) for x in places]
        errors = [f - powers(_standard(polynomial, x)) for f, x in zip(values, places, strict=True)]
        if len(places) <= len(polynomial.coefficients):
            return LowerBound(0.0)
        points = [to_ball(x) for x in places]
        weights = [1 / math.prod(x - y for y in points if y is not x) for x in points]
        scale = sum(abs(w * f if is_relative else w) for w, f in zip(weights, values, strict=True))
        level = sum(w * error for w, error in zip(weights, errors, strict=True)) / scale
        return LowerBound(max(_rounded(abs(level), -math.inf), 0.0), tuple(places))


def proved_upper(
    node: Node,
    span: Span,
    polynomial: ChebyshevSeries,
    slack: float,
    variable: str = "x1",
    steps: float = MAX_STEPS,
    progress: Progress = SILENT,
    is_relative: bool = False,
) -> Enclosure:
    """Splits the span until the upper bound is within `slack`, or ten digits, of a value that is attained.

    When the steps run out, the bound still holds but is looser; it is infinite if f could not be enclosed.
    With `is_relative`, 1 − p/f takes the place of f − p, and it is 1/f that is modelled.
    """
    attained, place, order = 0.0, float(span.low), count()
    node = call("div", ONE, node) if is_relative else node
    length = _ORDER + polynomial.bits // 4
    effort = (length / _ORDER) ** 2
    model_steps = 2 * evaluation_steps(node) * effort + len(polynomial.coefficients) ** 2 // 200

    def piece(low: Fraction, high: Fraction, model: arb_poly | None, doubt: arb) -> tuple[object, ...]:
        """On the piece, with s in [−1, 1], f − p is within `doubt` of `model`(s)."""
        nonlocal attained, place, steps
        steps -= _PIECE_STEPS * effort
        if model is None:
            steps -= model_steps
            model, doubt = modelled(low, high)
        top, reached, at = _largest(model)
        if (least := _rounded(reached - doubt, -math.inf)) > attained:
            attained, place = least, float((low + high) / 2 + (high - low) / 2 * Fraction(at))
        return -_rounded(top + doubt, math.inf), -next(order), low, high, model, doubt

    def modelled(low: Fraction, high: Fraction) -> tuple[arb_poly, arb]:
        center = _standard(polynomial, (low + high) / 2)
        local = powers(arb_poly([center, _standard(polynomial, high) - center]))
        if is_relative:
            size = sum(map(abs, local.coeffs()), arb(0))
            model, doubt = of_formula(low, high, size)
            model, doubt = 1 - model * local, doubt * size
        else:
            model, doubt = of_formula(low, high, arb(1))
            model -= local
        return model.truncate(length), sum(map(abs, model.coeffs()[length:]), doubt)

    def of_formula(low: Fraction, high: Fraction, weight: arb) -> tuple[arb_poly, arb]:
        middle, half = (low + high) / 2, to_ball((high - low) / 2)
        with working_precision(160 + polynomial.bits):
            wide = taylor(node, variable, Span(low, high).ball(), length + 1)
            remainder = abs(wide[-1]).upper() * half**length if wide else arb.nan()
            if not remainder * weight < slack:  # Saves time only.
                values = bounds(node, {variable: Span(low, high)}).ball()
                if values.is_finite() and not remainder < values.rad():
                    return arb_poly([values.mid()]), values.rad()
            # Without a finite remainder, the doubt is NaN whatever the terms are.
            terms = taylor(node, variable, middle, length) if wide else None  # Saves time only.
            if not terms:
                return arb_poly([]), arb.nan()
            return arb_poly([c * half**k for k, c in enumerate(terms)]), remainder

    with working_precision(polynomial.working_bits):
        powers = polynomial.in_powers()
        pieces: list[Any] = [piece(span.low, span.high, None, arb(0))]
        for step in count():
            upper, _, low, high, model, doubt = pieces[0]
            allowed = slack + TEN_DIGITS * attained
            is_stuck = high - low < (span.high - span.low) / 2**400
            if -upper <= attained + allowed or is_stuck or steps < 0:
                break
            heapq.heappop(pieces)
            for ends, half in zip(pairwise((low, (low + high) / 2, high)), _HALVES, strict=True):
                heapq.heappush(pieces, piece(*ends, model(half) if doubt < allowed / 4 else None, doubt))
            if step % 32 == 0:
                progress.update(min(1.0, step / (4 * len(polynomial.coefficients) + 50)), "Proving the bound")
    return Enclosure(-pieces[0][0], attained, place)


def _largest(model: arb_poly) -> tuple[arb, arb, float]:
    """An upper bound for |model| on [−1, 1], a value that it reaches, and where."""
    slope = model.derivative()
    bend = slope.derivative()
    ends = [(abs(model(arb(s))), s) for s in (-1.0, 1.0)]
    if _least(slope) > 0:
        return _highest(ends)
    if (curvature := _least(bend)) > 0:
        # Between the ends lies one extremum at most. From any s, the model gets no further than a parabola.
        s = 0.0
        for _ in range(3):
            s = max(-1.0, min(1.0, s - float(slope(arb(s)) / bend(arb(s)))))
        top, reached, at = _highest([*ends, (abs(model(arb(s))), s)])
        rise = slope(arb(s))
        is_beyond = abs(s) == 1 and rise * bend[0] * s < 0
        return top if is_beyond else top + rise * rise / (2 * curvature), reached, at
    _, reached, at = _highest([*ends, (abs(model[0]), 0.0)])
    return sum(map(abs, model.coeffs()), arb(0)), reached, at


def _least(polynomial: arb_poly) -> arb:
    """A lower bound for |polynomial| on [−1, 1]."""
    return (abs(polynomial[0]) - sum(map(abs, polynomial.coeffs()[1:]), arb(0))).lower()


def _highest(candidates: list[tuple[arb, float]]) -> tuple[arb, arb, float]:
    """An upper bound for all the values, the largest of them, and its place."""
    reached, at = max(candidates, key=lambda pair: float(pair[0]))
    return max(value.upper() for value, _ in candidates), reached, at
