"""The normal form: a sum of rational multiples of products of powers of atoms.

An atom is a variable, π, or a function of forms. These have a special part to play:

- `exp` has one monomial as its argument, so exp(2x − y) is exp(x)²·exp(y)⁻¹. `exponent_of` joins them again.
- `base` is its argument itself: a sum, or a prime, under a power that cannot be multiplied out.
- `abs` stands for min and max too, and `sign` and `zero` (1 where its argument is 0) for comparisons.
- A product of sines and cosines is turned into a sum.

An atom under a fractional power is never negative.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cached_property
from weakref import WeakValueDictionary

from rkhs_studio.calculus.budget import TooLarge, spend

Rational = int | Fraction

_MAX_PRODUCT = 40_000
_MAX_EXPANDED = 1500
_MAX_BITS = 20_000


class Atom:
    """Make one with `atom`: equal atoms are then the same object. A variable has no arguments."""

    def __init__(self, name: str, args: tuple[Form, ...], key: str) -> None:
        self.name, self.args, self.key = name, args, key
        names = frozenset().union(*(arg.variables for arg in args)) if args else frozenset([name]) - {"pi"}
        # The arguments of a sum or an integral are its term, its ends and its index.
        self.variables: frozenset[str] = names - args[3].variables if name in BOUND else names

    def __repr__(self) -> str:
        return self.key


BOUND = ("sum", "integral")
Monomial = tuple[tuple[Atom, Rational], ...]
_atoms: WeakValueDictionary[str, Atom] = WeakValueDictionary()


def atom(name: str, *args: Form) -> Atom:
    key = f"{name}({', '.join(arg.key for arg in args)})" if args else name
    if len(key) > 500_000:
        raise TooLarge
    return _atoms.get(key) or _atoms.setdefault(key, Atom(name, args, key))


def monomial_key(monomial: Monomial) -> str:
    return "*".join(part.key if power == 1 else f"{part.key}^{_digits(power)}" for part, power in monomial)


def _digits(value: Rational) -> str:
    if _bits(value) > _MAX_BITS // 2:
        raise TooLarge
    return str(value)


class Form:
    """`terms` maps each monomial to its coefficient. Forms add, subtract, multiply and take whole powers."""

    def __init__(self, terms: Mapping[Monomial, Fraction]) -> None:
        self.terms = terms

    @cached_property
    def ordered(self) -> list[tuple[Monomial, Fraction]]:
        """The terms in a fixed order, the constant first."""
        return sorted(self.terms.items(), key=lambda term: monomial_key(term[0]))

    @cached_property
    def key(self) -> str:
        terms = (f"{_digits(value)}*{monomial_key(monomial)}" for monomial, value in self.ordered)
        return " + ".join(terms) or "0"

    @cached_property
    def atoms(self) -> tuple[Atom, ...]:
        """The atoms of the terms, without those inside them."""
        return tuple(dict.fromkeys(part for monomial, _ in self.ordered for part, _ in monomial))

    @cached_property
    def variables(self) -> frozenset[str]:
        return frozenset().union(*(part.variables for monomial in self.terms for part, _ in monomial))

    @property
    def rational(self) -> Fraction | None:
        """The value, if the form is a rational number."""
        return Fraction(0) if not self.terms else self.terms.get(()) if len(self.terms) == 1 else None

    @property
    def as_atom(self) -> Atom | None:
        """The atom, if the form is just one."""
        return self.atoms[0] if len(self.atoms) == 1 and self.terms == {((self.atoms[0], 1),): 1} else None

    def walk(self) -> Iterator[Atom]:
        """Every atom, at any depth."""
        for part in self.atoms:
            yield part
            for arg in part.args:
                yield from arg.walk()

    def summands(self) -> list[Form]:
        return [Form({monomial: value}) for monomial, value in self.ordered]

    def where(self, test: Callable[[Monomial], bool]) -> Form:
        """The sum of the terms whose monomials pass a test."""
        return Form({monomial: value for monomial, value in self.terms.items() if test(monomial)})

    def __repr__(self) -> str:
        return f"<{self.key}>"

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Form) and self.terms == other.terms

    def __hash__(self) -> int:
        return hash(self.key)

    def __add__(self, other: Form | Rational) -> Form:
        other = _as_form(other)
        if self.terms and other.terms:
            return total([self, other])
        return self if self.terms else other  # Which keeps what is known of it, such as its key.

    def __neg__(self) -> Form:
        return Form({monomial: -value for monomial, value in self.terms.items()})

    def __sub__(self, other: Form | Rational) -> Form:
        return self + -other

    def __mul__(self, other: Form | Rational) -> Form:
        if not isinstance(other, Form):
            return Form({monomial: value * other for monomial, value in self.terms.items()} if other else {})
        if len(self.terms) * len(other.terms) > _MAX_PRODUCT:
            raise TooLarge
        forms = []
        for left, a in self.terms.items():
            spend(len(other.terms))
            room = _MAX_BITS - _bits(a)
            for right, b in other.terms.items():
                if _bits(b) > room:
                    raise TooLarge
                forms.append(term([*left, *right], a * b) if left and right else Form({left or right: a * b}))
        return forms[0] if len(forms) == 1 else total(forms)

    def __pow__(self, count: int) -> Form:
        """A power ≥ 0. One with too many terms is kept as a `base` atom."""
        if count < 2:
            return self if count else FORM_ONE
        if len(self.terms) == 1:
            monomial, value = self.ordered[0]
            return term([(part, power * count) for part, power in monomial], rational_power(value, count))
        if self and not _is_expandable(self, count):
            return Form({((atom("base", self), count),): Fraction(1)})
        return product([self] * count) if self else self


def constant(value: Rational) -> Form:
    """The form of a rational number."""
    return Form({(): Fraction(value)} if value else {})


def applied(name: str, *args: Form) -> Form:
    """An atom as a form, with nothing simplified. Without arguments it is a variable."""
    return Form({((atom(name, *args), 1),): Fraction(1)})


variable = applied
FORM_ZERO, FORM_ONE, FORM_PI = constant(0), constant(1), applied("pi")
HALF = Fraction(1, 2)


def _as_form(value: Form | Rational) -> Form:
    return value if isinstance(value, Form) else constant(value)


def _bits(value: Rational) -> int:
    top, bottom = value.as_integer_ratio()
    return (abs(top) | bottom).bit_length()


def rational_power(value: Fraction, count: int) -> Fraction:
    if (_bits(value) - 1) * abs(count) > _MAX_BITS:
        raise TooLarge
    return value**count


def _is_expandable(form: Form, count: int) -> bool:
    return count == 1 or (count <= 200 and math.comb(len(form.terms) + count - 1, count) <= _MAX_EXPANDED)


def total(forms: Iterable[Form]) -> Form:
    """The sum of forms."""
    terms: dict[Monomial, Fraction] = {}
    for form in forms:
        for monomial, value in form.terms.items():
            terms[monomial] = terms[monomial] + value if monomial in terms else value
    return Form({monomial: value for monomial, value in terms.items() if value})


def product(forms: Iterable[Form]) -> Form:
    so_far = FORM_ONE
    for form in forms:
        so_far = form if so_far is FORM_ONE else so_far * form
    return so_far


def exponent_of(monomial: Monomial) -> Form:
    """The E for which the monomial's exponential factors come to exp(E)."""
    return total(part.args[0] * power for part, power in monomial if part.name == "exp")


def term(factors: Iterable[tuple[Atom, Rational]], value: Rational = 1) -> Form:
    """The product of powers of atoms, times a number."""
    powers: dict[Atom, Rational] = {}
    for part, power in factors:
        powers[part] = powers[part] + power if part in powers else power
    kept, opened, waves = [], [], []
    for part, power in powers.items():
        if power and part.name in ("sin", "cos") and power.denominator == 1 and 0 < power <= 40:
            waves += [part] * int(power)
        elif power and (simpler := _opened(part, power)) is not None:
            opened.append(simpler)
        elif power:
            kept.append((part, int(power) if power.denominator == 1 else power))
    if len(waves) > 1:
        opened += [_wave_product(*waves[:2]), *(applied(part.name, *part.args) for part in waves[2:])]
    elif waves:
        kept.append((waves[0], 1))
    kept.sort(key=lambda factor: factor[0].key)
    plain = Form({tuple(kept): value if isinstance(value, Fraction) else Fraction(value)})
    return product([plain, *opened]) if value else FORM_ZERO


def _opened(part: Atom, power: Rational) -> Form | None:
    """The power of an atom, if it has a simpler form."""
    if part.name not in ("base", "abs", "sign", "zero"):
        return None
    inner, is_whole = part.args[0], power.denominator == 1
    match part.name:
        case "base" if (number := inner.rational) is not None and not 0 < power < 1:
            return term([(part, power % 1)], rational_power(number, math.floor(power)))
        case "base" if is_whole and power > 0 and _is_expandable(inner, int(power)):
            return inner ** int(power)
        case "abs" if is_whole and power % 2 == 0:
            return term([(inner.as_atom or atom("base", inner), power)])
        case "sign" if is_whole and power > 1:
            return applied("sign", inner) if power % 2 else FORM_ONE - applied("zero", inner)
        case "zero" if power > 0 and power != 1:
            return applied("zero", inner)
    return None


def _wave_product(first: Atom, second: Atom) -> Form:
    a, b = first.args[0], second.args[0]
    if first.name == second.name:
        return (wave("cos", a - b) + wave("cos", a + b) * (1 if first.name == "cos" else -1)) * HALF
    return (wave("sin", a + b) + wave("sin", a - b if first.name == "sin" else b - a)) * HALF


def wave(name: str, angle: Form) -> Form:
    """The sine or cosine, with its argument's sign fixed and quarter turns taken out."""
    if name == "cos" and len(angle.terms) == 1:
        monomial, value = angle.ordered[0]
        bare = (part.args[0] if part.name == "abs" and p == 1 else term([(part, p)]) for part, p in monomial)
        angle = product(bare) * value
    turns = angle.terms.get(FORM_PI.ordered[0][0], Fraction(0))
    rest, way = angle - FORM_PI * turns, 1
    if rest and rest.ordered[0][1] < 0:
        rest, turns, way = -rest, -turns, -1 if name == "sin" else 1
    quarters, left = divmod(turns, HALF)
    quarters = (quarters + (name == "cos")) % 4  # Now it is a sine.
    name, way = "cos" if quarters % 2 else "sin", way if quarters < 2 else -way
    if not rest and 12 * left in (0, 2, 3, 4):
        square = {0: 0, 2: 1, 3: 2, 4: 3}[int(12 * left)]  # Four times the square of the sine.
        square = square if name == "sin" else 4 - square
        if square in (2, 3):
            return term([(atom("base", constant(square)), HALF)], HALF * way)
        return constant(math.isqrt(square) * HALF * way)
    return applied(name, rest + FORM_PI * left) * way
