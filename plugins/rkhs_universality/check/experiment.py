"""The parameters of `universality.check`, and its result."""

from typing import Any, ClassVar

from rkhs_studio.errors import blame
from rkhs_studio.formula.core import Formula, coordinates
from rkhs_studio.formula.latex import tex
from rkhs_studio.plugin.experiment import AnyDomain, DomainKernel, Experiment, param
from rkhs_studio.plugin.result import Result, Step, Tone, Verdict
from rkhs_studio.progress import Progress
from rkhs_universality.check.decision import decided
from rkhs_universality.check.floor import Floor, floor_of
from rkhs_universality.check.plots import check_plots
from rkhs_universality.check.spelling import plainly

_TONES: dict[str, Tone] = {"universal": "yes", "not_universal": "no", "undecided": "open"}


class Check(Experiment):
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

    def compute(self, progress: Progress) -> Result:
        with blame("kernel"):
            tree = plainly(self.kernel.scalar(self.domain.dimension))
            finding = decided(self.kernel, self.domain, progress)
        steps, floor = list(finding.steps), None
        values: dict[str, Any] = {"dimension": finding.dimension, "error_floor": None, "target": None}
        tables: dict[str, Any] = {}
        if obstruction := finding.obstruction:
            floor = floor_of(obstruction, self.domain)
            steps += [obstruction.step, _floor_step(floor)]
            values |= {"error_floor": floor.height, "target": floor.text}
            columns = {"weight": obstruction.shares, "target": floor.target(obstruction.points)}
            tables["witness"] = coordinates("x", obstruction.points) | columns
        if features := finding.features:
            values |= {"rank": finding.dimension, "determinant": features.determinant}
            names = (
                f"φ{j} = {name}" if " " not in name else f"φ{j}" for j, name in enumerate(features.names, 1)
            )
            tables["features"] = coordinates("x", features.points) | dict(
                zip(names, features.values.T, strict=True)
            )
        proof = {"rule": [step.rule for step in steps], "text": [step.text for step in steps]}
        return Result(
            Verdict(
                finding.code,
                "proof" if finding.is_proved else "numerical",
                finding.text,
                _TONES[finding.code],
            ),
            values=values,
            tables={"proof": proof | {"formula": [step.formula for step in steps]}} | tables,
            plots=lambda: check_plots(tree, self.domain, finding, floor),
            derivation=steps,
            offers={"function": floor.text} if floor and floor.text else None,
        )


def _floor_step(floor: Floor) -> Step:
    is_short = floor.text is not None and len(floor.text) <= 30
    target = f"$f = {Formula(str(floor.text)).latex}$" if is_short else "the target $f$ that is plotted"
    text = (
        r"So weights with $\sum |w_i| = 1$ give $\sum w_i h(x_i) = 0$ for every $h$. Each then misses "
        rf"{target} by at least $|\sum w_i f(x_i)|$."
    )
    return Step("Error floor", text, rf"\max |f - h| \ge {tex(floor.height)}")
