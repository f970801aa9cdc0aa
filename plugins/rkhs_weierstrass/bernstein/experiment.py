"""The experiment `weierstrass.bernstein`."""

import math
from dataclasses import replace
from typing import Any, ClassVar

from rkhs_studio.calculus import Step
from rkhs_studio.formula import tex
from rkhs_studio.plugin import Experiment, Function, Interval, Result, TableSource, Verdict, param
from rkhs_studio.progress import Progress
from rkhs_weierstrass.bernstein.convergence import enough_degree, highest_tried, rounding
from rkhs_weierstrass.bernstein.modulus import best_bound, modulus_of, proof_degree
from rkhs_weierstrass.bernstein.plots import growth, plots
from rkhs_weierstrass.bernstein.probe import probe_at, running_means
from rkhs_weierstrass.bernstein.study import Study
from rkhs_weierstrass.bernstein_polynomial import MAX_DEGREE, bernstein
from rkhs_weierstrass.display import count_text, curve_table
from rkhs_weierstrass.pacing import Previews
from rkhs_weierstrass.target import Demand, Target, bounded_target

_USUAL_SHARE = 0.4
_NARROWEST_SHARE = 1e-9


class BernsteinExperiment(Experiment):
    """Bernstein's polynomial of a function, with its true error beside the bound that the proof gives."""

    function: Function = param("abs(x-1/2)", "The function f of x.")
    domain: Interval = param("[0,1]", "A closed interval.")
    degree: int = param(20, "The degree n of the polynomial.", ge=1, le=MAX_DEGREE, log=True)
    epsilon: float = param(
        0.05, "The error to reach.", label="ε", ge=1e-100, le=1e100, slider=(1e-3, 1), log=True
    )
    x: float | None = param(
        None, "The point at which the proof is shown. Left empty, two fifths of the way along.", label="x"
    )
    delta: float | None = param(
        None, "Nodes closer to x than this are near. Left empty, the δ with the best bound.", label="δ", gt=0
    )
    draws: int = param(
        1000, "How often X is drawn in the simulation.", ge=2, le=10**6, log=True, advanced=True
    )
    seed: int = param(0, "The seed of the simulation.", ge=0, advanced=True)

    examples: ClassVar[dict[str, dict[str, Any]]] = {
        "A parabola: the error is exactly 1/(4n)": {"function": "x^2", "degree": 10, "epsilon": 0.01},
        "A smooth wave: still only 1/n": {"function": "sin(2*pi*x)", "degree": 30},
        "A kink at degree 1,000,000": {"degree": 1_000_000, "x": 0.5},
        "A cusp: slower again": {"function": "sqrt(abs(x-0.3))", "degree": 200, "epsilon": 0.1, "x": 0.3},
        "Runge's function on [−5, 5]": {"function": "1/(1+x^2)", "domain": "[-5,5]", "degree": 40},
        "Nowhere smooth, nearly": {"function": "sum(cos(3^m*pi*x)/2^m, m, 0, 5)", "epsilon": 0.3},
        "A jump: the theorem fails": {"function": "sign(x-1/2)", "degree": 50},
    }
    lights: ClassVar[dict[str, tuple[str, ...]]] = {
        "Size": ("approximation/f",),
        "Near nodes": ("approximation/x ± δ", "approximation/f", "binomial/near"),
        "Far nodes": ("binomial/far",),
        "Degree": ("growth",),
    }

    def compute(self, progress: Progress) -> Result:
        previews = Previews(progress)
        target = bounded_target(self.function, self.domain, Demand(100, self.degree, "the degree"))
        polynomial = bernstein(target, self.degree)
        bound, best_share = best_bound(target, self.degree)
        x, delta, warnings = self._window(target, best_share)
        probe = probe_at(target, polynomial, x, delta)
        means = running_means(polynomial, probe.share, self.draws, self.seed)
        asked, share = proof_degree(target, self.epsilon)
        if 0 < share < modulus_of(target).shares[0] and math.isfinite(asked):
            warnings.append("The proof's δ is finer than floats resolve, so its degree is extrapolated.")
        if self.epsilon < rounding(target):
            warnings.append("ε is below the rounding of f, so an error of that size counts as enough.")
        study = Study(target, polynomial, probe, means, bound, self.epsilon, asked, share * target.length)

        def before_step() -> None:
            previews.offer(lambda: _result(study, warnings))
            progress.update(0.5, "Finding the degree that is enough")

        # A continuous function misses by at least half the jump, which ω(δ) tends to.
        is_hopeless = target.jump is not None and modulus_of(target).table[0] > 2 * self.epsilon
        enough = None if is_hopeless else enough_degree(target, self.epsilon, before_step)
        return _result(replace(study, enough_degree=enough, is_complete=True), warnings)

    def _window(self, target: Target, best_share: float) -> tuple[float, float, list[str]]:
        """x and δ. Ones that were dragged on another interval move into this one, with a warning."""
        x = float(target.place(_USUAL_SHARE)) if self.x is None else self.x
        delta = best_share * target.length if self.delta is None else self.delta
        inside = min(max(x, target.low), target.high)
        fitting = min(max(delta, _NARROWEST_SHARE * target.length), target.length)
        warnings = [
            f"{name} = {given:.10g} does not fit the interval, so {used:.10g} is shown."
            for name, given, used in (("x", x, inside), ("δ", delta, fitting))
            if given != used
        ]
        return inside, fitting, warnings


def _result(study: Study, warnings: list[str]) -> Result:
    probe = study.probe
    values = {
        "error": study.polynomial.error,
        "bound": study.bound,
        "proof_degree": study.proof_degree,
        "enough_degree": study.enough_degree,
        "worst_x": study.polynomial.worst_place,
        "x": probe.x,
        "delta": probe.delta,
        "near": probe.near,
        "far": probe.far,
        "expectation": probe.mean,
        "simulated": study.running_means[-1],
    }
    return Result(
        _verdict(study),
        values=values,
        tables=_tables(study),
        plots=lambda: plots(study),
        warnings=[*study.target.warnings, *warnings],
        derivation=_derivation(study),
    )


def _verdict(study: Study) -> Verdict:
    polynomial, jump = study.polynomial, study.target.jump
    opening = f"At degree {polynomial.degree:,} the error is {polynomial.error:.4g}"
    if jump is not None:
        text = f"{opening}; f jumps at x = {jump:.10g}, so no polynomial comes closer than half that jump."
        return Verdict("discontinuous", "numerical", text, "no")
    asked = f"degree {count_text(study.proof_degree)}"
    if math.isinf(study.proof_degree):
        asked = "a degree too large to find"
    text = f"{opening} (bound {study.bound:.3g}); for ε = {study.epsilon:.3g} the proof asks for {asked}"
    if study.enough_degree:
        text += f", where {study.enough_degree:,} is enough"
    elif study.is_complete:
        text += f", and {highest_tried(study.target):,} is not enough"
    return Verdict("converges", "numerical", f"{text}.")


def _tables(study: Study) -> dict[str, TableSource]:
    target, polynomial, probe = study.target, study.polynomial, study.probe
    modulus = modulus_of(target)
    return {
        "curve": lambda: curve_table(target, "polynomial", polynomial.series, [polynomial.worst_place]),
        "growth": lambda: growth(study),
        "split": {
            "part": ["near", "far"],
            "probability": [probe.probabilities[side].sum() for side in (probe.is_near, ~probe.is_near)],
            "error": [probe.near, probe.far],
            "bound": [probe.near_bound, probe.far_bound],
        },
        "binomial": {
            "k": probe.counts,
            "node": probe.nodes,
            "f": probe.samples,
            "probability": probe.probabilities,
            "near": probe.is_near,
        },
        "modulus": {"delta": modulus.shares * target.length, "omega": modulus.table},
    }


def _derivation(study: Study) -> list[Step]:
    target, probe = study.target, study.probe
    rescaled = "" if (target.low, target.high) == (0, 1) else " Here $L$ is the length of the interval."
    length = "L^2" if rescaled else ""
    steps = [
        Step(
            "Size",
            r"Sampling gives the largest value $M$ of $|f|$, and the largest change $\omega(\delta)$ of $f$ "
            r"within a distance $\delta$. So the figures below are evidence, not proof.",
            f"M = {tex(target.size)}",
        ),
        Step(
            "Near nodes",
            rf"Within $\delta = {tex(probe.delta)}$ of $x$ they add ${tex(probe.near)}$, and at most",
            rf"\omega(\delta) = {tex(probe.near_bound)}",
        ),
        Step(
            "Far nodes",
            f"They add ${tex(probe.far)}$. Chebyshev's inequality bounds that.{rescaled}",
            rf"\frac{{M{length}}}{{2n\delta^2}} = {tex(probe.far_bound)}",
        ),
    ]
    if math.isfinite(study.proof_degree):
        text = rf"Within $\delta = {tex(study.proof_delta)}$, $f$ changes by at most $\varepsilon/2$."
        least = rf"\left\lfloor \frac{{M{length}}}{{\varepsilon\delta^2}} \right\rfloor + 1"
        steps.append(Step("Degree", text, f"n = {least} = {tex(study.proof_degree)}"))
    return steps
