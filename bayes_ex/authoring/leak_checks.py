"""Finds the answers, hidden tests and mark schemes that students would get."""

import re
from collections.abc import Iterator, Mapping

from ..notebooks.assignment import Assignment
from ..notebooks.template import SourceCell, Template

MARKERS = re.compile(r"(BEGIN|END)[ _]+SOLUTION", re.IGNORECASE)
# Any of nbgrader's markers, also misspelt. Only capitals count where plain words could be meant.
CONCEALING = re.compile(
    r"(?:BEGIN|END)[ _-]*(?:SOLU|HIDD|MARK[ _-]*SCH)"
    r"|(?i:(?:#|==) *(?:begin|end)[ _-]*(?:solution|hidden[ _-]*test|mark[ _-]*scheme))"
)


def leaks(template: Template, files: Mapping[str, bytes]) -> Iterator[str]:
    """Yield each model answer whose text is also in the released cells or in `files`."""
    released = [cell.released for cell in template.cells]
    given = squeezed("\n".join([*released, *(f.decode(errors="replace") for f in files.values())]))
    for cell in template.cells:
        if cell.is_answer and len(answer := squeezed(concealed(cell))) >= 25 and answer in given:
            yield (
                f"`{cell.grade_id}`: the model answer also stands elsewhere in the release. "
                "Take it out."
            )


def unconcealed(assignment: Assignment) -> Iterator[str]:
    """Yield the answers, hidden tests and mark schemes that nbgrader would leave in a release."""
    for template in assignment.templates:
        for index, cell in enumerate(template.cells):
            if found := CONCEALING.search(cell.released):
                subject = f"`{cell.grade_id}`" if cell.grade_id else f"Cell {index + 1}"
                yield f"{subject}: students would see the text at {found[0]!r}. Fix that marker."
    # Such as an editor's backup of the notebook, or an export of it.
    for path, content in assignment.files.items():
        if re.search(rb"(BEGIN|END) (SOLUTION|HIDDEN TESTS|MARK SCHEME)", content):
            yield f"{path} holds answers or tests, and students would get it. Move it elsewhere."


def concealed(cell: SourceCell) -> str:
    """Return the lines of the model answer that the release leaves out."""
    shown = set(cell.released.splitlines())
    lines = without_markers(cell.source).splitlines()
    return "\n".join(line for line in lines if line not in shown)


def squeezed(text: str) -> str:
    """Remove comments and white space, which a copy may have lost."""
    return "".join(re.sub(r"(?m)(^|\s)# .*$", "", text).split())


def without_markers(code: str) -> str:
    """Remove nbgrader's solution markers from a cell's `code`."""
    return "\n".join(line for line in code.splitlines() if not MARKERS.search(line))
