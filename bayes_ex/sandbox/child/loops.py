"""Recognises a running loop that has no way out, so that it need not use up its time.

When in doubt the answer is no, and the loop gets the whole limit.
"""

import ast
import linecache
from functools import lru_cache
from types import FrameType

from .errors import is_students

WAYS_OUT = (ast.Break, ast.Return, ast.Raise, ast.Yield, ast.YieldFrom, ast.Await)
PURE = (ast.Constant, ast.Name, ast.Compare, ast.BoolOp, ast.BinOp, ast.UnaryOp)
IMMUTABLE = (bool, int, float, str, type(None))


def in_endless_loop(frame: FrameType | None) -> bool:
    endless = False
    while frame:
        if is_students(frame.f_code.co_filename):
            for node in reversed(_statements_around(frame)):
                if endless and isinstance(node, ast.Try | ast.TryStar | ast.With):
                    endless = False  # an exception may be the planned way out
                elif isinstance(node, ast.While) and _never_ends(node, frame):
                    endless = True
        frame = frame.f_back
    return endless


def _statements_around(frame: FrameType) -> list[ast.stmt]:
    """The statements of the frame's own scope that hold its current line, outermost first."""
    line = frame.f_lineno or 0
    around: list[ast.stmt] = []
    for node in _statements("".join(linecache.getlines(frame.f_code.co_filename))):
        if node.lineno <= line <= (node.end_lineno or 0):
            is_scope = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
            around = [] if is_scope else [*around, node]
    return around


@lru_cache
def _statements(source: str) -> list[ast.stmt]:
    try:
        return [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.stmt)]
    except (SyntaxError, ValueError, RecursionError):
        return []


def _never_ends(loop: ast.While, frame: FrameType) -> bool:
    body = [node for statement in loop.body for node in ast.walk(statement)]
    condition = [node for node in ast.walk(loop.test) if isinstance(node, ast.expr)]
    if any(isinstance(node, WAYS_OUT) for node in body):
        return False
    if not all(isinstance(node, PURE) for node in condition):
        return False
    names = {node.id for node in condition if isinstance(node, ast.Name)}
    return all(_is_fixed(name, body, frame) for name in names) and _holds(loop.test, frame)


def _is_fixed(name: str, body: list[ast.AST], frame: FrameType) -> bool:
    """Only a function's own variable is safe from other functions and threads."""
    code = frame.f_code
    return (
        name in code.co_varnames
        and name not in code.co_cellvars
        and type(frame.f_locals.get(name, ...)) in IMMUTABLE
        and not any(_binds(node, name) for node in body)
    )


def _binds(node: ast.AST, name: str) -> bool:
    if isinstance(node, ast.Name):
        return node.id == name and not isinstance(node.ctx, ast.Load)
    return name in (getattr(node, field, None) for field in ("name", "asname", "rest"))


def _holds(condition: ast.expr, frame: FrameType) -> bool:
    try:
        code = compile(ast.Expression(condition), "<condition>", "eval")
        return bool(eval(code, {}, dict(frame.f_locals)))
    except Exception:
        return False
