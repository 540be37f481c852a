"""An answer that rightly uses the student's own wrong one earns follow-through.

The notebook is run again with the model answer in place of that one. Only the credit comes from the
second run: the student's code could copy the model answer into anything else that it returns.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..notebooks.python_code import analyse, names_used
from ..notebooks.template import SourceCell
from ..questions import Key, Verdict
from ..results import Result, Status
from .notebook_run import NotebookRun

FAULTY = (
    Status.WRONG,
    Status.PARTIAL,
    Status.UNREADABLE,
    Status.ERROR,
    Status.FOLLOW_THROUGH,
)


def faulty_inputs(
    run: NotebookRun, question: SourceCell, results: Mapping[str, Result]
) -> list[SourceCell]:
    """Find the checks of the earlier, faulty answers that this one uses."""
    faulty = [
        cell.origin
        for cell in run.aligned.cells
        if cell.origin and cell.origin.keyed and cell.origin.grade_id in results
        if results[cell.origin.grade_id].status in FAULTY
    ]
    if not faulty or run.checks[question.grade_id].stopped:
        return []
    used = inputs(run, question)
    return [check for check in faulty if check.keyed in used]


def inputs(run: NotebookRun, question: SourceCell) -> set[str]:
    """Find the names that may go into the answer to a question."""
    cells, own = run.aligned.cells, run.aligned.answers[question.grade_id]
    reads = set().union(*(analyse(cells[index].source).reads for index in own))
    return names_used(reads, (analyse(cell.source) for cell in run.above(question).values()))


def usable(
    carried: Mapping[str, Any], key: Key, run: NotebookRun, question: SourceCell
) -> dict[str, Any]:
    """Keep the slips that an answer can follow from: any value, and the functions that it uses.

    A value can be copied by hand. A function's result that is merely typed may agree by chance.
    """
    functions = {name for name in carried if key.questions[name].is_called}
    unused = functions and functions - inputs(run, question)
    return {name: slip for name, slip in carried.items() if name not in unused}


def is_tried_out(run: NotebookRun, question: SourceCell, names: Iterable[str]) -> bool:
    """Tell whether a cell that the student added uses one of the names, so as to copy from it."""
    own = (cell for cell in run.above(question).values() if cell.is_students)
    added = (cell for cell in own if not (cell.origin and cell.origin.is_answer))
    return any(not analyse(cell.source).reads.isdisjoint(names) for cell in added)


def with_follow_through(first: Verdict, second: Verdict, checks: Sequence[SourceCell]) -> Verdict:
    """Give the first verdict the credit of the second, if that is higher."""
    if second.credit <= first.credit:
        return first
    names = " and ".join(f"`{check.keyed}`" for check in checks)
    cause = f"comes from your answer to {names}, where it has already been counted."
    if second.credit == 1 and not second.mistake:
        message = f"Your method is right. What goes wrong here {cause}"
    else:
        own = second.mistake.explanation if second.mistake else "The rest is in this answer."
        message = f"Part of what goes wrong here {cause} {own}"
    return replace(
        first,
        status=Status.FOLLOW_THROUGH if second.credit == 1 else Status.PARTIAL,
        credit=second.credit,
        message=message,
        mistake=second.mistake,
        causes=(),
        parts=second.parts,
    )
