"""tᵏ from k+1 neurons, as a k-th difference quotient. t runs over [−1, 1] as x runs over the interval."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from rkhs_studio.arrays import Matrix, Vector
from rkhs_studio.caches import cached
from rkhs_studio.errors import InputError
from rkhs_studio.formula import simplest, taylor, working_precision
from rkhs_weierstrass.neurons.activations import Activation
from rkhs_weierstrass.neurons.model import Network
from rkhs_weierstrass.target import EPS

MAX_POWER = 20
#: Below 0 the sigmoid is small, and so is its rounding.
_BIASES = tuple(-n / 16 for n in range(1, 49))
STEPS = 2.0 ** np.arange(1, -24, -0.25)
_PROBES = np.linspace(-1, 1, 13)


@dataclass(frozen=True, eq=False)
class Monomial:
    """Neurons whose sum is within about `error` of tᵏ. `errors` holds that for each of the `STEPS`."""

    power: int
    bias: float
    step: float
    network: Network
    budget: float
    error: float
    errors: Vector


@cached(256)
def _derivatives(activation: Activation, bias: float) -> Vector:
    """σ⁽ᵏ⁾(b) for each k, and 0 wherever ball arithmetic cannot tell it from 0."""
    with working_precision(400):
        series = taylor(activation.node, "x1", simplest(bias) or Fraction(0), MAX_POWER + 1) or []
    derivatives = np.zeros(MAX_POWER + 1)
    derivatives[: len(series)] = [
        0 if c.contains(0) else float(c) * math.factorial(k) for k, c in enumerate(series)
    ]
    return derivatives


def _differences(power: int) -> tuple[Vector, Vector]:
    """The weights (−1)ᵏ⁻ʲ C(k,j) of a central difference, and their places j − k/2."""
    weights = [(-1.0) ** (power - j) * math.comb(power, j) for j in range(power + 1)]
    return np.array(weights), np.arange(power + 1) - power / 2


@cached(256)
def _errors(activation: Activation, power: int, biases: tuple[float, ...], reach: float) -> Matrix:
    """The error for each bias and step: the quotient's own, and what rounding adds as h shrinks.

    `reach` is the largest |x| over half the interval's length: far from 0, βx + γ loses digits.
    """
    weights, places = _differences(power)
    slopes, derivatives = np.array([_derivatives(activation, bias)[[1, power]] for bias in biases]).T
    arguments = np.array(biases)[:, None, None, None] + STEPS[:, None, None] * _PROBES[:, None] * places
    outputs = activation.apply(arguments)
    noise = (2 + math.sqrt(power)) * (abs(outputs).max(axis=2) @ abs(weights)) / 2
    noise += (
        abs(slopes)[:, None] * (np.abs(biases)[:, None] + STEPS * power * reach) * np.linalg.norm(weights)
    )
    with np.errstate(all="ignore"):
        scales = 1 / (derivatives[:, None] * STEPS**power)
        misses = abs(outputs @ weights * scales[..., None] - _PROBES**power).max(axis=2)
        errors = misses + EPS * noise * abs(scales)
    return np.where(np.isnan(errors), np.inf, errors)


def monomial(
    activation: Activation, power: int, budget: float, ends: tuple[float, float], bias: float | None
) -> Monomial:
    """The neurons with the smallest weights that keep within the budget, or else the closest ones."""
    middle, half = (ends[0] + ends[1]) / 2, (ends[1] - ends[0]) / 2
    biases = _BIASES if bias is None else (bias,)
    errors = _errors(activation, power, biases, 2.0 ** math.ceil(math.log2(abs(middle) / half + 1)))
    derivatives = np.array([_derivatives(activation, b)[power] for b in biases])
    if not np.isfinite(errors).any():
        raise InputError(
            f"The activation's derivative of order {power} vanishes at b = {bias:g}, so no "
            f"difference of neurons there gives the power {power}. Choose another bias, such as -1.",
            "bias",
        )
    # The tenth kept back covers the points between the probes.
    is_within = errors <= 0.9 * budget
    smallness = np.where(is_within, abs(derivatives)[:, None] * STEPS**power, 0)
    row, column = np.unravel_index(smallness.argmax() if is_within.any() else errors.argmin(), errors.shape)

    step, (weights, places) = float(STEPS[column]), _differences(power)
    beta = places * step / half
    alpha = weights / (step**power * derivatives[row])
    network = Network(activation, alpha, beta, biases[row] - beta * middle)
    return Monomial(power, biases[row], step, network, budget, float(errors[row, column]), errors[row])
