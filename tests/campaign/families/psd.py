"""Questions for the PSD topic's other experiments."""

from decimal import Decimal, localcontext
from functools import partial

from ..oracle.domains import Box, space
from ..oracle.formulas import sign, value
from ..oracle.kernels import Kernel
from ..oracle.psd import check_closure, check_matrix, check_rank, check_sheet, check_sweep
from . import kernels
from .constants import decimal, near, positive
from .topics import BUDGET, ask_gram


def matrix(rng, ask):
    """BBᵀ in exact decimals, with one entry or one pair of them moved a little."""
    size = rng.randint(1, 7)
    width, scale = rng.randint(1, size + 1), Decimal(10) ** rng.choice((0, 0, -2, -3, 4))
    factor = [[rng.randint(-9, 9) for _ in range(width)] for _ in range(size)]
    entries = [[sum(map(int.__mul__, a, b)) * scale for b in factor] for a in factor]
    i, j = rng.randrange(size), rng.randrange(size)
    shift = rng.choice((-1, 0, 1)) * scale * Decimal(10) ** -rng.choice((0, 3, 8, 12, 15, 20))
    with localcontext(prec=50):
        for row, place in rng.choice(({(i, i)}, {(i, i)}, {(i, j), (j, i)}, {(i, j)})):
            entries[row][place] += shift
        rows = [[f"{entry.normalize():f}" for entry in row] for row in entries]
    data = "[" + ",".join(f"[{','.join(row)}]" for row in rows) + "]"
    ask("psd.matrix", partial(check_matrix, [list(map(value, row)) for row in rows]), data=data)


def gram(rng, ask):
    """Points that repeat, lie a period apart, or are closer than floats resolve in the matrix."""
    start = rng.randint(-9, 9) / 10
    offsets = rng.choices((0, 1, 2, 0.5, 0.3, 1e-6, 1e-11, -2 * start), k=rng.randint(2, 6))
    family = rng.choice((kernels.radial, kernels.stable, kernels.tent, kernels.features, kernels.periodic))
    ask_gram(ask, family(rng), [(f"{start + offset:.11f}",) for offset in offsets])


def closure(rng, ask):
    domain, operation = Box("0", decimal(rng, 1, 3)), rng.choice(("sum", "product", "difference", "integral"))
    if operation == "integral":
        start, stop = rng.choice((-0.5, 0, 0.5)), rng.randint(6, 20) / 10
        closed = f"({stop}-({start}))*x*y+({stop}^2-({start})^2)/2*min(x,y)"
        joined = Kernel(closed, domain, True, False)
        first, second, texts = None, None, {"first": "x*y+t*min(x,y)", "start": start, "stop": stop}
    elif operation == "difference":
        c = near(rng, f"1/{domain.high}")
        first, second = Kernel("min(x,y)", domain, True), Kernel(f"{c}*x*y", domain, sign(c) >= 0)
        joined = Kernel(f"min(x,y)-{second.text}", domain, sign(f"{c}*{domain.high}-1") <= 0, False)
    else:
        first = Kernel(kernels.radial_formula(rng), domain, True)
        text, vanishes = rng.choice((("min(x,y)", True), ("x*y", True), ("cos(x-y)", False), ("2", False)))
        second, is_sum = Kernel(text, domain, True), operation == "sum"
        joined = Kernel(f"({first.text}){'+' if is_sum else '*'}{text}", domain, True, is_sum or not vanishes)
    if first:
        texts = {"first": first.text, "second": second.text}
    check = partial(check_closure, first, second, joined)
    ask("psd.closure", check, **texts, operation=operation, domain=str(domain), count=4)


def rank(rng, ask):
    """Gershgorin's argument ends near a spacing of 1.25 σ."""
    sigma, count, degree = rng.randint(3, 30) / 10, rng.randint(1, 10), rng.randint(0, 9)
    spacing = round(sigma * rng.choice((rng.uniform(1.15, 1.3), rng.uniform(0.05, 4))), 4)
    check = partial(check_rank, sigma, value(str(spacing)), count, degree)
    ask("psd.rank", check, sigma=sigma, spacing=spacing, count=count, degree=degree)


def sweep(rng, ask):
    s = positive(rng)
    kernel, domain, margin = rng.choice((
        (f"exp(-{s}*abs(x-y)^a)", space(), "2-a"),
        ("a-abs(x-y)", Box("0", s), f"2*a-{s}"),
        ("min(x,y)-a*x*y", Box("0", s), f"1-a*{s}"),
        (f"1+(a-{s})*x*y", space(), f"a-{s}"),
        (f"cos(x-y)^2-a/{s}", space(), f"{s}-2*a"),
    ))  # fmt: skip
    check = partial(check_sweep, lambda a: value(margin, a=value(a)) >= 0)
    ends = {"start": rng.randint(1, 5) / 10, "stop": rng.randint(21, 35) / 10}
    ask("psd.sweep", check, kernel=f"{kernel}; a=1", domain=str(domain), **ends, steps=3, budget=BUDGET)


def sheet(rng, ask):
    families = (kernels.radial, kernels.brownian, kernels.periodic, kernels.dot_product, kernels.bridge)
    drawn = [family(rng) for family in rng.sample(families, 2)]
    table = {name: [kernel.parameters[name] for kernel in drawn] for name in ("kernel", "domain")}
    ask("psd.sheet", partial(check_sheet, drawn), data=table)
