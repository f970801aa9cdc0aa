"""Kernels of finite rank: k(x, y) = Σ Cᵢⱼ fᵢ(x) fⱼ(y), and the sum of squares that a PSD matrix C gives."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from rkhs_studio.calculus.algebra.factoring import is_identical
from rkhs_studio.calculus.algebra.form import FORM_ZERO, Atom, Form, Monomial, term, total
from rkhs_studio.calculus.algebra.functions import apply, power
from rkhs_studio.calculus.algebra.normal import swapped
from rkhs_studio.calculus.algebra.region import FeasibleSet, side_of
from rkhs_studio.calculus.algebra.signs import is_nonnegative, is_positive
from rkhs_studio.calculus.budget import metered


@dataclass(frozen=True)
class Expansion:
    """The features are forms in x, and `matrix` holds the entries of C that are not 0.

    Distinct monomials in the coordinates are linearly independent on a domain with interior and on the
    sphere. Other features need not be.
    """

    features: tuple[Form, ...]
    matrix: Mapping[tuple[int, int], Form]


def sides(part: Atom | Form) -> str:
    """Which points it depends on: "", "x", "y" or "xy"."""
    return "".join(sorted({side_of(name) for name in part.variables}))


def by_side(monomial: Monomial) -> dict[str, Monomial]:
    """The monomial's factors under "", "x", "y" and "xy"."""
    return {key: tuple(f for f in monomial if sides(f[0]) == key) for key in ("", "x", "y", "xy")}


def on_side(form: Form, key: str) -> Form:
    """The sum of the terms that depend on just these points."""
    return total(part for part in form.summands() if sides(part) == key)


def additive(form: Form) -> tuple[Form, Form] | None:
    """u and v, if the form is u(x) + v(y). Its constant goes to u."""
    on_y = on_side(form, "y")
    return (form - on_y, on_y) if "y" not in sides(form - on_y) else None


def is_separable_wave(part: Atom, exponent: object) -> bool:
    return part.name in ("sin", "cos") and exponent == 1 and additive(part.args[0]) is not None


def _products(monomial: Monomial, region: FeasibleSet) -> Iterator[tuple[Form, Form]]:
    """Pairs f(x), g(y) whose products add up to a monomial, whose one mixed factor, if any, is a wave."""
    parts = by_side(monomial)
    left, right = term(parts[""] + parts["x"]), term(parts["y"])
    if not parts["xy"]:
        yield left, right
        return
    mixed = parts["xy"][0][0]
    angles = additive(mixed.args[0])
    assert angles
    (cos_x, sin_x), (cos_y, sin_y) = ([apply(name, (u,), region) for name in ("cos", "sin")] for u in angles)
    is_cosine = mixed.name == "cos"
    yield left * (cos_x if is_cosine else sin_x), right * cos_y
    yield left * (-sin_x if is_cosine else cos_x), right * sin_y


def _split(form: Form) -> Iterator[tuple[Form, Form]]:
    """Each term's constant, and the rest of it."""
    for monomial, value in form.ordered:
        yield term(by_side(monomial)[""], value), term([f for f in monomial if sides(f[0])])


@metered(512)
def separated(form: Form, region: FeasibleSet) -> Expansion | None:
    """The expansion, if every term is a function of x times one of y, or a sine or cosine of u(x) + v(y)."""
    for monomial in form.terms:
        mixed = by_side(monomial)["xy"]
        if len(mixed) > 1 or (mixed and not is_separable_wave(*mixed[0])):
            return None
    places: dict[Form, int] = {}
    matrix: dict[tuple[int, int], Form] = {}
    for monomial, value in form.ordered:
        for left, right in _products(monomial, region):
            for a, f in _split(left):
                for b, g in _split(swapped(right, region)):
                    at = places.setdefault(f, len(places)), places.setdefault(g, len(places))
                    matrix[at] = matrix.get(at, FORM_ZERO) + a * b * value
    matrix = {at: entry for at, entry in matrix.items() if entry}
    used = {old: new for new, old in enumerate(sorted({i for at in matrix for i in at}))}
    features = tuple(feature for feature, i in places.items() if i in used)
    return Expansion(features, {(used[i], used[j]): entry for (i, j), entry in matrix.items()})


def squares(
    expansion: Expansion, region: FeasibleSet, may_reorder: bool = True
) -> list[tuple[Form, Form]] | None:
    """Weights wⱼ ≥ 0 and features gⱼ with k = Σ wⱼ gⱼ(x) gⱼ(y), if C is seen to be symmetric and PSD.

    This is Cholesky's elimination in exact arithmetic. For a matrix of numbers, there are rank C of them.
    """
    rows: list[dict[int, Form]] = [{} for _ in expansion.features]
    for (i, j), entry in expansion.matrix.items():
        if not is_identical(entry, expansion.matrix.get((j, i), FORM_ZERO)).proved:
            return None
        if i <= j:
            rows[i][j] = entry
    weighted = []
    for i, row in enumerate(rows):
        row = {j: entry for j, entry in row.items() if not is_identical(entry, FORM_ZERO).proved}
        if not row:
            continue
        pivot = row.pop(i, FORM_ZERO)
        if not (is_positive if row else is_nonnegative)(pivot, region).proved:
            if not pivot.variables:  # Saves time only.
                return None
            return squares(_reversed(expansion), region, False) if may_reorder else None
        shares = {j: entry * power(pivot, -1, region) for j, entry in row.items()}
        for j, share in shares.items():
            rows[j] |= {k: rows[j].get(k, FORM_ZERO) - share * entry for k, entry in row.items() if k >= j}
        others = (expansion.features[j] * share for j, share in shares.items())
        weighted.append((pivot, total([expansion.features[i], *others])))
    return weighted


def _reversed(expansion: Expansion) -> Expansion:
    """A pivot that may be 0 for some values of the constants does no harm if it comes last."""
    last = len(expansion.features) - 1
    matrix = {(last - i, last - j): entry for (i, j), entry in expansion.matrix.items()}
    return Expansion(expansion.features[::-1], matrix)
