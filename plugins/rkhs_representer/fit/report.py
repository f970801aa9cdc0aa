"""A fitted model as a result: its verdict, values, tables and derivation."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rkhs_representer.fit.plots import FitPictures
from rkhs_representer.fit.training import LEAST_ROWS, Model
from rkhs_representer.tables import side_by_side
from rkhs_studio.arrays import Array, Matrix
from rkhs_studio.calculus import Step
from rkhs_studio.data import Features, csv_of
from rkhs_studio.errors import blame
from rkhs_studio.plugin import Result, TableSource, Verdict
from rkhs_studio.words import counted

_MOST_PAINTED = 2000


@dataclass(frozen=True)
class Report:
    features: Features
    new: Features | None
    kernel_status: str
    is_target_chosen: bool
    is_penalty_chosen: bool

    def preview(self, model: Model) -> Result:
        """The picture of a rough model, without figures that would be mistaken for the answer."""
        return Result(
            Verdict("preview", "numerical", "A first sketch; the full fit follows."),
            plots=FitPictures(model, self.features.columns, is_preview=True).plots,
            offers=self._offers(model),
        )

    def result(self, model: Model) -> Result:
        tables: dict[str, TableSource] = {
            "fitted": lambda: self._fitted(model),
            "coefficients": lambda: self._coefficients(model),
        }
        if self.new:
            with blame("new_data"):
                values = model.solution.predict(self.new.raw)
            tables = {"predictions": side_by_side(self.new, _answers(model, values, "prediction"))} | tables
        if cv := model.validation:
            tables["validation"] = {"regularization": cv.penalties, "loss": cv.losses, "score": cv.scores}
        if len(self.features.rows) < len(self.features.table.lines) or len(self.features.unused) > 1:
            tables["left_out"] = self.features.left_out
        return Result(
            _verdict(model),
            values=self._values(model),
            tables=tables,
            plots=FitPictures(model, self.features.columns, None if self.new is None else self.new.raw).plots,
            warnings=self._warnings(model),
            derivation=_derivation(model),
            offers=self._offers(model),
        )

    def _values(self, model: Model) -> dict[str, Any]:
        solution, space, targets = model.solution, model.space, model.targets
        # A linear kernel is solved about the inputs' mean; with Σc = 0, the intercept is its value at 0.
        intercepts = solution.predict(space.shift[None])[0] if space.origin.any() else solution.intercepts
        values = {
            "objective": model.objective,
            "gap": solution.gap if model.penalty else None,
            "rkhs_norm": np.sqrt(solution.norm_squared),
            "regularization": model.penalty,
            "cv_score": _known(model.validation.score) if model.validation else None,
            "training_score": _known(targets.score(targets.columns, solution.fitted)),
            "score_name": targets.score_name,
            "intercept": intercepts[0] if len(intercepts) == 1 else intercepts.tolist(),
            "sections": int(solution.coefficients.any(axis=1).sum()),
            "rows": len(space),
            "columns": self.features.columns,
            "target": targets.name,
            "loss": model.loss.name,
            "width": space.kernel.width,
            "scaled": self.features.is_scaled,
            "solver": solution.method,
            "kernel_status": self.kernel_status,
        }
        return values if targets.classes is None else values | {"classes": targets.classes.tolist()}

    def _fitted(self, model: Model) -> dict[str, Array]:
        targets, fitted = model.targets, model.solution.fitted
        answers = {"observed": targets.observed} | _answers(model, fitted, "fitted")
        if targets.classes is None:
            answers["residual"] = (targets.columns - fitted)[:, 0]
        return side_by_side(self.features, answers)

    def _coefficients(self, model: Model) -> dict[str, Array]:
        columns = zip(model.targets.headings("coefficient"), model.solution.coefficients.T, strict=True)
        return side_by_side(self.features, dict(columns), model.solution.rows)

    def _warnings(self, model: Model) -> list[str]:
        warnings = [*self.features.warnings, *(self.new.warnings if self.new else ())]
        warnings += model.solution.warnings
        name, column = model.targets.name, self.features.extras["target"]
        if self.is_target_chosen and len(self.features.table.columns) > 2:
            warnings.append(f"No target was given, so the fit predicts '{name}'.")
        if name in self.features.columns and column is self.features.table.columns[name]:
            warnings.append(f"The target '{name}' is among the columns too, so the scores mean nothing.")
        if column.remark:
            warnings.append(f"The target counts as text: {column.remark}.")
        if self.is_penalty_chosen and model.penalty and len(model.space) < LEAST_ROWS:
            warnings.append("There are too few rows for cross-validation, so the regularization is a guess.")
        if model.validation and model.validation.wants_less and model.validation.score < 0.99:
            warnings.append(
                "The least regularization tried did best. A narrower kernel or scaled columns may help."
            )
        if model.solution.bits > 53:
            warnings.append(
                "The Gram matrix is singular or too ill-conditioned for floats, so this used "
                f"{model.solution.bits} bits and took the data as exact. The fit may hang on their last "
                "digits, and the rounded coefficients in the table may not reproduce it."
            )
        return warnings

    def _offers(self, model: Model) -> dict[str, str]:
        """The points as a table to paint on, if the main plot shows them as they are."""
        targets, columns = model.targets, self.features.columns
        if len(columns) != (1 if targets.classes is None else 2) or len(model.space) > _MOST_PAINTED:
            return {}
        return {"painted": csv_of([*columns, targets.name], [*self.features.raw.T, targets.observed])}


def _known(score: float) -> float | None:
    return None if np.isnan(score) else score


def _answers(model: Model, values: Matrix, heading: str) -> dict[str, Array]:
    """The predicted number or class; for classes also the functions' values, and perhaps a probability."""
    targets = model.targets
    columns = {heading: targets.decoded(values)}
    if targets.classes is not None:
        columns |= dict(zip(targets.headings("decision"), values.T, strict=True))
    if model.loss.name == "logistic":
        odds = np.c_[-values, values] if values.shape[1] == 1 else values
        logs = -np.logaddexp(0, -odds)
        columns["probability"] = 1 / np.exp(logs - logs.max(axis=1, keepdims=True)).sum(axis=1)
    return columns


def _verdict(model: Model) -> Verdict:
    targets, validation = model.targets, model.validation
    count = int(model.solution.coefficients.any(axis=1).sum())
    subject = f"A sum of {counted(count, 'kernel section')}" if count else "A constant"
    if model.loss.name == "interpolate":
        text = f"{subject} passes through every value of {targets.name}, with the least norm."
        return Verdict("interpolated", "numerical", text)
    score = validation.score if validation else targets.score(targets.columns, model.solution.fitted)
    shown = f"R² = {score:.3f}" if targets.classes is None else f"accuracy {score:.1%}"
    how = f"by {validation.method}" if validation else "on the rows that it was fitted to"
    quality = "" if np.isnan(score) else f" with {shown}, {how}"
    return Verdict("fitted", "numerical", f"{subject} predicts {targets.name}{quality}.")


def _derivation(model: Model) -> list[Step]:
    loss, constant = model.loss, (" + b" if model.space.has_intercept else "")
    if loss.name == "interpolate":
        text = "Minimize the norm among the functions through the data."
        problem = Step("The problem", text, r"\min \|f\|^2")
    else:
        objective = rf"\sum_i \ell(y_i, f(x_i){constant}) + \lambda \|f\|^2"
        problem = Step("The problem", rf"Minimize this, with $\ell = {loss.latex}$.", objective)
    system = rf"(K + \lambda I)c{constant} = y" if model.penalty else f"Kc{constant} = y"
    finite = system if loss.is_quadratic else rf"\sum_i \ell(y_i, (Kc)_i{constant}) + \lambda c^T K c"
    balance = r" The intercept adds the condition $\sum_i c_i = 0$." if model.space.has_intercept else ""
    why = "A part orthogonal to the sections changes no value at the inputs, and adds to the norm."
    steps = [
        problem,
        Step("Representer theorem", why, r"f = \sum_i c_i\, k(\cdot, x_i)"),
        Step("A finite problem", f"It is solved by {model.solution.method}.{balance}", finite),
    ]
    if model.penalty:
        text = f"The objective is {model.objective:.8g}, at most {model.solution.gap:.1e} above its minimum."
        steps.append(Step("Duality gap", text))
    return steps
