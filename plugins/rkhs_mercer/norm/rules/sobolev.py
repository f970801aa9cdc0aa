"""Kernels whose norm is an integral of derivatives: splines, exp(−a|x−y|) and Matérn's of half-integer order.

They are recognized by differential equations that hold below the diagonal, so neither spelling nor a
constant factor matters.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from flint import fmpq_mat

from rkhs_mercer.norm.rules.exact import X, Y, typeset
from rkhs_mercer.norm.rules.splines import Datum, data_in, spline_of
from rkhs_studio.calculus import (
    ANYWHERE,
    FORM_ZERO,
    SECOND,
    FeasibleSet,
    Form,
    coefficients_in,
    differentiated,
    exponent_of,
    exponential,
    interior,
    is_identical,
    is_polynomial,
    is_positive,
    normal,
    on_diagonal,
    power,
    region_of,
    self_contained,
    sign_of,
    substituted,
    to_tree,
    total,
)
from rkhs_studio.formula import TWO, Axis, Box, Node, call, number, to_fraction, to_value

#: Of the polynomial in a Matérn kernel, which is ν − ½.
_MAX_DEGREE = 4


@dataclass(frozen=True)
class SobolevSpace:
    """‖f‖² = boundary + ∫integrand / scale, where f has `order` derivatives."""

    name: str
    order: int
    #: The integrand, from f and its derivatives.
    integrand: Callable[[list[Node]], Node]
    scale: Form
    #: A quadratic form in data of f, and linear forms in them that must be 0.
    boundary: Form
    constraints: list[Form]
    #: Whether f itself must be square-integrable on an unbounded interval.
    needs_decay: bool
    formula: str

    @property
    def pinned(self) -> list[int]:
        """The ways of the ends at which f must vanish."""
        return [way for way in (1, -1) if Datum(way, 0).form in self.constraints]


@self_contained(16, 3 * SECOND)
def sobolev_space(kernel: Node, axis: Axis) -> SobolevSpace | None:
    region = region_of(Box((axis,)))
    below = normal(kernel, region.assuming(X - Y, is_positive=True))
    above = normal(kernel, region.assuming(Y - X, is_positive=True))
    if not _is_exponential_polynomial(below):
        return None
    if not is_identical(substituted(above, {"x1": Y, "y1": X}), below).proved:
        return None
    if not is_identical(on_diagonal(normal(kernel, region), region), on_diagonal(below, ANYWHERE)).proved:
        return None
    if is_polynomial(below):
        return _spline(below, above, axis)
    rate = differentiated(exponent_of(below.ordered[0][0]), "y1")
    if rate.variables or not sign_of(rate):
        return None
    rate *= sign_of(rate)
    return _markov(below, rate, axis) or _matern(below, rate, axis)


def _is_exponential_polynomial(form: Form) -> bool:
    return all(
        not part.variables
        or (part.name == "exp" and _is_exponential_polynomial(part.args[0]))
        or (not part.args and p > 0 and p.denominator == 1)
        for monomial in form.terms
        for part, p in monomial
    )


def _at(form: Form, place: Node) -> Form:
    return substituted(form, dict.fromkeys(("x1", "y1"), normal(place)))


def in_latex(form: Form, axis: Axis) -> str:
    """A linear or quadratic form in data."""

    def named(datum: Datum) -> str:
        if not datum.way:
            return rf"\left(\int {typeset(X**datum.order) if datum.order else ''} f\right)"
        primes = "'" * datum.order if datum.order < 4 else f"^{{({datum.order})}}"
        return f"f{primes}({typeset(normal(axis.start if datum.way > 0 else axis.stop))})"

    if not form.variables:
        return _factor(form)
    first = data_in(form)[0]
    terms = []
    for count, part in reversed(list(enumerate(coefficients_in(form, first.name)))):
        written = in_latex(part, axis)
        if count and part:
            factor = rf"\left({written}\right)" if part.variables and len(part.terms) > 1 else written
            terms.append(factor + named(first) + "^2" * (count - 1))
        elif part:
            terms.append(written)
    return " + ".join(terms).replace("+ -", "- ")


def _spline(below: Form, above: Form, axis: Axis) -> SobolevSpace | None:
    if (spline := spline_of(below, above, axis)) is None:
        return None
    m, scale, boundary, constraints = spline
    energy = rf"{_factor(power(scale, -1, ANYWHERE))} \int \left(f^{{({m})}}\right)^2"
    formula = f"{in_latex(boundary, axis)} + {energy}" if boundary else energy
    name = f"Splines of degree {2 * m - 1}"
    return SobolevSpace(
        name, m, lambda f: call("pow", f[m], TWO), scale, boundary, constraints, False, formula
    )


def _markov(k: Form, rate: Form, axis: Axis) -> SobolevSpace | None:
    """k = q(x)·p(y) for y < x, where p and q solve u″ = a²u, is the Green's function of −u″ + a²u."""
    by_x, by_y = differentiated(k, "x1"), differentiated(k, "y1")
    pairs = [
        (differentiated(by_x, "x1"), k * rate * rate),
        (differentiated(by_y, "y1"), k * rate * rate),
        (k * differentiated(by_x, "y1"), by_x * by_y),
    ]
    # Towards an infinite end, the solution must be the one that does not grow.
    pairs += [(by_x, -k * rate)] * math.isinf(axis.high) + [(by_y, k * rate)] * math.isinf(axis.low)
    if not all(is_identical(*pair).proved for pair in pairs):
        return None
    wronskian = _at(by_y - by_x, number(0))  # By those equations it is the same all along the diagonal.
    if sign_of(wronskian) <= 0:
        return None
    if not is_positive(on_diagonal(k, ANYWHERE), FeasibleSet({"x1": interior(axis)})).proved:
        return None
    boundary, constraints = FORM_ZERO, []
    for way, end, place, slope in ((1, axis.start, axis.low, by_y), (-1, axis.stop, axis.high, -by_x)):
        if math.isinf(place):
            continue
        if not sign_of(_at(k, end)):
            constraints.append(Datum(way, 0).form)
        elif sign_of(_at(slope, end)):
            weight = _at(slope, end) * power(_at(k, end) * wronskian, -1, ANYWHERE)
            boundary += weight * Datum(way, 0).form ** 2

    def integrand(f: list[Node]) -> Node:
        return call("add", call("pow", f[1], TWO), call("pow", call("mul", to_tree(rate), f[0]), TWO))

    energy = rf"{_factor(power(wronskian, -1, ANYWHERE))} \int (f'^2 + {_factor(rate * rate)} f^2)"
    formula = f"{in_latex(boundary, axis)} + {energy}" if boundary else energy
    return SobolevSpace("Exponential kernel", 1, integrand, wronskian, boundary, constraints, True, formula)


def _factor(value: Form) -> str:
    if value.rational in (1, -1):
        return "" if value.rational == 1 else "-"
    return rf"({typeset(value)})\," if len(value.terms) > 1 else rf"{typeset(value)}\,"


def _matern(k: Form, rate: Form, axis: Axis) -> SobolevSpace | None:
    """For ν = p + ½ the process solves (D + a)ᵖ⁺¹f = white noise, from a stationary start."""
    p = int(max(dict(monomial).get(X.atoms[0], 0) for monomial in k.terms))
    variance = substituted(k, {"x1": FORM_ZERO, "y1": FORM_ZERO})
    if not (p <= _MAX_DEGREE and sign_of(variance) > 0):
        return None
    z = rate * (X - Y)
    weights = [Fraction(math.comb(p, i) * 2**i, math.perm(2 * p, i)) for i in range(p + 1)]
    model = variance * total(z**i * w for i, w in enumerate(weights)) * exponential(-z, ANYWHERE)
    if not is_identical(k, model).proved:
        return None
    scale = variance * (rate * 2) ** (2 * p + 1) * Fraction(1, math.comb(2 * p, p))

    def integrand(f: list[Node]) -> Node:
        parts = [call("mul", to_tree(rate ** (p + 1 - i) * math.comb(p + 1, i)), f[i]) for i in range(p + 2)]
        return call("pow", call("add", *parts), TWO)

    # The derivatives of the profile at 0 give the covariance of the state (f, f′/a, f″/a², …).
    moments = [
        sum(weight * math.perm(n, i) * (-1) ** abs(n - i) for i, weight in enumerate(weights))
        for n in range(2 * p + 1)
    ]
    orders = range(p + 1)
    inverse = fmpq_mat([[to_value(moments[i + j] * (-1) ** j) for j in orders] for i in orders]).inv()
    state = [Datum(1, i).form * power(rate, -i, ANYWHERE) for i in orders]
    start = total(state[i] * state[j] * to_fraction(inverse[i, j]) for i in orders for j in orders)
    boundary = start * power(variance, -1, ANYWHERE) if math.isfinite(axis.low) else FORM_ZERO
    noise = rf"{_factor(power(scale, -1, ANYWHERE))} \int \left((D + {typeset(rate)})^{{{p + 1}}} f\right)^2"
    formula = f"{in_latex(boundary, axis)} + {noise}" if boundary else noise
    return SobolevSpace(f"Matérn {2 * p + 1}/2", p + 1, integrand, scale, boundary, [], True, formula)
