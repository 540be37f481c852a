"""Describes an exception by the student's own lines, and no others."""

import linecache
import sys
import traceback
from itertools import groupby
from pathlib import Path
from types import ModuleType
from typing import Any

from .. import protocol
from ..compiled_tests import TEST
from . import __builtins__  # noqa: F401

MAX_FRAMES = 8


def is_students(filename: str) -> bool:
    """Tell whether a frame's file is a cell other than a test, or is in the working folder."""
    return filename.startswith("<cell ") or "/scratch/work/" in filename


def describe(error: BaseException) -> list[Any]:
    """Return the fields of a Raised."""
    frames = [(f.f_code.co_filename, row) for f, row in traceback.walk_tb(error.__traceback__)]
    ours = [frame for frame in frames if is_students(frame[0]) or _is_tests(frame[0])]
    places = [] if ours and _is_tests(ours[-1][0]) else _places(error)
    line, row = places[-1][1] if places else "", ours[0][1] or 0 if ours else 0
    return [type(error).__name__, _message(error), line, row, _is_lack(error), ""]


def _is_lack(error: BaseException) -> bool:
    if type(error) is not AttributeError:
        # `%run` reports a missing file as the cause of a plain exception.
        return any(isinstance(each, ImportError | OSError) for each in (error, error.__cause__))
    # A module's own `__getattr__` explains the names that a new version has dropped.
    functions = [frame.f_code.co_qualname for frame, _ in traceback.walk_tb(error.__traceback__)]
    return isinstance(error.obj, ModuleType) or functions[-1:] == ["__getattr__"]


def running_lines() -> tuple[str, ...]:
    """Return the lines of the notebook and its modules that are running now, tests apart."""
    frames = [(f.f_code.co_filename, row) for f, row in traceback.walk_stack(sys._getframe())]
    own = [frame for frame in frames if is_students(frame[0])]
    return tuple(_place(filename, row, "")[1] for filename, row in own[:MAX_FRAMES])


def _is_tests(filename: str) -> bool:
    return filename == TEST or filename.endswith("/unittest/mock.py")


def traceback_lines(error: BaseException) -> list[str]:
    lines = [f"{place}\n    {line}" for place, line in _places(error)]
    name, message = type(error).__name__, _message(error)
    return [*lines, f"{name}: {message}" if message else name]


def _message(error: BaseException) -> str:
    try:
        text = error.msg if isinstance(error, SyntaxError) else error
        return str(text)[: protocol.MAX_TEXT]
    except Exception:
        return ""


def _places(error: BaseException) -> list[tuple[str, str]]:
    frames = [
        (frame.f_code.co_filename, number or 0, frame.f_code.co_name)
        for frame, number in traceback.walk_tb(error.__traceback__)
    ]
    if isinstance(error, SyntaxError) and type(error.lineno) is int:
        frames.append((str(error.filename), error.lineno, "<module>"))
    own = [frame for frame, _ in groupby(frames) if is_students(frame[0])]
    return [_place(*frame) for frame in own[-MAX_FRAMES:]]


def _place(filename: str, number: int, function: str) -> tuple[str, str]:
    where = Path(filename).name.strip("<>").replace("cell ", "Cell ")
    within = "" if function == "<module>" else f", in {function}"
    line = linecache.getline(filename, number).strip()[:500]
    return f"{where}, line {number}{within}", line
