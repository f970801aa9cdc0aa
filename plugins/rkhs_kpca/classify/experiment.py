"""Nearest neighbors in the leading components, cross-validated."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache, partial
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from rkhs_kpca.classify.classifier import NEIGHBORS, WIDTH_FACTORS, Classifier, Plan, tune
from rkhs_kpca.classify.plots import Classification, classification_plots
from rkhs_kpca.classify.predictor import ClassifyPredictor, class_columns
from rkhs_kpca.classify.report import classification_derivation, classification_verdict
from rkhs_kpca.classify.validation import MAX_ROWS, Validation, first_look, shuffled_order, validate_and_train
from rkhs_kpca.labels import class_name, is_whole
from rkhs_kpca.pictures import picture_shape
from rkhs_kpca.row_plots import SIDE_ROWS
from rkhs_kpca.tables import left_out, numbered, painted
from rkhs_kpca.uses_kernel import UsesKernel, WidthFactor, psd_status, row_values, unused_factor, width_choice
from rkhs_studio.arrays import Array, Indices
from rkhs_studio.caches import Recent, fingerprint
from rkhs_studio.data import (
    Extent,
    Features,
    Folds,
    free_name,
    likely_label,
    named_columns,
    outside_warning,
    seen_rows,
    seen_warning,
)
from rkhs_studio.errors import InputError, blame
from rkhs_studio.numerics import class_scores
from rkhs_studio.plugin import Column, Data, Result, TableSource, UsesFolds, Verdict, distinct, param
from rkhs_studio.progress import Progress
from rkhs_studio.words import counted

MAX_CLASSES = 200
_FEWEST_ROWS, _QUICK_ROWS = 4, 200
_TRAINED: Recent[tuple[Validation, Classifier]] = Recent(2)


class ClassifyExperiment(UsesKernel, UsesFolds):
    """Classifies rows by their nearest neighbors in the leading components, and cross-validates that."""

    data: Data = param("sample:shells", "A file, sample:NAME, or the text of a table.")
    width_factor: WidthFactor = param(
        "auto",
        "A width that the kernel leaves out is this many times the median distance. auto tries 1 to 1/8.",
        slider=(0.03, 10),
        log=True,
    )
    label: Column | None = param(None, "The column with the classes; by default one that looks like it.")
    components: Annotated[int, Field(ge=1, le=500)] | Literal["auto"] = param(
        "auto", "In how many leading components the neighbors are found.", slider=(1, 32)
    )
    neighbors: Annotated[int, Field(ge=1, le=1000)] | Literal["auto"] = param(
        "auto", "How many neighbors vote.", slider=(1, 31)
    )
    new_data: Data | None = param(None, "Rows to classify, matched to the columns by name.")
    folds: int = param(
        5, "Into how many parts cross-validation divides the rows.", ge=2, le=20, advanced=True
    )

    predictor: ClassVar = ClassifyPredictor
    examples: ClassVar[dict[str, dict[str, Any]]] = {
        "Moons": {"data": "sample:moons"},
        "Spirals": {"data": "sample:spirals"},
        "Circles in one component": {
            "data": "sample:circles",
            "kernel": "gaussian(sigma=0.35)",
            "components": 1,
        },
        "One linear component cannot": {"data": "sample:circles", "kernel": "linear()", "components": 1},
        "Wines": {"data": "sample:wine"},
        "Wines, not standardized": {"data": "sample:wine", "scale": "none"},
        "Irises": {"data": "sample:iris"},
    }
    lights: ClassVar[dict[str, tuple[str, ...]]] = {
        "Tune": ("accuracy",),
        "Score": ("confusion",),
        "Refit": ("scores",),
    }

    def compute(self, progress: Progress) -> Result:
        if (label := self.set_apart()["label"]) is None:
            problem = f"No column of {self.table().name} looks like classes. Name one as the label."
            raise InputError(problem, "label")
        features = self.rows(required={"label": label})
        new, shape = self.new_rows(features, self.new_data), picture_shape(self.shape, features)
        names, classes = _classes(features)
        order = shuffled_order(features.raw, classes, self.seed)
        shuffled, classes = features.among(order), classes[order]
        status, plan = psd_status(self.kernel, features.points), self._plan(features)
        folds = self._folds(features.among(order[:MAX_ROWS]), classes[:MAX_ROWS], plan)
        plan.require_affordable(shuffled.points[:MAX_ROWS], len(folds.splits) + 1)
        filled = np.empty(0) if shuffled.gaps is None else shuffled.gaps
        inputs = shuffled.raw, shuffled.spread, filled, classes, folds.units, folds.places
        key = plan, folds.method, fingerprint(*inputs, np.empty(0) if folds.times is None else folds.times)
        if key not in _TRAINED:
            progress.partial(lambda: _quick(plan, features, names, order, classes, folds))
        validation, trained = _TRAINED.get(
            key, lambda: validate_and_train(plan, shuffled, classes, folds, progress)
        )
        shown = Classification(shuffled, names, order, trained, validation, side=120, shape=shape)
        return self._result(features, new, shown, folds, status, progress)

    def set_apart(self) -> Mapping[str, Any]:
        if self.label is not None:
            return {"label": self.label}
        table = self.table()
        taken = [table.find(name) for name in (self.groups, self.time) if isinstance(name, str)]
        besides = [*named_columns(table, self.columns), *(column.name for column in taken if column)]
        return {"label": likely_label(table, "classes", besides=besides)}

    def _plan(self, features: Features) -> Plan:
        factors = WIDTH_FACTORS if self.width_factor == "auto" else (self.width_factor,)
        return Plan(
            self.kernel,
            self.spreads(self.kernel, features) is not None,
            factors if self.kernel.needs_width else (1,),
            None if self.components == "auto" else self.components,
            NEIGHBORS if self.neighbors == "auto" else (self.neighbors,),
            self.seed,
        )

    def _folds(self, features: Features, classes: Indices, plan: Plan) -> Folds:
        folds = self.make_folds(features, classes, True, self.folds)
        # The units are dealt out in the order of the shuffled rows.
        _, firsts, units = np.unique(folds.units, return_index=True, return_inverse=True)
        folds = replace(folds, units=firsts[units])
        if not folds.splits:
            raise InputError("All rows are identical, so none can be held out.", "data")
        if min(plan.neighbors) > (fewest := min(len(kept) for kept, _ in folds.splits)):
            raise InputError(f"A fold has only {fewest:,} rows to vote. Use fewer neighbors.", "neighbors")
        return folds

    def _result(
        self,
        features: Features,
        new: Features | None,
        shown: Classification,
        folds: Folds,
        status: str,
        progress: Progress,
    ) -> Result:
        trained, validation, label = shown.classifier, shown.validation, features.extras["label"].name
        values: dict[str, Any] = {
            "accuracy": validation.accuracy,
            "standard_error": validation.standard_error,
            "baseline_accuracy": validation.baseline_accuracy,
            "majority": validation.majority,
            **class_scores(validation.truth, validation.predicted, validation.probabilities),
            "validation": folds.method,
            "label": label,
            "components": trained.used_count,
            "neighbors": trained.chosen_neighbors,
            "baseline_neighbors": trained.plain_neighbors,
        }
        tables, warnings = (
            _tables(features, shown),
            [*self._warnings(shown, label, folds), *features.warnings],
        )

        @cache
        def predictor() -> ClassifyPredictor:
            projection, voters = trained.components.leading(trained.count), trained.voters()
            extent = Extent.of(features)
            return ClassifyPredictor(
                features.preparation, extent, projection, voters, shown.names, validation.doubt
            )

        doubts = features.on_twin("label")
        if new is not None:
            with blame("new_data"):
                outputs = predictor().outputs(new, progress)
            shown = replace(shown, new=new.among(np.arange(min(len(new.rows), SIDE_ROWS))))
            tables["predictions"] = new.beside(outputs)
            values |= _new_accuracy(new, outputs["prediction"])
            warnings += [*new.warnings, *outside_warning(new, outputs["outside"])]
            doubts += seen_warning(new, seen_rows(features, new, "label", True))
        return Result(
            classification_verdict(validation, values, folds, doubts),
            values=values | row_values(features, trained.components.space.kernel, status),
            tables=tables | left_out(features, new),
            plots=lambda: classification_plots(shown),
            warnings=warnings + doubts,
            derivation=classification_derivation(shown, folds),
            offers=painted(features, "label"),
            chosen=self.choices(features)
            | width_choice(self.kernel, trained.components.space.kernel)
            | {"width_factor": trained.width_factor},
            predictor=predictor,
        )

    def _warnings(self, shown: Classification, label: str, folds: Folds) -> list[str]:
        trained, size = shown.classifier, len(folds.units)
        warnings = [f"No label was given, so the column '{label}' was taken."] if self.label is None else []
        warnings += unused_factor(self.kernel, self.width_factor)
        if self.components != "auto" and trained.used_count < self.components:
            warnings.append(f"This kernel gives only {counted(trained.used_count, 'component')} here.")
        if size < len(trained.classes):
            warnings.append(f"Cross-validation used {size:,} of the rows. Predictions use them all.")
        if len(alone := shown.names[np.bincount(trained.classes) == 1]):
            listed = ", ".join(map(class_name, alone[:5])) + (", …" if len(alone) > 5 else "")
            warnings.append(f"A class with one row is always missed when that row is held out: {listed}.")
        if folds.is_plain and (repeats := 1 - len(np.unique(folds.units)) / size) > 0.2:
            warnings.append(f"{repeats:.0%} of the rows repeat another, and are held out together with it.")
        return warnings


def _classes(features: Features) -> tuple[Array, Indices]:
    """The classes' names, and each row's place among them."""
    values, label = features.values("label"), features.extras["label"].name
    if (
        features.extras["label"] is features.table.columns.get(label)
        and label in features.preparation.columns
    ):
        raise InputError(f"'{label}' is the label, so it cannot be one of the columns too.", "columns")
    if values.dtype.kind == "M":
        values = values.astype(str).astype(object)
    listed, classes = distinct(values)
    if len(listed) < 2:
        raise InputError(f"Every row has the same '{label}', and classifying needs two classes.", "label")
    if len(values) < _FEWEST_ROWS:
        raise InputError(f"Cross-validation needs at least {_FEWEST_ROWS} rows, not {len(values)}.", "data")
    is_measured = values.dtype != object and not is_whole(values) and len(listed) > 20
    if is_measured or len(listed) > min(MAX_CLASSES, 0.75 * len(values)):
        raise InputError(
            f"'{label}' has {len(listed):,} different values in {len(values):,} rows. A label needs classes "
            f"that repeat, and at most {MAX_CLASSES}. To predict a number, use representer.fit.",
            "label",
        )
    return np.array(listed, dtype=values.dtype), classes


def _quick(
    plan: Plan, features: Features, names: Array, order: Indices, classes: Indices, folds: Folds
) -> Result:
    """One width, a few rows and no folds."""
    verdict = Verdict("sample", "numerical", "A first picture, while cross-validation runs.")
    order, classes = order[:_QUICK_ROWS], classes[:_QUICK_ROWS]
    few, second_width = features.among(order), plan.width_factors[:2][-1:]
    neighbors = (5,) if plan.neighbors == NEIGHBORS else plan.neighbors
    plan = replace(plan, width_factors=second_width, neighbors=neighbors, ladder=(1, 2, 4, 8, 16, 32))
    try:
        trained = tune(plan, few, classes, folds)
    except InputError:  # What holds for these few rows need not hold for all.
        return Result(verdict)
    shown = Classification(few, names, order, trained, first_look(trained, len(names)), 40)
    plots = partial(classification_plots, shown, is_held_out=False)
    return Result(verdict, tables=_tables(features, shown), plots=plots, warnings=features.warnings)


def _tables(features: Features, shown: Classification) -> dict[str, TableSource]:
    validation, names = shown.validation, shown.names
    columns = dict(zip(map(class_name, names), validation.confusion().T, strict=True))

    def by_row(values: Array, rows: Indices) -> Array:
        """In the table's order. Rows that took no part are missing."""
        if len(rows) == len(features.rows):
            return np.asarray(values[np.argsort(rows)])
        filled = np.full(len(features.rows), *(("", object) if values.dtype == object else (np.nan, float)))
        filled[rows] = values
        return filled

    def held_out() -> dict[str, Any]:
        answers = class_columns(
            names, validation.predicted, validation.shares.max(axis=1), validation.probabilities
        )
        first = {name: answers.pop(name) for name in ("prediction", "share")} | {"fold": validation.folds + 1}
        scores = numbered("PC", shown.classifier.components.scores[:, : shown.classifier.used_count])
        tested = shown.rows[validation.rows]
        parts = (first, tested), (scores, shown.rows), (answers, tested)
        return features.beside({name: by_row(part[name], rows) for part, rows in parts for name in part})

    return {
        "confusion": {free_name("actual", columns, "class"): names.copy()} | columns,
        "accuracy": {"components": validation.counts, "accuracy": validation.curve.copy()},
        "validation": held_out,
    }


def _new_accuracy(new: Features, predicted: Array) -> dict[str, float]:
    """If the new rows have classes of their own, the share that the predictions match."""
    if "label" not in new.extras or not (is_known := ~new.extras["label"].is_missing[new.rows]).any():
        return {}
    pairs = zip(new.values("label")[is_known], predicted[is_known], strict=True)
    return {"new_accuracy": float(np.mean([class_name(own) == class_name(guess) for own, guess in pairs]))}
