"""Bochner's theorem, for profiles whose Fourier transform has a closed form."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import chain, pairwise

import numpy as np

from rkhs_studio.calculus.algebra.defined import is_defined
from rkhs_studio.calculus.algebra.display import is_short, shown
from rkhs_studio.calculus.algebra.factoring import is_identical, together
from rkhs_studio.calculus.algebra.form import FORM_ONE, FORM_PI, FORM_ZERO, HALF, Form, term, total, variable
from rkhs_studio.calculus.algebra.functions import apply, magnitude, power, shortened
from rkhs_studio.calculus.algebra.normal import differentiated, normal, substituted
from rkhs_studio.calculus.algebra.polynomial import collected, is_polynomial
from rkhs_studio.calculus.algebra.profiles import HALF_LINE, T
from rkhs_studio.calculus.algebra.region import ANYWHERE, FeasibleSet
from rkhs_studio.calculus.algebra.signs import is_nonnegative, is_nonzero
from rkhs_studio.calculus.algebra.writing import to_tree
from rkhs_studio.calculus.answer import Answer, all_of
from rkhs_studio.calculus.budget import Intractable
from rkhs_studio.calculus.fourier.radial import POSITIVE_RADIUS, radial_transform
from rkhs_studio.calculus.fourier.transform import FrequencyBand, fourier_transform
from rkhs_studio.calculus.limits import limit_at
from rkhs_studio.formula.domains import Axis, value_of
from rkhs_studio.formula.floats import raw_values
from rkhs_studio.formula.tree import substitute
from rkhs_studio.kernels.psd.rules.claim import PsdClaim
from rkhs_studio.kernels.psd.rules.conditions import SideConditions
from rkhs_studio.kernels.psd.rules.proof import Argument, Fact
from rkhs_studio.kernels.psd.rules.radial import (
    POSITIVE_SPECTRUM,
    RADIUS,
    Radial,
    at,
    in_pieces,
    introduction,
)
from rkhs_studio.tolerances import DISTINCT

_OMEGA = r"\omega "
#: A profile's transform may be seen to be ≥ 0 only in a higher dimension, where it is a square.
_SPARE_DIMENSIONS, _MAX_STEPPED = 4, 9
_OVER_RADIUS = term([(RADIUS.atoms[0], -1)])
_Bands = list[FrequencyBand]


def _on_line(radial: Radial, is_odd: bool) -> Form:
    """φ(|x|), or x times that. A single piece that is even is written without the kink."""
    x, first = variable("x1"), radial.pieces[0].form
    if len(radial.pieces) == 1 and is_identical(even := at(first, x), at(first, -x)).proved:
        return even * x if is_odd else even
    size, parts = magnitude(x, 1, ANYWHERE), []
    for piece in radial.pieces:
        inside = apply("gt", (size, piece.start), ANYWHERE) if piece.start else FORM_ONE
        inside -= FORM_ZERO if piece.stop is None else apply("gt", (size, piece.stop), ANYWHERE)
        value = (
            at(piece.form * RADIUS, size) * apply("sign", (x,), ANYWHERE) if is_odd else at(piece.form, size)
        )
        parts.append(inside * value)
    return total(parts)


def _descended(bands: _Bands) -> _Bands:
    """The step to −s′(ω)/ω adds two dimensions."""
    slopes = (differentiated(band.real, T, POSITIVE_RADIUS) for band in bands)
    return [replace(band, real=-slope * _OVER_RADIUS) for band, slope in zip(bands, slopes, strict=True)]


def _drops(bands: _Bands) -> list[Form]:
    """By how much the transform falls at each joint."""
    drops = []
    for left, right in pairwise(bands):
        before, after = (limit_at(b.real, T, right.low, way, ANYWHERE) for b, way in ((left, -1), (right, 1)))
        if before is None or after is None:
            raise Intractable
        drops.append(before - after)
    return drops


def _transforms(radial: Radial) -> Iterator[tuple[int, _Bands, list[Form]]]:
    """In this dimension and in higher ones, up to a positive factor: the density, and masses on spheres."""
    if len(radial.pieces) == 1:
        with suppress(Intractable):
            density = radial_transform(radial.pieces[0].form, radial.dimension)
            yield radial.dimension, [FrequencyBand(FORM_ZERO, None, density)], []
            return
    if radial.dimension > _MAX_STEPPED:
        return
    try:
        dimension, bands = 1, fourier_transform(_on_line(radial, is_odd=False))
    except Intractable:  # A term 1/r has no transform on the line, but one in space.
        odd = fourier_transform(_on_line(radial, is_odd=True))
        dimension, bands = 3, [FrequencyBand(band.low, band.high, -band.imag * _OVER_RADIUS) for band in odd]
    masses: list[Form] = []
    while dimension <= (radial.dimension | 1) + _SPARE_DIMENSIONS:
        if dimension >= radial.dimension:
            yield dimension, bands, masses
        if not all(is_identical(mass, FORM_ZERO).proved for mass in masses):
            return
        dimension, bands, masses = dimension + 2, _descended(bands), _drops(bands)


def _samples(band: FrequencyBand) -> list[Form]:
    if band.high is None:
        return [band.low + Fraction(3, 7) * 2**k for k in range(6)]
    return [band.low + (band.high - band.low) * Fraction(k, 7) for k in (1, 3, 6)]


def _is_nonnegative(band: FrequencyBand) -> Answer:
    region = FeasibleSet({T: band.axis}).assuming(RADIUS - band.low, True)
    return is_nonnegative(
        band.real, region if band.high is None else region.assuming(band.high - RADIUS, True)
    )


def _seems_negative(band: FrequencyBand) -> bool:
    low, high = (value_of(end) for end in (band.axis.start, band.axis.stop))
    places = low + np.linspace(0.01, 0.99, 400) * min(high - low, 200)
    with np.errstate(all="ignore"):
        terms = np.array(
            [raw_values(to_tree(part), {T: places}) + 0 * places for part in band.real.summands()]
        )
        return bool((terms.sum(axis=0) < -DISTINCT * abs(terms).sum(axis=0)).any())


def _without_constants(radial: Radial) -> Iterator[Radial]:
    """The profile itself, or the one with its unit of length taken out. In Rᵈ, both or neither are PSD."""
    if radial.profile.variables == {T}:
        yield radial
        return
    constants, home = radial.constants, radial.constants.with_axis(T, HALF_LINE)
    rates = [collected(arg, {T}) for part in radial.profile.walk() for arg in part.args]
    for monomial, rate in dict.fromkeys(
        item for terms in rates for item in terms.items() if item[1].variables
    ):
        if degree := dict(monomial).get(RADIUS.atoms[0], 0):
            scale = magnitude(rate, -1 / Fraction(degree), constants)
            profile = substituted(radial.profile, {T: RADIUS * scale}, home)
            is_scaled = profile.variables == {T} and is_nonzero(rate, constants).proved
            if is_scaled and (plain := in_pieces(profile, radial.dimension)):
                yield plain
                return


def by_weighted_transforms(claim: PsdClaim, radial: Radial) -> Fact | None:
    """The transform is linear, so the weights of a profile's terms may be symbols."""
    form, home = radial.pieces[0].form, radial.constants.with_axis(T, HALF_LINE)
    parts = collected(form, form.variables - {T})
    if len(parts) < 2:  # Saves time only.
        return None
    if len(radial.pieces) > 1 or any(T in term(weight).variables for weight in parts):
        return None
    density = total(term(weight) * radial_transform(part, radial.dimension) for weight, part in parts.items())
    outside, top = together(density)
    signs = (is_nonnegative(part, home) for m, w in collected(top, {T}).items() for part in (term(m), w))
    if not claim.given.check(all_of(r"$s(\omega) \ge 0$", is_nonnegative(term(outside), home), *signs)):
        return None
    reason = (
        f"{introduction(claim, radial.profile, radial)}. Its Fourier transform on "
        rf"$\mathbb{{R}}^{{{radial.dimension}}}$ is $s(\omega) = {claim.shown(term(outside) * top, _OMEGA)}$."
    )
    return claim.holds("Bochner's theorem", reason)


def by_fourier_transform(claim: PsdClaim, typed: Radial) -> Fact | None:
    """A continuous profile is PSD on Rᵈ if its Fourier transform there is ≥ 0."""
    for radial in _without_constants(typed):
        start = limit_at(radial.pieces[0].form, T, FORM_ZERO, 1, ANYWHERE)
        for dimension, bands, masses in () if start is None else _transforms(radial):
            if any(map(_seems_negative, bands)):  # Saves time only.
                return None
            signs = chain(map(_is_nonnegative, bands), (is_nonnegative(mass, ANYWHERE) for mass in masses))
            if claim.given.check(all_of(r"$s(\omega) \ge 0$", *signs)):
                unit = "" if radial is typed else ", in another unit of length"
                reason = (
                    f"{introduction(claim, radial.profile, radial)}{unit}. Its Fourier transform on "
                    rf"$\mathbb{{R}}^{{{dimension}}}$ is a positive multiple of "
                    rf"{_described(claim, bands, masses)}. So it is a mixture of the PSD kernels $\cos "
                    r"\langle \omega, x-y \rangle$."
                )
                return claim.holds("Bochner's theorem", reason, strictness=_positive_somewhere(bands))
    return None


def _described(claim: PsdClaim, bands: _Bands, masses: list[Form]) -> str:
    parts = []
    for band in filter(lambda one: one.real, bands):
        written = claim.shown(shortened(band.real, POSITIVE_RADIUS), _OMEGA)
        part = rf"$s(\omega) = {written}$" if is_short(written) else r"a function $s(\omega)$ in closed form"
        above = f"{claim.shown(band.low)} < " if band.low else ""
        below = "" if band.high is None else f" < {claim.shown(band.high)}"
        parts.append(rf"{part} for ${above}|\omega|{below}$" if len(bands) > 1 else part)
    radii = (band.low for band, mass in zip(bands[1:], masses, strict=False) if mass)
    parts += [f"a mass on the sphere of radius ${claim.shown(radius)}$" for radius in radii]
    return ", and ".join(parts) + (", and is 0 elsewhere" if len(bands) > 1 else "")


def _positive_somewhere(bands: _Bands) -> Argument | None:
    """A density that is written with terms may still be 0, so one of its values must show otherwise."""
    for band, place in [(one, place) for one in bands for place in _samples(one)]:
        given, value = SideConditions(), substitute(to_tree(band.real), {T: to_tree(place)})
        said = f"$s({shown(place, ANYWHERE)}) > 0$"
        if is_defined(value, ANYWHERE).proved and given.positive(normal(value), ANYWHERE, said):
            return Argument(POSITIVE_SPECTRUM, conditions=given, holds_for_measures=True)
    return None


def by_fourier_series(claim: PsdClaim, radial: Radial) -> Fact | None:
    """A polynomial P in |x − y| on a bounded interval, continued as an even periodic function."""
    axis = claim.region.axis("x1")
    if claim.region.dimension > 1 or math.isinf(axis.high - axis.low):
        return None
    if not is_polynomial(profile := radial.profile, {T}):
        return None
    length = normal(axis.stop) - normal(axis.start)
    is_mirrored = is_identical(at(profile, length - RADIUS), profile).proved
    half = length * HALF if is_mirrored else length
    mean = total(
        at(part, half) * Fraction(1, dict(part.ordered[0][0]).get(RADIUS.atoms[0], 0) + 1)
        for part in profile.summands()
    )
    # Integration by parts gives the n-th coefficient as a polynomial in 1/ω², for ω = πn/half.
    at_end, at_start, slope = FORM_ZERO, FORM_ZERO, differentiated(profile, T)
    for j in range(1, 13):
        weight = RADIUS**j * (-1) ** (j - 1)
        at_end, at_start = at_end + at(slope, half) * weight, at_start + at(slope, FORM_ZERO) * weight
        slope = differentiated(differentiated(slope, T), T)
    greatest = magnitude(half * power(FORM_PI, -1, ANYWHERE), 2, ANYWHERE)
    inverse = radial.constants.with_axis(T, Axis(to_tree(FORM_ZERO), to_tree(greatest)))
    even, odd = at_end - at_start, -at_end - at_start
    named = {"the mean": mean, "each even coefficient": even, "each odd coefficient": odd}.items()
    if slope or not all(claim.given.nonnegative(part, inverse, rf"{key} is $\ge 0$") for key, part in named):
        return None
    reason = (
        rf"it is $P(|x-y|)$ with $P(r) = {claim.shown(profile, 'r')}$. As an even function of period "
        rf"${claim.shown(half * 2)}$, $P$ is the sum of its cosine series, and integration by "
        r"parts shows that every coefficient is $\ge 0$. Each $\cos(\omega (x-y))$ is PSD."
    )
    first = half**2 * power(FORM_PI, -2, ANYWHERE)
    at_ends = [mean, at(even, first * Fraction(1, 4))]
    strictness = _enough_waves(axis, at(odd, first), at_ends, is_mirrored)
    return claim.holds("Fourier series", reason, strictness=strictness)


def _enough_waves(axis: Axis, first: Form, even: list[Form], is_mirrored: bool) -> Argument | None:
    """Strictness, from the coefficient for n = 1 and those for n = 0 and 2.

    The interval is half a period or, if `is_mirrored`, a whole one, whose ends no wave tells apart.
    """
    given = SideConditions()
    if not given.positive(first, ANYWHERE, r"the first coefficient is $> 0$"):
        return None
    odd = "" if is_mirrored else "odd "
    why = (
        rf"for {odd}$n \ge 1$, the $n$-th coefficient is a polynomial in $1/n^2$. It is positive for "
        rf"$n = 1$, and so for all large {odd}$n$. "
        "By Vandermonde's determinant, these waves are independent at distinct points, unless both ends are "
        "among them. "
    )
    if not (axis.has_start and axis.has_stop):
        return Argument(why + "The domain lacks an end.", conditions=given)
    said = r"the mean or the second coefficient is $> 0$"
    if is_mirrored or not any(given.positive(part, ANYWHERE, said) for part in even):
        return None
    why += (
        "At the ends an odd wave has opposite values, and an even one has equal values. The coefficient is "
        "positive for $n = 0$ or $n = 2$, which tells the ends apart."
    )
    return Argument(why, conditions=given)
