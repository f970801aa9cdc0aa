"""Questions about the Gaussian's expansion."""

from functools import partial

from ..oracle.domains import Box, Sphere
from ..oracle.formulas import value
from ..oracle.universality import check_features
from .constants import decimal


def expansion(rng, ask):
    dimension, sigma, degree = rng.randint(1, 3), rng.randint(3, 30) / 10, rng.randint(0, 9)
    domain = Box(decimal(rng, -3, 0.5), decimal(rng, 1, 2), dimension)
    squared_radius = dimension * max(value(domain.low) ** 2, value(domain.high) ** 2)
    if dimension > 1 and rng.random() < 0.3:
        domain, squared_radius = Sphere(dimension), 1
    check = partial(check_features, value(str(sigma)), squared_radius, dimension, degree)
    ask("universality.features", check, sigma=sigma, domain=str(domain), degree=degree)
