"""Losses and penalties beside the boundary of each hypothesis."""

from functools import partial

from ..oracle.domains import Box
from ..oracle.formulas import sign
from ..oracle.kernels import Kernel
from ..oracle.representer import Loss, Penalty, check_objective, check_projection
from .constants import decimal, near, positive
from .kernels import radial_formula


def _penalty(rng):
    c, p, s = near(rng, "0"), near(rng, "1"), positive(rng)
    up, flat, down = sign(c) > 0, sign(c) == 0, sign(c) < 0
    above_1 = sign(f"{p}-1") > 0
    # The columns: nondecreasing, strictly increasing, coercive, strictly convex, superlinear, continuous.
    return Penalty(*rng.choice((
        (f"{s}*r^2", True, True, True, True, True),
        (f"cosh({s}*r)", True, True, True, True, True),
        (f"sqrt({s}+r^2)", True, True, True, True, False),
        (f"{c}*r^2", not down, up, up, up, up),
        (f"{s}*r^{p}", True, True, True, above_1, above_1),
        (f"(r-{c})^2", not up, not up, True, True, True),
        (f"max(r-{c},0)^2", True, not up, True, not up, True),
        (f"r^3+{c}*r^2", not down, not down, True, not down, True),
        (f"r^2+{c}*r^4", not down, not down, not down, not down, not down),
        (f"exp(r)-{p}*r", not above_1, not above_1, True, True, True),
        (f"r+{p}*sin(r)", not above_1, not above_1, True, False, False),
        (f"r^2+2*{p}*cos(r)", not above_1, not above_1, True, not above_1, True),
        (f"atan(r)+{c}*r", not down, not down, up, False, False),
        (f"r^2+{c}*(r>{s})", not down, not down, True, flat, True, flat),
        (f"min(r^2,{s})", True, False, False, False, False),
        (f"log(1+{s}*r)", True, True, True, False, False),
    )))  # fmt: skip


def _loss(rng):
    c, p, a = near(rng, "0"), near(rng, "1"), decimal(rng, -2, 2)
    flat, down, excess = sign(c) == 0, sign(c) < 0, sign(f"{p}-1")
    # The columns: bounded below, convex, continuous, the number of inputs.
    return Loss(*rng.choice((
        (f"(u-{a})^2", True, True),
        (f"log(1+exp({a}-u))", True, True),
        (f"max(0,{a}-u)", True, True),
        (f"{a}*u+1", sign(a) == 0, True),
        (f"abs(u-{a})^{p}", True, excess >= 0),
        (f"(u-{a})^2+{c}*u^3", flat, flat),
        (f"u^4+{c}*u^2+{a}*u", True, not down),
        (f"(u-{a})^2+2*{p}*cos(u)", True, excess <= 0),
        (f"exp(u)-{c}*u", not down, True),
        (f"abs(u-{a})+{p}*u", excess <= 0, True),
        (f"u^2+{c}*(u>{a})", True, flat, flat),
        (f"u1^2+u2^2+2*{p}*u1*u2+1", excess <= 0, excess <= 0, True, 2),
        (f"(u1-{a})^2+abs(u2-1)", True, True, True, 2),
    )))  # fmt: skip


def objective(rng, ask):
    loss, penalty = _loss(rng), _penalty(rng)
    points = ",".join([f"({decimal(rng, 0.5, 2)},{decimal(rng, 0, 1)})", "(-1,1)"][: loss.inputs])
    check = partial(check_objective, loss, penalty)
    parameters = {"loss": loss.text, "penalty": penalty.text, "points": f"{{{points}}}"}
    ask("representer.objective", check, whatever_the_basis=True, **parameters)


def projection(rng, ask):
    kernel, penalty = Kernel(radial_formula(rng), Box("-3", "3"), True), _penalty(rng)
    loss, check = rng.choice(("squared", "huber", "quantile")), partial(check_projection, kernel, penalty)
    ask("representer.projection", check, kernel=kernel.text, penalty=penalty.text, loss=loss)
