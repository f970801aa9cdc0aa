"""Formulas that no rotation changes, written in the few quantities that they depend on."""

import math
from collections.abc import Callable

from rkhs_studio.caches import cached
from rkhs_studio.calculus import (
    ANYWHERE,
    SECOND,
    FeasibleSet,
    Form,
    T,
    attempt,
    coordinates_of,
    dot_profile,
    interval,
    normal,
    radial_profile,
    to_tree,
)
from rkhs_studio.formula import (
    DOT,
    ONE,
    PI,
    SQUARED_DISTANCE,
    TWO,
    ZERO,
    Call,
    Node,
    Number,
    Symbol,
    balls,
    call,
    minus,
    rebuild,
    substitute,
    switches,
    variables,
    with_products,
)

#: The variable of a profile κ(t), with t = x·y, and the region that it lies in on the sphere.
HEIGHT = Symbol("x1")
HEIGHTS = FeasibleSet({HEIGHT.name: interval(-1, 1)})
ANGLE = Symbol("θ")
_RADII = Symbol("x1"), Symbol("y1")
_SQUARES = {"x": Symbol("‖x‖²"), "y": Symbol("‖y‖²")}
_INVARIANTS = {symbol.name for symbol in (DOT, SQUARED_DISTANCE, *_SQUARES.values())}


@cached(64)
def in_invariants(node: Node, dimension: int) -> Node | None:
    """The formula in ‖x‖², ‖y‖², x·y and ‖x−y‖², if its shape or its normal form shows it to be one."""
    written = _with_squares(with_products(node, dimension), dimension)
    if variables(written) <= _INVARIANTS:
        return written
    return attempt(0.3 * SECOND, lambda: _by_normal_form(node, dimension))


def _with_squares(node: Node, dimension: int) -> Node:
    node = rebuild(node, lambda part: _with_squares(part, dimension))
    if not (isinstance(node, Call) and node.name == "add" and len(node.args) >= dimension):
        return node
    terms = list(node.args)
    spellings: tuple[Callable[[Node], Node], ...] = lambda u: call("pow", u, TWO), lambda u: call("mul", u, u)
    for side, symbol in _SQUARES.items():
        for square in spellings:
            squares = [square(Symbol(f"{side}{i + 1}")) for i in range(dimension)]
            if set(squares) <= set(terms):
                for term in squares:
                    terms.remove(term)
                terms.append(symbol)
    return call("add", *terms)


def _by_normal_form(node: Node, dimension: int) -> Node | None:
    form = normal(node)
    if len(coordinates_of(form)) == dimension:
        for profile_of, quantity in ((dot_profile, DOT), (radial_profile, call("sqrt", SQUARED_DISTANCE))):
            if (profile := profile_of(form, ANYWHERE)) is not None:
                return substitute(to_tree(profile), {T: quantity})
    return None


def on_unit_vectors(node: Node, dimension: int) -> Node:
    """The formula with 1 for ‖x‖² and ‖y‖²."""
    return substitute(_with_squares(node, dimension), {symbol.name: ONE for symbol in _SQUARES.values()})


def zonal_profile(node: Node, dimension: int) -> Node | None:
    """κ, if on the sphere the formula is κ(x·y)."""
    values = {DOT: HEIGHT, SQUARED_DISTANCE: call("mul", TWO, minus(ONE, HEIGHT))}
    values |= dict.fromkeys(_SQUARES.values(), ONE)
    profile = _with_values(node, dimension, values)
    return profile and _decided(profile)


def _with_values(node: Node, dimension: int, values: dict[Symbol, Node]) -> Node | None:
    """The formula with these in the place of its invariants, if it depends on no more."""
    written = in_invariants(node, dimension)
    return written and substitute(written, {symbol.name: value for symbol, value in values.items()})


def _decided(node: Node) -> Node:
    """Without the choices that have become constant, such as that of a value at x = 0."""
    match node := rebuild(node, _decided):
        case Call("where", (test, yes, no)) if (
            not variables(test) and (truth := balls.exact(test)) is not None
        ):
            return yes if truth else no
    return node


def polar_form(node: Node, dimension: int) -> Node | None:
    """The formula in the radii x1 and y1 and the `ANGLE` between the points, if it depends on no more."""
    r, s = _RADII
    across = call("mul", TWO, call("sin", call("div", ANGLE, TWO)))
    squared = call("add", call("pow", minus(r, s), TWO), call("mul", r, s, call("pow", across, TWO)))
    values = {DOT: call("mul", r, s, Symbol(T)), SQUARED_DISTANCE: squared}
    values |= {_SQUARES["x"]: call("pow", r, TWO), _SQUARES["y"]: call("pow", s, TWO)}
    polar = _with_values(node, dimension, values)
    if polar and switches(polar) and T in variables(polar) and ANGLE.name not in variables(polar):
        # The radii cancel in x·y/(‖x‖‖y‖), which floats could round to more than 1.
        radii = dict.fromkeys((r.name, s.name), interval(0, math.inf, has_low=False))
        region = FeasibleSet(radii | {T: interval(-1, 1)})
        written = polar
        polar = attempt(SECOND, lambda: to_tree(normal(written, region))) or written
    return polar and substitute(polar, {T: call("cos", ANGLE)})


def on_ray(polar: Node, gap: Node) -> Node:
    """A polar form for two points on one ray that are this close, with no difference left to cancel."""

    def closed(node: Node) -> Node:
        return gap if node == minus(*_RADII) else rebuild(node, closed)

    return substitute(closed(polar), {ANGLE.name: ZERO, "y1": Symbol("x1")})


def in_angle(profile: Node, angle: Node, is_signed: bool = False) -> Node:
    """κ(cos θ), without the roots and arcsines that are singular at t = ±1 and smooth in θ.

    The angle lies in [0, π] or, if it `is_signed`, in [−2π, 2π].
    """
    half, height, turn = call("div", angle, TWO), normal(HEIGHT), angle
    roots = {
        to_tree(-height + 1): call("mul", call("sqrt", TWO), call("sin", half)),
        to_tree(height + 1): call("mul", call("sqrt", TWO), call("cos", half)),
        to_tree(-height * height + 1): call("sin", angle),
    }
    if is_signed:
        roots = {base: call("abs", root) for base, root in roots.items()}
        turn = minus(PI, call("abs", minus(PI, call("abs", angle))))

    def written(node: Node) -> Node:
        match node:
            case Call("asin", (inner,)) if inner == HEIGHT:
                return minus(call("div", PI, TWO), turn)
            case Call("sqrt", (base,)) if base in roots:
                return roots[base]
            case Call("pow", (base, Number(power))) if base in roots and power.denominator > 1:
                return call("pow", roots[base], Number(2 * power))
        return call("cos", angle) if node == HEIGHT else rebuild(node, written)

    form = profile_form(profile)
    return written(profile if form is None else to_tree(form))


@cached(32)
def profile_form(profile: Node) -> Form | None:
    return attempt(0.3 * SECOND, lambda: normal(profile, HEIGHTS))
