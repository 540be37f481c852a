"""A submitted notebook is read into cells, each of which records the repairs that it undergoes."""

from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property
from typing import Any, Self

from ...kit.versions import HEADING as VERSIONS
from ..kit_cell import without_kit
from ..python_code import Code, analyse
from ..template import SourceCell

Lines = tuple[str, ...]


class Repair(Enum):
    """Each value is the sentence that the student and the TA read, with a place for the cells."""

    RECOGNISED = "Cells had lost their nbgrader metadata, and were recognised without it: {}."
    JOINED = "Cells that had been split were joined again: {}."
    SEPARATED = "Cells that had been merged were separated: {}."
    REVERTED = "Read-only cells had been changed, and were put back as released: {}."
    KEPT = "What was typed into a read-only cell is kept in a cell of its own, next to {}."
    DISABLED = "Changed lines of a read-only cell are kept, but were not run: see below {}."
    DEDUPLICATED = "Extra copies of cells were left out: {}."
    RETYPED = "Cells of the wrong type were changed back: {}."
    RESTORED = "Missing cells were put back: {}."
    REORDERED = "Cells were put back in the order of the assignment: {}."
    POSTPONED = "Cells were run later, after the cells that define what they use: {}."
    HELPER_FIRST = "A function was defined below its use, and was moved above it: {}."
    STUB_FIRST = "An empty answer cell was moved above the cell that holds the answer: {}."
    CHECK_MOVED = "The answer is in a later cell, so the check was moved below it: {}."


def lines_of(source: str) -> Lines:
    """Return the text without what editors change unasked: blank lines and trailing spaces."""
    return tuple(filter(None, map(str.rstrip, source.split("\n"))))


def is_students_text(source: str, origin: SourceCell | None) -> bool:
    """Tell whether a cell is new, an answer, or an unlocked one that the student has changed."""
    if origin is None or origin.is_answer:
        return True
    if origin.is_locked or source == origin.released:
        return False
    return lines_of(source) != lines_of(origin.released)


@dataclass(frozen=True)
class SavedRun:
    """How a cell last ran in the student's own Jupyter. It can raise a flag, but never a mark."""

    count: int  # its place in the order of running; Colab often leaves it out, which gives 0
    errors: str  # the name and the message of each
    printed: str = ""  # the start of its output, if that is the student's numbers or versions


@dataclass(frozen=True, eq=False)
class SubmittedCell:
    cell_type: str
    source: str
    attachments: dict[str, Any] = field(default_factory=dict)
    grade_id: str = ""
    id: str = ""
    saved: SavedRun | None = None
    origin: int | None = None  # the position of the template cell that it is matched to
    repairs: frozenset[Repair] = frozenset()

    @property
    def is_code(self) -> bool:
        return self.cell_type == "code"

    @cached_property
    def lines(self) -> Lines:
        return lines_of(self.source)

    @property
    def content(self) -> tuple[Lines, tuple[str, ...]]:
        """Its text and its pictures. Jupyter may give every pasted picture the same name."""
        bundles = self.attachments.values()
        return self.lines, tuple(data for bundle in bundles for data in bundle.values())

    @cached_property
    def code(self) -> Code:
        """What the cell does when the notebook runs, which for a text cell is nothing."""
        return analyse(self.source if self.is_code else "")

    def repaired(self, *repairs: Repair, **changes: Any) -> Self:
        return replace(self, repairs=self.repairs.union(repairs), **changes)

    def piece(self, source: str, *repairs: Repair, **changes: Any) -> Self:
        """Return a part of this cell, without its ids."""
        blank = {"grade_id": "", "id": "", "origin": None, "source": source.strip("\n")}
        return self.repaired(*repairs, **blank | changes)


Cells = list[SubmittedCell]


def read_cells(notebook: dict[str, Any]) -> list[SubmittedCell]:
    """Read a notebook's cells. Whatever has the wrong shape counts as not there."""
    cells = notebook.get("cells")
    found = [_read(cell) for cell in cells if isinstance(cell, dict)] if type(cells) is list else []
    # Grading brings its own kit, so a self-contained notebook's is dropped before anything sees it.
    return [
        cell if own == cell.source else replace(cell, source=own)
        for cell in found
        if (own := without_kit(cell.source)) or not cell.source
    ]


def _read(cell: dict[str, Any]) -> SubmittedCell:
    metadata = _mapping(cell.get("metadata"))
    cell_type = cell.get("cell_type")
    return SubmittedCell(
        cell_type if cell_type in ("code", "markdown") else "raw",
        _text(cell.get("source")).replace("\r\n", "\n").replace("\r", "\n"),
        {
            _text(name): {_text(kind): _text(data) for kind, data in _mapping(bundle).items()}
            for name, bundle in _mapping(cell.get("attachments")).items()
        },
        _text(_mapping(metadata.get("nbgrader")).get("grade_id")),
        _text(cell.get("id") or metadata.get("id")),  # Colab keeps it in the metadata
        _saved(cell) if cell_type == "code" else None,
    )


def _saved(cell: dict[str, Any]) -> SavedRun | None:
    count, outputs = cell.get("execution_count"), cell.get("outputs")
    count, outputs = count if type(count) is int else 0, outputs if type(outputs) is list else []
    errors = (each for each in map(_mapping, outputs) if each.get("output_type") == "error")
    text = "".join(f"{_text(e.get('ename'))}: {_text(e.get('evalue'))[:200]}\n" for e in errors)
    printed = "".join(_text(_mapping(each).get("text"))[:2000] for each in outputs[:5])
    kept = printed[:2000] if printed.startswith(("Your numbers", VERSIONS)) else ""
    return SavedRun(count, text, kept) if count or outputs else None


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _text(value: object) -> str:
    if isinstance(value, list):
        value = "".join([part for part in value if isinstance(part, str)])
    elif not isinstance(value, str):
        return ""
    # JSON can spell half a character, which no file or database would take.
    return value if value.isascii() else value.encode(errors="replace").decode()
