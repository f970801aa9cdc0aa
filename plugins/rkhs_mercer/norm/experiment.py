"""mercer.norm"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from rkhs_mercer.canvas import Canvas, canvas_of
from rkhs_mercer.cost import refuse_costly
from rkhs_mercer.eigen.modes import Spectrum
from rkhs_mercer.eigen.solve import Operator
from rkhs_mercer.membership import Membership
from rkhs_mercer.norm.density import decaying_density, has_infinite_trace
from rkhs_mercer.norm.expansion import Expansion, expansion_of, null_part, weighed
from rkhs_mercer.norm.pictures import Picture, picture_of
from rkhs_mercer.norm.plots import function_plot, partial_series, remainder_plots, series_plot, tail_band
from rkhs_mercer.norm.rules.decide import exact_membership
from rkhs_mercer.norm.rules.exact import Question, has_values
from rkhs_mercer.norm.sphere.decide import degree_series
from rkhs_mercer.resolving import MAX_COUNT, Density, broken_conditions, resolved_spectrum
from rkhs_mercer.sum_plots import Sums, sum_columns, sum_plots
from rkhs_studio.arrays import Vector
from rkhs_studio.caches import cached
from rkhs_studio.calculus import region_of
from rkhs_studio.errors import InputError, blame
from rkhs_studio.formula import ONE, Box, Domain, Formula, Round, coordinates, finite_values, plain_text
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
        "[0,1]", "An interval or a box (bounded or not), a ball, a sphere or a finite set."
    )
    density: Density = param(
        "1", "The density of the measure. It moves the eigenpairs, but not the norm, which needs none."
    )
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
        "On the whole line": {
            "kernel": "gaussian(sigma=1)",
            "domain": "R",
            "function": "exp(-a*x^2); a=0.25",
        },
        "A kink is too rough for Matérn 1": {
            "kernel": "matern(nu=1, sigma=1)",
            "domain": "R",
            "function": "exp(-abs(x))",
        },
        "Band-limited functions": {"kernel": "sinc(x-y)", "domain": "R", "function": "sinc(a*x)^2; a=0.4"},
        "Laplace in space": {"kernel": "laplace(sigma=1)", "domain": "R^3", "function": "exp(-norm(x)^2)"},
        "The Hardy space": {"kernel": "1/(1-x*y)", "domain": "(-1,1)", "function": "log(1+x)"},
        "The Bergman space": {"kernel": "1/(1-x*y)^2", "domain": "(-1,1)", "function": "(1-x)^(-a); a=0.5"},
        "The Fock space": {"kernel": "exp(x*y)", "domain": "R", "function": "erf(a*x); a=0.5"},
        "A cubic spline": {"kernel": "min(x,y)^2*(3*max(x,y)-min(x,y))/6", "function": "x^a; a=3"},
        "On a sphere: a harmonic out of reach": {
            "kernel": "arc_cosine(order=1)",
            "domain": "sphere(3)",
            "function": "x1*x2+c*x1^3; c=1",
        },
        "On a sphere: depth reaches it": {
            "kernel": "ntk(depth=2)",
            "domain": "sphere(3)",
            "function": "x1*x2+c*x1^3; c=1",
        },
        "Only a trend": {"kernel": "exp(-abs(x-y)^1.5)", "function": "abs(x-0.5)^a; a=0.3"},
    }
    lights: ClassVar[dict[str, tuple[str, ...]]] = {
        **dict.fromkeys(("Hardy space", "Bergman space", "Fock space"), ("taylor",)),
        **dict.fromkeys(("Singularities", "Growth"), ("taylor_terms",)),
        **dict.fromkeys(("Spherical harmonics", "Harmonics out of reach"), ("degrees",)),
        **dict.fromkeys(("Decay", "Trend"), ("terms",)),
        "Outside the span": ("null",),
        "Conditions": ("series/f",),
        "A condition fails": ("series/f", "sums/Σ aⱼ²/λⱼ"),
        "Value": ("sums/Σ aⱼ²/λⱼ", "sums/‖f‖²"),
    }

    def compute(self, progress: Progress) -> Result:
        operator = Operator.of(self.kernel, self.density, self.domain)
        for name, formula in self._functions():
            with blame(name):
                refuse_costly(operator.tree_of(formula), operator.domain, name)
        status = require_psd(self.kernel, self.domain)
        if operator.density != ONE or not has_infinite_trace(operator):
            return self._answer(operator, status, progress, [])
        density = decaying_density(operator)
        warning = (
            "The kernel has no finite trace without a density, so the series and its plots use "
            f"{plain_text(density).replace('x1', 'x') if operator.dimension == 1 else 'a Gaussian'}. "
            "The verdict and the norm do not depend on that."
        )
        return self._answer(replace(operator, density=density), status, progress, [warning])

    def _functions(self) -> list[tuple[str, Formula]]:
        return [("function", self.function), *([("compare", self.compare)] if self.compare else [])]

    def _answer(self, operator: Operator, status: str, progress: Progress, warnings: list[str]) -> Result:
        """With the series if there is one. Without a density of the user's, a rule can do without."""

        def offer(draft: Spectrum) -> None:
            progress.partial(lambda: answer(lambda: draft))

        def answer(spectrum: Callable[[], Spectrum]) -> Result:
            try:
                return self._result(operator, spectrum(), status, warnings)
            except InputError as error:
                if self.density.scalar(operator.dimension) != ONE:
                    raise
                return self._without_series(operator, status, error)

        return answer(lambda: resolved_spectrum(operator, self.count, progress, offer))

    def _by_rule(self, formula: Formula, operator: Operator) -> Membership | None:
        return _by_rule(self.kernel, self.domain, replace(operator, density=ONE, profile=None), formula)

    def _study(self, formula: Formula, canvas: Canvas) -> _Study:
        operator = canvas.operator
        function = operator.tree_of(formula)
        values = finite_values(function, coordinates("x", canvas.points))
        expansion = expansion_of(function, operator, canvas.spectrum)
        membership = weighed(self._by_rule(formula, operator), expansion, canvas.spectrum.has_full_support)
        return _Study(membership, expansion, values)

    def _without_series(self, operator: Operator, status: str, error: InputError) -> Result:
        memberships = []
        for name, formula in self._functions():
            with blame(name):
                tree, membership = formula.scalar(operator.dimension), self._by_rule(formula, operator)
            if membership is None or not has_values(tree, region_of(self.domain)):
                raise error
            memberships.append(membership)
        first, *others = memberships
        values: dict[str, Any] = {"norm_squared": first.norm_squared, "lower_bound": None, "l2_squared": None}
        values |= {"null_l2_squared": None, "norm_error": first.norm.error if first.norm else None}
        for second in others:
            values |= {"compare_norm_squared": second.norm_squared} | _basis_of(second)
        picture, function = (
            _picture(self.kernel, self.domain, self.function),
            self.function.scalar(operator.dimension),
        )
        return Result(
            first.verdict(*others),
            values=values | {"terms": 0, "kernel_status": status},
            tables={picture.name: picture.columns} if picture else {},
            plots=lambda: [*(picture.plots if picture else []), function_plot(function, self.domain)],
            warnings=[f"The series in eigenfunctions is left out. {error}"],
            derivation=first.steps,
        )

    def _result(self, operator: Operator, spectrum: Spectrum, status: str, warnings: list[str]) -> Result:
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
            values |= {f"compare_{name}": value for name, value in second.figures().items()}
            values |= _basis_of(second.membership)
            tables["compare"] = {"j": np.arange(1, len(second.expansion.terms) + 1)} | second.columns
        if picture := _picture(self.kernel, self.domain, self.function):
            tables[picture.name] = picture.columns

        def curves() -> dict[str, Any]:
            band = tail_band(canvas, expansion, membership.norm_squared, terms)
            curves_by_name = {"f": first.values, "partial_series": partial_series(canvas, expansion, terms)}
            return canvas.columns() | curves_by_name | ({} if band is None else {"tail_bound": band})

        def plots() -> Iterator[Plot]:
            band = tail_band(canvas, expansion, membership.norm_squared, terms)
            partial = partial_series(canvas, expansion, terms)
            yield from picture.plots if picture else ()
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
            warnings=[*warnings, *broken_conditions(operator, spectrum)],
            derivation=membership.steps,
        )


def _basis_of(second: Membership) -> dict[str, Any]:
    verdict = second.verdict()
    return {"compare_verdict": verdict.code, "compare_basis": verdict.basis}


@cached(32)
def _by_rule(kernel: Kernel, domain: Domain, operator: Operator, formula: Formula) -> Membership | None:
    """On the circle, the rules for spheres come first, and then those for an interval of angles."""
    psd, on_circle = is_psd(kernel, domain), None
    if operator.is_by_angle:
        assert isinstance(domain, Round)
        on_circle = exact_membership(kernel.scalar(2), domain, formula.scalar(2), psd)
        if on_circle and on_circle.claims_proof:
            return on_circle
    return exact_membership(operator.kernel, operator.domain, operator.tree_of(formula), psd) or on_circle


@cached(32)
def _picture(kernel: Kernel, domain: Domain, formula: Formula) -> Picture | None:
    k, f = kernel.scalar(domain.dimension), formula.scalar(domain.dimension)
    if isinstance(domain, Round) and domain.is_sphere and (series := degree_series(k, domain, f)):
        return Picture("degrees", series.columns(), [series.plot()])
    return picture_of(Question(k, f, domain, is_psd(kernel, domain))) if isinstance(domain, Box) else None
