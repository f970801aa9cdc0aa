"""Writes an exact number, such as 1/20 or 2*pi, as text that the formula language reads back."""

from fractions import Fraction

from rkhs_studio.formula.tree import Bound, Call, Node, Number, Symbol

_OPERATORS = {"add": "+", "mul": "*", "div": "/", "pow": "^"}
_OPERATORS |= {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}


def plain(node: Node) -> str:
    match node:
        case Number(value):
            is_short_decimal = value.denominator > 1000 and abs(value) < 1e300 and _is_decimal(value)
            return repr(float(value)) if is_short_decimal else str(value)
        case Symbol(name):
            return name
        case Bound(kind, term, index, first, last):
            return f"{kind}({plain(term)},{index},{plain(first)},{plain(last)})"
        case Call("neg", (inner,)):
            return "-" + _operand(inner)
        case Call(name, args) if name in _OPERATORS:
            return _OPERATORS[name].join(map(_operand, args))
        case Call(name, args):
            return f"{name}({','.join(map(plain, args))})"
    raise TypeError(f"{node} is not a scalar tree")


def _is_decimal(value: Fraction) -> bool:
    return Fraction(repr(float(value))) == value


def _operand(node: Node) -> str:
    text = plain(node)
    is_function = isinstance(node, Call) and node.name not in (*_OPERATORS, "neg")
    return text if text.isalnum() or is_function else f"({text})"
