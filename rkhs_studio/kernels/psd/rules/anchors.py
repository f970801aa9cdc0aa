"""The passage between PSD and conditionally negative kernels by way of a fixed point."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import islice

from rkhs_studio.calculus.algebra.defined import is_defined
from rkhs_studio.calculus.algebra.display import shown
from rkhs_studio.calculus.algebra.factoring import is_identical
from rkhs_studio.calculus.algebra.form import FORM_ONE, FORM_ZERO, HALF, Form, term, total, variable
from rkhs_studio.calculus.algebra.functions import power
from rkhs_studio.calculus.algebra.normal import differentiated, normal, substituted, swapped
from rkhs_studio.calculus.algebra.ranges import range_of_axis
from rkhs_studio.calculus.algebra.region import LINE, FeasibleSet, interval, side_of
from rkhs_studio.calculus.algebra.separable import by_side, on_side, separated, sides
from rkhs_studio.calculus.algebra.signs import is_nonzero
from rkhs_studio.calculus.points import is_in_domain
from rkhs_studio.formula.domains import Box
from rkhs_studio.formula.structure import tree_terms
from rkhs_studio.formula.tree import ZERO as ORIGIN, Node, Number, call, negated, walk
from rkhs_studio.kernels.psd.rules.claim import MAX_DETOURS, PsdClaim
from rkhs_studio.kernels.psd.rules.proof import Fact, separation_from

_MAX_TERMS, _MAX_PLACES = 8, 6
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


def _places(node: Node, region: FeasibleSet) -> Iterator[Node]:
    """Numbers that lie on every axis: 0, the ends, and the formula's own."""
    axes = [axis for name, axis in region.axes.items() if side_of(name)]
    numbers = (part for part in walk(node) if isinstance(part, Number))
    ends = (end for axis in axes for end in axis.closed_ends)
    for place in islice(dict.fromkeys([ORIGIN, *ends, *numbers]), _MAX_PLACES):
        if all(is_in_domain((place,), Box((axis,))).proved for axis in axes):
            yield place


def by_observation(
    claim: PsdClaim, node: Node, psd: Callable[[Node, FeasibleSet], Fact | None]
) -> Fact | None:
    """κ(x,y) − κ(x,p)κ(p,y)/κ(p,p) is PSD if κ is: it is the covariance once the value at p is known."""
    region, terms = claim.region, tree_terms(node)
    kept = [part for part in terms if negated(part) is None]
    if not 0 < len(kept) < len(terms):  # Saves time only.
        return None
    if region.shape or not is_defined(node, region).proved:
        return None
    prior, taken = (
        normal(call("add", *kept), region),
        -normal(call("add", *(t for t in terms if t not in kept)), region),
    )
    if not separated(taken, region):  # Saves time only.
        return None
    for place in _places(node, region):
        at_x, at_y = ({v: normal(place) for v in prior.variables if side_of(v) == key} for key in "xy")
        section, claim = substituted(prior, at_y, region), claim.afresh()
        if not claim.given.positive(corner := substituted(section, at_x, region), region, "$@0(p,p) > 0$"):
            continue
        known = section * swapped(section, region) * power(corner, -1, region)
        if is_identical(known, taken).proved and (inner := psd(call("add", *kept), region)):
            where = f"$p = {shown(place, region)}$" + " in each coordinate" * (region.dimension > 1)
            reason = (
                f"it is $@0(x,y) - @0(x,p) @0(p,y) / @0(p,p)$ for {where}: the inner product of the feature "
                "vectors of $@0$, less their parts along that of $p$."
            )
            return claim.holds("Schur complement", reason, inner)
    return None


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


def _mirror_pairs(claim: PsdClaim) -> Iterator[tuple[PsdClaim, Form, int, FeasibleSet]]:
    """Each h and σ = ±1 for which the kernel is h(x,y) + σh(x,−y), where h(−x,−y) = h(x,y) on the space."""
    form, space = claim.form, replace(claim.region.constants, dimension=claim.region.dimension)
    if claim.detours > MAX_DETOURS or len(form.terms) > _MAX_TERMS:  # Saves time only.
        return
    mirror_both = {name: -variable(name) for name in form.variables if side_of(name)}
    mirror_y = {name: image for name, image in mirror_both.items() if side_of(name) == "y"}
    shift = {name: variable(name) + 1 for name in mirror_both}
    still = total(part for part in form.summands() if sides(part) and substituted(part, shift, space) == part)
    for half in dict.fromkeys((still, form.where(lambda monomial: form.terms[monomial] < 0))):
        attempt = claim.afresh()
        if sides(half) != "xy" or half == form:  # Saves time only.
            continue
        if not attempt.given.defined(half, space, "$@0$ has a value on the whole space"):
            continue
        if not attempt.given.check(is_identical(substituted(half, mirror_both, space), half).saying(_EVEN)):
            continue
        mirrored = substituted(substituted(half, mirror_y, space), {}, claim.region)
        for way in (1, -1):
            if is_identical(half + mirrored * way, form).proved:
                yield attempt, half, way, space


def by_reflection(claim: PsdClaim) -> Fact | None:
    """The method of images: h(x,y) ± h(x,−y) is PSD if h is. So is ψ(x,−y) − ψ(x,y), as |x + y| − |x − y|."""
    for attempt, half, way, space in _mirror_pairs(claim):
        if inner := claim.psd(half, space, is_detour=True):
            written, value = f"@0(x,y) {'+' if way > 0 else '-'} @0(x,-y)", "2"
        elif way < 0 and (inner := claim.negative(-half, space)):
            written, value = "@0(x,-y) - @0(x,y)", "-2"
        else:
            continue
        reason = (
            f"it is ${written}$. The points $x_i$ and $-x_i$, with the coefficients $c_i$ and "
            f"${'-' if way < 0 else ''}c_i$, give $@0$ the quadratic form ${value} c^T K c$."
        )
        return attempt.holds("Reflection", reason, inner)
    return None


def by_images(claim: PsdClaim) -> Fact | None:
    """ψ(x,y) + ψ(x,−y) is conditionally negative if ψ is: this gives sub-fractional Brownian motion."""
    for attempt, half, way, space in _mirror_pairs(claim):
        if way > 0 and (inner := claim.negative(half, space, is_detour=True)):
            reason = (
                "it is $@0(x,y) + @0(x,-y)$. The points $x_i$ and $-x_i$, both with the coefficient $c_i$, "
                "give $@0$ twice its quadratic form."
            )
            return attempt.holds("Reflection", reason, inner)
    return None


def by_second_difference(claim: PsdClaim) -> Fact | None:
    """ψ(x + h, y) + ψ(x, y + h) − 2ψ(x, y) is PSD for a stationary ψ, as fractional Gaussian noise is."""
    form, line = claim.form, claim.region.with_line(LINE)
    if claim.detours or len(form.terms) > _MAX_TERMS:  # Saves time only.
        return None
    if claim.region.dimension > 1:
        return None
    psi = total(part for part in form.summands() if swapped(part, line) == part) * -HALF
    gaps = [part.args[0] for part in form.walk() if part.name == "abs" and sides(part) == "xy"]
    for gap in dict.fromkeys(gaps) if psi and claim.given.defined(psi, line) else ():
        offset, slope = (on_side(part, "") for part in (gap, differentiated(gap, "x1", line)))
        if not offset:  # Saves time only.
            continue
        if not is_nonzero(slope, line).proved:
            continue
        step = offset * power(slope, -1, line)
        ahead = [{name: variable(name) + step for name in names} for names in (["x1"], ["y1"], ["x1", "y1"])]
        first, second, both = (substituted(psi, values, line) for values in ahead)
        difference = substituted(first + second - both - psi, {}, claim.region)
        if is_identical(difference, form).proved and (inner := claim.negative(psi, line, is_detour=True)):
            reason = (
                f"it is $@0(x+h,y) + @0(x,y+h) - @0(x,y) - @0(x+h,y+h)$ for $h = {claim.shown(step)}$. The "
                "points $x_i$ and $x_i + h$, with the coefficients $c_i$ and $-c_i$, give $@0$ the "
                "quadratic form $-c^T K c$."
            )
            return claim.holds("Increments", reason, inner)
    return None


def by_difference_of_powers(claim: PsdClaim) -> Fact | None:
    """ψᵃ − ρᵃ is PSD for 0 < a < 1, if ψ is conditionally negative, ψ − ρ is PSD, and both are ≥ 0."""
    region, terms = claim.region, sorted(claim.form.ordered, key=lambda item: -item[1])
    if len(terms) != 2 or terms[0][1] < 0 or claim.detours:  # Saves time only.
        return None
    match by_side(terms[0][0])["xy"]:
        case [(part, a)] if part.name == "base" and 0 < a < 1:
            psi, weight = part.args[0], Form(dict(terms[:1])) * term([(part, -a)])
        case _:
            return None
    lesser = -Form(dict(terms[1:])) * power(weight, -1, region)
    if sides(weight) or not (
        claim.given.positive(weight, region) and claim.given.nonnegative(lesser, region)
    ):
        return None
    inner, gap = claim.negative(psi), claim.psd(psi - power(lesser, 1 / Fraction(a), region))
    if not (inner and gap):
        return None
    reason = (
        f"it is a positive multiple of ${{@0}}^a - (@0 - @1)^a$ with $a = {claim.shown(FORM_ONE * a)}$. "
        "That is a mixture of the PSD kernels $e^{-t @0} (e^{t @1} - 1)$, with the weights $t^{-1-a}$ for "
        "$t > 0$."
    )
    return claim.holds("Mixture", reason, inner, gap)
