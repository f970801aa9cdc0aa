"""The parameters of `universality.approximate`, and its result."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np

from rkhs_studio.calculus import Step
from rkhs_studio.errors import blame
from rkhs_studio.formula import tex
from rkhs_studio.kernels import Kernel
from rkhs_studio.numerics import single_blas_thread
from rkhs_studio.plugin import AnyDomain, DomainKernel, Experiment, Function, Plot, Result, Verdict, param
from rkhs_studio.progress import SILENT, Progress
from rkhs_universality.approximate.plots import Approximant, approximation_plots, frontier_plot
from rkhs_universality.approximation.study import MAX_CENTERS, Study, alternation, study_of
from rkhs_universality.finite_rank import dimension_bound
from rkhs_universality.mesh import target_mesh
from rkhs_universality.parametrization import parametrization_of
from rkhs_universality.program import Fit
from rkhs_universality.regularity import usable_kernel

#: Even the fewest centers take so many values of a kernel, unless the domain is finite.
_LEAST_VALUES = 10_000


class ApproximateExperiment(Experiment):
    """Finds the function of an RKHS with the least largest error from a target, and what it costs in norm."""

    kernel: DomainKernel = param("gaussian(sigma=0.4)", "A continuous, positive semidefinite kernel.")
    function: Function = param("abs(x)", "The continuous target f.")
    domain: AnyDomain = param(
        "[-1,1]", "An interval, a box or a sphere in at most three dimensions, or a finite set."
    )
    centers: int = param(
        11,
        "How many sections k(·, z) are combined. A finite-dimensional RKHS is searched whole instead.",
        ge=2, le=MAX_CENTERS, slider=(2, 40),
    )  # fmt: skip
    max_norm: float | None = param(
        None,
        "The largest RKHS norm allowed, if any.",
        label="Norm budget",
        ge=0,
        slider=(0.01, 1e4),
        log=True,
    )
    second_kernel: DomainKernel | None = param(None, "A kernel to compare with, on the same plots.")
    third_kernel: DomainKernel | None = param(None, "One more kernel to compare with.", advanced=True)

    examples: ClassVar[dict[str, dict[str, Any]]] = {
        "Worked example: 1+xy against x²": {"kernel": "1+x*y", "function": "x^2"},
        "Worked example: three points": {"kernel": "(1+x*y)^2", "function": "exp(3*x)", "domain": "{-1,0,1}"},
        "The norm blows up": {"centers": 25},
        "A target inside the space": {"function": "x*exp(-x^2/0.32)", "centers": 21},
        "Three kernels compared": {"second_kernel": "matern(nu=1.5, sigma=0.5)", "third_kernel": "(1+x*y)^6"},
        "A norm budget": {"kernel": "min(x,y)", "function": "x", "domain": "[0,1]", "max_norm": 0.5},
        "A cone over a square": {
            "kernel": "gaussian(sigma=0.7)", "function": "norm(x)", "domain": "[-1,1]^2", "centers": 25,
        },
    }  # fmt: skip
    lights: ClassVar[dict[str, tuple[str, ...]]] = {
        "Problem": ("approximation/target f", "approximation/centers"),
        "Upper bound": ("error", "approximation/best h"),
        "Lower bound": ("error/alternation",),
    }

    # The matrices are thin, and idle BLAS threads would spin on the core that the window needs.
    @single_blas_thread()
    def compute(self, progress: Progress) -> Result:
        region = parametrization_of(self.domain)
        with blame("function"):
            target = region.tree(self.function)
            target_mesh(target, region)
        studies: dict[str, tuple[Kernel, Study]] = {}
        statuses = []
        for name in ("kernel", "second_kernel", "third_kernel"):
            if (kernel := getattr(self, name)) is not None:
                tree, status = usable_kernel(
                    kernel, self.domain, 0 if region.is_finite else _LEAST_VALUES, name
                )
                study = study_of(tree, target, region, self.centers, dimension_bound(kernel, self.domain))
                studies[name] = kernel, study
                statuses.append(status)

        def approximants(is_rough: bool) -> list[Approximant]:
            fitted = []
            for name, (kernel, study) in studies.items():
                with blame(name):
                    fit = study.fit(self.max_norm, progress, is_rough)
                fitted.append(Approximant(str(kernel), study, fit))
            return fitted

        progress.partial(lambda: self._result(approximants(is_rough=True), statuses[0], has_frontier=False))
        finished = approximants(is_rough=False)
        if progress is not SILENT:  # Someone is watching, and may cancel: do now what is otherwise put off.
            for approximant in finished:
                approximant.study.frontier(progress)
        return self._result(finished, statuses[0], has_frontier=True)

    def _result(self, approximants: list[Approximant], status: str, has_frontier: bool) -> Result:
        first = approximants[0]
        space, problem = first.study.prepared()

        def frontiers() -> list[list[Fit]]:
            return [
                e.study.frontier() if has_frontier or e.study.has_frontier else [e.fit] for e in approximants
            ]

        def frontier_table() -> dict[str, Any]:
            pairs = zip(approximants, frontiers(), strict=True)
            rows = [(e.text, fit.norm, fit.error) for e, fits in pairs for fit in fits]
            return dict(zip(("kernel", "rkhs_norm", "error"), zip(*rows, strict=True), strict=True))

        def alternation_table() -> dict[str, Any]:
            points, residuals, weights = alternation(problem, first.fit)
            return first.study.region.columns(points) | {"residual": residuals, "weight": weights}

        def centers_table() -> dict[str, Any]:
            order = np.lexsort(space.centers.T[::-1])
            coefficients = space.coefficients(problem.to_norm @ first.fit.combination)
            return first.study.region.columns(space.centers[order]) | {"coefficient": coefficients[order]}

        @single_blas_thread()
        def plots() -> list[Plot]:
            frontier = frontier_plot(approximants, frontiers(), self.max_norm)
            return [*approximation_plots(approximants), frontier]

        tables: dict[str, Any]
        tables = {"frontier": frontier_table, "alternation": alternation_table, "centers": centers_table}
        if len(approximants) > 1:
            tables["comparison"] = {
                "kernel": [approximant.text for approximant in approximants],
                "error": [approximant.fit.error for approximant in approximants],
                "rkhs_norm": [approximant.fit.norm for approximant in approximants],
            }
        values = {"error": first.fit.error, "rkhs_norm": first.fit.norm, "lower_bound": first.fit.lower}
        return Result(
            self._verdict(first),
            values=values | {"dimension": len(space.centers), "kernel_status": status},
            tables=tables,
            plots=plots,
            derivation=self._steps(first),
            warnings=[warning for approximant in approximants for warning in _warnings(approximant)],
        )

    def _verdict(self, approximant: Approximant) -> Verdict:
        fit, study = approximant.fit, approximant.study
        size = len(fit.combination)
        where = f"on {min(self.centers, len(approximant.problem.values))} centers"
        if _is_whole(study):
            where = f"in the whole RKHS, of dimension {size},"
        within = "" if self.max_norm is None else f" within the norm budget {self.max_norm:.4g}"
        is_exact = fit.error <= approximant.problem.rounding
        miss = "matches f to rounding" if is_exact else f"misses f by {fit.error:.4g}"
        text = f"The best function found {where}{within} {miss}; its norm is {fit.norm:.4g}."
        return Verdict("approximated", "numerical", text)

    def _steps(self, approximant: Approximant) -> list[Step]:
        fit, study = approximant.fit, approximant.study
        space = "the whole RKHS" if _is_whole(study) else "the span of the sections at the centers"
        budget = "" if self.max_norm is None else rf" with $\Vert h \Vert \le {tex(self.max_norm)}$"
        search = f"Search {space}{budget}, of dimension {len(fit.combination)}."
        largest = "The largest error of the $h$ found, at the peaks of a mesh that covers the domain."
        steps = [
            Step("Problem", search, r"\min_h \max_x |f(x) - h(x)|"),
            Step("Upper bound", largest, rf"\max |f - h| \approx {tex(fit.error, 8)}"),
        ]
        if fit.lower > 0:
            limit = "= 0" if self.max_norm is None else r"\le B \sqrt{w^T K w}"
            text = (
                rf"The alternation points have weights with $\sum |w_i| = 1$ and $\sum w_i h(x_i) {limit}$ "
                r"for every $h$ allowed, up to rounding. Each error is at least $\sum w_i (f - h)(x_i)$."
            )
            steps.append(Step("Lower bound", text, rf"\max |f - h| \ge {tex(fit.lower, 8)}"))
        return steps


def _is_whole(study: Study) -> bool:
    return study.whole is not None and not study.prepared()[0].left_out


def _warnings(approximant: Approximant) -> Iterator[str]:
    study, fit, name = approximant.study, approximant.fit, approximant.text
    if study.is_too_large:
        yield (
            f"The RKHS of {name} is too large to search whole (the limit is {MAX_CENTERS} dimensions), "
            f"so this is the best on {study.count} centers."
        )
    if left_out := study.prepared()[0].left_out:
        yield (
            f"{left_out} sections of {name} are too nearly dependent on the rest to be resolved, and were "
            "left out. The error and the norm are those of the function shown; a closer one may exist."
        )
    if fit.error - fit.lower > 0.05 * fit.error + 30 * approximant.problem.rounding:
        yield f"For {name} the least error could only be placed between {fit.lower:.3g} and {fit.error:.3g}."
