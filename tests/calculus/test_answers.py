import pickle
import time

import pytest

import rkhs_studio as rk
from rkhs_studio.caches import clear_caches
from rkhs_studio.calculus.algebra.normal import normal
from rkhs_studio.calculus.algebra.region import ANYWHERE
from rkhs_studio.calculus.algebra.signs import is_positive
from rkhs_studio.calculus.answer import Answer, all_of, within
from rkhs_studio.calculus.budget import (
    OutOfBudget,
    attempt,
    depth_limit,
    self_contained,
    spend,
    spent,
    step_limit,
)
from rkhs_studio.calculus.steps import Conditions, Step, as_json, in_order
from rkhs_studio.formula.core import Formula

YES, NO, OPEN = Answer("a", True), Answer("b", False, lambda: True, "why"), Answer("c", False, reason="none")


def state(answer):
    return answer.proved, answer.refuted, answer.unknown, answer.gap, answer.to_json(), repr(answer)[:4]


STATES = {
    "proved": (True, False, False, None, True, "<Pro"),
    "refuted": (False, True, False, None, False, "<Ref"),
    "unknown": (False, False, True, "no rule", None, "<Unk"),
}


@pytest.mark.parametrize(("answer", "name"), [(YES, "proved"), (NO, "refuted"), (OPEN, "unknown")])
def test_an_answer_keeps_its_state_and_has_no_truth_value(answer, name):
    copies = answer.saying("d"), pickle.loads(pickle.dumps(answer)), within(9, "d", lambda: answer)
    assert {state(one) for one in (answer, *copies, all_of("d", YES, answer))} == {STATES[name]}
    with pytest.raises(TypeError):
        bool(answer)


def test_the_opposite_of_unknown_is_unknown():
    assert [one.opposite("").to_json() for one in (YES, NO, OPEN)] == [False, True, None]


def test_a_proof_is_never_also_refuted():
    assert not Answer("a", True, refuted=True).refuted


def test_a_refuted_conjunction_gives_the_reason_of_the_part_that_fails():
    assert all_of("", OPEN, NO).reason == "why"


def hard_question():
    return is_positive(normal(Formula("(1+x+x^2)^9").scalar()), ANYWHERE)


def test_unknown_says_when_the_budget_ran_out_and_is_not_remembered():
    assert within(5, "", hard_question).gap == "budget"
    assert within(10**6, "", hard_question).proved
    assert within(5, "", hard_question).gap == "budget"


def test_a_question_costs_the_same_steps_whatever_was_asked_before():
    def cost():
        with step_limit(10**6):
            hard_question()
            return spent()

    clear_caches()
    cold = cost()
    hard_question()
    assert cost() == cold > 0


def test_shared_work_costs_and_gives_the_same_whoever_asks_first():
    @self_contained(4, 100)
    def work(steps):
        with depth_limit(1):
            spend(steps)
        return steps

    with depth_limit(1):
        assert attempt(10, lambda: work(60)) is None
    for _ in range(2):
        assert attempt(70, lambda: (work(60), work(60), spent())) == (60, 60, 60)
        assert attempt(1000, lambda: work(101)) is None


def test_an_inner_budget_ends_first_and_draws_on_the_outer_one():
    with step_limit(10):
        with pytest.raises(OutOfBudget), step_limit(3):
            spend(4)
        spend(6)
        with pytest.raises(OutOfBudget), step_limit(100):
            spend(1)


def test_the_clock_is_a_backstop_whose_expiry_is_not_remembered(monkeypatch):
    clear_caches()
    with monkeypatch.context() as patch:
        patch.setattr(time, "thread_time", iter(range(0, 10**12, 10**6)).__next__)
        verdict = rk.run("psd.kernel", kernel="exp(-abs(x-y)^1.25)").verdict
    assert (verdict.code, verdict.basis) == ("undecided", "none")
    assert rk.run("psd.kernel", kernel="exp(-abs(x-y)^1.25)").verdict.code == "psd"


def test_a_step_prints_the_conditions_that_were_checked_after_its_premises():
    conditions = Conditions()
    assert [conditions.check(one) for one in (YES, OPEN, NO)] == [True, False, False]
    first = Step("First", "One.", conditions=conditions)
    second = Step("Second", "Two.", premises=[first], conditions=[OPEN])
    written = as_json(in_order([second, first]))
    assert [step["text"] for step in written] == ["One. Checked: a.", "Two. Not shown: c."]
    assert written[1]["premises"] == [1]
