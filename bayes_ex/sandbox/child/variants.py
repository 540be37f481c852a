"""Runs many edited versions of an answer, each within a count of steps, and leaves no trace."""

import copy
import io
import pickle
import re
import signal
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import lru_cache, partial
from types import CodeType, FrameType
from typing import Any

import numpy as np

from ..compiled_tests import TEST
from . import __builtins__  # noqa: F401
from .figures import close_figures
from .interrupts import Interrupted
from .probes import adapted
from .seeds import seed_everything
from .shell import NotebookShell
from .value_encoder import ValueEncoder

VARIANT = "<variant>"
# One step can take any time inside a library, as 9**9**9 does, so a generous clock stands behind.
LEAST_SECONDS, SECONDS_PER_STEP = 0.02, 1e-5
STEPS_PER_OVERRUN = 20_000


class OutOfSteps(BaseException):
    """The variant ran for too long. An `except Exception` in it does not catch this."""


class StepCounter:
    """Counts the lines that a variant runs and the calls that it makes."""

    def __init__(self, most: int) -> None:
        self.most, self.steps = most, 0
        self.rows: set[int] = set()
        self.returned: Any = None

    def on_call(self, frame: FrameType, event: str, value: Any) -> Any:
        self.steps += 1
        return self._on_line if frame.f_code.co_filename == VARIANT else None

    def _on_line(self, frame: FrameType, event: str, value: Any) -> Any:
        if event == "line":
            self.steps += 1
            self.rows.add(frame.f_lineno)
            if self.steps > self.most:
                raise OutOfSteps
        elif event == "return":
            self.returned = value
        return self._on_line

    def on_overrun(self, *_: object) -> None:
        self.steps += STEPS_PER_OVERRUN
        raise OutOfSteps


def run_variants(
    shell: NotebookShell, sources: list[str], most_steps: int, reads: list[str], **check: Any
) -> list[Any]:
    """Return the fields of a VariantResult for each source."""
    names, before = shell.user_ns, dict(shell.user_ns)
    mutable = [n for n in reads if isinstance(names.get(n), list | dict | set | np.ndarray)]
    seed_everything(0)
    results = []
    with shell.builtin_trap, _silence():
        for source in sources:
            names.update({name: copy.copy(before[name]) for name in mutable})
            try:
                results.append(_run(source, names, StepCounter(most_steps), _cases(names, **check)))
            finally:
                for added in names.keys() - before.keys():
                    del names[added]
                names.update(before)
    close_figures()
    return results


@contextmanager
def _silence() -> Iterator[None]:
    sink = io.StringIO()
    with redirect_stdout(sink), redirect_stderr(sink), warnings.catch_warnings(action="ignore"):
        yield


def _cases(
    names: dict[str, Any], statements: list[str], name: str, calls: list[bytes] | None, through: str
) -> list[Callable[[], Any]]:
    def probe(call: bytes | None) -> Any:
        answer = adapted(names[name], through) if through else names[name]
        return answer if call is None else answer(*pickle.loads(call))

    if statements:
        return [partial(exec, _compiled(text, TEST), names) for text in statements]
    return [partial(probe, call) for call in ([None] if calls is None else calls)]


def _run(
    source: str, names: dict[str, Any], counter: StepCounter, cases: list[Callable[[], Any]]
) -> list[Any]:
    try:
        pieces = [_compiled(piece, VARIANT) for piece in _pieces(source)]
    except (SyntaxError, ValueError, RecursionError):
        return [[], [], [], 0, [], 0]
    values, errors, shapes, encoder = [], [], [], ValueEncoder()
    signal.signal(signal.SIGPROF, counter.on_overrun)
    signal.setitimer(signal.ITIMER_PROF, LEAST_SECONDS + SECONDS_PER_STEP * counter.most)
    try:
        # As in a notebook, what a cell defined before it raised is still there.
        _, error, row = _attempt(lambda: [eval(piece, names) for piece in pieces], counter)
        at_start, suspects = counter.rows, set[int]()
        for case in cases:
            if error == OutOfSteps.__name__:
                break
            counter.rows, counter.returned = set(), None
            value, error, at = _attempt(case, counter)
            if error and not suspects:
                suspects, row = counter.rows | at_start, at or row
            values.append(
                _attempt(partial(encoder.encode, value))[0] if value is not None else None
            )
            errors.append(error)
            shapes.append(_shape(counter.returned))
        return [values, errors, shapes, counter.steps, sorted(suspects), row]
    except OutOfSteps:
        return [[], [], [], counter.steps, [], 0]
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def _attempt(action: Callable[[], Any], counter: StepCounter | None = None) -> tuple[Any, str, int]:
    """Return the action's value, or the kind of its error and the variant's row that raised it."""
    sys.settrace(counter.on_call if counter else None)
    try:
        return action(), "", 0
    except Interrupted:
        raise
    except BaseException as error:
        sys.settrace(None)
        frames = traceback.walk_tb(error.__traceback__)
        rows = [row for frame, row in frames if frame.f_code.co_filename == VARIANT]
        return None, type(error).__name__, rows[-1] or 0 if rows else 0
    finally:
        sys.settrace(None)


def _shape(value: Any) -> str:
    size = len(value) if type(value) in (list, tuple, set, dict, str) else ""
    return f"{type(value).__name__}{size}"


def _pieces(source: str) -> Iterator[str]:
    """Cut a program before each function, so that only the one that was edited is compiled."""
    row = 0
    for piece in [source] if "@" in source else re.split(r"\n(?=def )", source):
        yield "\n" * row + piece
        row += piece.count("\n") + 1


@lru_cache(maxsize=512)
def _compiled(source: str, filename: str) -> CodeType:
    return compile(source, filename, "exec")
