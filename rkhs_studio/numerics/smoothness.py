"""Where a formula in one variable is not smooth, and a grid that resolves it."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from flint import arb, fmpq

from rkhs_studio.arrays import Floats, Indices, Matrix, Vector
from rkhs_studio.caches import cached
from rkhs_studio.formula.cost import require_affordable
from rkhs_studio.formula.enclosures import balls
from rkhs_studio.formula.enclosures.intervals import bounds
from rkhs_studio.formula.enclosures.precision import working_precision
from rkhs_studio.formula.enclosures.removable import limit
from rkhs_studio.formula.enclosures.series import taylor
from rkhs_studio.formula.floats import raw_values
from rkhs_studio.formula.limits import finite_values, simplest
from rkhs_studio.formula.span import Span
from rkhs_studio.formula.tree import Bound, Call, Node, Symbol, children, substitute, switches, variables
from rkhs_studio.tolerances import (
    DISTINCT,
    ROUGH,
    SOLVER_ROUNDING,
    STEP_ROUNDING,
    SUM_ROUNDING,
    UNIT_ROUNDING,
    ZERO_BALL,
)

_SCAN = 2049
_AROUND, _ZOOM = np.array([-1, 0, 1]), np.linspace(0, 1, 65)
#: Distances as shares of an interval, from the rounding of a breakpoint to a few cells of its scan.
_LADDER = np.geomspace(1.1e-13, 2.1e-3, 60)
_MAX_GRID = 40_000
#: Whoever asks for a grid takes at least so many values for each of its points.
_LEAST_USES = 10
_MAX_CHECKED = 400
#: How far a zero that was found in floats may lie from the true one, as a share of the scale.
_DOUBT = 1e-13
_CONTINUOUS = """add mul neg abs sqrt min max exp expm1 sin cos sinc asin acos atan sinh cosh tanh erf
                 matern_profile""".split()  # noqa: SIM905
#: Where the values are near 0, a smaller jump may come from the probes' own distance.
_LEAST_JUMP = 1e-25


def zeros(node: Node, low: float, high: float, variable: str = "x1") -> Vector:
    """Where the tree changes sign or touches 0, as far as a scan of the interval shows."""

    def at(x: Floats) -> Floats:
        return raw_values(node, {variable: x})

    grid = np.linspace(low, high, _SCAN)
    values = at(grid)
    size = np.where(np.isfinite(values), abs(values), np.inf)
    before, after = np.r_[np.inf, size[:-1]], np.r_[size[1:], np.inf]
    is_dip = (size <= before) & (size <= after) & (size < np.maximum(before, after))
    is_dip[:-1] |= (np.sign(values[:-1]) * np.sign(values[1:]) < 0) & ~is_dip[1:]
    dips = np.flatnonzero(is_dip)
    exact, dips = grid[dips[size[dips] == 0]], dips[size[dips] > 0]
    if not len(dips):
        return np.unique(exact)
    brackets = grid.take(dips[:, None] + _AROUND, mode="clip")
    around = abs(values.take(dips[:, None] + (-1, 1), mode="clip")).max(axis=1)
    each = np.arange(len(dips))[:, None]
    for _ in range(11):
        trials = brackets[:, :1] + (brackets[:, 2:] - brackets[:, :1]) * _ZOOM
        brackets = trials[each, (_least_or_crossing(at(trials))[:, None] + _AROUND).clip(0, len(_ZOOM) - 1)]
        if (trials[:, 1] == trials[:, 0]).all():  # The steps are finer than floats.
            break
    places = np.array([_snapped(place, high - low) for place in brackets[:, 1]])
    return np.unique(np.clip(np.r_[exact, places[abs(at(places)) <= DISTINCT * around]], low, high))


def _least_or_crossing(heights: Matrix) -> Indices:
    """The column of each row that is nearest to a zero."""
    sizes, signs = np.fmin(abs(heights), np.inf), np.sign(heights)
    is_level = (sizes == sizes.min(axis=1, keepdims=True)).sum(axis=1) > 1
    if is_level.any():  # A steep crossing beside a level stretch is not where the values are least.
        crosses = np.zeros((len(heights), heights.shape[1] + 1), bool)
        crosses[:, 1:-1] = signs[:, :-1] * signs[:, 1:] < 0
        is_beside = crosses[:, :-1] | crosses[:, 1:]
        sizes[(is_level & crosses.any(axis=1))[:, None] & ~is_beside] = np.inf
    return np.asarray(sizes.argmin(axis=1))


def _snapped(place: float, length: float) -> float:
    """The short decimal next to a place, if there is one: 0.3 for 0.30000000000000004."""
    short = float(f"{place:.11g}") if abs(place) > STEP_ROUNDING * length else 0.0
    return short if abs(short - place) <= 4 * UNIT_ROUNDING * max(abs(place), length) else place


@cached(64)
def breakpoints(node: Node, low: float, high: float, variable: str = "x1") -> tuple[float, ...]:
    """The places in the closed interval where the tree may have a kink, a cusp, a jump or a pole."""
    scanned = [zeros(switch, low, high, variable) for switch in switches(node)]
    known = np.unique(np.concatenate([[], *scanned]))
    # A scan takes two close places for one, such as the sides of a narrow window. The second shows as a
    # change of sign on a ladder of points that leads away from the first.
    offsets = np.outer((-1, 1), (high - low) * _LADDER)
    ladders = np.clip(known[:, None, None] + offsets, low, high).reshape(-1, len(_LADDER))
    for switch in switches(node) if len(known) else ():
        signs = np.sign(raw_values(switch, {variable: ladders})) * np.ones(ladders.shape)
        crosses = signs[:, :-1] * signs[:, 1:] < 0
        # Many changes on one ladder are the noise around a multiple zero.
        for row, rung in np.argwhere(crosses & (crosses.sum(axis=1, keepdims=True) <= 2)):
            start, stop = sorted(ladders[row, rung : rung + 2].tolist())
            if not ((start <= known) & (known <= stop)).any():
                known = np.union1d(known, zeros(switch, start, stop, variable))
    return tuple(known.tolist())


@dataclass(frozen=True)
class Break:
    """A place where a function is not continuous. Unless it is a jump, the function is unbounded there."""

    place: float
    is_jump: bool


@cached(64)
def discontinuity(node: Node, low: float, high: float, variable: str = "x1") -> Break | None:
    """The first jump or pole that is found in the closed interval. Finding none is evidence, not proof."""
    places = breakpoints(node, low, high, variable) if can_break(node) else ()
    for place in places[:_MAX_CHECKED]:
        center = balls.to_value(simplest(place))
        ways = [way for way, has_room in ((-1, place > low), (1, place < high)) if has_room]
        with working_precision(400):
            if _is_continuous_near(node, variable, place, low, high):
                continue
            # Where the place is only a float near the true one, the probes must stay outside that doubt.
            is_exact = any(
                abs(arb(balls.evaluate(switch, {variable: center}))) < ZERO_BALL for switch in switches(node)
            )
            if is_exact and _is_removable(node, variable, center, ways):
                continue
            near = fmpq(1, 10**60) if is_exact else balls.to_value(_DOUBT * max(abs(place), high - low))
            far = near * (10**30 if is_exact else 10**5)
            inner, outer = (
                [balls.ball(node, {variable: center + way * h}) for way in ways] for h in (near, far)
            )
            here = [balls.ball(node, {variable: center})] if is_exact else []
            if not all(value.is_finite() for value in inner + outer):
                continue
            if fault := _break_among(place, inner, outer, [value for value in here if value.is_finite()]):
                return fault
    return None


def _break_among(place: float, inner: list[arb], outer: list[arb], here: list[arb]) -> Break | None:
    """What the values on each side show, from very near and from a little further, with that at the place."""
    if any(abs(a) > 1.2 * abs(b) + ROUGH and abs(a) > 1 for a, b in zip(inner, outer, strict=True)):
        return Break(place, is_jump=False)
    drift = max(float(abs(a - b).upper()) for a, b in zip(inner, outer, strict=True))
    rounding = SUM_ROUNDING * max(abs(float(value)) for value in inner) + _LEAST_JUMP
    return Break(place, is_jump=True) if _spread([*inner, *here]) > 100 * drift + rounding else None


def _is_continuous_near(node: Node, variable: str, place: float, low: float, high: float) -> bool:
    """Whether nothing that could make a jump or a pole comes to 0 next to the place, however steep it is."""
    doubt = Fraction(_DOUBT * max(abs(place), high - low))
    # A float end may fall just short of a pole at the true one, as for tan on [0, π/2].
    first, last = (Fraction(end) + way * abs(Fraction(end)) / 2**50 for end, way in ((low, -1), (high, 1)))
    span = Span(max(Fraction(place) - doubt, first), min(Fraction(place) + doubt, last))

    def may_vanish(switch: Node) -> bool:
        least, most = bounds(switch, {variable: span})
        if least > 0 or most < 0:
            return False
        center, wide = (taylor(switch, variable, at, 3) for at in (Fraction(place), span.ball()))
        if not (center and wide):
            return True
        step = span.ball() - place
        return not balls.sign(center[0] + step * (center[1] + step * wide[2]))

    return not any(map(may_vanish, _breaking_switches(node)))


def can_break(node: Node) -> bool:
    """Whether the tree has a part that can make a jump or a pole."""
    return bool(_breaking_switches(node))


def _breaking_switches(node: Node) -> list[Node]:
    """The switches but for those of functions that only bend."""
    if isinstance(node, Call):
        is_root = node.name == "pow" and not variables(node.args[1]) and balls.ball(node.args[1]) > 0
        if is_root or node.name in (*_CONTINUOUS, "div"):
            inside = [switch for child in node.args for switch in _breaking_switches(child)]
            return [node.args[1], *inside] if node.name == "div" else inside
    return switches(node)


def _is_removable(node: Node, variable: str, center: fmpq, ways: list[int]) -> bool:
    """Whether the formula is undefined at the place, and is proved to have a limit there."""
    point = {variable: center}
    sides = {variable: ways[0]} if len(ways) == 1 else None
    return not balls.is_finite(balls.evaluate(node, point)) and limit(node, point, sides).is_finite()


def _spread(values: list[arb]) -> float:
    return max(float(abs(a - b).lower()) for a in values for b in values)


def inner_parts(node: Node) -> list[Node]:
    """Parts whose zeros are where a spike can hide: what is squared or put into a function."""
    if isinstance(node, Bound) or not variables(node):
        return []
    shaping = ("pow", "exp", "tanh", "atan", "cosh", "erf")
    own = [node.args[0]] if isinstance(node, Call) and node.name in shaping else []
    return own + [part for child in children(node) for part in inner_parts(child)]


@cached(64)
def resolving_grid(node: Node, low: float, high: float, variable: str = "x1") -> tuple[Vector, Vector]:
    """A grid and the tree's values on it: close enough to draw by, with every breakpoint and spike found.

    Both arrays are shared between callers, and read-only.
    """

    def at(x: Floats) -> Floats:
        return finite_values(node, {variable: x})

    parts = dict.fromkeys(inner_parts(node))
    spikes = [zeros(part, low, high, variable) for part in parts if variables(part)]
    kinks = breakpoints(node, low, high, variable)
    grid = np.unique(np.concatenate([np.linspace(low, high, 513), kinks, *spikes]))
    values = at(grid)
    cells, as_line = np.arange(len(grid) - 1), substitute(node, {variable: Symbol("x1")})
    for _ in range(44):
        # Off the middle, so that a wave in step with the grid cannot pass for a line.
        middles = grid[cells] + 0.4813 * (grid[cells + 1] - grid[cells])
        heights = at(middles)
        misfit = abs(heights - values[cells] - 0.4813 * (values[cells + 1] - values[cells]))
        is_split = misfit > ROUGH * np.ptp(np.r_[values, heights]) + SOLVER_ROUNDING * abs(values).max()
        is_split &= (middles > grid[cells]) & (middles < grid[cells + 1])
        cells = cells[is_split]
        if not len(cells) or len(grid) + len(cells) > _MAX_GRID:
            break
        require_affordable(as_line, [(low, high)], _LEAST_USES * (len(grid) + len(cells)))
        grid = np.insert(grid, cells + 1, middles[is_split])
        values = np.insert(values, cells + 1, heights[is_split])
        cells = ((cells + np.arange(len(cells)))[:, None] + np.arange(2)).ravel()
    grid.flags.writeable = values.flags.writeable = False
    return grid, values
