"""The cause of an answer's error can lie outside the line that raised it."""

import re
from dataclasses import replace

from ..notebooks.python_code import Code, analyse
from ..notebooks.template import SourceCell
from ..questions import Verdict
from .keyed_questions import told
from .notebook_run import NotebookRun

UNDEFINED = re.compile(r"NameError: name '(\w+)' is not defined")
NOT_CALLABLE = re.compile(r"TypeError: '[\w.]+' object is not callable\nat: (.*)")
CALLED = re.compile(r"(?<![\w.])(\w+)\(")  # a traceback's line need not be a whole statement
DEEPEST = 5  # cells that failed for want of another


def with_root_cause(verdict: Verdict, run: NotebookRun, question: SourceCell) -> Verdict:
    """Name the earlier cell that is to blame, so that the student looks in the right place."""
    if called := NOT_CALLABLE.match(verdict.got):
        return _overwritten(verdict, called[1], _above(run, question))
    errors = [verdict.got or verdict.expected]
    while len(errors) <= DEEPEST and (cause := _failed_definition(errors[-1], run, question)):
        if cause in errors:
            break
        errors.append(cause)
    if len(errors) == 1:
        return verdict
    message = "A name that it needs is missing, because the cell that defines it failed."
    got = "\n\nBefore that, ".join(filter(None, (verdict.got, *errors[1:])))
    return replace(verdict, message=message, got=got)


def _above(run: NotebookRun, question: SourceCell) -> dict[int, Code]:
    """Return the cells that ran before a check, and whose errors the student may read."""
    return {
        index: analyse(cell.source)
        for index, cell in run.above(question).items()
        if not (cell.origin and (cell.origin.is_check or cell.origin.has_hidden_part))
    }


def _failed_definition(error: str, run: NotebookRun, question: SourceCell) -> str:
    if missing := UNDEFINED.match(error):
        for index, code in _above(run, question).items():
            if (raised := run.cells[index].raised) and missing[1] in code.binds | code.attempts:
                return told(raised)
    return ""


def _overwritten(verdict: Verdict, line: str, cells: dict[int, Code]) -> Verdict:
    for name in CALLED.findall(line):
        last = next((code for code in reversed(cells.values()) if name in code.binds), None)
        if last and name in last.attempts and name not in last.functions:
            message = f"Your notebook gives the name `{name}` to a value, so it is no function."
            return replace(verdict, message=message)
    return verdict
