"""mercer.norm"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from rkhs_mercer.canvas import Canvas, canvas_of
from rkhs_mercer.eigen.modes import Spectrum
from rkhs_mercer.eigen.solve import Operator
from rkhs_mercer.membership import Membership
from rkhs_mercer.norm.expansion import Expansion, expansion_of, null_part, weighed
from rkhs_mercer.norm.plots import partial_series, remainder_plots, series_plot, tail_band
from rkhs_mercer.norm.rules.decide import exact_membership
from rkhs_mercer.resolving import MAX_COUNT, Density, broken_conditions, resolved_spectrum
from rkhs_mercer.sum_plots import Sums, sum_columns, sum_plots
from rkhs_studio.arrays import Vector
from rkhs_studio.caches import cached
from rkhs_studio.errors import blame
from rkhs_studio.formula import ONE, Domain, Formula, Node, coordinates, finite_values
from rkhs_studio.kernels import Kernel, is_psd, require_psd
from rkhs_studio.plugin import AnyDomain, DomainKernel, Experiment, Function, Plot, Result, param
from rkhs_studio.progress import Progress


@dataclass(frozen=True, eq=False)
class _Study:
    """All that is known of one function."""

    membership: Membership
    expansion: Expansion
    values: Vector

    def sums(self, name: str) -> Sums:
        return Sums(name, self.expansion.coefficients**2, self.expansion.terms, self.membership.norm_squared)

    @property
    def null_l2_squared(self) -> float | None:
        if self.membership.code == "member" or self.membership.is_dense:
            return 0.0
        return null_part(self.expansion)

    @property
    def columns(self) -> dict[str, Vector]:
        return sum_columns(self.expansion.coefficients, self.expansion.terms)

    def figures(self) -> dict[str, Any]:
        return {
            "norm_squared": self.membership.norm_squared,
            "lower_bound": 0.0 if self.membership.norm_squared == 0 else self.expansion.lower_bound,
            "l2_squared": self.expansion.l2_squared,
            "null_l2_squared": self.null_l2_squared,
        }


class NormExperiment(Experiment):
    """Whether a function is in a kernel's RKHS, and with what norm."""

    kernel: DomainKernel = param("min(x,y)", "A continuous, positive semidefinite kernel.")
    domain: AnyDomain = param(
        "[0,1]", "An interval (bounded or not), the circle, a box in two dimensions, or a finite set."
    )
    density: Density = param("1", "The density of the measure. It moves the eigenpairs, but not the norm.")
    function: Function = param("x^a; a=2", "The function f.")
    compare: Function | None = param(None, "A second function g, to show beside f.", label="Compare with")
    truncation: int = param(
        4, "The number of terms in the partial series.", ge=1, le=MAX_COUNT, slider=(1, 32)
    )
    count: int = param(
        32, "How many terms of the series to find.", ge=1, le=MAX_COUNT, slider=(8, 64), advanced=True
    )

    examples: ClassVar[dict[str, dict[str, Any]]] = {
        "Equal L² size, very different norms": {
            "function": "sin(pi*x/2)",
            "compare": "sin((n-1/2)*pi*x); n=12",
        },
        "Looks like a member, and is not": {"function": "x+0.00001"},
        "Looks like none, and is one": {"function": "1-exp(-100000*x)"},
        "Too steep at 0": {"function": "x^a; a=0.5"},
        "Another density, the same norm": {"density": "1+b*x^2; b=9"},
        "A part in the null space": {"kernel": "1+x*y", "domain": "[-1,1]", "function": "x^2"},
        "The Gaussian holds no constant": {
            "kernel": "gaussian(sigma=1)",
            "domain": "[-1,1]",
            "function": "1",
        },
        "A wider Gaussian is a member": {
            "kernel": "gaussian(sigma=0.5)",
            "domain": "[-1,1]",
            "function": "exp(-a*x^2); a=1",
        },
        "Matérn 3/2": {"kernel": "matern(nu=1.5, sigma=1)", "function": "sin(pi*x)"},
        "Only a trend": {"kernel": "exp(-abs(x-y)^1.5)", "function": "abs(x-0.5)^a; a=0.3"},
    }

    def compute(self, progress: Progress) -> Result:
        operator = Operator.of(self.kernel, self.density, self.domain)
        status = require_psd(self.kernel, self.domain)

        def offer(draft: Spectrum) -> None:
            progress.partial(lambda: self._result(operator, draft, status))

        return self._result(operator, resolved_spectrum(operator, self.count, progress, offer), status)

    def _study(self, formula: Formula, canvas: Canvas) -> _Study:
        operator = canvas.operator
        function = operator.tree_of(formula)
        values = finite_values(function, coordinates("x", canvas.points))
        expansion = expansion_of(function, operator, canvas.spectrum)
        by_rule = _by_rule(self.kernel, self.domain, replace(operator, density=ONE), function)
        membership = weighed(by_rule, expansion, canvas.spectrum.has_full_support)
        return _Study(membership, expansion, values)

    def _result(self, operator: Operator, spectrum: Spectrum, status: str) -> Result:
        canvas = canvas_of(operator, spectrum)
        with blame("function"):
            first = self._study(self.function, canvas)
        with blame("compare"):
            second = self._study(self.compare, canvas) if self.compare else None
        expansion, membership = first.expansion, first.membership
        count = len(expansion.terms)
        terms = min(self.truncation, count)
        verdict = membership.verdict(second.membership if second else None)
        values = first.figures() | {"norm_error": membership.norm.error if membership.norm else None}
        columns = {"j": np.arange(1, count + 1), "eigenvalue": spectrum.eigenvalues[:count]}
        tables: dict[str, Any] = {"coefficients": columns | first.columns}
        if second:
            other = second.membership.verdict()
            values |= {f"compare_{name}": value for name, value in second.figures().items()}
            values |= {"compare_verdict": other.code, "compare_basis": other.basis}
            tables["compare"] = {"j": np.arange(1, len(second.expansion.terms) + 1)} | second.columns

        def curves() -> dict[str, Any]:
            band = tail_band(canvas, expansion, membership.norm_squared, terms)
            curves_by_name = {"f": first.values, "partial_series": partial_series(canvas, expansion, terms)}
            return canvas.columns() | curves_by_name | ({} if band is None else {"tail_bound": band})

        def plots() -> Iterator[Plot]:
            band = tail_band(canvas, expansion, membership.norm_squared, terms)
            partial = partial_series(canvas, expansion, terms)
            yield series_plot(canvas, first.values, partial, band, second.values if second else None, terms)
            sums = [first.sums("f"), second.sums("g")] if second else [first.sums("f")]
            yield from sum_plots(sums, terms, "j", "coefficients")
            is_null = expansion.is_complete or bool(first.null_l2_squared)
            yield from remainder_plots(canvas, first.values, expansion, is_null, band, terms)

        return Result(
            verdict,
            values=values | {"terms": count, "kernel_status": status},
            tables=tables | {"series": curves},
            plots=plots,
            warnings=broken_conditions(operator, spectrum),
            derivation=membership.steps,
        )


@cached(32)
def _by_rule(kernel: Kernel, domain: Domain, operator: Operator, function: Node) -> Membership | None:
    return exact_membership(operator.kernel, operator.domain, function, is_psd(kernel, domain))
