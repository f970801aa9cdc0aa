"""New kernels from old: sums, products, differences and integrals."""

import re
from collections.abc import Iterator
from typing import Any, ClassVar, Literal

import numpy as np

from rkhs_psd.formulas import KernelText, combined, integrated, require_drawable, varied_name, with_value
from rkhs_psd.kernel_plots import path_through
from rkhs_psd.kernel_report import verdict_on, witness_columns
from rkhs_psd.matrix_plots import matrix_plot
from rkhs_psd.matrix_report import matrix_table
from rkhs_psd.preview import PENDING, Previewing
from rkhs_studio.arrays import Vector
from rkhs_studio.errors import InputError, blame
from rkhs_studio.formula import slider_settings
from rkhs_studio.kernels import EPSILON, Decision, Kernel, decide
from rkhs_studio.plugin import (
    AnyDomain,
    Color,
    Curve,
    DomainKernel,
    Experiment,
    Mark,
    Plot,
    Points,
    Result,
    TableSource,
    param,
)
from rkhs_studio.progress import Progress
from rkhs_studio.tolerances import TINY

#: A proof's k₁ and k₂ would pass for the two operands here.
_LETTERS = (r"\kappa", r"\psi")
_INTEGRAL = {"operation": ("integral",)}
_SIGNS = {"sum": "K₁ + K₂", "product": "K₁ ∘ K₂", "difference": "K₁ − K₂"}


class ClosureExperiment(Experiment):
    """Two kernels and their sum, product or difference, or an integral over a constant, side by side."""

    first: KernelText = param("gaussian(sigma=0.3)", "The first kernel; for an integral, the integrand.")
    second: DomainKernel = param(
        "periodic(period=0.25, sigma=1)", "The second kernel.", shown_when={"operation": tuple(_SIGNS)}
    )
    operation: Literal["sum", "product", "difference", "integral"] = param("product", "How they are joined.")
    domain: AnyDomain = param("[0,1]", "The set on which x and y lie.")
    constant: str | None = param(
        None, "The constant to integrate over; by default the first one, or t.", shown_when=_INTEGRAL
    )
    start: float = param(0.1, "Where the integral starts.", slider=(0.01, 3), shown_when=_INTEGRAL)
    stop: float = param(1.0, "Where the integral stops.", slider=(0.01, 3), shown_when=_INTEGRAL)
    count: int = param(
        40, "How many points the matrices have.", ge=2, le=1000, slider=(2, 100), advanced=True
    )

    examples: ClassVar[dict[str, dict[str, Any]]] = {
        "A sum: trend and noise": {"first": "linear()", "second": "laplace(sigma=0.05)", "operation": "sum"},
        "A product raises the rank": {"first": "1 + x*y", "second": "cos(6*(x-y))"},
        "A difference can fail": {"second": "0.5*gaussian(sigma=0.1)", "operation": "difference"},
        "A difference can hold": {"first": "min(x,y)", "second": "x*y", "operation": "difference"},
        "An integral of Gaussians": {"first": "exp(-20*t*(x-y)^2); t=1", "operation": "integral"},
        "An integral of waves": {"first": "cos(30*t*(x-y)); t=1", "operation": "integral", "start": 0},
    }

    lights: ClassVar[dict[str, tuple[str, ...]]] = {
        **dict.fromkeys(("Sum", "Schur product", "Mixture", "Gram matrix"), ("result",)),
        "Quadratic form": ("spectra/negative",),
    }

    def compute(self, progress: Progress) -> Result:
        kernels, titles = self._kernels()
        points = path_through(self.domain, self.count).points
        previewing, matrices, decisions = Previewing(progress), {}, dict[str, Decision]()
        for name, kernel in kernels.items():
            with blame(field := self._field_of(name)):
                require_drawable(kernel, self.domain, len(points) ** 2, field, "count")
                matrices[name] = kernel.gram(points).dense(progress=progress)
        spectra = {
            name: np.linalg.eigvalsh(matrix / 2 + matrix.T / 2)[::-1] for name, matrix in matrices.items()
        }

        def plots() -> Iterator[Plot]:
            for name in ("result", "first", "second"):
                note = _STATUS[decisions[name].code] if name in decisions else "…"
                yield matrix_plot(name, titles[name], matrices[name], note=note)
            yield _spectra_plot(spectra, titles)

        tables: dict[str, TableSource] = {
            "spectra": {"j": np.arange(1, len(points) + 1), **spectra},
            "gram": lambda: matrix_table(matrices["result"], [str(i + 1) for i in range(len(points))]),
        }
        chosen = {"constant": self._constant()} if self.operation == "integral" else {}
        previewing.make = lambda: Result(PENDING, tables=tables, plots=plots, chosen=chosen)
        for name, kernel in kernels.items():
            with blame(self._field_of(name)):
                decisions[name] = decide(kernel, self.domain, 0.25, previewing, letters=_LETTERS)
        decision, least = decisions["result"], spectra["result"][-1]
        codes, kernel_text = {name: each.code for name, each in decisions.items()}, str(kernels["result"])
        least = max(least, 0.0) if decision.code == "psd" else least
        return Result(
            verdict_on(decision, self.domain, f"The {self.operation}"),
            values=codes | {"strict": decision.strict, "min_eigenvalue": least, "kernel": kernel_text},
            tables=tables | {"witness": witness_columns(decision, self.domain.dimension)},
            plots=plots,
            derivation=decision.steps,
            offers={"kernel": kernel_text},
            chosen=chosen,
        )

    def _field_of(self, name: str) -> str:
        return "second" if name == "second" and self.operation != "integral" else "first"

    def _constant(self) -> str:
        has_free_t = not slider_settings(self.first) and bool(re.search(r"\bt\b", self.first))
        return varied_name(self.first, self.constant or ("t" if has_free_t else None))

    def _kernels(self) -> tuple[dict[str, Kernel], dict[str, str]]:
        with blame("first"):
            if self.operation != "integral":
                first = Kernel(self.first, width=1)
                result = combined(first, self.second, self.operation)
                titles = ["K₁", "K₂", _SIGNS[self.operation]]
                kernels = [first, self.second, result]
            else:
                name = self._constant()
                if self.start == self.stop:
                    raise InputError("The integral needs two different ends.", "stop")
                kernels = [with_value(self.first, name, end) for end in (self.start, self.stop)]
                kernels.append(integrated(kernels[0], name, self.start, self.stop))
                titles = [f"K at {name} = {self.start:g}", f"K at {name} = {self.stop:g}", f"∫ K d{name}"]
        names = ("first", "second", "result")
        return dict(zip(names, kernels, strict=True)), dict(zip(names, titles, strict=True))


_STATUS = {
    "psd": "PSD, proved",
    "not_psd": "not PSD",
    "not_symmetric": "not symmetric",
    "undecided": "undecided",
}


def _spectra_plot(spectra: dict[str, Vector], titles: dict[str, str]) -> Plot:
    marks: list[Mark] = []
    colors: tuple[Color, ...] = (2, 3, "ink")
    for color, (name, values) in zip(colors, spectra.items(), strict=True):
        floor = max(len(values) * EPSILON * float(abs(values).max()), TINY)
        places = np.arange(1, len(values) + 1)
        marks.append(Curve(places, np.maximum(abs(values), floor), label=titles[name], color=color))
        if len(negative := np.flatnonzero(values < -floor)):
            label = "negative" if all(mark.label != "negative" for mark in marks) else ""
            sizes = -values[negative]
            marks.append(Points(places[negative], sizes, "cross", rows=negative, label=label, color=1))
    title, note = "Eigenvalues", "level where rounding sets in"
    return Plot("spectra", title, x="j", y="|λⱼ|", marks=marks, log_y=True, table="spectra", note=note)
