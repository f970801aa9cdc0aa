"""Checks of the universality topic."""

import math

from .claims import (
    agree,
    check_decimals,
    check_figure,
    check_upper_bound,
    close,
    column,
    figures_after,
    is_proof,
    require,
    witness_points,
)
from .domains import FiniteSet, Sphere
from .formulas import at, mp, number, value
from .matrices import gram, quadratic_form
from .psd import check_is_psd

_MOST_GENERIC_POINTS = 24


def check_universality(kernel, result):
    if not is_proof(result.verdict):
        if "kernel is not positive semidefinite" in result.verdict.text:
            agree("PSD", False, kernel.psd)
        return False
    is_universal = result.verdict.code == "universal"
    check_is_psd(kernel)
    agree("universal", is_universal, kernel.universal)
    _check_dimension(kernel, result)
    if is_universal:
        agree("strict", True, kernel.strict)
        require(kernel.on_points.is_definite, "it is given as universal, but a Gram matrix is singular")
        return True
    has_exact_witness = "witness" in result.tables and _check_witness(kernel, result)
    return kernel.universal is False or has_exact_witness or not kernel.on_points.is_definite


def _check_dimension(kernel, result):
    if result.values["dimension"] is None:
        return
    dimension = float(result.values["dimension"])
    agree("the dimension", dimension, kernel.dimension)
    check_figure(result.verdict.text, "has dimension|have rank", dimension)
    if isinstance(kernel.domain, FiniteSet):
        agree("the rank", result.values.get("rank"), kernel.dimension)
    elif kernel.dimension is None and dimension < _MOST_GENERIC_POINTS:
        rank = max(kernel.on_points.rank, kernel.on_generic_points(int(dimension) + 2).rank or 0)
        require(rank <= dimension, f"the dimension is given as {dimension}, but a matrix has rank {rank}")


def _check_witness(kernel, result):
    """Its floats annihilate the RKHS up to rounding, which a cusp of the kernel magnifies."""
    points, weights = witness_points(result, kernel.domain.dimension), column(result, "witness", "weight")
    if not points:
        return False
    require(all(kernel.domain.contains(p, slack=1e-14) for p in points), "the witness is not in the domain")
    if isinstance(kernel.domain, Sphere):
        points = [tuple(t / mp.norm(point) for t in point) for point in points]
    matrix, mass = gram(kernel.formula, points), mp.fsum(weights, absolute=True)
    size = mass**2 * max(max(map(max, matrix)), max(map(max, kernel.gram)))
    form = abs(quadratic_form(matrix, weights))
    require(mass and form <= 1e-7 * size, f"the witness has the squared norm {mp.nstr(form)}, not 0")
    if (floor := result.values["error_floor"]) is not None:
        targets = column(result, "witness", "target")
        bound = abs(mp.fdot(weights, targets)) / mass
        require(number(floor) <= bound * (1 + 1e-9) + 1e-15, f"the witness gives no floor of {floor}")
    return form <= 1e-28 * size


def check_features(sigma, squared_radius, dimension, degree, result):
    """The remainder is largest at x = y farthest from 0, where it is a tail of Poisson's distribution."""
    with mp.workdps(30):
        error = mp.gammainc(degree + 1, 0, squared_radius / sigma**2, regularized=True)
    agree("count", result.values["count"], math.comb(degree + dimension, dimension))
    close("error", result.values["error"], error, absolute=1e-300)
    check_upper_bound(result.verdict.text, "within", error * (1 - mp.mpf("1e-25")))
    return True


def check_continuity(kernel, x, y, norm, result):
    check_is_psd(kernel)
    formula = kernel.formula
    distance = mp.sqrt(abs(at(formula, x, x) - 2 * at(formula, x, y) + at(formula, y, y)))
    # The points pass through floats.
    rounding = 1e-12 * mp.sqrt(max(at(formula, x, x), at(formula, y, y)))
    close("distance", result.values["distance"], distance, 1e-7, rounding)
    close("bound", result.values["bound"], norm * distance, 1e-7, norm * rounding)
    difference = number(result.values["difference"])
    require(difference <= norm * (distance * (1 + 1e-7) + rounding), "h moves farther than it can")
    if distance > 1e6 * rounding:
        text = result.verdict.text
        check_upper_bound(text, "≤", norm * distance - mp.mpf("1e-100"))
        bounds = map(value, figures_after("≤", text))
        check_decimals(text, [difference, distance, norm * distance, norm, *x, *y, *bounds])
    return True
