"""These calls list the flagged and the repaired notebooks, and show one of them."""

from typing import Any

from ..digests import digest
from ..gradebook import SubmittedNotebook, marks, standings
from ..gradebook.graded_answers import graded_answers
from ..gradebook.notebook_choices import has_choice
from ..gradebook.notebook_notes import notes_version, owner, read_sheet
from ..results import Status
from . import student_work
from .desk import Desk
from .fragments import render
from .question_answers import answer_json
from .question_lookup import registered_questions
from .rival_notebooks import choices

QUEUES = ("flags", "repairs")


def queue(desk: Desk, assignment: str, kind: str) -> list[dict[str, Any]]:
    """Notebooks with the same repairs are seen once, unless they have a flag or a choice."""
    rows = [
        {
            "id": notebook.id,
            "version": notes_version(notebook),
            "open": is_open(notebook),
            "group": notebook.id
            if notebook.flags or has_choice(desk.book, notebook.id)
            else digest(notebook.name, notebook.repairs),
            "student": desk.viewer.label(standing.student, standing.name),
        }
        for standing in standings(desk.book, assignment)
        for notebook in standing.counted
        if kind == queue_of(notebook)
    ]
    return sorted(rows, key=lambda row: row["group"])


def queue_of(notebook: SubmittedNotebook) -> str:
    return "flags" if notebook.flags else "repairs" if notebook.repairs else ""


def is_open(notebook: SubmittedNotebook) -> bool:
    return bool(notebook.open_flags) if notebook.flags else not notebook.cleared


def details(desk: Desk, id: str) -> dict[str, Any]:
    """Show a notebook's flags and repairs, with the questions that they are about."""
    book = desk.book
    with book.snapshot():
        assignment, student = owner(book, id)
        notebook = read_sheet(book, id)
        answers = {answer.question: answer for answer in marks.answers(book, "notebook_id", [id])}
        graded = graded_answers(book, "notebook_id", [id])
        questions = [each for each in registered_questions(book, assignment) if each.id in answers]
    about = {flag.question for flag in notebook.flags}
    undecided = {name for name, mark in notebook.marks.items() if mark.status == Status.UNDECIDED}
    shown, rows = [], []
    for question, answer in ((each.question, answers[each.id]) for each in questions):
        if question.id in about:
            work = student_work.show(question, graded[answer.id], desk.viewer, with_flags=False)
            shown.append((question, work))
        if "" in about or question.id in about | undecided:
            rows.append((question, answer, question.id in undecided))
    name = next((each.student_name for each in graded.values()), "")
    mask, files = desk.viewer.mask(student, name), choices(book, id)
    return {
        "version": notes_version(notebook),
        "html": render(
            "flags.html", notebook=notebook, shown=shown, rows=rows, files=files, mask=mask
        ),
        "choices": [file["change"] for file in files],
        "answers": [answer_json(answer) for _, answer, _ in rows],
    }
