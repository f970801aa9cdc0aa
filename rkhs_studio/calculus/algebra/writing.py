"""From a form back to a tree."""

from fractions import Fraction

from rkhs_studio.caches import cached
from rkhs_studio.calculus.algebra.form import BOUND, HALF, Atom, Form, Monomial, exponent_of
from rkhs_studio.formula.tree import ZERO, Bound, Call, Node, Number, Symbol, call


@cached(4096)
def to_tree(form: Form) -> Node:
    """A scalar tree with the form's values. Its terms with a plus sign come first."""
    terms = sorted(form.ordered, key=lambda item: item[1] < 0)
    return call("add", *(term_tree(monomial, value) for monomial, value in terms))


def term_tree(monomial: Monomial, value: Fraction) -> Node:
    above: list[Node] = [Number(Fraction(abs(value.numerator)))] if abs(value.numerator) != 1 else []
    below: list[Node] = [Number(Fraction(value.denominator))] if value.denominator != 1 else []
    for part, power in sorted(monomial, key=lambda factor: (bool(factor[0].variables), bool(factor[0].args))):
        if part.name != "exp":
            (above if power > 0 else below).append(_power_tree(atom_tree(part), abs(Fraction(power))))
    if exponent := exponent_of(monomial):
        above.append(call("exp", to_tree(exponent)))
    tree = call("div", call("mul", *above), call("mul", *below)) if below else call("mul", *above)
    return call("neg", tree) if value < 0 else tree


def _power_tree(base: Node, power: Fraction) -> Node:
    return base if power == 1 else call("sqrt", base) if power == HALF else call("pow", base, Number(power))


def atom_tree(part: Atom) -> Node:
    args = tuple(map(to_tree, part.args))
    match part.name:
        case name if not args:
            return Symbol(name)
        case "base":
            return args[0]
        case "zero":
            return call("eq", args[0], ZERO)
        case name if name in BOUND:
            return Bound(name, args[0], part.args[3].atoms[0].name, args[1], args[2])
    return Call(part.name, args)
