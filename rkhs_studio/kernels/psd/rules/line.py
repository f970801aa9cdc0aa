"""Kernels on an interval that have a kink on the diagonal, as the covariances of random paths do."""

from dataclasses import replace
from fractions import Fraction

from rkhs_studio.calculus.algebra.defined import cannot_jump, is_defined
from rkhs_studio.calculus.algebra.factoring import is_identical, unit
from rkhs_studio.calculus.algebra.form import FORM_ZERO, Form, total, variable
from rkhs_studio.calculus.algebra.functions import magnitude, power
from rkhs_studio.calculus.algebra.normal import differentiated, normal, on_diagonal, substituted, swapped
from rkhs_studio.calculus.algebra.polynomial import is_polynomial
from rkhs_studio.calculus.algebra.ranges import range_of_axis
from rkhs_studio.calculus.algebra.region import FeasibleSet, interior
from rkhs_studio.calculus.algebra.separable import separated, sides
from rkhs_studio.calculus.algebra.signs import NEGATIVE, signs
from rkhs_studio.calculus.algebra.writing import to_tree
from rkhs_studio.kernels.psd.rules.claim import PsdClaim
from rkhs_studio.kernels.psd.rules.conditions import SideConditions, has_length, is_continuous_on
from rkhs_studio.kernels.psd.rules.proof import Argument, Fact, separation_from

_X, _Y = variable("x1"), variable("y1")
_MAX_DETOURS = 6


def _real_line(claim: PsdClaim) -> FeasibleSet | None:
    """The region with all real numbers between its ends, if it is an interval and the kernel has a kink."""
    axis = claim.region.axis("x1")
    switches = (part for part in claim.form.walk() if part.name in ("abs", "sign", "where"))
    if not any(sides(part) == "xy" for part in switches):  # Saves time only.
        return None
    if claim.region.dimension > 1 or not has_length(axis).proved:
        return None
    return claim.region.with_line(replace(axis, is_whole=False))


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


def by_derivative(claim: PsdClaim) -> Fact | None:
    """A piecewise polynomial that vanishes at an end is the double integral of its mixed derivative."""
    line = _real_line(claim)
    if not line or claim.detours >= _MAX_DETOURS or not cannot_jump(to_tree(claim.form)):
        return None
    if (ordered := _below_diagonal(claim.form, line)) is None or not is_polynomial(ordered):
        return None
    slopes = [differentiated(ordered, name, line) for name in ("x1", "y1")]
    is_smooth = is_identical(*(on_diagonal(slope, line) for slope in slopes))  # A kink adds a point mass.
    if not claim.given.check(is_smooth.saying("$@$ has no kink on the diagonal")):
        return None
    size = magnitude(_X - _Y, 1, line)
    lesser, greater = ((_X + _Y + size * way) * Fraction(1, 2) for way in (-1, 1))
    mixed = substituted(differentiated(slopes[0], "y1", line), {"x1": lesser, "y1": greater}, line)
    for point, closed in _anchors(line)[:1]:
        is_start = point == normal(line.axis("x1").start)
        vanishes = is_identical(substituted(ordered, {"x1": point}, closed), FORM_ZERO)
        if not (is_start and claim.given.check(vanishes.saying(f"$@({claim.shown(point)}, y) = 0$"))):
            continue
        if inner := claim.psd(mixed, closed, is_detour=True):
            start = claim.shown(point)
            reason = (
                rf"it is $\int_{{{start}}}^x \int_{{{start}}}^y @0(s,t) \, dt \, ds$, a limit of sums of "
                r"PSD kernels."
            )
            return claim.holds("Integration", reason, inner)
    return None
