"""Each learning-management system describes its download and its grade sheet in these terms."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from ..gradebook.students import value_of
from .table import Table


@dataclass(frozen=True)
class Person:
    """A person is someone in a download or a grade sheet, as the LMS knows them."""

    lms_id: str  # the key by which the LMS knows them in this assignment
    name: str = ""
    keys: tuple[str, ...] = ()  # those that hold across assignments
    ids: tuple[str, ...] = ()  # what their student id may be made from, best first
    is_listed: bool = False  # in a sheet of the whole class, which would show a namesake


@dataclass(frozen=True)
class Upload:
    """An upload is one file of a download."""

    person: Person
    name: str  # as the student called it; empty for a receipt
    position: str = ""  # sorts a student's attempts
    attempt: str = ""  # equal for files that were handed in together
    clock: datetime | None = None  # local time, with no zone
    late: bool | None = None
    reply: str = ""  # how the name of a feedback file has to start


@dataclass(frozen=True, eq=False)
class Row:
    """A row is one student of a grade sheet."""

    line: list[str]
    person: Person
    spellings: tuple[str, ...] = ()  # of the name, in each order that a download may use
    group: str = ""
    handed_in: str = ""
    extended: str = ""  # the end of an extension that was granted in the LMS
    due: str = ""  # their own due date, where the sheet gives one
    draft: bool = False
    locked: bool = False  # the LMS will not change this grade

    @property
    def shown(self) -> str:
        own = value_of(self.person.lms_id)
        return f"{self.person.name} ({own})" if self.person.name else own


@dataclass(frozen=True)
class Column:
    """This column of a grade sheet takes marks."""

    index: int
    title: str
    points: str  # as written; empty if the sheet does not say
    refusal: str = ""  # why it takes no number of points, and what to do


def present(*keys: str) -> tuple[str, ...]:
    return tuple(filter(None, keys))


class System(ABC):
    """A system knows one LMS's formats for its download, its grade sheet and its feedback."""

    name: str
    pattern: re.Pattern[str]  # finds its own files in a download
    extras: tuple[str, ...] = ()  # the files that it adds to a download
    identity: tuple[str, ...]  # the columns of its sheet that say who is who, or that it requires
    mark_title: re.Pattern[str]  # reads a title and any points from a column that takes marks
    links_by_name = False  # whether a name is all that its download has in common with the rest
    sheet_has_ids = True  # whether its sheet has the ids that its download has
    namesakes = ""  # what the instructor can do about two students of one name
    sheet_advice = "Check that it is this course's."  # for a sheet that has none of the students
    excused = ""  # how its sheet marks an excused student
    returning: str  # what the instructor does with the feedback archive

    @abstractmethod
    def uploads(self, files: Mapping[str, Path], known_ids: set[str]) -> dict[str, Upload]:
        """Say whose each file is."""

    @abstractmethod
    def wrote(self, table: Table) -> bool:
        """Tell whether this is the header of its grade sheet."""

    @abstractmethod
    def rows(self, table: Table) -> Iterator[Row]: ...

    def columns(self, table: Table) -> list[Column]:
        return [
            Column(index, match["title"], match.groupdict().get("points") or "")
            for index, title in enumerate(table.titles)
            if (match := self.mark_title.fullmatch(title))
        ]

    def identity_columns(self, table: Table) -> list[int]:
        return table.find(*self.identity)

    def match_rows(self, rows: list[Row], people: Mapping[str, str]) -> dict[Row, str]:
        """Return the LMS id of each row that is among `people`, a name for each id."""
        return {row: row.person.lms_id for row in rows if row.person.lms_id in people}

    def own_name(self, name: str) -> str:
        """Return what the student called a file, if the LMS may have added to its name."""
        return name

    def feedback_files(
        self, reply: str, pages: Mapping[str, bytes], work: Path
    ) -> dict[str, bytes]:
        """Return what hands a student their page for each notebook. `work` is their folder."""
        return {f"{reply}{notebook}-feedback.html": page for notebook, page in pages.items()}

    def reply(self, uploads: Iterable[Upload]) -> str:
        """Return how the name of a feedback file has to start, for one attempt's files."""
        return max(uploads, key=lambda upload: upload.position).reply
