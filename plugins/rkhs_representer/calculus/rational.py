"""A formula in one variable as an exact quotient of polynomials."""

from dataclasses import dataclass
from fractions import Fraction
from functools import reduce

from flint import fmpq_poly

from rkhs_studio.caches import cached
from rkhs_studio.formula import balls
from rkhs_studio.formula.tree import Call, Node, Symbol, variables

_MAX_DEGREE = 60


@dataclass(frozen=True)
class Ratio:
    top: fmpq_poly
    bottom: fmpq_poly

    def __add__(self, other: "Ratio") -> "Ratio":
        return _reduced(self.top * other.bottom + other.top * self.bottom, self.bottom * other.bottom)

    def __mul__(self, other: "Ratio") -> "Ratio":
        return _reduced(self.top * other.top, self.bottom * other.bottom)

    def rational_zeros(self) -> list[Fraction] | None:
        """All real zeros, or None unless they are finitely many and rational."""
        if self.top == 0:
            return None
        found = [balls.to_fraction(root) for root, _ in self.top.roots()]
        real = [root for root, _ in self.top.numer().complex_roots() if root.imag.contains(0)]
        return found if len(found) == len(real) else None

    def at_infinity(self) -> int:
        """1 or −1 if it tends to that infinity as its variable grows, and 0 if it stays bounded."""
        if self.top.degree() <= self.bottom.degree():
            return 0
        return 1 if (self.top * self.bottom).leading_coefficient() > 0 else -1


def _reduced(top: fmpq_poly, bottom: fmpq_poly) -> Ratio:
    common = top.gcd(bottom)
    return Ratio(top // common, bottom // common)


@cached(4096)
def as_ratio(node: Node) -> Ratio | None:
    """None unless the formula is a rational function of one variable, with rational coefficients."""
    one, names = fmpq_poly(1), variables(node)
    if not names:
        value = balls.exact(node)
        return None if value is None else Ratio(fmpq_poly([balls.to_value(value)]), one)
    if isinstance(node, Symbol):
        return Ratio(fmpq_poly([0, 1]), one)
    if len(names) > 1 or not isinstance(node, Call):
        return None
    parts = [part for arg in node.args if (part := as_ratio(arg))]
    found = _combined(node, parts) if len(parts) == len(node.args) else None
    return found if found and found.top.degree() + found.bottom.degree() <= _MAX_DEGREE else None


def _combined(node: Call, parts: list[Ratio]) -> Ratio | None:
    first, last = parts[0], parts[-1]
    match node.name:
        case "add":
            return reduce(Ratio.__add__, parts)
        case "mul":
            return reduce(Ratio.__mul__, parts)
        case "neg":
            return Ratio(-first.top, first.bottom)
        case "div" if last.top != 0:
            return first * Ratio(last.bottom, last.top)
        case "pow" if not variables(node.args[1]) and first.top != 0:
            power = balls.exact(node.args[1])
            if power is not None and power.denominator == 1 and abs(power) <= _MAX_DEGREE:
                top, bottom = first.top ** abs(int(power)), first.bottom ** abs(int(power))
                return Ratio(top, bottom) if power >= 0 else Ratio(bottom, top)
    return None
