"""Moodle names files NAME_ID_assignsubmission_file/FILE, with new ids for every assignment."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from ..gradebook.students import key, spelt, unaccented, value_of
from .system import Column, Person, Row, System, Upload, present
from .table import Table, cell_at

IDENTIFIER = re.compile(r"(\D+?) ?(\d+)")  # "Participant 7301", in the teacher's language
EXTENDED = "Extension granted until:"  # the last part of a status
SCALE = "is marked on a scale. In Moodle, set the assignment's type of grade to Point"


class Moodle(System):
    name = "Moodle"
    pattern = re.compile(
        r"(?:^|/)(?P<start>(?P<name>[^/_]*)_(?:(?P<id>\d*)_)?assignsubmission_[a-z]+)"
        r"(?:_?/|_)(?P<file>.+)"
    )
    identity = ("Identifier", "Full name", "Last modified (grade)")
    links_by_name = True
    namesakes = (
        "Each gets their own mark. To follow them from one assignment to the next, collect with "
        "--roster and the grading worksheet."
    )
    sheet_advice = "Each assignment has its own grading worksheet: download this one's."
    returning = 'Upload it with the grading action "Upload multiple feedback files in a zip".'

    def uploads(self, files: Mapping[str, Path], known_ids: set[str]) -> dict[str, Upload]:
        uploads = {}
        for path in files:
            if match := self.pattern.search(path):
                person = _person(match["id"] or spelt(match["name"]), match["name"])
                # The trailing underscore suits releases both before and after 4.1.
                reply = f"{match['name']}_{match['id']}_assignsubmission_file_/"
                uploads[path] = Upload(person, match["file"], reply=reply if match["id"] else "")
        return uploads

    def wrote(self, table: Table) -> bool:
        if table.find("Identifier"):
            return bool(table.find("Grade", "Full name", "Maximum Grade"))
        # In another language, only the first column gives it away.
        cells = present(*(cell_at(line, 0) for line in table.lines))
        words = {match and match[1] for match in map(IDENTIFIER.fullmatch, cells)}
        titled = len(present(*table.titles)) >= 5 and not IDENTIFIER.fullmatch(table.titles[0])
        return titled and len(words) == 1 and len(words.pop() or "") > 2

    def rows(self, table: Table) -> Iterator[Row]:
        english = table.find("Identifier")
        for line in table.lines:
            first = table.cell(line, "Identifier") if english else cell_at(line, 0)
            if not (match := IDENTIFIER.fullmatch(" ".join(first.split()))):
                continue
            name = table.cell(line, "Full name") if english else cell_at(line, 1)
            keys = present(
                key("email", table.cell(line, "Email address")),
                key("number", table.cell(line, "ID number")),
                key("login", table.cell(line, "Username")),
            )
            yield Row(
                line,
                _person(match[2], name, keys),
                spellings=present(name, match[1], match[0]),
                group=table.cell(line, "Group"),
                handed_in=table.cell(line, "Last modified (submission)").strip("-"),
                extended=table.cell(line, "Status").partition(EXTENDED)[2].strip(" -"),
                due=table.cell(line, "Due date").strip("-"),
                locked=table.cell(line, "Grade can be changed").casefold() == "no",
                draft=table.cell(line, "Status").lower().startswith("draft"),
            )

    def columns(self, table: Table) -> list[Column]:
        line = next((row.line for row in self.rows(table)), [])
        if not table.find("Identifier"):
            # The maximum stands to the right of the grade.
            titles = enumerate(table.titles)
            return [_column(i, title, cell_at(line, i + 1)) for i, title in titles if i > 1]
        points = table.cell(line, "Maximum Grade", "Scale")
        is_scale = bool(table.find("Scale"))
        return [_column(index, "Grade", points, is_scale) for index in table.find("Grade")]

    def identity_columns(self, table: Table) -> list[int]:
        if table.find("Identifier"):
            return super().identity_columns(table)
        # In another language, its brackets give "Last modified (grade)" away.
        return [i for i, title in enumerate(table.titles) if i < 2 or "(" in title]

    def match_rows(self, rows: list[Row], people: Mapping[str, str]) -> dict[Row, str]:
        """Match by id or by group. Their ids look alike, so names tell which a download has."""
        same = [row for row in rows if row.person.lms_id in people]
        agreeing = [row for row in same if _agrees(row, people[row.person.lms_id])]
        individual = 2 * len(agreeing) > len(same) and not any(row.group for row in rows)
        own = {row: row.person.lms_id for row in (same if individual else agreeing)}
        groups: dict[str, list[str]] = {}
        for lms_id in people.keys() - own.values():
            groups.setdefault(spelt(people[lms_id]), []).append(lms_id)
        shared = {row: groups.get(spelt(row.group), []) for row in rows if row.group}
        return own | {row: ids[0] for row, ids in shared.items() if len(ids) == 1}


def _column(index: int, title: str, points: str, is_scale: bool = False) -> Column:
    """In any language, a scale shows as its steps, one on each line."""
    return Column(index, title, points, SCALE if is_scale or "\n" in points else "")


def _person(number: str, name: str, keys: tuple[str, ...] = ()) -> Person:
    lms_id = key("Moodle", number)
    if re.fullmatch(r"(Participant ?\d*)?", name):  # blind marking
        return Person(lms_id, keys=keys, ids=(f"participant-{number}",))
    return Person(lms_id, name, keys, (name, f"{name}-{value_of(lms_id)}"))


def _agrees(row: Row, name: str) -> bool:
    if not name or (row.group and unaccented(name) == unaccented(row.group)):
        return not name
    allowed = [*row.spellings, f"{row.group} {row.person.name}"]
    return not row.person.name or unaccented(name) in map(unaccented, allowed)
