"""The experiment `weierstrass.minimax`."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from rkhs_studio.arrays import Vector
from rkhs_studio.calculus import SECOND, Answer, Step, is_continuous, is_defined, region_of, within
from rkhs_studio.errors import InputError, blame
from rkhs_studio.formula import Formula, tex
from rkhs_studio.kernels import Claim, judge, lower_figure, upper_figure
from rkhs_studio.numerics import evaluation_steps, zeros
from rkhs_studio.plugin import Experiment, Function, Interval, Result, Verdict, param
from rkhs_studio.progress import Progress
from rkhs_studio.tolerances import TEN_DIGITS, TINY
from rkhs_weierstrass.best_polynomial import (
    MAX_DEGREE,
    MAX_PROVED_DEGREE,
    Bracket,
    closest,
    lower_bound_step,
    numerical_bracket,
    proved_bracket,
)
from rkhs_weierstrass.display import curve_table
from rkhs_weierstrass.minimax.plots import plots
from rkhs_weierstrass.minimax.powers import power_coefficients, without_noise
from rkhs_weierstrass.target import Demand, Target, continuous_target

#: Bounds that agree to this share make the verdict `best`.
_SIX_DIGITS = 1e-6
_SAMPLES, _VALUES_PER_DEGREE = 40_000, 1000
#: Some ten seconds of operations in floats.
_MAX_WORK = 4e9
_SPIKE_RISK = "A spike that sampling missed could exceed it."


class MinimaxExperiment(Experiment):
    """The polynomial of a given degree that is closest to a function everywhere, with bounds on its error."""

    function: Function = param("abs(x)", "The continuous function f of x.")
    domain: Interval = param("[-1,1]", "A closed interval.")
    degree: int = param(10, "The highest degree allowed.", ge=0, le=MAX_DEGREE, slider=(0, MAX_PROVED_DEGREE))
    relative: bool = param(False, "Make the relative error p/f − 1 least. Then f must have no zero.")
    prove: bool = param(
        True, f"Prove the bounds in ball arithmetic, up to degree {MAX_PROVED_DEGREE}.", advanced=True
    )

    examples: ClassVar[dict[str, dict[str, Any]]] = {
        "The exponential: a digit for each degree": {"function": "exp(x)", "degree": 5},
        "Runge's function": {"function": "1/(1+25x^2)", "degree": 20},
        "A cusp": {"function": "sqrt(abs(x-0.1))"},
        "x⁶ by lower powers: a Chebyshev polynomial": {"function": "x^6", "degree": 5},
        "An exact fit": {"function": "x^3 - x/2", "degree": 4},
        "Too many waves: 0 is best": {"function": "cos(30*acos(x))", "degree": 11},
        "A spike cannot hide": {"function": "x + exp(-(1e6*(x-0.3137))^2)", "domain": "[0,1]", "degree": 1},
        "Beyond floats": {"function": "exp(x)", "degree": 20},
        "Relative error": {"function": "exp(x)", "domain": "[0,4]", "degree": 8, "relative": True},
        "A kink at degree 300": {"degree": 300},
    }
    lights: ClassVar[dict[str, tuple[str, ...]]] = {
        "Lower bound": ("error",),
        "Upper bound": ("approximation",),
    }

    def compute(self, progress: Progress) -> Result:
        _require_affordable(self.function, self.degree)
        demand = Demand(10, 600 * self.degree, "the degree")
        target = continuous_target(self.function, self.domain, "Polynomials", demand)
        if self.relative:
            _require_no_zero(target)
        sampled = numerical_bracket(
            closest(target, target.grid, self.degree, self.relative, progress), target.grid
        )
        report = _Report(target, self.degree, self.relative)
        if not self.prove:
            return report.numerical(sampled)
        if self.degree > MAX_PROVED_DEGREE:
            reason = f"Above degree {MAX_PROVED_DEGREE} the upper bound is numerical, not proved."
            return report.numerical(sampled, reason)
        progress.partial(lambda: report.numerical(sampled))
        bracket = proved_bracket(target, sampled, self.relative, progress)
        if not bracket.checks:
            reason = (
                "Ball arithmetic could not enclose this formula, so the upper bound is numerical, not proved."
            )
            return report.numerical(bracket, reason)
        return report.proved(bracket)


def _require_affordable(function: Formula, degree: int) -> None:
    """Sampling f and the exchange take so many values, and each costs a step for each part of a term."""
    with blame("function"):
        steps = evaluation_steps(function.scalar(1))
    if (work := steps * (_SAMPLES + _VALUES_PER_DEGREE * degree)) > _MAX_WORK:
        raise InputError(
            f"The function is too costly at this degree: each value takes about {steps:,} operations, and "
            f"the search would take {work / _MAX_WORK:,.1f} times the limit. Shorten its sums.",
            "function",
        )


def _require_no_zero(target: Target) -> None:
    places = zeros(target.node, target.low, target.high)
    if len(places) or target.values.min() <= 0 <= target.values.max():
        place = places[0] if len(places) else target.grid[abs(target.values).argmin()]
        raise InputError(
            f"The relative error needs a function without zeros, and this one is 0 near x = {place:.4g}. "
            "Divide the zero out, as in sin(x)/x, and multiply the polynomial by it again.",
            "relative",
        )


def _has_values(target: Target) -> Answer:
    """Balls bound f wherever it has a value. This asks whether it has one, or a limit, at every point."""
    region = region_of(target.domain)

    def question() -> Answer:
        answer = is_defined(target.node, region)
        return answer if answer.proved else is_continuous(target.node, region)

    return within(SECOND, "$f$ has a value throughout", question)


@dataclass(frozen=True)
class _Report:
    target: Target
    degree: int
    is_relative: bool

    @property
    def _error(self) -> str:
        return "1 - p/f" if self.is_relative else "f - p"

    def proved(self, bracket: Bracket) -> Result:
        code, text, estimate = self._summary(bracket)
        if not _has_values(self.target).proved:
            text += " This leaves out any point at which f has no value."
        how = f"Ball arithmetic enclosed ${self._error}$ on every piece of the interval."
        steps = self._derivation(bracket, "ball arithmetic", how)
        verdict = judge(Claim(code, text, steps, bracket.checks, estimate=estimate))
        if verdict.basis != "proof":
            return self.numerical(numerical_bracket(bracket.best, bracket.grid), verdict.text)
        return self._result(bracket, verdict, steps, [])

    def numerical(self, bracket: Bracket, reason: str = "") -> Result:
        code, text, estimate = self._summary(bracket)
        how = f"Sampling found the largest $|{self._error}|$, with room for rounding."
        steps = self._derivation(
            bracket, "high precision" if bracket.best.polynomial.precise else "floats", how
        )
        warnings = [*self.target.warnings, *([f"{reason} {_SPIKE_RISK}"] if reason else [])]
        return self._result(bracket, Verdict(code, "numerical", text, estimate=estimate), steps, warnings)

    def _result(self, bracket: Bracket, verdict: Verdict, steps: list[Step], warnings: list[str]) -> Result:
        best, target = bracket.best, self.target

        def coefficients() -> dict[str, Any]:
            unit = float(abs(target.values).min()) if self.is_relative else 1.0
            series, tolerance = best.polynomial, TEN_DIGITS * bracket.error * unit
            if verdict.code == "exact":
                series, tolerance = (
                    without_noise(series, best.rounding * unit),
                    10 * best.rounding * unit * (self.degree + 1),
                )
            powers = power_coefficients(series, max(tolerance, TINY))
            return {
                "k": np.arange(self.degree + 1),
                "coefficient": best.polynomial.coefficients,
                "power": powers,
            }

        def curve() -> dict[str, Vector]:
            table = curve_table(target, "polynomial", best.polynomial, best.alternation)
            return table | {"error": best.residual(table["x"])}

        return Result(
            verdict,
            values={"error": bracket.error, "lower": bracket.lower, "upper": bracket.upper},
            tables={
                "coefficients": coefficients,
                "alternation": {"x": best.alternation, "error": best.residuals},
                "curve": curve,
            },
            plots=lambda: plots(target, bracket, self.is_relative),
            warnings=warnings,
            derivation=steps,
        )

    def _summary(self, bracket: Bracket) -> tuple[str, str, str]:
        """The verdict's code, text and estimate. The bounds are rounded so that they still hold."""
        lower, upper, noise = bracket.lower, bracket.upper, 10 * bracket.best.rounding
        error = "relative error" if self.is_relative else "error"
        if self.is_relative and noise >= _SIX_DIGITS:  # The size of f varies too much for floats.
            noise = 0
        if upper <= noise:
            bound = f"the {error} is at most {upper_figure(upper, 3)}"
            text = f"Degree {self.degree:,} fits to float precision: {bound}."
            return "exact", text, f"|f| reaches {self.target.size:.3g}"
        between = f"between {lower_figure(lower)} and {upper_figure(upper)}"
        code = "best" if upper - lower <= _SIX_DIGITS * upper + noise else "bracketed"
        return code, f"The least possible {error} at degree {self.degree:,} lies {between}.", ""

    def _derivation(self, bracket: Bracket, arithmetic: str, how: str) -> list[Step]:
        source = (
            "that the powers in the table give, to ten digits of its error"
            if bracket.best.polynomial.precise
            else "in the table of coefficients"
        )
        bound = rf"\max|{self._error}| \le {tex(float(upper_figure(bracket.upper)), 10)}"
        upper = Step("Upper bound", f"Let $p$ be the polynomial {source}. {how}", bound)
        if not bracket.lower:
            return [upper]
        return [lower_bound_step(self.degree, bracket.lower, arithmetic, self.is_relative), upper]
