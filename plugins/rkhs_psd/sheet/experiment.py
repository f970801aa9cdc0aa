"""A problem sheet with solutions, from a table of kernels."""

from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, ClassVar

from rkhs_psd.kernel_plots import solution_plots
from rkhs_psd.kernel_report import verdict_on_all
from rkhs_psd.preview import Previewing
from rkhs_psd.sheet.documents import Problem, as_html, as_latex
from rkhs_psd.sheet.plots import sheet_plot
from rkhs_studio.caches import Recent
from rkhs_studio.calculus import Step, check_stated_domain, parse_domain_or_family
from rkhs_studio.data import DataColumn
from rkhs_studio.errors import InputError, blame
from rkhs_studio.formula import Formula
from rkhs_studio.kernels import Question, solve
from rkhs_studio.plugin import Data, Plot, ReadsTable, Result, param
from rkhs_studio.progress import Progress
from rkhs_studio.words import counted

MAX_PROBLEMS = 300


def _table(*rows: tuple[str, str]) -> str:
    return "kernel,domain\n" + "".join(f'"{kernel}","{domain}"\n' for kernel, domain in rows)


_CLASSICS = _table(
    ("1/(1-x*y)", "(-1,1)"),
    ("2^(x*y)", "{0..inf}"),
    ("log(1+x*y)", "[0,inf)"),
    ("cos(x+y)", "R"),
    ("cos(x-y)", "R"),
    ("min(x,y)", "[0,inf)"),
    ("max(x,y)", "[0,inf)"),
    ("gcd(x,y)", "{1..inf}"),
)
_DISTANCES = _table(
    ("exp(-abs(x-y))", "R"),
    ("1/(1+norm(x-y)^2)", "R^3"),
    ("exp(-abs(x-y)^3)", "R"),
    ("max(0,1-abs(x-y))", "R"),
    ("abs(x-y) < 1", "R"),
    ("sinc(x-y)", "R"),
)
_SIMILARITIES = _table(
    ("dot(x,y)/(norm(x)*norm(y))", "(0,inf)^2"),
    ("min(x1,y1) + min(x2,y2)", "[0,1]^2"),
    ("2*x*y/(x+y)", "(0,inf)"),
    ("dot(x,y)/(dot(x,x)+dot(y,y)-dot(x,y))", "(0,inf)^2"),
    ("tanh(x*y)", "R"),
    ("1 - acos(dot(x,y))/pi", "sphere(3)"),
)

_CLOSURE = _table(
    ("k1(x,y) + k2(x,y)", "R^d"),
    ("k1(x,y) - k2(x,y)", "R^d"),
    ("a*k1(x,y); a>0", "R^d"),
    ("exp(k1(x,y))", "R^d"),
    ("f(x)*k1(x,y)*f(y)", "R^d"),
    ("f(x) + f(y)", "R^d"),
    ("max(k1(x,y), k2(x,y))", "R^d"),
    ("(dot(x,y) + c)^n; c>=0; n in N", "R^d"),
)


_problems = Recent[Problem](1024)


def _problem(kernel_text: str, domain_text: str, progress: Progress) -> Problem:
    formula = Formula(kernel_text, ("x", "y"), general=True)
    domain = parse_domain_or_family(domain_text or formula.stated_domain or "R")
    check_stated_domain(formula, domain)
    question = Question(formula, domain)
    return Problem(question, solve(question, progress=progress))


def _texts(column: DataColumn) -> list[str]:
    return [str(cell).strip() for cell in (column.values if column.cells is None else column.cells)]


class SheetExperiment(ReadsTable):
    """A problem sheet and its solutions, as LaTeX and HTML, from a table of kernels and domains."""

    data: Data = param(
        _CLASSICS,
        "A table with the columns kernel and domain. An empty domain is the kernel's own set, or R.",
        label="Problems",
    )
    title: str = param("Positive semidefinite kernels", "The sheet's heading.")
    problem: int = param(
        1, "The problem whose solution is shown.", ge=1, le=MAX_PROBLEMS, slider=(1, 12), of_data=True
    )

    examples: ClassVar[dict[str, dict[str, Any]]] = {
        "Functions of the distance": {"data": _DISTANCES, "title": "Translation-invariant kernels"},
        "New kernels from old": {"data": _CLOSURE, "title": "Which operations keep a kernel PSD?"},
        "Similarities from practice": {"data": _SIMILARITIES, "title": "Which similarities are kernels?"},
    }

    def compute(self, progress: Progress) -> Result:
        table = self.table()
        with blame("data"):
            kernels = _texts(table.column("kernel"))
            domains = _texts(data_column) if (data_column := table.find("domain")) else [""] * len(kernels)
        if len(kernels) > MAX_PROBLEMS:
            raise InputError(
                f"The table has {len(kernels):,} problems, and the limit is {MAX_PROBLEMS}.", "data"
            )
        problems, rows = [], Previewing(progress)
        for row, (kernel, domain) in enumerate(zip(kernels, domains, strict=True)):
            rows.begin(row / len(kernels), f"Problem {row + 1}")
            try:
                problems.append(_problems.get((kernel, domain), partial(_problem, kernel, domain, rows)))
            except InputError as error:
                raise InputError(f"{table.place(row)}:\n{error}", "data") from None
        warnings = list(table.notes)
        for number, problem in enumerate(problems, 1):
            formula, domain_of_row = problem.question.formula, problem.question.domain
            notes = (*formula.warnings, *check_stated_domain(formula, domain_of_row))
            warnings += [f"Problem {number}: {note}" for note in notes]
        if not data_column and not any(problem.question.formula.stated_domain for problem in problems):
            warnings.append("The table has no column 'domain', so every domain is R.")
        progress.partial(lambda: self._result(problems, warnings, with_documents=False))
        return self._result(problems, warnings, with_documents=True)

    def _result(self, problems: list[Problem], warnings: list[str], with_documents: bool) -> Result:
        decisions = [problem.decision for problem in problems]
        codes = [decision.code for decision in decisions]
        proved, open_ = codes.count("psd"), codes.count("undecided")
        text = f"{counted(len(codes), 'problem')}: {proved} PSD and {len(codes) - proved - open_} not"
        text += f"; {open_} undecided, with no solution" if open_ else ""
        number = min(self.problem, len(problems))
        shown = problems[number - 1]
        documents = {
            f"{name}.{ending}": partial(write, problems, self.title, name == "solutions")
            for name in ("problems", "solutions")
            for ending, write in (("tex", as_latex), ("html", as_html))
        }
        answers = {
            "kernel": [str(problem.question.formula) for problem in problems],
            "domain": [str(problem.question.domain) for problem in problems],
            "verdict": codes,
            "strict": [problem.decision.strict for problem in problems],
            "witness": [str(problem.decision.witness or "") for problem in problems],
        }
        if any(problem.question.is_general for problem in problems):
            answers["instance"] = [one.solution.instance if one.decision.witness else "" for one in problems]

        def plots() -> list[Plot]:
            picture, beside = islice(solution_plots(shown.solution), 2)
            return [
                sheet_plot(problems, self.title, number),
                replace(picture, title=f"Problem {number}: {shown.answer}"),
                replace(beside, name="sections", table=None),
            ]

        return Result(
            verdict_on_all(decisions, "incomplete" if open_ else "solved", text + ".", "yes"),
            values={"problems": len(codes), "psd": proved, "undecided": open_},
            tables={"answers": answers},
            plots=plots,
            warnings=warnings,
            derivation=[Step(f"Problem {number}", shown.statement), *shown.decision.steps],
            documents=documents if with_documents else {},
            offers={"kernel": str(shown.solution.kernel), "domain": str(shown.solution.domain)},
        )
