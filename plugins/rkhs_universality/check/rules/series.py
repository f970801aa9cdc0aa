"""Power series with nonnegative coefficients, in x·y or in another PSD kernel."""

import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations_with_replacement

from rkhs_studio.calculus import (
    ANYWHERE,
    Atom,
    Conditions,
    FeasibleSet,
    Form,
    Rational,
    Step,
    T,
    coordinates_of,
    dot_product,
    dot_profile,
    interval,
    is_analytic,
    is_defined,
    is_polynomial,
    is_positive,
    normal,
    on_diagonal,
    range_of,
    substituted,
    to_tree,
    variable,
    weak_sign,
)
from rkhs_studio.formula import Node, Symbol, call, substitute, taylor, working_precision
from rkhs_universality.parts import is_psd, outer_functions
from rkhs_universality.subalgebra import Ask, DenseSubalgebra, defined_as, named, reaches

_MAX_ORDER = 400
_BEYOND_THE_DEGREE = 12
_PARITIES = {frozenset({0}): "even", frozenset({1}): "odd", frozenset({0, 1}): "even and odd"}


@dataclass(frozen=True)
class _Series:
    """The first `powers` that are seen to have a positive coefficient, and the `_degree_bound`."""

    powers: list[int]
    degree: int
    step: Step


def _nonnegative_series(profile: Form, kernel: Form, region: FeasibleSet) -> _Series | None:
    """None unless f is a power series with no negative coefficient, at every value of a PSD kernel.

    An analytic f(xy) that is PSD near 0 has nonnegative coefficients. By Pringsheim's theorem the series
    then converges as far as f is analytic on the positive axis, and by Abel's at the end too. Below 0 it
    equals f only as far as f is analytic there.
    """
    reach = range_of(on_diagonal(kernel, region), region).high
    if not 0 < reach < math.inf:
        return None
    least = min(max(range_of(kernel, region).low, -reach), Fraction(0))
    closed = ANYWHERE.with_axis(T, interval(least, reach))
    inside = ANYWHERE.with_axis(T, interval(least, reach, has_low=least == 0, has_high=False))
    simplified = substituted(profile, {}, closed)
    degree = _degree_bound(simplified)
    if degree is None or degree > _MAX_ORDER:
        return None
    tree, conditions = to_tree(simplified), Conditions()
    near_zero = ANYWHERE.with_line(interval(Fraction(0), min(reach, Fraction(1)) / 2))
    of_product = substitute(tree, {T: call("mul", Symbol("x1"), Symbol("y1"))})
    has_value = "$f$ has a value from 0 to each value of its argument"
    analytic = "it is analytic there, but perhaps at the ends"
    if not (
        conditions.check(is_defined(tree, closed).saying(has_value))
        and conditions.check(is_analytic(tree, inside).saying(analytic))
        and conditions.check(is_psd(of_product, near_zero).saying("$f(xy)$ is PSD near 0"))
    ):
        return None
    with working_precision(300):
        coefficients = taylor(tree, T, 0, degree + _BEYOND_THE_DEGREE) or []
    text = (
        "The Taylor series of $f$ at 0 has no negative coefficient, since $f(xy)$ is PSD. By Pringsheim's "
        "theorem it converges to $f$ as far as $f$ is analytic."
    )
    step = Step("Taylor series", text, defined_as("f(z)", simplified, region), conditions=conditions)
    return _Series([n for n, value in enumerate(coefficients) if value > 0], degree, step)


def _degree_bound(profile: Form) -> int | None:
    """A bound on the degree that the even or the odd part of f has if it is a polynomial.

    None unless f is made of exp, log, asin, atanh and powers of polynomials. If it is analytic, such an f
    solves a linear differential equation, so its coefficients obey a recurrence: if those of one parity do
    not end, the gaps between the ones that are not 0 are bounded. One tan(ctⁿ) may be there too. A part that
    holds it has poles and goes on beyond them, so by Fabry's gap theorem its powers are still dense enough.
    """
    if sum(part.name == "tan" for part in profile.atoms) > 1:
        return None
    moving = [[factor for factor in monomial if factor[0].variables] for monomial in profile.terms]
    if not all(_is_admitted(*factor) for monomial in moving for factor in monomial):
        return None
    return math.floor(max((sum(_growth(*factor) for factor in monomial) for monomial in moving), default=0))


def _is_admitted(part: Atom, power: Rational) -> bool:
    if not all(map(is_polynomial, part.args)):
        return False
    if part.name == "tan" and len(part.args[0].terms) > 1:
        return False
    is_whole = isinstance(power, int) and power > 0
    return part.name in ("exp", "base") or (is_whole and part.name in (T, "log", "asin", "atanh", "tan"))


def _growth(part: Atom, power: Rational) -> Rational:
    """The power of its variable like which an algebraic factor grows."""
    if part.name not in ("base", T):
        return 0
    inner = part.args[0] if part.args else variable(T)
    return max(power, 0) * max(dict(monomial).get(variable(T).atoms[0], 0) for monomial in inner.terms)


def dot_product_rule(node: Node, region: FeasibleSet, _: Ask) -> DenseSubalgebra | None:
    """By Müntz's theorem on each line through 0, endless powers of one parity reach all of that parity."""
    form = normal(node, ANYWHERE)
    if (profile := dot_profile(form, ANYWHERE)) is None:
        return None
    product = substituted(dot_product(form), {}, region)
    if (series := _nonnegative_series(profile, product, region)) is None:
        return None
    endless = {n % 2 for n in series.powers if n > series.degree}
    if not endless:
        return None
    coordinates, conditions = tuple(variable(f"x{i}") for i in coordinates_of(form)), Conditions()
    is_one_sided = len(coordinates) == 1 and weak_sign(coordinates[0], region) != 0
    clauses = [f"its {_PARITIES[frozenset(endless)]} powers go on without long gaps"]
    # Every odd function is 0 at 0, and a constant term does not mend that on both sides of it.
    if 0 in series.powers and (0 in endless or is_one_sided):
        clauses.append("it has a constant term")
    elif not conditions.check(is_positive(on_diagonal(product, region), region)):
        return None
    generators = coordinates
    if len(endless) == 1 and not is_one_sided:
        generators = tuple(a * b for a, b in combinations_with_replacement(coordinates, 2))
    elif len(endless) == 1:
        clauses.append("the domain lies on one side of 0")
    text = (
        f"The kernel {named(node, region, 'in question')} is $f$ of "
        f"{named(product, region, 'an inner product')}. "
        f"In the series, {', and '.join(clauses)}. By Müntz's theorem it {reaches(generators, region)}."
    )
    separated = coordinates if any(n % 2 for n in series.powers) else ()
    if separated and separated != generators:
        text += " An odd power gives $x$ and $-x$ different sections."
    return DenseSubalgebra(generators, Step("Power series", text, "", [series.step], conditions), separated)


def series_of_kernel_rule(node: Node, region: FeasibleSet, ask: Ask) -> DenseSubalgebra | None:
    """An even power gives opposite sections the same image, so nothing stays `separated`."""
    for outer, inner in outer_functions(node):
        series = _nonnegative_series(normal(outer), normal(inner, region), region)
        if series and any(series.powers) and (algebra := ask(inner, region)) and algebra.generators:
            text = (
                f"The kernel {named(node, region, 'in question')} is $f$ of "
                f"{named(inner, region, 'that part')}. "
                f"Its series holds the power {next(filter(None, series.powers))} of that, beside other PSD "
                f"terms. So it {reaches(algebra.generators, region)}."
            )
            step = Step("Power series", text, premises=[algebra.step, series.step])
            return DenseSubalgebra(algebra.generators, step)
    return None
