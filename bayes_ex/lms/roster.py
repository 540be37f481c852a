"""A grade sheet adds names, lasting ids, absent students and Moodle's times to a download."""

from dataclasses import replace

from ..errors import UserError
from ..gradebook.students import unaccented
from .download import Download
from .moodle_worksheet import clock
from .sheets import GradeSheet
from .system import Person, Row


def join(download: Download, sheet: GradeSheet, notes: list[str]) -> list[Person]:
    """Return everyone to enrol, and give the download's attempts the sheet's times."""
    system = download.system
    if sheet.system is not system:
        raise UserError(
            f"{sheet.name} is from {sheet.system.name}, and the download from {system.name}. "
            "Give a sheet from the same system."
        )
    matched = system.match_rows(
        sheet.rows, {lms_id: p.name for lms_id, p in download.people.items()}
    )
    if not matched and _are_all_strangers(download, sheet):
        raise UserError(f"No student of the download is in {sheet.name}. {system.sheet_advice}")
    rows: dict[str, Row] = {}  # a group is known by its first member's
    for row in sheet.rows:
        if row in matched:
            rows.setdefault(matched[row], row)
    people, strangers = {}, []
    for lms_id, person in download.people.items():
        people[lms_id] = person
        if lms_id in rows:
            people[lms_id] = _known(person, rows[lms_id])
            _time(download, lms_id, rows[lms_id], notes)
        else:
            strangers.append(person)
    if strangers:
        shown = ", ".join(person.name or person.ids[0] for person in strangers)
        notes.append(f"In the download, but in no one row of {sheet.name}: {shown}.")
    # A row that may be one of the strangers would enrol that student twice.
    doubtful = {unaccented(person.name) for person in strangers if person.name}
    for row in sheet.rows:
        absent = row not in matched and not row.group
        if absent and not doubtful & set(map(unaccented, row.spellings)):
            people.setdefault(row.person.lms_id, replace(row.person, is_listed=True))
    return list(people.values())


def _are_all_strangers(download: Download, sheet: GradeSheet) -> bool:
    """Tell whether nobody is in the sheet. Without ids, namesakes are there but match no row."""
    people = download.people.values()
    if not sheet.system.sheet_has_ids:
        listed = {unaccented(name) for row in sheet.rows for name in row.spellings}
        return listed.isdisjoint(unaccented(person.name) for person in people)
    return any(person.name or person.keys for person in people)


def _known(person: Person, row: Row) -> Person:
    listed = row.person
    if row.group and listed.lms_id != person.lms_id:
        return replace(person, is_listed=True)
    keys = tuple(dict.fromkeys((*person.keys, *listed.keys)))
    return replace(person, name=person.name or listed.name, keys=keys, is_listed=True)


def _time(download: Download, lms_id: str, row: Row, notes: list[str]) -> None:
    if row.draft:
        notes.append(f"{row.shown} left a draft, and did not submit it. It is collected.")
    if row.handed_in:
        time = clock(row, row.handed_in)
        download.attempts[lms_id] = [
            replace(each, clock=time) for each in download.attempts[lms_id]
        ]
