"""The order of the questions: is the kernel fit to be asked about, and then which theorem applies."""

import math
from dataclasses import replace

from rkhs_studio.calculus.budget import SECOND, Intractable, OutOfBudget, budget
from rkhs_studio.calculus.division import cancelled
from rkhs_studio.calculus.region import region_of as bounds_of
from rkhs_studio.formula.domains import Axis, Box, Domain, FiniteSet, Round
from rkhs_studio.formula.tree import Node, number
from rkhs_studio.kernels.kernel import Kernel
from rkhs_studio.kernels.psd.status import Decision, decide
from rkhs_studio.kernels.psd.witness.certificate import Asymmetry
from rkhs_studio.plugin.result import Step
from rkhs_studio.progress import Progress
from rkhs_universality.check.continuous import is_continuous_on
from rkhs_universality.check.crossings import crossing
from rkhs_universality.check.dimension import (
    has_infinite_dimension,
    least_dimension,
    too_many_points,
)
from rkhs_universality.check.finding import Finding
from rkhs_universality.check.finite_rank import FiniteRank, finite_rank, rank_bound
from rkhs_universality.check.finite_set import MAX_FACTORED, on_finite_set
from rkhs_universality.check.obstructions import exact_obstruction
from rkhs_universality.check.probes import thin_family
from rkhs_universality.check.rules.closure import sight_of
from rkhs_universality.check.rules.injective import tell_points_apart
from rkhs_universality.check.rules.sight import Sight, listed
from rkhs_universality.check.spelling import plainly
from rkhs_universality.region import NOT_COMPACT, as_finite_set, widest_view
from rkhs_universality.regularity import kernel_break

_SECONDS = 4
_SETTING = Step("Setting", "The domain is compact, and the kernel is continuous and PSD on it.")
_PSD = Step("Positive semidefinite", "The PSD rules show that the kernel has an RKHS on this domain.")


def decided(kernel: Kernel, domain: Domain, progress: Progress) -> Finding:
    tree = plainly(cancelled(kernel.scalar(domain.dimension)))
    if not domain.is_compact:
        return _explained("Not compact", NOT_COMPACT.format(domain))
    points = as_finite_set(domain)
    if points is None and not _is_proved_continuous(tree, domain):
        view = widest_view(domain)
        if fault := kernel_break(view.pulled_back(tree), view):
            text = (
                f"The kernel is not continuous: {fault}. Its RKHS does not lie in C(X), "
                "so it cannot be dense there."
            )
            return _explained("Not continuous", text, is_proved=False)
    is_counted = rank_bound(tree) is not None or (points is not None and len(points.exact) <= MAX_FACTORED)
    sight = None if is_counted else _sight(tree, domain)
    universal = _universal(sight, domain)
    if universal and points is None:
        return universal
    status = Decision("psd", True) if universal else decide(kernel, domain, progress=progress)
    if status.witness is not None:
        fault = "symmetric" if isinstance(status.witness, Asymmetry) else "positive semidefinite"
        return _explained("No RKHS", f"The kernel is not {fault}, so it has no RKHS: {status.witness}.")
    if points is not None:
        found = on_finite_set(tree, points, bool(status.strict), progress)
        found = replace(found, steps=(*(universal.steps if universal else ()), *found.steps))
    else:
        found = _on_an_infinite_set(tree, domain, sight, progress)
    if status.code == "psd" or sight is not None:
        return found if universal else replace(found, steps=(_PSD, *found.steps))
    if found.code == "not_universal":
        text = f"{found.text.removesuffix('.')}, if the kernel is PSD, which could not be proved."
        return replace(found, text=text, is_proved=False)
    text = "Undecided: the kernel could not be proved positive semidefinite, nor refuted."
    return Finding(
        "undecided", text, (Step("No proof", "Without an RKHS no theorem applies."),), is_proved=False
    )


def _explained(rule: str, text: str, is_proved: bool = True) -> Finding:
    why = "Universality is defined for a continuous, positive semidefinite kernel on a compact set."
    return Finding("undecided", text, (Step(rule, why),), is_proved=is_proved, is_sound=False)


def _filled(domain: Domain) -> Domain:
    """A set without gaps that holds the domain. What is universal there is so on any compact part."""
    if isinstance(domain, FiniteSet):
        return Box(tuple(Axis(number(low), number(high)) for low, high in domain.spans()))
    return (
        Box(tuple(replace(axis, is_whole=False) for axis in domain.axes))
        if isinstance(domain, Box)
        else domain
    )


def _is_proved_continuous(tree: Node, domain: Domain) -> bool:
    try:
        with budget(_SECONDS * SECOND):
            return is_continuous_on(tree, bounds_of(domain))
    except OutOfBudget:
        return False


def _sight(tree: Node, domain: Domain) -> Sight | None:
    """On the sphere the normal form has ‖x‖ = 1 put in, which can help a rule or hide its pattern."""
    homes = [_filled(domain)]
    if isinstance(domain, Round):
        homes.append(Box((Axis(number(-1), number(1)),) * domain.size))
    found = []
    for home in homes:
        try:
            with budget(_SECONDS * SECOND):
                found.append(sight_of(tree, bounds_of(home)))
        except OutOfBudget:
            continue
        if _universal(found[-1], domain):
            return found[-1]
    return next(filter(None, found), None)


def _universal(sight: Sight | None, domain: Domain) -> Finding | None:
    region = bounds_of(_filled(domain))
    try:
        with budget(_SECONDS * SECOND):
            if sight is None or not tell_points_apart(sight.seen, region):
                return None
    except (Intractable, OutOfBudget):
        return None
    text = (
        rf"No two points of the domain agree in {listed(sight.seen, region)}. So the RKHS is dense in $C(X)$."
    )
    verdict = (
        "Universal: every continuous function on this domain is a uniform limit of functions of the RKHS."
    )
    return Finding(
        "universal", verdict, (_SETTING, *sight.then("Points are told apart", text).steps), math.inf
    )


def _on_an_infinite_set(tree: Node, domain: Domain, sight: Sight | None, progress: Progress) -> Finding:
    if rank := finite_rank(tree, domain):
        return _of_finite_rank(tree, domain, rank, progress)
    obstruction, dimension = None, None
    try:
        with budget(_SECONDS * SECOND):
            obstruction = exact_obstruction(tree, domain)
            if obstruction is None and isinstance(domain, Box) and domain.has_interior:
                obstruction = crossing(tree, domain)
            obstruction = obstruction or thin_family(tree, domain, progress)
            progress.update(0.5, "The dimension")
            dimension = math.inf if has_infinite_dimension(tree, domain, sight) else None
    except (Intractable, OutOfBudget):
        pass
    if obstruction:
        return Finding("not_universal", f"Not universal: {obstruction.summary}.", (), dimension, obstruction)
    tried = Step("No theorem", "No rule for universal kernels applies, and no dependent sections were found.")
    text = "Undecided: none of the studio's theorems applies to this kernel on this domain."
    return Finding("undecided", text, (*(sight.steps if sight else ()), tried), dimension, is_proved=False)


def _of_finite_rank(tree: Node, domain: Domain, rank: FiniteRank, progress: Progress) -> Finding:
    steps = [Step("Features", rank.reason)]
    least = rank.bound if rank.is_exact else least_dimension(tree, domain, rank.bound, progress)
    if least and not rank.is_exact:
        steps.append(
            Step(
                "Rank",
                f"A Gram matrix has {least} positive pivots in ball arithmetic, so the dimension is no less.",
            )
        )
    steps.append(
        Step("Finite dimension", "Such a space is closed, and on an infinite set it is not all of $C(X)$.")
    )
    is_known = least == rank.bound
    text = (
        f"Not universal: the RKHS has dimension {'' if is_known else 'at most '}{rank.bound:,}, "
        "and the domain is infinite."
    )
    obstruction = too_many_points(tree, domain, rank, progress)
    return Finding("not_universal", text, tuple(steps), rank.bound if is_known else None, obstruction)
