"""The signs that a form can have in a region, wherever it has a value. Every answer is proved."""

from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache, reduce

from rkhs_studio.calculus.budget import Intractable
from rkhs_studio.calculus.form import Atom, Form, Monomial, Rational
from rkhs_studio.calculus.ranges import range_of, range_of_term
from rkhs_studio.calculus.region import Region

Signs = frozenset[int]
ANY: Signs = frozenset({-1, 0, 1})
EFFORT = 4


def is_nonnegative(form: Form, region: Region) -> bool:
    return -1 not in signs(form, region, about_zero=False)


def is_positive(form: Form, region: Region) -> bool:
    return signs(form, region) == {1}


def is_nonzero(form: Form, region: Region) -> bool:
    return 0 not in signs(form, region)


def side(form: Form, region: Region) -> int:
    """1 if the form is seen to be ≥ 0 throughout, −1 if ≤ 0, and otherwise 0."""
    found = signs(form, region, about_zero=False, effort=2)
    return 1 if -1 not in found else -1 if 1 not in found else 0


def is_whole(form: Form, region: Region) -> bool:
    """Whether the form is seen to take only whole values."""

    def is_whole_power(part: Atom, power: Rational) -> bool:
        if power.denominator != 1 or power < 0:
            return False
        if part.name in ("abs", "base"):
            return is_whole(part.args[0], region)
        return part.name in ("floor", "gcd", "lcm", "sign", "zero") or region.axis(part.name).is_whole

    return all(
        value.denominator == 1 and all(is_whole_power(*factor) for factor in monomial)
        for monomial, value in form.terms.items()
    )


@lru_cache(maxsize=16384)
def signs(form: Form, region: Region, about_zero: bool = True, effort: int = EFFORT) -> Signs:
    """A set that holds every sign of the form. Without `about_zero`, no work goes into ruling out 0."""
    from rkhs_studio.calculus.inequalities import ARGUMENTS

    found = range_of(form, region).signs
    for fact, is_strict in region.facts:
        share = form.terms.get(fact.ordered[0][0], 0) / fact.ordered[0][1]
        if share and form == fact * share:
            found &= {1 if share > 0 else -1, *[0] * (not is_strict)}
    for argument in ARGUMENTS if effort else ():
        if len(found) < 2 or not (found >= {-1, 1} or about_zero):
            break
        try:
            found &= argument(form, region, about_zero, effort - 1)
        except Intractable:
            continue
    return found


def of_product(factors: Iterable[Signs]) -> Signs:
    return reduce(lambda left, right: frozenset(a * b for a in left for b in right), factors, frozenset({1}))


def of_power(base: Signs, power: Rational) -> Signs:
    base = base - {0} if power < 0 else base
    if power.denominator != 1:
        return base - {-1} or ANY
    return (base if power % 2 else frozenset(map(abs, base))) or ANY


def of_monomial(monomial: Monomial, region: Region, about_zero: bool, effort: int) -> Signs:
    def of_atom(part: Atom) -> Signs:
        found = range_of_term(((part, 1),), Fraction(1), region).signs
        if len(found) < 2:
            return found
        if part.name in ("base", "sign", "atan", "tanh", "erf", "asin", "atanh"):
            return found & signs(part.args[0], region, about_zero, effort)
        if part.name == "abs" and about_zero:
            return found & of_power(signs(part.args[0], region, about_zero, effort), 2)
        if part.name == "log":
            return found & signs(part.args[0] - 1, region, about_zero, effort)
        return found

    return of_product(of_power(of_atom(part), power) for part, power in monomial)
