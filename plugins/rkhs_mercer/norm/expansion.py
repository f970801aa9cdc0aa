"""A function in a kernel's eigenfunctions, and what the first terms suggest about its norm."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from rkhs_mercer.cost import refuse_costly_rules
from rkhs_mercer.decay import hidden_tail, trend_of
from rkhs_mercer.eigen.modes import Cubature, Factor, Spectrum
from rkhs_mercer.eigen.solve import Operator
from rkhs_mercer.measure import Divergent, integral
from rkhs_mercer.membership import Membership, Quantity
from rkhs_studio.arrays import Matrix, Vector
from rkhs_studio.caches import Recent, cached, fingerprint
from rkhs_studio.calculus import Step
from rkhs_studio.errors import InputError
from rkhs_studio.formula import TWO, Node, call, coordinates, finite_values
from rkhs_studio.numerics import strips
from rkhs_studio.tolerances import AGREEMENT, NOISE, SOLVER_ROUNDING, SUM_ROUNDING

#: A lower bound contradicts an estimate only if it is above it by this factor.
_SLACK = 1.001
#: The eigenfunctions at the nodes of the last rules. On a sphere, those are the same for every f.
_at_nodes = Recent[Matrix](4)


@dataclass(frozen=True, eq=False)
class Expansion:
    """f = Σ aⱼφⱼ + a remainder, over the terms for which aⱼ²/λⱼ could be resolved."""

    #: The aⱼ. One that does not stand out from its error is 0.
    coefficients: Vector
    #: The aⱼ²/λⱼ.
    terms: Vector
    #: Their sum, with each error taken against it.
    lower_bound: float
    l2_squared: float
    #: The squared L² norm of the remainder, or 0 if that is lost in rounding.
    remainder: float
    #: Whether the remainder is orthogonal to every eigenfunction.
    is_complete: bool
    last_eigenvalue: float
    #: Whether the first terms can show a trend. In many dimensions, a symmetric f has few that are not 0.
    is_telling: bool


@cached(16)
def expansion_of(function: Node, operator: Operator, spectrum: Spectrum) -> Expansion:
    try:
        rules = spectrum.rules(function)
        squared = call("mul", call("pow", function, TWO), operator.density)
        whole = integral(squared, operator.axis)[0] if operator.axis else None
    except Divergent as error:
        raise InputError(f"The function must have a finite L² norm, as every member has. {error}") from None
    refuse_costly_rules(function, operator.domain, [rule.points for rule in rules])
    sums = []
    for rule in rules:
        values, weights = finite_values(function, coordinates("x", rule.points)), rule.weights
        sums.append(np.sum([_moments(values[part], *pair) for part, *pair in _blocks(spectrum, rule)], 0))
    coarse, fine, overlaps = sums[0][0], sums[1][0], sums[1][1:]
    with np.errstate(over="ignore"):
        l2_squared = float(values**2 @ weights) if whole is None else whole
    if not math.isfinite(l2_squared):
        raise InputError("The function is too large: its square overflows.")

    roots = np.sqrt(spectrum.eigenvalues)
    # An eigenfunction's error lies mostly along its neighbors.
    nearby = np.convolve(np.r_[abs(fine), 0], np.ones(5))[2 : 2 + len(fine)]
    rounding = 2 * SOLVER_ROUNDING * math.sqrt(l2_squared)
    # Eigenfunctions that are not quite orthogonal leak the large coefficients into the small ones.
    leak = abs(overlaps - np.eye(len(fine))) @ abs(fine)
    errors = (3 * (abs(fine - coarse) + leak) + rounding + spectrum.relative_errors * nearby) / roots
    scaled, errors = _sharpened(function, spectrum, fine / roots, errors)
    scaled = np.where(abs(scaled) > errors, scaled, 0)
    is_lost = errors > 1e-2 * math.sqrt(np.sum(np.maximum(abs(scaled) - errors, 0) ** 2) or np.inf)
    count = int(is_lost.argmax()) if is_lost.any() else len(scaled)
    least = np.maximum(abs(scaled) - errors, 0) ** 2 * (1 - spectrum.relative_errors)

    kept = np.where(np.arange(len(fine)) < count, fine, 0)
    blocks = _blocks(spectrum, rule)
    fitted = np.concatenate(
        [(slow.functions @ (fast.functions * kept).T).ravel() for _, slow, fast in blocks]
    )
    remainder = float((values - fitted) ** 2 @ weights)
    return Expansion(
        (scaled * roots)[:count],
        scaled[:count] ** 2,
        float(least[:count].sum()),
        l2_squared,
        remainder if remainder > (NOISE**2 if spectrum.is_complete else SUM_ROUNDING) * l2_squared else 0.0,
        spectrum.is_complete and count == len(spectrum),
        float(spectrum.eigenvalues[count - 1]) if count else math.inf,
        spectrum.degrees is None and operator.dimension <= 2,
    )


def _blocks(spectrum: Spectrum, rule: Cubature) -> Iterator[tuple[slice, Factor, Factor]]:
    """Runs of a rule's points, each as a product of two rules. The second may have just one node."""
    if rule.factors:
        slow, fast = (Factor(weights, functions[:, : len(spectrum)]) for weights, functions in rule.factors)
        yield slice(None), slow, fast
        return
    for part in strips(len(rule.points), 20_000):
        slow = Factor(rule.weights[part], _functions(spectrum, rule.points[part]))
        yield part, slow, Factor(np.ones(1), np.ones((1, len(spectrum))))


def _functions(spectrum: Spectrum, points: Matrix) -> Matrix:
    return _at_nodes.get((spectrum, fingerprint(points)), lambda: spectrum.functions(points))


def _moments(values: Vector, slow: Factor, fast: Factor) -> Matrix:
    """A rule's integrals of f·φⱼ in the first row, and those of φᵢ·φⱼ below it."""
    first, second = (factor.functions.T * factor.weights for factor in (slow, fast))
    integrals = (first @ values.reshape(len(slow.weights), -1) * second).sum(axis=1)
    return np.vstack([integrals, (first @ slow.functions) * (second @ fast.functions)])


def _sharpened(function: Node, spectrum: Spectrum, scaled: Vector, errors: Vector) -> tuple[Vector, Vector]:
    """aⱼ/√λⱼ by interpolation in high precision, where that is more accurate and agrees with quadrature."""
    if not spectrum.coordinates:
        return scaled, errors
    precise, doubts = (part[: len(scaled)] for part in spectrum.coordinates(function))
    is_better = doubts < errors
    if (abs(precise - scaled)[is_better] > 10 * errors[is_better]).any():
        return scaled, errors
    return np.where(is_better, precise, scaled), np.where(is_better, doubts, errors)


def null_part(expansion: Expansion) -> float | None:
    """The squared L² norm of f's part in the null space, where the expansion shows it."""
    if expansion.is_complete or not expansion.remainder:
        return expansion.remainder
    squares = expansion.coefficients**2
    is_long = expansion.is_telling and len(squares) >= 8
    has_ended = is_long and squares[len(squares) // 2 :].sum() < 1e-2 * expansion.remainder
    return expansion.remainder if has_ended else None


def weighed(by_rule: Membership | None, expansion: Expansion, has_full_support: bool) -> Membership:
    """What a rule says if one applies, and otherwise what the series suggests."""
    trend = _by_trend(expansion)
    if trend.code == "likely_member" and not has_full_support:
        reason = "no exact rule applies, and the series sees f only where the density is not 0"
        trend = Membership("undecided", reason)
    if by_rule is None:
        return trend
    # Where a rule's longer series is unclear, growth in these few terms means little. A withdrawn proof has
    # no steps, and stays undecided.
    if by_rule.code == "undecided" and by_rule.steps and trend.code == "likely_member":
        return trend
    if by_rule.has_series_norm and trend.norm:
        return replace(by_rule, norm=trend.norm)
    # An estimate can be wrong, and a partial sum above it shows that it is.
    norm = by_rule.norm
    if norm is None or expansion.lower_bound <= _SLACK * norm.value + norm.error:
        return by_rule
    if not by_rule.claims_proof:
        return trend
    return replace(by_rule, norm=None) if norm.enclosure is None else by_rule


def _by_trend(expansion: Expansion) -> Membership:
    """No finite part of the series decides, so these answers are at most likely."""
    count, total = len(expansion.terms), float(expansion.terms.sum())
    if expansion.is_complete:
        step = Step("Finite rank", "The rank and the part in the null space were found numerically.")
        if expansion.remainder:
            return Membership("likely_not_member", "it has a part in the null space", steps=(step,))
        reason = "it lies in the span of the eigenfunctions"
        return Membership("likely_member", reason, [step], norm=Quantity(total, NOISE * total))
    if not expansion.is_telling:
        return Membership("undecided", f"no exact rule applies, and on this domain {count} terms say little")
    if null_part(expansion):
        reason = f"the first {count} terms have died out, and still miss a part of it"
        return Membership("likely_not_member", reason, [Step("Remainder", "A member equals its series.")])
    trend = trend_of(expansion.terms)
    text = "No exact rule applies. No finite part of the series decides, so this is a trend and no more."
    if math.isfinite(trend.ratio):
        text += f" The last dyadic block of $a_j^2/\\lambda_j$ is {trend.ratio:.3g} times the one before."
    steps = (Step("Trend", text),)
    if trend.direction == "diverges":
        return Membership("likely_not_member", f"the sum is still growing after {count} terms", steps=steps)
    # Every later eigenvalue is smaller than the last, so the remainder adds at least this to the norm.
    least_tail = expansion.remainder / expansion.last_eigenvalue
    if trend.direction == "converges" and least_tail <= 3 * trend.tail + AGREEMENT * total:
        tail = max(trend.tail, least_tail)
        reason = f"the sum settles over its first {count} terms"
        error = 2 * tail + hidden_tail(expansion.terms) + 2 * (total - expansion.lower_bound)
        return Membership("likely_member", reason, steps, norm=Quantity(total + tail, error))
    return Membership("undecided", f"no exact rule applies, and {count} terms show no clear trend", steps)
