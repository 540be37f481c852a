"""A grade sheet is read as an LMS exported it, or as a spreadsheet has saved it since."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from ..errors import UserError
from .blackboard import Blackboard
from .brightspace import Brightspace
from .canvas import Canvas
from .moodle import Moodle
from .system import Column, Row, System
from .table import Table, read_table, squeezed

# From the most particular file names to the least.
SYSTEMS: tuple[System, ...] = (Brightspace(), Blackboard(), Moodle(), Canvas())


@dataclass(frozen=True)
class GradeSheet:
    name: str
    system: System
    table: Table
    rows: list[Row]

    @classmethod
    def read(cls, path: Path) -> "GradeSheet":
        # Moodle last, as it may have to be told by its shape.
        systems = sorted(SYSTEMS, key=lambda system: isinstance(system, Moodle))
        if found := read_table(path, lambda top: next((s for s in systems if s.wrote(top)), None)):
            system, table = found
            return cls(str(path), system, table, _distinct(list(system.rows(table))))
        raise UserError(
            f"{path} has no header of a grade sheet: Student and ID (Canvas), Identifier and Grade "
            "(Moodle's grading worksheet), or Username or OrgDefinedId with a grade column "
            "(Blackboard, Brightspace). Export it from the LMS again."
        )

    def column(self, assignment: str, chosen: str | None) -> Column:
        columns, header = self.system.columns(self.table), self.table.titles
        if not columns:
            raise UserError(
                f"{self.name} has no column for marks. Give the assignment points in "
                f"{self.system.name}, and export the sheet again."
            )
        if chosen is None:
            found = _named(columns, assignment)
        else:
            found = [c for c in columns if squeezed(header[c.index]) == squeezed(chosen)]
            found = found or [c for c in columns if squeezed(c.title) == squeezed(chosen)]
        if len(found) != 1:
            choices = ", ".join(f'"{header[column.index]}"' for column in found or columns)
            raise UserError(
                f"Cannot tell which column of {self.name} is {chosen or assignment}. "
                f"Give --column with one of: {choices}."
            )
        return found[0]

    @property
    def decimal_mark(self) -> str:
        points = [column.points for column in self.system.columns(self.table)]
        cells = (cell for line in self.table.lines for cell in line)
        for cell in (*points, *cells):
            if match := re.fullmatch(r"\d+([.,])\d\d?", cell.strip()):
                return match[1]
        return "," if self.table.delimiter == ";" else "."


def _distinct(rows: list[Row]) -> list[Row]:
    """Drop each id that two people have, such as "n/a" or one that Excel rounded."""
    holders = defaultdict(set)
    for row in rows:
        for key in row.person.keys:
            holders[key].add(row.person.lms_id)
    own = (tuple(key for key in row.person.keys if len(holders[key]) == 1) for row in rows)
    return [
        replace(row, person=replace(row.person, keys=keys))
        for row, keys in zip(rows, own, strict=True)
    ]


def _words(title: str) -> list[str]:
    text = re.sub(r"problem[\W_]*set", "ps", title.casefold())
    return [word.lstrip("0") or "0" for word in re.findall(r"\d+|[^\W\d_]+", text)]


def _named(columns: list[Column], assignment: str) -> list[Column]:
    """Find ps4_grid as "PS4 grid", "Problem Set 4", or a lone column with no other number."""
    own = _words(assignment)
    numbers = [word for word in own if word.isdigit()]
    short = own[: own.index(numbers[0]) + 1] if numbers else own
    titles = {column: _words(column.title) for column in columns}
    alone = len(columns) == 1
    return (
        [c for c, words in titles.items() if words == own]
        or [c for c, words in titles.items() if words[: len(short)] == short]
        or [
            c
            for c, words in titles.items()
            if alone and {*filter(str.isdigit, words)} <= {*numbers}
        ]
    )
