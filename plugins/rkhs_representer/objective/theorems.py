"""What the theorems give for a loss and a penalty, before any search."""

from collections.abc import Sequence
from dataclasses import dataclass

from rkhs_representer.hypotheses import hypotheses
from rkhs_studio.calculus import Answer, Step, step_limit
from rkhs_studio.formula import TWO, Node, Point, Symbol, call, number, substitute
from rkhs_studio.kernels import Check, Claim, Convex, Rising, TendsToInfinity, judge, objection_to
from rkhs_studio.plugin import Verdict

HYPOTHESES = {
    "nondecreasing": "g is nondecreasing",
    "strictly_increasing": "g is strictly increasing",
    "coercive": "g is coercive",
    "strictly_convex": "g is strictly convex",
    "bounded_below": "Ψ is bounded below",
    "convex": "Ψ is convex",
    "continuous": "Ψ and g are continuous",
}

#: Each conclusion, and what it needs.
CONCLUSIONS = {
    "same_infimum": ("S gives the same infimum", "g nondecreasing"),
    "in_span": ("Every minimizer is in S", "g strictly increasing"),
    "exists": (
        "A minimizer exists",
        "Ψ and g continuous; and Ψ bounded below with g coercive, or Ψ convex with g(r)/r → ∞",
    ),
    "at_most_one": ("At most one minimizer", "Ψ convex; g nondecreasing and strictly convex"),
}

_PROJECTION = Step(
    "Projection",
    r"Let $S$ be the span of the points $x_i$, and $s$ the orthogonal projection of $w$ onto $S$. Then "
    r"$s \cdot x_i = w \cdot x_i$ for each $i$, so the loss is the same at $s$ as at $w$.",
    r"\|w\|^2 = \|s\|^2 + \|w - s\|^2",
)
_ARGUMENTS = {
    "same_infimum": r"Since $\|s\| \le \|w\|$, every $w$ has $J(s) \le J(w)$.",
    "in_span": r"Unless $w = s$, we have $\|s\| < \|w\|$, and so $J(s) < J(w)$.",
    "at_most_one": r"The loss is convex in $w$, and $g(\|w\|)$ is strictly convex, since the Euclidean norm "
    "is convex and its spheres hold no segment. So $J$ is strictly convex.",
}
_ATTAINED = r"$J$ tends to infinity with $\|w\|$, and being continuous it attains its infimum."
_W = Symbol("w1"), Symbol("w2")


@dataclass(frozen=True)
class Theorems:
    """`proofs` has the last step for each conclusion that is proved. Any other may hold all the same.

    `uniqueness` is the proved verdict, if there is exactly one minimizer.
    """

    answers: dict[str, Answer]
    proofs: dict[str, Step]
    uniqueness: Verdict | None = None

    def prove(self, *keys: str) -> bool:
        """Whether all these hypotheses and conclusions are proved."""
        return all(self.answers[key].proved if key in HYPOTHESES else key in self.proofs for key in keys)

    @property
    def prove_bounded_below(self) -> bool:
        return self.prove("exists") or self.prove("bounded_below", "nondecreasing")


def theorems_for(loss: Node, penalty: Node, points: Sequence[Point]) -> Theorems:
    with step_limit(12 * hypotheses.STEPS):
        answers = {
            "nondecreasing": hypotheses.monotonicity(penalty, is_strict=False),
            "strictly_increasing": hypotheses.monotonicity(penalty, is_strict=True),
            "coercive": hypotheses.coercivity(penalty),
            "strictly_convex": hypotheses.strict_convexity(penalty),
            "bounded_below": hypotheses.boundedness(loss),
            "convex": hypotheses.convexity(loss),
            "continuous": hypotheses.continuity(loss, penalty),
        }
        steps = {
            "same_infimum": _step("same_infimum", [answers["nondecreasing"]], _PROJECTION),
            "in_span": _step("in_span", [answers["strictly_increasing"]], _PROJECTION),
            "exists": _existence(answers, penalty),
            "at_most_one": _step(
                "at_most_one", [answers[key] for key in ("convex", "nondecreasing", "strictly_convex")]
            ),
        }
    checks = _checks(loss, penalty, points)
    proofs = {
        key: step
        for key, step in steps.items()
        if all(condition.proved for condition in step.conditions) and not objection_to([step], checks[key])
    }
    needed = ("same_infimum", "exists", "at_most_one")
    if not proofs.keys() >= set(needed):
        return Theorems(answers, proofs)
    last = Step(
        "Exactly one minimizer",
        "There is one minimizer $w$. Its projection $s$ is a minimizer too, so $w = s$ lies in $S$.",
        premises=[proofs[key] for key in needed],
    )
    text = "J has exactly one minimizer, and it lies in S."
    verdict = judge(Claim("unique", text, [last], checks["at_most_one"], "yes"))
    if verdict.basis != "proof":
        return Theorems(answers, {})
    return Theorems(answers, proofs | {"unique": last}, verdict)


def _step(key: str, conditions: list[Answer], *premises: Step) -> Step:
    return Step(CONCLUSIONS[key][0], _ARGUMENTS[key], premises=premises, conditions=conditions)


def _existence(answers: dict[str, Answer], penalty: Node) -> Step:
    """By the first of two theorems whose conditions are proved, if there is one."""
    conditions = [answers["bounded_below"], answers["coercive"]]
    why = "The loss has a lower bound, and the penalty outgrows it."
    may_serve = answers["convex"].proved  # Saves time only.
    if may_serve and not all(condition.proved for condition in conditions):
        conditions = [answers["convex"], hypotheses.superlinearity(penalty)]
        why = "A convex loss lies above an affine function of $w$, and the penalty outgrows each of those."
    rule = CONCLUSIONS["exists"][0]
    return Step(rule, f"{why} So {_ATTAINED}", conditions=[*conditions, answers["continuous"]])


def _checks(loss: Node, penalty: Node, points: Sequence[Point]) -> dict[str, list[Check]]:
    """Existence and uniqueness are held against J itself: along the axes, and on chords."""

    def objective(w: Sequence[Node]) -> Node:
        values = {
            f"u{i}": call("add", *(call("mul", *pair) for pair in zip(point, w, strict=True)))
            for i, point in enumerate(points, 1)
        }
        norm = call("sqrt", call("add", *(call("pow", part, TWO) for part in w)))
        return call("add", substitute(loss, values), substitute(penalty, {"r": norm}))

    zero, ways = number(0), (_W[0], call("neg", _W[0]))
    axes = [w for way in ways for w in ((way, zero), (zero, way))]
    return {
        "same_infimum": [Rising(penalty)],
        "in_span": [Rising(penalty, is_strict=True)],
        "exists": [TendsToInfinity(objective(w)) for w in axes],
        "at_most_one": [Convex(objective(_W), is_strict=True)],
    }
