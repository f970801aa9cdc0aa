"""Why the Gaussian kernel has no finite feature map."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np

from rkhs_psd.matrix_plots import matrix_plot
from rkhs_psd.rank.plots import bumps_plot, discs_plot, growth_plot
from rkhs_psd.rank.spacing import (
    disc_radii,
    eigenvalues,
    enclosed_ratio,
    enclosed_row_sum,
    first_row,
    numerical_rank,
    spaced_gram,
)
from rkhs_studio.calculus import Answer, Step
from rkhs_studio.formula import FiniteSet, Number, simplest
from rkhs_studio.kernels import Claim, Kernel, Semidefinite, figure, judge, upper_figure
from rkhs_studio.plugin import Experiment, Plot, Result, param
from rkhs_studio.progress import Progress

_MAX_SIZES, _MAX_DRAWN = 12, 200
_EXAMINED = 8
_NEGLIGIBLE = 1e-300


class RankExperiment(Experiment):
    """Why the Gaussian kernel has no finite feature map: on n spaced points its Gram matrix has rank n."""

    sigma: float = param(1.0, "The Gaussian's width.", ge=1e-30, le=1e30, slider=(0.1, 5), log=True)
    count: int = param(12, "The number n of points.", ge=1, le=5000, slider=(1, 60))
    spacing: float = param(1.6, "The distance a between neighbors.", ge=1e-30, le=1e30, slider=(0.1, 4))
    degree: int = param(
        3, "The degree m of the kernel (1 + xy)^m that it is compared with.", ge=0, le=1000, slider=(0, 10)
    )

    examples: ClassVar[dict[str, dict[str, Any]]] = {
        "Far apart: nearly the identity": {"spacing": 3},
        "Two hundred points": {"count": 200, "spacing": 2},
        "The discs reach 0, the rank stays": {"spacing": 1},
        "So close that floats lose the rank": {"count": 60, "spacing": 0.2},
    }
    lights: ClassVar[dict[str, tuple[str, ...]]] = {
        "Entries": ("bumps", "gram"),
        "Gershgorin's theorem": ("discs",),
        "Features": ("growth",),
    }

    def compute(self, progress: Progress) -> Result:
        row = first_row(self.sigma, self.spacing, self.count)
        radii, values = disc_radii(row), eigenvalues(self.sigma, self.spacing, self.count)
        values = np.maximum(values, 0)  # Only rounding makes one negative.
        row_sum = float(radii.max())
        kernel = f"gaussian(sigma={self.sigma!r})"
        claim = self._claim(Kernel(kernel))
        if (verdict := judge(claim)).basis != "proof":
            return Result(verdict)
        sizes = np.unique(np.linspace(1, self.count, min(self.count, _MAX_SIZES)).round().astype(int))
        # A leading block's eigenvalues lie between the matrix's, so it has full rank if that has.
        seen, is_clear = [], numerical_rank(values) == self.count
        for size in sizes.tolist():
            progress.update(size / self.count, "Ranks")
            seen.append(size if is_clear else numerical_rank(eigenvalues(self.sigma, self.spacing, size)))
        # Vandermonde's determinant makes the features 1, x, …, xᵐ independent on m + 1 distinct points.
        ranks = {
            "n": sizes,
            "gaussian": sizes,
            "gaussian_in_floats": np.array(seen),
            "polynomial": np.minimum(sizes, self.degree + 1),
        }

        def plots() -> Iterator[Plot]:
            yield bumps_plot(self.sigma, self.spacing, self.count)
            note = f"the first {_MAX_DRAWN} points" if self.count > _MAX_DRAWN else ""
            yield matrix_plot("gram", "Gram matrix", spaced_gram(row[:_MAX_DRAWN]), note=note)
            yield discs_plot(radii, values)
            yield growth_plot(ranks, self.degree)

        return Result(
            verdict,
            values={
                "rank": self.count,
                "row_sum": row_sum,
                "numerical_rank": seen[-1],
                "min_eigenvalue": values[0],
                "polynomial_rank": min(self.count, self.degree + 1),
            },
            tables={
                "ranks": ranks,
                "spectrum": {"j": np.arange(1, self.count + 1), "eigenvalue": values[::-1]},
            },
            plots=plots,
            derivation=claim.steps,
            offers={"kernel": kernel},
        )

    def _claim(self, kernel: Kernel) -> Claim:
        ratio = enclosed_ratio(self.sigma, self.spacing)
        value = f", here about {figure(ratio, 6)}" if ratio > _NEGLIGIBLE else ""
        entries = Step("Entries", rf"With $r = \exp(-a^2 / (2 \sigma^2))${value}:", "K_{ij} = r^{(i-j)^2}")
        row_sum = enclosed_row_sum(self.sigma, self.spacing, self.count)
        is_dominant = Answer("each row's sum off the diagonal is below 1", row_sum < 1, bool(row_sum >= 1))
        if is_dominant.proved:
            bound = row_sum if self.count == 1 else row_sum.max(_NEGLIGIBLE)
            most = upper_figure(bound, 3 if bound < 0.99 else 20)
            why = f"each row's sum off the diagonal is at most {most}, below 1"
            text = f"Each eigenvalue is within {most} of the diagonal entry 1, so none is 0."
            middle = Step("Gershgorin's theorem", text, "", [entries], [is_dominant])
        else:
            why = "the determinant is a product of positive factors"
            if is_dominant.refuted:
                why = f"Gershgorin's discs reach 0, but {why}"
            text = (
                "$K$ is the Vandermonde matrix of the numbers $r^{-2j}$, with its rows and columns "
                "scaled. As $r < 1$:"
            )
            product = r"\det K = \prod_{k=1}^{n-1} (1 - r^{2k})^{n-k} > 0"
            middle = Step("Determinant", text, product, [entries])
        text = (
            f"$p$ features give a rank of at most $p$. So the Gaussian needs at least {self.count}, "
            "and likewise for every $n$."
        )
        points = tuple((Number(i * simplest(self.spacing)),) for i in range(min(self.count, _EXAMINED)))
        return Claim(
            "full_rank",
            f"The Gram matrix has the full rank {self.count}: {why}.",
            [entries, middle, Step("Features", text, premises=[middle])],
            [Semidefinite(kernel.scalar(1), FiniteSet(points), is_strict=True)],
            "yes",
        )
