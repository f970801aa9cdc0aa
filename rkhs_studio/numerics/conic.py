"""Conic programs, by Clarabel's interior-point method."""

from collections.abc import Sequence
from typing import Any, Literal

from rkhs_studio.arrays import Vector

Cone = tuple[Literal["Zero", "Nonnegative", "SecondOrder"], int]


def solve_conic(
    quadratic: Any,
    linear: Vector,
    rows: Any,
    limits: Vector,
    cones: Sequence[Cone],
    tolerance: float,
    **more: Any,
) -> Any:
    """Minimizes ½xᵀ·quadratic·x + linear·x, where limits − rows·x lies in the cones.

    The matrices may be dense or sparse, and `quadratic` is an upper triangle, or the shape of one that is 0.
    `more` are Clarabel's settings.
    """
    import clarabel
    from scipy.sparse import csc_matrix

    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_threads = False, 1
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = tolerance
    for name, value in more.items():
        setattr(settings, name, value)
    made = [getattr(clarabel, f"{kind}ConeT")(size) for kind, size in cones]
    solver = clarabel.DefaultSolver(csc_matrix(quadratic), linear, csc_matrix(rows), limits, made, settings)
    return solver.solve()
