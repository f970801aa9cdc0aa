"""Typesets a tree as LaTeX, with no more parentheses than it needs."""

import re
from collections.abc import Iterator
from decimal import Context, Decimal
from fractions import Fraction

from rkhs_studio.formula.functions import SMOOTH
from rkhs_studio.formula.reading.spelling import LETTERS, is_letter, spelled, stem_and_subscript
from rkhs_studio.formula.tree import UNDEFINED, Bound, Call, Named, Node, Number, Symbol

_TEST, _SUM, _SIGNED, _PRODUCT, _FRACTION, _POWER, _ATOM = range(7)
_SIGNS = {"lt": "<", "le": r"\le", "gt": ">", "ge": r"\ge", "eq": "=", "ne": r"\ne"}
_FENCES = {"abs": ("|", "|"), "norm": (r"\Vert", r"\Vert"), "floor": (r"\lfloor", r"\rfloor")}
_FENCES |= {"ceil": (r"\lceil", r"\rceil"), "dot": (r"\langle", r"\rangle"), "fabs": ("|", "|")}
_COMMANDS = {name: f"\\{name}" for name in ("min", "max", "gcd")}
_COMMANDS |= {name: row.latex for name, row in SMOOTH.items() if row.latex}
_COMMANDS |= {name: f"\\{name}" for name in ("sec", "csc", "cot", "coth", "sum", "prod")}
_COMMANDS |= {"log2": r"\log_{2}", "log10": r"\log_{10}", "beta": r"\mathrm{B}", "angle": r"\angle"}


def latex(node: Node) -> str:
    """The tree as LaTeX."""
    return _set(node)[0]


def _within(node: Node, strength: int) -> str:
    """The node, in parentheses if it binds less tightly than its place needs."""
    text, own = _set(node)
    if isinstance(node, Call) and node.name in _SIGNS and own < strength:
        return _fenced("[", text, "]")
    return _fenced("(", text, ")") if own < strength else text


def _fenced(left: str, inside: str, right: str) -> str:
    return rf"\left{left} {inside} \right{right}"


def _name(name: str) -> str:
    stem, subscript = stem_and_subscript(name.replace("'", ""))
    return _letter(stem) + (f"_{{{_letter(subscript)}}}" if subscript else "") + "'" * name.count("'")


def _letter(name: str) -> str:
    plain = spelled(name) if len(name) == 1 else name
    if plain in LETTERS or plain == "inf":
        return r"\infty" if plain == "inf" else f"\\{plain}"
    is_short = name.isdigit() or (len(name) == 1 and name != "_")
    return name if is_short else r"\mathrm{" + name.replace("_", r"\_") + "}"


def _number(value: Fraction) -> tuple[str, int]:
    if value < 0:
        return "-" + _number(-value)[0], _SIGNED
    decimal = Context(prec=60).divide(value.numerator, value.denominator).normalize(Context(prec=60))
    if Fraction(decimal) != value:
        top, bottom = map(Decimal, value.as_integer_ratio())  # Python refuses to write a very long int.
        return rf"\frac{{{top}}}{{{bottom}}}", _FRACTION
    if -6 <= decimal.adjusted() <= 9:
        return f"{decimal:f}", _ATOM
    digits, exponent = f"{decimal:e}".split("e")
    return ("" if digits == "1" else rf"{digits} \cdot ") + f"10^{{{int(exponent)}}}", _PRODUCT


def _set(node: Node) -> tuple[str, int]:
    """The LaTeX, and how tightly it binds."""
    match node:
        case Number(value):
            return _number(value)
        case Symbol(name):
            return _name(name), _ATOM
        case Named(name, arguments):
            inside = r",\ ".join(f"{_name(key)} = {latex(value)}" for key, value in arguments)
            return _operator(name) + (_fenced("(", inside, ")") if inside else ""), _POWER
        case Bound(kind, term, index, first, last):
            low, high, body = latex(first), latex(last), _within(term, _PRODUCT)
            if kind != "integral":
                return rf"{_operator(kind)}_{{{_name(index)}={low}}}^{{{high}}} {body}", _SIGNED
            return rf"\int_{{{low}}}^{{{high}}} {body} \, d {_name(index)}", _SIGNED
    return _with_scripts(node) or _call(node.name, node.args)


def _with_scripts(node: Call) -> tuple[str, int] | None:
    match node:
        case Call("coordinate", (source, position)):
            return f"{{{_within(source, _ATOM)}}}_{{{latex(position)}}}", _ATOM
        case Call("norm", (inner, order)):
            return f"{latex(Call('norm', (inner,)))}_{{{latex(order)}}}", _ATOM
        case Call("besseli" | "besselj" | "besselk" as name, (order, argument)):
            return f"{name[-1].upper()}_{{{latex(order)}}}{_fenced('(', latex(argument), ')')}", _ATOM
        case Call("binomial", (total, chosen)):
            return rf"\binom{{{latex(total)}}}{{{latex(chosen)}}}", _ATOM
        case Call("odd_root", (inner, degree)):
            return rf"\sqrt[{latex(degree)}]{{{latex(inner)}}}", _POWER
        case Call("dim", (Symbol() as point,)):
            return rf"\dim {latex(point)}", _PRODUCT
        case Call("where"):
            return rf"\begin{{cases}} {' '.join(_rows(node))} \end{{cases}}", _SIGNED
    return None


def _rows(node: Node) -> Iterator[str]:
    """The cases of a chain of `where`."""
    while isinstance(node, Call) and node.name == "where":
        test, value, node = node.args
        yield rf"{latex(value)} & \text{{if }} {_condition(test)}" + (r" \\" if node != UNDEFINED else "")
    if node != UNDEFINED:
        yield rf"{latex(node)} & \text{{otherwise}}"


def _condition(test: Node) -> str:
    match test:
        case Call("mul", links) if all(isinstance(link, Call) and link.name in _SIGNS for link in links):
            return r",\ ".join(map(latex, links))
    return latex(test)


def _operator(name: str) -> str:
    stem, subscript = stem_and_subscript(name)
    if name not in _COMMANDS and is_letter(stem) and (subscript or len(name) == 1):  # An unknown, such as k1.
        return _name(name)
    return _COMMANDS.get(name) or r"\mathrm{" + name.replace("_", r"\_") + "}"


def _product(args: tuple[Node, ...]) -> tuple[str, int]:
    is_negative = isinstance(args[0], Call) and args[0].name == "neg"
    factors = [_within(arg, _SIGNED if is_negative and not i else _PRODUCT) for i, arg in enumerate(args)]
    rest = "".join((r" \cdot " if re.match(r"\{*(\d|\\frac)", f) else r" \, ") + f for f in factors[1:])
    return factors[0] + rest, _SIGNED if is_negative else _PRODUCT


def _call(name: str, args: tuple[Node, ...]) -> tuple[str, int]:
    first, last = args[0], args[-1]
    listed = ", ".join(map(latex, args)) if name not in ("add", "mul", "neg", "div", "pow") else ""
    match name:
        case "add":
            terms = [_within(arg, _SIGNED if i else _SUM) for i, arg in enumerate(args)]
            return terms[0] + "".join(f" - {t[1:]}" if t[0] == "-" else f" + {t}" for t in terms[1:]), _SUM
        case "neg":
            return "-" + _within(first, _PRODUCT), _SIGNED
        case "mul":
            return _product(args)
        case "div" if isinstance(first, Call) and first.name == "neg":
            return "-" + _call("div", (first.args[0], last))[0], _SIGNED
        case "div":
            return rf"\frac{{{latex(first)}}}{{{latex(last)}}}", _FRACTION
        case "pow":
            return f"{{{_within(first, _ATOM)}}}^{{{latex(last)}}}", _POWER
        case "factorial":
            return _within(first, _ATOM) + "!", _POWER
        case "sqrt":
            return rf"\sqrt{{{listed}}}", _POWER
        case "vector":
            shown = rf"{latex(first)}, {latex(args[1])}, \dots, {latex(last)}" if len(args) > 6 else listed
            return _fenced("[", shown, "]"), _ATOM
        case "log1p":
            return r"\log" + _fenced("(", f"1 + {_within(first, _PRODUCT)}", ")"), _ATOM
        case _ if name in _SIGNS:
            return f"{_within(first, _SUM)} {_SIGNS[name]} {_within(last, _SUM)}", _TEST
        case _ if name in _FENCES:
            return _fenced(_FENCES[name][0], listed, _FENCES[name][1]), _ATOM
    return _operator(name) + _fenced("(", listed, ")"), _ATOM


def tex(value: float, digits: int = 5) -> str:
    """A computed number in LaTeX. An integer keeps all its digits, as far as a float could hold them."""
    if isinstance(value, int) and abs(value) < 10**15:
        return str(value)
    mantissa, _, exponent = f"{value:.{digits}g}".replace("inf", r"\infty").partition("e")
    return rf"{mantissa} \cdot 10^{{{int(exponent)}}}" if exponent else mantissa
