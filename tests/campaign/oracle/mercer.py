"""Checks of the Mercer topic. The true squared norm is infinite for a function that is no member."""

from .claims import agree, check_decimals, check_figure, close, require
from .formulas import at, mp, number
from .matrices import least_norm
from .psd import check_is_psd

#: What floats may leave of a sum that is 0.
_ROUNDING = 1e-20


def _check_squared_norm(squared_norm, result):
    values = result.values
    agree("membership", result.verdict.code == "member", mp.isfinite(squared_norm))
    error = 10 * (values.get("norm_error") or 0) + _ROUNDING
    close("norm_squared", values["norm_squared"], squared_norm, 1e-6, error)
    check_figure(result.verdict.text, "‖f‖² =", squared_norm)
    bound = number(values["lower_bound"] or 0)
    require(bound <= squared_norm * (1 + 1e-9) + _ROUNDING, f"lower_bound {mp.nstr(bound)} exceeds the norm")


def check_norm(kernel, function, squared_norm, result):
    check_is_psd(kernel)
    _check_squared_norm(squared_norm, result)
    least = least_norm(kernel.gram, [at(function, point) for point in kernel.points])
    require(least <= squared_norm * (1 + 1e-9) + _ROUNDING, f"‖f‖² is at least {mp.nstr(least, 12)}")
    return True


def check_series(squared_norm, l2_squared, result):
    _check_squared_norm(squared_norm, result)
    close("l2_squared", result.values["l2_squared"], l2_squared, 1e-6, _ROUNDING)
    require(mp.isinf(l2_squared) or "Σaₘ² diverges" not in result.verdict.text, "Σaₘ² converges")
    check_decimals(result.verdict.text, [squared_norm, l2_squared])
    return True
