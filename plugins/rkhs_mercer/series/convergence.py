"""Whether a series of nonnegative terms converges, and the test that shows it."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from rkhs_mercer.decay import trend_of
from rkhs_mercer.series.sequences import FIRST, Sequence
from rkhs_studio.calculus import (
    ANYWHERE,
    FORM_ZERO,
    LEVELS,
    LINEAR,
    SECOND,
    Approach,
    Form,
    Intractable,
    Scale,
    Series,
    attempt,
    exponential,
    from_expansion,
    growth,
    is_integrable,
    metered,
    parts_of,
    to_tree,
)
from rkhs_studio.formula import (
    ONE,
    Call,
    Node,
    Span,
    Symbol,
    bounds,
    call,
    latex,
    rebuild,
    substitute,
    variables,
    walk,
)

_SCANNED = 2048


@dataclass(frozen=True)
class Convergence:
    """`converges` is None where nothing shows it. `why` is a sentence, with `$…$` for mathematics."""

    converges: bool | None
    test: str
    why: str
    is_proved: bool = True


@metered(64)
def convergence_of(terms: Sequence) -> Convergence:
    convergences = [_by_expansion(tree) for tree in dict.fromkeys(terms.classes)]
    known = [test for test in convergences if test]
    deciding = next((test for test in known if not test.converges), None)
    if deciding is None and len(known) == len(convergences):
        deciding = next((test for test in known if test.test != "Finite sum"), known[0])
    if deciding is None:
        return _by_trend(terms)
    if len(convergences) == 1:
        return deciding
    part = f"The terms split by the remainder of $m$ modulo {len(terms.classes)}"
    part += ", and every class converges. In one, " if deciding.converges else ". In one class, "
    return Convergence(deciding.converges, deciding.test, part + deciding.why[0].lower() + deciding.why[1:])


def eventual_sign(tree: Node) -> int | None:
    """The sign for all large m, if the formula is proved to keep one."""
    return attempt(SECOND, lambda: from_expansion(tree, Approach(None), lambda series: series.sign))


@metered(64)
def _by_expansion(tree: Node) -> Convergence | None:
    bare = _without_swings(tree)
    convergence = attempt(SECOND, lambda: from_expansion(bare, Approach(None), _test))
    if convergence is None or bare == tree:
        return convergence
    why = f"Leave out the factors that swing between two positive bounds. {convergence.why}"
    return Convergence(convergence.converges, "Comparison test", why)


def _without_swings(node: Node) -> Node:
    """Without factors like 2 + sin m, which have no expansion and do not change whether a sum is finite."""
    if any(isinstance(part, Call) and part.name in ("sin", "cos") and variables(part) for part in walk(node)):
        span = bounds(node, {"x1": Span(Fraction(FIRST), np.inf)})
        if span.magnitude < np.inf and (span.low > 0 or span.high < 0):
            return ONE
    match node:
        case Call("mul" | "div" | "neg" | "abs" | "sqrt"):
            return rebuild(node, _without_swings)
        case Call("pow", (base, exponent)) if not variables(exponent):
            return call("pow", _without_swings(base), exponent)
    return node


def _test(series: Series) -> Convergence:
    scale = series.size
    if scale is None:
        return Convergence(True, "Finite sum", "From some point on, every term is 0.")
    converges = is_integrable(scale)
    if not series.terms:
        if not converges:
            raise Intractable
        why = f"The terms are at most a multiple of ${_written(scale)}$, whose sum is finite."
        return Convergence(True, "Comparison test", why)
    like = f"The terms behave like ${_written(scale, series.terms[0][1])}$"
    size = "finite" if converges else "infinite"
    powers, rate = parts_of(scale)[0] if growth(scale) else ((0, 0, 0, 0), FORM_ZERO)
    if powers >= (1, 0, 0, 0):
        root = "0" if converges else r"\infty"
        if powers == (1, 0, 0, 0):
            root = latex(to_tree(exponential(rate, ANYWHERE)))
        why = f"The m-th root of the terms tends to ${root} {'<' if converges else '>'} 1$."
        return Convergence(converges, "Root test", why)
    if growth(scale) >= 0:
        return Convergence(False, "Term test", f"{like}, and do not tend to 0.")
    if powers > (0, 1, 0, 0):
        return Convergence(True, "Comparison test", f"{like}, which falls faster than $1/m^2$.")
    rest = parts_of(scale + LINEAR)
    if rest and rest[0][0] < (0, 1, 0, 0):
        return Convergence(converges, "Integral test", f"{like}, whose integral is {size}.")
    return Convergence(converges, "Comparison with a p-series", f"{like}, whose sum is {size}.")


def _written(scale: Scale, coefficient: Form | None = None) -> str:
    """The scale as a product of powers of m and of its logarithms, and an exponential."""
    levels: list[Node] = [Symbol("m")]
    for _ in LEVELS[1:]:
        levels.append(call("log", levels[-1]))
    factors = [] if coefficient is None or coefficient.rational == 1 else [to_tree(coefficient)]
    for powers, power in parts_of(scale):
        if not powers[0] and sorted(powers) == [0, 0, 0, 1]:
            level = powers.index(1)
            base = levels[level - 1]
            factors.append(base if power.rational == 1 else call("pow", base, to_tree(power)))
            scale = scale - LEVELS[level] * power
    if parts_of(scale):
        names = {level.atoms[0].name: node for level, node in zip(LEVELS, levels, strict=True)}
        factors.append(call("exp", substitute(to_tree(scale), names)))
    return latex(call("mul", *factors))


def _by_trend(terms: Sequence) -> Convergence:
    for count in (FIRST, _SCANNED // 8 if terms.is_nested else _SCANNED):
        values = terms.floats(count)
        if not values.max() < 1e300:
            why = "No test applies, but the terms outgrow floats."
            return Convergence(False, "Trend", why, is_proved=False)
        if values.any() and not values[count // 2 :].any():  # Later terms may be beyond even balls.
            break
    trend = trend_of(values)
    why = f"No test applies. Over {count:,} terms, a dyadic block is {trend.ratio:.3g} times the one before."
    converges = None if trend.direction == "unclear" else trend.direction == "converges"
    return Convergence(converges, "Trend", why, is_proved=False)
