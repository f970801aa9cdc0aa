"""Spline kernels: a polynomial on each side of the diagonal, where the two differ by c·(x − y)^(2m−1).

Take the norm Σ_{j<m} f⁽ʲ⁾(a)² + ∫f⁽ᵐ⁾²/s on the functions with m derivatives. For the right s, its kernel
differs from k by a polynomial. Let P project on the polynomials up to that degree, in this norm. Then k is
the kernel of their orthogonal complement, plus a polynomial kernel q. If q is PSD, the two spaces share only
0. So f is a member just if f⁽ᵐ⁾ is in L² and Pf is in the space of q, and ‖f‖² = ‖f − Pf‖² + ‖Pf‖_q².
The coefficients of Pf are linear in the derivatives of f at the ends, and in its moments.
"""

import math
from fractions import Fraction
from typing import NamedTuple

from rkhs_mercer.norm.rules.exact import X, Y
from rkhs_studio.calculus import (
    ANYWHERE,
    FORM_ZERO,
    Expansion,
    Form,
    coefficients_in,
    differentiated,
    normal,
    power,
    sign_of,
    squares,
    substituted,
    total,
    variable,
)
from rkhs_studio.formula import Axis

_MAX_DEGREE = 15


class Datum(NamedTuple):
    """The derivative of this order at the start (way 1) or the stop (way −1), or ∫xⁿ·f for way 0."""

    way: int
    order: int

    @property
    def name(self) -> str:
        """That of its variable in a form."""
        return f"datum:{self.way}:{self.order}"

    @property
    def form(self) -> Form:
        return variable(self.name)


def data_in(form: Form) -> list[Datum]:
    data = (Datum(*map(int, name.split(":")[1:])) for name in form.variables)
    return sorted(data, key=lambda datum: (not datum.way, datum.order, -datum.way))


class Spline(NamedTuple):
    """‖f‖² = ∫f⁽ᵐ⁾²/scale + `boundary`, a quadratic form in data. The linear `constraints` must be 0."""

    order: int
    scale: Form
    boundary: Form
    constraints: list[Form]


def spline_of(below: Form, above: Form, axis: Axis) -> Spline | None:
    """From the polynomials that a symmetric kernel equals for x > y and for x < y."""
    jump = coefficients_in(substituted(below - above, {"y1": FORM_ZERO}), "x1")
    m = len(jump) // 2
    if len(jump) % 2:
        return None
    scale = jump[-1] * ((-1) ** m * math.factorial(2 * m - 1))
    sides = (1, axis.start, axis.low), (-1, axis.stop, axis.high)
    ends = {way: normal(end) for way, end, place in sides if math.isfinite(place)}
    if sign_of(scale) <= 0 or 2 * m - 1 > _MAX_DEGREE or not ends:
        return None
    anchor = ends[way := max(ends)]
    # The kernel of ∫f⁽ᵐ⁾² for functions that start flat at the anchor, for x > y.
    near, far = (Y, X) if way > 0 else (X, Y)
    taylor = [
        (j, Fraction((-1) ** (m - 1 - j) * way, math.factorial(j) * math.factorial(2 * m - 1 - j)))
        for j in range(m)
    ]
    rest = (
        below - total((far - anchor) ** j * (near - anchor) ** (2 * m - 1 - j) * c for j, c in taylor) * scale
    )
    degree = max(len(coefficients_in(rest, "x1")) - 1, m - 1)
    if degree > _MAX_DEGREE or (degree >= m and len(ends) < 2):
        return None
    projection = total(
        (X - anchor) ** j * Datum(way, j).form * Fraction(1, math.factorial(j)) for j in range(m)
    )
    boundary = FORM_ZERO
    for i in range(degree + 1 - m):
        basis, size, product = _integrated_legendre(i, m, ends[1], ends[-1])
        inverse = power(size, -1, ANYWHERE)
        rest += basis * substituted(basis, {"x1": Y}) * scale * inverse
        projection += basis * product * inverse
        boundary -= product * product * inverse * power(scale, -1, ANYWHERE)
    # The rest is symmetric just if the two sides differ by c·(x − y)^(2m−1).
    if (features := _features(rest, degree)) is None:
        return None
    for weight, feature in features:
        lead = next(n for n, c in enumerate(coefficients_in(feature, "x1")) if c)
        share = [*coefficients_in(projection, "x1"), *[FORM_ZERO] * degree][lead]
        projection -= feature * share
        boundary += share * share * power(weight, -1, ANYWHERE)
    return Spline(m, scale, *_reduced(boundary, coefficients_in(projection, "x1")))


def _integrated_legendre(i: int, m: int, start: Form, stop: Form) -> tuple[Form, Form, Form]:
    """For Legendre's polynomial L of degree i: its m-fold integral from the start, ∫L² and ∫L·f⁽ᵐ⁾."""
    length = stop - start
    shares = [
        power(length, -k, ANYWHERE) * ((-1) ** (i + k) * math.comb(i, k) * math.comb(i + k, k))
        for k in range(i + 1)
    ]
    basis = total(c * (X - start) ** (k + m) * Fraction(1, math.perm(k + m, m)) for k, c in enumerate(shares))
    slope, parts = total(c * (X - start) ** k for k, c in enumerate(shares)), []
    for order in reversed(range(m)):  # By parts.
        parts += [
            substituted(slope, {"x1": end}) * Datum(way, order).form * -way
            for way, end in ((1, start), (-1, stop))
        ]
        slope = -differentiated(slope, "x1")
    parts += [c * Datum(0, n).form for n, c in enumerate(coefficients_in(slope, "x1"))]
    return basis, length * Fraction(1, 2 * i + 1), total(parts)


def _features(kernel: Form, degree: int) -> list[tuple[Form, Form]] | None:
    """Weights > 0 and polynomials, if it is symmetric and PSD. Each starts higher, with factor 1."""
    rows = enumerate(coefficients_in(kernel, "x1"))
    matrix = {(i, j): entry for i, row in rows for j, entry in enumerate(coefficients_in(row, "y1")) if entry}
    terms = squares(Expansion(tuple(X**n for n in range(degree + 1)), matrix), ANYWHERE)
    return None if terms is None else [(weight, form) for weight, form in terms if sign_of(weight)]


def _reduced(boundary: Form, constraints: list[Form]) -> tuple[Form, list[Form]]:
    """The constraints in echelon form, and the quadratic form less the data that they settle."""
    solved: dict[str, Form] = {}
    for constraint in constraints:
        constraint = substituted(constraint, solved)
        shares = {datum: coefficients_in(constraint, datum.name)[1] for datum in data_in(constraint)}
        if shares := {datum: share for datum, share in shares.items() if sign_of(share)}:
            last, pivot = shares.popitem()
            value = total(datum.form * share for datum, share in shares.items()) * -power(pivot, -1, ANYWHERE)
            solved = {name: substituted(form, {last.name: value}) for name, form in solved.items()}
            solved[last.name] = value
    return substituted(boundary, solved), [variable(name) - value for name, value in solved.items()]
