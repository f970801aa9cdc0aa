"""Denoising: project on the leading components, and map back to input space."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from rkhs_kpca.denoise.plots import denoising_plots, linear_count
from rkhs_kpca.denoise.preimage import denoising_factor, pre_images
from rkhs_kpca.pca.fitting import Settings, default_tolerance
from rkhs_kpca.pca.linear import reconstruction
from rkhs_kpca.row_plots import SIDE_ROWS
from rkhs_kpca.tables import free_name, left_out, painted, spectrum_table, with_user_columns
from rkhs_kpca.uses_kernel import (
    MAX_COMPONENTS,
    UsesKernel,
    WidthFactor,
    model_of,
    model_warnings,
    part_of,
    row_values,
    some_rows,
    unused_factor,
)
from rkhs_studio.arrays import Matrix
from rkhs_studio.calculus import Step
from rkhs_studio.data import Features, likely_label, standardization
from rkhs_studio.errors import InputError, blame
from rkhs_studio.kernels import median_distance, naming_rows
from rkhs_studio.numerics import canonical_order
from rkhs_studio.plugin import MAX_GROUPS, Column, Plot, Result, Verdict, param
from rkhs_studio.progress import Progress
from rkhs_studio.tolerances import DISTINCT
from rkhs_studio.words import counted

_QUICK_ROWS = 250
#: Pre-images are found by descent, which gains nothing from better components.
_LEAST_TOLERANCE = 1e-8


class DenoiseExperiment(UsesKernel):
    """Projects each row on the leading components, and finds the input whose feature is nearest to that."""

    width_factor: WidthFactor = param(
        "auto",
        "A width that the kernel leaves out is this many times the median distance. auto narrows it until "
        "the components leave out an eighth of the variance.",
        slider=(0.03, 10),
        log=True,
    )
    components: int = param(10, "How many components to keep.", ge=1, le=MAX_COMPONENTS, slider=(1, 40))
    noise: float = param(
        0.0,
        "Normal noise to add first, in standard deviations of each column, to measure how much is removed.",
        ge=0,
        le=10,
        slider=(0, 1),
    )
    label: Column | None = param(
        None, "A column that is kept beside the rows, and is no feature.", advanced=True
    )

    examples: ClassVar[dict[str, dict[str, Any]]] = {
        "Circles": {"data": "sample:circles", "components": 14},
        "Spirals": {"data": "sample:spirals", "components": 30},
        "Too few components": {"kernel": "gaussian(sigma=0.35)", "components": 2},
        "So many that the noise is kept": {"kernel": "gaussian(sigma=0.35)", "components": 40},
        "Noise of a known size, on wines": {"data": "sample:wine", "noise": 1.0, "components": 5},
        "The linear kernel is PCA": {"kernel": "linear()", "components": 1},
    }

    def compute(self, progress: Progress) -> Result:
        label = likely_label(self.table(), "text", MAX_GROUPS) if self.label is None else self.label
        features = self.rows(optional={"label": label})
        if len(features.rows) > 2 * _QUICK_ROWS:
            progress.partial(lambda: self._quick(features, progress))
        return self._result(features, progress)

    def _quick(self, features: Features, progress: Progress) -> Result:
        text = f"A first picture, from {_QUICK_ROWS} of the {len(features.rows):,} rows."
        verdict = Verdict("sample", "numerical", text)
        few = part_of(features, np.sort(some_rows(features, _QUICK_ROWS, self.seed)))
        try:
            result = self._result(few, progress)
        except InputError:  # What holds for these few rows need not hold for all.
            return Result(verdict)
        tables = {name: result.tables[name] for name in ("denoised", "spectrum")}
        return Result(verdict, tables=tables, plots=result.plots.values, warnings=features.warnings)

    def _factor(self, features: Features) -> float:
        if self.width_factor != "auto" or not self.kernel.needs_width:
            return 1 if self.width_factor == "auto" else self.width_factor
        sample = features.points[some_rows(features, min(max(100, 8 * self.components), 600), self.seed)]
        with blame("kernel"), naming_rows(features.points):
            kernel = replace(self.kernel, width=median_distance(sample))
            kernel.diagonal(features.points)
            return denoising_factor(kernel, sample, self.components)

    def _with_noise(self, features: Features) -> Features:
        if not self.noise:
            return features
        noise = np.empty_like(features.raw)
        varies = np.ptp(features.raw, axis=0) > 0
        draws = np.zeros_like(noise)
        draws[:, varies] = np.random.default_rng(self.seed).normal(size=(len(noise), varies.sum()))
        noise[canonical_order(features.raw, self.seed)] = draws
        raw = features.raw + self.noise * standardization(features.raw)[1] * noise
        return replace(features, raw=raw, points=features.scaled(raw))

    def _result(self, clean: Features, progress: Progress) -> Result:
        features = self._with_noise(clean)
        tolerance = max(default_tolerance(len(features.rows)), _LEAST_TOLERANCE)
        settings = Settings(self.components, tolerance, seed=self.seed)
        model = model_of(self.kernel, self._factor(features), features.points, settings, progress)
        components = model.components
        points, restless = pre_images(components, features.points, progress)
        denoised = features.raw + (points - features.points) * features.spread
        values = {
            "components": components.count,
            "explained": components.explained,
            "moved": _rms(denoised - features.raw),
        }
        text = (
            f"With {counted(components.count, 'component')}, which is {components.explained:.1%} "
            f"of the variance in feature space, the rows moved by {values['moved']:.3g} (root mean square)."
        )
        if self.noise:
            before, after = _rms(features.raw - clean.raw), _rms(denoised - clean.raw)
            values |= {"error_before": before, "error_after": after}
            text = (
                f"With {counted(components.count, 'component')}, the distance from the rows without the "
                f"added noise went from {before:.3g} to {after:.3g} (root mean square)."
            )
        warnings = [*features.warnings, *unused_factor(self.kernel, self.width_factor)]
        warnings += model_warnings(components, self.components, max(tolerance, DISTINCT), shows_axes=False)
        if restless:
            count = counted(restless, "row")
            warnings.append(f"The search for a pre-image had not come to rest for {count}.")

        def table() -> dict[str, Any]:
            columns = with_user_columns(features, dict(zip(features.columns, denoised.T, strict=True)))
            moved = np.hypot.reduce(abs(denoised - features.raw), axis=1)
            return columns | {free_name("moved", columns, "distance"): moved}

        def plots() -> Iterator[Plot]:
            rows = some_rows(features, SIDE_ROWS, self.seed)
            linear = reconstruction(features.points[rows], linear_count(components, features))
            raw = features.shift + linear * features.spread
            return denoising_plots(features, components, denoised, raw, rows)

        return Result(
            Verdict("denoised", "numerical", text),
            values=values | row_values(features, model.kernel, model.status),
            tables={"denoised": table, "spectrum": spectrum_table(components), **left_out(features)},
            plots=plots,
            warnings=warnings,
            derivation=_derivation(components.count),
            offers=painted(clean),
        )


def _rms(moves: Matrix) -> float:
    size = abs(moves).max() or 1  # So that no square overflows or vanishes.
    return float(size * np.sqrt(np.square(moves / size).sum() / len(moves)))


def _derivation(count: int) -> list[Step]:
    return [
        Step(
            "Project",
            r"With the mean feature $\mu$, the directions $u_j$ and the row's scores $s_j$:",
            rf"P\varphi(x) = \mu + \sum_{{j=1}}^{{{count}}} s_j u_j",
        ),
        Step("Map back", "Descend from $z = x$ to the nearby minimum of", r"\|\varphi(z) - P\varphi(x)\|^2"),
    ]
