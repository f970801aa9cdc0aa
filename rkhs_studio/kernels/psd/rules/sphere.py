"""Schoenberg's theorem: f(⟨x, y⟩) is PSD on a sphere just if its Gegenbauer coefficients are ≥ 0."""

import math
from fractions import Fraction

from rkhs_studio.calculus.algebra.defined import is_defined, is_smooth
from rkhs_studio.calculus.algebra.form import FORM_ZERO, Form
from rkhs_studio.calculus.algebra.functions import shortened
from rkhs_studio.calculus.algebra.normal import differentiated, substituted
from rkhs_studio.calculus.algebra.polynomial import is_polynomial, powers_of
from rkhs_studio.calculus.algebra.profiles import T, coordinates_of, dot_profile
from rkhs_studio.calculus.algebra.region import FeasibleSet, interior, interval
from rkhs_studio.calculus.algebra.signs import is_nonnegative
from rkhs_studio.calculus.algebra.writing import to_tree
from rkhs_studio.calculus.answer import Answer, all_of
from rkhs_studio.calculus.composition import coordinates_in
from rkhs_studio.kernels.psd.rules.claim import PsdClaim
from rkhs_studio.kernels.psd.rules.proof import Fact
from rkhs_studio.kernels.psd.rules.series import is_absolutely_monotone
from rkhs_studio.numerics.harmonics import gegenbauer_coefficients, harmonic_count

_COSINES = interval(-1, 1)
_TAYLOR_DEGREE, _MAX_DEGREE, _MAX_LISTED = 8, 60, 9


def _profile(claim: PsdClaim) -> Form | None:
    region = claim.region
    if region.shape != "sphere" or region.dimension < 2 or len(coordinates_of(claim.form)) < region.dimension:
        return None
    return dot_profile(claim.form, region)


def _taylor_part(profile: Form, home: FeasibleSet) -> list[Form] | None:
    """The first coefficients of a power series on [−1, 1] whose others are ≥ 0."""
    if not is_defined(to_tree(profile), home).proved:
        return None
    inside, derivative, powers, is_rest_known = home.with_axis(T, interior(_COSINES)), profile, [], False
    for n in range(_TAYLOR_DEGREE + 1):
        if not (is_rest_known or is_smooth(derivative, inside)):
            return None
        powers.append(substituted(derivative, {T: FORM_ZERO}, inside) * Fraction(1, math.factorial(n)))
        derivative = shortened(differentiated(derivative, T, inside), inside)
        is_rest_known = is_rest_known or is_absolutely_monotone(derivative, inside, 0)
    return powers if is_rest_known else None


def _by_coefficients(claim: PsdClaim, profile: Form, powers: list[Form], is_whole: bool) -> Fact | None:
    size, constants = claim.region.dimension, claim.region.constants
    coefficients = [FORM_ZERO + value for value in gegenbauer_coefficients(size, powers)]
    signs = all_of(r"each $b_n \ge 0$", *(is_nonnegative(value, constants) for value in coefficients))
    if not claim.given.check(signs):
        return None
    listed = r",\ ".join(map(claim.shown, coefficients[:_MAX_LISTED])) + r",\ \dots" * (
        len(powers) > _MAX_LISTED
    )
    start = rf"it is $f(\langle x, y \rangle)$ for $f(t) = {claim.shown(profile)}$"
    if is_whole:
        start += rf", which is $\sum_n b_n P_n(t)$ with $b_0, b_1, \ldots = {listed}$"
    else:
        claim.given.append(Answer(r"the later Taylor coefficients are $\ge 0$", True))
        start += (
            rf". Its Taylor polynomial of degree {len(powers) - 1} is $\sum_n b_n P_n(t)$, and the rest of "
            "its series is a sum of powers of a PSD kernel"
        )
    family = {2: "Chebyshev", 3: "Legendre"}.get(size, "Gegenbauer")
    reason = (
        f"{start}. Here the $P_n$ are the {family} polynomials with $P_n(1) = 1$. By the addition formula, "
        r"$P_n(\langle x, y \rangle)$ is a multiple of $\sum_j Y_j(x) Y_j(y)$ over the spherical harmonics "
        "of degree $n$."
    )
    rank = sum(harmonic_count(size, n) for n, value in enumerate(coefficients) if value) if is_whole else None
    return claim.holds("Schoenberg's theorem on spheres", reason, rank_bound=rank)


def by_polynomial_on_sphere(claim: PsdClaim) -> Fact | None:
    """A polynomial with no negative coefficient is left to simpler rules."""
    if not is_polynomial(claim.form, coordinates_in(claim.form)):
        return None
    if (profile := _profile(claim)) is None:
        return None
    powers = powers_of(profile, T)
    if len(powers) > _MAX_DEGREE:
        return None
    if all(is_nonnegative(c, claim.region).proved for c in powers):  # Saves time only.
        return None
    return _by_coefficients(claim, profile, powers, is_whole=True)


def by_series_on_sphere(claim: PsdClaim) -> Fact | None:
    if (profile := _profile(claim)) is None:
        return None
    home = claim.region.constants.with_axis(T, _COSINES)
    powers = _taylor_part(profile := substituted(profile, {}, home), home)
    return _by_coefficients(claim, profile, powers, is_whole=False) if powers else None
