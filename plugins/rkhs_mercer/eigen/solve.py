"""Picks the solver for a domain, and remembers its answers."""

import math
from collections import OrderedDict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from rkhs_mercer.cost import refuse_costly
from rkhs_mercer.eigen.ball import ball_spectra
from rkhs_mercer.eigen.finite import finite_spectra
from rkhs_mercer.eigen.interval import interval_spectra
from rkhs_mercer.eigen.modes import Cubature, Spectrum
from rkhs_mercer.eigen.product import factors_of, product_spectra
from rkhs_mercer.eigen.rectangle import rectangle_spectra
from rkhs_mercer.eigen.rotations import in_angle, polar_form, zonal_profile
from rkhs_mercer.eigen.sphere import sphere_spectra
from rkhs_mercer.measure import COARSE, FINE, measure_on, merged
from rkhs_mercer.quadrature import gauss, panel_nodes
from rkhs_studio.arrays import Matrix
from rkhs_studio.caches import register
from rkhs_studio.calculus import LINE, interval
from rkhs_studio.errors import InputError, blame
from rkhs_studio.formula import (
    ONE,
    PI,
    TWO,
    ZERO,
    Axis,
    Box,
    Domain,
    FiniteSet,
    Formula,
    Node,
    Round,
    Symbol,
    call,
    minus,
    substitute,
    value_of,
    variables,
)
from rkhs_studio.kernels import Kernel
from rkhs_studio.numerics import single_blas_thread
from rkhs_studio.progress import Progress

_REMEMBERED = 12
_ANGLES = Box((Axis(ZERO, call("mul", TWO, PI)),))
_ON_CIRCLE = {
    f"{name}{i}": call(wave, Symbol(f"{name}1")) for name in "xy" for i, wave in ((1, "cos"), (2, "sin"))
}


@dataclass(frozen=True)
class Operator:
    """g ↦ ∫k(·, y) g(y) w(y) dy on a domain. The unit circle of the plane is given by its angles."""

    kernel: Node
    density: Node
    domain: Box | FiniteSet | Round
    is_by_angle: bool = False
    #: On a sphere with a constant density w, the κ with w·k(x, y) = κ(x·y), if there is one.
    profile: Node | None = None

    @classmethod
    def of(cls, kernel: Kernel, density: Formula, domain: Domain) -> "Operator":
        if isinstance(domain, Box) and not domain.has_interior:
            raise InputError(
                f"A set of whole numbers must have at most 5,000 points, unlike {domain}.", "domain"
            )
        if isinstance(domain, Round) and domain.size == 1:
            domain = Box((interval(-1, 1, has_low=False, has_high=False),))
        if not isinstance(domain, Box | FiniteSet | Round):
            raise InputError(
                f"The domain must be a box, a ball, a sphere or a finite set, not {domain}.", "domain"
            )
        with blame("kernel"):
            k = kernel.scalar(domain.dimension)
        with blame("density"):
            w = density.scalar(domain.dimension)
        refuse_costly(k, domain, "kernel")
        refuse_costly(w, domain, "density")
        if isinstance(domain, Round) and domain.is_sphere:
            return cls._on_sphere(k, w, domain)
        return cls(k, w, domain)

    @classmethod
    def _on_sphere(cls, k: Node, w: Node, sphere: Round) -> "Operator":
        profile = zonal_profile(k, sphere.size)
        is_uniform = not variables(w)
        if is_uniform and not 0 < value_of(w) < math.inf:
            raise InputError(
                f"A constant density must be positive and finite, not {value_of(w):g}.", "density"
            )
        weighted = None if profile is None or not is_uniform else call("mul", profile, *[w] * (w != ONE))
        if sphere.size == 2:
            turn = minus(Symbol("x1"), Symbol("y1"))
            k = substitute(k, _ON_CIRCLE) if profile is None else in_angle(profile, turn, is_signed=True)
            return cls(k, substitute(w, _ON_CIRCLE), _ANGLES, is_by_angle=True, profile=weighted)
        if profile is None:
            message = "On a sphere, the kernel must be a function of dot(x,y) or of the distance norm(x-y)."
            raise InputError(message, "kernel")
        if not is_uniform:
            raise InputError("On a sphere other than the circle, the density must be a constant.", "density")
        return cls(k, w, sphere, profile=weighted)

    @property
    def dimension(self) -> int:
        """That of the space around the domain."""
        return 2 if self.is_by_angle else self.domain.dimension

    @property
    def axis(self) -> Axis | None:
        """The domain, if it is an interval."""
        return self.domain.axes[0] if isinstance(self.domain, Box) and self.domain.dimension == 1 else None

    def tree_of(self, function: Formula) -> Node:
        """A function on the domain, in the operator's coordinates."""
        if self.is_by_angle:
            return substitute(function.scalar(2), _ON_CIRCLE)
        return function.scalar(self.domain.dimension)


#: The best answer to each recent problem, and whether it is the last.
_answers: OrderedDict[tuple[Operator, int], tuple[Spectrum, bool]] = OrderedDict()
register(_answers.clear)


def spectrum_of(
    operator: Operator, count: int, progress: Progress, offer: Callable[[Spectrum], None]
) -> Spectrum:
    """The leading eigenpairs that can be resolved. Each answer on the way is offered first.

    An unfinished answer is remembered too: the window ends a refinement whenever a slider moves.
    """
    key = operator, count
    best, is_final = _answers.get(key, (None, False))
    if best is not None:
        _answers.move_to_end(key)
        if is_final:
            return best
        offer(best)
    best = None
    with single_blas_thread():
        for spectrum in solutions(operator, count, progress):
            spectrum = spectrum.resolved()
            # An earlier answer's small error may be luck. Only a new precision must first do better.
            if (
                best is None
                or spectrum.is_complete
                or spectrum.bits == best.bits
                or spectrum.digits() > best.digits()
            ):
                best = spectrum
                _answers[key] = best, False
                while len(_answers) > _REMEMBERED:
                    _answers.popitem(last=False)
                if len(best):
                    offer(best)
    assert best is not None
    _answers[key] = best, True
    return best


def solutions(operator: Operator, count: int, progress: Progress) -> Iterator[Spectrum]:
    kernel, density, domain = operator.kernel, operator.density, operator.domain
    if operator.profile is not None:
        spectra = sphere_spectra(operator.profile, operator.dimension, count, progress)
        return (_under_density(operator, spectrum) for spectrum in spectra)
    if isinstance(domain, FiniteSet):
        return finite_spectra(kernel, density, domain, count, progress)
    if isinstance(domain, Round):
        return _radial_spectra(operator, interval(0, 1), count, progress)
    if domain.dimension == 1:
        return interval_spectra(kernel, density, domain.axes[0], count, progress)
    if (kernels := factors_of(kernel, domain)) and (densities := factors_of(density, domain)):
        return product_spectra(kernels, densities, domain, count, progress)
    if all((axis.low, axis.high) == (LINE.low, LINE.high) for axis in domain.axes):
        return _radial_spectra(operator, interval(0, math.inf), count, progress)
    if domain.dimension > 2:
        raise InputError(
            "On a box in more than two dimensions, the kernel and the density must each be a product over "
            "the coordinates. A radial kernel can be solved on a ball.",
            "domain",
        )
    return rectangle_spectra(kernel, density, domain, count, progress)


def _radial_spectra(operator: Operator, radii: Axis, count: int, progress: Progress) -> Iterator[Spectrum]:
    dimension = operator.dimension
    kernel, density = polar_form(operator.kernel, dimension), polar_form(operator.density, dimension)
    start = "On a ball," if radii.high == 1 else "Unless both are products over the coordinates,"
    if kernel is None:
        quantities = "norm(x-y), dot(x,y), norm(x) and norm(y)"
        raise InputError(f"{start} the kernel must be a function of {quantities}.", "kernel")
    if density is None:
        raise InputError(f"{start} the density must be a function of norm(x).", "density")
    return ball_spectra(operator.kernel, kernel, density, dimension, radii, count, progress)


def _under_density(operator: Operator, spectrum: Spectrum) -> Spectrum:
    """The spectrum on a sphere, with eigenfunctions for the operator's density and coordinates."""
    root = math.sqrt(value_of(operator.density))

    def functions(points: Matrix) -> Matrix:
        return (
            spectrum.functions(np.c_[np.cos(points), np.sin(points)] if operator.is_by_angle else points)
            / root
        )

    def rules(function: Node) -> list[Cubature]:
        if not operator.is_by_angle:
            return [Cubature(rule.points, rule.weights * root**2) for rule in spectrum.rules(function)]
        assert spectrum.degrees is not None
        measure = measure_on(call("pow", function, TWO), _ANGLES.axes[0])
        edges = merged(measure.edges, np.linspace(0, 2 * np.pi, 3 + spectrum.degrees.max(initial=0)))
        lengths = np.diff(edges) * root**2
        return [
            Cubature(panel_nodes(edges, n).reshape(-1, 1), np.kron(lengths, gauss(n)[1]))
            for n in (COARSE, FINE)
        ]

    window = tuple(operator.domain.window())
    return replace(spectrum, functions=functions, rules=rules, window=window)
