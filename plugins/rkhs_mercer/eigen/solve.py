"""Picks the solver for a domain, and remembers its answers."""

from collections import OrderedDict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from rkhs_mercer.eigen.finite import finite_spectra
from rkhs_mercer.eigen.interval import interval_spectra
from rkhs_mercer.eigen.modes import Spectrum
from rkhs_mercer.eigen.product import factors_of, product_spectrum
from rkhs_mercer.eigen.rectangle import rectangle_spectra
from rkhs_studio.errors import InputError, blame
from rkhs_studio.formula import (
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
    substitute,
)
from rkhs_studio.kernels import Kernel
from rkhs_studio.numerics import single_blas_thread
from rkhs_studio.progress import Progress
from rkhs_studio.tolerances import CONVERGED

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
    domain: Box | FiniteSet
    is_by_angle: bool = False

    @classmethod
    def of(cls, kernel: Kernel, density: Formula, domain: Domain) -> "Operator":
        is_circle = isinstance(domain, Round) and domain.is_sphere and domain.size == 2
        is_box = isinstance(domain, Box) and domain.has_interior and domain.dimension <= 2
        if not (is_circle or is_box or isinstance(domain, FiniteSet)):
            raise InputError(
                "The domain must be an interval, the circle, a box in two dimensions or a finite set of at "
                f"most 5,000 points, not {domain}.",
                "domain",
            )
        with blame("kernel"):
            k = kernel.scalar(domain.dimension)
        with blame("density"):
            w = density.scalar(domain.dimension)
        if isinstance(domain, Box | FiniteSet):
            return cls(k, w, domain)
        return cls(substitute(k, _ON_CIRCLE), substitute(w, _ON_CIRCLE), _ANGLES, is_by_angle=True)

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
    if isinstance(domain, FiniteSet):
        yield from finite_spectra(kernel, density, domain, count, progress)
    elif domain.dimension == 1:
        yield from interval_spectra(kernel, density, domain.axes[0], count, progress)
    elif (kernels := factors_of(kernel, domain)) and (densities := factors_of(density, domain)):
        first = interval_spectra(kernels[0], densities[0], domain.axes[0], count, progress)
        second = interval_spectra(kernels[1], densities[1], domain.axes[1], count, progress)
        factors = [next(first).resolved(), next(second).resolved()]
        yield (spectrum := product_spectrum(factors[0], factors[1], count))
        for index, answers in enumerate((first, second)):
            while len(spectrum) < count or spectrum.relative_errors.max() > CONVERGED:
                if (better := next(answers, None)) is None:
                    break
                rivals = better.resolved(), factors[index]
                factors[index] = max(rivals, key=lambda f: (f.is_complete, f.digits()))
                yield (spectrum := product_spectrum(factors[0], factors[1], count))
    else:
        yield from rectangle_spectra(kernel, density, domain, count, progress)
