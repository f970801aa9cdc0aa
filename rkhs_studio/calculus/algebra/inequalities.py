"""Arguments that settle the sign of a form where interval arithmetic does not.

Each returns a set that holds every sign of the form in the region: `ANY` if it does not apply.
"""

import math
from dataclasses import replace
from fractions import Fraction
from functools import reduce

from flint import fmpq_poly

from rkhs_studio.calculus.algebra.defined import cannot_jump, is_defined
from rkhs_studio.calculus.algebra.factoring import factors, together
from rkhs_studio.calculus.algebra.form import FORM_ONE, HALF, Atom, Form, constant, term, total, variable
from rkhs_studio.calculus.algebra.normal import differentiated, normal, substituted
from rkhs_studio.calculus.algebra.polynomial import collected
from rkhs_studio.calculus.algebra.ranges import range_of, range_of_axis
from rkhs_studio.calculus.algebra.region import FeasibleSet, interior
from rkhs_studio.calculus.algebra.separable import Expansion, squares
from rkhs_studio.calculus.algebra.signs import ANY, Signs, of_monomial, of_power, of_product, signs
from rkhs_studio.calculus.algebra.writing import to_tree
from rkhs_studio.calculus.budget import depth_limit, spend
from rkhs_studio.formula.differentiation import derivative
from rkhs_studio.formula.enclosures.balls import to_ball, to_value
from rkhs_studio.formula.enclosures.intervals import bounds
from rkhs_studio.formula.span import Span

_MAX_BOXES = 60
_MAX_WAVE_TERMS, _MAX_MULTIPLE = 60, 24
_TANGENT = "w''"
#: That a slope has a value is a new question of signs, on a formula that may be larger.
_MAX_NESTED_SLOPES = 4


def _by_terms(form: Form, region: FeasibleSet, about_zero: bool, effort: int) -> Signs:
    """Terms of one sign add up to that sign."""
    effort += len(form.terms) == 1
    term_signs = []
    for monomial, value in form.terms.items():
        possible = of_monomial(monomial, region, about_zero, effort)
        term_signs.append(frozenset(s if value > 0 else -s for s in possible))
        if frozenset().union(*term_signs) >= {-1, 1} and len(form.terms) > 1:
            return ANY
    every = frozenset().union(*term_signs)
    return every if all(0 in part for part in term_signs) else every - {0}


def _by_completing_squares(form: Form, region: FeasibleSet, about_zero: bool, effort: int) -> Signs:
    """A quadratic in its atoms may be a sum of squares."""
    places = {part: i for i, part in enumerate(form.atoms)}
    matrix: dict[tuple[int, int], Fraction] = {}
    for monomial, value in form.terms.items():
        if any(power not in (1, 2) for _, power in monomial) or sum(power for _, power in monomial) > 2:
            return ANY
        i, j, *_ = [places[part] for part, power in monomial for _ in range(int(power))] + [len(places)] * 2
        matrix[i, j] = matrix[j, i] = value if i == j else value * HALF
    if not all((i, i) in matrix for i in places.values()):
        return ANY
    way = 1 if matrix[0, 0] > 0 else -1
    features = (*(term([(part, 1)]) for part in places), FORM_ONE)
    entries = {at: constant(value * way) for at, value in matrix.items()}
    if (weighted := squares(Expansion(features, entries), region)) is None:
        return ANY
    is_strict = about_zero and any(0 not in range_of(feature, region).signs for _, feature in weighted)
    return frozenset({way} if is_strict else {0, way})


def _by_factors(form: Form, region: FeasibleSet, about_zero: bool, effort: int) -> Signs:
    if len(form.terms) < 2:  # Saves time only.
        return ANY
    outside, top = together(form)
    number, monomial, sums = factors(top, completely=True) if top else (Fraction(0), (), ())
    if not number:
        return frozenset({0})
    is_unchanged = not outside and not monomial and len(sums) == 1 and sums[0][1] == 1 and top == form
    if is_unchanged:  # Saves time only.
        return ANY
    factor_signs = [of_power(signs(part, region, about_zero, effort), count) for part, count in sums]
    factor_signs.append(of_monomial(outside + monomial, region, about_zero, effort))
    return of_product([*factor_signs, frozenset({1 if number > 0 else -1})])


def _by_roots(form: Form, region: FeasibleSet, about_zero: bool, effort: int) -> Signs:
    """A polynomial in one atom keeps its sign where it has no root."""
    powers = {monomial[0][1] if monomial else 0: value for monomial, value in form.terms.items()}
    if len(form.atoms) != 1 or not all(isinstance(power, int) and 0 <= power <= 80 for power in powers):
        return ANY
    polynomial = fmpq_poly([to_value(powers.get(k, 0)) for k in range(int(max(powers)) + 1)])
    low, high = range_of(term([(form.atoms[0], 1)]), region)
    for root, _ in polynomial.complex_roots():
        is_below = low != -math.inf and root.real < to_ball(low)
        if root.imag.contains(0) and not is_below and not (high != math.inf and root.real > to_ball(high)):
            return ANY
    return frozenset({1 if polynomial(to_value(min(max(Fraction(0), low), high))) > 0 else -1})


def _by_half_angle(form: Form, region: FeasibleSet, about_zero: bool, effort: int) -> Signs:
    """With w = tan(θ/2), the waves of multiples of θ are polynomials in w over a power of 1 + w².

    That brings hidden squares to light. The form is continuous in θ, so it keeps a weak sign at θ = π too.
    """
    waves = [part for part in form.atoms if part.name in ("sin", "cos") and part.variables]
    if effort < 2 or not waves or len(form.terms) > _MAX_WAVE_TERMS:  # Saves time only.
        return ANY
    if _TANGENT in form.variables or not (counts := _multiples(waves)):
        return ANY
    w, most, terms = variable(_TANGENT), max(counts.values()), []
    for monomial, value in form.terms.items():
        match [factor for factor in monomial if factor[0] in counts]:
            case []:
                n, top = 0, FORM_ONE
            case [(part, 1)]:  # The real or the imaginary part of (1 + iw)²ⁿ.
                n, powers = counts[part], range(part.name == "sin", 2 * counts[part] + 1, 2)
                top = total(w**k * (math.comb(2 * n, k) * (-1) ** (k // 2)) for k in powers)
            case _:
                return ANY
        terms.append(
            term([f for f in monomial if f[0] not in counts], value) * top * (w**2 + 1) ** (most - n)
        )
    possible = signs(top := total(terms), region, about_zero, effort)
    leading = collected(top, w.variables).get(((w.atoms[0], 2 * most),), constant(0))  # The value at θ = π.
    return possible | (signs(leading, region, True, effort) & {0} if about_zero else {0})


def _multiples(waves: list[Atom]) -> dict[Atom, int] | None:
    """Each wave's angle as a small whole multiple of one angle. `wave` has given all the same sign."""
    first = waves[0].args[0]
    speeds = {part: part.args[0].ordered[0][1] / first.ordered[0][1] for part in waves}
    slowest = reduce(_common_measure, speeds.values())
    counts = {part: int(speed / slowest) for part, speed in speeds.items()}
    are_multiples = all(part.args[0] == first * speeds[part] for part in waves)
    return counts if are_multiples and max(counts.values()) <= _MAX_MULTIPLE else None


def _common_measure(a: Fraction, b: Fraction) -> Fraction:
    return Fraction(math.gcd(a.numerator, b.numerator), math.lcm(a.denominator, b.denominator))


def _by_cases(form: Form, region: FeasibleSet, about_zero: bool, effort: int) -> Signs:
    """An absolute value is its argument, or minus that."""
    kinks = [part.args[0] for part in form.walk() if part.name == "abs" and part.variables <= form.variables]
    if not 0 < len(set(kinks)) <= 3:
        return ANY
    possible: Signs = frozenset()
    for inner in (kinks[-1], -kinks[-1]):
        case = region.assuming(inner, is_positive=False)
        possible |= signs(substituted(form, {}, case), case, about_zero, effort)
        if possible >= {-1, 1}:  # Saves time only.
            return ANY
    return possible


@depth_limit(_MAX_NESTED_SLOPES)
def _by_slope(form: Form, region: FeasibleSet, about_zero: bool, effort: int) -> Signs:
    """A monotone function of one variable lies between its values at the ends."""
    if effort < 2:  # Saves time only.
        return ANY
    if len(form.variables) != 1 or not cannot_jump(to_tree(form)):
        return ANY
    (name,) = form.variables
    axis = region.axis(name)
    ends = range_of_axis(axis)
    inside = FeasibleSet({name: interior(axis)})
    slope = differentiated(form, name, inside)
    rise = signs(slope, inside, about_zero, effort)
    if rise >= {-1, 1}:
        return ANY
    # Signs say nothing of a stretch where the slope's formula has no value, as for √(x + |x|) left of 0.
    if not is_defined(derivative(to_tree(form), name), inside).proved:
        return ANY
    real = replace(axis, is_whole=False)
    possible, way = ANY, 1 if 1 in rise else -1
    for end, has_end, size, toward in (
        (axis.start, axis.has_start, ends.low, way),
        (axis.stop, axis.has_stop, ends.high, -way),
    ):
        closed = replace(real, has_start=True) if toward == way else replace(real, has_stop=True)
        if isinstance(size, float):  # Saves time only.
            continue
        if not is_defined(to_tree(form), FeasibleSet({name: closed})).proved:
            continue
        at_end = signs(substituted(form, {name: normal(end)}), inside, True, 1)
        if -toward not in at_end:
            can_vanish = 0 in at_end and (has_end or 0 in rise)
            possible &= {toward, *[0] * can_vanish}
    return possible


def _by_bisection(form: Form, region: FeasibleSet, about_zero: bool, effort: int) -> Signs:
    """Bounds tighten on smaller boxes."""
    box = {name: range_of_axis(region.axis(name)) for name in sorted(form.variables)}
    if effort < 3:  # Saves time only.
        return ANY
    if not 0 < len(box) < 3 or any(span.magnitude == math.inf for span in box.values()):
        return ANY
    tree, waiting, possible = to_tree(form), [box], set()
    for _ in range(_MAX_BOXES):
        spend()
        box = waiting.pop()
        low, high = bounds(tree, box)
        if low > 0 or high < 0:
            possible.add(1 if low > 0 else -1)
        else:
            name = max(box, key=lambda name: box[name].high - box[name].low)
            middle = sum(box[name]) / 2
            waiting += [box | {name: Span(box[name].low, middle)}, box | {name: Span(middle, box[name].high)}]
        if not waiting or len(possible) > 1 or len(waiting) > 10:
            break
    return ANY if waiting else frozenset(possible)


ARGUMENTS = (
    _by_terms,
    _by_completing_squares,
    _by_roots,
    _by_factors,
    _by_cases,
    _by_slope,
    _by_bisection,
    _by_half_angle,
)
