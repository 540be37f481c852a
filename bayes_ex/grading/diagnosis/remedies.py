"""A remedy is the smallest edit that makes an answer pass, put into words for the student.

The process that it runs in holds pieces of the model answer and hidden tests. So the student is
told only our own words and their own line, which is taken from the notebook as they handed it in.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ...results import Cause
from .answer_code import AnswerCode
from .edit_kinds import BORROWED, EditKind
from .edit_search import EditedProgram, EditSearch
from .examiners import Examiner
from .program import Edit, Program, source_of, statement_in
from .program_edits import ProgramEdits
from .result_slips import one_of_two

MOST_LINES = 150
FINAL_ROUNDING = re.compile(r"(\w+ = )(?:np\.)?round\((.*), [3-9]\)")


class Remedy(NamedTuple):
    causes: tuple[Cause, ...]
    source: str  # the edited code, which no student may see
    edits: tuple[EditKind, ...]

    @property
    def is_one_slip(self) -> bool:
        return len(self.edits) == 1 and self.edits[0] not in BORROWED


def is_searchable(code: AnswerCode) -> bool:
    return bool(code.own and code.program and len(code.program) <= MOST_LINES)


def find_remedy(
    code: AnswerCode, examiner: Examiner, rounds: Sequence[int], error: str
) -> Remedy | None:
    """Search for a remedy of an answer that gave this `error` in grading, or none."""
    assert code.program
    program = _unrounded(code.program) if code.check.keyed else code.program
    model = tuple(line for line in code.model if line.quote)
    edits = ProgramEdits(program, model, code.outside)
    is_hopeless = not (examiner.most_guesses or edits.of(program, set(), 0, may_guess=False))
    if is_hopeless or not examiner.calibrate(code.model, program):
        return None
    (performance,) = examiner.examine([program])
    # Only the cells that it seems to need have run, so it may lack a name that it had in grading.
    if performance.passes or (performance.error == "NameError" and "NameError" not in error):
        return None
    search = EditSearch(examiner, edits, rounds)
    found = search.remedy(EditedProgram(program, (), performance))
    if not found:
        return None
    kinds = tuple(edit.kind for edit in found.edits)
    return Remedy(_causes(found.edits, program, examiner), source_of(found.program), kinds)


def _unrounded(program: Program) -> Program:
    """Take off a harmless rounding, which would keep a value from being exactly right."""
    found = ((line, FINAL_ROUNDING.fullmatch(line.text)) for line in program)
    return tuple(
        line._replace(text=m[1] + m[2]) if m and not line.depth and statement_in(m[2]) else line
        for line, m in found
    )


def _causes(edits: Sequence[Edit], original: Program, examiner: Examiner) -> tuple[Cause, ...]:
    causes: dict[int, list[Cause]] = {}
    for edit in edits:
        quote, kind = edit.place.quote, edit.kind
        cause = Cause(*kind.value, quote, _as_typed(edit.part, quote), not kind.is_habit)
        # If the other edit alone leaves just a listed mistake, then this one undoes that mistake.
        rest = _without(edit, edits, original)
        if rest and not kind.is_habit and (mistake := examiner.mistake_in(rest)):
            cause = one_of_two(mistake, quote)
        causes.setdefault(edit.place.number, []).append(cause)
    return tuple(dict.fromkeys(cause for found in causes.values() for cause in _merged(found)))


def _without(edit: Edit, edits: Sequence[Edit], original: Program) -> Program | None:
    """Make only the other of two edits, unless it cuts out the student's own try at this step."""
    if len(edits) != 2:
        return None
    other = edits[edit is edits[0]]
    is_cut = other.kind == EditKind.SURPLUS and other.place.number == edit.place.number
    return None if is_cut else other.applied(original)


def _merged(causes: list[Cause]) -> list[Cause]:
    """Many pairs of edits can mend one line, so the kinds of the pair that was found say little."""
    guesses = [cause for cause in causes if cause.is_local]
    if len(guesses) < 2:
        return causes
    whole = replace(guesses[0], part="")
    if any(cause.name != whole.name for cause in guesses):
        whole = Cause(*EditKind.EXPRESSION.value, whole.line, is_local=True)
    return [*(cause for cause in causes if not cause.is_local), whole]


def _as_typed(part: str, quote: str) -> str:
    """Find a part in the student's own line. One that an earlier edit wrote is not there."""
    found = re.search(
        r"\s*".join(map(re.escape, part.replace(" ", "").replace('"', "'"))).replace("'", "['\"]"),
        quote,
    )
    return found[0] if found and "`" not in found[0] and "\n" not in found[0] else ""
