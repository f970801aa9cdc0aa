"""A few points whose sections are dependent. Floats suggest them, and exact algebra has the last word."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, islice, product

import numpy as np

from rkhs_studio.arrays import Matrix, Vector
from rkhs_studio.calculus.budget import Intractable
from rkhs_studio.calculus.defined import cannot_jump
from rkhs_studio.calculus.factoring import is_identical
from rkhs_studio.calculus.form import PI, ZERO, Form, total
from rkhs_studio.calculus.functions import power
from rkhs_studio.calculus.normal import normal, on_diagonal
from rkhs_studio.calculus.region import ANYWHERE, LINE
from rkhs_studio.calculus.signs import is_whole
from rkhs_studio.calculus.writing import to_tree
from rkhs_studio.formula import balls
from rkhs_studio.formula.core import coordinates
from rkhs_studio.formula.domains import Box, Domain, FiniteSet, value_of
from rkhs_studio.formula.floats import raw_values
from rkhs_studio.formula.tree import ONE, Bound, Call, Node, Number, number, rebuild, variables
from rkhs_studio.kernels.psd.witness.certificate import point_text
from rkhs_studio.plugin.result import Step
from rkhs_universality.check.candidates import candidate_points
from rkhs_universality.check.finding import Obstruction
from rkhs_universality.region import ExactPoint, at_pair, has_series

_MOST_POINTS, _MOST_POINTS_OF_SERIES = 400, 12
_MOST_TRIALS = 12
_CLOSE = 1e-9
_LONGEST_EXACT = 7


def exact_entry(kernel: Node, x: ExactPoint, y: ExactPoint) -> Form:
    """k(x, y) in normal form. Raises `Intractable` where the formula has only a limit."""
    return normal(_without_whole_turns(at_pair(kernel, x, y)))


def _without_whole_turns(node: Node, indices: frozenset[str] = frozenset()) -> Node:
    """At each index m of a sum, cos(2πm) is 1 and sin(πm) is 0."""
    if isinstance(node, Bound) and node.kind == "sum" and is_whole(normal(node.first), ANYWHERE).proved:
        indices |= {node.variable}
        if not normal(node.term, ANYWHERE.with_axis(node.variable, replace(LINE, is_whole=True))):
            return number(0)
    if isinstance(node, Call) and node.name == "cos" and variables(node) and variables(node) <= indices:
        region = ANYWHERE
        for index in sorted(indices):
            region = region.with_axis(index, replace(LINE, is_whole=True))
        if is_whole(normal(node.args[0], region) * power(PI * 2, -1, region), region).proved:
            return ONE
    return rebuild(node, lambda child: _without_whole_turns(child, indices))


def vanishes(kernel: Node, point: ExactPoint) -> bool:
    with suppress(Intractable):
        return is_identical(exact_entry(kernel, point, point), ZERO).proved
    with suppress(
        Intractable
    ):  # The formula takes a limit here, and that along the diagonal is as good as any.
        diagonal = to_tree(on_diagonal(normal(kernel), ANYWHERE))
        return cannot_jump(kernel) and is_identical(exact_entry(diagonal, point, point), ZERO).proved
    return False


def are_proportional(kernel: Node, x: ExactPoint, y: ExactPoint) -> bool:
    """Whether the sections of a PSD kernel meet Cauchy–Schwarz with equality."""
    try:
        return is_identical(
            exact_entry(kernel, x, x) * exact_entry(kernel, y, y), exact_entry(kernel, x, y) ** 2
        ).proved
    except Intractable:
        return False


def rough_gram(kernel: Node, points: Matrix) -> Matrix:
    """The Gram matrix in plain floats, with NaN wherever they fail."""
    values = raw_values(kernel, coordinates("x", points[:, None]) | coordinates("y", points[None]))
    return np.where(np.isfinite(values), values, np.nan)


def suspect_points(gram: Matrix) -> list[int]:
    """The points whose sections may be 0, the likeliest first."""
    sizes = abs(gram.diagonal())
    order = np.argsort(sizes, kind="stable")
    return [int(i) for i in order if not sizes[i] > _CLOSE * np.nanmax(sizes, initial=0)]


def suspect_pairs(gram: Matrix) -> list[tuple[int, int]]:
    lengths = np.sqrt(abs(gram.diagonal()))
    is_close = (abs(gram) >= (1 - _CLOSE) * np.outer(lengths, lengths)) & (gram != 0)
    return [(j, i) for i, j in np.argwhere(np.tril(is_close, -1)).tolist()]


def obstruction_among(kernel: Node, points: FiniteSet) -> Obstruction | None:
    """A point with the section 0, or two with proportional sections."""
    exact, places = points.exact, points.points
    gram = rough_gram(kernel, places)
    for i in suspect_points(gram)[:_MOST_TRIALS]:
        if vanishes(kernel, exact[i]):
            return at_a_zero(places[[i]], f"at x = {_text(exact[i])}", "The value is exactly 0.")
    pairs = [(i, j) for i, j in suspect_pairs(gram) if not np.allclose(places[i], places[j], 1e-13, 0)]
    for i, j in pairs[:_MOST_TRIALS]:
        if are_proportional(kernel, exact[i], exact[j]):
            where = f"at {_text(exact[i])} and {_text(exact[j])}"
            reason = "There $k(x,y)^2 = k(x,x)k(y,y)$ exactly."
            return at_a_pair(places[[i, j]], gram[i, j] / gram[i, i], where, reason)
    return None


def _text(point: ExactPoint) -> str:
    exact = tuple(to_tree(normal(part)) for part in point)
    exact = tuple(part if (value := balls.exact(part)) is None else Number(value) for part in exact)
    if all(len(point_text((part,))) <= _LONGEST_EXACT for part in exact):
        return point_text(exact)
    return "about " + decimals(np.array([value_of(part) for part in point]))


def decimals(point: Vector) -> str:
    parts = [f"{value:.7g}" for value in point[:6]] + ["…"] * (len(point) > 6)
    return parts[0] if len(point) == 1 else f"({', '.join(parts)})"


def at_a_zero(point: Matrix, where: str, reason: str) -> Obstruction:
    text = rf"$k(x,x) = 0$ {where}. {reason} Since $h(x)^2 \le \Vert h \Vert^2 k(x,x)$, every $h$ is 0 there."
    return Obstruction(point, np.ones(1), f"every function of the RKHS is 0 {where}", Step("A zero", text))


def at_a_pair(points: Matrix, ratio: float, where: str, reason: str) -> Obstruction:
    """The second section is `ratio` times the first."""
    kind = {1.0: "equal", -1.0: "opposite"}.get(round(ratio, 9), "proportional")
    step = Step("Two points", f"The sections {where} are {kind}. {reason}")
    return Obstruction(
        points, np.array([-ratio, 1]), f"every function of the RKHS has {kind} values {where}", step
    )


def exact_obstruction(kernel: Node, domain: Domain) -> Obstruction | None:
    points = tuple(
        islice(
            dict.fromkeys(candidate_points(kernel, domain)),
            _MOST_POINTS_OF_SERIES if has_series(kernel) else _MOST_POINTS,
        )
    )
    found = obstruction_among(kernel, FiniteSet(points))
    return found or (next(_at_corners(kernel, domain), None) if isinstance(domain, Box) else None)


def _at_corners(kernel: Node, box: Box) -> Iterator[Obstruction]:
    """A sum of functions that each lack one of some coordinates has no mixed difference in them all."""
    wide = [i for i, axis in enumerate(box.axes) if axis.low < axis.high]
    for moved in islice((some for size in (2, 3, 4) for some in combinations(wide[:6], size)), 50):
        ways = list(product((0, 1), repeat=len(moved)))
        chosen = [{axis for axis, is_high in zip(moved, way, strict=True) if is_high} for way in ways]
        corners = FiniteSet(
            tuple(tuple(a.stop if i in high else a.start for i, a in enumerate(box.axes)) for high in chosen)
        )
        signs = np.array([(-1) ** sum(way) for way in ways])
        gram = rough_gram(kernel, corners.points)
        if signs @ gram @ signs <= _CLOSE * gram.trace() and _add_up_to_zero(
            kernel, corners.exact, signs.tolist()
        ):
            names = " and ".join(f"x{i + 1}" for i in moved)
            text = (
                f"At the {len(ways)} corners in {names}, "
                "the sections with alternating signs add up to exactly 0."
            )
            summary = f"no function of the RKHS has an interaction between {names}"
            yield Obstruction(corners.points, signs.astype(float), summary, Step("Corners", text))


def _add_up_to_zero(kernel: Node, points: Sequence[ExactPoint], weights: list[int]) -> bool:
    pairs = product(zip(points, weights, strict=True), repeat=2)
    try:
        return is_identical(
            total(exact_entry(kernel, x, y) * (a * b) for (x, a), (y, b) in pairs), ZERO
        ).proved
    except Intractable:
        return False
