"""Exercises of kernel-methods courses, with their textbook answers."""

from pathlib import Path

import pytest

from rkhs_studio.calculus.algebra.region import whole_space
from rkhs_studio.calculus.domain_parser import parse_domain
from rkhs_studio.errors import InputError
from rkhs_studio.kernels.kernel import Kernel
from rkhs_studio.kernels.psd.rules.claim import Prover
from rkhs_studio.kernels.psd.rules.distance import by_typed_distance
from rkhs_studio.kernels.psd.rules.prover import derive
from rkhs_studio.kernels.psd.status import decide

LINES = Path(__file__).with_name("exercises.txt").read_text(encoding="utf-8").splitlines()
EXERCISES = [line.split(" | ") for line in LINES if not line.startswith("#")]
CODES = {"no": "not_psd", "asymmetric": "not_symmetric"}


@pytest.mark.parametrize(("answer", "kernel", "domain"), EXERCISES)
def test_exercise_gets_its_known_answer(answer, kernel, domain):
    decision = decide(Kernel(kernel), parse_domain(domain), seconds=10)
    assert decision.code == CODES.get(answer, "psd")
    if answer in ("strict", "singular"):
        assert decision.strict is (answer == "strict")


@pytest.mark.parametrize("profile", ["max(0,1-r)^4*(4r+1)", "where(r<1, 1-1.5r+0.5r^3, 0)"])
def test_a_profile_for_three_dimensions_is_not_proved_in_four(profile):
    prover, tree = Prover((), ()), Kernel(profile).scalar
    found = [by_typed_distance(prover, tree(d), whole_space(d)) for d in (3, 4)]
    assert found[1] is None and found[0] is not None


def test_a_kernel_without_a_value_is_refused_with_the_point():
    with pytest.raises(InputError, match="x = 0, y = 0"):
        decide(Kernel("1/(x+y)"), parse_domain("[0,1]"))


@pytest.mark.parametrize(("answer", "kernel", "domain"), [row for row in EXERCISES if row[0] in CODES])
def test_the_rules_alone_prove_no_exercise_that_is_false(answer, kernel, domain):
    domain = parse_domain(domain)
    assert derive(Kernel(kernel).scalar(domain.dimension), domain, 0.1, is_screened=False) is None
