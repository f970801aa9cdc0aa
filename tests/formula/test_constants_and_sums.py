"""What proofs take from a formula's text: the ranges of its constants, and the terms of a short sum."""

import pytest

from rkhs_studio.errors import InputError
from rkhs_studio.formula import Formula, ranges, summands, value_of


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sum(j^2,j,1,3)", [1, 4, 9]),
        ("sum(j^2,j,1,3.5)", [1, 4, 9]),
        ("sum(j^2,j,1,4)", None),
        ("integral(j^2,j,1,3)", None),
        ("sum(j^2,j,1,pi)", None),
        ("sum(j^2,j,sqrt(2)^2,3)", None),
        ("sum(j^2,j,0.5,3)", None),
        ("sum(j^2,j,1,x)", None),
        ("x", None),
    ],
)
def test_only_a_short_sum_between_exact_ends_is_written_out(text, expected):
    terms = summands(Formula(text).scalar(1), 3)
    assert (terms and list(map(value_of, terms))) == expected


@pytest.mark.parametrize(
    "clauses",
    ["1<a<=1", "a>inf", "a<-inf", "a>log(-1)", "a in N; a>=pi+1-pi"],
)
def test_a_range_that_is_not_shown_to_hold_a_value_is_refused(clauses):
    with pytest.raises(InputError):
        Formula(f"exp(-r^a); {clauses}", ("x", "y"), general=True)


def test_only_bounds_make_a_range():
    assert ranges._axis("x1", [Formula("x>1").scalar(1)]).low == 1
    assert ranges._axis("x1", [Formula("x^2>1").scalar(1)]) is None
