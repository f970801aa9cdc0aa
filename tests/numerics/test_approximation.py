from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose

from rkhs_studio.formula.core import Formula
from rkhs_studio.formula.span import Span
from rkhs_studio.formula.tree import Symbol, substitute
from rkhs_studio.numerics.chebyshev import ChebyshevSeries
from rkhs_studio.numerics.enclosure import proved_lower, proved_upper
from rkhs_studio.numerics.maxima import box_peaks, sup_norm
from rkhs_studio.numerics.remez import minimax
from rkhs_studio.numerics.smoothness import breakpoints, discontinuity, resolving_grid

SPAN = Span(Fraction(-1), Fraction(1))


@pytest.mark.parametrize(
    ("text", "degree", "error"),
    [
        ("x^8", 7, 2**-7),
        ("abs(x)", 2, 1 / 8),
        ("abs(x)", 0, 1 / 2),
        ("1/(x-2)", 6, (2 - 3**0.5) ** 6 / 3),  # Chebyshev's closed form.
        ("sin(60x)", 10, 1),
    ],
)
def test_the_best_error_matches_its_closed_form_and_is_enclosed(text, degree, error):
    function = Formula(text)
    best = minimax(function, resolving_grid(function.scalar(), -1, 1)[0], degree)
    lower = proved_lower(function.scalar(), SPAN, best.polynomial, best.alternation).error
    upper = proved_upper(function.scalar(), SPAN, best.polynomial, 1e-16).upper
    assert best.error == pytest.approx(error, rel=1e-9)
    assert error * (1 - 1e-8) <= lower <= error * (1 + 1e-15) and error * (1 - 1e-15) <= upper <= error * (
        1 + 1e-8
    )


@pytest.mark.parametrize(
    ("text", "largest"),
    [
        ("exp(-(1e7*(x-0.3137))^2)", 1),
        ("sin(x)/x", 1),
        ("abs(x)*log(abs(x))", 1 / np.e),
        ("abs(x)^abs(x)", 1),
    ],
)
def test_no_spike_or_singularity_hides_from_the_sup_norm(text, largest):
    function = Formula(text)
    assert sup_norm(function, *resolving_grid(function.scalar(), -1, 1))[0] == pytest.approx(largest)
    upper = proved_upper(function.scalar(), SPAN, ChebyshevSeries(np.zeros(1)), 1e-12).upper
    assert largest <= upper < largest + 1e-9


def test_an_enclosure_that_runs_out_of_steps_is_loose_but_holds():
    wave, zero = Formula("sin(300x)*(1-x^2)+x*(1-x)").scalar(), ChebyshevSeries(np.zeros(1))
    short, full = (proved_upper(wave, SPAN, zero, 1e-12, steps=steps) for steps in (100, 10**6))
    assert short.attained <= full.attained <= full.upper < short.upper < np.inf


def test_too_few_points_give_no_lower_bound():
    line, points = ChebyshevSeries(np.zeros(2)), np.array([-1, 0, 1.0])
    assert proved_lower(Formula("abs(x)").scalar(), SPAN, line, points).error == pytest.approx(1 / 2)
    assert proved_lower(Formula("abs(x)").scalar(), SPAN, line, points[:2]).error == 0


@pytest.mark.parametrize(
    ("text", "place", "is_jump"),
    [
        ("sign(x-0.3)", 0.3, True),
        ("floor(x)", 1, True),
        ("where(x^2<0.5, 0, 1e-6)", 0.5**0.5, True),
        ("tan(2x)", np.pi / 4, False),
        ("1/(x-1/3)^2", 1 / 3, False),
        ("log(abs(x-1/pi))", 1 / np.pi, False),
    ],
)
def test_jumps_and_poles_are_found(text, place, is_jump):
    found = discontinuity(Formula(text).scalar(), 0, 1)
    assert (found.place, found.is_jump) == (pytest.approx(place), is_jump)


@pytest.mark.parametrize(
    "text", ["abs(x-1/pi)^0.1", "sin(x)/x", "where(x<0.5, x, 1-x)", "1/(1e-12+(x-0.4)^2)"]
)
def test_kinks_cusps_and_peaks_are_continuous(text):
    assert discontinuity(Formula(text).scalar(), 0, 1) is None


def test_a_steep_ramp_has_both_its_corners():
    found = breakpoints(Formula("min(1, 1e6*max(0, x-0.3))").scalar(), 0, 1)
    assert found == pytest.approx((0.3, 0.300001), abs=1e-12)


def test_a_long_chebyshev_series_matches_clenshaw():
    coefficients = np.random.default_rng(0).normal(size=400)
    x = np.linspace(2, 5, 1001)
    assert_allclose(
        ChebyshevSeries(coefficients, 2, 5)(x), np.polynomial.Chebyshev(coefficients, [2, 5])(x), atol=1e-10
    )


def test_a_peak_between_the_grid_points_of_a_box_is_found():
    places, values = box_peaks(
        lambda p: np.exp(-((p - [0.123, 0.77]) ** 2).sum(axis=1)), [np.linspace(0, 1, 9)] * 2
    )
    assert_allclose([*places[0], values[0]], [0.123, 0.77, 1], atol=1e-7)


def test_a_narrow_window_has_both_its_sides():
    found = breakpoints(Formula("abs(x-0.3137) < 1e-6").scalar(), 0, 1)
    assert (found[0], found[-1]) == pytest.approx((0.313699, 0.313701), abs=1e-12)


@pytest.mark.parametrize("top", [0.003, 0.997])
def test_a_peak_beside_an_end_is_found_though_rounding_depends_on_the_row(top):
    def parabola(x):
        return 1 - (x - top) ** 2 + 1e-15 * np.arange(len(x))

    assert sup_norm(parabola, np.linspace(0, 1, 11)) == pytest.approx((1, top), abs=1e-6)


@pytest.mark.parametrize("variable", ["t", "x", "x2"])
def test_a_grid_resolves_a_function_of_any_variable(variable):
    node = substitute(Formula("sin(200*x)").scalar(), {"x1": Symbol(variable)})
    grid, values = resolving_grid(node, 0, 1, variable)
    x = np.linspace(0, 1, 10_001)
    assert_allclose(np.interp(x, grid, values), np.sin(200 * x), atol=0.01)
