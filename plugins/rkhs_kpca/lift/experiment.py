"""Two classes rise from the plane into feature space, where a plane can part them."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, ClassVar, Literal

import numpy as np

from rkhs_kpca.lift.lifting import Lifting
from rkhs_kpca.lift.plots import LiftPictures
from rkhs_kpca.pca.fitting import Settings, fit
from rkhs_kpca.pca.projection import PICTURE_SECONDS
from rkhs_studio.arrays import Matrix, Vector
from rkhs_studio.calculus import Step
from rkhs_studio.data import Features, csv_of, likely_label
from rkhs_studio.errors import InputError, blame
from rkhs_studio.formula import require_affordable, tex
from rkhs_studio.kernels import Kernel, require_psd_on
from rkhs_studio.plugin import (
    Column,
    Data,
    DataKernel,
    Function,
    Result,
    UsesColumns,
    Verdict,
    distinct,
    param,
)
from rkhs_studio.progress import Progress
from rkhs_studio.tolerances import TEN_DIGITS
from rkhs_studio.words import counted, number_text, shortened, typeset_text

MAX_ROWS = 5000


class LiftExperiment(UsesColumns):
    """Two classes that no line separates rise into feature space, where a plane may."""

    data: Data = param("sample:circles", f"A table with two features and a label: up to {MAX_ROWS:,} rows.")
    label: Column | None = param(None, "The column with the classes; by default one that looks like it.")
    lift: Literal["formula", "kernel"] = param(
        "formula",
        "Whether the points rise to a height that you give, or to a kernel's three leading components.",
    )
    height: Function = param(
        "x1^2 + x2^2", "The third feature, in the first two: x1 and x2.", shown_when={"lift": ("formula",)}
    )
    kernel: DataKernel = param("gaussian(sigma=0.5)", "A PSD kernel.", shown_when={"lift": ("kernel",)})
    rise: float = param(1.0, "How far the points have risen, from 0 to 1.", ge=0, le=1)
    turn: float = param(30.0, "The view's angle about the upright axis, in degrees.", ge=-180, le=180)
    tilt: float = param(15.0, "The view's angle above the floor, in degrees.", ge=-90, le=90)

    examples: ClassVar[dict[str, dict[str, Any]]] = {
        "Still flat: no line will do": {"rise": 0, "tilt": 50},
        "The wrong feature": {"height": "x1*x2"},
        "Two moons need a cubic": {"data": "sample:moons", "height": "(x1 - 0.5)^3"},
        "A Gaussian's three leading components": {"lift": "kernel"},
        "A quadratic kernel has just three features": {"lift": "kernel", "kernel": "dot(x,y)^2"},
    }
    lights: ClassVar[dict[str, tuple[str, ...]]] = {
        "Lift": ("space/the input plane",),
        "Separate": ("space",),
        "Look back": ("input",),
    }

    def compute(self, progress: Progress) -> Result:
        features = self._rows()
        names, signs, warnings = _two_classes(features)
        points = features.points[:, :2]
        feature_map: Callable[[Matrix], Matrix]
        if self.lift == "formula":
            feature_map, axes = (
                self._graph,
                [*features.columns[:2], shortened(typeset_text(str(self.height)), 24)],
            )
        else:
            feature_map, axes = self._components(points, signs, progress)
        lifting = Lifting(points, signs, feature_map, self.lift == "formula", self.rise)
        if not abs(np.c_[points, lifting.lifted]).max() < 1e150:
            raise InputError("These values are too large to be squared. Set scale to standard.", "scale")
        is_linear = not replace(lifting, rise=0).misplaced
        if len(features.columns) > 2:
            warnings.append(f"Only the first two features are used: {' and '.join(features.columns[:2])}.")
        labels, (first, second) = np.array(names, object)[(signs > 0).astype(int)], points.T
        lifted = {f"feature{j}": column for j, column in enumerate(lifting.lifted.T, 1)}
        return Result(
            _verdict(lifting, is_linear),
            values={
                "separable": not lifting.misplaced,
                "separable_by_a_line": is_linear,
                "misplaced": lifting.misplaced,
                "margin": lifting.margin,
                "rows": len(points),
                "columns": features.columns[:2],
                "scaled": features.is_scaled,
            },
            tables={
                "points": {
                    "x1": first,
                    "x2": second,
                    "class": labels,
                    **lifted,
                    "side": lifting.plane.sides(lifting.places),
                }
            },
            plots=LiftPictures(lifting, features.columns[:2], names, axes, self.turn, self.tilt).plots,
            warnings=features.warnings + warnings,
            derivation=self._derivation(lifting),
            chosen=self.choices(features) | {"columns": features.columns[:2]},
            offers={"painted": csv_of(["x1", "x2", "class"], [first, second, labels]), "function": ""}
            | ({"kernel": ""} if self.lift == "formula" else {}),
        )

    def set_apart(self) -> dict[str, Any]:
        return {"label": likely_label(self.table(), "classes") if self.label is None else self.label}

    def _rows(self) -> Features:
        if (label := self.set_apart())["label"] is None:
            raise InputError("No column looks like a label. Name the one with the classes.", "label")
        features = self.features(self.kernel if self.lift == "kernel" else Kernel("linear()"), label)
        if len(features.columns) < 2:
            raise InputError("This needs two features, and there is one.", "columns")
        if len(features.rows) > MAX_ROWS:
            raise InputError(
                f"The limit here is {MAX_ROWS:,} rows, and there are {len(features.rows):,}.", "data"
            )
        return features

    def _graph(self, points: Matrix) -> Matrix:
        with blame("height"):
            window = list(zip(points.min(axis=0), points.max(axis=0), strict=True))
            require_affordable(self.height.scalar(2), window, len(points), "height", seconds=PICTURE_SECONDS)
            return np.column_stack([points, self.height.at(points)])

    def _components(
        self, points: Matrix, signs: Vector, progress: Progress
    ) -> tuple[Callable[[Matrix], Matrix], list[str]]:
        """The map and its axes. The one that parts the classes best stands upright, and any lacking are 0."""
        with blame("kernel"):
            require_psd_on(kernel := self.kernel.fitted(points), points)
        kernel.gram(points).require_affordable(len(points), PICTURE_SECONDS)
        components = fit(kernel, points, Settings(3, TEN_DIGITS, seed=self.seed), progress)
        padding = (0, 0), (0, 3 - components.count)
        agreement = abs(signs @ np.pad(components.scores / np.sqrt(components.values), padding))
        order = np.argsort(np.arange(3) == agreement.argmax(), kind="stable")
        axes = [f"PC{j + 1}" for j in order]
        return lambda rows: np.pad(components.project_for_picture(rows), padding)[:, order], axes

    def _derivation(self, lifting: Lifting) -> list[Step]:
        lift = Step("Lift", "Each point goes to its scores on the kernel's three leading components.")
        if self.lift == "formula":
            text = r"Each point $x$ goes to $(x_1, x_2, h(x))$. The kernel is then $x \cdot y + h(x) h(y)$."
            lift = Step("Lift", text, f"h(x) = {self.height.latex}")
        if lifting.misplaced:
            text = f"The plane with the least hinge loss misses {counted(lifting.misplaced, 'point')}."
            return [lift, Step("Separate", text)]
        margin = "" if lifting.margin is None else rf"\text{{margin}} \approx {tex(lifting.margin)}"
        return [
            lift,
            Step(
                "Separate",
                "A support vector machine finds the plane with the widest margin in the picture.",
                margin,
            ),
            Step(
                "Look back", r"Among the inputs, that plane is the curve where $w \cdot \varphi(x) + b = 0$."
            ),
        ]


def _two_classes(features: Features) -> tuple[tuple[str, str], Vector, list[str]]:
    """Their names, each row's sign, and warnings. Of more than two, the first stands against the rest."""
    classes, places = distinct(features.values("label"))
    names = [f"{name:g}" if isinstance(name, float) else str(name) for name in classes]
    if len(names) < 2:
        raise InputError(f"Every row has the class {names[0]}, so there is nothing to separate.", "label")
    signs = np.where(places > 0, 1.0, -1.0)
    if len(names) == 2:
        return (names[0], names[1]), signs, []
    return (
        (names[0], "the others"),
        signs,
        [f"Of {len(names):,} classes, {names[0]} stands against the rest."],
    )


def _verdict(lifting: Lifting, is_linear: bool) -> Verdict:
    if lifting.misplaced:
        what = "plane" if lifting.rise else "line"
        count = f"{lifting.misplaced:,} of the {len(lifting.signs):,} points"
        text = f"No {what} separates the classes: the one with the least hinge loss misses {count}."
        return Verdict("not_separated", "numerical", text, "no")
    if is_linear:
        return Verdict(
            "separated", "numerical", "A line separates the classes already, without the lift.", "yes"
        )
    margin = "" if lifting.margin is None else f", with a margin of {number_text(lifting.margin, 3)}"
    return Verdict(
        "separated",
        "numerical",
        f"No line separates the classes, but after the lift a plane does{margin}.",
        "yes",
    )
