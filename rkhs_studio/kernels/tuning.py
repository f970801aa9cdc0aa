"""The widths and weights that a kernel leaves open, chosen by the marginal likelihood."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rkhs_studio.arrays import Vector
from rkhs_studio.caches import Recent, fingerprint
from rkhs_studio.formula.text import plain_text
from rkhs_studio.kernels.family import Family
from rkhs_studio.kernels.kernel import Kernel
from rkhs_studio.kernels.likelihood import Likelihood, Observations
from rkhs_studio.kernels.units import with_width
from rkhs_studio.numerics.threads import single_blas_thread
from rkhs_studio.progress import SILENT, Progress
from rkhs_studio.tolerances import AGREEMENT

#: The prior's deviation for the log of a width, about that of the median distance.
_COMMON_FREEDOM = 0.7
#: Those for the columns' own widths about the common one, each with the gain in the log of the posterior that
#: it must bring: in all, and for each column. Many free widths would overfit a small table.
_OWN_FREEDOMS = ((0.3, 1, 0.03), (1.0, 6, 2))
#: A kernel of several parts is written as text, which holds only so many widths.
_MOST_WRITTEN = 250
_MOST_NOISE, _WIDTH_RANGE, _WEIGHT_RANGE = 1e3, np.log(1e4), np.log(1e5)
#: The search ends when two steps gain less than this for each row, which is 0.1% of the residuals' size.
_LEVEL = 1e-3
#: Changes in the logs of the noise and of a common width that count about as much as 1 in a column's own.
_NOISE_STRIDE, _COMMON_STRIDE = 2, 0.5
#: With so many rows for each column, the widths need little shrinking.
_PLENTY = 120


@dataclass(frozen=True, eq=False)
class Tuned:
    """`widths` are by the family's parts, in the points' units. `noise` is the λ that goes with them."""

    family: Family
    widths: dict[str, Vector]
    weights: list[float]
    noise: float
    has_many_widths: bool

    def rounded(self, spread: Vector) -> "Tuned":
        """With six digits in each number, as it is written for data in units of `spread`."""
        widths = {}
        for name, values in self.widths.items():
            unit = spread if name in self.family.radial else np.ones(1)
            widths[name] = np.array([float(f"{value:.6g}") for value in values * unit]) / unit
        return replace(self, widths=widths, weights=[float(f"{weight:.6g}") for weight in self.weights])

    def text(self, shift: Vector, spread: Vector, lists: bool = False) -> str:
        """The kernel as one of x, if the points were (x − shift) / spread."""
        return self.family.text(
            self.widths, self.weights, shift, spread, lists and len(spread) <= _MOST_WRITTEN
        )

    def on_points(self, dimension: int) -> tuple[Kernel, Vector]:
        """A kernel, and what to divide the points' coordinates by before it sees them."""
        if self.family.is_lone:
            ((name, node),) = self.family.radial.items()
            return Kernel(plain_text(with_width(node, 1.0))), self.widths[name]
        return Kernel(self.text(np.zeros(dimension), np.ones(dimension))), np.ones(dimension)


@dataclass(frozen=True, eq=False)
class _Optimum:
    """`freedom` is the prior's deviation for the columns' own widths, or 0 if they have none."""

    cost: float
    logs: Vector
    freedom: float = 0


_SEARCHED: Recent[tuple[Likelihood, _Optimum]] = Recent(8)
#: A likelihood holds a copy of its rows, so of a table with more columns than this only the last is kept.
_WIDE = 5000
_SEARCHED_WIDE: Recent[tuple[Likelihood, _Optimum]] = Recent(1)


def tune(
    kernel: Kernel, observed: Observations, penalty: float | None = None, progress: Progress = SILENT
) -> Tuned:
    """The most probable kernel. A wide one needs a small λ, so the noise is at least any `penalty`."""
    import scipy.linalg  # noqa: F401  Its threads can be limited only once it is loaded.

    def search() -> tuple[Likelihood, _Optimum]:
        width = kernel.fitted(observed.points[:300]).width or 1
        likelihood = Likelihood(Family(kernel, observed.points.shape[1], width), observed)
        return likelihood, _without_noise(likelihood) if penalty == 0 else _search(likelihood, progress)

    arrays = [np.asarray(value) for value in vars(observed).values() if value is not None]
    with single_blas_thread():
        searched = _SEARCHED_WIDE if observed.points.shape[1] > _WIDE else _SEARCHED
        likelihood, best = searched.get((kernel, penalty == 0, fingerprint(*arrays)), search)
        if penalty and (least := min(penalty / likelihood.unit, _MOST_NOISE)) > np.exp(best.logs[0]):
            best = _minimum(likelihood, best.logs, best.freedom, progress, least)
    widths = likelihood.part_widths(best.logs)
    widths |= {name: widths[name] * observed.spreads for name in likelihood.family.radial}
    noise = likelihood.unit * float(np.exp(best.logs[0]))
    return Tuned(
        likelihood.family, widths, likelihood.term_weights(best.logs).tolist(), noise, best.freedom > 0
    )


def _search(likelihood: Likelihood, progress: Progress) -> _Optimum:
    """One width for each part first; then one for each column, with as much freedom as pays."""
    optima = (_minimum(likelihood, start, 0, progress) for start in _starts(likelihood))
    best, family = min(optima, key=lambda optimum: optimum.cost), likelihood.family
    written = 0 if family.is_lone else len(family.radial) * len(likelihood.observed.sources)
    if likelihood.columns == 1 or not family.radial or written > _MOST_WRITTEN:
        return best
    has_plenty = likelihood.rows > _PLENTY * likelihood.columns
    for freedom, gain, gain_each in _OWN_FREEDOMS[-1:] if has_plenty else _OWN_FREEDOMS:
        freer = _minimum(likelihood, best.logs, freedom, progress)
        if (
            freer.cost
            > best.cost - (gain + gain_each * likelihood.columns) * likelihood.observed.targets.shape[1]
        ):
            break
        best = freer
    return best


def _without_noise(likelihood: Likelihood) -> _Optimum:
    """For interpolation. A kernel wider than the median would pass rounding errors off as noise."""
    ladder = [_logs(likelihood, AGREEMENT, width) for width in np.arange(0, _finest(likelihood) - 1.5, -0.25)]
    optima = (_Optimum(likelihood(logs, with_gradient=False)[0], logs) for logs in ladder)
    return min(optima, key=lambda optimum: optimum.cost)


def _starts(likelihood: Likelihood) -> list[Vector]:
    """The best of a ladder of widths: to a wide kernel a quick wave is noise, and no slope leads away.

    Parts of one kind would stay alike, so they also start from wide to narrow, and the other way round.
    """
    count, finest = len(likelihood.family.radial), _finest(likelihood)
    ladder = [_logs(likelihood, 0.1, width) for width in np.arange(0, finest - 0.5, -1.0)]
    best = min(ladder, key=lambda logs: likelihood(logs, with_gradient=False)[0])
    steps = np.linspace(0.5, finest / 2 - 0.5, count)
    return (
        [best] if count < 2 else [best, _logs(likelihood, 0.01, steps), _logs(likelihood, 0.01, steps[::-1])]
    )


def _finest(likelihood: Likelihood) -> float:
    """The log of about the distance between neighbors, as a share of the median distance."""
    rows, dimension = likelihood.observed.points.shape
    return float(np.log(min(0.5, 2 * rows ** (-1 / dimension))))


def _logs(likelihood: Likelihood, noise: float, widths: float | Vector) -> Vector:
    logs, first = np.zeros(likelihood.size), likelihood.widths.start
    logs[:2], logs[first : first + len(likelihood.family.radial)] = np.log(noise), widths
    return logs


def _minimum(
    likelihood: Likelihood,
    start: Vector,
    freedom: float,
    progress: Progress,
    least_noise: float = 0,
) -> _Optimum:
    from scipy.optimize import minimize

    free = likelihood.size if freedom else likelihood.widths.stop
    bounds = np.tile([-_WIDTH_RANGE, _WIDTH_RANGE], (free, 1))
    bounds[0], bounds[1 : likelihood.weights.stop] = (
        np.log([max(least_noise, likelihood.observed.least_noise), _MOST_NOISE]),
        (-_WEIGHT_RANGE, _WEIGHT_RANGE),
    )
    precisions = np.full(free, freedom**-2 if freedom else 0.0)
    precisions[: likelihood.weights.stop], precisions[likelihood.widths] = 0, _COMMON_FREEDOM**-2
    costs: list[float] = []

    def posterior(logs: Vector) -> tuple[float, Vector]:
        progress.update(0.5, "Tuning the kernel")
        cost, gradient = likelihood(np.r_[logs, start[free:]])
        return cost + float(precisions @ logs**2) / 2, gradient[:free] + precisions * logs

    first, strides = np.clip(start[:free], *bounds.T), np.ones(free)
    strides[0], strides[likelihood.widths] = _NOISE_STRIDE, _COMMON_STRIDE
    at_first = posterior(first)
    # Within bounds, L-BFGS-B first steps by the whole gradient, far past the minimum. This makes it a stride.
    is_loose = (first > bounds[:, 0]) | (at_first[1] < 0)
    unit = max(1.0, float(np.linalg.norm((strides * at_first[1])[is_loose])))

    def objective(way: Vector) -> tuple[float, Vector]:
        cost, gradient = posterior(first + strides * way) if way.any() else at_first
        return cost / unit, strides * gradient / unit

    def stop_once_level(intermediate_result: Any) -> None:
        costs.append(unit * intermediate_result.fun)
        if len(costs) > 2 and costs[-3] - costs[-1] < _LEVEL * likelihood.rows:
            raise StopIteration

    end = minimize(
        objective,
        np.zeros(free),
        jac=True,
        method="L-BFGS-B",
        bounds=(bounds - first[:, None]) / strides[:, None],
        callback=stop_once_level,
        options={"maxiter": 80, "gtol": 0.05 / unit, "ftol": 0},
    )
    return _Optimum(unit * float(end.fun), np.r_[first + strides * end.x, start[free:]], freedom)
