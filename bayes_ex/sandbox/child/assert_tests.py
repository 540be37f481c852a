"""Runs an instructor's assert tests, out of reach of the shell's hooks and transformers."""

import builtins
import inspect
from collections.abc import Iterator
from marshal import loads  # bound now, so that a notebook cannot replace it
from typing import Any

from IPython.core.async_helpers import get_asyncio_loop
from IPython.core.displayhook import DisplayHook

from ..compiled_tests import NOTE, RECORDER, CompiledTest
from . import __builtins__  # noqa: F401
from .always_equal import ComparedValues
from .assert_values import AssertValues
from .figures import flush_figures
from .interrupts import Interrupted
from .shell import NotebookShell
from .tamper_check import TamperCheck
from .tracebacks import describe
from .value_encoder import ValueEncoder, opaque


class AssertTestRunner:
    def __init__(self, shell: NotebookShell, tamper_check: TamperCheck) -> None:
        self._shell, self._tamper_check = shell, tamper_check
        self._values = AssertValues()

    def run(self, code: str, test: CompiledTest) -> tuple[list[Any] | None, Any, str]:
        """Return the test's error, the value of its last expression, and any sign of tampering."""
        shell, compared = self._shell, ComparedValues()
        shell.user_ns["__builtins__"] = builtins
        setattr(builtins, RECORDER, compared.record)
        setattr(builtins, NOTE, self._values.note)
        self._values.note()
        try:
            if test.error:
                raise test.error
            with (
                self._tamper_check.instructors_cell(test),
                shell.builtin_trap,
                shell.compile.hiding_source(),
            ):
                value = self._execute(test)
                if value is not None and DisplayHook.semicolon_at_end_of_expression(test.source):
                    value = None
                if value is not None:
                    shell.outputs.show("execute_result", *shell.display_formatter.format(value))
        except Interrupted:
            raise
        except BaseException as error:
            kind, message, line, row, is_lack, _ = describe(error)
            shell.outputs.error(error)
            if test.source.rstrip().count("\n") != code.rstrip().count("\n"):
                row = 0  # magics have moved the lines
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
        return None, _plain(value), self._tamper_check.suspicion(test, compared)

    def _execute(self, test: CompiledTest) -> Any:
        value = None
        for code in loads(test.code):
            value = eval(code, self._shell.user_ns)
            if code.co_flags & inspect.CO_COROUTINE:
                value = get_asyncio_loop().run_until_complete(value)
        return value


def _plain(value: Any) -> Any:
    try:
        return opaque(value) if isinstance(value, Iterator) else ValueEncoder().encode(value)
    except Exception:
        return opaque(value)
