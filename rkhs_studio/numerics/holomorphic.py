"""A formula in x1 at complex arguments, in ball arithmetic."""

import operator
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from flint import acb, arb, fmpq

from rkhs_studio.formula.enclosures import balls
from rkhs_studio.formula.enclosures.precision import working_precision
from rkhs_studio.formula.tree import Call, Node, Symbol, variables

_NAN = acb(arb.nan())
_I = acb(0, 1)
#: So many of the last Taylor coefficients are fitted by a recurrence of this order.
_FITTED, _ORDER = 32, 8
_MOMENTS = 4
_MAX_POWER = 2**60


def _log(z: acb) -> acb:
    return z.log(analytic=True)


def _atanh(z: acb) -> acb:
    return (_log(1 + z) - _log(1 - z)) / 2


def _asin(z: acb) -> acb:
    return -_I * _log(_I * z + (1 - z * z).sqrt(analytic=True))


#: These have no branch cuts, and flint gives NaN at a pole.
_MEROMORPHIC = ("exp", "expm1", "sin", "cos", "tan", "sinh", "cosh", "tanh", "sinc", "erf", "gamma")
_FUNCTIONS: dict[str, Callable[..., acb]] = {name: getattr(acb, name) for name in _MEROMORPHIC} | {
    "add": lambda *values: reduce(operator.add, values),
    "mul": lambda *values: reduce(operator.mul, values),
    "neg": operator.neg,
    "div": operator.truediv,
    "pow": lambda base, exponent: (_log(base) * exponent).exp(),
    "sqrt": lambda z: z.sqrt(analytic=True),
    "log": _log,
    "log1p": lambda z: _log(1 + z),
    "atanh": _atanh,
    "atan": lambda z: -_I * _atanh(_I * z),
    "asin": _asin,
    "acos": lambda z: acb.pi() / 2 - _asin(z),
}


def complex_value(node: Node, z: acb) -> acb:
    """A ball around the values on a ball, with principal branches. If it is finite, the formula is
    holomorphic there."""
    match node:
        case _ if not variables(node):
            return acb(balls.evaluate(node, {}))
        case Symbol():
            return z
        case Call("pow", (base, exponent)) if count := _whole(exponent):
            return _power(complex_value(base, z), count)
        case Call("besselj", (order, inner)) if (count := _whole(order)) is not None:
            return complex_value(inner, z).bessel_j(count)
        case Call(name, args) if name in _FUNCTIONS:
            values = [complex_value(arg, z) for arg in args]
            return _FUNCTIONS[name](*values) if all(value.is_finite() for value in values) else _NAN
    return _NAN


def _power(z: acb, count: int) -> acb:
    """By products, which a ball that holds 0 survives."""
    if count < 0:
        return _power(1 / z, -count)
    return z if count == 1 else _power(z * z, count // 2) * (z if count % 2 else 1)


def _whole(node: Node) -> int | None:
    value = None if variables(node) else balls.evaluate(node, {})
    return int(value.p) if isinstance(value, fmpq) and value.q == 1 and abs(value) < _MAX_POWER else None


def disc_bound(node: Node, radius: arb, most: int) -> arb:
    """A bound on |f| for |z| ≤ radius. If it is finite, f is holomorphic there. It looks at so many squares
    at most, and only above the real axis: f is real, so the other half mirrors that."""
    half, bound = radius.upper() / 2, arb(0)
    squares = [(-half, half, half), (half, half, half)]
    for _ in range(most):
        if not squares:
            return bound
        x, y, half = squares.pop()
        if abs(acb(x, y)) - 1.5 * half > radius:
            continue
        size = abs(complex_value(node, acb(x + arb(0, half), y + arb(0, half))))
        if size.is_finite():
            bound = bound.max(size.upper())
        elif half < radius / 1000:
            break
        else:
            squares += [(x + i * half / 2, y + j * half / 2, half / 2) for i in (1, -1) for j in (1, -1)]
    return arb.nan()


class Residue(NamedTuple):
    """The integral of f(z)·(z − center)^moment around a square, over 2πi. It is proved not to be 0."""

    square: acb
    moment: int
    value: acb


def _is_single_valued(node: Node) -> bool:
    """Whether the formula has no branch cuts. It is then holomorphic but on a closed, countable set."""
    match node:
        case _ if isinstance(node, Symbol) or not variables(node):
            return True
        case Call("pow", (inner, count)) | Call("besselj", (count, inner)):
            return _whole(count) is not None and _is_single_valued(inner)
        case Call(name, args) if name in (*_MEROMORPHIC, "add", "mul", "neg", "div"):
            return all(map(_is_single_valued, args))
    return False


def _nearest_pole(series: Sequence[arb]) -> complex | None:
    """A guess by Prony's method, measured from the center of the series."""
    early, late = (
        max(abs(c.mid()) for c in series[start:][:_ORDER]) for start in (-_FITTED - _ORDER, -_ORDER)
    )
    radius = (early / late).root(_FITTED).mid()
    terms = np.array([float(c * radius**n / early) for n, c in enumerate(series[-_FITTED - _ORDER :])])
    if not np.isfinite(terms).all():
        return None
    rows = np.lib.stride_tricks.sliding_window_view(terms, _ORDER + 1)[:, ::-1]
    rates = np.roots(np.r_[1, np.linalg.lstsq(rows[:, 1:], -rows[:, 0])[0]])
    fastest = complex(max(rates, key=abs))
    return float(radius) / fastest.conjugate() if fastest else None


def nonzero_residue(node: Node, center: arb, series: Sequence[arb]) -> Residue | None:
    """A small square in which the formula is proved to be singular: by Cauchy's theorem, its values on an
    interval have no holomorphic continuation to that square. The series at the center says where to look."""
    if not _is_single_valued(node) or (gap := _nearest_pole(series)) is None:
        return None
    place, settings = (center + acb(gap)).mid(), {"rel_tol": arb(2) ** -24, "eval_limit": 400}
    for half in (abs(gap) * 1e-6, abs(gap) * 0.03):
        corners = [place + acb(x, y) * half for x, y in ((1, 1), (-1, 1), (-1, -1), (1, -1), (1, 1))]
        for moment in range(_MOMENTS):

            def integrand(z: acb, _: bool, moment: int = moment) -> acb:
                return complex_value(node, z) * (_power(z - place, moment) if moment else 1)

            with working_precision(128):
                whole = sum((acb.integral(integrand, a, b, **settings) for a, b in pairwise(corners)), acb(0))
            if whole.is_finite() and not whole.contains(0):
                return Residue(corners[0].union(corners[2]), moment, whole / (2 * _I * acb.pi()))
    return None
