"""J(w) = Ψ(w·x₁, …, w·xₙ) + g(‖w‖) on the plane, in coordinates that suit the span S of the points."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from flint import arb

from rkhs_representer.objective.terms import BITS, Term
from rkhs_studio.arrays import Floats, Matrix, Vector
from rkhs_studio.errors import blame
from rkhs_studio.formula import working_precision
from rkhs_studio.tolerances import ROUGH, STEP_ROUNDING, TEN_DIGITS, UNIT_ROUNDING

#: With the values at two points as coordinates, w has an error of rounding over the sine of their angle.
_LEAST_SINE = 1e-4


@dataclass(frozen=True, eq=False)
class Landscape:
    """w = a·basis[0] + b·basis[1], where a is the value at one of the points.

    If S is a line, the first vector spans it and the second is a unit normal. If S is the plane, b is the
    value at another point, unless that is nearly parallel to the first: then the basis is as for a line.
    """

    loss: Term
    penalty: Term
    points: Matrix

    @cached_property
    def _leading(self) -> Matrix:
        """Independent points that span S."""
        nonzero = self.points[self.points.any(axis=1)]
        if not len(nonzero):
            return nonzero
        (x, y), (xs, ys) = nonzero[0], nonzero.T
        is_apart = abs(x * ys - y * xs) > STEP_ROUNDING * (abs(x * ys) + abs(y * xs))
        return nonzero[[0, int(is_apart.argmax())]] if is_apart.any() else nonzero[:1]

    @property
    def rank(self) -> int:
        return len(self._leading)

    @property
    def _sine(self) -> float:
        """Of the angle between the two points that span the plane."""
        return float(abs(np.linalg.det(self._leading / np.hypot(*self._leading.T)[:, None])))

    @cached_property
    def basis(self) -> Matrix:
        if self.rank == 2 and self._sine > _LEAST_SINE:
            return np.linalg.inv(self._leading).T
        x, y = self._leading[0] if self.rank else (1.0, 0.0)
        return np.array([np.array([x, y]) / (x * x + y * y), np.array([-y, x]) / np.hypot(x, y)])

    @cached_property
    def rates(self) -> Matrix:
        """The value at each point, for a unit of a and for a unit of b."""
        rates = self.points @ self.basis.T
        rates[:, self.rank :] = 0
        is_whole = abs(rates - rates.round()) < 4 * UNIT_ROUNDING * abs(self.points) @ abs(self.basis.T)
        return np.where(is_whole, rates.round(), rates)

    @property
    def constant(self) -> float:
        return self.loss.constant + self.penalty.constant

    @property
    def stretch(self) -> float:
        """The length of w for a = 1."""
        return float(np.hypot(*self.basis[0]))

    def weights(self, a: Floats | float, b: Floats | float) -> Floats:
        """w, with its coordinates along the last axis."""
        return np.asarray(np.multiply.outer(a, self.basis[0]) + np.multiply.outer(b, self.basis[1]) + 0.0)

    def loss_on_line(self, a: Floats) -> Floats:
        return self.loss(*(rate * a for rate in self.rates[:, 0]))

    def ball_on_line(self, a: arb) -> arb:
        """J less its constant where b = 0, in ball arithmetic."""
        with working_precision(BITS):
            loss = self.loss.ball(*(a * float(rate) for rate in self.rates[:, 0]))
            return loss + self.penalty.ball(abs(a) * self.stretch)

    def varying(self, a: Floats, b: Floats) -> Floats:
        """J less its constant, in the coordinates a and b."""
        with np.errstate(all="ignore"):
            values = [a * p + b * q if p and q else a * p if p else b * q for p, q in self.rates]
            first, second = (a * p + b * q for p, q in self.basis.T)
            total = self.loss(*values) + self.penalty(np.hypot(first, second))
        return np.where(np.isnan(total), np.inf, total)

    def at(self, w: Floats) -> Floats:
        """J, for w with its coordinates along the last axis."""
        with np.errstate(all="ignore"):
            values = np.moveaxis(w @ self.points.T, -1, 0)
            return self.loss(*values) + self.penalty(np.hypot(w[..., 0], w[..., 1])) + self.constant

    def projection(self, w: Vector) -> Vector:
        if self.rank != 1:
            return w * (self.rank == 2)
        return np.asarray(self.basis[0] * (w @ self._leading[0]))

    def require_finite(self) -> None:
        radii = np.r_[np.arange(41) / 4, 10 ** np.arange(1.25, 9, 0.25), 10 ** np.arange(-9.0, 0)]
        turns = np.exp(2j * np.pi * np.arange(16) / 16).round(12)
        a, b = (np.outer(radii, part).ravel() for part in (turns.real, turns.imag))
        with blame("loss"):
            self.loss.require_finite(np.c_[a, b] @ self.rates.T)
        with blame("penalty"):
            self.penalty.require_finite(radii[:, None])

    @cached_property
    def scale(self) -> float:
        """The largest ratio between the numbers of the problem, beyond which little is likely to happen."""
        sizes = [1, self.stretch, *self.loss.numbers(), *self.penalty.numbers()]
        sizes += abs(self.rates[self.rates != 0]).tolist()
        return max(sizes) / min(sizes)

    @property
    def wanted_reach(self) -> float:
        return min((1e6 * self.scale) ** 2 if self.rank == 2 else 1e9 * self.scale, 1e120)

    @cached_property
    def reach(self) -> float:
        """How far a and b are searched: well past the numbers in the formulas, while floats stay accurate."""
        ways = np.array([[1, 0], [-1, 0], [0, 1], [0, -1], [0.7, 0.6], [-0.7, -0.6]])
        ways = ways if self.rank == 2 else ways[:2]
        reach = 100.0
        while reach < self.wanted_reach:
            far = 10 * reach if reach < 1e9 else 1e4 * reach
            places = 1.2345678 * far * ways
            if not all(self._is_accurate(a, b) for a, b in places.tolist()):
                break
            reach = far
        return reach

    def _is_accurate(self, a: float, b: float) -> bool:
        """Whether floats give J here, or overflow where it does. Its parts may cancel, as in r − u."""
        values, norm = self.rates @ [a, b], float(np.hypot(*self.weights(a, b)))
        with working_precision(BITS):
            loss, penalty = self.loss.ball(*values.tolist()), self.penalty.ball(norm)
            true, size = float(loss + penalty), float(abs(loss) + abs(penalty))
        with np.errstate(all="ignore"):
            in_floats = float((self.loss(*values[:, None]) + self.penalty(np.array([norm])))[0])
        error = abs(in_floats - true) + UNIT_ROUNDING * size
        return not np.isfinite(size) or error <= TEN_DIGITS * (1 + abs(true))

    def grid(self, is_fine: bool) -> Vector:
        """Places for a or b: even steps near 0 and near the formulas' numbers, and ratios elsewhere."""
        count, per_decade = (1000, 24) if is_fine else (60, 6)
        near = np.arange(count + 1) * 10 / count if is_fine else np.arange(count + 1) / 10
        numbers = [size for size in self.loss.numbers() + self.penalty.numbers() if size < self.reach]
        least = ROUGH * min([1.0, *numbers]) / max(self.stretch, 1 / self.stretch)
        decades = np.log10(self.reach / least)
        ratios = np.geomspace(least, self.reach, int(min(decades, 30) * per_decade))
        around = [size + np.arange(-20, 21) / 4 for size in numbers[-8:] if is_fine and size > 5]
        middle = np.arange(10, 100, 0.2718 if is_fine else 100)
        half = np.concatenate([near, ratios, numbers, middle, 2.0 ** np.arange(7), *around])
        return np.asarray(np.unique(np.r_[-half, half]) + 0.0)
