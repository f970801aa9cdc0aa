"""Values that can be trusted: floats where they do, and high precision or a limit where they fail."""

import math
from collections.abc import Mapping
from fractions import Fraction

import numpy as np
from flint import arb
from numpy.typing import ArrayLike

from rkhs_studio.arrays import Floats
from rkhs_studio.caches import cached
from rkhs_studio.errors import InputError
from rkhs_studio.formula import balls
from rkhs_studio.formula.floats import raw_values
from rkhs_studio.formula.intervals import EVERYTHING, bounds
from rkhs_studio.formula.precision import working_precision
from rkhs_studio.formula.removable import limit
from rkhs_studio.formula.tree import Bound, Call, Node, Symbol, call, number, rebuild, variables, walk

_ROUNDING = number(2.0**-52)
_MAX_SHOWN = 12
#: A ball gives a float all its digits if its radius is this share of it, or about 0 if it is this small.
_TIGHT, _NEGLIGIBLE = 1e-15, 1e-200

#: The least and the greatest value of each variable.
Reach = Mapping[str, tuple[float, float]]


class NoValue(InputError):
    """The formula has no finite value at `point`."""

    def __init__(self, message: str, point: Mapping[str, float] | None = None) -> None:
        super().__init__(message)
        self.point = dict(point or {})


def finite_values(node: Node, values: Mapping[str, ArrayLike], table: Reach | None = None) -> Floats:
    """The tree's values. Where one is undefined, a limit that is proved takes its place; any other value
    that is not finite is refused, with its point named.

    At the edge of the values given, the limit is taken from within. If they are part of a `table`, its edge
    counts instead, and no jump is bridged there: a row's value must not depend on which others there are.
    """
    arrays = {name: np.asarray(value, dtype=float) for name, value in values.items()}
    found = raw_values(node, arrays)
    is_suspect = ~np.isfinite(found)
    if shaken := _shaken(node):
        typical = np.median(abs(found[~is_suspect][:: 1 + found.size // 512])) if not is_suspect.all() else 0
        with np.errstate(all="ignore"):
            is_suspect |= ~(abs(raw_values(shaken, arrays) - found) <= 1e-12 * (abs(found) + typical))
    if not is_suspect.any():
        return found
    names = sorted(variables(node))
    columns = [np.broadcast_to(arrays[name], found.shape)[is_suspect] for name in names]
    points, back = np.unique(
        np.array(columns).T.reshape(is_suspect.sum(), len(names)), axis=0, return_inverse=True
    )
    reach = table or {name: (arrays[name].min(), arrays[name].max()) for name in names}
    rough = np.empty(len(points))
    rough[back] = found[is_suspect]
    mended = [
        _careful_value(node, dict(zip(names, point.tolist(), strict=True)), reach, guess, not table)
        for point, guess in zip(points, rough, strict=True)
    ]
    found[is_suspect] = np.array(mended)[back]
    return found


def simplest(value: float) -> Fraction:
    """The number that a float most likely stands for: 0.1 is 1/10, and 0.333… is 1/3."""
    short = Fraction(value).limit_denominator(1000)
    return short if float(short) == value else Fraction(repr(float(value)))


def describe(point: Mapping[str, float]) -> str:
    if len(point) > _MAX_SHOWN:
        return describe(dict(list(point.items())[:_MAX_SHOWN])) + ", …"
    is_line = all(name.endswith("1") or not name[-1].isdigit() for name in point)
    return ", ".join(
        f"{name.removesuffix('1') if is_line else name} = {value:.12g}" for name, value in point.items()
    )


@cached(256)
def _shaken(node: Node) -> Node | None:
    """The tree with a rounding error added to each sum inside a quotient, or None if it has none.

    Near 0/0, as in (1−cos x)/x², floats lose every digit without becoming NaN. There the shaken tree's
    value differs from the plain one's.
    """

    def shake(part: Node) -> Node:
        match part:
            case Call("add", (Symbol(), Symbol() | Call("neg", (Symbol(),)))) if len(variables(part)) == 2:
                return part
            case Call("add", terms) if variables(part):
                noise = [call("mul", _ROUNDING, call("abs", term)) for term in terms]
                return call("add", *map(shake, terms), call("add", *noise))
        return part if isinstance(part, Bound) else rebuild(part, shake)

    def can_vanish(bottom: Node) -> bool:
        with working_precision(64):
            span = bounds(bottom, dict.fromkeys(variables(bottom), EVERYTHING))
        return bool(variables(bottom)) and span.low <= 0 <= span.high

    if any(isinstance(part, Bound) for part in walk(node)):
        return None
    if any(isinstance(part, Call) and part.name == "div" and can_vanish(part.args[1]) for part in walk(node)):
        return shaken if (shaken := shake(node)) != node else None
    return None


def _careful_value(
    node: Node, point: Mapping[str, float], reach: Reach, guess: float, may_jump: bool
) -> float:
    where = f" at {describe(point)}" if point else ""
    if not all(map(math.isfinite, point.values())):
        raise NoValue(f"The formula has no value{where}.", point)
    exact = {name: balls.to_value(simplest(value)) for name, value in point.items()}
    sides = {
        name: side
        for name, value in point.items()
        if (side := int(value < reach[name][1]) - int(value > reach[name][0]))
    }
    has_series = any(isinstance(part, Bound) for part in walk(node))
    for bits in (128, 1024):
        with working_precision(bits):
            ball = arb(balls.evaluate(node, exact))
            if point and not ball.is_finite():
                ball = limit(node, exact, sides, may_jump)
            is_tight = ball.is_finite() and ball.rad() <= _TIGHT * abs(ball.mid()) + _NEGLIGIBLE
        if is_tight:
            break
        if has_series:
            raise NoValue(
                f"The formula has no finite value{where}: a sum or an integral is undefined there, "
                "diverges, or converges too slowly to give ten digits.",
                point,
            )
    if is_tight and math.isfinite(value := float(ball)):
        return value
    if math.isfinite(guess) and ball.is_finite():
        return guess
    raise NoValue(_complaint(where, exact, guess, is_tight), point)


def _complaint(where: str, point: balls.Point, guess: float, has_value: bool) -> str:
    if has_value or (math.isinf(guess) and not point):
        return f"The formula's value{where} is too large: it overflows, and is not a finite number."
    if math.isinf(guess):
        return f"The formula has no finite value{where}: it is unbounded or overflows there."
    advice = f" To give it a value there, write {_definition(point)}." if point else ""
    return f"The formula has no finite value{where}: it is undefined, and no limit is found there.{advice}"


def _definition(point: balls.Point) -> str:
    """How `where` can define the formula at a point."""
    if any(name.startswith("y") and name[1:].isdigit() for name in point):
        x, y = ([value for name, value in point.items() if name[0] == letter] for letter in "xy")
        if not any(x) or not any(y):
            return "where(norm(x)*norm(y)==0, 0, …), with your formula for the dots"
        if x == y:
            return "where(x==y, 1, …), with your formula for the dots and its value for the 1"
    is_line = all(name.endswith("1") or not name[-1].isdigit() for name in point)
    tests = [f"{name.removesuffix('1') if is_line else name}=={value}" for name, value in point.items()]
    test = tests[0] if len(tests) == 1 else "*".join(f"({test})" for test in tests[:_MAX_SHOWN])
    return f"where({test}, 0, …), with your formula for the dots and its value for the 0"


def can_cancel(node: Node) -> bool:
    """Whether the tree's floats can be finite and yet wrong, so that only `finite_values` will do."""
    return _shaken(node) is not None
