"""mercer.spectrum"""

from typing import Any, ClassVar

import numpy as np

from rkhs_mercer.canvas import canvas_of
from rkhs_mercer.decay import fitted_decay
from rkhs_mercer.eigen.modes import Spectrum
from rkhs_mercer.eigen.solve import Operator
from rkhs_mercer.resolving import (
    MAX_COUNT,
    Density,
    broken_conditions,
    resolved_spectrum,
    rounded,
    true_digits,
)
from rkhs_mercer.spectrum.plots import spectrum_plots
from rkhs_studio.calculus import Step
from rkhs_studio.formula import FiniteSet
from rkhs_studio.kernels import require_psd
from rkhs_studio.plugin import AnyDomain, DomainKernel, Experiment, Result, Verdict, param
from rkhs_studio.progress import Progress
from rkhs_studio.words import counted


class SpectrumExperiment(Experiment):
    """The eigenvalues and eigenfunctions of a kernel under a density, each eigenvalue with its error."""

    kernel: DomainKernel = param("min(x,y)", "A continuous, positive semidefinite kernel.")
    domain: AnyDomain = param(
        "[0,1]", "An interval (bounded or not), the circle, a box in two dimensions, or a finite set."
    )
    density: Density = param(
        "1", "The density of the measure, which is not normalized. On a finite set, the weights."
    )
    count: int = param(20, "How many eigenvalues to find.", ge=1, le=MAX_COUNT, slider=(1, 60))
    truncation: int = param(
        4, "The number of terms N in the kernel of rank N.", ge=1, le=MAX_COUNT, slider=(1, 20)
    )

    examples: ClassVar[dict[str, dict[str, Any]]] = {
        "The Gaussian, down to 1e-92": {"kernel": "gaussian(sigma=1)", "domain": "[-1,1]", "count": 50},
        "On the circle": {
            "kernel": "15/(17-8*cos(x-y))",
            "domain": "[0,2*pi]",
            "density": "1/(2*pi)",
            "count": 15,
            "truncation": 5,
        },
        "Finite rank: 1 + xy": {"kernel": "1+x*y", "domain": "[-1,1]", "truncation": 1},
        "The line, with a normal density": {
            "kernel": "gaussian(sigma=1)",
            "domain": "R",
            "density": "exp(-x^2/2)/sqrt(2*pi)",
            "count": 10,
        },
        "Smoothness sets the decay": {"kernel": "exp(-abs(x-y)^a); a=0.5"},
        "Kinks off the diagonal": {"kernel": "max(0, 1-abs(x-y)/s); s=0.3"},
        "A singular density": {"density": "1/sqrt(x)", "count": 10},
        "The Brownian sheet": {"kernel": "min(x1,y1)*min(x2,y2)", "domain": "[0,1]^2"},
        "A finite set": {"kernel": "gcd(x,y)", "domain": "{1..20}"},
    }

    def compute(self, progress: Progress) -> Result:
        operator = Operator.of(self.kernel, self.density, self.domain)
        status = require_psd(self.kernel, self.domain)

        def offer(draft: Spectrum) -> None:
            progress.partial(lambda: self._result(operator, draft, status, is_final=False))

        return self._result(
            operator, resolved_spectrum(operator, self.count, progress, offer), status, is_final=True
        )

    def _result(self, operator: Operator, spectrum: Spectrum, status: str, is_final: bool) -> Result:
        canvas, decay = canvas_of(operator, spectrum), fitted_decay(spectrum.eigenvalues)
        terms = min(self.truncation, len(spectrum))
        pairs = list(zip(spectrum.eigenvalues.tolist(), spectrum.errors.tolist(), strict=True))
        shown = np.array([rounded(*pair) for pair in pairs]).reshape(-1, 2)
        digits = [true_digits(*pair) for pair in pairs]
        shares = np.minimum(np.cumsum(spectrum.eigenvalues) / (spectrum.trace or 1), 1)
        warnings = broken_conditions(operator, spectrum)
        if is_final and len(spectrum) < self.count and not spectrum.is_complete:
            warnings.append(
                f"Only {len(spectrum)} of {self.count} eigenvalues are listed. The rest could not be "
                "resolved, or are too small for a float; they need not be 0."
            )

        def eigenfunctions() -> dict[str, Any]:
            return canvas.columns() | {f"phi{j}": column for j, column in enumerate(canvas.functions.T, 1)}

        null_space = _null_space(operator, spectrum)
        return Result(
            _verdict(spectrum, digits, null_space, decay.law if decay else None),
            values={
                "trace": float(f"{spectrum.trace:.14g}"),
                "rank": len(spectrum) if spectrum.is_complete else None,
                "null_dimension": null_space,
                "decay": decay.law if decay else None,
                "truncation": terms,
                "trace_share": float(shares[terms - 1]) if terms else None,
                "method": spectrum.method,
                "bits": spectrum.bits,
                "kernel_status": status,
            },
            tables={
                "spectrum": {
                    "j": np.arange(1, len(spectrum) + 1),
                    "eigenvalue": shown[:, 0],
                    "error": shown[:, 1],
                    "digits": digits,
                    "trace_share": shares.round(12),
                },
                "eigenfunctions": eigenfunctions,
            },
            plots=lambda: spectrum_plots(canvas, decay, terms),
            warnings=warnings,
            derivation=self._derivation(spectrum),
        )

    def _derivation(self, spectrum: Spectrum) -> list[Step]:
        is_finite = isinstance(self.domain, FiniteSet)
        applied = r"\sum_y k(x,y)\,\varphi(y)\,w(y)" if is_finite else r"\int k(x,y)\,\varphi(y)\,w(y)\,dy"
        precision = f"at {spectrum.bits} bits, as floats lose the small eigenvalues"
        precision = "in floats" if spectrum.bits == 53 else precision
        source = "rounding" if is_finite else "the difference from a coarser answer, plus rounding"
        problem = f"On ${self.domain.latex}$, with $w = {self.density.latex}$, an eigenpair solves this."
        method = Step("Method", f"Solved by {spectrum.method}, {precision}. Each error is {source}.")
        return [Step("Eigenproblem", problem, rf"{applied} = \lambda\,\varphi(x)"), method]


def _null_space(operator: Operator, spectrum: Spectrum) -> float | None:
    if not spectrum.is_complete:
        return None
    return len(operator.domain.points) - len(spectrum) if isinstance(operator.domain, FiniteSet) else np.inf


def _verdict(spectrum: Spectrum, digits: list[int], null_space: float | None, law: str | None) -> Verdict:
    if not len(spectrum):
        return Verdict("finite_rank", "numerical", "The operator is 0: every function is in its null space.")
    subject = counted(len(spectrum), "positive eigenvalue")
    accuracy = f"to {counted(min(digits), 'digit')} or more"
    if null_space is None:
        trend = f"; they fall like {law}" if law and law != "constant" else ""
        return Verdict("spectrum", "numerical", f"Found {subject}, {accuracy}{trend}.")
    size = "infinite dimension" if null_space == np.inf else f"dimension {null_space}"
    rest = f"a null space of {size}" if null_space else "no null space"
    return Verdict("finite_rank", "numerical", f"The operator has {subject}, found {accuracy}, and {rest}.")
