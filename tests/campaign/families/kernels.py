"""Kernels whose nature is known by construction, most of them beside the boundary of a theorem."""

import math
import re
from dataclasses import replace

from ..oracle.domains import Ball, Box, Integers, Product, Range, Sphere, space
from ..oracle.formulas import sign
from ..oracle.kernels import Kernel, of_finite_rank, on_finite_set
from .constants import decimal, disguised, near, positive

#: Linearly independent on every interval.
FEATURES = ("1", "x", "x^2", "x^3", "sin(x)", "cos(x)", "exp(x)", "exp(-x)", "x*exp(x)", "atan(x)")
_ROUND_DIMENSIONS = (2, 2, 2, 3, 3, 3, 4)


def substitute(formula, **parts):
    return re.sub(r"\b[a-z]\d?\b", lambda name: parts.get(name[0], name[0]), formula)


def outer(function):
    return f"({function})*({substitute(function, x='y', x1='y1', x2='y2')})"


def infinite(text, domain, psd=True, strict=True, **more):
    """A kernel with an infinite-dimensional RKHS, which on a compact set is universal if it is strict."""
    if not psd:
        return Kernel(text, domain, psd, **more)
    return Kernel(text, domain, True, strict, strict, math.inf, **more)


def brackets(rng):
    return rng.choice(("[]",) * 6 + ("(]", "[)", "()"))


def interval(rng):
    return Box(decimal(rng, -2, 0.5), decimal(rng, 1, 3))


def flat_domain(rng):
    dimension = rng.choice((2, 2, 3, 4))
    box = Box(rng.choice(("0", "-1")), decimal(rng, 1, 2), dimension)
    oblong = Product(interval(rng), interval(rng))
    return rng.choice((interval(rng),) * 3 + (box, box, oblong, space(), space(dimension), Ball(dimension)))


def any_domain(rng):
    return Sphere(rng.choice(_ROUND_DIMENSIONS)) if rng.random() < 0.2 else flat_domain(rng)


def radial_formula(rng):
    """Strictly PSD in every dimension, and universal on every compact set."""
    s = positive(rng)
    return rng.choice((
        f"gaussian(sigma={s})", f"laplace(sigma={s})", f"matern(nu={rng.choice((1.5, 2.5))},sigma={s})",
        f"rational_quadratic(alpha={positive(rng)},sigma={s})", f"wendland(sigma={s})", f"exp(-{s}*r^2)",
        f"1/({s}+r)", f"1/sqrt({s}+r^2)", f"(1+{s}*r)*exp(-{s}*r)",
    ))  # fmt: skip


def line_formula(rng):
    """Like `radial_formula`, on the line and in x and y alone."""
    s = positive(rng)
    return rng.choice((f"exp(-{s}*(x-y)^2)", f"exp(-{s}*abs(x-y))", f"1/({s}+(x-y)^2)", f"exp({s}*x*y/4)"))


def radial(rng):
    return infinite(radial_formula(rng), any_domain(rng))


def stable(rng):
    """Schoenberg: a completely monotone function of r^a is PSD if and only if a ≤ 2."""
    a, s = rng.choice((near(rng, "2"), near(rng, "2"), decimal(rng, 0.5, 3))), positive(rng)
    text = rng.choice((f"exp(-{s}*r^{a})", f"(1+r^{a})^(-{s})", f"1/({s}+r^{a})"))
    return infinite(text, flat_domain(rng), sign(f"{a}-2") <= 0)


def tent(rng):
    low, length = decimal(rng, -2, 1), positive(rng)
    height = rng.choice((near(rng, f"{length}/2"), near(rng, f"{length}/2"), positive(rng)))
    domain = Box(low, f"{low}+{length}", 1, brackets(rng))
    margin = sign(f"2*{height}-{length}")
    distance = rng.choice(("abs(x-y)", "r", "(max(x,y)-min(x,y))"))
    return infinite(f"{height}-{distance}", domain, margin >= 0, margin > 0 or not domain.is_compact)


def brownian(rng):
    low = decimal(rng, -1, 1)
    shift, domain = near(rng, f"-{low}"), Box(low, f"{low}+{positive(rng)}", 1, brackets(rng))
    least, margin = rng.choice(("min(x,y)", "(x+y-abs(x-y))/2", "where(x<y,x,y)")), sign(f"{low}+{shift}")
    return infinite(f"{least}+{shift}", domain, margin >= 0, not domain.holds(f"-{shift}"))


def bridge(rng):
    end = decimal(rng, 1, 3)
    domain = Box(rng.choice(("0", "0.2", "1e-20")), near(rng, end), 1, brackets(rng))
    text = rng.choice((f"min(x,y)-x*y/{end}", f"min(x,y)*({end}-max(x,y))"))
    return infinite(text, domain, sign(f"{end}-{domain.high}") >= 0, not any(map(domain.holds, ("0", end))))


def fractional_brownian(rng):
    a = rng.choice((near(rng, "2"), decimal(rng, 0.5, 1.9), decimal(rng, 0.5, 1.9)))
    domain = Box(rng.choice((near(rng, "0"), "0.5", "-1")), decimal(rng, 1, 3), rng.choice((1, 1, 2)))
    text = f"norm(x)^{a}+norm(y)^{a}-r^{a}"
    if sign(f"{a}-2") == 0:
        return of_finite_rank(text, domain, 2)
    return infinite(text, domain, sign(f"{a}-2") < 0, not domain.holds("0"))


def periodic(rng):
    period, low, s = rng.choice((positive(rng), "(2*pi)")), decimal(rng, -2, 1), positive(rng)
    length = rng.choice((near(rng, period), near(rng, period), positive(rng)))
    domain, angle = Box(low, f"{low}+{length}", 1, brackets(rng)), f"2*pi*(x-y)/{period}"
    texts = (f"periodic(period={period},sigma={s})", f"exp({s}*cos({angle}))", f"1/(1+{s}-cos({angle}))")
    excess = sign(f"{length}-{period}")
    strict = excess < 0 or (excess == 0 and not domain.is_compact)
    return infinite(rng.choice(texts), domain, True, strict, suspects=(f"{low}+{period}",))


def polynomial(rng):
    domain, degree = any_domain(rng), rng.randint(1, 3)
    c, d = rng.choice((near(rng, "0"), positive(rng))), domain.dimension
    text = f"({c}+dot(x,y))^{degree}"
    if sign(c) < 0:
        return Kernel(text, domain, None if isinstance(domain, Sphere) else False)
    # On a sphere, the homogeneous polynomials of the two highest degrees span all the others.
    lowest = degree if sign(c) == 0 else degree - 1 if isinstance(domain, Sphere) else 0
    dimension = sum(math.comb(n + d - 1, n) for n in range(lowest, degree + 1))
    return Kernel(text, domain, True, False, False, dimension)


def power_series(rng):
    """By Müntz's theorem a missing power does no harm, unless it is the constant or a whole parity."""
    domain = Box(rng.choice((near(rng, "0"), near(rng, "0"), "-1", "0.5")), decimal(rng, 1, 2))
    c, has_zero, has_pair = near(rng, "1"), domain.holds("0"), sign(domain.low) < 0
    margin = sign(f"1-{c}")
    text, psd, strict = rng.choice((
        (f"exp(x*y)-{c}", margin >= 0, margin > 0 or not has_zero),
        (f"exp(x*y)-{c}*x*y", margin >= 0, True),
        (f"cosh({positive(rng)}*x*y)", True, not has_pair),
        (f"sinh({positive(rng)}*x*y)", True, not has_zero),
        (f"cosh(x*y)+(1-{c})*sinh(x*y)", margin >= 0, margin > 0 or not has_pair),
        (f"1/(4+{positive(rng)}-x*y)", True, True),
        (f"-log(1-x*y/(4+{positive(rng)}))", True, not has_zero),
    ))  # fmt: skip
    return infinite(text, domain, psd, strict)


def dot_product(rng):
    domain, s = rng.choice((Sphere, Sphere, Ball))(rng.choice(_ROUND_DIMENSIONS)), positive(rng)
    text, strict = rng.choice((
        (f"exp({s}*dot(x,y))", True),
        (f"1/(1+{s}-dot(x,y))", True),
        (f"cosh({s}*dot(x,y))", False),
        (f"sinh({s}*dot(x,y))", False),
        (f"cosh({s}*dot(x,y))+dot(x,y)", False),
        (f"exp({s}*x1*y1)", False),
        (f"exp({s}*dot(x,y))-1", isinstance(domain, Sphere)),
        (f"exp({s}*x2*y2+x1*x2^2*y1*y2^2)", False),
    ))  # fmt: skip
    return infinite(text, domain, True, strict)


def clipped(rng):
    """A rule for the smooth kernel holds only if the clip is nowhere reached."""
    d = rng.choice((1, 1, 2))
    level = near(rng, str(d))
    text = rng.choice((f"exp(max(dot(x,y),-{level}))", f"exp(abs({level}+dot(x,y)))"))
    text = rng.choice((text, text, f"exp(min(dot(x,y),{level}))"))
    return infinite(text, Box("-1", "1", d), True if sign(f"{level}-{d}") >= 0 else None)


def features(rng):
    chosen = rng.sample(FEATURES, rng.randint(1, 4))
    weights = [near(rng, "0"), *(positive(rng) for _ in chosen[1:])]
    text = "+".join(f"{weight}*{outer(feature)}" for weight, feature in zip(weights, chosen, strict=True))
    dimension = len(chosen) - (sign(weights[0]) == 0)
    if sign(weights[0]) < 0:
        return Kernel(text, interval(rng), False)
    return Kernel(text, interval(rng), True, False, False, dimension)


def dependent_features(rng):
    groups = (
        ("1", "sin(x)^2", "cos(x)^2", "cos(2*x)"),
        ("exp(x)", "sinh(x)", "cosh(x)", "exp(-x)"),
        ("x", "x+1", "(x+1)^2", "x^2"),
        ("sin(x)", "cos(x)", "sin(x+1)", "sin(x+pi/3)"),
        ("1", "(1+sqrt(2))^x*(sqrt(2)-1)^x", "2^x", "exp(x*log(2))"),
        ("log(x+3)", "log(2*x+6)", "1", "log((x+3)^2)"),
    )
    *added, last = rng.sample(rng.choice(groups), rng.randint(2, 4))
    text = "+".join(map(outer, added)) + f"+{rng.choice((positive(rng), near(rng, '-1/2')))}*{outer(last)}"
    return of_finite_rank(text, interval(rng), 4)


def trigonometric(rng):
    c, n, s = near(rng, "0"), rng.randint(1, 3), positive(rng)
    text = rng.choice((
        f"{s}+cos(x-y)+{c}*cos({n + 1}*(x-y))",
        f"cos(x-y)^2-1/2+{c}",
        f"cos({s}*(x-y))+(1+{c})*cos({s}*(x+y))",
        f"sum(cos(m*(x-y))/m,m,1,{n})+{c}",
    ))  # fmt: skip
    return of_finite_rank(text, rng.choice((interval(rng), interval(rng), space())), 7)


def weighted(rng):
    """w(x)k(x,y)w(y) is strict if and only if w has no zero."""
    domain = replace(interval(rng), brackets=brackets(rng))
    root = rng.choice((near(rng, domain.low), near(rng, domain.high), decimal(rng, -3, 4)))
    weight, has_root = rng.choice((
        (f"x-{root}", True), (f"abs(x-{root})", True), (f"exp(x)-exp({root})", True),
        (f"tanh(x-{root})", True), (f"(x-{root})^2+1e-9", False), (f"2+sin(x-{root})", False),
        (f"sinh(x-{root})/(x-{root})", False),
    ))  # fmt: skip
    strict = not (has_root and domain.holds(root))
    return infinite(f"{outer(weight)}*{line_formula(rng)}", domain, True, strict, suspects=(root,))


def warped(rng):
    """k(φ(x), φ(y)) is strict if and only if φ is one-to-one."""
    domain = interval(rng)
    turn = rng.choice((near(rng, domain.low), near(rng, domain.low), decimal(rng, -3, 0.5)))
    warp, folds = rng.choice((
        (f"(x-{turn})^2", True), (f"abs(x-{turn})", True), (f"max(x,{turn})", True),
        (f"(x-{turn})^4", True), (f"(x-{turn})^3", False), (f"atan(x-{turn})", False),
    ))  # fmt: skip
    strict = not (folds and sign(f"{turn}-{domain.low}") > 0)
    base = rng.choice((f"exp(-{positive(rng)}*abs(x-y))", f"exp(-{positive(rng)}*(x-y)^2)"))
    text = substitute(base, x=f"({warp})", y=f"({substitute(warp, x='y')})")
    return infinite(text, domain, True, strict, suspects=() if strict else (f"2*{turn}-{domain.low}",))


def spectral(rng):
    """Bochner: on the whole space, the sign of a Fourier transform in closed form decides."""
    d, s = rng.choice((1, 1, 2, 3, 4)), positive(rng)
    template, boundary, side = rng.choice((
        (f"gaussian(sigma={s})-c*gaussian(sigma=2*{s})", f"1/2^{d}", 1),
        (f"laplace(sigma={s})-c*laplace(sigma=2*{s})", f"1/2^{d}", 1),
        (f"(1-c*(r/{s})^2)*exp(-(r/{s})^2)", f"2/{d}", 1),
        (f"(1+c*r/{s})*exp(-r/{s})", "1", 1),
        (f"(1-c*r/{s})*exp(-r/{s})", f"1/{d}", 1),
        (f"max(0,1-r/{s})^c", f"{d + 1}/2", -1),
    ))  # fmt: skip
    c = near(rng, boundary)
    psd = side * sign(f"{boundary}-{c}") >= 0 if sign(c) >= 0 else None
    return infinite(substitute(template, c=c), space(d), psd)


def band_limited(rng):
    d, s = rng.randint(1, 4), positive(rng)
    if rng.random() < 0.3:
        return Kernel(f"cos({s}*r)", space(d), d == 1, False)
    domain = space(d) if d == 4 else rng.choice((space(d), Box("-1", "1", d)))
    # In three dimensions every function of the RKHS solves Helmholtz's equation.
    kernel = infinite(f"sinc({s}*r)", domain, d <= 3)
    return replace(kernel, universal=d < 3) if kernel.psd else kernel


def completely_monotone(rng):
    s, domain = (
        positive(rng),
        Box(decimal(rng, 0.1, 1), decimal(rng, 1.5, 3), 1, rng.choice(("[]", "(]", "[)"))),
    )
    return infinite(rng.choice((
        f"1/(x+y)^{s}", f"1/({s}+x+y)", f"log(1+{s}/(x+y))", f"(1-exp(-{s}*(x+y)))/(x+y)",
        f"(min(x,y)/max(x,y))^{s}", f"1/max(x,y)^{s}", f"exp(-{s}*sqrt(x+y))", "(log(x)-log(y))/(x-y)",
    )), domain)  # fmt: skip


def mixture(rng):
    s, domain, low = positive(rng), interval(rng), near(rng, "0")
    if rng.random() < 0.4:
        angle = "(abs(x-y)-2*pi*floor(abs(x-y)/(2*pi)))"
        text, closed = f"{s}+sum(cos(m*(x-y))/m^2,m,1,inf)", f"{s}+pi^2/6-pi*{angle}/2+{angle}^2/4"
        domain = Box("0", near(rng, "2*pi"))
        return infinite(text, domain, True, not domain.holds("2*pi"), suspects=("2*pi",), closed_form=closed)
    closed = f"where(x==y,{s}-{low},(exp(-{low}*r^2)-exp(-{s}*r^2))/r^2)"
    psd = True if sign(low) >= 0 else None
    return infinite(f"integral(exp(-t*(x-y)^2),t,{low},{s})", domain, psd, closed_form=closed)


def coordinatewise(rng):
    first = substitute(line_formula(rng), x="x1", y="y1")
    second = substitute(line_formula(rng), x="x2", y="y2")
    domain, c = Box(rng.choice(("0", "-1")), decimal(rng, 1, 2), rng.choice((2, 2, 2, 3))), near(rng, "0")
    text, psd, strict = rng.choice((
        (f"{first}+{second}", True, False),
        (f"({first})*({second})", True, domain.dimension == 2),
        (f"({first})*(1+x2*y2)", True, False),
        (f"{first}+{c}*gaussian(sigma=1)", sign(c) >= 0, sign(c) > 0),
    ))  # fmt: skip
    return infinite(text, domain, psd, strict)


def combined(rng):
    """A finite-dimensional kernel with a strict one, whose weight may vanish."""
    c, domain, strict = near(rng, "0"), any_domain(rng), radial_formula(rng)
    finite = f"({positive(rng)}+dot(x,y))^{rng.randint(1, 2)}"
    if rng.random() < 0.5:
        return infinite(f"{rng.choice((finite, radial_formula(rng)))}{rng.choice('+*')}{strict}", domain)
    text = f"{finite}+{c}*{strict}"
    if sign(c) == 0:
        return of_finite_rank(text, domain, math.comb(domain.dimension + 2, 2))
    return infinite(text, domain, sign(c) > 0)


def layered(rng):
    """An interval times a set of levels, which may be a single one."""
    lowest, count = rng.randint(-1, 1), rng.randint(1, 3)
    domain = Product(interval(rng), Range(tuple((str(lowest + i),) for i in range(count))))
    first, degree = substitute(line_formula(rng), x="x1", y="y1"), rng.randint(1, 3)
    if rng.random() < 0.3:
        dimension = sum(degree - j + 1 for j in range(min(degree + 1, count)))
        return Kernel(f"({positive(rng)}+dot(x,y))^{degree}", domain, True, False, False, dimension)
    text, strict = rng.choice((
        (radial_formula(rng), True),
        (f"{first}+exp(x2*y2)", count == 1),
        (f"({first})*(1+x2*y2)^{degree}", count <= degree + 1),
        (f"({first})*x2*y2", count == 1 and lowest != 0),
        (f"({first})*(x2==y2)", True),
    ))  # fmt: skip
    return infinite(text, domain, True, strict)


def geodesic(rng):
    domain, a, s = Sphere(rng.choice(_ROUND_DIMENSIONS)), near(rng, "1"), positive(rng)
    angle = "acos(dot(x,y))"
    text, psd, strict = rng.choice((
        (f"exp(-{s}*{angle}^{a})", True if sign(f"{a}-1") <= 0 else None, True),
        (f"{a}*pi/2-{angle}", sign(f"{a}-1") >= 0, False),
        (f"asin(dot(x,y)/(1+{s}))", True, False),
        (f"2+{s}-r", True, True),
    ))  # fmt: skip
    return infinite(text, domain, psd, strict)


def quotient(rng):
    """0/0 on the diagonal. By Loewner's theorem, the first is PSD if and only if t^p is operator monotone."""
    p, s, n = near(rng, "1"), positive(rng), rng.randint(2, 5)
    domain = Box(decimal(rng, 0.1, 1), decimal(rng, 1.5, 3), 1, brackets(rng))
    if rng.random() < 0.3:
        texts = (f"(1-(x*y)^{n})/(1-x*y)", f"sin({n}*(x-y))/sin(x-y)", f"(x^{n}-y^{n})/(x-y)")
        return of_finite_rank(rng.choice(texts), domain, n)
    if rng.random() < 0.4:
        text = f"(x^{p}-y^{p})/(x-y)"
        return (
            infinite(text, domain, sign(f"1-{p}") > 0) if sign(f"1-{p}") else of_finite_rank(text, domain, 1)
        )
    return infinite(rng.choice((f"(x-y)/sinh({s}*(x-y))", f"atan({s}*(x-y))/(x-y)")), domain)


def singular(rng):
    """A pole or a branch point at an end of the domain. A formula that lacks a value there is no kernel."""
    low, s = near(rng, "0"), positive(rng)
    high, closing = rng.choice(((decimal(rng, 1, 3), "]"), (decimal(rng, 1, 3), "]"), ("inf", ")")))
    domain = Box(low, high, 1, rng.choice("[[(") + closing)
    is_positive = sign(low) >= 0 and not domain.holds("0")
    text, psd, strict = rng.choice((
        (f"{s}/(x+y)", is_positive, True),
        (f"{s}/max(x,y)", is_positive, True),
        (f"log(x)*log(y)+laplace(sigma={s})", is_positive, True),
        (f"sqrt(x)*sqrt(y)*gaussian(sigma={s})", sign(low) >= 0, is_positive),
        (f"min(x,y)^(1/(1+{s}))", sign(low) >= 0, is_positive),
    ))  # fmt: skip
    return infinite(text, domain, psd, strict)


def flawed(rng):
    """A strict kernel with a jump, or with a flaw at one point or in a narrow spot."""
    base, spot, c = line_formula(rng), f"0.{rng.randint(501, 999)}", near(rng, "0")
    kind, domain = rng.choice(("jump", "point", "notch", "gap")), interval(rng)
    if kind in ("jump", "point"):
        text = f"{base}+{c}*{outer(f'x>{spot}' if kind == 'jump' else f'x=={spot}')}"
        kernel = infinite(text, domain, sign(c) >= 0, suspects=(spot,))
        return replace(kernel, universal=False) if sign(c) else kernel
    if kind == "notch":
        weight, strict = f"1-(1+{c})*exp(-1e{rng.randint(2, 14)}*(x-{spot})^2)", sign(c) < 0
    else:
        weight, strict = f"max(0,abs(x-{spot})-{c})", sign(c) < 0
    return infinite(f"{outer(weight)}*{base}", domain, True, strict, suspects=(spot,))


def arithmetic(rng):
    s, c = positive(rng), near(rng, "0")
    text, psd, strict = rng.choice((
        (f"gcd(x,y)^{s}", True, True),
        (f"(gcd(x,y)/lcm(x,y))^{s}", True, True),
        (f"{s}*(x==y)+{c}", sign(c) >= 0, True),
        (f"{s}+{c}*(x==y)", sign(c) >= 0, sign(c) > 0),
        (f"exp({s}*cos(pi*(x-y)/{rng.randint(1, 3)}))", True, False),
        (f"exp({s}*cos(x-y))", True, True),
        (f"min(x,y)-1+{c}", sign(c) >= 0, sign(c) > 0),
    ))  # fmt: skip
    return Kernel(text, Integers(1), psd, strict)


def asymmetric(rng):
    c = near(rng, "0")
    text = f"{line_formula(rng)}+{c}*{rng.choice(('x', 'sin(x-y)', 'x*y^2', '(x<y)'))}"
    return infinite(text, interval(rng), sign(c) == 0)


def _random_formula(rng, depth):
    if depth == 0:
        leaves = ("x*y", "min(x,y)", "max(x,y)", "abs(x-y)", "(x-y)^2", "(x+y)", "cos(x-y)", "abs(x*y)")
        return rng.choice((*leaves, positive(rng), line_formula(rng), outer(rng.choice(FEATURES))))
    a, b, s = _random_formula(rng, depth - 1), _random_formula(rng, rng.randrange(depth)), positive(rng)
    return rng.choice((
        f"({a}+{b})", f"({a}+{s}*{b})", f"({a})*({b})", f"({s}-{a})", f"({a})^2", f"exp(({a})/9)",
        f"exp(-({a})/9)", f"max({a},{s})", f"min({a},{s})", f"abs({a})", f"1/({s}+abs({a}))", f"atan({a})",
    ))  # fmt: skip


def random_formula(rng):
    """Nothing is known of it, so only Gram matrices and witnesses test its verdicts."""
    return Kernel(_random_formula(rng, rng.choice((1, 1, 2))), interval(rng))


def finite_set(rng):
    """Any formula on a few points, two of which may be equal or nearly so."""
    if rng.random() < 0.3:
        d = rng.choice((2, 3))
        rows = [tuple(str(rng.randint(-1, 2)) for _ in range(d)) for _ in range(rng.randint(2, 7))]
        texts = (radial_formula(rng), f"({near(rng, '0')}+dot(x,y))^2", "1+dot(x,y)", f"{positive(rng)}-r")
        return on_finite_set(Kernel(rng.choice(texts), None), dict.fromkeys(rows))
    points = list(dict.fromkeys(decimal(rng, -1, 2) for _ in range(rng.randint(1, 5))))
    twin = rng.choice((disguised(rng, points[0]), f"{points[0]}+1e-18", f"-{points[0]}", "pi", "sqrt(2)"))
    family = rng.choice((features, dependent_features, trigonometric, random_formula, periodic, tent, warped))
    return on_finite_set(family(rng), [(point,) for point in (*points, twin)])


KERNELS = (
    radial, stable, tent, brownian, bridge, fractional_brownian, periodic, polynomial, power_series,
    dot_product, clipped, features, dependent_features, trigonometric, weighted, warped, spectral,
    band_limited, completely_monotone, mixture, coordinatewise, combined, arithmetic, asymmetric,
    layered, geodesic, quotient, singular, flawed, random_formula, finite_set,
)  # fmt: skip
