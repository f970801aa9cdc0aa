"""Fits with a loss other than the squared one. Whichever solver answers, the duality gap judges it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from rkhs_representer.fit.newton import Stage, stages
from rkhs_representer.fit.programs import Problem, by_clarabel, by_libsvm, libsvm_may_stop_early, suits_libsvm
from rkhs_representer.fit.sections import Sections
from rkhs_representer.losses import FOR_CLASSES, Loss
from rkhs_representer.solvers.threads import threads_for
from rkhs_representer.space import Solution, Space
from rkhs_studio.arrays import Matrix, Vector
from rkhs_studio.errors import InputError
from rkhs_studio.progress import Progress
from rkhs_studio.tolerances import (
    CONVERGED,
    DISTINCT,
    ROOT_ROUNDING,
    SOLVER_ROUNDING,
    STEP_ROUNDING,
    UNIT_ROUNDING,
)

LIBSVM_ROWS, NEWTON_ROWS, CLARABEL_ROWS = 20_000, 6000, 3000
#: Gaps, as shares of the objective: the aim, what earns a warning, and what is refused.
_AIM, _ROUGH, _USELESS = 1e-7, 1e-5, 1e-2
#: The solvers take products of three such factors, which must fit a float.
_LEAST_PENALTY = 1e-100
_DECADES = 10
#: Newton's method mostly ends by itself within so many stages. After those, the gap may end it.
_USUAL_STAGES = 10
#: Up to so many rows, every solver is quick enough to try.
_FEW_ROWS = 400


def row_limit(loss: Loss, has_intercept: bool) -> int:
    if suits_libsvm(loss, has_intercept):
        return LIBSVM_ROWS
    return CLARABEL_ROWS if loss.is_piecewise_linear else NEWTON_ROWS


@dataclass(frozen=True)
class Candidate:
    """Feasible duals, with the function that they give."""

    duals: Vector
    values: Vector
    offset: float
    objective: float
    gap: float
    method: str

    def is_within(self, share: float, problem: Problem) -> bool:
        rounding = SOLVER_ROUNDING * len(problem.y) * problem.unit * abs(self.duals).max()
        return bool(self.gap <= share * self.objective + rounding)

    def is_down_to_rounding(self, problem: Problem) -> bool:
        """Whether no solver would do much better: each row on a kink adds its value's rounding to the gap."""
        low, high = problem.loss.box(problem.y)
        on_kinks = np.count_nonzero((low < self.duals) & (self.duals < high) & (self.duals != 0))
        noise = STEP_ROUNDING * np.linalg.norm(self.duals) / problem.penalty
        return bool(self.gap < min(on_kinks * noise, _USELESS * self.objective))


def balanced(loss: Loss, y: Vector, duals: Vector, has_intercept: bool) -> Vector:
    """Feasible duals near these."""
    low, high = loss.box(y)
    duals = np.clip(duals, low, high)
    if has_intercept and (excess := duals.sum()):
        # Shrinking the heavier side keeps every dual in its box, and every 0 at 0.
        heavier = duals * excess > 0
        inside = heavier & (low < duals) & (duals < high)
        moved = inside if abs(duals[inside].sum()) > abs(excess) else heavier
        duals[moved] *= 1 - excess / (duals[moved].sum() or 1)
    return duals


def assessed(problem: Problem, duals: Vector, method: str) -> Candidate:
    duals = balanced(problem.loss, problem.y, duals, problem.has_intercept)
    values = problem.values(duals)
    offset = best_offset(problem.loss, problem.y, values) if problem.has_intercept else 0.0
    objective = problem.loss.values(problem.y, values + offset).sum() + max(duals @ values / 2, 0)
    gap = problem.loss.gap(problem.y, values + offset, duals)
    return Candidate(duals, values, offset, float(objective), gap, method)


def best_offset(loss: Loss, y: Vector, values: Vector) -> float:
    """The constant b that minimizes Σ loss(y, values + b); the middle one, if a whole interval does."""
    from scipy.optimize import brentq

    residuals = y - values
    if loss.is_piecewise_linear:
        # The slope in b starts at −Σ high, and rises by 1 at each kink.
        is_tube = loss.name == "epsilon"
        kinks = np.sort(np.r_[residuals - loss.tube, residuals + loss.tube] if is_tube else residuals)
        level = round(float(loss.box(y)[1].sum()), 9)
        return float(kinks.take([int(np.ceil(level)) - 1, int(level)], mode="clip").mean())

    def slope(offset: float) -> float:
        return float(loss.derivatives(y, values + offset)[0].sum())

    room = 40 if loss.name == "logistic" else 0
    low, high = residuals.min() - room, residuals.max() + room
    if not slope(low) < 0 < slope(high):
        return float(high if slope(high) <= 0 else low)
    return float(brentq(slope, low, high, xtol=UNIT_ROUNDING * (high - low), maxiter=300, disp=False))


def start_at(problem: Problem, duals: Vector, offset: float, curved: int = 0) -> Stage:
    return Stage(problem.point(duals, offset), duals, curved)


def _last_of(answers: Iterator[Stage], problem: Problem, method: str = "Newton's method") -> list[Candidate]:
    """The last answer, or the best of the late ones. Empty if there are none."""
    best, improved, duals = None, 0, None
    for count, stage in enumerate(answers):
        duals = stage.point.weights
        if count < _USUAL_STAGES or not problem.loss.is_piecewise_linear:
            continue
        candidate = assessed(problem, duals, method)
        if best is None or candidate.gap < best.gap:
            best, improved = candidate, count
        is_stuck = count > improved + _USUAL_STAGES and best.is_down_to_rounding(problem)
        if is_stuck or best.is_within(_AIM, problem):
            break
    return [] if duals is None else [best or assessed(problem, duals, method)]


def _candidates(problem: Problem, progress: Progress) -> Iterator[Candidate]:
    """From the quickest solver to the surest."""
    size, loss = len(problem.y), problem.loss
    bounded = replace(problem, most_curved=CLARABEL_ROWS)

    def finished(duals: Vector, method: str) -> Iterator[Candidate]:
        """Newton's steps make a solver's zeros and its margin exact."""
        rough = assessed(problem, duals, method)
        if loss.is_piecewise_linear:
            start = start_at(problem, rough.duals, rough.offset)
            yield from _last_of(stages(bounded, progress, start, is_close=True), problem, method)
        yield rough

    yield assessed(problem, np.zeros(size), "a constant")
    yield from _last_of(stages(problem.beside_libsvm(), progress), problem)
    if suits_libsvm(loss, problem.has_intercept):
        for tolerance in (DISTINCT, ROOT_ROUNDING):
            progress.update(0.5, "libsvm")
            with libsvm_may_stop_early():
                duals, is_done = by_libsvm(problem, tolerance, 300 * size + 20_000)
            yield from finished(duals, "libsvm")
            if not is_done:
                break
        yield from _last_of(stages(bounded, progress), problem)
    if loss.name != "logistic" and size <= CLARABEL_ROWS:
        progress.update(0.5, "Clarabel")
        yield from finished(by_clarabel(problem, CONVERGED), "Clarabel")


def _best(problem: Problem, progress: Progress) -> Candidate:
    tried: list[Candidate] = []
    for candidate in _candidates(problem, progress):
        if candidate.is_within(_AIM, problem) and (tried or not candidate.gap):
            return candidate
        tried.append(candidate)
        if len(problem.y) > _FEW_ROWS and candidate.is_down_to_rounding(problem):
            break
    return min(tried, key=lambda candidate: candidate.gap)


class ConvexFit:
    """The Gram matrix of the inputs, made once for all penalties, classes and folds."""

    def __init__(self, space: Space, truth: Matrix, loss: Loss) -> None:
        self.space, self.loss, self.gram = space, loss, Sections(space)
        #: The matrix is divided by this, and so is every penalty.
        self.scale = self.gram.scale
        is_shifted = space.has_intercept and loss.name not in FOR_CLASSES
        self.levels = np.median(truth, axis=0) if is_shifted else np.zeros(truth.shape[1])
        self.truth = truth - self.levels

    def problems(self, penalty: float) -> list[Problem]:
        """One for each column of the targets."""
        has_intercept = self.space.has_intercept
        return [Problem(y, self.loss, penalty / self.scale, has_intercept, self.gram) for y in self.truth.T]

    def typical_penalties(self) -> Vector:
        """Two to a decade, falling from one at which the fit is nearly constant."""
        unit = float(np.sqrt(np.mean(self.truth**2))) or 1.0
        pull = min(self.loss.epsilon, unit) if self.loss.name == "huber" else 1.0
        top = np.ceil(2 * np.log10(len(self.truth) * self.scale * pull / unit / 3))
        return np.asarray(10 ** ((top - np.arange(2 * _DECADES + 1)) / 2))

    def solve(self, penalty: float, progress: Progress) -> Solution:
        problems = self.problems(penalty)
        if not _LEAST_PENALTY < problems[0].penalty * problems[0].unit < 1e100:
            raise InputError("This regularization is out of all proportion to the data.", "regularization")
        # Steps with few curved rows are small, whatever the size of the table.
        with threads_for(0 if self.loss.is_piecewise_linear else len(self.space)):
            candidates = [_best(problem, progress) for problem in problems]
        objective, gap = sum(part.objective for part in candidates), sum(part.gap for part in candidates)

        def is_within(share: float) -> bool:
            return all(one.is_within(share, its) for one, its in zip(candidates, problems, strict=True))

        coefficients = np.column_stack([part.duals for part in candidates]) / (2 * penalty)
        # The gap cannot see the rounding of the Gram matrix itself.
        blur = UNIT_ROUNDING * self.gram.largest * np.linalg.norm(coefficients, axis=0).max()
        if not is_within(_USELESS) or blur > DISTINCT * problems[0].unit:
            raise InputError(
                "The problem is too ill-conditioned for the solver's precision. "
                "Use more regularization, or scale the columns.",
                "regularization",
            )
        offsets = self.levels + [part.offset for part in candidates]
        values = np.column_stack([part.values for part in candidates])
        method = " and ".join(dict.fromkeys(part.method for part in candidates))
        solution = self.space.solution(coefficients, offsets, values, offsets, gap, method)
        if is_within(_ROUGH):
            return solution
        return replace(solution, warnings=(stopped_short(gap, objective),))


def stopped_short(gap: float, objective: float) -> str:
    return f"The solver stopped short: the objective may be {gap / objective:.2%} above its minimum."
