"""Whether some functions, taken together, tell all points of a region apart."""

import math
from collections.abc import Iterable, Iterator
from itertools import combinations

from rkhs_studio.calculus.budget import Intractable
from rkhs_studio.calculus.form import PI, ZERO, Form, Monomial, exponent_of, term, total
from rkhs_studio.calculus.normal import differentiated, normal, substituted
from rkhs_studio.calculus.ranges import range_of
from rkhs_studio.calculus.region import Region, interior
from rkhs_studio.calculus.signs import is_nonnegative, is_nonzero, is_positive, signs
from rkhs_studio.calculus.writing import to_tree
from rkhs_studio.formula.domains import value_of
from rkhs_universality.check.continuous import is_continuous_on
from rkhs_universality.check.rules.parts import coefficients_of

_ONE_TO_ONE = ("log", "atan", "tanh", "erf", "asin", "atanh", "base")
_ANALYTIC = ("exp", "sin", "cos", "sinc", "tan", "atan", "tanh", "erf", "log", "atanh")
_MAX_ROUNDS = 12


def tell_points_apart(functions: Iterable[Form], region: Region) -> bool:
    """True proves that the continuous functions agree at no two points.

    It gathers whatever else two such points would have to agree in, until that is every coordinate.
    """
    names = {f"x{i + 1}" for i in range(region.dimension)}
    known = {name for name in names if region.axis(name).start == region.axis(name).stop}
    agreeing = set(functions)
    for _ in range(_MAX_ROUNDS + region.dimension):
        before = len(known), len(agreeing)
        rests = {total(part for part in form.summands() if part.variables - known) for form in agreeing} - {
            ZERO
        }
        rests |= set(_eliminated(rests, region))
        for form in rests:
            if len(unknown := form.variables - known) == 1 and is_strictly_monotone(
                form, min(unknown), region
            ):
                known |= unknown
        if known >= names:
            return True
        agreeing |= (
            rests
            | {inner for form in rests for inner in _unwrapped(form, region)}
            | set(_angles(rests, region))
        )
        if before == (len(known), len(agreeing)):
            break
    return False


def is_strictly_monotone(form: Form, name: str, region: Region) -> bool:
    """Whether a function is continuous, and is so in one coordinate, whatever the others are."""
    axis = region.axis(name)
    inside = region.with_axis(name, interior(axis))
    if not is_continuous_on(to_tree(form), region):
        return False
    try:
        found = signs(differentiated(form, name, inside), inside)
        if found in ({1}, {-1}):
            return True
        if found >= {-1, 1} or form.variables != {name} or not _is_analytic(form, inside):
            return False
        # An analytic function that is flat on some stretch is constant.
        first, last = (substituted(form, {name: normal(end)}) for end in (axis.start, axis.stop))
        return is_nonzero(last - first, region).proved
    except Intractable:
        return False


def _is_analytic(form: Form, region: Region) -> bool:
    return all(
        not part.args or not part.variables or part.name in _ANALYTIC
        or (part.name == "base" and is_nonzero(part.args[0], region).proved)
        for part in form.walk()
    )  # fmt: skip


def _eliminated(forms: set[Form], region: Region) -> Iterator[Form]:
    """Linear combinations with as few terms as Gauss–Jordan elimination leaves. Coordinates go last."""
    waiting, done = sorted(forms, key=lambda form: form.key), list[Form]()
    columns = {moving for form in forms for moving in coefficients_of(form)}
    for column in sorted(columns, key=lambda moving: (-len(term(moving).key), term(moving).key)):
        pivot = next(
            (form for form in waiting if is_nonzero(coefficients_of(form).get(column, ZERO), region).proved),
            None,
        )
        if pivot is not None:
            waiting.remove(pivot)
            waiting = [_cleared(form, pivot, column) for form in waiting]
            done = [*(_cleared(form, pivot, column) for form in done), pivot]
    for form in done:
        row = list(coefficients_of(form).items())
        if len(row) == 1 and is_nonzero(row[0][1], region).proved:
            yield term(row[0][0])
        elif row:
            yield form * (1 / form.ordered[0][1])


def _cleared(form: Form, pivot: Form, column: Monomial) -> Form:
    entry = coefficients_of(form).get(column)
    return form if entry is None else form * coefficients_of(pivot)[column] - pivot * entry


def _unwrapped(form: Form, region: Region) -> Iterator[Form]:
    """u, where the form is a one-to-one function of u."""
    if len(form.terms) == 1:
        monomial = form.ordered[0][0]
        if monomial and all(part.name == "exp" for part, _ in monomial):
            yield exponent_of(monomial)
        elif len(monomial) == 1:
            part, power = monomial[0]
            if part.name in _ONE_TO_ONE and (
                power % 2 == 1 or is_nonnegative(term([(part, 1)]), region).proved
            ):
                yield part.args[0]


def _angles(forms: set[Form], region: Region) -> Iterator[Form]:
    """Angles that their sine and cosine fix, because they move through less than a full turn."""
    atoms = {part for form in forms if (part := form.as_atom)}
    cosines = {part.args[0] for part in atoms if part.name == "cos"}
    angles = sorted(
        cosines & {part.args[0] for part in atoms if part.name == "sin"}, key=lambda form: form.key
    )
    yield from (angle for angle in angles if is_within_a_turn(angle, region))
    for first, second in combinations(angles[:8], 2):
        # Whole combinations are fixed up to full turns too, and Euclid's method finds a slow one.
        if len(first.variables) == 1 and first.variables == second.variables:
            for _ in range(20):
                rise, step = _rise(first, region), _rise(second, region)
                if not (math.isfinite(rise) and 1e-9 < abs(step) < math.inf):
                    break
                first, second = second, first - second * round(rise / step)
                if second.variables and is_within_a_turn(second, region):
                    yield second


def _rise(form: Form, region: Region) -> float:
    (name,) = form.variables or {"x1"}
    ends = (region.axis(name).start, region.axis(name).stop)
    first, last = (value_of(to_tree(substituted(form, {name: normal(end)}))) for end in ends)
    return last - first


def is_within_a_turn(angle: Form, region: Region) -> bool:
    low, high = range_of(angle, region).span
    return bool(math.isfinite(high - low)) and is_positive(PI * 2 - (high - low), region).proved
