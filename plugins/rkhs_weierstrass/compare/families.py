"""Each family's approximation with a given number of terms, and its basis functions."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rkhs_studio.arrays import Matrix, Vector
from rkhs_studio.caches import cached
from rkhs_studio.numerics import ChebyshevSeries, Univariate, chebyshev_points, peaks, single_blas_thread
from rkhs_weierstrass.bernstein_polynomial import basis_values, bernstein
from rkhs_weierstrass.best_polynomial import best_polynomial
from rkhs_weierstrass.neurons.activations import parse_activation
from rkhs_weierstrass.neurons.squares import damped_solution
from rkhs_weierstrass.target import Target

#: A basis: its functions' values, with a row for each x.
Basis = Callable[[Vector], Matrix]

#: The widths that are tried, in units of the distance between centers. A smooth f needs the wide ones.
_SIGMOID_WIDTHS = (0.3, 0.6, 1.1, 2.0, 4.0, 8.0)
_GAUSSIAN_WIDTHS = (0.7, 1.2, 2.0, 3.0, 5.0, 8.0)


@dataclass(frozen=True, eq=False)
class Approximation:
    function: Univariate
    basis: Basis
    error: float


@dataclass(frozen=True, eq=False)
class Translates:
    """The basis of profile((x − center)/width) for each center, after the constant 1 if `has_constant`."""

    profile: Univariate
    centers: Vector
    width: float
    has_constant: bool = False

    def __call__(self, x: Vector) -> Matrix:
        columns = self.profile((x[:, None] - self.centers) / self.width)
        return np.column_stack([np.ones(len(x)), columns]) if self.has_constant else columns


@dataclass(frozen=True, eq=False)
class Combination:
    basis: Basis
    weights: Vector

    def __call__(self, x: Vector) -> Vector:
        return self.basis(x) @ self.weights


def _measured(target: Target, terms: int, function: Univariate, basis: Basis) -> Approximation:
    heights = peaks(lambda x: target(x) - function(x), resolving_points(target, terms), most=20, rounds=4)[1]
    return Approximation(function, basis, float(abs(heights).max()))


def resolving_points(target: Target, terms: int) -> Vector:
    return np.union1d(target.grid, chebyshev_points(8 * terms, target.low, target.high))


def _bernstein(target: Target, terms: int) -> Approximation:
    def basis(x: Vector) -> Matrix:
        shares = np.clip((x - target.low) / target.length, 0, 1)
        return np.column_stack([basis_values(terms - 1, count, shares) for count in range(terms)])

    polynomial = bernstein(target, terms - 1)
    return Approximation(polynomial.series, basis, polynomial.error)


def _chebyshev_basis(polynomial: ChebyshevSeries) -> Basis:
    degree = len(polynomial.coefficients) - 1
    return lambda x: np.polynomial.chebyshev.chebvander(polynomial.standard(x), degree)


def _chebyshev(target: Target, terms: int) -> Approximation:
    polynomial = ChebyshevSeries.interpolating(target, terms - 1, target.low, target.high)
    return _measured(target, terms, polynomial, _chebyshev_basis(polynomial))


def _minimax(target: Target, terms: int) -> Approximation:
    best = best_polynomial(target, terms - 1)
    return Approximation(best.polynomial, _chebyshev_basis(best.polynomial), best.error)


def _best_fit(target: Target, terms: int, bases: list[Translates]) -> Approximation:
    """Least squares in each basis, at Chebyshev points, which keep it honest near the ends."""
    points = chebyshev_points(4 * terms + 120, target.low, target.high)
    values, fits = target(points), []
    for basis in bases:
        matrix = basis(points)
        weights = damped_solution(matrix, values)
        fits.append((abs(matrix @ weights - values).max(), basis, weights))
    _, basis, weights = min(fits, key=lambda fit: fit[0])
    return _measured(target, terms, Combination(basis, weights), basis)


def _neurons(target: Target, terms: int) -> Approximation:
    """A constant, and sigmoids at the middles of equal cells."""
    spacing = target.length / (terms - 1)
    centers = target.place((np.arange(terms - 1) + 0.5) / (terms - 1))
    sigmoid = parse_activation("sigmoid").apply
    bases = [Translates(sigmoid, centers, width * spacing, has_constant=True) for width in _SIGMOID_WIDTHS]
    return _best_fit(target, terms, bases)


def _gaussian(target: Target, terms: int) -> Approximation:
    """Sections of the Gaussian kernel, at even steps from end to end."""
    spacing = target.length / (terms - 1)
    centers = target.place(np.linspace(0, 1, terms))
    bases = [Translates(lambda z: np.exp(-z * z / 2), centers, width * spacing) for width in _GAUSSIAN_WIDTHS]
    return _best_fit(target, terms, bases)


_BUILDERS = {
    "bernstein": _bernstein,
    "chebyshev": _chebyshev,
    "minimax": _minimax,
    "neurons": _neurons,
    "gaussian": _gaussian,
}
#: Each family's column, and its name for a reader.
FAMILIES = dict(zip(_BUILDERS, ("Bernstein", "Chebyshev", "minimax", "neurons", "Gaussians"), strict=True))


@cached(1024)
def approximation(target: Target, terms: int, family: str) -> Approximation:
    # The systems are small, and idle BLAS threads would spin on the core that the window needs.
    with single_blas_thread():
        return _BUILDERS[family](target, terms)


def approximations(target: Target, terms: int) -> dict[str, Approximation]:
    return {family: approximation(target, terms, family) for family in FAMILIES}
