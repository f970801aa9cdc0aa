"""On a finite set the space is the range of the Gram matrix K, and ‖f‖² = fᵀK⁺f."""

from itertools import product

from flint import arb_mat, fmpq, fmpq_mat

from rkhs_mercer.cost import allows_balls
from rkhs_mercer.membership import Membership, Quantity
from rkhs_studio.calculus import Answer, Step, unknown
from rkhs_studio.formula import (
    FiniteSet,
    Node,
    ball_values,
    balls,
    coordinates,
    finite_values,
    pair_coordinates,
    point_balls,
    working_precision,
)
from rkhs_studio.kernels import Gram, NullCombination, rational_gram, value_at
from rkhs_studio.tolerances import NOISE, STEP_ROUNDING

_MAX_EXACT = 100
_MAX_BALLS = 200
_STATEMENT = Step(
    "Finite set",
    "The space is the range of the Gram matrix $K$ of the points.",
    r"\Vert f \Vert^2 = f^T K^{+} f",
)
_INSIDE = "its values lie in the range of the Gram matrix"


def on_finite_set(kernel: Node, domain: FiniteSet, function: Node, is_psd: Answer) -> Membership | None:
    size = len(domain.exact)
    if allows_balls(kernel, size**2) and allows_balls(function, size) and size <= _MAX_BALLS:
        if size <= _MAX_EXACT and (membership := _in_rationals(kernel, domain, function, is_psd)):
            return membership
        return _in_balls(kernel, domain, function, is_psd)
    return _in_floats(kernel, domain, function)


def _column_relations(gram: fmpq_mat) -> tuple[list[int], list[dict[int, fmpq]]]:
    """Independent columns that span all, and for each other one a combination with them that is 0."""
    reduced, rank = gram.rref()
    pivots = [next(j for j in range(gram.nrows()) if reduced[i, j] != 0) for i in range(rank)]
    # Row i of the reduced matrix gives each column's share of the i-th pivot column.
    return pivots, [
        {p: -reduced[i, j] for i, p in enumerate(pivots) if reduced[i, j]} | {j: fmpq(1)}
        for j in range(gram.nrows())
        if j not in pivots
    ]


def _in_rationals(kernel: Node, domain: FiniteSet, function: Node, is_psd: Answer) -> Membership | None:
    if (gram := rational_gram(kernel, domain.exact)) is None:
        return None
    pivots, relations = _column_relations(gram)
    rank = len(pivots)
    with working_precision(1000):
        values = [value_at(function, point) for point in domain.exact]
        if not all(map(balls.is_finite, values)):
            return None
        text = f"In exact arithmetic, $K$ has rank {rank} of {gram.nrows()}."
        is_inside = True
        for relation in relations:
            sign = balls.sign(sum(share * values[p] for p, share in relation.items()))
            if sign:
                among = [domain.exact[p] for p in relation]
                text += f" The columns of {len(among)} of the points have a linear relation that $f$ breaks."
                reason = "its values lie outside the range of the Gram matrix"
                check = NullCombination(kernel, function, domain, among, [*relation.values()])
                return Membership("not_member", reason, [Step("Rank", text, "", [_STATEMENT])], [check])
            is_inside &= sign == 0
        inverse = fmpq_mat(rank, rank, [gram[p, q] for p in pivots for q in pivots]).inv()
        state = [values[p] for p in pivots]
        pairs = product(range(rank), repeat=2)
        norm = Quantity.enclosed(sum((inverse[i, j] * state[i] * state[j] for i, j in pairs), fmpq(0)))
    conditions = [is_psd, Answer("$f$ keeps every linear relation between the columns", is_inside)]
    step = Step("Rank", text, "", [_STATEMENT], conditions)
    return Membership("member", _INSIDE, [step], norm=norm, is_dense=rank == gram.nrows())


def _in_balls(kernel: Node, domain: FiniteSet, function: Node, is_psd: Answer) -> Membership | None:
    for bits in (192, 1536):
        with working_precision(bits):
            points = point_balls(domain.exact)
            gram = ball_values(kernel, pair_coordinates(points[:, None], points))
            values = arb_mat(len(points), 1, ball_values(function, coordinates("x", points)).tolist())
            solution = arb_mat(gram.tolist()).solve(values, nonstop=True, algorithm="precond")
            norm = (values.transpose() * solution)[0, 0]
        if norm.is_finite() and norm.rad() <= STEP_ROUNDING * abs(norm.mid()):
            step = Step("Rank", "Ball arithmetic shows that $K$ is invertible.", "", [_STATEMENT], [is_psd])
            reason = "the Gram matrix is invertible, so the space holds every function"
            return Membership("member", reason, [step], norm=Quantity.enclosed(norm), is_dense=True)
    return None


def _in_floats(kernel: Node, domain: FiniteSet, function: Node) -> Membership | None:
    from scipy.linalg import lapack

    gram = Gram(kernel, domain.points).dense()
    factor, failed = lapack.dpotrf(gram)
    closeness = 0.0 if failed else lapack.dpocon(factor, abs(gram).sum(axis=0).max())[0]
    if closeness < NOISE:
        return None
    values = finite_values(function, coordinates("x", domain.points))
    norm = float(values @ lapack.dpotrs(factor, values)[0])
    step = Step(
        "Rank", "$K$ was factored in floats.", "", [_STATEMENT], [unknown("$K$ is positive definite")]
    )
    estimate = Quantity(norm, STEP_ROUNDING * norm / closeness)
    return Membership("member", _INSIDE, [step], norm=estimate, is_dense=True)
