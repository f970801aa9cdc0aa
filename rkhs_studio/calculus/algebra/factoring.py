"""Factors of forms, common denominators, and the test of identity."""

import math
from fractions import Fraction
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly_ctx

from rkhs_studio.calculus.algebra.display import shown
from rkhs_studio.calculus.algebra.form import Atom, Form, Monomial, Rational, product, term, total
from rkhs_studio.calculus.algebra.ranges import constant_sign
from rkhs_studio.calculus.algebra.region import region_around
from rkhs_studio.calculus.answer import Answer, unknown
from rkhs_studio.calculus.budget import Intractable, metered, spend
from rkhs_studio.formula.enclosures.balls import to_fraction, to_value

_MAX_TERMS, _MAX_ATOMS, _MAX_DEGREE = 120, 24, 64


class Factors(NamedTuple):
    """number · monomial · Π sumᵐ, where each sum is divided by its `unit`."""

    number: Fraction
    monomial: Monomial
    sums: tuple[tuple[Form, int], ...]


def least_powers(form: Form) -> dict[Atom, Rational]:
    """Each atom's least power among the terms, where a term without it counts as 0."""
    powers: dict[Atom, list[Rational]] = {part: [] for part in form.atoms}
    for monomial in form.terms:
        for part, power in monomial:
            powers[part].append(power)
    return {
        part: min(exponents + ([0] if len(exponents) < len(form.terms) else []))
        for part, exponents in powers.items()
    }


def without(form: Form, common: dict[Atom, Rational]) -> Form:
    """The form over a monomial."""
    inverse = [(part, -power) for part, power in common.items() if power]
    return total(term([*monomial, *inverse], value) for monomial, value in form.terms.items())


@metered(4096)
def factors(form: Form, completely: bool = False) -> Factors:
    """The factors of a form that is not 0. Unless `completely`, those of one multiplicity stay together."""
    if len(form.terms) == 1:
        return Factors(form.ordered[0][1], form.ordered[0][0], ())
    least = least_powers(form)
    number, sums = _polynomial_factors(form, least, completely)
    if sum(count for _, count in sums) < 2:
        if not completely:  # Only what every term has is taken out: 2 − exp(−x) keeps its shape.
            shared = set.intersection(*({part for part, _ in monomial} for monomial in form.terms))
            least = {part: power for part, power in least.items() if part in shared and _is_plain(form, part)}
        number, sums = Fraction(1), [(without(form, least), 1)]
    if not all(part for part, _ in sums):
        return Factors(Fraction(0), (), ())
    number *= math.prod(unit(part) ** count for part, count in sums)
    monomial = tuple(sorted(((a, p) for a, p in least.items() if p), key=lambda factor: factor[0].key))
    return Factors(number, monomial, tuple((part * (1 / unit(part)), count) for part, count in sums))


def unit(form: Form) -> Fraction:
    """The constant term, or else the least coefficient with the sign of the first."""
    monomial, first = form.ordered[0]
    return min(map(abs, form.terms.values())) * (1 if first > 0 else -1) if monomial else first


def _is_plain(form: Form, part: Atom) -> bool:
    """Whether the atom's powers all have one sign."""
    return len({dict(monomial)[part] > 0 for monomial in form.terms}) == 1


def _polynomial_factors(
    form: Form, least: dict[Atom, Rational], completely: bool
) -> tuple[Fraction, list[tuple[Form, int]]]:
    """Factors of the form over its least powers, as a polynomial in roots of its atoms."""
    if len(form.terms) > _MAX_TERMS or len(form.atoms) > _MAX_ATOMS:
        return Fraction(1), []
    rows = [[Fraction(dict(monomial).get(a, 0) - least[a]) for a in form.atoms] for monomial in form.terms]
    units = [Fraction(1, math.lcm(*(p.denominator for p in column))) for column in zip(*rows, strict=True)]
    degrees = [tuple(int(power / root) for power, root in zip(row, units, strict=True)) for row in rows]
    if max(map(max, degrees)) > _MAX_DEGREE:
        return Fraction(1), []
    spend(len(form.terms) * len(form.atoms))
    coefficients = dict(zip(degrees, map(to_value, form.terms.values()), strict=True))
    polynomial = fmpq_mpoly_ctx.get(("a", len(units)), "lex").from_dict(coefficients)
    number, irreducibles = polynomial.factor() if completely else polynomial.factor_squarefree()

    def read(powers: tuple[int, ...], value: fmpq) -> Form:
        scaled = (root * int(power) for root, power in zip(units, powers, strict=True))
        return term(zip(form.atoms, scaled, strict=True), to_fraction(value))

    sums = [(total(read(*item) for item in part.to_dict().items()), int(n)) for part, n in irreducibles]
    return to_fraction(number), sums


@metered(4096)
def together(form: Form) -> tuple[Monomial, Form]:
    """The form as a monomial times a numerator that has no sum below the line or under a high power."""
    outside: list[tuple[Atom, Rational]] = []
    for _ in range(4):
        common = {a: p for a, p in least_powers(form).items() if p and a.name in ("base", "abs")}
        outside += common.items()
        inverse = [(part, -power) for part, power in common.items()]
        before, form = form, total(_multiplied_out([*m, *inverse], value) for m, value in form.terms.items())
        if form == before:
            break
    return tuple(outside), form


def _multiplied_out(powers: list[tuple[Atom, Rational]], value: Fraction) -> Form:
    merged: dict[Atom, Rational] = {}
    for part, power in powers:
        merged[part] = merged.get(part, 0) + power
    opened = []
    for part, power in merged.items():
        if part.name in ("base", "abs") and power > 0:
            whole = math.floor(power) if part.name == "base" else power // 2 * 2
            merged[part] = power - whole
            opened.append(part.args[0] ** whole)
    return product([term(merged.items(), value), *opened])


def is_identical(first: Form, second: Form) -> Answer:
    """Whether two forms, made for one region, agree wherever both have a value there.

    Forms that differ may still be equal, so only constants that balls tell apart refute it.
    """

    def statement() -> str:
        region = region_around(first, second)
        return f"${shown(first, region)} = {shown(second, region)}$"

    def differ() -> bool:
        return not (first - second).variables and bool(constant_sign(first - second))

    try:
        return Answer(statement, first == second or not together(first - second)[1], differ)
    except Intractable as error:
        return unknown(statement, error)
