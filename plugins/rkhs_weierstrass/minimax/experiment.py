"""The experiment `weierstrass.minimax`."""

from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from typing import Any, ClassVar

import numpy as np

from rkhs_studio.formula.latex import tex
from rkhs_studio.numerics.minimax import minimax
from rkhs_studio.plugin.experiment import Experiment, Function, Interval, param
from rkhs_studio.plugin.result import Result, Step, Verdict
from rkhs_studio.progress import Progress
from rkhs_weierstrass.display import curve_table
from rkhs_weierstrass.minimax.bounds import (
    MAX_DEGREE,
    MAX_PROVED_DEGREE,
    Bracket,
    numerical_bracket,
    proved_bracket,
)
from rkhs_weierstrass.minimax.plots import plots
from rkhs_weierstrass.target import Target, continuous_target

_SPIKE_RISK = "A spike that sampling missed could exceed it."


class Minimax(Experiment):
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
        found = numerical_bracket(minimax(target, target.grid, self.degree, progress), target.grid)
        if not self.prove:
            return _result(target, found, [])
        if self.degree > MAX_PROVED_DEGREE:
            reason = f"Above degree {MAX_PROVED_DEGREE} the upper bound is numerical, not proved."
            return _result(target, found, [f"{reason} {_SPIKE_RISK}"])
        progress.partial(lambda: _result(target, found, []))
        proved = proved_bracket(target, found, progress)
        reason = (
            "Ball arithmetic could not enclose this formula, so the upper bound is numerical, not proved."
        )
        return _result(target, proved, [] if proved.is_proved else [f"{reason} {_SPIKE_RISK}"])


def _result(target: Target, bracket: Bracket, warnings: list[str]) -> Result:
    best = bracket.best
    coefficients = best.polynomial.coefficients
    return Result(
        _verdict(target, bracket),
        values={"error": bracket.error, "lower": bracket.lower, "upper": bracket.upper},
        tables={
            "coefficients": {"k": np.arange(len(coefficients)), "coefficient": coefficients},
            "alternation": {"x": best.alternation, "error": best.residuals},
            "curve": lambda: curve_table(target, "polynomial", best.polynomial, best.alternation),
        },
        plots=lambda: plots(target, bracket),
        warnings=warnings if bracket.is_proved else [*target.warnings, *warnings],
        derivation=_derivation(bracket),
    )


def _outward(bracket: Bracket) -> tuple[float, float]:
    """The bounds to ten digits, rounded so that they still hold."""
    return (
        float(Context(10, ROUND_FLOOR).create_decimal(bracket.lower)),
        float(Context(10, ROUND_CEILING).create_decimal(bracket.upper)),
    )


def _verdict(target: Target, bracket: Bracket) -> Verdict:
    best, (lower, upper) = bracket.best, _outward(bracket)
    degree = len(best.polynomial.coefficients) - 1
    noise = 10 * best.rounding
    if upper <= noise:
        most = float(Context(3, ROUND_CEILING).create_decimal(bracket.upper))
        scale = f"the error is at most {most:.3g}, where |f| reaches {target.size:.3g}"
        code, text = "exact", f"Degree {degree:,} fits to float precision: {scale}."
    else:
        code = "best" if upper - lower <= 1e-6 * upper + noise else "bracketed"
        text = f"The least possible error at degree {degree:,} lies between {lower:.10g} and {upper:.10g}."
    return Verdict(code, "proof" if bracket.is_proved else "numerical", text)


def _derivation(bracket: Bracket) -> list[Step]:
    best, (lower, upper) = bracket.best, _outward(bracket)
    degree = len(best.polynomial.coefficients) - 1
    arithmetic = "ball arithmetic" if bracket.is_proved else "floats"
    how = (
        "Ball arithmetic enclosed $f - p$ on every piece of the interval."
        if bracket.is_proved
        else "The largest $|f - p|$ that sampling found, with room for rounding."
    )
    steps = [Step("Upper bound", how, rf"E_{{{degree}}} \le {tex(upper, 10)}")]
    if lower:
        why = (
            f"No polynomial of this degree is closer to $f$ at all {degree + 2} points of the alternation, "
            f"as their errors show in {arithmetic}."
        )
        steps.insert(0, Step("Lower bound", why, rf"E_{{{degree}}} \ge {tex(lower, 10)}"))
    return steps
