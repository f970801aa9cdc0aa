"""A few points whose sections are dependent. Floats suggest them, and exact algebra has the last word."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice, product

import numpy as np

from rkhs_studio.arrays import Matrix
from rkhs_studio.formula.domains import Box, Domain, FiniteSet
from rkhs_studio.formula.tree import ONE, Bound, Call, Node, rebuild, substitute, variables
from rkhs_studio.kernels.algebra.factoring import is_identical
from rkhs_studio.kernels.algebra.form import PI, ZERO, Form, total
from rkhs_studio.kernels.algebra.functions import power
from rkhs_studio.kernels.algebra.limits import Intractable
from rkhs_studio.kernels.algebra.normal import normal
from rkhs_studio.kernels.algebra.region import ANYWHERE, LINE
from rkhs_studio.kernels.algebra.signs import is_whole
from rkhs_studio.kernels.algebra.writing import to_tree
from rkhs_studio.kernels.witness.certificate import point_text
from rkhs_studio.plugin.result import Step
from rkhs_universality.check.candidates import candidate_points
from rkhs_universality.check.finding import Obstruction
from rkhs_universality.check.removable import with_limits
from rkhs_universality.region import ExactPoint, has_series, kernel_matrix

_MOST_POINTS, _MOST_POINTS_OF_SERIES = 400, 12
_MOST_TRIALS = 12
_CLOSE = 1e-9


def exact_entry(kernel: Node, x: ExactPoint, y: ExactPoint) -> Form:
    """k(x, y) in normal form. Raises `Intractable` where the formula has only a limit."""
    places = {f"{name}{i + 1}": part for name, point in (("x", x), ("y", y)) for i, part in enumerate(point)}
    return normal(_without_whole_turns(substitute(with_limits(kernel), places)))


def _without_whole_turns(node: Node, indices: frozenset[str] = frozenset()) -> Node:
    """cos(2πm) is 1 at each index m of a sum."""
    if isinstance(node, Bound) and node.kind == "sum" and is_whole(normal(node.first), ANYWHERE):
        indices |= {node.variable}
    if isinstance(node, Call) and node.name == "cos" and variables(node) and variables(node) <= indices:
        region = ANYWHERE
        for index in sorted(indices):
            region = region.with_axis(index, replace(LINE, is_whole=True))
        if is_whole(normal(node.args[0], region) * power(PI * 2, -1, region), region):
            return ONE
    return rebuild(node, lambda child: _without_whole_turns(child, indices))


def vanishes(kernel: Node, point: ExactPoint) -> bool:
    try:
        return is_identical(exact_entry(kernel, point, point), ZERO)
    except Intractable:
        return False


def are_proportional(kernel: Node, x: ExactPoint, y: ExactPoint) -> bool:
    """Whether the sections of a PSD kernel meet Cauchy–Schwarz with equality."""
    try:
        return is_identical(
            exact_entry(kernel, x, x) * exact_entry(kernel, y, y), exact_entry(kernel, x, y) ** 2
        )
    except Intractable:
        return False


def suspect_points(gram: Matrix) -> list[int]:
    return np.flatnonzero(gram.diagonal() <= _CLOSE * gram.diagonal().max()).tolist()  # type: ignore[no-any-return]


def suspect_pairs(gram: Matrix) -> list[tuple[int, int]]:
    lengths = np.sqrt(abs(gram.diagonal()))
    is_close = (abs(gram) >= (1 - _CLOSE) * np.outer(lengths, lengths)) & (gram != 0)
    return [(j, i) for i, j in np.argwhere(np.tril(is_close, -1)).tolist()]


def obstruction_among(kernel: Node, points: FiniteSet) -> Obstruction | None:
    """A point with the section 0, or two with proportional sections."""
    exact, places = points.exact, points.points
    gram = kernel_matrix(kernel, places, places)
    for i in sorted(suspect_points(gram), key=lambda i: abs(gram[i, i]))[:_MOST_TRIALS]:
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
    return point_text(tuple(to_tree(normal(part)) for part in point))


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
        gram = kernel_matrix(kernel, corners.points, corners.points)
        if signs @ gram @ signs <= _CLOSE * gram.trace() and _add_up_to_zero(
            kernel, corners.exact, signs.tolist()
        ):
            names = " and ".join(f"x{i + 1}" for i in moved)
            text = f"At the {len(ways)} corners in {names}, the sections with alternating signs add up to exactly 0."
            summary = f"no function of the RKHS has an interaction between {names}"
            yield Obstruction(corners.points, signs.astype(float), summary, Step("Corners", text))


def _add_up_to_zero(kernel: Node, points: Sequence[ExactPoint], weights: list[int]) -> bool:
    pairs = product(zip(points, weights, strict=True), repeat=2)
    try:
        return is_identical(total(exact_entry(kernel, x, y) * (a * b) for (x, a), (y, b) in pairs), ZERO)
    except Intractable:
        return False
