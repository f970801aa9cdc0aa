"""A formula for every dimension as one scalar tree, in which a single number labels each point.

A sum or a product over the coordinates becomes an atom of which only the kind is known: a function of one
point, a PSD kernel, or a squared distance in a Hilbert space. What is proved of the atoms holds in every
dimension.
"""

from dataclasses import dataclass, field, replace
from fractions import Fraction

from rkhs_studio.calculus.algebra.defined import is_defined
from rkhs_studio.calculus.algebra.display import shown
from rkhs_studio.calculus.algebra.form import FORM_ZERO, Form, term, total, variable
from rkhs_studio.calculus.algebra.normal import normal, on_diagonal
from rkhs_studio.calculus.algebra.region import LINE, FeasibleSet, interval
from rkhs_studio.calculus.algebra.signs import signs
from rkhs_studio.calculus.algebra.unknowns import FEATURE_MAP, INNER_PRODUCT, ON_POINTS
from rkhs_studio.calculus.algebra.writing import to_tree
from rkhs_studio.calculus.budget import Intractable
from rkhs_studio.calculus.domain_parser import DomainFamily
from rkhs_studio.calculus.steps import Step
from rkhs_studio.errors import InputError
from rkhs_studio.formula.domains import Axis, Box, Round
from rkhs_studio.formula.names import DERIVED, UNKNOWN_FUNCTIONS, UNKNOWN_KERNELS
from rkhs_studio.formula.reading.parser import by_definition
from rkhs_studio.formula.scalars import in_coordinates
from rkhs_studio.formula.structure import is_vector
from rkhs_studio.formula.tree import (
    ANY_FUNCTION,
    ANY_KERNEL,
    INFINITY,
    ONE,
    TWO,
    ZERO,
    Bound,
    Call,
    Node,
    Symbol,
    call,
    minus,
    rebuild,
    substitute,
    variables,
    walk,
)
from rkhs_studio.kernels.psd.general.unknowns import as_atoms, at_origin
from rkhs_studio.kernels.psd.rules.proof import Fact, steps_of
from rkhs_studio.kernels.psd.rules.prover import negative_fact, psd_fact

_POINTS = ("x", "y")
#: The i-th coordinates of x and y, the number of coordinates, and i itself, under names that no user's has.
_OWN = {"x": "p'", "y": "q'"}
_SIZE, _INDEX = "d'", "i'"
_HALF_LINE, _POSITIVE = (interval(0, float("inf"), has_low) for has_low in (True, False))
_COUNTING = replace(interval(1, float("inf")), is_whole=True)


@dataclass
class AnyDimension:
    """Call `scalar` once. Then `region` is that of its tree, and `steps` introduce the atoms."""

    region: FeasibleSet
    #: Where each coordinate lies.
    axis: Axis
    steps: list[Step] = field(default_factory=list)
    atoms: dict[tuple[str, Node], Node] = field(default_factory=dict)
    #: Whether a term that an atom hides may have only a limit at some pair of points.
    takes_limit: bool = False

    @classmethod
    def of(cls, family: DomainFamily, named: int, others: dict[str, Axis]) -> "AnyDimension":
        """For a formula that names so many coordinates, and whose other variables lie on these axes."""
        domain, axis, lengths = family.at(2), LINE, _HALF_LINE
        if isinstance(domain, Round):
            axis = interval(-1, 1)
            lengths = interval(1, 1) if domain.is_sphere else interval(0, 1, has_high=False)
        elif shared := _shared_axis(family):
            axis = shared
            lengths = _POSITIVE if 0 not in signs(variable("x1"), FeasibleSet({"x1": axis})) else lengths
        axes = {f"{side}{i + 1}": axis for side in _POINTS for i in range(named)}
        return cls(FeasibleSet(others | axes | {INNER_PRODUCT: lengths, _SIZE: _COUNTING}, named + 1), axis)

    def scalar(self, node: Node) -> Node:
        """Raises `Intractable` if the formula takes its points in some other way."""
        tree = self._reduced(node)
        if variables(tree) & set(_POINTS):
            raise Intractable
        return as_atoms(in_coordinates(tree, self.region.dimension, _POINTS))

    def _reduced(self, node: Node) -> Node:
        match node:
            case Call(name) if name in DERIVED and any(is_vector(arg, _POINTS) for arg in node.args):
                return self._reduced(by_definition(node))
            case Bound("sum" | "prod" as kind, summand, index, first, Call("dim", (point,))):
                if first != ONE or not _is_point(point):
                    raise Intractable
                return self._over_coordinates(kind, _picked(self._reduced(summand), index))
            case Call("pow", (Call("norm" | "abs", (point, *order)), power)) if _is_point(point):
                if power == (order[0] if order else TWO):
                    return self._power_of_norm(self._reduced(point), power)
            case Call("vector"):
                raise Intractable
        return self._of_points(rebuild(node, self._reduced))

    def _of_points(self, node: Node) -> Node:
        if not (isinstance(node, Call) and any(map(_is_point, node.args))):
            return node
        match node:
            case Call("norm" | "abs", (point, *order)):
                power = order[0] if order else TWO
                total = self._power_of_norm(point, power)
                roots: dict[Node, Node] = {ONE: total, TWO: call("sqrt", total)}
                return roots.get(power, call("pow", total, call("div", ONE, power)))
            case Call("dot", args) if all(map(_is_point, args)):
                return self._over_coordinates("sum", call("mul", *map(_coordinate, args)))
            case Call("eq" | "ne" as name, (left, right)) if all(
                _is_point(a) or a == ZERO for a in (left, right)
            ):
                return call(name, self._power_of_norm(minus(left, right), TWO), ZERO)
            case Call("dim"):
                return Symbol(_SIZE)
            case Call(name, args) if name in (*UNKNOWN_KERNELS, *UNKNOWN_FUNCTIONS):
                if not all(_is_point(arg) and _is_linear(arg) for arg in args):
                    raise Intractable
                labels = (
                    substitute(at_origin(arg), {side: self._label(side) for side in _POINTS}) for arg in args
                )
                return call(
                    ANY_KERNEL if name in UNKNOWN_KERNELS else ANY_FUNCTION, Symbol(name + ON_POINTS), *labels
                )
        return node

    def _label(self, side: str) -> Node:
        return Symbol(f"{side}{self.region.dimension}")

    def _power_of_norm(self, point: Node, power: Node) -> Node:
        if power == INFINITY:  # No term has a value with that power. Saves time only.
            raise Intractable
        if signs(normal(self.scalar(power), self.region), self.region) != {1}:
            raise Intractable
        size = _coordinate(point) if power == TWO else call("fabs", _coordinate(point))
        return self._over_coordinates("sum", size if power == ONE else call("pow", size, power))

    def _over_coordinates(self, kind: str, summand: Node) -> Node:
        summand = self.scalar(summand)
        if (kind, summand) not in self.atoms:
            atom = self._by_inner_product(summand) if kind == "sum" else None
            self.atoms[kind, summand] = atom or self._by_kind(kind, summand)
        return self.atoms[kind, summand]

    def _by_inner_product(self, summand: Node) -> Node | None:
        """A sum of multiples of xᵢyᵢ, xᵢ², yᵢ² and 1."""
        region = self._with_coordinates(*_OWN.values())
        if _INDEX in variables(summand) or not is_defined(summand, region).proved:
            return None
        p, q = map(variable, _OWN.values())
        sums = {
            p * q: self._product("x", "y"),
            p * p: self._product("x", "x"),
            q * q: self._product("y", "y"),
        }
        sums[term([])] = Symbol(_SIZE)
        form = normal(summand, self.region)
        if form == (p - q) ** 2:
            return self._squared_distance(INNER_PRODUCT)
        terms = []
        for monomial, value in form.ordered:
            own = [factor for factor in monomial if factor[0].variables & set(_OWN.values())]
            if term(own) not in sums:
                return None
            terms.append(
                term([f for f in monomial if f not in own], value) * normal(sums[term(own)], self.region)
            )
        return to_tree(total(terms))

    def _with_coordinates(self, first: str, second: str) -> FeasibleSet:
        return (
            self.region.with_axis(first, self.axis).with_axis(second, self.axis).with_axis(_INDEX, _COUNTING)
        )

    def _product(self, first: str, second: str, name: str = INNER_PRODUCT) -> Node:
        return call(ANY_KERNEL, Symbol(name), self._label(first), self._label(second))

    def _squared_distance(self, name: str) -> Node:
        squares = (self._product(side, side, name) for side in _POINTS)
        return call("add", *squares, call("neg", call("mul", TWO, self._product("x", "y", name))))

    def _by_kind(self, kind: str, summand: Node) -> Node:
        """The term is taken as a formula on the line, for each index.

        An atom hides the term's other variables, so they must be the same wherever the atom stands. The
        index of an outer sum is not.
        """
        fixed = {*self.region.constants.axes, *UNKNOWN_KERNELS, *UNKNOWN_FUNCTIONS}
        if not variables(summand) <= {*fixed, *_OWN.values(), _INDEX}:
            raise Intractable
        line = self.region.with_line(self.axis).with_axis(_INDEX, _COUNTING)
        sides = [side for side in _POINTS if _OWN[side] in variables(summand)]
        if len(sides) == 2:
            return self._mixed(kind, substitute(summand, {_OWN[s]: Symbol(f"{s}1") for s in _POINTS}), line)
        if not sides:
            raise Intractable
        return self._function(kind, substitute(summand, {_OWN[sides[0]]: Symbol("x1")}), line, sides[0])

    def _function(self, kind: str, summand: Node, line: FeasibleSet, side: str) -> Node:
        """The sum or product of a function of one coordinate, as a function of x or y."""
        if not is_defined(summand, line).proved:
            raise Intractable
        if (f"{kind} of one", summand) not in self.atoms:
            name, possible = f"u{len(self.steps) + 1}{ON_POINTS}", signs(normal(summand, line), line)
            axis = LINE if -1 in possible else _HALF_LINE if 0 in possible else _POSITIVE
            self.region = self.region.with_axis(name, axis)
            self.atoms[f"{kind} of one", summand] = Symbol(name)
            written = shown(call(ANY_FUNCTION, Symbol(name), self._label("x")), self.region)
            self.steps.append(Step("Notation", f"Let ${written} = {_written(kind, summand, line)}$."))
        return call(ANY_FUNCTION, self.atoms[f"{kind} of one", summand], self._label(side))

    def _mixed(self, kind: str, summand: Node, line: FeasibleSet) -> Node:
        if fact := psd_fact(summand, line):
            self.takes_limit |= fact.takes_limit
            name = f"{FEATURE_MAP}{len(self.steps) + 1}{ON_POINTS}"
            closure = "sum" if kind == "sum" else "product"
            text = f"A {closure} of PSD kernels is PSD, and so an inner product in some Hilbert space."
            return self._introduced(self._product("x", "y", name), kind, summand, fact, text)
        for way in (1, -1) if kind == "sum" else ():
            signed = summand if way == 1 else call("neg", summand)
            if fact := negative_fact(signed, line):
                negative = self._negative(signed, fact, line)
                return negative if way == 1 else call("neg", negative)
        raise Intractable

    def _negative(self, summand: Node, fact: Fact, line: FeasibleSet) -> Node:
        """ψ(x,y) = ‖φ(x) − φ(y)‖² + u(x) + u(y), where 2u is ψ's diagonal."""
        half: Form = on_diagonal(normal(summand, line), line) * Fraction(1, 2)
        ends = (
            [self._function("sum", to_tree(half), line, side) for side in _POINTS]
            if half != FORM_ZERO
            else []
        )
        distance = self._squared_distance(f"{FEATURE_MAP}{len(self.steps) + 1}{ON_POINTS}")
        text = (
            "A sum of conditionally negative kernels is one too. By Schoenberg's theorem it is a squared "
            "distance in some Hilbert space, plus the mean of its diagonal at $x$ and at $y$."
        )
        return self._introduced(call("add", distance, *ends), "sum", summand, fact, text)

    def _introduced(self, atom: Node, kind: str, summand: Node, fact: Fact, text: str) -> Node:
        formula = f"{_written(kind, summand, fact.region)} = {shown(atom, self.region)}"
        premises = steps_of(fact, name="q", letters=("q", r"\chi"))[-1:]
        self.steps.append(Step("Coordinates", text, formula, premises))
        return atom


def _shared_axis(family: DomainFamily) -> Axis | None:
    """That of all coordinates in all dimensions. An end that names the dimension has another tree in each."""
    try:
        members = family.at(2), family.at(3)
    except InputError:
        return None
    axes = {axis for one in members for axis in (one.axes if isinstance(one, Box) else [LINE])}
    return axes.pop() if len(axes) == 1 else None


def _is_point(node: Node) -> bool:
    return is_vector(node, _POINTS)


def _is_linear(point: Node) -> bool:
    """Whether a point is ax + by for rational a and b. Then its label is the same sum of theirs."""
    if any(isinstance(part, Call) and part.name not in ("add", "neg", "mul", "div") for part in walk(point)):
        return False
    return set(normal(point).terms) <= {variable(side).ordered[0][0] for side in _POINTS}


def _coordinate(point: Node) -> Node:
    """The i-th coordinate of a sum of multiples of the points."""
    if any(isinstance(part, Call) and part.name == "coordinate" for part in walk(point)):
        raise Intractable  # The x in x_d is a whole point still.
    return substitute(point, {side: Symbol(own) for side, own in _OWN.items()})


def _picked(node: Node, index: str) -> Node:
    """The term of a sum over the coordinates, in the names that stand for the i-th ones."""
    match node:
        case Call("coordinate", (point, position)) if position == Symbol(index) and _is_point(point):
            return _coordinate(point)
        case Call("coordinate") | Bound():
            raise Intractable
    return Symbol(_INDEX) if node == Symbol(index) else rebuild(node, lambda part: _picked(part, index))


def _written(kind: str, summand: Node, line: FeasibleSet) -> str:
    names = {f"{side}1": Symbol(f"{side}_i") for side in _POINTS}
    text = (
        shown(substitute(summand, names), line)
        .replace(r"\mathrm{x\_i}", "x_i")
        .replace(r"\mathrm{y\_i}", "y_i")
    )
    is_sum = isinstance(summand, Call) and summand.name in ("add", "neg")
    return rf"\{kind}_i " + (rf"\left( {text} \right)" if is_sum else text)
