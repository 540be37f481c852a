"""Runs an instructor's assert tests, out of reach of the shell's hooks and transformers."""

import ast
import builtins
import inspect
from ast import parse  # bound now, so that a notebook cannot replace it
from collections.abc import Iterator
from types import CodeType
from typing import Any

from IPython.core.async_helpers import get_asyncio_loop
from IPython.core.displayhook import DisplayHook
from IPython.core.inputtransformer2 import TransformerManager

from . import __builtins__  # noqa: F401
from .always_equal import RECORDER, ComparedValues
from .assert_values import NOTE, AssertValues
from .figures import flush_figures
from .interrupts import Interrupted
from .shell import NotebookShell
from .tamper_check import TamperCheck
from .tracebacks import TEST, describe
from .value_encoder import ValueEncoder, opaque


class AssertTestRunner:
    def __init__(self, shell: NotebookShell, tamper_check: TamperCheck) -> None:
        self._shell, self._tamper_check = shell, tamper_check
        self._transformer = TransformerManager()
        self._values = AssertValues()

    def run(self, code: str) -> tuple[list[Any] | None, Any, str]:
        """Return the test's error, the value of its last expression, and any sign of tampering."""
        shell, compared = self._shell, ComparedValues()
        shell.user_ns["__builtins__"] = builtins
        setattr(builtins, RECORDER, compared.record)
        setattr(builtins, NOTE, self._values.note)
        rows = code.rstrip().count("\n")
        try:
            tree, code = self._parse(code)
            self._values.rewrite(tree, code)
            tree = ast.fix_missing_locations(compared.visit(tree))
            with (
                self._tamper_check.instructors_cell(tree),
                shell.builtin_trap,
                shell.compile.hiding_source(),
            ):
                value = self._execute(tree)
                if value is not None and DisplayHook.semicolon_at_end_of_expression(code):
                    value = None
                if value is not None:
                    shell.outputs.show("execute_result", *shell.display_formatter.format(value))
        except Interrupted:
            raise
        except BaseException as error:
            kind, message, line, row, is_lack, _ = describe(error)
            shell.outputs.error(error)
            row = row if code.rstrip().count("\n") == rows else 0  # magics can move lines
            values = self._values.explanation() if kind == "AssertionError" else ""
            raised: list[Any] | None = [kind, message, line, row, is_lack, values]
        else:
            caught = shell.outputs.first_error  # a magic or a widget may have caught it
            raised = caught and [*caught[:3], 0, *caught[4:]]
        flush_figures()
        if raised:
            return raised, None, ""
        shell.outputs.drain()
        shell.outputs.mute()
        return None, _plain(value), self._tamper_check.suspicion(tree, compared)

    def _parse(self, code: str) -> tuple[ast.Module, str]:
        try:
            return parse(code, TEST), code
        except SyntaxError:  # it may use IPython's magics
            return parse(code := self._transformer.transform_cell(code), TEST), code

    def _execute(self, tree: ast.Module) -> Any:
        value = None
        for code in _compile(tree):
            value = eval(code, self._shell.user_ns)
            if code.co_flags & inspect.CO_COROUTINE:
                value = get_asyncio_loop().run_until_complete(value)
        return value


def _compile(tree: ast.Module) -> list[CodeType]:
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    if not tree.body or not isinstance(last := tree.body[-1], ast.Expr):
        return [compile(tree, TEST, "exec", flags)]
    return [
        compile(ast.Module(tree.body[:-1], []), TEST, "exec", flags),
        compile(ast.Expression(last.value), TEST, "eval", flags),
    ]


def _plain(value: Any) -> Any:
    try:
        return opaque(value) if isinstance(value, Iterator) else ValueEncoder().encode(value)
    except Exception:
        return opaque(value)
