"""The id that a student typed gives their own numbers, on which their answers are judged."""

import ast
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from ..digests import digest
from ..kit.identity import DEFAULT_ID, ME, Identity, current, numbers_of, plain_id
from ..kit.parameters import Personal
from ..notebooks.assignment_numbers import IDENTIFY, AssignmentNumbers, scope_of
from ..notebooks.python_code import analyse
from ..notebooks.repair import Aligned, AlignedCell
from ..notebooks.repair.cells import read_cells
from ..notebooks.template import SourceCell, Template
from ..questions import Choice, Value
from ..results import Flag, Result, Status
from .keyed_questions import judge_keyed

MISSED = (Status.WRONG, Status.PARTIAL)
NO_ID = Flag(
    "The cell `me` holds no id of the student's own, so the default numbers were used.",
    "The published solutions use those numbers. Accept the marks, or ask for the id and new work.",
)
OTHER_NUMBERS = Flag(
    "The notebook shows other numbers than those that it was graded on.",
    "If the whole class has this flag, the term or the numbers changed after the release: put them "
    "back and grade again. Otherwise the notebook is from another term, or its id was changed. "
    "Ask the student, or mark the answers against the numbers that it shows.",
)
DEFAULTS = "`{}` is right for the default numbers, and not for this student's own."
ASK = "The published solutions use those numbers. The mark stands unless you change it."


class PersonalNumbers:
    """Applies one notebook's numbers file to its submissions."""

    def __init__(self, numbers: AssignmentNumbers, template: Template) -> None:
        self.numbers, self.template, self.scope = numbers, template, scope_of(template)
        self._answers = {cell.grade_id: cell for cell in template.cells if cell.is_answer}
        self._groups: dict[str, list[Personal]] = {}  # by the grade_id that carries the points
        since: list[SourceCell] = []
        for cell in template.cells:
            since.append(cell)
            if cell.is_check or cell.is_manual:
                self._groups[cell.grade_id], since = numbers.groups_in(since), []

    def identity(self, notebook: dict[str, Any]) -> Identity:
        """Read the id from the notebook's text, so that no code that it runs can change it."""
        cells = [cell for cell in read_cells(notebook) if cell.is_code and ME in cell.source]
        typed = (_typed_id(c.source) for c in sorted(cells, key=lambda c: c.grade_id != ME))
        return Identity(self.scope, next(filter(None, typed), DEFAULT_ID))

    def pinned(self, aligned: Aligned) -> Aligned:
        """Hand the id to the `identify` cell, whatever the variable `me` holds when it runs."""

        def with_id(cell: AlignedCell) -> AlignedCell:
            if not (cell.origin and cell.origin.is_locked and "identify(" in cell.source):
                return cell
            typed = f", typed={current().id!r})"
            return replace(
                cell, source=IDENTIFY.sub(lambda m: f"identify({m[1]}{typed}", cell.source)
            )

        return replace(aligned, cells=tuple(map(with_id, aligned.cells)))

    def model_answers(self) -> dict[str, str]:
        return {name: self.numbers.model_answer(cell) for name, cell in self._answers.items()}

    def described(self, results: Mapping[str, Result]) -> dict[str, Result]:
        """Add the student's numbers, and what is right for them, to each personal result."""
        questions = self.template.questions
        return {q.grade_id: self._described(q, results[q.grade_id]) for q in questions}

    def _described(self, question: SourceCell, result: Result) -> Result:
        keyed = self.numbers.key.questions.get(question.keyed)
        cell = self._answers.get(question.keyed or question.grade_id)
        groups = self._groups[question.grade_id]
        if not (groups or (keyed and keyed.personal) or (cell and cell.personal_source)):
            return result
        result = replace(result, numbers="\n".join(group.as_text() for group in groups))
        if not (identity := current()).has_own_numbers:
            return result
        if keyed and keyed.personal and isinstance(keyed, Value) and result.score is not None:
            result = replace(result, expected=keyed.expectation(keyed.cases(0)[0]))
        if result.status in MISSED:  # one value can be two different errors
            result = replace(result, signature=digest(result.signature, result.expected))
        return replace(
            result,
            typed_id=identity.id,
            model=self.numbers.model_answer(cell) if cell and cell.personal_source else "",
            # A person's mark was given for these numbers.
            digest=f"{result.digest}-{digest(self.scope, identity.id)[:8]}",
        )

    def flags(
        self, notebook: dict[str, Any], results: Mapping[str, Result], probes: Mapping[str, Any]
    ) -> Iterator[Flag]:
        """Flag a missing id, and marks that were lost on somebody else's numbers."""
        if self.scope and self.numbers.groups and not current().has_own_numbers:
            yield NO_ID
        missed = [q for q in self.template.questions if results[q.grade_id].status in MISSED]
        if any(self._rests_on_numbers(q) for q in missed) and self._shows_others(notebook):
            yield OTHER_NUMBERS
        for question in missed if current().has_own_numbers else ():
            # A mistake made on the student's own numbers can give the defaults' value by chance.
            is_explained = results[question.grade_id].mistake
            if not is_explained and self._suits_defaults(question, probes[question.grade_id]):
                yield Flag(DEFAULTS.format(question.keyed), ASK, question.grade_id)

    def _rests_on_numbers(self, question: SourceCell) -> bool:
        keyed = self.numbers.key.questions.get(question.keyed)
        return not keyed or keyed.personal or not keyed.is_called

    def _suits_defaults(self, question: SourceCell, probe: Any) -> bool:
        keyed = self.numbers.key.questions.get(question.keyed)
        # A wrong choice is often the default's by chance.
        if not (isinstance(keyed, Value) and keyed.personal) or isinstance(keyed, Choice):
            return False
        with numbers_of(Identity()):
            return judge_keyed({}, keyed, keyed.cases(0), probe, ()).credit == 1

    def _shows_others(self, notebook: dict[str, Any]) -> bool:
        """Say whether the notebook is of another edition, or has printed other numbers."""
        submitted = read_cells(notebook)
        ours, theirs = (
            {re.sub(r"""[\s"']""", "", call) for c in cells for call in IDENTIFY.findall(c.source)}
            for cells in (self.template.cells, submitted)
        )
        shown = ["".join(group.as_shown().split()) for group in self.numbers.groups.values()]
        saved = (c.saved for c in submitted if c.saved and c.source.strip().endswith(".show()"))
        printed = filter(None, ("".join(run.printed.split()) for run in saved))
        return bool(theirs - ours) or not all(any(s.startswith(p) for s in shown) for p in printed)


def _typed_id(source: str) -> str:
    """Return the last id that a cell assigns to `me` as plain text or as a whole number."""
    for statement in reversed(getattr(analyse(source).tree, "body", ())):
        match statement:
            case ast.Assign([ast.Name(name)], ast.Constant(value)) | ast.AnnAssign(
                ast.Name(name), _, ast.Constant(value)
            ) if name == ME and type(value) in (str, int):
                return plain_id(value)
    return ""
