import numpy as np
from numpy.testing import assert_allclose

import rkhs_studio as rk


def test_a_sweep_shows_sections_that_do_not_vanish():
    kernel = "(abs(x)^(2H) + abs(y)^(2H) - abs(x-y)^(2H))/2; H=0.5"
    plot = rk.run("psd.sweep", kernel=kernel, domain="R", constant="H", start=0.5, stop=1).plots["family"]
    last = plot.marks[-1]
    assert_allclose(last.y, last.x * last.x[102], atol=1e-12)
    assert np.ptp(last.y) > 1


def test_colors_that_stop_short_of_a_pole_say_so():
    assert (
        "beyond the colors" in rk.run("psd.kernel", kernel="1/(1-x*y)", domain="(-1,1)").plots["kernel"].note
    )
    assert not rk.run("psd.kernel", kernel="min(x,y)", domain="[0,1]").plots["kernel"].note
