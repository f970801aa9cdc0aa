"""All that one run of the experiment finds, for its tables and its plots."""

from dataclasses import dataclass

from rkhs_studio.arrays import Vector
from rkhs_weierstrass.bernstein.probe import Probe
from rkhs_weierstrass.bernstein_polynomial import BernsteinPolynomial
from rkhs_weierstrass.target import Target


@dataclass(frozen=True, eq=False)
class Study:
    target: Target
    polynomial: BernsteinPolynomial
    probe: Probe
    running_means: Vector
    bound: float
    epsilon: float
    proof_degree: float
    #: The δ that the proof takes for ε, in the units of x.
    proof_delta: float
    enough_degree: int | None = None
    #: Whether the search for that degree has ended. Until then, only a few other degrees are drawn.
    is_complete: bool = False
