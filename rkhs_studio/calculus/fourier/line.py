"""Transforms on the line. Each function here raises `Intractable` for a formula that it does not know."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from rkhs_studio.calculus.algebra.factoring import factors, is_identical
from rkhs_studio.calculus.algebra.form import (
    FORM_ONE,
    FORM_PI,
    FORM_ZERO,
    HALF,
    Form,
    Monomial,
    term,
    total,
    variable,
)
from rkhs_studio.calculus.algebra.functions import apply, power
from rkhs_studio.calculus.algebra.normal import differentiated, normal, substituted
from rkhs_studio.calculus.algebra.polynomial import coefficients_in
from rkhs_studio.calculus.algebra.ranges import constant_sign
from rkhs_studio.calculus.algebra.region import ANYWHERE, LINE, FeasibleSet
from rkhs_studio.calculus.algebra.writing import to_tree
from rkhs_studio.calculus.asymptotics.expand import Approach, limit
from rkhs_studio.calculus.asymptotics.scales import sign_of
from rkhs_studio.calculus.budget import Intractable
from rkhs_studio.calculus.continuity import is_continuous
from rkhs_studio.calculus.fourier.complex import IMAGINARY_UNIT, Complex
from rkhs_studio.calculus.fourier.radial import MAX_DEGREE, RADIUS, centered_transform, split_term
from rkhs_studio.calculus.holomorphy import is_entire
from rkhs_studio.calculus.pieces import pieces_of
from rkhs_studio.formula.domains import value_of

_X = variable("x1")
_FULL_TURN = Complex(FORM_ZERO, FORM_PI * 2)


class Jump(NamedTuple):
    """A part of a transform, with its values below and above a frequency."""

    frequency: Form
    below: Complex
    above: Complex


class _Wave(NamedTuple):
    """weight · factors · exp(exponent + i·frequency·x)"""

    weight: Complex
    factors: Monomial
    exponent: Form
    frequency: Form

    @property
    def degree(self) -> int:
        """The n for which the factors are xⁿ."""
        if (degree := len(coefficients_in(term(self.factors), "x1")) - 1) > MAX_DEGREE:
            raise Intractable
        return degree

    def rate(self, slope: Form = FORM_ZERO) -> Complex:
        """The factor of x in the exponent of the transform's integrand."""
        return Complex(slope, self.frequency - RADIUS)


def line_transform(form: Form) -> tuple[Complex, list[Jump]]:
    """The transform at a frequency `T` > 0, as a part that is the same at all of them and parts that jump."""
    kinds: dict[str, list[Form]] = defaultdict(list)
    for part in form.summands():
        kinds[_kind(part)].append(part)
    kinds["pieces" if kinds["pieces"] else "rational"] += kinds["plain"]
    smooth = _of_pieces(total(kinds["pieces"])) + Complex(total(map(_of_secant, kinds["secant"])))
    smooth = sum(map(_of_gaussian, _waves(total(kinds["gaussian"]))), smooth)
    for part in kinds["radial"]:
        (center,), moved = centered_transform(part, 1)
        real, imag = (substituted(one, {"x1": RADIUS}) for one in (moved.real, moved.imag))
        smooth += Complex(real, imag) * Complex(FORM_ZERO, -center * RADIUS).exp()
    return smooth, list(_of_rational(total(kinds["rational"])))


def _kind(part: Form) -> str:
    _, exponent, others = split_term(*part.ordered[0])
    names = {inner.name for inner in part.walk() if inner.variables}
    if names & {"matern_profile", "besselk"} or any(a.name == "base" and p % 1 for a, p in others):
        return "radial"
    if names & {"abs", "sign", "zero", "where"}:
        return "pieces"
    if "exp" in names and "base" in names:
        return "secant"
    if len(coefficients_in(exponent, "x1")) > 2:
        return "gaussian"
    return "rational" if any(p < 0 for _, p in others) else "plain"


def _waves(form: Form) -> Iterator[_Wave]:
    """The terms, with a sine or a cosine as two complex exponentials."""
    for monomial, value in form.ordered:
        weight, exponent, others = split_term(monomial, value)
        found = next(((part, p) for part, p in others if part.name in ("sin", "cos") and p == 1), None)
        if found is None:
            yield _Wave(Complex(weight), others, exponent, FORM_ZERO)
            continue
        if len(angle := coefficients_in(found[0].args[0], "x1")) != 2:
            raise Intractable
        for way in (1, -1):
            share = Complex(FORM_ONE) if found[0].name == "cos" else IMAGINARY_UNIT * -way
            share = share * Complex(FORM_ZERO, angle[0] * way).exp() * weight * HALF
            yield _Wave(
                share, tuple(factor for factor in others if factor != found), exponent, angle[1] * way
            )


def _of_gaussian(wave: _Wave) -> Complex:
    """Iₙ = ∫xⁿ·exp(zx − ax²) has 2a·Iₙ₊₁ = z·Iₙ + n·Iₙ₋₁."""
    exponent = coefficients_in(wave.exponent, "x1")
    if len(exponent) != 3 or sign_of(exponent[2]) >= 0:
        raise Intractable
    z, variance = wave.rate(exponent[1]), power(exponent[2] * -2, -1, ANYWHERE)
    earlier, moment = Complex(), Complex(FORM_ONE)
    for n in range(wave.degree):
        earlier, moment = moment, (z * moment + earlier * n) * variance
    height = power(FORM_PI * variance * 2, HALF, ANYWHERE)
    return wave.weight * moment * (z * z * variance * HALF).exp() * height


def _of_secant(part: Form) -> Form:
    """Of h/cosh(ax), whose inverse g has g″ = a²g and is level at 0."""
    if not is_entire(inverse := power(part, -1, ANYWHERE)):  # Derivatives do not see a step or a kink.
        raise Intractable
    slope = differentiated(inverse, "x1")
    bend = differentiated(slope, "x1")
    start, rise, curvature = (substituted(form, {"x1": FORM_ZERO}) for form in (inverse, slope, bend))
    height = power(start, -1, ANYWHERE)
    square = curvature * height
    if sign_of(rise) or sign_of(square) <= 0 or not is_identical(bend, inverse * square).proved:
        raise Intractable
    width = FORM_PI * power(square, -HALF, ANYWHERE)
    return height * width * power(apply("cosh", (width * RADIUS * HALF,), ANYWHERE), -1, ANYWHERE)


def _of_pieces(form: Form) -> Complex:
    """Of a function that is, piece by piece, a sum of polynomials times exponentials and waves."""
    transform = Complex()
    for piece in pieces_of(to_tree(form), LINE) if form else ():
        for wave in _waves(normal(piece.tree, FeasibleSet({"x1": piece.axis}))):
            _, slope, *higher = *coefficients_in(wave.exponent, "x1"), FORM_ZERO
            if any(higher):
                raise Intractable
            for end, way in ((piece.axis.start, -1), (piece.axis.stop, 1)):
                if math.isfinite(value_of(end)):
                    transform += wave.weight * _primitive(wave.degree, wave.rate(slope), normal(end)) * way
                elif sign_of(slope) != -way:
                    raise Intractable
    return transform


def _primitive(n: int, z: Complex, x: Form) -> Complex:
    """∫xⁿ·exp(zx) dx."""
    terms = (z ** (-k - 1) * x ** (n - k) * ((-1) ** k * math.perm(n, k)) for k in range(n + 1))
    return sum(terms, Complex()) * (z * x).exp()


def _of_rational(form: Form) -> Iterator[Jump]:
    """Of rational functions times waves, by residues. The sum has no real pole, so the path of integration
    may pass below those of its terms."""
    if not is_continuous(to_tree(form), ANYWHERE).proved:
        raise Intractable
    envelopes: dict[Form, Complex] = {}
    for wave in _waves(form):
        if wave.exponent:
            raise Intractable
        rational = term(wave.factors)
        envelopes[wave.frequency] = envelopes.get(wave.frequency, Complex()) + wave.weight * rational
        lead, roots = _roots(wave.factors)
        upper, lower = Complex(), Complex()
        for pole in (root for root, count in roots.items() if count < 0):
            residue = _residue(pole, roots, wave.rate()) * wave.weight * lead * _FULL_TURN
            if sign_of(pole.imag) >= 0:
                upper += residue
            else:
                lower -= residue
        yield Jump(wave.frequency, upper, lower)
    for part in (part for envelope in envelopes.values() for part in (envelope.real, envelope.imag)):
        if (far := limit(to_tree(part), Approach(None))) is None or sign_of(far):
            raise Intractable


def _roots(monomial: Monomial) -> tuple[Form, Counter[Complex]]:
    """c and the mⱼ, for a rational function c·Π(x − pⱼ)^mⱼ."""
    lead, roots = FORM_ONE, Counter[Complex]()
    for part, count in monomial:
        if part.name not in ("x1", "base") or count % 1 or abs(int(count)) > MAX_DEGREE:
            raise Intractable
        number, shared, sums = factors(part.args[0] if part.args else _X, completely=True)
        degree = len(coefficients_in(term(shared), "x1")) - 1
        weight = term(shared, number) * term([(_X.atoms[0], -degree)])
        parts: list[tuple[Form, int]] = [(weight, 1), (_X, degree), *sums]
        for factor, times in parts:
            coefficients = coefficients_in(factor, "x1")
            lead *= power(coefficients[-1], times * count, ANYWHERE)
            for root in _solved([c * power(coefficients[-1], -1, ANYWHERE) for c in coefficients[:-1]]):
                roots[root] += int(times * count)
    return lead, roots


def _solved(lower: list[Form]) -> list[Complex]:
    """The roots of a polynomial whose leading coefficient is 1, from the others."""
    match lower:
        case []:
            return []
        case [c]:
            return [Complex(-c)]
        case [c, b]:
            side = sign_of(b * b - c * 4)
            root = power((b * b - c * 4) * side, HALF, ANYWHERE)
            gap = Complex(root) if side > 0 else Complex(FORM_ZERO, root)
            return [(Complex(-b) + gap * way) * HALF for way in (1, -1)]
        case [c, first, b, third] if not (first or third) and sign_of(b * b - c * 4) < 0:
            root = power(c, HALF, ANYWHERE)
            middle = power(root * 2 - b, HALF, ANYWHERE)
            return [*_solved([root, middle]), *_solved([root, -middle])]
    raise Intractable


def _residue(pole: Complex, roots: Counter[Complex], z: Complex) -> Complex:
    """Of exp(zx)·Π(x − pⱼ)^mⱼ."""
    order = -roots[pole]
    series = [z**k * Fraction(1, math.factorial(k)) for k in range(order)]
    for root, count in roots.items():
        if root == pole:
            continue
        if not constant_sign((gap := pole - root).squared_size):
            raise Intractable
        binomials = [
            Fraction(math.prod(range(count, count - k, -1)), math.factorial(k)) for k in range(order)
        ]
        factor = [gap ** (count - k) * binomial for k, binomial in enumerate(binomials)]
        series = [sum((series[j] * factor[k - j] for j in range(k + 1)), Complex()) for k in range(order)]
    return series[-1] * (z * pole).exp()
