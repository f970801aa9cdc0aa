import mpmath
import pytest

from rkhs_studio.calculus.algebra.form import FORM_ZERO
from rkhs_studio.calculus.algebra.region import ANYWHERE, interval
from rkhs_studio.calculus.asymptotics.expand import Approach, is_square_integrable, limit
from rkhs_studio.calculus.budget import Intractable
from rkhs_studio.calculus.monotonicity import integrated, trend
from rkhs_studio.calculus.pieces import first_discontinuity
from rkhs_studio.formula.core import Formula

FAR, FROM_ABOVE = Approach(None), Approach(FORM_ZERO)


def tree(text):
    return Formula(text).scalar()


def test_the_floor_of_a_large_constant_is_right_or_withheld():
    with mpmath.workdps(60):
        assert limit(tree("floor(10^30*pi+1/x)"), FAR).rational == int(mpmath.floor(10**30 * mpmath.pi))
    with pytest.raises(Intractable):
        limit(tree("floor(10^90*pi+1/x)"), FAR)


def test_a_bound_on_an_oscillation_shows_convergence_but_never_divergence():
    assert is_square_integrable(tree("sin(x)/x"), FAR)
    assert not is_square_integrable(tree("1/sqrt(x)"), FROM_ABOVE)
    with pytest.raises(Intractable):
        is_square_integrable(tree("(sin(x)^2+cos(x)^2-1)"), FAR)


def test_a_kink_is_a_jump_of_the_derivative_alone():
    kink, axis = tree("abs(x)"), interval(-1, 1)
    assert first_discontinuity(kink, axis) is None
    assert first_discontinuity(kink, axis, order=1).is_jump


def test_what_rises_and_falls_may_take_a_value_twice():
    assert 0 in trend(tree("max(x,-x)"), "x1", ANYWHERE)


def test_a_slope_is_not_integrated_across_its_pole():
    assert -1 in integrated(tree("-1/x"), tree("1/x^2"), "x1", ANYWHERE)
