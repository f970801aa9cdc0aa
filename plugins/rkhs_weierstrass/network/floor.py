"""With a polynomial activation, each network is a polynomial, and no closer to f than the best of those."""

from dataclasses import dataclass

from rkhs_studio.calculus import Answer, Step
from rkhs_studio.formula import tex
from rkhs_studio.kernels import Check, Claim, Polynomial, judge, lower_figure, objection_to
from rkhs_studio.plugin import Verdict
from rkhs_weierstrass.best_polynomial import best_polynomial, lower_bound, lower_bound_step
from rkhs_weierstrass.neurons.activations import Activation
from rkhs_weierstrass.target import Target


@dataclass(frozen=True)
class Floor:
    """A lower bound on the error of every network, which the referee has passed."""

    degree: int
    error: float
    step: Step
    checks: list[Check]

    def verdict(self, epsilon: float) -> Verdict | None:
        """The proved verdict, if ε is below the floor. ε is written in full, and the floor rounded down."""
        if not self.error > epsilon:
            return None
        figures = (lower_figure(self.error, digits) for digits in range(4, 20))
        least = next(figure for figure in figures if float(figure) > epsilon)
        text = (
            f"No network meets ε = {repr(epsilon).removesuffix('.0')}: with this activation each is a "
            f"polynomial of degree at most {self.degree}, and misses by at least {least}."
        )
        return judge(Claim("not_met", text, [self.step], self.checks, "no"))


def floor_of(target: Target, activation: Activation) -> Floor | None:
    if (degree := activation.degree) is None:
        return None
    error, certificates = lower_bound(target, best_polynomial(target, degree))
    # An activation has a degree only where its normal form is a polynomial.
    is_polynomial = Answer(rf"$\sigma$ is a polynomial of degree at most {degree}", proved=True)
    step = Step(
        "Floor",
        r"A network $N$ is a constant plus multiples of $\sigma(\beta x + \gamma)$, for the activation "
        r"$\sigma$. So it is a polynomial of no higher degree than $\sigma$.",
        rf"\max|f - N| \ge {tex(float(lower_figure(error)), 10)}",
        premises=[lower_bound_step(degree, error)] if error else [],
        conditions=[is_polynomial],
    )
    checks = [Polynomial(activation.node, degree), *certificates]
    return None if objection_to([step], checks) else Floor(degree, error, step, checks)
