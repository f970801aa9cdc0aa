"""From a scalar tree to its normal form, and substitution in forms.

A normal form equals its tree at every point of the region at which the tree has a value. It may have a
value where the tree has none, as x/x does: `defined.is_defined` looks at the tree.
"""

from collections.abc import Mapping
from dataclasses import replace

from rkhs_studio.calculus.algebra.form import (
    BOUND,
    FORM_ONE,
    HALF,
    Atom,
    Form,
    Rational,
    applied,
    constant,
    exponent_of,
    product,
    term,
    total,
    variable,
)
from rkhs_studio.calculus.algebra.functions import apply, exponential, general_power, magnitude, power
from rkhs_studio.calculus.algebra.ranges import inner_product, range_of, range_of_axis
from rkhs_studio.calculus.algebra.region import ANYWHERE, MINUS_INFINITY, FeasibleSet, interval, side_of
from rkhs_studio.calculus.algebra.signs import Signs, is_nonnegative, signs
from rkhs_studio.calculus.algebra.writing import to_tree
from rkhs_studio.calculus.budget import Intractable, metered, spend
from rkhs_studio.errors import InputError
from rkhs_studio.formula import tree
from rkhs_studio.formula.differentiation import derivative
from rkhs_studio.formula.domains import Axis
from rkhs_studio.formula.enclosures.intervals import bounds
from rkhs_studio.formula.functions import PARTIAL
from rkhs_studio.formula.span import Span
from rkhs_studio.formula.tree import INFINITY, Bound, Call, Node, Number, Symbol, substitute, variables

_MAX_WRITTEN_OUT = 60
_PARTIAL = (*PARTIAL, "pow", "gcd", "lcm", "where", "matern_profile", *BOUND)


@metered(4096)
def normal(node: Node, region: FeasibleSet = ANYWHERE) -> Form:
    """The normal form. What the region shows is used: |x| is x on [0, 1], and ‖x‖ is 1 on the sphere."""
    spend()
    return _on_sphere(_normal(node, region), region)


def _normal(node: Node, region: FeasibleSet) -> Form:
    match node:
        case Number(value):
            return constant(value)
        case Symbol(name):
            return exponential(FORM_ONE, region) if node == tree.E else variable(name)
        case Bound():
            return _bound(node, region)
        case Call("add" | "mul" as name, args):
            return (total if name == "add" else product)(normal(arg, region) for arg in args)
        case Call("neg", (inner,)):
            return -normal(inner, region)
        case Call("div", (top, bottom)):
            return normal(top, region) * _raised(bottom, -1, region)
        case Call("sqrt", (inner,)):
            return _raised(inner, HALF, region)
        case Call("pow", (base, exponent)):
            form = normal(exponent, region)
            if (number := form.rational) is not None:
                return _raised(base, number, region)
            return general_power(normal(base, region), form, region)
        case Call("where", (test, yes, no)):
            truth = normal(test, region)
            if not (isinstance(test, Call) and test.name in tree.COMPARISONS):
                truth = FORM_ONE - apply("zero", (truth,), region)
            if truth.rational is not None:
                return normal(yes if truth else no, region)
            return _chosen(truth, normal(yes, region), normal(no, region))
        case Call(name, args):
            return apply(name, tuple(normal(arg, region) for arg in args), region)
    raise TypeError(f"{node} is not a scalar tree")


@metered(4096)
def tree_signs(node: Node, region: FeasibleSet) -> Signs:
    """`signs` for a tree, whose own shape may give bounds that its normal form loses."""
    low, high = bounds(node, {name: range_of_axis(region.axis(name)) for name in variables(node)})
    possible = Span(low, high).signs
    if len(possible) > 1 and isinstance(node, Call) and node.name == "where":
        possible &= tree_signs(node.args[1], region) | tree_signs(node.args[2], region)
    try:
        return possible & signs(normal(node, region), region) if len(possible) > 1 else possible
    except Intractable:
        return possible


def _raised(node: Node, exponent: Rational, region: FeasibleSet, is_absolute: bool = False) -> Form:
    """A power is taken factor by factor, before the factors are multiplied out and lost."""
    is_absolute |= exponent.denominator != 1
    match node:
        case _ if exponent == 0:
            return FORM_ONE
        case Call("mul", args):
            return product(_raised(arg, exponent, region, is_absolute) for arg in args)
        case Call("div", (top, bottom)):
            above = _raised(top, exponent, region, is_absolute)
            return above * _raised(bottom, -exponent, region, is_absolute)
        case Call("pow", (base, Number(inner))):
            return _raised(base, exponent * inner, region, is_absolute or inner.denominator != 1)
    return (magnitude if is_absolute else power)(normal(node, region), exponent, region)


def _chosen(truth: Form, yes: Form, no: Form) -> Form:
    """A branch may have no value where it is not taken. Only without that risk is the choice arithmetic."""
    if all(map(_is_total, (yes, no))):
        return truth * (yes - no) + no
    return applied("where", truth, yes, no)


def _is_total(form: Form) -> bool:
    return all(
        not part.variables
        or (part.name not in _PARTIAL and (p > 0 or part.name == "exp") and all(map(_is_total, part.args)))
        for monomial in form.terms
        for part, p in monomial
    )


def index_axis(kind: str, first: Form, last: Form, region: FeasibleSet) -> Axis:
    """An axis that holds every value of the index of a sum or an integral."""
    infinite = {normal(INFINITY): float("inf"), normal(MINUS_INFINITY): float("-inf")}
    ends = [
        e for end in (first, last) for e in ([infinite[end]] if end in infinite else range_of(end, region))
    ]
    if len(ends) == 4 and is_nonnegative(last - first, region).proved:
        ends = [ends[0], ends[3]]
    is_counted = kind == "sum" and first.rational is not None and first.rational.denominator == 1
    return replace(interval(min(ends), max(ends)), is_whole=is_counted)


def _bound(node: Bound, region: FeasibleSet) -> Form:
    first, last = normal(node.first, region), normal(node.last, region)
    low, high = first.rational, last.rational
    if node.kind == "sum" and low is not None and high is not None and high - low < _MAX_WRITTEN_OUT:
        if low.denominator != 1:
            raise Intractable
        indices = map(tree.number, range(int(low), high.__floor__() + 1))
        return total(normal(substitute(node.term, {node.variable: m}), region) for m in indices)
    # The index is named by its depth, with a mark that no variable of a user's has.
    depth = sum(isinstance(part, Bound) for part in tree.walk(node))
    index = ("m" if node.kind == "sum" else "t") + "_" + str(depth) + "'"
    inside = region.with_axis(index, index_axis(node.kind, first, last, region))
    form = normal(substitute(node.term, {node.variable: Symbol(index)}), inside)
    return applied(node.kind, form, first, last, variable(index)) if form else form


def _on_sphere(form: Form, region: FeasibleSet) -> Form:
    """On the sphere the last coordinate's square is 1 less the others'. What is left is unique."""
    if region.shape != "sphere":
        return form
    for name in "xy":
        last = variable(f"{name}{region.dimension}")
        part, rest = last.atoms[0], FORM_ONE + last**2 - inner_product(name, name, region.dimension)
        if part in form.atoms:
            forms = []
            for monomial, value in form.terms.items():
                pairs = max(dict(monomial).get(part, 0) // 2, 0)
                forms.append(term([*monomial, (part, -2 * pairs)], value) * rest**pairs)
            form = total(forms)
    return form


def substituted(form: Form, values: Mapping[str, Form], region: FeasibleSet = ANYWHERE) -> Form:
    """The form with variables replaced all at once, normal for the region in which the result lives.

    With no values, this simplifies a form for a smaller region.
    """
    used = tuple((name, values[name]) for name in sorted(form.variables) if name in values)
    return _substituted(form, used, region)


@metered(8192)
def _substituted(form: Form, values: tuple[tuple[str, Form], ...], region: FeasibleSet) -> Form:
    spend()
    given = dict(values)

    def of_atom(part: Atom) -> Form:
        if not part.args:
            return given.get(part.name, variable(part.name))
        if part.name == "where" and (truth := substituted(part.args[0], given, region)).rational is not None:
            return substituted(part.args[1 if truth else 2], given, region)
        args = tuple(substituted(arg, given, region) for arg in part.args)
        return applied(part.name, *args) if part.name in (*BOUND, "where") else apply(part.name, args, region)

    forms = []
    for monomial, value in form.terms.items():
        factors = [term([(part, p) for part, p in monomial if not part.variables], value)]
        moving = tuple((part, p) for part, p in monomial if part.variables)
        factors += [power(of_atom(part), p, region) for part, p in moving if part.name != "exp"]
        if exponent := exponent_of(moving):
            factors.append(exponential(substituted(exponent, given, region), region))
        forms.append(product(factors))
    return _on_sphere(total(forms), region)


def swapped(form: Form, region: FeasibleSet) -> Form:
    """The form with x and y exchanged."""
    other = {"x": "y", "y": "x"}
    return substituted(form, {v: variable(other[v[0]] + v[1:]) for v in form.variables if side_of(v)}, region)


def on_diagonal(form: Form, region: FeasibleSet) -> Form:
    """k(x, x)."""
    return substituted(form, {v: variable("x" + v[1:]) for v in form.variables if side_of(v) == "y"}, region)


@metered(1024)
def differentiated(form: Form, name: str, region: FeasibleSet = ANYWHERE) -> Form:
    """The derivative, wherever the form is smooth."""
    try:
        return normal(derivative(to_tree(form), name), region)
    except InputError:
        raise Intractable from None
