"""How fast the terms of an infinite sum or integral shrink, read off their formula."""

import math
from copy import copy
from fractions import Fraction
from typing import NamedTuple

from flint import arb, fmpq

from rkhs_studio.formula.enclosures import balls
from rkhs_studio.formula.enclosures.balls import Point
from rkhs_studio.formula.enclosures.intervals import bounds, span_of
from rkhs_studio.formula.enclosures.series import taylor
from rkhs_studio.formula.functions import SMOOTH, finite_ends
from rkhs_studio.formula.span import Span
from rkhs_studio.formula.structure import polynomial_degree
from rkhs_studio.formula.tree import Bound, Call, Node, Number, Symbol, call, minus, variables

#: The interval on which a function of its last argument is defined.
_DOMAINS = {name: row.domain for name, row in SMOOTH.items() if row.ends}
_DOMAINS["matern_profile"] = _DOMAINS["sqrt"]


class Envelope(NamedTuple):
    """size · m^power · exp(rate·m)"""

    size: arb
    power: arb
    rate: arb


class Envelopes:
    """Bounds on the absolute value of a term, from above or below, for all m ≥ start."""

    def __init__(self, index: str, start: int, point: Point) -> None:
        self.index, self.start, self.point = index, start, point
        self.box = {name: span_of(value) for name, value in point.items()}
        self.box[index] = Span(Fraction(start), math.inf)

    def of(self, node: Node, upper: bool) -> Envelope | None:
        envelope = self._from_shape(node, upper) if self.index in variables(node) else None
        if envelope is None:
            span = bounds(node, self.box)
            size = span.magnitude if upper else max(span.low, -span.high)
            if size == math.inf or (not upper and size <= 0):
                return None
            envelope = Envelope(balls.to_ball(size), arb(0), arb(0))
        return envelope if all(part.is_finite() for part in envelope) else None

    def is_defined(self, node: Node, whole: frozenset[str]) -> bool:
        """Whether the term is shown to have a value for all m ≥ start. The names in `whole` are integers."""
        match node:
            case _ if variables(node) <= self.point.keys() - {self.index}:
                return balls.is_finite(balls.evaluate(node, self.point))
            case Bound(kind, term, variable, first, last):
                inner = copy(self)
                ends = [*bounds(first, self.box), *bounds(last, self.box)]
                inner.box = self.box | {variable: Span(min(ends), max(ends))}
                inner.point = {name: value for name, value in self.point.items() if name != variable}
                is_sum = kind == "sum"
                if is_sum:  # One that ends before it starts has no terms.
                    inner.box[variable] = Span(ends[0], max(ends))
                return (
                    (self._is_whole(first, whole) if is_sum else self.is_defined(first, whole))
                    and self.is_defined(last, whole)
                    and inner.is_defined(term, whole | {variable} if is_sum else whole - {variable})
                )
            case Call("where", (test, yes, no)):
                truth = bounds(test, self.box)
                taken = truth.branches(yes, no)
                return all(self.is_defined(part, whole) for part in (test, *taken))
            case Call(name, args):
                return all(self.is_defined(arg, whole) for arg in args) and self._allows(name, args, whole)
        return True

    def _allows(self, name: str, args: tuple[Node, ...], whole: frozenset[str]) -> bool:
        """Whether the arguments stay in the function's domain."""
        match name:
            case "div":
                return self._is_nonzero(args[1])
            case "tan":
                return self._is_nonzero(call("cos", *args))
            case "besselj" if self._is_whole(args[0], whole):
                return True
            case "gcd" | "lcm":
                return all(self._is_whole(arg, whole) for arg in args)
            case "pow":
                base, power = (bounds(arg, self.box) for arg in args)
                is_real = base.low >= 0 or self._is_whole(args[1], whole)
                return is_real and (power.low >= 0 or self._is_nonzero(args[0]))
        if not (domain := _DOMAINS.get(name)):
            return True
        span = bounds(inner := args[-1], self.box)
        allowed = (*SMOOTH[name].parameters, domain) if name in SMOOTH else (domain,)
        for wanted, arg in zip(allowed, args[-len(allowed) :], strict=True):
            if not wanted.low <= (taken := bounds(arg, self.box)).low <= taken.high <= wanted.high:
                return False
        touched = [end for end, _, is_held in finite_ends(domain) if not is_held and end in span]
        return all(self._is_nonzero(minus(inner, Number(end)) if end else inner) for end in touched)

    def _is_nonzero(self, node: Node) -> bool:
        span = bounds(node, self.box)
        if span.low > 0 or span.high < 0:
            return True
        return bool((least := self.of(node, upper=False)) and least.size > 0)

    def _is_whole(self, node: Node, whole: frozenset[str]) -> bool:
        match node:
            case Symbol(name) if name in whole:
                return True
            case _ if variables(node) <= self.point.keys() - {self.index}:
                value = balls.evaluate(node, self.point)
                return isinstance(value, fmpq) and value.q == 1
            case Call("add" | "mul" | "neg" | "abs" | "min" | "max", args):
                return all(self._is_whole(arg, whole) for arg in args)
            case Call("pow", (base, power)):
                is_natural = self._is_whole(power, whole) and bounds(power, self.box).low >= 0
                return is_natural and self._is_whole(base, whole)
        return isinstance(node, Call) and node.name == "floor" and self.is_defined(node, whole)

    def _slope(self, node: Node) -> tuple[arb, arb] | None:
        """a and b, if the node is a + b·m."""
        if polynomial_degree(node, {self.index}) is None:
            return None
        # A polynomial's second derivative is exactly 0 on a ball only if it is linear.
        wide, line = (taylor(node, self.index, at, 3, self.point) for at in (arb(0, 1e30), 0))
        if wide and line and wide[2] == 0:
            return line[0], line[1]
        return None

    def _from_shape(self, node: Node, upper: bool) -> Envelope | None:
        match node:
            case Symbol():
                return Envelope(arb(1), arb(1), arb(0))
            case Call("neg" | "abs", (inner,)):
                return self.of(inner, upper)
            case Call("mul" | "div" as name, args):
                ways = [1, -1] if name == "div" else [1] * len(args)
                return self._product(list(zip(args, map(arb, ways), strict=True)), upper)
            case Call("sqrt", (inner,)):
                return self._product([(inner, arb(0.5))], upper)
            case Call("pow", (base, exponent)) if self.index not in variables(exponent):
                return self._product([(base, balls.ball(exponent, self.point))], upper)
            case Call("pow", (base, exponent)) if self.index not in variables(base):
                size = abs(balls.ball(base, self.point))
                if upper and size == 0 and bounds(exponent, self.box).low > 0:
                    return Envelope(arb(0), arb(0), arb(-1))
                if line := self._slope(exponent):
                    return Envelope(size ** line[0], arb(0), size.log() * line[1])
            case Call("exp", (inner,)):
                return self._exponential(inner, upper)
            case Call("gamma", (inner,)) if not upper and (line := self._slope(inner)):
                at_start = line[0] + line[1] * self.start
                if at_start > 0 and line[1] > 0:  # log Γ is convex, so it lies above its tangent.
                    rate = line[1] * at_start.digamma()
                    return Envelope(at_start.gamma() * (-rate * self.start).exp(), arb(0), rate)
            case Call("add", args):
                return self._sum(node, args, upper)
        return None

    def _exponential(self, inner: Node, upper: bool) -> Envelope | None:
        if line := self._slope(inner):
            return Envelope(line[0].exp(), arb(0), line[1])
        least = self.of(inner, upper=False) if upper and bounds(inner, self.box).high <= 0 else None
        if least and least.power >= 1 and least.rate >= 0:  # As in exp(−m²).
            return Envelope(arb(1), arb(0), -least.size * arb(self.start) ** (least.power - 1))
        return None

    def _product(self, factors: list[tuple[Node, arb]], upper: bool) -> Envelope | None:
        total = Envelope(arb(1), arb(0), arb(0))
        for factor, exponent in factors:
            side = balls.sign(exponent)
            if side is None or not (part := self.of(factor, upper == (side >= 0))):
                return None
            size = total.size * part.size**exponent
            total = Envelope(size, total.power + part.power * exponent, total.rate + part.rate * exponent)
        return total

    def _sum(self, node: Node, terms: tuple[Node, ...], upper: bool) -> Envelope | None:
        if not upper and (line := self._slope(node)):
            least = line[1] + (line[0] / self.start).min(0)
            return Envelope(least, arb(1), arb(0)) if least > 0 else None
        envelopes = [part for term in terms if (part := self.of(term, upper))]
        if upper and len(envelopes) == len(terms):
            sizes, powers, rates = zip(*envelopes, strict=True)
            return Envelope(sum(sizes), max(p.upper() for p in powers), max(q.upper() for q in rates))
        if not upper and envelopes and all(bounds(term, self.box).low >= 0 for term in terms):
            return max(envelopes, key=lambda part: (float(part.rate), float(part.power)))
        return None
