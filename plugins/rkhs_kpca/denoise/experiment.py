"""Denoising: project on the leading components, and map back to input space."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache, partial
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from rkhs_kpca.denoise.choice import COUNTS, FACTORS, Trial, factor_by_variance, least_risk
from rkhs_kpca.denoise.noise import (
    in_one_unit,
    new_noise_level,
    noise_level,
    noise_units,
    share_a_unit,
    with_noise,
)
from rkhs_kpca.denoise.plots import denoising_plots
from rkhs_kpca.denoise.predictor import DenoisePredictor, denoise, denoised_columns
from rkhs_kpca.denoise.preimage import EVALUATIONS, radius_of
from rkhs_kpca.denoise.report import (
    Denoised,
    Denoising,
    denoising_derivation,
    denoising_values,
    denoising_verdict,
)
from rkhs_kpca.pca.fitting import FACTOR_ROWS, Settings, default_tolerance
from rkhs_kpca.pictures import picture_shape
from rkhs_kpca.tables import left_out, painted, spectrum_table
from rkhs_kpca.uses_kernel import (
    MAX_COMPONENTS,
    UsesKernel,
    WidthFactor,
    fit_warnings,
    psd_status,
    row_values,
    some_rows,
    unused_factor,
    width_choice,
)
from rkhs_kpca.widths import LANDMARKS, widths_of
from rkhs_studio.arrays import Vector
from rkhs_studio.caches import Recent, fingerprint
from rkhs_studio.data import Extent, Features, outside_warning
from rkhs_studio.errors import InputError, blame
from rkhs_studio.kernels import PRECOMPUTED, naming_rows
from rkhs_studio.plugin import Column, Data, Result, TableSource, Verdict, param
from rkhs_studio.progress import Progress
from rkhs_studio.tolerances import DISTINCT
from rkhs_studio.words import counted

_QUICK_ROWS, _TUNING_ROWS = 250, 1000
#: With fewer rows or columns, the noise cannot be told from the signal, and so many components are kept.
_FEWEST_ROWS, _FEWEST_COLUMNS, _USUAL_COUNT = 50, 8, 10
#: Pre-images are found by descent, which gains nothing from better components.
_LEAST_TOLERANCE, _LANDMARKS_TOLERANCE = 1e-8, 1e-5
#: New rows are noisier than the old ones if they seem so by this factor.
_NOISIER = 1.5
_CHOICES: Recent[tuple[float, int]] = Recent(4)


class DenoiseExperiment(UsesKernel):
    """Projects each row on the leading components, and finds the input whose feature is nearest to that."""

    width_factor: WidthFactor = param(
        "auto",
        "A width that the kernel leaves out is this many times the median distance. auto tunes it.",
        slider=(0.03, 10),
        log=True,
    )
    components: Annotated[int, Field(ge=1, le=MAX_COMPONENTS)] | Literal["auto"] = param(
        "auto",
        "How many components to keep. auto tunes that in eight columns or more, and else keeps 10.",
        slider=(1, 40),
    )
    noise: float = param(
        0.0,
        "Normal noise to add first, in standard deviations of each column, to measure how much is removed.",
        ge=0,
        le=10,
        slider=(0, 1),
    )
    new_data: Data | None = param(None, "More rows to denoise, matched to the columns by name.")
    tune: Literal["auto", "none"] = param(
        "auto",
        "With none, the width and the components follow the rule for few columns, and no pixels are sought.",
        advanced=True,
    )
    label: Column | None = param(
        None, "A column that is kept beside the rows, and is no feature.", advanced=True
    )

    predictor: ClassVar = DenoisePredictor
    examples: ClassVar[dict[str, dict[str, Any]]] = {
        "Handwritten digits": {"data": "sample:digits", "shape": "8x8", "noise": 1.0},
        "Circles": {"data": "sample:circles", "components": 14},
        "Spirals": {"data": "sample:spirals", "components": 30},
        "Too few components": {"kernel": "gaussian(sigma=0.35)", "components": 2},
        "So many that the noise is kept": {"kernel": "gaussian(sigma=0.35)", "components": 40},
        "Noise of a known size, on wines": {"data": "sample:wine", "noise": 1.0, "components": 5},
        "The linear kernel is PCA": {"kernel": "linear()", "components": 1},
    }
    lights: ClassVar[dict[str, tuple[str, ...]]] = {
        "Project": ("spectrum",),
        "Map back": ("denoised",),
    }

    def compute(self, progress: Progress) -> Result:
        if self.kernel == PRECOMPUTED:
            raise InputError(
                "A Gram matrix has no input space to map back to. Give the rows and a kernel.", "kernel"
            )
        clean = self.rows(optional=self.set_apart())
        are_pixels = bool(picture_shape(self.shape, clean)) or (self.tune == "auto" and share_a_unit(clean))
        if are_pixels and self.scale == "auto":
            clean = in_one_unit(clean)
        added = self.noise * noise_units(clean, are_pixels)
        features, clean_new = with_noise(clean, added, self.seed), self.new_rows(clean, self.new_data)
        new = with_noise(clean_new, added, self.seed + 1) if clean_new else None
        self._require_affordable(features)
        if len(features.rows) > 2 * _QUICK_ROWS or self._is_tuned(features):
            progress.partial(lambda: self._quick(features, clean, progress))
        if self._is_tuned(features):
            factor, count = self._tuned(features, new, added / features.spread, progress)
        else:
            factor, count = self._by_rule(features)
        return self._result(features, clean, new, clean_new, factor, count, progress)

    def _require_affordable(self, features: Features) -> None:
        """Before the fit, and for the tuning, whose descents take about as long as four on all its rows."""
        few, descents = features.points[:_TUNING_ROWS], 5 if self._is_tuned(features) else 1
        self.kernel.gram(few).require_affordable(descents * EVALUATIONS * len(few))

    def set_apart(self) -> Mapping[str, Any]:
        return {"label": self.guessed_label() if self.label is None else self.label}

    def _quick(self, features: Features, clean: Features, progress: Progress) -> Result:
        rows = np.sort(some_rows(features, _QUICK_ROWS, self.seed))
        verdict = Verdict(
            "sample", "numerical", f"A first picture, from {len(rows)} of the {len(features.rows):,} rows."
        )
        few = features.among(rows)
        try:
            result = self._result(few, clean.among(rows), None, None, *self._by_rule(few), progress)
        except InputError:  # What holds for these few rows need not hold for all.
            return Result(verdict)
        tables = {name: result.tables[name] for name in ("denoised", "spectrum")}
        return Result(verdict, tables=tables, plots=result.plots.values, warnings=features.warnings)

    @property
    def _seeks_width(self) -> bool:
        return self.width_factor == "auto" and self.kernel.needs_width

    def _is_tuned(self, features: Features) -> bool:
        measured = np.count_nonzero(noise_units(features, False))
        is_large = len(features.rows) >= _FEWEST_ROWS and measured >= _FEWEST_COLUMNS
        return bool(is_large and self.tune == "auto" and (self._seeks_width or self.components == "auto"))

    def _by_rule(self, features: Features) -> tuple[float, int]:
        count = _USUAL_COUNT if self.components == "auto" else self.components
        if not self._seeks_width:
            return 1 if self.width_factor == "auto" else self.width_factor, count
        sample = features.points[some_rows(features, min(max(100, 8 * count), 600), self.seed)]
        with blame("kernel"), naming_rows(features.points):
            replace(self.kernel, width=1).diagonal(features.points)
            widths = widths_of(self.kernel, sample, self.spreads(self.kernel, features))
            return factor_by_variance(widths, sample, count), count

    def _tuned(
        self, features: Features, new: Features | None, added: Vector, progress: Progress
    ) -> tuple[float, int]:
        """For noise of the `added` size, in the points' units, or else of the size that the rows show."""
        rows = np.random.default_rng(self.seed).permutation(some_rows(features, _TUNING_ROWS, self.seed))
        sample, is_measured = features.points[rows], ~features.preparation.is_indicator
        present = levels = added
        if not self.noise:
            old = noise_level(sample[:, is_measured])
            present = levels = old * (noise_units(features, False) > 0)
            if (
                new
                and (level := new_noise_level(sample[:, is_measured], new.points[:, is_measured]))
                > _NOISIER * old
            ):
                levels = max(old, min(level, sample.std(axis=0).max())) * is_measured
        factors = FACTORS if self._seeks_width else [1 if self.width_factor == "auto" else self.width_factor]
        counts = (
            [count for count in COUNTS if 7 * count <= len(rows)]
            if self.components == "auto"
            else [self.components]
        )

        def choose() -> tuple[float, int]:
            with blame("kernel"):
                widths = widths_of(self.kernel, features.points, self.spreads(self.kernel, features))
                psd_status(widths(1), features.points)
            trial = Trial.of(sample, present, levels)
            factor, count = least_risk(widths, trial, radius_of(sample), factors, counts, progress)
            return factor, count if self.components == "auto" else self.components

        key = self.kernel, self.scale, tuple(factors), tuple(counts), fingerprint(sample, levels)
        return _CHOICES.get(key, choose)

    def _result(
        self,
        features: Features,
        clean: Features,
        new: Features | None,
        clean_new: Features | None,
        factor: float,
        count: int,
        progress: Progress,
    ) -> Result:
        most = LANDMARKS if len(features.columns) >= _FEWEST_COLUMNS else LANDMARKS // 2
        landmarks = most if self.kernel.needs_width and self.tune == "auto" else None
        tolerance = max(default_tolerance(len(features.rows)), _LEAST_TOLERANCE)
        if landmarks and len(features.rows) >= FACTOR_ROWS:
            tolerance = _LANDMARKS_TOLERANCE
        fit = self.fit(
            features, factor, Settings(count, tolerance, seed=self.seed, landmarks=landmarks), progress
        )
        components, radius = fit.components, radius_of(features.points)
        denoised, restless = denoise(components, features, radius, progress)
        old = Denoised(features, denoised, clean.raw if self.noise else None)
        shown = Denoising(components, old, None, picture_shape(self.shape, features), self.seed)
        tables: dict[str, TableSource] = {
            "denoised": lambda: features.beside(denoised_columns(features, denoised))
        }
        warnings = [*features.warnings, *unused_factor(self.kernel, self.width_factor)]
        wanted = components.count if self.components == "auto" else count
        is_sampled = landmarks and components.method != "exact"
        warnings += fit_warnings(
            components, wanted, np.inf if is_sampled else max(tolerance, DISTINCT), False
        )

        @cache
        def predictor() -> DenoisePredictor:
            projection = components.leading(components.count)
            return DenoisePredictor(features.preparation, Extent.of(features), projection, radius)

        if new and clean_new:
            with blame("new_data"):
                images, more = denoise(components, new, radius, progress)
            shown = replace(shown, new=Denoised(new, images, clean_new.raw if self.noise else None))
            tables["denoised_new"] = new.beside(predictor().columns(new, images))
            warnings += [*new.warnings, *outside_warning(new, predictor().extent.outside(new.raw))]
            restless += more
        if restless:
            warnings.append(
                f"The search for a pre-image had not come to rest for {counted(restless, 'row')}."
            )
        values = denoising_values(shown)
        return Result(
            denoising_verdict(values),
            values=values | row_values(features, components.space.kernel, fit.status),
            tables={**tables, "spectrum": spectrum_table(components), **left_out(features, new)},
            plots=partial(denoising_plots, shown),
            warnings=warnings,
            derivation=denoising_derivation(components),
            offers=painted(clean),
            chosen=self.choices(features)
            | width_choice(self.kernel, components.space.kernel)
            | {"width_factor": factor, "tune": "tuned" if self._is_tuned(features) else "nothing to tune"},
            predictor=predictor,
        )
