"""Kernels on an interval that have a kink on the diagonal, as the covariances of random paths do."""

from dataclasses import replace
from fractions import Fraction

from rkhs_studio.calculus.defined import cannot_jump, is_defined
from rkhs_studio.calculus.factoring import is_identical, unit
from rkhs_studio.calculus.form import ZERO, Form, total, variable
from rkhs_studio.calculus.functions import magnitude, power
from rkhs_studio.calculus.normal import differentiated, normal, on_diagonal, substituted, swapped
from rkhs_studio.calculus.polynomial import is_polynomial
from rkhs_studio.calculus.ranges import range_of_axis
from rkhs_studio.calculus.region import Region, interior
from rkhs_studio.calculus.separable import separated, sides
from rkhs_studio.calculus.signs import is_nonnegative, is_positive, side, signs
from rkhs_studio.calculus.writing import to_tree
from rkhs_studio.kernels.psd.rules.claim import Claim
from rkhs_studio.kernels.psd.rules.proof import Fact

_X, _Y = variable("x1"), variable("y1")
_MAX_DETOURS = 6


def _real_line(claim: Claim) -> Region | None:
    """The region with all real numbers between its ends, if it is an interval and the kernel has a kink."""
    axis = claim.region.axis("x1")
    has_kink = any(
        part.name in ("abs", "sign", "where") and sides(part) == "xy" for part in claim.form.walk()
    )
    if claim.region.dimension > 1 or not has_kink or not axis.low < axis.high:
        return None
    return claim.region.with_line(replace(axis, is_whole=False))


def _below_diagonal(form: Form, region: Region) -> Form | None:
    """The kernel for x < y, if it is symmetric."""
    ordered = region.assuming(_Y - _X, is_positive=True)
    found = substituted(form, {}, ordered)
    return found if is_identical(found, substituted(form, {"x1": _Y, "y1": _X}, ordered)).proved else None


def _is_continuous_on(form: Form, region: Region) -> bool:
    return cannot_jump(to_tree(form)) and is_defined(to_tree(form), region).proved


def _two_factors(form: Form, region: Region) -> tuple[Form, Form] | None:
    """p and q, both in x, with form = p(x)·q(y)."""
    if (expansion := separated(form, region)) is None or not expansion.matrix:
        return None
    (row, column), pivot = next(iter(expansion.matrix.items()))
    entries, features = expansion.matrix.items(), expansion.features
    first = total(features[i] * entry for (i, j), entry in entries if j == column)
    second = total(features[j] * entry for (i, j), entry in entries if i == row)
    if 0 in signs(pivot, region):
        return None
    second *= power(pivot, -1, region)
    scale = abs(unit(second)) * (side(second, region) or 1)
    first, second = first * scale, second * (1 / scale)
    return (first, second) if is_identical(first * swapped(second, region), form).proved else None


def by_markov_form(claim: Claim) -> Fact | None:
    """k = p(min)·q(max) is q(x)q(y)·min(h(x), h(y)) for h = p/q, if that rises from a value ≥ 0."""
    if not (line := _real_line(claim)) or (ordered := _below_diagonal(claim.form, claim.region)) is None:
        return None
    if not (found := _two_factors(ordered, line)) or not all(_is_continuous_on(part, line) for part in found):
        return None
    inside = line.with_line(interior(line.axis("x1")))
    p, q = found if is_positive(found[1], inside).proved else (-found[0], -found[1])
    rise = differentiated(p, "x1", inside) * q - p * differentiated(q, "x1", inside)
    excess = on_diagonal(claim.form, claim.region) - p * q
    is_valid = (
        is_positive(q, inside).proved
        and is_nonnegative(p, inside).proved
        and is_nonnegative(excess, claim.region).proved
    )
    if not (is_valid and is_defined(to_tree(rise), inside).proved and is_nonnegative(rise, inside).proved):
        return None
    if q.rational == 1:
        reason = (
            rf"it is $\min(h(x), h(y))$ for $h(x) = {claim.shown(p)}$, which is $\ge 0$ and does not "
            r"decrease."
        )
    else:
        reason = (
            rf"for $x \le y$ it is $p(x) q(y)$, with $p(x) = {claim.shown(p)}$ and "
            rf"$q(x) = {claim.shown(q)}$. Inside "
            r"the interval $q > 0$, and $h = p/q$ is $\ge 0$ and does not decrease, so it is "
            r"$q(x) q(y) \min(h(x), h(y))$."
        )
    reason += r" And $\min(a, b)$ is the inner product in $L^2$ of the indicators of $[0, a]$ and $[0, b]$."
    reason += r" What is added on the diagonal is $\ge 0$." * (not is_identical(excess, ZERO).proved)
    is_rising = is_positive(rise, inside).proved
    is_strict = is_rising and is_positive(p * q, line).proved and _is_continuous_on(p * q, line)
    apart = frozenset(["1"] * (is_rising and q.rational is not None))
    return claim.holds("Brownian motion", reason, is_strict=is_strict, separates=apart)


def _anchors(line: Region) -> list[tuple[Form, Region]]:
    """The interval's finite ends and 0, each with the interval that is closed there."""
    axis = line.axis("x1")
    ends, found = range_of_axis(axis), []
    if isinstance(ends.low, Fraction):
        found.append((normal(axis.start), line.with_line(replace(axis, has_start=True))))
    if isinstance(ends.high, Fraction):
        found.append((normal(axis.stop), line.with_line(replace(axis, has_stop=True))))
    return found + [(ZERO, line)] * (ends.low < 0 < ends.high)


def _is_piecewise_separable(claim: Claim, line: Region) -> bool:
    ordered = _below_diagonal(claim.form, line)
    return ordered is not None and separated(ordered, line) is not None


def by_conditioning(claim: Claim) -> Fact | None:
    """Takes away the section at one point, as a step of Cholesky's elimination does."""
    if (
        not (line := _real_line(claim))
        or claim.detours >= _MAX_DETOURS
        or not _is_piecewise_separable(claim, line)
    ):
        return None
    for point, closed in _anchors(line)[:1]:
        section = substituted(claim.form, {"y1": point}, closed)
        corner = substituted(section, {"x1": point}, closed)
        if not is_defined(to_tree(claim.form), closed).proved or not is_positive(corner, closed).proved:
            continue
        rest = claim.form - section * swapped(section, closed) * power(corner, -1, closed)
        if inner := claim.psd(rest, closed, is_detour=True):
            reason = (
                f"it is $@0(x,y) + g(x) g(y) / a$, where $g(x) = {claim.shown(section)}$ is its section at "
                f"${claim.shown(point)}$, and $a = {claim.shown(corner)} > 0$."
            )
            return claim.holds("Schur complement", reason, inner, separates=inner.told_apart)
    return None


def by_derivative(claim: Claim) -> Fact | None:
    """A piecewise polynomial that vanishes at an end is the double integral of its mixed derivative."""
    if (
        not (line := _real_line(claim))
        or claim.detours >= _MAX_DETOURS
        or not cannot_jump(to_tree(claim.form))
    ):
        return None
    if (ordered := _below_diagonal(claim.form, line)) is None or not is_polynomial(ordered):
        return None
    slopes = [differentiated(ordered, name, line) for name in ("x1", "y1")]
    if not is_identical(
        *(on_diagonal(slope, line) for slope in slopes)
    ).proved:  # A kink would add a point mass.
        return None
    size = magnitude(_X - _Y, 1, line)
    lesser, greater = ((_X + _Y + size * way) * Fraction(1, 2) for way in (-1, 1))
    mixed = substituted(differentiated(slopes[0], "y1", line), {"x1": lesser, "y1": greater}, line)
    for point, closed in _anchors(line)[:1]:
        is_start = point == normal(line.axis("x1").start)
        if not is_start or substituted(ordered, {"x1": point}, closed):
            continue
        if inner := claim.psd(mixed, closed, is_detour=True):
            start = claim.shown(point)
            reason = (
                rf"it is $\int_{{{start}}}^x \int_{{{start}}}^y @0(s,t) \, dt \, ds$, a limit of sums of "
                r"PSD kernels."
            )
            return claim.holds("Integration", reason, inner)
    return None
