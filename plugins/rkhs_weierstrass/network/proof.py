"""The network of the textbook proof: a polynomial, each of its powers from neurons, and their sum."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rkhs_studio.arrays import Vector
from rkhs_studio.caches import cached
from rkhs_studio.calculus import Step
from rkhs_studio.formula import tex
from rkhs_studio.progress import Progress
from rkhs_studio.tolerances import ROUGH, SIX_DIGITS
from rkhs_weierstrass.best_polynomial import best_polynomial
from rkhs_weierstrass.network.construction import Construction, Part
from rkhs_weierstrass.network.monomials import MAX_POWER, Monomial, monomial
from rkhs_weierstrass.neurons.activations import Activation
from rkhs_weierstrass.neurons.model import Network, measure
from rkhs_weierstrass.target import Target

Terms = list[tuple[float, Monomial]]


@cached(256)
def _in_powers(target: Target, degree: int) -> tuple[Vector, float]:
    """The best polynomial's coefficients of tᵏ, and its error. Those that are mere rounding become 0."""
    best = best_polynomial(target, degree)
    powers = np.polynomial.chebyshev.cheb2poly(best.polynomial.coefficients)
    is_noise = abs(powers) < SIX_DIGITS * best.error + best.rounding
    is_noise[0] = False
    return np.where(is_noise, 0, powers), best.error + float(abs(powers[is_noise]).sum())


def proof_networks(
    target: Target, activation: Activation, epsilon: float, bias: float | None, progress: Progress
) -> Iterator[Construction]:
    """Follows the proof with the lowest degree that is within ε/2, if floats can build its powers.

    If they cannot, the two degrees that promise the least error are tried.
    """

    def terms(degree: int, allowed: float) -> Terms:
        powers = _in_powers(target, degree)[0]
        budget = allowed / (2 * float(abs(powers).sum())) if powers.any() else allowed
        ends = target.low, target.high
        return [
            (float(a), monomial(activation, k, budget, ends, bias)) for k, a in enumerate(powers) if k and a
        ]

    promised: dict[int, float] = {}
    for degree in range(MAX_POWER + 1):
        progress.update(degree / MAX_POWER, "Finding the polynomial")
        powers, miss = _in_powers(target, degree)
        if degree and not powers[-1]:  # As for an even f at an odd degree: nothing is new.
            continue
        floor = sum(abs(a) * power.error for a, power in terms(degree, 0))
        if promised and floor > 3 * min(promised.values()):
            break
        promised[degree] = miss + floor
        if miss <= epsilon / 2:
            yield _assembled(target, activation, epsilon, degree, terms(degree, epsilon))
            break
    for degree in sorted(promised, key=promised.__getitem__)[:2]:
        # Against a large error of the polynomial, finer steps would only buy larger weights.
        allowed = max(epsilon, ROUGH * _in_powers(target, degree)[1])
        yield _assembled(target, activation, epsilon, degree, terms(degree, allowed))


def _assembled(
    target: Target, activation: Activation, epsilon: float, degree: int, terms: Terms
) -> Construction:
    powers, miss = _in_powers(target, degree)
    network = Network(
        activation,
        np.concatenate([[], *(a * power.network.alpha for a, power in terms)]),
        np.concatenate([[], *(power.network.beta for _, power in terms)]),
        np.concatenate([[], *(power.network.gamma for _, power in terms)]),
        float(powers[0]),
    )
    measured = measure(target, network)
    total = float(abs(powers).sum())
    share = epsilon / (2 * total) if total else epsilon
    terms = [(a, replace(power, budget=share)) for a, power in terms]
    budget = [Part(f"polynomial of degree {degree}", epsilon / 2, miss)]
    budget += [Part(f"power {power.power}", abs(a) * share, abs(a) * power.error) for a, power in terms]
    largest = float(abs(network.alpha).max(initial=0))
    obstacle = "floats give out, as higher powers need weights so large that rounding swamps them"
    within = sum(power.error <= share for _, power in terms)
    verb = "is" if miss <= epsilon / 2 else "is not"
    steps = [
        Step(
            "Polynomial",
            rf"$P = \sum a_k t^k$ of degree {degree} {verb} within $\varepsilon/2$. "
            "Here $t$ runs from $-1$ to $1$ along the interval.",
            rf"\max|f - P| = {tex(miss)}",
        ),
        Step(
            "Monomials",
            f"Each $t^k$ is a difference of $k+1$ neurons. {within} of {len(terms)} meet the budget.",
            rf"\frac{{\varepsilon}}{{2\sum|a_k|}} = {tex(share)}",
        ),
        Step(
            "Sum", f"Weighted by $a_k$, they are {len(network)} neurons.", rf"\max|\alpha_i| = {tex(largest)}"
        ),
        Step(
            "Triangle inequality",
            f"The polynomial and the powers together allow for ${tex(sum(part.spent for part in budget))}$. "
            "Measured in floats, with room for rounding:",
            rf"\max|f - N| = {tex(measured.error)}",
        ),
    ]
    return Construction("proof", measured, budget, steps, obstacle, terms)
