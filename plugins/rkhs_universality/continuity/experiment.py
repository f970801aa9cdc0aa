"""The parameters of `universality.continuity`, and its result."""

import math
from typing import Annotated, Any, ClassVar

import numpy as np
from flint import arb

from rkhs_studio.calculus import (
    ANYWHERE,
    Answer,
    Step,
    all_of,
    are_distinct,
    is_in_domain,
    is_positive,
    normal,
    parse_domain,
    unknown,
)
from rkhs_studio.errors import InputError, blame
from rkhs_studio.formula import (
    Axis,
    FiniteSet,
    Node,
    Point,
    balls,
    minus,
    number,
    point_balls,
    working_precision,
)
from rkhs_studio.kernels import Claim, SectionDistance, figure, is_psd, judge, upper_figure
from rkhs_studio.numerics import affordable_balls
from rkhs_studio.plugin import AnyDomain, DomainKernel, Experiment, Result, Verdict, from_text, param
from rkhs_studio.progress import Progress
from rkhs_universality.continuity.bound import Pair, random_member
from rkhs_universality.continuity.plots import continuity_plots
from rkhs_universality.parametrization import Parametrization, parametrization_of
from rkhs_universality.regularity import usable_kernel

#: The values that the distance, the difference and the referee take.
_BALL_VALUES = 25


def _point(text: str) -> FiniteSet:
    inside = text.strip()
    if "," in inside and inside.startswith("(") and inside.endswith(")") and ")" not in inside[:-1]:
        inside = inside[1:-1]
    try:
        domain = parse_domain(f"{{({inside})}}")
    except InputError:
        domain = None
    if not isinstance(domain, FiniteSet) or len(domain.exact) != 1:
        raise InputError(
            f"A point is its coordinates with commas between them, such as 0.5 or 0,1, not {text}."
        )
    return domain


Place = Annotated[FiniteSet, from_text(_point)]


class ContinuityExperiment(Experiment):
    """Shows how far a function of a given RKHS norm can move between two points, and which one does."""

    kernel: DomainKernel = param("gaussian(sigma=0.4)", "A continuous, positive semidefinite kernel.")
    domain: AnyDomain = param(
        "[-1,1]", "An interval, a box or a sphere in at most three dimensions, or a finite set."
    )
    x: Place | None = param(None, "The first point, as 0.5 or 0,1; on a sphere, its angles.", label="x")
    y: Place | None = param(None, "The second point.", label="y")
    norm: float = param(1.0, "The RKHS norm of h.", gt=0, le=1e100, slider=(0.1, 10), log=True)
    seed: int = param(0, "Picks h, a random combination of sections.", ge=0, le=2**32, slider=(0, 20))

    examples: ClassVar[dict[str, dict[str, Any]]] = {
        "Brownian motion: a square root": {"kernel": "min(x,y)", "domain": "[0,1]"},
        "A period apart, h cannot differ": {"kernel": "periodic(period=1)", "x": "-0.5", "y": "0.5"},
        "In the plane": {"kernel": "matern(nu=1.5, sigma=0.7)", "domain": "[-1,1]^2"},
    }
    lights: ClassVar[dict[str, tuple[str, ...]]] = {
        "Distance": ("bound/‖h‖·d(x, t)",),
        "Cauchy–Schwarz": ("function", "bound/|h(x) − h(t)|", "bound/‖h‖·d(x, t)"),
        "Equality": ("extremal", "bound/|h*(x) − h*(t)|"),
    }

    def compute(self, progress: Progress) -> Result:
        region = parametrization_of(self.domain)
        kernel, status = usable_kernel(self.kernel, self.domain, 6000 if region.dimension == 1 else 50_000)
        if affordable_balls(kernel) < _BALL_VALUES:
            raise InputError(
                "The kernel is too costly for ball arithmetic. Use shorter sums or fewer integrals.", "kernel"
            )
        warnings: list[str] = []
        first = _within(region, self.x, "x", 0.35, warnings)
        second = _within(region, self.y, "y", 0.6, warnings)
        with blame("kernel"):
            pair = Pair(random_member(kernel, region, self.seed), first, second)
            difference, bound = self.norm * pair.difference, self.norm * pair.distance
            if pair.squared_distance < 0:
                raise InputError(
                    "The kernel is not positive semidefinite: k(x,x) + k(y,y) < 2k(x,y) at these points."
                )
            verdict, steps = self._judged(pair, region)
        values = {"difference": difference, "bound": bound, "distance": pair.distance}
        if verdict.code == "undecided":
            return Result(verdict, values={**dict.fromkeys(values), "kernel_status": status})
        h, extremal = self.norm * pair.member(pair.points), self.norm * pair.extremal(pair.points)
        table = {"point": ["x", "y"], **region.columns(pair.points), "h": h, "extremal": extremal}
        return Result(
            verdict,
            values={**values, "kernel_status": status},
            tables={"points": table},
            plots=lambda: continuity_plots(pair, region, self.norm),
            derivation=steps,
            warnings=warnings,
            chosen=dict(zip("xy", pair.points.tolist(), strict=True)),
        )

    def _judged(self, pair: Pair, region: Parametrization) -> tuple[Verdict, list[Step]]:
        """The bound can be proved. The h drawn has its norm only to rounding, and is an estimate."""
        x, y = region.placed_exactly(pair.first), region.placed_exactly(pair.second)
        with working_precision(256):
            distance = pair.squared_distance.sqrt() if pair.squared_distance > 0 else arb(0)
            bound = distance * balls.ball(number(self.norm))
        inside = all_of("$x$ and $y$ are in the domain", *(is_in_domain(one, self.domain) for one in (x, y)))
        needed = [is_psd(self.kernel, self.domain), inside]
        drawn = f"the h that is drawn has |h(x) − h(y)| = {self.norm * pair.difference:.4g}"
        if distance > 0:
            digits = min(max(int(bound.rel_accuracy_bits() * math.log10(2)), 1), 6)
            most = upper_figure(bound, digits)
            text = f"|h(x) − h(y)| ≤ ‖h‖·d(x, y) ≤ {most}, and h* attains the first bound."
            evidence = f"{text.removesuffix('.')}; {drawn}."
        elif pair.distance > 0:
            needed.append(unknown("$d$ has an enclosure"))
            distance = arb("nan")
            text = f"|h(x) − h(y)| ≤ ‖h‖·d(x, y), which is about {self.norm * pair.distance:.4g}"
            evidence = f"{text}; {drawn}."
        else:
            needed.append(pair.has_equal_sections())
            text = "The sections at x and y are equal, so every function of the RKHS has h(x) = h(y)."
            drawn = ""
            evidence = (
                "No distance was found between the sections at x and y, so h(x) and h(y) seem to agree."
            )
        steps = _steps(distance, needed)
        if not all(condition.proved for condition in needed):
            return Verdict("bounded", "numerical", evidence), steps
        check = SectionDistance(self.kernel.scalar(self.domain.dimension), self.domain, x, y, distance)
        return judge(Claim("bounded", text, steps, [check], estimate=drawn)), steps


def _within(
    region: Parametrization, given: FiniteSet | None, name: str, share: float, warnings: list[str]
) -> Point:
    """The point of the region nearest to the one given. Without one, a point so far along the diagonal."""
    low, high = np.array(region.window).T
    if given is not None and given.dimension != region.dimension:
        count = f"{region.dimension} coordinates" if region.dimension > 1 else "1 coordinate"
        raise InputError(f"{name} must have {count} on this domain. Leave it empty to start afresh.", name)
    if isinstance(region.shape, FiniteSet):
        points = region.shape.exact
        if given is None:
            outward = math.floor if share < 0.5 else math.ceil
            return points[outward(share * (len(points) - 1))]
        nearest = _nearest_among(points, given.exact[0])
        is_moved = are_distinct(nearest, given.exact[0]).proved
    elif given is None:
        return tuple(number(float(f"{value:.15g}")) for value in low + share * (high - low))
    else:
        nearest = tuple(map(_nearest, region.shape.axes, given.exact[0]))
        is_moved = nearest != given.exact[0]
    if is_moved:
        warnings.append(f"{name} lies outside the domain, so the nearest point of the domain was taken.")
    return nearest


def _nearest_among(points: tuple[Point, ...], point: Point) -> Point:
    """Floats may not tell the points apart."""
    if point in points:
        return point
    with working_precision(256):
        squares = np.square(point_balls(points) - point_balls([point])).sum(axis=1)
        return points[min(range(len(points)), key=lambda i: squares[i].mid())]


def _nearest(axis: Axis, place: Node) -> Node:
    if is_positive(normal(minus(axis.start, place)), ANYWHERE).proved:
        return axis.start
    return axis.stop if is_positive(normal(minus(place, axis.stop)), ANYWHERE).proved else place


def _steps(distance: arb, conditions: list[Answer]) -> list[Step]:
    apart = Step(
        "Distance",
        f"The sections at $x$ and $y$ are $d$ apart in the RKHS, and here $d$ is "
        f"{figure(distance, 6) or 'unclear'}.",
        "d^2 = k(x,x) + k(y,y) - 2k(x,y)",
        conditions=conditions,
    )
    bounded = Step(
        "Cauchy–Schwarz",
        "$h(x) - h(y)$ is the inner product of $h$ with the difference of those sections.",
        r"|h(x) - h(y)| \le \Vert h \Vert \, d",
        [apart],
    )
    if not distance > 0:
        return [apart, bounded]
    attained = r"h^* = \frac{\Vert h \Vert}{d} (k(\cdot,x) - k(\cdot,y))"
    equality = Step("Equality", "It holds for a multiple of that difference.", attained, [bounded])
    return [apart, bounded, equality]
