"""The signs that a form can have in a region, wherever it has a value. Every answer is proved."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import reduce

from rkhs_studio.calculus.algebra.display import said_of, shown
from rkhs_studio.calculus.algebra.form import Atom, Form, Monomial, Rational
from rkhs_studio.calculus.algebra.ranges import constant_sign, range_of, range_of_term
from rkhs_studio.calculus.algebra.region import ANYWHERE, FeasibleSet
from rkhs_studio.calculus.answer import Answer
from rkhs_studio.calculus.budget import Intractable, metered
from rkhs_studio.formula.functions import INCREASING, ODD

Signs = frozenset[int]
ANY: Signs = frozenset({-1, 0, 1})
NEGATIVE, ZERO_SIGN, POSITIVE = (frozenset({sign}) for sign in (-1, 0, 1))
NONNEGATIVE, NONPOSITIVE = POSITIVE | ZERO_SIGN, NEGATIVE | ZERO_SIGN
EFFORT = 4
#: The arguments beyond interval arithmetic. They are built on this module, and its package adds them.
ARGUMENTS: list[Callable[[Form, FeasibleSet, bool, int], Signs]] = []


def is_nonnegative(form: Form, region: FeasibleSet) -> Answer:
    """Whether form ≥ 0 throughout the region."""
    return _has_only(NONNEGATIVE, r"\ge", form, region)


def is_positive(form: Form, region: FeasibleSet) -> Answer:
    """Whether form > 0 throughout the region."""
    return _has_only(POSITIVE, ">", form, region)


def is_nonzero(form: Form, region: FeasibleSet) -> Answer:
    """Whether form ≠ 0 throughout the region."""
    return _has_only(NEGATIVE | POSITIVE, r"\ne", form, region)


def _has_only(allowed: Signs, relation: str, form: Form, region: FeasibleSet) -> Answer:
    """A region that is cut out by inequalities may be empty, and so refutes nothing."""
    return Answer(
        lambda: f"${shown(form, region)} {relation} 0$",
        signs(form, region, 0 not in allowed) <= allowed,
        lambda: not region.facts and signs(form, region).isdisjoint(allowed),
    )


def weak_sign(form: Form, region: FeasibleSet) -> int:
    """1 if the form is seen to be ≥ 0 throughout, −1 if ≤ 0, and otherwise 0."""
    possible = signs(form, region, about_zero=False, effort=2)
    return 1 if -1 not in possible else -1 if 1 not in possible else 0


def is_whole(form: Form, region: FeasibleSet) -> Answer:
    """Whether the form takes only whole values."""
    statement = said_of(form, region, "is a whole number")
    return Answer(statement, _is_whole(form, region), form.rational is not None)


def _is_whole(form: Form, region: FeasibleSet) -> bool:
    def is_whole_power(part: Atom, power: Rational) -> bool:
        if power.denominator != 1 or power < 0:
            return False
        if part.name in ("abs", "base"):
            return _is_whole(part.args[0], region)
        return part.name in ("floor", "gcd", "lcm", "sign", "zero") or region.axis(part.name).is_whole

    return all(
        value.denominator == 1 and all(is_whole_power(*factor) for factor in monomial)
        for monomial, value in form.terms.items()
    )


@metered(16384)
def signs(form: Form, region: FeasibleSet, about_zero: bool = True, effort: int = EFFORT) -> Signs:
    """A set that holds every sign of the form. Without `about_zero`, no work goes into ruling out 0."""
    possible = range_of(form, region).signs if form.variables else _of_constant(form)
    for fact, is_strict in region.facts:
        share = form.terms.get(fact.ordered[0][0], 0) / fact.ordered[0][1]
        if share and form == fact * share:
            possible &= {1 if share > 0 else -1, *([0] if not is_strict else [])}
    for argument in ARGUMENTS if effort else ():
        if len(possible) < 2 or not (possible >= {-1, 1} or about_zero):
            break
        try:
            possible &= argument(form, region, about_zero, effort - 1)
        except Intractable:
            continue
    return possible


def _of_constant(form: Form) -> Signs:
    sign = constant_sign(form)
    return range_of(form, ANYWHERE).signs if sign is None else frozenset({sign})


def of_product(factors: Iterable[Signs]) -> Signs:
    """The signs that a product can have, from its factors'."""
    return reduce(lambda left, right: frozenset(a * b for a in left for b in right), factors, frozenset({1}))


def of_sum(left: Signs, right: Signs) -> Signs:
    """The signs that a sum can have, from its terms'."""
    return ANY if -1 in of_product([left, right]) else frozenset(a or b for a in left for b in right)


def of_power(base: Signs, power: Rational) -> Signs:
    base = base - {0} if power < 0 else base
    if power.denominator != 1:
        return base - {-1} or ANY
    return (base if power % 2 else frozenset(map(abs, base))) or ANY


def of_monomial(monomial: Monomial, region: FeasibleSet, about_zero: bool, effort: int) -> Signs:
    def of_atom(part: Atom) -> Signs:
        possible = range_of_term(((part, 1),), Fraction(1), region).signs
        if len(possible) < 2:
            return possible
        if part.name in ("base", "sign") or (part.name in ODD and part.name in INCREASING):
            return possible & signs(part.args[0], region, about_zero, effort)
        if part.name == "abs" and about_zero:
            return possible & of_power(signs(part.args[0], region, about_zero, effort), 2)
        if part.name == "log":
            return possible & signs(part.args[0] - 1, region, about_zero, effort)
        return possible

    return of_product(of_power(of_atom(part), power) for part, power in monomial)
