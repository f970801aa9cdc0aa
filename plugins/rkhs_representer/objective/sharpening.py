"""Ball arithmetic sharpens what floats found: a limit at infinity, and the place of a smooth minimum."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from flint import arb

from rkhs_representer.objective.line import Minima
from rkhs_representer.objective.terms import BITS
from rkhs_studio.formula import working_precision
from rkhs_studio.tolerances import AGREEMENT, ROUGH, STEP_ROUNDING, TEN_DIGITS

BallFunction = Callable[[arb], arb]


def with_far_limit(minima: Minima, function: BallFunction) -> Minima:
    """Balls reach far enough to settle a limit as slow as 1/log x, or a descent as slow as −log log x."""
    if minima.pieces or not minima.is_far:
        return minima
    near, far = (function(float(np.sign(minima.escape[-1])) * arb(2) ** 2**power) for power in (40, 60))
    if far < near - 1:
        return replace(minima, value=-np.inf)
    if abs(far - near) < TEN_DIGITS and (minima.value == -np.inf or far < minima.value + ROUGH):
        return replace(minima, value=0.0 if abs(far) < STEP_ROUNDING else float(far))
    return minima


def sharpened(minima: Minima, function: BallFunction) -> Minima:
    """Values in floats place a smooth minimum to only half their digits."""
    if not 0 < len(minima.pieces) <= 8 or any(low < high for low, high in minima.pieces):
        return minima
    with working_precision(BITS):
        places = [_by_newton(place, function) for place, _ in minima.pieces]
        value = min(float(function(arb(place))) for place in places)
    is_same = abs(value - minima.value) <= AGREEMENT * (1 + abs(value))
    return replace(minima, value=value if is_same else minima.value, pieces=[(at, at) for at in places])


def _by_newton(place: float, function: BallFunction) -> float:
    """A step is taken only if it is small and certainly leads down."""
    for _ in range(3):
        x, h = arb(place), arb(abs(place)) * 2.0**-100
        left, here, right = function(x - h), function(x), function(x + h)
        better = float(x - h * (right - left) / (2 * (left - 2 * here + right)))
        if not (abs(better - place) <= 0.01 * abs(place) and function(arb(better)) < here):
            break
        place = better
    return place
