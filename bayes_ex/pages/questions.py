"""A template's questions get the number, title and prompt that pages show for them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..notebooks.template import SourceCell, Template, once_per_template
from ..results import Result
from .pictures import Pictures, data_url

PASTED = re.compile(r"""attachment:[^\s)"'>]+""")
HEADING = re.compile(r"^ {0,3}#{1,6}[ \t]+(.+?)[ \t#]*$|^```[\s\S]*?^```", re.MULTILINE)
NUMBER = re.compile(r"(?:question|problem|exercise)\s+(\d[\w.]*?)[:.]?(?:\s+|$)", re.IGNORECASE)
POINTS = re.compile(r"\s*[(\[][\d.]+ (?:points?|pts?|marks?)[)\]]$", re.IGNORECASE)
RULE = re.compile(r"\A\s*---+\s*\n|\n\s*---+\s*\Z|\A\s*---+\s*\Z")
MARKER = re.compile(r"^.*(?:BEGIN|END) (?:SOLUTION|HIDDEN TESTS|MARK SCHEME).*\n?", re.MULTILINE)


@dataclass(frozen=True)
class NumberedQuestion:
    """A numbered question is a graded cell with the heading, prompt and answers that precede it."""

    cell: SourceCell  # the one that carries the points
    number: str
    title: str  # plain text with `code` and $mathematics$
    prompt: str  # Markdown as it was released, without the heading
    answers: tuple[SourceCell, ...]  # none for a task
    continues: bool = False  # one more test of the answer before

    @property
    def id(self) -> str:
        return self.cell.grade_id

    @property
    def cell_ids(self) -> list[str]:
        """The grade_ids of the cells that may hold a comment on it."""
        return [cell.grade_id for cell in (*self.answers, self.cell)]

    @property
    def is_task(self) -> bool:
        return self.cell.is_manual and not self.answers

    @property
    def visible_test(self) -> str:
        """This is the part of an ordinary nbgrader test that students were given."""
        return self.cell.released.strip() if self.cell.is_check and not self.cell.keyed else ""

    @property
    def model_answer(self) -> list[dict[str, str]]:
        """These cells hold the solution, any hidden tests and a task's mark scheme."""
        cells = [] if self.continues else [*self.answers]
        if not self.cell.is_answer and not self.cell.keyed:
            cells.append(self.cell)
        return [{"cell_type": c.cell_type, "source": MARKER.sub("", c.source)} for c in cells]

    def model_answer_for(self, result: Result) -> list[dict[str, str]]:
        """Return the model answer for the numbers of the student whose `result` this is."""
        if not (result.model and self.answers):
            return self.model_answer
        return [{"cell_type": self.answers[-1].cell_type, "source": MARKER.sub("", result.model)}]


@once_per_template
def questions(template: Template) -> Sequence[NumberedQuestion]:
    found: list[NumberedQuestion] = []
    for place, (cell, before) in enumerate(_graded_cells(template), 1):
        answers = (cell,) if cell.is_answer else tuple(c for c in before if c.is_answer)
        if cell.keyed:
            answers = tuple(c for c in template.cells if c.grade_id == cell.keyed) or answers
        heading, prompt = _last_section([*before, cell])
        if cell.is_check and not answers and found and found[-1].answers:
            title = heading or f"Further test `{cell.grade_id}`"
            found.append(NumberedQuestion(cell, str(place), title, prompt, found[-1].answers, True))
            continue
        numbered = NUMBER.match(heading)
        title = heading[numbered.end() :] if numbered else heading
        name = f"`{(answers[-1] if answers else cell).grade_id}`"
        number = numbered[1] if numbered else str(place)
        found.append(NumberedQuestion(cell, number, title or name, prompt, answers))
    return found


def _graded_cells(template: Template) -> Iterator[tuple[SourceCell, list[SourceCell]]]:
    """Yield each cell that carries points, with the cells since the last such cell."""
    before: list[SourceCell] = []
    for cell in template.cells:
        if cell.is_check or cell.is_manual:
            yield cell, before
            before = []
        else:
            before.append(cell)


def _last_section(cells: Sequence[SourceCell]) -> tuple[str, str]:
    """Return the last heading in the instructor's prose, and the text below it."""
    prose = (
        _with_inline_pictures(c) for c in cells if c.cell_type == "markdown" and not c.is_answer
    )
    text = "\n\n".join(RULE.sub("", each) for each in prose)
    headings = [heading for heading in HEADING.finditer(text) if heading[1]]
    if not headings:
        return "", text.strip()
    last = ([h for h in headings if NUMBER.match(h[1])] or headings)[-1]
    return POINTS.sub("", last[1].replace("**", "")), text[last.end() :].strip()


def _with_inline_pictures(cell: SourceCell) -> str:
    """Put a cell's attachments into its text, since two cells may use one name for theirs."""
    pictures = Pictures()
    pictures.attachments = cell.attachments
    return PASTED.sub(
        lambda link: data_url(found) if (found := pictures.find(link[0])) else link[0],
        cell.released,
    )


@once_per_template
def title(template: Template) -> str:
    """Return the notebook's top heading, or else its name."""
    prose = (c.released for c in template.cells if c.cell_type == "markdown" and not c.is_answer)
    heading = re.search(r"^# +(.+)", next(prose, ""), re.MULTILINE)
    return heading[1].strip("#* ") if heading else template.name
