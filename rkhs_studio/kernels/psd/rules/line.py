"""Kernels on an interval that have a kink on the diagonal, as the covariances of random paths do."""

import math
from dataclasses import replace
from fractions import Fraction

from rkhs_studio.calculus.algebra.defined import is_defined, is_smooth
from rkhs_studio.calculus.algebra.factoring import is_identical, unit
from rkhs_studio.calculus.algebra.form import FORM_ZERO, HALF, Form, total, variable
from rkhs_studio.calculus.algebra.functions import magnitude, power, shortened
from rkhs_studio.calculus.algebra.normal import differentiated, normal, on_diagonal, substituted, swapped
from rkhs_studio.calculus.algebra.polynomial import is_polynomial, powers_of
from rkhs_studio.calculus.algebra.ranges import range_of_axis
from rkhs_studio.calculus.algebra.region import FeasibleSet, interior
from rkhs_studio.calculus.algebra.separable import separated, sides
from rkhs_studio.calculus.algebra.signs import NEGATIVE, signs
from rkhs_studio.calculus.algebra.writing import to_tree
from rkhs_studio.calculus.limits import limit_at
from rkhs_studio.kernels.psd.rules.claim import MAX_DETOURS, PsdClaim
from rkhs_studio.kernels.psd.rules.conditions import SideConditions, has_length, is_continuous_on
from rkhs_studio.kernels.psd.rules.proof import Argument, Fact, separation_from

_X, _Y = variable("x1"), variable("y1")
_MAX_DETOURS, _MAX_DEGREE = 6, 8


def _real_line(claim: PsdClaim) -> FeasibleSet | None:
    """The region with all real numbers between its ends, if it is an interval and the kernel has a kink."""
    switches = (part for part in claim.form.walk() if part.name in ("abs", "sign", "where"))
    if not any(sides(part) == "xy" for part in switches):  # Saves time only.
        return None
    return _solid_line(claim)


def _below_diagonal(form: Form, region: FeasibleSet) -> Form | None:
    """The kernel for x < y, if it is symmetric."""
    ordered = region.assuming(_Y - _X, is_positive=True)
    below = substituted(form, {}, ordered)
    return below if is_identical(below, substituted(form, {"x1": _Y, "y1": _X}, ordered)).proved else None


def _two_factors(form: Form, region: FeasibleSet) -> tuple[Form, Form] | None:
    """p and q, both in x, with form = p(x)·q(y)."""
    if (expansion := separated(form, region)) is None or not expansion.matrix:
        return None
    (row, column), pivot = next(iter(expansion.matrix.items()))
    entries, features = expansion.matrix.items(), expansion.features
    first = total(features[i] * entry for (i, j), entry in entries if j == column)
    second = total(features[j] * entry for (i, j), entry in entries if i == row)
    second *= power(pivot, -1, region)
    scale = abs(unit(second))
    first, second = first * scale, second * (1 / scale)
    return (first, second) if is_identical(first * swapped(second, region), form).proved else None


def by_markov_form(claim: PsdClaim) -> Fact | None:
    """k = p(min)·q(max) is q(x)q(y)·min(h(x), h(y)) for h = p/q, if that rises from a value ≥ 0."""
    if not (line := _real_line(claim)) or (ordered := _below_diagonal(claim.form, claim.region)) is None:
        return None
    if not (pair := _two_factors(ordered, line)) or not all(is_continuous_on(part, line) for part in pair):
        return None
    inside = line.with_line(interior(line.axis("x1")))
    p, q = (-pair[0], -pair[1]) if signs(pair[1], inside) == NEGATIVE else pair
    rise = differentiated(p, "x1", inside) * q - p * differentiated(q, "x1", inside)
    excess = on_diagonal(claim.form, claim.region) - p * q
    given = claim.given
    if not (
        given.positive(q, inside, "$q > 0$ inside the interval")
        and given.nonnegative(p, inside, r"$h \ge 0$")
        and given.nonnegative(excess, claim.region)
        and is_defined(to_tree(rise), inside).proved
        and given.nonnegative(rise, inside, r"$h' \ge 0$")
    ):
        return None
    if q.rational == 1:
        h = claim.shown(p)
        reason = rf"it is $\min(h(x), h(y))$ for $h(x) = {h}$, which is $\ge 0$ and does not decrease."
    else:
        reason = (
            rf"for $x \le y$ it is $p(x) q(y)$, with $p(x) = {claim.shown(p)}$ and "
            rf"$q(x) = {claim.shown(q)}$. Inside the interval $q > 0$, and $h = p/q$ is $\ge 0$ and does "
            r"not decrease, so it is $q(x) q(y) \min(h(x), h(y))$."
        )
    reason += r" And $\min(a, b)$ is the inner product in $L^2$ of the indicators of $[0, a]$ and $[0, b]$."
    if not is_identical(excess, FORM_ZERO).proved:
        reason += rf" On the diagonal, ${claim.shown(excess)} \ge 0$ is added."
    strictness = separation = None
    further = SideConditions()
    if further.positive(rise, inside, "$h' > 0$"):
        if q.rational is not None:
            why = "the gap is at least a positive multiple of $|h(x) - h(y)|$, and $h$ increases strictly."
            separation = Argument(why, conditions=tuple(further), coordinates=frozenset("1"))
        if further.positive(p * q, line, "$@(x,x) > 0$, also at the ends"):
            why = "$h$ is positive and increases strictly, so the indicators are independent."
            strictness = Argument(why, conditions=further)
    added = SideConditions()
    if not strictness and added.positive(excess, claim.region):
        strictness = Argument("a diagonal matrix with positive entries is added.", conditions=added)
    return claim.holds("Brownian motion", reason, strictness=strictness, separation=separation)


def _anchors(line: FeasibleSet) -> list[tuple[Form, FeasibleSet]]:
    """The interval's finite ends and 0, each with the interval that is closed there."""
    axis = line.axis("x1")
    ends, anchors = range_of_axis(axis), []
    if isinstance(ends.low, Fraction):
        anchors.append((normal(axis.start), line.with_line(replace(axis, has_start=True))))
    if isinstance(ends.high, Fraction):
        anchors.append((normal(axis.stop), line.with_line(replace(axis, has_stop=True))))
    return anchors + ([(FORM_ZERO, line)] if ends.low < 0 < ends.high else [])


def _is_piecewise_separable(claim: PsdClaim, line: FeasibleSet) -> bool:
    ordered = _below_diagonal(claim.form, line)
    return ordered is not None and separated(ordered, line) is not None


def by_conditioning(claim: PsdClaim) -> Fact | None:
    """Takes away the section at one point, as a step of Cholesky's elimination does."""
    if not (line := _real_line(claim)) or claim.detours >= _MAX_DETOURS:
        return None
    if not _is_piecewise_separable(claim, line):  # Saves time only.
        return None
    for point, closed in _anchors(line)[:1]:
        section = substituted(claim.form, {"y1": point}, closed)
        corner = substituted(section, {"x1": point}, closed)
        if not (claim.given.defined(claim.form, closed) and claim.given.positive(corner, closed, "$a > 0$")):
            continue
        rest = claim.form - section * swapped(section, closed) * power(corner, -1, closed)
        if inner := claim.psd(rest, closed, is_detour=True):
            reason = (
                f"it is $@0(x,y) + g(x) g(y) / a$, where $g(x) = {claim.shown(section)}$ is its section at "
                f"${claim.shown(point)}$, and $a = {claim.shown(corner)} > 0$."
            )
            separation = separation_from([inner], "its gap is at least that of $@0$.")
            return claim.holds("Schur complement", reason, inner, separation=separation)
    return None


def _mixed_derivative(claim: PsdClaim, form: Form, line: FeasibleSet) -> tuple[list[Fact], str] | None:
    """For a continuous k, that ∂²k/∂x∂y is PSD, and its description. A kink adds a mass on the diagonal."""
    inside = line.with_line(interior(line.axis("x1")))
    if claim.detours >= _MAX_DETOURS:
        return None
    if (ordered := _below_diagonal(form, inside)) is None:
        return None
    slopes = [differentiated(ordered, name, inside) for name in ("x1", "y1")]
    bent = shortened(differentiated(slopes[0], "y1", inside), inside)
    below = inside.assuming(_Y - _X, is_positive=False)
    if not all(is_smooth(part, below) for part in (ordered, *slopes, bent)):
        return None
    mass = on_diagonal(slopes[0] - slopes[1], inside)
    if not claim.given.nonnegative(mass, inside, r"$m \ge 0$"):
        return None
    mixed = bent
    if not is_identical(bent, swapped(bent, inside)).proved:
        size = magnitude(_X - _Y, 1, inside)
        lesser, greater = ((_X + _Y + size * way) * HALF for way in (-1, 1))
        mixed = substituted(bent, {"x1": lesser, "y1": greater}, inside)
    kink = rf"the mass $m(x) = {claim.shown(mass)}$ on the diagonal"
    if not mixed:
        return [], kink
    # A derivative that is no simpler may lead on for ever.
    detours = 1 if is_polynomial(ordered) or not claim.detours else _MAX_DETOURS
    further = replace(claim, detours=claim.detours + detours)
    if inner := further.psd(mixed, inside):
        return [inner], f"$@0$, plus {kink}" if mass else "$@0$"
    if not mass or sides(mass):  # Saves time only.
        return None
    projection = _polynomial_projection(mixed, line)
    if not (projection and (inner := further.psd(mixed + projection * mass, inside))):
        return None
    return [inner], (
        f"$@0 - m P$, plus {kink}. Here $P$ is the kernel of the projection in $L^2$ on the polynomials of "
        "low degree, which by Bessel's inequality takes away no more than that mass gives"
    )


def _polynomial_projection(form: Form, line: FeasibleSet) -> Form | None:
    """Σ pⱼ(x)pⱼ(y) for Legendre's orthonormal polynomials on a bounded interval, up to the form's degree."""
    axis = line.axis("x1")
    if math.isinf(axis.high - axis.low) or not is_polynomial(form, {"x1", "y1"}):
        return None
    if (count := len(powers_of(form, "x1"))) > _MAX_DEGREE:
        return None
    scale = power(normal(axis.stop) - normal(axis.start), -1, line)
    t = (_X - normal(axis.start)) * scale
    shifted = (
        total(t**k * ((-1) ** k * math.comb(n, k) * math.comb(n + k, k)) for k in range(n + 1))
        for n in range(count)
    )
    return total(p * swapped(p, line) * (2 * n + 1) for n, p in enumerate(shifted)) * scale


def _solid_line(claim: PsdClaim) -> FeasibleSet | None:
    axis = replace(claim.region.axis("x1"), is_whole=False)
    return claim.region.with_line(axis) if claim.region.dimension == 1 and has_length(axis).proved else None


def by_derivative(claim: PsdClaim) -> Fact | None:
    """A kernel that vanishes at the left end is the double integral of its mixed derivative."""
    if not (line := _solid_line(claim)) or line.axis("x1").low == -math.inf:
        return None
    if claim.detours >= _MAX_DETOURS or not is_continuous_on(claim.form, line):
        return None
    start, inside = normal(line.axis("x1").start), line.with_line(interior(line.axis("x1")))
    for part in (claim.form, on_diagonal(claim.form, inside)):
        if (limit := limit_at(part, "x1", start, 1, inside)) is None or not is_identical(
            limit, FORM_ZERO
        ).proved:
            return None
    if not (derivative := _mixed_derivative(claim, claim.form, line)):
        return None
    reason = (
        rf"$@(x,y)$ and $@(x,x)$ tend to 0 as $x \to {claim.shown(start)}$, so it is the double integral "
        r"from there of $\partial^2 @ / \partial x \partial y$, a limit of sums of PSD kernels. That "
        f"derivative is {derivative[1]}."
    )
    return claim.holds("Integration", reason, *derivative[0])


def by_mixed_derivative(claim: PsdClaim) -> Fact | None:
    """ψ is conditionally negative on an interval if −∂²ψ/∂x∂y is PSD there."""
    if claim.detours > MAX_DETOURS or not (line := _solid_line(claim)):
        return None
    if not is_continuous_on(claim.form, line) or not (
        derivative := _mixed_derivative(claim, -claim.form, line)
    ):
        return None
    reason = (
        r"up to terms $u(x) + u(y)$, it is minus the double integral of $-\partial^2 @ / \partial x "
        rf"\partial y$. That derivative is {derivative[1]}."
    )
    return claim.holds("Integration", reason, *derivative[0])
