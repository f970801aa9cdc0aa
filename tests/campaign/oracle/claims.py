"""Ways to hold a claim against the truth. A truth of None is unknown."""

import re

from .formulas import mp, number, value

_FIGURE = r"-?\d+(?:/\d+|(?:\.\d+)?(?:e[-+]?\d+)?)"
_DECIMAL = r"(?<![\w.])-?\d+(?:\.\d+(?:e[-+]?\d+)?|e[-+]?\d+)"


class Contradiction(Exception):
    """A result says something false."""


def is_proof(verdict):
    return verdict.basis == "proof" and verdict.code != "undecided"


def require(holds, complaint):
    if not holds:
        raise Contradiction(complaint)


def agree(name, claimed, truth):
    if claimed is not None and truth is not None:
        require(claimed == truth, f"{name} is given as {claimed}, but is {truth}")


def close(name, claimed, truth, relative=1e-9, absolute=0):
    if claimed is not None and truth is not None:
        given = number(claimed)
        is_close = given == truth or abs(given - truth) <= relative * abs(truth) + absolute < mp.inf
        require(is_close, f"{name} is given as {claimed}, but is {mp.nstr(mp.mpf(truth), 15)}")


def rounds_to(figure, truth):
    """A decimal must be right to a unit of its last digit, a whole number to half, a fraction exactly."""
    digits, _, exponent = figure.partition("e")
    unit = mp.mpf(10) ** (int(exponent or 0) - len(digits.partition(".")[2]))
    if "." not in digits:
        unit = 0 if "/" in digits or digits == "0" else unit / 2
    return abs(value(figure) - truth) <= unit + mp.mpf("1e-125")


def _plain(text):
    return re.sub(r"(?<=\d),(?=\d{3}\b)", "", text.replace("−", "-"))


def figures_after(words, text):
    """The numbers that follow these words, which are a regular expression."""
    return re.findall(rf"(?:{words}) ({_FIGURE})", _plain(text))


def check_figure(text, words, truth):
    for figure in figures_after(words, text) if truth is not None else ():
        require(rounds_to(figure, truth), f"the sentence says {figure} for {mp.nstr(mp.mpf(truth), 15)}")


def check_upper_bound(text, words, truth):
    for figure in figures_after(words, text):
        require(value(figure) >= truth, f"the sentence bounds {mp.nstr(truth, 15)} by {figure}")


def check_decimals(text, truths):
    """Every decimal of a sentence, whatever its wording, is one of these numbers."""
    for figure in re.findall(_DECIMAL, _plain(text)):
        listed = ", ".join(mp.nstr(mp.mpf(truth), 12) for truth in truths)
        require(any(rounds_to(figure, t) for t in truths), f"the sentence's {figure} is none of {listed}")


def column(result, table, name):
    return [number(cell) for cell in result.tables[table][name]]


def witness_points(result, dimension):
    return list(zip(*(column(result, "witness", f"x{i + 1}") for i in range(dimension)), strict=True))
