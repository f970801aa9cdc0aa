"""Translation-invariant kernels whose spectrum is rich enough, in any variables."""

import math
from fractions import Fraction

from flint import ctx

from rkhs_studio.calculus.convergence import converges
from rkhs_studio.calculus.defined import is_defined
from rkhs_studio.calculus.factoring import is_identical
from rkhs_studio.calculus.form import ZERO, Form, variable
from rkhs_studio.calculus.normal import normal, on_diagonal, swapped
from rkhs_studio.calculus.profiles import T, coordinates_of, radial_profile
from rkhs_studio.calculus.region import ANYWHERE, Region, whole_space
from rkhs_studio.calculus.separable import additive
from rkhs_studio.calculus.writing import to_tree
from rkhs_studio.formula import balls
from rkhs_studio.formula.intervals import Span, bounds
from rkhs_studio.formula.tree import INFINITY, TWO, Bound, Call, Node, Symbol, call, minus, number, substitute
from rkhs_studio.plugin.result import Step
from rkhs_universality.check.rules.divisible import mixed_part, square_features
from rkhs_universality.check.rules.parts import is_psd, outer_functions
from rkhs_universality.check.rules.sight import Ask, Sight, listed, shown

#: Decay is a matter of the far end alone, and out here a kernel of bounded support is seen to be 0.
_FAR = Fraction(10**60)


def distance_rule(node: Node, region: Region, _: Ask) -> Sight | None:
    """For a kernel that is written as φ(‖u(x) − u(y)‖)."""
    for outer, inner in outer_functions(node):
        is_root = isinstance(inner, Call) and inner.name in ("abs", "sqrt")
        if seen := _euclidean_features(normal(inner, region) ** (2 if is_root else 1), region):
            profile = outer if is_root else substitute(outer, {T: call("pow", Symbol(T), TWO)})
            return _by_spectrum(node, region, profile, seen)
    return None


def stationary_rule(node: Node, region: Region, _: Ask) -> Sight | None:
    """For one that is written as φ(u(x) − u(y)), or that turns out to be φ(‖x − y‖)."""
    for outer, inner in outer_functions(node):
        quantity = normal(inner, region)
        if (parts := additive(quantity)) and is_identical(quantity, -swapped(quantity, region)).proved:
            return _by_spectrum(node, region, outer, parts[:1], is_signed=True)
    form = normal(node, ANYWHERE)
    if (profile := radial_profile(form, ANYWHERE)) is None:
        return None
    return _by_spectrum(
        node, region, to_tree(profile), tuple(variable(f"x{i}") for i in coordinates_of(form))
    )


def _by_spectrum(
    node: Node, region: Region, profile: Node, seen: tuple[Form, ...], is_signed: bool = False
) -> Sight | None:
    size = len(seen)
    is_integrable = _is_integrable(profile, size)
    # A spectrum of atoms alone gives an almost periodic function, which comes back near its value at 0.
    with ctx.workprec(400):
        far_out = 0 if is_integrable else bounds(profile, {T: Span(_FAR, math.inf)}).high
    if not (abs(far_out) < math.inf and balls.to_ball(far_out) < balls.ball(profile, {T: 0})):
        return None
    if size == 1 and _is_psd_in(profile, 1, is_signed):
        reason = "It dies down, so its spectrum is not made of atoms alone"
    elif size > 1 and is_integrable and _is_psd_in(profile, size):
        reason = "It is integrable, so its spectrum has a continuous density"
    elif size > 1 and _is_psd_in(profile, size + 1):
        reason = "It is PSD in one dimension more and is not constant, so its spectrum fills a ball"
    else:
        return None
    text = (
        f"This is a translation-invariant PSD kernel in {listed(seen, region)}. {reason}. The Fourier "
        "transform of a measure is analytic, so it cannot vanish on that spectrum unless the measure is 0."
    )
    return Sight(seen, (Step("Spectrum", text, shown(node, region)),))


def _euclidean_features(squared: Form, region: Region) -> tuple[Form, ...] | None:
    """u, up to the scale of each entry, if the form is ‖u(x) − u(y)‖²."""
    if (
        is_identical(on_diagonal(squared, region), ZERO).proved
        and is_identical(squared, swapped(squared, region)).proved
    ):
        return square_features(-mixed_part(squared), region)
    return None


def _is_psd_in(profile: Node, dimension: int, is_signed: bool = False) -> bool:
    gaps = [minus(Symbol(f"x{i + 1}"), Symbol(f"y{i + 1}")) for i in range(dimension)]
    length = call("sqrt", call("add", *(call("pow", gap, TWO) for gap in gaps)))
    distance = gaps[0] if is_signed else call("abs", gaps[0]) if dimension == 1 else length
    return is_psd(substitute(profile, {T: distance}), whole_space(dimension))


def _is_integrable(profile: Node, dimension: int) -> bool:
    shells = call("mul", profile, call("pow", Symbol(T), number(dimension - 1)))
    return converges(Bound("integral", shells, T, number(_FAR), INFINITY), ANYWHERE, is_defined)
