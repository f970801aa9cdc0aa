"""What can be proved of a function on a sphere, under a kernel κ(x·y)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice

from flint import arb, fmpq, fmpq_poly

from rkhs_mercer.cost import allows_balls
from rkhs_mercer.eigen.funk_hecke import PolynomialPart, polynomial_parts
from rkhs_mercer.eigen.rotations import HEIGHT, HEIGHTS, in_angle, on_unit_vectors
from rkhs_mercer.membership import Membership, Quantity
from rkhs_mercer.norm.sphere.parts import Direction, as_polynomial, polynomial_means, ridges_of
from rkhs_studio.calculus import (
    ANYWHERE,
    Answer,
    Atom,
    Form,
    Rational,
    Step,
    is_continuous,
    is_defined,
    is_identical,
    normal,
    power,
    region_of,
    sign_of,
    substituted,
    term,
    to_tree,
    total,
)
from rkhs_studio.formula import (
    PI,
    ZERO,
    Bound,
    Call,
    Node,
    Number,
    Point,
    Round,
    Symbol,
    Value,
    balls,
    call,
    number,
    taylor,
    to_fraction,
    walk,
    working_precision,
)
from rkhs_studio.kernels import NullCombination, settled_sign, value_at
from rkhs_studio.numerics import gegenbauer, harmonic_count, sphere_area
from rkhs_studio.tolerances import CONVERGED

_MAX_PAIRS = 14
_MAX_ENCLOSED_DEGREE = 12
_CIRCLES = 4
_ANGLE = Symbol("angle")
#: Functions whose Taylor coefficients at 0 are all at least 0.
_ABSOLUTELY_MONOTONE = ("asin", "relu_dual", "exp")


@dataclass(frozen=True)
class Question:
    """Is the function in the space of the kernel, which on the sphere is the profile of x·y?"""

    kernel: Node
    profile: Node
    function: Node
    sphere: Round
    is_psd: Answer

    @property
    def has_values(self) -> Answer:
        region = region_of(self.sphere)
        has_kernel = self.is_psd.proved or is_defined(self.profile, HEIGHTS).proved
        return Answer(
            "$k$ and $f$ have values on the sphere", has_kernel and is_defined(self.function, region).proved
        )

    @property
    def means(self) -> list[Form] | None:
        """The mean of fₗ² for each degree, if f is a polynomial."""
        form = as_polynomial(on_unit_vectors(self.function, self.sphere.size))
        return None if form is None else polynomial_means(form, self.sphere.size)

    @property
    def ridges(self) -> dict[Direction, Node] | None:
        """The normal form finds the ridge in ‖x − a‖²."""
        size = self.sphere.size
        return ridges_of(on_unit_vectors(self.function, size), size) or ridges_of(
            to_tree(normal(self.function, region_of(self.sphere))), size
        )


def by_missing_harmonics(question: Question) -> Membership | None:
    """If κ's odd part is a polynomial, so is each member's, and of no higher degree. Even parts likewise."""
    for part in polynomial_parts(question.profile, question.sphere.size):
        for circle in range(_CIRCLES if part.first_missing <= _MAX_PAIRS else 0):
            points, weights = _null_combination(part, question.sphere.size, circle)
            if _is_broken(question.function, points, weights):
                return _out_of_reach(
                    question,
                    part,
                    NullCombination(question.kernel, question.function, question.sphere, points, weights),
                )
    return None


def _null_combination(part: PolynomialPart, dimension: int, circle: int) -> tuple[list[Point], list[Value]]:
    """Pairs of opposite points on a great circle, and weights that remove all of the other parity.

    What is left of a section is a form of degree n − 2 on n directions, and Lagrange's identity removes that.
    """
    slopes = [Fraction(2 * i + circle + 1, 2 * _MAX_PAIRS + 7) for i in range(max(part.first_missing, 1))]
    plane = [((1 - 16 * s * s) / (1 + 16 * s * s), 8 * s / (1 + 16 * s * s)) for s in slopes]
    # The reflection in this vector takes the first two axes to a plane in general position.
    mirror = [(-1) ** (i * circle) * (1 + (3 * i + circle) % 5) for i in range(dimension)]
    points: list[Point] = []
    weights = []
    for c, s in plane:
        along = 2 * (c * mirror[0] + s * mirror[1]) / sum(entry**2 for entry in mirror)
        point = [x - along * entry for x, entry in zip([c, s, *[0] * dimension], mirror, strict=False)]
        weight = 1 / math.prod((c * b - s * a for a, b in plane if (a, b) != (c, s)), start=Fraction(1))
        points += [tuple(Number(way * x) for x in point) for way in (1, -1)]
        weights += [balls.to_value(weight), balls.to_value(weight * (-1) ** part.parity)]
    return points, weights


def _is_broken(function: Node, points: Sequence[Point], weights: Sequence[Value]) -> bool:
    def combination() -> Value:
        return sum(weight * value_at(function, point) for weight, point in zip(weights, points, strict=True))

    return bool(settled_sign(combination, (128, 512)))


def _out_of_reach(question: Question, part: PolynomialPart, certificate: NullCombination) -> Membership:
    kind = "odd" if part.parity else "even"
    shape = f"a polynomial of degree {len(part.coefficients) - 1}" if part.coefficients else "0"
    step = Step(
        "Harmonics out of reach",
        rf"The kernel is $\kappa(x \cdot y)$, and the {kind} part of $\kappa$ is {shape}. So "
        rf"$\lambda_\ell = 0$ for each {kind} $\ell \ge {part.first_missing}$. That gives a relation between "
        f"the sections at {len(certificate.points)} points of a great circle, which $f$ does not keep.",
        r"\sum_i c_i\,k(\cdot, x_i) = 0, \quad \sum_i c_i\,f(x_i) \ne 0",
        conditions=[question.has_values],
    )
    reason = f"the kernel reaches no {kind} harmonic of degree {part.first_missing} or more, and f needs one"
    return Membership("not_member", reason, [step], [certificate])


def by_harmonics(question: Question) -> Membership | None:
    """A polynomial has finitely many parts. It is a member if each of their eigenvalues is positive."""
    if (means := question.means) is None:
        return None
    degrees = [degree for degree, mean in enumerate(means) if sign_of(mean)]
    norm: Value = fmpq(0)
    for degree in degrees:
        share = _eigenvalue_share(question.profile, question.sphere.size, degree)
        if not (share > 0 or _has_power(question.profile, degree)):
            return None
        with working_precision(256):
            norm += balls.evaluate(to_tree(means[degree]), {}) / share
    listed = ", ".join(map(str, degrees))
    step = Step(
        "Spherical harmonics",
        r"The kernel is $\kappa(x \cdot y)$, so the harmonics of degree $\ell$ have one eigenvalue "
        r"$\lambda_\ell$, by the Funk–Hecke formula. Exactly, $f$ is a sum of harmonics $f_\ell$"
        + (f", with $\\ell = {listed}$." if degrees else ", all 0."),
        r"\Vert f \Vert^2 = \sum_\ell \frac{1}{\lambda_\ell} \int f_\ell^2",
        conditions=[
            question.is_psd,
            is_continuous(question.profile, HEIGHTS).saying(r"$\kappa$ is continuous"),
            Answer(r"each of these $\lambda_\ell$ is positive", proved=True),
            question.has_values,
        ],
    )
    reason = "it is a sum of finitely many spherical harmonics, each with a positive eigenvalue"
    return Membership("member", reason, [step], norm=Quantity.enclosed(norm))


def _eigenvalue_share(profile: Node, dimension: int, degree: int) -> Value:
    """λₗ over the sphere's area: exact, enclosed, or NaN."""
    for part in polynomial_parts(profile, dimension):
        if part.parity == degree % 2:
            coefficient = ZERO if part.lacks(degree) else to_tree(part.coefficients[degree])
            with working_precision(256):
                return balls.evaluate(coefficient, {}) / harmonic_count(dimension, degree)
    around = in_angle(profile, _ANGLE)
    # A deep network's arcsines have no Taylor series at θ = 0, and take seconds to give a few digits.
    is_deep = any(isinstance(part, Call) and part.name in ("asin", "acos") for part in walk(around))
    if is_deep or degree > _MAX_ENCLOSED_DEGREE or not allows_balls(profile):  # Saves time only.
        return arb.nan()
    polynomial: Node = ZERO
    for value in reversed(next(islice(gegenbauer(dimension, fmpq_poly([0, 1])), degree, None)).coeffs()):
        polynomial = call("add", call("mul", polynomial, call("cos", _ANGLE)), Number(to_fraction(value)))
    weight = call("pow", call("sin", _ANGLE), number(dimension - 2))
    integral = Bound("integral", call("mul", around, polynomial, weight), _ANGLE.name, ZERO, PI)
    for bits in (64, 128):
        with working_precision(bits):
            share = balls.ball(integral) * sphere_area(dimension - 1) / sphere_area(dimension)
        if share.rad() < CONVERGED / 2 * share.mid() or not share.is_finite():  # Saves time only.
            break
    return share


def _has_power(profile: Node, degree: int) -> bool:
    """Whether κ = Σ aₙtⁿ with all aₙ ≥ 0, and aₗ or aₗ₊₂ > 0. Each tⁿ has λₗ ≥ 0, and these two λₗ > 0."""
    if not _is_absolutely_monotone(form := normal(profile, HEIGHTS)):
        return False
    with working_precision(256):
        series = taylor(to_tree(form), HEIGHT.name, 0, degree + 3)
        return series is not None and series[degree] + series[degree + 2] > 0


def _is_absolutely_monotone(form: Form) -> bool:
    """Sums, products and compositions keep Taylor coefficients nonnegative."""

    def is_factor(atom: Atom, exponent: Rational) -> bool:
        is_known = not atom.args or (
            atom.name in _ABSOLUTELY_MONOTONE and _is_absolutely_monotone(atom.args[0])
        )
        return is_known and exponent > 0 and exponent.denominator == 1

    return all(
        sign_of(term([factor for factor in monomial if not factor[0].variables], value)) > 0
        and all(is_factor(*factor) for factor in monomial if factor[0].variables)
        for monomial, value in form.terms.items()
    )


def by_sections(question: Question) -> Membership | None:
    """f = Σ cᵢκ(aᵢ·x) has ‖f‖² = cᵀKc."""
    if not (ridges := question.ridges):
        return None
    profile, height = normal(question.profile, HEIGHTS), normal(HEIGHT)

    def at(form: Form, place: Form) -> Form:
        return substituted(form, {HEIGHT.name: place}, HEIGHTS)

    sections = []
    top = at(profile, height**0)
    for direction, ridge in ridges.items():
        for way in (1, -1):
            turned = at(normal(ridge, HEIGHTS), height * way)
            weight = at(turned, height**0) * power(top, -1, ANYWHERE)
            if is_identical(turned, profile * weight).proved:
                sections.append((weight, [share * way for share in direction]))
                break
        else:
            return None
    pairs = (
        (c * d, total(p * q for p, q in zip(a, b, strict=True))) for c, a in sections for d, b in sections
    )
    norm = total(weight * at(profile, cosine) for weight, cosine in pairs)
    step = Step(
        "Reproducing property",
        r"Exactly, $f = \sum_i c_i\,k(\cdot, a_i)$ for some points $a_i$ of the sphere.",
        r"\Vert f \Vert^2 = \sum_{i,j} c_i c_j\,k(a_i, a_j)",
        conditions=[question.is_psd, question.has_values],
    )
    return Membership(
        "member", "it is a combination of sections of the kernel", [step], norm=Quantity.enclosed(norm)
    )
