"""The sum of a convergent series of nonnegative terms, however slowly it converges."""

import math

from flint import arb, ctx, fmpq

from rkhs_mercer.circle.sequences import BITS, MAX_HEAD, Sequence
from rkhs_mercer.decay import trend_of
from rkhs_mercer.slow_integrals import over_scales
from rkhs_studio.calculus.budget import SECOND, Intractable, OutOfBudget, budget, metered
from rkhs_studio.calculus.form import exponent_of
from rkhs_studio.calculus.normal import differentiated, normal
from rkhs_studio.calculus.polynomial import is_polynomial
from rkhs_studio.formula import balls
from rkhs_studio.formula.floats import raw_values
from rkhs_studio.formula.series import taylor
from rkhs_studio.formula.tree import INFINITY, ONE, Bound, Node


@metered(64)
def total_of(terms: Sequence, head: int) -> tuple[float, float] | None:
    """The sum and its estimated error, or None if it cannot be had. Terms up to `head` are added
    one by one, and the rest by the Euler–Maclaurin formula; a longer head gives the error."""
    if head > MAX_HEAD:
        return None
    if terms.is_nested:
        return _by_trend(terms, 4 * head)
    period = len(terms.classes)
    with ctx.workprec(BITS):
        total, added, earlier = arb(0), 0, math.nan
        for count in (head, 2 * head, 8 * head)[: 3 if head <= 1024 else 2]:
            total += sum(map(balls.to_ball, map(terms.value, range(added + 1, count + 1))))
            added = count
            tails = [_tail(terms.at(m), m, period, total) for m in range(count + 1, count + period + 1)]
            tail, doubt = map(sum, zip(*tails, strict=True))
            value = float(total) + tail
            error, earlier = abs(value - earlier) + doubt, value
            if error <= 1e-12 * value or abs(tail) <= 1e-18 * value or all(map(_is_geometric, terms.classes)):
                return value, 1e-12 * value
    if period == 1 and not terms.changed:  # The formula language's own sum copes with oscillation.
        found = float(raw_values(Bound("sum", terms.classes[0], "x1", ONE, INFINITY), {}))
        if float(total) * (1 - 1e-10) <= found < math.inf:
            return found, 1e-9 * found
    return (value, 4 * error) if error < 1e-3 * value else _by_trend(terms, added)


def _by_trend(terms: Sequence, count: int) -> tuple[float, float] | None:
    values = terms.floats(count)
    trend = trend_of(values)
    if trend.direction != "converges" or not trend.tail < 0.1 * values.sum():
        return None
    return float(values.sum()) + trend.tail, trend.tail / 2 + 1e-9 * float(values.sum())


@metered(64)
def _is_geometric(term: Node) -> bool:
    try:
        with budget(0.1 * SECOND):
            form = normal(term)
            moving = tuple(factor for monomial in form.terms for factor in monomial if factor[0].variables)
            if len(form.terms) != 1 or not moving or any(part.name != "exp" for part, _ in moving):
                return False
            exponent = exponent_of(moving)
            return is_polynomial(exponent) and not differentiated(exponent, "x1").variables
    except (Intractable, OutOfBudget):
        return False


def _tail(term: Node, first: int, step: int, size: arb) -> tuple[float, float]:
    """Σ term(first + n·step) over n ≥ 0, by the midpoint rule read backwards, and its integral's error."""
    if _is_geometric(term):
        now, then = (arb(balls.evaluate(term, {"x1": fmpq(m)})) for m in (first, first + step))
        return float(now / (1 - then / now)), 0.0
    start = fmpq(2 * first - step, 2)
    slopes = taylor(term, "x1", start, 6)
    if slopes is None:
        return math.nan, math.nan
    if abs(slopes[0]) * start < 1e-25 * size and slopes[0] * slopes[1] < 0:
        return 0.0, 0.0
    correction = slopes[1] * step / 24 - slopes[3] * step**3 * 7 / 960 + slopes[5] * step**5 * 31 / 8064
    integral, error = over_scales(lambda m: arb(balls.evaluate(term, {"x1": m})), arb(start), 1)
    return integral / step + float(correction), error / step
