import numpy as np
from numpy.testing import assert_allclose
from PySide6.QtWidgets import QToolButton


def test_pointing_at_an_eigenvalue_and_resetting_the_bars(studio):
    studio.show_experiment("mercer.spectrum", kernel="min(x,y)")
    eigenvalues, functions = studio.board.plot("spectrum"), studio.board.plot("eigenfunctions")
    drawn = len(functions.as_shown().marks)
    eigenvalues.hovered.emit(7.2, 0.01)
    curve = functions.as_shown().marks[-1]
    assert_allclose(curve.y, np.sqrt(2) * np.sin(6.5 * np.pi * curve.x), atol=1e-8)
    eigenvalues.left.emit()
    assert len(functions.as_shown().marks) == drawn

    assert studio.show_experiment("mercer.series", bars="1: 2").tables["terms"]["coefficient"][0] == 2
    buttons = studio.board.plot("bars").findChildren(QToolButton)
    next(button for button in buttons if button.text() == "Reset bars").click()
    assert studio.settle().tables["terms"]["coefficient"][0] == 0.5
