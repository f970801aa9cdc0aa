"""Keeps users' text as text in each kind of file."""

import math
import re
from typing import Any

_LATEX = {sign: f"\\{sign}" for sign in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    '"': r"\texttt{\char34}",
    "`": r"\textasciigrave{}",
    "\n": " ",
    "\r": " ",
}
_GREEK = """alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi o pi rho
    varsigma sigma tau upsilon varphi chi psi omega"""
_MATH = {chr(ord("α") + i): name if name == "o" else f"\\{name}" for i, name in enumerate(_GREEK.split())}
_MATH |= {sign: f"{{}}_{{{plain}}}" for sign, plain in zip("₀₁₂₃₄₅₆₇₈₉ᵢⱼₖₘₙ", "0123456789ijkmn", strict=True)}
_MATH |= {
    sign: f"{{}}^{{{plain}}}" for sign, plain in zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁻ᵀᵈⁿᵏᵐ", "0123456789-Tdnkm", strict=True)
}
_SIGNS = r"""−- ≤\le ≥\ge ≠\ne ≈\approx ∞\infty ‖\Vert ∈\in ∑\sum Σ\Sigma ∫\int √\surd →\to
    ⟨\langle ⟩\rangle ∘\circ ⊥\perp Ψ\Psi Γ\Gamma Δ\Delta
    Φ\Phi Λ\Lambda Ω\Omega ′\prime ·\cdot ×\times ±\pm ✓\surd ✗\times"""
_MATH |= {pair[0]: pair[1:] for pair in _SIGNS.split()}
_LATEX |= {sign: f"\\ensuremath{{{command}}}" for sign, command in _MATH.items()}
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|-inf")


def for_latex(text: str) -> str:
    return "".join(_LATEX.get(sign, sign) for sign in text).replace("--", "-{}-")


def for_markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|$&~#!])", r"\\\1", " ".join(text.splitlines()))


def for_spreadsheet(text: str) -> str:
    """Text that a spreadsheet would take for a formula gets a leading apostrophe."""
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r"))
    return f"'{text}" if is_formula and not _NUMBER.fullmatch(text) else text


def shown(value: Any, digits: int = 6) -> str:
    """A value for people to read. What is unknown is blank."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.{digits}g}"
    if isinstance(value, list | tuple):
        return ", ".join(shown(item, digits) for item in value)
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
