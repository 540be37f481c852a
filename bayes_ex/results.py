"""Grading passes these plain values on to the gradebook and the pages."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

UNEXPLAINED_ERROR = "It raised an error."
ALREADY_COUNTED = "already been counted at"  # in the message of a mistake that is not charged again
LONGEST_CALL = 5000  # characters, in a cell's output


class Status(StrEnum):
    """This says how an answer fared. The values are stored in the gradebook."""

    RIGHT = "right"
    FOLLOW_THROUGH = "follow-through"
    PARTIAL = "partial"
    WRONG = "wrong"
    UNREADABLE = "unreadable"
    ERROR = "error"
    STOPPED = "stopped"
    UNANSWERED = "unanswered"
    WRITTEN = "written"  # it has no score until a TA marks it
    UNDECIDED = "undecided"  # it is flagged, and has no score until a person decides


class SearchDepth(StrEnum):
    """This says how hard grading searches for the edit that would make a wrong answer pass."""

    OFF = "off"
    QUICK = "quick"
    DEEP = "deep"


@dataclass(frozen=True)
class Cause:
    """A cause says why an answer is wrong. Unlike a listed mistake, it bears on no mark."""

    name: str  # this and the explanation are our words or the key's, and never the student's
    explanation: str
    line: str = ""  # the student's own
    part: str = ""  # of that line
    is_local: bool = False  # the name means the same only within one question


@dataclass(frozen=True)
class Flag:
    """A flag asks a person to decide what the grader could not."""

    reason: str
    next_step: str
    question: str = ""  # a check cell's or written answer's grade_id; empty for the whole notebook
    is_classwide: bool = False  # it comes from a look at the class, after each has been graded


@dataclass(frozen=True)
class Result:
    """A result is what grading found for one question of one submission."""

    question: str  # the grade_id that carries the points
    status: Status
    score: float | None
    answer: str = ""  # the text of the student's cells
    cells: tuple[int, ...] = ()  # where those cells are in the autograded notebook
    digest: str = ""  # changes when the answer does, which sends a TA's mark back to the queue
    message: str = ""  # for the student; plain text with `code` and $mathematics$
    mistake: str = ""  # the misconception's name
    checked: str = ""  # what was checked
    parts: tuple[tuple[str, bool], ...] = ()  # the key's named parts, and whether each passed
    call: str = ""  # an input on which the answer went wrong
    got: str = ""  # what the answer gave, or the error with the student's own line
    expected: str = ""  # for staff, unless the instructor releases the answers
    signature: str = ""  # equal for answers that return the same on the shared cases
    numbers: str = ""  # the personal numbers that the student was given for it, as they read them
    typed_id: str = ""  # the id that those came from; empty if they are the defaults
    model: str = ""  # the model answer for those numbers, if it depends on them
    causes: tuple[Cause, ...] = ()  # what diagnosis found, where no listed mistake fits alone

    @property
    def diagnosis(self) -> str:
        """The stated cause of a wrong answer, or nothing if we know only that it is wrong."""
        if self.mistake or self.causes:
            found = (f"{c.name} (at: {c.line})" if c.line else c.name for c in self.causes)
            return self.mistake or "; ".join(found)
        has_cause = self.status in (Status.UNREADABLE, Status.ERROR)
        return self.message if has_cause and self.message != UNEXPLAINED_ERROR else ""

    @property
    def summary(self) -> str:
        """The result in plain text, for a cell's output."""
        heading = ": ".join(filter(None, (self.status.capitalize(), self.mistake)))
        parts = [f"{'✓' if passed else '✗'} {part}" for part, passed in self.parts]
        causes = [f"{c.name}: {c.explanation} {c.line}".strip() for c in self.causes]
        call = self.call if len(self.call) <= LONGEST_CALL else "too long to show; see the feedback"
        labelled = {"Your numbers": self.numbers, "Input": call}
        labelled |= {"Your answer gave": self.got, "Checked": self.checked}
        details = [f"{label}: {text}" for label, text in labelled.items() if text]
        return "\n".join(filter(None, (heading, *causes, self.message, *parts, *details)))


@dataclass(frozen=True)
class GradedNotebook:
    name: str
    notebook: dict[str, Any]  # repaired, executed and sanitised, in nbformat 4
    results: tuple[Result, ...]
    repairs: tuple[str, ...] = ()
    flags: tuple[Flag, ...] = ()
