"""The named losses, each with its dual form: loss(y, f) = max over a of (dual(y, a) − a·f)."""

from dataclasses import dataclass

import numpy as np

from rkhs_studio.arrays import Floats
from rkhs_studio.tolerances import TINY

FOR_CLASSES = ("hinge", "logistic")
FOR_NUMBERS = ("epsilon", "huber", "quantile")

_LATEX = {
    "squared": "(y-f)^2",
    "interpolate": "(y-f)^2",
    "logistic": r"\log(1+e^{-yf})",
    "hinge": r"\max(0, 1-yf)",
    "epsilon": r"\max(0, |y-f|-\varepsilon)",
    "huber": r"\mathrm{huber}_\varepsilon(y-f)",
    "quantile": r"\max(\tau(y-f), (\tau-1)(y-f))",
}


@dataclass(frozen=True)
class Loss:
    """Huber's loss is r²/2 up to |r| = ε, and ε(|r| − ε/2) beyond. For classes, y is ±1."""

    name: str
    epsilon: float = 0.1
    quantile: float = 0.5

    @property
    def latex(self) -> str:
        return _LATEX[self.name]

    @property
    def is_quadratic(self) -> bool:
        return self.name in ("squared", "interpolate")

    @property
    def is_piecewise_linear(self) -> bool:
        return self.name in ("hinge", "epsilon", "quantile")

    @property
    def tube(self) -> float:
        """The size of the residuals that cost nothing."""
        return self.epsilon if self.name == "epsilon" else 0.0

    def values(self, y: Floats, f: Floats) -> Floats:
        residual = y - f
        match self.name:
            case "logistic":
                losses = np.logaddexp(0, -y * f)
            case "hinge":
                losses = np.maximum(0, 1 - y * f)
            case "epsilon":
                losses = np.maximum(0, abs(residual) - self.epsilon)
            case "quantile":
                losses = np.maximum(self.quantile * residual, (self.quantile - 1) * residual)
            case "huber":
                inner = np.minimum(abs(residual), self.epsilon)
                losses = inner * (abs(residual) - inner / 2)
            case _:
                losses = residual**2
        return np.asarray(losses)

    def box(self, y: Floats) -> tuple[Floats, Floats]:
        """The range of each dual variable."""
        if self.name in FOR_CLASSES:
            return np.minimum(y, 0), np.maximum(y, 0)
        low, high = {
            "epsilon": (-1.0, 1.0),
            "huber": (-self.epsilon, self.epsilon),
            "quantile": (self.quantile - 1, self.quantile),
        }[self.name]
        return np.full(y.shape, low), np.full(y.shape, high)

    def gap(self, y: Floats, f: Floats, duals: Floats) -> float:
        """How far the objective can be above its minimum, if f = K·duals/2λ + b and the duals are feasible.

        It is the primal objective less the dual one, as a sum of terms that are each at least 0.
        """
        if self.name == "logistic":
            share = y * duals
            entropy = -sum(p * np.log(np.maximum(p, TINY)) for p in (share, 1 - share))
            lower = entropy - duals * f
        else:
            curvature = {"squared": 1 / 4, "huber": 1 / 2}.get(self.name, 0)
            lower = duals * (y - f) - self.tube * abs(duals) - curvature * duals**2
        return float(np.maximum(self.values(y, f) - lower, 0).sum())

    def derivatives(self, y: Floats, f: Floats) -> tuple[Floats, Floats]:
        """The first and the second derivative in f, of the logistic or Huber's loss."""
        if self.name == "huber":
            return np.clip(f - y, -self.epsilon, self.epsilon), (abs(f - y) <= self.epsilon).astype(float)
        doubt = np.exp(-np.logaddexp(0, y * f))
        return -y * doubt, doubt * (1 - doubt)
