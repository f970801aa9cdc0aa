"""Infinite sums and integrals that the families need, to at least eleven digits."""

import itertools
import math

import mpmath

from .formulas import mp, sign, subtract, value


def polylogarithm(power, ratio):
    """Σ ratioᵐ/m^power over m ≥ 1, from the texts of both."""
    beyond = sign(f"{ratio}-1")
    if beyond > 0 or (beyond == 0 and sign(f"{power}-1") <= 0):
        return mp.inf
    s, q = value(power), value(ratio)
    if q < 0.95:
        return mp.mpf(math.fsum(float(q) ** m * m ** -float(s) for m in range(1, 1500)))
    rate = -mp.log(q)
    with mp.workdps(50):
        if beyond == 0:
            return mp.zeta(s)
        # The expansion about a ratio of 1 has poles that cancel at whole powers.
        s += mp.mpf("1e-20")
        regular = mp.fsum(mp.zeta(s - k) * (-rate) ** k / math.factorial(k) for k in range(8))
        return mp.gamma(1 - s) * rate ** (s - 1) + regular


def bertrand_sum(power, log_power):
    """Σ 1/(m^power·log(m+1)^log_power) for a whole power ≥ 1, by Euler and Maclaurin's formula."""
    if power == 1 and subtract(log_power, 1) <= 0:
        return mp.inf
    cut, excess = 500.5, log_power - 1

    def term(m):
        return 1 / (m**power * math.log1p(m) ** float(log_power))

    def integral(function):
        return mp.mpf(mpmath.fp.quad(lambda u: function(cut / u) * cut / u**2, [0, 1]))

    if power == 1:
        tail = mp.log1p(cut) ** -excess / excess + integral(lambda m: term(m) / (m + 1))
    else:
        tail = integral(term)
    slope = term(cut + 0.5) - term(cut - 0.5)
    return math.fsum(map(term, range(1, math.ceil(cut)))) + tail + slope / 24


def matern_norm(order, rate, power, center):
    """‖f‖² for a member f = |x − center|^power on [0,1], under Matérn's kernel with ν = order − 1/2.

    The process solves (D + rate)^order f = white noise, so this is the noise's energy plus that of the start.
    """
    falling = [mp.fprod(subtract(power, i) for i in range(k)) for k in range(order + 1)]
    energy = mp.zero
    for side, near, far in ((1, max(-center, 0), 1 - center), (-1, 0, max(center, 0))):
        terms = [math.comb(order, k) * rate ** (order - k) * side**k * falling[k] for k in range(order + 1)]
        for (j, a), (k, b) in itertools.product(enumerate(terms), repeat=2):
            if a and b and far:
                q = subtract(2 * power + 1, j + k)
                energy += a * b * ((far**q - mp.mpf(near) ** q) / q if q else mp.log(far / near))
    start = [falling[k] * mp.sign(-center) ** k * abs(center) ** (power - k) / rate**k for k in range(order)]
    if order == 2:
        return energy / (4 * rate**3) + start[0] ** 2 + start[1] ** 2
    at_start = start[0] ** 2 + 3 * start[1] ** 2 + (start[0] + 3 * start[2]) ** 2 / 8
    return 3 * energy / (16 * rate**5) + at_start
