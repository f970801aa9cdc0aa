"""The rules and the search know nothing of each other, so neither may contradict the other."""

from hypothesis import given, settings
from hypothesis import strategies as st

from rkhs_studio.formula.domain_parser import parse_domain
from rkhs_studio.kernels.kernel import Kernel
from rkhs_studio.kernels.psd.rules.prover import derive
from rkhs_studio.kernels.psd.witness.candidates import simple_points
from rkhs_studio.kernels.psd.witness.precise import exact_inertia
from rkhs_studio.kernels.psd.witness.search import Search

NUMBERS = st.sampled_from(["0.5", "1", "2", "3", "1.5", "(-1)"])
MAPS = st.sampled_from(["{}", "{}", "({}^2)", "abs({})", "(1-{})", "sin({})"])
SHAPES = """X*Y  min(X,Y)  max(X,Y)  cos(X-Y)  cos(X+Y)  exp(-abs(X-Y)^N)  1/(N+X+Y)  1/(N-X*Y)  N-abs(X-Y)
    max(0,1-abs(X-Y))^N  (1+N*abs(X-Y))*exp(-abs(X-Y))  abs(X)^N+abs(Y)^N-abs(X-Y)^N  min(X,Y)-N*X*Y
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
    "exp(-r^N)",
    "(1+N*r)*exp(-r)",
    "sinc(N*r)",
    "(N+dot(x,y))^3",
    "1/(N-dot(x,y))",
    "N-r",
]
SPACES = ["R^2", "R^4", "ball(2)", "sphere(3)", "[0,1]^3"]


def assert_consistent(text, domain_text):
    domain = parse_domain(domain_text)
    tree = Kernel(text).scalar(domain.dimension)
    proof = derive(tree, domain, seconds=0.04, is_screened=False)
    if proof is None:
        return
    assert Search(tree, domain).run(0.01) is None  # It raises if the kernel lacks a value.
    points = simple_points(domain)
    some = [points.exact(i) for i in range(min(len(points), 4))]
    inertia, _ = exact_inertia(tree, some, is_symmetric=True, precisions=(1024,))
    assert not (proof.strict and inertia.is_semidefinite and inertia.rank < len(some))


@settings(max_examples=60)
@given(FORMULAS, st.sampled_from(DOMAINS))
def test_no_formula_on_the_line_is_both_proved_and_refuted(text, domain):
    assert_consistent(text, domain)


@settings(max_examples=20)
@given(st.sampled_from(RADIAL), NUMBERS, st.sampled_from(SPACES))
def test_no_formula_in_space_is_both_proved_and_refuted(shape, number, domain):
    assert_consistent(shape.replace("N", number), domain)
