"""A Gram matrix in high precision, for negative eigenvalues that are too small for floats to see."""

from collections.abc import Sequence
from itertools import combinations

from flint import fmpq

from rkhs_studio.calculus.budget import spend
from rkhs_studio.formula.domains import Point
from rkhs_studio.formula.enclosures import balls
from rkhs_studio.formula.enclosures.precision import working_precision
from rkhs_studio.formula.tree import Node
from rkhs_studio.kernels.psd.witness.certificate import Asymmetry, Witness, certified, certified_asymmetry
from rkhs_studio.kernels.psd.witness.cost import ball_steps
from rkhs_studio.kernels.psd.witness.elimination import Inertia, eliminate
from rkhs_studio.kernels.referee.evaluation import exact_gram


def exact_inertia(
    tree: Node, points: Sequence[Point], is_symmetric: bool = False, precisions: Sequence[int] = (256, 2048)
) -> tuple[Inertia, Witness | Asymmetry | None]:
    """What elimination shows of the points' Gram matrix, and the refutation if there is one."""
    size = len(points)
    for bits in precisions:
        with working_precision(bits):
            spend(ball_steps(tree) * (size * (size + 1) // 2 if is_symmetric else size**2))
            rows = list(exact_gram(tree, points, is_symmetric))
            if not all(balls.is_finite(value) for row in rows for value in row):
                return Inertia(is_finite=False), None
            is_exact = all(isinstance(value, fmpq) for row in rows for value in row)
            for j, i in () if is_symmetric else combinations(range(size), 2):
                if balls.sign(rows[i][j] - rows[j][i]):
                    return Inertia(), certified_asymmetry(tree, points[j], points[i], bits)
            entries = [[rows[max(i, j)][min(i, j)] for j in range(size)] for i in range(size)]
            inertia = eliminate(entries, is_exact=False)
            if is_exact and not inertia.is_decided:
                inertia = eliminate(entries, is_exact=True)
        if inertia.direction:
            return inertia, certified(tree, points, inertia.direction, 4 * bits)
        if inertia.is_semidefinite:
            return (inertia if is_symmetric or is_exact else Inertia()), None
    return inertia, None
