"""The representer theorem at work on a table."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from rkhs_representer.fit.cost import require_affordable_kernel, require_affordable_sections
from rkhs_representer.fit.holdout import fit_and_hold_out
from rkhs_representer.fit.plan import Plan, Sample
from rkhs_representer.fit.predictor import FitPredictor
from rkhs_representer.fit.report import Report, sketch
from rkhs_representer.fit.training import SKETCH_ROWS, needs_landmarks
from rkhs_representer.losses import FOR_CLASSES, FOR_NUMBERS, Loss
from rkhs_representer.solvers.interpolation import require_interpolation, require_no_conflict
from rkhs_representer.targets import Targets, as_classes, as_numbers, places_of
from rkhs_studio.data import (
    MAX_CLASSES,
    DataColumn,
    DataTable,
    Features,
    Wanted,
    is_headed_as_classes,
    likely_label,
    named_columns,
)
from rkhs_studio.errors import InputError, blame
from rkhs_studio.kernels import PRECOMPUTED, has_open_width, listed_widths, require_psd_on
from rkhs_studio.plugin import Column, Data, Result, TableKernel, UsesFolds, param
from rkhs_studio.progress import SILENT, Progress

LossName = Literal["auto", "squared", "logistic", "hinge", "epsilon", "huber", "quantile", "interpolate"]

_OUTLIERS = "x,y\n" + "".join(f"{k / 2},{k * (12 - k) / 12 + 6 * (k in (3, 8)):.3f}\n" for k in range(13))
_CLOSE_POINTS = "x,y\n0,0\n0.125,1\n0.25,0\n0.375,2\n0.5,1\n0.625,3\n0.75,0\n0.875,1\n1,2\n"
_SEASONS = "year,y\n" + "".join(
    f"{t:.3f},{t**1.5 / 4 + math.sin(2 * math.pi * t) + 0.2 * math.sin(1000 * t * t):.2f}\n"
    for t in (k / 12 for k in range(72))
)
_LATER = "year\n6.25\n6.75\n7.25\n7.75\n"
#: A column that is headed as the target may be a count, so it is taken for at most so many classes.
_MOST_CODES = 10
#: From so many rows on, tuning takes long enough for a sketch to be welcome.
_SLOW_TUNING = 150


class FitExperiment(UsesFolds):
    """Fit a function to a table by minimizing Σ loss + regularization·‖f‖², and predict with it."""

    data: Data = param("sample:wave", "A file, sample:NAME, or the text of a table.")
    target: Column | None = param(None, "The column to predict; by default the last one that suits the loss.")
    kernel: TableKernel = param(
        "gaussian()", "A PSD kernel, or precomputed for a Gram matrix. A width that is left out is fitted."
    )
    loss: LossName = param(
        "auto", "What an error costs. auto is squared, or hinge for classes if no width is tuned or listed."
    )
    regularization: Annotated[float, Field(ge=0)] | Literal["auto"] = param(
        "auto", "The weight λ of ‖f‖². auto chooses it by cross-validation.", slider=(1e-6, 100), log=True
    )
    epsilon: float = param(
        0.1,
        "The residual up to which the epsilon loss is 0 and Huber's is quadratic, in the target's units.",
        ge=0,
        slider=(0.01, 2),
        shown_when={"loss": ("epsilon", "huber")},
    )
    quantile: float = param(
        0.5,
        "The share of the targets that should lie below the fit.",
        gt=0,
        lt=1,
        slider=(0.02, 0.98),
        shown_when={"loss": ("quantile",)},
    )
    intercept: bool = param(True, "Whether to add a constant that is not penalized.")
    new_data: Data | None = param(None, "A table to predict for. Its columns are matched by name.")
    tune: Literal["auto", "none"] = param(
        "auto",
        "auto fits each width that is left out, and the weights of a sum's terms. none keeps the median "
        "distance.",
        advanced=True,
    )
    task: Literal["auto", "numbers", "classes"] = param(
        "auto",
        "What a target of numbers holds. With auto it is classes if its heading or its file says so.",
        advanced=True,
    )
    landmarks: int = param(
        500,
        "The most sections that a fit uses if the rows are too many for all.",
        ge=1,
        le=4000,
        advanced=True,
    )
    guess: Literal["label", "last"] = param(
        "label",
        "If no target is named: the column that kernel PCA would classify by, or the last with few values.",
        advanced=True,
        shown_when={"loss": FOR_CLASSES},
    )

    predictor: ClassVar = FitPredictor
    examples: ClassVar[dict[str, dict[str, Any]]] = {
        "Ridge, with few sections to see": {
            "data": _OUTLIERS,
            "kernel": "gaussian(sigma=0.5)",
            "regularization": 0.1,
        },
        "A trend and a season": {
            "data": _SEASONS,
            "kernel": "gaussian() + periodic(period=1)",
            "new_data": _LATER,
        },
        "Which columns matter": {"data": "sample:wine", "target": "alcohol"},
        "Support vectors of two moons": {"data": "sample:moons", "loss": "hinge"},
        "Three species of iris": {"data": "sample:iris", "loss": "logistic"},
        "Two spirals": {"data": "sample:spirals", "kernel": "gaussian(sigma=0.15)", "regularization": 0.05},
        "A tube that costs nothing": {"loss": "epsilon", "epsilon": 0.3, "kernel": "gaussian(sigma=0.8)"},
        "Huber's loss resists outliers": {"data": _OUTLIERS, "loss": "huber"},
        "The upper decile": {"loss": "quantile", "quantile": 0.9, "regularization": 1e-4},
        "Interpolation by a broken line": {"loss": "interpolate", "kernel": "laplace(sigma=100)"},
        "Interpolation beyond floats": {
            "data": _CLOSE_POINTS,
            "loss": "interpolate",
            "kernel": "gaussian(sigma=3)",
        },
    }
    lights: ClassVar[dict[str, tuple[str, ...]]] = {
        "The problem": ("fit/data", "fit/f"),
        "Representer theorem": ("sections",),
        "A finite problem": ("coefficients",),
        "The score": ("validation",),
    }

    def compute(self, progress: Progress) -> Result:
        features = self.features(self.kernel, self.set_apart())
        targets, loss = self._targets_and_loss(features)
        is_classes = targets.classes is not None
        folds = self.make_folds(
            features, places_of(targets.columns) if is_classes else targets.columns[:, 0], is_classes
        )
        sample, plan = Sample(features, targets, folds), self._plan(features, loss)
        if not (plan.uses_landmarks or loss.is_quadratic):
            require_affordable_sections(loss, len(sample), targets.columns.shape[1])
        status = "positive semidefinite up to rounding"
        if self.kernel != PRECOMPUTED:
            with blame("kernel"):
                require_affordable_kernel(self.kernel, features.points)
                status = require_psd_on(self.kernel, features.points)
        new = self.new_rows(features, self.new_data)

        def row_name(row: int) -> str:
            return f"{features.table.unit} {features.table.lines[features.rows[row]]}"

        if loss.name == "interpolate":
            require_no_conflict(features.raw, targets.observed, row_name)
        with blame("kernel"):
            if _is_slow(plan, len(sample)):
                untuned = replace(plan, tunes=False)
                progress.partial(lambda: sketch(untuned.training(sample, SILENT).sketch(), features))
            model, held = fit_and_hold_out(plan, sample, progress)
        if loss.name == "interpolate":
            require_interpolation(targets.columns, model.solution.fitted, row_name)
        return Report(plan, sample, model, held, new, status).result(self._on_target(features, targets))

    @property
    def _tunes(self) -> bool:
        """A periodic kernel has a width of 1 by default. With λ given too, such a fit is fully stated."""
        is_stated = self.regularization != "auto" or self.loss == "interpolate"
        return self.tune == "auto" and (
            self.kernel.needs_width or (has_open_width(self.kernel) and not is_stated)
        )

    def _plan(self, features: Features, loss: Loss) -> Plan:
        penalty = (
            0.0
            if loss.name == "interpolate"
            else None
            if self.regularization == "auto"
            else self.regularization
        )
        return Plan(
            self.kernel,
            self._tunes,
            self.spreads(self.kernel, features),
            loss,
            penalty,
            self.intercept,
            self.landmarks,
            needs_landmarks(loss, penalty, len(features.rows), self.intercept),
            self.seed,
        )

    def set_apart(self) -> Mapping[str, Any]:
        return {"target": self._likely_target() if self.target is None else self.target}

    def _likely_target(self) -> str:
        table = self.table()
        for_folds = [table.find(name) for name in (self.groups, self.time) if isinstance(name, str)]
        inputs = [*named_columns(table, self.columns), *(column.name for column in for_folds if column)]
        wanted: Wanted = (
            "few"
            if self.loss in FOR_CLASSES or self.task == "classes"
            else "numbers"
            if self.loss in FOR_NUMBERS
            else "any"
        )
        name = likely_label(table, wanted, besides=inputs)
        if wanted == "few" and self.guess == "label" and not _is_last_and_binary(table, name):
            name = likely_label(table, "classes", besides=inputs) or name
        if name:
            return name
        raise InputError(f"No column suits the {self.loss} loss as a target. Name one.", "target")

    def _targets_and_loss(self, features: Features) -> tuple[Targets, Loss]:
        column = features.extras["target"]
        if column.fault and self.loss not in FOR_CLASSES and self.task != "classes":
            hint = " If its values are classes, use the hinge or the logistic loss."
            raise InputError(column.fault + hint, "target")
        is_classes = self._holds_classes(column, features.table)
        # A kernel is tuned for the squared loss, which then classifies at least as well as the hinge.
        is_tuned = self._tunes or (self.tune == "auto" and listed_widths(self.kernel))
        usual = "hinge" if is_classes and not is_tuned else "squared"
        name = usual if self.loss == "auto" else self.loss
        if is_classes and name in FOR_NUMBERS:
            raise InputError(
                f"The {name} loss needs numbers, and '{column.name}' holds classes. Use hinge or logistic.",
                "loss",
            )
        if name == "huber" and self.epsilon == 0:
            raise InputError("Huber's loss needs a positive epsilon.", "epsilon")
        loss = Loss(name, self.epsilon, self.quantile)
        if is_classes:
            return as_classes(column.name, features.values("target")), loss
        numbers = np.asarray(column.as_numbers)[features.rows]
        return as_numbers(column.name, DataColumn("", numbers).values), loss

    def _holds_classes(self, column: DataColumn, table: DataTable) -> bool:
        if column.as_numbers is None or self.loss in FOR_CLASSES or self.task == "classes":
            return True
        if self.task == "numbers" or self.loss in FOR_NUMBERS or column.kind == "date":
            return False
        if column.kind != "number":
            return True
        most = _MOST_CODES if column.name.lower() in ("target", "outcome") else MAX_CLASSES
        return self.loss == "auto" and column.name in table.columns and is_headed_as_classes(column, most)

    def _on_target(self, features: Features, targets: Targets) -> list[str]:
        name, column, warnings = targets.name, features.extras["target"], []
        if self.target is None and len(features.table.columns) > 2:
            warnings.append(f"No target was given, so the fit predicts '{name}'.")
        if name in features.preparation.columns and column is features.table.columns[name]:
            warnings.append(f"The target '{name}' is among the columns too, so the scores mean nothing.")
        if column.remark:
            warnings.append(f"The target counts as text: {column.remark}.")
        if self.loss == self.task == "auto" and column.kind == "number":
            if targets.classes is not None:
                warnings.append(
                    f"By its heading, '{name}' holds classes. If it is a quantity, set task to numbers."
                )
            elif (
                len(features.rows) >= 10
                and np.isin(targets.observed, (-1, 0, 1)).all()
                and np.ptp(targets.observed)
            ):
                warnings.append(
                    f"'{name}' is fitted as a quantity. If it holds classes, set task to classes."
                )
        return warnings


def _is_slow(plan: Plan, size: int) -> bool:
    if plan.penalty == 0:
        return False
    is_searching = plan.penalty is None and not plan.loss.is_quadratic
    return is_searching or size > (_SLOW_TUNING if plan.tunes else 2 * SKETCH_ROWS)


def _is_last_and_binary(table: DataTable, name: str | None) -> bool:
    """Such a column is the outcome by custom, whatever text stands before it."""
    last = list(table.columns.values())[-1]
    return last.name == name and len(set(last.values[~last.is_missing].tolist())) == 2
