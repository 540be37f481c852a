"""These calls show the notebooks among which a person may choose.

A file's name may give its author away, so the page knows a file by a digest of its path.
"""

from dataclasses import replace
from typing import Any

from ..digests import digest
from ..gradebook import Gradebook
from ..gradebook.assignments import registered
from ..gradebook.notebook_choices import ChoiceChange, choice_version, submitted_work
from ..gradebook.notebook_notes import Conflict, owner, read_sheet
from ..notebooks.discovery import Snapshot, identify
from ..pages import cells
from ..pages.formgrader_notebook import sanitise
from .desk import Desk


def _rivals(book: Gradebook, sheet: str) -> tuple[Snapshot, dict[str, Any]]:
    assignment, student = owner(book, sheet)
    work = submitted_work(book, assignment, student)
    found = identify(work, registered(book, assignment)).notebooks[read_sheet(book, sheet).name]
    return work, {digest(each.path): each for each in sorted(found.rivals, key=lambda c: c.path)}


def choices(book: Gradebook, sheet: str) -> list[dict[str, Any]]:
    """List the files, each with the change that chooses it. A lone notebook gives none."""
    work, rivals = _rivals(book, sheet)
    return [
        {
            "path": each.path,
            "chosen": each.path in work.chosen,
            "change": vars(ChoiceChange(sheet, choice_version(work), file)),
        }
        for file, each in rivals.items()
    ]


def with_path(book: Gradebook, change: ChoiceChange) -> ChoiceChange:
    return replace(change, path=_rival(book, change.id, change.path).path)


def as_handed_in(desk: Desk, id: str, file: str) -> dict[str, Any]:
    notebook = sanitise(_rival(desk.book, id, file).read.notebook, {})
    return {"name": "As handed in", "ids": [], "html": cells.cells(notebook["cells"])}


def _rival(book: Gradebook, sheet: str, file: str) -> Any:
    if not (found := _rivals(book, sheet)[1].get(file)):
        raise Conflict("The student's files have changed. Look at them again.")
    return found
