"""The pictures of a fit."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from rkhs_representer.fit.diagnostics import coefficient_plot, error_plot, importance_plot, validation_plot
from rkhs_representer.fit.holdout import HeldOut
from rkhs_representer.fit.predictor import Intervals
from rkhs_representer.fit.terms import Terms
from rkhs_representer.fit.training import Model
from rkhs_representer.fit.validation import Validation
from rkhs_representer.slices import Slice, safe_margin, through_inputs, where_defined
from rkhs_representer.targets import places_of
from rkhs_studio.arrays import Indices, Matrix, Vector
from rkhs_studio.errors import InputError
from rkhs_studio.numerics import sample_rows
from rkhs_studio.plugin import Band, Curve, Grid, Mark, Plot, Points, Rule

_MOST_POINTS, _MOST_SECTIONS = 6000, 60
#: The most coordinates that the places of one picture may have in all.
_MOST_CELLS = 2_000_000
#: A picture of a kernel with sums or integrals is made coarser, to take about so long.
_SECONDS = 5


@dataclass(frozen=True)
class Judgement:
    """What is known of a finished fit, and not of a sketch."""

    held: HeldOut | None
    intervals: Intervals | None
    validation: Validation | None
    importance: Mapping[str, Any] | None


@dataclass(frozen=True)
class FitPictures:
    model: Model
    columns: list[str]
    new: Matrix | None = None
    judgement: Judgement | None = None

    def plots(self) -> Iterator[Plot]:
        model = self.model
        is_numeric = model.targets.classes is None
        if len(self.columns) == 1:
            main = self._curve()
        else:
            main = self._agreement() if is_numeric and len(self.columns) > 2 else self._map()
        if (judgement := self.judgement) is None:
            yield replace(main, table=None)
            yield self._sections()
            return
        yield main
        if judgement.importance:
            yield importance_plot(judgement.importance, model.targets.score_name)
        yield error_plot(model, self.shown)
        yield coefficient_plot(model)
        yield self._sections()
        if len(self.columns) == 1 and "power" in self._band:
            yield self._power()
        if judgement.validation:
            yield validation_plot(judgement.validation, model)

    @cached_property
    def shown(self) -> Indices:
        return sample_rows(self.model.space.points, _MOST_POINTS)

    @cached_property
    def centers(self) -> Indices:
        rows = self.model.solution.rows
        return np.arange(len(self.model.space)) if rows is None else rows

    @cached_property
    def _budget(self) -> int:
        """At how many places the function can be had quickly."""
        solution = self.model.solution
        count = max(1, int(solution.coefficients.any(axis=1).sum()))
        entries = int(min(40_000_000, self.model.space.gram().affordable_entries(_SECONDS)))
        places = max(entries // count, 1) if solution.bits == 53 else 20_000 // len(self.centers)
        return min(places, _MOST_CELLS // len(self.columns))

    @cached_property
    def _near_new(self) -> Matrix:
        """New rows on a line. One in a wrong unit would shrink the data to a point, and is not drawn."""
        raw = self.model.space.raw
        if self.new is None or raw.shape[1] > 1:
            return raw[:0]
        new = self.new[sample_rows(self.new, min(self._budget, 2000))]
        return np.asarray(new[abs(new[:, 0] - raw.mean()) <= 3 * np.ptp(raw)])

    @cached_property
    def _band(self) -> dict[str, Vector]:
        """The power function and the interval along the line, where they are known."""
        intervals, (cut, places, values) = self.judgement and self.judgement.intervals, self._line
        if not intervals or self.model.solution.bits > 53:
            return {}
        try:
            return intervals.around(values[:, 0], cut.at(places[:, None]))
        except InputError:  # The kernel has no value between the inputs.
            return {}

    @cached_property
    def _line(self) -> tuple[Slice, Vector, Matrix]:
        """A line through the inputs, places on it, and the functions' values there."""
        space = self.model.space
        cut = through_inputs(space, self.columns, 1)
        # Just outside the data, an ill-conditioned fit would dwarf the rest of the picture.
        margin = safe_margin(space, cut, 0.05 if self.model.solution.bits == 53 else 0.002)
        ends = np.r_[cut.extent(0, margin), self._near_new[:, 0]]
        places = np.linspace(
            ends.min(), ends.max(), min(max(self._budget, 80), np.clip(3 * len(space), 400, 1200))
        )
        if cut.is_whole and len(space) <= 400:  # A rough or narrow kernel has its corners at the inputs.
            places = np.union1d(places, cut.inputs[:, 0])
        return cut, places, self._values(cut.at(places[:, None]))

    def _values(self, raw: Matrix) -> Matrix:
        return where_defined(self.model.solution.predict, raw, self.model.targets.columns.shape[1])

    def _note(self, remark: str = "") -> str:
        size, shown = len(self.model.space), len(self.shown)
        return f"{remark} {shown:,} of {size:,} rows are shown." if shown < size else remark

    def _support(self, x: Vector, y: Vector) -> list[Mark]:
        if self.model.loss.name not in ("hinge", "epsilon"):
            return []
        rows = np.intersect1d(self.centers[self.model.solution.coefficients.any(axis=1)], self.shown)
        return [Points(x[rows], y[rows], "ring", 12, label="support vectors", color="ink")]

    def _curve(self) -> Plot:
        model, rows = self.model, self.shown
        targets, (cut, places, values) = model.targets, self._line
        x, y = cut.inputs[:, 0], targets.columns[:, 0]
        marks: list[Mark] = []
        if tube := model.loss.tube:
            marks.append(Band(places, values[:, 0] - tube, values[:, 0] + tube, label="f ± ε", color=1))
        if self._band:
            marks.append(
                Band(places, self._band["lower"], self._band["upper"], label="95% interval", color=1)
            )
        if targets.classes is None:
            marks.append(Points(x[rows], y[rows], rows=rows, size=6, label="data", color=0))
            marks.append(Curve(places, values[:, 0], label="f", color=1))
        else:
            is_binary = values.shape[1] == 1
            y = y if is_binary else np.ones(len(y))
            marks += [Rule(y=0), Points(x[rows], y[rows], rows=rows, groups=targets.observed[rows])]
            marks += [
                Curve(places, column, color="ink" if is_binary else k) for k, column in enumerate(values.T)
            ]
        marks += self._support(x, y)
        if len(new := self._near_new) and targets.classes is None:
            predicted = self._values(new)[:, 0]
            marks.append(
                Points(
                    new[:, 0], predicted, "diamond", 9 if len(new) < 50 else 5, label="predictions", color=2
                )
            )
        name, height = ("fit", targets.name) if targets.classes is None else ("decision", "f(x)")
        note = self._note()
        return Plot(name, "The fit", x=cut.labels[0], y=height, marks=marks, table="fitted", note=note)

    def _map(self) -> Plot:
        """The function over a plane, or for classes the region of each."""
        model, rows = self.model, self.shown
        targets, cut = model.targets, through_inputs(model.space, self.columns, 2)
        margin = safe_margin(model.space, cut, 0.08)
        side = int(np.clip(np.sqrt(self._budget), 12, 120))
        grid = Grid(cut.extent(0, margin), cut.extent(1, margin), side)
        values = self._values(cut.at(grid.points))
        layers = values.T
        x, y = cut.inputs.T
        marks: list[Mark]
        if targets.classes is None:
            levels = (targets.columns.min(), targets.columns.max()) if np.ptp(targets.columns) else None
            marks = [grid.image(layers[0], levels=levels, label=f"fitted {targets.name}")]
            marks.append(Points(x[rows], y[rows], rows=rows, size=4, color="ink"))
        else:
            regions = np.where(np.isnan(values[:, 0]), np.nan, places_of(values))
            marks = [grid.image(regions, colors="classes")]
            for k, layer in enumerate(layers):
                rival = np.delete(layers, k, axis=0).max(axis=0) if len(layers) > 1 else 0
                marks.append(grid.contours(layer - rival, levels=[0], color="ink"))
            if model.loss.name == "hinge" and len(layers) == 1:
                marks.append(grid.contours(layers[0], levels=[-1, 1], style="dashed"))
            marks.append(Points(x[rows], y[rows], rows=rows, size=6, groups=targets.observed[rows]))
        marks += self._support(x, y)
        name, title = ("surface", "The fit") if targets.classes is None else ("regions", "Decision regions")
        note = self._note("" if cut.is_whole else "A slice; the points are projected onto it.")
        # Columns of about one range may well share a unit, as principal axes do.
        is_plane = not cut.is_whole or bool(np.ptp(x) < 3 * np.ptp(y) < 9 * np.ptp(x))
        return Plot(
            name,
            title,
            x=cut.labels[0],
            y=cut.labels[1],
            marks=marks,
            table="fitted",
            note=note,
            equal_aspect=is_plane,
        )

    def _power(self) -> Plot:
        (cut, places, _), rows = self._line, self.shown
        marks = [
            Curve(places, self._band["power"], color=1),
            Points(cut.inputs[rows, 0], 0, rows=rows, size=4, label="inputs", color=0),
        ]
        note = "How little the inputs tell of f at each place."
        return Plot(
            "power", "Power function", x=cut.labels[0], y="P(x)", marks=marks, table="fitted", note=note
        )

    def _agreement(self) -> Plot:
        """Held-out predictions where there are any: fitted values would flatter."""
        model, held = self.model, self.judgement and self.judgement.held
        rows, values, height = self.shown, model.solution.fitted[self.shown, 0], "fitted"
        if held:
            rows, values, height = (
                held.rows[:_MOST_POINTS],
                held.values[:_MOST_POINTS, 0],
                "held-out prediction",
            )
        observed = model.targets.columns[rows, 0]
        ends = [observed.min(), observed.max()]
        marks = [
            Points(observed, values, rows=rows, size=5, color=0),
            Curve(ends, ends, "dashed", 1, label="no error", color="muted"),
        ]
        note = (
            f"{len(rows):,} of {len(model.space):,} rows are shown." if len(rows) < len(model.space) else ""
        )
        return Plot(
            "agreement", "The fit", x=model.targets.name, y=height, marks=marks, table="fitted", note=note
        )

    def _sections(self) -> Plot:
        """The terms cᵢ·k(·, xᵢ) of the last function, and their sum."""
        space, solution, targets = self.model.space, self.model.solution, self.model.targets
        cut, places, values = self._line
        weights = solution.coefficients[:, -1]
        count = int(np.count_nonzero(weights))
        largest = np.argsort(-abs(weights), kind="stable")[: min(max(count, 1), _MOST_SECTIONS)]
        sections = space.among(self.centers[largest]).sections
        few = np.linspace(places[0], places[-1], 120)
        drawn = where_defined(sections, cut.at(few[:, None]), len(largest))
        own = Terms(few, drawn, weights[largest], np.interp(few, places, values[:, -1]))
        terms, note = own.readable(count, space.has_intercept)
        marks = terms.marks()
        marks.append(Curve(places, values[:, -1], label="sum + b" if space.has_intercept else "sum", color=1))
        if np.isnan(values).all():
            marks.append(Points(cut.inputs[self.shown, 0], solution.fitted[self.shown, -1], color=1))
        notes = [note]
        if targets.classes is not None and len(targets.classes) > 2:
            notes.append(f"For {targets.classes[-1]}.")
        title = "f as a sum of sections"
        return Plot(
            "sections",
            title,
            x=cut.labels[0],
            y="sections and f" if terms.cancel else "cᵢ k(x, xᵢ)",
            y_ticks={} if terms.cancel else None,
            marks=marks,
            note=" ".join(notes).strip(),
        )
