"""The hypotheses of the theorems. Each is true by a rule, false by a checked counterexample, or unknown."""

import math
from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from flint import ctx

from rkhs_representer.calculus.convexity import CONVEX, curvature
from rkhs_representer.calculus.signs import HALF_LINE, LINE, NONNEGATIVE, POSITIVE, Level, is_regular, slope
from rkhs_representer.calculus.trends import divergence, integrated, on_tail, trend
from rkhs_studio.arrays import Matrix
from rkhs_studio.caches import cached
from rkhs_studio.formula import balls
from rkhs_studio.formula.floats import raw_values
from rkhs_studio.formula.limits import simplest
from rkhs_studio.formula.tree import Call, Node, Symbol, call, number, substitute, variables

R = Symbol("r")
#: Radii for counterexamples, the plainest first.
_RADII = (
    np.arange(6.0),
    np.arange(201) / 20,
    np.array([0, *(float(f"{digits}e{power}") for power in range(-9, 12) for digits in range(10, 100))]),
)


@dataclass(frozen=True)
class Finding:
    """`holds` is None where nothing could be proved."""

    holds: bool | None
    reason: str


_UNKNOWN = Finding(None, "no rule applies, and no counterexample was found")


def _sign(*terms: tuple[int, Node, dict[str, Fraction]]) -> int | None:
    """The sign of a weighted sum of values, in exact or ball arithmetic."""
    with ctx.workprec(300):
        values = [
            weight * balls.evaluate(node, {name: balls.to_value(at) for name, at in point.items()})
            for weight, node, point in terms
        ]
        return balls.sign(sum(values))


def _step_down(penalty: Node, may_be_level: bool) -> str | None:
    """Two radii at which the penalty falls or, if that will do, does not rise."""
    for radii in _RADII:
        with np.errstate(invalid="ignore"):
            changes = np.diff(raw_values(penalty, {"r": radii}))
        places = np.flatnonzero(changes <= 0 if may_be_level else changes < 0)
        for i in [*places[:3], *places[np.argsort(changes[places])[:2]], *places[-1:]]:
            first, second = simplest(radii[i]), simplest(radii[i + 1])
            side = _sign((1, penalty, {"r": first}), (-1, penalty, {"r": second}))
            if side == 1 or (side == 0 and may_be_level):
                return f"g({radii[i]:g}) {'=>'[side]} g({radii[i + 1]:g})"
    return None


@cached(64)
def monotonicity(penalty: Node) -> tuple[Finding, Finding]:
    """Whether the penalty is nondecreasing on [0, ∞), and whether it is strictly increasing."""
    found = trend(penalty) if is_regular(penalty, HALF_LINE, Level.DEFINED) else None
    if found == POSITIVE:
        rising = Finding(True, "by the rules for monotone functions and the sign of g′")
        return rising, rising
    level = _step_down(penalty, may_be_level=True)
    strictly = Finding(False, level) if level else _UNKNOWN
    if found and found <= NONNEGATIVE:
        return Finding(True, "by the rules for monotone functions and the sign of g′"), strictly
    if fall := _step_down(penalty, may_be_level=False):
        return Finding(False, fall), Finding(False, fall)
    return _UNKNOWN, strictly


@cached(64)
def coercivity(penalty: Node) -> Finding:
    found = divergence(penalty) if is_regular(penalty, HALF_LINE, Level.DEFINED) else None
    if found == 1:
        return Finding(True, "g(r) → ∞ by the rules for limits")
    if found is not None or on_tail(penalty).high < math.inf:
        return Finding(False, "g is bounded above for large r")
    return _UNKNOWN


def outgrows_lines(penalty: Node) -> bool:
    """Whether g(r)/r is shown to tend to infinity."""
    if not is_regular(penalty, HALF_LINE, Level.CONTINUOUS):
        return False
    if divergence(call("div", penalty, R)) == 1:
        return True
    rate = slope(penalty, "r")
    return rate is not None and is_regular(rate, HALF_LINE.interior, Level.DEFINED) and divergence(rate) == 1


@cached(64)
def strict_convexity(penalty: Node) -> Finding:
    is_smooth = is_regular(penalty, HALF_LINE.interior, Level.ANALYTIC)
    if variables(penalty) and is_smooth and is_regular(penalty, HALF_LINE, Level.CONTINUOUS):
        rate = slope(penalty, "r")
        if rate and (bend := slope(rate, "r")) and integrated(penalty, bend, HALF_LINE) == POSITIVE:
            return Finding(True, "g″ > 0 for r > 0, except at isolated points")
    for radii in _RADII[:2]:
        if found := _above_chord(penalty, ["r"], radii[:-2, None], radii[2:, None], may_touch=True):
            return Finding(False, f"g is not below its chord {found}")
    return _UNKNOWN


def _above_chord(node: Node, names: list[str], starts: Matrix, stops: Matrix, may_touch: bool) -> str | None:
    """The ends of a segment at whose middle the formula is above its chord."""

    def values(points: Matrix) -> Matrix:
        return raw_values(node, dict(zip(names, points.T, strict=True)))

    def shown(point: Matrix) -> str:
        text = ", ".join(f"{coordinate:g}" for coordinate in point)
        return text if len(point) == 1 else f"({text})"

    with np.errstate(all="ignore"):
        ends = values(starts), values(stops)
        excess = 2 * values((starts + stops) / 2) - ends[0] - ends[1]
        suspects = np.flatnonzero(
            excess >= 0 if may_touch else excess > 1e-13 * (abs(ends[0]) + abs(ends[1]))
        )
    for i in [*suspects[:3], *suspects[np.argsort(-excess[suspects])[:2]]]:
        first, second = (dict(zip(names, map(simplest, end[i]), strict=True)) for end in (starts, stops))
        middle = {name: (first[name] + second[name]) / 2 for name in names}
        side = _sign((2, node, middle), (-1, node, first), (-1, node, second))
        if side == 1 or (side == 0 and may_touch):
            return f"midway from {shown(starts[i])} to {shown(stops[i])}"
    return None


@cached(64)
def convexity(loss: Node) -> Finding:
    if is_regular(loss, LINE, Level.CONTINUOUS) and curvature(loss) <= CONVEX:
        return Finding(True, "by the rules for convex functions and second derivatives")
    names, random = sorted(variables(loss)), np.random.default_rng(0)
    for reach, divisor in ((1, 1), (3, 1), (30, 10), (30, 1000), (1000, 1), (10**6, 1)):
        starts = random.integers(-reach, reach + 1, (300, len(names)))
        stops = starts + random.integers(-min(reach, 9), min(reach, 9) + 1, starts.shape) * (1 + reach // 100)
        if names and (found := _above_chord(loss, names, starts / divisor, stops / divisor, may_touch=False)):
            return Finding(False, f"Ψ is above its chord {found}")
    return _UNKNOWN


def _along(loss: Node, direction: dict[str, int]) -> Node:
    """The loss on a ray from the origin, as a formula in r."""
    lines = {name: call("mul", number(step), R) if step else number(0) for name, step in direction.items()}
    return substitute(loss, lines)


def _is_bounded_below(loss: Node) -> bool:
    if LINE.bounds(loss).low > -math.inf:
        return True
    if len(names := variables(loss)) == 1:
        rays = [_along(loss, dict.fromkeys(names, way)) for way in (1, -1)]
        has_tails = all(divergence(ray) in (0, 1) or on_tail(ray).low > -math.inf for ray in rays)
        return has_tails and is_regular(loss, LINE, Level.CONTINUOUS)
    groups = defaultdict(list)
    for term in loss.args if isinstance(loss, Call) and loss.name == "add" else [loss]:
        groups[variables(term)].append(term)
    return len(groups) > 1 and all(_is_bounded_below(call("add", *terms)) for terms in groups.values())


@cached(64)
def boundedness(loss: Node) -> Finding:
    """Whether the loss is bounded below, as a function of all the values u."""
    if not is_regular(loss, LINE, Level.DEFINED):
        return _UNKNOWN
    if _is_bounded_below(loss):
        return Finding(True, "by interval bounds and limits")
    names = sorted(variables(loss))
    directions = np.vstack([np.eye(len(names)), np.ones(len(names)), (-1) ** np.arange(len(names))])
    for steps in np.vstack([directions, -directions]).astype(int).tolist():
        if divergence(_along(loss, dict(zip(names, steps, strict=True)))) == -1:
            ray = ", ".join(
                f"{name} = {('0', 't', '−t')[step]}" for name, step in zip(names, steps, strict=True)
            )
            return Finding(False, f"Ψ → −∞ along {ray}, as t grows")
    return _UNKNOWN


def continuity(loss: Node, penalty: Node) -> Finding:
    if is_regular(loss, LINE, Level.CONTINUOUS) and is_regular(penalty, HALF_LINE, Level.CONTINUOUS):
        return Finding(True, "built from continuous functions, each within its domain")
    return Finding(None, "a part of a formula may jump or be undefined")
