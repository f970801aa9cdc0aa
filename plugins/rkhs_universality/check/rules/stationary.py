"""Translation-invariant kernels whose spectrum is rich enough, in any variables."""

import math
from contextlib import suppress
from fractions import Fraction

from rkhs_studio.calculus import (
    ANYWHERE,
    FORM_ZERO,
    SECOND,
    Answer,
    Conditions,
    FeasibleSet,
    Form,
    Intractable,
    Step,
    T,
    additive,
    converges,
    coordinates_of,
    differentiated,
    euclidean_features,
    is_defined,
    is_identical,
    is_positive,
    normal,
    power,
    radial_profile,
    spend,
    substituted,
    swapped,
    to_tree,
    variable,
    whole_space,
    within,
)
from rkhs_studio.formula import (
    INFINITY,
    TWO,
    Bound,
    Call,
    Node,
    Span,
    Symbol,
    balls,
    bounds,
    call,
    minus,
    number,
    substitute,
    working_precision,
)
from rkhs_studio.numerics import evaluation_steps
from rkhs_universality.parts import is_psd, outer_functions
from rkhs_universality.subalgebra import Ask, DenseSubalgebra, defined_as, listed, named, reaches

#: Decay is a matter of the far end alone, and out here a kernel of bounded support is seen to be 0.
_FAR = Fraction(10**60)
#: A valid kernel often fails in one dimension more, and finding no proof must leave steps for other rules.
_FOR_A_GUESS = SECOND / 4


def distance_rule(node: Node, region: FeasibleSet, _: Ask) -> DenseSubalgebra | None:
    """For a kernel that is written as φ(‖u(x) − u(y)‖)."""
    for outer, inner in outer_functions(node):
        is_root = isinstance(inner, Call) and inner.name in ("abs", "sqrt")
        if weighted := euclidean_features(normal(inner, region) ** (2 if is_root else 1), region):
            profile = outer if is_root else substitute(outer, {T: call("pow", Symbol(T), TWO)})
            return _by_spectrum(node, region, profile, tuple(feature for _, feature in weighted))
    return None


def stationary_rule(node: Node, region: FeasibleSet, _: Ask) -> DenseSubalgebra | None:
    """For one that is written as φ(u(x) − u(y)), or that turns out to be φ(‖x − y‖)."""
    for outer, inner in outer_functions(node):
        quantity = normal(inner, region)
        if (parts := additive(quantity)) and is_identical(quantity, -swapped(quantity, region)).proved:
            return _by_spectrum(node, region, outer, parts[:1], is_signed=True)
    form = normal(node, ANYWHERE)
    if (profile := radial_profile(form, ANYWHERE)) is None:
        return None
    coordinates = tuple(variable(f"x{i}") for i in coordinates_of(form))
    return _by_spectrum(node, region, to_tree(profile), coordinates)


def _by_spectrum(
    node: Node, region: FeasibleSet, profile: Node, features: tuple[Form, ...], is_signed: bool = False
) -> DenseSubalgebra | None:
    size, conditions = len(features), Conditions()
    integrable = _is_integrable(profile, size)
    if not conditions.check(_dies_down(profile, integrable)):
        return None
    if size == 1 and conditions.check(_is_psd_in(profile, 1, is_signed)):
        reason = (
            "A spectrum of atoms alone would bring $\\varphi$ back near $\\varphi(0)$, so it is uncountable"
        )
    elif size > 1 and integrable.proved and conditions.check(_is_psd_in(profile, size)):
        conditions.append(integrable)
        reason = "It is integrable, so its spectrum has a continuous density"
    elif size > 1 and conditions.check(_is_psd_in(profile, size + 1, steps=_FOR_A_GUESS)):
        reason = "It is PSD in one dimension more and is not constant, so its spectrum fills a ball"
    else:
        return None
    gap = "u(x) - u(y)" if is_signed else r"\Vert u(x) - u(y) \Vert"
    text = (
        rf"The kernel {named(node, region, 'in question')} is $\varphi({gap})$, where $u$ is made of "
        rf"multiples "
        f"of {listed(features, region)}. {reason}. The Fourier transform of a measure is analytic, so it "
        f"vanishes on that spectrum only if the measure is 0. So the kernel {reaches(features, region)}."
    )
    formula = defined_as(r"\varphi(z)", profile, region)
    return DenseSubalgebra(features, Step("Spectrum", text, formula, conditions=conditions))


def _is_psd_in(profile: Node, dimension: int, is_signed: bool = False, steps: float = math.inf) -> Answer:
    gaps = [minus(Symbol(f"x{i + 1}"), Symbol(f"y{i + 1}")) for i in range(dimension)]
    length = call("sqrt", call("add", *(call("pow", gap, TWO) for gap in gaps)))
    distance = gaps[0] if is_signed else call("abs", gaps[0]) if dimension == 1 else length
    space = r"\mathbb{R}" if dimension == 1 else rf"\mathbb{{R}}^{{{dimension}}}"
    kernel = substitute(_with_unit_radius(profile), {T: distance})
    psd = within(steps, "", lambda: is_psd(kernel, whole_space(dimension)))
    return psd.saying(rf"$\varphi$ gives a PSD kernel on ${space}$")


def _with_unit_radius(profile: Node) -> Node:
    """φ(bt), if φ has a kink at an irrational radius b. On the whole space, one is PSD if the other is."""
    with suppress(Intractable):
        for switch in (part.args[0] for part in normal(profile).walk() if part.name == "abs"):
            radius = -substituted(switch, {T: FORM_ZERO}) * power(differentiated(switch, T), -1, ANYWHERE)
            if not radius.variables and radius.rational is None and is_positive(radius, ANYWHERE).proved:
                return substitute(profile, {T: call("mul", to_tree(radius), Symbol(T))})
    return profile


def _is_integrable(profile: Node, dimension: int) -> Answer:
    shells = call("mul", profile, call("pow", Symbol(T), number(dimension - 1)))
    tail = Bound("integral", shells, T, number(_FAR), INFINITY)
    return Answer(r"$\varphi$ is integrable there", converges(tail, ANYWHERE, is_defined))


def _dies_down(profile: Node, integrable: Answer) -> Answer:
    """A PSD function is uniformly continuous, so one that is integrable tends to 0."""
    spend(min(evaluation_steps(profile) / 15, SECOND))  # Balls give up on a sum that would take longer.
    with working_precision(400):
        far_out = 0 if integrable.proved else bounds(profile, {T: Span(_FAR, math.inf)}).high
        is_below = abs(far_out) < math.inf and balls.to_ball(far_out) < balls.ball(profile, {T: 0})
        return Answer(r"far out, $\varphi$ keeps below $\varphi(0)$ by a margin", is_below)
