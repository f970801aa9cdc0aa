"""A curve drawn with the mouse, as a formula."""

import math
from collections.abc import Sequence

import numpy as np

from rkhs_weierstrass.polyline import bends, corners

_MOST_CORNERS = 32
#: As a share of the drawing's height: about the tremor of a hand.
_TOLERANCE = 0.006


def drawn_formula(xs: Sequence[float], ys: Sequence[float]) -> str | None:
    """c + Σ wᵢ·abs(x − xᵢ), which follows the stroke and is level beyond it. None if it has no width.

    Where the stroke doubles back, its first pass counts.
    """
    x, y = np.array(xs, dtype=float), np.array(ys, dtype=float)
    width = float(np.ptp(x)) if len(x) else 0.0
    if not 0 < width < math.inf:
        return None
    x = np.round(x, _decimals(width, 3))
    way = 1 if x.argmin() < x.argmax() else -1
    start = int((way * x).argmin())
    x, y = x[start:], y[start:]
    advances = np.diff(np.maximum.accumulate(way * x), prepend=-np.inf) > 0
    x, y = x[advances][::way], y[advances][::way]

    height = float(np.ptp(y)) or abs(y[0]) or 1.0
    kept = corners(x, y, _TOLERANCE * height, _MOST_CORNERS)
    x, y = x[kept], y[kept]
    weights = np.round(bends(x, y) / 2, _decimals(height / width, 4))
    text = _number(round((y[0] + y[-1]) / 2, _decimals(height, 4)))
    for weight, corner in zip(weights, x, strict=True):
        if weight:
            inside = f"x{'+' if corner < 0 else '-'}{_number(abs(corner))}" if corner else "x"
            text += f" {'-' if weight < 0 else '+'} {_number(abs(weight))}*abs({inside})"
    return text


def _decimals(size: float, digits: int) -> int:
    """The decimal place that is so many digits below a size."""
    return digits - math.floor(math.log10(size))


def _number(value: float) -> str:
    return f"{value:.15g}"
