"""Sums of functions about several centers, under a radial kernel on ℝᵈ."""

import math
from dataclasses import replace
from itertools import combinations

from rkhs_mercer.measure import integral
from rkhs_mercer.membership import Membership, Quantity
from rkhs_mercer.norm.rules.exact import Question, X
from rkhs_mercer.norm.rules.stationary import by_fourier_transform, spectral_density
from rkhs_studio.calculus import (
    ANYWHERE,
    FORM_ZERO,
    HALF,
    Form,
    Step,
    T,
    ball_of,
    center_of,
    fourier_transform,
    interval,
    normal,
    power,
    shell_weight,
    to_tree,
    total,
)
from rkhs_studio.errors import InputError
from rkhs_studio.formula import TWO, Node, call, number, substitute
from rkhs_studio.tolerances import NOISE

Center = tuple[Form, ...]


def by_translates(question: Question) -> Membership | None:
    """The space is linear: a sum of members is one, and a member plus what is none is none."""
    dimension = question.domain.dimension
    if dimension == 1 or not question.is_everywhere:
        return None
    groups: dict[Center, Form] = {}
    for part in normal(question.function).summands():
        center = tuple(center_of(part, dimension))
        groups[center] = groups.get(center, FORM_ZERO) + part
    if len(groups) < 2 or not (density := spectral_density(question.kernel, dimension)):  # Saves time only.
        return None
    answers = (by_fourier_transform(replace(question, function=to_tree(form))) for form in groups.values())
    parts = list(filter(None, answers))
    outside = [part for part in parts if part.code == "not_member"]
    if len(parts) < len(groups) or len(outside) > 1:
        return None
    text = f"$f$ is a sum of {len(parts)} parts about different centers. Below, $f$ stands for each in turn."
    steps = [
        Step("Linearity", text, conditions=[question.has_values]),
        *(s for part in parts for s in part.steps),
    ]
    if outside:
        return replace(
            outside[0], reason="just one of its parts is not, since " + outside[0].reason, steps=steps
        )
    norm = _norm(groups, density.bands[0].real, dimension)
    reason = "it is a sum of members, one for each center"
    return Membership("member", reason, steps, norm=norm, has_series_norm=norm is None)


def _norm(groups: dict[Center, Form], density: Form, dimension: int) -> Quantity | None:
    """An estimate, if each part is radial. The mean of exp(i⟨ω, c⟩) over directions is a Bessel function."""
    bands = {center: fourier_transform(form, dimension)[0] for center, form in groups.items()}
    if any(band.imag or band.real.variables - {T} for band in bands.values()):
        return None
    weight, order = shell_weight(dimension) * power(density, -1, ANYWHERE), HALF * dimension - 1
    own = to_tree(total(band.real**2 for band in bands.values()) * weight)
    terms: list[Node] = [own, own]  # The second keeps rounding from making the sum negative.
    for (a, first), (b, second) in combinations(bands.items(), 2):
        gap = math.dist(*([float(ball_of(c)) for c in center] for center in (a, b)))
        z = call("mul", number(gap), to_tree(X))
        mean = call(
            "mul",
            number(2 * math.gamma(order + 1)),
            call("besselj", number(order), z),
            call("pow", call("div", TWO, z), number(order)),
        )
        terms.append(call("mul", mean, to_tree(first.real * second.real * weight)))
    try:
        (more, error), (extra, doubt) = (
            integral(substitute(tree, {T: to_tree(X)}), interval(0, math.inf))
            for tree in (call("add", *terms), own)
        )
    except InputError:
        return None
    error += doubt + NOISE * more
    return Quantity(more - extra, error) if 10 * error < more - extra else None
