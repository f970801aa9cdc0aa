"""The experiment `weierstrass.compare`."""

from functools import partial
from itertools import product
from typing import Any, ClassVar

import numpy as np

from rkhs_studio.plugin import Experiment, Function, Interval, Result, Verdict, param
from rkhs_studio.progress import Progress
from rkhs_studio.tolerances import AGREEMENT
from rkhs_weierstrass.compare.families import FAMILIES, approximation, approximations
from rkhs_weierstrass.compare.plots import plots
from rkhs_weierstrass.pacing import Previews
from rkhs_weierstrass.target import EPS, Demand, Target, continuous_target

MAX_TERMS = 200
_LADDER = (2, 4, 6, 8, 12, 16, 20, 24, 32, 40, 48, 64, 80, 100, 128, 160)


class CompareExperiment(Experiment):
    """The error against the number of terms, for three kinds of polynomial, neurons and Gaussian sections."""

    function: Function = param("1/(1+25x^2)", "The continuous function f of x.")
    domain: Interval = param("[-1,1]", "A closed interval.")
    terms: int = param(8, "The number of terms that is shown in detail.", ge=2, le=MAX_TERMS, slider=(2, 64))
    most_terms: int = param(
        64, "The comparison runs up to this many terms.", ge=4, le=MAX_TERMS, advanced=True
    )

    examples: ClassVar[dict[str, dict[str, Any]]] = {
        "A kink slows them all": {"function": "abs(x)"},
        "An entire function": {"function": "exp(x)*sin(3x)", "most_terms": 32},
        "A bump suits Gaussians": {"function": "exp(-30x^2)", "terms": 12},
        "A step suits neurons": {"function": "tanh(20x)", "terms": 12},
        "Waves need π terms each": {"function": "sin(10*pi*x)", "terms": 32},
    }

    def compute(self, progress: Progress) -> Result:
        previews = Previews(progress)
        ladder = [count for count in _LADDER if count < self.most_terms]
        counts = list(dict.fromkeys([self.terms, *ladder, self.most_terms]))
        demand = Demand(10 * len(counts), 500 * sum(counts), "the most terms")
        target = continuous_target(self.function, self.domain, "All these sums", demand)
        for (done, count), family in product(enumerate(counts), FAMILIES):
            if done:
                previews.offer(partial(self._result, target, counts[:done]))
            progress.update(done / len(counts), "Adding terms")
            approximation(target, count, family)
        return self._result(target, counts)

    def _result(self, target: Target, counts: list[int]) -> Result:
        rows = [approximations(target, count) for count in sorted(counts)]
        errors = {"terms": np.array(sorted(counts))}
        errors |= {name: np.array([row[name].error for row in rows]) for name in FAMILIES}
        here = {name: each.error for name, each in approximations(target, self.terms).items()}
        return Result(
            self._verdict(target, here),
            values=here,
            tables={"errors": errors},
            plots=lambda: plots(target, self.terms, errors),
            warnings=target.warnings,
        )

    def _verdict(self, target: Target, errors: dict[str, float]) -> Verdict:
        least, most = min(errors.values()), max(errors.values())
        tie = AGREEMENT * least + 50 * EPS * target.size

        def named(error: float) -> str:
            return ", ".join(FAMILIES[name] for name in errors if abs(errors[name] - error) <= tie)

        text = f"the error runs from {least:.3g} ({named(least)}) to {most:.3g} ({named(most)})"
        if most - least <= tie:
            text = f"all five have an error of {most:.3g} at most"
        return Verdict("compared", "numerical", f"With {self.terms} terms {text}.")
