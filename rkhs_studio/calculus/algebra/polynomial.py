"""Forms that are polynomials."""

from rkhs_studio.calculus.algebra.form import Form


def is_polynomial(form: Form) -> bool:
    """Whether the form is a polynomial in its variables, with any real coefficients."""
    return all(
        not part.variables or (not part.args and isinstance(power, int) and power > 0)
        for monomial in form.terms
        for part, power in monomial
    )
