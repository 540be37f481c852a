"""What a submission's time, and a student's extension or excuse, do to the score."""

import shlex
import sqlite3
from dataclasses import dataclass, replace
from datetime import datetime

from ..course import CONFIG
from ..deadlines import LatePolicy
from .attempts import AttemptRecord, other_attempts
from .connection import Gradebook, Students
from .extensions import Extension, extensions
from .serialisers import loaded

EARLIER = "--earlier-attempt"
NO_TIME = "No time of submission was recorded, so no late penalty was applied."


@dataclass(frozen=True)
class Lateness:
    """What the time of one student's work, or their excuse, does to their score."""

    deduction: float = 0  # the share of the whole score that is lost
    explanation: str = ""  # for the student
    excused: bool = False
    undecided: str = ""  # why a person has to decide, and how


@dataclass(frozen=True)
class Arrival:
    """What is known of when a piece of work came in."""

    time: datetime | None = None
    late: bool | None = None  # the LMS's own mark
    seen: datetime | None = None  # when it was collected, which it cannot have come after


class Deadlines:
    """An assignment's due date, policy and extensions, for the class or for some students.

    The due date's home is nbgrader's column, which the formgrader edits. The setting `due` is
    copied there each time that it changes, so whichever was edited last counts.
    """

    def __init__(self, book: Gradebook, assignment: str, students: Students = None) -> None:
        self.book, self.assignment = book, assignment
        policy = LatePolicy.of(book.course, assignment)
        self.configured = policy.due
        self.registered = loaded(
            book.one("SELECT duedate FROM assignment WHERE name = ?", assignment)
        )
        self.copied = loaded(book.meta(f"due {assignment}"))  # the setting, when last copied
        # Removing the setting leaves a date that was set in nbgrader.
        replaces = self.is_pending and (self.configured or self.registered == self.copied)
        self.policy = policy if replaces else replace(policy, due=self.registered)
        self.granted = extensions(book, assignment, students)
        self.foreign_plugin = bool(book.course.late_plugin)
        rows = book.for_students(
            """SELECT student_id, sa.id, timestamp, extension, late, seen FROM assignment a
               JOIN submitted_assignment sa ON sa.assignment_id = a.id
               LEFT JOIN bx_attempt ON assignment = a.name AND student = student_id AND is_current
               WHERE a.name = ?1 AND student_id IN ?2""",
            *(assignment, students),
        )
        self.submissions: dict[str, sqlite3.Row] = {row["student_id"]: row for row in rows}

    @property
    def is_pending(self) -> bool:
        """Whether the setting `due` has changed since it was last copied."""
        return self.configured != self.copied

    @property
    def disagreement(self) -> str:
        """This says which date counts, if nbgrader was given another one than the setting."""
        if not self.configured or self.registered in (self.configured, self.copied):
            return ""
        theirs = self.policy.show(self.registered) if self.registered else "no due date"
        ours = f"{self.policy.show(self.configured)} in {CONFIG}"
        if self.is_pending:
            return f"{self.assignment}: {ours} replaces what was set in nbgrader, {theirs}."
        return (
            f"{self.assignment}: what was set in nbgrader, {theirs}, counts in place of {ours}. "
            "Change one of them to agree."
        )

    def due(self, student: str) -> datetime | None:
        """Return the student's own deadline."""
        return self.granted.get(student, Extension()).deadline(self.policy)

    def arrival(self, student: str) -> Arrival:
        """Return when the graded work came in. A time that the instructor gave comes first."""
        given, row = self.granted.get(student, Extension()), self.submissions[student]
        time = given.handed_in or loaded(row["timestamp"])
        return Arrival(time, row["late"], loaded(row["seen"]))

    def recorded(self, student: str) -> Lateness:
        """Judge the work that is in the gradebook."""
        if self.granted.get(student, Extension()).excused:
            return Lateness(explanation="You are excused from this assignment.", excused=True)
        found = self.judge(student, self.arrival(student))
        if found.deduction == 1 and self.earlier_attempt(student):
            return _undecided(
                "It is too late to earn marks, so an earlier attempt counts. "
                f"Run `{self._command(student)} {EARLIER}`, and grade again."
            )
        if NO_TIME in found.explanation and self._is_stamped(student):
            return _undecided(
                "The time in its timestamp.txt could not be read, so it may be late. Write it as "
                "2027-03-01 17:00:00 UTC and grade again, or run "
                f"`{self._command(student)} --handed-in TIME`."
            )
        return found

    def _is_stamped(self, student: str) -> bool:
        folder = self.book.course.folder("autograded", self.assignment, student)
        return (folder / "timestamp.txt").exists()

    def earlier_attempt(self, student: str) -> AttemptRecord | None:
        """Return the newest attempt, other than the current one, that can earn marks."""
        for other in other_attempts(self.book, self.assignment, student):
            if self.judge(student, Arrival(other.time, other.late, other.seen)).deduction < 1:
                return other
        return None

    def _command(self, student: str) -> str:
        return f"bayes-ex extend {shlex.join([self.assignment, student])}"

    def judge(self, student: str, arrival: Arrival) -> Lateness:
        """Judge work of this student's that came in then."""
        policy, due = self.policy, self.due(student)
        if self.granted.get(student, Extension()).waived:
            return Lateness(explanation="Any late penalty is waived for you.")
        if arrival.time:
            found = self._timed(student, arrival.time, due)
        else:
            found = self._untimed(student, arrival, due)
        if due and due != policy.due and not found.undecided:
            extended = f"Your deadline was extended to {policy.show(due)}. {found.explanation}"
            return replace(found, explanation=extended.strip())
        return found

    def _timed(self, student: str, time: datetime, due: datetime | None) -> Lateness:
        if due is None:
            return Lateness()
        if self.foreign_plugin and not self.policy.penalises and self.policy.days_late(time, due):
            return _undecided(
                "It is late, and bayes-ex does not run the course's late-penalty plug-in. "
                f"Set late_per_day in {CONFIG} in its place, or run "
                f"`{self._command(student)} --waive`."
            )
        return Lateness(*self.policy.cost(time, due))

    def _untimed(self, student: str, arrival: Arrival, due: datetime | None) -> Lateness:
        policy = self.policy
        if due and arrival.seen and not policy.days_late(arrival.seen, due):
            return Lateness()
        if not arrival.late:
            unknown = due and (policy.penalises or self.foreign_plugin) and arrival.late is None
            return Lateness(explanation=NO_TIME if unknown else "")
        if not policy.penalises:
            return Lateness(explanation="Canvas marked this late. No penalty is taken here.")
        if policy.all_or_nothing and due == policy.due:
            return Lateness(1, "Canvas marked this late, and late work earns no marks.")
        command = self._command(student)
        unset = "" if due else f"Set the assignment's due date in {CONFIG}. "
        return _undecided(
            f"Canvas marked it late, but its download has no time. {unset}Look the time up and "
            f"run `{command} --handed-in TIME`, or `{command} --waive`."
        )


def _undecided(question: str) -> Lateness:
    return Lateness(explanation="A late penalty may still be applied.", undecided=question)
