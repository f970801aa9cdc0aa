"""The rules and the search know nothing of each other, so neither may contradict the other."""

import re

import mpmath as mp
from hypothesis import Phase, given, settings, strategies as st

from rkhs_studio.calculus.domain_parser import parse_domain
from rkhs_studio.errors import InputError
from rkhs_studio.kernels.kernel import Kernel
from rkhs_studio.kernels.psd.rules.prover import derive
from rkhs_studio.kernels.psd.witness.candidates import simple_points
from rkhs_studio.kernels.psd.witness.certificate import Asymmetry
from rkhs_studio.kernels.psd.witness.search import WitnessSearch

NUMBERS = st.sampled_from(["0.5", "1", "2", "3", "1.5", "(-1)"])
MAPS = st.sampled_from(["{}", "{}", "({}^2)", "abs({})", "(1-{})", "sin({})"])
SHAPES = """X*Y  min(X,Y)  max(X,Y)  cos(X-Y)  cos(X+Y)  exp(-abs(X-Y)^abs(N))  1/(N+X+Y)  1/(N-X*Y)
    max(0,1-abs(X-Y))^abs(N)  (1+N*abs(X-Y))*exp(-abs(X-Y))  abs(X)^N+abs(Y)^N-abs(X-Y)^N
    min(X,Y)-N*X*Y  N-abs(X-Y)
    sinc(X-Y)-N*sinc((X-Y)/2)/4  (X==Y)  (N+X*Y)^2  (1-N*(X-Y)^2)*exp(-(X-Y)^2)""".split()  # noqa: SIM905
OUTER = ["exp({})", "exp(-({}))", "({})^2", "sqrt({})", "1/(3-({}))", "log(1+({}))", "sinh({})", "({})-0.1"]
DOMAINS = ["R", "[0,1]", "(0,1)", "(-1,1)", "[-1,1]", "(0,inf)", "[1,3]", "[-2,-1]", "Z", "{0,1,3}"]


def shaped(shape, number, function):
    return shape.replace("N", number).replace("X", function.format("x")).replace("Y", function.format("y"))


def grown(parts):
    return st.builds(str.format, st.sampled_from(OUTER), parts) | st.builds(
        "({}){}({})".format, parts, st.sampled_from("+*-"), parts
    )


FORMULAS = st.recursive(st.builds(shaped, st.sampled_from(SHAPES), NUMBERS, MAPS), grown, max_leaves=2)
RADIAL = [
    "max(0,1-r)^N",
    "exp(-r^abs(N))",
    "(1+N*r)*exp(-r)",
    "sinc(N*r)",
    "(N+dot(x,y))^3",
    "1/(N-dot(x,y))",
    "N-r",
]
SPACES = ["R^2", "R^4", "ball(2)", "sphere(3)", "[0,1]^3"]


def in_mpmath(text, domain):
    """The formula by Python's own parser, so that nothing is shared with the studio."""
    code = compile(re.sub(r"\d+(\.\d+)?", r"mpf('\g<0>')", text).replace("^", "**"), "<kernel>", "eval")
    names = {name: getattr(mp, name) for name in "sin cos exp sqrt log sinh sinc mpf".split()}  # noqa: SIM905

    def kernel(x, y):
        x, y = (mp.matrix([mp.mpf(a.value.numerator) / a.value.denominator for a in at]) for at in (x, y))
        points = {"x": x[0], "y": y[0]} if domain.dimension == 1 else {"x": x, "y": y}
        points |= {"r": mp.norm(x - y), "dot": lambda a, b: (a.T * b)[0]}
        return mp.mpf(eval(code, names | points))  # noqa: S307

    return kernel


def assert_consistent(text, domain_text):
    """A proof, a witness and a refusal are each held against mpmath; so is having found none of them."""
    domain = parse_domain(domain_text)
    tree, kernel = Kernel(text).scalar(domain.dimension), in_mpmath(text, domain)
    proof = derive(tree, domain, seconds=0.04, is_screened=False)
    try:
        refutation = WitnessSearch(tree, domain).run(0.01)
    except InputError:
        assert proof is None
        return
    with mp.workdps(60):
        if refutation:
            assert proof is None and is_confirmed(refutation, kernel)
            return
        simple = simple_points(domain)
        points = [simple.exact(i) for i in range(min(len(simple), 4))]
        gram = mp.matrix([[kernel(x, y) for y in points] for x in points])
        least = min(mp.eigsy(gram, eigvals_only=True)) / (mp.mnorm(gram, 1) or 1)
    assert least > (-1e-50 if proof else -1e-10)
    assert least > 0 or not (proof and proof.strict)


def is_confirmed(refutation, kernel):
    if isinstance(refutation, Asymmetry):
        return kernel(*refutation.points) != kernel(*refutation.points[::-1])
    pairs = list(zip(refutation.points, refutation.coefficients, strict=True))
    return sum(a * b * kernel(x, y) for x, a in pairs for y, b in pairs) < 0


@settings(max_examples=60, phases=[Phase.generate])
@given(FORMULAS, st.sampled_from(DOMAINS))
def test_no_formula_on_the_line_is_both_proved_and_refuted(text, domain):
    assert_consistent(text, domain)


@settings(max_examples=20)
@given(st.sampled_from(RADIAL), NUMBERS, st.sampled_from(SPACES))
def test_no_formula_in_space_is_both_proved_and_refuted(shape, number, domain):
    assert_consistent(shape.replace("N", number), domain)
