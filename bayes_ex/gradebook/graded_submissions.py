"""A graded submission is written to the gradebook in one transaction."""

import json
import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from ..results import Flag, GradedNotebook, Result, Status
from . import void_questions
from .connection import Gradebook
from .freshness import ANSWER_DIGEST_VERSION, GRADING_RULES
from .last_scores import forget_score
from .registration import add_blank_marks
from .serialisers import dump_flags, dump_result, load_flags, load_result
from .shelved_marks import mark_on_same_text, restore, shelve
from .standings import MARKERS_FLAG

SUBMISSION = """SELECT sa.id FROM submitted_assignment sa
    JOIN assignment a ON a.id = sa.assignment_id WHERE a.name = ? AND student_id = ?"""
LAPSED = "`{}` was marked by hand. The answer is the same, but code that it may use has changed."
MARK_AGAIN = "Mark it again in `bayes-ex review`, or let the automatic mark stand."


def record(
    book: Gradebook,
    assignment: str,
    student: str,
    notebooks: Sequence[GradedNotebook],
    *,
    work: str,
    fingerprint: str,
    submitted_at: datetime | None = None,
) -> None:
    """`work` and `fingerprint` are the digests of the student's and the instructor's side.

    The caller then brings nbgrader's own columns up to date, with `sync`.
    """
    before = _recorded(book, assignment, student)
    same_work = before is not None and before["work"] == work
    with (
        book.transaction(_cause(before, work, fingerprint)),
        void_questions.lifted(book, assignment, student),
    ):
        assignment_id = book.assignment_id(assignment)
        book.row_id("student", id=student)
        own = book.row_id("submitted_assignment", assignment_id=assignment_id, student_id=student)
        # A time that was entered in nbgrader stays until the work changes.
        if submitted_at or (before and not _same_files(before["work"], work)):
            book.run(
                "UPDATE submitted_assignment SET timestamp = ? WHERE id = ?", submitted_at, own
            )
        book.run(
            "INSERT OR REPLACE INTO bx_submission VALUES (?, ?, ?, ?, ?)",
            *(own, work, fingerprint, GRADING_RULES, ANSWER_DIGEST_VERSION),
        )
        forget_score(book, assignment, student)
        add_blank_marks(book, assignment_id, own)
        for notebook in notebooks:
            notebook_id = book.row_id("notebook", name=notebook.name, assignment_id=assignment_id)
            sheet = book.row_id("submitted_notebook", assignment_id=own, notebook_id=notebook_id)
            flags = _record_results(book, sheet, notebook, same_work)
            _record_notes(book, sheet, replace(notebook, flags=flags), same_work)


def _recorded(book: Gradebook, assignment: str, student: str) -> sqlite3.Row | None:
    sql = f"SELECT * FROM bx_submission WHERE id IN ({SUBMISSION})"
    return book.run(sql, assignment, student).fetchone()


def _same_files(work: str, other: str) -> bool:
    return work.partition(" ")[0] == other.partition(" ")[0]


def _cause(before: sqlite3.Row | None, work: str, fingerprint: str) -> str:
    if not before:
        return "graded"
    if before["work"] != work:
        return "a notebook was chosen" if _same_files(before["work"], work) else "resubmitted"
    if before["grading_rules"] < GRADING_RULES:
        return "the rules of grading changed"
    same_key = before["fingerprint"] == fingerprint
    return "regraded" if same_key else "the key, source or limits changed"


def _record_notes(book: Gradebook, sheet: str, notebook: GradedNotebook, same_work: bool) -> None:
    before = book.run("SELECT * FROM bx_notebook WHERE id = ?", sheet).fetchone()
    found = tuple(load_flags(before["flags"]) if before else ())
    # Only a person takes a marker's flag down.
    if before:
        is_held = MARKERS_FLAG in found and not before["cleared"]
    else:
        is_held = book.one("SELECT flagged FROM submitted_notebook WHERE id = ?", sheet)
    repairs = json.dumps(notebook.repairs)
    ours = tuple(flag for flag in found if flag != MARKERS_FLAG and not flag.is_classwide)
    if same_work and before and (before["repairs"], ours) == (repairs, notebook.flags):
        return
    flags = [*notebook.flags, *([MARKERS_FLAG] if is_held else [])]
    row = sheet, repairs, dump_flags(flags)
    book.run("INSERT OR REPLACE INTO bx_notebook VALUES (?, ?, ?, 0)", *row)


def _record_results(
    book: Gradebook, sheet: str, notebook: GradedNotebook, same_work: bool
) -> tuple[Flag, ...]:
    """Return the notebook's flags, with one for each override that a person must give again."""
    rows = book.run(
        """SELECT c.name, g.id, r.digest, r.result FROM grade g JOIN base_cell c ON c.id = g.cell_id
           LEFT JOIN bx_result r ON r.id = g.id WHERE g.notebook_id = ?""",
        sheet,
    )
    grades = {row["name"]: row for row in rows}
    flags = notebook.flags
    for result in notebook.results:
        _, grade, digest, stored = grades[result.question]
        # How we read a notebook may change while the work does not, and that moves no mark.
        reread = same_work and digest not in (None, result.digest)
        if reread and _is_same_answer(load_result(stored), result):
            _tie(book, grade, digest := result.digest)
        _record_result(book, grade, digest, result)
        if result.score is not None and mark_on_same_text(book, grade, result.digest, result.score):
            flags += (Flag(LAPSED.format(result.question), MARK_AGAIN, result.question),)
    return flags


def _is_same_answer(before: Result, now: Result) -> bool:
    """Tell whether two readings of one submission differ only in how its cells are divided."""
    old, new = (
        set() if each.status == Status.UNANSWERED else set(each.answer.split())
        for each in (before, now)
    )
    return bool(old) == bool(new) and (old <= new or new <= old)


def _record_result(book: Gradebook, grade_id: str, digest: str | None, result: Result) -> None:
    book.run(
        """UPDATE grade SET auto_score = ?2, needs_manual_grade = coalesce(manual_score, ?2) IS NULL
           WHERE id = ?1""",
        *(grade_id, result.score),
    )
    if digest is not None and digest != result.digest:
        shelve(book, grade_id)
    book.run(
        """INSERT INTO bx_result (id, status, digest, result) VALUES (?1, ?2, ?3, ?4)
           ON CONFLICT DO UPDATE SET status = ?2, digest = ?3, result = ?4""",
        *(grade_id, result.status, result.digest, dump_result(result)),
    )
    if digest != result.digest:
        restore(book, grade_id, result.digest)


def graded_by_stock(book: Gradebook, assignment: str, student: str) -> bool:
    has_marks = f"""SELECT 1 FROM submitted_notebook sn JOIN grade g ON g.notebook_id = sn.id
        WHERE sn.assignment_id IN ({SUBMISSION} AND sa.id NOT IN (SELECT id FROM bx_submission))
        AND coalesce(manual_score, auto_score) IS NOT NULL"""
    return bool(book.one(has_marks, assignment, student))


def regraded_by_stock(book: Gradebook, assignment: str, student: str) -> bool:
    before = _recorded(book, assignment, student)
    return before is not None and not before["fingerprint"]  # see the trigger bx_graded_elsewhere


def has_older_digests(book: Gradebook, assignment: str, student: str) -> bool:
    before = _recorded(book, assignment, student)
    return before is not None and before["answer_digest_version"] < ANSWER_DIGEST_VERSION


def tie_to_answers(
    book: Gradebook, assignment: str, student: str, digests: Mapping[str, str]
) -> None:
    """Say, by the id of each grade, which answer its present mark was given for."""
    with book.transaction():
        for grade, digest in digests.items():
            _tie(book, grade, digest)
        book.run(
            f"UPDATE bx_submission SET answer_digest_version = ? WHERE id IN ({SUBMISSION})",
            *(ANSWER_DIGEST_VERSION, assignment, student),
        )


def _tie(book: Gradebook, grade: str, digest: str) -> None:
    book.run(
        """UPDATE OR REPLACE bx_marking SET digest = ?2
           WHERE id = ?1 AND digest = (SELECT digest FROM bx_result WHERE id = ?1)""",
        *(grade, digest),
    )
    book.run(
        """INSERT INTO bx_result (id, status, digest, result) VALUES (?1, ?2, ?3, ?4)
           ON CONFLICT DO UPDATE SET digest = ?3""",
        *(grade, Status.UNDECIDED, digest, dump_result(Result("", Status.UNDECIDED, None))),
    )
