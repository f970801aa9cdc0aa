import numpy as np
import pytest
from flint import fmpq

from rkhs_studio.calculus.domain_parser import parse_domain
from rkhs_studio.errors import InputError
from rkhs_studio.formula import number
from rkhs_studio.kernels.kernel import Kernel
from rkhs_studio.kernels.psd.status import require_psd, require_psd_on
from rkhs_studio.kernels.psd.witness import certificate

ROWS = np.random.default_rng(0).normal(size=(3000, 2))


def refusal(kernel, points):
    with pytest.raises(InputError, match="not positive semidefinite") as caught:
        require_psd_on(Kernel(kernel), points)
    return str(caught.value)


@pytest.mark.parametrize("kernel", ["sigmoid()", "exp(-(r/0.05)^3)", "x1*y2", "polynomial(degree=3, c=-1)"])
def test_a_refusal_does_not_depend_on_the_order_of_the_rows(kernel):
    assert refusal(kernel, ROWS) == refusal(kernel, ROWS[::-1])


def test_the_signs_of_the_data_count():
    assert "(proved)" in require_psd_on(Kernel("min(x1,y1) + min(x2,y2)"), abs(ROWS))
    assert "< 0" in refusal("min(x1,y1) + min(x2,y2)", ROWS)


def test_rows_that_pass_are_not_called_a_proof():
    assert require_psd_on(Kernel("exp(-r^3)"), np.array([[0.0], [2], [4]])).startswith("not proved")


def test_a_domain_decides_the_status():
    assert "(proved)" in require_psd(Kernel("bridge()"), parse_domain("[0,1]"))
    with pytest.raises(InputError, match=r"not positive semidefinite on \[0,2\]"):
        require_psd(Kernel("bridge()"), parse_domain("[0,2]"))


@pytest.mark.parametrize(
    ("kernel", "count", "estimate", "is_tried"),
    [
        ("sum(cos(m*(x-y))/m^2,m,1,inf)", 2, -1, True),
        ("sum(cos(m*(x-y))/m^2,m,1,inf)", 2, -1e-9, False),
        ("sum(cos(m*(x-y))/m^2,m,1,100)", 20, -1, True),
        ("sum(cos(m*(x-y))/m^2,m,1,10000)", 20, -1, False),
        ("sum(cos(m*(x-y))/m^2,m,1,100000)", 4, -1, False),
        ("sum(cos(m*(x-y))/m^2,m,1,1000000)", 4, -1, True),
        ("integral(integral(cos(s*x-t*y),s,0,1),t,0,1)", 1, -1, True),
        ("integral(integral(cos(s*x-t*y),s,0,1),t,0,1)", 4, -1, False),
    ],
)
def test_a_certificate_that_is_too_costly_or_too_vague_is_not_begun(
    monkeypatch, kernel, count, estimate, is_tried
):
    monkeypatch.setattr(certificate, "form_by_differences", lambda *_: fmpq(-1))
    points = [(number(i),) for i in range(count)]
    witness = certificate.certified(Kernel(kernel).scalar(1), points, [1] * count, estimate=estimate)
    assert (witness is not None) == is_tried
