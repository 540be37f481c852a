"""What a submission's time, and a student's extension or excuse, do to the score."""

from collections.abc import Iterable
from dataclasses import dataclass

from .gradebook import Gradebook


@dataclass(frozen=True)
class Lateness:
    deduction: float = 0  # the share of the whole score that is lost
    explanation: str = ""  # for the student
    excused: bool = False
    undecided: str = ""  # why a person has to decide, and how


def lateness(book: Gradebook, assignment: str, student: str | None = None) -> dict[str, Lateness]:
    """For each student of whom there is something to say."""
    return {}


def settle(book: Gradebook, assignment: str, students: Iterable[str] | None = None) -> None:
    """Write due dates, extensions and penalties to nbgrader's own columns, where they differ."""
