"""Brightspace names files USER-FOLDER - NAME - TIME/FILE. Its sheet shares only NAME with them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from pathlib import Path

from ..gradebook.students import key, spelt, unaccented
from ..typed_times import written_time
from .system import Person, Row, System, Upload, present
from .table import Table

END = "End-of-Line Indicator"


class Brightspace(System):
    name = "Brightspace"
    pattern = re.compile(
        r"(?:^|/)(?P<start>(?P<id>\d+)-\d+ - (?P<name>[^/]+?) ?- "
        r"(?P<day>(?:(?! - )[^/]){0,20}?\d{4}[^/]{0,7}?),? (?P<hour>\d\d?)(?P<minute>\d\d)"
        r"(?P<half>\s?[AaPp]\.? ?[Mm]\.?)?(?:/| - ))(?P<file>.+)"
    )
    extras = ("index.html",)
    identity = ("OrgDefinedId", "Username", "Last Name", "First Name", END)
    mark_title = re.compile(
        r"(?i)(?P<title>.*?)[ _]+Points[ _]+Grade\s*"
        r"(?:<.*?(?:MaxPoints:\s*(?P<points>[\d.,]+).*)?>)?"
    )
    links_by_name = True
    sheet_has_ids = False
    namesakes = "Say once which row of the sheet is whose, with export's --match STUDENT=ID."
    sheet_advice = "Export this course's grades with Last Name and First Name ticked."
    returning = 'Upload it with "Add Feedback Files" on the assignment\'s list of submissions.'

    def uploads(self, files: Mapping[str, Path], known_ids: set[str]) -> dict[str, Upload]:
        matches = {path: match for path in files if (match := self.pattern.search(path))}
        names = defaultdict(set)
        for match in matches.values():
            names[match["id"]].add(spelt(match["name"]))
        uploads = {}
        for path, match in matches.items():
            number, name = match["id"], match["name"]
            # That the number is the user's is not documented, so it never joins two names.
            lms_id = key(
                self.name, number if len(names[number]) == 1 else f"{number}-{spelt(name)}"
            )
            person = Person(lms_id, name, (lms_id,), (name, f"{name}-{number}"))
            clock, start = _clock(match), match["start"]
            position = clock.isoformat() if clock else ""
            uploads[path] = Upload(person, match["file"], position, start, clock, reply=start)
        return uploads

    def wrote(self, table: Table) -> bool:
        own = table.find(END) or self.columns(table)
        return bool(own and table.find("OrgDefinedId", "Username"))

    def rows(self, table: Table) -> Iterator[Row]:
        for line in table.lines:
            ids = present(
                key("login", table.cell(line, "Username")),
                key("number", table.cell(line, "OrgDefinedId")),
            )
            # A row of totals, added in a spreadsheet, has no end mark.
            if ids and (table.cell(line, END) or not table.find(END)):
                given, family = table.name(line)
                name = f"{given} {family}".strip()
                keys = present(*ids, key("email", table.cell(line, "Email")))
                person = Person(ids[0], name, keys, present(name, ids[0].partition(":")[2]))
                yield Row(line, person, spellings=(name, f"{family} {given}") if name else ())

    def match_rows(self, rows: list[Row], people: Mapping[str, str]) -> dict[Row, str]:
        """Match by names that only one row and one id have, family names first in all or none."""
        named = [row for row in rows if row.spellings]
        collected = {
            lms_id: name for lms_id, name in people.items() if lms_id.startswith(self.name)
        }
        orders = [
            _pairs(named, collected, order, unaccented) | _pairs(named, collected, order, spelt)
            for order in (0, 1)
        ]
        return max(orders, key=len)


def _pairs(
    rows: list[Row], people: Mapping[str, str], order: int, form: Callable[[str], str]
) -> dict[Row, str]:
    listed, holders = defaultdict(list), defaultdict(list)
    for row in rows:
        listed[form(row.spellings[order])].append(row)
    for lms_id, name in people.items():
        holders[form(name)].append(lms_id)
    return {
        listed[name][0]: found[0]
        for name, found in holders.items()
        if len(found) == len(listed[name]) == 1
    }


def _clock(match: re.Match[str]) -> datetime | None:
    try:
        return written_time(
            f"{match['day']} {match['hour']}:{match['minute']}{match['half'] or ''}"
        )
    except ValueError:
        return None
