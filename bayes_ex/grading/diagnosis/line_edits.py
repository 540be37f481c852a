"""These are the small changes that can be made inside one line."""

import ast
import re
from collections.abc import Iterator
from itertools import combinations, product

from ...notebooks.python_code import MUTATORS, dotted
from .edit_kinds import EditKind as Kind
from .expression_edits import ExpressionEdits, is_position
from .line_text import Rewrite
from .program import names_in, renamed, statement_in
from .scope import COMPOUND

MOST_OPERATORS = 12  # in a line whose brackets are moved


class LineEdits(ExpressionEdits):
    """Yields the rewritten forms of one line."""

    def __iter__(self) -> Iterator[Rewrite]:
        statement = statement_in(self.text)
        if statement is None or isinstance(statement, ast.Import | ast.ImportFrom | ast.ClassDef):
            return
        yield from self._statement(statement)
        if isinstance(statement, ast.FunctionDef):
            return
        yield from self._brackets(statement)
        for parent, node in _expressions(statement):
            if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
                yield from self._variable(node) if isinstance(node, ast.Name) else ()
            elif isinstance(parent, ast.Call) and node is parent.func:
                yield from self._function(parent)
            else:
                yield from self._own(node, parent)
                is_value = not isinstance(node, ast.Slice | ast.Starred)
                if is_value and not isinstance(parent, ast.Attribute | ast.Expr):
                    yield from self._in_context(node, parent)
                    yield from self._replaced(node, parent) if self.may_borrow else ()

    def _unused_result(self, statement: ast.stmt) -> Iterator[Rewrite]:
        """Yield the changes for a result that is printed, dropped, or None."""
        text, stored = self.text, self.scope.stored
        match statement:
            case ast.Expr(ast.Call(ast.Name("print"), [*_, shown])):
                yield Rewrite(-1, Kind.PRINT, f"return {self._of(shown)}", "")
            case ast.Expr(ast.Compare(ops=[ast.Eq()])):
                yield Rewrite(0, Kind.OPERATOR, text.replace(" == ", " = ", 1), "")
            case ast.Expr(value) if not _is_mutation(value):
                yield Rewrite(0, Kind.RETURN, f"return {text}", "")
                names = (name for name in names_in(text, ast.Load) if name in stored)
                yield from (Rewrite(0.5, Kind.DISCARDED, f"{n} = {text}", "") for n in names)
            case ast.Assign(value=value) | ast.AugAssign(value=value) if _is_mutation(value):
                yield Rewrite(0, Kind.IN_PLACE, self._of(value), self._of(value))
            case ast.Return(ast.Call(ast.Attribute(owner)) as call) if _is_mutation(call):
                kept = f"{self._of(call)}; return {self._of(owner)}"
                yield Rewrite(0, Kind.IN_PLACE, kept, self._of(call))
            case ast.Return(None):
                results = (*stored, "True", "False")
                yield from (Rewrite(1, Kind.RETURN, f"return {each}", "") for each in results)

    def _statement(self, statement: ast.stmt) -> Iterator[Rewrite]:
        yield from self._unused_result(statement)
        match statement:
            case ast.Assign([*_, target], value) | ast.AugAssign(target, _, value):
                yield from self._signs(3, Kind.OPERATOR, statement, target, value)
        context = ast.Store if isinstance(statement, ast.FunctionDef) else ast.Load
        names = [name for name in names_in(self.text, context) if name in self.scope.stored]
        for one, other in combinations(names, 2):
            yield Rewrite(3.5, Kind.ORDER, renamed(self.text, {one: other, other: one}), "")

    def _brackets(self, statement: ast.stmt) -> Iterator[Rewrite]:
        sums = [node for _, node in _expressions(statement) if isinstance(node, ast.BinOp)]
        signs = [self._sign(node.left, node.right) for node in sums]
        grouped = set(map(self._span, sums))
        starts = sorted({start for start, _ in grouped} | {end + 1 for _, end in signs})
        ends = sorted({end for _, end in grouped} | {start - 1 for start, _ in signs})
        for start, end in product(starts, ends) if len(sums) <= MOST_OPERATORS else ():
            before, inner, after = self._cut(0, start), self._cut(start, end), self._cut(end, None)
            if (start, end) not in grouped:
                if _is_sum(inner):
                    yield Rewrite(2, Kind.BRACKETS, f"{before}({inner}){after}", "")
            elif re.search(r"(?<![\w)\]])\($", before) and after.startswith(")"):
                yield Rewrite(2.5, Kind.BRACKETS, before[:-1] + inner + after[1:], "")

    def _in_context(self, node: ast.expr, parent: ast.AST) -> Iterator[Rewrite]:
        """Yield the changes that depend on where an expression stands."""
        is_atom = isinstance(node, ast.Name | ast.Call | ast.Subscript)
        text = self._of(node) if is_atom else f"({self._of(node)})"
        is_typed = isinstance(node, ast.Constant)
        is_indexed = isinstance(parent, ast.Subscript) and node is parent.value
        if getattr(parent, "test", None) is node:
            yield from self._put(3, Kind.CONDITION, node, [f"not {text}"])
        elif getattr(parent, "iter", None) is node:
            ways = ["{}[:]", "{}[::-1]", "range(len({}))", "range({})", "enumerate({})", "{}[1:]"]
            yield from self._put(3, Kind.LOOP, node, (way.format(text) for way in ways))
        elif is_position(parent) and not (is_typed or is_indexed):
            yield from self._put(2.5, Kind.INDEX, node, [f"{text} - 1", f"{text} + 1"])
        elif not (is_typed or is_indexed):
            yield from self._put(4, Kind.BY_ONE, node, [f"{text} - 1", f"{text} + 1"])
            yield from self._wrapped(node, text, 4 if isinstance(parent, ast.stmt) else 5)
        is_share = not is_typed or isinstance(getattr(node, "value", None), float)
        if is_share and isinstance(parent, ast.BinOp | ast.Call | ast.Assign | ast.Return):
            yield from self._put(3.5, Kind.COMPLEMENT, node, [f"1 - {text}"])

    def _replaced(self, node: ast.expr, parent: ast.AST) -> Iterator[Rewrite]:
        """Put a variable, or the likest pieces of the model answer, in an expression's place."""
        text, is_whole = self._of(node), isinstance(parent, ast.stmt)
        kind = Kind.CONDITION if getattr(parent, "test", None) is node else Kind.EXPRESSION
        if isinstance(node, COMPOUND):
            yield from self._put(5.5, kind, node, self.scope.stored[:8])
        if isinstance(node, COMPOUND) or is_whole or isinstance(parent, ast.BinOp):
            for distance, piece in self.scope.expressions.nearest(text)[: 8 if is_whole else 3]:
                yield from self._put(4 + 2 * distance + len(text) / 100, kind, node, [piece])

    def _wrapped(self, node: ast.expr, text: str, cost: float) -> Iterator[Rewrite]:
        ways = ["[{}]", "list({})", "{}[0]", "{}[1]", "({},)"]
        ways += ["np.array({})"] if "np" in self.scope.outside else []
        yield from self._put(cost, Kind.CONTAINER, node, (way.format(text) for way in ways))
        if not self.may_borrow:
            return
        ways = ["-{}", "{}[::-1]", "{} ** 2", "{} / 2", *(f + "({})" for f in self.scope.functions)]
        ways += [f"{{}}[:{name}]" for name in self.scope.parameters if cost < 5]
        yield from self._put(cost + 0.5, Kind.UNFINISHED, node, (way.format(text) for way in ways))
        if cost < 5:
            factors = [
                *self.scope.stored[:6],
                *(p for _, p in self.scope.expressions.nearest(text)[:4]),
            ]
            more = (f"{text} {sign} ({factor})" for factor in factors for sign in "*/+-")
            yield from self._put(6, Kind.UNFINISHED, node, more)


def _expressions(parent: ast.AST) -> Iterator[tuple[ast.AST, ast.expr]]:
    for node in ast.iter_child_nodes(parent):
        if not isinstance(node, ast.JoinedStr):  # its parts have no true columns
            yield from [(parent, node)] if isinstance(node, ast.expr) else ()
            yield from _expressions(node)


def _is_sum(text: str) -> bool:
    is_whole = text.count("(") == text.count(")") and " " in text
    return is_whole and isinstance(getattr(statement_in(text), "value", None), ast.BinOp)


def _is_mutation(node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Attribute(owner, method)):
            return method in MUTATORS - {"pop"} and dotted(owner) not in ("np", "numpy")
    return False
