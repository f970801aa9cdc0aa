"""Whether some functions, taken together, separate all points of a region."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations

from rkhs_studio.calculus import (
    FORM_PI,
    FORM_ZERO,
    Answer,
    FeasibleSet,
    Form,
    Monomial,
    exponent_of,
    is_defined,
    is_injective,
    is_nonnegative,
    is_nonzero,
    is_positive,
    normal,
    range_of,
    said_of,
    spend,
    substituted,
    term,
    to_tree,
    total,
)
from rkhs_studio.formula import MONOTONE, value_of
from rkhs_universality.parts import coefficients_of
from rkhs_universality.subalgebra import listed

_ONE_TO_ONE = (*MONOTONE, "base")
_MAX_ROUNDS = 12
#: Euclid's method runs in floats, to which a remainder this small is rounding.
_NEGLIGIBLE = 1e-9
_MAX_ANGLES, _MAX_DIVISIONS = 8, 20


def separate_points(functions: Sequence[Form], region: FeasibleSet) -> Answer:
    return Answer(
        lambda: f"no two points of the domain agree in {listed(functions, region)}",
        _fix_every_coordinate(set(functions), region),
    )


def _fix_every_coordinate(agreeing: set[Form], region: FeasibleSet) -> bool:
    """Gathers whatever else two points that agree in these functions would have to agree in."""
    names = {f"x{i + 1}" for i in range(region.dimension)}
    known = {name for name in names if region.axis(name).start == region.axis(name).stop}
    for _ in range(_MAX_ROUNDS + region.dimension):
        spend(len(agreeing))
        before = len(known), len(agreeing)
        rests = {total(part for part in form.summands() if part.variables - known) for form in agreeing}
        rests |= set(_eliminated(_in_order(rests), region))
        for form in _in_order(rests):
            unknown = form.variables - known
            if len(unknown) == 1 and is_injective(to_tree(form), min(unknown), region).proved:
                known |= unknown
        if known >= names:
            return True
        inner_forms = (inner for form in _in_order(rests) for inner in _unwrapped(form, region))
        agreeing |= rests | set(_angles(rests, region))
        agreeing |= {inner for inner in inner_forms if is_defined(to_tree(inner), region).proved}
        if before == (len(known), len(agreeing)):  # Saves time only.
            break
    return False


def _in_order(forms: set[Form]) -> list[Form]:
    return sorted(forms - {FORM_ZERO}, key=lambda form: form.key)


def _eliminated(waiting: list[Form], region: FeasibleSet) -> Iterator[Form]:
    """Linear combinations with as few terms as Gauss–Jordan elimination leaves. Coordinates go last."""
    done: list[Form] = []
    columns = {moving for form in waiting for moving in coefficients_of(form)}
    for column in sorted(columns, key=lambda moving: (-len(term(moving).key), term(moving).key)):
        pivot = next((form for form in waiting if column in coefficients_of(form)), None)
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


def _unwrapped(form: Form, region: FeasibleSet) -> Iterator[Form]:
    """u, where the form is a one-to-one function of u."""
    match form.ordered:
        case [(monomial, _)] if all(part.name == "exp" for part, _ in monomial):
            yield exponent_of(monomial)
        case [([(part, power)], _)] if part.name in _ONE_TO_ONE:
            if power % 2 == 1 or is_nonnegative(term([(part, 1)]), region).proved:
                yield part.args[0]


def _angles(forms: set[Form], region: FeasibleSet) -> Iterator[Form]:
    """Angles that their sine and cosine fix, because they move through less than a full turn."""
    atoms = {part for form in forms if (part := form.as_atom)}
    cosines, sines = ({part.args[0] for part in atoms if part.name == name} for name in ("cos", "sin"))
    angles = _in_order(cosines & sines)
    slow = (angle for pair in combinations(angles[:_MAX_ANGLES], 2) for angle in _remainders(*pair, region))
    return (angle for angle in (*angles, *slow) if is_within_a_turn(angle, region).proved)


def _remainders(first: Form, second: Form, region: FeasibleSet) -> Iterator[Form]:
    """Whole combinations are fixed up to full turns too, and Euclid's method finds a slow one."""
    if len(first.variables | second.variables) > 1:  # Saves time only.
        return
    for _ in range(_MAX_DIVISIONS):
        rise, step = (value_of(to_tree(_rise(form, region))) for form in (first, second))
        if not (abs(step) > _NEGLIGIBLE and math.isfinite(rise / step)):  # Saves time only.
            return
        first, second = second, first - second * round(rise / step)
        yield second


def _rise(form: Form, region: FeasibleSet) -> Form:
    name = min(form.variables, default="x1")
    start, stop = normal(region.axis(name).start), normal(region.axis(name).stop)
    return substituted(form, {name: stop}) - substituted(form, {name: start})


def is_within_a_turn(angle: Form, region: FeasibleSet) -> Answer:
    """A monotone angle moves by the difference of its ends, which is exact where its bounds are rounded."""
    statement = said_of(angle, region, r"moves through less than $2\pi$")
    low, high = range_of(angle, region)
    if not math.isfinite(high - low):
        return Answer(statement, proved=False)
    sweeps = [FORM_ZERO + (high - low)]
    if len(angle.variables) == 1 and is_injective(to_tree(angle), min(angle.variables), region).proved:
        rise = _rise(angle, region)
        sweeps = [rise, -rise]
    return Answer(statement, all(is_positive(FORM_PI * 2 - sweep, region).proved for sweep in sweeps))
