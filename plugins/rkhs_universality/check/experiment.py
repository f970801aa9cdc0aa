"""The parameters of `universality.check`, and its result."""

import math
from typing import Any, ClassVar

from rkhs_studio.calculus import Step, in_order
from rkhs_studio.errors import InputError, blame
from rkhs_studio.formula import Domain, Formula, Node, Simplex, coordinates
from rkhs_studio.kernels import (
    Check,
    Claim,
    DependentSections,
    Dimension,
    IndependentSections,
    Semidefinite,
    judge,
    objection_to,
)
from rkhs_studio.plugin import AnyDomain, DomainKernel, Experiment, Result, Tone, Verdict, param
from rkhs_studio.progress import Progress
from rkhs_universality.check.decision import decided
from rkhs_universality.check.floor import Floor, floor_of
from rkhs_universality.check.plots import check_plots
from rkhs_universality.finding import Obstruction, UniversalityFinding
from rkhs_universality.parametrization import as_finite_set
from rkhs_universality.spelling import expand_sums

_LONGEST_TARGET, _MAX_PLACES = 30, 4


class CheckExperiment(Experiment):
    """Decides by theorems whether a kernel's RKHS comes uniformly near every continuous function."""

    kernel: DomainKernel = param("gaussian(sigma=0.4)", "The kernel k(x, y).")
    domain: AnyDomain = param(
        "[-1,1]", "A compact set: an interval, a box, a sphere or finitely many points."
    )

    examples: ClassVar[dict[str, dict[str, Any]]] = {
        "Worked example: three points": {"kernel": "(1+x*y)^2", "domain": "{-1,0,1}"},
        "Worked example: 1+xy": {"kernel": "1+x*y"},
        "One point too many": {"kernel": "(1+x*y)^2", "domain": "{-1,0,1,2}"},
        "Pinned at 0": {"kernel": "min(x,y)", "domain": "[0,1]"},
        "Only even functions": {"kernel": "cosh(x*y)"},
        "Periodic, on less than a period": {"kernel": "periodic(period=2.5)"},
        "A sum has no interactions": {"kernel": "exp(-(x1-y1)^2) + exp(-(x2-y2)^2)", "domain": "[-1,1]^2"},
        "On the sphere": {"kernel": "exp(dot(x,y))", "domain": "sphere(3)"},
    }
    lights: ClassVar[dict[str, tuple[str, ...]]] = {
        "Exponential": ("kernel",),
        "Stone–Weierstrass": ("approximation", "error"),
        "Error floor": ("target",),
    }

    def compute(self, progress: Progress) -> Result:
        if isinstance(self.domain, Simplex):
            advice = f"A kernel that is universal on [0,1]^{self.domain.size} is so on the simplex too."
            raise InputError(f"The domain must be a box, a sphere or a finite set. {advice}", "domain")
        with blame("kernel"):
            tree = self.kernel.scalar(self.domain.dimension)
            finding = decided(self.kernel, self.domain, progress)
            floor = floor_of(finding.obstruction, self.domain) if finding.obstruction else None
            steps = _steps(finding, floor)
            verdict, is_upheld = _judged(finding, steps, floor, tree, self.domain)
        if not is_upheld:
            steps, floor = [Step("Withdrawn", "The referee's checks disagree with the rules.")], None
            finding = UniversalityFinding("undecided", verdict.text, tuple(steps))
        values: dict[str, Any] = {"dimension": finding.dimension, "error_floor": None, "target": None}
        tables: dict[str, Any] = {
            "proof": {
                "rule": [step.rule for step in steps],
                "text": [step.sentence for step in steps],
                "formula": [step.formula for step in steps],
            }
        }
        if floor and (obstruction := finding.obstruction):
            values |= {"error_floor": floor.height, "target": floor.text}
            columns = {"weight": obstruction.shares, "target": floor.values}
            tables["witness"] = coordinates("x", obstruction.points) | columns
        if features := finding.features:
            values |= {"rank": finding.dimension, "determinant": features.determinant}
            numbered = enumerate(features.names, 1)
            names = (f"φ{j} = {name}" if " " not in name else f"φ{j}" for j, name in numbered)
            by_name = dict(zip(names, features.values.T, strict=True))
            tables["features"] = coordinates("x", features.points) | by_name
        return Result(
            verdict,
            values=values,
            tables=tables,
            plots=lambda: check_plots(expand_sums(tree), self.domain, finding, floor),
            derivation=steps,
            offers={"function": floor.text} if floor and floor.text else None,
        )


def _judged(
    finding: UniversalityFinding, steps: list[Step], floor: Floor | None, kernel: Node, domain: Domain
) -> tuple[Verdict, bool]:
    """The verdict, and whether the values that go with it stand. An undecided one may have a dimension."""
    if finding.code == "undecided":
        is_upheld = finding.dimension is None or not objection_to(steps, _checks(finding, kernel, domain))
        return Verdict.undecided(finding.text), is_upheld
    tone: Tone = "yes" if finding.code == "universal" else "no"
    estimate = _estimate(finding.obstruction, floor) if finding.obstruction and floor else ""
    checks = _checks(finding, kernel, domain)
    verdict = judge(Claim(finding.code, finding.text, steps, checks, tone, estimate))
    return verdict, verdict.basis == "proof"


def _checks(finding: UniversalityFinding, kernel: Node, domain: Domain) -> list[Check]:
    is_universal, domain = finding.code == "universal", as_finite_set(domain) or domain
    checks: list[Check] = [
        IndependentSections(kernel, domain) if is_universal else Semidefinite(kernel, domain)
    ]
    if finding.dimension is not None and (is_universal or finding.dimension < math.inf):
        checks.append(Dimension(kernel, domain, finding.dimension, finding.dimension, is_universal))
    elif finding.most is not None:
        checks.append(Dimension(kernel, domain, 0, finding.most))
    if obstruction := finding.obstruction:
        exact, weights = obstruction.exact, obstruction.weights
        checks += obstruction.checks or [DependentSections(kernel, domain, exact, weights)]
    return checks


def _steps(finding: UniversalityFinding, floor: Floor | None) -> list[Step]:
    """An obstruction with a summary is the reason for the verdict. Any other only illustrates it."""
    steps, obstruction = list(finding.steps), finding.obstruction
    if obstruction and (obstruction.summary or obstruction.is_exact):
        steps.append(obstruction.step)
    if obstruction and floor and floor.figure:
        is_short = floor.text is not None and len(floor.text) <= _LONGEST_TARGET
        target = f"$f = {Formula(str(floor.text)).latex}$" if is_short else "the target $f$ that is plotted"
        text = (
            r"So the points $x_i$ and weights $w_i$ of the witness table, with $\sum |w_i| = 1$, give "
            rf"$\sum w_i h(x_i) = 0$ for every $h$ of the RKHS. For {target}, the bound below is "
            rf"{floor.figure}."
        )
        steps.append(Step("Error floor", text, r"\max |f - h| \ge |\sum w_i f(x_i)|", [obstruction.step]))
    return in_order([*steps, *finding.of_dimension])


def _estimate(obstruction: Obstruction, floor: Floor) -> str:
    if floor.figure:
        return ""
    estimate = f"the error floor is {floor.height:.4g}"
    if obstruction.points.size > _MAX_PLACES:
        return f"{estimate}, at the points of the witness table"
    rows = [", ".join(f"{value:.5g}" for value in point) for point in obstruction.points]
    return f"{estimate}, near x = {' and '.join(f'({row})' if ',' in row else row for row in rows)}"
