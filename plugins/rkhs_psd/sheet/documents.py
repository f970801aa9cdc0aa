"""A problem sheet and its solutions, as LaTeX and as HTML."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from rkhs_psd.kernel_report import kernel_latex
from rkhs_studio.kernels import Decision, Question, Solution
from rkhs_studio.typesetting import document, sentence_html, sentence_latex, steps_html, steps_latex, web_page

_TASK = (
    "Decide whether each function is a positive semidefinite (PSD) kernel on its domain. Give a proof, or "
    "points $x_i$ and coefficients $c_i$ with $\\sum_{i,j} c_i c_j k(x_i, x_j) < 0$."
)
_TERMS = (
    "$K$ is the Gram matrix of the points $x_i$. A symmetric $\\psi$ is conditionally negative if "
    "$\\sum_{i,j} c_i c_j \\psi(x_i, x_j) \\le 0$ whenever $\\sum_i c_i = 0$."
)
_ANSWERS = {"not_psd": "Not PSD", "not_symmetric": "Not symmetric", "undecided": "Undecided"}


@dataclass(frozen=True)
class Problem:
    question: Question
    solution: Solution

    @property
    def decision(self) -> Decision:
        return self.solution.decision

    @property
    def statement(self) -> str:
        question = self.question
        scope = f", {question.scope(is_typeset=True)}" if question.is_general else ""
        return rf"$\displaystyle {kernel_latex(question.formula)}$ on ${question.domain.latex}${scope}."

    @property
    def answer(self) -> str:
        if self.solution.scope and self.decision.witness:
            return "Not always PSD"
        strictness = {True: ", strictly", False: ", not strictly", None: ""}[self.decision.strict]
        if self.decision.code == "psd":
            return f"PSD{strictness}{self.solution.proviso}"
        return _ANSWERS[self.decision.code]


def as_latex(problems: Sequence[Problem], title: str, with_solutions: bool) -> str:
    body = sentence_latex(_TERMS if with_solutions else _TASK)
    body += "\n\\begin{enumerate}\n\\setlength{\\itemsep}{1.5ex}\n"
    for problem in problems:
        body += f"\\item {sentence_latex(problem.statement)}\n"
        if with_solutions:
            body += f"\n\\textbf{{{problem.answer}.}}\n{steps_latex(problem.decision.steps)}"
    return document(f"{title}: solutions" if with_solutions else title, body + "\\end{enumerate}\n")


def as_html(problems: Sequence[Problem], title: str, with_solutions: bool) -> str:
    body = f"<p>{sentence_html(_TERMS if with_solutions else _TASK)}</p>\n<ol>\n"
    for problem in problems:
        body += f"<li><p>{sentence_html(problem.statement)}</p>"
        if with_solutions:
            body += f"<p><b>{escape(problem.answer)}.</b></p>{steps_html(problem.decision.steps)}"
        body += "</li>\n"
    return web_page(f"{title}: solutions" if with_solutions else title, body + "</ol>\n")
