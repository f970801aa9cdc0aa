"""The order of the questions: is the kernel fit to be asked about, and then which theorem applies."""

import math
from contextlib import suppress
from dataclasses import replace

from rkhs_studio.calculus import (
    ANYWHERE,
    SECOND,
    Answer,
    Conditions,
    Intractable,
    OutOfBudget,
    Step,
    cancelled,
    is_positive,
    metered,
    normal,
    region_of,
    step_limit,
    within,
)
from rkhs_studio.errors import InputError
from rkhs_studio.formula import Axis, Box, Domain, FiniteSet, Node, Round, has_bound, minus, number
from rkhs_studio.kernels import Asymmetry, Kernel, WitnessSearch, decide, dependences
from rkhs_studio.progress import SILENT, Progress
from rkhs_universality.check.continuous import is_continuous_kernel
from rkhs_universality.check.crossings import crossing
from rkhs_universality.check.dimension import infinite_dimension, least_dimension, too_many_points
from rkhs_universality.check.finite_set import MAX_FACTORED, on_finite_set
from rkhs_universality.check.probes import thin_family
from rkhs_universality.check.rules.closure import dense_subalgebra
from rkhs_universality.check.rules.injective import separate_points
from rkhs_universality.finding import Obstruction, UniversalityFinding, first_obstruction
from rkhs_universality.finite_rank import FiniteRank, finite_rank, rank_bound
from rkhs_universality.parametrization import NOT_COMPACT, as_finite_set, widest_view
from rkhs_universality.regularity import kernel_break
from rkhs_universality.spelling import expand_sums
from rkhs_universality.subalgebra import DenseSubalgebra

#: The steps for each part of a decision, and for the whole.
_PART, _WHOLE = 4 * SECOND, 60 * SECOND
#: Most kernels that the rules show to be universal take fewer steps than this.
_AT_FIRST = SECOND / 4
_TERMS = Step(
    "Terms",
    "A continuous PSD kernel reaches the functions of $u$ if the closure of its RKHS holds $g F(u)$ for "
    "every continuous $F$, and for enough functions $g$ that they have no common zero.",
)


def decided(kernel: Kernel, domain: Domain, progress: Progress) -> UniversalityFinding:
    try:
        with step_limit(_WHOLE):
            return _decided(kernel, domain, progress)
    except (Intractable, OutOfBudget):
        step = Step("Too much work", "The rules gave up at their limit of steps or of size.")
        text = "Undecided: the kernel is too intricate for the rules."
        return UniversalityFinding("undecided", text, (step,))


def _decided(kernel: Kernel, domain: Domain, progress: Progress) -> UniversalityFinding:
    tree = expand_sums(cancelled(kernel.scalar(domain.dimension)))
    if unfit := _unfit(tree, domain):
        return unfit
    points = as_finite_set(domain)
    is_counted = rank_bound(tree) is not None or (points is not None and len(points.exact) <= MAX_FACTORED)
    algebra, density = None, None
    if not (is_counted or _is_refuted_at_once(tree, domain)):  # Saves time only.
        algebra, density = _by_the_rules(tree, domain, _AT_FIRST)
        # The rules take long to fail on a kernel that is not universal.
        if not density and (points is not None or not _obstruction(tree, domain, progress)):
            algebra, density = _by_the_rules(tree, domain, 2 * _PART)
    if density and points is None:
        text = (
            "Universal: every continuous function on this domain is a uniform limit of functions of the RKHS."
        )
        return UniversalityFinding("universal", text, (_TERMS, density), math.inf)
    if density and points:
        finding = on_finite_set(tree, points, density, progress)
        return replace(finding, steps=(_TERMS, *finding.steps))
    status = decide(kernel, domain, progress=progress)
    if status.witness is not None:
        fault = "symmetric" if isinstance(status.witness, Asymmetry) else "positive semidefinite"
        return _explained("No RKHS", f"The kernel is not {fault}, so it has no RKHS: {status.witness}.")
    psd = Answer("$k$ is PSD, by the PSD rules", status.code == "psd" or algebra is not None)
    if points is not None:
        strict = Step("Strictly PSD", "So the PSD rules show.", premises=status.steps)
        finding = on_finite_set(tree, points, strict if status.strict else None, progress)
    else:
        finding = _on_an_infinite_set(tree, domain, algebra, psd.proved, progress)  # Saves time only.
    if not (conditions := Conditions()).check(psd):
        return _without_rkhs(finding)
    has_rkhs = Step("RKHS", "The kernel $k$ has an RKHS on this domain.", conditions=conditions)
    return replace(finding, steps=(has_rkhs, *finding.steps))


def _is_refuted_at_once(tree: Node, domain: Domain) -> bool:
    """The rules can take long to fail on a kernel that a few points show not to be PSD."""
    with suppress(InputError):
        return not has_bound(tree) and WitnessSearch(tree, domain, SILENT).at_a_glance() is not None
    return False


def _unfit(tree: Node, domain: Domain) -> UniversalityFinding | None:
    if not domain.is_compact:
        return _explained("Not compact", NOT_COMPACT.format(domain))
    if as_finite_set(domain):  # Saves time only.
        return None
    intervals = [axis for axis in domain.axes if not axis.is_whole] if isinstance(domain, Box) else []
    if not all(is_positive(normal(minus(axis.stop, axis.start)), ANYWHERE).proved for axis in intervals):
        text = "Undecided: the two ends of an interval could not be shown to differ."
        return _explained("No interval", text)
    if within(_PART, "", lambda: is_continuous_kernel(tree, region_of(domain))).proved:  # Saves time only.
        return None
    view = widest_view(domain)
    if fault := kernel_break(view.pulled_back(tree), view):
        text = (
            f"To judge by its values, the kernel is not continuous: {fault}. Then its RKHS does not lie in "
            "C(X), and cannot be dense there."
        )
        return _explained("Not continuous", text)
    return None


def _explained(rule: str, text: str) -> UniversalityFinding:
    why = "Universality is defined for a continuous, positive semidefinite kernel on a compact set."
    return UniversalityFinding("undecided", text, (Step(rule, why),), is_sound=False)


def _without_rkhs(finding: UniversalityFinding) -> UniversalityFinding:
    """What would follow for a PSD kernel is neither a proof nor evidence, so its figures are withheld."""
    text = "Undecided: the kernel could not be proved positive semidefinite, nor refuted."
    if finding.code == "not_universal":
        text += " If it is PSD, a rule says that it is not universal."
    return UniversalityFinding("undecided", text, (Step("No proof", "Without an RKHS no theorem applies."),))


def _filled(domain: Domain) -> Domain:
    """A set without gaps that holds the domain. What is universal there is so on any compact part."""
    if isinstance(domain, FiniteSet):
        return Box(tuple(Axis(number(low), number(high)) for low, high in domain.spans()))
    if isinstance(domain, Box):
        return Box(tuple(replace(axis, is_whole=False) for axis in domain.axes))
    return domain


def _by_the_rules(tree: Node, domain: Domain, steps: float) -> tuple[DenseSubalgebra | None, Step | None]:
    """What the kernel reaches, and the step that shows it universal if there is one.

    On the sphere the normal form has ‖x‖ = 1 put in, which can help a rule or hide its pattern.
    """
    homes, best = [_filled(domain)], None
    if isinstance(domain, Round):
        homes.append(Box((Axis(number(-1), number(1)),) * domain.size))
    for home in homes:
        with suppress(Intractable, OutOfBudget), step_limit(steps):
            algebra, conditions = dense_subalgebra(tree, region_of(home)), Conditions()
            best = best or algebra
            if algebra and conditions.check(separate_points(algebra.generators, region_of(homes[0]))):
                text = (
                    "By Stone–Weierstrass, functions that separate the points of a compact set $X$ generate "
                    "a dense algebra. The factors $g$ have no common zero, so the RKHS is dense in $C(X)$."
                )
                return algebra, Step("Stone–Weierstrass", text, "", [algebra.step], conditions)
    return best, None


def _on_an_infinite_set(
    tree: Node, domain: Domain, algebra: DenseSubalgebra | None, is_psd: bool, progress: Progress
) -> UniversalityFinding:
    if rank := finite_rank(tree, domain):
        return _of_finite_rank(tree, domain, rank, progress)
    obstruction, infinite = _obstruction(tree, domain, progress), None
    progress.update(0.5, "The dimension")
    with suppress(Intractable, OutOfBudget), step_limit(_PART):
        infinite = infinite_dimension(tree, domain, algebra) if is_psd else None  # Saves time only.
    steps, dimension = ((_TERMS, infinite), math.inf) if infinite else ((), None)
    if obstruction:
        text = f"Not universal: {obstruction.summary}."
        return UniversalityFinding("not_universal", text, (), dimension, obstruction, of_dimension=steps)
    tried = Step("No theorem", "No rule for universal kernels applies, and no dependent sections were found.")
    text = "Undecided: none of the studio's theorems applies to this kernel on this domain."
    return UniversalityFinding("undecided", text, (tried,), dimension, of_dimension=steps)


@metered(4)
def _obstruction(tree: Node, domain: Domain, progress: Progress) -> Obstruction | None:
    with suppress(Intractable, OutOfBudget), step_limit(_PART):
        obstruction = first_obstruction(dependences(tree, domain))
        if obstruction is None and isinstance(domain, Box) and domain.has_interior:
            obstruction = crossing(tree, domain)
        return obstruction or thin_family(tree, domain, progress)
    return None


def _of_finite_rank(tree: Node, domain: Domain, rank: FiniteRank, progress: Progress) -> UniversalityFinding:
    steps = [Step("Features", rank.reason)]
    least = rank.bound if rank.is_exact else least_dimension(tree, domain, rank.bound, progress)
    if least and not rank.is_exact:
        pivots = f"A Gram matrix has {least} positive pivots in ball arithmetic, so the dimension is no less."
        steps.append(Step("Rank", pivots))
    dimension = rank.bound if least == rank.bound else None
    size = f"dimension {'at most ' if dimension is None else ''}{rank.bound:,}"
    closed = (
        f"So the RKHS has {size}. Such a space is closed, and on an infinite set $X$ it is not all of $C(X)$."
    )
    text = f"Not universal: the RKHS has {size}, and the domain is infinite."
    step = Step("Finite dimension", closed, premises=steps)
    obstruction = too_many_points(tree, domain, rank, progress)
    return UniversalityFinding("not_universal", text, (step,), dimension, obstruction, most=rank.bound)
