"""A few points whose sections are dependent. Floats suggest them, and exact algebra has the last word."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, islice, product

import numpy as np
from flint import fmpq

from rkhs_studio.arrays import Matrix
from rkhs_studio.calculus import (
    ANYWHERE,
    FORM_PI,
    FORM_ZERO,
    LINE,
    Answer,
    Conditions,
    Form,
    Intractable,
    Step,
    Undefined,
    all_of,
    are_distinct,
    at_points,
    cannot_jump,
    is_defined,
    is_identical,
    is_positive,
    is_whole,
    normal,
    on_diagonal,
    point_latex,
    power,
    simplified,
    to_tree,
    total,
    unknown,
)
from rkhs_studio.formula import (
    ONE,
    Bound,
    Box,
    Call,
    Domain,
    FiniteSet,
    Node,
    Point,
    balls,
    float_gram,
    has_bound,
    number,
    plain_text,
    rebuild,
    variables,
    working_precision,
)
from rkhs_studio.kernels import figure
from rkhs_studio.words import tuple_text
from rkhs_universality.candidates import candidate_points
from rkhs_universality.finding import Obstruction

_MOST_POINTS, _MOST_POINTS_OF_SERIES = 400, 12
_MOST_TRIALS = 12
#: Floats that agree to this share are worth a trial in exact algebra.
_CLOSE = 1e-9
_LONGEST_EXACT = 7
_BITS = 512


def exact_entry(kernel: Node, x: Point, y: Point) -> Form:
    """k(x, y) in normal form. Raises `Intractable` where the formula may have only a limit."""
    entry = _without_whole_turns(at_points(kernel, x, y))
    if not is_defined(entry, ANYWHERE).proved:
        raise Undefined
    return normal(entry)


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
        if is_whole(normal(node.args[0], region) * power(FORM_PI * 2, -1, region), region).proved:
            return ONE
    return rebuild(node, lambda child: _without_whole_turns(child, indices))


def diagonal_entry(kernel: Node, point: Point) -> Form:
    """k(a, a) in normal form. Where the formula takes a limit, that along the diagonal is as good as any."""
    with suppress(Intractable):
        return exact_entry(kernel, point, point)
    if not cannot_jump(kernel):
        raise Undefined
    return exact_entry(to_tree(on_diagonal(normal(kernel), ANYWHERE)), point, point)


def vanishes(kernel: Node, point: Point) -> Answer:
    statement = "$k(a,a) = 0$ exactly"
    try:
        return is_identical(diagonal_entry(kernel, point), FORM_ZERO).saying(statement)
    except Intractable as error:
        return unknown(statement, error)


def is_multiple(kernel: Node, a: Point, b: Point) -> Answer:
    """Whether the section of a PSD kernel at b is a multiple of that at a: Cauchy–Schwarz, with equality."""
    statement = "$k(a,a) > 0$, and $k(a,b)^2 = k(a,a)k(b,b)$ exactly"
    try:
        first, across, last = (exact_entry(kernel, *pair) for pair in ((a, a), (a, b), (b, b)))
        return all_of(statement, is_positive(first, ANYWHERE), is_identical(first * last, across**2))
    except Intractable as error:
        return unknown(statement, error)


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
    exact, gram = points.exact, float_gram(kernel, points.points)
    for i in suspect_points(gram)[:_MOST_TRIALS]:
        if (conditions := Conditions()).check(vanishes(kernel, exact[i])):
            return _at_a_zero(exact[i], conditions)
    pairs = ((exact[i], exact[j]) for i, j in suspect_pairs(gram))
    for a, b in islice((pair for pair in pairs if are_distinct(*pair).proved), _MOST_TRIALS):
        if (conditions := Conditions()).check(is_multiple(kernel, a, b)):
            return _at_a_pair(kernel, a, b, conditions)
    return None


def _text(point: Point) -> str:
    parts, prefix = list(map(plain_text, simplified(point))), ""
    if max(map(len, parts)) > _LONGEST_EXACT:
        with working_precision(_BITS):
            figures = [figure(balls.ball(part), 7) for part in point]
        parts, prefix = [short or full for short, full in zip(figures, parts, strict=True)], "about "
    return prefix + tuple_text(parts)


def _at_a_zero(point: Point, conditions: Conditions) -> Obstruction:
    text = r"Every $h$ of the RKHS has $h(a)^2 \le \Vert h \Vert^2 k(a,a)$, and so is 0 at this point $a$."
    step = Step("A zero", text, f"a = {point_latex(simplified(point))}", conditions=conditions)
    return Obstruction([point], [fmpq(1)], f"every function of the RKHS is 0 at x = {_text(point)}", step)


def _at_a_pair(kernel: Node, a: Point, b: Point, conditions: Conditions) -> Obstruction:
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
    summary = f"every function of the RKHS has {kind} values at {_text(a)} and {_text(b)}"
    with working_precision(_BITS):
        weights = [-balls.evaluate(ratio, {}), fmpq(1)]
    return Obstruction([a, b], weights, summary, Step("Two points", text, formula, conditions=conditions))


def exact_obstruction(kernel: Node, domain: Domain) -> Obstruction | None:
    most = _MOST_POINTS_OF_SERIES if has_bound(kernel) else _MOST_POINTS
    points = FiniteSet(tuple(islice(candidate_points(kernel, domain), most)))
    obstruction = obstruction_among(kernel, points)
    if obstruction is None and isinstance(domain, Box):
        return next(_at_corners(kernel, domain), None)
    return obstruction


def _at_corners(kernel: Node, box: Box) -> Iterator[Obstruction]:
    """A sum of functions that each lack one of some coordinates has no mixed difference in them all."""
    wide = [i for i, axis in enumerate(box.axes) if are_distinct((axis.start,), (axis.stop,)).proved]
    for moved in islice((some for size in (2, 3, 4) for some in combinations(wide[:6], size)), 50):
        ways = list(product((0, 1), repeat=len(moved)))
        chosen = [{axis for axis, is_high in zip(moved, way, strict=True) if is_high} for way in ways]
        corners = FiniteSet(
            tuple(tuple(a.stop if i in high else a.start for i, a in enumerate(box.axes)) for high in chosen)
        )
        signs = np.array([(-1) ** sum(way) for way in ways])
        gram, conditions = float_gram(kernel, corners.points), Conditions()
        if not signs @ gram @ signs <= _CLOSE * gram.trace():  # Saves time only.
            continue
        if conditions.check(_add_up_to_zero(kernel, corners.exact, signs.tolist())):
            where = f"{len(ways)} corners in " + " and ".join(f"x{i + 1}" for i in moved)
            text = f"With alternating signs $w$, the sections at the {where} add up to a function of norm 0."
            summary = f"every function of the RKHS has the alternating sum 0 over the {where}"
            step = Step("Corners", text, conditions=conditions)
            yield Obstruction(corners.exact, list(map(fmpq, signs.tolist())), summary, step)


def _add_up_to_zero(kernel: Node, points: Sequence[Point], weights: list[int]) -> Answer:
    statement = "their Gram matrix $K$ has $w^T K w = 0$ exactly"
    pairs = product(zip(points, weights, strict=True), repeat=2)
    try:
        squared = total(exact_entry(kernel, x, y) * (a * b) for (x, a), (y, b) in pairs)
        return is_identical(squared, FORM_ZERO).saying(statement)
    except Intractable as error:
        return unknown(statement, error)
