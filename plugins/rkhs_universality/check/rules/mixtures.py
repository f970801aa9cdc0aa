"""Sums and integrals of PSD kernels."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from rkhs_studio.calculus import (
    ANYWHERE,
    FORM_ONE,
    MINUS_INFINITY,
    Answer,
    Conditions,
    FeasibleSet,
    Step,
    all_of,
    constant,
    index_axis,
    interval,
    is_continuous,
    is_identical,
    is_nonnegative,
    is_positive,
    normal,
    on_diagonal,
    on_side,
    substituted,
    swapped,
    variable,
)
from rkhs_studio.formula import (
    INFINITY,
    Bound,
    Call,
    Node,
    Number,
    Symbol,
    simplest,
    substitute,
    tree_factors,
    variables,
)
from rkhs_studio.kernels import steps_of
from rkhs_universality.check.rules.divisible import square_features
from rkhs_universality.check.rules.injective import is_within_a_turn
from rkhs_universality.parts import is_psd, points_in, psd_proof, stays_positive
from rkhs_universality.subalgebra import Ask, DenseSubalgebra, defined_as, named, reaches

_INDEX = "i'"
_MAX_STRIDE = 8


@dataclass(frozen=True)
class _Mixture:
    """A sum or an integral of kernels that are `psd`. Its `summand` lives `inside`, with `_INDEX`."""

    node: Bound
    summand: Node
    region: FeasibleSet
    inside: FeasibleSet
    psd: Answer


def mixture_rule(node: Node, region: FeasibleSet, ask: Ask) -> DenseSubalgebra | None:
    if not isinstance(node, Bound) or variables(node.first) | variables(node.last):
        return None
    first, last = normal(node.first), normal(node.last)
    if node.last != INFINITY and not is_positive(last - first, region).proved:
        return None
    inside = region.with_axis(_INDEX, index_axis(node.kind, first, last, region))
    summand = substitute(node.term, {node.variable: Symbol(_INDEX)})
    psd = is_psd(summand, inside).saying(f"what the {node.kind} mixes is PSD at each index")
    if not psd.proved:
        return None
    mixture = _Mixture(node, summand, region, inside, psd)
    algebra = _by_one_term(mixture, ask)
    if algebra or (node.kind == "sum" and node.last != INFINITY):
        return algebra
    return _by_waves(mixture) or _by_powers(mixture)


def measure_rule(node: Node, region: FeasibleSet, _: Ask) -> DenseSubalgebra | None:
    """Many proofs that a kernel is strictly PSD hold for measures as they do for points."""
    if (fact := psd_proof(node, region)) is None:
        return None
    holds = Answer("that argument holds for measures", fact.is_strict_for_measures)
    if not (conditions := Conditions()).check(holds):
        return None
    generators = tuple(variable(f"x{i}") for i in sorted(fact.coordinates))
    text = (
        rf"Here $\kappa$ is {named(node, region, 'the kernel')}. The transform in that argument is analytic "
        r"for a measure $\mu$ on a compact set, as it is for finitely many points. So $\iint \kappa \, d\mu "
        r"\, d\mu > 0$ unless $\mu = 0$, no measure annihilates its RKHS, and it "
        f"{reaches(generators, region)}."
    )
    premises = steps_of(fact, with_strictness=True, name=r"\kappa")[-1:]
    return DenseSubalgebra(generators, Step("No annihilating measure", text, "", premises, conditions))


def _by_one_term(mixture: _Mixture, ask: Ask) -> DenseSubalgebra | None:
    node, region = mixture.node, mixture.region
    for index, has_weight in _some_indices(mixture):
        conditions, part = Conditions([mixture.psd]), substitute(mixture.summand, {_INDEX: Number(index)})
        if conditions.check(has_weight) and (algebra := ask(part, region)) and algebra.generators:
            text = (
                f"That kernel is the term of {named(node, region, f'the {node.kind}')} at the index "
                f"{index}. A measure that annihilates the {node.kind} annihilates this term, so the "
                f"{node.kind} {reaches(algebra.generators, region)}."
            )
            step = Step("Mixture", text, "", [algebra.step], conditions)
            return DenseSubalgebra(algebra.generators, step, algebra.separated)
    return None


def _some_indices(mixture: _Mixture) -> Iterator[tuple[Fraction, Answer]]:
    """Indices, each with whether its term counts. One index of an integral does so only by continuity."""
    node, axis = mixture.node, mixture.inside.axis(_INDEX)
    low, high = map(simplest, axis.window())
    if axis.is_whole:
        for index in (Fraction(round(low)), Fraction(round(low) + 1)):
            yield index, _is_in_range(node, index, index).saying("that index is in its range")
    elif node.kind == "integral" and low < high:
        before, index, after = (low + (high - low) * Fraction(share, 64) for share in (23, 24, 25))
        continuous = is_continuous(mixture.summand, mixture.region.with_axis(_INDEX, interval(before, after)))
        statement = "it is continuous in the index, on a stretch of the range around that one"
        yield index, all_of(statement, _is_in_range(node, before, after), continuous)


def _is_in_range(node: Bound, low: Fraction, high: Fraction) -> Answer:
    gaps = [] if node.first == MINUS_INFINITY else [constant(low) - normal(node.first)]
    gaps += [] if node.last == INFINITY else [normal(node.last) - high]
    return all_of("", *(is_nonnegative(gap, ANYWHERE) for gap in gaps))


def _moving_factor(mixture: _Mixture, conditions: Conditions) -> Node | None:
    """The one factor that holds x and y, if the rest of the term is positive at every index."""
    parts, inside = tree_factors(mixture.summand), mixture.inside
    moving = [part for part in parts if points_in(part)]
    if len(moving) != 1:
        return None
    weights = (is_positive(normal(part, inside), inside) for part in parts if not points_in(part))
    return moving[0] if conditions.check(all_of("each index has a positive weight", *weights)) else None


def _by_waves(mixture: _Mixture) -> DenseSubalgebra | None:
    """Σ c(m) cos(m(u(x) − u(y))) on less than a period, or the integral on any domain."""
    node, region, conditions = mixture.node, mixture.region, Conditions([mixture.psd])
    wave = _moving_factor(mixture, conditions)
    if not (isinstance(wave, Call) and wave.name == "cos"):
        return None
    angle = normal(wave.args[0], mixture.inside)
    u = on_side(substituted(angle, {_INDEX: FORM_ONE}, region), "x")
    if not is_identical(angle, (u - swapped(u, region)) * variable(_INDEX)).proved:
        return None
    reason = "Its spectrum fills an interval, on which no measure but 0 has the Fourier transform 0"
    if node.kind == "sum":
        if not conditions.check(is_within_a_turn(u, region)):
            return None
        reason = (
            "A measure that annihilates all those waves has a trigonometric polynomial for its density, "
            "which is 0 on the rest of the period, and so everywhere"
        )
    text = (
        rf"The kernel {named(node, region, 'in question')} mixes the waves $\cos(m(u(x) - u(y)))$. {reason}. "
        f"So it {reaches([u], region)}."
    )
    return DenseSubalgebra((u,), Step("Spectrum", text, defined_as("u", u, region), (), conditions))


def _by_powers(mixture: _Mixture) -> DenseSubalgebra | None:
    """Σ c(m) k^(am + b): a first power of k times a series in kᵃ with every coefficient positive."""
    node, region, conditions = mixture.node, mixture.region, Conditions([mixture.psd])
    raised = _moving_factor(mixture, conditions)
    if node.kind != "sum" or not (isinstance(raised, Call) and raised.name == "pow"):
        return None
    base, exponent, first = raised.args[0], normal(raised.args[1], mixture.inside), normal(node.first)
    lowest, following = (substituted(exponent, {_INDEX: first + i}).rational for i in (0, 1))
    if _INDEX in variables(base) or lowest is None or following is None:
        return None
    stride, kernel = following - lowest, normal(base, region)
    if stride not in range(1, _MAX_STRIDE + 1):
        return None
    if not is_identical(exponent, (variable(_INDEX) - first) * stride + lowest).proved:
        return None
    if lowest and not conditions.check(stays_positive(on_diagonal(kernel, region), region)):
        return None
    if not (features := square_features(kernel ** int(stride), region)):
        return None
    text = (
        f"The kernel {named(node, region, 'in question')} is its first term times a series with every "
        f"power of {named(kernel ** int(stride), region, 'a kernel of finite rank')}. That holds all "
        f"polynomials in the features of this, so it {reaches(features, region)}."
    )
    return DenseSubalgebra(features, Step("Power series", text, conditions=conditions))
