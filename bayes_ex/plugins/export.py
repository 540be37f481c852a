"""`nbgrader export` writes nbgrader's columns with our figures."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nbgrader.api import MissingEntry
from nbgrader.plugins import CsvExportPlugin

from ..gradebook import Gradebook, ScoreStatus
from ..gradebook.nbgrader_columns import sync
from ..gradebook.scores import rounded
from ..gradebook.student_scores import StudentScore, student_scores
from ..lms.table import csv_table
from .course_access import gradebook_of

COLUMNS = [
    *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
    *("raw_score", "late_submission_penalty", "score", "max_score", "status"),
]


class ExportGrades(CsvExportPlugin):
    """A score that is not final is blank, and a last column gives each one's status."""

    def export(self, gradebook: Any) -> None:
        app: Any = self.parent
        chosen, students = set(map(str, self.assignment)), set(map(str, self.student))
        rows = []
        with gradebook_of(app.coursedir, self.log, SystemExit) as book:
            for name in book.course.assignments:
                sync(book, name)
            for assignment in gradebook.assignments:
                if not chosen or assignment.name in chosen:
                    rows += [
                        _row(gradebook, assignment, each)
                        for each in _scores(book, gradebook, assignment)
                        if not students or each.student in students
                    ]
        target = Path(self.to or "grades.csv")
        self.log.info("Exporting grades to %s", target)
        target.write_bytes(csv_table(COLUMNS, rows))


def _scores(book: Gradebook, stock: Any, assignment: Any) -> Iterator[StudentScore]:
    if assignment.name in book.course.assignments:
        yield from student_scores(book, assignment.name)
        return
    # It has no notebook in source/, so nbgrader's figures are all that there is.
    handed_in = {own.student_id: own for own in assignment.submissions}
    for student in stock.students:
        if own := handed_in.get(student.id):
            score = rounded(max(own.score - own.late_submission_penalty, 0))
            status = ScoreStatus.UNMARKED if own.needs_manual_grade else ScoreStatus.GRADED
            yield StudentScore(student.id, "", status, True, score, own.late_submission_penalty)
        else:
            yield StudentScore(student.id, "", ScoreStatus.MISSING, False)


def _row(stock: Any, assignment: Any, result: StudentScore) -> list[str]:
    student = _found(stock.find_student, result.student)
    submission = _found(stock.find_submission, assignment.name, result.student)
    figures = ["", "", ""]
    if result.status in (ScoreStatus.GRADED, ScoreStatus.MISSING):
        score, penalty = result.score or 0.0, rounded(result.penalty or 0)
        figures = [str(rounded(score + penalty)), str(penalty), str(score)]
    texts = [
        *(assignment.name, assignment.duedate, submission and submission.timestamp, result.student),
        *(student and getattr(student, name) for name in ("last_name", "first_name", "email")),
    ]
    points = str(rounded(assignment.max_score))
    return [*(str(text or "") for text in texts), *figures, points, result.status]


def _found(find: Any, *key: str) -> Any:
    try:
        return find(*key)
    except MissingEntry:
        return None
