"""The overview counts what there is to mark, by assignment and by question."""

from typing import Any

from ..errors import UserError
from ..gradebook import standings
from ..gradebook.assignments import graded_assignments, registered
from ..gradebook.graded_answers import answer_counts
from ..pages.questions import title
from ..results import Status
from .desk import Desk
from .flag_queue import QUEUES, is_open, queue_of
from .fragments import render
from .question_lookup import registered_questions
from .student_work import to_grade


def assignments(desk: Desk) -> str:
    totals = {name: _totals(desk, name) for name in graded_assignments(desk.book)}
    return render("assignments.html", assignments=totals)


def _totals(desk: Desk, assignment: str) -> dict[str, Any]:
    everyone = standings(desk.book, assignment)
    notebooks = [notebook for standing in everyone for notebook in standing.counted]
    written = [m for each in notebooks for m in each.marks.values() if m.status == Status.WRITTEN]
    queues = {kind: [is_open(n) for n in notebooks if queue_of(n) == kind] for kind in QUEUES}
    return {
        "students": len(everyone),
        "waiting": sum(mark.score is None for mark in written),
        "untimed": [
            f"{desk.viewer.label(each.student, each.name)}: {each.lateness.undecided}"
            for each in everyone
            if each.lateness.undecided
        ],
    } | {kind: {"all": len(each), "open": sum(each)} for kind, each in queues.items()}


def overview(desk: Desk, assignment: str) -> str:
    book = desk.book
    if assignment not in graded_assignments(book):
        raise UserError(f"Nothing has been graded yet. Run `bayes-ex grade {assignment}` first.")
    templates = registered(book, assignment)
    questions = registered_questions(book, assignment)
    return render(
        "overview.html",
        assignment=assignment,
        title=title(templates[0]) if len(templates) == 1 else assignment,
        several_notebooks=len(templates) > 1,
        named=desk.viewer.sees_names,
        ungraded=to_grade(book, assignment),
        questions=[(each, answer_counts(book, each.id)) for each in questions],
        **_totals(desk, assignment),
    )
