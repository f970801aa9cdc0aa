"""f(κ) is PSD if κ is, and f is a power series with coefficients ≥ 0 that converges on κ's diagonal."""

import math
from collections.abc import Iterator
from fractions import Fraction

from rkhs_studio.calculus.algebra.defined import cannot_jump, is_defined
from rkhs_studio.calculus.algebra.display import shown
from rkhs_studio.calculus.algebra.factoring import is_identical, least_powers
from rkhs_studio.calculus.algebra.form import (
    FORM_ONE,
    FORM_ZERO,
    Atom,
    Form,
    Monomial,
    Rational,
    exponent_of,
    term,
    variable,
)
from rkhs_studio.calculus.algebra.functions import exponential, shortened
from rkhs_studio.calculus.algebra.normal import differentiated, on_diagonal, substituted
from rkhs_studio.calculus.algebra.profiles import T, dot_product, dot_profile
from rkhs_studio.calculus.algebra.ranges import range_of
from rkhs_studio.calculus.algebra.region import FeasibleSet, interior, interval
from rkhs_studio.calculus.algebra.signs import is_nonnegative, is_positive
from rkhs_studio.calculus.algebra.writing import to_tree
from rkhs_studio.calculus.answer import Answer
from rkhs_studio.calculus.budget import SECOND, attempt
from rkhs_studio.formula.domains import Axis
from rkhs_studio.formula.tree import Node
from rkhs_studio.kernels.psd.rules.claim import PsdClaim
from rkhs_studio.kernels.psd.rules.conditions import SideConditions
from rkhs_studio.kernels.psd.rules.proof import Fact

_VARIABLE = variable(T)
_MAX_DERIVATIVES, _MAX_JOINED = 6, 3
_FOR_A_SERIES = SECOND / 4
_SHOWN_DEGREE, _SHOWN_TERMS, _MAX_SHOWN = 5, 3, 4


def reaches(kernel: Form, region: FeasibleSet, takes_limit: bool = False) -> Iterator[Axis]:
    """Intervals about 0 that hold a PSD kernel's values. By Cauchy–Schwarz, its diagonal tells.

    A limit may reach a bound that no value does.
    """
    diagonal = on_diagonal(kernel, region)
    high, has_high = range_of(diagonal, region).ends[1]
    if high > 0:
        is_closed = has_high or (takes_limit and high < math.inf)
        yield interval(-high, high, is_closed, is_closed)
    if high >= 1 and is_nonnegative(FORM_ONE - diagonal, region).proved:
        is_closed = takes_limit or not is_positive(FORM_ONE - diagonal, region).proved
        yield interval(-1, 1, is_closed, is_closed)


def series_fact(
    subject: Form | Node, function: Form, inner: Fact, axis: Axis, divisor: int = 0
) -> Fact | None:
    """For f = function / t^divisor, where the function has a value on the whole axis."""
    inside = inner.region.with_axis(T, interior(axis))
    given = SideConditions()
    is_series = cannot_jump(to_tree(function)) and bool(
        attempt(_FOR_A_SERIES, lambda: is_absolutely_monotone(function, inside, _MAX_DERIVATIVES))
    )
    said = rf"$f$ is a power series with coefficients $\ge 0$ on ${axis.latex}$"
    if not given.check(Answer(said, is_series)):
        return None
    derivative = function
    for _ in range(divisor):
        if not is_identical(_at_zero(derivative, inside), FORM_ZERO).proved:
            return None
        derivative = differentiated(derivative, T, inside)
    text = shown(function * term([(_VARIABLE.atoms[0], -divisor)]), inner.region)
    text += _first_terms(function, inside, divisor)
    reason = (
        rf"it is $f(@0)$ for $f(t) = {text}$. By Cauchy–Schwarz, $@0$ has its values in ${axis.latex}$, "
        "as its diagonal does. So it is a limit of sums of powers of $@0$."
    )
    return Fact(subject, inner.region, "Power series", reason, (inner,), given)


def _first_terms(function: Form, region: FeasibleSet, divisor: int) -> str:
    """ "= 1 + t²/2 + …", for a short formula whose series goes on."""
    terms: list[str] = []
    for n in range(_SHOWN_DEGREE + 1):
        if not function or len(function.terms) > _MAX_SHOWN or len(terms) == _SHOWN_TERMS:
            break
        if coefficient := _at_zero(function, region) * Fraction(1, math.factorial(n)):
            terms.append(shown(coefficient * term([(_VARIABLE.atoms[0], n - divisor)]), region))
        function = differentiated(function, T, region)
    return rf" = {' + '.join(terms)} + \cdots" if function and len(terms) > 1 else ""


def by_series_in_dot_product(claim: PsdClaim) -> Fact | None:
    if (profile := dot_profile(claim.form, claim.region)) is None:
        return None
    dot = dot_product(claim.form)
    divisor = math.ceil(max(-least_powers(profile).get(_VARIABLE.atoms[0], 0), 0))
    if divisor > _MAX_DERIVATIVES or not (inner := claim.psd(dot)):
        return None
    for axis in reaches(dot, claim.region):
        region = claim.region.with_axis(T, axis)
        function = substituted(profile, {}, region) * _VARIABLE**divisor
        if is_defined(to_tree(function), region).proved and (
            fact := series_fact(claim.form, function, inner, axis, divisor)
        ):
            return fact
    return None


def _at_zero(function: Form, region: FeasibleSet) -> Form:
    return substituted(function, {T: FORM_ZERO}, region)


def is_absolutely_monotone(function: Form, region: FeasibleSet, derivatives: int) -> bool:
    """Whether f is, on the open interval, the sum of a power series with coefficients ≥ 0."""
    if any(part.name == "abs" and T in part.variables for part in function.walk()):
        return False
    if all(_is_monotone_term(*item, region) for item in _without_mirrored(function, region).terms.items()):
        return True
    is_quotient = len(function.terms) <= _MAX_JOINED and any(part.name == "base" for part in function.atoms)
    short = shortened(function, region) if is_quotient else function
    if short != function and all(_is_monotone_term(*item, region) for item in short.terms.items()):
        return True
    return (
        derivatives > 0
        and is_nonnegative(_at_zero(function, region), region).proved
        and is_absolutely_monotone(differentiated(function, T, region), region, derivatives - 1)
    )


def _rises_monotonely(function: Form, region: FeasibleSet) -> bool:
    return is_absolutely_monotone(function - _at_zero(function, region), region, 2)


def _without_mirrored(function: Form, region: FeasibleSet) -> Form:
    """Drops b·exp(−E) beside a·exp(E) with a ≥ |b|: together they are a sum of cosh E and sinh E."""
    for monomial, value in function.ordered:
        exponent = exponent_of(tuple(factor for factor in monomial if T in factor[0].variables))
        if exponent and not _at_zero(exponent, region) and is_absolutely_monotone(exponent, region, 0):
            mirrored = (term(monomial) * exponential(exponent * -2, region)).ordered[0][0]
            if abs(share := function.terms.get(mirrored, Fraction(0))) <= value:
                function -= term(mirrored, share)
    return function


def _is_monotone_term(monomial: Monomial, value: Fraction, region: FeasibleSet) -> bool:
    moving = tuple(factor for factor in monomial if T in factor[0].variables)
    weight = term([factor for factor in monomial if factor not in moving], value)
    exponent = exponent_of(moving)
    return (
        is_nonnegative(weight, region).proved
        and (not exponent or _rises_monotonely(exponent, region))
        and all(_is_monotone_power(part, p, region) for part, p in moving if part.name != "exp")
    )


def _is_monotone_power(part: Atom, p: Rational, region: FeasibleSet) -> bool:
    is_count = isinstance(p, int) and p > 0
    if not part.args:
        return is_count
    inner = part.args[0]
    if part.name == "base" and p < 0:
        return is_positive(inner, region).proved and _rises_monotonely(-inner, region)
    if part.name == "cos" and p < 0:  # The derivative of −log cos is tan.
        is_in_reach = not _at_zero(inner, region) and is_positive(term([(part, 1)]), region).proved
        return is_in_reach and is_absolutely_monotone(inner, region, 2)
    if not is_count or not is_absolutely_monotone(inner, region, 2):
        return False
    is_in_reach = part.name in ("asin", "atanh") or (part.name == "tan" and not _at_zero(inner, region))
    return part.name == "base" or (is_in_reach and is_defined(to_tree(term([(part, 1)])), region).proved)
