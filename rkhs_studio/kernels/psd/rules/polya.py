"""Criteria of Pólya's kind: a profile with enough derivatives of alternating sign is PSD."""

from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

from rkhs_studio.calculus.defined import is_defined
from rkhs_studio.calculus.factoring import is_identical
from rkhs_studio.calculus.form import ONE, ZERO, Form, term
from rkhs_studio.calculus.functions import power
from rkhs_studio.calculus.normal import differentiated
from rkhs_studio.calculus.polynomial import is_polynomial
from rkhs_studio.calculus.profiles import T
from rkhs_studio.calculus.region import ANYWHERE
from rkhs_studio.calculus.signs import is_nonnegative, is_positive
from rkhs_studio.calculus.writing import to_tree
from rkhs_studio.kernels.psd.rules.claim import Claim
from rkhs_studio.kernels.psd.rules.proof import Fact
from rkhs_studio.kernels.psd.rules.radial import RADIUS, Piece, Radial, at

_MOST_DIMENSIONS = 7


def _descent(piece: Piece) -> Form:
    """−φ′(r)/r."""
    return differentiated(piece.form, T, piece.region) * term([(RADIUS.atoms[0], -1)], -1)


def _introduction(claim: Claim, profile: Form) -> str:
    size = "|x-y|" if claim.region.dimension == 1 else r"\Vert x-y \Vert"
    return rf"it is $\varphi({size})$ with $\varphi(r) = {claim.shown(profile, 'r')}$"


def _askey_power(piece: Piece) -> Fraction | None:
    """ν, if the piece is c·(1 − r/b)^ν with c > 0, where b is its end."""
    assert piece.stop is not None
    height = at(piece.form, ZERO)
    if not is_positive(height, ANYWHERE).proved:
        return None
    slope = at(differentiated(piece.form, T, piece.region), ZERO)
    exponent = (-slope * piece.stop * power(height, -1, ANYWHERE)).rational
    if exponent is None or exponent <= 0:
        return None
    model = power(ONE - RADIUS * power(piece.stop, -1, ANYWHERE), exponent, piece.region) * height
    return exponent if is_identical(model, piece.form).proved else None


def by_truncated_power(claim: Claim, found: Radial) -> Fact | None:
    """Askey's theorem. Wendland's functions lead to it: φ is PSD on Rᵈ if −φ′(r)/r is on Rᵈ⁺²."""
    if len(found.pieces) != 2 or found.pieces[1].form:
        return None
    piece = found.pieces[0]
    for descents in range(6):
        dimension, exponent = found.dimension + 2 * descents, _askey_power(piece)
        if exponent is not None and 2 * exponent >= dimension + 1:
            assert piece.stop is not None
            truncated = rf"\max(0, 1 - r/b)^{{{claim.shown(ONE * exponent)}}}"
            reason = (
                rf"a multiple of ${truncated}$ with $b = {claim.shown(piece.stop)}$, which is PSD on "
                rf"$\mathbb{{R}}^{{d}}$ for $d = {dimension}$, as its power is at least $(d+1)/2$."
            )
            if descents:
                times = f", taken {descents} times," * (descents > 1)
                reason = (
                    rf"{_introduction(claim, piece.form)} for $r < b$, and 0 beyond. The step to "
                    rf"$-\varphi'(r)/r${times} "
                    f"gives {reason} Each such step keeps the Fourier transform and adds two dimensions."
                )
            else:
                reason = f"as a function of the distance $r$ it is {reason}"
            return claim.holds("Askey's theorem", reason, is_strict=True)
        piece = replace(piece, form=_descent(piece))
        if not is_polynomial(piece.form) or at(piece.form, found.pieces[1].start):
            return None
    return None


def by_convexity(claim: Claim, found: Radial) -> Fact | None:
    """φ ≥ 0 is a mixture of the overlaps of two balls in R²ˡ⁺¹ if −φ′(√s) is l + 1 times monotone.

    That is Pólya's criterion for l = 0, and Gneiting's for more dimensions.
    """
    if found.dimension > _MOST_DIMENSIONS or at(found.pieces[0].form, ZERO).variables:
        return None
    if not is_nonnegative(found.pieces[-1].form, found.pieces[-1].region).proved:
        return None
    order = found.dimension // 2
    pieces = [replace(piece, form=-differentiated(piece.form, T, piece.region)) for piece in found.pieces]
    is_falling = is_positive(pieces[0].form, pieces[0].region).proved
    for j in range(order + 2):
        if not all(
            is_nonnegative(p.form, p.region).proved and is_defined(to_tree(p.form), p.region).proved
            for p in pieces
        ):
            return None
        for left, right in pairwise(pieces) if j <= order else ():
            drop = at(left.form, right.start) - at(right.form, right.start)
            if not (is_nonnegative(drop, ANYWHERE).proved if j == order else is_identical(drop, ZERO).proved):
                return None
        pieces = [replace(piece, form=_descent(piece)) for piece in pieces] if j <= order else pieces
    start = _introduction(claim, found.profile)
    if not order:
        reason = (
            rf"{start}, which is continuous, $\ge 0$, falling and convex for $r > 0$: a mixture of triangles."
        )
        return claim.holds("Pólya's criterion", reason, is_strict=is_falling)
    reason = (
        rf"{start}, which is continuous and $\ge 0$. The derivatives of $-\varphi'(\sqrt{{s}})$ "
        r"alternate in sign up "
        rf"to order {order + 1}, so it is a mixture of the overlaps of two balls in "
        rf"$\mathbb{{R}}^{{{2 * order + 1}}}$."
    )
    return claim.holds("Gneiting's criterion", reason, is_strict=is_falling)
