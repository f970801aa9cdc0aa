"""The parameters of `universality.features`, and its result."""

import math
from itertools import islice
from typing import Any, ClassVar

import numpy as np

from rkhs_studio.errors import InputError
from rkhs_studio.formula.domains import value_of
from rkhs_studio.formula.latex import tex
from rkhs_studio.plugin.experiment import AnyDomain, Experiment, param
from rkhs_studio.plugin.result import Result, Step, Verdict
from rkhs_studio.progress import Progress
from rkhs_universality.features.expansion import farthest_point, truncation_errors
from rkhs_universality.features.plots import Scene, feature_plots
from rkhs_universality.indices import Index, factorial, index_columns, multi_indices
from rkhs_universality.region import NOT_COMPACT

_MAX_DEGREE = 1000
_MAX_LISTED = 10_000
_MAX_REACH = 1e100


class Features(Experiment):
    """Lists the Gaussian kernel's features, and shows their sum converging to the kernel."""

    sigma: float = param(
        0.6, "The width of the Gaussian kernel.", ge=1e-100, le=1e100, slider=(0.1, 5), log=True
    )
    domain: AnyDomain = param("[-1,1]", "A compact domain, in any dimension.")
    degree: int = param(
        6, "The total degree at which the expansion is cut off.", ge=0, le=_MAX_DEGREE, slider=(0, 30)
    )
    feature: int = param(
        3,
        "The row of the table to draw; beyond the last row, the last.",
        ge=1,
        le=_MAX_LISTED,
        slider=(1, 30),
    )

    examples: ClassVar[dict[str, dict[str, Any]]] = {
        "In the plane": {"sigma": 1, "domain": "[-1,1]^2", "feature": 9},
        "A narrow kernel needs many": {"sigma": 0.2, "degree": 30, "feature": 13},
        "In three dimensions": {"sigma": 1, "domain": "[-1,1]^3", "degree": 10, "feature": 6},
    }

    def compute(self, progress: Progress) -> Result:
        if not self.domain.is_compact:
            raise InputError(NOT_COMPACT.format(self.domain), "domain")
        dimension, exact = self.domain.dimension, farthest_point(self.domain)
        farthest = np.array([value_of(part) for part in exact])
        if (reach := math.hypot(*farthest) / self.sigma) > _MAX_REACH:
            raise InputError(f"The domain must lie within {_MAX_REACH:g} widths of 0.", "sigma")
        count = math.comb(dimension + self.degree, dimension)
        indices = list(islice(multi_indices(dimension, self.degree), _MAX_LISTED))
        errors = truncation_errors(exact, self.sigma, range(max(self.degree + self.degree // 2, 20) + 1))
        error = errors[self.degree]
        scene = Scene(
            self.domain,
            self.sigma,
            self.degree,
            indices,
            min(self.feature, len(indices)) - 1,
            farthest,
            errors,
        )
        within = f"{error:.6g}" if error > 0 or reach == 0 else "1e-300"
        size = f"{count:,} features" if count > 1 else "one feature"
        text = f"Cut off at degree {self.degree}, with {size}, the sum is within {within} of the kernel."
        return Result(
            Verdict("expanded", "proof", text),
            values={"count": count, "error": error},
            tables={
                "features": lambda: _feature_table(indices),
                "convergence": {"degree": np.arange(len(errors)), "error": errors},
            },
            plots=lambda: feature_plots(scene, _MAX_DEGREE),
            derivation=self._steps(count, reach * reach, error),
            warnings=[f"The table lists the first {_MAX_LISTED:,} features."] * (count > _MAX_LISTED),
            offers={"kernel": f"gaussian(sigma={self.sigma!r})"},
        )

    def _steps(self, count: int, mean: float, error: float) -> list[Step]:
        dimension = self.domain.dimension
        return [
            Step(
                "Count",
                rf"The multi-indices with $|\alpha| \le {self.degree}$ and $d = {dimension}$.",
                rf"\binom{{{dimension + self.degree}}}{{{dimension}}} = {tex(count, 15)}",
            ),
            Step(
                "Diagonal",
                "What is left out is a PSD kernel, so it is largest at $x = y$, and there at the point "
                "farthest from 0.",
                rf"t = \max \Vert x \Vert^2/\sigma^2 = {tex(mean)}",
            ),
            Step(
                "Tail",
                "That value is the tail of a Poisson distribution.",
                rf"e^{{-t}} \sum_{{j > {self.degree}}} \frac{{t^j}}{{j!}} = {tex(error)}",
            ),
        ]


def _feature_table(indices: list[Index]) -> dict[str, Any]:
    numbers = {"feature": np.arange(1, len(indices) + 1)}
    return numbers | index_columns(indices) | {"formula": list(map(_formula, indices))}


def _formula(index: Index) -> str:
    """The feature as one can type it."""
    names = ["x"] if len(index) == 1 else [f"x{i + 1}" for i in range(len(index))]
    powers = [
        f"*({name}/sigma)" + f"^{power}" * (power > 1)
        for name, power in zip(names, index, strict=True)
        if power
    ]
    size = (
        str(factorial(index))
        if sum(index) <= 12
        else "*".join(f"gamma({power + 1})" for power in index if power > 1)
    )
    return "exp(-norm(x)^2/(2*sigma^2))" + "".join(powers) + (f"/sqrt({size})" if max(index) > 1 else "")
