"""Stationary kernels, through the Fourier transform.

Let k(x, y) = φ(x − y) on ℝᵈ, with φ continuous and in L², and with the transform S ≥ 0. A continuous f in L²
is a member just if f̂ = 0 almost everywhere on {S = 0} and ‖f‖² = (2π)⁻ᵈ∫|f̂|²/S is finite. If S is bounded,
every member is in L². On a part of ℝᵈ, the members are the restrictions of these. If φ is analytic, so is
each member: it then has one extension only, and keeps its norm.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

from rkhs_mercer.membership import Membership
from rkhs_mercer.norm.rules.exact import Question, is_nonzero_at, typeset
from rkhs_mercer.norm.rules.frequency_integral import Part, norm_from_samples, norm_of_parts
from rkhs_mercer.norm.rules.regularity import infinite_energy, sobolev_violation
from rkhs_studio.calculus import (
    ANYWHERE,
    FORM_ZERO,
    LINEAR,
    SECOND,
    Answer,
    Approach,
    Conditions,
    FeasibleSet,
    Form,
    FrequencyBand,
    Intractable,
    Series,
    Step,
    T,
    bands_between,
    compacted,
    coordinates_of,
    fourier_transform,
    from_expansion,
    growth,
    is_analytic,
    is_continuous,
    is_identical,
    is_positive,
    normal,
    power,
    radial_profile,
    radial_transform,
    region_of,
    self_contained,
    shell_weight,
    shown,
    sign_of,
    substituted,
    term,
    to_tree,
    toward,
    variable,
    whole_space,
)
from rkhs_studio.formula import Node, Symbol, plain_text, substitute
from rkhs_studio.kernels import Check, Divergence, FourierPair

_OMEGA = r"\omega "
_X = Symbol("x1")
#: A rule and its picture ask for the same one.
transform_of = self_contained(16, 3 * SECOND)(fourier_transform)


@dataclass(frozen=True)
class SpectralDensity:
    """S, band by band. On each it is proved to be positive, or is 0."""

    bands: list[FrequencyBand]
    dimension: int
    is_analytic: bool

    @property
    def is_positive(self) -> bool:
        return all(band.real for band in self.bands)

    @property
    def is_bounded(self) -> bool:
        return _growth_at(self.bands[0].real, FORM_ZERO, 1) <= 0

    @property
    def sobolev_order(self) -> Fraction | None:
        """The s for which S lies between two multiples of (1 + ω²)⁻ˢ, if that is proved."""
        density = self.bands[0].real
        if len(self.bands) > 1 or _growth_at(density, FORM_ZERO, 1):
            return None
        scale = from_expansion(to_tree(density), Approach(None), _leading_scale)
        return (scale * power(LINEAR, -1, ANYWHERE) * Fraction(-1, 2)).rational

    def statement(self) -> Step:
        space = r"\mathbb{R}" + f"^{{{self.dimension}}}" * (self.dimension > 1)
        text = (
            rf"The kernel is $\varphi(x - y)$, and the Fourier transform of $\varphi$ on ${space}$ is "
            rf"{_by_bands('S', self.bands, [band.real for band in self.bands])}. A continuous $f$ in $L^2$ "
            r"is a member just if $\hat f = 0$ wherever $S = 0$, and this is finite."
        )
        factor = r"2\pi" if self.dimension == 1 else rf"(2\pi)^{{{self.dimension}}}"
        formula = rf"\Vert f \Vert^2 = \frac{{1}}{{{factor}}} \int \frac{{|\hat f|^2}}{{S}} \, d\omega"
        met = [Answer(r"$\varphi$ is continuous", True), Answer("on each band, $S > 0$ or $S = 0$", True)]
        return Step("Spectral density", text, formula, conditions=met)


def _by_bands(name: str, bands: list[FrequencyBand], forms: list[Form]) -> str:
    ends = [rf" for $|\omega| < {typeset(band.high)}$" for band in bands if band.high is not None]
    values = [f"${name} = {shown(form, ANYWHERE, _OMEGA)}$" for form in forms]
    return ", then ".join(value + end for value, end in zip(values, [*ends, ""], strict=True))


def _leading_scale(series: Series) -> Form:
    if not series.terms:
        raise Intractable
    return series.terms[0][0]


def _growth_at(form: Form, place: Form, way: int) -> int:
    """1 if the form tends to infinity there, −1 if to 0, and 0 if to another number."""
    return growth(from_expansion(to_tree(form), Approach(place, way), _leading_scale))


def _is_positive(band: FrequencyBand) -> bool:
    """In a transform, Γ and K_ν have positive arguments, and so are positive."""
    region = FeasibleSet({T: band.axis})
    plain = (
        term([f for f in monomial if f[0].name not in ("gamma", "besselk")], c)
        for monomial, c in band.real.ordered
    )
    return all(is_positive(part, region).proved for part in plain) or is_positive(band.real, region).proved


@self_contained(16, 3 * SECOND)
def spectral_density(kernel: Node, dimension: int) -> SpectralDensity | None:
    """It may raise `Intractable`."""
    space = whole_space(dimension)
    form = normal(kernel, space)
    if len(coordinates_of(form)) < dimension or (profile := radial_profile(form, space)) is None:
        return None
    if dimension > 1:  # Every profile that has a transform there is continuous.
        bands = [FrequencyBand(FORM_ZERO, None, radial_transform(profile, dimension))]
    elif is_continuous(to_tree(section := substituted(form, {"y1": FORM_ZERO})), space).proved:
        bands = fourier_transform(section)
    else:
        return None
    if not all(_is_positive(band) for band in bands if band.real):
        return None
    is_smooth = not bands[-1].real or is_analytic(to_tree(form), space).proved
    return SpectralDensity(bands, dimension, is_smooth)


def by_fourier_transform(question: Question) -> Membership | None:
    """For an f whose transform has a closed form, or that is not in L²."""
    dimension = question.domain.dimension
    if not (density := spectral_density(question.kernel, dimension)):
        return None
    space, form = whole_space(dimension), normal(question.function, region_of(question.domain))
    met = Conditions([question.has_values])
    try:
        bands = transform_of(form, dimension)
    except Intractable:
        bands = []
    if not met.check(_is_continuous(form, space).saying("the formula of $f$ is continuous everywhere")):
        return None
    is_smooth = (bool(bands) and not bands[-1].power(dimension)) or is_analytic(to_tree(form), space).proved
    is_unique = question.is_everywhere or (density.is_analytic and is_smooth)
    steps = [density.statement(), *_restriction(question, density)]
    if not bands:
        is_decided = is_unique and dimension == 1 and density.is_bounded
        return _outside_l2(form, steps, met, density) if is_decided else None
    mean = "" if dimension == 1 else "On average over directions, "
    text = mean + _by_bands(r"|\hat f|^2", bands, [compacted(band.power(dimension)) for band in bands])
    known = Step("Transform", f"{text}.", "", steps, met)
    checks: list[Check] = [_pair(form, bands)] if dimension == 1 else []
    if fault := _fault(density, bands):
        reason, how, more = fault
        step = Step("A condition fails", how, "", [known])
        verdict = Membership("not_member", reason, [step], [*checks, *more], is_dense=density.is_positive)
        return verdict if is_unique else None
    reason = "its Fourier transform falls fast enough beside the kernel's spectral density"
    if not density.bands[-1].real:
        reason = "its frequencies lie within the kernel's band"
    if not (question.is_everywhere or density.is_analytic):
        return Membership("member", reason, [known], checks, has_series_norm=True)
    norm, how, formula = norm_of_parts(list(_parts(density, bands)))
    return Membership("member", reason, [Step("Value", how, formula, [known])], checks, norm)


def _is_continuous(form: Form, space: FeasibleSet) -> Answer:
    return is_continuous(to_tree(form), space if space.dimension > 1 else ANYWHERE)


def _restriction(question: Question, density: SpectralDensity) -> Iterator[Step]:
    if question.is_everywhere:
        return
    text = "On this part of the space, the members are the restrictions of those on all of it."
    if density.is_analytic:
        text += " They are analytic, as the kernel is. So each has just one extension, with the same norm."
    yield Step("Restriction", text)


def _pair(form: Form, bands: list[FrequencyBand]) -> FourierPair:
    return FourierPair(to_tree(form), [(band.axis, _in_x(band.real), _in_x(band.imag)) for band in bands])


def _in_x(form: Form) -> Node:
    return substitute(to_tree(form), {T: _X})


def _outside_l2(
    form: Form, steps: list[Step], met: Conditions, density: SpectralDensity
) -> Membership | None:
    for way in (1, -1):
        if square := infinite_energy(to_tree(form), Approach(None, way)):
            text = "$S$ is bounded, so every member is in $L^2$. The formula of $f$ is not."
            reason = "every member is square-integrable on the whole line, and its formula is not"
            return Membership(
                "not_member",
                reason,
                [Step("Decay", text, "", steps, met)],
                [Divergence(square)],
                is_dense=density.is_positive,
            )
    return None


def _overlaps(density: SpectralDensity, bands: list[FrequencyBand]) -> Iterator[tuple[FrequencyBand, Form]]:
    """The bands of f̂, cut where those of S end, each with S there."""

    def holding(among: list[FrequencyBand], low: Form) -> FrequencyBand:
        return next(band for band in among if band.high is None or sign_of(band.high - low) > 0)

    for low, high in bands_between([band.low for band in (*density.bands, *bands)]):
        own = holding(bands, low)
        if not all(is_identical(part, FORM_ZERO).proved for part in (own.real, own.imag)):
            yield replace(own, low=low, high=high), holding(density.bands, low).real


def _parts(density: SpectralDensity, bands: list[FrequencyBand]) -> Iterator[Part]:
    weight = shell_weight(density.dimension)
    for band, height in _overlaps(density, bands):
        inverse = power(height, -1, FeasibleSet({T: band.axis}))
        integrand = band.power(density.dimension) * inverse * weight
        yield Part(band.axis, substituted(integrand, {T: variable("x1")}, FeasibleSet({"x1": band.axis})))


def _fault(density: SpectralDensity, bands: list[FrequencyBand]) -> tuple[str, str, list[Check]] | None:
    """None proves that the norm is finite. Otherwise the reason, the argument, and any check of it."""
    overlaps = list(_overlaps(density, bands))
    if outside := [band for band, height in overlaps if not height]:
        place = next(filter(None, map(_nonzero_place, outside)), None)
        if place is None:
            raise Intractable
        how = rf"At and near $\omega = {typeset(place)}$, $S$ is 0 and $\hat f$ is not."
        return "it has frequencies outside the kernel's band", how, []
    for (band, height), part in zip(overlaps, _parts(density, bands), strict=True):
        # f̂ is in L², so the integral is finite wherever S keeps away from 0.
        for end, way in ((band.low, 1), (band.high, -1)):
            if end is not None and _growth_at(height, end, way) >= 0:  # Saves time only.
                continue
            approach = toward(part.axis.start if way > 0 else part.axis.stop, way)
            if square := infinite_energy(part.integrand, approach):
                where = "infinity" if end is None else f"ω = {plain_text(to_tree(end))}"
                how = r"Expand $|\hat f|^2 / S$ exactly there. Its integral diverges."
                return (
                    f"the integral of its power spectrum over the kernel's diverges at {where}",
                    how,
                    [Divergence(square)],
                )
    return None


def _nonzero_place(band: FrequencyBand) -> Form | None:
    """A frequency in the band at which f̂, which is analytic there, is not 0."""
    for share in (Fraction(1, 2), Fraction(3, 7)):
        place = band.low + ((band.low + 1 if band.high is None else band.high) - band.low) * share
        if any(is_nonzero_at(_in_x(part), (to_tree(place),)).proved for part in (band.real, band.imag)):
            return place
    return None


def by_sobolev_order(question: Question) -> Membership | None:
    """If S is of the size of (1 + ω²)⁻ˢ, the members on any interval are the continuous functions in Hˢ."""
    axis, function = question.axis, question.function
    if not (axis and (density := spectral_density(question.kernel, 1)) and (order := density.sobolev_order)):
        return None
    text = (
        rf"$S$ lies between two multiples of $(1 + \omega^2)^{{-s}}$, with $s = {order}$. So the members are "
        "the continuous functions in the Sobolev space $H^s$. Between its breakpoints $f$ is analytic, so "
        "its expansions there decide."
    )
    statement = Step("Sobolev space", text, "", [density.statement()], [question.has_values])
    if violation := sobolev_violation(function, axis, order, needs_decay=True):
        step = Step(
            "A condition fails", "Expand $f$ exactly.", "", [statement], [Answer(violation.text, True)]
        )
        return Membership("not_member", violation.text, [step], [violation.check], is_dense=True)
    whole = math.ceil(order)
    met = [
        Answer(f"the derivatives of $f$ of orders below ${order - Fraction(1, 2)}$ are continuous", True),
        Answer(rf"$f$ and $d^{{{whole - order}}} f^{{({whole})}}$ are in $L^2$", True),
    ]
    step = Step(
        "Conditions", "Let $d$ be the distance to a breakpoint or an end, up to 1.", "", [statement], met
    )
    reason = f"it has the kernel's Sobolev smoothness of order {order}"
    norm = norm_from_samples(function, density.bands[0].real, order) if question.is_everywhere else None
    return Membership("member", reason, [step], norm=norm, is_dense=True, has_series_norm=norm is None)
