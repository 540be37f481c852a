"""What an instructor has granted one student: more time, no penalty, or an excuse."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from ..deadlines import LatePolicy
from ..typed_times import stamped_time
from .connection import Gradebook, Students
from .history import remember
from .serialisers import loaded
from .students import People


@dataclass(frozen=True)
class Extension:
    """All that one student was granted. At most one of the first three fields is set."""

    days: float | None = None  # by the course's clock
    seconds: int | None = None  # as granted through nbgrader
    until: datetime | None = None
    handed_in: datetime | None = None  # where the LMS gave no time, or the wrong one
    waived: bool = False
    excused: bool = False

    def deadline(self, policy: LatePolicy) -> datetime | None:
        """Return the student's own deadline, if the assignment has a due date."""
        if policy.due is None:
            return None
        if self.until:
            return max(policy.due, self.until)
        if self.days:
            return policy.later(policy.due, self.days)
        return policy.due + timedelta(seconds=self.seconds or 0)


def extensions(book: Gradebook, assignment: str, students: Students = None) -> dict[str, Extension]:
    rows = book.for_students(
        """SELECT student, days, seconds, until, handed_in, waived, excused FROM bx_extension
           WHERE assignment = ?1 AND student IN ?2""",
        *(assignment, students),
    )
    return {
        who: Extension(days, seconds, loaded(until), loaded(time), bool(waived), bool(excused))
        for who, days, seconds, until, time, waived, excused in rows
    }


def grant(book: Gradebook, assignment: str, student: str, given: Extension, cause: str) -> None:
    """Replace what the student had."""
    with book.transaction():
        before = extensions(book, assignment, student).get(student, Extension())
        if before.handed_in and not given.handed_in:
            _restore_time(book, assignment, student)
        book.run(
            "DELETE FROM bx_extension WHERE assignment = ? AND student = ?", assignment, student
        )
        if given != Extension():
            book.run(
                "INSERT INTO bx_extension VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                *(assignment, student, given.days, given.until, given.handed_in),
                *(given.waived, given.excused, given.seconds),
            )
        remember(book, assignment, student, cause)


def _restore_time(book: Gradebook, assignment: str, student: str) -> None:
    """Put the submission's own time back in nbgrader's column, which showed the given one."""
    stamp = book.course.folder("autograded", assignment, student) / "timestamp.txt"
    time = stamped_time(book.course, stamp.read_bytes()) if stamp.is_file() else None
    book.run(
        """UPDATE submitted_assignment SET timestamp = ? WHERE student_id = ?
           AND assignment_id = (SELECT id FROM assignment WHERE name = ?)""",
        *(time, student, assignment),
    )


def unclaimed(book: Gradebook, assignment: str) -> list[str]:
    """Return what was typed for the extensions that belong to no student yet."""
    return sorted(extensions(book, assignment).keys() - People(book, assignment).names.keys())


def claim_extensions(book: Gradebook, assignment: str) -> None:
    """Hand each extension that waits under a typed name to the student now known by it."""
    people = People(book, assignment)
    waiting = {row[0] for row in book.run("SELECT student FROM bx_extension")} - people.names.keys()
    for typed in waiting:
        if len(found := people.find(typed)) == 1:
            for table in ("bx_extension", "bx_history"):
                book.run(
                    f"UPDATE OR IGNORE {table} SET student = ? WHERE student = ?", *found, typed
                )
