import numpy as np
from pytest import approx

import rkhs_studio as rk
from rkhs_studio.plugin.marks import Band


def test_a_constant_kernel_is_drawn_in_one_color():
    found = rk.run("mercer.spectrum", kernel="1+x*y", domain="[-1,1]", truncation=1)
    (image,) = found.plots["kernel"].marks
    assert np.unique(image.values) == approx([1])


def test_a_huge_norm_flattens_neither_the_function_nor_its_sums():
    plots = rk.run("mercer.norm", function="1-exp(-100000*x)").plots
    assert not any(isinstance(mark, Band) for mark in plots["series"].marks)
    assert "too wide" in plots["series"].note
    assert plots["sums"].log_y


def test_an_infinite_partial_sum_is_named():
    found = rk.run("mercer.series", eigenvalue="(1-(-1)^m)/m^2", coefficient="1/m^3")
    assert found.plots["sums"].note.endswith("infinite from m = 2.")
