"""One kernel, put to every topic that can speak of it."""

import re
from functools import partial

from ..oracle.agreement import check_agreement
from ..oracle.domains import Box, FiniteSet
from ..oracle.formulas import mp, value
from ..oracle.matrices import gram, quadratic_form
from ..oracle.mercer import check_norm
from ..oracle.psd import check_kernel, check_matrix
from ..oracle.universality import check_continuity, check_universality
from .constants import decimal
from .kernels import substitute

#: The `budget` of a search for a witness.
BUDGET = 0.02


def decimal_rows(rng, domain, count):
    """Up to so many distinct points of the domain, with two decimals."""
    rows = dict.fromkeys(tuple(f"{float(t) + 0:.2f}" for t in point) for point in domain.sample(rng, count))
    return [row for row in rows if "-0.00" not in row and domain.contains(tuple(map(value, row)))]


def as_table(rows):
    return "\n".join(",".join(row) for row in [[f"c{i}" for i in range(len(rows[0]))], *rows]) + "\n"


def ask_gram(ask, kernel, rows):
    def check(result):
        return check_matrix(gram(kernel.formula, [tuple(map(value, row)) for row in rows]), result)

    return ask("psd.gram", check, kernel=kernel.text, data=as_table(rows), separator="comma", decimal="point")


def _ask_sections(rng, ask, kernel, rows):
    weights = [decimal(rng, -2, 2) for _ in rows]
    function = "+".join(
        f"{weight}*({substitute(kernel.text, y=f'({z})', r=f'abs(x-({z}))')})"
        for weight, (z,) in zip(weights, rows, strict=True)
    )
    matrix = gram(kernel.formula, [(value(z),) for (z,) in rows])
    check = partial(check_norm, kernel, function, quadratic_form(matrix, list(map(value, weights))))
    return ask("mercer.norm", check, **kernel.parameters, function=function, count=2)


def _ask_continuity(rng, ask, kernel, rows):
    norm, (x, y) = rng.randint(1, 9), (tuple(map(value, row)) for row in rows)
    check = partial(check_continuity, kernel, x, y, mp.mpf(norm))
    texts = {"x": ",".join(rows[0]), "y": ",".join(rows[1])}
    ask("universality.continuity", check, **kernel.parameters, **texts, norm=norm)


def across_topics(draw_kernel, rng, ask):
    kernel = draw_kernel(rng)
    domain, rows = kernel.domain, decimal_rows(rng, kernel.domain, rng.randint(2, 6))
    psd = ask("psd.kernel", partial(check_kernel, kernel), **kernel.parameters, budget=BUDGET)
    matrix = ask_gram(ask, kernel, rows) if len(rows) > 1 and rng.random() < 0.4 else None
    universality = section = None
    # The other topics search long for a witness, so they get few kernels that are not proved PSD.
    is_proved_psd = psd is not None and psd.verdict.code == "psd"
    is_cheap = domain.dimension == 1 or kernel.psd is None
    if domain.is_compact and (is_proved_psd or (is_cheap and rng.random() < (0.3 if psd else 0.1))):
        check = partial(check_universality, kernel)
        universality = ask("universality.check", check, whatever_the_basis=True, **kernel.parameters)
    if is_proved_psd and domain.is_compact and isinstance(domain, Box | FiniteSet) and len(rows) > 1:
        is_in_x_and_y = domain.dimension == 1 and not re.search(r"sigma|dot|norm|inf|integral", kernel.text)
        if is_in_x_and_y and rng.random() < 0.15:
            section = _ask_sections(rng, ask, kernel, rows[:2])
        if domain.dimension <= 3 and rng.random() < 0.15:
            _ask_continuity(rng, ask, kernel, rows[:2])
    ask.compare(check_agreement, kernel.parameters, psd, universality, matrix, section)
