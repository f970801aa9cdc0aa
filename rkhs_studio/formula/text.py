"""Writes a tree, such as the exact number 1/20 or 2*pi, as text that the formula language reads back."""

from decimal import Decimal
from fractions import Fraction

from rkhs_studio.formula.tree import Bound, Call, Named, Node, Number, Symbol, negated
from rkhs_studio.words import tuple_text

_OPERATORS = {"add": "+", "mul": "*", "div": "/", "pow": "^"}
_OPERATORS |= {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}


def plain_text(node: Node) -> str:
    """The tree as a user would type it."""
    match node:
        case Number(value):
            is_long = value.denominator > 1000 or abs(value) >= 10**16
            is_short_decimal = is_long and abs(value) < 1e300 and _is_decimal(value)
            return repr(float(value)) if is_short_decimal else _ratio(value)
        case Symbol(name):
            return name
        case Bound("max" | "min" as kind, term, index, first, last):
            return f"({kind}_{{{index}={plain_text(first)}}}^{{{plain_text(last)}}}({plain_text(term)}))"
        case Bound(kind, term, index, first, last):
            return f"{kind}({plain_text(term)},{index},{plain_text(first)},{plain_text(last)})"
        case Named(name, arguments):
            return f"{name}({', '.join(f'{key}={plain_text(value)}' for key, value in arguments)})"
        case Call("add", (first, *rest)):
            signed = [(" - ", u) if (u := negated(arg)) else (" + ", arg) for arg in rest]
            return "".join(sign + _operand(arg, in_sum=True) for sign, arg in [("", first), *signed])
        case Call("coordinate", (source, position)):
            return f"({plain_text(source)})_({plain_text(position)})"
        case Call("vector", args):
            return f"[{','.join(map(plain_text, args))}]"
        case Call("neg", (inner,)):
            return "-" + _operand(inner)
        case Call(name, args) if name in _OPERATORS:
            return _OPERATORS[name].join(map(_operand, args))
        case Call(name, args):
            return f"{name}({','.join(map(plain_text, args))})"
    raise TypeError(f"{node} is not a scalar tree")


def _ratio(value: Fraction) -> str:
    top, bottom = map(Decimal, value.as_integer_ratio())  # Python refuses to write a very long int.
    return f"{top}" if bottom == 1 else f"{top}/{bottom}"


def _is_decimal(value: Fraction) -> bool:
    return Fraction(repr(float(value))) == value


def _operand(node: Node, in_sum: bool = False) -> str:
    text = plain_text(node)
    looser = {*_OPERATORS, "neg"} - ({"mul", "div", "pow"} if in_sum else set())
    is_tight = isinstance(node, Named | Bound) or (isinstance(node, Call) and node.name not in looser)
    return text if text.isalnum() or is_tight else f"({text})"


def point_text(point: tuple[Node, ...]) -> str:
    """An exact point, for a sentence."""
    return tuple_text(list(map(plain_text, point)))
