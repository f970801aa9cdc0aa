"""The verdict across a constant, or across the dimension."""

import math
from functools import partial
from itertools import groupby, pairwise
from typing import Any, ClassVar

import numpy as np

from rkhs_psd.formulas import KernelText, varied_name, with_value
from rkhs_psd.kernel_report import verdict_on_all
from rkhs_psd.preview import PENDING, Previewing
from rkhs_psd.sweeping import Case, Family, as_written, case_at, in_dimension, refined
from rkhs_psd.verdict_plots import family_plot, verdict_plot
from rkhs_studio.calculus import MAX_DIMENSION
from rkhs_studio.errors import InputError, blame
from rkhs_studio.formula import slider_settings
from rkhs_studio.kernels import Kernel
from rkhs_studio.plugin import AnyDomain, Experiment, Plot, Result, TableSource, param
from rkhs_studio.progress import Progress
from rkhs_studio.words import counted

_WORDS = {"psd": "PSD", "not_psd": "not PSD", "not_symmetric": "not symmetric", "undefined": "refused"}
_MAX_RUNS = 4


class SweepExperiment(Experiment):
    """The verdict on a kernel as one of its constants, or the dimension, runs over a range."""

    kernel: KernelText = param("exp(-abs(x-y)^a); a=1", "A formula in x and y.")
    domain: AnyDomain = param("R", "The set on which x and y lie. A sweep of the dimension takes its powers.")
    constant: str | None = param(
        None, "The name of the constant to vary, or dimension; by default the first constant."
    )
    start: float = param(0.5, "The first value.", ge=-1e100, le=1e100, slider=(0, 5))
    stop: float = param(3.0, "The last value.", ge=-1e100, le=1e100, slider=(0, 8))
    steps: int = param(
        11, "How many values are tried before each change is located.", ge=2, le=200, advanced=True
    )
    budget: float = param(
        0.4, "The search at each value, in about seconds.", ge=0.01, le=30, log=True, advanced=True
    )

    examples: ClassVar[dict[str, dict[str, Any]]] = {
        "The triangle stops at d = 1": {
            "kernel": "max(0, 1-r)",
            "constant": "dimension",
            "start": 1,
            "stop": 4,
        },
        "sinc stops at d = 3": {"kernel": "sinc(r)", "constant": "dimension", "start": 1, "stop": 5},
        "Hurst's index stops at 1": {
            "kernel": "abs(x)^(2H) + abs(y)^(2H) - abs(x-y)^(2H); H=0.5",
            "start": 0.1,
            "stop": 1.5,
        },
        "How much of xy can min(x,y) lose?": {
            "kernel": "min(x,y) - c*x*y; c=1",
            "domain": "[0,1]",
            "start": 0,
            "stop": 2,
        },
        "Only whole powers": {"kernel": "(1 + x*y)^p; p=1", "domain": "[0,1]", "start": 0, "steps": 7},
    }

    def compute(self, progress: Progress) -> Result:
        known = {setting.name: setting for setting in slider_settings(self.kernel)}
        name = varied_name(self.kernel, self.constant)
        is_dimension = name.lower() == "dimension" and name not in known
        is_whole = is_dimension or (name in known and known[name].is_whole)
        family, values = self._family(name, is_dimension), self._values(is_dimension, is_whole)
        name = "d" if is_dimension else name

        previewing, done = Previewing(progress), list[Case]()

        def at(value: float) -> Case:
            return case_at(family, value, len(values), self.budget, previewing)

        # The ends and the middle come first, as they say the most in a first picture.
        for value in dict.fromkeys([values[0], values[-1], values[len(values) // 2], *values]):
            previewing.begin(len(done) / len(values), f"{name} = {value:g}")
            done.append(at(value))
            previewing.make = partial(_preview, done, name)
        cases = sorted(done, key=lambda case: case.value)
        if all(case.verdict == "undefined" for case in cases):
            raise InputError(cases[0].detail, "kernel")
        previewing.again()
        finest = 1 if is_whole else (values[-1] - values[0]) / 500
        return _result(refined(cases, at, finest, previewing) if len(cases) > 1 else cases, name)

    def _family(self, name: str, is_dimension: bool) -> Family:
        if not is_dimension:
            return lambda value: (with_value(self.kernel, name, value), self.domain)
        with blame("kernel"):
            kernel = Kernel(self.kernel, width=1)
        return lambda value: (kernel, in_dimension(self.domain, int(value)))

    def _values(self, is_dimension: bool, is_whole: bool) -> list[float]:
        low, high = sorted((self.start, self.stop))
        if not is_whole:
            return sorted(set(map(as_written, np.linspace(low, high, self.steps))))
        low, high = max(math.ceil(low), 1 if is_dimension else -math.inf), math.floor(high)
        if low > high or (is_dimension and high > MAX_DIMENSION):
            wanted = f"a dimension, and none above {MAX_DIMENSION}" if is_dimension else "a whole number"
            raise InputError(f"The range must hold {wanted}.", "stop")
        count = int(min(high - low + 1, max(self.steps, 20)))
        return sorted(set(map(as_written, np.linspace(float(low), float(high), count).round())))


def _listed(code: str, cases: list[Case], name: str) -> str:
    values = [f"{case.value:.12g}" for case in cases if case.verdict == code]
    where = f"{name} = {', '.join(values)}" if len(values) <= 6 else f"{len(values)} of them"
    return f"{_WORDS.get(code, code)} at {where}"


def _plots(cases: list[Case], name: str) -> list[Plot]:
    verdicts, values = [case.verdict for case in cases], [case.value for case in cases]
    changes = sorted(set(_changes(cases)))
    title = "The verdict at each value"
    return [verdict_plot(title, name, values, verdicts, "sweep", changes), *family_plot(cases, name)]


def _changes(cases: list[Case]) -> list[float]:
    """The PSD value at each change."""
    return [
        (a if a.verdict == "psd" else b).value
        for a, b in pairwise(cases)
        if (a.verdict == "psd") != (b.verdict == "psd")
    ]


def _tables(cases: list[Case]) -> dict[str, TableSource]:
    verdicts, values = [case.verdict for case in cases], [case.value for case in cases]
    return {"sweep": {"value": values, "verdict": verdicts, "reason": [case.detail for case in cases]}}


def _preview(done: list[Case], name: str) -> Result:
    """It sums nothing up: the next value may lie between two that agree, and differ from both."""
    cases = sorted(done, key=lambda case: case.value)
    return Result(
        PENDING, tables=_tables(cases), plots=partial(_plots, cases, name), chosen={"constant": name}
    )


def _result(cases: list[Case], name: str) -> Result:
    parts = []
    for verdict, cases_alike in groupby(cases, lambda case: case.verdict):
        first, *rest = (f"{case.value:.12g}" for case in cases_alike)
        where = f"from {name} = {first} to {rest[-1]}" if rest else f"at {name} = {first}"
        parts.append(f"{_WORDS.get(verdict, verdict)} {where}")
    verdicts, changes = [case.verdict for case in cases], _changes(cases)
    if len(parts) > _MAX_RUNS:
        parts = [_listed(code, cases, name) for code in dict.fromkeys(verdicts)]
    proved, refuted = ([case.value for case in cases if case.verdict == code] for code in ("psd", "not_psd"))
    code = verdicts[0] if len(set(verdicts)) == 1 else "changes"
    text = f"Of {counted(len(cases), 'value')} tried: {'; '.join(parts)}."
    return Result(
        verdict_on_all([case.decision for case in cases if case.decision], code, text),
        values={
            "boundary": changes[0] if changes else None,
            "last_psd": max(proved, default=None),
            "first_not_psd": min(refuted, default=None),
        },
        tables=_tables(cases),
        plots=partial(_plots, cases, name),
        chosen={"constant": name},
    )
