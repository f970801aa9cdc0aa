"""Finds the guards in a source file, and puts a switch on each.

A guard keeps a proof from going on. It is
- one of the reasons for which an `if` gives up: it returns None, False, nothing, `ANY` or `unknown(…)`,
  skips to the next candidate, or raises `Intractable`. In the referee, it returns an objection;
- one of the conditions in `… if conditions else None`;
- any use of an answer's `proved` or `refuted`, or of `Conditions.check`.

A guard is not about soundness, and gets no switch, if it compares a size with a limit (a name such as
`_MAX_TERMS`), or if its statement has the comment "Saves time only".
"""

import ast
import re
from dataclasses import dataclass

LIMIT = re.compile(r"_?(MAX|MOST|LONGEST)(_[A-Z_]+)?$")
ONLY_FOR_SPEED = "Saves time only"
SWITCH = "__guard__"


@dataclass(frozen=True)
class Guard:
    path: str
    function: str
    line: int
    text: str
    #: Among the guards of this function that have this text.
    number: int

    @property
    def key(self):
        """It stays the same when lines move."""
        return f"{self.path}::{self.function}::{self.text}::{self.number}"

    def __str__(self):
        return f"{self.path}:{self.line}: in {self.function}: {self.text}"


class Switches(ast.NodeTransformer):
    """Wraps each guard as `__guard__(key, value, the value that lets the proof go on)`."""

    def __init__(self, path, source):
        self.path, self.lines, self.guards, self.exempt = path, source.splitlines(), [], 0
        self.is_referee = "/referee/" in path
        self._functions = []
        self.tree = ast.fix_missing_locations(self.visit(ast.parse(source)))

    def visit_FunctionDef(self, node):
        self._functions.append(node.name)
        self.generic_visit(node)
        self._functions.pop()
        return node

    def visit_If(self, node):
        if ONLY_FOR_SPEED in " ".join(self.lines[node.lineno - 1 : node.body[0].lineno]):
            self.exempt += 1
        elif len(node.body) == 1 and self._gives_up(node.body[0]):
            node.test = self._switched(node.test, passing=False)
        else:
            node.test = self.visit(node.test)
        node.body, node.orelse = ([self.visit(one) for one in block] for block in (node.body, node.orelse))
        return node

    def visit_IfExp(self, node):
        if self._is_refusal(node.orelse):
            node.test = self._switched(node.test, passing=True)
        elif self._is_refusal(node.body):
            node.test = self._switched(node.test, passing=False)
        else:
            node.test = self.visit(node.test)
        node.body, node.orelse = self.visit(node.body), self.visit(node.orelse)
        return node

    def visit_Attribute(self, node):
        if node.attr in ("proved", "refuted") and isinstance(node.ctx, ast.Load):
            return self._wrapped(node, passing=True)
        return self.generic_visit(node)

    def visit_Call(self, node):
        match node.func:
            case ast.Attribute(attr="check"):
                return self._wrapped(node, passing=True)
            case ast.Attribute(attr="proved" | "refuted"):  # A method of that name is no answer.
                return node
        return self.generic_visit(node)

    def _gives_up(self, statement):
        match statement:
            case ast.Return(value):
                return self._is_refusal(value or ast.Constant(None))
            case ast.Raise(ast.Name("Intractable" | "Undefined")) | ast.Continue():
                return True
        return False

    def _is_refusal(self, value):
        if self.is_referee:
            return isinstance(value, ast.JoinedStr) or isinstance(getattr(value, "value", None), str)
        text = ast.unparse(value)
        return text in ("None", "False", "ANY", "frozenset()", "arb.nan()") or text.startswith("unknown(")

    def _switched(self, test, passing):
        """Each part of the test that can stop the proof by itself is a guard of its own."""
        match test:
            case ast.UnaryOp(ast.Not(), inner):
                test.operand = self._switched(inner, not passing)
                return test
            case ast.BoolOp(operator, parts) if isinstance(operator, ast.And) == passing:
                test.values = [self._switched(part, passing) for part in parts]
                return test
        return self._wrapped(test, passing)

    def _wrapped(self, node, passing):
        names = [getattr(part, "id", "") for part in ast.walk(node)]
        is_limit = isinstance(node, ast.Compare) and any(map(LIMIT.match, names))
        if is_limit or ONLY_FOR_SPEED in self.lines[node.end_lineno - 1]:
            self.exempt += 1
            return node
        function, text = ".".join(self._functions), ast.unparse(node)
        number = sum((other.function, other.text) == (function, text) for other in self.guards)
        self.guards.append(guard := Guard(self.path, function, node.lineno, text, number))
        arguments = [ast.Constant(guard.key), node, ast.Constant(passing)]
        return ast.copy_location(ast.Call(ast.Name(SWITCH, ast.Load()), arguments, []), node)
