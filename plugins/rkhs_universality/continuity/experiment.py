"""The parameters of `universality.continuity`, and its result."""

import math
from typing import Annotated, Any, ClassVar

import numpy as np

from rkhs_studio.errors import InputError, blame
from rkhs_studio.formula.domain_parser import parse_domain
from rkhs_studio.formula.domains import FiniteSet
from rkhs_studio.formula.latex import tex
from rkhs_studio.formula.tree import number
from rkhs_studio.plugin.experiment import AnyDomain, DomainKernel, Experiment, from_text, param
from rkhs_studio.plugin.result import Result, Step, Verdict
from rkhs_studio.progress import Progress
from rkhs_universality.continuity.bound import Pair, random_member
from rkhs_universality.continuity.plots import continuity_plots
from rkhs_universality.region import ExactPoint, Region, region_of
from rkhs_universality.regularity import usable_kernel


def _point(text: str) -> FiniteSet:
    inside = text.strip()
    if "," in inside and inside.startswith("(") and inside.endswith(")") and ")" not in inside[:-1]:
        inside = inside[1:-1]
    try:
        found = parse_domain(f"{{({inside})}}")
    except InputError:
        found = None
    if not isinstance(found, FiniteSet) or len(found.exact) != 1:
        raise InputError(
            f"A point is its coordinates with commas between them, such as 0.5 or 0,1, not {text}."
        )
    return found


Place = Annotated[FiniteSet, from_text(_point)]


class Continuity(Experiment):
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

    def compute(self, progress: Progress) -> Result:
        region = region_of(self.domain)
        kernel, status = usable_kernel(self.kernel, self.domain)
        warnings: list[str] = []
        first = _within(region, self.x, "x", 0.35, warnings)
        second = _within(region, self.y, "y", 0.6, warnings)
        with blame("kernel"):
            pair = Pair(random_member(kernel, region, self.seed), first, second)
            difference, bound = self.norm * pair.difference, self.norm * pair.distance
        text = (
            f"|h(x) − h(y)| = {difference:.4g} is under its bound ‖h‖·d(x, y) = {bound:.4g}, "
            "which h* attains."
        )
        if bound == 0:
            text = "The sections at x and y are equal, so every function of the RKHS has h(x) = h(y)."
        values = {
            "difference": difference,
            "bound": bound,
            "distance": pair.distance,
            "kernel_status": status,
        }
        table = {
            "point": ["x", "y"],
            **region.columns(pair.points),
            "h": self.norm * pair.member(pair.points),
        }
        return Result(
            Verdict("bounded", "proof" if bound > 0 and "not proved" not in status else "numerical", text),
            values=values,
            tables={"points": table | {"extremal": self.norm * pair.extremal(pair.points)}},
            plots=lambda: continuity_plots(pair, region, self.norm),
            derivation=_steps(pair.distance, difference, bound),
            warnings=warnings,
        )


def _within(
    region: Region, given: FiniteSet | None, name: str, share: float, warnings: list[str]
) -> ExactPoint:
    """The point of the region nearest to the one given. Without one, a point so far along the diagonal."""
    low, high = np.array(region.window).T
    if given is not None and given.dimension != region.dimension:
        count = f"{region.dimension} coordinate{'s' * (region.dimension > 1)}"
        raise InputError(f"{name} must have {count} on this domain. Leave it empty to start afresh.", name)
    if isinstance(region.shape, FiniteSet):
        points = region.shape.points
        if given is None:
            outward = math.floor if share < 0.5 else math.ceil
            return region.shape.exact[outward(share * (len(points) - 1))]
        return region.shape.exact[np.square(points - given.points[0]).sum(axis=1).argmin()]
    if given is None:
        return tuple(number(float(f"{value:.15g}")) for value in low + share * (high - low))
    inside = np.clip(given.points[0], low, high)
    if (inside == given.points[0]).all():
        return given.exact[0]
    warnings.append(f"{name} lies outside the domain, so the nearest point of the domain was taken.")
    return tuple(map(number, inside.tolist()))


def _steps(distance: float, difference: float, bound: float) -> list[Step]:
    steps = [
        Step(
            "Distance",
            "The sections at $x$ and $y$ are $d$ apart, with $d^2 = k(x,x) + k(y,y) - 2k(x,y)$.",
            f"d = {tex(distance)}",
        ),
        Step(
            "Cauchy–Schwarz",
            r"$|h(x) - h(y)|$ is at most $\Vert h \Vert \, d$.",
            rf"{tex(difference)} \le {tex(bound)}",
        ),
    ]
    attained = r"h^* = \frac{\Vert h \Vert}{d} (k(\cdot,x) - k(\cdot,y))"
    return steps + [
        Step("Equality", "It holds for a multiple of the difference of the sections.", attained)
    ] * (bound > 0)
