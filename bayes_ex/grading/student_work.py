"""This tells what is the student's own in a submission, and what their Jupyter showed them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..notebooks.repair import AlignedCell
from ..notebooks.repair.cells import Lines, SavedRun, lines_of, read_cells
from ..notebooks.template import SourceCell, Template
from .model_answers import has_model_answer


@dataclass(frozen=True)
class StudentWork:
    template: Template
    notebook: dict[str, Any]
    supplied: Mapping[str, bytes]  # the instructor's files
    editable: tuple[str, ...] = ()  # those of them that a student may replace

    def has_model_answer(self, check: SourceCell) -> bool:
        """Tell whether the source has an answer to set beside the student's."""
        return has_model_answer(self.template, check, self.editable)

    def wrote(self, line: str) -> bool:
        """Tell whether a line of a traceback is the student's. A test's lines are empty there."""
        return bool(line) and line not in self._instructors_lines

    def saved(self, cell: AlignedCell) -> SavedRun | None:
        """Return how a cell with just this text last ran for the student, if that was saved."""
        text = cell.origin.released if cell.origin and cell.origin.is_locked else cell.source
        return self._saved.get(lines_of(text))

    @cached_property
    def _saved(self) -> dict[Lines, SavedRun]:
        return {cell.lines: cell.saved for cell in read_cells(self.notebook) if cell.saved}

    @cached_property
    def _instructors_lines(self) -> set[str]:
        texts = [c.released if c.is_answer else c.source for c in self.template.cells]
        texts += [
            data.decode(errors="replace")
            for name, data in self.supplied.items()
            if name.endswith(".py")
        ]
        return {line.strip()[:500] for text in texts for line in text.splitlines()}
