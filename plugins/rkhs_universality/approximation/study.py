"""One kernel against one target: the best fit within each budget, and the frontier of those fits."""

import numpy as np

from rkhs_studio.arrays import Matrix, Vector
from rkhs_studio.caches import cached
from rkhs_studio.formula import (
    FiniteSet,
    Node,
    Number,
    Probes,
    pair_coordinates,
    probe_shares,
    require_affordable,
    simplest,
    substitute,
)
from rkhs_studio.numerics import chebyshev_points, resolving_grid
from rkhs_studio.progress import SILENT, Progress
from rkhs_studio.tolerances import AGREEMENT, DISTINCT, ROUGH, SIX_DIGITS
from rkhs_universality.approximation.centers import spanning_centers, spread_centers
from rkhs_universality.approximation.space import Space, span_of
from rkhs_universality.mesh import Mesh, target_mesh
from rkhs_universality.parametrization import Parametrization, field
from rkhs_universality.program import Fit, Problem, best_fit

MAX_CENTERS = 300
_FRONTIER_STEPS = 8
#: What the values of a kernel may take, for a fit and its frontier together.
_SECONDS = 20


class Study:
    """`dimension` bounds that of the RKHS, if it is known to be finite. Work is done when first needed."""

    def __init__(
        self, kernel: Node, target: Node, region: Parametrization, count: int, dimension: int | None
    ) -> None:
        self.kernel, self.target, self.region, self.count = kernel, target, region, count
        if isinstance(region.shape, FiniteSet):
            size = len(region.shape.exact)
            dimension = size if size <= MAX_CENTERS else dimension
        #: A bound on the dimension, where the whole RKHS is searched.
        self.whole = dimension if dimension is not None and dimension <= MAX_CENTERS else None
        self.is_too_large = dimension is not None and self.whole is None
        self._prepared: tuple[Space, Problem] | None = None
        self._free: Fit | None = None
        self._frontier: list[Fit] = []

    def prepared(self, progress: Progress = SILENT) -> tuple[Space, Problem]:
        if self._prepared is None:
            mesh = target_mesh(self.target, self.region)[0]
            self._require_affordable(mesh)
            centers = self._centers(mesh)
            most = len(centers.exact) if self.whole is None else self.whole
            space = span_of(self.kernel, self.region, centers, most, progress)
            mesh = _holding(mesh, self.kernel, space.centers)
            self._prepared = space, Problem.of(mesh, field(self.target), space.basis, space.to_norm)
        return self._prepared

    def fit(self, budget: float | None, progress: Progress = SILENT, is_rough: bool = False) -> Fit:
        problem = self.prepared(progress)[1]
        tolerance = AGREEMENT if self.whole is not None and not self.region.is_finite else SIX_DIGITS
        if self.region.dimension > 1 and len(problem.to_norm) > 15:
            tolerance = SIX_DIGITS if self.whole is not None else DISTINCT
        if is_rough and self._free is None:
            return best_fit(problem, budget, 0.03, progress)
        if self._free is None:
            self._free = best_fit(problem, None, tolerance, progress)
        if budget is None or self._free.norm <= budget:
            return self._free
        return best_fit(problem, budget, tolerance, progress)

    @property
    def has_frontier(self) -> bool:
        return bool(self._frontier)

    def frontier(self, progress: Progress = SILENT) -> list[Fit]:
        """Fits by rising norm and falling error. Each is within about 3% of the best for its norm."""
        if not self._frontier:
            (space, problem), free = self.prepared(progress), self.fit(None, progress)
            fits = [best_fit(problem, 0)]
            if 0 < free.norm < np.inf:
                # Below max|f|/√max k(x,x), no function is even as large as the target.
                least = min(fits[0].error / float(space.factor.upper[0, 0]), free.norm) / 4
                budgets = np.geomspace(least or free.norm / 4, free.norm, _FRONTIER_STEPS + 1)[:-1]
                for step, budget in enumerate(budgets):
                    progress.update(step / len(budgets), "Frontier")
                    fits.append(best_fit(problem, float(budget), 0.03))
            fits = sorted([*fits, free], key=lambda fit: fit.norm)
            errors = np.minimum.accumulate([fit.error for fit in fits])
            self._frontier = [
                fit for fit, least in zip(fits, errors, strict=True) if fit.error <= least or fit is free
            ]
        return self._frontier

    def _require_affordable(self, mesh: Mesh) -> None:
        """The exchanges of a fit and of the frontier zoom in on a few peaks for each center."""
        size, setting = (self.count, "the centers") if self.whole is None else (self.whole, "")
        points = len(mesh.points) + (20 if self.region.is_finite else 300) * size
        if not self.region.is_finite:
            points += 15_000 if self.region.dimension == 1 else 100_000
            require_affordable(self.target, self.region.window, points, size=setting)
        pairs = (mesh.points[(probe_shares(side) * len(mesh.points)).astype(int)] for side in (0, 1))
        tried = tuple((name, tuple(values.tolist())) for name, values in pair_coordinates(*pairs).items())
        require_affordable(self.kernel, Probes(tried, size), points * size, "kernel", setting, _SECONDS)

    def _centers(self, mesh: Mesh) -> FiniteSet:
        shape = self.region.shape
        if self.whole is None:
            return spread_centers(self.region, self.count)
        if isinstance(shape, FiniteSet) and len(shape.exact) == self.whole:
            return shape
        return spanning_centers(self.kernel, mesh, max(self.whole, 1))


@cached(8)
def study_of(kernel: Node, target: Node, region: Parametrization, count: int, dimension: int | None) -> Study:
    return Study(kernel, target, region, count, dimension)


def _holding(mesh: Mesh, kernel: Node, centers: Matrix) -> Mesh:
    """The mesh with the centers, where sections have their kinks and spikes, and with room between them."""
    if not mesh.axes or not len(centers):
        return mesh
    if len(mesh.axes) > 1:
        places = zip(map(np.unique, centers.T), mesh.axes, strict=True)
        return mesh.refined([some if len(some) <= 2 * len(axis) else some[:0] for some, axis in places])
    low, high = mesh.region.window[0]
    section = substitute(kernel, {"y1": Number(simplest(centers[0, 0]))})
    room, kinks = chebyshev_points(8 * len(centers), low, high), resolving_grid(section, low, high)[0]
    return mesh.refined([np.clip(np.r_[centers[:, 0], room, kinks], low, high)])


def alternation(problem: Problem, fit: Fit) -> tuple[Matrix, Vector, Vector]:
    """The points that show the lower bound, f − h at them, and their weights.

    The exchange leaves several points at one peak, each a little nearer to its top: they count as one.
    """
    reach = np.ptp(problem.mesh.region.window, axis=1) * (0.3 / (len(fit.combination) + 8) ** 2)
    reach *= not problem.mesh.region.is_finite
    residuals = problem.residual(fit.combination)(fit.points) if len(fit.points) else fit.weights
    is_near = np.sign(residuals)[:, None] == np.sign(residuals)
    for places, distance in zip(fit.points.T, reach, strict=True):
        is_near &= abs(places[:, None] - places) <= distance
    is_left = np.ones(len(residuals), bool)
    weights: dict[int, float] = {}
    for i in np.argsort(-abs(residuals)).tolist():
        if is_left[i]:
            weights[i] = fit.weights[is_left & is_near[i]].sum()
            is_left &= ~is_near[i]
    kept = [i for i in weights if abs(residuals[i]) >= fit.lower * (1 - ROUGH) - problem.rounding]
    kept.sort(key=lambda i: fit.points[i].tolist())
    return fit.points[kept], residuals[kept], np.array([weights[i] for i in kept])
