"""Values that can be trusted: floats where they do, and high precision or a limit where they fail."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, ctx, fmpq
from numpy.typing import ArrayLike

from rkhs_studio.arrays import Floats
from rkhs_studio.caches import cached
from rkhs_studio.errors import InputError
from rkhs_studio.formula import balls
from rkhs_studio.formula.floats import raw_values
from rkhs_studio.formula.intervals import EVERYTHING, bounds
from rkhs_studio.formula.tree import Bound, Call, Node, Symbol, call, number, rebuild, variables, walk

_ROUNDING = number(2.0**-52)


def finite_values(node: Node, values: Mapping[str, ArrayLike]) -> Floats:
    """The tree's values. A removable singularity takes its limit; any other value that is not finite
    is refused, with its point named."""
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
    reach = {name: (arrays[name].min(), arrays[name].max()) for name in names}
    rough = np.empty(len(points))
    rough[back] = found[is_suspect]
    mended = [
        _careful_value(node, dict(zip(names, point.tolist(), strict=True)), reach, guess)
        for point, guess in zip(points, rough, strict=True)
    ]
    found[is_suspect] = np.array(mended)[back]
    return found


def simplest(value: float) -> Fraction:
    """The number that a float most likely stands for: 0.1 is 1/10, and 0.333… is 1/3."""
    short = Fraction(value).limit_denominator(1000)
    return short if float(short) == value else Fraction(repr(float(value)))


def describe(point: Mapping[str, float]) -> str:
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
        span = bounds(bottom, dict.fromkeys(variables(bottom), EVERYTHING))
        return bool(variables(bottom)) and span.low <= 0 <= span.high

    if any(isinstance(part, Bound) for part in walk(node)):
        return None
    if any(isinstance(part, Call) and part.name == "div" and can_vanish(part.args[1]) for part in walk(node)):
        return shaken if (shaken := shake(node)) != node else None
    return None


def _careful_value(
    node: Node, point: Mapping[str, float], reach: Mapping[str, tuple[float, float]], guess: float
) -> float:
    where = f" at {describe(point)}" if point else ""
    if not all(map(math.isfinite, point.values())):
        raise InputError(f"The formula has no value{where}.")
    exact = {name: balls.to_value(simplest(value)) for name, value in point.items()}
    has_series = any(isinstance(part, Bound) for part in walk(node))
    for bits in (128, 1024):
        with ctx.workprec(bits):
            found = balls.ball(node, exact)
        if found.is_finite() and found.rad() <= 1e-15 * abs(found.mid()) + 1e-200:
            break
        if has_series:
            raise InputError(
                f"The formula has no finite value{where}: a sum or an integral is undefined there, "
                "diverges, or converges too slowly to give ten digits."
            )
    else:
        if math.isfinite(guess) and found.is_finite():
            return guess
        found = _limit(
            node,
            exact,
            {name: (low < point[name], point[name] < high) for name, (low, high) in reach.items()},
        )
    if math.isfinite(value := float(found)):
        return value
    if found.is_finite() or (math.isinf(guess) and not point):
        raise InputError(
            f"The formula's value{where} is too large: it overflows, and is not a finite number."
        )
    cause = (
        "it is unbounded or overflows there"
        if math.isinf(guess)
        else "it is undefined, and has no limit there"
    )
    raise InputError(f"The formula has no finite value{where}: {cause}.")


def _limit(node: Node, point: Mapping[str, Any], room: Mapping[str, tuple[bool, bool]]) -> arb:
    """The value that the formula approaches from every side on which it is defined and was asked for."""
    sides = []
    with ctx.workprec(3000):
        for way, step in ((1, 1), (-1, 1), (1, -1)):
            direction = {name: way * (2 * i + 1) * step**i for i, name in enumerate(point)}
            for name, (below, above) in room.items():
                if below != above:
                    direction[name] = abs(direction[name]) * (1 if above else -1)
            # Next to 0 a ball can come close enough for a limit as slow as 1/log x.
            tiny = [fmpq(1, 2**200), fmpq(1, 2**400), arb(2) ** -(2**70), arb(2) ** -(2**80)]
            near = [
                arb(balls.evaluate(node, {name: point[name] + h * direction[name] for name in point}))
                for h in tiny
            ]
            if near[1].is_finite():
                settled = [
                    b for a, b in (near[:2], near[2:]) if abs(a - b) < 1e-15 * (1 + abs(b)) and abs(b) < 1e308
                ]
                sides.append(settled[0] if settled else arb.nan())
    if not sides or not all(abs(side - sides[0]) < 1e-13 * (1 + abs(side)) for side in sides):
        return arb.nan()
    return arb(0) if abs(sides[0]) < 1e-20 else sides[0]


def can_cancel(node: Node) -> bool:
    """Whether the tree's floats can be finite and yet wrong, so that only `finite_values` will do."""
    return _shaken(node) is not None
