"""How the true error falls as the degree grows."""

import math
from collections.abc import Callable

from rkhs_studio.formula import affordable_values
from rkhs_studio.tolerances import NOISE, ROUGH
from rkhs_weierstrass.bernstein_polynomial import MAX_DEGREE, bernstein_error, sampled_error
from rkhs_weierstrass.target import EPS, Target

_LEAST_TOP = 4096
_FIRST_TRIED = 8


def ladder(top: int) -> list[int]:
    """Degrees for a plot of the error, which stay the same while the degree moves among them."""
    degrees = [1, 2, 4, 8, 16, 32, 64, 256, 1024, _LEAST_TOP]
    while degrees[-1] < top:
        degrees.append(min(4 * degrees[-1], MAX_DEGREE))
    return degrees


def rounding(target: Target) -> float:
    """An error that floats cannot tell from 0."""
    return 16 * EPS * target.size


def highest_tried(target: Target) -> int:
    """The search for a degree takes some ten polynomials, which a costly f limits."""
    affordable = affordable_values(target.node, [(target.low, target.high)]) / 10
    return min(MAX_DEGREE, int(float(f"{affordable:.1g}")))


def enough_degree(target: Target, epsilon: float, before_step: Callable[[], None]) -> int | None:
    """A degree whose error is at most ε while that of the one before is not, or None if the limit is too low.

    The error need not fall at every step, so a lucky lower degree may do too. It falls about like a power
    of n, so secants on log axes home in on the crossing; if they are slow to, bisection takes over.
    """
    # An error of exactly ε is enough, however it rounds.
    allowed = max(epsilon * (1 + NOISE), rounding(target))

    def error(degree: int) -> float:
        before_step()
        return sampled_error(target, degree)

    def is_enough(degree: int) -> bool:
        if not allowed / 2 < error(degree) <= allowed:
            return error(degree) <= allowed
        return bernstein_error(target, degree) <= allowed

    def crossing(first: int, second: int) -> float:
        fall = math.log(error(first) / max(error(second), ROUGH * allowed))
        if fall <= 0:
            return math.inf
        return first * math.exp(min(math.log(error(first) / allowed) / fall * math.log(second / first), 50))

    low, high, top = _FIRST_TRIED, 4 * _FIRST_TRIED, highest_tried(target)
    if is_enough(low):
        return next(degree for degree in range(1, low + 1) if is_enough(degree))
    while not is_enough(high):
        if high >= top:
            return None
        guess = min(max(1.1 * crossing(low, high), 1.5 * high), 64 * high, top)
        low, high = high, math.ceil(guess)
    step = 0
    while high - low > 1:
        step += 1
        is_bisected = step > 4 and step % 3 != 0
        guess = math.sqrt(low * high) if is_bisected else crossing(low, high)
        degree = math.ceil(min(max(guess, low + 1), high - 1))
        low, high = (low, degree) if is_enough(degree) else (degree, high)
    return high
