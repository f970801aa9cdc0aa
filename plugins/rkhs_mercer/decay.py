"""Trends: the law by which eigenvalues fall, and whether the terms of a series seem to have a finite sum."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from rkhs_studio.arrays import Vector
from rkhs_studio.tolerances import SIX_DIGITS, SOLVER_ROUNDING

#: Ratios of dyadic blocks below the first suggest convergence, and above the second divergence.
_CONVERGING, _DIVERGING = 0.8, 0.93
#: The most that a later tail is taken to exceed the last quarter of the terms.
_DEEPEST_DIP = 1e4


@dataclass(frozen=True, eq=False)
class Decay:
    """A law that is fitted to the later eigenvalues, and its values at the indices `j`."""

    law: str
    j: Vector
    values: Vector


def fitted_decay(eigenvalues: Vector) -> Decay | None:
    """A power of j, a geometric sequence, or something faster or in between: whichever fits best."""
    if len(eigenvalues) < 6:
        return None
    j = np.arange(len(eigenvalues) // 3 + 1, len(eigenvalues) + 1.0)
    logs = np.log(eigenvalues[int(j[0]) - 1 :])
    # Eigenvalues of a differential operator go with j − ½ or j − 1 as often as with j.
    scales = [("power", np.log(j - shift)) for shift in (0, 0.5, 1)]
    scales += [("geometric", j), ("root", np.sqrt(j)), ("factorial", j * np.log(j))]
    fits = []
    for kind, scale in scales:
        slope, level = np.polyfit(scale, logs, 1)
        misfit = np.std(logs - level - slope * scale) * (1 if kind in ("power", "geometric") else 1.5)
        fits.append((misfit, kind, -slope, np.exp(level + slope * scale)))
    _, kind, rate, values = min(fits, key=lambda fit: fit[0])
    laws = {
        "power": f"j^(−{rate:.2g})",
        "geometric": f"{math.exp(-rate):.3g}^j",
        "root": f"exp(−{rate:.2g} √j)",
        "factorial": f"j^(−{rate:.2g} j)",
    }
    return Decay(laws[kind] if rate * np.ptp(dict(scales)[kind]) > SIX_DIGITS else "constant", j, values)


@dataclass(frozen=True)
class Trend:
    """`ratio` is the factor from one dyadic block to the next, and `tail` the sum that it predicts."""

    direction: Literal["converges", "diverges", "unclear"]
    ratio: float = math.nan
    tail: float = math.nan


def trend_of(terms: Vector) -> Trend:
    """What the sums over the last three dyadic blocks of these nonnegative terms suggest."""
    count = len(terms)
    if count < 8:
        return Trend("unclear")
    blocks = np.array([terms[count // 2 ** (k + 1) : count // 2**k].sum() for k in (2, 1, 0)])
    if terms[count * 3 // 4 :].sum() <= SOLVER_ROUNDING * terms.sum():
        return Trend("converges", 0.0, 0.0)
    with np.errstate(all="ignore"):
        earlier, ratio = (blocks[1:] / blocks[:-1]).tolist()
        # The last block in two halves, on the same scale: terms that have only begun to fall show here.
        middle = round(count / math.sqrt(2))
        recent = float((terms[middle:].sum() / terms[count // 2 : middle].sum()) ** 2)
    is_slowing = ratio > 4 * earlier and ratio * ratio > _CONVERGING * earlier
    if ratio < _CONVERGING and recent < 1 and not is_slowing:
        shrink = ratio if recent > ratio / 4 else recent
        return Trend("converges", ratio, float(blocks[2] * shrink / (1 - ratio)))
    if ratio > _DIVERGING and recent > 0.6:
        return Trend("diverges", ratio)
    return Trend("unclear", ratio)


def hidden_tail(terms: Vector) -> float:
    """How much a slow tail could add that hides behind these nonnegative terms.

    Squared coefficients swing, so a fall at the end may be a dip. Terms like j^(−1.3) leave twice the sum of
    their last three quarters. A dip is only so deep, so a fall far beyond that is believed.
    """
    count = len(terms)
    return float(min(2 * terms[count // 4 :].sum(), _DEEPEST_DIP * terms[count * 3 // 4 :].sum()))
