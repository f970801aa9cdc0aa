"""What the plots, tables and derivations of this topic have in common."""

from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import ArrayLike

from rkhs_studio.arrays import Floats, Vector
from rkhs_studio.plugin import Curve, Mark, Plot
from rkhs_weierstrass.target import Target

_COLUMNS = 700
_MOST_EXACT = 1e9


def outline(x: Vector, y: Floats) -> tuple[Vector, Vector]:
    """No more of a curve than pixels need: the lowest and the highest point in each column."""
    if len(x) <= 2 * _COLUMNS:
        return x, y
    column = np.floor((x - x[0]) / (x[-1] - x[0]) * _COLUMNS)
    order = np.lexsort((y, column))
    starts = np.flatnonzero(np.diff(column, prepend=-1))
    kept = np.unique(np.r_[0, order[starts], order[starts - 1], len(x) - 1])
    return x[kept], y[kept]


def bundle(curves: Iterable[tuple[Vector, Vector]]) -> tuple[Vector, Vector]:
    """Many curves as one, broken between them, which draws much faster."""
    pieces = [np.column_stack([np.r_[x, np.nan], np.r_[y, np.nan]]) for x, y in curves]
    joined = np.vstack([np.full((1, 2), np.nan), *pieces])
    return joined[:, 0], joined[:, 1]


def function_plot(target: Target, title: str, marks: Iterable[Mark], grid: Vector | None = None) -> Plot:
    """The plot of f with what approximates it. A curve drawn on it with the mouse becomes the function."""
    points = (target.grid, target.values) if grid is None else (grid, target(grid))
    function = Curve(*outline(*points), label="f", color="ink")
    return Plot("approximation", title, x="x", y="f(x)", marks=[function, *marks])


def curve_table(
    target: Target, name: str, approximant: Callable[[Vector], Vector], extremes: ArrayLike
) -> dict[str, Vector]:
    """f, what approximates it and their difference, at even steps and where the difference peaks."""
    x = np.union1d(target.place(np.arange(1001) / 1000), extremes)
    exact, approximate = target(x), approximant(x)
    return {"x": x, "f": exact, name: approximate, "error": exact - approximate}


def count_text(count: float) -> str:
    """A large count comes from a δ of ten digits, so its last digits would mean nothing."""
    return f"{count:,.0f}" if count < _MOST_EXACT else f"{count:.2e}"
