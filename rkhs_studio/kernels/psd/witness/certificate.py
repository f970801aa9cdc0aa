"""Counterexamples, and their check in exact or ball arithmetic."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from flint import arb, ctx, fmpq

from rkhs_studio.calculus.division import on_the_diagonal
from rkhs_studio.errors import InputError
from rkhs_studio.formula import balls
from rkhs_studio.formula.balls import Value
from rkhs_studio.formula.latex import latex
from rkhs_studio.formula.text import plain
from rkhs_studio.formula.tree import Node

Point = tuple[Node, ...]


@dataclass(frozen=True)
class Witness:
    """Points and whole coefficients with cᵀKc < 0. `value` is that number, exact or to its known digits."""

    points: tuple[Point, ...]
    coefficients: tuple[int, ...]
    value: str

    def __str__(self) -> str:
        if len(self.points) == 1:
            return f"k(x, x) = {self.value} < 0 at x = {point_text(self.points[0])}"
        if len(self.points) * len(self.points[0]) > 12 or max(map(abs, self.coefficients)) > 10**6:
            return f"{len(self.points)} points give cᵀKc = {self.value} < 0"
        points, coefficients = ", ".join(map(point_text, self.points)), ", ".join(map(str, self.coefficients))
        return f"the points {points} with c = ({coefficients}) give cᵀKc = {self.value} < 0"


@dataclass(frozen=True)
class Asymmetry:
    """Two points x and y, with the different values k(x, y) and k(y, x)."""

    points: tuple[Point, Point]
    values: tuple[str, str]

    def __str__(self) -> str:
        x, y = map(point_text, self.points)
        return f"k({x}, {y}) = {self.values[0]}, but k({y}, {x}) = {self.values[1]}"


def point_text(point: Point) -> str:
    parts = [plain(node) for node in point[:6]] + ["…"] * (len(point) > 6)
    return parts[0] if len(point) == 1 else f"({', '.join(parts)})"


def point_latex(point: Point) -> str:
    parts = [latex(node) for node in point[:6]] + [r"\dots"] * (len(point) > 6)
    return parts[0] if len(point) == 1 else f"({', '.join(parts)})"


def value_text(value: Value, digits: int = 6) -> str:
    """A short rational as it is, and anything else to the digits that are known."""
    if isinstance(value, fmpq) and value.height_bits() <= 24:
        return str(value)
    known = max(1, min(digits, int(arb(value).rel_accuracy_bits() * 0.3)))
    return str(arb(value).mid().str(known, radius=False))


def entry(tree: Node, x: Point, y: Point) -> Value:
    """k(x, y), exactly if it is rational. A removable singularity takes its limit."""
    values = {
        f"{name}{i + 1}": balls.evaluate(node, {})
        for name, point in (("x", x), ("y", y))
        for i, node in enumerate(point)
    }
    found = balls.evaluate(tree, values)
    if not balls.is_finite(found):
        found = balls.ball(tree, values)
    if not balls.is_finite(found) and x == y and len(x) == 1:  # Balls do not see that log 2 − log 2 is 0.
        with suppress(InputError):
            found = balls.evaluate(on_the_diagonal(tree), values)
    return found


def _precisions(most: int) -> Iterator[int]:
    return (bits for bits in (64, 256, 1024, 4096) if bits <= most)


def certified(
    tree: Node, points: Sequence[Point], coefficients: Sequence[int], bits: int = 256
) -> Witness | None:
    """The witness, if cᵀKc is certainly negative. All of K is evaluated: it need not be symmetric."""
    kept = [(point, c) for point, c in zip(points, coefficients, strict=True) if c]
    if kept and kept[0][1] < 0:
        kept = [(point, -c) for point, c in kept]
    for precision in _precisions(bits):
        with ctx.workprec(precision):
            total = sum((entry(tree, x, y) * (a * b) for x, a in kept for y, b in kept), fmpq(0))
            if total < 0:
                return Witness(tuple(x for x, _ in kept), tuple(c for _, c in kept), value_text(total))
            if total >= 0 or not balls.is_finite(total):
                break
    return None


def certified_asymmetry(tree: Node, x: Point, y: Point, bits: int = 256) -> Asymmetry | None:
    """The two values, if k(x, y) and k(y, x) certainly differ."""
    for precision in _precisions(bits):
        with ctx.workprec(precision):
            forward, backward = entry(tree, x, y), entry(tree, y, x)
            if balls.sign(forward - backward):
                digits = 6
                while value_text(forward, digits) == value_text(backward, digits) and digits < precision:
                    digits *= 2
                return Asymmetry((x, y), (value_text(forward, digits), value_text(backward, digits)))
    return None


def rational(point: Point) -> list[Fraction | None]:
    return [balls.exact(node) for node in point]
