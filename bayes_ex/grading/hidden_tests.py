"""Where an ordinary test failed decides how much the student may be told."""

import ast
import textwrap
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from ..notebooks.python_code import Code, analyse, names_needed
from ..notebooks.repair import AlignedCell
from ..notebooks.template import SourceCell
from .notebook_run import NotebookRun


class FailedLine(NamedTuple):
    statement: str  # empty unless the student was given it
    is_open: bool  # nothing hidden went into it, so its values and its error may be shown
    follows_visible: bool  # it is hidden, and all of the visible part had passed


def failed_line(run: NotebookRun, check: SourceCell, row: int) -> FailedLine:
    """Place the failure at `row` of a test, counted from 1. An unknown row is 0."""
    statement, follows_visible, open_text = _placed(check.source, check.released, row)
    is_open = open_text is not None and _is_untainted(run, check, open_text)
    return FailedLine(statement, is_open, follows_visible)


@lru_cache(maxsize=256)
def _placed(source: str, released: str, row: int) -> tuple[str, bool, str | None]:
    """Return a row's statement, whether it follows the visible part, and the text up to it.

    The statement is empty if it is hidden, and the text is None if any of that is.
    """
    lines, hidden = source.split("\n"), _hidden_rows(source, released)
    statements = [node for node in analyse(source).nodes if isinstance(node, ast.stmt)]
    around = [node for node in statements if row in _rows(node)]
    if not around:
        return "", False, None if hidden else source
    rows = range(row, row + 1) if hasattr(around[-1], "body") else _rows(around[-1])
    if not hidden.isdisjoint(rows):
        visible = [node for node in statements if node.lineno not in hidden]
        return "", bool(visible) and all(_rows(node)[-1] < row for node in visible), None
    end = _rows(around[0])[-1]
    statement = textwrap.dedent("\n".join(lines[rows[0] - 1 : rows[-1]]))
    return statement, False, "\n".join(lines[:end]) if all(end < n for n in hidden) else None


def _rows(statement: ast.stmt) -> range:
    return range(statement.lineno, (statement.end_lineno or statement.lineno) + 1)


def _hidden_rows(source: str, released: str) -> frozenset[int]:
    lines = source.split("\n")
    blocks = SequenceMatcher(None, lines, released.split("\n"), False).get_matching_blocks()
    given = {start + n for start, _, size in blocks for n in range(size)}
    return frozenset(n + 1 for n, line in enumerate(lines) if line.strip() and n not in given)


def _is_untainted(run: NotebookRun, check: SourceCell, visible: str) -> bool:
    names, cells = HiddenNames(), run.above(check).values()
    if not any(cell.origin and cell.origin.has_hidden_part for cell in cells):
        return True
    for cell in cells:
        names.follow(cell)
    return not names.reach(visible)


class HiddenNames:
    """Follows a notebook cell by cell, and keeps the names whose values hidden tests have set."""

    def __init__(self) -> None:
        self._hidden: set[str] = set()
        self._defined: dict[str, Code] = {}

    def follow(self, cell: AlignedCell) -> None:
        code = analyse(cell.source)
        self._hidden -= code.binds - code.needs
        self._defined |= dict.fromkeys(code.binds, code)
        if cell.origin and cell.origin.has_hidden_part:
            self._hidden |= _set_by_hidden_part(cell.origin.source, cell.origin.released)

    def reach(self, source: str) -> bool:
        """Tell whether code that runs next would use one of the names, or list them all."""
        if not self._hidden:
            return False
        code = analyse(source)
        lists_all = any(name in ("globals", "vars") for name, _ in code.calls) or "%whos" in source
        return lists_all or not self._hidden.isdisjoint(names_needed(code.needs, self._defined))


@lru_cache(maxsize=256)
def _set_by_hidden_part(source: str, released: str) -> frozenset[str]:
    shown = analyse(released).statements
    hidden = [analyse(text) for text in analyse(source).statements if text not in shown]
    # Imports are no secret, but a loop's variable keeps its last case.
    return frozenset().union(*(c.assigns if c.imports else c.writes for c in hidden))
