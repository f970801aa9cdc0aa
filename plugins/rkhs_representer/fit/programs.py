"""A fit among all sections: its Newton step, and its dual as a quadratic program for libsvm or Clarabel.

The duals a = 2λc maximize Σ dual(yᵢ, aᵢ) − aᵀKa/4λ within a box, with Σa = 0 if there is an intercept.
"""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rkhs_representer.fit.newton import Objective, Point
from rkhs_representer.fit.sections import Sections
from rkhs_representer.losses import Loss
from rkhs_studio.arrays import Indices, Matrix, Vector
from rkhs_studio.numerics import Cone, solve_conic

#: libsvm copies the rows of the Gram matrix that it uses into a cache of this size.
_CACHE_MB = 64


@dataclass(frozen=True)
class Problem(Objective):
    """Minimize Σ loss(y, Kc + b) + penalty·cᵀKc. The weights of a point are its duals."""

    gram: Sections
    #: Newton's method gives up at a step for more rows than this.
    most_curved: float = np.inf

    def beside_libsvm(self) -> Self:
        """Where libsvm applies, it is quicker than factorizations for very many rows on the margin."""
        if not suits_libsvm(self.loss, self.has_intercept):
            return self
        return replace(self, most_curved=np.cbrt(100 * len(self.y) ** 2 + 3e8))

    def values(self, duals: Vector) -> Vector:
        return self.gram.times(duals) / (2 * self.penalty)

    def point(self, duals: Vector, offset: float) -> Point:
        values = self.values(duals)
        return Point(duals, values, values + offset, offset)

    @property
    def points(self) -> Matrix:
        return self.gram.space.points

    def among(self, rows: Indices) -> Self:
        penalty = self.penalty * len(rows) / len(self.y)
        return replace(self, y=self.y[rows], penalty=penalty, gram=self.gram.among(rows))

    def lifted(self, point: Point | None, rows: Indices) -> Point:
        duals = np.zeros(len(self.y))
        if point:
            duals[rows] = point.weights * len(self.y) / len(rows)
        return self.point(duals, point.offset if point else 0.0)

    def aim(self, point: Point, duals: Vector, curvatures: Vector) -> Point | None:
        """A row without curvature keeps its dual. The others get a − h·(f′ − f), for their new values f′."""
        from scipy.linalg.lapack import dposv

        free, double = np.flatnonzero(curvatures), 2 * self.penalty
        if len(free) > self.most_curved:
            return None
        block, fixed, give = self.gram.block(free), np.where(curvatures, 0, duals), double / curvatures[free]
        right = np.ones((len(free), 2), order="F")
        right[:, 0] = give * duals[free] + double * point.fitted[free] - self.gram.times(fixed, True)[free]
        if self.has_intercept:  # A kernel less its constant is PSD only once it is centered.
            means, total = block.mean(axis=0), -fixed.sum()
            means -= (means.mean() + 1) / 2
            block -= means
            block -= means[:, None]
            right[:, 0] -= total * means
        block.flat[:: len(free) + 1] += give
        _, solved, failure = dposv(block.T, right, lower=True, overwrite_a=True, overwrite_b=True)
        if failure:
            return None
        (weights, lift), offset = solved.T, 0.0
        if self.has_intercept:
            rise = (weights.sum() - total) / lift.sum()
            weights -= rise * lift
            offset = float(rise - means @ weights) / double
        aimed = fixed.copy()
        aimed[free] = weights
        return self.point(aimed, offset)


def suits_libsvm(loss: Loss, has_intercept: bool) -> bool:
    return has_intercept and loss.name in ("hinge", "epsilon")


@contextmanager
def libsvm_may_stop_early() -> Iterator[None]:
    """The duality gap judges an answer, so libsvm's own warning says nothing new."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Solver terminated early")
        yield


def by_libsvm(problem: Problem, tolerance: float, steps: int) -> tuple[Vector, bool]:
    """The duals, and whether so many steps were enough."""
    from sklearn import config_context
    from sklearn.svm import SVC, SVR

    unit = problem.unit
    bound = 1 / (2 * problem.penalty * unit)
    settings = {
        "kernel": "precomputed",
        "C": bound,
        "tol": tolerance,
        "max_iter": steps,
        "cache_size": _CACHE_MB,
    }
    if problem.loss.name == "hinge":
        machine = SVC(**settings, random_state=0)
    else:
        machine = SVR(**settings, epsilon=problem.loss.epsilon / unit)
    with config_context(assume_finite=True, skip_parameter_validation=True):
        machine.fit(problem.gram.centered, problem.y / unit)
    duals = np.zeros(len(problem.y))
    duals[machine.support_] = machine.dual_coef_[0] / bound
    return duals, machine.fit_status_ == 0


def by_clarabel(problem: Problem, tolerance: float) -> Vector:
    from scipy import sparse

    loss, size, unit = problem.loss, len(problem.y), problem.unit
    low, high = loss.box(problem.y)
    # With little regularization the duals are far smaller than their box: this keeps the objective near 1.
    step = min(float((high - low).max()), np.sqrt(2 * problem.penalty * unit * (high - low).max()))
    quadratic = problem.gram.centered / (2 * problem.penalty) + (loss.name == "huber") * np.eye(size)
    quadratic, linear = sparse.csc_matrix(np.triu(quadratic) * (step / unit)), -problem.y / unit
    identity = sparse.identity(size)
    rows, limits = [[identity], [-identity]], np.r_[high, -low] / step
    if loss.tube:  # Further variables bound each |aᵢ|.
        quadratic = sparse.block_diag([quadratic, sparse.csc_matrix((size, size))], "csc")
        linear = np.r_[linear, np.full(size, loss.tube / unit)]
        rows = [[None, identity], [identity, -identity], [-identity, -identity]]
        limits = np.r_[high / step, np.zeros(2 * size)]
    cones: list[Cone] = [("Nonnegative", len(limits))]
    if problem.has_intercept:
        rows.append([sparse.csc_matrix(np.ones((1, size)))] + ([None] if loss.tube else []))
        limits = np.r_[limits, 0]
        cones.append(("Zero", 1))
    solution = solve_conic(
        quadratic, linear, sparse.bmat(rows), limits, cones, tolerance, direct_solve_method="faer"
    )
    return np.asarray(step * np.nan_to_num(solution.x[:size]))
