"""The sum of a convergent series of nonnegative terms, however slowly it converges."""

import math
from dataclasses import replace

from flint import arb, fmpq

from rkhs_mercer.decay import trend_of
from rkhs_mercer.membership import Quantity
from rkhs_mercer.series.sequences import BITS, MAX_HEAD, Sequence, dyadic_sizes
from rkhs_mercer.slow_integrals import over_scales
from rkhs_studio.calculus import (
    ANYWHERE,
    SECOND,
    FeasibleSet,
    Form,
    Intractable,
    OutOfBudget,
    constant,
    differentiated,
    exponent_of,
    interval,
    is_polynomial,
    metered,
    normal,
    power,
    step_limit,
    substituted,
    to_tree,
    variable,
)
from rkhs_studio.formula import (
    INFINITY,
    ONE,
    Bound,
    Envelopes,
    Node,
    Value,
    balls,
    raw_values,
    taylor,
    working_precision,
)
from rkhs_studio.tolerances import AGREEMENT, BELOW_ROUNDING, NOISE, ROUGH, TEN_DIGITS

#: The terms near one m may exceed an estimate of all later ones by this factor before they refute it.
_ROUGHNESS = 100
#: The share of a sum that may be extrapolated from a trend.
_LARGEST_GUESS = 0.1
_LATE = FeasibleSet({"x1": interval(1, math.inf)})
#: Terms of this share are far beyond the digits that are stated.
_DIED_OUT = 1e-25


@metered(64)
def total_of(terms: Sequence, head: int) -> Quantity | None:
    """The sum: enclosed if its tail can be, or else estimated. Terms up to `head` are added one by one."""
    if head > MAX_HEAD:
        return None
    if terms.is_nested:
        estimate = _by_trend(terms, 4 * head)
    elif enclosed := _enclosed(terms, head):
        return enclosed
    else:
        estimate = _estimated(terms, head)
    if estimate is None or not math.isfinite(estimate[0]):
        return None
    return None if not terms.is_nested and _misses_a_hump(terms, head, sum(estimate)) else Quantity(*estimate)


def _enclosed(terms: Sequence, head: int) -> Quantity | None:
    period = len(terms.classes)
    for count in (head, 4 * head) if head <= 1024 else (head,):
        try:
            with step_limit(0.3 * SECOND), working_precision(BITS):
                tails = [_enclosed_tail(terms.at(m), m, period) for m in range(count + 1, count + period + 1)]
                if not all(map(balls.is_finite, tails)):  # Saves time only.
                    continue
                whole = sum(terms.values(count), sum(tails))
        except (Intractable, OutOfBudget):
            return None
        if enclosed := Quantity.enclosed(whole):
            return enclosed
    return None


def _enclosed_tail(formula: Node, first: int, step: int) -> Value:
    """Σ formula(first + n·step) over n ≥ 0, summand by summand, or NaN."""
    form = normal(formula, FeasibleSet({"x1": replace(interval(first, math.inf), is_whole=True)}))
    return sum((_summand_tail(part, first, step) for part in form.summands()), fmpq(0))


def _summand_tail(summand: Form, first: int, step: int) -> Value:
    """A geometric series is exact, a power of m gives Hurwitz's ζ, and any other has an envelope."""
    tree = to_tree(summand)
    if _is_geometric(summand):
        start, then = (substituted(summand, {"x1": constant(m)}) for m in (first, first + step))
        ratio = balls.evaluate(to_tree(then * power(start, -1, ANYWHERE)), {})
        return balls.evaluate(to_tree(start), {}) / (1 - ratio) if ratio < 1 else arb.nan()
    if (degree := _degree(summand)) is not None and (p := -balls.ball(to_tree(degree))) > 1:
        place = arb(first) / step
        return balls.evaluate(tree, {"x1": fmpq(first)}) * place**p * p.zeta(place)
    return _under_envelope(tree, first)


def _under_envelope(tree: Node, first: int) -> arb:
    """A ball around any sum of the formula's values at distinct m ≥ first, from a bound c·mᵖ·exp(rm)."""
    if not (envelope := Envelopes("x1", first, {}).of(tree, upper=True)):
        return arb.nan()
    size, degree, rate = envelope
    slope = rate + degree.max(0) / first  # From there on, the bound falls at least at this rate.
    at_first = arb(0, 1) * size * arb(first) ** degree * (rate * first).exp()
    return at_first * (1 - 1 / slope) if slope < 0 else arb.nan()


def _degree(summand: Form) -> Form | None:
    """p, if the summand is c·mᵖ. Just then is it smooth, with a constant m·f′/f."""
    if any(part.name not in ("x1", "exp", "log") for part in summand.walk() if part.variables):
        return None
    degree = differentiated(summand, "x1", _LATE) * variable("x1") * power(summand, -1, _LATE)
    return None if degree.variables else degree


def _misses_a_hump(terms: Sequence, head: int, most: float) -> bool:
    """Whether the terms near some later m, taken over a stretch as long as m, far exceed the whole sum."""
    octaves = (pair for tree in terms.classes for pair in enumerate(dyadic_sizes(tree)))
    return any(size * 2**k > _ROUGHNESS * len(terms.classes) * most for k, size in octaves if 2**k > 8 * head)


def _estimated(terms: Sequence, head: int) -> tuple[float, float] | None:
    """By the Euler–Maclaurin formula. A longer head gives the error."""
    period = len(terms.classes)
    with working_precision(BITS):
        total, added, earlier = arb(0), 0, math.nan
        for count in (head, 2 * head, 8 * head)[: 3 if head <= 1024 else 2]:
            total += sum(map(balls.to_ball, map(terms.value, range(added + 1, count + 1))))
            added = count
            tails = [_tail(terms.at(m), m, period, total) for m in range(count + 1, count + period + 1)]
            tail, doubt = map(sum, zip(*tails, strict=True))
            value = float(total) + tail
            error, earlier = abs(value - earlier) + doubt, value
            if error <= NOISE * value or abs(tail) <= BELOW_ROUNDING * value:
                return value, NOISE * value
    if period == 1 and not terms.changed:  # The formula language's own sum copes with oscillation.
        estimate = float(raw_values(Bound("sum", terms.classes[0], "x1", ONE, INFINITY), {}))
        if float(total) * (1 - TEN_DIGITS) <= estimate < math.inf:
            return estimate, AGREEMENT * estimate
    return (value, 4 * error) if error < ROUGH * value else _by_trend(terms, added)


def _by_trend(terms: Sequence, count: int) -> tuple[float, float] | None:
    values = terms.floats(count)
    trend = trend_of(values)
    if not trend.tail < _LARGEST_GUESS * values.sum():
        return None
    return float(values.sum()) + trend.tail, trend.tail / 2 + AGREEMENT * float(values.sum())


def _is_geometric(summand: Form) -> bool:
    moving = tuple(factor for factor in summand.ordered[0][0] if factor[0].variables)
    exponent = exponent_of(moving)
    is_exponential = all(part.name == "exp" for part, _ in moving) and is_polynomial(exponent)
    return is_exponential and not differentiated(exponent, "x1").variables


def _tail(term: Node, first: int, step: int, size: arb) -> tuple[float, float]:
    """Σ term(first + n·step) over n ≥ 0, by the midpoint rule read backwards, and its integral's error."""
    start = fmpq(2 * first - step, 2)
    slopes = taylor(term, "x1", start, 6)
    if slopes is None:
        return math.nan, math.nan
    later = [height * 2**k for k, height in enumerate(dyadic_sizes(term)) if 2**k > first]
    is_alive = any(part > _DIED_OUT * size for part in (abs(slopes[0]) * start, *later))
    if slopes[0] * slopes[1] < 0 and not is_alive:
        return 0.0, 0.0
    correction = slopes[1] * step / 24 - slopes[3] * step**3 * 7 / 960 + slopes[5] * step**5 * 31 / 8064
    integral, error = over_scales(lambda m: arb(balls.evaluate(term, {"x1": m})), arb(start), 1)
    return integral / step + float(correction), error / step
