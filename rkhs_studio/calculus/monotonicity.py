"""Whether a formula rises or falls with one of its variables, whatever the others are."""

from dataclasses import replace
from fractions import Fraction
from functools import reduce
from itertools import islice, pairwise

from rkhs_studio.calculus.algebra.defined import is_defined
from rkhs_studio.calculus.algebra.display import said_of
from rkhs_studio.calculus.algebra.normal import tree_signs
from rkhs_studio.calculus.algebra.region import FeasibleSet, interior
from rkhs_studio.calculus.algebra.signs import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    POSITIVE,
    ZERO_SIGN,
    Signs,
    of_product,
    of_sum,
)
from rkhs_studio.calculus.analyticity import is_analytic
from rkhs_studio.calculus.answer import Answer
from rkhs_studio.calculus.budget import metered
from rkhs_studio.calculus.continuity import is_continuous
from rkhs_studio.errors import InputError
from rkhs_studio.formula.differentiation import derivative
from rkhs_studio.formula.enclosures import balls
from rkhs_studio.formula.enclosures.precision import working_precision
from rkhs_studio.formula.functions import INCREASING
from rkhs_studio.formula.structure import has_bound
from rkhs_studio.formula.tree import COMPARISONS, Call, Node, Symbol, call, minus, variables, walk

_MAX_PARTS = 600
#: Shares of an axis at which a derivative is tried, to show that it is not 0 throughout.
_TRIALS = (Fraction(3, 7), Fraction(11, 13))
_SAMPLES = tuple(Fraction(share, 101) for share in (2, 11, 31, 47, 59, 83, 99))


def is_nondecreasing(node: Node, name: str, region: FeasibleSet) -> Answer:
    """Whether the formula never falls as the named variable rises."""
    return Answer(said_of(node, region, "is nondecreasing"), trend(node, name, region) <= NONNEGATIVE)


def is_increasing(node: Node, name: str, region: FeasibleSet) -> Answer:
    """Whether the formula rises strictly with the named variable."""
    return Answer(said_of(node, region, "is strictly increasing"), trend(node, name, region) == POSITIVE)


def is_injective(node: Node, name: str, region: FeasibleSet) -> Answer:
    """Whether points that differ in this variable alone give different values."""
    is_monotone = trend(node, name, region) in (POSITIVE, NEGATIVE)
    return Answer(said_of(node, region, "is strictly monotone"), is_monotone)


def trend(node: Node, name: str, region: FeasibleSet) -> Signs:
    """A set that holds every sign of g(b) − g(a) for a < b.

    The way from a to b may leave a sphere or a set of whole numbers, so this is asked of the whole box around
    the region. A formula that is not proved to have a value throughout that box gives `ANY`.
    """
    axes = {key: replace(axis, is_whole=False) for key, axis in region.axes.items()}
    box = FeasibleSet(axes, region.dimension)
    return _trend(node, name, box) if is_defined(node, box).proved else ANY


@metered(1024)
def _trend(node: Node, name: str, box: FeasibleSet) -> Signs:
    if name not in variables(node):
        return ZERO_SIGN
    changes = _with_cancellation(_trend_of_shape(node, name, box))
    if changes == ANY and _rises_and_falls(node, name, box):  # Saves time only.
        return ANY
    if len(changes) > 1 and is_continuous(node, box).proved and (rate := slope(node, name)):
        changes &= integrated(node, rate, name, box)
    return changes


def _rises_and_falls(node: Node, name: str, box: FeasibleSet) -> bool:
    """Whether its values at a few points show both, which no argument could then rule out."""
    if variables(node) != {name}:
        return False
    if has_bound(node):  # Saves time only.
        return False
    low, high = map(Fraction, box.axis(name).window())
    with working_precision(64):
        values = [balls.evaluate(node, {name: balls.to_value(low + (high - low) * at)}) for at in _SAMPLES]
        return {balls.sign(after - before) for before, after in pairwise(values)} >= {-1, 1}


def _with_cancellation(changes: Signs) -> Signs:
    """Where there are both rises and falls, they may add up to 0."""
    return ANY if changes >= {-1, 1} else changes


def slope(node: Node, name: str) -> Node | None:
    """The derivative, unless there is no rule for it or it is too large to reason about."""
    try:
        rate = derivative(node, name)
    except InputError:
        return None
    return None if len(list(islice(walk(rate), _MAX_PARTS))) == _MAX_PARTS else rate


def integrated(node: Node, rate: Node, name: str, box: FeasibleSet) -> Signs:
    """The signs of the integrals of a derivative of the formula, over intervals of one variable."""
    inside = box.with_axis(name, interior(box.axis(name)))
    if not is_defined(rate, inside).proved:
        return ANY
    rates = tree_signs(rate, inside)
    # The zeros of an analytic function of one variable are isolated, unless it is 0 throughout.
    if rates in (NONNEGATIVE, NONPOSITIVE) and variables(node) == {name} and is_analytic(node, inside).proved:
        low, high = map(Fraction, box.axis(name).window())
        places = [low + (high - low) * share for share in _TRIALS]
        if any(inside.axis(name).contains(at) and balls.sign(balls.ball(rate, {name: at})) for at in places):
            return rates - ZERO_SIGN
    return _with_cancellation(rates)


def _trend_of_shape(node: Node, name: str, box: FeasibleSet) -> Signs:
    def of(part: Node) -> Signs:
        return _trend(part, name, box)

    def is_fixed(part: Node) -> bool:
        return name not in variables(part)

    def is_rising_size(part: Node) -> bool:
        return tree_signs(part, box) <= NONNEGATIVE and of(part) <= NONNEGATIVE

    match node:
        case Symbol():
            return POSITIVE
        case Call("neg", (inner,)):
            return of_product([NEGATIVE, of(inner)])
        case Call("add", args):
            return reduce(of_sum, map(of, args))
        case Call("mul", args):
            moving = [arg for arg in args if not is_fixed(arg)]
            factor = tree_signs(call("mul", *filter(is_fixed, args)), box)
            if len(moving) == 1:
                return of_product([factor, of(moving[0])])
            if all(map(is_rising_size, moving)):
                return of_product([factor, NONNEGATIVE])
        case Call("div", (top, bottom)) if is_fixed(bottom):
            return of_product([of(top), tree_signs(bottom, box)])
        case Call("pow", (base, exponent)) if is_fixed(exponent) and tree_signs(base, box) <= NONNEGATIVE:
            return of_product([of(base), tree_signs(exponent, box)])
        case Call("abs", (inner,)) if tree_signs(inner, box) <= NONNEGATIVE:
            return of(inner)
        case Call("min" | "max", args):
            return frozenset().union(*map(of, args))
        case Call("floor" | "sign", (inner,)):
            return of(inner) | ZERO_SIGN
        case Call("gt" | "ge", (left, right)) | Call("lt" | "le", (right, left)):
            return of(minus(left, right)) | ZERO_SIGN
        case Call("where", (Call(test_name) as test, yes, no)) if test_name in COMPARISONS:
            # Two branches that rise make a rising function if each switch is to the higher one.
            jump = of_product([of(test), tree_signs(minus(yes, no), box)])
            return of_sum(jump, trend(yes, name, box) | trend(no, name, box)) | ZERO_SIGN
        case Call(function, (inner,)) if function in INCREASING:
            return of(inner)
    return ANY
