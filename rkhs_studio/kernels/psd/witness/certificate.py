"""Counterexamples, and their check in exact or ball arithmetic."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from flint import arb

from rkhs_studio.calculus.budget import SECOND
from rkhs_studio.calculus.points import point_latex
from rkhs_studio.calculus.steps import Step
from rkhs_studio.formula.domains import Domain, Point
from rkhs_studio.formula.enclosures import balls
from rkhs_studio.formula.enclosures.balls import Value
from rkhs_studio.formula.enclosures.precision import working_precision
from rkhs_studio.formula.structure import has_bound
from rkhs_studio.formula.text import point_text
from rkhs_studio.formula.tree import Node
from rkhs_studio.kernels.psd.witness.cost import certificate_steps
from rkhs_studio.kernels.referee.definiteness import NegativeForm, UnequalValues
from rkhs_studio.kernels.referee.evaluation import value_at
from rkhs_studio.kernels.referee.figures import figure
from rkhs_studio.kernels.referee.stationary import form_by_differences
from rkhs_studio.tolerances import SIX_DIGITS

DIGITS = 6
_MAX_SHOWN_MATRIX, _MAX_LISTED = 4, 60
#: A guess on more than one point is checked only within these steps, unless more are granted.
MAX_CHECKING_STEPS = 15 * SECOND
_FEW_POINTS = 4


@dataclass(frozen=True)
class Witness:
    """Points and whole coefficients with cᵀKc < 0. `value` is that number, exact or to its known digits."""

    points: tuple[Point, ...]
    coefficients: tuple[int, ...]
    value: str
    is_exact: bool

    def __str__(self) -> str:
        if len(self.points) == 1:
            return f"k(x, x) = {self.value} < 0 at x = {point_text(self.points[0])}"
        if len(self.points) * len(self.points[0]) > 12 or max(map(abs, self.coefficients)) > 10**6:
            return f"{len(self.points)} points give cᵀKc = {self.value} < 0"
        points, coefficients = ", ".join(map(point_text, self.points)), ", ".join(map(str, self.coefficients))
        return f"the points {points} with c = ({coefficients}) give cᵀKc = {self.value} < 0"

    def certificate(self, kernel: Node, domain: Domain) -> NegativeForm:
        return NegativeForm(kernel, domain, self.points, self.coefficients)

    def steps(self, kernel: Node) -> tuple[Step, ...]:
        points, value = self.points, _typeset(self.value)
        if len(points) == 1:
            text = f"At $x = {point_latex(points[0])}$, $k(x,x) {_relation(self.is_exact)} {value}$."
            return (Step("Diagonal", rf"{text} A PSD kernel has $k(x,x) \ge 0$."),)
        text = f"Take the {len(points)} points and coefficients of the witness."
        if len(points) <= _MAX_LISTED:
            listed = ", ".join(f"${point_latex(point)}$" for point in points)
            coefficients = ", ".join(f"${c}$" for c in self.coefficients)
            text = f"Take the points {listed}, with the coefficients {coefficients}."
        steps = [Step("Points", text)]
        if len(points) <= _MAX_SHOWN_MATRIX and (matrix := _gram_latex(kernel, points)):
            steps.append(Step("Gram matrix", "Its entries are $k(x_i, x_j)$.", matrix, tuple(steps)))
        text = "The sign is certain: the sum was worked out in exact or ball arithmetic. So $k$ is not PSD."
        return *steps, Step(
            "Quadratic form", text, f"c^T K c {_relation(self.is_exact)} {value} < 0", steps[-1:]
        )


@dataclass(frozen=True)
class Asymmetry:
    """Two points x and y, with the different values k(x, y) and k(y, x)."""

    points: tuple[Point, Point]
    values: tuple[str, str]

    def __str__(self) -> str:
        x, y = map(point_text, self.points)
        return f"k({x}, {y}) = {self.values[0]}, but k({y}, {x}) = {self.values[1]}"

    def certificate(self, kernel: Node, domain: Domain) -> UnequalValues:
        return UnequalValues(kernel, domain, *self.points)

    def steps(self, kernel: Node) -> tuple[Step, ...]:
        (x, y), (forward, backward) = map(point_latex, self.points), map(_typeset, self.values)
        text = f"At $x = {x}$ and $y = {y}$, $k(x,y) = {forward}$ but $k(y,x) = {backward}$."
        return (Step("Symmetry", f"{text} A PSD kernel is symmetric."),)


def _typeset(number: str) -> str:
    return re.sub(r"e\+?(-?\d+)", r" \\cdot 10^{\1}", number)


def _relation(is_exact: bool) -> str:
    return "=" if is_exact else r"\approx"


def _gram_latex(kernel: Node, points: Sequence[Point]) -> str | None:
    with working_precision(64):
        values = [[value_at(kernel, x, y) for y in points] for x in points]
        entries = [[_entry_text(value, 5) for value in row] for row in values]
    if not all(map(all, entries)):
        return None
    is_exact = entries == [list(map(str, row)) for row in values]
    rows = r" \\ ".join(" & ".join(_typeset(entry or "") for entry in row) for row in entries)
    return rf"K {_relation(is_exact)} \begin{{pmatrix}} {rows} \end{{pmatrix}}"


def _entry_text(value: Value, digits: int) -> str | None:
    """A ball about 0 settles no digit, but may be 0 to many decimals."""
    return figure(value, digits) or ("0." + "0" * digits if abs(value) * 10 ** (digits + 1) < 1 else None)


def _precisions(most: int) -> Iterator[int]:
    return (bits for bits in (64, 256, 1024, 4096) if bits <= most)


def _is_hopeless(tree: Node, points: Sequence[Point], coefficients: Sequence[int], estimate: float) -> bool:
    """Sums and integrals may have balls so wide that one term leaves the form no digit."""
    with working_precision(64):
        others = list(zip(points, coefficients, strict=True))[1:_FEW_POINTS]
        terms = (arb(value_at(tree, points[0], y)) * coefficients[0] * c for y, c in others)
        return any(term.rad() > abs(estimate) / 2 for term in terms)


def _is_wide(tree: Node, value: Value, point: Point) -> bool:
    """Whether sums or integrals leave a ball far wider than rounding would, so that more bits are no help."""
    if not has_bound(tree):  # Saves time only.
        return False
    return bool(arb(value).rad() > SIX_DIGITS * (1 + abs(arb(value_at(tree, point, point)))))


def certified(
    tree: Node,
    points: Sequence[Point],
    coefficients: Sequence[int],
    bits: int = 256,
    estimate: float = math.inf,
    steps: float = MAX_CHECKING_STEPS,
) -> Witness | None:
    """The witness, if cᵀKc is certainly negative. All of K is evaluated: it need not be symmetric.

    An `estimate` of cᵀKc lets it give up early.
    """
    merged: dict[Point, int] = {}
    for point, c in zip(points, coefficients, strict=True):
        merged[point] = merged.get(point, 0) + c
    if not (kept := [(point, c) for point, c in merged.items() if c]):
        return None
    way = 1 if kept[0][1] > 0 else -1
    points, coefficients = tuple(x for x, _ in kept), tuple(way * c for _, c in kept)
    if len(points) > 1 and certificate_steps(tree, len(points)) > steps:  # Saves time only.
        return None
    if has_bound(tree) and _is_hopeless(tree, points, coefficients, estimate):  # Saves time only.
        return None
    for precision in _precisions(bits):
        with working_precision(precision):
            total = form_by_differences(tree, points, coefficients)
            if total < 0 and (value := figure(total, DIGITS)):
                return Witness(points, coefficients, value, value == str(total))
            if total >= 0 or not balls.is_finite(total):
                break
            if _is_wide(tree, total / sum(map(abs, coefficients)) ** 2, points[0]):  # Saves time only.
                break
    return None


def certified_asymmetry(tree: Node, x: Point, y: Point, bits: int = 256) -> Asymmetry | None:
    """The two values, if k(x, y) and k(y, x) certainly differ."""
    for precision in _precisions(bits):
        with working_precision(precision):
            forward, backward = value_at(tree, x, y), value_at(tree, y, x)
            if not balls.sign(forward - backward):
                if _is_wide(tree, forward - backward, x):  # Saves time only.
                    break
                continue
            for digits in (DIGITS * 2**k for k in range(9)):
                first, second = _entry_text(forward, digits), _entry_text(backward, digits)
                if first and second and first != second:
                    return Asymmetry((x, y), (first, second))
    return None
