"""Panels on which Gauss rules integrate a density w ≥ 0, whatever its kinks, spikes and singularities."""

import math
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from flint import arb

from rkhs_mercer.cost import allows_balls
from rkhs_mercer.narrow import seeing_edges
from rkhs_mercer.quadrature import ball_gauss, gauss, panel_nodes
from rkhs_mercer.slow_integrals import over_scales
from rkhs_studio.arrays import Array, Matrix, Vector
from rkhs_studio.caches import cached
from rkhs_studio.calculus import exact_zero
from rkhs_studio.errors import InputError
from rkhs_studio.formula import (
    Axis,
    Call,
    Node,
    Number,
    affordable_values,
    as_balls,
    ball_values,
    balls,
    can_cancel,
    has_bound,
    midpoints,
    number,
    raw_values,
    switches,
    variables,
    working_precision,
)
from rkhs_studio.numerics import breakpoints, inner_parts, zeros
from rkhs_studio.tolerances import (
    AGREEMENT,
    BELOW_ROUNDING,
    NOISE,
    ROUGH,
    SOLVER_ROUNDING,
    STEP_ROUNDING,
    SUM_ROUNDING,
    UNIT_ROUNDING,
)

#: Two orders of Gauss rule, whose difference estimates the error.
COARSE, FINE = 18, 24
#: The ratio of neighboring panels that shrink towards a singularity.
GRADING = 6.0
_BITS = 320
_MAX_ANCHORS, _MAX_SPIKES = 200, 8
_MAX_PANELS = 4000
#: What a panel takes in all the rounds of halving, and in the rules that use it afterwards.
_VALUES_IN_PANEL = 500


class Divergent(InputError):
    """An integral is infinite, or converges too slowly to be computed."""


@dataclass(eq=False)
class Measure:
    """w(x)dx between the first and the last of the `edges`. `doubt` estimates the error of `mass`."""

    density: Node
    edges: Vector
    #: Edges that stand for a number which is no float, such as 2π. At a singularity the difference matters.
    exact: dict[float, Node] = field(default_factory=dict)
    #: The ends and the mass of each tiny panel that touches a singularity.
    tips: list[tuple[float, float, float]] = field(default_factory=list)
    mass: float = 0.0
    doubt: float = 0.0

    def weights(self, edges: Vector, order: int) -> Matrix:
        """The weights of `panel_nodes(edges, order)`, for edges that include the measure's own."""
        weights = self.panel_weights(edges[:-1], edges[1:], order)
        for start, stop, mass in self.tips:
            inside = (edges[:-1] >= start) & (edges[1:] <= stop)
            if weights[inside].sum() > 0:
                weights[inside] *= mass / weights[inside].sum()
        return weights

    def balls_at(self, edges: Vector) -> Array:
        return np.array([balls.ball(self.exact[x]) if x in self.exact else arb(x) for x in edges.tolist()])

    def panel_weights(self, starts: Vector, stops: Vector, order: int, is_summed: bool = False) -> Matrix:
        """Each to its own last digits or, if it `is_summed` with the others, to those of the heaviest."""
        shares, weights = gauss(order)
        widths = stops - starts
        nodes = starts[:, None] + widths[:, None] * shares
        values = raw_values(self.density, {"x1": nodes})
        # On a narrow panel the rounding of a node moves a steep density, and sums in a quotient cancel.
        with np.errstate(invalid="ignore"):
            masses = abs(values).max(axis=1) * widths
            beside = (
                np.fmax(masses, np.nanmax(abs(values) @ weights * widths, initial=0)) if is_summed else masses
            )
            is_steep = np.ptp(values, axis=1) * abs(starts) > 100 * beside
        is_narrow = widths < ROUGH * (self.edges[-1] - self.edges[0])
        redo = is_steep | (is_narrow & can_cancel(self.density)) | ~np.isfinite(values).all(axis=1)
        if redo.any() and allows_balls(self.density):
            with working_precision(_BITS):
                first = self.balls_at(starts[redo])
                lengths = self.balls_at(stops[redo]) - first
                places = first[:, None] + lengths[:, None] * ball_gauss(order, _BITS)[0]
                values[redo] = midpoints(ball_values(self.density, {"x1": places}))
                widths[redo] = midpoints(lengths)
        if not np.isfinite(values).all():
            place = nodes[~np.isfinite(values)][0]
            fault = "has no finite value" if np.isnan(values).any() else "is too large to integrate in floats"
            raise InputError(f"The formula {fault} at x = {place:.6g}.")
        if values.min() < -SUM_ROUNDING * abs(values).max():
            place = nodes.flat[values.argmin()]
            raise InputError(f"A density cannot be negative, as it is at x = {place:.6g}.")
        return np.maximum(values, 0) * widths[:, None] * weights


@cached(64)
def measure_on(density: Node, axis: Axis) -> Measure:
    """The measure on a bounded interval."""
    low, high = axis.low, axis.high
    measure = Measure(density, np.array([low, high]), {low: axis.start, high: axis.stop})
    if variables(density):
        breaks = inside(np.array(breakpoints(density, low, high)), low, high)
        if len(breaks) > _MAX_ANCHORS:
            raise InputError(f"The formula has more than {_MAX_ANCHORS} kinks or jumps on this domain.")
        exact_breaks = {place: exact_zero(switches(density), place) for place in breaks.tolist()}
        measure.exact |= {place: node for place, node in exact_breaks.items() if node}
        _grade(measure, merged(np.r_[low, breaks, high], spike_candidates(density, low, high)))
        measure.edges = seeing_edges(density, measure.edges, (COARSE, FINE))
        _bisect(measure)
        measure.doubt += _misplaced_mass(measure, breaks)
    measure.mass = float(measure.weights(measure.edges, FINE).sum())
    return measure


def _misplaced_mass(measure: Measure, breaks: Vector) -> float:
    """The mass that moves when the place of each jump is rounded to a float. A tip has its own doubt."""
    places = np.setdiff1d(breaks, [tip[:2] for tip in measure.tips])
    shifts = np.spacing(abs(places))
    before, after = (raw_values(measure.density, {"x1": places + way * 8 * shifts}) for way in (-1, 1))
    with np.errstate(invalid="ignore"):
        return float(np.nan_to_num(abs(after - before) * shifts, posinf=0).sum())


def integral(integrand: Node, axis: Axis) -> tuple[float, float]:
    """The integral of a nonnegative formula over an interval, bounded or not, and its error."""
    measure, left_out = _bulk(integrand, axis)
    return (measure.mass, measure.doubt + left_out + SUM_ROUNDING * measure.mass) if measure else (0.0, 0.0)


def resolving_edges(integrand: Node, part: Axis, whole: Axis) -> Vector:
    """Of panels on a bounded part of an interval: those on which `integral` works, if that succeeds."""
    measure = None
    with suppress(InputError):  # What goes wrong may lie outside the part.
        measure = _bulk(integrand, whole)[0]
    return np.clip((measure or measure_on(integrand, part)).edges, part.low, part.high)


@cached(64)
def _bulk(integrand: Node, axis: Axis) -> tuple[Measure | None, float]:
    """The measure without its far ends, unless it is 0, and the mass of those."""
    low, high, left_out = bounded(integrand, axis, BELOW_ROUNDING)
    return measure_on(integrand, cut_to(axis, low, high)) if low < high else None, left_out


def cut_to(axis: Axis, low: float, high: float) -> Axis:
    start = axis.start if low == axis.low else number(low)
    return Axis(start, axis.stop if high == axis.high else number(high))


def inside(places: Vector, low: float, high: float) -> Vector:
    """The places that differ from the ends, and from each other, by more than rounding."""
    return merged(np.array([low, high]), places[(places > low) & (places < high)])[1:-1]


def merged(edges: Vector, more: Vector) -> Vector:
    """The edges, with each further place that is not within rounding of one."""
    for place in np.unique(more):
        if abs(edges - place).min() > SUM_ROUNDING * abs(place):
            edges = np.sort(np.r_[edges, place])
    return edges


def spike_candidates(density: Node, low: float, high: float) -> Vector:
    """Where a spike could sit between the nodes of any rule."""
    parts = dict.fromkeys(factor for part in inner_parts(density) for factor in _vanishing_factors(part))
    return np.concatenate([[], *(_few_zeros(part, low, high) for part in filter(variables, parts))])


def _vanishing_factors(node: Node) -> list[Node]:
    """Parts that have its zeros among them. They are likelier to change sign there, and not to underflow."""
    match node:
        case Call("pow", (base, Number(exponent))) if exponent > 0:
            return _vanishing_factors(base)
        case Call("mul" | "neg", factors):
            return [part for factor in factors for part in _vanishing_factors(factor)]
        case Call("exp"):
            return []
    return [node]


@cached(256)
def _few_zeros(part: Node, low: float, high: float) -> Vector:
    """None of a part that has many. A short scan spares most waves the search."""
    signs = np.sign(raw_values(part, {"x1": np.linspace(low, high, 257)}))
    is_wave = np.count_nonzero(signs[:-1] * signs[1:] < 0) > 4 * _MAX_SPIKES
    return np.array([]) if is_wave or len(places := zeros(part, low, high)) > _MAX_SPIKES else places


def _grade(measure: Measure, anchors: Vector) -> None:
    """Adds panels that shrink towards each anchor, until one rule does for what is left."""
    sides = [side for pair in pairwise(anchors.tolist()) for side in (pair, pair[::-1])]
    ladders = [_ladder(measure, anchor, other) for anchor, other in sides]
    total = sum(masses[0] for _, masses, _, _ in ladders) / 2
    edges = [anchors]
    for (anchor, _), (rungs, masses, misfits, doubt) in zip(sides, ladders, strict=True):
        if doubt > ROUGH * total:
            raise Divergent(f"The integral diverges at x = {anchor:.6g}, or converges too slowly there.")
        is_regular = misfits <= STEP_ROUNDING * total + 4 * STEP_ROUNDING * masses
        # A tip has the right mass in slightly wrong places, so its error is its mass times its width.
        levels = np.arange(len(rungs)) - np.argmax(masses <= masses[0] / 2)
        is_small = masses * GRADING**-levels <= UNIT_ROUNDING * total
        stops = np.flatnonzero(is_regular | (is_small & (levels > 8)))
        depth = stops[0] if len(stops) else len(rungs) - 1
        edges.append(rungs[1 : depth + 1])
        if not is_regular[depth]:
            start, stop = sorted((anchor, float(rungs[depth])))
            measure.tips.append((start, stop, float(masses[depth])))
            measure.doubt += doubt
    measure.edges = np.unique(np.concatenate(edges))


def _ladder(measure: Measure, anchor: float, other: float) -> tuple[Vector, Vector, Vector, float]:
    """Rungs that approach the anchor, the mass between each and the anchor, the error of a single rule for
    that mass, and the doubt about the mass beyond the last rung."""
    nearest = SOLVER_ROUNDING * abs(anchor) or NOISE**2 * min(abs(other), 1)
    count = min(max(int(math.log(abs(other - anchor) / nearest, GRADING)), 1), 120)
    rungs = np.r_[other, anchor + (other - anchor) * GRADING ** -np.arange(1, count + 1)]

    def between(first: Vector, second: Vector, order: int) -> Vector:
        starts, stops = np.minimum(first, second), np.maximum(first, second)
        return np.asarray(measure.panel_weights(starts, stops, order, is_summed=True).sum(axis=1))

    single = between(rungs, np.full(len(rungs), anchor), COARSE)
    steps = between(rungs[1:], rungs[:-1], COARSE)
    last, doubt = float(single[-1]), 0.0
    if abs(single[-2] - steps[-1] - last) > UNIT_ROUNDING * steps.sum():
        last, doubt = _power_law_mass(measure, anchor, float(rungs[-1]), last)
    masses = np.cumsum(np.r_[last, steps[::-1]])[::-1]
    return rungs, masses, abs(single - masses), doubt


def _power_law_mass(measure: Measure, anchor: float, edge: float, guess: float) -> tuple[float, float]:
    """The mass between the anchor and a very near edge, where w is close to c·dᵖ, and its error."""
    if not allows_balls(measure.density):
        return guess, guess
    with working_precision(_BITS):
        start, stop = measure.balls_at(np.array([anchor, edge]))
        distances = (stop - start) * as_balls([1, 1 / 2, 1 / 4])
        values = ball_values(measure.density, {"x1": start + distances})
        if not all(value > 0 for value in values):
            return guess, guess
        near, nearer = (float(1 + (a / b).log() / arb(2).log()) for a, b in pairwise(values))
        if min(near, nearer) < AGREEMENT:
            raise Divergent(f"The integral diverges at x = {anchor:.6g}.")
        mass = float(abs(distances[0]) * values[0]) / near
        doubt = 4 * mass * abs(near - nearer) / near**2
        # Next to 0, balls can follow a logarithm all the way.
        if anchor == 0 and abs(near - nearer) > AGREEMENT:
            by_scales = over_scales(lambda x: arb(balls.evaluate(measure.density, {"x1": x})), stop, -1)
            return by_scales if by_scales[1] < doubt else (mass, doubt)
    return mass, doubt


def _bisect(measure: Measure) -> None:
    tips = [start for start, _, _ in measure.tips]
    most: float = _MAX_PANELS
    if has_bound(measure.density):
        window = [(float(measure.edges[0]), float(measure.edges[-1]))]
        most = min(most, affordable_values(measure.density, window) / _VALUES_IN_PANEL)
    for _ in range(50):
        edges = measure.edges
        coarse, fine = (measure.weights(edges, order).sum(axis=1) for order in (COARSE, FINE))
        misfits = abs(coarse - fine)
        is_split = misfits > STEP_ROUNDING * fine.sum() + 2 * SUM_ROUNDING * fine
        is_split &= ~np.isin(edges[:-1], tips)
        if not is_split.any() or len(edges) > most:
            break
        measure.edges = np.unique(np.r_[edges, panel_nodes(edges, 1)[is_split, 0]])
    measure.doubt += float(misfits.sum())


def bounded(integrand: Node, axis: Axis, share: float) -> tuple[float, float, float]:
    """Finite ends outside which at most this share of the integral lies, and the integral out there."""
    if math.isfinite(axis.high - axis.low):
        return axis.low, axis.high, 0.0
    low, high = max(axis.low, min(axis.high, 0) - 1e9), min(axis.high, max(axis.low, 0) + 1e9)
    anchors = [end for end in (axis.low, axis.high) if math.isfinite(end)]
    for reach in (1e9, 1e3):
        window = max(low, min(high, 0) - reach), min(high, max(low, 0) + reach)
        places = np.r_[spike_candidates(integrand, *window), breakpoints(integrand, *window)[:_MAX_ANCHORS]]
        anchors += inside(places, *window).tolist()
    distances = 2 ** np.arange(-40, 200, 0.25)
    sides = [(min(anchors, default=0.0), -1, axis.low), (max(anchors, default=0.0), 1, axis.high)]
    tails = [
        _tail(integrand, anchor, way * distances) if math.isinf(end) else None for anchor, way, end in sides
    ]
    total = sum(tail[0] for tail in tails if tail is not None)
    ends, left_out = [], 0.0
    for (anchor, way, end), tail in zip(sides, tails, strict=True):
        if tail is None:
            ends.append(end)
            continue
        if not (math.isfinite(total) and tail[-1] <= BELOW_ROUNDING * total):
            raise Divergent("The integral over this unbounded domain diverges, or converges too slowly.")
        cut = min(int(np.count_nonzero(tail > share * total)), len(tail) - 1)
        ends.append(float(anchor + way * distances[cut]) if tail[0] else anchor)
        left_out += float(tail[cut])
    return ends[0], ends[1], left_out


def _tail(integrand: Node, anchor: float, offsets: Vector) -> Vector:
    """Roughly, and rather too much: the integral beyond each of these geometrically spaced offsets."""
    values = raw_values(integrand, {"x1": anchor + offsets})
    if (overflows := ~np.isfinite(values)).any() and allows_balls(integrand):
        with working_precision(_BITS):
            places = as_balls(offsets[overflows]) + anchor
            values[overflows] = midpoints(ball_values(integrand, {"x1": places}))
    with np.errstate(over="ignore"):
        return np.cumsum((abs(values * offsets) / 5)[::-1])[::-1]
