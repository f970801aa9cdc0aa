"""The two sums of a function on the circle, Σaₘ² and Σaₘ²/λₘ, and what they say of membership."""

import math
import re
from dataclasses import dataclass, replace

from rkhs_mercer.circle.convergence import Convergence, convergence_of, eventual_sign
from rkhs_mercer.circle.sequences import FIRST, MAX_HEAD, Sequence, settled_after
from rkhs_mercer.circle.totals import total_of
from rkhs_mercer.finding import Finding
from rkhs_studio.calculus.budget import SECOND, Intractable, OutOfBudget, budget, metered
from rkhs_studio.calculus.defined import is_defined
from rkhs_studio.calculus.normal import normal
from rkhs_studio.calculus.region import Region, interval
from rkhs_studio.calculus.signs import is_positive
from rkhs_studio.errors import InputError, blame
from rkhs_studio.formula import balls
from rkhs_studio.formula.core import Formula
from rkhs_studio.formula.tree import TWO, ZERO, Node, call, variables
from rkhs_studio.plugin.result import Step

_BAR = re.compile(r"\s*(\d{1,9})\s*:(.+)")


@dataclass(frozen=True)
class Sum:
    convergence: Convergence
    #: Infinite for a divergent series, and None where it is not known.
    value: float | None = None
    error: float = 0.0

    def step(self, what: str) -> Step:
        found = self.convergence
        outcome = {True: "converges", False: "diverges", None: "is undecided"}[found.converges]
        outcome = outcome if found.is_proved or found.converges is None else f"seems to {outcome[:-1]}"
        return Step(found.test, f"${what}$ {outcome}. {found.why}")


@dataclass(frozen=True)
class Study:
    eigenvalues: Sequence
    coefficients: Sequence
    trace: Sum
    l2: Sum
    norm: Sum
    finding: Finding
    #: The sum of aₘ² over the m with λₘ = 0.
    null_l2_squared: float | None


def parse_bars(text: str) -> dict[int, Node]:
    """Reads "2: 0.5, 3: -1/4"."""
    bars = {}
    for part in filter(str.strip, text.split(",")):
        found = _BAR.fullmatch(part)
        if not found or not 1 <= int(found[1]) <= FIRST:
            raise InputError(
                f'Write each bar as "m: height" with m from 1 to {FIRST}, not as "{part.strip()[:40]}".'
            )
        height = Formula(found[2], ()).scalar()
        if variables(height) or not balls.ball(height).is_finite():
            raise InputError(f"The height of bar {found[1]} is not a finite number.")
        bars[int(found[1])] = height
    return bars


@metered(16)
def study_of(eigenvalues: Sequence, formula: Sequence, bars: tuple[tuple[int, Node], ...]) -> Study:
    """The bars take the place of the formula's coefficients at their m."""
    head = settled_after(eigenvalues, formula)
    checked = min(head, MAX_HEAD)
    coefficients = replace(formula, changed=bars)
    with blame("eigenvalue"):
        sizes = eigenvalues.values(checked)
        if negative := [m for m, size in enumerate(sizes, 1) if size < 0]:
            raise InputError(
                f"The eigenvalue at m = {negative[0]} is negative: the kernel is not positive semidefinite."
            )
        if -1 in map(eventual_sign, eigenvalues.classes):
            raise InputError(
                "The later eigenvalues are negative, so the kernel is not positive semidefinite."
            )
        trace = _sum(eigenvalues, head)
        if trace.convergence.converges is False:
            outcome = "is" if trace.convergence.is_proved else "seems to be"
            raise InputError(
                f"The sum of the eigenvalues {outcome} infinite, and with it k(x,x). They must fall faster."
            )
    with blame("coefficient"):
        heights = coefficients.values(checked)
        zeros = frozenset(m for m, size in enumerate(sizes, 1) if size == 0)
        l2, norm, null = (
            _sum(terms, head) for terms in _term_sequences(eigenvalues, coefficients, zeros, checked)
        )
    unproved = []
    if not _is_valid(eigenvalues, formula, checked) or any(balls.sign(size) is None for size in sizes):
        unproved.append("that every λₘ is defined and positive, or 0")
    if not trace.convergence.is_proved:
        unproved.append("that Σλₘ is finite")
    steps = (trace.step(r"\sum \lambda_m"), l2.step(r"\sum a_m^2"), norm.step(r"\sum a_m^2/\lambda_m"))
    pairs = [(eigenvalues.at(m), coefficients.at(m)) for m in _far_indices(eigenvalues, coefficients)]
    strays = [f"m = {m}" for m in sorted(zeros) if balls.sign(heights[m - 1])]
    strays += ["large m" for size, height in pairs if eventual_sign(size) == 0 and eventual_sign(height)]
    beyond = _beyond(checked)
    if strays:
        step = Step(
            "Null space", f"At {strays[0]}, $a_m \\ne 0$ and $\\lambda_m = 0$. No member has such a part."
        )
        finding = Finding("not_member", f"λₘ is 0 at {strays[0]}, and aₘ is not", steps=(*steps[:2], step))
    elif all(heights[m - 1] == 0 for m in zeros) and all(
        _vanishes(height, beyond) for size, height in pairs if _vanishes(size, beyond)
    ):
        finding = _finding(l2, norm, steps)
    else:
        finding = Finding("undecided", "aₘ was not shown to be 0 wherever λₘ is", steps=steps)
    finding = replace(finding, unproved=tuple(unproved) if finding.code in ("member", "not_member") else ())
    return Study(
        eigenvalues, coefficients, trace, l2, norm, finding, 0.0 if finding.code == "member" else null.value
    )


def _sum(terms: Sequence, head: int) -> Sum:
    found = convergence_of(terms)
    if not found.converges:
        return Sum(found, None if found.converges is None else math.inf)
    total = total_of(terms, head)
    return Sum(found, *total) if total and math.isfinite(total[0]) else Sum(found)


def _beyond(checked: int) -> Region:
    return Region({"x1": replace(interval(checked + 1, math.inf), is_whole=True)})


def _far_indices(first: Sequence, second: Sequence) -> range:
    """An index in each class of the two sequences together, beyond every term that was changed."""
    period = math.lcm(len(first.classes), len(second.classes))
    return range(period * (MAX_HEAD + 1), period * (MAX_HEAD + 2))


def _vanishes(node: Node, region: Region) -> bool:
    try:
        with budget(0.5 * SECOND):
            return not normal(node, region)
    except (Intractable, OutOfBudget):
        return False


def _term_sequences(
    eigenvalues: Sequence, coefficients: Sequence, zeros: frozenset[int], checked: int
) -> list[Sequence]:
    """aₘ²; aₘ²/λₘ where λₘ is not 0; and aₘ² where it is."""

    def terms(m: int, is_null: bool) -> tuple[Node, Node, Node]:
        square = call("pow", coefficients.at(m), TWO)
        return (square, ZERO, square) if is_null else (square, call("div", square, eigenvalues.at(m)), ZERO)

    far = _far_indices(eigenvalues, coefficients)
    are_null = [_vanishes(eigenvalues.at(m), _beyond(checked)) for m in far]
    classes = [terms(m, is_null) for m, is_null in zip(far, are_null, strict=True)]
    special = {m for m in range(1, checked + 1) if (m in zeros) != are_null[m % len(far)]}
    changed = [(m, terms(m, m in zeros)) for m in sorted(special | set(dict(coefficients.changed)))]
    return [
        Sequence(tuple(row[i] for row in classes), tuple((m, row[i]) for m, row in changed)) for i in range(3)
    ]


def _is_valid(eigenvalues: Sequence, coefficients: Sequence, checked: int) -> bool:
    """Whether beyond the terms that were checked one by one, all are proved to exist and λₘ to be positive,
    or 0 throughout a class."""
    region = _beyond(checked)
    try:
        with budget(SECOND):
            if not all(
                is_defined(tree, region).proved for tree in eigenvalues.classes + coefficients.classes
            ):
                return False
            forms = [normal(tree, region) for tree in eigenvalues.classes]
            return all(not form or is_positive(form, region).proved for form in forms)
    except (Intractable, OutOfBudget):
        return False


def _finding(l2: Sum, norm: Sum, steps: tuple[Step, ...]) -> Finding:
    found = norm.convergence
    if l2.convergence.converges is False and l2.convergence.is_proved:
        return Finding("not_member", f"even Σaₘ² diverges ({l2.convergence.test.lower()})", steps=steps)
    if found.converges is None:
        return Finding("undecided", "no test decides Σaₘ²/λₘ, and its terms show no clear trend", steps=steps)
    if not found.is_proved:
        reason = f"no test decides Σaₘ²/λₘ, but it seems to {'converge' if found.converges else 'diverge'}"
        return Finding(
            "likely_member" if found.converges else "likely_not_member",
            reason,
            norm.value,
            norm.error,
            steps=steps,
        )
    if found.converges:
        return Finding(
            "member", f"Σaₘ²/λₘ converges ({found.test.lower()})", norm.value, norm.error, steps=steps
        )
    size = f"Σaₘ² is {l2.value:.6g}, but " if l2.value is not None and math.isfinite(l2.value) else ""
    return Finding("not_member", f"{size}Σaₘ²/λₘ diverges ({found.test.lower()})", steps=steps)
