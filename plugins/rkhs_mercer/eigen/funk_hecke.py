"""The Funk–Hecke formula: ∫κ(x·y) Y(y) dy = λₗ·Y(x) for each spherical harmonic Y of degree ℓ, where

    λₗ = |Sᵈ⁻²| ∫ κ(cos θ) Pₗ(cos θ) sinᵈ⁻²θ dθ  over [0, π].

The integrals cancel to many digits, so they are taken in high precision, by the tanh-sinh rule between kinks.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import islice, pairwise

import numpy as np
from flint import arb, ctx

from rkhs_mercer.cost import allows_balls
from rkhs_mercer.eigen.rotations import HEIGHT, HEIGHTS, profile_form
from rkhs_mercer.measure import inside, spike_candidates
from rkhs_studio.arrays import Array, Vector
from rkhs_studio.caches import cached
from rkhs_studio.calculus import (
    FORM_ONE,
    FORM_ZERO,
    SECOND,
    Approach,
    Form,
    Intractable,
    attempt,
    cannot_jump,
    is_identical,
    is_polynomial,
    limit,
    substituted,
    term,
    to_tree,
    variable,
)
from rkhs_studio.errors import InputError
from rkhs_studio.formula import (
    Call,
    Node,
    Symbol,
    as_balls,
    ball_values,
    balls,
    call,
    finite_values,
    midpoints,
    switches,
    variables,
    working_precision,
)
from rkhs_studio.numerics import breakpoints, gegenbauer, gegenbauer_coefficients, harmonic_count, sphere_area
from rkhs_studio.progress import Progress
from rkhs_studio.tolerances import AGREEMENT, SOLVER_ROUNDING

#: Each is tried when the one before leaves a wanted eigenvalue in its rounding.
PRECISIONS = (96, 256, 1100)
#: The bits that the sums lose.
_LOST = 24
_MAX_KINKS = 40
#: The limit on nodes times degrees, in one halving of the step.
_MAX_WORK = 1_500_000
_MAX_EXACT_DEGREE = 200
_FROM_BELOW = Approach(FORM_ONE, -1)


@dataclass(frozen=True, eq=False)
class Degrees:
    """The eigenvalue of each degree from 0 on."""

    dimension: int
    eigenvalues: Vector
    errors: Vector
    #: Where exact algebra shows the eigenvalue to be 0.
    is_zero: Array
    #: No eigenvalue of a higher degree exceeds this, if none is negative.
    later: float
    #: Whether that bound is only the errors of these degrees, so that more degrees would not lower it.
    is_exhausted: bool
    #: At least so much of ∫κ(x·y)² dy lies in higher degrees.
    rest: float
    bits: int
    #: Whether a higher precision would lower the errors.
    can_improve: bool

    @property
    def multiplicities(self) -> list[int]:
        return [harmonic_count(self.dimension, degree) for degree in range(len(self.eigenvalues))]

    @property
    def is_resolved(self) -> Array:
        return np.asarray(self.errors < 0.1 * abs(self.eigenvalues))


@dataclass(frozen=True)
class PolynomialPart:
    """The even or the odd part of κ, where that is a polynomial Σ cₗPₗ(t)."""

    parity: int
    #: The cₗ, up to the last that is not 0.
    coefficients: tuple[Form, ...]

    @property
    def first_missing(self) -> int:
        """From this degree on, every one of this parity has the eigenvalue 0."""
        return len(self.coefficients) + 1 if self.coefficients else self.parity

    def lacks(self, degree: int) -> bool:
        return degree % 2 == self.parity and (degree >= self.first_missing or not self.coefficients[degree])


@cached(64)
def polynomial_parts(profile: Node, dimension: int) -> tuple[PolynomialPart, ...]:
    """Pₗ has the parity of ℓ, and is orthogonal to every polynomial of a lower degree."""
    if (form := profile_form(profile)) is None:
        return ()
    parts = (attempt(SECOND, partial(_part, form, parity, dimension)) for parity in (0, 1))
    return tuple(filter(None, parts))


def _part(form: Form, parity: int, dimension: int) -> PolynomialPart:
    mirrored = substituted(form, {HEIGHT.name: -variable(HEIGHT.name)}, HEIGHTS)
    part = (form + mirrored * (-1) ** parity) * Fraction(1, 2)
    polynomial = part.where(lambda monomial: is_polynomial(term(monomial)))
    if not is_identical(part, polynomial).proved:
        raise Intractable
    powers: dict[int, Form] = {}
    for monomial, value in polynomial.terms.items():
        degree = int(sum(power for atom, power in monomial if atom.variables))
        powers[degree] = powers.get(degree, FORM_ZERO) + term(
            [f for f in monomial if not f[0].variables], value
        )
    if (highest := max(powers, default=-1)) > _MAX_EXACT_DEGREE:
        raise Intractable
    in_order = [powers.get(degree, FORM_ZERO) for degree in range(highest + 1)]
    return PolynomialPart(parity, tuple(gegenbauer_coefficients(dimension, in_order)))


#: Sliders ask for the same integrals again. The progress is no part of the question.
@cached(32)
def _remembered(*_: object) -> list[Degrees]:
    return []


def degrees_of(profile: Node, dimension: int, highest: int, bits: int, progress: Progress) -> Degrees:
    """The eigenvalues up to a degree, to about 2⁻ᵇⁱᵗˢ of the largest."""
    if not (known := _remembered(profile, dimension, highest, bits)):
        known.append(_degrees(profile, dimension, highest, bits, progress))
    return known[0]


def _degrees(profile: Node, dimension: int, highest: int, bits: int, progress: Progress) -> Degrees:
    with working_precision(bits):
        integrals, gaps, can_improve = _integrals(profile, dimension, highest, progress)
        (*eigenvalues, square), (*errors, square_error) = integrals, gaps
        parts = polynomial_parts(profile, dimension)
        is_zero = np.array([any(part.lacks(degree) for part in parts) for degree in range(highest + 1)])
        # The later degrees share what these leave of the trace, and of the sum of the squared eigenvalues.
        counts = np.array([harmonic_count(dimension, degree) for degree in range(highest + 2)], object)
        least = np.array([(value - error).max(0) for value, error in zip(eigenvalues, errors, strict=True)])
        area, top = sphere_area(dimension), _near_diagonal(profile)
        by_trace = (area * top - counts[:-1] @ least).abs_upper() / counts[-1]
        by_squares = (area * (square + square_error) - counts[:-1] @ (least * least)).abs_upper() / counts[-1]
        later = float(by_trace.min(by_squares.sqrt()).upper())
        most = abs(integrals[:-1]) + gaps[:-1]
        rest = float((square - square_error - counts[:-1] @ (most * most) / area).lower().max(0))
        is_exhausted = by_trace * counts[-1] < 8 * counts[:-1] @ np.array(errors)
    if len(parts) == 2 and all(part.first_missing <= highest + 2 for part in parts):
        later = 0.0
    values, doubts = (np.where(is_zero, 0, midpoints(np.array(row))) for row in (eigenvalues, errors))
    if not np.isfinite(values).all():
        raise InputError("The formula is too large on the sphere: its integrals overflow.")
    doubts += np.where(is_zero, 0, np.spacing(abs(values)))
    return Degrees(dimension, values, doubts, is_zero, later, is_exhausted, rest, bits, can_improve)


def _near_diagonal(profile: Node) -> arb:
    """κ(1) or, where that is known, the limit from below: no eigenvalue has a share in a jump like (x==y)."""
    if cannot_jump(profile) or (below := attempt(SECOND, lambda: limit(profile, _FROM_BELOW))) is None:
        return arb(_values(profile, as_balls([1]))[0])
    return balls.ball(to_tree(below))


def _integrals(profile: Node, dimension: int, highest: int, progress: Progress) -> tuple[Array, Array, bool]:
    """The λₗ and then ∫κ², their errors, and whether those are the rounding of this precision."""
    cuts = _cuts(profile)
    reach = math.asinh(ctx.prec * math.log(2) / math.pi)
    totals, earlier_gap = np.full(highest + 4, arb(0)), math.inf
    first = max(3, math.ceil(math.log2(highest / 4 + 1)))
    for level in range(first, 20):
        progress.update(min((level - first) / 6, 1), f"Eigenvalues at {ctx.prec} bits")
        # Each halving of the step adds the odd places.
        last = int(reach * 2**level)
        places = np.arange(-last, last + 1)
        places = places if level == first else places[places % 2 == 1]
        added = _sums(profile, dimension, highest, *_nodes(cuts, as_balls(places / 2**level))) / 2**level
        gaps, totals = abs(totals / 2 - added)[:-2], totals / 2 + added
        size, noise = totals[-2:]
        rounding = size * arb(2) ** (_LOST - ctx.prec)
        gap = max(part.mid() for part in gaps[:-1])
        is_settled = gap <= rounding + noise
        is_stalled = earlier_gap < AGREEMENT * size and gap > earlier_gap / 100
        if level > first and (is_settled or is_stalled or len(places) * len(cuts) * highest > _MAX_WORK):
            break
        earlier_gap = gap
    # Unless they have settled, two steps can agree on one degree by chance.
    errors = gaps + rounding + noise + (0 if is_settled else 4 * gap)
    errors[-1] = gaps[-1] + totals[-3] * (rounding + noise) / (size if size > 0 else 1)
    return totals[:-2], errors, bool(is_settled) and allows_balls(profile)


def _nodes(cuts: list[arb], places: Array) -> tuple[Array, Array]:
    """The angles and the weights of the tanh-sinh rule between each two cuts, for a step of 1."""
    rising = np.frompyfunc(arb.exp, 1, 1)(places)
    growth = np.frompyfunc(arb.exp, 1, 1)((rising - 1 / rising) * (arb.pi() / 2))
    shares = growth / (1 + growth)
    weights = (rising + 1 / rising) * shares / (1 + growth) * (arb.pi() / 2)
    spans = [(start, stop - start) for start, stop in pairwise(cuts)]
    angles = np.concatenate([shares * length + start for start, length in spans])
    return np.frompyfunc(arb.mid, 1, 1)(angles), np.concatenate([weights * length for _, length in spans])


def _sums(profile: Node, dimension: int, highest: int, angles: Array, weights: Array) -> Array:
    """The rule's values of each λₗ, of ∫κ², of ∫|κ| and of the integral of κ's own error.

    The angles lie in [0, π/2], and each stands for π − θ too.
    """
    middle = np.frompyfunc(arb.mid, 1, 1)
    weights = weights * np.frompyfunc(arb.sin, 1, 1)(angles) ** (dimension - 2) * sphere_area(dimension - 1)
    with working_precision(2 * ctx.prec + 32):  # 1 − cos θ is about θ².
        heights = middle(np.frompyfunc(arb.cos, 1, 1)(angles))
        north, south = _values(profile, heights), _values(profile, -heights)
    noise = weights @ (np.frompyfunc(arb.rad, 1, 1)(north) + np.frompyfunc(arb.rad, 1, 1)(south))
    north, south = middle(north), middle(south)
    sizes = weights * (abs(north) + abs(south))
    size, square = sizes.sum(), weights @ (north * north + south * south)
    matters = sizes > (size * arb(2) ** -ctx.prec).mid()
    parts = [(weights * (north + south * way))[matters] for way in (1, -1)]
    polynomials = islice(gegenbauer(dimension, middle(heights[matters] + 0)), highest + 1)
    sums = [arb(parts[degree % 2] @ polynomial) for degree, polynomial in enumerate(polynomials)]
    return np.asarray(middle(np.array([*sums, square, size, noise])))


def _values(profile: Node, heights: Array) -> Array:
    if not allows_balls(profile):
        floats = finite_values(profile, {HEIGHT.name: midpoints(heights)})
        return np.array([arb(value, SOLVER_ROUNDING * abs(value)) for value in floats.tolist()])
    values = np.broadcast_to(_shared_values(profile, {HEIGHT: heights}), heights.shape).copy()
    for i in (i for i, value in enumerate(values) if not value.is_finite()):
        values[i] = ball_values(profile, {HEIGHT.name: heights[i : i + 1]})[0]  # This takes limits.
        if not values[i].is_finite():
            raise InputError(
                f"The formula has no finite value at an angle of {float(heights[i].acos()):.6g}."
            )
    return values


def _shared_values(node: Node, known: dict[Node, Array]) -> Array:
    """Each distinct part is evaluated once: a deep network's kernel repeats its layers many times."""
    if node not in known:
        if isinstance(node, Call) and variables(node):
            parts = {
                f"part {i}": _shared_values(arg, known) for i, arg in enumerate(node.args) if variables(arg)
            }
            args = (Symbol(f"part {i}") if variables(arg) else arg for i, arg in enumerate(node.args))
            known[node] = ball_values(call(node.name, *args), parts)
        else:
            known[node] = ball_values(node, {HEIGHT.name: known[HEIGHT]})
    return known[node]


def _cuts(profile: Node) -> list[arb]:
    """The angles from 0 to π/2 at which κ(t) or κ(−t) may have a kink or a spike."""
    kinks = np.array(breakpoints(profile, -1, 1))
    kinks = kinks[abs(abs(kinks) - 0.5) < 0.5 - SOLVER_ROUNDING]
    if len(kinks) > _MAX_KINKS:
        raise InputError(f"The formula has more than {_MAX_KINKS} kinks or jumps on the sphere.")
    spikes = inside(abs(spike_candidates(profile, -1, 1)), AGREEMENT, 1 - AGREEMENT)
    heights: dict[float, arb] = {}
    for height in [*(abs(_polished(profile, kink)) for kink in kinks.tolist()), *map(arb, spikes.tolist())]:
        heights.setdefault(round(float(height), 13), height)
    return [arb(0), *(heights[key].acos().mid() for key in sorted(heights, reverse=True)), arb.pi() / 2]


def _polished(profile: Node, kink: float) -> arb:
    """The place of a kink to the working precision, by the secant method on the switch that makes it."""
    for switch in switches(profile):
        ends = [arb(kink - SOLVER_ROUNDING), arb(kink + SOLVER_ROUNDING)]
        values = [balls.ball(switch, {HEIGHT.name: end}) for end in ends]
        if values[0] * values[1] < 0:
            while len(ends) < 14 and values[-1] != 0 and values[-1] != values[-2]:
                ends.append((ends[-1] - values[-1] * (ends[-1] - ends[-2]) / (values[-1] - values[-2])).mid())
                values.append(balls.ball(switch, {HEIGHT.name: ends[-1]}))
            return ends[-1] if abs(ends[-1] - kink) < SOLVER_ROUNDING else arb(kink)
    return arb(kink)
