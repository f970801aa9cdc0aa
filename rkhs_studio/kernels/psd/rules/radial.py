"""The profile φ of a kernel φ(‖x − y‖), cut into its smooth pieces."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from rkhs_studio.calculus.algebra.defined import cannot_jump, is_defined
from rkhs_studio.calculus.algebra.factoring import is_identical
from rkhs_studio.calculus.algebra.form import FORM_ZERO, Form, term, total, variable
from rkhs_studio.calculus.algebra.functions import power
from rkhs_studio.calculus.algebra.normal import substituted
from rkhs_studio.calculus.algebra.profiles import T
from rkhs_studio.calculus.algebra.region import ANYWHERE, FeasibleSet
from rkhs_studio.calculus.algebra.signs import is_nonzero, is_positive, weak_sign
from rkhs_studio.calculus.algebra.writing import to_tree
from rkhs_studio.calculus.budget import Undefined
from rkhs_studio.formula.domains import Axis, value_of
from rkhs_studio.formula.tree import INFINITY, substitute

RADIUS = variable(T)
POSITIVE_SPECTRUM = (
    "the spectral density is positive on an open set, where no sum of distinct waves vanishes throughout."
)
_MAX_JOINTS = 4
_SWITCHES = ("abs", "sign", "zero")


@dataclass(frozen=True)
class Piece:
    """φ on the open interval from `start` to `stop`, which is None for infinity."""

    form: Form
    start: Form
    stop: Form | None
    region: FeasibleSet


@dataclass(frozen=True)
class Radial:
    """A profile that is continuous at the joints of its pieces, in so many dimensions."""

    profile: Form
    pieces: tuple[Piece, ...]
    dimension: int


def at(form: Form, radius: Form) -> Form:
    return substituted(form, {T: radius})


def _root(switch: Form) -> Form | None:
    """The positive zero of a + b·tⁿ."""
    moving = switch.where(lambda monomial: T in term(monomial).variables)
    if (degree := dict(moving.ordered[0][0]).get(RADIUS.atoms[0], 0)) <= 0:
        return None
    slope = total(term([*m, (RADIUS.atoms[0], -degree)], value) for m, value in moving.terms.items())
    ratio = (moving - switch) * power(slope, -1, ANYWHERE)
    # A slope that is 0 in disguise gives a ratio that is positive wherever it has a value, which is nowhere.
    if ratio.variables or not (is_nonzero(slope, ANYWHERE).proved and is_positive(ratio, ANYWHERE).proved):
        return None
    return power(ratio, 1 / Fraction(degree), ANYWHERE)


def _piece(profile: Form, start: Form, stop: Form | None, positives: list[Form]) -> Piece:
    region = FeasibleSet({T: Axis(to_tree(start), INFINITY if stop is None else to_tree(stop), False, False)})
    region = region.assuming(RADIUS - start, True)
    region = region if stop is None else region.assuming(stop - RADIUS, True)
    for form in filter(None, positives):
        region = region.assuming(form, True)
    return Piece(substituted(profile, {}, region), start, stop, region)


def _agrees(profile: Form, piece: Piece, radius: Form) -> bool:
    """Where the piece is 0/0, the profile must be built without jumps, so that it takes the limit."""
    if radius and not is_defined(substitute(to_tree(piece.form), {T: to_tree(radius)}), ANYWHERE).proved:
        return False  # The algebra takes 0·tan(π/2) for 0.
    try:
        return is_identical(at(profile, radius), at(piece.form, radius)).proved
    except Undefined:
        return not radius and cannot_jump(to_tree(profile))


def in_pieces(profile: Form, dimension: int) -> Radial | None:
    switches = [part.args[0] for part in profile.walk() if part.name in _SWITCHES and part.variables == {T}]
    roots = {switch: root for switch in dict.fromkeys(switches) if (root := _root(switch))}
    joints = sorted(dict.fromkeys(roots.values()), key=lambda root: value_of(to_tree(root)))
    if len(joints) > _MAX_JOINTS:
        return None
    if not all(is_positive(right - left, ANYWHERE).proved for left, right in pairwise(joints)):
        return None
    pieces = []
    for i, (start, stop) in enumerate(zip([FORM_ZERO, *joints], [*joints, None], strict=True)):
        # A switch has its sign at 0 up to its root, and the other sign beyond.
        positives = [
            switch * weak_sign(at(switch, FORM_ZERO), ANYWHERE) * (-1 if root in joints[:i] else 1)
            for switch, root in roots.items()
        ]
        pieces.append(_piece(profile, start, stop, positives))
    all_fit = all(_fits(profile, piece) for piece in pieces)
    return Radial(profile, tuple(pieces), dimension) if all_fit else None


def _fits(profile: Form, piece: Piece) -> bool:
    """Whether the piece is smooth, and runs into the profile's values at its ends."""
    tree = to_tree(piece.form)
    if not cannot_jump(tree) or any(part.name == "abs" and part.variables for part in piece.form.walk()):
        return False
    ends = [end for end in (piece.start, piece.stop) if end is not None]
    return is_defined(tree, piece.region).proved and all(_agrees(profile, piece, end) for end in ends)
