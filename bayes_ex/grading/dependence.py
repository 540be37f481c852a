"""Telling whether an answer has changed since a person marked it."""

import re

from .assignment import digest
from .repair import Aligned
from .template import SourceCell

WORD = re.compile(r"\w+")
DEFINED = re.compile(r"^(?:(?:def|class) +(\w+)|([\w, ]{1,200})[-+*/]?=)", re.MULTILINE)


def answer_digest(aligned: Aligned, question: SourceCell) -> str:
    """Of the answer's cells and, for code, the student's earlier cells whose names it uses."""
    name = question.grade_id
    places = {*aligned.answers.get(name, ()), *aligned.rivals.get(name, ())}
    if question.cell_type == "code" and places:
        places |= _helpers(aligned, places)
    elif not question.is_answer:
        # A task has no cell of its own to answer in, so any of the student's may hold the work.
        places |= {
            index for index, cell in enumerate(aligned.cells) if not cell.origin and not places
        }
    if question.is_manual and not question.is_answer:
        places |= _answers_below(aligned, name)
    cells = [aligned.cells[index] for index in sorted(places)]
    return digest([(cell.source.strip(), cell.attachments) for cell in cells])


def _answers_below(aligned: Aligned, task: str) -> set[int]:
    """The answer cells between a task and the next cell that carries points."""
    found, below = set(), False
    for index, cell in enumerate(aligned.cells):
        if cell.origin and (cell.origin.is_check or cell.origin.is_manual):
            below = cell.origin.grade_id == task
        elif below and cell.origin and cell.origin.is_answer:
            found.add(index)
    return found


def _helpers(aligned: Aligned, places: set[int]) -> set[int]:
    used: set[str] = set()
    found = set()
    for index in range(max(places), -1, -1):
        cell = aligned.cells[index]
        if cell.cell_type != "code" or (cell.origin and not cell.origin.is_answer):
            continue
        defined = WORD.findall(" ".join(map(" ".join, DEFINED.findall(cell.source))))
        if index in places or used.intersection(defined):
            found.add(index)
            used.update(WORD.findall(cell.source))
    return found
