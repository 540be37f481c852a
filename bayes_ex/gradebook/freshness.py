"""A submission is outdated while the gradebook does not reflect its work, key or rules."""

from collections.abc import Iterable
from enum import StrEnum

from ..digests import digest
from ..notebooks.assignment import fingerprint
from ..notebooks.discovery import Snapshot
from .connection import Gradebook
from .notebook_choices import submitted_work

# Raise this only when recorded marks must be given again. Every score then waits for a regrade.
GRADING_RULES = 1
# Raise this when `answer_digest` changes. People's marks are then tied to their answers afresh.
ANSWER_DIGEST_VERSION = 3

# This starts the fingerprint of a submission on which the grader failed. Each run tries it again,
# but a person's marks on it can be final.
RETRY = "retry "


class Staleness(StrEnum):
    """Why a submission has to be graded, in the words that the instructor is shown."""

    NEW = ""
    CHANGED = "The work, key or source has changed since grading."
    OLDER_RULES = "This version of bayes-ex changed the rules of grading."


def work_digest(files: Snapshot) -> str:
    """Digest what was handed in. Any choice among its notebooks follows, after a space."""
    return " ".join([digest(files.digest, sorted(files.receipts.items())), *files.chosen])


def count_by_older_rules(book: Gradebook, assignment: str) -> int:
    return book.one(
        """SELECT count(*) FROM bx_submission JOIN submitted_assignment sa USING (id)
           JOIN assignment a ON a.id = sa.assignment_id WHERE a.name = ? AND grading_rules < ?""",
        assignment,
        GRADING_RULES,
    )


def outdated(
    book: Gradebook, assignment: str, students: Iterable[str] | None = None, *, retry: bool = False
) -> dict[str, Staleness]:
    """Find the students whose submission has to be graded, each with the reason."""
    course = book.course
    if not (students := course.submitters(assignment) if students is None else list(students)):
        return {}  # the fingerprint would parse the key for nothing
    rows = book.run(
        """SELECT student_id, work, fingerprint IN (?2, ?3 || ?2) AS same_key, grading_rules
           FROM bx_submission JOIN submitted_assignment sa USING (id)
           JOIN assignment a ON a.id = sa.assignment_id WHERE a.name = ?1""",
        assignment,
        fingerprint(course, assignment),
        "" if retry else RETRY,
    )
    graded = {row["student_id"]: row for row in rows}
    found = {}
    for student in students:
        row = graded.get(student)
        if not row:
            found[student] = Staleness.NEW
        elif row["grading_rules"] < GRADING_RULES:
            found[student] = Staleness.OLDER_RULES
        elif not row["same_key"] or row["work"] != work_digest(
            submitted_work(book, assignment, student)
        ):
            found[student] = Staleness.CHANGED
    return found
