"""The verdict on a family of kernels, and where it changes."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise

from rkhs_psd.preview import Previewing
from rkhs_studio.caches import Recent
from rkhs_studio.calculus import SECOND, parse_domain
from rkhs_studio.errors import InputError
from rkhs_studio.formula import Box, Domain, Round, Simplex
from rkhs_studio.kernels import Decision, Kernel, certificate_steps, decide, prove
from rkhs_studio.progress import Progress

_MAX_REFINEMENTS = 14
_MAX_CHANGES = 4
_SMALL_WITNESS, _MAX_CHECKING_SECONDS = 3, 60
_ON_STRICTNESS = ("Strict", "Not strict", "Separation")


@dataclass(frozen=True)
class Case:
    """One value, with its verdict: a decision's code, or "undefined" with the reason in `detail`."""

    value: float
    verdict: str
    detail: str
    kernel: Kernel | None = None
    domain: Domain | None = None
    decision: Decision | None = None


Family = Callable[[float], tuple[Kernel, Domain]]


_decisions = Recent[Decision](512)


def _require_checkable(kernel: Kernel, domain: Domain, count: int) -> None:
    """Refuses a kernel without a proof, if so many small witnesses would take too long to check."""
    seconds = certificate_steps(kernel.scalar(domain.dimension), _SMALL_WITNESS) / SECOND
    if seconds * (count + _MAX_REFINEMENTS) > _MAX_CHECKING_SECONDS and not prove(kernel, domain):
        raise InputError(
            "The kernel is too costly to sweep: no rule proves it at every value, and checking a witness "
            f"takes about {seconds:,.1f} seconds at each. Use shorter sums or fewer integrals, lower steps, "
            "or ask psd.kernel about one value.",
            "kernel",
        )


def case_at(family: Family, value: float, count: int, seconds: float, progress: Progress) -> Case:
    """One of a sweep that has `count` values before its changes are located."""
    try:
        kernel, domain = family(value)
        _require_checkable(kernel, domain, count)
        decision = _decisions.get(
            (kernel, domain, seconds), lambda: decide(kernel, domain, seconds, progress)
        )
    except InputError as error:
        if error.parameter:
            raise
        return Case(value, "undefined", str(error))
    rules = ", ".join(dict.fromkeys(step.rule for step in decision.steps if step.rule not in _ON_STRICTNESS))
    detail = str(decision.witness) if decision.witness else rules if decision.code == "psd" else ""
    return Case(value, decision.code, detail, kernel, domain, decision)


def in_dimension(domain: Domain, dimension: int) -> Domain:
    """The ball or the sphere in that dimension, or that power of the domain's axis."""
    if isinstance(domain, Simplex):
        return parse_domain(f"simplex({dimension})")
    if isinstance(domain, Round):
        return parse_domain(f"{'sphere' if domain.is_sphere else 'ball'}({dimension})")
    if isinstance(domain, Box) and len(set(domain.axes)) == 1:
        return replace(domain, axes=domain.axes[:1] * dimension, text="")
    if domain.dimension == 1 and "^" not in str(domain).rpartition("}")[2]:
        return parse_domain(f"{domain}^{dimension}")
    raise InputError("To vary the dimension, give a domain such as R, [0,1], ball(2) or sphere(3).", "domain")


def as_written(value: float) -> float:
    """The value to the digits that go into the kernel's text, and into the verdict."""
    return float(f"{value:.12g}") + 0.0


def simplest_between(low: float, high: float, finest: float) -> float | None:
    """The shortest decimal strictly between two numbers, unless it needs finer steps than `finest`."""
    coarsest = -math.ceil(math.log10(max(abs(low), abs(high)))) - 1
    for digits in range(coarsest, 1 - math.floor(math.log10(finest))):
        if low < (value := as_written(round((low + high) / 2, digits))) < high:
            return value
    return None


def refined(
    cases: list[Case], at: Callable[[float], Case], finest: float, progress: Previewing
) -> list[Case]:
    """More cases around each change. Short decimals come first, so a change at 2 is met exactly."""
    tried = list(cases)
    changes = [pair for pair in pairwise(cases) if pair[0].verdict != pair[1].verdict][:_MAX_CHANGES]
    for done, (left, right) in enumerate(changes):
        for turn in range(_MAX_REFINEMENTS):
            progress.begin((done + turn / _MAX_REFINEMENTS) / len(changes), "Locating the change")
            if (value := simplest_between(left.value, right.value, finest)) is None:
                break
            tried.append(middle := at(value))
            # With a third verdict in between, the end of what is proved PSD is followed.
            is_left = middle.verdict == left.verdict or (right.verdict == "psd" and middle.verdict != "psd")
            left, right = (middle, right) if is_left else (left, middle)
            if middle.verdict == "undecided" and turn > 2:
                break
    return sorted(tried, key=lambda case: case.value)
