"""Fits with a loss other than the squared one. Whichever solver answers, the duality gap judges it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np

from rkhs_representer.fit.newton import MOST_STEPS, Stage, stages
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
#: A stage makes progress if it leaves less than this share of the gap.
_PROGRESS = 0.9
#: Up to so many rows, every solver is quick enough to try.
_FEW_ROWS = 400


def row_limit(loss: Loss, has_intercept: bool) -> int:
    if suits_libsvm(loss, has_intercept):
        return LIBSVM_ROWS
    return CLARABEL_ROWS if loss.is_piecewise_linear else NEWTON_ROWS


@dataclass(frozen=True)
class Candidate:
    """The function Σ duals·k/2λ + offset. Its objective is at most `gap` above the minimum."""

    duals: Vector
    values: Vector
    offset: float
    objective: float
    gap: float
    method: str

    def is_within(self, share: float, problem: Problem) -> bool:
        rounding = SOLVER_ROUNDING * len(problem.y) * problem.unit * abs(self.duals).max()
        return bool(self.gap <= share * self.objective + rounding)

    def rounding(self, problem: Problem) -> float:
        """What no solver gets the gap much below: each row on a kink adds the rounding of its value."""
        noise = STEP_ROUNDING * float(np.linalg.norm(self.duals)) / problem.penalty
        return self.on_kinks(problem) * noise

    def on_kinks(self, problem: Problem) -> int:
        low, high = problem.loss.box(problem.y)
        return int(np.count_nonzero((low < self.duals) & (self.duals < high) & (self.duals != 0)))

    def pooled(self, other: "Candidate") -> "Candidate":
        """The better function, with the better of the two lower bounds on the minimum."""
        better, worse = (other, self) if other.objective < self.objective else (self, other)
        gap = max(worse.gap - (worse.objective - better.objective), 0) + STEP_ROUNDING * worse.objective
        return replace(better, gap=min(better.gap, gap))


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
    """The function of the feasible duals near these, with its duality gap."""
    duals = balanced(problem.loss, problem.y, duals, problem.has_intercept)
    function = _function(problem, duals, method)
    return replace(function, gap=problem.loss.gap(problem.y, function.values + function.offset, duals))


def _function(problem: Problem, duals: Vector, method: str) -> Candidate:
    """Duals that need not be feasible give no lower bound but 0."""
    values = problem.values(duals)
    offset = best_offset(problem.loss, problem.y, values) if problem.has_intercept else 0.0
    objective = float(problem.loss.values(problem.y, values + offset).sum() + max(duals @ values / 2, 0))
    return Candidate(duals, values, offset, objective, objective, method)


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


def best_stage(
    answers: Iterator[Stage],
    problem: Problem,
    method: str = "Newton's method",
    aim: float = _AIM,
    unjudged: int = _USUAL_STAGES,
) -> list[Candidate]:
    """The first answer whose gap is within the `aim`, or else the best of all. Empty if there are none.

    So many stages are left `unjudged`, unless the last of them falls short.
    """
    early = list(islice(answers, unjudged + 1))
    best, improved = None, 0
    for count, stage in enumerate(chain(reversed(early), answers)):
        candidate = assessed(problem, stage.point.weights, method)
        if candidate.is_within(aim, problem):
            return [candidate]
        # With little regularization, moving the duals into their box can ruin a good function.
        if candidate.objective > (1 + aim) * problem.value(stage.point):
            candidate = candidate.pooled(_function(problem, stage.point.weights, method))
        if best is None or (candidate := best.pooled(candidate)).gap < _PROGRESS * best.gap:
            improved = count
        best = candidate
        patience = _USUAL_STAGES * (1 if best.gap < best.rounding(problem) else 3)
        if count > max(improved, unjudged) + patience or best.is_within(aim, problem):
            break
    return [best] if best else []


def _candidates(problem: Problem, progress: Progress) -> Iterator[Candidate]:
    """From the quickest solver to the surest."""
    size, loss = len(problem.y), problem.loss
    bounded = replace(problem, most_curved=CLARABEL_ROWS)

    def finished(duals: Vector, method: str) -> Iterator[Candidate]:
        """Newton's steps make a solver's zeros and its margin exact."""
        rough = assessed(problem, duals, method)
        if loss.is_piecewise_linear:
            start = start_at(problem, rough.duals, rough.offset)
            yield from best_stage(
                stages(bounded, progress, start, is_close=True), problem, method, unjudged=1
            )
        yield rough

    hasty, unjudged = problem.beside_libsvm(), _USUAL_STAGES if loss.is_piecewise_linear else MOST_STEPS
    yield from best_stage(stages(hasty, progress), problem, unjudged=unjudged)
    if suits_libsvm(loss, problem.has_intercept):
        for tolerance in (DISTINCT, ROOT_ROUNDING):
            progress.update(0.5, "libsvm")
            with libsvm_may_stop_early():
                duals, is_done = by_libsvm(problem, tolerance, 300 * size + 20_000)
            yield from finished(duals, "libsvm")
            if not is_done:
                break
        if size > hasty.most_curved:
            yield from best_stage(stages(bounded, progress), problem)
    if loss.name != "logistic" and size <= CLARABEL_ROWS:
        progress.update(0.5, "Clarabel")
        yield from finished(by_clarabel(problem, CONVERGED), "Clarabel")


def _best(problem: Problem, progress: Progress) -> Candidate:
    best = assessed(problem, np.zeros(len(problem.y)), "a constant")
    bearable = _USELESS if len(problem.y) > _FEW_ROWS else _ROUGH
    for candidate in _candidates(problem, progress) if best.gap else ():
        if candidate.is_within(_AIM, problem):
            return candidate
        best = best.pooled(candidate)
        if best.is_within(_AIM, problem) or best.gap < min(best.rounding(problem), bearable * best.objective):
            break
    return best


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
