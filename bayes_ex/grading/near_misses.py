"""A misspelt name or a leftover `raise` can hide a right answer. A trial undoes each slip."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ..notebooks.python_code import BLOCKS, BUILTINS, Code, analyse, is_stub_raise
from ..notebooks.repair.cell_matches import similarity
from ..notebooks.repair.outline import outline_of
from ..notebooks.template import SourceCell, Template
from .keyed_questions import PLACEHOLDER
from .notebook_run import NotebookRun

ALIKE = 75  # of 100, for a name outside the answer's own cells
MAX_NAMES = 2  # tried in place of a missing one


class NearMiss(NamedTuple):
    description: str
    edits: dict[int, str]  # the new text of cells
    addition: str = ""  # code to run just before the check


def trials(
    run: NotebookRun, template: Template, check: SourceCell, error: str
) -> Iterator[NearMiss]:
    """Yield the trials that are worth a run, for a check whose verdict shows this `error`."""
    above = run.above(check)
    own = {i: analyse(c.source) for i, c in above.items() if c.is_students}
    edits = {i: text for i, code in own.items() if (text := _without_stub(code)) != code.source}
    if edits and PLACEHOLDER in error:
        yield NearMiss("Without the `raise NotImplementedError()` that was left above it", edits)
    codes = (analyse(cell.source) for cell in above.values())
    defined = BUILTINS.union(*((c.binds | c.attempts) - c.placeholders for c in codes))
    wanted = {check.keyed} if check.keyed else analyse(check.source).reads
    for name in sorted(wanted - defined):
        # A name that only a hidden test holds is not for the student's eyes.
        if any(name in cell.released for cell in template.cells):
            for other in _other_names(name, own, run.aligned.answers[check.grade_id], template):
                yield NearMiss(f"With `{other}` taken for `{name}`", edits, f"{name} = {other}")


def _other_names(
    name: str, own: dict[int, Code], answer: tuple[int, ...], template: Template
) -> list[str]:
    """Find the names of the student's own making that most likely stand for this one."""
    given = (analyse(cell.released) for cell in template.cells if cell.cell_type == "code")
    taken = outline_of(template).answer_names.union(*(c.assigns | c.reads for c in given))
    likeness = {
        other: similarity(other.lower(), name.lower()) + ALIKE * (index in answer)
        for index, code in own.items()
        for other in sorted(code.assigns - taken)
    }
    close = (other for other in likeness if likeness[other] >= ALIKE)
    return sorted(close, key=lambda other: -likeness[other])[:MAX_NAMES]


def _without_stub(code: Code) -> str:
    """Turn each stub's `raise` that has code below it into `pass`."""
    if PLACEHOLDER not in code.source:
        return code.source
    lines = code.source.split("\n")
    blocks = (getattr(node, name, None) for node in code.nodes for name in BLOCKS)
    for block in (block for block in blocks if isinstance(block, list)):
        for statement, _ in pairwise(block):
            if is_stub_raise(statement) and statement.lineno == statement.end_lineno:
                row = statement.lineno - 1
                lines[row] = lines[row].replace("raise", "pass  #", 1)
    return "\n".join(lines)
