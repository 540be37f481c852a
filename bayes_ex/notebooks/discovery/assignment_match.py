"""This tells whether a notebook is this assignment's, though others share cells and names."""

import ast
from typing import NamedTuple

from ..repair.cells import SubmittedCell
from ..repair.outline import Outline


class AssignmentMatch(NamedTuple):
    questions: int  # that the template has
    shared: int  # of those, how many the notebook has
    foreign: int  # checks and written answers in the notebook that are another assignment's
    text: float  # the share of the template's text that is there
    reworded: bool  # it has about as much text, but other text

    def is_ours(self, named: bool) -> bool:
        """Tell whether it is this assignment's. The right file name settles a close case."""
        if not self.questions:
            return named or self.text >= 0.5
        if self.foreign and self.foreign >= self.shared:
            return self.text >= 0.7 and self.shared > 0
        return 2 * self.shared > self.questions or (named and self.shared > 0) or self.text >= 0.7

    @property
    def score(self) -> float:
        return self.text + (self.shared - self.foreign) / max(self.questions, 1)


def assignment_match(cells: list[SubmittedCell], outline: Outline) -> AssignmentMatch:
    lines = {line for cell in cells for line in cell.lines}
    tags = {cell.grade_id for cell in cells}
    asked = [at for at, cell in enumerate(outline.cells) if cell.is_check or cell.is_manual]
    given = set().union(*(outline.released[at] for at in outline.given))
    text = _weight(given & lines) / max(_weight(given), 1)
    prose = {line for cell in cells if not cell.is_code for line in cell.lines} - outline.all_lines
    return AssignmentMatch(
        len(asked),
        sum(_has_question(at, cells, lines, tags, outline) for at in asked),
        _foreign(cells, outline),
        text,
        _weight(outline.prose & lines) < _weight(outline.prose) / 4
        and _weight(prose) > max(_weight(outline.prose) / 2, 200),
    )


def _weight(lines: set[str]) -> int:
    return sum(map(len, lines))


def _has_question(
    at: int, cells: list[SubmittedCell], lines: set[str], tags: set[str], outline: Outline
) -> bool:
    parts = outline.tests.get(at, [at])[-1:]
    for place in (at, *map(outline.prompt, parts)):
        if place is not None and not outline.cells[place].is_answer:
            own = set(outline.released[place])
            if 2 * _weight(own & lines) > _weight(own):
                return True
    names = set().union(*(outline.names.get(part, ()) for part in parts))
    if not names:
        return any(outline.cells[place].grade_id in tags for place in (at, *parts))
    mentions = (cell for cell in cells if any(name in cell.source for name in names))
    return any(names & cell.code.attempts for cell in mentions)


def _foreign(cells: list[SubmittedCell], outline: Outline) -> int:
    keyed = {cell.keyed for cell in outline.cells}
    checked = {
        call.args[0].value
        for cell in cells
        if "check(" in cell.source
        for called, call in cell.code.calls
        if called == "check" and call.args and isinstance(call.args[0], ast.Constant)
    }
    tests = {
        cell.grade_id
        for cell in cells
        if cell.grade_id and "assert" in cell.source and outline.all_lines.isdisjoint(cell.lines)
        if outline.by_grade_id.get(cell.grade_id) not in outline.answers
    }
    return len(checked - keyed) + len(tests)
