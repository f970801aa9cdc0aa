"""A slice of the campaign, and forgeries of its results, which the oracle must reject."""

import ast
import warnings
from pathlib import Path
from types import SimpleNamespace

import pytest

import rkhs_studio as rk
from rkhs_studio.kernels.referee.gate import Objection

from .families import FAMILIES
from .oracle.agreement import check_agreement
from .oracle.claims import Contradiction
from .runner import Runner

SEEDS = range(3)


class KeepingRunner(Runner):
    """Keeps each result that the oracle upheld, with its check."""

    def __init__(self):
        super().__init__()
        self.upheld = []

    def __call__(self, experiment, check, **parameters):
        def keeping(result):
            if is_tested := check(result):
                self.upheld.append((experiment, check, result))
            return is_tested

        return super().__call__(experiment, keeping, **parameters)


def draw_slice(runner, families=FAMILIES):
    for seed in SEEDS:
        for family in families:
            runner.draw(family, seed)
    return runner


@pytest.fixture(scope="module")
def honest():
    runner = KeepingRunner()
    draw_slice(runner)
    return runner


def test_no_proved_verdict_is_contradicted(honest):
    assert not honest.failures, "\n".join(map(str, honest.failures))


def test_most_verdicts_are_proved_and_tested_in_every_proving_experiment(honest):
    held = [outcome for outcome in honest.outcomes.values() if outcome.status == "held"]
    assert {outcome.experiment for outcome in held} == {experiment for experiment, _ in FORGERIES}
    assert len(held) > 0.75 * len(honest.outcomes)


def copy_of(result):
    verdict = SimpleNamespace(code=result.verdict.code, basis=result.verdict.basis, text=result.verdict.text)
    return SimpleNamespace(verdict=verdict, values=dict(result.values), tables=result.tables)


# A forgery makes a result false, and returns whether it found something to change.


def recoded(**codes):
    def forge(result):
        code = result.verdict.code
        result.verdict.code = codes.get(code, code)
        return code in codes

    return forge


def revalued(name, change):
    def forge(result):
        if (given := result.values.get(name)) is None:
            return False
        result.values[name] = change(given)
        return result.values[name] != given

    return forge


def negated(name):
    return revalued(name, lambda given: not given)


def scaled(name, factor):
    return revalued(name, lambda given: float(given) * factor if abs(float(given)) > 1e-9 else given)


def with_other_strictness(result):
    return result.verdict.code == "psd" and negated("strict")(result)


def with_other_rank(result):
    return result.verdict.code == "psd" and revalued("rank", lambda rank: rank + 1)(result)


def with_other_form(result):
    result.verdict.text += " So cᵀKc = -123.456."
    return result.verdict.code == "not_psd"


def with_other_sides(result):
    result.values["last_psd"] = result.values["first_not_psd"]
    return result.values["last_psd"] is not None


def with_other_dimension(result):
    return revalued("dimension", lambda given: 3 if given == float("inf") else given + 1)(result)


OTHER_MATRIX = recoded(psd="positive_definite", positive_definite="psd", not_psd="psd", not_symmetric="psd")
OTHER_MEMBERSHIP = recoded(member="not_member", not_member="member")
HYPOTHESES = "nondecreasing strictly_increasing coercive strictly_convex bounded_below convex continuous"
FORGERIES = [
    ("psd.kernel", recoded(psd="not_psd", not_psd="psd", not_symmetric="psd")),
    ("psd.kernel", with_other_strictness),
    ("psd.kernel", with_other_form),
    ("psd.gram", OTHER_MATRIX),
    ("psd.matrix", OTHER_MATRIX),
    ("psd.matrix", with_other_rank),
    ("psd.closure", recoded(psd="not_psd", not_psd="psd")),
    ("psd.rank", scaled("row_sum", 0.999)),
    ("psd.sweep", with_other_sides),
    ("psd.sheet", revalued("psd", lambda count: count + 1)),
    ("universality.check", recoded(universal="not_universal", not_universal="universal")),
    ("universality.check", with_other_dimension),
    ("universality.features", scaled("error", 0.999)),
    ("universality.continuity", scaled("bound", 0.999)),
    ("mercer.norm", OTHER_MEMBERSHIP),
    ("mercer.norm", scaled("norm_squared", 0.999)),
    ("mercer.series", OTHER_MEMBERSHIP),
    ("mercer.series", scaled("l2_squared", 1.001)),
    *(("representer.objective", negated(hypothesis)) for hypothesis in HYPOTHESES.split()),
    ("representer.projection", scaled("projected_objective", 1.01)),
    ("weierstrass.minimax", scaled("upper", 0.999)),
    ("weierstrass.minimax", scaled("lower", 1.001)),
    ("weierstrass.network", scaled("floor", 10)),
]


@pytest.mark.parametrize(("experiment", "forge"), FORGERIES)
def test_the_oracle_rejects_forgeries(honest, experiment, forge):
    copies = [(check, copy_of(result)) for asked, check, result in honest.upheld if asked == experiment]
    forgeries = [(check, result) for check, result in copies if forge(result)]
    assert forgeries
    assert not [check for check, result in forgeries if is_upheld(check, result)]


def is_upheld(check, result):
    try:
        return check(result)
    except Contradiction:
        return False


def result_with(code, **values):
    return SimpleNamespace(verdict=SimpleNamespace(code=code), values=values)


@pytest.mark.parametrize(
    "results",
    [
        (result_with("not_psd", strict=False), result_with("not_universal", dimension=2), None, None),
        (result_with("psd", strict=False), result_with("universal", dimension=None), None, None),
        (result_with("psd", strict=None), None, result_with("not_psd"), None),
        (result_with("psd", strict=True), None, result_with("psd", rank=2), None),
        (None, result_with("not_universal", dimension=2), result_with("psd", rank=3), None),
        (result_with("psd", strict=True), None, None, result_with("not_member")),
    ],
)
def test_topics_that_disagree_are_noticed(results):
    with pytest.raises(Contradiction):
        check_agreement(*results)


def objecting(experiment, **parameters):
    warnings.warn("A proof was withdrawn.", Objection, stacklevel=1)
    return rk.run(experiment, **parameters)


def crashing(experiment, **parameters):
    raise IndexError


@pytest.mark.parametrize("run", [objecting, crashing])
def test_an_objection_or_a_crash_is_a_failure(run):
    assert len(draw_slice(Runner(run), ["psd.rank"]).failures) == len(SEEDS)


def test_the_oracle_and_the_families_import_nothing_of_the_studio():
    files = list(Path(__file__).parent.glob("*/*.py"))
    nodes = [node for file in files for node in ast.walk(ast.parse(file.read_text("utf-8")))]
    names = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    names |= {node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level}
    assert "mpmath" in names
    assert not [name for name in names if name.startswith(("rkhs", "flint"))]
