"""A target that the RKHS cannot reach, and the error below which no function of it can go."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations, islice

import numpy as np
from flint import fmpq

from rkhs_studio.arrays import Matrix, Vector
from rkhs_studio.formula import Domain, Formula, Value, balls, working_precision
from rkhs_studio.kernels import figure, value_at
from rkhs_universality.finding import Obstruction
from rkhs_universality.parametrization import Field

#: A floor should be at least this share of the target's size, so that a plot can show it.
_VISIBLE = 0.05
_MOST_TENTS_WRITTEN = 12
_BITS = 256


@dataclass(frozen=True, eq=False)
class Floor:
    """Every function of the RKHS is at least `height` from the target, at one of the obstruction's points.

    `text` is the target's formula, unless that would be too long. `figure` has the digits of the height
    that are proved, if the obstruction is exact. `values` are the target's at the obstruction's points,
    which floats may not tell apart.
    """

    target: Field
    values: Vector
    text: str | None
    height: float
    figure: str | None = None


def floor_of(obstruction: Obstruction, domain: Domain) -> Floor:
    floor = _visible_floor(obstruction, domain)
    if not obstruction.is_exact:
        return floor
    with working_precision(_BITS):
        weights = obstruction.weights
        if floor.text is None:
            values: list[Value] = [fmpq(balls.sign(weight) or 0) for weight in weights]
        else:
            target = Formula(floor.text).scalar(domain.dimension)
            values = [value_at(target, point) for point in obstruction.exact]
        weighted = sum((weight * value for weight, value in zip(weights, values, strict=True)), fmpq(0))
        height = abs(weighted) / sum(map(abs, weights), fmpq(0))
    if not height > 0:
        return floor
    listed = np.array([float(values[i]) for i in obstruction.used])
    return replace(floor, values=listed, height=float(height), figure=figure(height, 6))


def _visible_floor(obstruction: Obstruction, domain: Domain) -> Floor:
    """The simplest target with a floor that shows."""
    points, shares = obstruction.points, obstruction.shares
    for text in _targets(obstruction, domain):
        values = (formula := Formula(text)).at(points)
        if (height := abs(float(shares @ values))) > _VISIBLE * abs(values).max():
            return Floor(formula.at, values, text, height)
    return _tents(points, np.sign(shares))


def _targets(obstruction: Obstruction, domain: Domain) -> Iterator[str]:
    yield "1"
    points, window = obstruction.points, domain.window()
    moving = np.flatnonzero(np.ptp(points, axis=0))[:6].tolist()
    names = ["x"] if domain.dimension == 1 else [f"x{i + 1}" for i in range(domain.dimension)]
    if abs(points).max() < 1e30:
        yield from (names[i] for i in moving)
        yield from (f"{names[i]}^2" for i in moving)
        for size in (2, 3, 4):
            yield from ("*".join(names[i] for i in some) for some in islice(combinations(moving, size), 15))
        yield from (f"{names[i]}^{power}" for power in (3, 4) for i in moving[:1])
    for i in moving[:1]:
        middle, half = (window[i][0] + window[i][1]) / 2, (window[i][1] - window[i][0]) / 2
        standard = names[i] if (middle, half) == (0, 1) else f"({names[i]}-({middle!r}))/{half!r}"
        for count in (len(points) - 1, len(points) // 2):
            yield f"cos({count}*acos(max(-1, min(1, {standard}))))"


def _tents(points: Matrix, signs: Vector) -> Floor:
    """A peak of height 1 at each point, with the sign of its weight. The floor is then 1."""
    gaps = np.linalg.norm(points[:, None] - points, axis=2)
    radii = np.where(gaps > 0, gaps, np.inf).min(axis=1)

    def target(places: Matrix) -> Vector:
        distances = np.linalg.norm(places[:, None] - points, axis=2)
        return np.asarray(np.maximum(0, 1 - distances / radii) @ signs)

    parts = []
    for point, radius, sign in zip(points.tolist(), radii.tolist(), signs, strict=True):
        squares = "+".join(f"(x{i + 1}-({value!r}))^2" for i, value in enumerate(point))
        parts.append(f"{'+' if sign > 0 else '-'}max(0, 1-sqrt({squares})/{radius!r})")
    # Points that floats do not tell apart have no tents that could be typed.
    is_written = points.size <= _MOST_TENTS_WRITTEN and len(np.unique(points, axis=0)) == len(points)
    return Floor(target, signs, "".join(parts).removeprefix("+") if is_written else None, 1.0)
