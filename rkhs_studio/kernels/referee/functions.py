"""Checks of what is claimed about a real function: that it rises, is convex or continuous, or has a limit."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from flint import arb, fmpq

from rkhs_studio.arrays import Matrix, Vector
from rkhs_studio.errors import InputError
from rkhs_studio.formula.enclosures import balls
from rkhs_studio.formula.enclosures.precision import working_precision
from rkhs_studio.formula.floats import raw_values
from rkhs_studio.formula.limits import simplest
from rkhs_studio.formula.text import plain_text
from rkhs_studio.formula.tree import Node, variables
from rkhs_studio.kernels.referee.evaluation import precisions_for, settled_sign
from rkhs_studio.kernels.referee.gate import Check
from rkhs_studio.numerics.smoothness import breakpoints

#: A value for each variable, in the order of their names.
Place = Sequence[Fraction]

_RADII = (0, 1e-6, 1e-3, 0.03, *(np.arange(1, 33) / 8).tolist(), 5, 6.5, 8, 11, 20, 50, 1e3, 1e6)
_MAX_SUSPECTS = 3
#: Rounding may hide a tie or a fault of this share of the values.
_SUSPECT = 1e-12
#: Two distances from a place, as powers of 1/2. Both are far below any number that is typed.
_NEAR, _NEARER = 2000, 4000
#: Breakpoints are sought this far from 0, and so many of the nearest are probed.
_REACH, _MAX_BREAKS = 50.0, 8
#: Between the two distances, even as slow a limit as 1/log log t comes closer by more than this share.
_CLOSING = 1e-12
_FAR_BITS = 600
#: Between two far places, even log log log t grows by more than this share, and log t by this factor.
_LEAST_GROWTH, _RUNAWAY = 1e-100, 1e6


@dataclass(frozen=True)
class Descent(Check):
    """The certificate of "not nondecreasing": g(a) > g(b) for 0 ≤ a < b. With `may_tie`, g(a) ≥ g(b)."""

    function: Node
    a: Fraction
    b: Fraction
    may_tie: bool = False

    def objection(self) -> str | None:
        if not 0 <= self.a < self.b:
            return "the counterexample's radii are not in order"
        sign = _sign_of_sum(self.function, (1, [self.a]), (-1, [self.b]))
        return None if sign == 1 or (sign == 0 and self.may_tie) else "the counterexample shows no descent"


@dataclass(frozen=True)
class AboveChord(Check):
    """The certificate of "not convex": f is above its chord midway from a to b. With `may_tie`, or on it."""

    function: Node
    a: Place
    b: Place
    may_tie: bool = False

    def objection(self) -> str | None:
        if list(self.a) == list(self.b):
            return "the counterexample's chord has no length"
        middle = [(a + b) / 2 for a, b in zip(self.a, self.b, strict=True)]
        sign = _sign_of_sum(self.function, (2, middle), (-1, self.a), (-1, self.b))
        return None if sign == 1 or (sign == 0 and self.may_tie) else "the counterexample is below its chord"


@dataclass(frozen=True)
class Rising(Check):
    """Holds a proof that a function of one variable is nondecreasing against its values at rising radii."""

    function: Node
    is_strict: bool = False
    radii: Sequence[float] = _RADII

    def objection(self) -> str | None:
        values = float_values(self.function, np.array(self.radii, dtype=float)[:, None])
        for i in _suspects(values[:-1], values[1:], self.is_strict):
            a, b = simplest(self.radii[i]), simplest(self.radii[i + 1])
            if Descent(self.function, a, b, self.is_strict).objection() is None:
                return f"the function does not rise from {a} to {b}"
        return None


@dataclass(frozen=True)
class Convex(Check):
    """Holds a proof of convexity against the middles of chords: in all of space, or on [0, ∞)."""

    function: Node
    is_strict: bool = False
    is_on_half_line: bool = False

    def objection(self) -> str | None:
        random, size = np.random.default_rng(1), max(len(variables(self.function)), 1)
        ends = random.integers(-40, 41, (2, 120, size)) / np.repeat([64, 16, 4, 1 / 8], 30)[:, None]
        starts, stops = abs(ends) if self.is_on_half_line else ends
        starts, stops = (end[(starts != stops).any(axis=1)] for end in (starts, stops))
        first, middle, last = (
            float_values(self.function, at) for at in (starts, (starts + stops) / 2, stops)
        )
        with np.errstate(invalid="ignore"):
            chords = first / 2 + last / 2
        for i in _suspects(middle, chords, self.is_strict):
            a, b = ([Fraction(part) for part in end[i].tolist()] for end in (starts, stops))
            if AboveChord(self.function, a, b, self.is_strict).objection() is None:
                return f"the function is not below its chord from {starts[i].tolist()} to {stops[i].tolist()}"
        return None


@dataclass(frozen=True)
class Continuous(Check):
    """Holds a proof of continuity in one variable against the values on both sides of each breakpoint."""

    function: Node
    is_on_half_line: bool = False

    def objection(self) -> str | None:
        low = 0.0 if self.is_on_half_line else -_REACH
        for name in variables(self.function):
            for place in sorted(breakpoints(self.function, low, _REACH, name), key=abs)[:_MAX_BREAKS]:
                center = balls.to_value(simplest(place))
                near, nearer = (
                    _spread(self.function, center, power, self.is_on_half_line) for power in (_NEAR, _NEARER)
                )
                if nearer > 0 and nearer > near * (1 - _CLOSING):
                    return f"the function is not continuous at {place:.10g}"
        return None


@dataclass(frozen=True)
class Discontinuous(Check):
    """The certificate of a jump or a pole. That is the rule's to show, and this fails if balls see none."""

    function: Node
    place: Node
    is_on_half_line: bool = False

    def objection(self) -> str | None:
        with working_precision(2 * _NEARER):
            center = balls.evaluate(self.place, {})
        if self.is_on_half_line and center < 0:
            return f"the place {plain_text(self.place)} is negative"
        if _spread(self.function, center, _NEARER, self.is_on_half_line) < arb(2) ** -(_NEAR // 2):
            return f"the function does not jump at {plain_text(self.place)}"
        return None


@dataclass(frozen=True)
class TendsToInfinity(Check):
    """Holds a proof that a function of one variable tends to +∞ against two values very far out."""

    function: Node

    def objection(self) -> str | None:
        far, farther = _far_values(self.function)
        with working_precision(_FAR_BITS):
            has_stopped = farther - far <= abs(far) * _LEAST_GROWTH
        return "the function does not grow far out" if has_stopped else None


@dataclass(frozen=True)
class BoundedAbove(Check):
    """Holds a proof that a function of one variable is bounded above far out against two values there."""

    function: Node

    def objection(self) -> str | None:
        far, farther = _far_values(self.function)
        return "the function runs to infinity" if farther > _RUNAWAY * (abs(far) + 1) else None


def _value(function: Node, place: Sequence[balls.Value | Fraction]) -> balls.Value:
    """A constant has no variable, and takes any place."""
    names = sorted(variables(function))
    return balls.evaluate(function, dict(zip(names, map(balls.to_value, place), strict=bool(names))))


def _sign_of_sum(function: Node, *terms: tuple[int, Place]) -> int | None:
    return settled_sign(
        lambda: sum(weight * _value(function, place) for weight, place in terms), precisions_for(function)[:3]
    )


def float_values(function: Node, places: Matrix) -> Vector:
    """The values at the rows, which only suggest where to look. They are NaN where floats fail."""
    try:
        values = raw_values(function, dict(zip(sorted(variables(function)), places.T, strict=False)))
    except InputError:  # As for a sum that has too many terms there.
        values = np.array(np.nan)
    return np.broadcast_to(values, len(places))


def _suspects(lesser: Vector, greater: Vector, is_strict: bool) -> list[int]:
    """Where floats most doubt that the one is below the other or, unless `is_strict`, equal to it."""
    with np.errstate(all="ignore"):
        excess = (lesser - greater) / (abs(lesser) + abs(greater) + np.finfo(float).tiny)
    doubted = np.flatnonzero(excess > (-_SUSPECT if is_strict else _SUSPECT))
    return list(doubted[np.argsort(-excess[doubted], kind="stable")[:_MAX_SUSPECTS]])


def _spread(function: Node, center: balls.Value, power: int, is_on_half_line: bool) -> arb:
    """How much the values differ between a place, if there is one at it, and 2^−power to either side."""
    with working_precision(2 * _NEARER):
        step = fmpq(1, 2**power)
        places = [center + step] if is_on_half_line and not center > 0 else [center + step, center - step]
        values = [arb(_value(function, [place])) for place in places]
        if (here := arb(_value(function, [center]))).is_finite():
            values.append(here)
        return sum((abs(value - values[0]) for value in values[1:]), arb(0))


def _far_values(function: Node) -> tuple[arb, arb]:
    """At the farthest two places that balls reach, which for an exponential is less far. Otherwise NaN."""
    with working_precision(_FAR_BITS):
        for powers in ((2**16, 2**60), (1000, 1100)):
            far, farther = (arb(_value(function, [arb(2) ** power])) for power in powers)
            if far.is_finite() and farther.is_finite():
                break
    return far, farther
