"""Blackboard names files TITLE_USERNAME_attempt_TIME_FILE, and adds a receipt to each attempt."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import pairwise
from pathlib import Path

from ..gradebook.students import key, value_of
from .system import Column, Person, Row, System, Upload, present
from .table import Table


@dataclass(frozen=True)
class Receipt:
    """Blackboard adds this text file to each attempt."""

    name: str
    username: str
    files: dict[str, str]  # the student's own name for each stored one

    @classmethod
    def read(cls, path: Path) -> "Receipt | None":
        from bs4.dammit import UnicodeDammit

        text = UnicodeDammit(path.read_bytes() or b" ", user_encodings=["utf-8", "windows-1252"])
        # The labels are translated, so only what follows them is read.
        lines = present(*map(str.strip, (text.unicode_markup or "").splitlines()))
        values = [re.split("[:：]", line, maxsplit=1)[-1].strip() for line in lines]
        if not (who := re.fullmatch(r"(.*)\(([^()]+)\)", values[0][:500] if values else "")):
            return None
        return cls(who[1].strip(), who[2], {stored: own for own, stored in pairwise(values)})


class Blackboard(System):
    name = "Blackboard"
    pattern = re.compile(
        r"(?:^|/)(?P<stored>(?P<start>[^/]+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})"
        r"(?:\.txt|_(?P<file>.+)))$"
    )
    identity = ("Last Name", "First Name", "Username", "Student ID")
    mark_title = re.compile(
        r"(?s)(?P<title>.*?)\s*(?:\[[^\[\]\d]*(?P<points>[^\[\]]*)\])?\s*\|\s*\d+"
    )
    returning = "Blackboard takes no zip of feedback: attach each page to its student's attempt."

    def uploads(self, files: Mapping[str, Path], known_ids: set[str]) -> dict[str, Upload]:
        matches = {path: match for path in files if (match := self.pattern.search(path))}
        receipts = {
            (match["start"], match["time"]): receipt
            for path, match in matches.items()
            if not match["file"] and (receipt := Receipt.read(files[path]))
        }
        known_ids = known_ids | {key("login", receipt.username) for receipt in receipts.values()}
        names = {start: receipt.name for (start, _), receipt in receipts.items()}
        title = _title({match["start"] for match in matches.values()}, known_ids)
        uploads = {}
        for path, match in matches.items():
            start, time = match["start"], match["time"]
            if not title or not start.startswith(title):
                continue
            receipt = receipts.get((start, time))
            name = match["file"] or ""
            if receipt and name:
                name = receipt.files.get(match["stored"], name)
            person = _person(start.removeprefix(title), names.get(start, ""))
            with suppress(ValueError):
                clock = datetime.strptime(time, "%Y-%m-%d-%H-%M-%S")
                reply = f"{start}_attempt_{time}_"
                uploads[path] = Upload(person, name, clock.isoformat(), time, clock, reply=reply)
        return uploads

    def wrote(self, table: Table) -> bool:
        own = self.columns(table) or table.find("Student ID", "Last Access")
        return bool(own and table.find("Username"))

    def columns(self, table: Table) -> list[Column]:
        return [_as_displayed(column) for column in super().columns(table)]

    def rows(self, table: Table) -> Iterator[Row]:
        for line in table.lines:
            if username := table.cell(line, "Username"):
                number = key("number", table.cell(line, "Student ID"))
                yield Row(line, _person(username, " ".join(table.name(line)).strip(), number))


def _as_displayed(column: Column) -> Column:
    """Read the word after the points. An unknown one stays there, so the points are asked for."""
    points, _, display = column.points.strip().partition(" ")
    if display.casefold() in ("percentage", "letter", "text", "complete/incomplete"):
        refusal = f"is shown as {display}. In Blackboard, set its primary display to Score"
        return replace(column, refusal=refusal)
    return replace(column, points=points) if display.casefold() == "score" else column


def _person(username: str, name: str, number: str = "") -> Person:
    lms_id = key("login", username)
    return Person(lms_id, name, present(lms_id, number), (value_of(lms_id),))


def _title(starts: set[str], known_ids: set[str]) -> str:
    """Find the title. It and usernames both hold underscores, so known usernames decide."""
    cuts = [
        (start[: cut.end()], start[cut.end() :])
        for start in sorted(starts)
        for cut in re.finditer("_(?=.)", start)
    ]
    known = Counter(title for title, username in cuts if key("login", username) in known_ids)
    shared = Counter(title for title, _ in cuts)
    if known:
        return max(known, key=lambda title: (known[title], shared[title], -len(title)))
    if len(starts) == 1 and len(cuts) != 1:
        return ""
    return max(shared, key=lambda title: (shared[title], len(title)), default="")
