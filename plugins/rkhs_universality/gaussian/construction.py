"""From the target f to g = f/w, to a polynomial p near g, to h = w·p, for w = exp(−‖x‖²/2σ²)."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise

import numpy as np
from flint import arb, arb_poly

from rkhs_studio.arrays import Array, Matrix, Vector
from rkhs_studio.errors import InputError
from rkhs_studio.formula import (
    TWO,
    Node,
    Span,
    Symbol,
    as_balls,
    ball_values,
    balls,
    call,
    coordinates,
    minus,
    number,
    require_affordable,
    taylor,
    variables,
    working_precision,
)
from rkhs_studio.numerics import chebyshev_points
from rkhs_studio.progress import Progress
from rkhs_universality.gaussian.polynomials import FLOATS_FAIL, minimax_powers, require_balls, taylor_powers
from rkhs_universality.indices import Index, factorial, multi_indices
from rkhs_universality.mesh import Mesh, target_mesh
from rkhs_universality.parametrization import Parametrization, field

#: The largest ‖x‖²/2σ² for which g still fits in a float.
_MAX_EXPONENT = 600
_LAGRANGE_PIECES = 16


@dataclass(frozen=True, eq=False)
class Construction:
    """`powers[α]` is the coefficient of (x − origin)^α in p."""

    target: Node
    mesh: Mesh
    sigma: float
    origin: tuple[float, ...]
    powers: Array

    @property
    def degree(self) -> int:
        return len(self.powers) - 1

    @cached_property
    def indices(self) -> list[Index]:
        return list(multi_indices(len(self.origin), self.degree))

    @cached_property
    def norm_terms(self) -> list[arb]:
        """c_α² σ^(2|α|) α!, whose sum is ‖h‖²."""
        with working_precision(128):
            variance = balls.ball(number(self.sigma)) ** 2
            return [self.powers[a] * self.powers[a] * variance ** sum(a) * factorial(a) for a in self.indices]

    @property
    def norm_squared(self) -> arb:
        with working_precision(128):
            return sum(self.norm_terms, arb(0))

    @cached_property
    def lifted(self) -> Node:
        return lifted(self.target, self.sigma, self.origin)

    def weight(self, points: Matrix) -> Vector:
        return np.asarray(np.exp(-np.square((points - self.origin) / self.sigma).sum(axis=1) / 2))

    def gap(self, points: Matrix) -> Vector:
        """g − p."""
        if self.needs_balls:
            return self._precise_gap(points)
        return field(self.lifted)(points) - _polynomial(self._floats, points - self.origin)

    def residual(self, points: Matrix) -> Vector:
        """f − h."""
        return self.weight(points) * self.gap(points)

    @cached_property
    def needs_balls(self) -> bool:
        """Whether the terms of g − p cancel so far that floats would lose the error."""
        points = self.mesh.points
        offsets, weights, lifted = points - self.origin, self.weight(points), field(self.lifted)(points)
        with np.errstate(all="ignore"):
            sizes = _polynomial(abs(self._floats), abs(offsets))
            gaps = abs(lifted - _polynomial(self._floats, offsets))
            return not all((gaps * w).max() > FLOATS_FAIL * (sizes * w).max() for w in (1, weights))

    @cached_property
    def searched(self) -> tuple[Mesh, Vector]:
        """The mesh on which errors are sought, and g − p on it."""
        mesh = self.mesh
        if self.needs_balls and len(self.origin) == 1:
            # The target's kinks and spikes stay, and the even grid between them goes.
            low, high = mesh.region.window[0]
            grid = target_mesh(self.target, mesh.region)[0].axes[0]
            rough = np.setdiff1d(grid, np.linspace(low, high, 513))
            mesh = Mesh(mesh.region, [chebyshev_points(8 * self.degree + 129, low, high)]).refined([rough])
        return mesh, self.gap(mesh.points)

    @cached_property
    def error(self) -> float:
        mesh, gaps = self.searched
        return mesh.largest(self.residual, gaps * self.weight(mesh.points), 3 if self.needs_balls else 20)

    @cached_property
    def bound(self) -> float:
        """max |g − p|, which the proof takes for the error."""
        mesh, gaps = self.searched
        return max(mesh.largest(self.gap, gaps, 3 if self.needs_balls else 20), self.error)

    @cached_property
    def _floats(self) -> Array:
        return self.powers.astype(float)

    def _precise_gap(self, points: Matrix) -> Vector:
        require_balls(self.lifted, self.degree, len(self.origin))
        with working_precision(_bits(self.degree)):
            places = as_balls(points)
            offsets = places - [balls.ball(number(start)) for start in self.origin]
            if len(self.origin) == 1:
                values = np.frompyfunc(arb_poly(self.powers.tolist()), 1, 1)(offsets[:, 0])
            else:
                # The points of a mesh share their second coordinates, and so their polynomials in the first.
                rows = [arb_poly(row.tolist()) for row in self.powers]
                _, firsts, which = np.unique(points[:, 1], return_index=True, return_inverse=True)
                lines = [arb_poly([row(second) for row in rows]) for second in offsets[firsts, 1]]
                values = np.array([lines[i](at) for i, at in zip(which, offsets[:, 0], strict=True)])
            gaps = ball_values(self.lifted, coordinates("x", places)) - values
            return np.array([0.0 if gap.contains(0) else float(gap) for gap in gaps])


def _polynomial(powers: Array, offsets: Matrix) -> Vector:
    if powers.ndim == 1:
        return np.asarray(np.polynomial.polynomial.polyval(offsets[:, 0], powers))
    return np.asarray(np.polynomial.polynomial.polyval2d(offsets[:, 0], offsets[:, 1], powers))


def _bits(degree: int) -> int:
    return 192 + 16 * degree


def lifted(target: Node, sigma: float, origin: tuple[float, ...]) -> Node:
    """g = f·exp(‖x − origin‖²/2σ²)."""
    squares = (call("pow", minus(Symbol(f"x{i + 1}"), number(at)), TWO) for i, at in enumerate(origin))
    spread = call("mul", TWO, call("pow", number(sigma), TWO))
    return call("mul", target, call("exp", call("div", call("add", *squares), spread)))


def _largest_exponent(region: Parametrization, sigma: float, origin: tuple[float, ...]) -> float:
    reach = [max(at - low, high - at) for (low, high), at in zip(region.window, origin, strict=True)]
    ratio = math.hypot(*reach) / sigma
    return ratio * ratio / 2


def construct(
    target: Node,
    region: Parametrization,
    sigma: float,
    degree: int,
    method: str,
    origin: float | None,
    progress: Progress,
) -> Construction:
    """Without an `origin` it is 0, or the middle of a domain that lies away from 0 where 0 will not do."""
    mesh, values = target_mesh(target, region)
    require_affordable(target, region.window, 600 * degree, size="the degree")
    mesh = mesh.refined([chebyshev_points(2 * degree + 3, *side) for side in region.window])
    origins = [(origin or 0.0,) * region.dimension]
    if origin is None and not all(low < 0 < high for low, high in region.window):
        origins.append(tuple((low + high) / 2 for low, high in region.window))
    room = _MAX_EXPONENT - math.log(max(abs(values).max(), 1))
    if not (origins := [at for at in origins if _largest_exponent(region, sigma, at) <= room]):
        message = "g = f·exp(‖x‖²/2σ²) overflows on this domain. Choose a larger sigma or a smaller domain."
        raise InputError(message, "sigma")
    with working_precision(_bits(degree)):
        for at in origins:
            node = lifted(target, sigma, at)
            if method == "minimax":
                return Construction(target, mesh, sigma, at, minimax_powers(node, mesh, at, degree, progress))
            if (powers := taylor_powers(node, at, degree)) is not None:
                return Construction(target, mesh, sigma, at, powers)
    where = ", ".join(f"{at:g}" for at in origins[-1])
    raise InputError(
        f"The function has no Taylor series at x = {where} that the studio can find: "
        "it must be smooth there. Choose the method minimax, or another origin.",
        "method",
    )


def taylor_bound(made: Construction) -> float | None:
    """Lagrange's bound on |g − p| for the Taylor polynomial, if g is smooth enough on the domain.

    For a constant f, g is a multiple of exp(u) with u = ‖x‖²/2σ², and the remainder in u is the sharper.
    """
    with working_precision(128):
        if not variables(made.target):
            reach = arb(_largest_exponent(made.mesh.region, made.sigma, made.origin))
            order = made.degree // 2 + 1
            return float(abs(balls.ball(made.target)) * reach.exp() * reach**order / arb.fac_ui(order))
        if len(made.origin) > 1:
            return None
        origin, (low, high) = made.origin[0], made.mesh.region.window[0]
        ends = map(Fraction, np.linspace(min(low, origin), max(high, origin), _LAGRANGE_PIECES + 1))
        series = [taylor(made.lifted, "x1", Span(*piece).ball(), made.degree + 2) for piece in pairwise(ends)]
        if not all(series):
            return None
        largest = max(abs(terms[-1]).upper() for terms in series if terms)
        return float(largest * arb(max(origin - low, high - origin)) ** (made.degree + 1))
