"""A limit is taken where it exists in all variables together, and nowhere else."""

import math
from fractions import Fraction

import pytest
from flint import arb

from rkhs_studio.formula.core import Formula
from rkhs_studio.formula.enclosures import balls
from rkhs_studio.formula.enclosures.precision import working_precision
from rkhs_studio.formula.enclosures.removable import limit

E, PI = math.e, math.pi
ORIGIN = (0, 0), (0, 0)


def limit_of(text, x, y, side):
    x, y = (part if isinstance(part, tuple) else (part,) for part in (x, y))
    with working_precision(100):
        point = {
            f"{name}{i}": balls.evaluate(Formula(str(place)).scalar(), {})
            for name, places in (("x", x), ("y", y))
            for i, place in enumerate(places, 1)
        }
        sides = dict.fromkeys(point, side) if side else None
        return balls.ball(Formula(text, ("x", "y")).scalar(len(x)), point, sides)


@pytest.mark.parametrize(
    ("text", "x", "y", "side", "expected"),
    [
        ("sin(x-y)/(x-y)", 2, 2, 0, 1),
        ("sin(x-y)/(x-y)", "pi", "pi", 0, 1),
        ("sin(3*x-3*y)/(y-x)*exp(x*y)", 1, 1, 0, -3 * E),
        ("sin(r)/r", (1, 2, 3), (1, 2, 3), 0, 1),
        ("sin(r)/r", ("sqrt(2)", 1), ("sqrt(2)", 1), 0, 1),
        ("(1-cos(r))/r^2", (1,) * 60, (1,) * 60, 0, 1 / 2),
        ("(1-cos(r))/r^2", "e", "e", 0, 1 / 2),
        ("3*(sin(r)-r*cos(r))/r^3", (1, 2), (1, 2), 0, 1),
        ("(r^2-sin(r)^2)/r^4", (1, 2), (1, 2), 0, 1 / 3),
        ("(1-exp(-sqrt(r)))/sqrt(r)", 1, 1, 0, 1),
        ("(1-exp(-r^0.7))/r^0.7", (1, 2), (1, 2), 0, 1),
        ("expm1(dot(x,y))/dot(x,y)", (1, 0, 2), (0, 5, 0), 0, 1),
        ("sinh(2*x*y)/(x*y)", 0, 0, 0, 2),
        ("-log(1-x*y)/(x*y)", 0, "1/2", 0, 1),
        ("sin(x)*sin(y)/(x*y)", 0, 0, 0, 1),
        ("sin(x1-y1)/(x1-y1)*sin(x2-y2)/(x2-y2)", *ORIGIN, 0, 1),
        ("(log(x)-log(y))/(x-y)", 3, 3, 0, 1 / 3),
        ("(log(x)-log(y))/(x-y)", "sqrt(2)", "sqrt(2)", 0, 2**-0.5),
        ("(x-y)/log(x/y)", "pi", "pi", 0, PI),
        ("(x^1.5-y^1.5)/(x-y)", 2, 2, 0, 1.5 * 2**0.5),
        ("(x*exp(y)-y*exp(x))/(x-y)", 2, 2, 0, -(E**2)),
        ("(sin(x)*cos(y)-cos(x)*sin(y))/(x-y)", 1, 1, 0, 1),
        ("(tanh(x)+tanh(y))/(x+y)", 0, 0, 0, 1),
        ("(sin(x)+sin(y))/(x+y)", 1, -1, 0, math.cos(1)),
        ("(x^1.01-y^1.01)/(x-y)", "pi", "pi", 0, 1.01 * PI**0.01),
        ("(x^1.01-y^1.01)/(x-y)", 1, 1, 0, 1.01),
        ("(x-y)/(log(x)-log(y))", "e", "e", 0, E),
        ("(gamma(x)-gamma(y))/(x-y)", 1, 1, 0, -0.5772156649015329),
        ("(x*log(x/y)-x+y)/(x-y)^2", 2, 2, 0, 1 / 4),
        ("(1-(x*y)^5)/(1-x*y)", 2, "1/2", 0, 5),
        ("sin(5*(x-y)/2)/sin((x-y)/2)", "2*pi", 0, 0, 5),
        ("sin(pi*x)/(x-1)", 1, 0, 0, -PI),
        ("integral(exp(t^2),t,y,x)/(x-y)", 1, 1, 0, E),
        ("sum(sin(m*(x-y))/(x-y),m,1,3)", 1, 1, 0, 6),
        ("sin(x-y)/(x-y)*sum((x*y)^m/m!,m,0,inf)", 1, 1, 0, E),
        ("sin(r)/r*matern(nu=0.7,sigma=1)", 1, 1, 0, 1),
        ("x*log(x)+y*log(y)", 0, 0, 0, 0),
        ("(x+y)*log(x+y)-x*log(x)-y*log(y)", 0, 1, 0, 0),
        ("r^2*log(r)", (1, 2), (1, 2), 0, 0),
        ("x^0.001*log(x)^3", 0, 0, 0, 0),
        ("x^pi/x^3", 0, 0, 0, 0),
        ("1/log(x)", 0, 0, 0, 0),
        ("exp(log(x))/x", 0, 0, 0, 1),
        ("log(x)/log(2*x)", 0, 0, 0, 1),
        ("log(3*x^2)-2*log(x)", 0, 0, 0, math.log(3)),
        ("x*log((x+y)/x)+y*log((x+y)/y)", 0, 0, 1, 0),
        ("x^(1+x)/x", 0, 0, 0, 1),
        ("x^x*sin(x)/x", 0, 0, 0, 1),
        ("x^y*sin(x)/x", 0, 1, 0, 0),
        ("atan(1/x^y)", 0, "1/2", 0, PI / 2),
        ("atan(1/x^y)", 0, 1, 1, PI / 2),
        ("x*y*sin(1/(x*y))", 0, 0, 0, 0),
        ("x*floor(1/x)", 0, 0, 0, 1),
        ("exp(-1/r^2)/r^9", (1, 2), (1, 2), 0, 0),
        ("(1+x)^(1/x)", 0, 0, 0, E),
        ("x*gamma(x)", 0, 0, 0, 1),
        ("1/x-1/sin(x)", 0, 0, 0, 0),
        ("acos(x)^2/(1-x)", 1, 0, 0, 2),
        ("(1-x)*atanh(x)", 1, 0, 0, 0),
        ("(x-1/2)*tan(pi*x)", "1/2", 0, 0, -1 / PI),
        ("x^2*y/(x^2+y^2)", 0, 0, 0, 0),
        ("x^3/(x^2+y^2+x^3)", 0, 0, 0, 0),
        ("x*y/(x+y+9*sqrt(x)*sqrt(y))", 0, 0, 1, 0),
        ("x^3/(x^2+y^2+9*x*y)", 0, 0, 1, 0),
        ("(x^2+abs(x)^1.5)/x*sin(y)/y", 0, 0, 0, 0),
        ("(x^2*y+abs(x)^1.5)/x", 0, 0, 0, 0),
        ("x^3*y/(x^4+y^2)", 0, 0, 0, 0),
        ("x^2*y/(x^2+y^2-1.9*x*y)", 0, 0, 0, 0),
        ("x*y/sqrt(x^2+y^2)", 0, 0, 0, 0),
        ("dot(x,y)^2/(norm(x)*norm(y))", *ORIGIN, 0, 0),
        ("2*x*y/(x+y)", 0, 0, 1, 0),
        ("exp(-(x-y)^2/(x+y))", 0, 0, 1, 1),
        ("min(x,y)^2/max(x,y)", 0, 0, 1, 0),
        ("exp(-1/(1-x^2))", 1, 0, -1, 0),
        ("atan(1/x)", 0, 0, -1, -PI / 2),
        ("tanh(1/x)", 0, 0, 1, 1),
        ("x/abs(x)", 0, 0, -1, -1),
        ("(x>0)*sin(x)/x", 0, 0, 1, 1),
        ("(x<1)*sin(x-y)/(x-y)", 0, 0, 0, 1),
        ("where(x<1,2,3)*sin(x-y)/(x-y)", 2, 2, 0, 3),
    ],
)
def test_a_limit_that_exists_is_enclosed(text, x, y, side, expected):
    ball = limit_of(text, x, y, side)
    assert ball.overlaps(arb(expected, 1e-14)) and ball.rad() < 1e-12


@pytest.mark.parametrize(
    ("text", "x", "y", "side"),
    [
        ("dot(x,y)/(dot(x,x)+dot(y,y)-dot(x,y))", *ORIGIN, 1),
        ("dot(x,y)/(norm(x)*norm(y))", (0, 0), (1, 2), 1),
        ("dot(x,y)/(norm(x)*norm(y))", (0,) * 60, (0,) * 60, 0),
        ("min(x,y)/max(x,y)", 0, 0, 1),
        ("x*y/(x^2+y^2)", 0, 0, 1),
        ("x^2*y/(x^4+y^2)", 0, 0, 0),  # 0 along every line, and 1/2 along a parabola.
        ("x^2*y/(x^2+y^2-2.1*x*y)", 0, 0, 0),
        ("x^3/(x^2+y^3)", 0, 0, 0),
        ("x^3/(x^2+x*y)", 0, 0, 0),
        ("x^2*y^2/(x^4+y^4+x*y)", 0, 0, 0),
        ("x^2/(x*(x^2+y^2)^0.5)", 0, 0, 1),
        ("2*x*y/(x+y)", 0, 0, 0),
        ("x^3/(x^2*(x^2+y^2)^0.75)", 0, 0, 0),
        ("x^1.5/(x*(x^2+y^2)^0.5)", 0, 0, 1),
        ("integral(1,t,0,x)^13/x^13+sign(x)", 0, 0, 0),
        ("(sin(x)-x)^5/x^16", 0, 0, 0),
        ("x^3/((x^2+y^2)*(x^2+y^4))", 0, 0, 0),
        ("x*y/(x-y)", 0, 0, 1),
        ("x*log(y)", 0, 0, 1),
        ("log(x)/log(y)", 0, 0, 1),
        ("log(x/y)", 0, 0, 1),
        ("atan(1/x^y)", 0, 1, 0),  # On the line y = 1, x may be negative.
        ("atan(1/x^floor(y))", 0, "3/2", 0),
        ("x*log(x)/x", 0, 0, 1),
        ("x^3/x^pi", 0, 0, 1),
        ("(x-y)^2/(x-y+x^3)", 0, 0, 0),
        ("sin(x-y)/abs(x-y)", 1, 1, 0),
        ("(abs(x)-abs(y))/(x-y)", 0, 0, 0),
        ("(sqrt(x)-sqrt(y))/(x-y)", 0, 0, 1),
        ("(log(x)-log(y+1e-40))/(x-y)", 2, 2, 0),
        ("(sin(x)-1e-60)/x", 0, 0, 0),
        ("sin(x)/x+1e-60*sin(1/x)", 0, 0, 0),
        ("sin(x)/x+1e-60*abs(x)/x", 0, 0, 0),
        ("pi*sin(x)/x+1e-60*sign(x)", 0, 0, 0),
        ("exp(sin(1/x))", 0, 0, 1),
        ("abs(sin(1/x))", 0, 0, 1),
        ("(2+sin(1/x))*abs(x)^0.5/abs(2*x)^0.5", 0, 0, 0),
        ("exp(-1/x)", 0, 0, 0),
        ("exp(-1/(1-x^2))", 1, 0, 1),
        ("exp(-1/x^2)/y", 0, 0, 1),
        ("atan(1/x)", 0, 0, 0),
        ("(x<1)*sin(x-y)/(x-y)", 1, 1, 0),
        ("where(x<1,2,3)*sin(x-y)/(x-y)", 1, 1, 0),
        ("floor(x)*sin(x-y)/(x-y)", 1, 1, 0),
        ("sum(1,m,1,x)*sin(x-y)/(x-y)", 2, 2, 0),
        ("sum(x^2/(1+x^2)^m,m,0,inf)*sin(y)/y", 0, 0, 0),
        ("x*log(x)*where(x==0,1,1/x^2)", 0, 0, 0),
        ("x*log(-x^2)", 0, 0, 0),
        ("(sin(x)^2+cos(x)^2-1)/(sin(x)^2+cos(x)^2-1)", 1, 0, 0),
        ("1/(x-y)", "pi", "pi", 0),
        ("sqrt(x)", Fraction(-1, 10**20), 0, 0),
    ],
)
def test_no_limit_is_invented(text, x, y, side):
    assert not limit_of(text, x, y, side).is_finite()


def test_a_bound_on_a_logarithm_is_not_its_value():
    assert limit_of("x^(1/10^8)*log(x)", 0, 0, 1) == 0
    assert not limit_of("x^(1/10^9)*log(x)", 0, 0, 1) < 0


def test_a_range_is_no_point():
    assert not balls.ball(Formula("sin(x)/x").scalar(), {"x1": arb(0, 0.5)}).is_finite()


def test_a_jump_is_bridged_only_on_request():
    given = Formula("x/abs(x)").scalar(), {"x1": balls.to_value(0)}, {"x1": 1}
    assert limit(*given) == 1
    assert not limit(*given, may_jump=False).is_finite()
