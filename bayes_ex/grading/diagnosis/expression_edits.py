"""These changes depend on the kind of expression that is changed."""

import ast
import difflib
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from ...notebooks.python_code import dotted
from .edit_kinds import EditKind as Kind
from .line_text import LineText, Rewrite

METHODS = sorted({*dir(list), *dir(dict), *dir(str)})
PROPERTIES = ("shape", "size", "T", "values", "inf", "nan", "pi")
RELATED = [
    set(family.split())
    for family in (
        "sum mean prod cumsum max len",
        "mean median average",
        "pmf pdf cdf sf ppf logpmf logpdf",
        "min max argmin argmax",
        "minimum maximum",
        "std var",
        "log log10 log2 exp",
        "sort argsort",
        "sorted reversed",
        "sort reverse",
        "append extend remove",
        "pop remove",
        "index count",
        "any all",
        "zeros ones",
        "arange linspace",
        "quantile percentile",
        "floor ceil round int",
        "rand randn random",
        "normal uniform",
        "vstack hstack",
        "list tuple set",
        "set dict.fromkeys",
    )
]


class ExpressionEdits(LineText):
    """Rewrites one name, constant, operator or call of a line."""

    def _own(self, node: ast.expr, parent: ast.AST) -> Iterator[Rewrite]:
        is_owner = isinstance(parent, ast.Attribute)
        match node:
            case ast.Name(name) if not (is_owner and name in self.scope.outside):
                yield from self._variable(node, parent)
            case ast.Constant(value):
                yield from self._constant(node, value, parent)
            case ast.BinOp():
                yield from self._arithmetic(node)
            case ast.Call():
                yield from self._call(node)
            case ast.Attribute(attr=name) if not is_owner and name not in PROPERTIES:
                yield from self._put(0.5, Kind.UNCALLED, node, [f"{self._of(node)}()"])
            case ast.Subscript() | ast.Tuple() | ast.List():
                yield from self._container(node, parent)
            case _:
                yield from self._logic(node)

    def _logic(self, node: ast.expr) -> Iterator[Rewrite]:
        match node:
            case ast.BoolOp(op, [first, second, *rest] as values):
                texts = list(map(self._of, values))
                yield from self._signs(2, Kind.OPERATOR, node, first, second)
                yield from self._put(3, Kind.SURPLUS, node, texts)
                sign = ") & (" if isinstance(op, ast.And) else ") | ("
                yield from self._put(3, Kind.OPERATOR, node, [f"({sign.join(texts)})"])
                if isinstance(first, ast.Compare) and not rest:  # as in `x == 1 or 2`
                    _, end = self._sign(first.left, first.comparators[0])
                    whole = f"{self._cut(first.col_offset, end)} {texts[1]}"
                    yield from self._put(2, Kind.CONDITION, second, [whole], node)
            case ast.Compare(left, _, others):
                for one, other in zip([left, *others], others, strict=False):
                    yield from self._signs(1.5, Kind.COMPARISON, node, one, other)
                if self._of(others[0]) in ("()", "[]", "None", "False"):
                    tested = self._of(left)
                    yield from self._put(1.5, Kind.CONDITION, node, [f"not {tested}", tested])
            case ast.UnaryOp(_, operand):
                yield from self._put(3, Kind.SURPLUS, node, [self._of(operand)])
            case ast.IfExp(_, body, orelse):
                yield from self._swaps(node, [body, orelse])

    def _container(self, node: ast.expr, parent: ast.AST) -> Iterator[Rewrite]:
        match node:
            case ast.Subscript(value, index):
                called = f"{self._of(value)}({self._of(index)})"
                yield from self._put(3.5, Kind.SURPLUS, node, [self._of(value)])
                yield from self._put(4, Kind.CONTAINER, node, [called])
            case ast.Tuple(items) | ast.List(items) if len(items) < 6:
                yield from self._swaps(node, items)
                yield from self._put(3, Kind.SURPLUS, node, map(self._of, items))
                listed = "".join(f"{self._of(item)}, " for item in items)
                other = f"[{listed}]" if isinstance(node, ast.Tuple) else f"({listed})"
                if not isinstance(parent, ast.Subscript):
                    yield from self._put(3, Kind.CONTAINER, node, [other])

    def _variable(self, node: ast.Name, parent: ast.AST | None = None) -> Iterator[Rewrite]:
        scope, name = self.scope, node.id
        others = [*scope.stored, *scope.data]
        if name in scope.unknown:
            others += difflib.get_close_matches(name, sorted(scope.outside), 2)
        is_odd = name in scope.unknown or name not in scope.read
        is_global = scope.parameters and name not in scope.stored and not is_odd
        for other in dict.fromkeys(others):
            cost = 0.5 if is_odd else 4.5 if parent is None else 3.5 if other in scope.read else 2
            kind = Kind.FIXED if is_global and other in scope.parameters else Kind.VARIABLE
            yield from self._put(cost, kind, node, [other], None if is_odd or is_global else parent)

    def _constant(self, node: ast.expr, value: Any, parent: ast.AST) -> Iterator[Rewrite]:
        scope = self.scope
        if isinstance(value, bool):
            yield from self._put(2, Kind.NUMBER, node, [str(not value)], parent)
        elif isinstance(value, int):
            kind = Kind.INDEX if is_position(parent) else Kind.NUMBER
            yield from self._put(2.5, kind, node, [str(value - 1), str(value + 1)], parent)
        elif isinstance(value, float):
            scaled = (f"{value * factor:.12g}" for factor in (10, 0.1))
            yield from self._put(3.5, Kind.NUMBER, node, scaled)
        if type(value) in (int, float) and value > 1:
            yield from self._put(3.5, Kind.NUMBER, node, [f"{value / 100:.12g}"])
        yield from self._put(3, Kind.NUMBER, node, scope.constants[:8], parent)
        yield from self._put(3.5, Kind.FIXED, node, scope.parameters)
        yield from self._put(4.5, Kind.NUMBER, node, scope.locals, parent)
        if value is None or isinstance(value, str):
            yield from self._put(3.5, Kind.NUMBER, node, ["0", "False", "True", "[]"], parent)

    def _arithmetic(self, node: ast.BinOp) -> Iterator[Rewrite]:
        left, right = self._of(node.left), self._of(node.right)
        yield from self._signs(2, Kind.OPERATOR, node, node.left, node.right)
        is_rest = left == "1" and isinstance(node.op, ast.Sub)
        yield from self._put(2.5, Kind.COMPLEMENT if is_rest else Kind.SURPLUS, node, [right])
        yield from self._put(2.5, Kind.BY_ONE if right == "1" else Kind.SURPLUS, node, [left])
        if not isinstance(node.op, ast.Mult):
            yield from self._swaps(node, [node.left, node.right])
        if isinstance(call := node.left, ast.Call) and len(call.args) == 1 and not call.keywords:
            sign = self._cut(*self._sign(node.left, node.right))
            inside = f"{self._of(call.func)}(({self._of(call.args[0])}) {sign} ({right}))"
            yield from self._put(3, Kind.BRACKETS, node, [inside])

    def _call(self, node: ast.Call) -> Iterator[Rewrite]:
        function, plain = self._of(node.func), list(map(self._of, node.args))
        given = plain + list(map(self._of, node.keywords))

        def called(arguments: Iterable[str]) -> str:
            return f"{function}({', '.join(arguments)})"

        yield from self._swaps(node, [*node.args, *(k.value for k in node.keywords)][:5])
        owner = [self._of(node.func.value)] if isinstance(node.func, ast.Attribute) else []
        yield from self._put(3, Kind.SURPLUS, node, plain[:1] or owner)
        fewer = (called(given[:i] + given[i + 1 :]) for i in range(len(given)))
        yield from self._put(3.5, Kind.SURPLUS, node, fewer if given[1:] else ())
        options = [ast.unparse(k) for call in self.scope.calls for k in call.keywords]
        options += ["reverse=True"] if "sort" in function else []
        yield from self._put(3, Kind.ARGUMENT, node, (called([*given, o]) for o in options))
        if len(given) == len(plain) == 1:
            if not isinstance(node.func, ast.Name | ast.Attribute) or function in self.scope.stored:
                yield from self._put(1, Kind.PRODUCT, node, [f"({function}) * ({plain[0]})"])
            yield from self._put(4, Kind.BRACKETS, node, [f"{function}[{plain[0]}]"])
            if isinstance(inner := node.args[0], ast.BinOp):
                sign = self._cut(*self._sign(inner.left, inner.right))
                outside = f"{called([self._of(inner.left)])} {sign} ({self._of(inner.right)})"
                yield from self._put(3, Kind.BRACKETS, node, [outside])

    def _function(self, call: ast.Call) -> Iterator[Rewrite]:
        stem, dot, name = self._of(call.func).rpartition(".")
        related = sorted({other for family in RELATED if name in family for other in family})
        theirs = [dotted(each.func).rpartition(".")[2] for each in self.scope.calls]
        if name in self.scope.unknown:
            related += difflib.get_close_matches(name, sorted(self.scope.outside), 3)
        elif stem and not related and name not in METHODS:
            related = [*_methods_like(name)]
        start, end = self._span(call.func)
        choices = dict.fromkeys(self.scope.functions, 4.0)
        choices |= {stem + dot + other: 4 for other in theirs if stem}
        choices |= {stem + dot + other: 2.5 for other in related}
        for function, cost in choices.items():
            text = self._cut(0, start) + function + self._cut(end, None)
            yield Rewrite(cost, Kind.FUNCTION, text, self._of(call.func))


@lru_cache(maxsize=512)
def _methods_like(name: str) -> tuple[str, ...]:
    return tuple(difflib.get_close_matches(name, METHODS, 2))


def is_position(parent: ast.AST) -> bool:
    is_range = isinstance(parent, ast.Call) and dotted(parent.func).endswith("range")
    has_axes = isinstance(parent, ast.Tuple) and ast.Slice in map(type, parent.elts)
    return is_range or has_axes or isinstance(parent, ast.Subscript | ast.Slice)
