"""Power series with nonnegative coefficients, in x·y or in another PSD kernel."""

import math
from fractions import Fraction
from itertools import combinations_with_replacement

from flint import ctx

from rkhs_studio.calculus.defined import is_defined
from rkhs_studio.calculus.form import ONE, Form, total, variable
from rkhs_studio.calculus.normal import normal, on_diagonal, substituted
from rkhs_studio.calculus.polynomial import is_polynomial
from rkhs_studio.calculus.profiles import T, coordinates_of, dot_profile
from rkhs_studio.calculus.ranges import range_of
from rkhs_studio.calculus.region import ANYWHERE, Region, interval
from rkhs_studio.calculus.signs import is_positive, side
from rkhs_studio.calculus.writing import to_tree
from rkhs_studio.formula.series import taylor
from rkhs_studio.formula.tree import Node, Symbol, call, substitute
from rkhs_studio.plugin.result import Step
from rkhs_universality.check.rules.parts import is_psd, outer_functions
from rkhs_universality.check.rules.sight import Ask, Sight, listed, shown

_MAX_ORDER = 400


def _coefficient_signs(profile: Form, diagonal: Form, region: Region) -> tuple[list[bool], int] | None:
    """Which of the first Taylor coefficients of f are positive, and a bound on the degree of any polynomial
    part. None unless all coefficients are seen to be ≥ 0, and the series to converge up to max `diagonal`.

    An analytic f(xy) that is PSD near 0 has nonnegative coefficients. By Pringsheim's theorem the series
    then converges as far as f is analytic on the positive axis, and by Abel's at the end too.
    """
    reach = range_of(diagonal, region).high
    if not 0 < reach < math.inf:
        return None
    before = ANYWHERE.with_axis(T, interval(Fraction(0), reach, has_high=False))
    degree = _degree_bound(substituted(profile, {}, before), before)
    tree = to_tree(profile)
    if (
        degree is None
        or degree > _MAX_ORDER
        or not is_defined(tree, ANYWHERE.with_axis(T, interval(0, reach))).proved
    ):
        return None
    with ctx.workprec(300):
        coefficients = taylor(tree, T, 0, degree + 12)
    near_zero = ANYWHERE.with_line(interval(Fraction(0), min(reach, Fraction(1)) / 2))
    if coefficients is None or not is_psd(
        substitute(tree, {T: call("mul", Symbol("x1"), Symbol("y1"))}), near_zero
    ):
        return None
    return [bool(value > 0) for value in coefficients], degree


def _degree_bound(profile: Form, region: Region) -> int | None:
    """A bound on the degree that the even or the odd part of f has if it is a polynomial.

    None unless f is analytic here and made of exp, log, asin, atanh and powers of polynomials. Such an f
    solves a linear differential equation, so its coefficients obey a recurrence: if those of one parity do
    not end, the gaps between the ones that are not 0 are bounded. One tan(ctⁿ) may be there too. A part that
    holds it has poles and goes on beyond them, so by Fabry's gap theorem its powers are still dense enough.
    """
    if sum(part.name == "tan" for part in profile.atoms) > 1:
        return None
    highest = Fraction(0)
    for monomial in profile.terms:
        growth = Fraction(0)
        for part, power in monomial:
            if not part.variables:
                continue
            inner = part.args[0] if part.args else variable(T)
            if not is_polynomial(inner):
                return None
            is_whole = isinstance(power, int) and power > 0
            if part.name in ("base", "log"):
                is_fit = is_positive(inner, region).proved and (is_whole or part.name == "base")
            elif part.name in ("asin", "atanh"):
                is_fit = (
                    is_whole
                    and is_positive(ONE - inner, region).proved
                    and is_positive(ONE + inner, region).proved
                )
            elif part.name == "tan":
                is_fit = is_whole and len(inner.terms) == 1
            else:
                is_fit = part.name == "exp" or (part.name == T and is_whole)
            if not is_fit:
                return None
            if part.name in ("base", T):
                growth += max(power, 0) * max(dict(m).get(variable(T).atoms[0], 0) for m in inner.terms)
        highest = max(highest, growth)
    return math.floor(highest)


def dot_product_rule(node: Node, region: Region, _: Ask) -> Sight | None:
    """By Müntz's theorem on each line through 0, endless powers of one parity reach all of that parity."""
    form = normal(node, ANYWHERE)
    if is_polynomial(form) or (profile := dot_profile(form, ANYWHERE)) is None:
        return None
    coordinates = tuple(variable(f"x{i}") for i in coordinates_of(form))
    squared = substituted(total(x * x for x in coordinates), {}, region)
    if (found := _coefficient_signs(profile, squared, region)) is None:
        return None
    is_there, degree = found
    has_even, has_odd = (
        any(is_there[n] for n in range(degree + 1, len(is_there)) if n % 2 == p) for p in (0, 1)
    )
    if not (has_even or has_odd) or not (is_there[0] or is_positive(squared, region).proved):
        return None
    is_one_sided = len(coordinates) == 1 and side(coordinates[0], region) != 0
    if (has_even and has_odd) or is_one_sided:
        seen = coordinates
    elif has_even or is_positive(squared, region).proved:
        seen = tuple(a * b for a, b in combinations_with_replacement(coordinates, 2))
    else:
        return None
    which = "even and odd" if has_even and has_odd else "even" if has_even else "odd"
    start = "It has a constant term" if is_there[0] else "The domain does not hold 0"
    text = (
        rf"This is a power series in $x \cdot y$ with no negative coefficient, and its {which} powers go on "
        f"without long gaps. {start}, so by Müntz's theorem it reaches every continuous function of "
        f"{listed(seen, region)}{', up to a factor that never vanishes' * (which == 'odd')}."
    )
    told_apart = coordinates if any(is_there[1::2]) else ()
    return Sight(seen, (Step("Power series", text, shown(node, region)),), told_apart)


def series_of_kernel_rule(node: Node, region: Region, ask: Ask) -> Sight | None:
    for outer, inner in outer_functions(node):
        found = _coefficient_signs(normal(outer), on_diagonal(normal(inner, region), region), region)
        if found and any(found[0][1:]) and (sight := ask(inner, region)) and sight.seen:
            text = (
                "A power series in that kernel, with no negative coefficient, holds a power of it as a term."
            )
            return sight.then("Power series", text, shown(node, region))
    return None
