"""The exact coefficient matrix of a kernel that is a polynomial."""

from dataclasses import dataclass

from rkhs_studio.formula.domains import Domain
from rkhs_studio.kernels.algebra.form import Form
from rkhs_studio.kernels.algebra.limits import Intractable
from rkhs_studio.kernels.algebra.normal import normal
from rkhs_studio.kernels.algebra.region import region_of
from rkhs_studio.kernels.algebra.separable import Expansion, separated, squares
from rkhs_studio.kernels.kernel import Kernel


@dataclass(frozen=True)
class PolynomialKernel:
    """k(x, y) = Σ Cᵢⱼ x^αᵢ y^αⱼ, with the αᵢ in `exponents` and C in `expansion.matrix`.

    If C is PSD, `squares` has weights w > 0 and polynomials g with k = Σ w g(x) g(y); else it is None. On a
    domain with interior, and on the sphere, the √w·g are an orthonormal basis of the kernel's space.
    """

    exponents: tuple[tuple[int, ...], ...]
    expansion: Expansion
    squares: list[tuple[Form, Form]] | None


def is_polynomial(form: Form) -> bool:
    """Whether the form is a polynomial in its variables, with any real coefficients."""
    return all(
        not part.variables or (not part.args and isinstance(power, int) and power > 0)
        for monomial in form.terms
        for part, power in monomial
    )


def polynomial_kernel(kernel: Kernel, domain: Domain) -> PolynomialKernel | None:
    """The expansion, or None if the kernel is no polynomial on the domain or has too many terms."""
    region = region_of(domain)
    try:
        form = normal(kernel.scalar(domain.dimension), region)
        if not is_polynomial(form) or (expansion := separated(form, region)) is None:
            return None
        powers = [{part.name: int(p) for part, p in feature.ordered[0][0]} for feature in expansion.features]
        exponents = tuple(tuple(row.get(f"x{i + 1}", 0) for i in range(domain.dimension)) for row in powers)
        return PolynomialKernel(exponents, expansion, squares(expansion, region))
    except Intractable:
        return None
