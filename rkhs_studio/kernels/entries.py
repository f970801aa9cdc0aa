"""Entries of a Gram matrix as exact constants, and what they show of the sections of a PSD kernel."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import product

from rkhs_studio.calculus.algebra.defined import cannot_jump, is_defined
from rkhs_studio.calculus.algebra.factoring import is_identical
from rkhs_studio.calculus.algebra.form import FORM_ONE, FORM_PI, FORM_ZERO, Form, total
from rkhs_studio.calculus.algebra.functions import power
from rkhs_studio.calculus.algebra.normal import normal, on_diagonal
from rkhs_studio.calculus.algebra.profiles import T
from rkhs_studio.calculus.algebra.region import ANYWHERE, LINE, interior, interval
from rkhs_studio.calculus.algebra.separable import Expansion, squares
from rkhs_studio.calculus.algebra.signs import is_positive, is_whole
from rkhs_studio.calculus.algebra.writing import to_tree
from rkhs_studio.calculus.answer import Answer, all_of, unknown
from rkhs_studio.calculus.budget import Intractable, Undefined
from rkhs_studio.calculus.points import at_points
from rkhs_studio.formula.domains import Point
from rkhs_studio.formula.enclosures import balls
from rkhs_studio.formula.structure import has_bound
from rkhs_studio.formula.tree import ONE, Bound, Call, Node, Symbol, call, number, rebuild, variables
from rkhs_studio.kernels.referee.evaluation import value_at

#: The most points whose Gram matrix is factored in exact algebra.
_MAX_SYMBOLIC = 30
_NEAR = Fraction(1, 2**20)
_BESIDE = interior(interval(0, _NEAR)), interior(interval(-_NEAR, 0))


def exact_entry(kernel: Node, x: Point, y: Point) -> Form:
    """k(x, y) in normal form. Raises `Intractable` where the formula may have only a limit, other than 0."""
    entry = _without_whole_turns(at_points(kernel, x, y))
    if is_defined(entry, ANYWHERE).proved:
        return normal(entry)
    if has_bound(entry) or not cannot_jump(kernel) or balls.sign(value_at(kernel, x, y)) != 0:
        raise Undefined
    return FORM_ZERO


def _without_whole_turns(node: Node, indices: frozenset[str] = frozenset()) -> Node:
    """At each index m of a sum, cos(2πm) is 1 and sin(πm) is 0."""
    if isinstance(node, Bound) and node.kind == "sum" and is_whole(normal(node.first), ANYWHERE).proved:
        indices |= {node.variable}
        if not normal(node.term, ANYWHERE.with_axis(node.variable, replace(LINE, is_whole=True))):
            return number(0)
    elif isinstance(node, Bound):
        indices -= {node.variable}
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
    form = normal(kernel)
    # The algebra takes 0·tan(π/2) for 0, so the diagonal must have values on the way to the point.
    near = tuple(call("add", place, Symbol(T)) for place in point)
    beside = at_points(to_tree(form), near, near)
    if not any(is_defined(beside, ANYWHERE.with_axis(T, side)).proved for side in _BESIDE):
        raise Undefined
    return exact_entry(to_tree(on_diagonal(form, ANYWHERE)), point, point)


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


def add_up_to_zero(kernel: Node, points: Sequence[Point], weights: Sequence[int]) -> Answer:
    """Whether the sections of a PSD kernel at these points add up to 0 under these weights."""
    statement = "their Gram matrix $K$ has $w^T K w = 0$ exactly"
    pairs = product(zip(points, weights, strict=True), repeat=2)
    try:
        squared = total(exact_entry(kernel, x, y) * (a * b) for (x, a), (y, b) in pairs)
        return is_identical(squared, FORM_ZERO).saying(statement)
    except Intractable as error:
        return unknown(statement, error)


def exact_rank(kernel: Node, points: Sequence[Point]) -> int | None:
    """The rank of a small Gram matrix, if exact algebra shows it PSD. Balls cannot show a pivot to be 0."""
    if len(points) > _MAX_SYMBOLIC:
        return None
    with suppress(Intractable):
        matrix = {
            (i, j): exact_entry(kernel, x, y) for i, x in enumerate(points) for j, y in enumerate(points)
        }
        weighted = squares(Expansion((FORM_ONE,) * len(points), matrix), ANYWHERE)
        if weighted is not None and all(is_positive(weight, ANYWHERE).proved for weight, _ in weighted):
            return len(weighted)
    return None
