"""An ordinary nbgrader test runs in the student's process, and gets its verdict here."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from ..notebooks.template import SourceCell
from ..questions import Verdict
from ..questions.value_text import shown
from ..results import Status
from ..sandbox import CellResult, Raised
from .hidden_tests import failed_line
from .keyed_questions import PLACEHOLDER, error_verdict, failure_in, stopped, told
from .notebook_run import NotebookRun
from .student_work import StudentWork


@dataclass(frozen=True)
class OrdinaryTest:
    """One test of one notebook. `on_model` gives its result on the model answer, if one exists."""

    check: SourceCell
    run: NotebookRun
    work: StudentWork
    on_model: Callable[[], CellResult | None]

    def verdict(self, test: CellResult) -> Verdict:
        if test.tampered:
            return Verdict(Status.UNDECIDED, 0, test.tampered)
        if test.stopped:
            return stopped(test.stopped)
        if test.raised:
            is_missing = test.raised.kind == "NameError"
            cause = failure_in(self.run.own_cells(self.check)) if is_missing else None
            return cause or self._failure(test.raised)
        if self._complains(test):
            message = "The test wrote to stderr, which may be its way to fail this answer."
            return Verdict(Status.UNDECIDED, 0, message, expected=_stderr(test)[:500])
        return self._partial_credit(test.value)

    def _failure(self, error: Raised) -> Verdict:
        """Describe a failure. Whatever a hidden part may have put into it is for staff alone."""
        place = failed_line(self.run, self.check, error.row)
        # A library's assertion can hold a value that a hidden test handed to the student's code.
        is_own = self.work.wrote(error.line)
        is_own &= error.kind != "AssertionError" or error.line.startswith(("assert ", "raise "))
        if error.kind == PLACEHOLDER and error.line:
            return error_verdict(error if is_own else replace(error, message=""))
        if is_own:
            return replace(error_verdict(error), call=place.statement)
        message = f"It fails a hidden part of the test, with {error.kind}."
        if place.follows_visible:
            message = f"It passes the visible part of the test. A hidden part gives {error.kind}."
        elif place.statement or place.is_open:
            message = f"It fails a visible part of the test, with {error.kind}."
        said = told(error) if error.message or not error.values else ""
        detail = "\n".join(filter(None, (said, error.values)))
        return Verdict(
            Status.WRONG,
            0,
            message,
            call=place.statement,
            got=detail if place.is_open else "",
            expected="" if place.is_open else detail,
            signature=f"{error.row} {told(error)} {error.values}",
        )

    def _complains(self, test: CellResult) -> bool:
        """nbgrader lets a test fail by writing to stderr. The student's own output is free."""
        if not _stderr(test):
            return False
        if test.stderr_from and all(any(map(self.work.wrote, at)) for at in test.stderr_from):
            return False
        model = self.on_model()
        return not model or _steady(_stderr(test)) != _steady(_stderr(model))

    def _partial_credit(self, value: object) -> Verdict:
        """nbgrader documents that a number on a test's last line is the score."""
        points = self.check.points
        if value is None or value is True:
            return Verdict(Status.RIGHT, 1)
        if not isinstance(value, int | float):
            # A last line that merely shows something, such as a table, does so for the model too.
            model = self.on_model()
            if not model or repr(value) == repr(model.value):
                return Verdict(Status.RIGHT, 1)
        # Shares of the points that are added up can land a rounding error above them.
        elif value is not False and 0 <= value <= points + 1e-9:
            credit = min(value / points, 1) if points else 1
            if credit > 1 - 1e-9:
                return Verdict(Status.RIGHT, 1)
            message = f"The instructor's test awards {value:g} of its {points:g} points."
            status = Status.PARTIAL if credit else Status.WRONG
            return Verdict(status, credit, message, signature=message)
        message = f"The test ended with a value that is no score between 0 and {points:g}."
        return Verdict(
            Status.UNDECIDED, 0, message, expected=f"The test's last line gave {shown(value)}."
        )


def _stderr(test: CellResult) -> str:
    return "".join(output["text"] for output in test.outputs if output.get("name") == "stderr")


def _steady(text: str) -> str:
    """Drop the timings and cell numbers that differ between two runs of one test."""
    return re.sub(r"[\d.]+ ?s\b|<cell \d+>", "", text)
