"""Notes the values inside each `assert`, so that one that fails can be explained."""

import ast
import reprlib
from types import ModuleType
from typing import Any

from . import __builtins__  # noqa: F401

MAX_VALUES = 8
BRIEF = reprlib.Repr()
BRIEF.maxlist = BRIEF.maxtuple = BRIEF.maxset = BRIEF.maxdict = 20
BRIEF.maxstring = BRIEF.maxother = 300

Place = tuple[str, int, int, int, int]  # a test's source, and where an expression starts and ends


class AssertValues:
    """One serves all the tests of a notebook, since a test may call what an earlier one defined."""

    def __init__(self) -> None:
        self._values: dict[Place, Any] = {}  # of the assert that is running

    def note(self, place: Place | None = None, value: Any = None) -> Any:
        """Keep a value and hand it on. With no arguments, forget them all."""
        if place is None:
            self._values.clear()
        else:
            self._values[place] = value
        return value

    def explanation(self) -> str:
        """Spell out the values of the assert that has started, and has not passed."""
        lines = {
            _text_at(*place): BRIEF.repr(value)
            for place, value in list(self._values.items())[-MAX_VALUES:]
            if not (callable(value) or isinstance(value, ModuleType))
        }
        return "\n".join(f"{text} is {value}" for text, value in lines.items())


def _text_at(source: str, row: int, column: int, end_row: int, end_column: int) -> str | None:
    span = ast.Pass(lineno=row, col_offset=column, end_lineno=end_row, end_col_offset=end_column)
    return ast.get_source_segment(source, span)
