"""What a grade sheet adds to a download: names, lasting ids, absent students and Moodle's times."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from ..deadlines import written_time
from ..errors import UserError
from ..records.gradebook import Gradebook
from ..records.lateness import NO_TIME, Arrival, Deadlines
from ..records.people import unaccented
from .download import Download
from .outcomes import Outcome
from .sheets import GradeSheet
from .system import Person, Row


def join(download: Download, sheet: GradeSheet, notes: list[str]) -> list[Person]:
    """Everyone to enrol. The download's attempts get the times that the sheet has."""
    system = download.system
    if sheet.system is not system:
        raise UserError(
            f"{sheet.name} is from {sheet.system.name}, and the download from {system.name}. "
            "Give a sheet from the same system."
        )
    seats = system.seated(sheet.rows, {seat: p.name for seat, p in download.people.items()})
    if not seats and any(person.name or person.keys for person in download.people.values()):
        raise UserError(f"No student of the download is in {sheet.name}. {system.sheet_advice}")
    rows: dict[str, list[Row]] = defaultdict(list)
    for row in sheet.rows:
        if row.line in seats:
            rows[seats[row.line]].append(row)
    people, strangers = {}, []
    for seat, person in download.people.items():
        people[seat] = _known(person, rows[seat])
        if rows[seat]:
            _time(download, seat, rows[seat][0], notes)
        else:
            strangers.append(person)
    if strangers:
        shown = ", ".join(person.name or person.ids[0] for person in strangers)
        notes.append(f"In the download, but in no one row of {sheet.name}: {shown}.")
    # A row that may be one of the strangers would enrol that student twice.
    doubtful = {unaccented(person.name) for person in strangers if person.name}
    for row in sheet.rows:
        absent = row.line not in seats and not row.group
        if absent and not doubtful & set(map(unaccented, row.spellings)):
            people.setdefault(row.person.seat, row.person)
    return list(people.values())


def _known(person: Person, rows: list[Row]) -> Person:
    if not rows or (rows[0].group and rows[0].person.seat != person.seat):
        return person
    listed = rows[0].person
    keys = tuple(dict.fromkeys((*person.keys, *listed.keys)))
    return replace(person, name=person.name or listed.name, keys=keys)


def _time(download: Download, seat: str, row: Row, notes: list[str]) -> None:
    if row.draft:
        notes.append(f"{row.shown} left a draft, and did not submit it. It is collected.")
    if row.handed_in:
        clock = _clock(row)
        download.attempts[seat] = [replace(each, clock=clock) for each in download.attempts[seat]]


def _clock(row: Row) -> datetime:
    try:
        return written_time(row.handed_in)
    except ValueError as error:
        raise UserError(
            f"The worksheet has the time {row.handed_in!r} for {row.shown}, which {error}. "
            "Download it again in English, and give it without saving it in Excel."
        ) from error


def check_times(
    book: Gradebook,
    assignment: str,
    sheet: GradeSheet,
    students: dict[int, str],
    outcomes: Sequence[Outcome],
) -> None:
    """Work that was collected with no time must not go out unpenalised if the sheet has one."""
    deadlines = Deadlines(book, assignment)
    untimed = {each.student for each in outcomes if NO_TIME in each.note}
    for row in sheet.rows:
        if row.handed_in and students.get(row.line) in untimed:
            clock = _clock(row)
            time = clock.replace(tzinfo=clock.tzinfo or deadlines.policy.zone or UTC)
            if deadlines.judge(students[row.line], Arrival(time)).deduction:
                raise UserError(
                    f"{sheet.name} shows that {row.shown} was late, but the download had no times. "
                    f"Run `bayes-ex collect {assignment} ARCHIVE --roster {sheet.name}`, and grade."
                )
