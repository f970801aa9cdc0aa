"""Power-series kernels with only even or only odd powers, as cosh(xy) and 1/(1 − x²y²) have.

Such a φ is that part of a ψ with all powers. Its members are those of ψ with that parity, at the same norm.
"""

from dataclasses import replace
from itertools import product
from typing import NamedTuple

from rkhs_mercer.membership import Membership
from rkhs_mercer.norm.rules.exact import BITS, Question, X
from rkhs_mercer.norm.rules.power_series import for_analytic, missing_power, profile_of, weights_of
from rkhs_mercer.norm.rules.taylor_sums import Series, Weights
from rkhs_studio.calculus import (
    Answer,
    Conditions,
    Form,
    Step,
    coefficients_in,
    exponent_of,
    in_lowest_terms,
    is_identical,
    normal,
    region_of,
    sign_of,
    substituted,
    total,
)
from rkhs_studio.formula import working_precision

_TERMS = 40


class Completion(NamedTuple):
    """The weights of ψ, and the remainder of the degrees that φ keeps, on division by 2."""

    weights: Weights
    parity: int


def _has_part(whole: Form, part: Form, parity: int) -> Answer:
    return is_identical(whole + substituted(whole, {"x1": -X}) * (-1) ** parity, part * 2)


def _rising(profile: Form) -> Form:
    """With each rising exponential doubled, and each falling one dropped."""
    rates = {part: coefficients_in(exponent_of(part.ordered[0][0]), "x1")[1:] for part in profile.summands()}
    return total(part * (1 + sign_of(rate[0]) if rate else 1) for part, rate in rates.items())


def completion_of(profile: Form) -> Completion | None:
    for whole, parity in product((_rising(profile), in_lowest_terms(profile * (X + 1))), (0, 1)):
        if _has_part(whole, profile, parity).proved and (weights := weights_of(whole)):
            return Completion(weights, parity)
    return None


def by_parity(question: Question) -> Membership | None:
    if (profile := profile_of(question)) is None or (completion := completion_of(profile)) is None:
        return None
    weights, parity = completion
    name, function = (
        ("even", "odd")[parity],
        in_lowest_terms(normal(question.function, region_of(question.domain))),
    )
    text = (
        f"The kernel's power series is the {name} part of another, which stands for it below. Its members "
        f"are the {name} members for that one, with the same norm."
    )
    step, series = Step("Parity", text), Series.of(function)
    with working_precision(BITS):
        if (membership := for_analytic(question, weights, series)) is None:
            return None
        coefficients = series.coefficients(_TERMS)
    if membership.code == "member":
        if stray := [n for n in range(1 - parity, _TERMS, 2) if coefficients[n] != 0]:
            return missing_power(question, stray[0], replace(step, premises=membership.steps))
        if not (met := Conditions()).check(_has_part(function, function, parity).saying(f"$f$ is {name}")):
            return None
        step = replace(step, conditions=met)
    return replace(membership, steps=[step, *membership.steps], is_dense=False)
