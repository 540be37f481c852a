"""Collected work is checked against the times and extensions in Moodle's grading worksheet."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from ..errors import UserError
from ..gradebook import ScoreStatus
from ..gradebook.connection import Gradebook
from ..gradebook.extensions import Extension, grant
from ..gradebook.lateness import NO_TIME, Arrival, Deadlines
from ..gradebook.student_scores import StudentScore
from ..typed_times import written_time
from .sheets import GradeSheet
from .system import Row, present


def clock(row: Row, text: str) -> datetime:
    try:
        return written_time(text)
    except ValueError as error:
        raise UserError(
            f"The worksheet has the time {text!r} for {row.shown}, which {error}. "
            "Download it again in English, and give it without saving it in Excel."
        ) from error


def _zoned(row: Row, text: str, deadlines: Deadlines) -> datetime:
    time = clock(row, text)
    return time.replace(tzinfo=time.tzinfo or deadlines.policy.zone or UTC)


def adopt_extensions(book: Gradebook, assignment: str, students: Mapping[Row, str]) -> list[str]:
    """Give Moodle's extensions and overridden due dates, and say so. None shortens a deadline."""
    deadlines, notes = Deadlines(book, assignment), []
    if not (deadlines.policy.due or deadlines.policy.zone):
        return []  # no time can be read, so the work has to be collected again anyway
    for row, student in students.items():
        ends = [_zoned(row, text, deadlines) for text in present(row.extended, row.due)]
        if not ends:
            continue
        given = deadlines.granted.get(student, Extension())
        # The due date may be set only after collecting.
        due, until = deadlines.due(student) or given.until, max(ends)
        if not due or until > due:
            given = replace(given, days=None, seconds=None, until=until)
            words = f"deadline extended to {deadlines.policy.show(until)} in Moodle"
            grant(book, assignment, student, given, words)
            deadlines.granted[student] = given
            notes.append(f"{student}: {words}.")
    return notes


def remember(book: Gradebook, assignment: str, sheet: GradeSheet | None) -> None:
    """Keep the sheet's times, so that export can tell when a later sheet shows newer ones."""
    rows = sheet.rows if sheet else ()
    times = {row.person.lms_id: _times(row) for row in rows if row.handed_in or row.extended}
    book.set_meta(f"worksheet {assignment}", json.dumps(times))


def _times(row: Row) -> list[str]:
    def iso(text: str) -> str:
        try:
            return written_time(text).isoformat()
        except ValueError:  # a sheet that is only to be filled in may have been through Excel
            return ""

    return [iso(row.handed_in), iso(row.extended)]


def overtaken(
    book: Gradebook, assignment: str, students: Mapping[Row, str], scores: Sequence[StudentScore]
) -> list[StudentScore]:
    """Withhold the scores of those whose row shows newer work or a newer extension."""
    listed = json.loads(book.meta(f"worksheet {assignment}") or "{}")
    absent = {each.student for each in scores if each.status == ScoreStatus.MISSING}
    penalised = {each.student for each in scores if each.penalty}
    deadlines, behind = Deadlines(book, assignment), set()
    for row, student in students.items():
        then = listed.get(row.person.lms_id)
        newer = then and any(now > old for now, old in zip(_times(row), then, strict=True))
        unseen = student in absent and row.handed_in and not row.draft
        if newer or unseen or (student in penalised and _is_due_later(row, student, deadlines)):
            behind.add(student)
    return [
        replace(each, status=ScoreStatus.UNCOLLECTED, score=None)
        if each.student in behind and each.status != ScoreStatus.EXCUSED
        else each
        for each in scores
    ]


def _is_due_later(row: Row, student: str, deadlines: Deadlines) -> bool:
    due = deadlines.due(student)
    return bool(row.due and due and _zoned(row, row.due, deadlines) > due)


def check_times(
    book: Gradebook,
    assignment: str,
    sheet: GradeSheet,
    students: Mapping[Row, str],
    scores: Sequence[StudentScore],
) -> None:
    """Refuse to export work that was collected with no time if the sheet shows it was late."""
    deadlines = Deadlines(book, assignment)
    untimed = {each.student for each in scores if NO_TIME in each.note}
    for row, student in students.items():
        if row.handed_in and student in untimed:
            arrival = Arrival(_zoned(row, row.handed_in, deadlines))
            if deadlines.judge(student, arrival).deduction:
                raise UserError(
                    f"{sheet.name} shows that {row.shown} was late, but the download had no times. "
                    f"Run `bayes-ex collect {assignment} ARCHIVE --roster {sheet.name}`, and grade."
                )
