"""The hypotheses of the theorems. An answer is proved or refuted only once the referee has passed it."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

from rkhs_representer.hypotheses.convexity import is_convex, is_strictly_convex
from rkhs_representer.hypotheses.counterexamples import chord_of_loss, chord_of_penalty, descent
from rkhs_studio.calculus import (
    ANYWHERE,
    SECOND,
    Answer,
    FeasibleSet,
    Step,
    first_discontinuity,
    interval,
    is_continuous,
    is_defined,
    is_eventually_bounded_below,
    is_increasing,
    is_nondecreasing,
    metered,
    on_tail,
    slope,
    tends_to_infinity,
    unknown,
    within,
)
from rkhs_studio.formula import (
    EVERYTHING,
    Call,
    Node,
    Symbol,
    bounds,
    call,
    number,
    plain_text,
    substitute,
    variables,
)
from rkhs_studio.kernels import (
    AboveChord,
    BoundedAbove,
    Check,
    Continuous,
    Convex,
    Descent,
    Discontinuous,
    Rising,
    TendsToInfinity,
    figure,
    objection_to,
)
from rkhs_studio.words import tuple_text

#: The budget of one question.
STEPS = SECOND
R = Symbol("r")
RADII = FeasibleSet({"r": interval(0, math.inf)})
_POSITIVE = FeasibleSet({"r": interval(0, math.inf, has_low=False)})


def _refereed(answer: Answer, reason: str, checks: Sequence[Check]) -> Answer:
    """The answer with its reason, or unknown if the referee objects."""
    if answer.unknown:
        return answer
    fact = answer if answer.proved else answer.opposite(f"the failure of: {answer.statement}")
    if objection := objection_to([Step("Hypothesis", reason, conditions=[fact])], checks):
        return Answer(answer.statement, proved=False, reason=f"a proof was withdrawn, because {objection}")
    return Answer(answer.statement, answer.proved, refuted=answer is not fact, reason=reason)


def _unless_refuted(answer: Answer, counterexample: Descent | AboveChord | None, name: str) -> Answer:
    """For an answer that no rule proved."""

    def shown(*place: Fraction) -> str:
        return tuple_text([str(figure(part)) for part in place], most=len(place))

    match counterexample:
        case Descent(_, a, b, may_tie):
            reason = f"{name}({shown(a)}) {'≥' if may_tie else '>'} {name}({shown(b)})"
        case AboveChord(_, start, stop, may_tie):
            where = "not below" if may_tie else "above"
            reason = f"{name} is {where} its chord midway from {shown(*start)} to {shown(*stop)}"
        case None:
            return answer
    return _refereed(Answer(answer.statement, proved=False, refuted=True), reason, [counterexample])


def _where_defined(node: Node, region: FeasibleSet, statement: str, question: Callable[[], Answer]) -> Answer:
    """The rules for limits and bounds take it for granted that the formula has a value."""
    return within(
        STEPS, statement, lambda: question() if is_defined(node, region).proved else unknown(statement)
    )


@metered(64)
def monotonicity(penalty: Node, is_strict: bool) -> Answer:
    """Whether the penalty is nondecreasing on [0, ∞) or, with `is_strict`, strictly increasing."""
    question, words = is_nondecreasing, "nondecreasing"
    if is_strict:
        question, words = is_increasing, "strictly increasing"
    answer = within(STEPS, rf"$g$ is {words} on $[0, \infty)$", lambda: question(penalty, "r", RADII))
    if answer.proved:
        reason = "by the rules for monotone functions and the sign of g′"
        return _refereed(answer, reason, [Rising(penalty, is_strict)])
    counterexample = descent(penalty, may_tie=False)
    if counterexample is None and is_strict:
        counterexample = descent(penalty, may_tie=True)
    return _unless_refuted(answer, counterexample, "g")


def coercivity(penalty: Node) -> Answer:
    statement = r"$g(r) \to \infty$"
    if on_tail(penalty).high < math.inf:
        answer = Answer(statement, proved=False, refuted=True)
    else:
        answer = _where_defined(penalty, RADII, statement, lambda: tends_to_infinity(penalty))
    if answer.proved:
        return _refereed(answer, "g(r) → ∞ by the rules for limits", [TendsToInfinity(penalty)])
    return _refereed(answer, "g is bounded above for large r", [BoundedAbove(penalty)])


def superlinearity(penalty: Node) -> Answer:
    """Whether the penalty outgrows every line. It is never refuted, since no table shows it."""
    statement, ratio = r"$g(r)/r \to \infty$", call("div", penalty, R)

    def question() -> Answer:
        if tends_to_infinity(ratio).proved:
            return Answer(statement, proved=True)
        # By l'Hôpital's rule, a derivative that tends to infinity will do.
        rate = slope(penalty, "r")
        if rate is None or not is_continuous(penalty, RADII).proved:
            return unknown(statement)
        return Answer(statement, is_defined(rate, _POSITIVE).proved and tends_to_infinity(rate).proved)

    answer = _where_defined(penalty, RADII, statement, question)
    return _refereed(answer, "by the rules for limits", [TendsToInfinity(ratio)])


def strict_convexity(penalty: Node) -> Answer:
    statement = r"$g$ is strictly convex on $[0, \infty)$"
    answer = within(STEPS, statement, lambda: is_strictly_convex(penalty, "r", RADII))
    if answer.proved:
        check = Convex(penalty, is_strict=True, is_on_half_line=True)
        return _refereed(answer, "g″ > 0 for r > 0, except at isolated points", [check])
    return _unless_refuted(answer, chord_of_penalty(penalty), "g")


def convexity(loss: Node) -> Answer:
    answer = within(STEPS, r"$\Psi$ is convex", lambda: is_convex(loss))
    if answer.proved:
        return _refereed(answer, "by the rules for convex functions and second derivatives", [Convex(loss)])
    return _unless_refuted(answer, chord_of_loss(loss), "Ψ")


def _rays(loss: Node) -> Iterator[tuple[str, Node]]:
    """The loss as a formula in r along the axes and two diagonals, each with the ray in words."""
    names = sorted(variables(loss))
    directions = [tuple(int(name == other) for other in names) for name in names]
    directions += [(1,) * len(names), tuple((-1) ** i for i in range(len(names)))]
    directions += [tuple(-step for step in steps) for steps in directions]
    for steps in dict.fromkeys(directions):
        ray = dict(zip(names, steps, strict=True))
        words = ", ".join(f"{name} = {('0', 't', '−t')[step]}" for name, step in ray.items())
        lines = {name: (number(0), R, call("neg", R))[step] for name, step in ray.items()}
        yield words, substitute(loss, lines)


def _is_bounded_below(loss: Node) -> bool:
    """Whether that is shown, for a formula that has a value everywhere."""
    if bounds(loss, dict.fromkeys(variables(loss), EVERYTHING)).low > -math.inf:
        return True
    if len(variables(loss)) == 1:
        has_tails = all(is_eventually_bounded_below(ray).proved for _, ray in _rays(loss))
        return has_tails and is_continuous(loss, ANYWHERE).proved
    groups = defaultdict(list)
    for term in loss.args if isinstance(loss, Call) and loss.name == "add" else [loss]:
        groups[variables(term)].append(term)
    return len(groups) > 1 and all(_is_bounded_below(call("add", *terms)) for terms in groups.values())


def boundedness(loss: Node) -> Answer:
    """Whether the loss is bounded below, as a function of all the values u."""
    statement, rays = r"$\Psi$ is bounded below", dict(_rays(loss))
    answer = _where_defined(loss, ANYWHERE, statement, lambda: Answer(statement, _is_bounded_below(loss)))
    if answer.proved:
        checks = [BoundedAbove(call("neg", ray)) for ray in rays.values()]
        return _refereed(answer, "by interval bounds and limits", checks)

    def falls_along_a_ray() -> Answer:
        for words, ray in rays.items():
            if is_eventually_bounded_below(ray).refuted:
                return Answer(statement, proved=False, refuted=True, reason=words)
        return answer

    fall = _where_defined(loss, ANYWHERE, statement, falls_along_a_ray)
    if not fall.refuted:
        return fall
    check = TendsToInfinity(call("neg", rays[fall.reason]))
    return _refereed(fall, f"Ψ → −∞ along {fall.reason}, as t grows", [check])


def continuity(loss: Node, penalty: Node) -> Answer:
    statement = r"$\Psi$ and $g$ are continuous"
    parts = [_continuity_of(loss, ANYWHERE, "Ψ"), _continuity_of(penalty, RADII, "g")]
    if all(part.proved for part in parts):
        return Answer(statement, proved=True, reason=parts[0].reason)
    return max(parts, key=lambda part: (part.refuted, part.unknown)).saying(statement)


def _continuity_of(node: Node, region: FeasibleSet, name: str) -> Answer:
    statement, is_penalty, certificates = f"{name} is continuous", region == RADII, []

    def question() -> Answer:
        answer = is_continuous(node, region)
        if answer.refuted:
            (variable,) = variables(node)
            fault = first_discontinuity(substitute(node, {variable: Symbol("x1")}), region.axis(variable))
            assert fault is not None
            certificates.append(Discontinuous(node, fault.place, is_penalty))
        return answer

    answer = within(STEPS, statement, question)
    if answer.refuted:
        reason = f"{name} is not continuous at {plain_text(certificates[0].place)}"
        return _refereed(answer, reason, certificates)
    lines = [node] if len(variables(node)) < 2 else [ray for _, ray in _rays(node)]
    checks = [Continuous(line, is_penalty) for line in lines]
    return _refereed(answer, "built from continuous functions, whose pieces meet", checks)
