"""What the check finds."""

from dataclasses import dataclass

import numpy as np

from rkhs_studio.arrays import Matrix, Vector
from rkhs_studio.plugin.result import Step


@dataclass(frozen=True, eq=False)
class Obstruction:
    """Points and weights with Σ wᵢ k(·, xᵢ) = 0, so that Σ wᵢ h(xᵢ) = 0 for every h of the RKHS.

    `summary` finishes the sentence "Not universal: …". `along` places the points on the domain's path,
    if they were taken from it.
    """

    points: Matrix
    weights: Vector
    summary: str
    step: Step
    along: Vector | None = None

    @property
    def shares(self) -> Vector:
        """The weights, scaled so that their sizes add up to 1."""
        return np.asarray(self.weights / abs(self.weights).sum())


@dataclass(frozen=True, eq=False)
class FeatureMatrix:
    """A row for each point of a finite domain and a column for each feature, so that K = values·valuesᵀ."""

    points: Matrix
    names: list[str]
    values: Matrix
    determinant: float | None


@dataclass(frozen=True, eq=False)
class Finding:
    """Without `is_sound`, the kernel or the domain is unfit for the question, and for approximation too."""

    code: str
    text: str
    steps: tuple[Step, ...]
    dimension: float | None = None
    obstruction: Obstruction | None = None
    features: FeatureMatrix | None = None
    is_proved: bool = True
    is_sound: bool = True
