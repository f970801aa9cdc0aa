"""Functions to approximate, some with their least error in closed form."""

from functools import partial

from ..oracle.domains import Box
from ..oracle.formulas import mp, sign, value
from ..oracle.weierstrass import check_minimax, check_network
from .constants import decimal, near, positive
from .kernels import interval


def _pole_error(pole, degree):
    """Chebyshev's least error for 1/(x − a) on [−1, 1]."""
    a = value(pole)
    return (a - mp.sqrt(a**2 - 1)) ** degree / (a**2 - 1)


def minimax(rng, ask):
    domain, degree, s, c = interval(rng), rng.randint(0, 6), positive(rng), near(rng, "0")
    pole, center = decimal(rng, 1.1, 3), f"0.{rng.randint(501, 999)}"
    monic_error = 2 * ((value(domain.high) - value(domain.low)) / 4) ** (degree + 1)
    function, domain, peaks, least_error = rng.choice((
        (f"{s}*x^{degree + 1}", domain, (), value(s) * monic_error),
        (f"{s}*x^{degree}+{c}*x^{degree + 1}", domain, (), abs(value(c)) * monic_error),
        (f"1/(x-{pole})", Box("-1", "1"), (), _pole_error(pole, degree)),
        (f"abs(x-{center})^{s}", domain, (center,), None),
        (f"{rng.choice(('exp', 'sin', 'atan'))}({s}*x)", domain, (), None),
        (f"x^2+exp(-1e{rng.randint(2, 12)}*(x-{center})^2)", domain, (center,), None),
    ))  # fmt: skip
    check = partial(check_minimax, function, domain, peaks, least_error)
    ask("weierstrass.minimax", check, function=function, domain=str(domain), degree=degree)


def network(rng, ask):
    """A polynomial activation whose leading coefficient may be 0, and an ε on either side of its floor."""
    pole, degree, c = decimal(rng, 1.1, 3), rng.randint(1, 4), rng.choice((near(rng, "0"), "0"))
    least_error = _pole_error(pole, degree + abs(sign(c)))
    epsilon = float(least_error * rng.choice((0.1, 0.5, 0.99, 1 - 1e-12, 1 + 1e-12, 1.01)))
    check = partial(check_network, least_error, value(repr(epsilon)))
    activation = f"x^{degree}+{c}*x^{degree + 1}"
    ask("weierstrass.network", check, function=f"1/(x-{pole})", activation=activation, epsilon=epsilon)
