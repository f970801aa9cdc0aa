"""Checks of the representer topic."""

from dataclasses import dataclass
from itertools import pairwise

from .claims import agree, close, is_proof, require
from .formulas import mp, number, subtract, value
from .psd import check_is_psd

_RADII = [mp.mpf(t) for t in (0, 2**-40, 2**-10, 0.25, 0.5, 1, 1.25, 2, 3, 3.25, 4.5, 6, 6.5, 10, 30)]


@dataclass(frozen=True)
class Penalty:
    """g(r) for r ≥ 0. It is `superlinear` if g(r)/r → ∞."""

    text: str
    nondecreasing: bool
    strictly_increasing: bool
    coercive: bool
    strictly_convex: bool
    superlinear: bool
    continuous: bool = True


@dataclass(frozen=True)
class Loss:
    text: str
    bounded_below: bool
    convex: bool
    continuous: bool = True
    inputs: int = 1


def _slopes(formula, points):
    values = [formula(t) for t in points]
    return [subtract(b, a) / (t - s) for (s, a), (t, b) in pairwise(zip(points, values, strict=True))]


def check_objective(loss, penalty, result):
    """The hypotheses and what they license are proved claims, whatever the verdict."""
    values, continuous = result.values, loss.continuous and penalty.continuous
    for name in ("nondecreasing", "strictly_increasing", "coercive", "strictly_convex"):
        agree(name, values[name], getattr(penalty, name))
    agree("bounded_below", values["bounded_below"], loss.bounded_below)
    agree("convex", values["convex"], loss.convex)
    agree("continuous", values["continuous"], continuous)
    _check_on_grid(loss, penalty, values)

    is_confined = (loss.bounded_below and penalty.coercive) or (loss.convex and penalty.superlinear)
    exists = continuous and is_confined
    at_most_one = loss.convex and penalty.nondecreasing and penalty.strictly_convex
    licensed = (penalty.nondecreasing, penalty.strictly_increasing, exists, at_most_one)
    table = result.tables["conclusions"]
    for conclusion, status, holds in zip(table["conclusion"], table["theorem"], licensed, strict=True):
        require(holds or status != "proved", f"'{conclusion}' is given as proved, without its hypotheses")
    if is_proof(result.verdict):
        require(result.verdict.code == "unique" and exists and at_most_one, "no theorem gives this verdict")
    return True


def _check_on_grid(loss, penalty, values):
    slopes = _slopes(lambda r: value(penalty.text, r=r), _RADII)
    require(not values["nondecreasing"] or min(slopes) >= 0, "g falls")
    require(not values["strictly_increasing"] or min(slopes) > 0, "g does not rise everywhere")
    require(not values["strictly_convex"] or all(a < b for a, b in pairwise(slopes)), "g′ does not rise")
    line = sorted({*_RADII, *(-r for r in _RADII)})
    slopes = _slopes(lambda u: value(loss.text, u=u, u1=u, u2=1 - u), line)
    require(not values["convex"] or all(b - a > -1e-100 for a, b in pairwise(slopes)), "Ψ′ falls")


def check_projection(kernel, penalty, result):
    check_is_psd(kernel)
    require(penalty.nondecreasing, "the proof needs a nondecreasing penalty")
    values = result.values
    whole, part, rest = (number(values[name]) for name in ("norm", "span_norm", "remainder_norm"))
    close("norm", values["norm"], mp.hypot(part, rest), 1e-6)
    saving = value(penalty.text, r=whole) - value(penalty.text, r=part)
    objective = number(values["objective"])
    close("J(s)", values["projected_objective"], objective - saving, 1e-6, 1e-6 * (1 + abs(objective)))
    return True
