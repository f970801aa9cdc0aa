"""Integrals over one analytic piece: in closed form from antiderivatives, or else in balls."""

import math
from fractions import Fraction

from rkhs_studio.calculus import (
    FORM_ZERO,
    SECOND,
    FeasibleSet,
    Form,
    Intractable,
    Monomial,
    Rational,
    differentiated,
    exponent_of,
    is_analytic,
    limit,
    logarithm,
    normal,
    power,
    spend,
    term,
    to_tree,
    total,
    toward,
    variable,
)
from rkhs_studio.formula import Axis, Bound, Node, Value, balls, working_precision

_X = variable("x1")


def exact_integral(integrand: Node, axis: Axis) -> Form:
    """The integral over an open interval. Raises `Intractable` if no closed form is found."""
    region = FeasibleSet({"x1": axis})
    terms = normal(integrand, region).ordered
    primitive = to_tree(total(_antiderivative(monomial, region) * value for monomial, value in terms))
    start, stop = limit(primitive, toward(axis.start, 1)), limit(primitive, toward(axis.stop, -1))
    if start is None or stop is None:
        raise Intractable
    return stop - start


def ball_integral(integrand: Node, axis: Axis) -> Value:
    """An enclosure, by Taylor models. Raises `Intractable` where a singular or infinite end defeats them."""
    region = FeasibleSet({"x1": axis})
    tree, closure = to_tree(normal(integrand, region)), FeasibleSet({"x1": Axis(axis.start, axis.stop)})
    if math.isinf(axis.high - axis.low) or not is_analytic(tree, closure).proved:  # Saves time only.
        raise Intractable
    spend(0.1 * SECOND)
    with working_precision(64):
        return balls.evaluate(Bound("integral", tree, "x1", axis.start, axis.stop), {})


def _antiderivative(monomial: Monomial, region: FeasibleSet) -> Form:
    """For xⁿ times exponentials and waves, or times uᵖ·logᵏu, where u and all arguments are linear."""
    degree = dict(monomial).get(_X.atoms[0], 0)
    degree = int(degree) if degree > 0 and degree.denominator == 1 else 0
    factor = term([(part, p) for part, p in monomial if not part.variables])
    rest = term([*((part, p) for part, p in monomial if part.variables), (_X.atoms[0], -degree)])
    form = FORM_ZERO
    for k in range(degree + 1):  # By parts.
        rest = total(_primitive(part, region) * value for part, value in rest.ordered)
        form += _X ** (degree - k) * rest * ((-1) ** k * math.perm(degree, k))
    return form * factor


def _slope(line: Form) -> Form:
    """A slope that is 0 in disguise divides by 0, and the result then has no enclosure."""
    if (slope := differentiated(line, "x1")).variables:
        raise Intractable
    return slope


def _primitive(monomial: Monomial, region: FeasibleSet) -> Form:
    moving = tuple((part, p) for part, p in monomial if part.variables)
    waves = [part.args[0] for part, p in moving if part.name in ("sin", "cos") and p == 1]
    others = [(part, p) for part, p in moving if part.name != "exp"]
    if moving and len(waves) == len(others):
        # g = exp(ax)·sin(bx + c) solves g″ − 2a·g′ + (a² + b²)·g = 0.
        a, b, g = _slope(exponent_of(moving)), _slope(total(waves)), term(monomial)
        return (g * a * 2 - differentiated(g, "x1")) * power(a * a + b * b, -1, region)
    return _primitive_of_powers(monomial, region)


def _primitive_of_powers(monomial: Monomial, region: FeasibleSet) -> Form:
    lines, exponent, logs = set(), Fraction(0), 0
    for part, p in (factor for factor in monomial if factor[0].variables):
        if part.name == "log" and p > 0 and p.denominator == 1:
            logs += int(p)
        elif part.name in ("x1", "base"):
            exponent += p
        else:
            raise Intractable
        lines.add(part.args[0] if part.args else _X)
    line = lines.pop() if lines else _X
    if lines:
        raise Intractable
    factor = term([(part, p) for part, p in monomial if not part.variables])
    return _power_log_primitive(line, exponent, logs, region) * factor * power(_slope(line), -1, region)


def _power_log_primitive(u: Form, exponent: Rational, logs: int, region: FeasibleSet) -> Form:
    """∫uᵖ·logᵏ|u| du."""
    log, raised = logarithm(u, region), Fraction(exponent + 1)
    if not raised:
        return log ** (logs + 1) * Fraction(1, logs + 1)
    parts = (
        log ** (logs - i) * ((-1) ** i * math.perm(logs, i) / raised ** (i + 1)) for i in range(logs + 1)
    )
    return total(parts) * power(u, raised, region)
