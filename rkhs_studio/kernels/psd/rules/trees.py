"""Follows the formula as it was typed, so that a proof has the user's own terms and factors.

Every fact made here also says that its tree has a value at every pair of points.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import takewhile

from rkhs_studio.calculus.algebra.defined import cannot_jump, is_defined
from rkhs_studio.calculus.algebra.factoring import is_identical
from rkhs_studio.calculus.algebra.form import FORM_ONE, FORM_ZERO, applied, variable
from rkhs_studio.calculus.algebra.normal import normal, on_diagonal
from rkhs_studio.calculus.algebra.profiles import T
from rkhs_studio.calculus.algebra.region import FeasibleSet, whole_space
from rkhs_studio.calculus.budget import Intractable, spend
from rkhs_studio.calculus.composition import compositions, is_mixed
from rkhs_studio.calculus.limits import limit_at
from rkhs_studio.formula.structure import tree_factors
from rkhs_studio.formula.tree import (
    Bound,
    Call,
    Node,
    Number,
    Symbol,
    call,
    children,
    rebuild,
    substitute,
    variables,
    walk,
)
from rkhs_studio.kernels.psd.rules.anchors import by_observation
from rkhs_studio.kernels.psd.rules.claim import Prover, PsdClaim, proved_in_groups
from rkhs_studio.kernels.psd.rules.classical import with_bessel_functions
from rkhs_studio.kernels.psd.rules.closure import power_of, product_of, sum_of
from rkhs_studio.kernels.psd.rules.composed import MIXTURE_RULE, as_mixture
from rkhs_studio.kernels.psd.rules.conditions import SideConditions, has_length, is_total
from rkhs_studio.kernels.psd.rules.definedness import DefinednessRules, cancelled_in, may_jump
from rkhs_studio.kernels.psd.rules.differences import by_loewner, by_mean_slope
from rkhs_studio.kernels.psd.rules.distance import by_typed_distance, profile_tree
from rkhs_studio.kernels.psd.rules.embeddings import by_euclidean_map, by_great_circles, by_homogeneity
from rkhs_studio.kernels.psd.rules.gneiting import as_gneiting
from rkhs_studio.kernels.psd.rules.line import by_markov_form
from rkhs_studio.kernels.psd.rules.proof import Fact, inherited, named_coordinates
from rkhs_studio.kernels.psd.rules.series import reaches, series_fact
from rkhs_studio.kernels.psd.rules.substitution import pulled_back


def _has_kink(node: Node) -> bool:
    return any(isinstance(part, Call) and part.name in ("min", "max", "where") for part in walk(node))


def _parts(node: Node) -> tuple[str, list[Node]]:
    """The terms or factors that name both points, and all the others as one."""
    name = "add" if isinstance(node, Call) and node.name == "add" else "mul"
    every = list(children(node) if name == "add" else tree_factors(node))
    plain = [part for part in every if not is_mixed(part)]
    return name, ([call(name, *plain)] if plain else []) + [part for part in every if is_mixed(part)]


def _groupings(node: Node, factors: list[Node], dimension: int) -> Iterator[list[Node]]:
    """A Matérn kernel is a product whose factors are not PSD, so it must be kept in one piece."""
    if isinstance(node, Call) and node.name == "mul" and all(map(is_mixed, node.args)):
        yield list(node.args)
    yield factors
    radial = [factor for factor in factors if profile_tree(factor, dimension)]
    if 1 < len(radial) < len(factors):
        yield [call("mul", *radial), *(factor for factor in factors if factor not in radial)]


def _replaced(node: Node, part: Node) -> Node:
    """The tree with the variable `T` for a part, also where that part's factors stand among others."""
    if node == part:
        return Symbol(T)
    wanted, present = Counter(tree_factors(part)), Counter(tree_factors(node))
    if wanted.total() > 1 and wanted <= present:
        return call("mul", Symbol(T), *(_replaced(rest, part) for rest in (present - wanted).elements()))
    return rebuild(node, lambda child: _replaced(child, part))


def _without_tanh(node: Node) -> Node:
    """The normal form knows the identities between exponentials, and none for tanh."""
    match node := rebuild(node, _without_tanh):
        case Call("tanh", (inner,)):
            return call("div", call("sinh", inner), call("cosh", inner))
    return node


def _exponential_of_terms(node: Node) -> Node:
    """Terms in different coordinates may each take a limit of their own, as those of the χ² distance do."""

    def terms(part: Node) -> list[Node]:
        if not (isinstance(part, Call) and variables(part)):
            return [part]
        moving = [i for i, arg in enumerate(part.args) if variables(arg)]
        if part.name in ("neg", "mul", "div") and len(moving) == 1 and (part.name != "div" or moving == [0]):
            before, (inner, *after) = part.args[: moving[0]], part.args[moving[0] :]
            return [call(part.name, *before, one, *after) for one in terms(inner)]
        return [one for arg in part.args for one in terms(arg)] if part.name == "add" else [part]

    if not (isinstance(node, Call) and node.name == "exp"):
        return node
    parts = terms(node.args[0])
    is_by_axis = len(set(map(named_coordinates, parts))) == len(parts) > 1
    return call("mul", *(call("exp", part) for part in parts)) if is_by_axis else node


def _is_plain(node: Node) -> bool:
    """Sums of products of coordinates are better taken whole."""
    if isinstance(node, Call) and node.name in ("add", "mul", "neg"):
        return all(map(_is_plain, node.args))
    return isinstance(node, Number | Symbol)


def _with_limits_kept(node: Node, region: FeasibleSet, fact: Fact | None) -> Fact | None:
    """A limit is taken of the whole formula, and a jump beside a part that is 0/0 may leave it none."""
    if not (fact and any(one.takes_limit for one in (fact, *fact.premises))):
        return fact
    return None if may_jump(node, region) else replace(fact, takes_limit=True)


_Way = Callable[[Node, FeasibleSet], Fact | None]
_JOINED = {"add": sum_of, "mul": product_of}


@dataclass
class TreeProver:
    prover: Prover
    settled: dict[tuple[Node, FeasibleSet], Fact | None] = field(default_factory=dict)

    def psd(self, node: Node, region: FeasibleSet) -> Fact | None:
        if (node, region) not in self.settled:
            self.settled[node, region] = None
            for way in self._ways(node):
                spend()
                with suppress(Intractable):
                    if fact := _with_limits_kept(node, region, way(node, region)):
                        self.settled[node, region] = fact
                        break
        return self.settled[node, region]

    def _ways(self, node: Node) -> Iterator[_Way]:
        """The more elementary ones come first, and so do those that spare multiplying the formula out."""
        radial: list[_Way] = [self._by_distance, self._by_weighted_distance, self._by_varying_width]
        is_sum = isinstance(node, Call) and node.name == "add"
        yield from (self._on_one_axis, self._as_brownian_motion)
        yield from [self._by_parts, *radial] if is_sum else [*radial, self._by_parts]
        yield from (
            self._in_normal_form,
            self._by_series,
            self._by_respelling,
            self._by_quotient,
            self._by_theorems,
        )
        yield from (self._by_groups, self._by_limit)

    def _is_hopeless(self, node: Node, region: FeasibleSet) -> bool:
        return self.prover.is_hopeless is not None and self.prover.is_hopeless(node, region)

    def _claim(self, node: Node, region: FeasibleSet) -> PsdClaim:
        """For rules that read the tree. The form stands in for it, and names the same coordinates."""
        return PsdClaim(self.prover, applied("kernel", *map(variable, sorted(variables(node)))), region)

    def _of_tree(self, node: Node, region: FeasibleSet, fact: Fact | None) -> Fact | None:
        """These rules take a limit of their own only of a formula that cannot jump."""
        fact = fact and replace(fact, subject=node)
        return self._noting_limit(node, region, fact) if cannot_jump(node) else fact

    def _as_brownian_motion(self, node: Node, region: FeasibleSet) -> Fact | None:
        """min(x, y)/max(x, y) takes one step as a whole, and seven factor by factor."""
        is_quotient = isinstance(node, Call) and node.name == "div" and region.dimension == 1
        if not (is_quotient and _has_kink(node)):  # Saves time only.
            return None
        is_markov = by_markov_form(PsdClaim(self.prover, normal(node, region), region))
        return self.whole(node, region) if is_markov else None  # Saves time only.

    def _by_distance(self, node: Node, region: FeasibleSet) -> Fact | None:
        return self._of_tree(node, region, by_typed_distance(self.prover, node, region))

    def _by_weighted_distance(self, node: Node, region: FeasibleSet) -> Fact | None:
        """One function of a distance is left to Schoenberg's theorems, which give a shorter proof."""
        claim = self._claim(node, region)
        if region.shape == "sphere" and (fact := by_great_circles(claim, node, self.psd)):
            return self._of_tree(node, region, fact)
        is_simple = all(len(one.parts) < 2 for one in compositions(node, region)) and not _has_kink(node)
        if is_simple:  # Saves time only.
            return None
        return self._of_tree(node, region, by_euclidean_map(claim, node, self.psd))

    def _by_varying_width(self, node: Node, region: FeasibleSet) -> Fact | None:
        """The factors of such a kernel are not PSD, and it takes long to fail on them."""
        if sum(map(is_mixed, tree_factors(node))) < 2:  # Saves time only.
            return None
        return self._of_tree(node, region, as_gneiting(self._claim(node, region), node))

    def _by_theorems(self, node: Node, region: FeasibleSet) -> Fact | None:
        if not is_mixed(node) or self._is_hopeless(node, region):  # Saves time only.
            return None
        changes = (by_euclidean_map, by_homogeneity, by_observation)
        rules: list[Callable[[PsdClaim, Node], Fact | None]] = [
            partial(rule, psd=self.psd) for rule in changes
        ]
        for rule in (as_mixture, *rules):
            with suppress(Intractable):
                if fact := rule(self._claim(node, region), node):
                    return self._of_tree(node, region, fact)
        return None

    def _noting_limit(self, node: Node, region: FeasibleSet, fact: Fact | None) -> Fact | None:
        if fact and not is_defined(node, region).proved and not self._has_values(node, region):
            return replace(fact, takes_limit=True)
        return fact

    def _has_values(self, node: Node, region: FeasibleSet) -> bool:
        definedness = DefinednessRules(self.prover)
        return is_defined(node, region, definedness).proved and not definedness.took_limit

    def _on_one_axis(self, node: Node, region: FeasibleSet) -> Fact | None:
        if region.dimension == 1 or _is_plain(node):  # Saves time only.
            return None
        if len(named := named_coordinates(node)) != 1:
            return None
        (i,) = named
        renamed = substitute(node, {f"{name}{i}": Symbol(f"{name}1") for name in "xy"})
        inner = self.psd(renamed, region.with_line(region.axis(f"x{i}")))
        return pulled_back(node, region, variable(f"x{i}"), inner, f"x_{{{i}}}") if inner else None

    def _by_parts(self, node: Node, region: FeasibleSet) -> Fact | None:
        match node:
            case Call("pow", (base, Number(count))) if count.denominator == 1 and count > 0:
                inner = self.psd(base, region)
                return power_of(node, inner, FORM_ONE * count, region) if inner else None
        name, parts = _parts(node)
        if len(parts) < 2 or _is_plain(node):  # Saves time only.
            return None
        for grouping in _groupings(node, parts, region.dimension) if name == "mul" else [parts]:
            if any(self._is_hopeless(part, region) for part in grouping[::-1]):  # Saves time only.
                continue
            facts = list(takewhile(bool, (self.psd(part, region) for part in grouping)))
            if len(facts) == len(grouping):
                return _JOINED[name](node, region, list(filter(None, facts)))
        return None

    def _by_groups(self, node: Node, region: FeasibleSet) -> Fact | None:
        name, parts = _parts(node)
        if name == "add":
            parts = list(children(node))
        if len(parts) < 3:  # Saves time only.
            return None
        facts = proved_in_groups(parts, lambda group: self.psd(call(name, *group), region))
        return _JOINED[name](node, region, facts) if facts else None

    def _in_normal_form(self, node: Node, region: FeasibleSet) -> Fact | None:
        """That form has exponentials for sinh and cosh, and the reader is to see f as it was typed."""
        fact = self.whole(node, region)
        is_hyperbolic = any(isinstance(part, Call) and part.name in ("sinh", "cosh") for part in walk(node))
        if fact and fact.rule == MIXTURE_RULE and is_hyperbolic:
            with suppress(Intractable):
                return self._of_tree(node, region, as_mixture(self._claim(node, region), node)) or fact
        return fact

    def whole(self, node: Node, region: FeasibleSet) -> Fact | None:
        definedness = DefinednessRules(self.prover)
        has_values = is_defined(node, region, definedness)
        if not has_values.proved or (definedness.took_limit and not cannot_jump(node)):
            return None
        form = normal(node, region)
        fact = self.prover.settle(PsdClaim(self.prover, form, region))
        if not fact and not definedness.took_limit:
            # On a small domain a formula can lose what makes it known, as max(0, 1 − r) does its cut.
            space = whole_space(region.dimension)
            if is_defined(node, space).proved and (wider := normal(node, space)) != form:
                fact = self.prover.settle(PsdClaim(self.prover, wider, space))
        if not fact:
            return None
        if fact.coordinates == named_coordinates(node):  # The reader sees the formula as it was typed.
            fact = replace(fact, subject=node)
        if definedness.is_off_diagonal:
            fact = replace(fact, strictness=None, separation=None)
        if is_total(node):
            return fact
        said = f"$@$ has a value{' or a limit' if definedness.took_limit else ''} at every pair of points"
        conditions = [*fact.conditions, has_values.saying(said)]
        return replace(fact, conditions=conditions, takes_limit=definedness.took_limit)

    def _by_series(self, node: Node, region: FeasibleSet) -> Fact | None:
        """The tree as a function of one of its parts, the smallest first."""
        path = [node]
        while below := next((child for child in children(path[-1]) if is_mixed(child)), None):
            path.append(below)
        if any(isinstance(part, Bound) for part in path):
            return None
        for part in reversed(path[1:]):
            outer = _replaced(node, part)
            if variables(outer) != {T} or not (inner := self.psd(part, region)):
                continue
            for axis in reaches(normal(part, region), region, inner.takes_limit):
                line = region.with_axis(T, axis)
                if is_defined(outer, line).proved and (
                    fact := series_fact(node, normal(outer, line), inner, axis)
                ):
                    return fact
        return None

    def _by_respelling(self, node: Node, region: FeasibleSet) -> Fact | None:
        ways: tuple[tuple[Callable[[Node], Node], str], ...] = (
            (partial(cancelled_in, region=region), "the division leaves no remainder"),
            (_without_tanh, r"$\tanh = \sinh / \cosh$"),
            (with_bessel_functions, r"$J_0(z)$ is the mean of $\cos(z \sin t)$ over a quarter turn"),
            (_exponential_of_terms, "the exponential of a sum is a product"),
        )
        for respelled, how in ways:
            if (other := respelled(node)) != node and (inner := self.psd(other, region)):
                fact = Fact(
                    node,
                    region,
                    "Same kernel",
                    f"it is $@0$, as {how}.",
                    (inner,),
                    strictness=inherited(inner, "$@0$ is so.") if inner.is_strict_on(node) else None,
                    rank_bound=inner.rank_bound,
                )
                return self._noting_limit(node, region, fact)
        return None

    def _by_quotient(self, node: Node, region: FeasibleSet) -> Fact | None:
        above, below = [], []
        for factor in tree_factors(node):
            if isinstance(factor, Call) and factor.name == "div" and is_mixed(factor):
                below.append(factor.args[1])
            else:
                above.append(factor)
        if not above or not below:  # Saves time only.
            return None
        parts = call("mul", *above), call("mul", *below)
        fact = by_loewner(node, parts, region) or by_mean_slope(node, parts, region, self.psd)
        return self._noting_limit(node, region, fact)

    def _by_limit(self, node: Node, region: FeasibleSet) -> Fact | None:
        """A kernel that has no value at the left end may have a limit there, as 2xy/(x + y) has at 0."""
        axis = replace(region.axis("x1"), is_whole=False)
        if region.dimension > 1 or not has_length(axis).proved:
            return None
        region, opened = region.with_line(axis), region.with_line(replace(axis, has_start=False))
        if not axis.has_start or is_defined(node, region).proved:  # Saves time only.
            return None
        if not cannot_jump(node) or not (inner := self.psd(node, opened)):
            return None
        form, start, given = normal(node, opened), normal(axis.start), SideConditions()
        if (corner := limit_at(on_diagonal(form, opened), "x1", start, 1, opened)) is None:
            return None
        reason = f"it is $@0$ on ${opened.axis('x1').latex}$. "
        if given.check(is_identical(corner, FORM_ZERO).saying("$@0(x,x)$ tends to 0 at the left end")):
            reason += (
                "By the Cauchy–Schwarz inequality, its limit there is 0, which adds nothing to $c^T K c$."
            )
        else:
            edge = limit_at(form, "y1", start, 1, opened)
            along = None if edge is None else limit_at(edge, "x1", start, 1, opened)
            said = "at the left end $a$, $@0(x,a)$ and $@0(x,x)$ have one limit"
            if along is None or not given.check(is_identical(along, corner).saying(said)):
                return None
            reason += "Its feature vectors converge at the left end, and a limit of PSD matrices is PSD."
        return Fact(
            node, region, "Limit", reason, (inner,), given, rank_bound=inner.rank_bound, takes_limit=True
        )
