"""A whole document, with sentences and derivations whose formulas keep within the margins."""

import re
from collections.abc import Iterator, Sequence

from rkhs_studio.calculus.steps import Step
from rkhs_studio.typesetting.formulas import INLINE_MATH, with_sentences
from rkhs_studio.typesetting.latex.glyphs import Glyphs
from rkhs_studio.typesetting.latex.text import cleaned, for_latex, joined, pieces

_PREAMBLE = r"""\documentclass[11pt]{article}
\usepackage[margin=2.5cm]{geometry}
\usepackage{amsmath,amssymb,graphicx}
\setcounter{MaxMatrixCols}{200}
\renewcommand{\theenumii}{\arabic{enumii}} % Letters would run out after 26 steps.
\raggedright
% A formula that cannot be broken is made as small as it must be.
\newcommand{\fit}[1]{\mbox{\sbox0{$\displaystyle #1$}%
  \ifdim\wd0>.9\linewidth \sbox0{\resizebox{.9\linewidth}{!}{\usebox0}}\fi
  \ifdim\dimexpr\ht0+\dp0>.8\textheight \sbox0{\resizebox*{!}{.8\textheight}{\usebox0}}\fi
  \usebox0}}
"""
#: So many characters of LaTeX make less than a line, and so many make more than can be shrunk to one.
_SHORT, _LONG = 50, 400
#: A longer word may be broken. Any character beyond ASCII counts twice.
_LONGEST_WORD = 20
_FENCE = r"(?![A-Za-z])\s*(?:\\[A-Za-z]+|\\?.)"
_OPENING, _CLOSING = re.compile(rf"\\left{_FENCE}"), re.compile(rf"\\right{_FENCE}")
_FENCED = re.compile(rf"\\left({_FENCE}(?:(?!\\middle).)*)\\right({_FENCE})", re.DOTALL)
_TOKEN = re.compile(
    rf"\\(?:left|right){_FENCE}|\\(?:begin|end)\{{\w+\*?\}}|\\[A-Za-z]+|\\.| [-+=<>] |, |.", re.DOTALL
)
#: Where a line may end, with what lets it. TeX breaks after a sign by itself; a product comes last.
_BREAKS = dict.fromkeys((" + ", " - ", " = ", " < ", " > ", r"\le", r"\ge", r"\cdot", r"\times"), "")
_BREAKS |= dict.fromkeys((", ", r"\quad", r"\qquad"), r"\allowbreak ") | {r"\,": r"\penalty2000 "}


def document(title: str, body: str) -> str:
    """`title` is text and `body` is LaTeX."""
    content = f"\\section*{{{_prose(title)}}}\n{body}"
    return f"{_PREAMBLE}{Glyphs([content]).definitions}\\begin{{document}}\n{content}\\end{{document}}\n"


def sentence_latex(text: str) -> str:
    """Plain text with `$…$` for mathematics."""
    parts = INLINE_MATH.split(text)
    return "".join(f"${_breakable(part)}$" if i % 2 else _prose(part) for i, part in enumerate(parts))


def steps_latex(steps: Sequence[Step]) -> str:
    """A derivation as LaTeX."""
    items = (
        f"\\item \\textbf{{{_prose(step.rule)}.}} {sentence_latex(sentence)}\n{_display(step.formula)}"
        for step, sentence in with_sentences(steps)
    )
    return f"\\begin{{enumerate}}\n{''.join(items)}\\end{{enumerate}}\n" if steps else ""


def _prose(text: str) -> str:
    def breakable(word: re.Match[str]) -> str:
        return joined(list(pieces(word[0], _LONGEST_WORD, lambda sign: 1 if sign.isascii() else 2)))

    return re.sub(r"\S+", breakable, cleaned(text))


def _display(formula: str) -> str:
    if not formula:
        return ""
    if len(formula) <= _SHORT:
        return f"\\[ {_breakable(formula)} \\]\n"
    return f"\\begin{{center}}$\\displaystyle {_breakable(formula)}$\\end{{center}}\n"


def _breakable(formula: str) -> str:
    """The formula, free to break between its terms."""
    if len(formula) > _SHORT:
        formula = "".join(_terms(formula))
    return re.sub(r"[^\x00-\x7f]+", lambda letters: rf"\text{{{for_latex(letters[0])}}}", formula)


def _terms(formula: str) -> Iterator[str]:
    """The outermost terms, each made to fit, and the signs between them."""
    term = ""
    for part in _outermost(formula):
        if part in _BREAKS:
            yield from _fitted(term)
            yield part + _BREAKS[part]
            term = ""
        else:
            term += part
    yield from _fitted(term)


def _outermost(formula: str) -> Iterator[str]:
    """The tokens, where all that is within braces, fences or an environment counts as one."""
    depth, part = 0, ""
    for token in _TOKEN.findall(formula):
        if token == "{" or token.startswith(r"\begin{") or _OPENING.fullmatch(token):
            depth += 1
        elif token == "}" or token.startswith(r"\end{") or _CLOSING.fullmatch(token):
            depth -= 1
        part += token
        if depth == 0:
            yield part
            part = ""
    yield part


def _fitted(term: str) -> Iterator[str]:
    if len(term) > _LONG and (opened := _opened(term)) != term:
        yield from _terms(opened)
    else:
        yield term if len(term) <= _SHORT else rf"\fit{{{term}}}"


def _opened(term: str) -> str:
    """The same term without its long fences, fractions, roots and exponents, in which no line can break."""
    parts = list(_outermost(term))
    opened: list[str] = []
    while parts:
        part = parts.pop(0)
        if part == r"\frac" and len(parts) > 1 and len(parts[0] + parts[1]) > _LONG:
            above, below = parts.pop(0), parts.pop(0)
            part = rf"\Bigl(\bigl({above[1:-1]}\bigr)\big/\bigl({below[1:-1]}\bigr)\Bigr)"
        elif part == r"\sqrt" and len(parts[0]) > _LONG:
            part = rf"\Bigl({parts.pop(0)[1:-1]}\Bigr)^{{1/2}}"
        elif part == "^" and len(parts[0]) > _LONG and "_" not in opened[-2:]:
            part = rf"\mathbin{{\hat{{}}}}\Bigl({parts.pop(0)[1:-1]}\Bigr)"
        elif len(part) > _LONG and (fenced := _FENCED.fullmatch(part)):
            part = rf"\Bigl{fenced[1]}\Bigr{fenced[2]}"
        elif len(part) > _LONG and part.startswith("{") and not opened:  # The base of a power.
            part = part[1:-1]
        opened.append(part)
    return "".join(opened)
