"""Runs an instructor's assert tests, out of reach of the shell's hooks and transformers."""

import ast
import inspect
from collections.abc import Iterator
from types import CodeType
from typing import Any

from IPython.core.async_helpers import get_asyncio_loop
from IPython.core.displayhook import DisplayHook
from IPython.core.inputtransformer2 import TransformerManager
from matplotlib_inline.backend_inline import flush_figures

from .encoding import Encoder, opaque
from .errors import describe
from .interrupts import Interrupted
from .shell import Shell

FILENAME = "<test>"  # its source is never cached, so no traceback or warning can quote it


class Tests:
    def __init__(self, shell: Shell) -> None:
        self._shell = shell
        self._transformer = TransformerManager()

    def remember_originals(self) -> None:
        pass

    def note_names(self) -> None:
        pass

    def run(self, code: str) -> tuple[list[str] | None, Any, str]:
        """The test's error, the value of its last expression, and any sign of tampering."""
        try:
            with self._shell.builtin_trap:
                source = self._transformer.transform_cell(code)
                value = self._execute(ast.parse(source, FILENAME))
                if value is not None and DisplayHook.semicolon_at_end_of_expression(source):
                    value = None
                self._show(value)
        except Interrupted:
            raise
        except BaseException as error:
            self._shell.outputs.error(error)
            return describe(error), None, ""
        finally:
            flush_figures()
        return None, _plain(value), ""

    def _execute(self, tree: ast.Module) -> Any:
        value = None
        for code in _compile(tree):
            value = eval(code, self._shell.user_ns)
            if code.co_flags & inspect.CO_COROUTINE:
                value = get_asyncio_loop().run_until_complete(value)
        return value

    def _show(self, value: Any) -> None:
        if value is not None:
            data, metadata = self._shell.display_formatter.format(value)
            self._shell.outputs.show("execute_result", data, metadata)


def _compile(tree: ast.Module) -> list[CodeType]:
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    if not tree.body or not isinstance(last := tree.body[-1], ast.Expr):
        return [compile(tree, FILENAME, "exec", flags)]
    return [
        compile(ast.Module(tree.body[:-1], []), FILENAME, "exec", flags),
        compile(ast.Expression(last.value), FILENAME, "eval", flags),
    ]


def _plain(value: Any) -> Any:
    try:
        return opaque(value) if isinstance(value, Iterator) else Encoder().encode(value)
    except Exception:
        return opaque(value)
