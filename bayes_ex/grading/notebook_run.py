"""An aligned notebook is run here: each cell once, with each check in its place."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from ..notebooks.python_code import analyse
from ..notebooks.repair import Aligned, AlignedCell
from ..notebooks.template import SourceCell
from ..questions import Case, Key
from ..sandbox import Cell, CellResult, Probe
from .working_folder import WorkingFolder

# The model answer runs in a copy of the names, so that its own variables replace no student's.
MODEL_ANSWER = (
    "{name} = (lambda names: exec(get_ipython().transform_cell({source!r}), names)"
    " or names[{name!r}])(globals().copy())"
)


@dataclass(frozen=True)
class NotebookRun:
    aligned: Aligned
    cases: Mapping[str, list[Case]]  # by the check's grade_id, as are the next two
    check_steps: Mapping[str, Cell | Probe]
    checks: Mapping[str, Any]  # what each check found
    cells: Mapping[int, CellResult]
    execute: WorkingFolder  # runs steps in a fresh process

    def place(self, question: SourceCell) -> int:
        return self.aligned.index_of[question.grade_id]

    def above(self, question: SourceCell) -> dict[int, AlignedCell]:
        """Return the cells that ran before a question's own."""
        end = self.place(question)
        return {index: self.aligned.cells[index] for index in self.cells if index < end}

    def own_cells(self, question: SourceCell) -> list[CellResult]:
        """Return how the cells that hold the student's answer ran."""
        places = self.aligned.answers.get(question.grade_id, ())
        return [self.cells[index] for index in places if index in self.cells]

    def rerun(
        self,
        question: SourceCell,
        last: int | None = None,
        models: Mapping[str, str] = {},
        edits: Mapping[int, str] = {},
        addition: str = "",
    ) -> Any:
        """Run up to the cell `last`, or to the check, in a new process, and apply the check.

        Each of `models` replaces the student's answer of that name after its own check. Cells that
        ran into a limit are left out, since they would only take their time again. `edits` gives
        cells a new text, and `addition` runs just before the check.
        """
        steps: list[Cell | Probe] = []
        for index, cell in enumerate(self.aligned.cells[: None if last is None else last + 1]):
            if cell.origin == question:
                if last is None:
                    break
            elif index in self.cells and not self.cells[index].stopped:
                steps += _cell_steps(replace(cell, source=edits.get(index, cell.source)))
            if cell.origin and (name := cell.origin.keyed) in models:
                steps.append(Cell(MODEL_ANSWER.format(name=name, source=models[name])))
        steps += [Cell(addition)] if addition else []
        return self.execute([*steps, self.check_steps[question.grade_id]])[-1]


def run(execute: WorkingFolder, aligned: Aligned, key: Key, seed: int) -> NotebookRun:
    checks = {i: c.origin for i, c in enumerate(aligned.cells) if c.origin and c.origin.is_check}
    cases = {c.grade_id: key.questions[c.keyed].cases(seed) for c in checks.values() if c.keyed}
    check_steps = {check.grade_id: _check_step(check, key, cases) for check in checks.values()}
    steps: list[tuple[int, Cell | Probe]] = []
    for index, cell in enumerate(aligned.cells):
        steps += [(index, step) for step in _cell_steps(cell)]
        if index in checks and checks[index].keyed:
            steps.append((index, check_steps[checks[index].grade_id]))
    found: dict[str, Any] = {}
    cells: dict[int, CellResult] = {}
    for (index, _), result in zip(steps, execute([step for _, step in steps]), strict=True):
        cells.setdefault(index, result if isinstance(result, CellResult) else CellResult())
        if index in checks:
            found[checks[index].grade_id] = result
    return NotebookRun(aligned, cases, check_steps, found, cells, execute)


def _cell_steps(cell: AlignedCell) -> list[Cell]:
    origin = cell.origin
    if origin and origin.is_check and not origin.keyed:
        return [Cell(cell.source, is_test=True)]
    if cell.cell_type != "code" or not cell.source.strip():
        return []
    if origin and origin.has_hidden_part:  # as a test, no traceback can quote it
        return [Cell(cell.source, is_test=True)]
    # A self-check does nothing during grading, so a cell that holds no more is left out.
    if origin and origin.keyed and len(analyse(cell.source).statements) == 1:
        return []
    is_given = origin and not origin.is_answer and cell.source in (origin.source, origin.released)
    return [Cell(cell.source, is_locked=bool(is_given))]


def _check_step(check: SourceCell, key: Key, cases: Mapping[str, list[Case]]) -> Cell | Probe:
    if not check.keyed:
        return Cell(check.source, is_test=True)
    question = key.questions[check.keyed]
    calls = [case.args for case in cases[check.grade_id]] if question.is_called else None
    return Probe(check.keyed, calls, question.adapter)
