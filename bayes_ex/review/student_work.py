"""The desk shows a student's work as it was last graded, from the autograded notebook."""

from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from ..digests import digest
from ..errors import UserError
from ..gradebook import Gradebook
from ..gradebook.extensions import extensions
from ..gradebook.freshness import outdated
from ..gradebook.graded_answers import GradedAnswer, executed_cells
from ..gradebook.notebook_notes import owner, read_sheet
from ..notebooks.python_code import analyse
from ..pages import cells
from ..pages.questions import NumberedQuestion
from ..results import Status
from .answer_groups import normalised
from .desk import Desk
from .fragments import render
from .viewer import Viewer


@dataclass(frozen=True)
class Content:
    digest: str  # equal for answers that a TA need read only once
    text: str = ""  # by which written answers are ordered


def _own(question: NumberedQuestion, graded: GradedAnswer, executed: list[Any]) -> list[Any]:
    result = graded.result
    own = [executed[index] for index in result.cells if index < len(executed)]
    if own or not result.answer:
        return own
    return [
        {"cell_type": (question.answers or [question.cell])[-1].cell_type, "source": result.answer}
    ]


def content(question: NumberedQuestion, graded: GradedAnswer) -> Content:
    result = graded.result
    if graded.flags or question.is_task or result.status == Status.UNDECIDED:
        return Content(digest(graded.id, result, graded.flags))
    if question.cell.is_check or result.status == Status.UNANSWERED:
        return Content(digest(replace(result, cells=())))
    try:
        written = _written(
            graded.notebook, graded.notebook.stat().st_mtime_ns, result.cells, result.answer
        )
    except FileNotFoundError:
        return Content(digest(graded.id, result))
    # The same words may be right for one student's numbers and wrong for another's.
    return replace(written, digest=digest(written.digest, result.numbers, result.model))


@lru_cache(maxsize=20_000)
def _written(path: Path, _modified: int, places: tuple[int, ...], text: str) -> Content:
    executed = executed_cells(path)
    own = [executed[index] for index in places if index < len(executed)]
    if not own:
        return Content(digest(str(path), text))
    # Markdown that was turned into HTML has its pictures in its source.
    shown = digest(
        [
            (
                cell["cell_type"],
                cell.get("attachments"),
                [_apart_from_count(output) for output in cell.get("outputs", ())],
                cell["source"] if "<img" in cell["source"] else "",
            )
            for cell in own
        ]
    )
    is_prose = all(cell["cell_type"] == "markdown" for cell in own)
    text = normalised(text) if is_prose else text.strip()
    return Content(digest(text, shown), text)


def _apart_from_count(output: dict[str, Any]) -> Any:
    """Matplotlib prints the address in memory of whatever a cell's last line returns."""
    data = output.get("data", {})
    if data.keys() == {"text/plain"} and data["text/plain"].lstrip("[").startswith("<matplotlib."):
        return None
    return {name: value for name, value in output.items() if name != "execution_count"}


def show(
    question: NumberedQuestion, graded: GradedAnswer, viewer: Viewer, *, with_flags: bool = True
) -> str:
    executed = executed_cells(graded.notebook)
    result = graded.result
    disputed = any(flag.question for flag in graded.flags)
    return render(
        "work.html",
        result=result,
        automatic=question.cell.is_check,
        flags=graded.flags if with_flags else [],
        mask=viewer.mask(graded.student, graded.student_name),
        own=cells.cells(executed if question.is_task else _own(question, graded, executed)),
        model=cells.cells(question.model_answer_for(result) if result.model else ()),
        rivals=_rivals(question, graded, executed) if disputed else [],
    )


def _rivals(question: NumberedQuestion, graded: GradedAnswer, executed: list[Any]) -> list[Any]:
    """Render each cell that sets the answer, in running order, with None for the check."""
    keyed = question.cell.keyed
    names = (
        {keyed} if keyed else set().union(*(analyse(c.source).assigns for c in question.answers))
    )
    found: list[Any] = []
    for index, cell in enumerate(executed):
        marks = cell.get("metadata", {}).get("nbgrader", {})
        if question.cell.is_check and marks.get("grade_id") == question.id:
            found.append(None)
        elif index in graded.result.cells or (
            cell["cell_type"] == "code"
            and (marks.get("solution") or not marks)
            and names & ((code := analyse(cell["source"])).writes | code.attempts)
        ):
            found.append(cells.cell(cell))
    return found if len(list(filter(None, found))) > 1 else []


def whole_notebook(desk: Desk, id: str) -> dict[str, Any]:
    assignment, student = owner(desk.book, id)
    name = read_sheet(desk.book, id).name
    executed = executed_cells(
        desk.course.folder("autograded", assignment, student) / f"{name}.ipynb"
    )
    ids = [cell.get("metadata", {}).get("nbgrader", {}).get("grade_id") for cell in executed]
    return {"name": f"{name}.ipynb", "ids": ids, "html": cells.cells(executed)}


def to_grade(book: Gradebook, assignment: str) -> list[str]:
    """Return the students whose marks may not be on their latest work, but for the excused."""
    excused = {who for who, given in extensions(book, assignment).items() if given.excused}
    try:
        return [student for student in outdated(book, assignment) if student not in excused]
    except UserError:  # `grade` reports a faulty key or setting, and marking can go on
        return []
