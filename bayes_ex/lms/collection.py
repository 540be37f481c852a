"""A download, or nbgrader's exchange, is collected into submitted/."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC
from pathlib import Path, PurePosixPath

from ..course import Course
from ..deadlines import LatePolicy
from ..errors import UserError
from ..gradebook import lms_ids
from ..gradebook.attempts import current_attempts
from ..gradebook.connection import Gradebook
from ..gradebook.lateness import Deadlines
from ..gradebook.students import People, kind_of
from ..terminal import counted
from ..typed_times import SET_ZONE
from . import download, exchange, moodle_worksheet, roster, sheet_rows
from .attempt_folders import AttemptFolders, staging
from .attempt_selection import AttemptSelector, CollectionReport
from .canvas import Canvas
from .download import Download, StagedAttempt
from .enrolment import enrol
from .moodle import Moodle
from .sheets import GradeSheet


def collect(
    book: Gradebook,
    assignment: str,
    archive: Path,
    sheet: Path | None = None,
    *,
    force: bool = False,
) -> CollectionReport:
    """Collect an LMS's download. `sheet` is its grade sheet, for names and times."""
    policy, people = Deadlines(book, assignment).policy, People(book, assignment)
    listed = GradeSheet.read(sheet) if sheet else None
    known_ids = {*people.keys, *(row.person.lms_id for row in (listed.rows if listed else ()))}
    with staging(book.course) as folder:
        found = download.read(archive, folder, known_ids)
        report = CollectionReport(found.system.name, unplaced=found.unplaced)
        if not force:
            _check_assignment(book.course, assignment, found)
        batch = roster.join(found, listed, report.notes) if listed else [*found.people.values()]
        report.notes += _on_times(found, policy)
        _unmask(book, assignment, found)
        students, apart = enrol(book, assignment, found.system, batch, force=force)
        report.notes += apart
        attempts: dict[str, list[StagedAttempt]] = {}
        for lms_id, own in found.attempts.items():
            attempts.setdefault(students[lms_id], []).extend(_timed(each, policy) for each in own)
        if listed and isinstance(listed.system, Moodle) and not force:
            _check_in_step(book, assignment, listed, attempts)
        if listed and any(row.extended or row.due for row in listed.rows):
            rows = sheet_rows.match(book, assignment, listed, set(attempts))
            report.notes += moodle_worksheet.adopt_extensions(book, assignment, rows)
        AttemptSelector(book, assignment, report, force=force).place_all(attempts)
        moodle_worksheet.remember(book, assignment, listed)
    return report


def collect_exchange(
    book: Gradebook, assignment: str, only: Sequence[tuple[str, Path]] = (), *, force: bool = False
) -> CollectionReport:
    """Collect the whole exchange, or `only` these students' folders, which come oldest first."""
    report = CollectionReport("nbgrader's exchange")
    with staging(book.course) as folder:
        found = only or exchange.inbound_folders(book.course, assignment, folder, report)
        attempts = exchange.staged_attempts(book.course, assignment, found, folder, report)
        selector = AttemptSelector(book, assignment, report, force=force)
        selector.place_all(attempts, stand_alone=True, is_partial=bool(only))
    return report


def _check_assignment(course: Course, assignment: str, found: Download) -> None:
    """Refuse another week's download, which would take the place of everyone's work."""
    stems = {name: [path.stem for path in course.notebooks(name)] for name in course.assignments}
    votes: Counter[str] = Counter()
    for attempts in found.attempts.values():
        names = [PurePosixPath(name).name for name in attempts[-1].files]
        votes.update(
            other
            for other, own in stems.items()
            if any(_is_copy(name, stem) for name in names for stem in own)
        )
    for other, count in votes.most_common(1):
        if count > max(votes[assignment], len(found.attempts) / 2, 1):
            raise UserError(
                f"Most notebooks in this download are named after {other}, not {assignment}. "
                f"Collect it as {other} or, if it is right, add --force."
            )


def _check_in_step(
    book: Gradebook, assignment: str, sheet: GradeSheet, attempts: dict[str, list[StagedAttempt]]
) -> None:
    """Refuse an old worksheet, whose times would let new files escape a late penalty."""
    for student, old in current_attempts(book, assignment).items():
        for new in attempts.get(student, ()):
            if not new.time or new.digest == old.digest:
                continue
            if new.time == AttemptFolders(book.course, assignment, student).time:
                raise UserError(
                    f"{student}'s files differ from those collected before, but {sheet.name} has "
                    "the same time for them. Download the worksheet and the submissions together, "
                    "and collect again; if the time is right, add --force."
                )


def _is_copy(name: str, stem: str) -> bool:
    return name.startswith(stem) and not name[len(stem) :][:1].isalnum()


def _timed(attempt: StagedAttempt, policy: LatePolicy) -> StagedAttempt:
    clock = attempt.clock
    if clock is None or not (zone := clock.tzinfo or policy.zone):
        return attempt
    return replace(attempt, time=clock.replace(tzinfo=zone).astimezone(UTC))


def _on_times(found: Download, policy: LatePolicy) -> list[str]:
    name, latest = found.system.name, [attempts[-1] for attempts in found.attempts.values()]
    if isinstance(found.system, Canvas):
        late = sum(bool(attempt.late) for attempt in latest)
        return [f"Canvas's download has no times. It marks {counted(late, 'submission')} late."]
    notes = []
    if any(attempt.clock and not _timed(attempt, policy).time for attempt in latest):
        problem = f"{name} gives its times with no zone"
        if policy.due and policy.penalises:
            raise UserError(f"{problem}, and the late policy needs them. {SET_ZONE}")
        notes.append(f"{problem}, so none is recorded. {SET_ZONE} Then collect again.")
    if untimed := sum(not attempt.clock for attempt in latest):
        remedy = "To read the times, add --roster and the grading worksheet, in English."
        notes.append(
            f"The download has no time for {counted(untimed, 'submission')}, and work with no "
            f"time is never counted late. {remedy if isinstance(found.system, Moodle) else ''}"
        )
    return notes


def _unmask(book: Gradebook, assignment: str, found: Download) -> None:
    """Know work that was marked anonymously on Canvas again, by its attachment."""
    enrolled = People(book, assignment).enrolled
    anonymous = {at.student for lms_id, at in enrolled.items() if kind_of(lms_id) == "anonymous"}
    masked = {
        attempt.position: student
        for student, attempt in current_attempts(book, assignment).items()
        if student in anonymous and attempt.position
    }
    with book.transaction():
        for lms_id, attempts in found.attempts.items():
            if kind_of(lms_id) == Canvas.name and (student := masked.get(attempts[-1].position)):
                lms_ids.link(book, assignment, lms_id, student)
