"""Text to a domain. The numbers in it are formulas."""

import math
import re
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import product
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedInput, v_args
from lark.exceptions import VisitError

from rkhs_studio.caches import cached
from rkhs_studio.errors import InputError
from rkhs_studio.formula import balls
from rkhs_studio.formula.coordinates import in_coordinates
from rkhs_studio.formula.domains import Axis, Box, Domain, FiniteSet, Round, value_of
from rkhs_studio.formula.parser import check_length, expression
from rkhs_studio.formula.tokens import error_at, place_of, scan
from rkhs_studio.formula.tree import INFINITY, Node, Number, call, variables

MAX_DIMENSION = 100
MAX_POINTS = 5000

_GRAMMAR = r"""
start: factor (_TIMES factor)* | ROUND "(" COUNT ")" -> round
?factor: set | set (_POWER COUNT | RAISED) -> power
?set: LEFT VALUE _COMMA VALUE RIGHT -> interval
    | "{" VALUE _DOTS VALUE "}" -> integers
    | "{" point (_COMMA point)* "}" -> finite
    | LETTER -> line
point: VALUE | POINT
_TIMES: /[x×*]/
_POWER: /\^|\*\*/
_COMMA: ","
_DOTS.2: /,?\s*(\.\.\.?|…)\s*,?/
LEFT: /[\[(]/
RIGHT: /[\])]/
LETTER: /[RrZzℝℤ]/
ROUND.2: /ball|sphere/i
COUNT: /[0-9]{1,6}/
RAISED: /[²³⁴⁵⁶⁷⁸⁹]/
POINT.2: /\((?:[^(),]|\([^()]*\))+(?:,(?:[^(),]|\([^()]*\))+)+\)/
VALUE: (/[^\s,.…()\[\]{}]/ | INNER) (/[^,.…()\[\]{}]/ | INNER)*
INNER: /\.(?!\.)|\((?:[^()]|\([^()]*\))*\)/
%ignore /\s+/
"""
_EXAMPLES = (
    "Write a domain like [0,1], (0,inf), R^2, [0,1]x[0,2], {-1,0,1}, {1..20}, Z, ball(2) or sphere(3)."
)
_MINUS_INFINITY = call("neg", INFINITY)


@cache
def _lark() -> Lark:
    return Lark(_GRAMMAR, parser="lalr")


@cached(64)
def parse_domain(text: str) -> Domain:
    check_length(text)
    try:
        return replace(_Builder(text).transform(_lark().parse(text)), text=text.strip())
    except UnexpectedInput as error:
        is_cut_short = getattr(getattr(error, "token", None), "type", "") == "$END"
        raise error_at(text, len(text) if is_cut_short else error.pos_in_stream or 0, _EXAMPLES) from None
    except VisitError as error:
        raise error.orig_exc from None


@v_args(inline=True)
class _Builder(Transformer[Token, Domain]):
    def __init__(self, text: str) -> None:
        super().__init__(visit_tokens=False)
        self.text = text

    def _value(self, start: int, length: int, may_be_infinite: bool = False) -> Node:
        raw = list(scan(self.text, start, start + length))
        node = in_coordinates(expression(self.text, raw, (), start + length), 1, ())
        if variables(node) or math.isnan(value := value_of(node)):
            raise error_at(self.text, start, "This is not a number.")
        if math.isinf(value) and not (may_be_infinite and node in (INFINITY, _MINUS_INFINITY)):
            raise error_at(self.text, start, "This number is too large.")
        return node

    def _ends(self, *ends: Token) -> list[Node]:
        return [self._value(place_of(end), len(end), may_be_infinite=True) for end in ends]

    def interval(self, left: Token, low: Token, high: Token, right: Token) -> Domain:
        start, stop = self._ends(low, high)
        axis = Axis(start, stop, left == "[" and start != _MINUS_INFINITY, right == "]" and stop != INFINITY)
        if not axis.low < axis.high:
            raise error_at(self.text, place_of(left), "An interval's left end must be below its right end.")
        return Box((axis,))

    def integers(self, low: Token, high: Token) -> Domain:
        start, stop = self._ends(low, high)
        axis = Axis(start, stop, start != _MINUS_INFINITY, stop != INFINITY, is_whole=True)
        is_whole = all(math.isinf(end) or end.is_integer() for end in (axis.low, axis.high))
        if not (is_whole and axis.high - axis.low >= 0):
            raise error_at(
                self.text, place_of(low), "A range runs upward between whole numbers, as in {1..20}."
            )
        return Box((axis,))

    def line(self, letter: Token) -> Domain:
        return Box((Axis(_MINUS_INFINITY, INFINITY, False, False, is_whole=letter in "Zzℤ"),))

    def point(self, found: Token) -> tuple[Node, ...]:
        if found.type == "VALUE":
            return (self._value(place_of(found), len(found)),)
        parts = re.finditer(r"(?:[^(),]|\([^()]*\))+", found[1:-1])
        return tuple(self._value(place_of(found) + 1 + part.start(), len(part[0])) for part in parts)

    def finite(self, *points: tuple[Node, ...]) -> Domain:
        if len(set(map(len, points))) > 1:
            raise InputError("Every point of a set needs the same number of coordinates.")
        distinct = {tuple(balls.exact(node) or value_of(node) for node in point): point for point in points}
        return FiniteSet(tuple(distinct.values()))

    def power(self, base: Domain, count: Token) -> Domain:
        return self.start(*[base] * self._dimension(count))

    def round(self, name: Token, count: Token) -> Domain:
        size, is_sphere = self._dimension(count), name.lower() == "sphere"
        if is_sphere and size == 1:
            return FiniteSet(((Number(Fraction(-1)),), (Number(Fraction(1)),)))
        return Round(size, is_sphere)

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


def _count(factor: Box | FiniteSet) -> float:
    if isinstance(factor, FiniteSet):
        return len(factor.exact)
    return math.prod(axis.high - axis.low + 1 if axis.is_whole else math.inf for axis in factor.axes)


def _listed(factor: Box | FiniteSet) -> tuple[tuple[Node, ...], ...]:
    if isinstance(factor, FiniteSet):
        return factor.exact
    ranges = [range(int(axis.low), int(axis.high) + 1) for axis in factor.axes]
    return tuple(tuple(Number(Fraction(value)) for value in point) for point in product(*ranges))


def _axes(factor: Box | FiniteSet) -> tuple[Axis, ...]:
    if isinstance(factor, Box):
        return factor.axes
    ranges = [Axis(Number(span.low), Number(span.high), is_whole=True) for span in factor.spans()]
    if (factor.points % 1).any() or _count(Box(tuple(ranges))) != len(factor.exact):
        raise InputError(
            f"A product with a listed set must be finite, with at most {MAX_POINTS:,} points, "
            "unless that set is a range of whole numbers."
        )
    return tuple(ranges)
