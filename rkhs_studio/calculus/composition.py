"""A kernel as a function of one quantity, as a Matérn kernel is of a weighted distance."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from rkhs_studio.caches import cached
from rkhs_studio.calculus.algebra.defined import is_defined
from rkhs_studio.calculus.algebra.factoring import is_identical, unit
from rkhs_studio.calculus.algebra.form import HALF, Form, term, total, variable
from rkhs_studio.calculus.algebra.functions import power
from rkhs_studio.calculus.algebra.normal import normal, on_diagonal, swapped
from rkhs_studio.calculus.algebra.polynomial import collected
from rkhs_studio.calculus.algebra.profiles import HALF_LINE, T
from rkhs_studio.calculus.algebra.region import FeasibleSet, interior, side_of
from rkhs_studio.calculus.algebra.separable import on_side, separated, sides, squares
from rkhs_studio.calculus.algebra.signs import is_nonzero, is_positive
from rkhs_studio.calculus.algebra.writing import to_tree
from rkhs_studio.calculus.budget import Intractable, metered, spend
from rkhs_studio.formula.structure import has_bound
from rkhs_studio.formula.tree import Node, Symbol, call, children, rebuild, substitute, variables, walk

_MAX_TRIED, _MAX_FOUND = 12, 3


@dataclass(frozen=True)
class Composition:
    """A tree is `outer` with `inner` for its variable `T`, wherever the `parts` that gave way have values."""

    outer: Node
    inner: Form
    parts: tuple[Node, ...]


def coordinates_in(subject: Node | Form) -> frozenset[str]:
    """The coordinates of x and of y that it names."""
    return _coordinates(subject.variables if isinstance(subject, Form) else variables(subject))


@cached(1024)
def _coordinates(names: frozenset[str]) -> frozenset[str]:
    return frozenset(filter(side_of, names))


def is_mixed(node: Node) -> bool:
    """Whether the tree names both points."""
    return {side_of(name) for name in variables(node)} >= {"x", "y"}


@cached(1 << 12)
def _size(node: Node) -> int:
    return 1 + sum(map(_size, children(node)))


def mixed_parts(node: Node) -> list[Node]:
    """The parts below the root that name both points, the smallest first."""
    return sorted(dict.fromkeys(filter(is_mixed, islice(walk(node), 1, None))), key=_size)


def in_terms_of(node: Node, quantity: Form, name: str, region: FeasibleSet, like: Node) -> Composition:
    """Writes a·name + b for each part that is a·quantity + b, where a and b name no coordinate.

    Parts that are far longer than the tree `like` are not looked at.
    """
    coordinates, longest, parts = coordinates_in(quantity), 2 * _size(like) + 12, []
    pivot, weight = next(item for item in collected(quantity, coordinates).items() if item[0])

    def rewritten(part: Node) -> Node:
        if not coordinates_in(part) >= coordinates:
            return part
        spend()
        inside = rebuild(part, rewritten)
        if not coordinates_in(inside) or _size(part) > longest:
            return inside
        form = normal(part, region)
        if not (share := collected(form, coordinates_in(form)).get(pivot)):
            return inside
        slope = share * power(weight, -1, region)
        if coordinates_in(rest := form - slope * quantity):
            return inside
        parts.append(part)
        return to_tree(slope * variable(name) + rest)

    return Composition(rewritten(node) if is_nonzero(weight, region).proved else node, quantity, tuple(parts))


def _quantity(part: Node, region: FeasibleSet) -> Form:
    """The part less its value on the diagonal if that is constant, or else less its constant term."""
    form = normal(part, region)
    with suppress(Intractable):
        if not sides(diagonal := on_diagonal(form, region)):
            return form - diagonal
    return form - on_side(form, "")


@metered(256)
def compositions(node: Node, region: FeasibleSet) -> list[Composition]:
    """A few ways to write the tree as a function of a symmetric kernel, the innermost first."""
    return [] if has_bound(node) else list(islice(_compositions(node, region), _MAX_FOUND))


def _compositions(node: Node, region: FeasibleSet) -> Iterator[Composition]:
    whole = [part for part in mixed_parts(node) if coordinates_in(part) == coordinates_in(node)]
    tried: set[Form] = set()
    for part in whole[:_MAX_TRIED]:
        with suppress(Intractable):
            quantity = _quantity(part, region)
            if sides(quantity) != "xy" or quantity * (1 / unit(quantity)) in tried:  # Saves time only.
                continue
            tried.add(quantity * (1 / unit(quantity)))
            composition = in_terms_of(node, quantity, T, region, part)
            if not coordinates_in(composition.outer) and (symmetric := _symmetric(composition, region)):
                yield symmetric


def _symmetric(composition: Composition, region: FeasibleSet) -> Composition | None:
    """An even function of x − y is one of (x − y)²."""
    outer, inner = composition.outer, composition.inner
    if is_identical(inner, swapped(inner, region)).proved:
        return composition
    home, root = region.constants.with_axis(T, interior(HALF_LINE)), call("sqrt", Symbol(T))
    right, left = (substitute(outer, {T: side}) for side in (root, call("neg", root)))
    is_even = is_defined(left, home).proved and is_identical(normal(right, home), normal(left, home)).proved
    return replace(composition, outer=right, inner=inner**2) if is_even else None


def positive_squares(form: Form, region: FeasibleSet) -> list[tuple[Form, Form]] | None:
    """The wⱼ and gⱼ, if the form is a sum of wⱼgⱼ(x)gⱼ(y) with positive weights."""
    expansion = separated(form, region)
    weighted = None if expansion is None else squares(expansion, region)
    if weighted is None or not all(is_positive(weight, region).proved for weight, _ in weighted):
        return None
    return weighted


@metered(256)
def euclidean_features(squared: Form, region: FeasibleSet) -> list[tuple[Form, Form]] | None:
    """The wⱼ > 0 and gⱼ, if the form is the squared distance Σ wⱼ(gⱼ(x) − gⱼ(y))²."""
    if not (weighted := positive_squares(on_side(squared, "xy") * -HALF, region)):
        return None
    gaps = total(weight * (feature - swapped(feature, region)) ** 2 for weight, feature in weighted)
    return weighted if is_identical(normal(to_tree(gaps), region), squared).proved else None


def common_factor(form: Form) -> Form:
    """The product of the functions of one point that every term has."""
    first, *others = form.terms
    return term(f for f in first if sides(f[0]) in ("x", "y") and all(f in other for other in others))
