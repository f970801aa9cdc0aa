"""f = s + r, where s is in the span S of the sections at the inputs, and r is orthogonal to S."""

from dataclasses import dataclass, replace

import numpy as np
from flint import arb_mat

from rkhs_representer.solvers import precise
from rkhs_representer.solvers.interpolation import distinct_inputs
from rkhs_representer.solvers.ridge import solve_in_floats
from rkhs_representer.space import Solution, Space
from rkhs_studio.arrays import Matrix, Vector
from rkhs_studio.progress import Progress
from rkhs_studio.tolerances import AGREEMENT, ROOT_ROUNDING


@dataclass(frozen=True)
class Function:
    """Σ weights[j]·k(·, zⱼ), for the inputs zⱼ of `space`. Such a sum always belongs to the RKHS."""

    space: Space
    weights: Matrix

    @classmethod
    def through(cls, space: Space, heights: Vector) -> "Function":
        """Through these heights at the inputs, or as near to them as a function of moderate norm comes."""
        inverse = np.linalg.pinv(space.gram().dense(), ROOT_ROUNDING, hermitian=True)
        return cls(space, inverse @ heights[:, None])

    def __call__(self, raw: Matrix) -> Matrix:
        return self.space.gram(raw).times(self.weights)

    @property
    def norm_squared(self) -> float:
        return max(float(np.vdot(self.weights, self(self.space.raw))), 0.0)


@dataclass(frozen=True)
class Split:
    function: Function
    #: The projection s, and its values at all inputs.
    part: Solution
    values: Vector

    @property
    def rest_squared(self) -> float:
        """‖r‖², by Pythagoras. What is within rounding of 0 is 0, since then f lies in S."""
        whole = self.function.norm_squared
        rest = whole - self.part.norm_squared
        return rest if rest > AGREEMENT * whole else 0.0


def split(function: Function, space: Space, progress: Progress) -> Split:
    """r ⊥ k(·, xᵢ) means r(xᵢ) = 0, so s is the function of least norm that agrees with f at the inputs."""
    kept, places = distinct_inputs(space.raw)
    distinct = space.among(kept)

    def in_balls() -> arb_mat:
        # Rounding f's values to floats would be magnified as much as any other error.
        return precise.input_gram(function.space, distinct.raw) * precise.ball_matrix(function.weights)

    part = solve_in_floats(distinct, function(distinct.raw), 0, progress)
    part = part or precise.solve_precisely(distinct, in_balls, 0, progress)
    return Split(function, replace(part, rows=kept), part.fitted[places, 0])
