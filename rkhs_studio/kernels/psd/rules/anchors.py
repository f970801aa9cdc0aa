"""The passage between PSD and conditionally negative kernels by way of a fixed point."""

from dataclasses import replace
from fractions import Fraction

from rkhs_studio.calculus.algebra.factoring import is_identical
from rkhs_studio.calculus.algebra.form import FORM_ZERO, Form, variable
from rkhs_studio.calculus.algebra.normal import substituted, swapped
from rkhs_studio.calculus.algebra.ranges import range_of_axis
from rkhs_studio.calculus.algebra.region import FeasibleSet, interval, side_of
from rkhs_studio.calculus.algebra.separable import on_side, separated
from rkhs_studio.formula.tree import ZERO as ORIGIN
from rkhs_studio.kernels.psd.rules.claim import MAX_DETOURS, PsdClaim
from rkhs_studio.kernels.psd.rules.proof import Fact, separation_from

_MAX_TERMS = 6
_EVEN = "$@0(-x,-y) = @0(x,y)$"
_AT_ORIGIN = "$@$ has a value out to the point 0"


def with_origin(region: FeasibleSet) -> FeasibleSet:
    """The least box that holds the region and 0."""
    axes = dict(region.axes)
    for name in filter(side_of, region.axes):
        ends = range_of_axis(axes[name])
        if ends.low >= 0:
            axes[name] = replace(axes[name], start=ORIGIN, has_start=True)
        elif ends.high <= 0:
            axes[name] = replace(axes[name], stop=ORIGIN, has_stop=True)
        elif not axes[name].contains(Fraction(0)):  # An end is too near 0 for its sign to be known.
            axes[name] = replace(interval(ends.low, ends.high), is_whole=axes[name].is_whole)
    is_same = axes == region.axes and region.shape != "sphere"
    return region if is_same else FeasibleSet(axes, region.dimension)


def _about_origin(form: Form, region: FeasibleSet) -> tuple[Form, Form]:
    """k(x,y) − k(x,0) − k(0,y) + k(0,0), and what that leaves of k."""
    at_x, at_y = ({name: FORM_ZERO for name in form.variables if side_of(name) == key} for key in "xy")
    on_y, on_x, corner = (substituted(form, values, region) for values in (at_x, at_y, at_x | at_y))
    rest = on_y + on_x - corner
    return form - rest, rest


def by_increments(claim: PsdClaim) -> Fact | None:
    """ψ(x,0) + ψ(0,y) − ψ(x,y) − ψ(0,0) is PSD: this gives fractional Brownian motion."""
    region = with_origin(claim.region)
    if claim.detours >= MAX_DETOURS or not claim.given.defined(claim.form, region, _AT_ORIGIN):
        return None
    increments, rest = _about_origin(claim.form, region)
    if not increments:  # Saves time only.
        return None
    extra = [claim.psd(rest)] if rest else []
    if not all(extra) or not (inner := claim.negative(-on_side(claim.form, "xy"), region)):
        return None
    reason = (
        rf"it is $@0(x,0) + @0(0,y) - @0(x,y) - @0(0,0)${' plus $@1$' * len(extra)}. Adding the "
        r"point 0 with the coefficient $-\sum_i c_i$ makes the coefficients add up to 0."
    )
    separation = separation_from([inner], "its gap is at least that of $@0$.")
    return claim.holds("Increments", reason, inner, *filter(None, extra), separation=separation)


def by_psd_increments(claim: PsdClaim) -> Fact | None:
    """The converse: ψ is conditionally negative if that kernel is PSD."""
    region = with_origin(claim.region)
    if claim.detours or separated(claim.form, region):  # Saves time only.
        return None
    if not claim.given.defined(claim.form, region, _AT_ORIGIN):
        return None
    increments, rest = _about_origin(claim.form, region)
    if not is_identical(rest, swapped(rest, region)).proved or not (
        inner := claim.psd(-increments, region, is_detour=True)
    ):
        return None
    reason = r"it is minus the PSD kernel $@0$, plus terms $u(x) + u(y)$, which give 0 when $\sum_i c_i = 0$."
    separation = separation_from([inner], "its gap is that of $@0$.")
    return claim.holds("Negative definite kernel", reason, inner, separation=separation)


def by_reflection(claim: PsdClaim) -> Fact | None:
    """ψ(x,−y) − ψ(x,y) is PSD, as |x + y| − |x − y| is."""
    if claim.detours >= MAX_DETOURS or len(claim.form.terms) > _MAX_TERMS:
        return None
    others = {name: axis for name, axis in claim.region.axes.items() if not side_of(name)}
    space = FeasibleSet(others, claim.region.dimension)
    half = -claim.form.where(lambda monomial: claim.form.terms[monomial] < 0)
    mirror_both = {name: -variable(name) for name in half.variables if side_of(name)}
    mirror_y = {name: image for name, image in mirror_both.items() if side_of(name) == "y"}
    if not half:  # Saves time only.
        return None
    if not claim.given.defined(half, space, "$@0$ has a value on the whole space"):
        return None
    if not claim.given.check(is_identical(substituted(half, mirror_both, space), half).saying(_EVEN)):
        return None
    mirrored = substituted(substituted(half, mirror_y, space), {}, claim.region)
    if not is_identical(mirrored - half, claim.form).proved or not (inner := claim.negative(half, space)):
        return None
    reason = (
        r"it is $@0(x,-y) - @0(x,y)$. The points $x_i$ and $-x_i$, with the "
        r"coefficients $c_i$ and $-c_i$, give $@0$ the quadratic form $-2 c^T K c$."
    )
    return claim.holds("Reflection", reason, inner)
