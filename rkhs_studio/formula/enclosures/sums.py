"""Rigorous enclosures of sums and integrals, infinite ones included."""

import heapq
import math
from collections import defaultdict
from fractions import Fraction
from itertools import count

from flint import arb, ctx, fmpq

from rkhs_studio.formula.enclosures import balls
from rkhs_studio.formula.enclosures.balls import Point, Value
from rkhs_studio.formula.enclosures.envelopes import Envelopes
from rkhs_studio.formula.enclosures.intervals import bounds, span_of
from rkhs_studio.formula.enclosures.series import taylor
from rkhs_studio.formula.span import EVERYTHING, Span
from rkhs_studio.formula.tree import INFINITY, Bound, Number, Symbol, call, minus, substitute, variables, walk

_MAX_TERMS = 100_000
_MAX_PIECES = 300
#: Beyond this the ends of an integral, or its length, would overflow a float.
_MAX_END = 10**100
_ORDER = 20
#: What an integral or an infinite sum counts for, in terms of a finite sum.
_ENDLESS_COST = 90


def enclose(node: Bound, point: Point) -> Value:
    """The value of a sum or an integral, or NaN if it cannot be enclosed."""
    if node.kind == "integral" and node.first == call("neg", INFINITY):
        mirrored = substitute(node.term, {node.variable: call("neg", Symbol(node.variable))})
        zero = Number(Fraction(0))
        halves = (mirrored, zero, INFINITY), (node.term, zero, node.last)
        return sum(enclose(Bound("integral", term, node.variable, a, b), point) for term, a, b in halves)
    first = balls.evaluate(node.first, point)
    last = None if node.last == INFINITY else balls.evaluate(node.last, point)
    if not all(abs(end) < _MAX_END for end in (first, last) if end is not None):
        return arb.nan()
    return (_sum if node.kind == "sum" else _integral)(node, first, last, point)


def _sum(node: Bound, first: Value, last: Value | None, point: Point) -> Value:
    if not (isinstance(first, fmpq) and first.q == 1):
        return arb.nan()
    start = int(first.p)
    if last is None:
        stop, tail = _cutoff(node, max(start, 0), point, 1024)
    elif isinstance(last, fmpq):
        stop, tail = int(last.floor()) + 1, fmpq(0)
    else:
        return arb.nan()
    if stop - start > _MAX_TERMS and last is not None:  # A bound on the endless tail holds for part of it.
        stop, tail = _cutoff(node, max(start, 0), point, 1024)
    if not balls.is_finite(tail):  # Saves time only.
        return arb.nan()
    if stop - start > _MAX_TERMS // _cost(node, start, stop, point):
        return arb.nan()
    terms = (balls.evaluate(node.term, {**point, node.variable: fmpq(m)}) for m in range(start, stop))
    return sum(terms, tail if stop - start < 2000 else arb(tail))


def _cost(node: Bound, start: int, stop: int, point: Point) -> int:
    """About how many terms each term of this sum takes, by the sums and integrals inside it."""
    cost = 1
    for inner in walk(node.term):
        if isinstance(inner, Bound):
            box = defaultdict(lambda: EVERYTHING, {name: span_of(value) for name, value in point.items()})
            box[node.variable] = Span(Fraction(start), Fraction(stop))
            _, length = bounds(minus(inner.last, inner.first), {name: box[name] for name in variables(inner)})
            cost += max(int(length), 0) if inner.kind == "sum" and length < _MAX_END else _ENDLESS_COST
    return cost


def _integral(node: Bound, first: Value, last: Value | None, point: Point) -> arb:
    """Bisects the piece with the widest enclosure, until the total is tight or the budget is spent."""
    total = arb(0)
    if last is None:
        stop, total = _cutoff(node, max(0, math.ceil(span_of(first).high)), point, 2**30)
        last = fmpq(stop)
    start, end = span_of(first), span_of(last)
    box = {name: span_of(value) for name, value in point.items()}
    for way, edge in ((-1, start), (1, end)):  # The slivers between the true ends and rational ones.
        if edge.low != edge.high:
            height = bounds(node.term, box | {node.variable: edge}).ball()
            total += way * height * Span(0, edge.high - edge.low).ball()

    def piece(low: Fraction, high: Fraction) -> tuple[float, int, Fraction, Fraction, arb]:
        span, half = Span(low, high), balls.to_ball((high - low) / 2)
        value = bounds(node.term, box | {node.variable: span}).ball() * 2 * half
        middle = taylor(node.term, node.variable, (low + high) / 2, _ORDER, point)
        inside = {**point, node.variable: balls.to_value(low + (high - low) * Fraction(4142, 10007))}
        if not middle and not balls.is_finite(balls.evaluate(node.term, inside)):
            value = arb.nan()  # Bounds hold where the term is defined, and do not say that it is.
        if middle and (wide := taylor(node.term, node.variable, span.ball(), _ORDER + 1, point)):
            terms = [*middle, wide[-1]]
            model = sum(terms[k] * 2 * half ** (k + 1) / (k + 1) for k in range(0, _ORDER + 1, 2))
            value = value if value.is_finite() and value.rad() < arb(model).rad() else model
        return -float(value.rad()) if value.is_finite() else -math.inf, next(order), low, high, value

    order = count()
    low, high = sorted((start.low, end.low))
    pieces = [piece(low, high)]
    while len(pieces) < _MAX_PIECES and total.is_finite():
        size = sum(abs(float(value.mid())) for *_, value in pieces if value.is_finite())
        if -pieces[0][0] <= size * 2.0 ** -min(ctx.prec - 8, 110):
            break
        _, _, left, right, _ = heapq.heappop(pieces)
        for half in ((left, (left + right) / 2), ((left + right) / 2, right)):
            heapq.heappush(pieces, piece(*half))
    return total + sum(value for *_, value in pieces) * (1 if start.low <= end.low else -1)


def _cutoff(node: Bound, start: int, point: Point, most: int) -> tuple[int, arb]:
    """Where to stop an infinite sum or integral, and a ball around what is left out."""
    length, whole = 16, frozenset([node.variable] if node.kind == "sum" else [])
    while True:
        stop, tail = start + length, arb.nan()
        beyond = Envelopes(node.variable, stop, point)
        if (envelope := beyond.of(node.term, upper=True)) and beyond.is_defined(node.term, whole):
            size, power, rate = envelope
            at_stop = size * arb(stop) ** power * (rate * stop).exp()
            # mᵖ ≤ Nᵖ·exp(p(m−N)/N) beyond N. A decreasing envelope's sum is at most its first term more.
            slope = rate + power.max(0) / stop
            if slope < 0:
                tail = at_stop * (1 - 1 / slope)
            elif rate <= 0 and power < -1:
                tail = at_stop * (1 + stop / (-power - 1))
        if length >= most or tail < arb(2) ** -min(ctx.prec, 110):
            return stop, arb(0, 1) * tail
        length *= 2
