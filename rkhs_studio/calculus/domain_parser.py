"""Text to a domain. The numbers in it are formulas."""

import math
import re
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, partial, reduce
from itertools import pairwise, product
from typing import Any

from flint import arb, fmpq
from lark import Lark, Token, Transformer, UnexpectedInput, v_args
from lark.exceptions import VisitError

from rkhs_studio.caches import cached
from rkhs_studio.calculus.budget import SECOND, step_limit
from rkhs_studio.calculus.points import are_equal
from rkhs_studio.errors import InputError
from rkhs_studio.formula.core import ONLY_IN_GENERAL, Formula
from rkhs_studio.formula.domains import Axis, Box, Domain, FiniteSet, Round, Simplex, value_of
from rkhs_studio.formula.enclosures import balls
from rkhs_studio.formula.enclosures.arrays import is_affordable
from rkhs_studio.formula.enclosures.intervals import span_of
from rkhs_studio.formula.enclosures.precision import working_precision
from rkhs_studio.formula.reading.clauses import Clause
from rkhs_studio.formula.reading.naming import Scope
from rkhs_studio.formula.reading.parser import expression
from rkhs_studio.formula.reading.size import MAX_DEPTH, check_length
from rkhs_studio.formula.reading.tokens import error_at, place_of
from rkhs_studio.formula.reading.words import words
from rkhs_studio.formula.scalars import in_coordinates
from rkhs_studio.formula.text import plain_text
from rkhs_studio.formula.tree import (
    COMPARISONS,
    INFINITY,
    ONE,
    ZERO,
    Bound,
    Call,
    Node,
    Number,
    call,
    minus,
    variables,
    walk,
)
from rkhs_studio.tolerances import TINY, UNIT_ROUNDING

MAX_DIMENSION = 100
MAX_POINTS = 5000
#: Enough to tell 1 from 1 + 1e-1000, the smallest number that can be typed.
_BITS = 4096
_QUICK_BITS = 128
_PLACEHOLDER = 97

#: Parentheses with anything balanced inside, to the depth that a formula may have.
_GROUP = reduce(lambda inner, _: rf"\((?:[^()]|{inner})*\)", range(MAX_DEPTH), r"\([^()]*\)")
_COORDINATE = rf"(?:[^(),]|{_GROUP})+"
_GRAMMAR = r"""
start: factor (_TIMES factor)* | ROUND "(" COUNT ")" -> round | "S" (_POWER COUNT | RAISED) -> surface
?factor: set | set (_POWER COUNT | RAISED) -> power
?set: LEFT VALUE _COMMA VALUE RIGHT -> interval
    | "{" point (_COMMA point)* DOTS VALUE? "}" -> integers
    | "{" point (_COMMA point)* "}" -> finite
    | LETTER MARK? -> line
?point: VALUE | POINT
_TIMES: /[x×*]/
_POWER: /\^|\*\*/
_COMMA: ","
DOTS.2: /,?\s*(\.\.\.?|…)\s*,?/
LEFT: /[\[(]/
RIGHT: /[\])]/
LETTER: /[RrZzNnℝℤℕ]/
MARK.3: /[_^]?\s*(\+\+|[+₊⁺])|_\s*0|₀|\^\s*\*|_\s*(>|>=|≥)\s*0/
ROUND.2: /ball|sphere|simplex/i
COUNT: /[0-9]{1,6}/
RAISED: /[²³⁴⁵⁶⁷⁸⁹]/
POINT.2: /\(<coordinate>(?:,<coordinate>)+\)/
VALUE: (/[^\s,.…()\[\]{}]/ | INNER) (/[^,.…()\[\]{}]/ | INNER | BRACED)*
INNER: /\.(?!\.)|<group>/
BRACED: /\{([^{}]|\{[^{}]*\})*\}/
%ignore /\s+/
""".replace("<coordinate>", _COORDINATE).replace("<group>", _GROUP)
_EXAMPLES = "Write a domain like [0,1], R+, R^2, [0,1]x[0,2], {-1,0,1}, {1..20}, N, Z, ball(2) or sphere(3)."
#: LaTeX's spellings and the plain ones, which are padded so that every place in the text stays.
_SPELLINGS = (
    (r"\$|\\(?:left|right|[bB]igg?[lr]?)(?![a-z])|\\[,;! ]|\\(?=[{}])", ""),
    (r"\\math(?:bb|bf|rm)\s*(?:\{(\w)\}|(\w))", r"\1\2"),
    (r"\\times", "×"),
    (r"\\[lc]?dots", "…"),
    (r"\\geq?(?![a-z])", "≥"),
    (r"(?<=[RZNSℝℤℕ\])}+])(\s*[_^])\s*\{([\w\s+*>=≥]*)\}", r"\1\2"),
)
#: A letter in the place of the dimension.
_ANY_DIMENSION = re.compile(
    r"(?:(?<=\^)|(?<=\*\*))\s*([a-zA-Z])(?=\s*(?:$|[x×*]))|(?:(?<=ball\()|(?<=sphere\()|(?<=simplex\())\s*([a-zA-Z])(?=\s*\))"
)
_MINUS_INFINITY = call("neg", INFINITY)


@cache
def _lark() -> Lark:
    return Lark(_GRAMMAR, parser="lalr")


@cached(64)
def parse_domain(text: str) -> Domain:
    """The domain that a user typed, such as [0,1]^2. Bad text raises `InputError`."""
    check_length(text)
    plain = _plain(text)
    if letter := _ANY_DIMENSION.search(plain):
        message = f"Give the dimension as a number. A question about every dimension {ONLY_IN_GENERAL}"
        raise error_at(text, letter.end() - 1, message)
    try:
        return replace(_Builder(plain).transform(_lark().parse(plain)), text=text.strip())
    except UnexpectedInput as error:
        is_cut_short = getattr(getattr(error, "token", None), "type", "") == "$END"
        raise error_at(text, len(text) if is_cut_short else error.pos_in_stream or 0, _EXAMPLES) from None
    except VisitError as error:
        raise error.orig_exc from None


def _plain(text: str) -> str:
    for pattern, spelling in _SPELLINGS:
        text = re.sub(pattern, partial(_padded, spelling), text)
    return re.sub(r"S\s*\^\s*\{\s*([a-zA-Z])\s*-\s*1\s*\}", r"sphere(\1)", text)


def _padded(spelling: str, match: re.Match[str]) -> str:
    return match.expand(spelling).ljust(len(match[0]))


@dataclass(frozen=True)
class DomainFamily:
    """A domain in every dimension, such as R^d, [0,1]^d or sphere(d). `letter` stands for the dimension."""

    text: str
    letter: str

    def __str__(self) -> str:
        return self.text

    def at(self, value: int) -> Domain:
        """The domain with this number for the letter."""
        return parse_domain(" ".join(_ANY_DIMENSION.sub(str(value), _plain(self.text)).split()))

    @property
    def latex(self) -> str:
        """The dimension is a letter where the family is a power of one set, a ball, a sphere or a simplex."""
        plain = _plain(self.text).strip()
        if plain.endswith(self.letter) and len(_ANY_DIMENSION.findall(plain)) == 1 and plain.count("^") == 1:
            factors = plain.rpartition("^")[0]
            return f"{parse_domain(factors).latex}^{{{self.letter}}}"
        if plain[0] in "bs":
            return self.at(_PLACEHOLDER).latex.replace(str(_PLACEHOLDER), self.letter)
        return self.at(2).latex + r",\ \dots"


def parse_domain_or_family(text: str) -> Domain | DomainFamily:
    """As `parse_domain`, but a letter may stand for the dimension."""
    check_length(text)
    letters = {power or argument for power, argument in _ANY_DIMENSION.findall(_plain(text))}
    if len(letters) > 1:
        raise InputError("Only one letter can stand for the dimension, as in R^d.")
    if not letters:
        return parse_domain(text)
    family = DomainFamily(text.strip(), letters.pop())
    family.at(2)
    return family


def stated_domain(formula: Formula) -> Domain | DomainFamily | None:
    """The set that the formula gives its points, unless it gives none, or only a name such as 𝒳."""
    try:
        return parse_domain_or_family(formula.stated_domain)
    except InputError:
        return None


def check_stated_domain(formula: Formula, domain: Domain | DomainFamily | None) -> list[str]:
    """Refuses a domain that is not the formula's own set. The list warns of a set that was not compared."""
    if not formula.stated_domain:
        return []
    if (stated := stated_domain(formula)) is None or domain is None:
        return [f"The formula puts its points in {formula.stated_domain}, and that was passed over."]
    sizes = (2, 3) if isinstance(domain, DomainFamily) else (domain.dimension,)
    if not all(_in_dimension(stated, size) == _in_dimension(domain, size) for size in sizes):
        advice = "Make them the same, or leave the set out of the formula."
        raise InputError(
            f"The formula puts its points in {stated}, but the domain is {domain}. {advice}", "domain"
        )
    return []


def _in_dimension(domain: Domain | DomainFamily, size: int) -> Domain:
    if not isinstance(domain, DomainFamily):
        return domain
    return domain.at(max(1, size + 2 - domain.at(2).dimension))  # S^d lies in one dimension more.


@v_args(inline=True)
class _Builder(Transformer[Token, Domain]):
    def __init__(self, text: str) -> None:
        super().__init__(visit_tokens=False)
        self.text = text

    def _value(self, start: int, length: int, may_be_infinite: bool = False) -> Node:
        clause = Clause(words(self.text, start, start + length), start + length)
        node = in_coordinates(expression(self.text, clause, Scope()), 1, ())
        if may_be_infinite and node in (INFINITY, _MINUS_INFINITY):
            return node
        if variables(node) or math.isnan(value := value_of(node)):
            raise error_at(self.text, start, "This is not a number.")
        if math.isinf(value):
            raise error_at(self.text, start, "This number is too large.")
        if not (_ball(node, _QUICK_BITS).is_finite() or _ball(node, _BITS).is_finite()):
            raise error_at(self.text, start, "This cannot be shown to be a number.")
        if any(map(_may_be_at_a_step, walk(node))):
            raise error_at(self.text, start, "This number cannot be worked out: it may lie right at a step.")
        return node

    def _ends(self, *ends: Token) -> list[Node]:
        return [self._value(place_of(end), len(end), may_be_infinite=True) for end in ends]

    def interval(self, left: Token, low: Token, high: Token, right: Token) -> Domain:
        start, stop = self._ends(low, high)
        axis = Axis(start, stop, left == "[" and start != _MINUS_INFINITY, right == "]" and stop != INFINITY)
        if _compared(start, stop) >= 0:
            raise error_at(self.text, place_of(left), "An interval's left end must be below its right end.")
        if not axis.low < axis.high:
            message = "This interval is too short: its ends must differ within 16 digits. Shift it to 0."
            raise error_at(self.text, place_of(left), message)
        return Box((axis,))

    def integers(self, *parts: Token) -> Domain:
        """{1..20}, {1, 2, ..., 20} and {0, 1, ...}."""
        dots = next(at for at, part in enumerate(parts) if part.type == "DOTS")
        low, first = parts[0], [_as_whole(end) for end in self._ends(*parts[:dots])]
        start, stop = first[0], _as_whole(self._ends(parts[-1])[0]) if parts[dots + 1 :] else INFINITY
        is_counting = all(a and b and balls.exact(minus(b, a)) == 1 for a, b in pairwise(first))
        is_empty = start == INFINITY or stop == _MINUS_INFINITY
        if not start or not stop or is_empty or not is_counting or _compared(first[-1] or start, stop) > 0:
            message = "A range runs upward between whole numbers, as in {1..20}."
            raise error_at(self.text, place_of(low), message)
        return Box((Axis(start, stop, start != _MINUS_INFINITY, stop != INFINITY, is_whole=True),))

    def line(self, letter: Token, typed: Token | None = None) -> Domain:
        is_whole, is_natural = letter not in "Rrℝ", letter in "Nnℕ"
        mark = re.sub(r"[\s_^]", "", typed or "").translate(str.maketrans("₊⁺₀", "++0"))
        if not mark and not is_natural:
            return Box((Axis(_MINUS_INFINITY, INFINITY, False, False, is_whole),))
        if (mark in ("0", "*") and not is_natural) or (mark == "+" and letter in "Zzℤ"):
            message = "Books differ on this set. Write it like {0..inf}, {1..inf} or (0,inf)."
            raise error_at(self.text, place_of(letter), message)
        has_zero = mark in ("", "0", ">=0", "≥0") or (mark == "+" and not is_natural)
        start = ONE if is_whole and not has_zero else ZERO
        return Box((Axis(start, INFINITY, has_zero or is_whole, False, is_whole),))

    def _point(self, token: Token) -> tuple[Node, ...]:
        if token.type == "VALUE":
            return (self._value(place_of(token), len(token)),)
        parts = re.finditer(_COORDINATE, token[1:-1])
        return tuple(self._value(place_of(token) + 1 + part.start(), len(part[0])) for part in parts)

    def finite(self, *typed: Token) -> Domain:
        points = list(map(self._point, typed))
        if len(set(map(len, points))) > 1:
            raise InputError("Every point of a set needs the same number of coordinates.")
        spelling = _one_spelling_each([node for point in points for node in point])
        return FiniteSet(tuple(dict.fromkeys(tuple(spelling[node] for node in point) for point in points)))

    def power(self, base: Domain, count: Token) -> Domain:
        return self.start(*[base] * self._dimension(count))

    def round(self, name: Token, count: Token) -> Domain:
        size, is_sphere = self._dimension(count), name.lower() == "sphere"
        if name.lower() == "simplex":
            return Simplex(size) if size > 1 else FiniteSet(((ONE,),))
        if is_sphere and size == 1:
            return FiniteSet(((Number(Fraction(-1)),), (Number(Fraction(1)),)))
        return Round(size, is_sphere)

    def surface(self, count: Token) -> Domain:
        """S² is the sphere in R³."""
        return self.round(
            count.update(value="sphere"), count.update("COUNT", str(self._dimension(count) + 1))
        )

    def _dimension(self, count: Token) -> int:
        size = int(count) if count.type == "COUNT" else "²³⁴⁵⁶⁷⁸⁹".index(count) + 2
        if not 1 <= size <= MAX_DIMENSION:
            raise error_at(self.text, place_of(count), f"The dimension must be from 1 to {MAX_DIMENSION}.")
        return size

    def start(self, *factors: Any) -> Domain:
        if sum(factor.dimension for factor in factors) > MAX_DIMENSION:
            raise InputError(f"The dimension must be from 1 to {MAX_DIMENSION}.")
        if math.prod(map(_count, factors)) <= MAX_POINTS:
            return FiniteSet(tuple(sum(parts, ()) for parts in product(*map(_listed, factors))))
        return Box(tuple(axis for factor in factors for axis in _axes(factor)))


def _ball(node: Node, bits: int) -> arb:
    with working_precision(bits):
        return balls.ball(node)


def _may_be_at_a_step(node: Node) -> bool:
    """As sign(sin(pi)) is, where floats take the wrong side."""
    if not isinstance(node, Call | Bound) or variables(node):
        return False
    if isinstance(node, Bound):  # A finite sum's ball is wide only if one of its terms is at a step.
        tries = (_ball(node, bits) for bits in (_QUICK_BITS, _BITS))
        return is_affordable(node) and all(one.rad() > UNIT_ROUNDING * abs(one.mid()) + TINY for one in tries)
    if node.name == "where":
        return _may_be_at_a_step(call("sign", node.args[0]))
    is_step = node.name in ("floor", "sign", *COMPARISONS)
    return is_step and (ball := _ball(node, _BITS)).is_finite() and not ball.is_exact()


def _compared(first: Node, second: Node) -> int:
    """The sign of first − second. Two numbers that can be neither told apart nor proved equal are refused."""
    if first == second:
        return 0
    if first == INFINITY or second == _MINUS_INFINITY:
        return 1
    if first == _MINUS_INFINITY or second == INFINITY:
        return -1
    for bits in (_QUICK_BITS, _BITS):
        with working_precision(bits):
            if (sign := balls.sign(balls.evaluate(minus(first, second), {}))) is not None:
                return sign
    # Balls cannot show two numbers equal.
    with step_limit(SECOND):
        if are_equal((first,), (second,)).proved:
            return 0
    raise InputError(
        f"{plain_text(first)} and {plain_text(second)} may be the same point: they can be neither "
        "proved equal nor shown to be distinct. If they are equal, write both in the same way."
    )


def _one_spelling_each(numbers: list[Node]) -> dict[Node, Node]:
    """For each number, the first among those that equal it, or the first that is written as a rational."""
    enclosures = {node: _ball(node, _QUICK_BITS) for node in numbers}
    rationals: dict[Fraction, Node] = {}
    values = {node: value for node in enclosures if (value := balls.exact(node)) is not None}
    spelling = {node: rationals.setdefault(value, node) for node, value in values.items()}
    distinct = list(rationals.values())
    for node, ball in enclosures.items():
        if node not in spelling:
            near = (other for other in distinct if ball.overlaps(enclosures[other]))
            spelling[node] = next((other for other in near if not _compared(other, node)), node)
            if spelling[node] is node:
                distinct.append(node)
    return spelling


def _as_whole(node: Node) -> Node | None:
    """The number written out, if it is whole or infinite."""
    if node in (INFINITY, _MINUS_INFINITY):
        return node
    with working_precision(_BITS):
        nearest = Number(Fraction(round(span_of(balls.ball(node)).low)))
    if _compared(node, nearest):
        return None
    return node if isinstance(balls.evaluate(node, {}), fmpq) else nearest


def _whole_ends(axis: Axis) -> tuple[int, int] | None:
    """The first and the last point of an axis with finitely many."""
    low, high = balls.exact(axis.start), balls.exact(axis.stop)
    return (int(low), int(high)) if axis.is_whole and low is not None and high is not None else None


def _count(factor: Box | FiniteSet) -> float:
    if isinstance(factor, FiniteSet):
        return len(factor.exact)
    ends = map(_whole_ends, factor.axes)
    return math.prod(float(min(pair[1] - pair[0] + 1, 10**300)) if pair else math.inf for pair in ends)


def _listed(factor: Box | FiniteSet) -> tuple[tuple[Node, ...], ...]:
    if isinstance(factor, FiniteSet):
        return factor.exact
    ranges = [range(low, high + 1) for low, high in filter(None, map(_whole_ends, factor.axes))]
    return tuple(tuple(Number(Fraction(value)) for value in point) for point in product(*ranges))


def _axes(factor: Box | FiniteSet) -> tuple[Axis, ...]:
    if isinstance(factor, Box):
        return factor.axes
    ranges = [Axis(Number(span.low), Number(span.high), is_whole=True) for span in factor.spans()]
    values = (balls.exact(node) for point in factor.exact for node in point)
    is_whole = all(value is not None and value.denominator == 1 for value in values)
    if not is_whole or _count(Box(tuple(ranges))) != len(factor.exact):
        raise InputError(
            f"A product with a listed set must be finite, with at most {MAX_POINTS:,} points, "
            "unless that set is a range of whole numbers."
        )
    return tuple(ranges)
