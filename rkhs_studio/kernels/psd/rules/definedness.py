"""Reasons why a part of a kernel has a value, where the signs of its arguments do not show it."""

import math
from contextlib import suppress
from dataclasses import dataclass

from rkhs_studio.calculus.algebra.defined import cannot_jump, is_defined
from rkhs_studio.calculus.algebra.division import cancelled
from rkhs_studio.calculus.algebra.factoring import least_powers
from rkhs_studio.calculus.algebra.form import FORM_ONE, FORM_ZERO, Form, variable
from rkhs_studio.calculus.algebra.normal import normal, on_diagonal, substituted
from rkhs_studio.calculus.algebra.polynomial import collected, is_polynomial
from rkhs_studio.calculus.algebra.profiles import (
    T,
    dot_product,
    dot_profile,
    radial_profile,
    stationary_profile,
)
from rkhs_studio.calculus.algebra.ranges import range_of
from rkhs_studio.calculus.algebra.region import ANYWHERE, FeasibleSet, interval, side_of
from rkhs_studio.calculus.algebra.separable import on_side
from rkhs_studio.calculus.algebra.signs import is_nonnegative, is_nonzero, is_positive
from rkhs_studio.calculus.algebra.writing import to_tree
from rkhs_studio.calculus.budget import Intractable
from rkhs_studio.calculus.composition import coordinates_in
from rkhs_studio.calculus.continuity import is_jump_free
from rkhs_studio.calculus.limits import limit_at
from rkhs_studio.formula.enclosures.series import taylor
from rkhs_studio.formula.span import EVERYTHING, Span
from rkhs_studio.formula.tree import (
    UNKNOWNS,
    ZERO,
    Bound,
    Call,
    Node,
    Number,
    Symbol,
    call,
    substitute,
    variables,
    walk,
)
from rkhs_studio.kernels.psd.rules.claim import Prover, PsdClaim
from rkhs_studio.kernels.psd.rules.conditions import has_length, is_continuous_on


@dataclass
class DefinednessRules:
    """Call it with a part. It notes whether it took a limit, and whether one lies off the diagonal."""

    prover: Prover
    took_limit: bool = False
    is_off_diagonal: bool = False

    def __call__(self, node: Call, region: FeasibleSet) -> bool:
        return self._by_diagonal(node, region) or (node.name == "div" and self._is_removable(node, region))

    def _by_diagonal(self, node: Call, region: FeasibleSet) -> bool:
        """A conditionally negative kernel is least, and a PSD one is greatest, on its diagonal."""
        form = normal(node.args[-1 if node.name == "div" else 0], region) + (node.name == "log1p")
        claim = PsdClaim(self.prover, form, region)
        if self.took_limit:
            return False
        if node.name in ("asin", "acos", "atanh"):
            has_sign = is_positive if node.name == "atanh" else is_nonnegative
            return bool(claim.psd(form)) and has_sign(FORM_ONE - on_diagonal(form, region), region).proved
        is_root = node.name == "pow" and isinstance(node.args[1], Number) and node.args[1].value > 0
        if node.name == "sqrt" or is_root:
            return bool(claim.negative(form)) and is_nonnegative(on_diagonal(form, region), region).proved
        return node.name in ("div", "pow", "log", "log1p", "gamma") and bool(claim.positive_negative(form))

    def _is_removable(self, node: Call, region: FeasibleSet) -> bool:
        """The quotient is a function of one quantity that is smooth where that is 0, as sin(t)/t is.

        That the formula cannot jump is for the caller to check, once a limit was taken.
        """
        if not is_solid(region):
            return False
        top, below = node.args
        if isinstance(top, Call) and top.name == "mul":  # Factors in other variables play no part.
            top = call("mul", *(factor for factor in top.args if variables(factor) & variables(below)))
        form, bottom = normal(call("div", top, below), region), normal(below, region)
        if not all(map(side_of, form.variables | bottom.variables)):
            return False
        # Then every point is a limit of others at which the quotient has a value.
        if not (_has_thin_zeros(bottom) or _has_thin_zeros(bottom**2)):
            return False
        distance = stationary_profile(form, region) or radial_profile(form, region)
        if distance is not None and _is_smooth_through_zero(distance, EVERYTHING):
            self.took_limit = True
            return True
        if _has_limit_anywhere(form, region):
            self.took_limit = self.is_off_diagonal = True
            return True
        return False


def _has_thin_zeros(form: Form, constants: FeasibleSet = ANYWHERE) -> bool:
    """Whether it is a polynomial with a coefficient that is not 0. A constant may be 0 in disguise."""
    if not is_polynomial(form):
        return False
    weights = collected(form, coordinates_in(form)).values()
    return any(is_nonzero(weight, constants).proved for weight in weights)


def cancelled_in(node: Node, region: FeasibleSet) -> Node:
    """`cancelled`, unless a parameter may make a divisor 0 at all points: no limit is taken in those."""
    if (other := cancelled(node)) == node:
        return node
    divisors = (part.args[1] for part in walk(node) if isinstance(part, Call) and part.name == "div")
    with suppress(Intractable):
        forms = (normal(one, region) for one in divisors if variables(one) - coordinates_in(one))
        if all(_is_nonzero_somewhere(form, region) for form in forms):
            return other
    return node


def _is_nonzero_somewhere(divisor: Form, region: FeasibleSet) -> bool:
    """For each value of the parameters. Only polynomials and sums of waves in one angle divide out."""
    angles = [part.args[0] for part in divisor.atoms if part.name in ("sin", "cos")]
    moving = angles[0] - on_side(angles[0], "") if angles else divisor
    return _has_thin_zeros(moving, region) or is_nonzero(divisor, region).proved


def may_jump(node: Node, region: FeasibleSet) -> bool:
    """Whether a part may jump as the points move, or have values only at some of them, as (−1)ˣ has.

    The kernels and functions of a general question are taken to be continuous, and its proof says so.
    """
    if isinstance(node, Bound):
        return bool(coordinates_in(node)) and not is_jump_free(node)
    if not isinstance(node, Call):
        return False
    outermost = Call(node.name, tuple(Symbol(T) if coordinates_in(arg) else ZERO for arg in node.args))
    is_continuous = (
        node.name in UNKNOWNS
        or cannot_jump(outermost)
        or (node.name == "pow" and is_positive(normal(node.args[0], region), region).proved)
    )
    return not is_continuous or any(may_jump(arg, region) for arg in node.args)


def is_solid(region: FeasibleSet) -> bool:
    axes = [axis for name, axis in region.axes.items() if side_of(name)]
    return region.shape != "sphere" and all(has_length(a).proved and not a.is_whole for a in axes)


def takes_limit(profile: Form, home: FeasibleSet) -> bool:
    """Whether a profile is 0/0 or the like at 0, with a finite limit. One that has lost a part without a
    value, as 1 + 0·log r has, does not count."""
    if is_defined(substitute(to_tree(profile), {T: ZERO}), home).proved:
        return False
    return limit_at(profile, T, FORM_ZERO, 1, home) is not None


def _has_limit_anywhere(form: Form, region: FeasibleSet) -> bool:
    """The denominator cancels, or the form is smooth in one coordinate or in the dot product."""
    if is_continuous_on(form, region):
        return True
    if len(form.variables) == 1:
        (name,) = form.variables
        profile, quantity = substituted(form, {name: variable(T)}), variable(name)
    else:
        profile, quantity = dot_profile(form, region) or FORM_ZERO, dot_product(form)
    return bool(profile) and _is_smooth_through_zero(profile, range_of(quantity, region))


def _is_smooth_through_zero(profile: Form, reach: Span) -> bool:
    sides = [interval(reach.low, 0, reach.has_low, False)] if reach.low < 0 else []
    sides += [interval(0, reach.high, False, reach.has_high)] if reach.high > 0 else []
    radius = variable(T)
    below = radius ** math.ceil(max(-least_powers(profile).get(radius.atoms[0], 0), 0))
    tree = call("div", to_tree(profile * below), to_tree(below))
    return (
        all(is_defined(tree, FeasibleSet({T: axis})).proved for axis in sides)
        and taylor(tree, T, 0, 1) is not None
    )
