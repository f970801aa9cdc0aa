"""Functions that are built to be members of an RKHS or not, most with their norm in closed form."""

import math
from functools import partial

from ..oracle.domains import Box, Sphere
from ..oracle.formulas import at, mp, sign, value
from ..oracle.kernels import Kernel
from ..oracle.matrices import least_norm
from ..oracle.mercer import check_norm, check_series
from ..oracle.sums import bertrand_sum, matern_norm, polylogarithm
from . import kernels
from .constants import decimal, disguised, near, positive


def _ask_norm(ask, kernel, function, squared_norm):
    check = partial(check_norm, kernel, function, squared_norm)
    ask("mercer.norm", check, **kernel.parameters, function=function, count=2)


def _piece(rng, end):
    """A function on [0, end], with the integrals of itself, its square and its derivative's square."""
    b, k = value(end), positive(rng)
    w = value(k)
    kind = rng.choice(("cusp", "cusp", "sine", "exponential", "step"))
    if kind == "cusp":
        center, power = rng.choice(("0", "0.3", "0.5")), rng.choice((near(rng, "1/2"), positive(rng)))
        c, p = value(center), value(power)

        def integral(q):
            return (c ** (q + 1) + (b - c) ** (q + 1)) / (q + 1)

        energy = p**2 * integral(2 * p - 2) if sign(f"{power}-1/2") > 0 else mp.inf
        return f"abs(x-{center})^{power}", integral(p), integral(2 * p), energy
    if kind == "sine":
        wave = mp.sin(2 * w * b) / (4 * w)
        return f"sin({k}*x)", (1 - mp.cos(w * b)) / w, b / 2 - wave, w**2 * (b / 2 + wave)
    if kind == "exponential":
        square = -mp.expm1(-2 * w * b) / (2 * w)
        return f"exp(-{k}*x)", -mp.expm1(-w * b) / w, square, w**2 * square
    height = near(rng, "0")
    return f"(x+{height}*(x>0.4))", b**2 / 2, b**3 / 3, mp.inf if sign(height) else b


def sobolev(rng, ask):
    end, s = decimal(rng, 1, 3), positive(rng)
    piece, mean, square, energy = _piece(rng, end)
    b, a = value(end), value(s)
    offset = rng.choice((near(rng, f"-{kernels.substitute(piece, x='0')}"), decimal(rng, -1, 1)))
    function, shift = f"{piece}+{offset}", value(offset)
    first, last = at(function, (mp.zero,)), at(function, (b,))
    square += 2 * shift * mean + shift**2 * b
    text, squared_norm = rng.choice((
        (f"{s}*min(x,y)", mp.inf if first else energy / a),
        (f"{s}+min(x,y)", first**2 / a + energy),
        (f"min(x,y)-x*y/({end}+{s})", mp.inf if first else energy + last**2 / a),
        (f"exp(-{s}*abs(x-y))", (first**2 + last**2 + energy / a + a * square) / 2),
    ))  # fmt: skip
    _ask_norm(ask, Kernel(text, Box("0", end), True), function, squared_norm)


def endpoint(rng, ask):
    """Under Brownian motion: a slope that is barely in L² at 0, and a jump at an end that may be left out."""
    if rng.random() < 0.6:
        power, scale = rng.choice((near(rng, "1/2"), positive(rng))), rng.randint(3, 30)
        q, start, energy = value(power), mp.log(scale), mp.inf
        if sign(f"{power}-1/2") > 0:
            energy = start ** (-2 * q) * (start / (8 * q - 4) + mp.mpf(1) / 2 + q**2 / (2 * q + 1) / start)
        kernel = Kernel("min(x,y)", Box("0", "1", 1, "(]"), True)
        _ask_norm(ask, kernel, f"sqrt(x)/log({scale}/x)^{power}", energy)
    else:
        domain, s = Box("0", near(rng, "1"), 1, rng.choice(("[]", "[)"))), positive(rng)
        energy = mp.inf if domain.holds("1") else value(f"{s}^2*{domain.high}")
        jump = rng.choice(("floor(x)", "(x>=1)", "(x==1)"))
        _ask_norm(ask, Kernel("min(x,y)", domain, True, suspects=("1",)), f"{s}*x+{jump}", energy)


def matern(rng, ask):
    """|x − c|^p has ν + 1/2 derivatives in L² if p > ν, if p is even, or if c lies outside."""
    nu, center = rng.choice((1.5, 2.5)), rng.choice((decimal(rng, 0.1, 0.9),) * 3 + ("(-0.1)",))
    power = rng.choice((near(rng, str(nu)), near(rng, "2"), "1", "3"))
    is_member = sign(f"{power}-{nu}") > 0 or sign(f"{power}-2") == 0 or sign(center) < 0
    sigma, squared_norm = positive(rng), mp.inf
    if is_member:
        squared_norm = matern_norm(int(nu) + 1, mp.sqrt(2 * nu) / value(sigma), value(power), value(center))
    kernel = Kernel(f"matern(nu={nu},sigma={sigma})", Box("0", "1"), True, suspects=(center,))
    _ask_norm(ask, kernel, f"abs(x-{center})^{power}", squared_norm)


def gaussian(rng, ask):
    s, c, center = positive(rng), near(rng, "0"), decimal(rng, -1, 1)
    rate = rng.choice((near(rng, "1"), near(rng, "1"), decimal(rng, 0.1, 1.5)))
    t, bump = value(rate), f"exp(-{rate}*(x-{center})^2/{s}^2)"
    bump_norm = 1 / (2 * mp.sqrt(t * (1 - t))) if sign(f"1-{rate}") > 0 else mp.inf
    one = rng.choice(("1", "(1+sqrt(2))^x*(sqrt(2)-1)^x", "(sin(x)^2+cos(x)^2)", "exp(x)*exp(-x)"))
    outsider = rng.choice(("1", "x", "1/(1+x^2)", "exp(x)", "sin(x)", "abs(x-0.7)"))
    added, function, squared_norm = rng.choice((
        ("", bump, bump_norm),
        ("", f"{c}*{outsider}", mp.inf if sign(c) else mp.zero),
        ("", f"exp(-(x-{center})^2/(2*{s}^2))+{c}*{outsider}", mp.inf if sign(c) else mp.one),
        ("+1", f"{center}*{one}", value(center) ** 2),
        ("+1", f"{bump}+2", bump_norm + 4),
    ))  # fmt: skip
    kernel = Kernel(f"gaussian(sigma={s}){added}", kernels.interval(rng), True)
    _ask_norm(ask, kernel, function, squared_norm)


def power_series(rng, ask):
    """Σcₙxⁿ has the squared norm Σcₙ²/aₙ under the kernel Σaₙ(xy)ⁿ."""
    text, weight = rng.choice((
        ("exp(x*y)", lambda n: 1 / mp.factorial(n)),
        ("exp(x*y)-1", lambda n: (n > 0) / mp.factorial(n)),
        ("cosh(x*y)", lambda n: (n % 2 == 0) / mp.factorial(n)),
        ("1/(4-x*y)", lambda n: mp.mpf(4) ** (-n - 1)),
        ("(1+x*y)^3", lambda n: math.comb(3, n)),
    ))  # fmt: skip
    terms = dict(zip(rng.sample(range(6), 2), (near(rng, "0"), positive(rng)), strict=True))
    function = "+".join(f"{c}*x^{n}" if n else c for n, c in terms.items())
    squared_norm = sum(
        value(c) ** 2 / weight(n) if weight(n) else mp.inf for n, c in terms.items() if sign(c)
    )
    if text == "exp(x*y)" and rng.random() < 0.7:
        a, s = near(rng, "1/2"), positive(rng)
        function, squared_norm = rng.choice((
            (f"exp({a}*x^2)", (1 - 4 * value(a) ** 2) ** -0.5 if sign(f"1/2-{a}") > 0 else mp.inf),
            (f"sin({s}*x)", mp.sinh(value(s) ** 2)),
            (f"1/(x+5*{s})", mp.inf),
        ))  # fmt: skip
    _ask_norm(ask, Kernel(text, Box(rng.choice(("-1", "0")), "1"), True), function, squared_norm)


def span(rng, ask):
    outsider, *features = rng.sample(kernels.FEATURES, rng.randint(2, 4))
    terms = [(feature, positive(rng), decimal(rng, -2, 2)) for feature in features]
    text, c = "+".join(f"{weight}*{kernels.outer(feature)}" for feature, weight, _ in terms), near(rng, "0")
    function = "+".join(f"{a}*{feature}" for feature, _, a in terms) + f"+{c}*{outsider}"
    squared_norm = mp.inf if sign(c) else sum(value(a) ** 2 / value(weight) for _, weight, a in terms)
    _ask_norm(ask, Kernel(text, kernels.interval(rng), True), function, squared_norm)


def values_on_set(rng, ask):
    kernel = kernels.finite_set(rng)
    if kernel.psd and kernel.domain.dimension == 1:
        function = f"{rng.choice(kernels.FEATURES)}+{near(rng, '0')}*{rng.choice(kernels.FEATURES)}"
        _ask_norm(ask, kernel, function, least_norm(kernel.gram, [at(function, p) for p in kernel.points]))


def product(rng, ask):
    powers = near(rng, "1/2"), decimal(rng, 1, 3)
    norms = [value(f"{p}^2/(2*{p}-1)") if sign(f"2*{p}-1") > 0 else mp.inf for p in powers]
    kernel = Kernel("min(x1,y1)*min(x2,y2)", Box("0", "1", 2), True)
    _ask_norm(ask, kernel, f"x1^{powers[0]}*x2^{powers[1]}", norms[0] * norms[1])


def series(rng, ask):
    """λₘ = qᵐ/m^p and aₘ = ±c·rᵐ/m^s, near where Σaₘ²/λₘ or Σaₘ² stops converging."""
    c, p = positive(rng), decimal(rng, 1.2, 4)
    if rng.random() < 0.5:
        q, r, s = "1", "1", rng.choice((near(rng, f"({p}+1)/2"), near(rng, "1/2"), decimal(rng, 1, 4)))
        eigenvalue, coefficient = f"1/m^{p}", f"{c}/m^{s}"
    else:
        root = decimal(rng, 0.3, 0.7)
        q, r, s = f"({root}^2)", near(rng, root), rng.choice((f"(({p}+1)/2)", decimal(rng, 0, 4)))
        eigenvalue, coefficient = f"{q}^m/m^{p}", f"{c}*{r}^m/m^{s}"
    sums = polylogarithm(f"(2*{s}-{p})", f"({r}^2/{q})"), polylogarithm(f"(2*{s})", f"({r}^2)")
    squared_norm, l2_squared = (value(c) ** 2 * total for total in sums)
    check = partial(check_series, squared_norm, l2_squared)
    coefficient = rng.choice(("", "", "(-1)^m*", "cos(pi*m)*")) + coefficient
    ask("mercer.series", check, eigenvalue=eigenvalue, coefficient=coefficient)


def delicate_series(rng, ask):
    """Bertrand's series, a late hump, and a slow term whose factor may be 0."""
    p, t, c, peak = rng.randint(2, 4), near(rng, "1/2"), near(rng, "0"), rng.randint(5, 400)
    kind, r = rng.choice(("logarithm", "hump", "factor")), decimal(rng, 0.2, 0.7)
    if kind == "logarithm":
        coefficient = f"1/(m^({p + 1}/2)*log(m+1)^{t})"
        squared_norm, l2_squared = bertrand_sum(1, 2 * value(t)), bertrand_sum(p + 1, 2 * value(t))
    elif kind == "factor" and sign(c):
        coefficient, squared_norm = f"{r}^m+{c}/m", mp.inf
        l2_squared = value(f"{r}^2/(1-{r}^2)-2*{c}*log(1-{r})+{c}^2*pi^2/6")
    else:
        terms = [float(r) ** m for m in range(1, 1000)]
        coefficient = f"{r}^m+{disguised(rng, '0')}/m"
        if kind == "hump":
            coefficient = f"{r}^m+{peak}^m*exp(-{peak})/m!"
            hump = mp.exp(-peak)
            for m in range(1, 1000):
                hump *= mp.mpf(peak) / m
                terms[m - 1] += float(hump)
        squared_norm = mp.mpf(math.fsum(a**2 * m**p for m, a in enumerate(terms, 1)))
        l2_squared = mp.mpf(math.fsum(a**2 for a in terms))
    check = partial(check_series, squared_norm, l2_squared)
    ask("mercer.series", check, eigenvalue=f"1/m^{p}", coefficient=coefficient)


def sphere(rng, ask):
    """Sums of the harmonics Re (x₁ + ix₂)ⁿ, under a kernel that reaches degree 3 barely or not at all."""
    d, s, cubic = rng.choice((3, 3, 4)), positive(rng), rng.choice(("0", "0", "0.001"))
    smooth = rng.choice((f"cosh({s}*t)+t", f"(1+{s}*t)^2", f"(pi-acos(t))*t+sqrt(1-t^2)+{s}*t"))
    profile = f"{smooth}+{cubic}*t^3"
    heights = [decimal(rng, -1, 1), decimal(rng, -1, 1), positive(rng), near(rng, "0")]
    harmonics = "1", "x1", "(x1^2-x2^2)", "(x1^3-3*x1*x2^2)"

    def eigenvalue(n):
        def weight(angle):
            return mp.sin(angle) ** (d - 2)

        def integrand(angle):
            zonal = mp.chebyu(n, mp.cos(angle)) / (n + 1) if d == 4 else mp.legendre(n, mp.cos(angle))
            return at(kernels.substitute(profile, t="x"), (mp.cos(angle),)) * zonal * weight(angle)

        # A polynomial's norm may be given as a fraction, which is held against every digit.
        with mp.workdps(mp.dps if smooth.endswith("^2") else 25):
            return mp.quad(integrand, [0, mp.pi]) / mp.quad(weight, [0, mp.pi])

    degrees = [n for n in range(4) if sign(heights[n])]
    means = {n: value(heights[n]) ** 2 * mp.factorial(n) / mp.rf(d / 2, n) / (2 if n else 1) for n in degrees}
    squared_norm = mp.inf if 3 in degrees and cubic == "0" else sum(means[n] / eigenvalue(n) for n in degrees)
    kernel = Kernel(kernels.substitute(profile, t="dot(x,y)"), Sphere(d), True)
    function = "+".join(f"({height})*{harmonic}" for height, harmonic in zip(heights, harmonics, strict=True))
    _ask_norm(ask, kernel, function, squared_norm)


def stationary(rng, ask):
    """On the line: a band's edge, a kink at Matérn's order, and a pole at half the kernel's distance."""
    s, center, kind = positive(rng), decimal(rng, -1, 1), rng.choice(("band", "kink", "pole"))
    if kind == "band":
        a = near(rng, "1")
        text, function = f"sinc({s}*(x-y))", f"sinc({a}*{s}*(x-{center}))"
        squared_norm = 1 / value(a) if sign(f"1-{a}") >= 0 else mp.inf
    elif kind == "kink":
        nu = rng.choice(("0.3", "0.6", "0.999", "1", "1.001", "1.5", "2.2"))
        text, function, n = f"matern(nu={nu},sigma=sqrt(2*{nu}))", f"{s}*exp(-abs(x-{center}))", value(nu)
        squared_norm = mp.inf
        if n < 1:
            squared_norm = value(s) ** 2 * mp.beta(0.5, 1 - n) * mp.gamma(n) / mp.gamma(n + 0.5) / mp.pi**1.5
    else:
        a = near(rng, "1/2")
        text, function = "1/(1+(x-y)^2)", f"{a}/({a}^2+(x-{center})^2)"
        squared_norm = 1 / value(f"2*{a}-1") if sign(f"2*{a}-1") > 0 else mp.inf
    _ask_norm(ask, Kernel(text, Box("-inf", "inf", 1, "()"), True), function, squared_norm)


def disc(rng, ask):
    """(1 − qx)^(−a) under (1 − xy)^(−β) has the squared norm ₂F₁(a, a; β; q²)."""
    beta, sign_of_q = rng.choice(("1", "2", "(1/2)", "3")), rng.choice(("1", "(-1)"))
    q, a = rng.choice((("1", near(rng, f"{beta}/2")), (near(rng, "1"), positive(rng))))
    side, squared_norm = sign(f"1-{q}"), mp.inf
    if side > 0 or (side == 0 and sign(f"{beta}-2*{a}") > 0):
        squared_norm = mp.hyp2f1(value(a), value(a), value(beta), value(q) ** 2 if side else 1)
    kernel = Kernel(f"(1-x*y)^(-{beta})", Box("-0.5", "0.5"), True)
    _ask_norm(ask, kernel, f"(1-{sign_of_q}*{q}*x)^(-{a})", squared_norm)


def meromorphic(rng, ask):
    """1/cos(ax) has its poles at ±π/2a. It is even, so the odd powers of Hardy's kernel add nothing."""
    a = rng.choice((decimal(rng, 1, 2), near(rng, "pi/2"), "1.2"))
    squared_norm = mp.inf
    if sign(f"pi/2-{a}") > 0:
        if (rate := value(a)) > 1.5:  # Quadrature would not resolve the poles.
            return
        with mp.workdps(20):
            squared_norm = (
                mp.quad(lambda t: abs(mp.sec(rate * mp.expj(t))) ** 2, [0, 0.1, 0.5, mp.pi / 2]) * 2 / mp.pi
            )
    text = rng.choice(("1/(1-x*y)", "1/(1-x^2*y^2)"))
    _ask_norm(ask, Kernel(text, Box("-0.5", "0.5"), True), f"1/cos({a}*x)", squared_norm)


def spline(rng, ask):
    """c + dx + x^p under a cubic spline's kernel, with a constant or a line added, or neither."""
    end, c, d, p = decimal(rng, 1, 3), near(rng, "0"), near(rng, "0"), near(rng, rng.choice(("3/2", "3")))
    free = rng.choice(((), ("1",), ("x*y",), ("1", "x*y")))
    squared_norm = mp.inf
    if sign(f"{p}-3/2") > 0 and all(term in free or not sign(a) for term, a in (("1", c), ("x*y", d))):
        squared_norm = value(f"{c}^2+{d}^2+({p}*({p}-1))^2*{end}^(2*{p}-3)/(2*{p}-3)")
    text = "+".join((*free, "min(x,y)^2*(3*max(x,y)-min(x,y))/6"))
    _ask_norm(ask, Kernel(text, Box("0", end), True), f"{c}+{d}*x+x^{p}", squared_norm)
