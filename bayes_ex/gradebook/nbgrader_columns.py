"""nbgrader's own columns for due dates, times, penalties and flags are kept in step with ours.

Between the runs of `sync`, triggers follow nbgrader's own edits: a changed mark changes the
penalty, and an extension or a flag that is given there becomes ours.
"""

import logging
import math
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import partial

from .connection import Gradebook, Students
from .history import remember
from .lateness import Deadlines
from .scores import penalty
from .serialisers import loaded, stored
from .standings import FROM_NOTEBOOKS, standings

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)  # SQLAlchemy keeps an interval as a time after this

Write = Callable[[], object]


def sync(book: Gradebook, assignment: str, students: Students = None) -> None:
    """Write the columns that differ."""
    # Most runs change nothing, and need neither the lock nor a commit.
    if any(_writes(book, assignment, students)):
        with book.transaction("a deadline changed"):
            for write in list(_writes(book, assignment, students)):
                write()


def set_due_date(book: Gradebook, assignment: str, due: datetime) -> None:
    """Set nbgrader's column after any copy of the setting, so that this date counts."""
    row = book.assignment_id(assignment)
    sync(book, assignment)
    book.run("UPDATE assignment SET duedate = ? WHERE id = ?", due, row)


def _writes(book: Gradebook, assignment: str, students: Students) -> Iterator[Write]:
    if not book.one("SELECT 1 FROM assignment WHERE name = ?", assignment):
        return
    deadlines = Deadlines(book, assignment, students)
    if deadlines.is_pending:
        yield partial(_copy_due_date, book, deadlines)
    yield from _times(book, deadlines)
    yield from _penalties(book, deadlines, students)
    yield from _holds(book, assignment, students)


def _copy_due_date(book: Gradebook, deadlines: Deadlines) -> None:
    if deadlines.disagreement:
        logging.getLogger(__name__).warning(deadlines.disagreement)
    name = deadlines.assignment
    book.run("UPDATE assignment SET duedate = ? WHERE name = ?", deadlines.policy.due, name)
    book.set_meta(f"due {name}", stored(deadlines.configured) or "")


def _times(book: Gradebook, deadlines: Deadlines) -> Iterator[Write]:
    usual = deadlines.policy.due
    for student, row in deadlines.submissions.items():
        own = deadlines.due(student)
        extension = EPOCH + (own - usual) if own and usual and own != usual else None
        time = deadlines.arrival(student).time
        if (extension, time) != (loaded(row["extension"]), loaded(row["timestamp"])):
            sql = "UPDATE submitted_assignment SET extension = ?, timestamp = ? WHERE id = ?"
            yield partial(book.run, sql, extension, time, row["id"])


def _penalties(book: Gradebook, deadlines: Deadlines, students: Students) -> Iterator[Write]:
    assignment = deadlines.assignment
    for student, submission, share, taken, earned in book.for_students(
        f"""SELECT student_id, sa.id, coalesce(share, 0), total(late_submission_penalty),
                total((SELECT total(coalesce(manual_score, auto_score) + coalesce(extra_credit, 0))
                       FROM grade WHERE notebook_id = sn.id))
            {FROM_NOTEBOOKS}
            JOIN bx_submission s ON s.id = sa.id  -- what stock nbgrader graded keeps its penalty
            LEFT JOIN bx_penalty p ON p.id = sa.id
            WHERE a.name = ?1 AND student_id IN ?2
            GROUP BY sa.id""",
        *(assignment, students),
    ).fetchall():
        late = deadlines.recorded(student)
        owed = penalty(earned, late.deduction)
        moved = not math.isclose(owed, taken, abs_tol=1e-8)
        if moved or share != late.deduction:
            yield partial(_set_share, book, submission, late.deduction)
        if moved:
            cause = f"late penalty: {late.explanation or 'none applies any more'}"
            change = (round(0 - taken, 9), round(0 - owed, 9))
            yield partial(remember, book, assignment, student, cause, change)


def _set_share(book: Gradebook, submission: str, share: float) -> None:
    book.run("INSERT OR IGNORE INTO bx_penalty VALUES (?, 0)", submission)
    # The update fires the trigger that writes nbgrader's column.
    book.run("UPDATE bx_penalty SET share = ? WHERE id = ?", share, submission)


def _holds(book: Gradebook, assignment: str, students: Students) -> Iterator[Write]:
    """Tell nbgrader which marks are not final, in the two ways that it knows."""
    rows = book.for_students(
        f"""SELECT g.id, needs_manual_grade, sn.id, flagged {FROM_NOTEBOOKS}
            JOIN grade g ON g.notebook_id = sn.id
            WHERE a.name = ?1 AND student_id IN ?2""",
        *(assignment, students),
    ).fetchall()
    waiting = {grade for grade, waits, _, _ in rows if waits}
    flagged = {notebook for _, _, notebook, is_flagged in rows if is_flagged}
    for standing in standings(book, assignment, students):
        for notebook in standing.notebooks if standing.work else ():
            doubted = {flag.question for flag in notebook.open_flags}
            if bool(doubted) != (notebook.id in flagged):
                sql = "UPDATE submitted_notebook SET flagged = ? WHERE id = ?"
                yield partial(book.run, sql, bool(doubted), notebook.id)
            for name, mark in notebook.marks.items():
                waits = mark.score is None or doubted & {"", name} or standing.lateness.undecided
                if bool(waits) != (mark.id in waiting):
                    sql = "UPDATE grade SET needs_manual_grade = ? WHERE id = ?"
                    yield partial(book.run, sql, bool(waits), mark.id)
