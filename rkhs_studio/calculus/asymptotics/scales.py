"""Orders of growth, such as t⁻²·log t or 4⁻ᵗ.

A scale is held as its logarithm: a form in t, log t, log log t and log log log t, with no constant term.
So scales are multiplied by adding them, and the scale of a constant is 0.
"""

from flint import arb

from rkhs_studio.calculus.algebra.factoring import is_identical
from rkhs_studio.calculus.algebra.form import FORM_ZERO, Form, Rational, term, total, variable
from rkhs_studio.calculus.algebra.ranges import constant_sign
from rkhs_studio.calculus.algebra.writing import to_tree
from rkhs_studio.calculus.budget import Intractable, metered
from rkhs_studio.formula.enclosures import balls
from rkhs_studio.formula.enclosures.precision import working_precision

Scale = Form
Powers = tuple[Rational, ...]

#: t, and then the logarithm of each one before.
LEVELS = tuple(variable(f"level{i}") for i in range(4))
#: The scale of t itself.
LINEAR = LEVELS[1]


def ball_of(constant: Form) -> arb:
    """A ball around a form without variables."""
    with working_precision(256):
        return balls.ball(to_tree(constant))


@metered(4096)
def sign_of(constant: Form) -> int:
    """The sign of a constant. One that is too near 0 to tell, and is not seen to be 0, is `Intractable`."""
    if (side := constant_sign(constant)) is not None:
        return side
    if is_identical(constant, FORM_ZERO).proved:
        return 0
    raise Intractable


@metered(4096)
def parts_of(scale: Scale) -> list[tuple[Powers, Form]]:
    """The logarithm's terms, the fastest growing first: the powers of the levels, and the coefficient."""
    groups: dict[Powers, list[Form]] = {}
    for monomial, value in scale.terms.items():
        powers = tuple(dict(monomial).get(level.atoms[0], 0) for level in LEVELS)
        groups.setdefault(powers, []).append(term([f for f in monomial if not f[0].variables], value))
    parts = [(powers, total(groups[powers])) for powers in sorted(groups, reverse=True)]
    return [(powers, coefficient) for powers, coefficient in parts if sign_of(coefficient)]


def growth(scale: Scale) -> int:
    """1 if the scale tends to infinity, −1 if it tends to 0, and 0 if it is constant."""
    parts = parts_of(scale)
    return sign_of(parts[0][1]) if parts else 0


@metered(4096)
def compare(first: Scale, second: Scale) -> int:
    return growth(first - second)


def is_integrable(scale: Scale) -> bool:
    """Bertrand's test: the border is 1/(t · log t · log log t), which itself diverges."""
    return growth(scale + total(LEVELS[1:])) < 0


def as_scale(powers: Powers) -> Scale:
    """The scale of a product of powers of the levels."""
    if powers[-1]:
        raise Intractable
    return total(level * power for level, power in zip(LEVELS[1:], powers, strict=False))


def as_product(scale: Scale) -> Form:
    """The other way: the scale as a product of rational powers of the levels."""
    factors = []
    for powers, coefficient in parts_of(scale):
        if powers[0] or sorted(powers) != [0, 0, 0, 1] or coefficient.rational is None:
            raise Intractable
        factors.append((LEVELS[powers.index(1) - 1].atoms[0], coefficient.rational))
    return term(factors)
