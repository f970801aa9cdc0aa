"""Kernels whose norm is an integral of derivatives: min(x, y), the bridge, exp(−a|x−y|) and Matérn's.

They are recognized by differential equations that hold below the diagonal, so neither spelling nor a
constant factor matters.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from flint import fmpq_mat

from rkhs_mercer.norm.rules.exact import typeset
from rkhs_studio.calculus import (
    ANYWHERE,
    FORM_ZERO,
    FeasibleSet,
    Form,
    differentiated,
    exponent_of,
    exponential,
    interior,
    is_identical,
    is_positive,
    metered,
    normal,
    on_diagonal,
    power,
    region_of,
    sign_of,
    substituted,
    to_tree,
    total,
    variable,
)
from rkhs_studio.formula import TWO, Axis, Box, Node, call, number, to_fraction, to_value

X, Y = variable("x1"), variable("y1")
#: Of the polynomial in a Matérn kernel, which is ν − ½.
_MAX_DEGREE = 4


@dataclass(frozen=True)
class SobolevSpace:
    """‖f‖² = (terms at the ends) + ∫integrand / scale, where f has `order` derivatives."""

    name: str
    order: int
    #: The integrand, from f and its derivatives.
    integrand: Callable[[list[Node]], Node]
    scale: Form
    #: For each end that has a term: its way (1 for the start, −1 for the stop), and the term's matrix, as a
    #: quadratic form in f and its lower derivatives there.
    ends: dict[int, list[list[Form]]]
    #: The ways of the ends at which f must vanish.
    pinned: tuple[int, ...]
    #: Whether f itself must be square-integrable on an unbounded interval.
    needs_decay: bool
    formula: str


@metered(16)
def sobolev_space(kernel: Node, axis: Axis) -> SobolevSpace | None:
    region = region_of(Box((axis,)))
    below = normal(kernel, region.assuming(X - Y, is_positive=True))
    above = normal(kernel, region.assuming(Y - X, is_positive=True))
    if not below or not _is_exponential_polynomial(below):
        return None
    if not is_identical(substituted(above, {"x1": Y, "y1": X}), below).proved:
        return None
    if not is_identical(on_diagonal(normal(kernel, region), region), on_diagonal(below, ANYWHERE)).proved:
        return None
    rate = differentiated(exponent_of(below.ordered[0][0]), "y1")
    if rate.variables:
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
    ends, pinned, written = {}, [], []
    for way, end, place, slope in ((1, axis.start, axis.low, by_y), (-1, axis.stop, axis.high, -by_x)):
        if math.isinf(place):
            continue
        if not sign_of(_at(k, end)):
            pinned.append(way)
        elif sign_of(_at(slope, end)):
            weight = _at(slope, end) * power(_at(k, end) * wronskian, -1, ANYWHERE)
            ends[way] = [[weight]]
            written.append(rf"{_factor(weight)} f({typeset(normal(end))})^2")

    def integrand(f: list[Node]) -> Node:
        values = [call("pow", call("mul", to_tree(rate), f[0]), TWO)] if rate else []
        return call("add", call("pow", f[1], TWO), *values)

    inside = rf"(f'^2 + {_factor(rate * rate)} f^2)" if rate else "f'^2"
    formula = " + ".join([*written, rf"{_factor(power(wronskian, -1, ANYWHERE))} \int {inside}"])
    name = "Exponential kernel" if rate else "Brownian bridge" if len(pinned) == 2 else "Brownian kernel"
    return SobolevSpace(name, 1, integrand, wronskian, ends, tuple(pinned), bool(rate), formula)


def _factor(value: Form) -> str:
    if value.rational == 1:
        return ""
    return rf"({typeset(value)})\," if len(value.terms) > 1 else rf"{typeset(value)}\,"


def _matern(k: Form, rate: Form, axis: Axis) -> SobolevSpace | None:
    """For ν = p + ½ the process solves (D + a)ᵖ⁺¹f = white noise, from a stationary start."""
    p = int(max(dict(monomial).get(X.atoms[0], 0) for monomial in k.terms))
    variance = substituted(k, {"x1": FORM_ZERO, "y1": FORM_ZERO})
    if not (rate and p <= _MAX_DEGREE and sign_of(variance) > 0):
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
    start = [
        [power(variance * rate ** (i + j), -1, ANYWHERE) * to_fraction(inverse[i, j]) for j in orders]
        for i in orders
    ]
    ends = {1: start} if math.isfinite(axis.low) else {}
    noise = rf"{_factor(power(scale, -1, ANYWHERE))} \int \left((D + {typeset(rate)})^{{{p + 1}}} f\right)^2"
    formula = r"v^T \Sigma^{-1} v + " * len(ends) + noise
    return SobolevSpace(f"Matérn {2 * p + 1}/2", p + 1, integrand, scale, ends, (), True, formula)
