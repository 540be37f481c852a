"""Canvas names files NAME[_LATE]_USER_ATTACHMENT_FILE, and gives no times or earlier attempts."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath

from ..gradebook.students import key
from .feedback_formats import FORMATS
from .system import Column, Person, Row, System, Upload, present
from .table import Table, cell_at, squeezed

ANONYMOUS = re.compile(r"(LATE_)?anon_([A-Za-z0-9]+)_(?:(\d+)_(.+)|((?:text|link)\.html))")
# A lookahead, so that every place where the two numbers could stand is found.
NUMBERS = re.compile(r"(?=(_LATE)?_(\d+)_(?:(\d+)_(.+)|((?:text|link)\.html))$)")


class Canvas(System):
    name = "Canvas"
    pattern = re.compile(r"(_\d+|anon_[A-Za-z0-9]+)_(\d+_[^/]+|(text|link)\.html)$")
    identity = (
        *("Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID"),
        *("Integration ID", "Root Account", "Section"),
    )
    mark_title = re.compile(r"(?s)(?P<title>.*\S)\s*\(\d+\)")
    excused = "EX"
    returning = (
        "Upload it with the assignment's Re-Upload Submissions. Canvas returns it under the name "
        "of the student's own file, so for a notebook it is a notebook, which Jupyter opens."
    )

    def uploads(self, files: Mapping[str, Path], known_ids: set[str]) -> dict[str, Upload]:
        names = {path: path.rpartition("/")[2] for path in files}
        readings = {path: _readings(name) for path, name in names.items()}
        certain = [len(found[0][2]) for found in readings.values() if len(found) == 1]
        digits = min([4, *certain])
        uploads = {}
        for path, name in names.items():
            if anonymous := ANONYMOUS.fullmatch(name):
                # These ids differ by case alone, which key() would lose.
                person = Person(f"anonymous:{anonymous[2]}", ids=(f"anon-{anonymous[2]}",))
                uploads[path] = _upload(person, f"anon_{anonymous[2]}", anonymous)
            elif match := _likeliest(readings[path], known_ids, digits):
                label, lms_id = name[: match.start()], key(self.name, match[2])
                person = Person(lms_id, keys=(lms_id,), ids=(f"{label}-{match[2]}",))
                # Canvas reads the first two numbers of a feedback file's name.
                start = re.sub(r"\d", "", label) or "student"
                uploads[path] = _upload(person, f"{start}_{match[2]}", match)
        return uploads

    def wrote(self, table: Table) -> bool:
        return bool(table.find("ID") and table.find("Student", "SIS Login ID"))

    def rows(self, table: Table) -> Iterator[Row]:
        for line in table.lines:
            if lms_id := key(self.name, table.cell(line, "ID")):
                family, _, given = table.cell(line, "Student").partition(",")
                if not table.find("Student"):
                    given, family = table.name(line)
                login = key("login", table.cell(line, "SIS Login ID"))
                keys = present(lms_id, login, key("number", table.cell(line, "SIS User ID")))
                label = f"{squeezed(family + given)}-{lms_id.partition(':')[2]}"
                yield Row(line, Person(lms_id, f"{given} {family}".strip(), keys, (label,)))

    def columns(self, table: Table) -> list[Column]:
        unowned = (line for line in table.lines if not table.cell(line, "ID"))
        points = next((line for line in unowned if "pointspossible" in map(squeezed, line)), [])
        return [replace(c, points=cell_at(points, c.index)) for c in super().columns(table)]

    def own_name(self, name: str) -> str:
        """Drop the number that Canvas adds to a name used before, as in helpers-1.py."""
        return re.sub(r"-(\d\d?|[0-9a-f-]{36})(?=\.(?!ipynb|zip)\w+$)", "", name)

    def feedback_files(
        self, reply: str, pages: Mapping[str, bytes], work: Path
    ) -> dict[str, bytes]:
        """Canvas renames the file after the student's own, so it has to be of the same kind."""
        suffix = min((_suffix(path.name) for path in work.glob("*")), key=_preference, default="")
        return {f"{reply}feedback{suffix}": FORMATS[suffix](pages)} if suffix in FORMATS else {}

    def reply(self, uploads: Iterable[Upload]) -> str:
        attached = [upload for upload in uploads if upload.reply]
        return min(attached, key=lambda u: _preference(_suffix(u.name))).reply if attached else ""


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _preference(suffix: str) -> int:
    return list(FORMATS).index(suffix) if suffix in FORMATS else len(FORMATS)


def _readings(name: str) -> list[re.Match[str]]:
    found = list(NUMBERS.finditer(name))
    # A name is in lower case, so LATE ends it. In the student's part it follows two long numbers.
    marked = [match for match in found if match[1]]
    if marked and all(len(m[2]) < 4 for m in found if m.start() < marked[0].start()):
        return marked[:1]
    return found


def _likeliest(
    found: list[re.Match[str]], known_ids: set[str], digits: int
) -> re.Match[str] | None:
    """Take the first numbers for the ids, unless they belong to a name such as team_3."""
    for match in found:
        if key("Canvas", match[2]) in known_ids or len(match[2]) >= digits or match is found[-1]:
            return match
    return None


def _upload(person: Person, start: str, match: re.Match[str]) -> Upload:
    late, _, attachment, name, typed = match.groups()
    return Upload(
        person,
        name or typed,
        position=attachment.zfill(20) if attachment else "",
        late=bool(late),
        reply=f"{start}_{attachment}_" if attachment else "",
    )
