"""Why the representer theorem holds."""

from dataclasses import replace
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from flint import arb

from rkhs_representer.hypotheses.hypotheses import monotonicity
from rkhs_representer.losses import FOR_CLASSES, Loss
from rkhs_representer.projection.plots import ProjectionPictures
from rkhs_representer.projection.split import Function, split
from rkhs_representer.slices import safe_margin, through_inputs, where_defined
from rkhs_representer.space import Space
from rkhs_representer.tables import side_by_side
from rkhs_representer.targets import Targets, as_classes, as_numbers
from rkhs_studio.arrays import Matrix, Vector
from rkhs_studio.calculus import Answer, Step
from rkhs_studio.data import Features, csv_of, likely_label
from rkhs_studio.errors import InputError, blame
from rkhs_studio.formula import FiniteSet, Formula, Node, balls, tex, working_precision
from rkhs_studio.kernels import Claim, Rising, figure, is_psd_on, judge, precisions_for, require_psd_on
from rkhs_studio.plugin import (
    AnyDomain,
    Column,
    Data,
    DataKernel,
    Range,
    Result,
    UsesColumns,
    Verdict,
    drag_step,
    formula_in,
    param,
)
from rkhs_studio.progress import Progress

MAX_ROWS, MAX_KNOTS = 300, 40
#: The sections are drawn at about so many places, and their sums or integrals may take about so long.
_DRAWN, _SECONDS = 700, 15
#: Where the knots start, as shares of the window, and their heights, as shares of the targets' range.
_PLACES, _HEIGHTS = np.array([0.03, 0.22, 0.42, 0.6, 0.78, 0.97]), np.array([0.9, 0.1, 1.2, -0.1, 1.1, 0.2])


class ProjectionExperiment(UsesColumns):
    """Split a function into its part s in the span of the data's sections, and a rest r that no loss sees."""

    data: Data = param("x,y\n1,0.8\n2.2,-0.4\n3.9,1\n5,0.1\n", "The inputs and targets: up to 300 rows.")
    target: Column | None = param(None, "The column of targets; by default the last.", advanced=True)
    kernel: DataKernel = param("gaussian(sigma=0.6)", "Any PSD kernel.")
    remainder: float = param(1.0, "The factor on r.", label="Factor on r", ge=-100, le=100, slider=(-2, 2))
    loss: Literal["squared", "epsilon", "huber", "quantile", "hinge", "logistic"] = param(
        "squared", "What an error costs. Hinge and logistic take the targets' signs as classes."
    )
    penalty: Annotated[Formula, *formula_in("r")] = param(
        "c*r^2; c=0.1", "g, as a formula in which r stands for the norm ‖f‖.", label="Penalty g"
    )
    knots: AnyDomain | None = param(
        None, "The points that shape f, as in {(0,1),(2,-1)}; by default six across the data.", advanced=True
    )
    epsilon: float = param(
        0.1, "The loss's threshold.", gt=0, slider=(0.01, 2), shown_when={"loss": ("epsilon", "huber")}
    )
    quantile: float = param(
        0.5, "The loss's quantile.", gt=0, lt=1, slider=(0.02, 0.98), shown_when={"loss": ("quantile",)}
    )

    examples: ClassVar[dict[str, dict[str, Any]]] = {
        "Brownian motion: s is a broken line": {"kernel": "brownian()"},
        "A rough kernel": {"kernel": "laplace(sigma=1)", "loss": "epsilon"},
        "Three features leave no room for r": {"kernel": "polynomial(degree=2)"},
        "Where the penalty is level, r is free": {"penalty": "min(r,1)"},
        "A falling penalty rewards r": {"penalty": "(r-c)^2; c=4"},
    }
    lights: ClassVar[dict[str, tuple[str, ...]]] = {
        "Project": ("functions/f", "functions/s"),
        "Reproduce": ("rest", "functions/data"),
        "Pythagoras": ("triangle",),
        "Compare": ("objective",),
        "Conclude": ("objective", "triangle"),
    }

    def compute(self, progress: Progress) -> Result:
        features, targets = self._data()
        with blame("kernel"):
            space = Space.of(self.kernel, features, has_intercept=False)
            space.gram().require_affordable(3 * len(space) + _DRAWN, _SECONDS)
            require_psd_on(space.kernel, space.points)
            cut = through_inputs(space, features.columns, 1)
            window = cut.extent(0, safe_margin(space, cut, 0.25) or safe_margin(space, cut, 0.05))
            knots = self._knots(window, targets)
            if self.knots is None and np.isnan(where_defined(space.sections, cut.at(knots[:, :1]))).any():
                knots[:, 0] = knots[:, 0].round()  # A kernel such as gcd takes only whole numbers.
            anchors = replace(space, raw=cut.at(knots[:, :1]))
            points = np.r_[space.points, anchors.points]
            status, is_psd = require_psd_on(space.kernel, points), is_psd_on(space.kernel, points)
            parts = split(Function.through(anchors, knots[:, 1]), space, progress)
        window = min(window[0], knots[:, 0].min()), max(window[1], knots[:, 0].max())
        loss, y = Loss(self.loss, self.epsilon, self.quantile), targets.columns[:, -1]
        y = np.where(y > 0, 1.0, -1.0) if self.loss in FOR_CLASSES else y
        at_inputs = parts.function(space.raw)[:, 0]
        rest = self.remainder * (at_inputs - parts.values)
        losses = [float(loss.values(y, parts.values + part).sum()) for part in (rest, 0)]

        def penalties(t: Vector) -> Vector:
            with blame("penalty"):
                return self.penalty(np.sqrt(parts.part.norm_squared + t**2 * parts.rest_squared))

        factors = np.array([self.remainder, 0])
        costs, norms = penalties(factors), np.sqrt(parts.part.norm_squared + factors**2 * parts.rest_squared)
        # The plot's range is tried now, so that a penalty without a value there is refused at its field.
        penalties(np.linspace(0, max(2.0, abs(self.remainder)), 101))
        rest_norm = abs(self.remainder) * np.sqrt(parts.rest_squared)
        pictures = ProjectionPictures(
            parts, cut, window, targets, knots, self.remainder, lambda t: losses[1] + penalties(t)
        )
        columns = {"target": y, "f": parts.values + rest, "s": parts.values, "r": rest}
        is_paintable = cut.is_whole and targets.classes is None
        verdict, steps = self._conclusion(norms, rest_norm, is_psd)
        return Result(
            verdict,
            values={
                "objective": losses[0] + costs[0],
                "projected_objective": losses[1] + costs[1],
                "norm": norms[0],
                "span_norm": norms[1],
                "remainder_norm": rest_norm,
                "largest_remainder": abs(rest).max(),
                "rows": len(space),
                "kernel_status": status,
            },
            tables={
                "comparison": {
                    "function": ["f", "s"],
                    "loss": losses,
                    "norm": norms,
                    "penalty": costs,
                    "objective": losses + costs,
                },
                "inputs": side_by_side(features, columns),
                "coefficients": side_by_side(
                    features, {"coefficient": parts.part.coefficients[:, 0]}, parts.part.rows
                ),
            },
            plots=pictures.plots,
            warnings=features.warnings,
            derivation=steps,
            chosen=self.choices(features)
            | {"target": targets.name, "knots": f"{len(knots)} across the data"},
            offers={
                "painted": csv_of([*features.columns, targets.name], [space.raw[:, 0], targets.columns[:, 0]])
            }
            if is_paintable
            else {},
        )

    def _data(self) -> tuple[Features, Targets]:
        """A table with one column has inputs alone, and its targets are 0."""
        table, target = self.table(), self.target
        if target is None and sum(not column.is_identifier for column in table.columns.values()) > 1:
            target = likely_label(
                table, "any", besides=self.features(self.kernel).columns if self.columns else []
            )
        features = self.features(self.kernel, {"target": target})
        if (size := len(features.rows)) > MAX_ROWS:
            raise InputError(f"The limit here is {MAX_ROWS} rows, and there are {size:,}.", "data")
        if target is None:
            return features, as_numbers("target", np.zeros(size))
        column = features.extras["target"]
        if column.numbers is not None:
            return features, as_numbers(column.name, features.values("target"))
        coded = as_classes(column.name, features.values("target"))
        return features, Targets(coded.name, coded.observed, coded.columns[:, -1:], coded.classes)

    def _knots(self, window: Range, targets: Targets) -> Matrix:
        """Each knot's place along the plot's axis, and its height."""
        if self.knots is None:
            low, width, y = window[0], window[1] - window[0], targets.columns
            places = low + width * _PLACES
            heights = y.min() + (np.ptp(y) or 1) * _HEIGHTS
            digits = [-int(np.log10(drag_step(size))) for size in (width, np.ptp(heights))]
            return np.column_stack([places.round(digits[0]), heights.round(digits[1])])
        knots = self.knots
        if not (isinstance(knots, FiniteSet) and knots.dimension == 2 and len(knots.exact) <= MAX_KNOTS):
            raise InputError(
                f"Give up to {MAX_KNOTS} knots, each a place and a height: {{(0,1),(2,-1)}}.", "knots"
            )
        if abs(knots.points).max() > 1e100:
            raise InputError("A knot is too far out: the limit is 1e100.", "knots")
        return knots.points

    def _conclusion(self, norms: Vector, rest_norm: float, is_psd: Answer) -> tuple[Verdict, list[Step]]:
        """The verdict and its derivation. `norms` are those of f and of s."""
        penalty, comparison = self.penalty.scalar(), _comparison(is_psd)
        figures = Step(
            "In numbers",
            "Floats give these squared norms.",
            f"{tex(norms[0] ** 2)} = {tex(norms[1] ** 2)} + {tex(rest_norm**2)}",
        )
        if rest_norm == 0:
            text = "f lies in S already: r = 0 up to rounding, so J(f) = J(s)."
            return Verdict("in_span", "numerical", text), [comparison, figures]
        nondecreasing = monotonicity(penalty, is_strict=False)
        charge = _charge(penalty, norms[1], rest_norm)
        if not nondecreasing.proved:
            if charge < 0:
                text = "J(s) > J(f): this penalty rewards the norm that r adds."
                return Verdict("worse", "numerical", text, "no"), [comparison, figures]
            text = "J(s) ≤ J(f) for this f, though g is not shown to be nondecreasing."
            return Verdict("no_worse", "numerical", text), [comparison, figures]
        last = Step(
            "Conclude",
            r"By Pythagoras, $\|s\| \le \|f\|$.",
            r"J(s) \le J(f)",
            premises=[comparison],
            conditions=[nondecreasing],
        )
        text = "J(s) ≤ J(f): r changes no fitted value, and cannot lower the penalty."
        estimate = "here the penalty charges nothing measurable for r"
        if charge == 0:
            estimate = "here the penalty charges nothing for r"
        elif amount := charge > 0 and figure(charge, 4):
            estimate = f"r adds {amount} to the penalty"
        if not is_psd.proved:
            return Verdict("no_worse", "numerical", text, "yes", estimate), [last, figures]
        check = Rising(penalty, radii=(0, norms[1], norms[0]))
        verdict = judge(Claim("no_worse", text, [last], [check], "yes", estimate))
        return verdict, [last if verdict.basis == "proof" else comparison, figures]


def _charge(penalty: Node, span_norm: float, rest_norm: float) -> arb:
    """g(‖f‖) − g(‖s‖). In floats a small r, or a large g, would leave nothing of the difference."""
    with working_precision(precisions_for(penalty)[-1]):
        norm = (arb(span_norm) ** 2 + arb(rest_norm) ** 2).sqrt()
        return balls.ball(penalty, {"r": norm}) - balls.ball(penalty, {"r": span_norm})


def _comparison(is_psd: Answer) -> Step:
    project = Step(
        "Project",
        r"In the RKHS of $k$, let $S$ be the span of the sections at the inputs $x_i$, and $K$ their Gram "
        r"matrix. Solve $Kc = (f(x_i))_i$ for the part $s$ of $f$ in $S$, and let $r = f - s$.",
        r"s = \sum_i c_i\, k(\cdot, x_i)",
        conditions=[is_psd],
    )
    reproduce = Step(
        "Reproduce",
        "The rest $r$ vanishes at each input, and so is orthogonal to each section.",
        r"r(x_i) = \langle r, k(\cdot, x_i) \rangle = 0",
        premises=[project],
    )
    pythagoras = Step(
        "Pythagoras", "So $r$ is orthogonal to $s$.", r"\|f\|^2 = \|s\|^2 + \|r\|^2", premises=[reproduce]
    )
    return Step(
        "Compare",
        "The objective $J$ is the loss at the inputs plus the penalty $g$ of the norm. The losses of $f$ and "
        "$s$ are equal, so only the penalties differ.",
        r"J(f) - J(s) = g(\|f\|) - g(\|s\|)",
        premises=[reproduce, pythagoras],
    )
