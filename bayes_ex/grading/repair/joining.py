"""Join code that was split where neither half can run as it was meant to."""

import ast
import re

from bayes_ex.grading.repair import log as said
from bayes_ex.grading.repair.cells import Cell
from bayes_ex.grading.repair.code import Code, code_of
from bayes_ex.grading.repair.log import Log
from bayes_ex.grading.repair.outline import Outline

MOST_PARTS = 4
MOST_STRAYS = 4
_INDENTED = re.compile(r"(?:[ \t]*(?:#.*)?\n)*+[ \t]+\S")
ENDS = (ast.Return, ast.Raise)


def rejoin(cells: list[Cell], outline: Outline, log: Log) -> list[Cell]:
    joined, at = [], 0
    while at < len(cells):
        parts = _parts(cells[at : at + MOST_PARTS], outline)
        if len(parts) > 1:
            _join(parts, log)
        joined.append(parts[0])
        at += len(parts)
    return joined


def _parts(cells: list[Cell], outline: Outline) -> list[Cell]:
    """The first cell, and as many of the next as make one piece of code with it."""
    best, source = 1, cells[0].source
    if cells[0].lines in outline.by_text:
        return cells[:1]
    for count, cell in enumerate(cells[1:], 2):
        if cell.lines in outline.by_text:
            break
        unfinished = (cells[0].is_code or count > 2) and not code_of(source).runs
        if not (unfinished or _INDENTED.match(cell.source) or not cell.code.runs):
            break
        whole = code_of(f"{source}\n{cell.source}")
        if whole.runs and whole.steps and (unfinished or _goes_on(source, code_of(cell.source))):
            best = count
        source = whole.source
    return cells[:best]


def _goes_on(above: str, below: Code) -> bool:
    """IPython runs an indented cell, so that alone does not make it a part of the one above."""
    last = above.rstrip().rpartition("\n")[2]
    ended = re.match(rf"{below.indent}(return|raise)\b", last)
    return not below.runs or (last.startswith(below.indent) and not ended)


def _join(parts: list[Cell], log: Log) -> None:
    first = parts[0]
    first.rewrite("\n".join(part.source for part in parts))
    if any(part.is_code for part in parts):
        first.cell_type = "code"
    claimant = next((part for part in parts if part.claim is not None), first)
    first.claim, first.tagged, first.grade_id = claimant.claim, claimant.tagged, claimant.grade_id
    log.repaired(said.REJOINED)


def reunite(cells: list[Cell], log: Log) -> list[Cell]:
    """Give the end of a function back to its beginning, wherever that is."""
    strays = [cell for cell in cells if cell.origin is None and _is_ending(cell.code)]
    joined = set()
    for stray in strays[:MOST_STRAYS]:
        heads = [cell for cell in cells if cell.origin is None and _completes(cell, stray)]
        heads = [cell for cell in heads if cell.claim == stray.claim] or heads
        if len({head.lines for head in heads}) == 1:
            for head in heads:
                _join([head, stray], log)
            joined.add(stray)
    if len(joined) < len(strays):
        log.flag(
            None,
            "A cell holds the end of a function, and it is not clear where that function begins.",
            "Read the notebook, and correct the mark of the question that it belongs to.",
        )
    return [cell for cell in cells if cell not in joined]


def _is_ending(code: Code) -> bool:
    if code.runs or not code.indent or "def " in code.source:
        return False
    return bool(re.search(r"(?m)^[ \t]+return\b", code.source))


def _completes(head: Cell, ending: Cell) -> bool:
    code = head.code
    last = code.tree.body[-1] if code.tree and code.tree.body else None
    open_ended = isinstance(last, ast.FunctionDef) and type(last.body[-1]) not in ENDS
    if code.indent or not (open_ended or code.tree is None):
        return False
    return Code(f"{head.source}\n{ending.source}").runs
