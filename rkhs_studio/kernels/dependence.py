"""A few points whose sections are dependent. Floats suggest them, and exact algebra has the last word."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, islice, product

import numpy as np
from flint import fmpq

from rkhs_studio.arrays import Matrix
from rkhs_studio.calculus.algebra.factoring import is_identical
from rkhs_studio.calculus.algebra.writing import to_tree
from rkhs_studio.calculus.points import are_distinct, is_in_domain, point_latex, simplified
from rkhs_studio.calculus.steps import Conditions, Step
from rkhs_studio.errors import InputError
from rkhs_studio.formula.domains import Box, Domain, FiniteSet, Point, between
from rkhs_studio.formula.enclosures import balls
from rkhs_studio.formula.enclosures.balls import Value
from rkhs_studio.formula.enclosures.precision import working_precision
from rkhs_studio.formula.floats import coordinates, float_gram, pair_coordinates, raw_values
from rkhs_studio.formula.structure import has_bound
from rkhs_studio.formula.text import plain_text
from rkhs_studio.formula.tree import ONE, ZERO, Call, Node, number
from rkhs_studio.kernels.candidates import candidate_points
from rkhs_studio.kernels.entries import add_up_to_zero, exact_entry, is_multiple, vanishes
from rkhs_studio.kernels.referee.definiteness import shortened
from rkhs_studio.kernels.referee.figures import figure
from rkhs_studio.words import tuple_text

_MOST_POINTS, _MOST_POINTS_OF_SERIES = 400, 12
_MOST_TRIALS = 12
#: Floats that agree to this share are worth a trial in exact algebra.
_CLOSE = 1e-9
_LONGEST_EXACT = 7
_BITS = 512


@dataclass(frozen=True)
class Dependence:
    """Distinct points and weights with Σ wᵢ k(·, xᵢ) = 0, if k is PSD. Then Σ wᵢ h(xᵢ) = 0 in all its RKHS.

    `relation` finishes the sentence "Every function of the RKHS …".
    """

    points: Sequence[Point]
    weights: Sequence[Value]
    relation: str
    step: Step


def suspect_points(gram: Matrix) -> list[int]:
    """The points whose sections may be 0, the likeliest first."""
    sizes = abs(gram.diagonal())
    order = np.argsort(sizes, kind="stable")
    return [int(i) for i in order if not sizes[i] > _CLOSE * np.nanmax(sizes, initial=0)]


def suspect_pairs(gram: Matrix) -> list[tuple[int, int]]:
    lengths = np.sqrt(abs(gram.diagonal()))
    is_close = (abs(gram) >= (1 - _CLOSE) * np.outer(lengths, lengths)) & (gram != 0)
    return [(j, i) for i, j in np.argwhere(np.tril(is_close, -1)).tolist()]


def dependences_among(kernel: Node, points: FiniteSet, function: Node = ZERO) -> Iterator[Dependence]:
    """Points with the section 0, and then pairs with proportional sections.

    Of each kind, those come first whose relation the function seems to break.
    """
    exact, gram = points.exact, _rough_gram(kernel, points)
    values = np.broadcast_to(raw_values(function, coordinates("x", points.points)), len(exact))
    for i in sorted(suspect_points(gram), key=lambda i: values[i] == 0)[:_MOST_TRIALS]:
        if (conditions := Conditions()).check(vanishes(kernel, exact[i])):
            yield _at_a_zero(exact[i], conditions)
    with np.errstate(all="ignore"):
        misfits = abs(values - gram / gram.diagonal()[:, None] * values[:, None])
        seems_kept = ~(misfits > _CLOSE * np.nanmax(abs(values), initial=0))
    pairs = ((exact[i], exact[j]) for i, j in sorted(suspect_pairs(gram), key=seems_kept.__getitem__))
    for a, b in islice((pair for pair in pairs if are_distinct(*pair).proved), _MOST_TRIALS):
        if (conditions := Conditions()).check(is_multiple(kernel, a, b)):
            yield _at_a_pair(kernel, a, b, conditions)


def _rough_gram(kernel: Node, points: FiniteSet) -> Matrix:
    """With limits where the formula takes them, and NaN where floats overflow."""
    kernel = shortened(kernel)
    try:
        return float_gram(kernel, points.points)
    except InputError:
        gram = raw_values(kernel, pair_coordinates(points.points[:, None], points.points[None]))
        return np.where(np.isfinite(gram), gram, np.nan)


def _text(point: Point) -> str:
    parts, prefix = list(map(plain_text, simplified(point))), ""
    if max(map(len, parts)) > _LONGEST_EXACT:
        with working_precision(_BITS):
            figures = [figure(balls.ball(part), 7) for part in point]
        parts, prefix = [short or full for short, full in zip(figures, parts, strict=True)], "about "
    return prefix + tuple_text(parts)


def _at_a_zero(point: Point, conditions: Conditions) -> Dependence:
    text = r"Every $h$ of the RKHS has $h(a)^2 \le \Vert h \Vert^2 k(a,a)$, and so is 0 at this point $a$."
    step = Step("A zero", text, f"a = {point_latex(simplified(point))}", conditions=conditions)
    return Dependence([point], [fmpq(1)], f"is 0 at x = {_text(point)}", step)


def _at_a_pair(kernel: Node, a: Point, b: Point, conditions: Conditions) -> Dependence:
    first, across = exact_entry(kernel, a, a), exact_entry(kernel, a, b)
    ratio: Node
    if is_identical(across, first).proved:
        kind, ratio = "equal", ONE
    elif is_identical(across, -first).proved:
        kind, ratio = "opposite", number(-1)
    else:
        kind, ratio = "proportional", Call("div", (to_tree(across), to_tree(first)))
    text = f"Cauchy–Schwarz holds with equality at these distinct points, so their sections are {kind}."
    formula = rf"a = {point_latex(simplified(a))}, \quad b = {point_latex(simplified(b))}"
    relation = f"has {kind} values at {_text(a)} and {_text(b)}"
    with working_precision(_BITS):
        weights = [-balls.evaluate(ratio, {}), fmpq(1)]
    return Dependence([a, b], weights, relation, Step("Two points", text, formula, conditions=conditions))


def dependences(
    kernel: Node, domain: Domain, function: Node = ZERO, most: int = _MOST_POINTS
) -> Iterator[Dependence]:
    """Relations between the sections at so many likely points of the domain, the simplest first."""
    most = min(most, _MOST_POINTS_OF_SERIES) if has_bound(kernel) else most
    if points := tuple(islice(candidate_points(kernel, domain), most)):
        yield from dependences_among(kernel, FiniteSet(points), function)
    if isinstance(domain, Box):
        yield from _at_corners(kernel, domain)


def _corner(box: Box, share: Fraction) -> Point:
    """The least or the greatest corner, moved inward on each axis that lacks an end."""
    shares = (share if axis.has_start and axis.has_stop else (1 + share) / 3 for axis in box.axes)
    return tuple(between(axis.bounded, own) for axis, own in zip(box.axes, shares, strict=True))


def _at_corners(kernel: Node, box: Box) -> Iterator[Dependence]:
    """A sum of functions that each lack one of some coordinates has no mixed difference in them all."""
    low, high = (_corner(box, Fraction(share)) for share in (0, 1))
    if not all(is_in_domain(corner, box).proved for corner in (low, high)):
        return
    wide = [i for i in range(box.dimension) if are_distinct((low[i],), (high[i],)).proved]
    for moved in islice((some for size in (2, 3, 4) for some in combinations(wide[:6], size)), 50):
        ways = list(product((0, 1), repeat=len(moved)))
        chosen = [{axis for axis, is_high in zip(moved, way, strict=True) if is_high} for way in ways]
        corners = FiniteSet(
            tuple(tuple((high if i in raised else low)[i] for i in range(box.dimension)) for raised in chosen)
        )
        signs = np.array([(-1) ** sum(way) for way in ways])
        gram, conditions = _rough_gram(kernel, corners), Conditions()
        if not signs @ gram @ signs <= _CLOSE * gram.trace():  # Saves time only.
            continue
        if conditions.check(add_up_to_zero(kernel, corners.exact, signs.tolist())):
            where = f"{len(ways)} corners in " + " and ".join(f"x{i + 1}" for i in moved)
            text = f"With alternating signs $w$, the sections at the {where} add up to a function of norm 0."
            relation = f"has the alternating sum 0 over the {where}"
            step = Step("Corners", text, conditions=conditions)
            yield Dependence(corners.exact, list(map(fmpq, signs.tolist())), relation, step)
