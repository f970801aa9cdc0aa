import numpy as np

import rkhs_studio as rk


def test_the_validation_curve_stays_in_sight_when_nothing_can_be_predicted():
    x = np.arange(12.0)
    found = rk.run("representer.fit", data=x[:, None], target=(-1) ** x, kernel="gaussian(sigma=2)")
    plot = found.plots["validation"]
    low, high = plot.y_range
    assert low + 0.9 < np.max(plot.marks[0].y) < high < 0.1
