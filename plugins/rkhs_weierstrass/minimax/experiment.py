"""The experiment `weierstrass.minimax`."""

from typing import Any, ClassVar

import numpy as np

from rkhs_studio.calculus import SECOND, Answer, Step, is_continuous, is_defined, region_of, within
from rkhs_studio.formula import tex
from rkhs_studio.kernels import Claim, judge, lower_figure, upper_figure
from rkhs_studio.numerics import minimax
from rkhs_studio.plugin import Experiment, Function, Interval, Result, Verdict, param
from rkhs_studio.progress import Progress
from rkhs_weierstrass.best_polynomial import (
    MAX_DEGREE,
    MAX_PROVED_DEGREE,
    Bracket,
    lower_bound_step,
    numerical_bracket,
    proved_bracket,
)
from rkhs_weierstrass.display import curve_table
from rkhs_weierstrass.minimax.plots import plots
from rkhs_weierstrass.target import Target, continuous_target

#: Bounds that agree to this share make the verdict `best`.
_SIX_DIGITS = 1e-6
_SPIKE_RISK = "A spike that sampling missed could exceed it."


class MinimaxExperiment(Experiment):
    """The polynomial of a given degree that is closest to a function everywhere, with bounds on its error."""

    function: Function = param("abs(x)", "The continuous function f of x.")
    domain: Interval = param("[-1,1]", "A closed interval.")
    degree: int = param(10, "The highest degree allowed.", ge=0, le=MAX_DEGREE, slider=(0, MAX_PROVED_DEGREE))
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
        "A kink at degree 300": {"degree": 300},
    }

    def compute(self, progress: Progress) -> Result:
        target = continuous_target(self.function, self.domain, "Polynomials")
        sampled = numerical_bracket(minimax(target, target.grid, self.degree, progress), target.grid)
        if not self.prove:
            return _numerical_result(target, sampled)
        if self.degree > MAX_PROVED_DEGREE:
            reason = f"Above degree {MAX_PROVED_DEGREE} the upper bound is numerical, not proved."
            return _numerical_result(target, sampled, reason)
        progress.partial(lambda: _numerical_result(target, sampled))
        bracket = proved_bracket(target, sampled, progress)
        if not bracket.checks:
            reason = (
                "Ball arithmetic could not enclose this formula, so the upper bound is numerical, not proved."
            )
            return _numerical_result(target, bracket, reason)
        code, text, estimate = _summary(target, bracket)
        if not _has_values(target).proved:
            text += " This leaves out any point at which f has no value."
        how = "Ball arithmetic enclosed $f - p$ on every piece of the interval."
        steps = _derivation(bracket, "ball arithmetic", how)
        verdict = judge(Claim(code, text, steps, bracket.checks, estimate=estimate))
        if verdict.basis != "proof":
            return _numerical_result(target, numerical_bracket(bracket.best, bracket.grid), verdict.text)
        return _result(target, bracket, verdict, steps, [])


def _has_values(target: Target) -> Answer:
    """Balls bound f wherever it has a value. This asks whether it has one, or a limit, at every point."""
    region = region_of(target.domain)

    def question() -> Answer:
        answer = is_defined(target.node, region)
        return answer if answer.proved else is_continuous(target.node, region)

    return within(SECOND, "$f$ has a value throughout", question)


def _numerical_result(target: Target, bracket: Bracket, reason: str = "") -> Result:
    code, text, estimate = _summary(target, bracket)
    steps = _derivation(bracket, "floats", "Sampling found the largest $|f - p|$, with room for rounding.")
    warnings = [*target.warnings, f"{reason} {_SPIKE_RISK}"] if reason else [*target.warnings]
    return _result(target, bracket, Verdict(code, "numerical", text, estimate=estimate), steps, warnings)


def _result(
    target: Target, bracket: Bracket, verdict: Verdict, steps: list[Step], warnings: list[str]
) -> Result:
    best = bracket.best
    coefficients = best.polynomial.coefficients
    return Result(
        verdict,
        values={"error": bracket.error, "lower": bracket.lower, "upper": bracket.upper},
        tables={
            "coefficients": {"k": np.arange(len(coefficients)), "coefficient": coefficients},
            "alternation": {"x": best.alternation, "error": best.residuals},
            "curve": lambda: curve_table(target, "polynomial", best.polynomial, best.alternation),
        },
        plots=lambda: plots(target, bracket),
        warnings=warnings,
        derivation=steps,
    )


def _summary(target: Target, bracket: Bracket) -> tuple[str, str, str]:
    """The verdict's code, text and estimate. The bounds are rounded so that they still hold."""
    lower, upper, noise = bracket.lower, bracket.upper, 10 * bracket.best.rounding
    degree = len(bracket.best.polynomial.coefficients) - 1
    if upper <= noise:
        text = f"Degree {degree:,} fits to float precision: the error is at most {upper_figure(upper, 3)}."
        return "exact", text, f"|f| reaches {target.size:.3g}"
    between = f"between {lower_figure(lower)} and {upper_figure(upper)}"
    code = "best" if upper - lower <= _SIX_DIGITS * upper + noise else "bracketed"
    return code, f"The least possible error at degree {degree:,} lies {between}.", ""


def _derivation(bracket: Bracket, arithmetic: str, how: str) -> list[Step]:
    degree = len(bracket.best.polynomial.coefficients) - 1
    text = f"Let $p$ be the polynomial in the table of coefficients. {how}"
    upper = Step("Upper bound", text, rf"\max|f - p| \le {tex(float(upper_figure(bracket.upper)), 10)}")
    return [lower_bound_step(degree, bracket.lower, arithmetic), upper] if bracket.lower else [upper]
