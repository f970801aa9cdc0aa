"""A look at a kernel near a pair of points where floats give it no value."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations

from flint import arb

from rkhs_studio.formula.domains import Point
from rkhs_studio.formula.enclosures import balls
from rkhs_studio.formula.enclosures.balls import Value
from rkhs_studio.formula.enclosures.precision import working_precision
from rkhs_studio.formula.tree import Node, Number, call, minus
from rkhs_studio.kernels.referee.evaluation import plain_value_at, value_at

_BITS = 1024
_NEAR, _NEARER = Fraction(1, 2**50), Fraction(1, 2**100)
#: How far x and y move, as shares of the way to other points.
_SHARES = (_NEAR, _NEAR), (_NEARER, _NEARER), (_NEAR, _NEARER)
#: Values so near differ by less than this share of the kernel's size, unless a limit is very slow.
_SETTLED = 0.1


def seems_undefined(kernel: Node, x: Point, y: Point, others: Sequence[Point], size: float) -> bool:
    """Whether balls find neither a value nor a limit, and the values nearby are missing or do not settle.

    Those lie toward two of the `others`. `size` is that of the kernel's values elsewhere.
    """
    ends = [point for point in others if point not in (x, y)][-2:]
    with working_precision(_BITS):
        if len(ends) < 2 or balls.is_finite(plain_value_at(kernel, x, y)):
            return False
        nearby = [plain_value_at(kernel, _toward(x, ends[0], s), _toward(y, ends[1], t)) for s, t in _SHARES]
        return not _settle(nearby, size) and not balls.is_finite(value_at(kernel, x, y))


def _toward(start: Point, end: Point, share: Fraction) -> Point:
    return tuple(
        call("add", a, call("mul", Number(share), minus(b, a))) for a, b in zip(start, end, strict=True)
    )


def _settle(values: list[Value], size: float) -> bool:
    finite = [arb(value) for value in values if balls.is_finite(value)]
    pairs = combinations(finite, 2)
    return bool(finite) and not any(abs(a - b) > _SETTLED * (abs(a).min(abs(b)) + size) for a, b in pairs)
