"""The representer theorem at work on a table."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from rkhs_representer.fit.report import Report
from rkhs_representer.fit.training import Training
from rkhs_representer.losses import FOR_CLASSES, FOR_NUMBERS, Loss
from rkhs_representer.solvers.interpolation import require_interpolation, require_no_conflict
from rkhs_representer.space import Space
from rkhs_representer.targets import Targets, as_classes, as_numbers
from rkhs_studio.data import DataTable, Features, Options, Wanted, likely_label
from rkhs_studio.errors import InputError, blame
from rkhs_studio.kernels import require_psd_on
from rkhs_studio.plugin import Column, Data, DataKernel, Result, UsesColumns, param
from rkhs_studio.progress import Progress

LossName = Literal["auto", "squared", "logistic", "hinge", "epsilon", "huber", "quantile", "interpolate"]

_OUTLIERS = "x,y\n" + "".join(f"{k / 2},{k * (12 - k) / 12 + 6 * (k in (3, 8)):.3f}\n" for k in range(13))
_CLOSE_POINTS = "x,y\n0,0\n0.125,1\n0.25,0\n0.375,2\n0.5,1\n0.625,3\n0.75,0\n0.875,1\n1,2\n"


class FitExperiment(UsesColumns):
    """Fit a function to a table by minimizing Σ loss + regularization·‖f‖², and predict with it."""

    data: Data = param("sample:wave", "A file, sample:NAME, or the text of a table.")
    target: Column | None = param(None, "The column to predict; by default the last one that suits the loss.")
    kernel: DataKernel = param("gaussian()", "A PSD kernel. A width that is left out is the median distance.")
    loss: LossName = param("auto", "What an error costs. auto is squared for numbers, and hinge for text.")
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
    landmarks: int = param(
        500, "The most sections that ridge uses above 20,000 rows.", ge=1, le=4000, advanced=True
    )
    guess: Literal["label", "last"] = param(
        "label",
        "If no target is named: the column that kernel PCA would classify by, or the last with few values.",
        advanced=True,
        shown_when={"loss": FOR_CLASSES},
    )

    examples: ClassVar[dict[str, dict[str, Any]]] = {
        "Ridge, with few sections to see": {
            "data": _OUTLIERS,
            "kernel": "gaussian(sigma=0.5)",
            "regularization": 0.1,
        },
        "Support vectors of two moons": {"data": "sample:moons"},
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

    def compute(self, progress: Progress) -> Result:
        features = self.features(self.kernel, {"target": self._target()})
        targets, loss = self._targets_and_loss(features)
        with blame("kernel"):
            space = Space.of(self.kernel, features, self.intercept)
            status = require_psd_on(space.kernel, space.points)
        new = None if self.new_data is None else features.new_rows(self.new_data, Options.among(dict(self)))
        report = Report(features, new, status, self.target is None, self.regularization == "auto")
        is_exact = loss.name == "interpolate"
        penalty = 0.0 if is_exact else None if self.regularization == "auto" else self.regularization
        training = Training(space, targets, loss, penalty, self.landmarks, self.seed)

        def row_name(row: int) -> str:
            return f"{features.table.unit} {features.table.lines[features.rows[row]]}"

        if is_exact:
            require_no_conflict(space.raw, targets.observed, row_name)
        with blame("kernel"):
            model = training.run(progress, lambda rough: progress.partial(lambda: report.preview(rough())))
        if is_exact:
            require_interpolation(targets.columns, model.solution.fitted, row_name)
        return report.result(model)

    def _target(self) -> Any:
        if self.target is not None:
            return self.target
        inputs = self.features(self.kernel).columns if self.columns else []
        table = self.table()
        wanted: Wanted = (
            "few" if self.loss in FOR_CLASSES else "numbers" if self.loss in FOR_NUMBERS else "any"
        )
        name = likely_label(table, wanted, besides=inputs)
        if wanted == "few" and self.guess == "label" and not _is_last_and_binary(table, name):
            name = likely_label(table, "classes", besides=inputs) or name
        if name:
            return name
        raise InputError(f"No column suits the {self.loss} loss as a target. Name one.", "target")

    def _targets_and_loss(self, features: Features) -> tuple[Targets, Loss]:
        column = features.extras["target"]
        is_text = column.numbers is None
        if column.fault and self.loss not in FOR_CLASSES:
            hint = " If its values are classes, use the hinge or the logistic loss."
            raise InputError(column.fault + hint, "target")
        name = self.loss if self.loss != "auto" else "hinge" if is_text else "squared"
        if is_text and name in FOR_NUMBERS:
            raise InputError(
                f"The {name} loss needs numbers, and '{column.name}' is text. Use hinge or logistic.", "loss"
            )
        if name == "huber" and self.epsilon == 0:
            raise InputError("Huber's loss needs a positive epsilon.", "epsilon")
        coded = as_classes if is_text or name in FOR_CLASSES else as_numbers
        return coded(column.name, features.values("target")), Loss(name, self.epsilon, self.quantile)


def _is_last_and_binary(table: DataTable, name: str | None) -> bool:
    """Such a column is the outcome by custom, whatever text stands before it."""
    last = list(table.columns.values())[-1]
    return last.name == name and len(set(last.values[~last.is_missing].tolist())) == 2
