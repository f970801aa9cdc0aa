"""Checks of the PSD topic. Like all checks, each raises, or returns whether it could test the verdict."""

from .claims import agree, check_figure, check_upper_bound, close, column, require, rounds_to, witness_points
from .formulas import mp, subtract
from .matrices import definiteness, gram, least_eigenvalue, quadratic_form


def check_is_psd(kernel):
    agree("PSD", True, kernel.psd)
    require(kernel.on_points.is_psd, "the kernel is given as PSD, but a Gram matrix is not")


def check_status(kernel, code, strict):
    """A verdict without its witness."""
    if code != "psd":
        agree("PSD", False, kernel.psd)
        return kernel.psd is False or not kernel.on_points.is_psd
    check_is_psd(kernel)
    agree("strict", strict, kernel.strict)
    if strict:
        require(kernel.on_points.is_definite, "the kernel is given as strict, but a Gram matrix is singular")
    return strict is not False or kernel.strict is False or not kernel.on_points.is_definite


def check_kernel(kernel, result):
    code = result.verdict.code
    if code == "psd":
        return check_status(kernel, code, result.values["strict"])
    agree("PSD", False, kernel.psd)
    points = witness_points(result, kernel.domain.dimension)
    require(points and all(map(kernel.domain.contains, points)), "the witness is not in the domain")
    matrix = gram(kernel.formula, points)
    if code == "not_symmetric":
        require(subtract(matrix[0][1], matrix[1][0]), "the kernel is symmetric at the witness")
        return True
    form = quadratic_form(matrix, column(result, "witness", "c"))
    require(form < 0, f"the witness gives {mp.nstr(form)}")
    check_figure(result.verdict.text, r"cᵀKc =|k\(x, x\) =", form)
    if shown := result.values.get("quadratic_form"):
        require(rounds_to(str(shown), form), f"quadratic_form is given as {shown}, but is {mp.nstr(form)}")
    return True


def check_closure(first, second, joined, result):
    for name, part in (("first", first), ("second", second)):
        if part and result.values[name] != "undecided":
            agree(f"PSD of the {name}", result.values[name] == "psd", part.psd)
    return check_kernel(joined, result)


def check_matrix(matrix, result):
    truth, code, text = definiteness(matrix), result.verdict.code, result.verdict.text
    agree("symmetric", code != "not_symmetric", truth.is_symmetric)
    agree("PSD", code in ("psd", "positive_definite"), truth.is_psd)
    if truth.is_psd:
        agree("definite", code == "positive_definite", truth.is_definite)
        agree("the rank", result.values["rank"], truth.rank)
        check_figure(text, "rank is", truth.rank)
    if "the least is" in text:
        check_figure(text, "the least is", least_eigenvalue(matrix))
    if code == "not_psd" and (coefficients := column(result, "witness", "c")):
        form = quadratic_form(matrix, coefficients)
        require(form < 0, f"the witness gives {mp.nstr(form)}")
        check_figure(text, r"cᵀKc =|diagonal entry of \w+ \w+ is", form)
    return True


def check_rank(sigma, spacing, count, degree, result):
    points = [(i * spacing,) for i in range(count)]
    matrix = gram(f"gaussian(sigma={sigma})", points)
    row_sum = max(mp.fsum(row[:i] + row[i + 1 :]) for i, row in enumerate(matrix))
    agree("the verdict", result.verdict.code, "full_rank")
    agree("the rank", result.values["rank"], definiteness(matrix).rank)
    agree("the polynomial kernel's rank", result.values["polynomial_rank"], min(count, degree + 1))
    close("row_sum", result.values["row_sum"], row_sum, absolute=1e-300)
    check_figure(result.verdict.text, "full rank", count)
    check_upper_bound(result.verdict.text, "at most", row_sum)
    require(row_sum < 1 or "below 1" not in result.verdict.text, "a row's sum is not below 1")
    return True


def check_sweep(is_psd_at, result):
    table = result.tables["sweep"]
    for tried, code in zip(table["value"], table["verdict"], strict=True):
        if code in ("psd", "not_psd"):
            agree(f"PSD at {tried}", code == "psd", is_psd_at(repr(float(tried))))
    for name, is_psd in (("boundary", True), ("last_psd", True), ("first_not_psd", False)):
        if (tried := result.values.get(name)) is not None:
            agree(f"PSD at {name}", is_psd, is_psd_at(repr(float(tried))))
    return True


def check_sheet(kernels, result):
    table = result.tables["answers"]
    tested = [
        check_status(kernel, code, {"True": True, "False": False}.get(str(strict)))
        for kernel, code, strict in zip(kernels, table["verdict"], table["strict"], strict=True)
        if code in ("psd", "not_psd", "not_symmetric")
    ]
    agree("the number of PSD kernels", result.values["psd"], list(table["verdict"]).count("psd"))
    return all(tested)
