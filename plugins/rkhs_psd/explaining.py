"""A decision on a kernel, in words and in steps."""

import re
from typing import Any

from flint import ctx

from rkhs_studio.formula.domains import Domain
from rkhs_studio.formula.latex import latex
from rkhs_studio.formula.text import plain
from rkhs_studio.formula.tree import Symbol
from rkhs_studio.kernels.kernel import Kernel
from rkhs_studio.kernels.psd.status import Asymmetry, Decision, Witness
from rkhs_studio.kernels.psd.witness.certificate import entry, point_latex, value_text
from rkhs_studio.plugin.result import Step, Verdict

_MAX_SHOWN_MATRIX, _MAX_LISTED = 4, 60


def verdict_on(decision: Decision, domain: Domain) -> Verdict:
    where = f"on {domain}" if len(str(domain)) <= 30 else "on this domain"
    match decision.code:
        case "psd":
            strictness = {True: ", and strictly so", False: ", but not strictly", None: ""}[decision.strict]
            return Verdict("psd", "proof", f"Positive semidefinite {where}{strictness}.", "yes")
        case "not_psd":
            return Verdict(
                "not_psd", "proof", f"Not positive semidefinite {where}: {decision.witness}.", "no"
            )
        case "not_symmetric":
            return Verdict(
                "not_symmetric", "proof", f"Not symmetric, and so no kernel: {decision.witness}.", "no"
            )
    return Verdict(
        "undecided", "numerical", f"Undecided {where}: no rule proves it, and no witness was found.", "open"
    )


def kernel_latex(kernel: Kernel) -> str:
    """The formula as it was typed, with its constants."""
    constants = [
        f"{latex(Symbol(name))} = {latex(value)}" for name, value in kernel.formula.constants.items()
    ]
    return r",\quad ".join([f"k(x,y) = {kernel.latex}", *constants])


def _number(text: str) -> str:
    return re.sub(r"e\+?(-?\d+)", r" \\cdot 10^{\1}", text)


def steps_for(decision: Decision, kernel: Kernel, domain: Domain) -> list[Step]:
    found = decision.witness
    if isinstance(found, Asymmetry):
        x, y = map(point_latex, found.points)
        text = (
            f"At $x = {x}$ and $y = {y}$, $k(x,y) = {_number(found.values[0])}$ but "
            f"$k(y,x) = {_number(found.values[1])}$."
        )
        return [Step("Symmetry", text + " A PSD kernel is symmetric.")]
    if isinstance(found, Witness):
        return _witness_steps(found, kernel, domain)
    return [Step(step.rule, step.text, step.formula) for step in decision.steps]


def _witness_steps(witness: Witness, kernel: Kernel, domain: Domain) -> list[Step]:
    points, value = witness.points, _number(witness.value)
    if len(points) == 1:
        text = f"At $x = {point_latex(points[0])}$, $k(x,x) = {value}$. A PSD kernel has $k(x,x) \\ge 0$."
        return [Step("Diagonal", text)]
    text = f"Take the {len(points)} points and coefficients of the witness."
    if len(points) <= _MAX_LISTED:
        listed = ", ".join(f"${point_latex(point)}$" for point in points)
        coefficients = ", ".join(f"${c}$" for c in witness.coefficients)
        text = f"Take the points {listed}, with the coefficients {coefficients}."
    steps = [Step("Points", text)]
    if len(points) <= _MAX_SHOWN_MATRIX:
        tree = kernel.scalar(domain.dimension)
        with ctx.workprec(128):
            rows = [" & ".join(_number(value_text(entry(tree, x, y), 5)) for y in points) for x in points]
        matrix = r"K \approx \begin{pmatrix} " + r" \\ ".join(rows) + r" \end{pmatrix}"
        steps.append(
            Step(
                "Gram matrix",
                "Its entries are $k(x_i, x_j)$.",
                matrix if "." in matrix else matrix.replace(r"\approx", "="),
            )
        )
    sign = r"\approx" if "." in value or "cdot" in value else "="
    check = "The sign is certain: the sum was worked out in exact or ball arithmetic. So $k$ is not PSD."
    return [*steps, Step("Quadratic form", check, f"c^T K c {sign} {value} < 0")]


def witness_columns(decision: Decision, dimension: int) -> dict[str, Any]:
    """Exact numbers, as text. The two points of an asymmetry have no coefficients."""
    found = decision.witness
    points = found.points if found else ()
    columns = {f"x{i + 1}": [plain(point[i]) for point in points] for i in range(dimension)}
    return columns | {
        "c": list(map(str, found.coefficients)) if isinstance(found, Witness) else [""] * len(points)
    }


def proof_columns(steps: list[Step]) -> dict[str, Any]:
    return {
        "step": list(range(1, len(steps) + 1)),
        "rule": [step.rule for step in steps],
        "reason": [step.text for step in steps],
        "formula": [step.formula for step in steps],
    }
