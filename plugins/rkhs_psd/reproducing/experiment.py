"""The reproducing property, on a function that is built from sections."""

import math
from functools import partial
from typing import Annotated, Any, ClassVar

import numpy as np

from rkhs_psd.formulas import drawable_values, require_drawable
from rkhs_psd.preview import PENDING, Previewing
from rkhs_psd.reproducing.combination import Combination, Terms, terms_in
from rkhs_psd.reproducing.plots import plots
from rkhs_studio.calculus import Step
from rkhs_studio.errors import InputError, blame
from rkhs_studio.formula import tex
from rkhs_studio.kernels import decide
from rkhs_studio.plugin import (
    DomainKernel,
    Experiment,
    Interval,
    Result,
    Shown,
    TableSource,
    Verdict,
    from_text,
    param,
)
from rkhs_studio.progress import Progress
from rkhs_studio.words import number_text

_STATUS = {
    "psd": "positive semidefinite (proved)",
    "not_psd": "not positive semidefinite (proved)",
    "undecided": "not proved positive semidefinite; no counterexample found",
}


class ReproducingExperiment(Experiment):
    """Build f from a kernel's sections, and see that its inner product with k(·, x) is its value at x."""

    kernel: DomainKernel = param("gaussian(sigma=0.6)", "A symmetric kernel.")
    domain: Interval = param("[-3,3]", "A closed interval.")
    sections: Annotated[Terms, from_text(terms_in), Shown("text")] = param(
        "-1.6: 0.7, -0.2: -0.6, 1.2: 1",
        "Each section's center and coefficient, as in -1: 0.8, 2: -0.5. Dragging a point sets one.",
    )
    x: float = param(
        0.8,
        "The point at which f is read. One outside the domain is taken to its end.",
        label="x",
        slider=(-3, 3),
    )

    examples: ClassVar[dict[str, dict[str, Any]]] = {
        "One section attains the bound": {"sections": "0.8: 1"},
        "Close sections nearly cancel": {"sections": "-0.1: 2, 0.1: -2"},
        "Brownian motion: every f starts at 0": {
            "kernel": "min(x,y)",
            "domain": "[0,3]",
            "sections": "0.7: 1, 1.6: -1.2, 2.5: 0.6",
            "x": 2,
        },
        "Two features: only straight lines": {"kernel": "1 + x*y"},
        "No kernel, no norm": {"kernel": "exp(-abs(x-y)^a); a=3", "sections": "-0.5: 1, 0: -2, 0.5: 1"},
    }
    lights: ClassVar[dict[str, tuple[str, ...]]] = {
        "Build": ("function/f", "function/cᵢ k(·, zᵢ)"),
        "Norm": ("angle/f",),
        "Reproduce": ("function/f(x)", "function/k(·, x)", "angle/shadow of f", "angle/k(·, x)", "terms"),
        "Cauchy–Schwarz": ("function/±‖f‖ √k(t, t)", "function/f", "angle"),
    }

    def compute(self, progress: Progress) -> Result:
        low, high = window = self.domain.window()[0]
        centers, coefficients = np.array(self.sections).T
        if len(outside := centers[(centers < low) | (centers > high)]):
            raise InputError(f"The center {outside[0]:g} lies outside the domain {self.domain}.", "sections")
        f = Combination(self.kernel, centers, coefficients, min(max(self.x, low), high))
        count = np.clip(drawable_values(self.kernel, 1, seconds=2) // (len(centers) + 2), 31, 301)
        places = np.union1d(np.linspace(low, high, count), np.append(centers, f.x))
        previewing = Previewing(progress)
        with blame("kernel"):
            needed = (len(places) + len(centers)) * (len(centers) + 1)
            require_drawable(self.kernel, self.domain, needed, "kernel", "the number of sections")
            sections, diagonal = f.sections(places), self.kernel.diagonal(places[:, None])
            shown = partial(plots, f, window, places, sections, diagonal)
            tables: dict[str, TableSource] = {
                "sections": {
                    "center": centers,
                    "coefficient": coefficients,
                    "section_at_x": f.gram[-1, :-1],
                    "term": f.terms,
                },
                "curve": {"t": places, "f": sections[:, :-1] @ coefficients},
            }
            previewing.make = lambda: Result(PENDING, tables=tables, plots=shown)
            decision = decide(self.kernel, self.domain, 0.05, previewing)
            if decision.code == "not_symmetric":
                raise InputError(
                    f"The kernel is not symmetric, so it gives no inner product: {decision.witness}."
                )
        f.require_digits(sections, diagonal)
        warnings = (
            [] if f.x == self.x else [f"x = {self.x:g} lies outside the domain, so f is read at {f.x:g}."]
        )
        if decision.code == "not_psd":
            warnings.append(f"This kernel is not PSD, and has no RKHS: {decision.witness}.")
        values = {
            "value": f.value,
            "inner_product": f.inner_product,
            "norm": math.sqrt(f.norm_squared) if f.norm_squared >= 0 else None,
            "norm_squared": f.norm_squared,
            "bound": f.bound if f.has_norms else None,
            "x": f.x,
            "kernel_status": _STATUS[decision.code],
        }
        return Result(
            _verdict(f, decision.code == "not_psd"),
            values=values,
            tables=tables,
            plots=shown,
            warnings=warnings,
            derivation=_derivation(f),
        )


def _verdict(f: Combination, is_refuted: bool) -> Verdict:
    value = number_text(f.value)
    if not f.has_norms:
        what, size = ("‖f‖²", f.norm_squared) if f.norm_squared < 0 else ("‖k(·, x)‖²", f.diagonal)
        return Verdict(
            "no_norm", "numerical", f"{what} would be {number_text(size)}: this kernel gives no norm.", "no"
        )
    bound = f"‖f‖ √k(x, x) = {number_text(f.bound)}"
    if f.slack < 0:
        return Verdict(
            "no_norm", "numerical", f"f(x) = {value} exceeds {bound}: this kernel gives no norm.", "no"
        )
    if is_refuted:
        return Verdict(
            "no_space", "numerical", f"f(x) = {value} is within {bound}, but other sections break this."
        )
    if f.norm_squared == 0 and f.rounding > 0:
        return Verdict("reproduces", "numerical", "‖f‖ is 0 up to rounding, and so is f(x).", "yes")
    how = "within" if f.slack else "which attains"
    return Verdict(
        "reproduces", "numerical", f"⟨f, k(·, x)⟩ = f(x) = {value}, {how} the bound {bound}.", "yes"
    )


def _derivation(f: Combination) -> list[Step]:
    steps = [
        Step(
            "Build",
            "Add up sections, with centers $z_i$ and coefficients $c_i$.",
            r"f = \sum_i c_i\, k(\cdot, z_i)",
        ),
        Step(
            "Norm",
            r"The inner product of two sections is $k$ at their centers, so $\|f\|^2 = c^T K c$.",
            rf"\|f\|^2 \approx {tex(f.norm_squared)}",
        ),
    ]
    if f.has_norms and f.slack >= 0:
        steps += [
            Step(
                "Reproduce",
                r"By linearity, $\langle f, k(\cdot,x) \rangle$ is $\sum_i c_i\, k(z_i, x)$. That is $f(x)$.",
                rf"\langle f, k(\cdot,x) \rangle \approx {tex(f.value)}",
            ),
            Step(
                "Cauchy–Schwarz",
                r"That is at most the product of the norms, and $k(\cdot,x)$ has the norm $\sqrt{k(x,x)}$.",
                rf"|f(x)| \le {tex(f.bound)}",
            ),
        ]
    return steps
