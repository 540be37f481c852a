"""An instructor's test is compiled once for the class, with calls that watch its values."""

import ast
import marshal
import re
import warnings
from copy import copy
from functools import lru_cache, partial
from typing import Any, NamedTuple

TEST = "<test>"  # the file name of a test; its source is never cached, so nothing can quote it
NOTE = "<note>"  # the builtin that is told the values inside an `assert`
RECORDER = "<record>"  # the builtin that is told the values that are compared
COMPARER = re.compile(r"assert|(is|all)close$|array_equ|approx$|ok_$|eq_$")  # functions' names


class CompiledTest(NamedTuple):
    """It holds only Python's own types, since a child cannot import ours to unpickle them."""

    code: bytes = b""  # its statements and then its last expression, marshalled
    source: str = ""  # with any magics spelt out
    variables: frozenset[str] = frozenset()
    attributes: frozenset[str] = frozenset()
    assigned: frozenset[str] = frozenset()  # those of the attributes that it sets or deletes
    strings: frozenset[str] = frozenset()
    error: Exception | None = None  # if it does not compile

    def patches(self, name: str) -> bool:
        """Tell whether it patches `name`, as `np.isclose = f` and `patch("np.isclose")` do."""
        return name in self.assigned or any(text.endswith(name) for text in self.strings)


@lru_cache(maxsize=512)
def compile_test(source: str) -> CompiledTest:
    try:
        with warnings.catch_warnings(action="ignore"):
            return _compiled(*_parsed(source))
    except Exception as error:
        return CompiledTest(source=source, error=error)


def _parsed(source: str) -> tuple[ast.Module, str]:
    try:
        return ast.parse(source, TEST), source
    except SyntaxError:  # it may use IPython's magics
        from IPython.core.inputtransformer2 import TransformerManager

        source = TransformerManager().transform_cell(source)
        return ast.parse(source, TEST), source


def _compiled(tree: ast.Module, source: str) -> CompiledTest:
    nodes = list(ast.walk(tree))
    attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
    for node in nodes:
        if isinstance(node, ast.Assert):
            _note_values(node, source)
    tree = ast.fix_missing_locations(ComparisonRecorder().visit(tree))
    return CompiledTest(
        marshal.dumps(_code_objects(tree)),
        source,
        frozenset(node.id for node in nodes if isinstance(node, ast.Name)),
        frozenset(node.attr for node in attributes),
        frozenset(node.attr for node in attributes if not isinstance(node.ctx, ast.Load)),
        frozenset(n.value for n in nodes if isinstance(n, ast.Constant) and type(n.value) is str),
    )


def _code_objects(tree: ast.Module) -> list[Any]:
    # The grader may run under `python -O`, which would strip the asserts.
    compiled = partial(compile, filename=TEST, flags=ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, optimize=0)
    if not tree.body or not isinstance(last := tree.body[-1], ast.Expr):
        return [compiled(tree, mode="exec")]
    return [
        compiled(ast.Module(tree.body[:-1], []), mode="exec"),
        compiled(ast.Expression(last.value), mode="eval"),
    ]


def _note_values(node: ast.Assert, source: str) -> None:
    """Turn `assert test` into `assert clear() or (test and not clear())`."""
    clear = ast.Call(ast.Name(NOTE, ast.Load()), [], [])
    passed = ast.BoolOp(ast.And(), [_noted(node.test, source), ast.UnaryOp(ast.Not(), clear)])
    node.test = ast.BoolOp(ast.Or(), [copy(clear), passed])


def _noted(node: ast.expr, source: str) -> ast.expr:
    match node:
        case ast.BoolOp():
            node.values = [_noted(each, source) for each in node.values]
        case ast.Compare():
            node.left, *node.comparators = (
                _noted(each, source) for each in [node.left, *node.comparators]
            )
        case ast.BinOp():
            node.left, node.right = _noted(node.left, source), _noted(node.right, source)
        case ast.UnaryOp():
            node.operand = _noted(node.operand, source)
        case ast.Call():
            node.args = [_noted(each, source) for each in node.args]
            if isinstance(node.func, ast.Attribute):
                node.func.value = _noted(node.func.value, source)
    if not isinstance(node, ast.Call | ast.Name | ast.Attribute | ast.Subscript):
        return node
    place: Any = source, node.lineno, node.col_offset, node.end_lineno, node.end_col_offset
    call = ast.Call(ast.Name(NOTE, ast.Load()), [ast.Constant(place), node], [])
    return ast.copy_location(call, node)


class ComparisonRecorder(ast.NodeTransformer):
    """Rewrites a test to record what it compares."""

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        if not isinstance(node.ops[0], ast.Is | ast.IsNot):
            node.left, *node.comparators = map(_recorded, [node.left, *node.comparators])
        return self.generic_visit(node)

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        if isinstance(node.op, ast.Sub):
            node.left, node.right = _recorded(node.left), _recorded(node.right)
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if COMPARER.match(getattr(node.func, "id", None) or getattr(node.func, "attr", "")):
            node.args = list(map(_recorded, node.args))
        return self.generic_visit(node)


def _recorded(node: ast.expr) -> ast.expr:
    if isinstance(getattr(node, "operand", node), ast.Constant | ast.Starred):
        return node  # a `case` pattern such as -1-2j cannot hold a call
    return ast.copy_location(ast.Call(ast.Name(RECORDER, ast.Load()), [node], []), node)
