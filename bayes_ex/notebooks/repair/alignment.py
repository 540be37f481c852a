"""Alignment takes the steps of repair in their order, and hands the result on to grading."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from ...results import Flag
from ...terminal import listed
from ..template import SourceCell, Template
from .answer_cells import AnswerCells
from .boundaries import restore_boundaries
from .cell_matches import match
from .cell_types import restore_types
from .cells import Cells, Repair, SubmittedCell, is_students_text, read_cells
from .outline import Outline, outline_of
from .run_order import as_assigned, as_submitted

Places = dict[str, tuple[int, ...]]  # from a question's grade_id to indices of `Aligned.cells`
NO_QUESTION = (
    "The notebook lacks this question. It may come from an earlier release.",
    "Ask the student for an answer, or give the question a mark yourself.",
)
NO_ANSWER_CELL = (
    "The cell for this answer is gone, and no other was found to hold it.",
    "Look through the notebook for it, and mark it.",
)


@dataclass(frozen=True)
class AlignedCell:
    cell_type: str
    source: str
    attachments: dict[str, Any] = field(default_factory=dict)
    origin: SourceCell | None = None

    @cached_property
    def is_students(self) -> bool:
        return is_students_text(self.source, self.origin)


@dataclass(frozen=True)
class Aligned:
    """A notebook that has each of the template's nbgrader cells once, in running order."""

    cells: tuple[AlignedCell, ...]
    repairs: tuple[str, ...]
    flags: tuple[Flag, ...]
    answers: Places  # for every question, the cells that hold the student's answer
    untouched: frozenset[str]  # still the stub or empty, with nothing added
    absent: frozenset[str]  # not in the notebook at all; flagged, and not counted as untouched
    rivals: Places  # differing copies of the answer cell: flagged if they earn other marks
    reuses: Places  # other cells that give the name a value: flagged if they earn more
    # These two are only worked out for a notebook that loses marks.
    suspicions: Callable[[str], Iterable[Flag]] = lambda _: ()  # by a check's grade_id
    reordered: Callable[[], "Aligned | None"] = lambda: None  # in the assignment's order

    @cached_property
    def index_of(self) -> dict[str, int]:
        """The index of each of the template's nbgrader cells, by its grade_id."""
        return {c.origin.grade_id: index for index, c in enumerate(self.cells) if c.origin}

    def text_of(self, question: str) -> str:
        return "\n\n".join(self.cells[index].source for index in self.answers.get(question, ()))


def align(template: Template, notebook: dict[str, Any]) -> Aligned:
    """Align a notebook to its template, keeping the order in which it was submitted."""
    outline = outline_of(template)
    cells = restore_boundaries(read_cells(notebook), outline)
    cells = match(restore_types(cells, outline), outline)
    submitted = as_submitted(cells, outline)

    def reordered() -> Aligned | None:
        assigned = as_assigned(cells, outline)
        differs = _program(assigned) != _program(submitted)
        return _aligned(assigned, outline) if differs else None

    return replace(_aligned(submitted, outline), reordered=reordered)


def _program(cells: Cells) -> list[str]:
    return [cell.source for cell in cells if cell.is_code]


def _aligned(cells: Cells, outline: Outline) -> Aligned:
    view = AnswerCells(cells, outline)
    answers, rivals, reuses = {}, {}, {}
    untouched, absent, flags = set(), set(), []
    for at, question in enumerate(outline.cells):
        if not (question.is_check or question.is_manual):
            continue
        name, parts = question.grade_id, outline.tests.get(at, [at])
        work = [cell for part in parts for cell in view.work(part)]
        frames = [view.matched[part] for part in parts if outline.cells[part].is_answer]
        answers[name] = view.places(work + frames if question.is_manual or not work else work)
        if question.is_check:
            rivals[name], reuses[name] = map(view.places, view.alternatives(at))
        is_gone = bool(parts) and view.is_restored(at) and not view.work(parts[-1])
        if is_gone and not view.is_asked(parts[-1]):
            absent.add(name)
            flags.append(Flag(*NO_QUESTION, name))
        elif is_gone and question.is_answer:
            flags.append(Flag(*NO_ANSWER_CELL, name))
        elif parts and not work:
            untouched.add(name)
    return Aligned(
        tuple(_finished(cell, outline) for cell in cells),
        tuple(_repairs(cells, outline)),
        tuple(flags),
        answers,
        frozenset(untouched),
        frozenset(absent),
        {name: found for name, found in rivals.items() if found},
        {name: found for name, found in reuses.items() if found},
        lambda name: view.suspicions(outline.by_grade_id[name]),
    )


def _finished(cell: SubmittedCell, outline: Outline) -> AlignedCell:
    origin = None if cell.origin is None else outline.cells[cell.origin]
    source = origin.source if origin and origin.is_locked else cell.source
    return AlignedCell(cell.cell_type, source, {} if cell.is_code else cell.attachments, origin)


def _repairs(cells: Cells, outline: Outline) -> Iterator[str]:
    """List the repairs that can move a mark, which those to the assignment's text cannot."""
    marked = [c for c in cells if c.repairs and (c.is_code or c.origin in outline.asked)]
    for repair in Repair:
        labels = dict.fromkeys(outline.label(c.origin) for c in marked if repair in c.repairs)
        if labels:
            yield repair.value.format(listed(list(labels)))
