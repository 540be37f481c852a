"""The sheet to upload says who is who, and has the final scores in the assignment's column.

It holds nothing else, since an LMS takes a stale or blank cell for a change.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from ..errors import UserError
from ..gradebook import Gradebook, ScoreStatus
from ..gradebook.scores import figure, scaled
from ..gradebook.student_scores import StudentScore
from . import moodle_worksheet, sheet_rows
from .sheets import GradeSheet
from .system import Column, Row
from .table import cell_at, csv_text, number


class Remark(StrEnum):
    """Export names a student for these reasons, besides the status of their score."""

    MARKED_EXCUSED = "Marked as excused"
    HELD = "Left as they are, since the sheet has them excused or not assigned"
    LOCKED = "No score, since the sheet says that their grade cannot be changed (unlock it)"
    CHANGED = "Changed"
    ABOVE = "Above the maximum, which the LMS may skip or cap"
    ONLY_SHEET = "No score, in the sheet but matched to no submission"
    ONLY_OURS = "Handed in, but matched to no row of the sheet"


HEADINGS: dict[ScoreStatus | Remark, str] = {
    ScoreStatus.UNGRADED: "No score, not graded yet (run bayes-ex grade)",
    ScoreStatus.FLAGGED: "No score, flagged",
    ScoreStatus.UNMARKED: "No score, waiting for a TA (run bayes-ex review)",
    ScoreStatus.MISSING: "No score, nothing handed in",
    ScoreStatus.UNCOLLECTED: "No score, the sheet shows newer work or a newer extension "
    "(download both again, and collect with --roster)",
    ScoreStatus.EXCUSED: "No score, excused (the sheet cannot say so; exempt them in the LMS)",
    **{remark: remark.value for remark in Remark},
}


@dataclass
class FilledSheet:
    """The upload comes with the students whom the instructor should hear about."""

    column: str
    points: float  # the sheet's
    scores: list[StudentScore]  # without those that the sheet shows to be out of date
    written: int = 0
    content: bytes = b""
    named: dict[ScoreStatus | Remark, list[str]] = field(default_factory=lambda: defaultdict(list))


def fill(
    book: Gradebook,
    assignment: str,
    scores: Sequence[StudentScore],
    sheet: GradeSheet,
    title: str | None,
    points: float | None,
    pairs: Sequence[str],
) -> FilledSheet:
    """Match the sheet's rows to students, and write the scores that it shows to be current.

    `title`, `points` and `pairs` are what was given with --column, --points and --match.
    """
    column = sheet.column(assignment, title)
    submitters = {each.student for each in scores if each.submitted}
    if not submitters:
        raise UserError(f"Nobody has handed in {assignment}. Run `bayes-ex collect` first.")
    sheet_rows.pin(book, assignment, sheet, pairs)
    students = sheet_rows.match(book, assignment, sheet, submitters)
    if not submitters & set(students.values()):
        raise UserError(
            f"No row of {sheet.name} can be matched to a submission, such as {min(submitters)}'s. "
            f"{sheet.system.sheet_advice} To pair them yourself, add --match STUDENT=ID."
        )
    moodle_worksheet.check_times(book, assignment, sheet, students, scores)
    current = moodle_worksheet.overtaken(book, assignment, students, scores)
    return _filled(sheet, column, students, current, _points(sheet, column, points))


def _filled(
    sheet: GradeSheet,
    column: Column,
    students: dict[Row, str],
    scores: list[StudentScore],
    points: float,
) -> FilledSheet:
    """Write a row for each student who has a final score, or whom we mark as excused."""
    table, mark = sheet.table, sheet.decimal_mark
    filled = FilledSheet(table.titles[column.index], points, scores)
    results = {each.student: each for each in scores}
    kept = sorted({column.index, *sheet.system.identity_columns(table)})
    lines = [[table.header[index] for index in kept]]
    for row in sheet.rows:
        if not (result := results.get(students.get(row, ""))):
            filled.named[Remark.ONLY_SHEET].append(row.shown)
        elif cell := _new_cell(sheet, column, row, result, filled).replace(".", mark):
            lines.append([cell if i == column.index else cell_at(row.line, i) for i in kept])
    filled.content = csv_text(lines, table.delimiter).encode(table.encoding)
    matched = set(students.values())
    filled.named[Remark.ONLY_OURS] = [
        each.student for each in scores if each.submitted and each.student not in matched
    ]
    return filled


def _points(sheet: GradeSheet, column: Column, given: float | None) -> float:
    if column.refusal:
        raise UserError(
            f'"{column.title}" in {sheet.name} {column.refusal}, and export the sheet again.'
        )
    points = number(column.points)
    if given and points and given != points:
        raise UserError(
            f'{sheet.name} has "{column.title}" out of {points:g}, so scores out of {given:g} '
            "would be misread. Leave out --points, or change the points in the LMS."
        )
    if known := given or points:
        return known
    found = f"gives {column.points!r} as" if column.points else "does not give"
    raise UserError(
        f'{sheet.name} {found} the points of "{column.title}". Check that it is the right column, '
        "and give the number that stands for full marks with --points."
    )


def _new_cell(
    sheet: GradeSheet, column: Column, row: Row, result: StudentScore, filled: FilledSheet
) -> str:
    """Return what to upload for a student, if anything, and name them where that is needed."""
    before = cell_at(row.line, column.index)
    old = number(before)
    if result.status == ScoreStatus.EXCUSED and sheet.system.excused:
        filled.named[Remark.MARKED_EXCUSED].append(row.shown)
        return sheet.system.excused
    if result.score is None:
        still = "" if old is None else f", where the sheet still has {before}"
        why = f": {result.note}" if result.status == ScoreStatus.FLAGGED else ""
        filled.named[result.status].append(row.shown + still + why)
        return ""
    if before.upper() in ("EX", "N/A", "EXEMPT"):
        filled.named[Remark.HELD].append(row.shown)
        return ""
    if row.locked:
        filled.named[Remark.LOCKED].append(row.shown)
        return ""
    score = figure(scaled(result.score, result.points, filled.points))
    filled.written += 1
    if old not in (None, float(score)):
        filled.named[Remark.CHANGED].append(f"{row.shown} from {before} to {score}")
    if result.score > result.points:
        filled.named[Remark.ABOVE].append(row.shown)
    return score
